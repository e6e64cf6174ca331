import unicodedata

import pytest

from citepack import CitepackError, Workspace
from citepack.core import limits

FILES = {
    "app/retry.py": "def wait(code):\n    if code == 503:\n        return a.b(1) + a.b(2)\n",
    "app/web/page.ts": "export const total = a.b(3);\r\nconst axb = 1;\r\n",
    "tests/test_retry.py": "def test_wait():\n    assert a.b(4)\n",
    "README.md": "# Café\n\nCall a.b(5) first.\n",
    "conf/app.yml": "user: warehouse\npassword: marmotquince\n",
    ".env": "TOKEN=lemurdamson\n",
    "yarn.lock": "a.b(6)\n",
}


@pytest.fixture
def app(repo):
    return Workspace(repo.commit(FILES).root)


def places(found):
    return [f"{hit.path}:{hit.match_line}" for hit in found.hits]


def test_exact_text_is_cited_line_by_line_with_source_first(app):
    found = app.search("a.b(", exact=True)
    assert places(found) == [
        "app/retry.py:3",
        "app/web/page.ts:1",
        "tests/test_retry.py:2",
        "README.md:3",
    ]
    first, shown = found.hits[0], app.show("app/retry.py:3")
    assert (first.text, first.sha256, first.symbol) == (shown.text, shown.sha256, "wait")
    assert (first.match_column, found.total) == (16, 4)
    assert app.search("A.B(", exact=True).hits == []
    assert places(app.search(unicodedata.normalize("NFD", "Café"), exact=True)) == ["README.md:1"]
    [across] = app.search("503:\r\n        return", exact=True).hits
    assert (across.start_line, across.end_line) == (2, 3)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"a\.b\([34]\)", ["app/web/page.ts:1", "tests/test_retry.py:2"]),
        (r"^const \w+ = 1;$", ["app/web/page.ts:2"]),
        (r"(?i)CAFÉ", ["README.md:1"]),
        (r"503:(?!\s)", ["app/retry.py:2"]),
        (r"\Aconst", ["app/web/page.ts:2"]),
        (r"503:\s+return", []),
    ],
)
def test_a_pattern_is_matched_against_each_line(app, pattern, expected):
    assert places(app.search(pattern, regex=True)) == expected


def test_the_answer_says_what_was_cut_and_skipped(app):
    found = app.search("a.b(", exact=True, limit=1)
    assert (len(found.hits), found.total) == (1, 4)
    assert found.notes[0].startswith("Not listed: 3 more lines in 3 files.")
    assert ".env (credential file); yarn.lock (lock file)" in found.notes[1]
    assert [omission.path for omission in found.skipped] == [".env", "yarn.lock"]
    assert app.search("a.b(", exact=True, paths="app").notes == []
    assert "white space" in app.search("a.b( ", exact=True).notes[0]
    assert places(app.search(" " * 8, exact=True)) == ["app/retry.py:3"]
    assert "1 more file" in app.search("wait", limit=1).notes[0]


def test_a_right_guess_at_a_secret_looks_like_a_wrong_one(app):
    def answer(query, **how):
        found = app.search(query, **how)
        return found.hits, found.total, found.skipped, found.notes

    wrong = answer("zebra", exact=True)
    assert "the redacted values of 1 file" in wrong[3][0]
    for guess in ("marmot", "password: marmotquince", "lemurdamson", "TOKEN=l"):
        assert answer(guess, exact=True) == answer(guess, regex=True) == wrong
    assert answer("password: (?=m)", regex=True) == wrong
    assert answer("lemur", exact=True, paths=".env")[:2] == ([], 0)
    assert app.search("password: .*", regex=True).hits[0].text == "password: <redacted>"
    assert "marmot" not in app.search("password: marmotquince", exact=True).query


def test_a_pattern_that_backtracks_without_end_is_stopped(repo, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REGEX_SECONDS", 0.05)
    workspace = Workspace(repo.commit({"a.txt": f"b\n{'a' * 80}!\n"}).root)
    with pytest.raises(CitepackError, match=r"stopped at a\.txt:2") as caught:
        workspace.search(r"(a|aa)+$", regex=True)
    assert caught.value.code == "regex_too_slow"


@pytest.mark.parametrize(
    ("query", "how", "code"),
    [
        ("a.b(", {"regex": True}, "bad_regex"),
        ("*a", {"regex": True}, "bad_regex"),
        ("(" * 900 + ")" * 900, {"regex": True}, "bad_regex"),
        ("((a{1000}){1000}){1000}", {"regex": True}, "regex_too_long"),
        ("a" * 3000, {"regex": True}, "regex_too_long"),
        ("a", {"regex": True, "exact": True}, "bad_usage"),
        ("", {"exact": True}, "empty_query"),
        ("a", {"exact": True, "limit": -1}, "bad_limit"),
        ("a", {"paths": "nowhere/*.py"}, "no_such_file"),
        ("a", {"paths": "app/**.py"}, "bad_glob"),
        ("a", {"paths": "../other"}, "outside_project"),
        ("a", {"paths": [""]}, "bad_glob"),
    ],
    ids=range(12),
)
def test_bad_input_is_named(app, query, how, code):
    with pytest.raises(CitepackError) as caught:
        app.search(query, **how)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("*.py", "app/retry.py tests/test_retry.py"),
        ("app/*.py", "app/retry.py"),
        ("./app/", "app/retry.py app/web/page.ts"),
        ("app\\web", "app/web/page.ts"),
        ("web", "app/web/page.ts"),
        ("*.{ts,md}", "app/web/page.ts README.md"),
        (["tests", "README.md"], "tests/test_retry.py README.md"),
        (["!tests", "!*.ts"], "app/retry.py README.md"),
    ],
)
def test_globs_narrow_a_search(app, paths, expected):
    hits = app.search("a.b(", exact=True, paths=paths).hits
    assert " ".join(hit.path for hit in hits) == expected


def test_a_glob_finds_what_ranks_low_in_the_whole_project(repo):
    files = {f"src/refund{n}.py": "def refund():\n    return refund\n" for n in range(40)}
    workspace = Workspace(repo.commit({**files, "docs/faq.md": "No refund, sorry.\n"}).root)
    assert places(workspace.search("refund", paths="docs")) == ["docs/faq.md:1"]


def test_files_that_only_share_a_commit_are_not_hits(repo):
    repo.commit(FILES, "Retry on 503")
    assert places(Workspace(repo.root).search("503")) == ["app/retry.py:2"]


def test_pages_of_a_named_bundle_are_found_and_the_wiki_is_pointed_to(repo):
    page = "# Sidebar buttons\n\nCall pinButton.\n"
    settings = '[knowledge]\nbundles = ["docs"]\n'
    repo.commit({"docs/Sidebar.md": page, "okf/bar.md": page, "citepack.toml": settings})
    found = Workspace(repo.root).search("sidebar button")
    assert [hit.path for hit in found.hits] == ["docs/Sidebar.md"]
    assert "1 wiki page" in found.notes[0]
    assert Workspace(repo.root).search("pinButton", exact=True).total == 2


def test_the_command_line_shows_the_match_in_a_long_line(repo):
    repo.commit({"notes.md": f"{'word ' * 100}--force{' word' * 100}\n"})
    heading, line = repo.cli("search", "--exact", "-", stdin="--force\r\n").out.splitlines()
    assert heading.startswith("notes.md  sha256:")
    assert "--force" in line and len(line) < 200
