"""The "Regression gate" tab: view a set, and run a new model against it."""

from functools import partial

from msgspec.structs import replace
from nicegui import ui

from citepack.core.errors import InputError
from citepack.core.text import pluralize
from citepack.inspection import formatting
from citepack.inspection.gate import CaseResult, Errors, GateResult, Outcome
from citepack.inspection.limits import MAX_CASES, MAX_SET_BYTES
from citepack.inspection.operations import gate as gates
from citepack.inspection.operations import sets
from citepack.inspection.pages import components, forms
from citepack.inspection.pages.form_state import FormState
from citepack.inspection.sets import RegressionCase, RegressionSet, encode_set
from citepack.inspection.store import checked_name
from citepack.studio.components import (
    Tone,
    address,
    badge,
    box,
    button,
    dialog,
    empty_state,
    figure,
    freshness_badge,
    listing,
    moment,
    notice,
    panel,
    text,
)
from citepack.studio.dialogs import confirm, filling, prompt
from citepack.studio.page import Visit
from citepack.studio.wording import reword

_WORST_FIRST: dict[Outcome, Tone] = {
    "failed": "bad",
    "cancelled": "warn",
    "not_run": "neutral",
    "worse": "bad",
    "remaining": "warn",
    "fixed": "good",
}


async def draw(visit: Visit) -> None:
    await _GateTab(visit).show(visit.query.get("set"))


class _GateTab:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._state = visit, FormState(visit, "gate")
        with box("inspection-fields"):
            self._chooser = forms.Chooser("Regression set", self.show)
            self._file = forms.FileButton("Open a set's file", ".json", MAX_SET_BYTES, self._import)
        self._body = box("stack")
        reword("changed", control=lambda _: button("Show it as it is now", self._reload))

    async def _reload(self) -> None:
        await self.show(self._name)

    async def show(self, name: str | None) -> None:
        """Show the set of that name, or else the last one shown. A link can't name a path."""
        names = [one.name for one in (await self._visit.run(sets.list_sets, sets.ListSets())).sets]
        last = self._state.memory.get("shown")
        name = name or (last if last in names else next(iter(names), None))
        self._chooser.offer({one: one for one in names}, name)
        async with filling(self._body):
            if name is None:
                advice = "Inspect a lot and save some of its failures, or open a set's file."
                empty_state("rule", "No regression set yet", advice)
                return
            request = sets.SetRequest(checked_name("set", name))
            self._saved, self._name = await self._visit.run(sets.open_set, request), request.set
            self._state.memory["shown"] = self._name
            ui.navigate.history.replace(address("/inspection", tab="gate", set=self._name))
            self._controls()
            self._result = box("stack", tabindex="-1")
            self._cases(self._saved)
            self._history = box("stack")
            await self._list_results()

    async def _import(self) -> None:
        async def keep_as(name: str | None) -> None:
            (file,) = self._file.files
            view = await self._visit.run(sets.import_set, sets.ImportSet(file, name))
            await self.show(view.name)

        try:
            await keep_as(None)
        except InputError as error:
            if error.code not in ("set_exists", "bad_name"):
                raise
            await prompt(error.message, "Keep it as", "Open", use=keep_as)

    def _controls(self) -> None:
        async def run() -> None:
            saved = self._saved
            request = gates.GateRequest(
                self._name, model.value(), max_fp.whole(), max_fn.whole(), saved.fingerprint
            )
            preview = await self._visit.run(gates.preview_gate, request)
            if not await forms.agreed(preview, "Send the set to this model?"):
                return
            self._result.clear()  # don't show an old verdict during a new run
            with forms.watched(progress) as watch:
                request = replace(request, confirmed="studio", watch=watch)
                result = await self._visit.run(gates.run_gate, request, cancel=watch.stop)
            if not progress.is_deleted:
                await self._show_result(result.id)
                await self._list_results()

        rule = "To pass: every case completes, none gets worse, and the totals are within bounds."
        with panel("Test a new model", rule):
            with box("inspection-fields"):
                model = forms.ModelFields(self._state, "New model", "demo-2")
                max_fp = forms.Number(self._state, "FP allowed", 0)
                max_fn = forms.Number(self._state, "FN allowed", 0)
                button("Run the gate", run, kind="primary", icon_name="play_arrow")
            progress = box("stack")

    async def _show_result(self, id: str) -> None:
        result = await self._visit.run(gates.show_result, gates.ResultRequest(id))
        with self._result.clear():
            draw_result(result, self._saved)
        place = f"getHtmlElement({self._result.id})"
        ui.run_javascript(f'{place}?.focus(); {place}?.scrollIntoView({{block: "start"}})')

    async def _list_results(self) -> None:
        async with filling(self._history):
            own = await self._visit.run(gates.list_results, gates.ListResults(None, self._name))
            if own.results:
                with panel("Latest results", flush=True):
                    listing(own.results, self._result_row, 10)

    def _result_row(self, result: GateResult) -> None:
        with box("item spread"):
            with box("cluster"):
                is_fresh = result.freshness == "fresh"
                tone: Tone = "good" if result.passed else "bad"
                badge("passed" if result.passed else "failed", _if(is_fresh, tone))
                if not is_fresh:
                    freshness_badge(result.freshness)
                text(formatting.model_text(result.model))
                moment(result.created_at)
            button("Show", partial(self._show_result, result.id), kind="quiet")

    def _cases(self, saved: RegressionSet) -> None:
        def download() -> None:
            ui.download.content(encode_set(saved), f"{self._name}.json", "application/json")

        note = f"{len(saved.cases)} of {MAX_CASES} cases at {saved.thresholds}"
        with panel("Saved cases", f"{note}; fingerprint {saved.fingerprint[:12]}") as actions:
            with actions:
                button("Download the set", download, icon_name="download")
            with box("inspection-cards"):
                for case in saved.cases:
                    self._card(case)
            components.marks_legend()

    def _card(self, case: RegressionCase) -> None:
        matching = case.matching(self._saved.thresholds)
        with box("inspection-card"):
            with box("bare", tag="button", type="button", aria_label=f"Open {case.id}") as opener:
                marked = components.marks(case.truth, case.baseline, self._saved.thresholds)
                components.die_image(case.png, case.id, marked)
            opener.on("click", partial(self._open, case, marked), args=[])
            text(case.id, "small")
            with box("cluster"):
                text(formatting.errors_text(Errors(matching.fp, matching.fn)), "muted small")
                if case.review:
                    badge("reviewed", "accent")

    def _open(self, case: RegressionCase, marked: components.Marked) -> None:
        unsaved = self._visit.unsaved(f"inspection/set/{self._name}")

        async def save() -> None:
            request = sets.EditTruth(self._name, case.id, editor.source(), editor.reviewed)
            await self._visit.run(sets.edit_truth, request)
            unsaved.forget(case.id)
            window.close()
            await self._reload()

        async def remove() -> None:
            words = f"The set will have {pluralize(len(self._saved.cases) - 1, 'case')} left."
            if await confirm(f"Remove {case.id}?", words, "Remove", danger=True):
                await self._visit.run(sets.remove_cases, sets.RemoveCases(self._name, (case.id,)))
                unsaved.forget(case.id)
                window.close()
                await self._reload()

        with dialog(case.id, wide=True) as window:
            with box("grid dialog-details"):
                with box("stack"):
                    components.die_image(case.png, case.id, marked, captions=True)
                    components.marks_legend([kind for kind, _ in marked])
                with box("stack"):
                    with box("cluster"):
                        text("Baseline", "muted small")
                        components.model_badge(case.baseline_model)
                    components.marks_table(marked)
                    if case.review:
                        text(f"Truth reviewed by {case.review.by}, {case.review.at}", "muted small")
                    editor = components.TruthEditor(case.truth, unsaved, case.id)
            with box("dialog-actions"):
                button("Remove", remove, kind="quiet")
                button("Close", window.close)
                button("Save the truth", save, kind="primary")


