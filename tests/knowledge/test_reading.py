"""Bundles as people write them."""

import os

import pytest

from citepack.knowledge.concept import whole_text
from citepack.knowledge.page_body import read_body
from citepack.operations.knowledge import concepts as knowledge
from tests.knowledge.pages import CLOUD_KEY, codes, concepts, page


def show(repo, name):
    return knowledge.show_concept(repo.project(), knowledge.ShowConcept(name))


def left_out(repo):
    return knowledge.list_concepts(repo.project(), knowledge.ListConcepts()).diagnostics


def read(repo, front, body="", encode=str.encode):
    repo.write({"okf-bundle/a.md": encode(f"---\ntype: Anything\n{front}\n---\n{body}")})
    return show(repo, "a")


@pytest.mark.parametrize(
    "front",
    [
        "aliases: 결제 전환, no",
        "aliases: [결제 전환, no]",
        "aliases:\n- 결제 전환\n- no",
        "aliases: |\n  결제 전환\n  no",
    ],
)
@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\n" + text.replace("---", "--- ")).encode("cp949"),
    ],
)
def test_lists_encodings_and_line_ends(repo, front, encode):
    assert read(repo, front, encode=encode).aliases == ["결제 전환", "no"]


def test_nested_and_unknown_keys_are_kept_as_typed(repo):
    front = "base: &b {a: 1}\nmine: {<<: *b, v: 1.10, on: true, zip: 01234, when: 2026-01-02, n: [1.5, ~]}"  # noqa: E501
    assert read(repo, front).metadata["mine"] == {
        "a": 1, "v": "1.10", "on": True, "zip": "01234", "when": "2026-01-02", "n": [1.5, None],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("verified", "trust"),
    [
        ("", "unverified"),
        ("verified: []", "unverified"),
        ("verified: {by: 'process:nightly', at: 2026-01-01T00:00:00Z}", "machine-confirmed"),
        ("verified: {by: 'human:owner'}", "human-reviewed"),
        ("verified:\n- by: tool/1\n- by: human:owner", "human-reviewed"),
    ],
)
def test_trust_tiers(repo, verified, trust):
    concept = read(repo, verified)
    assert (concept.trust, concept.status) == (trust, "stable")


@pytest.mark.parametrize(
    ("date", "freshness"),
    [
        ("2020-01-01", "stale"),
        ("'2020-01-01'", "stale"),
        ("2020-01-01 09:00:00 +09:00", "stale"),
        ("2999-12-31T00:00:00Z", "fresh"),
        ("2020-13-45", "unknown"),
    ],
)
def test_stale_after(repo, date, freshness):
    concept = read(repo, f"stale_after: {date}")
    assert (concept.freshness, concept.stale_after) == (freshness, date.strip("'"))


def test_version_one_pages(repo):
    concept = read(
        repo, "timestamp: 2026-01-02T03:04:05Z", "# Citations\n- https://example.com/a\n"
    )
    assert (concept.title, concept.generated_at) == ("a", "2026-01-02T03:04:05Z")
    assert concept.sources == ["https://example.com/a"]


def test_nothing_in_a_page_is_run(repo):
    mark = repo.root / "ran"
    code = f"open({str(mark)!r}, 'w')"
    front = f"attester: {{resource: run.py}}\nx: !!python/object/apply:os.mkdir ['{mark}']"
    repo.write({"okf-bundle/run.py": code})
    assert read(repo, front, f"# Computation\n\n    {code}\n").metadata["x"] == [str(mark)]
    assert not mark.exists()


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 2000))


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        ("---\ntype: flow\ntitle: A: B\n---\n", "quotes", 3),
        ("---\ntype: flow\n\ttitle: x\n---\n", "not tabs", 3),
        ("---\ntype: flow\ntitle:\u00a0x\ntags: a\n---\n", "no-break space", 3),
        ("---\ntype: flow\n", "no closing", 1),
        ("---\n- a\n---\n", "key: value", 2),
        ("---\ntype: flow\n<<<<<<< HEAD\n---\n", "merge markers", 3),
        ("---\na: &a [*a]\n---\n", "no earlier anchor", 2),
        ("---\né: b\na: \x07\n---\n" + "x" * 99, "control character", 3),
        (f"---\n{BOMB}---\n", "expand too far", 16),
        (f"---\n{CHAIN}---\n", "nests over", 33),
        (f"---\na: {'[' * 100_000}\n---\n", " nest", 2),
        (f"---\na:\n{'- ' * 50_000}x\n---\n", "nests over", 3),
        ("# Just Markdown\n", "no front matter", 1),
        (b"\0\1\2", "not text", 1),
    ],
    ids=range(14),
)
def test_a_bad_page_is_named_and_left_alone(repo, text, words, line):
    repo.write({"okf/bad.md": text, "okf/good.md": page()})
    before = (repo.root / "okf/bad.md").read_bytes()
    (problem,) = left_out(repo)
    assert (problem.path, problem.line) == ("okf/bad.md", line)
    assert words in problem.message
    assert list(concepts(repo)) == ["good"]
    assert (repo.root / "okf/bad.md").read_bytes() == before


