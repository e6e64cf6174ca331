"""Keeps a browser from running old code, and tells whether a loaded page is still current."""

import asyncio
from collections.abc import Iterable
from urllib.parse import urlsplit

from playwright.async_api import APIRequestContext, Error, Page, Response

from citepack.assistant.records import TreeState

_VALIDATORS = ("etag", "last-modified")
_SELECTING_HEADERS = ("accept", "accept-encoding", "sec-fetch-dest")


class PageLoad:
    """One load of a URL, and what has happened in the browser since."""

    def __init__(self, tree: TreeState | None, older_tabs: Iterable[Page]) -> None:
        self.older_tabs = set(older_tabs)
        self.is_worked_in = False
        self._tree = tree
        self._files: dict[str, Response] = {}

    def note(self, response: Response) -> None:
        """Remember a file's version. An API's reply has an ETag too, but no date."""
        request, headers = response.request, response.headers
        is_code = request.resource_type in ("script", "stylesheet") and "etag" in headers
        if response.ok and request.method == "GET" and (is_code or "last-modified" in headers):
            self._files.setdefault(response.url, response)

    async def is_worth_keeping(self, page: Page, tree: TreeState | None) -> bool:
        """Whether `page` holds a person's work, done on the files that there are now."""
        has_work = self.is_worked_in and page not in self.older_tabs and page.url.startswith("http")
        if not has_work or not tree or tree != self._tree:
            return False
        # Build output is ignored by git, so only its server can say that it has changed.
        host = urlsplit(page.url).hostname
        own = [file for url, file in self._files.items() if urlsplit(url).hostname == host]
        return all(await asyncio.gather(*(_is_unchanged(page.request, file) for file in own)))


async def forget_code(page: Page, origins: Iterable[str]) -> None:
    """Drop the HTTP cache, and service workers with their caches. Logins are stored elsewhere."""
    session = await page.context.new_cdp_session(page)
    await session.send("Network.clearBrowserCache")
    for origin in origins:
        stores = {"origin": origin, "storageTypes": "service_workers,cache_storage"}
        await session.send("Storage.clearDataForOrigin", stores)
    await session.detach()


async def _is_unchanged(client: APIRequestContext, file: Response) -> bool:
    try:
        sent = await file.request.all_headers()
        headers = {name: sent[name] for name in _SELECTING_HEADERS if name in sent}
        now = await client.head(file.url, headers=headers)
        await now.dispose()
    except Error:
        return False
    return all(now.headers.get(name) == file.headers.get(name) for name in _VALIDATORS)
