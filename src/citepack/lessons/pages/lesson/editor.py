"""A cell's code editor, which keeps what is typed until the notebook has saved it."""

from collections.abc import Awaitable, Callable

from nicegui import ui

from citepack.core.errors import CitepackError, NotFoundError
from citepack.lessons.pages.lesson.notebook_controller import NotebookController
from citepack.lessons.views import CellView
from citepack.studio.components import box, notice


class CellEditor:
    def __init__(
        self, controller: NotebookController, cell: CellView, run: Callable[[], Awaitable[None]]
    ) -> None:
        self._controller, self._id, self._saved = controller, cell.id, cell.source
        self.error: CitepackError | None = None
        """Why the text isn't saved."""
        keys = dict.fromkeys(("Shift-Enter", "Mod-Enter"), lambda _: run())
        self._editor = ui.codemirror(cell.source, language="Python", keymap=dict(keys))
        controller.unsaved.keep(self._editor.classes("cell-editor"), cell.id)
        self._problem = box("stack cell-problem")
        self.show(cell.source)

    @property
    def text(self) -> str:
        return str(self._editor.value)

    def replace(self, text: str) -> None:
        self._editor.value = text

    def show(self, source: str) -> None:
        """Show code that was changed elsewhere, unless there is unsaved typing."""
        if self.text == self._saved:
            self._editor.value = self._saved = source
            self._controller.unsaved.forget(self._id)

    async def save(self) -> None:
        """Save the text. A failure is shown under it, and keeps no other cell from saving."""
        error, typed = None, self.text
        if typed != self._saved:
            try:
                await self._write(typed)
            except CitepackError as failure:
                error = failure
            else:
                self._saved = typed
                self.show(typed)
        if str(error) != str(self.error) and not self._problem.is_deleted:
            with self._problem.clear():
                if error:
                    advice = "Your text stays here. Other cells use the version that was saved."
                    notice(f"Not saved. {error.message}", "bad", advice)
        self.error = error

    async def _write(self, typed: str) -> None:
        try:
            await self._controller.write("update", self._id, typed)
        except NotFoundError:  # deleted elsewhere while it was being typed in
            await self._controller.write("insert", None, typed)
