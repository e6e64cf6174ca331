"""Draws the guard's verdict on the work tree."""

from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.text import pluralize
from citepack.operations.changes.guard import GuardRequest, guard
from citepack.studio.components import box, button, diagnostics, dialog, notice
from citepack.studio.page import Visit
from citepack.studio.wording import advice_for


async def guard_verdict(visit: Visit) -> None:
    try:
        report = await visit.run(guard, GuardRequest())
    except CitepackError as error:
        words = f"The guard couldn't judge the work tree. {error.message}"
        notice(words, advice=advice_for(error))
        return
    count = pluralize(len(report.violations), "violation") if report.violations else "no violations"
    role = f", as {report.role}" if report.role else ""
    verdict = f"The guard finds {count} in {pluralize(report.changed, 'uncommitted file')}{role}."
    found = [Diagnostic("violation", "error", one.reason) for one in report.violations]
    with notice(verdict, "bad" if found else "good"):
        diagnostics([*found, *report.diagnostics])


async def show_guard(visit: Visit) -> None:
    with dialog("The work tree") as window:
        with box("dialog-details stack"):
            await guard_verdict(visit)
        with box("dialog-actions"):
            button("Close", window.close).props("autofocus")
