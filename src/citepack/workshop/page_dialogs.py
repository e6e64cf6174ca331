"""Holds a page's `confirm()` or `prompt()` open until a person answers it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from playwright.async_api import Dialog, Error

from citepack.workshop.recording import Recording

Value = TypeVar("Value")


class PageDialogs:
    """In a window, a dialog is answered there, and we aren't told how."""

    def __init__(self, recording: Callable[[], Recording | None], *, window: bool) -> None:
        self.waiting: Dialog | None = None
        self._recording, self._window = recording, window
        self._opened = asyncio.Event()

    async def receive(self, dialog: Dialog, *, is_loading: bool) -> None:
        is_leaving = dialog.type == "beforeunload" and (is_loading or not self._window)
        if is_leaving or (dialog.type == "alert" and not self._window):  # nothing to decide
            with suppress(Error):
                await dialog.accept()
            return
        self.waiting = dialog
        self._opened.set()
        recording = self._recording()
        if self._window and recording and recording.is_on and dialog.type in ("confirm", "prompt"):
            recording.note_dialog(dialog.message, True, None)
            recording.skipped["the answer to a dialog in a window, which is taken as OK"] += 1

    async def answer(self, accepted: bool, words: str = "") -> None:
        dialog, self.waiting = self.waiting, None
        if dialog:
            answer = words if accepted and dialog.type == "prompt" else None
            if (recording := self._recording()) and not self._window:
                recording.note_dialog(dialog.message, accepted, answer)
            with suppress(Error):
                await (dialog.accept(answer) if accepted else dialog.dismiss())

    async def unless_asked(self, work: Awaitable[Value]) -> Value | None:
        """Await `work`, or return None if a dialog opens. A page blocked on a dialog isn't hung."""
        self._opened.clear()
        doing, asked = asyncio.ensure_future(work), asyncio.ensure_future(self._opened.wait())
        try:
            await asyncio.wait([doing, asked], return_when=asyncio.FIRST_COMPLETED)
            return doing.result() if doing.done() else None
        finally:
            doing.cancel()
            asked.cancel()
