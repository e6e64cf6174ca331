"""The Browser tab: control the work browser, record a test and check conditions."""

import asyncio
from collections.abc import Callable
from functools import partial

import msgspec
from nicegui import ui
from nicegui.events import GenericEventArguments

from citepack.core.errors import CitepackError
from citepack.core.text import pluralize
from citepack.studio.code import code
from citepack.studio.components import (
    badge,
    box,
    button,
    dialog,
    empty_state,
    error_notice,
    field,
    link,
    listing,
    notice,
    panel,
    text,
    toast,
)
from citepack.studio.dialogs import confirm, filling, prompt
from citepack.studio.page import Visit
from citepack.workshop.chromium import has_screen
from citepack.workshop.conditions import BrowserError
from citepack.workshop.failures import TITLES
from citepack.workshop.input_events import VIEWPORT, Frame, InputEvent
from citepack.workshop.operations import browser as work
from citepack.workshop.operations.browser import BrowserStatus, browser_frame, perform_gesture
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.pixels import SaveBaseline, save_baseline
from citepack.workshop.pages.components import FormState, check_view, conditions_field, data_url
from citepack.workshop.recording import CONSENT, MAX_ACTIONS
from citepack.workshop.test_export import Language

_EVENTS = ("click", "wheel", "keydown", "input", "compositionend")

_TICK_SECONDS = 0.3


async def build(visit: Visit) -> None:
    page = _BrowserPage(visit)
    await page.tick()
    ui.timer(_TICK_SECONDS, page.tick)


