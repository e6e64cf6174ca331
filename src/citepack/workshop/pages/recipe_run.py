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
    field,
    folded,
    link,
    notice,
    panel,
    text,
)
from citepack.studio.dialogs import confirm, filling, prompt
from citepack.studio.page import Visit
from citepack.studio.wording import for_a_page, name_ids, reword
from citepack.workshop.operations.evaluators import (
    ApproveEvaluators,
    EvaluationFile,
    approve_evaluators,
)
from citepack.workshop.operations.recipes import RecipeName
from citepack.workshop.operations.runs import (
    RejectRun,
    RunId,
    StepPreview,
    StepRequest,
    preview_step,
    reject_run,
    run_step,
    show_run,
    start_run,
)
from citepack.workshop.pages.components import (
    check_view,
    follow_tree,
    go,
    offer_apply,
    status_badge,
)
from citepack.workshop.pages.jobs import Jobs, job_view
from citepack.workshop.recipes import TITLES, VerifyBlock, kind_of
from citepack.workshop.runs import Attempt, Run


class RunView:
    def __init__(
        self, visit: Visit, place: ui.element, id: str, changed: Callable[[], Awaitable[None]]
    ) -> None:
        self._visit, self._place, self._id, self._changed = visit, place, id, changed
        self._jobs = visit.keep(Jobs)
        self._form = visit.unsaved(f"workshop/{id}")
        name_ids({id: "this run"})
        reword("no_such_run", "Only the last 100 runs are kept.", message="This run is gone.")
        reword("evaluators_not_approved", "Approve the step again to read it.")
        reword("no_page", "Give its URL here, or open it on the Browser tab.")

    async def draw(self) -> None:
        async with filling(self._place):
            job = self._jobs.running(self._id)
            run = await self._visit.run(show_run, RunId(self._id))
            with (
                panel(run.name, run.recipe.description) as actions,
                box("blocks", tag="ol"),
            ):
                for step, block in enumerate(run.recipe.blocks, 1):
                    is_busy = job is not None and step == run.step
                    attempt = None if is_busy else run.latest(step)
                    with box("card stack", tag="li", aria_label=f"Step {step}") as card:
                        _heading(step, TITLES[kind_of(block)], attempt)
                        if attempt:
                            await self._attempt(attempt)
                        if step == run.step and not run.has_ended:
                            card.props["aria-current"] = "step"
                            if job:
                                job_view(job, self._redraw)
                            else:
                                await self._next(run)
            with actions:
                status_badge("running" if job else run.state)
                if run.has_ended:
                    link(
                        "Edit the recipe",
                        "/workshop",
                        classes="button button-quiet",
                        part="recipes",
                        name=run.name,
                    )
                    button("Run again", partial(self._run_again, run.name))

    async def _attempt(self, attempt: Attempt) -> None:
        if attempt.check:
            await follow_tree(self._visit, attempt.check.tree)
        _attempt(attempt)

    async def _run_again(self, name: str) -> None:
        go("recipes", run=(await self._visit.run(start_run, RecipeName(name))).id)

    async def _redraw(self) -> None:
        await self.draw()
        await self._changed()

    async def _next(self, run: Run) -> None:
        if error := self._jobs.error(run.id):
            error_notice(error)
        url = self._form.get("url", str) if _lacks_url(run) else None
        try:
            shown = await self._visit.run(preview_step, StepRequest(run.id, url=url))
        except CitepackError as refusal:
            error_notice(refusal)
            if refusal.code == "no_page":
                self._form.keep(field("URL", placeholder="http://localhost:3000"), "url")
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
        with box("cluster"):
            button(label, partial(self._approve, shown, url), kind="primary")
            if shown.kind == "review":
                button("Reject…", self._reject)
            if url:
                button("Use another URL", self._forget_url, kind="quiet")

    async def _forget_url(self) -> None:
        self._form.forget("url")
        await self.draw()

    async def _reject(self) -> None:
        async def reject(reason: str) -> None:
            await self._visit.run(reject_run, RejectRun(self._id, reason))

        label = "Why? This ends the run, and undoes nothing"
        if (
            await prompt("Reject the results", label, "Reject", use=reject, unsaved=self._form)
            is not None
        ):
            await self._redraw()

    async def _apply(self, proposal: str) -> None:
        if await offer_apply(self._visit.project, proposal, "the project"):
            await self.draw()

    async def _approve(self, shown: StepPreview, url: str | None) -> None:
        def work(control: Control) -> Awaitable[Run]:
            request = StepRequest(self._id, shown.ticket, url, confirmed="studio", control=control)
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


def _lacks_url(run: Run) -> bool:
    return isinstance(run.block, VerifyBlock) and not run.block.url


def _heading(step: int, title: str, attempt: Attempt | None) -> None:
    with box("cluster"):
        text(str(step), "block-number")
        text(title, "grows", tag="h3")
        if attempt:
            status_badge(attempt.outcome)
            if any(verdict.status != "passed" for verdict in attempt.verdicts):
                badge("blocked by an evaluator", "bad")


def _attempt(attempt: Attempt) -> None:
    if attempt.proposal:
        name_ids({attempt.proposal: "a change"})
    if attempt.gate or not attempt.check:
        is_typed = attempt.outcome == "rejected"
        summary = (not is_typed and for_a_page(attempt.summary)) or attempt.summary
        text("\n".join([summary, *attempt.notes]), "muted lines")
    if attempt.proposal and attempt.outcome == "error":
        link("See why in Review", "/review", id=attempt.proposal)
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
