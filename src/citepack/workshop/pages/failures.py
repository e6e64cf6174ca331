"""The Failures tab: groups of failures, each with its candidate causes."""

from functools import partial

from nicegui import ui

from citepack.core.text import pluralize
from citepack.studio.code import excerpt
from citepack.studio.components import (
    address,
    badge,
    box,
    button,
    empty_state,
    folded,
    listing,
    moment,
    panel,
    text,
)
from citepack.studio.page import Visit
from citepack.studio.wording import reword
from citepack.workshop.failures import TITLES, FailureGroup, Occurrence
from citepack.workshop.operations.impact_and_failures import FindFailures, find_failures


async def build(visit: Visit) -> None:
    reword("no_such_group", "", message="These failures have been cleared since.")
    found = await visit.run(find_failures, FindFailures())
    if not found.groups:
        with panel():
            advice = "Failed tools and the work browser's errors are gathered here."
            empty_state("task_alt", "No failures on record", advice)
        return
    text(f"{found.caution} A follow-up is only drafted; you send it.", "muted")
    listing(found.groups, partial(_group, visit), 10)


def _group(visit: Visit, group: FailureGroup) -> None:
    async def draft() -> None:
        words = (await visit.run(find_failures, FindFailures((group.id,)))).draft
        ui.navigate.to(address("/", task=words))

    with panel(TITLES[group.kind]) as actions:
        text("\n".join([group.text.strip(), *group.place_lines]), "bench-quote mono lines")
        with box("bench-facts"):
            text("May be because", "muted")
            text("\n".join(group.causes) or "No common cause matches.", "lines")
            text("Last seen", "muted")
            moment(group.last_at)
        for rank, one in enumerate(group.sources or ()):
            with folded(
                f"{one.path}:{one.start_line}-{one.end_line}", opened=rank < len(group.places)
            ):
                excerpt(visit, one.path, one.start_line, one.end_line, one.text, one.sha256)
        with folded(pluralize(group.count, "record")):
            listing(group.occurrences, _occurrence, 10)
    with actions:
        badge(pluralize(group.count, "time"), "bad")
        button("Draft a follow-up", draft)


def _occurrence(one: Occurrence) -> None:
    with box():
        with box("cluster muted small"):
            moment(one.at)
            text(one.during, "grows bench-clipped")
        text(f"{one.headline}\n{one.place}".strip(), "mono lines")
