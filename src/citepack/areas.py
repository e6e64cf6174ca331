"""The work areas, and what each adds to the core. Nothing else outside an area names it.

A row holds module paths as text, so an area costs nothing until one of its parts is used.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, Literal, NamedTuple

Part = Literal["tools", "check", "doctor", "gc", "studio_startup", "recipe_gate"]


class Area(NamedTuple):
    package: str
    title: str
    commands: str
    """Names, with spaces between. Each is `command` in the module `cli/NAME.py`."""
    route_prefix: str
    """The paths of its `routes.py` start with `/api/PREFIX/`."""
    pages: tuple[str, ...]
    """Modules that have a `PAGE`. The files in `pages/static/` are served with them."""
    parts: dict[Part, str]
    """Each is `MODULE:NAME`. Where the core asks for a part, it states the part's type."""
    team_folder: str = ""
    """Where a project keeps the files that its `check` reads. Without it, that part is skipped."""

    def load(self, target: str) -> Any:
        """Import `MODULE:NAME` from this area's package."""
        module, _, name = target.partition(":")
        return getattr(import_module(f"citepack.{self.package}.{module}"), name)


AREAS = [
    Area(
        "workshop",
        "the verification workshop",
        "browser recipe compare failures report watch",
        "workshop",
        ("pages",),
        {
            "doctor": "operations.upkeep:examine_chromium",
            "gc": "operations.upkeep:remove_old_records",
            "studio_startup": "pages.idle_cancel:cancel_idle_work_of_a_copy",
        },
    ),
    Area(
        "inspection",
        "model inspection",
        "inspect",
        "inspection",
        ("pages",),
        {
            "gc": "operations.upkeep:find_old_files",
            "recipe_gate": "operations.recipe_gate:prepare_gate",
        },
    ),
    Area(
        "lessons",
        "lessons",
        "learn",
        "curriculum",
        ("pages.learn", "pages.lesson", "pages.notebook"),
        {
            "tools": "operations.tools.table:TOOLSET",
            "check": "operations.staleness:lesson_findings",
        },
        team_folder=".citepack/lessons",
    ),
]


def load_parts(part: Part) -> Iterator[Any]:
    """That part of each area that has one."""
    return (area.load(area.parts[part]) for area in AREAS if part in area.parts)
