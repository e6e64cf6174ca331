"""Export, and import of Graphify's graphs."""

import json
import re

import msgspec
import pytest

from citepack.core.errors import InputError
from citepack.index.graph import export
from citepack.operations.evidence import graph
from citepack.operations.evidence.impact import ImpactRequest, impact

FILES = {
    "plugins.py": "def load(name):\n    return globals()[name]()\n",
    "tax.py": "class Tax:\n    def rate(self): ...\n",
    "cart.py": "from tax import Tax\ndef total(x):\n    Tax()\n    x.rate()\n",
    "web.ts": "export function go() {}\n",
    ".env": "KEY=1\n",
}


def graphify(commit, key="links"):
    def node(name, label, path, line):
        return {"id": name, "label": label, "source_file": path, "source_location": f"L{line}"}

    def link(source, target):
        return {"source": source, "target": target, "relation": "calls", "confidence": "INFERRED"}

    nodes = [
        node("load", "load()", "plugins.py", 1),
        node("rate", ".rate()", "./tax.py", 2),
        node("total", "total()", "cart.py", 2),
        node("go", "go()", "web.ts", 1),
        node("os", "os", "", 1),
        node("out", "x", "../outside.py", 1),
    ]
    links = [
        link("load", "rate") | {"source_location": "L2"},
        *(link(name, "rate") for name in ("total", "go", "os", "out", "absent")),
    ]
    return json.dumps({"nodes": nodes, key: links, "built_at_commit": commit})


def imported(repo, text):
    return graph.import_graph(repo.project(), graph.ImportRequest(text))


def callers_of_rate(repo):
    (match,) = graph.callers(repo.project(), graph.NeighboursRequest("rate")).matches
    return [(edge.source.symbol, edge.line, edge.hint) for edge in match.edges]


def exported(repo, *arguments):
    return graph.export_graph(repo.project(), graph.ExportRequest(*arguments))


def test_graphify_export_states_its_origin_and_each_edges_place(repo):
    result = msgspec.to_builtins(exported(repo.commit(FILES)))
    labels = {node["id"]: node["label"] for node in result["nodes"]}
    links = {
        (labels[link["source"]], link["relation"], labels[link["target"]]): (
            link["confidence"],
            link["source_file"],
            link["source_location"],
        )
        for link in result["links"]
    }
    assert links["cart.py", "imports_from", "tax.py"] == ("EXTRACTED", "cart.py", "L1")
    assert links["total()", "calls", "Tax"] == ("EXTRACTED", "cart.py", "L3")
    assert links["total()", "calls", ".rate()"] == ("INFERRED", "cart.py", "L4")
    assert ("Tax", "method", ".rate()") in links
    info = result["graph"]
    assert result["built_at_commit"] == info["revision"] == repo.git("rev-parse", "HEAD")
    assert info["root"] == repo.root.resolve().as_posix()
    assert info["ignored"] == [{"path": ".env", "reason": "credential file"}]
    assert re.fullmatch(r"\d{4}-.*Z", info["created_at"])


def test_our_own_export_imports_and_adds_nothing(repo):
    before = callers_of_rate(repo.commit(FILES))
    result = imported(repo, msgspec.json.encode(exported(repo)).decode())
    assert (result.hints.freshness, result.hints.edges, result.left_out) == ("fresh", 3, 0)
    assert callers_of_rate(repo) == before


def test_mermaid_keeps_names_as_text(repo):
    repo.write({"a`]; click n0 #x;&amp%%.md": "[x](__b__.md)\n", "__b__.md": "# B\n"})
    lines = [line for line in exported(repo, "mermaid").mermaid.splitlines() if line[:4] != "  %%"]
    assert lines == [
        "flowchart LR",
        '  n0["#95;#95;b#95;#95;.md"]',
        '  n1["a#96;#93;#59; click n0 #35;x#59;#38;amp#37;#37;.md"]',
        "  n1 --> n0",
    ]


def test_a_large_diagram_is_folded_into_folders(repo, monkeypatch):
    repo.write({f"app/m{n}.py": "import lib.core\n" for n in range(4)} | {"lib/core.py": ""})
    monkeypatch.setattr(export, "MAX_MERMAID_EDGES", 3)
    assert exported(repo, "mermaid").mermaid.endswith('n0["app/"]\n  n1["lib/"]\n  n0 --> n1\n')
    assert '"app/m1.py"' in exported(repo, "mermaid", ["app/m1.py"]).mermaid


@pytest.mark.parametrize("key", ["links", "edges"])
def test_hints_are_used_by_every_question(repo, key):
    result = imported(repo.commit(FILES), graphify(repo.git("rev-parse", "HEAD"), key))
    assert (result.hints.edges, result.left_out) == (2, 4)
    assert callers_of_rate(repo) == [("total", 4, None), ("load", 2, "fresh")]
    project = repo.project()
    (edge,) = graph.callees(project, graph.NeighboursRequest("load")).matches[0].edges
    assert (edge.target.symbol, edge.confidence) == ("Tax.rate", "guessed")
    assert graph.chain(project, graph.ChainRequest("load", "rate")).edges == [edge]
    affected = impact(project, ImpactRequest(["tax.py"])).affected
    assert [(one.path, one.confidence) for one in affected] == [
        ("cart.py", "resolved"),
        ("plugins.py", "guessed"),
    ]
    assert repo.git("status", "--porcelain") == ""


def test_hints_go_stale_and_can_be_cleared(repo):
    imported(repo.commit(FILES), graphify(repo.git("rev-parse", "HEAD")))
    repo.write({"plugins.py": FILES["plugins.py"] + "# edited\n"})
    assert callers_of_rate(repo)[1] == ("load", 2, "stale")
    repo.commit()
    assert callers_of_rate(repo)[1] == ("load", 2, "stale")
    assert exported(repo).graph.hints.freshness == "stale"
    imported(repo, None)
    assert len(callers_of_rate(repo)) == 1


def test_a_hint_ends_with_its_definition(repo):
    imported(repo.commit(FILES), graphify(None))
    repo.write({"plugins.py": "def other(): ...\n"})
    assert len(callers_of_rate(repo)) == 1


@pytest.mark.parametrize(
    ("commit", "expected"), [("1" * 40, "stale"), (None, "unknown"), ("", "unknown")]
)
def test_the_freshness_of_another_commit_or_none(repo, commit, expected):
    assert imported(repo.commit(FILES), graphify(commit)).hints.freshness == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "truncated"),
        ("[]", "Expected `object`"),
        ('{"nodes": []}', "neither"),
        ('{"nodes": [{"label": "x"}], "links": []}', "`id`"),
        ('{"nodes": [{"id": 1, "source_file": "far.py"}], "links": []}', "none of this project"),
        pytest.param('{"x":' + "[" * 100_000, "not a Graphify graph", id="deep"),
    ],
)
def test_a_bad_file_is_refused_and_loses_nothing(repo, text, cause):
    imported(repo.commit(FILES), graphify(None))
    with pytest.raises(InputError, match=cause):
        imported(repo, text)
    assert callers_of_rate(repo)[1] == ("load", 2, "unknown")


@pytest.mark.parametrize(
    ("stored", "code"), [('{"version": 2, "hints": 0}', "newer_format"), ("{", "damaged_hints")]
)
def test_stored_hints_that_cannot_be_read(repo, stored, code):
    (repo.commit(FILES).project().state_dir / "graph-hints.json").write_text(stored)
    with pytest.raises(InputError) as raised:
        callers_of_rate(repo)
    assert raised.value.code == code
    imported(repo, None)
    assert len(callers_of_rate(repo)) == 1
