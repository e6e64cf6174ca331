"""Each part of the Workshop page, in one studio on one project."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from citepack.operations.assistant.tasks import ListTasks, list_tasks
from citepack.workshop.operations.compare import StartComparison, start_comparison
from tests.assistant.shop import write_settings
from tests.assistant.stand_in import Calls, StandIn, Waits
from tests.studio.fixtures import ready
from tests.support import Folder
from tests.workshop.kit import eventually
from tests.workshop.pages import (
    COSTS_7,
    SETTINGS,
    a_task,
    choose,
    click_in_picture,
    panel,
    press,
    start_recording,
)
from tests.workshop.site import PASSWORD, RAISE_FEE, dead_url, raising_fee, serving

pytestmark = pytest.mark.slow


def test_controlling_recording_and_checking(world, part):
    page = part("browser")
    with dead_url() as dead:
        page.get_by_label("URL").fill(dead)
        press(page, "Open")
        expect(page.get_by_role("alert")).to_contain_text("can't be opened")
    page.get_by_label("URL").fill(f"{world.url}/login.html")
    press(page, "Open")
    start_recording(page)
    click_in_picture(page, 160, 50)
    page.keyboard.type("Mina")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Type a secret into #word")).to_be_visible()

    greeted = [{"kind": "text", "selector": "#who", "value": "Hello, Mina"}, {"kind": "noErrors"}]
    page.get_by_label("Conditions").fill(json.dumps(greeted))
    press(page, "Clear")
    expect(panel(page, "Browser errors")).to_contain_text("None.")
    press(page, "Check")
    expect(page.get_by_text("2 of 2 conditions passed.")).to_be_visible()
    press(page, "Draft for @playwright/test")
    with page.expect_download() as download:
        press(page, "Download")
    draft = Path(download.value.path()).read_text()
    assert '.fill("Mina")' in draft and "Hello, Mina" in draft and "tr0ub" not in draft
    press(page.get_by_role("dialog"), "Close")
    assert "tr0ub" not in world.studio.api.get("/api/workshop/checks").text


def test_failures_draft_a_request_and_send_nothing(world, part):
    opened = {"url": f"{world.url}/broken.html"}
    world.studio.api.post("/api/workshop/browser/open", json=opened).raise_for_status()
    sent, page = len(world.model.requests), part("failures")
    expect(panel(page, "HTTP error")).to_contain_text("3 times")
    expect(panel(page, "Page exception")).to_contain_text("return basket.lines.length")
    panel(page, "HTTP error").get_by_text("3 records").click()
    expect(panel(page, "HTTP error").get_by_text("/api/stock/7").last).to_be_visible()
    other = part("failures")
    press(panel(other, "Page exception"), "Draft a follow-up")
    other.wait_for_url("**/?task=*")
    assert "reading 'lines'" in ready(other).locator("textarea").first.input_value()
    assert len(world.model.requests) == sent


def test_building_and_running_a_recipe(world, part):
    page = part("recipes")
    page.get_by_label("Name", exact=True).fill("raise-fee")
    for title in ("Generate", "Read files", "Verify", "Human review"):
        press(page.get_by_role("group", name="Add a block"), title)
    reading = page.get_by_role("listitem", name="Read files")
    press(reading, "Move up")
    reading.get_by_label("Files").fill("shop/fees.py")
    reading.get_by_text("Evaluators", exact=True).click()
    choose(page, reading, "Evaluators to run", "has_fee")
    page.keyboard.press("Escape")
    page.get_by_label("What to change").fill(RAISE_FEE)
    page.get_by_label("Conditions").fill(COSTS_7)
    page.get_by_label("URL").fill(world.url)
    press(page, "Save")
    page.wait_for_url("**name=raise-fee")
    assert not (world.shop.root / "imported").exists()

    world.model.play(raising_fee())
    page = part("recipes&name=raise-fee")
    press(page, "Save and run")
    steps = [page.get_by_role("listitem", name=f"Step {number}") for number in (1, 2, 3, 4)]
    press(steps[0], "Approve this step")
    press(page, "Allow this text")
    expect(steps[0]).to_contain_text("has_fee · score 0.5")
    press(steps[1], "Approve this step")
    press(steps[2], "Approve this step")
    expect(steps[2]).to_contain_text("0 of 1 condition passed")
    expect(steps[3].get_by_role("button")).to_have_count(0)
    press(page, "Apply it…")
    press(page.get_by_role("dialog"), "Apply")
    expect(page.get_by_text("The proposal isn't applied")).to_have_count(0)
    press(steps[2], "Approve checking again")
    expect(steps[3].get_by_role("button")).to_have_text(["Approve this step", "Reject…"])


def test_impact_and_reuse_of_a_task(world, part):
    edit = {"op": "replace", "path": "shop/fees.py", "old": "5", "new": "7"}
    a_task(world, "Raise delivery_fee in shop/fees.py", {"answer": "Done.", "edits": [edit]})
    page = part("impact")
    page.get_by_label("Paths").fill("shop/absent.py")
    press(page, "Trace")
    expect(page.get_by_role("alert")).to_contain_text("not among the project's files")
    choose(page, page, "Or a task's changes", "Raise delivery_fee")
    expect(panel(page, "Tests to run")).to_contain_text("tests/test_fees.py:3")

    page = part("recipes")
    choose(page, page, "Finished task", "Raise delivery_fee")
    expect(page.get_by_label("What to change")).to_have_value("Raise delivery_fee in shop/fees.py")
    expect(page.get_by_role("listitem", name="Human review")).to_be_visible()


def test_comparing_two_implementations(world, part):
    def reply(request):
        if "cost 9" in request.text:
            return raising_fee(9)
        has_run = "exited with" in request.text
        return raising_fee(7) if has_run else Calls(("run_command", {"command": "ls"}))

    world.model.play(reply)
    page = part("compare")
    page.get_by_label("Request A").fill(RAISE_FEE)
    page.get_by_label("Request B").fill("Make delivery cost 9 in index.html")
    press(page, "Make two copies and ask")
    a, b = panel(page, "Side A"), panel(page, "Side B")
    press(a, "Allow once")
    for side in (a, b):
        press(side, "Apply in the copy…")
        press(page.get_by_role("dialog"), "Apply")
        expect(side.get_by_role("button", name="Turn into a proposal")).to_be_visible()
    assert "costs 5" in (world.shop.root / "index.html").read_text()

    view = world.studio.api.get("/api/workshop/compare/list").json()["comparisons"][0]
    with serving(view["sides"][0]["path"]) as first, serving(view["sides"][1]["path"]) as second:
        page.get_by_label("URL of A").fill(first)
        page.get_by_label("URL of B").fill(second)
        page.get_by_label("Conditions").fill(COSTS_7)
        press(page, "Check both")
        expect(a).to_contain_text("1 of 1 condition passed")
        expect(b).to_contain_text("0 of 1 condition passed")
        press(page, "Compare pixels")
        expect(page.get_by_alt_text("The difference")).to_be_visible()
    outdated = panel(page, "Conditions and pixels").get_by_text("the files changed since")
    expect(outdated).to_be_hidden()
    Folder(view["sides"][1]["path"]).write({"index.html": "Other"})
    expect(outdated).to_be_visible()
    expect(b).to_contain_text("the files changed since")

    press(a, "Start its studio")
    its_own = a.get_by_role("link", name="Open its studio").get_attribute("href")
    assert world.studio.token not in its_own
    with world.studio.client() as client:
        assert client.get(its_own).status_code == 200
    other = part(f"compare&id={view['id']}")
    press(panel(other, "Side A"), "Turn into a proposal")
    expect(other.get_by_text("Delivery costs 7").first).to_be_visible()
    assert "/review" in other.url


def test_a_task_that_nobody_watches_is_cancelled(world, part):
    world.model.play(Waits())
    world.home.write({SETTINGS: "[workshop]\nidle_timeout = 8\n"})
    page = part("compare")
    for label in ("Request A", "Request B"):
        page.get_by_label(label).fill(RAISE_FEE)
    press(page, "Make two copies and ask")
    expect(panel(page, "Side A")).to_contain_text("running")
    view = world.studio.api.get("/api/workshop/compare/list").json()["comparisons"][0]
    page.close()
    for side in view["sides"]:
        copy = Folder(side["path"]).project()
        eventually(
            lambda copy=copy: (
                [t.status for t in list_tasks(copy, ListTasks()).tasks] == ["cancelled"]
            )
        )


def test_a_task_in_a_copys_own_studio_is_cancelled_when_its_tab_goes(shop, launch, open_page):
    write_settings("[workshop]\nidle_timeout = 1\n")
    view = start_comparison(shop.project(), StartComparison(RAISE_FEE, RAISE_FEE))
    copy = Folder(view.sides[0].path)

    def statuses():
        return [task.status for task in list_tasks(copy.project(), ListTasks()).tasks]

    with StandIn() as model:
        model.play(Waits())
        page = open_page(launch(copy, env=model.environment()))
        page.get_by_label("Request", exact=True).fill(RAISE_FEE)
        press(page, "Ask")
        eventually(lambda: model.requests)
        page.wait_for_timeout(2_000)  # an open tab keeps it going past the limit
        assert statuses() == ["running"]
        page.close()
        eventually(lambda: statuses() == ["cancelled"])


def test_downloading_and_verifying_a_report(world, part, tmp_path):
    a_task(world, f"{RAISE_FEE}, for the report", raising_fee())
    page = part("report")
    press(page, "Download the ZIP")
    expect(page.get_by_role("alert")).to_contain_text("from 1 to 10 tasks")
    page.get_by_role("checkbox", name="for the report").click()
    with page.expect_download() as download:
        press(page, "Download the ZIP")
    download.value.save_as(path := tmp_path / "evidence.zip")
    label = page.get_by_text(re.compile("^Fingerprint")).inner_text()
    verifier = panel(page, "Verify a ZIP")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a ZIP…")
    chooser.value.set_files(path)
    expect(verifier).to_contain_text("members match the manifest")
    for typed, words in (("0" * 64, "doesn't match"), (label, "The fingerprint matches")):
        verifier.get_by_label("Its fingerprint").fill(typed)
        expect(verifier).to_contain_text(words)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("extra.txt", "x")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a ZIP…")
    chooser.value.set_files(path)
    expect(verifier).to_contain_text("added: extra.txt")


def test_a_watcher_suggests_only_once_it_is_on(world, part):
    sent, page = len(world.model.requests), part("watchers")
    for label, value in (("Name", "fees"), ("Which", "shop"), ("Request", "Update <b>docs</b>")):
        page.get_by_label(label).fill(value)
    press(page, "Add")
    expect(panel(page, "Watchers").locator(".badge")).to_have_text("off")
    press(page, "Switch on")
    expect(panel(page, "Watchers").locator(".badge")).to_have_text("on")
    world.shop.write({"shop/fees.py": "FEE = 8\n"})
    expect(panel(page, "Suggestions")).to_contain_text("Update <b>docs</b>")
    press(page, "Switch off")
    expect(panel(page, "Watchers").locator(".badge")).to_have_text("off")
    assert len(world.model.requests) == sent
