"""The dialog that drafts a wiki page, and opens its proposal for review."""

from nicegui import ui

from citepack.operations.changes.new_concept import NewConcept, new_concept
from citepack.studio.components import address, box, button, dialog, field
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.studio.wording import reword


def new_page(visit: Visit) -> None:
    async def propose() -> None:
        paths = tuple(filter(None, map(str.strip, (files.value or "").split("\n"))))
        async with filling(failure):
            made = await visit.run(new_concept, NewConcept(paths, name.value or None))
            kept.clear()
            ui.navigate.to(address("/review", id=made.id))

    reword("page_exists", "Give this page a name of its own, above.")
    kept = visit.unsaved("new page")
    with dialog("Draft a page") as window:
        files = kept.keep(field("Its files or folders, one a line", lines=True), "files")
        files.props("autofocus")
        name = kept.keep(field("Name", placeholder="By default, that of its files"), "name")
        failure = box("stack")
        with box("dialog-actions"):
            button("Cancel", window.close)
            preview = button("Preview", propose, kind="primary")
        name.on("keydown.enter", preview.press, args=[])
