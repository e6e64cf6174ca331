"""The work browser's live picture, which forwards the user's input to it."""

import asyncio
from collections.abc import Callable

import msgspec
from nicegui.events import GenericEventArguments

from citepack.core.errors import CitepackError
from citepack.studio.components import box, button, field, notice, text
from citepack.studio.page import Visit
from citepack.workshop.input_events import VIEWPORT, Frame, InputEvent, Picker
from citepack.workshop.operations.browser import browser_frame, perform_gesture
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.pages.components import data_url, focus

_EVENTS = ("click", "wheel", "keydown", "input", "compositionend")
_LISTED_OPTIONS = 8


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
                self._area = box(
                    tag="textarea", aria_label=label, data_width=width, spellcheck="false"
                )
                self._picker = box()
            advice = "Click, type and scroll in the picture. Shift+Esc takes the keyboard back."
            text(advice, "muted small").props["tabindex"] = "-1"
        for name in _EVENTS:
            self._area.on(name, self._on_input, js_handler="event => citepackGesture(event, emit)")

    async def refresh(self) -> None:
        try:
            frame = await self._visit.run(browser_frame, EmptyRequest())
        except CitepackError as error:
            return self._fail(error)
        if frame.jpeg and frame.jpeg != self._shown.jpeg:
            self._picture.props["src"] = data_url(frame.jpeg, "jpeg")
        if (frame.dialog, frame.answer) != (self._shown.dialog, self._shown.answer):
            with self._question.clear():
                if frame.dialog is not None:
                    self._ask(frame.dialog, frame.answer)
        if frame.picker != self._shown.picker:
            with self._picker.clear():
                if frame.picker:
                    self._offer(frame.picker)
        self._shown = frame
        return None

    async def flush_input(self) -> None:
        """Wait until every input event so far has reached the page."""
        async with self._in_order:
            pass

    def _ask(self, question: str, suggested: str | None) -> None:
        async def answer(event: InputEvent) -> None:
            await self._perform(event)
            focus(self._area)

        with notice("The page asks:", "warn"):
            text(question, "lines")
            entry = field("Your answer", suggested or "")
            entry.set_visibility(suggested is not None)
            with box("cluster"):
                ok = button(
                    "OK",
                    lambda: answer(InputEvent("accept", text=entry.value or "")),
                    kind="primary",
                )
                button("Dismiss", lambda: answer(InputEvent("dismiss")))
        entry.on("keydown.enter", ok.press, args=[])
        focus(ok if suggested is None else entry)

    def _offer(self, picker: Picker) -> None:
        if picker.kind == "file":
            with box("live-picker", role="status").style(_beside(picker)):
                text("To choose a file, close the work browser and open it in a window.")
            return
        with box("live-picker").style(_beside(picker)) as popup:
            if picker.kind == "select":
                size = str(max(2, min(len(picker.options), _LISTED_OPTIONS)))
                with box(tag="select", size=size, aria_label="The page's options") as control:
                    for value, label, is_disabled in picker.options:
                        option = text(label, tag="option")
                        option.props.update(
                            value=value, disabled=is_disabled, selected=value == picker.value
                        )
            else:
                limits = {"min": picker.min, "max": picker.max, "step": picker.step}
                label = f"The page's {picker.kind}"
                control = box(
                    tag="input", type=picker.kind, value=picker.value, aria_label=label, **limits
                )
                text("Choose", "button button-primary", tag="button")
        for name in ("click", "keydown"):
            popup.on(name, self._on_input, js_handler="event => citepackPick(event, emit)")
        focus(control)

    async def _on_input(self, event: GenericEventArguments) -> None:
        await self._perform(msgspec.convert(event.args, InputEvent))

    async def _perform(self, event: InputEvent) -> None:
        async with self._in_order:
            try:
                await self._visit.run(perform_gesture, event)
            except CitepackError as error:
                self._fail(error)

    def _fail(self, error: CitepackError) -> None:
        if error.code in ("page_hung", "browser_crashed"):  # others are temporary
            self._failed(error)


def _beside(picker: Picker) -> str:
    """Place a picker against its field, on the sides that have more room."""
    shares = zip(picker.box, VIEWPORT * 2, strict=True)
    x, y, width, height = (100 * size / whole for size, whole in shares)
    across = f"left: {max(0, x):.1f}%" if x < 50 else f"right: {max(0, 100 - x - width):.1f}%"
    down = f"top: {max(0, y + height):.1f}%" if y < 50 else f"bottom: {max(0, 100 - y):.1f}%"
    return f"{across}; {down}"
