"""Pages' records through merges, renames and damage, and beside version 0.1's `coverage.json`."""

import json
import subprocess
from contextlib import suppress

import pytest

from citepack.core.errors import InputError
from citepack.core.identity import sha256_hex
from citepack.knowledge.page_records import record_path
from citepack.knowledge.shared_coverage import COVERAGE_FILE
from tests.knowledge.pages import check, codes, concepts, confirm, page

CODE = {f"{name}.py": f"{name.upper()} = 3\n" for name in "abc"}


def about(name, body="It is tried 3 times. Teh end.\n", **front):
    return {f"okf/{name}.md": page(body, **{"title": name, "key_files": f"{name}.py", **front})}


def shared(*names, **code):
    """`coverage.json` as version 0.1 wrote it."""
    texts = {name: CODE[f"{name}.py"] for name in names} | code
    pages = {name: {f"{name}.py": sha256_hex(text.encode())} for name, text in texts.items()}
    return {COVERAGE_FILE: json.dumps({"version": 1, "concepts": pages}, indent=2) + "\n"}


def states(repo):
    return {name: concept.freshness for name, concept in concepts(repo).items()}


def confirmed(repo, files, *ids):
    confirm(repo.write(files), *ids)
    return repo.commit()


def merge(repo, theirs, ours):
    """Does each on a branch of its own and merges them. Returns the files that conflict."""
    repo.git("checkout", "-qb", "other")
    theirs()
    repo.commit().git("checkout", "-q", "main")
    ours()
    with suppress(subprocess.CalledProcessError):
        repo.commit().git("merge", "--no-edit", "other")
    return repo.git("diff", "--name-only", "--diff-filter=U").split()


@pytest.fixture
def wiki(repo):
    return confirmed(repo, CODE | about("a"))


@pytest.fixture
def old_wiki(repo):
    return repo.commit(CODE | about("a") | about("b") | shared("a", "b"))


def test_unrelated_pages_merge_cleanly(wiki):
    assert not merge(wiki, lambda: confirmed(wiki, about("b")), lambda: confirmed(wiki, about("c")))
    assert states(wiki.write({"b.py": "B = 4\n"})) == {"a": "fresh", "b": "stale", "c": "fresh"}


@pytest.mark.parametrize("strategy", [["checkout", "--ours"], ["checkout", "--theirs"], None])
def test_two_confirmations_of_one_page_never_blend(repo, strategy):
    files = {f"src/{name}.py": "x = 1\n" for name in "abcde"}
    confirmed(repo, files | about("a", key_files="src/"))
    conflicts = merge(
        repo,
        lambda: confirmed(repo, {"src/a.py": "x = 2\n"}),
        lambda: confirmed(repo, {"src/e.py": "x = 2\n"}),
    )
    assert conflicts == [record_path("a")]
    assert codes(check(repo).diagnostics) == ["merge_markers", "unknown_concept"]
    listing = repo.cli("knowledge", "list").out
    assert "merge markers" in listing and "Never confirmed" not in listing
    if strategy:
        repo.git(*strategy, *conflicts)
    else:  # takes our side of the conflicting lines, and both sides' other lines
        repo.git("merge", "--abort")
        repo.git("merge", "--no-edit", "-X", "ours", "other")
    assert states(repo) == {"a": "stale" if strategy else "unknown"}
    assert states(repo.write({"src/c.py": "x = 2\n"})) == {"a": "stale"}


@pytest.mark.parametrize(("side", "state"), [("ours", "stale"), ("theirs", "fresh")])
def test_a_page_s_old_wording_does_not_pass_for_the_corrected_one(wiki, side, state):
    corrected = {"a.py": "A = 9\n"} | about("a", "It is tried 9 times. Teh end.\n")
    typo = about("a", "It is tried 3 times. The end.\n")
    assert merge(wiki, lambda: confirmed(wiki, corrected), lambda: wiki.write(typo)) == ["okf/a.md"]
    wiki.git("checkout", f"--{side}", "okf/a.md")
    assert states(wiki) == {"a": state}
    assert states(wiki.write(about("a", "It is tried 9 times. The end.\n"))) == {"a": "fresh"}
    assert states(confirmed(wiki, typo)) == {"a": "fresh"}


@pytest.mark.parametrize("name", ["wiki", "old_wiki"])
def test_a_page_that_one_side_renames_stays_watched(name, request):
    repo = request.getfixturevalue(name)
    assert not merge(
        repo,
        lambda: repo.git("mv", "okf/a.md", "okf/retries.md"),
        lambda: confirmed(repo, {"a.py": "A = 4\n"}, "a"),
    )
    assert states(repo)["retries"] == "fresh"
    assert states(repo.write({"a.py": "A = 5\n"}))["retries"] == "stale"


@pytest.mark.parametrize("kept_in", ["own record", "shared file"])
def test_a_page_that_is_renamed_and_reworded_stays_watched(repo, kept_in):
    repo.write(CODE | about("a", key_files="a.py, b.py"))
    if kept_in == "own record":
        confirm(repo)
    else:
        repo.write(shared("a"))
    (repo.root / "okf/a.md").unlink()
    assert states(repo.write(about("z", "Other words.\n", key_files="a.py"))) == {"z": "unknown"}
    assert states(repo.write({"a.py": "A = 4\n"})) == {"z": "stale"}


