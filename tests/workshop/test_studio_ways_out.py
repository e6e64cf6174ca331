"""No part of the Workshop page is a dead end, loses typing, or needs a mouse."""

import json
import sys
import zipfile
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from citepack.workshop.recipes import AnalyseBlock, ReviewBlock
from tests.assistant.stand_in import Calls, StandIn, Waits
from tests.assistant.test_tools import SERVER
from tests.studio.fixtures import ready
from tests.studio.keyboard import walk
from tests.workshop.kit import eventually, started
from tests.workshop.pages import SETTINGS, choose, panel, press, tab_to, turn_to
from tests.workshop.site import RAISE_FEE, raising_fee

pytestmark = pytest.mark.slow


def recipe(note):
    return json.dumps({"version": 1, "blocks": [{"kind": "review", "note": note}]})


def test_an_unsaved_recipe_is_kept_and_a_renamed_one_moves(world, part):
    folder = world.shop.root / ".citepack/recipes"
    world.shop.write({f".citepack/recipes/{name}.json": recipe(name) for name in ("old", "taken")})
    world.shop.write({".citepack/recipes/torn.json": "{"})
    page = part("recipes&name=old")
    expect(page.get_by_text("unsaved changes")).to_be_hidden()
    page.get_by_label("Name", exact=True).fill("taken")
    press(page.get_by_role("group", name="Add a block"), "Analyse")
    page.get_by_label("What to ask").fill("Why?")
    asking = page.get_by_role("listitem", name="Analyse")
    press(asking, "Remove")
    press(page, "Undo")
    expect(page.get_by_label("What to ask")).to_have_value("Why?")
    press(asking, "Move up")
    expect(asking.locator(".block-number")).to_have_text("1")
    turn_to(page, "New")
    turn_to(page, "Recipes")
    with page.expect_navigation():
        page.get_by_role("link", name="unsaved changes").click()
    turn_to(ready(page), "Watchers")
    turn_to(page, "Recipes")
    expect(page.locator(".blocks h3")).to_have_text(["Analyse", "Human review"])
    expect(page.get_by_label("What to ask")).to_have_value("Why?")

    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("button", name="Replace it")).to_be_visible()
    press(page.get_by_role("dialog"), "Close")
    page.get_by_label("Name", exact=True).fill("new")
    world.shop.write({".citepack/recipes/old.json": recipe("A colleague's")})
    press(page, "Save")
    press(page, "Save mine over it")
    page.wait_for_url("**name=new")
    expect(ready(page).get_by_text("unsaved changes")).to_be_hidden()
    with page.expect_navigation():
        page.get_by_role("link", name="torn").click()
    press(page, "Delete")
    with page.expect_navigation():
        press(page.get_by_role("dialog"), "Delete")
    assert sorted(path.stem for path in folder.iterdir()) == ["new", "taken"]


def test_a_side_is_clarified_and_its_task_goes_into_a_zip(world, part):
    world.model.play(raising_fee())
    page = part("compare")
    page.get_by_label("Request A").fill(RAISE_FEE)
    page.get_by_label("Request B").fill("make it better")
    press(page, "Make two copies and ask")
    side = panel(page, "Side B")
    expect(side.get_by_role("listitem").first).to_contain_text("?")
    side.get_by_label("Your answer").fill(RAISE_FEE)
    press(side, "Answer and ask again")
    expect(page.get_by_role("button", name="Apply in the copy…")).to_have_count(2)
    turn_to(page, "Evidence ZIP")
    with page.expect_download() as download:
        press(page, "Download the ZIP")
    with zipfile.ZipFile(download.value.path()) as archive:
        tasks = json.loads(archive.read("report.json"))["tasks"]
    assert {task["side"] for task in tasks if task["status"] == "finished"} == {"a", "b"}


