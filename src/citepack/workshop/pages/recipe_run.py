"""Shows a recipe's run: each step's result, and the step that awaits approval."""

from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import ui

from citepack.assistant.control import Control
from citepack.core.errors import CitepackError
from citepack.studio.code import code, diff_view, prose
from citepack.studio.components import (
    badge,
    box,
    button,
    error_notice,
    folded,
    link,
    notice,
    panel,
    text,
)
from citepack.studio.dialogs import confirm, filling
from citepack.studio.page import Visit
from citepack.workshop.operations.evaluators import (
    ApproveEvaluators,
    EvaluationFile,
    approve_evaluators,
)
from citepack.workshop.operations.runs import (
    RunId,
    StepPreview,
    StepRequest,
    preview_step,
    run_step,
    show_run,
)
from citepack.workshop.pages.components import check_view, offer_apply, status_badge
from citepack.workshop.pages.jobs import Jobs, job_view
from citepack.workshop.recipes import TITLES, kind_of
from citepack.workshop.runs import Attempt, Run


class RunView:
    def __init__(
        self, visit: Visit, place: ui.element, id: str, changed: Callable[[], Awaitable[None]]
    ) -> None:
        self._visit, self._place, self._id, self._changed = visit, place, id, changed
        self._jobs = visit.keep(Jobs)

    async def draw(self) -> None:
        async with filling(self._place):
            job = self._jobs.running(self._id)
            run = await self._visit.run(show_run, RunId(self._id))
            with (
                panel(run.name, run.recipe.description or run.id) as actions,
                box("blocks", tag="ol"),
            ):
                for step, block in enumerate(run.recipe.blocks, 1):
                    is_busy = job is not None and step == run.step
                    attempt = None if is_busy else run.latest(step)
                    with box("card stack", tag="li", aria_label=f"Step {step}") as card:
                        _heading(step, TITLES[kind_of(block)], attempt)
                        if attempt:
                            _attempt(attempt)
                        if step == run.step:
                            card.props["aria-current"] = "step"
                            if job:
                                job_view(job, self._redraw)
                            else:
                                await self._next(run)
            with actions:
                status_badge("running" if job else run.state)

    async def _redraw(self) -> None:
        await self.draw()
        await self._changed()

    async def _next(self, run: Run) -> None:
        if error := self._jobs.error(run.id):
            error_notice(error)
        try:
            shown = await self._visit.run(preview_step, StepRequest(run.id))
        except CitepackError as refusal:
            error_notice(refusal)
            button("Look again", self.draw)
            return
        for proposal in shown.unapplied:
            words = "The proposal isn't applied, so this step sees the files without it."
            with notice(words, "warn"), box("cluster"):
                button("Apply it…", partial(self._apply, proposal))
                link("Open it in Review", "/review", classes="button button-quiet", id=proposal)
        text("\n".join(shown.lines), "bench-quote lines")
        label = "Approve this step"
        if run.state == "blocked":
            label = "Approve checking again" if shown.kind == "verify" else "Approve another try"
        button(label, partial(self._approve, shown), kind="primary")

    async def _apply(self, proposal: str) -> None:
        if await offer_apply(self._visit.project, proposal, "the project"):
            await self.draw()

    async def _approve(self, shown: StepPreview) -> None:
        def work(control: Control) -> Awaitable[Run]:
            request = StepRequest(self._id, shown.ticket, confirmed="studio", control=control)
            return self._visit.run(run_step, request, cancel=control.cancel)

        file = shown.evaluation
        if file is None or file.approved or await self._allow(file):
            self._jobs.start(self._id, work)
            await self.draw()

    async def _allow(self, file: EvaluationFile) -> bool:
        agreed = await confirm(
            f"Allow {file.path} to run?",
            "It runs with your rights, and so does whatever it imports. Any edit asks again.",
            "Allow this text",
            details=lambda: code(file.text, file.path, 1).classes("whole"),
            wide=True,
        )
        if agreed:
            approval = ApproveEvaluators(file.path, file.sha256, "studio")
            await self._visit.run(approve_evaluators, approval)
        return agreed


def _heading(step: int, title: str, attempt: Attempt | None) -> None:
    with box("cluster"):
        text(str(step), "block-number")
        text(title, "grows", tag="h3")
        if attempt:
            status_badge(attempt.outcome)
            if any(verdict.status != "passed" for verdict in attempt.verdicts):
                badge("blocked by an evaluator", "bad")


def _attempt(attempt: Attempt) -> None:
    if attempt.gate or not attempt.check:
        text("\n".join([attempt.summary, *attempt.notes]), "muted lines")
    if attempt.check:
        check_view(attempt.check)
    elif attempt.task and attempt.output:
        answer, mark, diff = attempt.output.partition("\ndiff --git ")
        prose(answer)
        if diff:
            with folded("The diff"):
                diff_view(mark.lstrip() + diff)
    with box("findings", tag="ul") as findings:
        for verdict in attempt.verdicts:
            with box(tag="li"):
                status_badge(verdict.status)
                with box():
                    score = "" if verdict.score is None else f" · score {verdict.score:g}"
                    text(f"{verdict.name}{score}")
                    text(verdict.reason, "muted small lines")
    findings.set_visibility(bool(attempt.verdicts))
