"""One proposal: its diagnostics, its diff, and what can be done with it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import structs
from nicegui import ui

from citepack.changes.records import Waivable
from citepack.core.errors import CitepackError, ConflictError, InputError, RefusedError
from citepack.core.text import pluralize
from citepack.operations.changes import apply, approvals, reviews
from citepack.operations.changes.preview_again import PreviewAgain, preview_again
from citepack.operations.changes.proposal_view import HandoffNotice, ProposalView
from citepack.operations.changes.siblings import LANDS_SEPARATELY
from citepack.operations.knowledge.proposed_records import CONFIRMS_PAGE
from citepack.operations.operation import Operation
from citepack.policy.roles import role_names
from citepack.studio.add_fact_dialog import remember
from citepack.studio.code import diff_view
from citepack.studio.components import (
    ButtonKind,
    badge,
    box,
    button,
    diagnostics,
    link,
    moment,
    notice,
    panel,
    shown,
    table,
    text,
    toast,
)
from citepack.studio.dialogs import confirm
from citepack.studio.diffs import parse_diff
from citepack.studio.page import Visit
from citepack.studio.pages.review.components import HANDOFF_TONES, Reopen, asked_for, citations
from citepack.studio.pages.review.guard_panel import guard_verdict
from citepack.studio.proposals import file_list, status_badge
from citepack.studio.remedies import CHOOSE_A_ROLE, act_as_button, roles_held

_QUESTIONS: dict[Waivable | None, str] = {
    None: "Approve this change?",
    "syntax": "Is this valid, whatever the parser says?",
    "secret": "Is this safe to write, though it looks like a secret?",
}


async def show_proposal(visit: Visit, id: str, reopen: Reopen) -> None:
    view = await visit.run(reviews.review, reviews.ReviewRequest(id))
    with panel():
        with box("spread top"):
            with box("stack tight inbox-title"):
                text(view.summary or "A proposal with no summary", "lines", tag="h2")
                with box("cluster muted small"):
                    status_badge(view)
                    if view.role:
                        text(f"as {view.role}", tag="span")
                    moment(view.created_at)
                    text(view.id, "mono", tag="span")
            with box("cluster"):
                refusal = await _Actions(visit, view, reopen).draw()
        asked_for(view.task)
        # A handoff's notice says what these errors do, and what has come of it.
        told = "propose_only" if view.handoffs else None
        apart = (told, "no_role", LANDS_SEPARATELY)
        diagnostics([found for found in view.diagnostics if found.code not in apart])
        if view.siblings:
            _siblings_notice(view)
        if view.state == "open" and any(found.code == "no_role" for found in view.diagnostics):
            await _no_role_notice(visit, view.id)
        if view.applied:
            await guard_verdict(visit)
        if view.needs_approval and not view.applied:
            paths = ", ".join(view.needs_approval)
            notice(f"{paths} may change only with a recorded approval.", "warn", refusal)
        for handoff in view.handoffs:
            _handoff_notice(handoff)
        if view.usually_changes and not view.applied:
            text("What usually changes with this", tag="h3")
            table(("File", "Evidence"), list(view.usually_changes.items()))
    diff_view(view.diff)
    citations(visit, view.evidence)


async def _no_role_notice(visit: Visit, id: str) -> None:
    acting = (await roles_held(visit, id)).name
    step = f"“Preview again” proposes it as {acting}." if acting else CHOOSE_A_ROLE
    notice("It was proposed with no role.", "bad", step)


def _siblings_notice(view: ProposalView) -> None:
    words = f"This is one part of a change to {len(view.siblings) + 1} clones."
    with notice(words, "warn", "The parts land separately: apply and undo each on its own."):
        for one in view.siblings:
            link(f"The part in {one.clone} ({one.standing})", "/review", id=one.id)


def _handoff_notice(handoff: HandoffNotice) -> None:
    receiver, paths = handoff.to_role or "a role that may write it", ", ".join(handoff.paths)
    answer = "" if handoff.status == "pending" else f" The handoff was {handoff.status}."
    with notice(f"{paths} went to {receiver}.{answer}", HANDOFF_TONES[handoff.status]):
        if handoff.answer:
            text(f"Why: {handoff.answer}", "lines")
        link("Open the handoff", "/review", id=handoff.id)


class _Actions:
    def __init__(self, visit: Visit, view: ProposalView, reopen: Reopen) -> None:
        self._visit, self._view, self._reopen = visit, view, reopen

    async def draw(self) -> str:
        """Draw the buttons that this person can use. Return why they can't approve, if so."""
        view = self._view
        if view.applied or any(file.change != "create" for file in view.files):
            link("Impact", "/map", classes="button button-quiet", proposal=view.id)
        if view.applied:
            await self._after_apply()
            return ""
        if view.state == "dismissed":
            self._button("Restore", self._restore)
            return ""
        self._button("Dismiss", self._dismiss, "quiet")
        if "syntax" in view.waivers and not view.outdated:
            self._button("The parser is wrong", partial(self._approve, "syntax"))
        if "secret" in view.waivers and not view.outdated:
            self._button("It isn't a real secret", partial(self._approve, "secret"))
        if view.files[1:]:
            self._button("Take some files", self._take_part)
        return await self._next_step()

    async def _next_step(self) -> str:
        view, acting = self._view, (await roles_held(self._visit, self._view.id)).name
        is_own_half = view.status == "handoff" and view.own_files_waiting
        if not {*role_names(view.role)} <= {*role_names(acting)}:
            if view.outdated or view.status == "ready" or is_own_half:
                act_as_button(self._visit, view.role or "")
        elif view.outdated or (acting and not view.role):
            self._button("Preview again", self._preview_again, "primary")
        elif is_own_half:
            self._button("Take my own files", self._take_own, "primary")
        elif view.status == "ready" and view.needs_approval:
            asked = approvals.ApproveRequest(view.id)
            if refusal := await self._refusal(approvals.preview_approval, asked):
                return refusal.message
            self._button("Approve", self._approve, "primary")
        elif view.status == "ready":
            self._button("Apply", self._apply, "primary")
        return ""

    async def _after_apply(self) -> None:
        view = self._view
        written = next(filter(None, (file.first_change for file in parse_diff(view.diff))), "")
        button("Remember a fact", partial(remember, self._visit, written), icon_name="push_pin")
        if view.role and await self._refusal(apply.preview_undo, apply.UndoRequest(view.id)):
            act_as_button(self._visit, view.role)
        else:
            button("Undo", lambda: self._attempt(self._undo()), icon_name="undo")

    async def _refusal(self, preview: Operation[Any, Any], request: object) -> RefusedError | None:
        """Why this role or person may not. Any other failure is shown when they try."""
        with suppress(ConflictError, InputError):
            try:
                await self._visit.run(preview, request)
            except RefusedError as refusal:
                return refusal
        return None

    def _button(
        self, label: str, action: Callable[[], Awaitable[str | None]], kind: ButtonKind = "plain"
    ) -> None:
        button(label, lambda: self._attempt(action()), kind=kind)

    async def _attempt(self, action: Awaitable[str | None]) -> None:
        """Run an action, then open the proposal that it returns; None means it was cancelled."""
        try:
            following = await action
        except CitepackError as error:
            await self._reopen(self._view.id, error)
        else:
            if following:
                await self._reopen(following)

    async def _apply(self) -> str | None:
        def details() -> None:
            file_list(self._view)
            diagnostics([found for found in self._view.diagnostics if found.code == CONFIRMS_PAGE])

        id, files = self._view.id, pluralize(len(self._view.files), "file")
        await self._visit.run(apply.preview_apply, apply.ApplyRequest(id))
        words = "The change is written whole or not at all, and you can undo it."
        if not await confirm(f"Apply to {files}?", words, "Apply", details=details):
            return None
        await self._visit.run(apply.apply, apply.ApplyRequest(id, "studio"))
        toast(f"Applied to {files}.")
        return id

    async def _undo(self) -> str | None:
        back = await self._visit.run(apply.preview_undo, apply.UndoRequest(self._view.id))
        words = "The files go back to what they were before it was applied."
        if not await confirm(
            "Undo this change?", words, "Undo", details=lambda: diff_view(back.diff), wide=True
        ):
            return None
        await self._visit.run(apply.undo, apply.UndoRequest(back.transaction, "studio"))
        toast("Undone.")
        return self._view.id

    async def _approve(self, waive: Waivable | None = None) -> str | None:
        def details() -> None:
            diagnostics(seen.waived)
            diff_view(seen.diff)

        asked = approvals.ApproveRequest(
            self._view.id, waive_syntax=waive == "syntax", waive_secret=waive == "secret"
        )
        seen = await self._visit.run(approvals.preview_approval, asked)
        title, yes = _QUESTIONS[waive], "Waive" if waive else "Approve"
        words = "It is recorded under your git identity, and covers exactly these contents."
        if not await confirm(title, words, yes, details=details, wide=True):
            return None
        agreed = structs.replace(asked, confirmed="studio", shown=seen.files)
        await self._visit.run(approvals.approve, agreed)
        toast("Waived." if waive else "Approved. It can be applied now.")
        return self._view.id

    async def _take_part(self) -> str | None:
        boxes: dict[str, ui.checkbox] = {}

        def choices() -> None:
            for file in self._view.files:
                with box("spread"):
                    boxes[file.path] = ui.checkbox(shown(file.path), value=file.access == "write")
                    boxes[file.path].props("dense").classes("mono")
                    if file.access != "write":
                        badge(f"{file.access} only", "warn")

        words = "The files that you tick become a new proposal, with diagnostics of its own."
        if not await confirm("Take some of its files", words, "Make the proposal", details=choices):
            return None
        left = tuple(path for path, tick in boxes.items() if not tick.value)
        asked = reviews.SelectRequest(self._view.id, leave=left)
        return (await self._visit.run(reviews.select_files, asked)).id

    async def _take_own(self) -> str:
        asked = reviews.SelectRequest(self._view.id, own_only=True)
        return (await self._visit.run(reviews.select_files, asked)).id

    async def _preview_again(self) -> str:
        return (await self._visit.run(preview_again, PreviewAgain(self._view.id))).id

    async def _dismiss(self) -> str:
        await self._visit.run(reviews.dismiss, reviews.DismissRequest(self._view.id))
        return self._view.id

    async def _restore(self) -> str:
        asked = reviews.DismissRequest(self._view.id, restore=True)
        return (await self._visit.run(reviews.dismiss, asked)).id
