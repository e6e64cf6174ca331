"""A change of layout alone, or of comments that aren't cited, leaves a note fresh."""

import json
import subprocess
import sys

import pytest

from bench.knowledge_layouts import LAYOUT, LOOKALIKES, render
from citepack import Workspace
from citepack.core.errors import ConflictError
from citepack.knowledge.anchoring import anchor_in
from citepack.knowledge.page_records import PageRecord, encode_record, record_path
from citepack.knowledge.reformatted import find_despite_layout, with_tokens
from citepack.knowledge.source_version import SourceVersion
from citepack.operations.knowledge.drafts import AddDraft, ListDrafts, add_draft, list_drafts
from citepack.operations.knowledge.facts import ConfirmFact, confirm_fact
from citepack.operations.knowledge.proposal_effects import review_changes
from tests.knowledge.pages import add_fact, all_facts, concepts, confirm, page

BEFORE = """\
def send(order, tries):
    if order.is_paid and tries < limit('pay'):
        log(order)
        post(order, timeout=5)
        close(order)
    return order


def other():
    return 1
"""
AFTER = """\
# Sending.
def send(
    order,
    tries,
):
    if (
        order.is_paid
        and tries < limit("pay")
    ):
        log(order)
        post(
            order,
            timeout=5,
        )
        close(order)
    return order


def other():
    return 1
"""


def find(path, before, lines, after):
    old, span = SourceVersion(path, before.splitlines()), [*map(int, lines.split("-"))]
    anchor = with_tokens(anchor_in(old, *span, ""), old)
    place = find_despite_layout(anchor, SourceVersion(path, after.splitlines()))
    return f"{place.start_line}-{place.end_line}" if place.freshness == "fresh" else None


def standing(repo):
    (fact,) = all_facts(repo)
    assert all_facts(repo) == [fact], "the cached answer differs"
    return f"{fact.freshness} {fact.sources[0]} {fact.sources[0].symbol}"


@pytest.mark.parametrize(("ending", "before", "after"), LAYOUT)
def test_layout_is_followed(ending, before, after):
    text, lines = render(ending, after, indent="  ")
    assert find(f"a.{ending}", *render(ending, before), text) == lines


@pytest.mark.parametrize(("ending", "before", "after"), LOOKALIKES)
def test_what_only_looks_like_layout_is_a_change(ending, before, after):
    assert find(f"a.{ending}", *render(ending, before), render(ending, after)[0]) is None


@pytest.mark.parametrize(
    ("lines", "old", "new", "expected"),
    [
        ("1-6", "", "", "2-16"),
        ("2-2", "", "", "6-9"),
        ("3-3", "", "", "10-10"),
        ("4-4", "return 1", "return 2", "11-14"),
        ("4-4", "log(order)", "note(order)", "11-14"),
        ("4-4", "timeout=5", "timeout=6", None),
        ("4-4", "timeout=5,", "timeout=5, retry=True", None),
        ("4-4", "tries <", "tries >", None),
        ("4-4", "def send", "def take", None),
        ("4-4", "log(order)", "return", None),
        ("4-4", "close(order)", "post(order, timeout=5,)", None),
        ("4-4", "return 1", "return (", None),
        ("1-6", "def send", "@cached\ndef send", None),
        ("1-6", "return order\n", "return order\n    more()\n", None),
    ],
)
def test_layout_together_with_an_edit(lines, old, new, expected):
    assert find("a.py", BEFORE, lines, AFTER.replace(old, new)) == expected


@pytest.mark.parametrize(
    ("path", "before", "lines", "after", "expected"),
    [
        ("a.json", '{"a": [1, 2]}', "1-1", '{\n  "a": [\n    1,\n    2\n  ]\n}', "1-6"),
        ("a.yml", "a:\n    b: 'x'", "2-2", '# Why.\na:\n  b: "x"', "3-3"),
        ("a.yml", "a:\n  b: 1\n  c: 2", "3-3", "a:\n  b: 1\nc: 2", None),
        ("a.yml", "a: '1'", "1-1", "a: 1", None),
        ("a.yml", "a: |\n  b\n  # c", "1-3", "a: |\n  b\n  # d", None),
        ("a.toml", "a=['x']", "1-1", 'a = [\n  "x",\n]', "1-3"),
        ("a.js", "x = /* @__PURE__ */ f()", "1-1", "x =\n  /* @__PURE__ */ f();", "1-2"),
        ("a.lua", "f(a,b)", "1-1", "f(a, b)", None),
        ("a.vue", "a\n<script>\nf( )\n</script>", "1-4", "b\n<script>\nf()\n</script>", None),
        ("a.py", "x = '''\na\nb\n'''", "2-2", 'x = (\n"""\na\nb\n""")', "3-3"),
        ("a.rs", "fn a() {\n b( );\n}", "2-2", "#[cfg(test)]\nfn a() {\n b();\n}", None),
        ("a.go", "package a\nvar b=1", "2-2", "//go:build x\n\npackage a\nvar b = 1", None),
        ("a.c", "int a=1;", "1-1", "#if 0\nint a = 1;\n#endif", None),
        ("a.rb", "class A\ndef b()\nend\nend", "2-3", "class A\nprivate\ndef b( )\nend\nend", None),
        ("a.py", "def a():\n b( )\ndef c():\n d()", "2-2", "def a():\n d()\ndef c():\n b()", None),
    ],
)  # fmt: skip
def test_other_files_and_places(path, before, lines, after, expected):
    assert find(path, before, lines, after) == expected


