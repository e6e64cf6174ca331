"""The Map's panels for a change: what changed, what it may affect, and the guesses."""

from functools import partial

from citepack.core.text import pluralize
from citepack.index.graph.impact import Affected
from citepack.operations.evidence.impact import ChangedSymbol, Impact
from citepack.studio.code import source_link
from citepack.studio.components import badge, box, figure, folded, listing, panel, sentence, text
from citepack.studio.page import Visit


def impact_panels(visit: Visit, impact: Impact) -> None:
    with panel("May be affected", "Each with the lines that tie it to the change.", flush=True):
        with box("figures item"):
            figure(f"{len(impact.changed):,}", "changed", "warn")
            for kind, count in impact.totals.items():
                more = "+" if impact.stopped else ""
                figure(f"{count:,}{more}", kind if count == 1 else f"{kind}s")
        if symbols := impact.changed_symbols:
            with box("item"), folded(f"{pluralize(len(symbols), 'definition')} changed"):
                listing(symbols, _changed)
        listing(impact.resolved, partial(_chain, visit))
        if impact.unresolved:
            title = f"{pluralize(len(impact.unresolved), 'import')} that we couldn't follow"
            with box("item"), folded(title):
                listing(
                    impact.unresolved,
                    lambda one: text(f"{one.path}:{one.line}  {one.module}", "mono"),
                )
    if impact.guesses:
        with panel("Guesses", "Neither counted nor followed.", flush=True):
            listing(impact.guesses, partial(_chain, visit), 10)


def _changed(one: ChangedSymbol) -> None:
    with box("cluster"):
        badge(one.change)
        text(one.symbol, "mono")
        text(one.path, "mono muted")


def _chain(visit: Visit, one: Affected) -> None:
    with box("item cluster chain"):
        badge(one.kind)
        for step in one.via:
            source_link(visit, step.path, step.line)
            text(f"→ {step.symbol}", "mono")
        text(one.via[-1].target, "mono muted")
        if one.confidence == "guessed":
            badge("guessed", "warn")
            sentence(one.via[0].why, "muted small")
