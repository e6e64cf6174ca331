"""One scenario gives the same results through Python, the command line and MCP."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from citepack import CitepackError, Impact, Pack, RefsResult, SearchResult, Workspace
from citepack.operations.assistant.lean_results import (
    lean_impact,
    lean_pack,
    lean_refs,
    lean_search,
)
from tests.agent_shop import ROUNDING, serving
from tests.support import CITEPACK, Folder, missing_part, need_program

pytestmark = pytest.mark.slow
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "citepack-tests"
INSPECTOR = CACHE / "inspector/node_modules/@modelcontextprotocol/inspector-cli/build/index.js"
TASK = "Round the result of basket_total"


def scenario(folder, call):
    yield call("pack", task=TASK)
    yield call("search", query="invoice")
    yield call("show", target="cart/totals.py:1-2")
    yield call("show", target="cart/none.py")
    yield call("impact", paths=["cart/totals.py"])
    yield call("remember", text="basket_total never rounds.", sources=["cart/totals.py:1-3"])
    yield call("propose", edits=[{"op": "write", "path": "schema/order.yaml", "content": "a: 1\n"}])
    yield (proposal := call("propose", edits=[ROUNDING]))
    yield call("apply", id=proposal["id"])
    yield call("apply", id=proposal["id"])
    yield call("check")
    yield call("outline", path="cart")
    yield call("refs", name="basket_total")
    folder.write({"billing/invoice.py": ""})
    yield call("guard")


def through_python(folder):
    workspace = Workspace(folder.root)
    calls = {
        "pack": workspace.pack,
        "search": workspace.search,
        "show": workspace.show,
        "outline": workspace.outline,
        "refs": workspace.refs,
        "impact": lambda paths: workspace.graph.impact(*paths),
        "remember": lambda text, sources: workspace.drafts.add(text, *sources),
        "propose": lambda edits: workspace.changes.propose(edits),
        "apply": lambda id: workspace.changes.apply(id, yes=True),
        "check": workspace.check,
        "guard": workspace.changes.guard,
    }

    def call(name, /, **given):
        try:
            return msgspec.to_builtins(calls[name](**given))
        except CitepackError as error:
            return msgspec.to_builtins(error.report())

    return call


def through_the_command_line(folder):
    words = {
        "impact": lambda paths: ["impact", *paths],
        "remember": lambda text, sources: ["draft", "add", text, "--source", *sources],
        "propose": lambda edits: ["propose", "-"],
        "apply": lambda id: ["apply", id, "--yes"],
    }

    def call(name, /, **given):
        arguments = words[name](**given) if name in words else [name, *given.values()]
        return folder.cli(*arguments, "--json", stdin=json.dumps(given)).json

    return call


def comparable(results):
    """Without what differs from run to run: random ids, times and the folder."""
    text = re.sub(r'"root": "[^"]*"', '"root": ""', json.dumps(list(results)))
    text = re.sub(r"\b(pack|draft|proposal|handoff|tx|event)_[0-9a-f]{8,}", r"\1", text)
    return json.loads(re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z", "time", text))


def for_a_model(results):
    """MCP trims the pack, hits, impact and references. The rest are the same to the letter."""
    trimmed = list(results)
    trimmed[0] = lean_pack(msgspec.convert(results[0], Pack))
    trimmed[1] = lean_search(msgspec.convert(results[1], SearchResult))
    trimmed[4] = lean_impact(msgspec.convert(results[4], Impact))
    trimmed[-2] = lean_refs(msgspec.convert(results[-2], RefsResult))
    return trimmed


def test_one_scenario_three_ways(shop, tmp_path):
    second, third = (Folder(shutil.copytree(shop.root, tmp_path / name)) for name in "ab")
    expected = comparable(scenario(shop, through_python(shop)))
    assert expected[0]["files"][0]["path"] == "cart/totals.py"
    assert [result.get("status") for result in expected[6:8]] == ["handoff", "ready"]
    assert [r["error"] for r in expected if "error" in r] == ["no_such_file", "already_applied"]
    assert not any(r["retryable"] for r in expected if "error" in r)
    assert [found["path"] for found in expected[-1]["violations"]] == ["billing/invoice.py"]
    assert comparable(scenario(second, through_the_command_line(second))) == expected
    with serving(third, "--approve-writes") as server:
        assert comparable(scenario(third, server.call)) == comparable(for_a_model(expected))


def test_the_inspector_gets_the_pack_that_the_command_line_prints(shop):
    node = need_program("node")
    if not INSPECTOR.is_file():
        missing_part("the MCP Inspector is not installed; run .ci/parts/inspector.sh")

    def inspect(method, *more):
        command = [node, INSPECTOR, *CITEPACK, "-C", shop.root, "mcp", "--method", method, *more]
        # The Inspector reads its own package.json from beside the folder it runs in.
        done = subprocess.run(command, cwd=INSPECTOR.parent, capture_output=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert "propose" in [tool["name"] for tool in inspect("tools/list")["tools"]]
    reply = inspect(
        "tools/call", "--tool-name", "pack", "--tool-arg", f"task={TASK}", "budget=6000"
    )
    printed = shop.cli("pack", TASK, "--budget", 6000).out
    assert comparable([reply["content"][0]["text"]]) == comparable([printed])
    assert reply["structuredContent"]["budget"]["limit"] == 6000
