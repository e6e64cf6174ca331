"""With only some extras installed, their code and the base's still import."""

import ast
import re
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from citepack.core.extras import EXTRAS

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
FILES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "src/citepack").rglob("*.py")
}
BEHIND = {
    "ai": r"assistant\.(mcp_tools|providers\.\w+)",
    "studio": r"(server|studio|\w+\.pages|\w+\.routes)(\..*)?",
    "workshop": r"workshop\.(browser|chromium|screenshot_crops|error_log|input_events|page_checks"
    r"|page_dialogs|page_load|pickers|pixels|pages\.(?!idle_cancel).*)",
    "inspection": r"inspection\.(?!recent_lots|operations\.upkeep).*",
    "lessons": r"lessons\.(export|running\..*)",
    "meaning": r"context\.embeddings\..*",
    "hub": r"hub\.(client|heads|publishing|published_\w+|queries|shortlist|task_search|users)",
}
"""The modules that are loaded only once `require_extra` has passed."""
providers = cache(packages_distributions)


@cache
def declared(*extras):
    lists = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][name] for name in extras)]
    return {canonicalize_name(Requirement(line).name) for lines in lists for line in lines}


def is_declared(library, *extras):
    return not declared(*extras).isdisjoint(map(canonicalize_name, providers().get(library, ())))


@cache
def imports(module):
    """Each name that it imports, and whether that happens as the module loads."""
    found = set()

    def visit(node, at_load):
        if isinstance(node, ast.Import):
            found.update((alias.name, at_load) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            found.update((f"{node.module}.{alias.name}", at_load) for alias in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            at_load &= not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr):
                    visit(child, at_load)

    visit(ast.parse(FILES[module].read_bytes()), True)
    return found


@cache
def loads(module):
    """The modules of ours, and the libraries, that it imports as it loads."""
    names = {name for name, at_load in imports(module) if at_load}
    return (names | {name.rpartition(".")[0] for name in names}) & FILES.keys(), libraries(names)


def libraries(names):
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"citepack"}


def libraries_needed(module):
    """Its own, and those that loading it brings in."""
    loaded, waiting = set(), {module}
    while waiting:
        loaded |= waiting
        waiting = set().union(*(loads(one)[0] for one in waiting)) - loaded
    return libraries(name for name, _ in imports(module)).union(*(loads(one)[1] for one in loaded))


def test_each_module_needs_only_what_its_extras_declare():
    undeclared = []
    for module in FILES:
        extras = [
            name for name, ours in BEHIND.items() if re.fullmatch(rf"citepack\.({ours})", module)
        ]
        undeclared += [
            (module, one) for one in libraries_needed(module) if not is_declared(one, *extras)
        ]
    assert undeclared == []


def test_an_extra_is_looked_for_by_modules_that_it_declares():
    assert EXTRAS.keys() == PROJECT["optional-dependencies"].keys() == BEHIND.keys()
    for name, extra in EXTRAS.items():
        assert [one for one in extra.modules if not is_declared(one, name)] == []


def test_the_lock_file_holds_all_that_is_declared():
    locked = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
    assert declared(*EXTRAS) <= {Requirement(line).name for line in locked}
