"""Drives one browser profile: opens pages, checks them, logs errors and records actions."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

from playwright.async_api import BrowserContext, Dialog, Error, Page, StorageState
from playwright.async_api import Frame as PageFrame

from citepack.core.errors import CitepackError, InputError
from citepack.core.user_settings import WorkshopSettings
from citepack.workshop import page_checks
from citepack.workshop.chromium import Chromium, cause_of
from citepack.workshop.conditions import BrowserError, Condition, ConditionResult, web_address
from citepack.workshop.error_log import ErrorLog
from citepack.workshop.input_events import VIEWPORT, Frame, InputEvent
from citepack.workshop.recording import (
    Action,
    Recording,
    recorder_script,
    without_secret_parameters,
)

Value = TypeVar("Value")

_QUIET_SECONDS = 3
_SAVE_AFTER_SECONDS = 0.3


class BrowserSession:
    """A thread-safe browser session. It passes new errors to `keep_errors` in batches."""

    def __init__(
        self,
        settings: WorkshopSettings,
        redact_text: Callable[[str], str],
        keep_errors: Callable[[list[BrowserError]], object],
        *,
        window: bool = False,
        state: StorageState | None = None,
    ) -> None:
        self.window = window
        self.recording: Recording | None = None
        self._redact = redact_text
        self._seconds = settings.page_timeout
        self._keep_errors = keep_errors
        self._log = ErrorLog(self.redact_text, lambda: self.url, self._save_soon)
        self._saving: asyncio.TimerHandle | None = None
        self._pages: list[Page] = []
        self._dialog: Dialog | None = None
        self._dialog_opened = asyncio.Event()
        self._page_error: CitepackError | None = None
        self._leaving: Page | None = None
        self._has_recorder = False
        self.chromium = Chromium(settings, window=window)
        try:
            self._context = self.chromium.run(self._new_context(state))
        except BaseException:
            self.chromium.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.chromium.close()
        self.save_errors()

    @property
    def is_alive(self) -> bool:
        return self.chromium.browser.is_connected()

    @property
    def has_page(self) -> bool:
        return bool(self._pages) and self.is_alive

    @property
    def url(self) -> str:
        return next((page.url for page in self._pages[-1:]), "")

    def redact_text(self, text: str) -> str:
        text = without_secret_parameters(text)
        return self._redact(self.recording.without_secrets(text) if self.recording else text)

    def visit(self, url: str) -> None:
        self.chromium.run(self._visit(web_address(url)))

    def check(
        self, conditions: Sequence[Condition], wait: float
    ) -> tuple[list[ConditionResult], bytes]:
        async def work(page: Page) -> tuple[list[ConditionResult], bytes]:
            self._require_document(page)
            results = await page_checks.check_page(page, conditions, self._log.errors, wait)
            self._require_document(page)
            return results, await page_checks.take_screenshot(page)

        return self._on_page(work, wait)

    def picture(self) -> bytes:
        """Take a screenshot with animations ended, since they make screenshots of a page differ."""

        async def work(page: Page) -> bytes:
            self._require_document(page)
            await page.evaluate("""() => document.getAnimations().forEach(animation => {
              try { animation.finish() } catch { animation.cancel() } })""")
            return await page_checks.take_screenshot(page)

        return self._on_page(work)

    def frame(self) -> Frame:
        jpeg = None
        if not self._dialog:
            jpeg = self._on_page(
                lambda page: self._until_dialog(page_checks.viewport_screenshot(page))
            )
        return Frame(jpeg, self.redact_text(self._dialog.message) if self._dialog else None)

    def perform(self, event: InputEvent) -> None:
        if event.kind in ("accept", "dismiss"):
            self.chromium.run(self._answer(event.kind == "accept", event.text))
        elif not self._dialog:
            self._on_page(lambda page: self._until_dialog(event.perform(page)))

    def saved_state(self) -> StorageState:
        return self.chromium.run(self._with_time_limit(self._context.storage_state()))

    def start_recording(self) -> None:
        async def work(page: Page) -> None:
            self._require_document(page)
            if not self._has_recorder:
                await self._context.expose_binding("citepackRecord", self._recorded)
                await self._context.add_init_script(recorder_script())
                self._has_recorder = True
            await asyncio.gather(*(frame.evaluate(recorder_script()) for frame in page.frames))
            self._recorded_page = page
            self.recording = Recording(page.url, self.recording)

        self._on_page(work)

    def stop_recording(self) -> None:
        if self.recording and self.recording.is_on:
            with suppress(CitepackError):  # what was recorded outlives its page
                self._on_page(lambda page: page.evaluate("new Promise(requestAnimationFrame)"))
            self.recording.stop(self._recorded_page.url)

    def clear_errors(self) -> None:
        self._log.errors.clear()
        self._log.unsaved.clear()

    def save_errors(self) -> None:
        self._saving, fresh = None, []
        with suppress(IndexError):
            while True:
                fresh.append(self._log.unsaved.popleft())
        if fresh:
            self._keep_errors(fresh)

    async def _new_context(self, state: StorageState | None) -> BrowserContext:
        try:
            context = await self.chromium.browser.new_context(
                viewport=None if self.window else {"width": VIEWPORT[0], "height": VIEWPORT[1]},
                no_viewport=self.window,
                storage_state=state,
                accept_downloads=False,
            )
        except Error as error:
            message = f"The browser refused the saved state: {cause_of(error)}."
            raise InputError("bad_state", message) from error
        context.on("page", self._opened)
        context.on("dialog", self._ask)
        self._log.listen_to(context)
        return context

    async def _visit(self, url: str) -> None:
        if self._dialog:
            await self._answer(False, "")
        if not self._pages:
            await self._with_time_limit(self._context.new_page())
        self._page_error, page = None, self._pages[-1]
        # When it fails, Playwright goes on naming the last page for a moment.
        self._leaving = page
        await self._with_time_limit(
            self._until_dialog(page.goto(url, timeout=0)), doing=self.redact_text(url)
        )
        self._leaving = None
        if self.recording:
            self.recording.add(Action("goto", value=url))
        with suppress(Error):  # a page that polls is never idle
            await page.wait_for_load_state("networkidle", timeout=_QUIET_SECONDS * 1000)

    def _on_page(self, work: Callable[[Page], Awaitable[Value]], wait: float = 0) -> Value:
        async def guarded() -> Value:
            if not self.has_page:
                raise self._no_page_error()
            if self._dialog:
                question = self.redact_text(self._dialog.message)
                asked = f"The page is waiting for an answer to “{question}”."
                if not self.window:  # a window's dialog is answered there, and we aren't told
                    raise CitepackError("dialog_open", asked)
                self._dialog = None
            return await self._with_time_limit(work(self._pages[-1]), wait)

        return self.chromium.run(guarded())

    async def _with_time_limit(
        self, work: Awaitable[Value], wait: float = 0, doing: str = ""
    ) -> Value:
        """Await `work` with a time limit. A page that hangs is closed, which keeps the profile."""
        try:
            return await asyncio.wait_for(work, self._seconds + wait)
        except TimeoutError:
            self._page_error = CitepackError(
                "page_hung",
                f"{doing or 'The page'} didn't answer within {self._seconds:g} seconds.",
                hint="If it is only slow, raise `page_timeout` under [workshop].",
            )
            if self._pages and not self.window:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(self._pages.pop().close(), self._seconds)
            raise self._page_error from None
        except Error as error:
            await asyncio.sleep(0.05)  # the crash event comes just after its first error
            if not self.has_page or "crashed" in error.message:
                raise self._no_page_error() from error
            if doing:
                raise CitepackError(
                    "page_unreachable",
                    f"{doing} can't be opened: {cause_of(error).partition(' at http')[0]}.",
                    hint="Is its server running?",
                ) from error
            message = f"The browser failed: {self.redact_text(cause_of(error))}."
            raise CitepackError("browser_failed", message) from error

    async def _until_dialog(self, work: Awaitable[Value]) -> Value | None:
        """Await `work`, or return None if a dialog opens. A page blocked on a dialog isn't hung."""
        self._dialog_opened.clear()
        doing, asked = (
            asyncio.ensure_future(work),
            asyncio.ensure_future(self._dialog_opened.wait()),
        )
        try:
            await asyncio.wait([doing, asked], return_when=asyncio.FIRST_COMPLETED)
            return doing.result() if doing.done() else None
        finally:
            doing.cancel()
            asked.cancel()

    def _no_page_error(self) -> CitepackError:
        if not self.is_alive:
            return CitepackError("browser_crashed", "The browser has crashed or was closed.")
        return self._page_error or InputError(
            "no_page", "No page is open.", hint="Open a URL first."
        )

    def _require_document(self, page: Page) -> None:
        """Reject a blank page and Chromium's error page, which would pass `noErrors`."""
        if page is self._leaving or not page.url.startswith("http"):
            raise InputError("no_page", "The browser shows no web page.", hint="Open a URL first.")

    def _opened(self, page: Page) -> None:
        self._pages.append(page)
        page.on("close", self._closed)
        page.on("crash", self._crashed)
        page.on("framenavigated", self._navigated)

    def _navigated(self, frame: PageFrame) -> None:
        if self._leaving and frame is self._leaving.main_frame:
            self._leaving = None

    def _closed(self, page: Page) -> None:
        self._pages = [other for other in self._pages if other is not page]

    async def _crashed(self, page: Page) -> None:
        self._page_error = CitepackError("browser_crashed", "The page crashed in the browser.")
        self._closed(page)
        with suppress(Error):
            await page.close()

    async def _ask(self, dialog: Dialog) -> None:
        self._dialog = dialog
        if self.recording and dialog.type != "beforeunload":
            self.recording.note_dialog("accept")
        if not self.window and dialog.type in ("alert", "beforeunload"):
            await self._answer(True, "")  # there is nothing to decide
        else:
            self._dialog_opened.set()

    async def _answer(self, accepted: bool, words: str) -> None:
        dialog, self._dialog = self._dialog, None
        if dialog:
            if self.recording and not accepted:
                self.recording.note_dialog("dismiss")
            with suppress(Error):
                await (dialog.accept(words or None) if accepted else dialog.dismiss())

    def _recorded(self, source: dict[str, Any], message: object) -> None:
        if self.recording:
            elsewhere = source["frame"] is not self._recorded_page.main_frame
            self.recording.receive(message, elsewhere=elsewhere)

    def _save_soon(self) -> None:
        if self._saving is None:
            self._saving = self.chromium.loop.call_later(_SAVE_AFTER_SECONDS, self.save_errors)
