"""Citations that citepack 0.1 stored have no scope. They get it from git, or vouch for less."""

import json

import pytest

from citepack import Workspace
from citepack.store.packs import load_pack, save_pack
from tests.knowledge.pages import add_fact, all_facts
from tests.support import Folder

LIMITS = "live:\n  a: 1\n  n: 3\n  z: 1\n"
SWAPPED = "test:\n  a: 1\n  n: 3\n  z: 1\nlive:\n  a: 1\n  n: 9\n  z: 1\n"
CODE = "def send():\n    a()\n    n = 3\n    z()\n"


def add_old_fact(repo, source):
    file = repo.root / f".citepack/facts/{add_fact(repo, 'So.', source).id}.json"
    fact = json.loads(file.read_text())
    anchor = fact["history"][0]["sources"][0]
    for key in ("scope", "definition_sha256", *(() if ".py" in source else ("symbol",))):
        anchor.pop(key, None)
    file.write_text(json.dumps(fact))


def standing(repo):
    (fact,) = all_facts(repo)
    assert all_facts(repo) == [fact], "the cached answer differs"
    return f"{fact.freshness} {fact.sources[0]}"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_history_gives_the_scope(repo, line_end):
    add_old_fact(repo.commit({"a.yml": LIMITS.replace("\n", line_end)}), "a.yml:3")
    assert standing(repo.commit({"a.yml": "top: 1\n" + LIMITS})) == "fresh a.yml:4-4"
    assert standing(repo.commit({"a.yml": SWAPPED})) == "stale a.yml:7-7"
    repo.git("mv", "a.yml", "b.yml")
    assert standing(repo.commit({"b.yml": "\n" + LIMITS})) == "fresh b.yml:4-4"


@pytest.mark.parametrize(
    ("source", "before", "after", "expected"),
    [
        ("a.yml:3", LIMITS, LIMITS, "fresh a.yml:3-3"),
        ("a.yml:3", LIMITS, SWAPPED, "unknown a.yml:3-3"),
        ("a.yml:2", LIMITS, "top: 1\n" + LIMITS, "fresh a.yml:3-3"),
        ("a.py:3", CODE, "\n" + CODE, "fresh a.py:4-4"),
        ("a.py:3", CODE, CODE.replace("send", "take"), "stale a.py:3-3"),
        ("a.py:3", CODE, CODE.replace(":\n", ':\n    """\n') + '    """\n', "unknown a.py:4-4"),
        ("a.md:3", "# A\nx\ny\nz\n", "# B\nx\ny\nz\n", "unknown a.md:3-3"),
    ],
)
def test_without_history_only_a_certain_place_is_fresh(repo, source, before, after, expected):
    path = source.partition(":")[0]
    add_old_fact(repo.write({path: before}), source)
    assert standing(repo.write({path: after})) == expected


def test_a_shallow_clone_learns_the_scope_when_it_is_deepened(repo, tmp_path):
    add_old_fact(repo.commit({"a.yml": LIMITS}), "a.yml:3")
    repo.commit({"a.yml": "\n" + LIMITS})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert standing(clone) == "unknown a.yml:4-4"
    repo.git("-C", clone.root, "fetch", "-q", "--unshallow")
    assert standing(clone) == "fresh a.yml:4-4"


@pytest.mark.parametrize(
    ("is_old", "is_committed", "disabled"),
    [(False, False, "stale"), (True, True, "stale"), (True, False, "unknown")],
)
def test_a_saved_pack_follows_the_same_rule(repo, is_old, is_committed, disabled):
    code = "int pay_invoice(void) {\n  return 3;\n}\n"
    (repo.commit if is_committed else repo.write)({"a.c": code})
    workspace = Workspace(repo.root)
    pack = workspace.pack("pay_invoice", save=True)
    if is_old:
        records = repo.project().records
        body = json.loads(load_pack(records, pack.id))
        del body["anchors"]
        save_pack(records, pack.id, pack.created_at, json.dumps(body))

    def freshness(text):
        repo.write({"a.c": text})
        return workspace.check_pack(pack.id).evidence[0].freshness

    assert freshness("\n" + code) == "fresh"
    assert freshness(f"#if 0\n{code}#endif\n") == disabled
    assert freshness(f"/*\n{code}*/\n") == disabled
