"""The Browser tab: its live picture, its window, and what it keeps."""

import json
import re

import msgspec
import pytest
from playwright.sync_api import expect

from tests.studio.fixtures import studio_page
from tests.workshop.kit import eventually, xdotool
from tests.workshop.pages import (
    COSTS_7,
    click_in_picture,
    open_url,
    panel,
    press,
    start_recording,
    turn_to,
)
from tests.workshop.site import PASSWORD, shows, visible
from tests.workshop.test_verdicts import CACHE_FIRST, INSTALL, PRICED, price

pytestmark = pytest.mark.slow


def showing(selector, value):
    return json.dumps([{"kind": "text", "selector": selector, "value": value}])


def test_a_check_outlives_its_tab_goes_stale_and_judges_the_new_files(world, part):
    page = part("browser")
    open_url(page, f"{world.url}/#top")
    page.get_by_label("Conditions").fill(COSTS_7)
    press(page, "Check")
    expect(page.get_by_text("0 of 1 condition passed.")).to_be_visible()
    page.get_by_label("Conditions").fill(unchecked := showing("#fee", "costs 8"))
    turn_to(page, "Impact")
    turn_to(page, "Browser")
    expect(page.get_by_label("Conditions")).to_have_value(unchecked)
    expect(page.get_by_text("0 of 1 condition passed.")).to_be_visible()
    expect(page.get_by_text("the files changed since")).to_be_hidden()

    world.shop.write({"index.html": "<p id=fee>Delivery costs 8</p>"})
    expect(page.get_by_text("the files changed since")).to_be_visible()
    press(page, "Check")
    expect(page.get_by_text("1 of 1 condition passed.")).to_be_visible()
    expect(page.get_by_text("the files changed since")).to_be_hidden()
    world.shop.write({"index.html": "<script>console.error('Seen at once')</script>"})
    press(page, "Reload")
    expect(panel(page, "Browser errors")).to_contain_text("Seen at once")


def test_pickers_prompts_and_tabs_in_the_live_picture(world, part):
    page = part("browser")
    recorded = panel(page, "Record a test").get_by_role("listitem")
    open_url(page, f"{world.url}/booking.html")
    start_recording(page)
    click_in_picture(page, 60, 50)
    expect(page.get_by_label("The page's options")).to_be_focused()
    page.get_by_role("option", name="Suite").click()
    expect(page.get_by_label("The page's options")).to_have_count(0)
    click_in_picture(page, 194, 110)
    page.get_by_label("The page's date").fill("2030-02-14")
    press(page, "Choose")
    click_in_picture(page, 60, 170)
    expect(page.get_by_label("Your answer")).to_be_focused()
    page.get_by_label("Your answer").fill("Mina")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The page asks")).to_have_count(0)
    click_in_picture(page, 60, 230)
    expect(page.get_by_label("URL")).to_have_value(f"{world.url}/terms.html")
    page.get_by_label("Conditions").fill(showing("#agree", "Agree"))
    press(page, "Check")
    expect(page.get_by_text("1 of 1 condition passed.")).to_be_visible()
    click_in_picture(page, 400, 400)
    expect(recorded).to_have_text(
        [
            "Choose Suite in #room",
            "Type “2030-02-14” into #day",
            "Click #guest, and answer “Mina”",
            "Click #terms, which opens tab 2",
            "In tab 2: Click #agree",
        ]
    )
    press(page, "Close tab 2")
    expect(page.get_by_label("URL")).to_have_value(f"{world.url}/booking.html")
    page.get_by_label("Conditions").fill(showing("#booked", "Suite on 2030-02-14"))
    press(page, "Check")
    expect(panel(page, "Completion conditions").locator(".findings .small")).to_contain_text(
        "Suite"
    )

    click_in_picture(page, 60, 350)
    expect(page.get_by_text("To choose a file")).to_be_visible()
    expect(page.get_by_text("Not recorded: choosing a file.")).to_be_visible()
    press(page, "Stop recording")
    start_recording(page)
    page.get_by_text("An earlier recording: 5 actions").click()
    press(page.locator("details"), "Draft for pytest")
    expect(page.get_by_role("dialog")).to_contain_text('dialog.accept("Mina")')


