import pytest

pytestmark = pytest.mark.slow

FILES = {
    "tax.py": "def rate(): ...\n",
    "cart.py": "from tax import rate\ndef total():\n    return rate()\n",
    "tests/test_cart.py": "import cart\n",
    "tests/test_more.py": "import cart\n",
}


def test_graph_commands(repo):
    repo.commit(FILES)
    callers = repo.cli("graph", "callers", "rate").out
    assert callers.startswith("rate (tax.py:1): 1 caller found\n  cart.py:3  total\n")
    assert repo.git("rev-parse", "--short=12", "HEAD") in callers
    assert "line 3  calls rate (tax.py:1)" in repo.cli("graph", "callees", "total").out
    assert "cart.py:1  imports tax.py" in repo.cli("graph", "path", "test_cart.py", "tax.py").out
    assert repo.cli("graph", "export", "--format", "mermaid").out.startswith("flowchart LR\n")
    exported = repo.cli("graph", "export").out
    assert ", fresh " in repo.cli("graph", "import", "-", stdin=exported).out
    missing = repo.cli("graph", "import", "--json")
    assert (missing.status, "graph.json" in missing.json["message"]) == (2, True)


def test_impact_as_text_is_bounded_and_as_json_is_whole(repo):
    repo.commit(FILES).write({"tax.py": ""})
    text = repo.cli("impact", "--diff", "--limit", "1").out
    assert "  tests/test_cart.py:1 -> cart.py:1 rate\n  ... and 1 more" in text
    result = repo.cli("impact", "--diff", "--json").json
    assert (len(result["affected"]), result["unresolved"], result["partial"]) == (3, [], True)
    last = result["affected"][-1]
    assert (last["path"], last["kind"]) == ("tests/test_more.py", "test")
    assert [(step["path"], step["line"]) for step in last["via"]] == [
        ("tests/test_more.py", 1),
        ("cart.py", 1),
    ]
    assert repo.cli("impact").status == 2
