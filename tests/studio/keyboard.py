"""Checks that Tab reaches every control of a page, and that each is marked and named."""

WATCH_FOCUS = """() => {
    window.faults = [];
    document.activeElement.blur();
    const controls = "a[href], button:not(.entry), input, textarea, summary, [role=button]";
    window.unreached = new Set([...document.querySelectorAll(controls)].filter(
        (one) => one.checkVisibility({visibilityProperty: true})
            && !one.matches('.die[tabindex="-1"]')));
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
        if page.locator(".cm-content:focus").count():
            page.keyboard.press("Escape")  # in a code editor, Tab alone indents
        page.keyboard.press("Tab")
        if not page.evaluate("unreached.size"):
            break
    faults = page.evaluate("[...faults, ...[...unreached].map((one) => one.outerHTML)]")
    assert not faults, faults
