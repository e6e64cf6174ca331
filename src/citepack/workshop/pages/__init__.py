"""The studio's Workshop page, with a tab for each part."""

from importlib import import_module

from citepack.core.extras import require_extra
from citepack.studio.components import box, link
from citepack.studio.page import Page, Visit

_PARTS = {
    "browser": "Browser",
    "recipes": "Recipes",
    "impact": "Impact",
    "compare": "Compare",
    "failures": "Failures",
    "report": "Report",
    "watchers": "Watchers",
}


async def build(visit: Visit) -> None:
    require_extra("workshop")
    chosen = next((part for part in _PARTS if part == visit.query.get("part")), "browser")
    with box("area-tabs", tag="nav", aria_label="Parts of the workshop"):
        for part, title in _PARTS.items():
            entry = link(title, PAGE.path, part=part)
            if part == chosen:
                entry.props["aria-current"] = "page"
    await import_module(f"{__name__}.{chosen}").build(visit)


PAGE = Page("/workshop", "Workshop", "fact_check", "Show that a change does what was asked.", build)