def draw_result(result: GateResult, saved: RegressionSet) -> None:
    """Draw one gate result, with each case before and after."""

    with panel("Verdict", f"{result.set}, at {result.thresholds}") as actions:
        with actions:
            moment(result.created_at)
            components.model_badge(result.model)
            forms.download_button("Download the evidence", result, f"{result.id}.json")
        same_set = result.fingerprint == saved.fingerprint
        if result.freshness != "fresh":
            notice(formatting.OUTDATED[result.freshness], "warn")
        passed = _if(result.freshness == "fresh", "good")
        with notice(result.summary, passed if result.passed else "bad"):
            for reason in result.reasons:
                text(reason, "muted")
        with box("figures"):
            complete = result.completed == result.total
            figure(
                formatting.percent(result.completion_rate), "Completed", _if(not complete, "bad")
            )
            figure(str(result.fixed), "Errors fixed", _if(result.fixed > 0, "good"))
            figure(str(result.remaining), "Remaining", _if(result.remaining > 0, "warn"))
            figure(str(result.worse), "Worse", _if(result.worse > 0, "bad"))
            figure(f"{result.baseline.fp} → {result.errors.fp}", f"FP, {result.allowed.fp} allowed")
            figure(f"{result.baseline.fn} → {result.errors.fn}", f"FN, {result.allowed.fn} allowed")
        text(" ".join([*result.notes, result.scope]), "muted small")
        with box("inspection-cards pairs"):
            for case in sorted(result.cases, key=lambda one: [*_WORST_FIRST].index(one.outcome)):
                _card(case, saved if same_set else None)
        if same_set and result.completed:
            components.marks_legend()


def _if(condition: bool, tone: Tone) -> Tone:
    return tone if condition else "neutral"


def _card(result: CaseResult, saved: RegressionSet | None) -> None:
    with box("inspection-card"):
        with box("spread"):
            text(result.id, "small")
            badge(result.outcome.replace("_", " "), _WORST_FIRST[result.outcome])
        if result.error:
            text(result.error, "muted small")
            return
        case = saved.case(result.id) if saved else None
        with box("before-after"):
            for side, errors in (("Baseline", result.baseline), ("Now", result.errors)):
                with box("stack tight"):
                    if saved and case:
                        output = case.baseline if side == "Baseline" else result.predicted
                        marked = components.marks(case.truth, output, saved.thresholds)
                        components.die_image(case.png, case.id, marked)
                    text(f"{side}: {formatting.errors_text(errors)}", "muted small")
