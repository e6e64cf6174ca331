"""Draws one notebook cell. Its editor is created once, so typing is never disturbed."""

import asyncio
from difflib import unified_diff
from functools import partial
from typing import Literal

from nicegui import ui

from citepack.core.errors import NotFoundError
from citepack.lessons.operations import editing, kernels, learning, notebooks
from citepack.lessons.pages.lesson import results
from citepack.lessons.pages.lesson.notebook_controller import NotebookController
from citepack.lessons.views import CellView
from citepack.studio.code import code, fragment_view, prose
from citepack.studio.components import Tone, badge, box, button, field, notice, text
from citepack.studio.dialogs import confirm
from citepack.studio.pages.ask.view import SEND_ON_ENTER

_STOP_AGAIN_SECONDS = 0.2
_STAGES = {"fill": "Fill in", "modify": "Change it", "write": "Write it"}
_KINDS = {"code": "Example", "quiz": "Quiz", "prediction": "Predict"}
_STATES: dict[str, tuple[str, Tone]] = {
    "passed": ("passed", "good"),
    "self_checked": ("self-checked", "neutral"),
    "failed": ("not yet", "warn"),
}


def label_of(cell: CellView) -> str:
    if cell.kind == "code" and cell.is_added:
        return "Code"
    return _STAGES.get(cell.stage or "") or _KINDS.get(cell.kind, "")


class CellPanel:
    def __init__(self, controller: NotebookController, cell: CellView) -> None:
        self._controller = controller
        self.cell = cell
        self._saved = cell.source
        self._editor: ui.codemirror | None = None
        self._guess: ui.input | None = None
        frame = "" if cell.kind in ("card", "text", "source") else " cell-framed"
        self.element = box(f"cell cell-is-{cell.kind}{frame}", tag="section")
        self.element.props["data-cell"] = cell.id
        with self.element:
            self._head = box("stack cell-head")
            if cell.kind in ("code", "exercise"):
                self._draw_editor()
            elif cell.kind == "prediction":
                code(cell.source, "cell.py")
            self._draw_controls()
            self._foot = box("stack cell-foot", aria_live="polite")
        self._draw()

    def show(self, cell: CellView) -> None:
        """Redraw for new data.

        Code changed elsewhere replaces the editor's, unless that is unsaved.
        """
        if cell == self.cell:
            return
        if self._editor and cell.source != self.cell.source and self._editor.value == self._saved:
            self._editor.value = self._saved = cell.source
        self.cell = cell
        self._draw()

    async def save(self) -> None:
        if self._editor and (typed := self._editor.value) != self._saved:
            try:
                await self._write("update", typed)
            except NotFoundError:  # deleted elsewhere while it was being typed in
                request = editing.WriteCell(
                    "insert", None, typed, notebook=self._controller.notebook
                )
                await self._controller.visit.run(editing.write_cell, request)
            self._saved = typed

    async def _write(self, action: Literal["update", "delete"], content: str = "") -> None:
        request = editing.WriteCell(
            action, self.cell.id, content, notebook=self._controller.notebook
        )
        await self._controller.visit.run(editing.write_cell, request)

    def _draw_editor(self) -> None:
        keys = dict.fromkeys(("Shift-Enter", "Mod-Enter"), lambda _: self._run_button.press())
        self._editor = ui.codemirror(self.cell.source, language="Python", keymap=dict(keys))
        self._editor.classes("cell-editor")

    def _draw_controls(self) -> None:
        kind = self.cell.kind
        with box("cluster cell-controls") as self._controls:
            if kind == "prediction":
                # Spacing is ignored, so one line does for any prediction.
                self._guess = field("Your prediction", self.cell.answer).classes("grows")
                self._guess.on("keydown", self._enter_guess, js_handler=SEND_ON_ENTER)
            if kind in ("code", "exercise", "prediction"):
                label = "Run" if self.cell.check in (None, "self") else "Run and check"
                label = "Find out" if kind == "prediction" else label
                look: Literal["plain", "primary"] = "plain" if kind == "code" else "primary"
                self._run_button = button(label, self._run, kind=look, icon_name="play_arrow")
                self._stop = button("Stop", self._interrupt, icon_name="stop_circle")
                self._stop.set_visibility(False)
            self._extras = box("cluster grows")

    async def _enter_guess(self) -> None:
        await self._run_button.press()

    async def _run(self) -> None:
        self._stop.set_visibility(True)
        try:
            await self._controller.run(self.cell.id, self._guess.value if self._guess else None)
        finally:
            self._stop.set_visibility(False)

    async def _interrupt(self) -> None:
        where = notebooks.InNotebook(notebook=self._controller.notebook)
        while self._stop.visible:  # the run may not have reached the kernel yet
            await self._controller.visit.run(kernels.interrupt_kernel, where)
            await asyncio.sleep(_STOP_AGAIN_SECONDS)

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
            if label := label_of(cell):
                with box("cluster"):
                    text(label, "eyebrow grows")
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
        if cell.is_added:
            button("Delete", self._delete, kind="quiet", icon_name="delete").classes("cell-last")

    async def _start_over(self) -> None:
        """Restore the starter through the editor, so that undo brings the learner's code back."""
        if self._editor and self.cell.starter is not None:
            self._editor.value = self.cell.starter
            await self.save()
            await self._controller.refresh()

    async def _delete(self) -> None:
        has_code = self._editor is not None and self._editor.value.strip()
        if not has_code or await confirm(
            "Delete this cell?", "Its code will be lost.", "Delete", danger=True
        ):
            await self._write("delete")
            await self._controller.refresh()

    def _draw_foot(self) -> None:
        cell = self.cell
        if cell.suggestion:
            self._draw_suggestion(cell.suggestion.source)
        if cell.run:
            results.show_run(cell.run)
        if cell.verdict:
            results.show_verdict(cell.verdict, cell.explanation)
        elif cell.run and cell.run.status not in ("ok", "error"):
            notice(cell.run.message, "warn")
        elif cell.explanation:
            prose(cell.explanation)
        if cell.check == "self":
            notice("Self-check: this isn't graded.", "neutral", " ".join(cell.criteria))
        if cell.is_struggling and cell.next_hint:
            text("This one is stubborn. A hint costs very little.", "muted small")
        results.show_hints(cell.hints)

    def _draw_suggestion(self, source: str | None) -> None:
        async def resolve(accept: bool) -> None:
            await self.save()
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
