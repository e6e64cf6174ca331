"""The notebook's page: running, stopping, and never losing what was typed."""

from itertools import count

import pytest
from playwright.sync_api import expect

from tests.lessons.learner import Learner, equals, lesson, offer_wheel, task
from tests.lessons.steps import cell, paste, press, type_in
from tests.studio.fixtures import network_cut, ready, running_studio, studio_page
from tests.studio.keyboard import walk
from tests.studio.steps import agree, go
from tests.support import Folder
from tests.workshop.kit import eventually

pytestmark = pytest.mark.slow
_numbers = count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("learning")).init()


@pytest.fixture(scope="module")
def studio(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        offer_wheel(tmp_path_factory.mktemp("wheels"), patch)
        with running_studio(folder) as running:
            patch.undo()
            yield running


@pytest.fixture
def page(chromium, studio):
    with studio_page(chromium, studio, None) as opened:
        yield opened


@pytest.fixture
def notebook(folder, page):
    """`notebook(*codes, sections=...)` opens a new lesson, and gives its learner."""

    def open_(*codes, sections=({"title": "Mine"},), **meta):
        id, learner = f"n{next(_numbers)}", Learner(folder)
        folder.write({f".citepack/lessons/{id}.yaml": lesson(*sections, id=id, **meta)})
        learner.start(f"team/{id}")
        for code in codes:
            learner.add(code)
        go(page, f"/learn/lesson?id=team/{id}")
        return learner

    return open_


def test_a_loop_shows_its_output_is_stopped_after_a_reload_and_stays_stopped(page, notebook):
    code = "import time\nn = 7\nprint('begun')\nwhile True:\n    time.sleep(0.1)"
    notebook(code, "print(n)", timeoutSeconds=600)
    loop, reader = cell(page, "cell_1"), cell(page, "cell_2")
    press(loop, "Run")
    expect(loop.locator(".cell-stdout")).to_have_text("begun")
    page.reload()
    expect(ready(page).locator(".cell-stdout")).to_have_text("begun")
    press(loop, "Stop")
    expect(loop).to_contain_text("You stopped the cell.")
    press(reader, "Run")
    expect(reader.locator(".cell-stdout")).to_have_text("7")
    expect(reader).to_contain_text("a cell above that didn't finish")


def test_after_an_error_only_a_missing_variable_is_refused(page, notebook):
    notebook("x = 5\n1 / 0\ny = 6", "print(x)", "print(y)")
    press(cell(page, "cell_1"), "Run")
    expect(cell(page, "cell_1")).to_contain_text("ZeroDivisionError")
    press(cell(page, "cell_2"), "Run")
    expect(cell(page, "cell_2").locator(".cell-stdout")).to_have_text("5")
    press(cell(page, "cell_3"), "Run")
    expect(cell(page, "cell_3")).to_contain_text("needs y from a cell above")
    expect(page.locator("#page")).not_to_contain_text("cell_1")
    cell(page, "cell_3").get_by_role("link", name="Go to that cell").press("Enter")
    expect(cell(page, "cell_1")).to_be_focused()


def test_a_failed_try_leaves_nothing_behind_and_hints_come_one_at_a_time(page, notebook):
    hints = ["First.", "Second.", "Third."]
    notebook(sections=[task("s", "pass", equals("total", 3), hints=hints, solution="total = 3")])
    exercise = cell(page, "s.exercise")
    type_in(page, "s.exercise", "extra = 3")
    page.keyboard.press("Shift+Enter")
    press(page, "Approve and run")
    expect(exercise).to_contain_text("doesn't set total")
    type_in(page, "s.exercise", "total = extra")
    page.keyboard.press("Shift+Enter")
    expect(exercise).to_contain_text("raised NameError")

    exercise.get_by_role("button", name="Hint: concept").dblclick(delay=300)
    expect(exercise).to_contain_text("First.")
    press(exercise, "Start over")
    expect(exercise.locator(".cm-content")).to_have_text("pass")
    press(page, "Undo")
    expect(exercise.locator(".cm-content")).to_have_text("total = extra")
    expect(exercise).not_to_contain_text("Second.")


def test_a_note_is_edited_and_is_deleted_only_when_confirmed(page, notebook):
    notebook()
    note, entry = cell(page, "cell_1"), page.get_by_label("Markdown")
    press(page, "Add a note")
    entry.fill("A first thought")
    press(page.get_by_role("dialog"), "Add")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(note, "Edit")
    expect(entry).to_have_value("A first thought")
    entry.fill("A better one")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(note, "Delete")
    press(page, "Cancel")
    expect(go(page, page.url).get_by_text("A better one")).to_be_visible()
    agree(page, "Delete")
    expect(note).to_have_count(0)


def test_an_oversized_cell_is_kept_never_run_and_stops_no_other(page, notebook):
    learner = notebook("print('earlier')", "")
    paste(cell(page, "cell_1").locator(".cm-content"), "# a long comment\n" * 70_000)
    type_in(page, "cell_2", "small = 1")
    eventually(lambda: learner.cell("cell_2").source == "small = 1", 90)
    expect(cell(go(page, page.url), "cell_1")).to_contain_text("Not saved. The cell is over")
    press(cell(page, "cell_1"), "Run")
    expect(page.get_by_role("dialog")).to_contain_text("over 200,000 characters")
    assert learner.cell("cell_1").run is None


def test_typing_that_a_network_cut_swallowed_is_saved_afterwards(page, notebook):
    learner = notebook("")
    type_in(page, "cell_1", "a")
    eventually(lambda: learner.cell("cell_1").source == "a", 90)
    page.evaluate("socket.io.engine.transport.ws.send = () => {}")  # not noticed yet
    page.keyboard.type(" = 1")
    page.evaluate("socket.io.engine.transport.ws.close()")
    with network_cut(page):
        page.keyboard.type("23")
    eventually(lambda: learner.cell("cell_1").source == "a = 123", 90)


def test_a_failed_install_says_why_and_can_be_tried_again(page, notebook):
    notebook("1", packages=["tinylib>=2"])
    press(page, "Install…")
    press(page.get_by_role("dialog"), "Install")
    failure = page.get_by_role("dialog", name="That didn't work")
    expect(failure).to_contain_text("couldn't install tinylib>=2")
    press(failure, "Close")
    expect(page.get_by_role("button", name="Install…")).to_be_visible()

    press(page, "Add a package")
    for names in ("tinylob", "tinylib, json"):
        page.get_by_label("Names").fill(names)
        press(page, "Check")
        press(page.get_by_role("dialog", name="Install packages?"), "Install")
        if names == "tinylob":
            press(failure, "Close")
            expect(page.get_by_label("Names")).to_have_value("tinylob")
    expect(page.get_by_text("The packages are ready.")).to_be_visible()


def test_the_pages_work_by_keyboard_alone(page, notebook):
    hinted = [task(id, "pass", equals("x", 1), hints=["First.", "Second."]) for id in "ab"]
    quiz = {"question": "?", "choices": ["yes", "no"], "answer": "yes"}
    notebook("1", sections=[*hinted, {"id": "q", "quiz": quiz, "predict": {"code": "1"}}])
    walk(page)
    cell(page, "a.exercise").get_by_role("button", name="Hint: concept").press("Enter")
    expect(cell(page, "a.exercise").get_by_role("button", name="Hint: structure")).to_be_focused()
    walk(go(page, "/learn"))
    page.get_by_role("button", name="Set up a tutor").press("Enter")
    expect(page.get_by_role("dialog", name="Choose a model")).to_be_visible()
