"""Checks conditions on a Playwright page, and takes screenshots of it."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec
from playwright.async_api import Error, FloatRect, Page
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from citepack.core.text import well_formed
from citepack.workshop.chromium import cause_of
from citepack.workshop.conditions import (
    BrowserError,
    Condition,
    ConditionResult,
    ElementState,
    judge,
)
from citepack.workshop.pixels import TALLEST, WIDEST

_PAUSE_SECONDS = 0.1
_VIEWPORT_MILLISECONDS, _WHOLE_PAGE_MILLISECONDS = 2_000, 6_000
_STATE_OF, _COVER_OF = (
    Path(__file__).with_name(name).read_text("utf-8")
    for name in ("element_state.js", "element_cover.js")
)
_READ_ELEMENT = f"(elements, wantsText) => ({_STATE_OF})(elements, wantsText, {_COVER_OF})"
# Chromium shrinks the window to one pixel for a whole-page screenshot, and scripts react to that.
HIDE_SCREENSHOT_RESIZE = """addEventListener("resize", event => {
  if (innerWidth <= 1 && innerHeight <= 1) event.stopImmediatePropagation() }, true)"""
_STATUS = "performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0"


async def check_page(
    page: Page, conditions: Sequence[Condition], errors: Sequence[BrowserError], wait: float
) -> list[ConditionResult]:
    """Poll the page until all conditions pass at the same time, or `wait` runs out."""
    deadline = time.monotonic() + wait
    while True:
        states = await asyncio.gather(*(_element_state(page, one) for one in conditions))
        results = [
            judge(condition, seen or ElementState(0), page.url, errors)
            for condition, seen in zip(conditions, states, strict=True)
        ]
        # Waiting fixes neither a browser error nor an invalid selector.
        open_to_change = any(
            not result.passed and result.kind != "noErrors" and not (seen and seen.fault)
            for result, seen in zip(results, states, strict=True)
        )
        if None not in states and (not open_to_change or time.monotonic() >= deadline):
            return results
        await asyncio.sleep(_PAUSE_SECONDS)


async def http_status(page: Page) -> int:
    return int(await page.evaluate(_STATUS))


async def take_screenshot(page: Page) -> bytes:
    clip: FloatRect = {"x": 0, "y": 0, "width": WIDEST, "height": TALLEST}
    whole_page = partial(page.screenshot, full_page=True, clip=clip)
    return await _retry_screenshot(whole_page, _WHOLE_PAGE_MILLISECONDS)


async def viewport_screenshot(page: Page) -> bytes:
    """Capture the viewport as a JPEG, with the caret visible."""
    return await _retry_screenshot(
        partial(page.screenshot, type="jpeg", quality=80, caret="initial"), _VIEWPORT_MILLISECONDS
    )


async def _retry_screenshot(
    screenshot: Callable[..., Awaitable[bytes]], milliseconds: float
) -> bytes:
    """Retry a screenshot, since Chromium never answers one that a navigation interrupted.

    Only Playwright's own time-out frees its queue of screenshots. The caller's limit ends this.
    One that timed out may still be going on and garble the next, which is therefore discarded.
    """
    may_overlap = False
    while True:
        try:
            picture = await screenshot(timeout=milliseconds)
            if not may_overlap:
                return picture
            may_overlap = False
        except PlaywrightTimeoutError:
            milliseconds *= 1.5
            may_overlap = True
        except Error as error:
            if "Not attached to an active page" not in error.message:
                raise
            await asyncio.sleep(_PAUSE_SECONDS)


async def _element_state(page: Page, condition: Condition) -> ElementState | None:
    """Read the state of a condition's element. Return None while the page is navigating."""
    if condition.selector is None:
        return ElementState(0)
    try:
        seen = await page.locator(condition.selector).evaluate_all(
            _READ_ELEMENT, condition.kind == "text"
        )
    except Error as error:
        if "context was destroyed" in error.message:
            return None
        if page.is_closed() or "selector" not in error.message.lower():
            raise
        return ElementState(0, fault=cause_of(error))
    return msgspec.json.decode(well_formed(json.dumps(seen, ensure_ascii=False)), type=ElementState)
