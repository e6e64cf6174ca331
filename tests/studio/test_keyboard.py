"""Every control of the core pages can be reached with Tab, shows the focus, and has a name."""

import pytest
from playwright.sync_api import expect

from tests.studio.shop import ADD_KEY, FALL_BACK, REPLY, propose
from tests.studio.steps import ask, button, go, press

pytestmark = pytest.mark.slow
WATCH_FOCUS = """() => {
    window.faults = [];
    document.activeElement.blur();
    const controls = "a[href], button:not(.entry), input, textarea, summary, [role=button]";
    window.unreached = new Set([...document.querySelectorAll(controls)].filter(
        (one) => one.checkVisibility({visibilityProperty: true})));
    addEventListener("keyup", () => {
        const one = document.activeElement;
        if (!unreached.delete(one)) return;
        const {top, bottom} = one.getBoundingClientRect();
        const fault = (what) => faults.push(`${what}: ${one.outerHTML.slice(0, 160)}`);
        if (bottom < 0 || top > innerHeight) fault("off screen");
        const isMarked = getComputedStyle(one).outlineStyle !== "none" || one.closest(".q-field");
        if (!isMarked) fault("unmarked");
        if (!(one.textContent.trim() || one.ariaLabel)) fault("unnamed");
    });
    return unreached.size;
}"""


def walk(page):
    for _ in range(2 * page.evaluate(WATCH_FOCUS) + 10):
        page.keyboard.press("Tab")
        if not page.evaluate("unreached.size"):
            break
    assert page.evaluate("[...faults, ...[...unreached].map((one) => one.outerHTML)]") == []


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
