"""The dialog that proposes an update to a stale wiki page, and shows its progress."""

from threading import Event

from nicegui import ui

from citepack.assistant.control import Control
from citepack.assistant.errors import StoppedError
from citepack.operations.assistant.refresh import RefreshRequest, refresh_knowledge
from citepack.operations.knowledge.concepts import ConceptSummary
from citepack.studio.code import prose
from citepack.studio.components import address, box, button, dialog, text
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.studio.remedies import no_model_notice


async def refresh_page(visit: Visit, page: ConceptSummary) -> None:
    """Propose an update, and open any proposal for review. Closing the dialog cancels."""
    cancel = Event()
    with dialog(f"Updating “{page.title}”") as window:
        window.on_value_change(cancel.set)
        with box("stack") as body, box("filling"):
            text("Comparing the page with today's code…", "working")
        with box("dialog-actions"):
            button("Close", window.close)
    request = RefreshRequest((page.reference,), control=Control(cancel=cancel))
    async with filling(body):
        try:
            result = await visit.run(refresh_knowledge, request, cancel=cancel)
        except StoppedError:
            if cancel.is_set():
                return
            raise
        if result.status == "no_provider":
            no_model_notice("No model is set up. Without one, edit the page and confirm it.")
        elif not cancel.is_set():
            prose(result.answer)
            for one in result.pages:
                text(one.note, "muted")
            if result.proposal:
                ui.navigate.to(address("/review", id=result.proposal.id))