def test_facts_and_drafts_follow_without_history(repo):
    add_fact(repo.write({"a.py": BEFORE}), "So.", "a.py:4")
    add_draft(repo.project(), AddDraft("Perhaps.", ("a.py:1-6",)))
    assert standing(repo.write({"a.py": AFTER})) == "fresh a.py:11-14 send"
    (draft,) = list_drafts(repo.project(), ListDrafts()).drafts
    assert (draft.freshness, str(draft.sources[0])) == ("fresh", "a.py:2-16")
    (repo.root / "a.py").rename(repo.root / "b.py")
    assert standing(repo) == "fresh b.py:11-14 send"


@pytest.mark.parametrize("lacking", [("tokens",), ("tokens", "scope", "definition_sha256")])
@pytest.mark.parametrize(
    ("store", "source", "lines"), [("commit", "a.py:4", "11-14"), ("write", "a.py:1-6", "2-16")]
)
def test_older_facts_use_history_or_their_own_lines(repo, lacking, store, source, lines):
    getattr(repo, store)({"a.py": BEFORE})
    file = repo.root / f".citepack/facts/{add_fact(repo, 'So.', source).id}.json"
    fact = json.loads(file.read_text())
    for key in lacking:
        del fact["history"][0]["sources"][0][key]
    file.write_text(json.dumps(fact))
    assert standing(repo.write({"a.py": AFTER})) == f"fresh a.py:{lines} send"
    assert standing(repo.write({"a.py": AFTER.replace("=5", "=6")})).startswith("stale")


@pytest.fixture
def wiki(repo):
    confirm(repo.write({"a.py": BEFORE, "okf/send.md": page(key_files=["a.py"])}))
    return repo


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (AFTER, "fresh"),
        (BEFORE + "# The end.\n", "fresh"),
        (AFTER.replace("        close", "    close"), "stale"),
        (AFTER.replace("return 1", "return 1  # type: ignore"), "stale"),
        ("#!/usr/bin/python\n" + BEFORE, "stale"),
        (BEFORE + "(", "stale"),
    ],
)
def test_a_page(wiki, text, expected):
    warnings = review_changes(wiki.project(), {"a.py": text.encode()})
    assert len(warnings) == (expected == "stale")
    assert concepts(wiki.write({"a.py": text}))["send"].freshness == expected


def test_an_older_record_needs_history(wiki):
    file = wiki.root / record_path("send")
    files = json.loads(file.read_text())["files"]
    file.write_bytes(encode_record(PageRecord(version=1, page="send", confirmed=True, files=files)))
    assert concepts(wiki.write({"a.py": AFTER}))["send"].freshness == "stale"
    wiki.commit({"a.py": BEFORE})
    assert concepts(wiki.write({"a.py": AFTER}))["send"].freshness == "fresh"


def test_what_promises_exact_text_still_sees_the_change(repo):
    add_fact(repo.commit({"a.py": BEFORE}), "So.", "a.py:4")
    (shown,) = all_facts(repo)
    workspace = Workspace(repo.root)
    pack = workspace.pack("send in a.py", save=True)
    repo.write({"a.py": AFTER})
    with pytest.raises(ConflictError):
        confirm_fact(repo.project(), ConfirmFact(shown.id, shown=(shown.digest,)))
    assert workspace.check_pack(pack.id).evidence[0].status == "changed"


def test_a_second_check_loads_no_parser(wiki):
    add_fact(wiki, "So.", "a.py:4")
    wiki.write({"a.py": AFTER})
    command = [sys.executable, "-X", "importtime", "-m", "citepack", "check"]
    first, second = (
        subprocess.run(command, cwd=wiki.root, capture_output=True, text=True, check=True).stderr
        for _ in range(2)
    )
    assert "tree_sitter" in first
    assert "tree_sitter" not in second
