"""Runs the user's Chromium through Playwright, on a thread of its own."""

import asyncio
import os
import sys
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar

from playwright.async_api import Browser, Error, Playwright, async_playwright

from citepack.core.errors import CitepackError, InputError
from citepack.core.processes import kill_group
from citepack.core.user_settings import WorkshopSettings
from citepack.workshop.browser_path import find_chromium

Value = TypeVar("Value")

_START_SECONDS = 90
_STOP_SECONDS = 10


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def cause_of(error: Error) -> str:
    """Return the first line of a Playwright error, without the method's name."""
    first = error.message.partition("\n")[0]
    method, _, rest = first.partition(": ")
    return (rest if rest and " " not in method else first).rstrip(".")


class Chromium:
    """One browser process. Its event loop keeps running, so no error of a page is missed."""

    browser: Browser

    def __init__(self, settings: WorkshopSettings, *, window: bool) -> None:
        program = find_chromium(settings)
        if window and not has_screen():
            raise InputError(
                "no_screen",
                "A browser window needs a screen, and there is none here.",
                hint="The Workshop page of `citepack studio` works without one.",
            )
        self._playwright: Playwright | None = None
        self.pid: int | None = None
        self._closing = Lock()
        self.loop = asyncio.new_event_loop()
        self._thread = Thread(target=self.loop.run_forever, name="chromium", daemon=True)
        self._thread.start()
        try:
            self.run(self._start(program, settings, window))
        except BaseException:
            self.close()
            raise

    def run(self, work: Coroutine[Any, Any, Value]) -> Value:
        if not self._thread.is_alive():
            work.close()
            raise CitepackError("browser_closed", "The browser has been closed.")
        future = asyncio.run_coroutine_threadsafe(work, self.loop)
        while True:
            try:
                return future.result(1)
            except TimeoutError:
                if future.done():
                    return future.result()
                if not self._thread.is_alive():
                    raise CitepackError("browser_closed", "The browser was closed.") from None

    def close(self) -> None:
        with self._closing:
            if not self._thread.is_alive():
                return
            try:
                self.run(self._stop())
            finally:
                self.loop.call_soon_threadsafe(self.loop.stop)
                self._thread.join()
                self.loop.close()

    async def _start(self, program: str, settings: WorkshopSettings, window: bool) -> None:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        self._playwright = await async_playwright().start()
        try:
            self.browser = await self._playwright.chromium.launch(
                executable_path=Path(program),
                headless=not window,
                chromium_sandbox=settings.browser_sandbox and not is_root,
                args=["--disable-quic", *([] if window else ["--disable-gpu"])],
                handle_sigint=False,  # Ctrl+C ends a recording, which must still be saved
                timeout=_START_SECONDS * 1000,
            )
            session = await self.browser.new_browser_cdp_session()
            listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        except Error as error:
            sandboxed = "sandbox" in error.message.lower().rpartition("[err]")[2]
            raise CitepackError(
                "browser_failed",
                f"{program} didn't start as a browser: {cause_of(error)}.",
                hint="Where Chromium's sandbox can't work, set `browser_sandbox = false` under "
                "[workshop]."
                if sandboxed
                else None,
            ) from error
        self.pid = next((one["id"] for one in listed if one["type"] == "browser"), None)

    async def _stop(self) -> None:
        if hasattr(self, "browser"):
            try:
                await asyncio.wait_for(self.browser.close(), _STOP_SECONDS)
            except (Error, TimeoutError):
                if self.pid:
                    kill_group(self.pid)
        if self._playwright:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._playwright.stop(), _STOP_SECONDS)
