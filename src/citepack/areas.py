"""The work areas, and what each adds to the core. Nothing else outside an area imports it.

A row holds module paths as text, so an area costs nothing until one of its parts is used.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, Literal, NamedTuple

PartName = Literal["tools", "check", "doctor", "gc", "studio_startup", "recipe_gate"]


class Area(NamedTuple):
    package: str
    title: str
    commands: list[str]
    """Each name has a module `cli/NAME.py` in the area, which defines `command`."""
    route_prefix: str
    """The paths in its `routes.py` start with `/api/PREFIX/`."""
    pages: list[str]
    """Modules that have a `PAGE`. The files in `pages/static/` are served with them."""
    parts: dict[PartName, str]
    """Each is `MODULE:NAME`. The code that asks for a part states the part's type."""
    team_folder: str = ""
    """Where a project keeps the files that its `check` reads. Without it, that part is skipped."""

    def load(self, target: str) -> Any:
        """Import `MODULE:NAME` from this area's package."""
        module, _, name = target.partition(":")
        return getattr(import_module(f"citepack.{self.package}.{module}"), name)


AREAS = [
    Area(
        package="workshop",
        title="the verification workshop",
        commands=["browser", "recipe", "compare", "failures", "report", "watch"],
        route_prefix="workshop",
        pages=["pages"],
        parts={
            "doctor": "operations.upkeep:examine_chromium",
            "gc": "operations.upkeep:remove_old_records",
            "studio_startup": "pages.idle_cancel:cancel_idle_work_of_a_copy",
        },
    ),
    Area(
        package="inspection",
        title="model inspection",
        commands=["inspect"],
        route_prefix="inspection",
        pages=["pages"],
        parts={
            "gc": "operations.upkeep:find_old_files",
            "recipe_gate": "operations.recipe_gate:prepare_gate",
        },
    ),
    Area(
        package="lessons",
        title="lessons",
        commands=["learn"],
        route_prefix="curriculum",
        pages=["pages.learn", "pages.lesson", "pages.notebook"],
        parts={
            "tools": "operations.tools.table:TOOLSET",
            "check": "operations.staleness:lesson_findings",
        },
        team_folder=".citepack/lessons",
    ),
]


def load_parts(part: PartName) -> Iterator[Any]:
    """Import that part from each area that has one."""
    return (area.load(area.parts[part]) for area in AREAS if part in area.parts)
