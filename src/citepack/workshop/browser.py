"""Drives one browser profile: opens pages, checks them, logs errors and records actions."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import (
    BrowserContext,
    Dialog,
    Error,
    FileChooser,
    Page,
    Request,
    StorageState,
)
from playwright.async_api import Frame as PageFrame

from citepack.assistant.records import TreeState
from citepack.core.errors import CitepackError, InputError
from citepack.core.user_settings import WorkshopSettings
from citepack.workshop import page_checks
from citepack.workshop.chromium import Chromium, cause_of
from citepack.workshop.conditions import (
    BrowserError,
    Condition,
    ConditionResult,
    Freshness,
    web_address,
)
from citepack.workshop.error_log import ErrorLog
from citepack.workshop.input_events import VIEWPORT, Frame, InputEvent, Picker
from citepack.workshop.page_dialogs import PageDialogs
from citepack.workshop.page_load import PageLoad, forget_code
from citepack.workshop.pickers import OpenPicker, take_over_picker
from citepack.workshop.recording import (
    Action,
    Recording,
    recorder_script,
    without_secret_parameters,
)
from citepack.workshop.recording_store import RecordingStore

Value = TypeVar("Value")

_QUIET_SECONDS = 3
_SAVE_AFTER_SECONDS = 0.3
_REPORT_WORK = """for (const name of ["pointerdown", "keydown", "wheel"]) addEventListener(
  name, event => event.isTrusted && citepackWorkedIn(), { capture: true, passive: true })"""


class BrowserSession:
    """A thread-safe browser session. It passes new errors to `keep_errors` in batches."""

    def __init__(
        self,
        settings: WorkshopSettings,
        redact_text: Callable[[str], str],
        keep_errors: Callable[[list[BrowserError]], object],
        recordings: RecordingStore,
        *,
        window: bool = False,
        state: StorageState | None = None,
    ) -> None:
        self.window = window
        self.recording: Recording | None = None
        """The last one made in this session."""
        self._recordings = recordings
        self._redact = redact_text
        self._seconds = settings.page_timeout
        self._keep_errors = keep_errors
        self._log = ErrorLog(self.redact_text, lambda: self.url, self._save_soon)
        self._saving: asyncio.TimerHandle | None = None
        self._pages: list[Page] = []
        """In the order in which they were last shown."""
        self._last_closed: Page
        self._headed_for: dict[Page, str] = {}
        self._origins: set[str] = set()
        self._load = PageLoad(None, ())
        self._loading = asyncio.Lock()
        self._picturing = asyncio.Lock()
        self._picker: OpenPicker | None = None
        self._dialogs = PageDialogs(lambda: self.recording, window=window)
        self._page_error: CitepackError | None = None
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
        self._save_recording()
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
        """The shown tab's URL, or the one that is loading there or has failed to."""
        return next(map(self._url_of, self._pages[-1:]), "")

    @property
    def tabs(self) -> list[tuple[str, bool]]:
        """Each tab's URL, and whether it is the one shown."""
        return [(self._url_of(page), [page] == self._pages[-1:]) for page in self._tabs()]

    def redact_text(self, text: str) -> str:
        text = without_secret_parameters(text)
        return self._redact(self.recording.without_secrets(text) if self.recording else text)

    def visit(self, url: str, tree: TreeState | None = None) -> None:
        """Load `url` afresh. `tree` is the state of the project's files just before."""
        self.chromium.run(self._visit(web_address(url), tree))

    def bring_up_to_date(self, tree: TreeState | None) -> Freshness:
        """Load the page afresh, unless it holds a person's work and is proven to be current."""

        async def doubt(page: Page) -> str | None:
            return await self._load.doubt(page, tree, self._seconds) if is_worked_in else None

        is_worked_in = self._load.is_worked_in
        reason = self._on_page(doubt, self._seconds)
        if is_worked_in and not reason:
            return Freshness(is_loaded=False)
        self.visit(self.url, tree)
        return Freshness(True, reason and self.redact_text(reason))

    def show_tab(self, number: int, *, close: bool = False) -> None:
        async def work(_shown: Page) -> None:
            tab = dict(enumerate(self._tabs(), 1)).get(number)
            if tab is None:
                raise InputError("no_such_tab", f"The work browser has no tab {number}.")
            self._turn_to(tab)
            await (tab.close() if close else tab.bring_to_front())

        self._on_page(work)

    def check(
        self, conditions: Sequence[Condition], wait: float
    ) -> tuple[list[ConditionResult], bytes]:
        async def work(page: Page) -> tuple[list[ConditionResult], bytes]:
            self._require_document(page)
            results = await page_checks.check_page(page, conditions, self._log.errors, wait)
            self._require_document(page)
            return results, await self._in_turn(page_checks.take_screenshot, page)

        return self._on_page(work, wait)

    def picture(self) -> bytes:
        """Take a screenshot with animations ended, since they make screenshots of a page differ."""

        async def work(page: Page) -> bytes:
            self._require_document(page)
            if (status := await page_checks.http_status(page)) >= 400:
                message = f"{self.redact_text(page.url)} answered with HTTP {status}."
                raise CitepackError("error_page", message, hint="An error page isn't compared.")
            await page.evaluate("""() => document.getAnimations().forEach(animation => {
              try { animation.finish() } catch { animation.cancel() } })""")
            return await self._in_turn(page_checks.take_screenshot, page)

        return self._on_page(work)

    def frame(self) -> Frame:
        jpeg = None
        if not self._dialogs.waiting and not (self._loading.locked() or self._picturing.locked()):
            jpeg = self._on_page(
                lambda page: self._dialogs.unless_asked(
                    self._in_turn(page_checks.viewport_screenshot, page)
                )
            )
        if dialog := self._dialogs.waiting:
            answer = self.redact_text(dialog.default_value) if dialog.type == "prompt" else None
            return Frame(jpeg, self.redact_text(dialog.message), answer)
        return Frame(jpeg, picker=self._picker.shown if self._picker else None)

    def perform(self, event: InputEvent) -> None:
        async def work(page: Page) -> None:
            # As with the browser's own picker, anything but a choice only closes it.
            picker, self._picker = self._picker, None
            if picker and event.kind == "choose":
                await picker.choose(event.text)
            elif not picker and event.kind not in ("choose", "dismiss"):
                await event.perform(page)
                if event.may_open_picker and (opened := await take_over_picker(page)):
                    self._picker = opened

        self._load.is_worked_in = True
        if self._dialogs.waiting and event.kind in ("accept", "dismiss"):
            self.chromium.run(self._dialogs.answer(event.kind == "accept", event.text))
            self._save_recording()
        elif not self._dialogs.waiting and event.kind != "accept":
            self._on_page(lambda page: self._dialogs.unless_asked(work(page)))

    def saved_state(self) -> StorageState:
        return self.chromium.run(self._with_time_limit(self._context.storage_state()))

    def start_recording(self) -> None:
        async def work(page: Page) -> None:
            self._require_document(page)
            if not self._has_recorder:
                await self._context.expose_binding("citepackRecord", self._recorded)
                await self._context.add_init_script(recorder_script())
                self._has_recorder = True
            frames = [frame for tab in self._pages for frame in tab.frames]
            await asyncio.gather(*(frame.evaluate(recorder_script()) for frame in frames))
            self._recordings.make_room()
            self.recording = Recording(page.url, self.recording, page)

        self.stop_recording()
        self._on_page(work)

    def stop_recording(self) -> None:
        if self.recording and self.recording.is_on:
            with suppress(CitepackError):  # what was recorded outlives its page
                self._on_page(lambda page: page.evaluate("new Promise(requestAnimationFrame)"))
            self.recording.stop(*self._last_shown())
            self._recordings.keep(self.recording, self.redact_text)

    def clear_errors(self) -> None:
        self._load.has_cleared_errors |= bool(self._log.errors)
        self._log.errors.clear()
        self._log.unsaved.clear()

    def save_errors(self) -> None:
        fresh = []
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
        context.on("request", lambda request: self._load.requests.append(request))
        self._log.listen_to(context)
        await context.add_init_script(page_checks.HIDE_SCREENSHOT_RESIZE)
        if self.window:  # its input doesn't pass through `perform`
            await context.expose_binding("citepackWorkedIn", self._worked_in)
            await context.add_init_script(_REPORT_WORK)
        return context

    async def _visit(self, url: str, tree: TreeState | None) -> None:
        async def load(page: Page) -> None:
            # By way of a blank page: a `#hash` alone loads nothing, and a reload repeats a POST.
            await page.goto("about:blank", timeout=0)
            await forget_code(page, [*self._origins])
            self._load = PageLoad(tree, self._pages[:-1])
            self._log.begin_load(self._load.older_tabs)
            if self.recording:
                tab = self.recording.tab_number(page, url)
                self.recording.add(Action("goto", value=url, tab=tab))
            await page.goto(url, timeout=0)

        async with self._loading:
            await self._dialogs.answer(False)
            if not self._pages:
                await self._with_time_limit(self._context.new_page())
            self._page_error, page = None, self._pages[-1]
            self._headed_for[page] = url
            await self._with_time_limit(
                self._dialogs.unless_asked(load(page)), doing=self.redact_text(url)
            )
            with suppress(Error):  # a page that polls is never idle
                await page.wait_for_load_state("networkidle", timeout=_QUIET_SECONDS * 1000)

    async def _in_turn(self, screenshot: Callable[[Page], Awaitable[bytes]], page: Page) -> bytes:
        async with self._picturing:  # so that no screenshot comes between another's retries
            return await screenshot(page)

    def _on_page(self, work: Callable[[Page], Awaitable[Value]], wait: float = 0) -> Value:
        async def guarded() -> Value:
            if not self.has_page:
                raise self._no_page_error()
            if (dialog := self._dialogs.waiting) and not self.window:
                asked = (
                    f"The page is waiting for an answer to “{self.redact_text(dialog.message)}”."
                )
                raise CitepackError("dialog_open", asked)
            self._dialogs.waiting = None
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
                    self._closed(hung := self._pages[-1])
                    await asyncio.wait_for(hung.close(), self._seconds)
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

    def _no_page_error(self) -> CitepackError:
        if not self.is_alive:
            return CitepackError("browser_crashed", "The browser has crashed or was closed.")
        return self._page_error or InputError(
            "no_page", "No page is open.", hint="Open a URL first."
        )

    def _require_document(self, page: Page) -> None:
        """Reject a blank page and Chromium's error page, which would pass `noErrors`."""
        if not page.url.startswith("http"):
            raise InputError("no_page", "The browser shows no web page.", hint="Open a URL first.")

    def _url_of(self, page: Page) -> str:
        is_between = page.url.startswith(("about:", "chrome-error:"))
        return self._headed_for.get(page, page.url) if is_between else page.url

    def _last_shown(self) -> tuple[str, Page]:
        last = self._pages[-1] if self._pages else self._last_closed
        return self._url_of(last), last

    def _tabs(self) -> list[Page]:
        return [page for page in self._context.pages if page in self._pages]

    def _turn_to(self, page: Page) -> None:
        self._pages = [*(other for other in self._pages if other is not page), page]
        self._picker = None

    def _opened(self, page: Page) -> None:
        self._turn_to(page)
        page.on("close", self._closed)
        page.on("crash", self._crashed)
        page.on("framenavigated", self._navigated)
        page.on("request", partial(self._requested, page))
        page.on("popup", partial(self._popped_up, page))
        if not self.window:
            page.on("filechooser", self._wants_file)
        self._navigated(page.main_frame)

    def _requested(self, page: Page, request: Request) -> None:
        is_ours = self._loading.locked()  # its URL is known already, `#hash` and all
        if not is_ours and request.is_navigation_request() and request.frame is page.main_frame:
            self._headed_for[page] = request.url

    def _wants_file(self, chooser: FileChooser) -> None:
        self._picker = OpenPicker(chooser.element, Picker("file", ""))

    def _popped_up(self, opener: Page, page: Page) -> None:
        if self.recording:
            self.recording.note_popup(opener, page)

    def _navigated(self, frame: PageFrame) -> None:
        if frame.parent_frame is None:
            self._picker = None
            self._save_soon()
        if frame.url.startswith("http"):
            scheme, host, *_ = urlsplit(frame.url)
            self._origins.add(f"{scheme}://{host}")

    def _worked_in(self, source: dict[str, Any]) -> None:
        self._load.is_worked_in = True
        if source["page"] in self._pages:
            self._turn_to(source["page"])

    def _closed(self, page: Page) -> None:
        self._pages = [other for other in self._pages if other is not page]
        self._last_closed = page

    async def _crashed(self, page: Page) -> None:
        self._page_error = CitepackError("browser_crashed", "The page crashed in the browser.")
        self._closed(page)
        with suppress(Error):
            await page.close()

    async def _ask(self, dialog: Dialog) -> None:
        await self._dialogs.receive(dialog, is_loading=self._loading.locked())

    def _recorded(self, source: dict[str, Any], message: object) -> None:
        if self.recording:
            page = source["page"]
            tab = self.recording.tab_number(page, page.url)
            self.recording.receive(message, tab, in_frame=source["frame"] is not page.main_frame)
            self._save_soon()

    def _save_soon(self) -> None:
        if self._saving is None:
            self._saving = self.chromium.loop.call_later(_SAVE_AFTER_SECONDS, self._save)

    def _save(self) -> None:
        self._saving = None
        self._save_recording()
        self.save_errors()

    def _save_recording(self) -> None:
        """Save a recording that is still going, as if it ended here."""
        if self.recording and self.recording.is_on:
            self._recordings.keep(self.recording.so_far(*self._last_shown()), self.redact_text)
