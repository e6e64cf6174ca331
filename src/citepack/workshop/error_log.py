"""Collects a browser's console errors, exceptions and failed requests."""

from collections import deque
from collections.abc import Callable, Collection

from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Page,
    Request,
    Response,
    WebError,
)

from citepack.core.identity import new_id, now
from citepack.workshop.conditions import MAX_ERRORS, BrowserError, ErrorKind
from citepack.workshop.page_load import tab_of

_LONGEST = 4_000


class ErrorLog:
    """The last errors of every page and frame."""

    def __init__(
        self,
        redact_text: Callable[[str], str],
        page_url: Callable[[], str],
        changed: Callable[[], None],
    ) -> None:
        self.errors: deque[BrowserError] = deque(maxlen=MAX_ERRORS)
        """Those since the last load, which `noErrors` judges."""
        self.unsaved: deque[BrowserError] = deque(maxlen=MAX_ERRORS)
        self._redact, self._page_url, self._changed = redact_text, page_url, changed
        self._older_tabs: Collection[Page] = ()

    def begin_load(self, older_tabs: Collection[Page]) -> None:
        """Start counting anew. Tabs that still run an earlier load are logged, but not counted."""
        self.errors.clear()
        self._older_tabs = older_tabs

    def listen_to(self, context: BrowserContext) -> None:
        context.on("console", self._console)
        context.on("weberror", self._exception)
        context.on("requestfailed", self._failed)
        context.on("response", self._response)

    def _console(self, message: ConsoleMessage) -> None:
        # Chromium repeats each failed request on the console, and adds its own for a favicon.
        repeated = message.text.startswith("Failed to load resource") and not message.args
        if message.type in ("error", "assert") and not repeated:
            where = message.location
            place = f"{where['url']}:{where['lineNumber'] + 1}" if where.get("url") else ""
            self._add(message.page, "console_error", message.text, place)

    def _exception(self, thrown: WebError) -> None:
        error = thrown.error
        frames = [line.strip() for line in (error.stack or "").split("\n") if line[:4] == "    "]
        text = ": ".join(filter(None, [error.name, error.message]))
        self._add(thrown.page, "page_exception", text, "\n".join(frames))

    def _failed(self, request: Request) -> None:
        if request.failure != "net::ERR_ABORTED":  # the page cancelled it, as when navigating
            text = f"{request.method} {request.url}: {request.failure}"
            self._add(tab_of(request), "failed_request", text)

    def _response(self, response: Response) -> None:
        if response.status >= 400:
            status = f"{response.status} {response.status_text}".strip()
            text = f"{response.request.method} {response.url}: HTTP {status}"
            self._add(tab_of(response.request), "http_error", text)

    def _add(self, tab: Page | None, kind: ErrorKind, text: str, place: str = "") -> None:
        text, page, place = (
            self._redact(words[: 4 * _LONGEST])[:_LONGEST]
            for words in (
                text,
                tab.url if tab and tab.url.startswith("http") else self._page_url(),
                place,
            )
        )
        error = BrowserError(new_id("error"), now(), kind, text, page, place)
        if tab not in self._older_tabs:
            self.errors.append(error)
        self.unsaved.append(error)
        self._changed()
