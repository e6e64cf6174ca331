"""Draws `check --diff`: what the work tree's change has left undone."""

from nicegui import ui

from citepack.core.errors import Diagnostic
from citepack.core.text import pluralize
from citepack.operations.changes.unfinished import BREAKS
from citepack.operations.knowledge.check_diff import CheckDiff, DiffReport, check_diff
from citepack.studio.code import source_link
from citepack.studio.components import (
    badge,
    box,
    button,
    empty_state,
    field,
    folded,
    listing,
    notice,
    panel,
    sentence,
    table,
    text,
)
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.studio.pages.review.components import Reopen

WORK_TREE = "work-tree"
"""Stands in Review's address where a proposal's id would."""


async def show_check(visit: Visit, _id: str, _reopen: Reopen) -> None:
    async def check() -> None:
        async with filling(result):
            asked = CheckDiff((revision.value or "").strip() or "HEAD")
            _draw(visit, await visit.run(check_diff, asked))

    with panel("What is left to do", "Your change to the work tree, checked without a build"):
        with box("cluster"):
            revision = field("Changes since", "HEAD", placeholder="HEAD, or a branch")
            revision.on("keydown.enter", check, args=[])
            button("Check again", check, icon_name="refresh")
        result = box("stack")
    await check()
    ui.run_javascript("citepack.reveal('.inbox-detail')")


def _draw(visit: Visit, report: DiffReport) -> None:
    if not report.changed:
        empty_state("task_alt", "Nothing has changed", "Name a branch to check its commits too.")
        return
    breaks = [one for one in report.diagnostics if one.code in BREAKS]
    sure = sum(one.severity == "error" for one in breaks)
    files = pluralize(len(report.changed), "changed file")
    if sure:
        notice(f"{pluralize(sure, 'sure break')} from {files}.", "bad")
    else:
        is_clean = not (report.diagnostics or report.notes)
        notice(f"No sure break from {files}.", "good" if is_clean else "warn")
    _findings(visit, "What is broken", breaks)
    others = [one for one in report.diagnostics if one.code not in BREAKS]
    _findings(visit, "What now says something false", others)
    if report.companions:
        text("What usually changes with this", tag="h3")
        table(("File", "Evidence"), [(one.path, one.reason) for one in report.companions])
    if report.tests.paths:
        text("What to run", tag="h3")
        if report.tests.command:
            sentence(f"`{report.tests.command}`")
        with folded(pluralize(len(report.tests.paths), "test file")):
            listing(report.tests.paths, lambda path: text(path, "mono"))
    if symbols := report.changed_symbols:
        with folded(pluralize(len(symbols), "changed definition")):
            rows = [(one.symbol, one.change, one.path) for one in symbols]
            table(("Definition", "Change", "File"), rows)
    for note in report.notes:
        sentence(note, "muted small")


def _findings(visit: Visit, title: str, found: list[Diagnostic]) -> None:
    def draw(one: Diagnostic) -> None:
        with box(tag="li"):
            badge(one.severity, "bad" if one.severity == "error" else "warn")
            with box():
                if one.path:
                    source_link(visit, one.path, one.line or 1)
                sentence(one.message, "lines")

    if found:
        text(title, tag="h3")
        with box("findings", tag="ul"):
            listing(found, draw)
