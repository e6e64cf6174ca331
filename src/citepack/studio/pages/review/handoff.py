"""One handoff: its diff, and the answers that the current role can give."""

from functools import partial

from nicegui import ui

from citepack.operations.changes import handoffs
from citepack.policy.roles import role_names
from citepack.server.errors import as_json
from citepack.studio.code import diff_view
from citepack.studio.components import badge, box, button, link, moment, notice, panel, text, toast
from citepack.studio.dialogs import prompt
from citepack.studio.page import Visit
from citepack.studio.pages.review.components import HANDOFF_TONES, Reopen, asked_for, citations
from citepack.studio.remedies import act_as_button, roles_held


async def show_handoff(visit: Visit, id: str, reopen: Reopen) -> None:
    view = await visit.run(handoffs.show_handoff, handoffs.HandoffRequest(id))
    receiver = view.to_role or "any role that may write its files"
    with panel():
        with box("spread top"):
            with box("stack tight inbox-title"):
                text(view.reason or "A handoff with no reason", "lines", tag="h2")
                with box("cluster muted small"):
                    badge(view.status, HANDOFF_TONES[view.status])
                    text(f"from {view.from_role or 'no role'} to {receiver}", tag="span")
                    moment(view.created_at)
            with box("cluster"):
                await _actions(visit, view, reopen)
        asked_for(view.task)
        if view.status == "pending":
            notice(f"Accepting makes this a proposal of {receiver}. It writes nothing yet.")
        if view.outdated:
            notice("Its files have changed since it was accepted, and it isn't applied.", "warn")
        if view.answer:
            text(f"Why: {view.answer}", "lines")
        if view.proposal:
            link("Open the proposal that it became", "/review", id=view.proposal)
    diff_view(view.diff)
    citations(visit, view.checked_evidence)


async def _actions(visit: Visit, view: handoffs.HandoffView, reopen: Reopen) -> None:
    async def accept() -> None:
        await reopen((await visit.run(handoffs.accept_handoff, asked)).id)

    async def reject(reason: str) -> None:
        await visit.run(handoffs.reject_handoff, handoffs.RejectHandoff(view.id, reason))
        toast("Rejected." if view.may_answer else "Withdrawn.", "neutral")
        await reopen(view.id)

    async def export() -> None:
        file = await visit.run(handoffs.export_handoff, asked)
        ui.download.content(as_json(file) + b"\n", f"{view.id}.json", "application/json")

    asked, role = handoffs.HandoffRequest(view.id), await roles_held(visit, view.id)
    if view.status == "pending":
        button("Export", export, kind="quiet")
        if view.may_answer or view.from_role in role_names(role.name):
            verb, kept = "Reject" if view.may_answer else "Withdraw", visit.unsaved(view.id)
            button(verb, partial(prompt, f"{verb} it", "Why?", verb, use=reject, unsaved=kept))
    if view.status == "pending" or view.outdated:
        if view.may_answer:
            button("Preview again" if view.outdated else "Accept", accept, kind="primary")
        elif view.to_role and view.to_role in role.available:
            act_as_button(visit, view.to_role)
