"""The work browser's picture, through which a person controls it."""

import asyncio
from collections.abc import Callable

import msgspec
from nicegui.events import GenericEventArguments

from citepack.core.errors import CitepackError
from citepack.studio.components import box, button, notice, text
from citepack.studio.page import Visit
from citepack.workshop.input_events import VIEWPORT, Frame, InputEvent
from citepack.workshop.operations.browser import browser_frame, perform_gesture
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.pages.components import data_url

_EVENTS = ("click", "wheel", "keydown", "input", "compositionend")


class LiveView:
    def __init__(self, visit: Visit, failed: Callable[[CitepackError], None]) -> None:
        self._visit, self._failed = visit, failed
        self._shown = Frame(None)
        self._in_order = asyncio.Lock()
        with box("stack tight") as self.element:
            self._question = box("stack")
            with box("live"):
                self._picture = box(tag="img", alt="")
                label, width = "The work browser", str(VIEWPORT[0])
                area = box(tag="textarea", aria_label=label, data_width=width, spellcheck="false")
            advice = "Click, type and scroll in the picture. Shift+Esc takes the keyboard back."
            text(advice, "muted small")
        for name in _EVENTS:
            area.on(name, self._heard, js_handler="event => citepackGesture(event, emit)")

    async def refresh(self) -> None:
        try:
            frame = await self._visit.run(browser_frame, EmptyRequest())
        except CitepackError as error:
            return self._fail(error)
        if frame.jpeg and frame.jpeg != self._shown.jpeg:
            self._picture.props["src"] = data_url(frame.jpeg, "jpeg")
        if frame.dialog != self._shown.dialog:
            with self._question.clear():
                if frame.dialog is not None:
                    self._ask(frame.dialog)
        self._shown = frame
        return None

    async def settled(self) -> None:
        """Once every gesture so far has reached the page."""
        async with self._in_order:
            pass

    def _ask(self, question: str) -> None:
        with notice("The page asks:", "warn"):
            text(question, "lines")
            with box("cluster"):
                button("OK", lambda: self._perform(InputEvent("accept")), kind="primary")
                button("Dismiss", lambda: self._perform(InputEvent("dismiss")))

    async def _heard(self, event: GenericEventArguments) -> None:
        await self._perform(msgspec.convert(event.args, InputEvent))

    async def _perform(self, gesture: InputEvent) -> None:
        async with self._in_order:
            try:
                await self._visit.run(perform_gesture, gesture)
            except CitepackError as error:
                self._fail(error)

    def _fail(self, error: CitepackError) -> None:
        if error.code in ("page_hung", "browser_crashed"):  # the rest pass, as while it navigates
            self._failed(error)
