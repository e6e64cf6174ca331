"""Draws one notebook cell. Its editor is created once, so typing is never disturbed."""

import asyncio
from difflib import unified_diff
from functools import partial
from typing import Literal

from nicegui import ui

from citepack.lessons.model import CellOutput, RunningCell
from citepack.lessons.operations import editing, kernels, learning, notebooks
from citepack.lessons.pages.lesson import results
from citepack.lessons.pages.lesson.editor import CellEditor
from citepack.lessons.pages.lesson.notebook_controller import NotebookController
from citepack.lessons.views import CellView
from citepack.studio.code import code, fragment_view, prose
from citepack.studio.components import Button, Tone, badge, box, button, field, notice, text
from citepack.studio.dialogs import confirm, offer_undo, prompt
from citepack.studio.pages.ask.view import SEND_ON_ENTER
from citepack.studio.unsaved import Unsaved

_STOP_AGAIN_SECONDS = 0.2
_STATES: dict[str, tuple[str, Tone]] = {
    "passed": ("passed", "good"),
    "self_checked": ("self-checked", "neutral"),
    "failed": ("not yet", "warn"),
}


class CellPanel:
    def __init__(self, controller: NotebookController, cell: CellView, title: str) -> None:
        self._controller = controller
        self.cell, self.title = cell, title
        self.editor: CellEditor | None = None
        self._guess: ui.input | None = None
        self._stop: Button | None = None
        self._is_asked_here = False
        """This page asked for a run, which may not have reached the kernel yet."""
        self._live: tuple[CellOutput, ...] | None = None
        """The output so far, while the cell is running."""
        frame = "" if cell.kind in ("card", "text", "source") else " cell-framed"
        self.element = box(
            f"cell keeps-focus cell-is-{cell.kind}{frame}", tag="section", tabindex="-1"
        )
        self.element.props["data-cell"] = cell.id
        with self.element:
            self._head = box("stack cell-head")
            if cell.kind in ("code", "exercise"):
                self.editor = CellEditor(controller, cell, self._press_run)
            elif cell.kind == "prediction":
                code(cell.source, "cell.py")
            self._draw_controls()
            self._foot = box("stack cell-foot", aria_live="polite")
        self._draw()

    def show(self, cell: CellView, title: str) -> None:
        if (cell, title) == (self.cell, self.title):
            return
        if self.editor and cell.source != self.cell.source:
            self.editor.show(cell.source)
        if self._guess and self._guess.value == cell.answer:
            self._controller.unsaved.forget(cell.id)
        self.cell, self.title = cell, title
        self._draw()

    def show_running(self, running: RunningCell | None) -> None:
        """Show the output so far and Stop, whichever page started the run."""
        live = None
        if running and self.cell.id in (running.cell, running.step):
            live = running.outputs if self.cell.id == running.step else ()
        if live != self._live:
            self._live = live
            self._show_stop()
            self._foot.props["aria-live"] = "polite" if live is None else "off"
            with self._foot.clear():
                self._draw_foot()

    def _show_stop(self) -> None:
        if self._stop:
            self._stop.set_visibility(self._is_asked_here or self._live is not None)

    def _draw_controls(self) -> None:
        kind = self.cell.kind
        with box("cluster cell-controls") as self._controls:
            if kind == "prediction":
                # Spacing is ignored, so one line does for any prediction.
                self._guess = field("Your prediction", self.cell.answer).classes("grows")
                self._controller.unsaved.keep(self._guess, self.cell.id)
                self._guess.on("keydown", self._press_run, js_handler=SEND_ON_ENTER)
            if kind in ("code", "exercise", "prediction"):
                label = "Run" if self.cell.check in (None, "self") else "Run and check"
                label = "Find out" if kind == "prediction" else label
                look: Literal["plain", "primary"] = "plain" if kind == "code" else "primary"
                self._run_button = button(label, self._run, kind=look, icon_name="play_arrow")
                self._stop = button("Stop", self._interrupt, icon_name="stop_circle")
                self._stop.set_visibility(False)
            self._extras = box("cluster grows")

    async def _press_run(self) -> None:
        await self._run_button.press()

    async def _run(self) -> None:
        await self._save()
        self._is_asked_here = True
        self._show_stop()
        try:
            await self._controller.run(self.cell.id, self._guess.value if self._guess else None)
        finally:
            self._is_asked_here = False
            self._show_stop()

    async def _save(self) -> None:
        """Save, and refuse to go on with this cell's earlier text if that fails."""
        await self._controller.save_all()
        if self.editor and self.editor.error:
            raise self.editor.error

    async def _interrupt(self) -> None:
        where = notebooks.InNotebook(notebook=self._controller.notebook)
        while True:
            await self._controller.visit.run(kernels.interrupt_kernel, where)
            await asyncio.sleep(_STOP_AGAIN_SECONDS)
            if not self._is_asked_here:
                return

    def _draw(self) -> None:
        self.element.props["data-state"] = self.cell.state
        for part, draw in (
            (self._head, self._draw_head),
            (self._extras, self._draw_extras),
            (self._foot, self._draw_foot),
        ):
            with part.clear():
                draw()
        self._controls.set_visibility(len([*self._controls]) > 1 or bool([*self._extras]))

    def _draw_head(self) -> None:
        cell = self.cell
        if cell.card:
            results.show_card(cell.card, cell.text)
        elif cell.excerpt:
            results.show_source(self._controller.visit, cell.excerpt)
        else:
            if cell.kind != "text":
                with box("cluster"):
                    text(self.title, "eyebrow grows")
                    self._draw_badges()
            if cell.text:
                prose(cell.text)
            for number, choice in enumerate(cell.choices, 1):
                self._draw_choice(number, choice)

    def _draw_badges(self) -> None:
        cell = self.cell
        if cell.author == "model":
            badge("by the model", "accent")
        if cell.needs_approval:
            badge("not approved yet")
        if cell.is_outdated:
            badge("changed since it ran")
        if cell.state in _STATES and cell.kind != "code":
            badge(*_STATES[cell.state])

    def _draw_choice(self, number: int, choice: str) -> None:
        request = learning.AnswerQuiz(self.cell.id, number, notebook=self._controller.notebook)
        control = button("", partial(self._controller.do, learning.answer_quiz, request))
        with control.classes("cell-choice"):
            prose(choice)
        verdict = self.cell.verdict
        control.props["aria-pressed"] = str(choice == self.cell.answer).lower()
        if verdict and choice == self.cell.answer:
            control.classes("tone-good" if verdict.outcome == "passed" else "tone-warn")

    def _draw_extras(self) -> None:
        cell, controller = self.cell, self._controller
        if cell.next_hint and cell.state != "passed":
            label = "Show the answer" if cell.next_hint == "answer" else f"Hint: {cell.next_hint}"
            where = notebooks.InCell(cell.id, notebook=controller.notebook)
            hint = partial(controller.do, learning.show_hint, where)
            button(label, hint, kind="quiet", icon_name="lightbulb")
        if cell.check == "self":
            done = cell.state != "self_checked"
            mark = learning.MarkSelfCheck(cell.id, done, notebook=controller.notebook)
            label = "I have checked it myself" if done else "Undo my check"
            button(label, partial(controller.do, learning.mark_self_check, mark), icon_name="rule")
        if cell.starter is not None:
            button("Start over", self._start_over, kind="quiet", icon_name="undo").classes(
                "cell-last"
            )
        if cell.is_added and cell.kind == "text":
            button("Edit", self._edit_note, kind="quiet", icon_name="edit").classes("cell-last")
        if cell.is_added:
            button("Delete", self._delete, kind="quiet", icon_name="delete").classes("cell-last")

    async def _start_over(self) -> None:
        async def put(source: str) -> None:
            if self.editor:
                self.editor.replace(source)
                await self._controller.save_all()
                await self._controller.refresh()

        if self.editor and self.cell.starter is not None:
            offer_undo(f"“{self.title}” was started over.", partial(put, self.editor.text))
            await put(self.cell.starter)

    async def _edit_note(self) -> None:
        controller = self._controller
        save = partial(controller.write, "update", self.cell.id)
        await prompt(
            "Edit the note", "Markdown", "Save", self.cell.text, use=save, unsaved=self._note_draft
        )
        await controller.refresh()

    @property
    def _note_draft(self) -> Unsaved:
        return self._controller.visit.unsaved(f"note/{self._controller.notebook}/{self.cell.id}")

    async def _delete(self) -> None:
        is_empty = self.editor and not (self.editor.text + self.cell.text).strip()
        what = "note" if self.cell.kind == "text" else "cell"
        if is_empty or await confirm(
            f"Delete this {what}?", "What is in it will be lost.", "Delete", danger=True
        ):
            await self._controller.write("delete", self.cell.id)
            self._controller.unsaved.forget(self.cell.id)  # the next new cell gets the same id
            self._note_draft.clear()
            await self._controller.refresh()

    def _draw_foot(self) -> None:
        cell = self.cell
        if cell.suggestion:
            self._draw_suggestion(cell.suggestion.source)
        if self._live is None:
            self._draw_result()
        else:
            results.show_running(self._live)
        if cell.check == "self":
            notice("Self-check: this isn't graded.", "neutral", " ".join(cell.criteria))
        if cell.is_struggling and cell.next_hint:
            text("This one is stubborn. A hint costs very little.", "muted small")
        results.show_hints(cell.hints)

    def _draw_result(self) -> None:
        cell = self.cell
        if cell.run:
            results.show_run(cell.run)
        if cell.verdict:
            results.show_verdict(cell.verdict, cell.explanation)
        elif cell.run and cell.run.status not in ("ok", "error"):
            notice(cell.run.message, "warn")
        elif cell.explanation:
            prose(cell.explanation)

    def _draw_suggestion(self, source: str | None) -> None:
        async def resolve(accept: bool) -> None:
            await self._save()
            request = editing.ResolveSuggestion(
                self.cell.id, accept, notebook=self._controller.notebook
            )
            await self._controller.do(editing.resolve_suggestion, request)

        wish = "deleting this cell" if source is None else "this change"
        with notice(f"The model suggests {wish}.", "accent"):
            if source is not None:
                old, new = self.cell.source.split("\n"), source.split("\n")
                lines = [*unified_diff(old, new, n=len(old), lineterm="")][3:]
                with box("excerpt"):
                    fragment_view("\n".join(lines), "cell.py")
            with box("cluster"):
                button("Accept", partial(resolve, True), kind="primary")
                button("Discard", partial(resolve, False))