def test_a_deleted_page_that_a_merge_brings_back_is_still_watched(wiki):
    def delete():
        wiki.git("rm", "-q", "okf/a.md")
        confirmed(wiki, about("b", "Nothing like the other page.\n" * 20))

    assert merge(wiki, delete, lambda: wiki.write(about("a", "Edited.\n"))) == ["okf/a.md"]
    assert states(wiki.commit({"a.py": "A = 4\n"})) == {"a": "stale", "b": "fresh"}


@pytest.mark.parametrize(
    "front", [{"key_files": "b.py"}, {"key_files": None, "stale_after": "2999-01-01"}]
)
def test_dropping_a_changed_file_from_a_page_does_not_clear_it(repo, front):
    confirmed(repo, CODE | about("a", key_files="a.py, b.py"))
    assert states(repo.write({"a.py": "A = 4\n"} | about("a", **front))) == {"a": "stale"}
    assert states(confirmed(repo, {}, "a")) == {"a": "fresh"}


@pytest.mark.parametrize("name", ["credentials", "build/coverage", "결" * 80])
def test_a_page_of_any_name_has_a_record_that_git_takes(wiki, name):
    ignored = {".gitignore": "*.log\ncoverage*\n!/okf/**\n"}
    confirmed(wiki, ignored | about(name, key_files="b.py", title="B"))
    assert wiki.git("ls-files", record_path(name)) and states(wiki)[name] == "fresh"


@pytest.mark.parametrize(
    ("text", "code"), [("<<<<<<< HEAD\n", "merge_markers"), ("", "bad_coverage")]
)
def test_a_damaged_record_costs_one_page_until_that_is_confirmed(old_wiki, text, code):
    old_wiki.write({record_path("a"): text})
    assert codes(check(old_wiki).diagnostics) == [code, "unknown_concept"]
    assert states(old_wiki) == {"a": "unknown", "b": "fresh"}
    assert check(confirmed(old_wiki, {}, "a"), "warning").passed


def test_a_newer_record_is_left_alone(wiki):
    wiki.write({record_path("a"): '{"version": 2}'})
    with pytest.raises(InputError, match="has format 2"):
        confirm(wiki)
    assert (wiki.root / record_path("a")).read_text() == '{"version": 2}'


def test_the_shared_file_is_read_whole_and_never_written(old_wiki):
    old_wiki.commit({"b.py": "B = 4\n"})
    assert states(old_wiki) == {"a": "fresh", "b": "stale"} and not check(old_wiki).passed
    assert old_wiki.git("status", "--porcelain") == ""
    confirm(old_wiki)
    assert old_wiki.git("status", "--porcelain", "-uall") == f"?? {record_path('b')}"
    assert states(old_wiki.write({"b.py": CODE["b.py"]})) == {"a": "fresh", "b": "stale"}


def test_a_damaged_shared_file_is_reported_and_kept(old_wiki):
    confirm(old_wiki.write({COVERAGE_FILE: "{"}), "a")
    assert states(old_wiki) == {"a": "fresh", "b": "unknown"}
    assert codes(check(old_wiki).diagnostics) == ["bad_coverage", "unknown_concept"]
    assert (old_wiki.root / COVERAGE_FILE).read_text() == "{"


def test_two_branches_that_leave_the_shared_file_behind_merge_cleanly(old_wiki):
    assert not merge(
        old_wiki,
        lambda: confirmed(old_wiki, {"a.py": "A = 4\n"}),
        lambda: confirmed(old_wiki, {"b.py": "B = 4\n"}),
    )
    assert states(old_wiki) == {"a": "fresh", "b": "fresh"}


def test_a_branch_of_version_0_1_merges_cleanly(old_wiki):
    assert not merge(
        old_wiki,
        lambda: old_wiki.write(about("c") | shared("a", "b", "c")),
        lambda: confirmed(old_wiki, {"a.py": "A = 4\n"}),
    )
    assert states(old_wiki) == {"a": "fresh", "b": "fresh", "c": "fresh"}
    assert states(old_wiki.write(CODE | {"c.py": ""})) == {"a": "stale", "b": "fresh", "c": "stale"}


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_taking_a_side_of_the_shared_file_leaves_every_page_watched(repo, side):
    repo.commit(CODE | about("a") | shared("a"))
    assert merge(
        repo,
        lambda: repo.write(about("b") | shared("a", "b")),
        lambda: repo.write(about("c") | shared("a", "c")),
    ) == [COVERAGE_FILE]
    repo.git("checkout", f"--{side}", COVERAGE_FILE)
    repo.write({"b.py": "B = 4\n", "c.py": "C = 4\n"})
    for _ in ("while merging", "at the merge", "later"):
        assert states(repo) == {"a": "fresh", "b": "stale", "c": "stale"}
        repo.commit()
