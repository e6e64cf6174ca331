"""Stands in for Chromium's dropdown lists and calendars, which forwarded clicks can't reach."""

from contextlib import suppress

import msgspec
from playwright.async_api import ElementHandle, Error, Page

from citepack.core.text import well_formed
from citepack.workshop.input_events import Picker

# A `base-select` list is drawn in the page itself, where clicks do reach it.
_OPEN_FIELD = """() => {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  const isOpen = field?.matches(":is(select, input:not([type=file])):is(:open)");
  return isOpen && getComputedStyle(field).appearance !== "base-select" ? field : null;
}"""
_DESCRIBE = """field => JSON.stringify(field.localName === "select" ? {
  kind: "select",
  value: String(field.selectedIndex),
  options: [...field.options].filter(option => getComputedStyle(option).display !== "none")
    .map(one => [String(one.index), one.label.toWellFormed(), one.matches(":disabled")]),
} : { kind: field.type, value: field.value, min: field.min, max: field.max, step: field.step })"""
# Events that a script makes aren't recorded, so the recorder is told with one of its own.
_CHOOSE = """(field, value) => {
  const property = field.localName === "select" ? "selectedIndex" : "value", old = field[property];
  field[property] = value;
  if (field[property] === old) return;
  for (const name of ["citepackchoice", "input", "change"]) {
    field.dispatchEvent(new Event(name, { bubbles: true, composed: name !== "change" }));
  }
}"""
_ESCAPE = {"type": "rawKeyDown", "key": "Escape", "windowsVirtualKeyCode": 27}


class OpenPicker:
    def __init__(self, field: ElementHandle, shown: Picker) -> None:
        self._field, self.shown = field, shown

    async def choose(self, value: str) -> None:
        await self._field.evaluate(_CHOOSE, value)


async def take_over_picker(page: Page) -> OpenPicker | None:
    """If a picker is open, close it, and describe it so that the live view can offer its own."""
    for frame in page.frames:
        with suppress(Error):  # the frame has navigated, and its picker went with it
            if field := (await frame.evaluate_handle(_OPEN_FIELD)).as_element():
                shown = msgspec.json.decode(
                    well_formed(await field.evaluate(_DESCRIBE)), type=Picker
                )
                # Only the key's way down goes to the picker. The page would see it come up.
                session = await page.context.new_cdp_session(page)
                await session.send("Input.dispatchKeyEvent", _ESCAPE)
                await session.detach()
                if box := await field.bounding_box():
                    place = (box["x"], box["y"], box["width"], box["height"])
                    return OpenPicker(field, msgspec.structs.replace(shown, box=place))
    return None