class _BrowserPage:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._status: BrowserStatus | None = None
        self._errors: list[BrowserError] | None = None
        self._is_opening = False
        with box("bench bench-wide"):
            with box("stack"):
                self._browser_panel()
                with panel("Record a test", "A draft for Playwright. citepack never runs it."):
                    self._recording = box("stack")
            with box("stack"):
                with panel("Completion conditions", "Checked on the page as it is, logged in."):
                    self._conditions = conditions_field(visit)
                    button("Check", self._check, kind="primary")
                    self._results = box("stack")
                with panel("Browser errors", "The last 100.") as actions:
                    self._error_list = box("stack")
                with actions:
                    link("Group them", "/workshop", classes="button button-quiet", part="failures")
                    button("Clear", lambda: visit.run(work.clear_browser_errors, EmptyRequest()))

    def _browser_panel(self) -> None:
        with panel("Work browser") as self._controls:
            with box("bench-row"):
                known = self._visit.keep(FormState).url
                self._url = field("URL", known, placeholder="http://localhost:3000")
                opening = button("Open", partial(self._open, window=False), kind="primary")
                self._url.on("keydown.enter", opening.press, args=[])
                self._in_window = button("Open in a window", partial(self._open, window=True))
            self._problem = box("stack")
            self._live = LiveView(self._visit, self._show_problem)
            self._placeholder = box("stack")
        with self._controls:
            button("Save as baseline", self._baseline, kind="quiet")
            button("Close", self._close)

    async def tick(self) -> None:
        status = await self._visit.run(work.browser_status, EmptyRequest())
        errors = (await self._visit.run(work.list_browser_errors, EmptyRequest())).errors
        if status != self._status:
            self._draw(status, self._status)
            self._status = status
        if errors != self._errors:
            self._errors = errors
            with self._error_list.clear():
                if errors:
                    listing(errors, _error, 5)
                else:
                    text("None.", "muted")
        if status.open and not status.window and not self._is_opening:
            await self._live.refresh()

    def _draw(self, status: BrowserStatus, before: BrowserStatus | None) -> None:
        if status.url.startswith("http") and (before is None or before.url != status.url):
            self._url.value = status.url
        self._controls.set_visibility(status.open)
        self._in_window.set_visibility(has_screen() and not status.open)
        self._live.element.set_visibility(status.open and not status.window)
        with self._placeholder.clear():
            if not status.open:
                empty_state("public", "No page is open", "Start your app, then open its URL here.")
            elif status.window:
                empty_state("open_in_new", "It has a window of its own", "Work there, check here.")
        with self._recording.clear():
            self._draw_recording(status)

    def _draw_recording(self, status: BrowserStatus) -> None:
        with box("spread"):
            with box("cluster"):
                if status.recording:
                    badge("recording", "bad")
                if status.actions is not None:
                    text(f"{len(status.actions)} of {pluralize(MAX_ACTIONS, 'action')}", "muted")
                elif not status.open:
                    text("Open a page first.", "muted")
                if status.open and not status.recording:
                    button("Start recording", self._record, icon_name="radio_button_checked")
            if status.actions is not None:
                with box("cluster"):
                    button("Draft for pytest", partial(self._export, "python"))
                    exporting = partial(self._export, "javascript")
                    button("Draft for @playwright/test", exporting, kind="primary")
        if status.full:
            notice("The recording is full. Nothing more is added.", "warn")
        if status.actions:
            with box("bench-list", tag="ol"):
                for action in status.actions:
                    text(action[:200], tag="li")

    def _show_problem(self, error: CitepackError) -> None:
        with self._problem.clear():
            error_notice(error)

    async def _open(self, *, window: bool) -> None:
        url = self._visit.keep(FormState).url = self._url.value or ""
        self._is_opening = True
        try:
            self._problem.clear()
            await self._visit.run(work.open_browser, work.OpenBrowser(url, window))
        except CitepackError as error:
            self._show_problem(error)
        finally:
            self._is_opening = False

    async def _close(self) -> None:
        words = "Its logins and its recording are forgotten."
        is_empty = not (self._status and self._status.actions)
        if is_empty or await confirm("Close the work browser?", words, "Close it"):
            await self._visit.run(work.close_browser, EmptyRequest())

    async def _baseline(self) -> None:
        async def save(name: str) -> None:
            saved = await self._visit.run(save_baseline, SaveBaseline(name.strip()))
            toast(f"Saved baseline:{saved.name}.")

        await prompt("Keep this page's picture", "Name", "Save", use=save)

    async def _record(self) -> None:
        if await confirm("Record a test?", CONSENT, "Record"):
            await self._visit.run(work.start_recording, work.StartRecording("studio"))

    async def _export(self, language: Language) -> None:
        await self._live.flush_input()
        wanted = work.ExportDraft(self._conditions(optional=True), language)
        draft = await self._visit.run(work.export_draft, wanted)
        with dialog(draft.file_name, wide=True) as window:
            advice = "It asserts the conditions on this page. Remove any private text you typed."
            text(advice, "muted")
            code(draft.text, draft.file_name).classes("source-view")
            with box("dialog-actions"):
                button("Close", window.close)
                saving = partial(ui.download.content, draft.text.encode(), draft.file_name)
                button("Download", saving, kind="primary", icon_name="download")

    async def _check(self) -> None:
        async with filling(self._results):
            await self._live.flush_input()
            check_view(await self._visit.run(check_conditions, CheckRequest(self._conditions())))


def _error(error: BrowserError) -> None:
    with box():
        text(TITLES[error.kind], "eyebrow")
        text(error.text[:300], "mono")


class LiveView:
    """Shows the work browser's screen, and forwards the user's input to it."""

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
            area.on(name, self._on_input, js_handler="event => citepackGesture(event, emit)")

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

    async def flush_input(self) -> None:
        """Wait until every input event so far has reached the page."""
        async with self._in_order:
            pass

    def _ask(self, question: str) -> None:
        with notice("The page asks:", "warn"):
            text(question, "lines")
            with box("cluster"):
                button("OK", lambda: self._perform(InputEvent("accept")), kind="primary")
                button("Dismiss", lambda: self._perform(InputEvent("dismiss")))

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
