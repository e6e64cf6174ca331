"""Keeps a browser from running old code, and proves that a loaded page is still current."""

import asyncio
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from playwright.async_api import APIRequestContext, Error, Page, Request

from citepack.assistant.records import TreeState

_MAX_REQUESTS = 5_000
_AT_ONCE = 4  # Python's http.server queues five connections
_NOT_COMPARED = ("ping", "eventsource", "media")  # a beacon's reply is unread; streams don't end
_ABORTED = "net::ERR_ABORTED"
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_UNSENT_HEADERS = (":", "cookie", "if-", "host", "connection")


class PageLoad:
    """One load of a URL, and what has happened in the browser since."""

    def __init__(self, tree: TreeState | None, older_tabs: Iterable[Page]) -> None:
        self.older_tabs = set(older_tabs)
        self.is_worked_in = False
        self.has_cleared_errors = False
        self.requests: deque[Request] = deque(maxlen=_MAX_REQUESTS)
        self._tree = tree

    async def doubt(self, page: Page, tree: TreeState | None, seconds: float) -> str | None:
        """Say why `page` may not be what today's code makes, or None if all that it loaded is."""
        if not tree or tree != self._tree:
            return "the project's files have changed" if tree else "the files can't be compared"
        if self.has_cleared_errors:
            return "its errors were cleared"
        requests = self._requests_of(page)
        if page in self.older_tabs or not requests or not page.url.startswith("http"):
            return "what this tab loaded isn't known"
        for request in requests:
            if request.method != "GET":
                return f"{request.method} {request.url} can't be repeated to compare its reply"
        turns = asyncio.Semaphore(_AT_ONCE)

        async def is_same(request: Request) -> bool:
            async with turns:
                return await _has_same_reply(page.request, request)

        try:
            same = await asyncio.wait_for(asyncio.gather(*map(is_same, requests)), seconds)
        except TimeoutError:
            return f"what it loaded couldn't be compared within {seconds:g} seconds"
        return None if all(same) else f"{requests[same.index(False)].url} answers differently now"

    def _requests_of(self, page: Page) -> list[Request]:
        """List the request for the tab's document, and those since. Empty if it isn't known."""
        found: list[Request] = []
        for request in reversed(self.requests):
            tab = tab_of(request)
            if tab in (page, None) and _shapes_page(request):
                found.append(request)
                if tab and request.is_navigation_request() and request.frame is page.main_frame:
                    return found[::-1]
        return []


def tab_of(request: Request) -> Page | None:
    with suppress(Error):  # a service worker's request has none
        return request.frame.page
    return None


async def forget_code(page: Page, origins: Iterable[str]) -> None:
    """Drop the HTTP cache, and service workers with their caches. Logins are stored elsewhere."""
    session = await page.context.new_cdp_session(page)
    await session.send("Network.clearBrowserCache")
    for origin in origins:
        stores = {"origin": origin, "storageTypes": "service_workers,cache_storage"}
        await session.send("Storage.clearDataForOrigin", stores)
    await session.detach()


def _shapes_page(request: Request) -> bool:
    is_download = request.is_navigation_request() and request.failure == _ABORTED
    is_skipped = is_download or request.redirected_to or request.resource_type in _NOT_COMPARED
    return request.url.startswith("http") and not is_skipped


async def _has_same_reply(client: APIRequestContext, request: Request) -> bool:
    """Ask again and compare the bytes. Dates and ETags may be absent, coarse or fixed."""
    then = await request.response()
    if then is None and request.failure == _ABORTED:  # the page no longer wanted it
        return True
    sent = await request.all_headers()
    headers = {name: sent[name] for name in sent if not name.startswith(_UNSENT_HEADERS)}
    try:
        now = await client.get(request.url, headers=headers)
    except Error:
        return then is None
    try:
        if then is None or then.status >= 400 or now.status not in (200, 206):
            return then is not None and then.status == now.status
        return await then.body() in _as_reported(await now.body())
    except Error:  # the browser no longer holds it
        return False
    finally:
        await now.dispose()


def _as_reported(body: bytes) -> list[bytes]:
    """Chromium reports text in UTF-8 with no BOM, and reads an unlabelled file as Windows-1252."""
    unlabelled = body.decode("latin-1").translate(_WINDOWS_1252)
    return [body, body.removeprefix(b"\xef\xbb\xbf"), unlabelled.encode()]
