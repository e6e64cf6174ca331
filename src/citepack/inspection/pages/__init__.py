"""The studio's Inspection page, with tabs for lots, the regression gate and comparisons."""

from citepack.core.extras import require_extra
from citepack.studio.components import box, link
from citepack.studio.page import Page, Visit
from citepack.studio.wording import reword

_TABS = {"lot": "Lot", "gate": "Regression gate", "compare": "Evaluate and compare"}
_ADVICE = {
    "not_reviewed": "Check it against the image, then tick Reviewed.",
    "damaged_set": "Restore the file. To correct a case, open it under Saved cases.",
    "no_such_lot": "Only the latest ten lots are kept. Choose one of them, or inspect it again.",
    "no_such_set": "Choose another, or save a lot's failures under that name.",
    "no_such_result": "Old results are cleared away. Run the gate again.",
}


async def build(visit: Visit) -> None:
    require_extra("inspection")
    from citepack.inspection.pages import compare, gate, lot  # needs the extra

    for code, advice in _ADVICE.items():
        reword(code, advice)
    reword("no_dies", message="Tick the failures to save, or press Select all.")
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
