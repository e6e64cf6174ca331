"""The Review page's lists of proposals and handoffs, and the view of one handoff."""

from contextlib import suppress
from functools import partial

from nicegui import ui

from citepack.changes.records import Handoff
from citepack.core.errors import CitepackError
from citepack.core.text import pluralize
from citepack.operations.changes import handoffs, proposals
from citepack.server.errors import as_json
from citepack.studio.code import diff_view
from citepack.studio.components import (
    Tone,
    address,
    badge,
    box,
    button,
    empty_state,
    error_notice,
    link,
    moment,
    notice,
    panel,
    text,
    toast,
)
from citepack.studio.dialogs import filling, prompt
from citepack.studio.page import Visit
from citepack.studio.pages.review.components import Reopen, asked_for, citations
from citepack.studio.pages.review.guard_panel import show_guard
from citepack.studio.pages.review.proposal import show_proposal

_Entries = tuple[list[proposals.ProposalRow], list[Handoff]]
_WATCH_SECONDS = 3
_PAGE_OF_ROWS = 30
_STATES: dict[str, Tone] = {"open": "accent", "applied": "good", "undone": "neutral"}


async def build(visit: Visit) -> None:
    inbox = _Inbox(visit)
    await inbox.open(visit.query.get("id"))
    ui.timer(_WATCH_SECONDS, inbox.watch, immediate=False)


class _Inbox:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._limit = _PAGE_OF_ROWS
        self._opened: str | None = None
        self._listed: _Entries = ([], [])
        with box("inbox"):
            self._lists = box("stack inbox-lists")
            self._detail = box("stack inbox-detail")

    async def _entries(self) -> _Entries:
        asked = proposals.ListProposals(self._limit + 1)
        rows = (await self._visit.run(proposals.list_proposals, asked)).proposals
        inbox = (await self._visit.run(handoffs.list_handoffs, handoffs.ListHandoffs())).handoffs
        return rows, inbox

    async def open(self, id: str | None, failure: CitepackError | None = None) -> None:
        """Draw everything as it is now. With no id, the first thing that waits is opened."""
        rows, inbox = await self._entries()
        id = id or next(iter([one.id for one in rows] + [one.id for one in inbox]), None)
        self._opened = id
        async with filling(self._detail):
            if failure:
                error_notice(failure)
            if id is None:
                with panel():
                    advice = "Ask for a change, paste a diff, or let an agent call `propose`."
                    empty_state("difference", "Nothing to review", advice)
            else:
                ui.navigate.history.replace(address("/review", id=id))
                show = show_handoff if id.startswith("handoff_") else show_proposal
                await show(self._visit, id, self.open)
        await self._draw_lists((rows, inbox))
        ui.run_javascript("citepack.returnToEntry()")

    async def watch(self) -> None:
        """List what an agent or a terminal has added. What is being read stays as it is."""
        with suppress(CitepackError):
            if (entries := await self._entries()) != self._listed:
                await (self._draw_lists(entries) if self._opened else self.open(None))

    async def _draw_lists(self, entries: _Entries) -> None:
        self._listed, (rows, inbox), id = entries, entries, self._opened
        async with filling(self._lists):
            with panel("Proposals", flush=True) as actions:
                with actions:
                    button("Guard", partial(show_guard, self._visit), kind="quiet")
                    button("Paste", self._paste, kind="quiet")
                for row in rows[: self._limit]:
                    with self._entry(row.id, row.summary or ", ".join(row.paths) or row.id, id):
                        badge(row.state, _STATES[row.state])
                        text(pluralize(len(row.paths), "file"), tag="span")
                        moment(row.created_at)
                if not rows:
                    text("None yet.", "item muted small")
                if rows[self._limit :]:
                    with box("item"):
                        button("Show older", self._show_older, kind="quiet")
            with panel("Handoff inbox", flush=True) as actions:
                with actions:
                    button("Import", self._import, kind="quiet")
                for handoff in inbox:
                    with self._entry(handoff.id, handoff.reason or handoff.paths[0], id):
                        sender, receiver = handoff.from_role, handoff.to_role
                        badge(f"{sender or 'no role'} → {receiver or 'any owner'}", "warn")
                        moment(handoff.created_at)
                if not inbox:
                    text("No handoff is waiting.", "item muted small")

    async def _show_older(self) -> None:
        self._limit += _PAGE_OF_ROWS
        await self.open(self._opened)

    def _entry(self, id: str, title: str, opened: str | None) -> ui.element:
        async def choose() -> None:
            await self.open(id)
            ui.run_javascript("citepack.reveal('.inbox-detail')")

        entry = button(title, choose, kind="quiet").classes("item entry")
        entry.props["aria-current"] = str(id == opened).lower()
        with entry:
            return box("cluster muted small", tag="span")

    async def _paste(self) -> None:
        async def propose(words: str) -> None:
            made = await self._visit.run(proposals.propose, proposals.ProposeRequest(words))
            await self.open(made.id)

        label = "A unified diff, or a proposal's JSON"
        kept = self._visit.unsaved("review")
        await prompt("Paste a proposal", label, "Preview", is_code=True, use=propose, unsaved=kept)

    async def _import(self) -> None:
        async def take_in(words: str) -> None:
            taken = await self._visit.run(handoffs.import_handoff, handoffs.ImportHandoff(words))
            await self.open(taken.id)

        label = "The text of an exported handoff"
        kept = self._visit.unsaved("review")
        await prompt("Import a handoff", label, "Import", is_code=True, use=take_in, unsaved=kept)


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
            with box("stack tight inbox-title"):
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