def test_deep_markdown_is_read(repo):
    body = "> " * 5_000 + "x\n\n" + "[" * 20_000 + "\n"
    assert read(repo, "", body).body == body


def test_which_bundles_and_files_are_read(repo, tmp_path, monkeypatch):
    names = [
        "okf/a",
        "okf/sub/b",
        "okf/index",
        "okf/sub/log",
        "okf/.x/c",
        "okf-bundle/a",
        "docs/kb/d",
    ]
    repo.write({f"{name}.md": page() for name in [*names, "../team/e", "elsewhere/f"]})
    repo.write({"citepack.toml": '[knowledge]\nbundles = ["docs/kb/", "okf"]\n'})
    assert list(concepts(repo)) == ["a", "sub/b", "docs/kb:d", "okf-bundle:a"]
    monkeypatch.setenv("CITEPACK_BUNDLES", str(tmp_path / "team"))
    assert list(concepts(repo, bundle="team")) == ["team:e"]
    assert [show(repo, name).reference for name in ("a", "b", "okf-bundle/a.md")] == [
        "a", "sub/b", "okf-bundle:a",
    ]  # fmt: skip


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and FIFOs")
def test_a_repository_cannot_name_what_is_outside_it(repo, tmp_path):
    outside = tmp_path / "private"
    repo.write({"../private/a.md": page(), "okf/secrets/a.md": page()})
    repo.write({"citepack.toml": f'[knowledge]\nbundles = ["../private", "{outside}", "link"]\n'})
    (repo.root / "link").symlink_to(outside)
    (repo.root / "okf/a.md").symlink_to(outside / "a.md")
    (repo.root / "okf/folder").symlink_to(outside)
    os.mkfifo(repo.root / "okf/pipe.md")
    assert concepts(repo) == {}
    assert codes(left_out(repo)) == ["bad_bundle"] * 3 + ["unreadable_page"] * 3


def test_secrets_in_a_page_are_redacted(repo):
    concept = read(repo, f"description: Use {CLOUD_KEY}", f"The key is {CLOUD_KEY}.\n")
    assert (concept.description, concept.body) == ("Use <redacted>", "The key is <redacted>.\n")
    stored = b"".join(p.read_bytes() for p in (repo.root / ".git/citepack").rglob("*.sqlite*"))
    assert stored and CLOUD_KEY.encode() not in stored


def test_the_cache_never_outlives_a_change_or_damage(repo):
    file = repo.write({"okf/a.md": page(title="One")}).root / "okf/a.md"
    assert concepts(repo)["a"].title == "One"
    times = file.stat()
    file.write_text(page(title="Two"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert concepts(repo)["a"].title == "Two"
    for spoil in (lambda data: data.replace(b"Two", b"Owt"), lambda data: b"junk" * 999):
        (cache,) = (repo.root / ".git/citepack/notes").glob("*.sqlite")
        cache.write_bytes(spoil(cache.read_bytes()))
        assert concepts(repo)["a"].title == "Two"
    repo.write({"citepack.toml": '[sources]\nnever_read = ["okf/a.md"]\n'})
    assert concepts(repo) == {}


def test_a_very_long_page_is_kept_whole_though_only_its_start_is_parsed():
    body = "[[near]]\n\n" + ("word " * 200 + "\n\n") * 300 + "[[far]]\n"
    parsed = read_body(body, "a.md", 1)
    assert [link.target for link in parsed.links] == ["near"]
    assert whole_text(parsed.sections) == body
