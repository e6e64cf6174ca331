"""The toolsets that `citepack mcp --tools` can serve."""

from importlib import import_module

from citepack.operations.tool import Toolset

MODULES = {
    "code": "citepack.operations.assistant.agent_tools",
    "lessons": "citepack.lessons.operations.tools.table",
}
"""Each has a `TOOLSET`. Only the one that is served is imported."""


def load_toolset(name: str) -> Toolset:
    toolset: Toolset = import_module(MODULES[name]).TOOLSET
    return toolset
