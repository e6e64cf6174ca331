"""The Impact tab: what the given paths, or a task's changes, may affect."""

from collections.abc import Awaitable
from functools import partial

from citepack.core.text import pluralize
from citepack.index.graph.impact import Affected
from citepack.operations.evidence.impact import Impact, ImpactRequest, impact
from citepack.studio.code import source_link
from citepack.studio.components import (
    badge,
    box,
    button,
    field,
    figure,
    folded,
    listing,
    notice,
    panel,
    text,
)
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.workshop.operations.impact_and_failures import TaskImpact, task_impact
from citepack.workshop.pages.components import recent_tasks, task_choice

_KINDS = {"test": "Tests to run", "page": "Pages to look at", "module": "Modules"}


async def build(visit: Visit) -> None:
    async def show(finding: Awaitable[Impact]) -> None:
        async with filling(results):
            _impact(visit, await finding)

    async def typed() -> None:
        lines = [*filter(None, map(str.strip, (paths.value or "").split("\n")))]
        await show(visit.run(impact, ImpactRequest(lines, None if lines else "HEAD")))

    with panel("What changed"):
        advice = "With none, the uncommitted changes"
        paths = field("Paths, one on each line", placeholder=advice, lines=True)
        visit.unsaved("workshop/impact").keep(paths, "paths")
        with box("bench-row"):
            button("Trace", typed, kind="primary")
            if tasks := [task for task in await recent_tasks(visit) if task.checkpoints]:
                task_choice("Or a task's changes", tasks).on_value_change(
                    lambda change: show(visit.run(task_impact, TaskImpact(change.value)))
                )
    results = box("stack")


def _impact(visit: Visit, found: Impact) -> None:
    kinds = {kind: [one for one in found.resolved if one.kind == kind] for kind in _KINDS}
    with panel("May be affected", f"By {', '.join(found.changed[:5]) or 'nothing'}"):
        with box("figures"):
            figure(f"{len(found.changed):,}", "changed")
            for kind, members in kinds.items():
                figure(f"{len(members):,}", kind if len(members) == 1 else f"{kind}s")
        notice(" ".join(found.notes), "warn" if found.stopped else "neutral")
        if found.unresolved:
            with folded(f"Couldn't resolve {pluralize(len(found.unresolved), 'import')}"):
                listing(
                    found.unresolved,
                    lambda one: text(f"{one.path}:{one.line}  {one.module}", "mono"),
                )
    for kind, members in kinds.items():
        if members:
            with panel(_KINDS[kind], flush=True):
                listing(members, partial(_affected, visit), 10)
    if found.guesses:
        with panel("Guesses", "Neither counted nor followed.", flush=True):
            listing(found.guesses, partial(_affected, visit), 10)


def _affected(visit: Visit, one: Affected) -> None:
    with box("item stack tight"):
        with box("cluster"):
            text(one.path, "mono strong")
            badge("directly" if one.distance == 1 else f"{one.distance} steps away")
            if one.confidence == "guessed":
                badge("guessed", "warn")
        for step in one.via:
            with box("cluster muted small"):
                source_link(visit, step.path, step.line)
                used = f"{step.symbol} in {step.target}" if step.symbol else step.target
                text(f"{step.relation} → {used}" + (f" ({step.why})" if step.why else ""))
