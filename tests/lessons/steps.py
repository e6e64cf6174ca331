"""What a person does on a notebook's page."""


def cell(page, id):
    return page.locator(f'[data-cell="{id}"]')


def press(place, name):
    place.get_by_role("button", name=name).click()


def type_in(page, id, code):
    cell(page, id).locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)


def paste(editor, text):
    """Chromium takes minutes to type what it pastes at once."""
    script = """(editor, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }"""
    editor.click()
    editor.evaluate(script, text)
