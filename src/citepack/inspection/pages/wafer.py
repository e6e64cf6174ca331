"""Shows an inspected lot: its wafer map, the selected die and the failures to save."""

from collections import Counter
from functools import partial

from nicegui import ui

from citepack.core.text import pluralize
from citepack.inspection import formatting
from citepack.inspection.limits import MAX_CASES
from citepack.inspection.lots import Lot
from citepack.inspection.operations.sets import AddCases, add_cases
from citepack.inspection.pages import components
from citepack.inspection.store import checked_name
from citepack.inspection.views import DieView, SetView, Verdict, lot_view
from citepack.studio.components import (
    Tone,
    badge,
    box,
    button,
    diagnostics,
    field,
    folded,
    link,
    notice,
    panel,
    shown,
    text,
)
from citepack.studio.page import Visit

_MAX_CARDS = 2 * MAX_CASES
_SIGNS = {"over": "+", "under": "−", "both": "±", "failed": "!", "flagged": "•"}
_TONES: dict[Verdict, Tone] = {"found": "good", "over": "warn", "under": "bad", "both": "bad"}


class WaferView:
    def __init__(self, visit: Visit, lot: Lot) -> None:
        self._visit, self._lot, self._view = visit, lot, lot_view(lot)
        self._unsaved = visit.unsaved(f"inspection/{lot.id}")
        self._cells: dict[str, ui.element] = {}
        self._ticks: dict[str, ui.checkbox] = {}
        failures = [die for die in self._view.dies if die.is_failure]
        self._summary()
        with box("grid inspection-pair"):
            self._map()
            self._detail = box("stack")
        self._failures(failures)
        self._choose((failures or self._view.dies)[0])

    def _summary(self) -> None:
        view = self._view
        with panel("Result", formatting.lot_headline(view)) as actions:
            with actions:
                components.model_badge(view.model)
            if view.evaluation:
                components.evaluation_figures(view.evaluation)
            if all(die.truth is None for die in view.dies):
                notice(formatting.NO_TRUTH)
            if errors := [die.error or "" for die in view.dies if die.predicted is None]:
                words = (
                    f"No prediction for {pluralize(len(errors), 'die')}; no count includes them."
                )
                notice(words, "bad", errors[0])
            own = view.evaluation.diagnostics if view.evaluation else ()
            diagnostics([*view.diagnostics, *own])

    def _map(self) -> None:
        dies = self._view.dies
        across = max(die.column for die in dies) + 1
        with panel("Wafer map", "Choose a die to see it. The arrow keys move between them."):
            shape = "wafer" if self._lot.seed is None else "wafer round"
            with box(shape).style(f"--across: {across}"):
                for die in dies:
                    name = shown(f"{die.id}: {formatting.VERDICTS[die.verdict]}")
                    cell = text(_SIGNS.get(die.verdict, ""), f"die die-{die.verdict}", tag="button")
                    cell.props.update({"type": "button", "title": name, "aria-label": name})
                    cell.props.update({"tabindex": "-1", "data-x": die.column, "data-y": die.row})
                    cell.style(f"grid-area: {die.row + 1} / {die.column + 1}")
                    self._cells[die.id] = cell.on("click", partial(self._choose, die), args=[])
            counts = Counter(die.verdict for die in dies)
            with box("inspection-legend"):
                for verdict, words in formatting.VERDICTS.items():
                    if counts[verdict]:
                        with box("cluster"):
                            text(_SIGNS.get(verdict, ""), f"die die-{verdict}", tag="span")
                            text(f"{counts[verdict]} {words}", tag="span")

    def _choose(self, die: DieView) -> None:
        for name, cell in self._cells.items():
            if name == die.id:
                cell.props.update({"aria-current": "true", "tabindex": "0"})
            elif "aria-current" in cell.props:
                del cell.props["aria-current"]
                cell.props["tabindex"] = "-1"
        marked = components.marks(die.truth, die.predicted, self._lot.thresholds)
        image = self._lot.die(die.id)
        self._detail.clear()
        with self._detail, panel(die.id, f"{image.width} × {image.height} pixels") as actions:
            with actions:
                badge(formatting.VERDICTS[die.verdict], _TONES.get(die.verdict, "neutral"))
            components.die_image(image.png, die.id, marked, captions=True)
            components.marks_legend([kind for kind, _ in marked])
            components.marks_table(marked)
            if die.error:
                notice(die.error, "bad")
            else:
                self._correction(die)

    @property
    def _set(self) -> str:
        """The set to save to. It is always a name: a page writes no file into the project."""
        return checked_name("set", self._name.value or "")

    def _correction(self, die: DieView) -> None:
        async def save() -> None:
            truth = editor.source() if editor.edited else None
            request = AddCases(self._set, (die.id,), False, self._lot.id, truth, editor.reviewed)
            _report(outcome, await self._visit.run(add_cases, request))
            self._unsaved.forget(draft)

        title = "Write its truth" if die.truth is None else "Save it, or correct its truth"
        draft = f"truth of {die.id}"
        with folded(title, opened=self._unsaved.get(draft, str) is not None):
            editor = components.TruthEditor(die.truth, self._unsaved, draft)
            with box("inspection-fields"):
                field("Save to set").bind_value(self._name)
                button("Save this die", save)
            outcome = box("stack")

    def _failures(self, failures: list[DieView]) -> None:
        async def save() -> None:
            ticked = tuple(name for name, tick in self._ticks.items() if tick.value)
            request = AddCases(self._set, ticked, lot=self._lot.id)
            _report(outcome, await self._visit.run(add_cases, request))

        def tick_all(value: bool) -> None:
            for tick in self._ticks.values():
                tick.value = value

        note = f"{pluralize(len(failures), 'die')} with a mistake. A set holds up to {MAX_CASES}."
        with box() as section, panel("Failures to keep", note) as actions:
            with actions:
                button("Select all", partial(tick_all, True), kind="quiet")
                button("Select none", partial(tick_all, False), kind="quiet")
            with box("inspection-cards"):
                for die in failures[:_MAX_CARDS]:
                    self._card(die)
            if more := len(failures[_MAX_CARDS:]):
                text(f"{more} more can be saved from the map.", "muted small")
            components.marks_legend()
            with box("inspection-fields"):
                self._name = self._unsaved.keep(field("Regression set", "failures"), "set")
                button("Save the selected failures", save, kind="primary")
            outcome = box("stack")
        section.set_visibility(bool(failures))

    def _card(self, die: DieView) -> None:
        with box("inspection-card"):
            with box("bare", tag="button", type="button", aria_label=f"Show {die.id}") as opener:
                marked = components.marks(die.truth, die.predicted, self._lot.thresholds)
                components.die_image(self._lot.die(die.id).png, die.id, marked)
            reveal = f'getHtmlElement({self._detail.id}).scrollIntoView({{block: "nearest"}})'
            opener.on(
                "click", partial(self._choose, die), js_handler=f"() => {{ emit(); {reveal} }}"
            )
            tick = ui.checkbox(shown(die.id)).props("dense size=xs")
            self._ticks[die.id] = self._unsaved.keep(tick, f"tick of {die.id}")
            text(formatting.errors_text(die.errors), "muted small")


def _report(place: ui.element, saved: SetView) -> None:
    cases = pluralize(len(saved.cases), "case")
    words = f"The set {saved.name!r} now has {cases}, at {saved.thresholds}."
    with place.clear(), notice(words, "good", " ".join(saved.notes)):
        link("Run the gate", "/inspection", tab="gate", set=saved.name)
