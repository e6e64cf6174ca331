"""A work area can be deleted, with its row in areas.py, and the rest still works."""

import ast
import json
import shutil
import subprocess
import sys

import pytest

from citepack.areas import AREAS
from tests.support import copy_our_source

LOAD_EVERYTHING = """
import importlib, json, pkgutil, citepack
for found in pkgutil.walk_packages(citepack.__path__, "citepack."):
    if found.name != "citepack.__main__":
        importlib.import_module(found.name)
from citepack.cli.app import citepack as root
from citepack.mcp.toolsets import TOOLSET_NAMES, load_toolset
from citepack.server.app import find_routes
from citepack.studio.app import find_pages
print(json.dumps({
    "package": citepack.__file__,
    "commands": [root.get_command(None, name).name for name in root.list_commands(None)],
    "routes": [route.path for route in find_routes()[0]],
    "pages": [page.path for page in find_pages()],
    "tools": [tool.name for name in TOOLSET_NAMES for tool in load_toolset(name).tools],
}))
"""


def delete_area(package, name):
    shutil.rmtree(package / name)
    table = package / "areas.py"
    lines = table.read_text("utf-8").splitlines(keepends=True)
    (row,) = (
        node
        for node in ast.walk(ast.parse("".join(lines)))
        if isinstance(node, ast.Call) and ast.unparse(node).startswith(f"Area(package='{name}'")
    )
    table.write_text("".join(lines[: row.lineno - 1] + lines[row.end_lineno :]), "utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS, ids=lambda area: area.package)
def test_the_rest_is_whole_without_an_area(area, repo, tmp_path, monkeypatch):
    source = copy_our_source(tmp_path / "copy") / "src"
    delete_area(source / "citepack", area.package)
    monkeypatch.setenv("PYTHONPATH", str(source))

    loaded = subprocess.run([sys.executable, "-c", LOAD_EVERYTHING], capture_output=True, text=True)
    assert loaded.returncode == 0, loaded.stderr
    left = json.loads(loaded.stdout)
    assert left["package"].startswith(str(source))
    assert "/review" in left["pages"]
    assert "pack" in left["tools"]
    for one in AREAS:
        has_routes = any(path.startswith(f"/api/{one.route_prefix}/") for path in left["routes"])
        assert has_routes == (one is not area)
        assert {name in left["commands"] for name in one.commands} == {one is not area}

    repo.commit({"fees.py": "def delivery_fee():\n    return 5\n", ".citepack/lessons/.keep": ""})
    assert repo.cli("pack", "delivery_fee", "--json").json["files"][0]["path"] == "fees.py"
    assert [repo.cli(command).status for command in ("check", "doctor", "gc")] == [0, 0, 0]