def test_verdicts_on_a_cached_site_its_failures_and_its_error_pages(world, part):
    page, shop = part("browser"), world.shop
    unseen = "<p id=ghost style='opacity: 0'>Boo</p>"
    shop.write({"offline.html": PRICED.format("price.js") + unseen + INSTALL})
    shop.write({"worker.js": CACHE_FIRST})
    price(shop, 25)
    open_url(page, f"{world.url}/offline.html")
    expect(page.get_by_label("URL")).to_have_value(f"{world.url}/offline.html#ready")
    click_in_picture(page, 100, 100)
    throwing = """function total(cart) { cart.lines }
    function badge(cart) { cart.lines }
    for (const show of [total, total, badge]) setTimeout(show)"""
    price(shop, 27, more=throwing)
    wanted = [shows("#price", "$25"), visible("#ghost")]
    page.get_by_label("Conditions").fill(msgspec.json.encode(wanted).decode())
    press(page, "Check")
    for words in ("0 of 2 conditions", "$27", "transparent", "the project's files have changed"):
        expect(panel(page, "Completion conditions")).to_contain_text(words)
    turn_to(page, "Failures")
    expect(panel(page, "Page exception")).to_contain_text(
        re.compile(r"times: at total.*\n.*at badge")
    )
    turn_to(page, "Compare")
    for label in ("First page", "Second page"):
        page.get_by_label(label).fill(f"{world.url}/absent.html")
    press(page, "Compare pixels")
    expect(page.get_by_text("absent.html answered with HTTP 404")).to_be_visible()
    shop.git("clean", "-f")


def test_a_recording_outlives_a_killed_studio_without_its_password(shop, url, launch, chromium):
    def stored():
        return "".join(one.read_text() for one in shop.root.glob(".git/citepack/recordings/*.json"))

    studio = launch(shop)
    with studio_page(chromium, studio, "/workshop") as page:
        open_url(page, f"{url}/login.html")
        start_recording(page)
        page.get_by_label("The work browser").focus()
        for typed, key in (("Mina", "Tab"), (PASSWORD, "Enter")):
            page.keyboard.insert_text(typed)
            page.keyboard.press(key)
        eventually(lambda: "account.html" in stored())
    studio.process.kill()
    assert "tr0ub" not in stored()
    with studio_page(chromium, launch(shop), "/workshop") as page:
        expect(panel(page, "Record a test")).to_contain_text("Type a secret into #word")
        press(page, "Draft for pytest")
        expect(page.get_by_role("dialog")).to_contain_text('fill(secret("TEST_SECRET_1"))')
        press(page.get_by_role("dialog"), "Close")
        press(page, "Delete the recordings")
        press(page.get_by_role("dialog"), "Delete")
        expect(panel(page, "Record a test")).to_contain_text("Open a page first.")
    assert not stored()


def test_opening_in_a_window(shop, url, screen, launch, open_page):
    paying = "document.title = this.textContent = `Paid`"
    shop.write(
        {"pay.html": f"<button id=pay style='width: 95vw; height: 95vh' onclick='{paying}'>Pay"}
    )
    page = open_page(launch(shop), "/workshop")
    page.get_by_label("URL").fill(f"{url}/pay.html")
    press(page, "Open in a window")
    expect(page.get_by_text("It has a window of its own")).to_be_visible()
    page.get_by_label("Conditions").fill(showing("#pay", "Pay"))
    press(page, "Check")
    expect(page.get_by_text("loaded afresh")).to_be_visible()
    start_recording(page)
    xdotool("mousemove", "400", "400")
    eventually(lambda: xdotool("click", "1", "sleep", "1", "search", "--name", "Paid"))
    expect(panel(page, "Record a test")).to_contain_text("Click #pay")
    page.get_by_label("Conditions").fill(showing("#pay", "Paid"))
    press(page, "Check")
    expect(page.get_by_text("as you left it")).to_be_visible()
    expect(page.get_by_text("1 of 1 condition passed.")).to_be_visible()

    xdotool("key", "ctrl+w")
    expect(page.get_by_text("No page is open")).to_be_visible()
    press(page, "Open")
    expect(page.get_by_label("The work browser")).to_be_visible()
    expect(panel(page, "Record a test")).to_contain_text("Click #pay")
