"""One handoff, and its answer."""

from nicegui import ui

from citepack.operations.changes import handoffs
from citepack.server.errors import as_json
from citepack.studio.code import diff_view
from citepack.studio.components import badge, box, button, link, moment, notice, panel, text, toast
from citepack.studio.dialogs import prompt
from citepack.studio.page import Visit
from citepack.studio.pages.review.components import Reopen, asked_for, citations


async def show_handoff(visit: Visit, id: str, reopen: Reopen) -> None:
    asked = handoffs.HandoffRequest(id)
    view = await visit.run(handoffs.show_handoff, asked)

    async def accept() -> None:
        await reopen((await visit.run(handoffs.accept_handoff, asked)).id)

    async def reject(reason: str) -> None:
        await visit.run(handoffs.reject_handoff, handoffs.RejectHandoff(id, reason))
        toast("Rejected.", "neutral")
        await reopen(id)

    async def export() -> None:
        file = await visit.run(handoffs.export_handoff, asked)
        ui.download.content(as_json(file) + b"\n", f"{view.id}.json", "application/json")

    with panel():
        with box("spread top"):
            with box("stack tight desk-title"):
                text(view.reason or "A handoff with no reason", "lines", tag="h2")
                with box("cluster muted small"):
                    badge(view.status, "warn" if view.status == "pending" else "neutral")
                    receiver = view.to_role or "any role that may write its files"
                    text(f"from {view.from_role or 'no role'} to {receiver}", tag="span")
                    moment(view.created_at)
            if view.status == "pending":
                with box("cluster"):
                    button("Export", export, kind="quiet")
                    button("Reject", lambda: prompt("Reject it", "Why?", "Reject", use=reject))
                    button("Accept", accept, kind="primary")
        asked_for(view.task)
        if view.status == "pending":
            notice(f"Accepting makes this a proposal of {receiver}. It writes nothing yet.")
        if view.answer:
            text(f"Answer: {view.answer}", "lines")
        if view.proposal:
            link("Open the proposal that it became", "/review", id=view.proposal)
    diff_view(view.diff)
    citations(visit, view.checked_evidence)
