"""Types for the work browser's live view: a frame to show, and an input event to forward."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from playwright.async_api import Page

VIEWPORT = (1280, 800)


class Picker(Struct, frozen=True):
    """A field's open dropdown list, calendar or the like."""

    kind: str
    """`select`, or the input's type."""
    value: str
    options: tuple[tuple[str, str, bool], ...] = ()
    """Each option's value, its label, and whether it is disabled."""
    min: str = ""
    max: str = ""
    step: str = ""
    box: tuple[float, float, float, float] = (0, 0, 0, 0)
    """The field's x, y, width and height in the viewport."""


class Frame(Struct, frozen=True):
    jpeg: bytes | None
    dialog: str | None = None
    """The message of the dialog that the page is waiting on."""
    answer: str | None = None
    """What that dialog suggests, if it is a `prompt()`. Other dialogs take no text."""
    picker: Picker | None = None


class InputEvent(Struct, frozen=True):
    kind: Literal["click", "wheel", "key", "text", "accept", "dismiss", "choose"]
    x: float = 0
    y: float = 0
    """`x` and `y` are in viewport pixels."""
    text: str = ""
    """What is typed, answered or chosen, or a key as Playwright names it."""
    amount: float = 1
    """Which click of a series this is, or how far the wheel scrolls."""

    @property
    def may_open_picker(self) -> bool:
        return self.kind in ("click", "key") or self.text == " "

    async def perform(self, page: "Page") -> None:
        if self.kind == "key":
            return await page.keyboard.press(self.text)
        if self.kind == "text":
            typing = page.keyboard.type if len(self.text) == 1 else page.keyboard.insert_text
            return await typing(self.text)
        await page.mouse.move(self.x, self.y)
        if self.kind == "wheel":
            return await page.mouse.wheel(0, self.amount)
        await page.mouse.down(click_count=int(self.amount))
        return await page.mouse.up(click_count=int(self.amount))