def test_time_and_mcp_watchers_suggest_and_a_misspelt_one_says_so(world, part):
    command, arguments = json.dumps(sys.executable), json.dumps([str(SERVER), str(world.home.root)])
    server = f"[mcp_servers.tracker]\ncommand = {command}\nargs = {arguments}\n"
    world.home.write({SETTINGS: server})
    page = part("watchers")
    rows = panel(page, "Watchers").locator(".item")
    soon = (datetime.now() + timedelta(seconds=5)).isoformat(timespec="seconds")
    for name, when, target in (
        ("typo", "A file changes", "shop/fess.py"),
        ("soon", "A time comes", soon),
        ("ticket", "An MCP tool", "mcp_tracker_ticket"),
        ("stray", "An MCP tool", "mcp_traker_ticket"),
    ):
        choose(page, page, "When", when)
        for label, value in (("Name", name), ("Which", target), ("Request", f"See to {name}")):
            page.get_by_label(label).fill(value)
        press(page, "Add")
        expect(page.get_by_label("Name")).to_have_value("")
    press(page, "Switch on")
    expect(rows.locator(".badge")).to_have_text(
        ["nothing to watch", "done", "on", "nothing to watch"]
    )
    expect(rows.first).to_contain_text("Did you mean shop/fees.py?")
    expect(panel(page, "Suggestions")).to_contain_text("See to soon")

    world.model.play(Calls(("mcp_tracker_ticket", {"number": 7})), raising_fee())
    asking = part("watchers")
    asking.goto("/")
    ready(asking).get_by_label("Request", exact=True).fill(RAISE_FEE)
    press(asking, "Ask")
    press(asking, "Allow once")
    expect(panel(page, "Suggestions")).to_contain_text("ticket: mcp_tracker_ticket completed.")
    press(page, "Remove typo")
    expect(rows).to_have_count(3)
    press(page, "Undo")
    expect(rows).to_have_count(4)
    press(page, "Switch off")


def test_from_a_recipe_to_its_rejection_by_keyboard_alone(world, part):
    def enter(name, role="button"):
        tab_to(page, page.get_by_role(role, name=name, exact=True).last)
        page.keyboard.press("Enter")

    def type_into(label, words):
        tab_to(page, page.get_by_label(label).last)
        page.keyboard.insert_text(words)

    page = part("browser")
    type_into("URL", f"{world.url}/booking.html")
    page.keyboard.press("Enter")
    expect(page.locator(".live > img[src]")).to_be_visible()
    tab_to(page, page.get_by_label("The work browser"))
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_label("The page's options")).to_be_focused()
    for key in ("ArrowDown", "Enter", "Shift+Escape"):
        page.keyboard.press(key)
    expect(page.get_by_text("Shift+Esc takes the keyboard back")).to_be_focused()
    booked = json.dumps([{"kind": "text", "selector": "#booked", "value": "Suite"}])
    type_into("Conditions", booked)
    enter("Check")
    expect(page.get_by_text("1 of 1 condition passed.")).to_be_visible()
    enter("Enlarge: The screenshot")
    expect(page.get_by_role("dialog").get_by_role("button")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    with page.expect_navigation():
        enter("Recipes", "link")
    type_into("Name", "by-keys")
    for title, label, words in (
        ("Human review", "What to look", "Fine?"),
        ("Verify", "Conditions", booked),
    ):
        enter(title)
        expect(page.get_by_label(label)).to_be_focused()
        page.keyboard.insert_text(words)
    enter("Move up")
    expect(page.locator(".blocks h3")).to_have_text(["Verify", "Human review"])
    expect(page.get_by_role("button", name="Move up").first).to_be_focused()
    enter("Save and run")
    enter("Approve this step")
    enter("Reject…")
    expect(page.get_by_label("Why?")).to_be_focused()
    page.keyboard.insert_text("Too dear")
    enter("Reject")
    expect(page.get_by_role("listitem", name="Step 2")).to_contain_text("rejected it: Too dear")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)

    for title in ("Impact", "Compare", "Failures", "Report", "Watchers"):
        with page.expect_navigation():
            enter(title, "link")
        walk(ready(page))


def test_a_step_that_a_restart_cut_short_can_be_tried_again(shop, project, launch, open_page):
    run = started(project, AnalyseBlock(RAISE_FEE), ReviewBlock())
    address = f"/workshop?part=recipes&run={run.id}"
    with StandIn() as model:
        model.play(Waits())
        studio = launch(shop, env=model.environment())
        page = open_page(studio, address)
        press(page, "Approve this step")
        eventually(lambda: model.requests)
        page.close()
        studio.process.kill()
        model.play("The fee is 5.")
        page = open_page(launch(shop, env=model.environment()), address)
        first = page.get_by_role("listitem", name="Step 1")
        expect(first).to_contain_text("was interrupted")
        press(first, "Approve another try")
        expect(first).to_contain_text("The fee is 5.")
