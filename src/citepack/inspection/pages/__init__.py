"""The studio's Inspection page, with tabs for lots, the regression gate and comparisons."""

from citepack.core.extras import require_extra
from citepack.studio.components import box, link
from citepack.studio.page import Page, Visit

_TABS = {"lot": "Lot", "gate": "Regression gate", "compare": "Evaluate and compare"}


async def build(visit: Visit) -> None:
    require_extra("inspection")
    from citepack.inspection.pages import compare, gate, lot  # needs the extra

    chosen = visit.query.get("tab", "")
    chosen = chosen if chosen in _TABS else "lot"
    with box("area-tabs", tag="nav", aria_label="Inspection"):
        for name, title in _TABS.items():
            tab = link(title, PAGE.path, tab=name)
            if name == chosen:
                tab.props["aria-current"] = "page"
    await {"lot": lot.draw, "gate": gate.draw, "compare": compare.draw}[chosen](visit)


PAGE = Page(
    "/inspection",
    "Inspection",
    "center_focus_strong",
    "Find a detector's mistakes, keep them, and test the next model on them.",
    build,
    order=110,
)
