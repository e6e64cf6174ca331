import re

import nbformat
import pytest
from playwright.sync_api import expect

from citepack.lessons.catalog import SHIPPED
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.tutor_prompt import learning_spec
from tests.assistant.stand_in import Calls, StandIn
from tests.lessons.learner import lesson, offer_wheel, task
from tests.lessons.steps import cell, press, type_in
from tests.studio.fixtures import ready, running_studio, studio_page
from tests.studio.steps import go

pytestmark = pytest.mark.slow


def test_a_lesson_is_completed_with_no_provider_and_survives_a_restart(repo, chromium):
    file = SHIPPED / "python-basics/1-values.yaml"
    exercises = [c for c in read_lesson("", file.read_bytes()).lesson.cells if c.exercise]
    with running_studio(repo) as studio, studio_page(chromium, studio, "/learn") as page:
        assert len(studio.api.get("/api/curriculum/learning-spec").json()["steps"]) == 9
        assert studio.api.get("/api/curriculum/list?folders=/").status_code == 422
        page.get_by_role("textbox", name="Goal").fill("python and cobol in two days")
        page.keyboard.press("Enter")
        expect(page.get_by_text("No lesson teaches “cobol”.")).to_be_visible()
        page.get_by_role("link", name="Begin").click()
        page.wait_for_url("**/learn/lesson?*")
        ready(page)

        cell(page, "division.predict").get_by_label("Your prediction").fill("-4 1")
        page.keyboard.press("Enter")
        expect(cell(page, "division.predict")).to_contain_text("Just as you predicted.")
        fill = cell(page, "division.exercise")
        for left, operator in ((1, "//"), (0, "/")):
            fill.locator(".cm-blank").first.click()
            page.keyboard.type(operator)
            expect(fill.locator(".cm-blank")).to_have_count(left)
        page.keyboard.press("Shift+Enter")
        expect(fill.locator(".cell-comparison")).to_contain_text("6 min 6.25 s")
        press(fill, "Hint: concept")
        expect(fill).to_contain_text("how many whole minutes")

        for one in exercises:
            type_in(page, one.id, one.exercise.solution)
            press(cell(page, one.id), "Run and check")
            expect(cell(page, one.id)).to_have_attribute("data-state", "passed")
        cell(page, "parsing.quiz").get_by_role("button", name="'ada'", exact=True).click()
        expect(page.get_by_text("Lesson mastered.")).to_be_visible()
        with page.expect_download() as download:
            press(page, "Export .ipynb")
        outputs = [
            c.outputs for c in nbformat.read(download.value.path(), 4).cells if "outputs" in c
        ]
        assert outputs[2][0].text == "6 min 15 s\n"

        type_in(page, "parsing.example", "typed = 'and never run'")
        expect(cell(page, "parsing.example")).to_contain_text("changed since it ran")

        page.goto("/learn/lesson")
        expect(ready(page).get_by_role("region", name="Progress")).to_contain_text("4 of 4 passed")
        expect(cell(page, "parsing.example")).to_contain_text("and never run")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    resumed = repo.cli("learn", "start").out
    assert "mastered, 4 of 4 passed" in resumed and "and never run" in resumed


def test_a_path_is_followed_ticked_and_still_there_after_a_restart(repo, chromium):
    quiz = {"id": "q", "quiz": {"question": "?", "choices": ["yes", "no"], "answer": "yes"}}
    titles = {"first": "Zebra stripes", "aside": "Something else", "last": "Zebra herds"}
    for order, (id, title) in enumerate(titles.items()):
        repo.write({f".citepack/lessons/{id}.yaml": lesson(quiz, id=id, title=title, order=order)})
    with running_studio(repo) as studio, studio_page(chromium, studio, "/learn") as page:
        page.get_by_role("textbox", name="Goal").fill("zebra")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Begin").press("Enter")
        press(cell(page, "q.quiz"), "yes")
        expect(page.get_by_role("link", name="Next:")).to_have_text("Next: Zebra herds")
        expect(go(page, "/learn").get_by_role("log").locator(".lesson-mark.done")).to_have_count(1)

    with running_studio(repo) as studio, studio_page(chromium, studio, "/learn") as page:
        expect(page.get_by_text("1 lesson to do")).to_be_visible()
        page.get_by_role("link", name="Go on").click()
        press(cell(page, "q.quiz"), "yes")
        expect(page.get_by_text("That completes your path “zebra”.")).to_be_visible()
        press(go(page, "/learn"), "Remove")
        press(page.get_by_role("dialog"), "Remove")
        expect(page.get_by_role("heading", name="Your path")).to_have_count(0)


def test_a_teams_lesson_asks_first_and_its_text_stays_text(
    repo, launch, open_page, tmp_path, monkeypatch
):
    offer_wheel(tmp_path / "wheels", monkeypatch)
    markup = "<img src=x onerror=alert(1)>"
    html = f"import tinylib\nfrom IPython.display import HTML\nprint('{markup}')\nHTML('{markup}')"
    sections = (
        {"id": "s", "title": markup, "explanation": markup, "cites": "a.py:1", "snippet": html},
        task("own", "pass", "Judge it."),
    )
    text = lesson(*sections, title=markup, packages=["tinylib"])
    repo.commit({"a.py": "limit = 1\n", ".citepack/lessons/one.yaml": text})
    repo.write({"a.py": "limit = 2\n"})
    page = open_page(launch(repo), "/learn/lesson?id=team/one")
    expect(cell(page, "s.source")).to_contain_text(re.compile("is stale.*limit = 2"))

    press(cell(page, "s.example"), "Run")
    press(page.get_by_role("dialog"), "Install")
    expect(page.get_by_role("dialog", name="Run this code?")).to_contain_text("import tinylib")
    press(page, "Approve and run")
    expect(cell(page, "s.example").locator(".cell-stdout")).to_have_text(markup)
    expect(page.locator("main img")).to_have_count(0)
    press(cell(page, "own.exercise"), "I have checked it myself")
    expect(page.get_by_text("Lesson reviewed.")).to_be_visible()


def test_the_tutor_shows_what_was_done_before_what_was_said(repo, launch, open_page):
    written = {"goal": "python frozenset", "yaml": learning_spec().example}
    answer = {
        "action": "update",
        "cell": "difference.exercise",
        "content": "down = wanted - running",
    }
    script = [
        Calls(("write-curriculum-yaml", written), ("cell-call", {"cell": "difference.example"})),
        Calls(("write-cell", answer)),
        "Here is your lesson.",
    ]
    with StandIn(script) as model:
        page = open_page(launch(repo, env=model.environment()), "/learn")
        page.get_by_role("textbox", name="Goal").fill("python frozenset")
        press(page, "Ask the tutor")
        press(page, "Allow once")
        order = "Made: 5.*Ran: 1.*Passed: 0.*Waiting for you: 1.*Proposal.*Here is your lesson"
        expect(page.get_by_role("log")).to_contain_text(re.compile(order))
    expect(page.get_by_text("3 tool calls")).to_be_visible()
    expect(page.get_by_text("write-cell")).to_be_hidden()

    page.get_by_role("link", name="Open").click()
    page.wait_for_url("**/learn/lesson?*")
    expect(ready(page).get_by_text("1 change waiting for you")).to_be_visible()
    exercise = cell(page, "difference.exercise")
    press(exercise, "Accept")
    expect(exercise.locator(".cm-content")).to_have_text(answer["content"])
    press(exercise, "Run and check")
    press(page, "Approve and run")
    expect(page.get_by_role("region", name="Progress")).to_contain_text(re.compile("1 of 2 .*15%"))
