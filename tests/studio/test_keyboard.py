"""Every control of the core pages can be reached with Tab, shows the focus, and has a name."""

import pytest
from playwright.sync_api import expect

from tests.studio.keyboard import walk
from tests.studio.shop import ADD_KEY, FALL_BACK, REPLY, propose
from tests.studio.steps import ask, button, go, press

pytestmark = pytest.mark.slow


def test_tab_reaches_every_control_of_every_core_page(shop, page):
    shop.model.play(REPLY)
    ask(page)
    expect(button(page, "Exact prompt")).to_be_visible()
    expect(button(page, "Copy the pack")).to_be_visible()
    walk(page)
    whole = propose(shop.folder, "Carry a key", ADD_KEY, FALL_BACK)
    for path in (
        f"/review?id={whole.id}",
        f"/review?id={whole.handoffs[0].id}",
        "/knowledge",
        "/map?path=payments/retry.py&name=record",
    ):
        walk(go(page, path))


def test_the_focus_stays_on_the_page_when_its_button_is_redrawn(page):
    press(go(page, "/knowledge"), "New fact")
    expect(page.get_by_label("What the lines show")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "New fact")).to_be_focused()
    press(go(page, "/map"), "Show tests")
    expect(button(page, "Hide tests")).to_be_focused()
