"""The studio's page in Chromium, and its routes."""

import json
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from citepack.inspection.operations.gate import GateRequest, run_gate
from citepack.inspection.sets import open_set
from tests.inspection.samples import (
    BASELINE,
    HERE,
    PERFECT,
    THERE,
    classes,
    png,
    real,
    records,
    saved_set,
)
from tests.inspection.servers import answering
from tests.inspection.steps import pick, press, use_endpoint
from tests.studio.fixtures import ready, running_studio, studio_page
from tests.studio.keyboard import walk
from tests.studio.steps import go
from tests.support import Folder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("inspected")).init()


@pytest.fixture(scope="module")
def studio(folder):
    with running_studio(folder) as running:
        yield running


@pytest.fixture
def visit(chromium, studio, folder):
    shutil.rmtree(folder.project().state_dir / "unsaved", ignore_errors=True)
    with ExitStack() as stack:
        yield lambda query="", **options: stack.enter_context(
            studio_page(chromium, studio, f"/inspection{query}", **options)
        )


def choose(page, button, files):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(
        [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    )


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()


def test_from_a_wafer_to_a_passed_gate_on_a_phone(visit):
    page = visit(viewport={"width": 390, "height": 800})
    press(page, "Synthetic wafer")
    page.get_by_label("Seed").fill("1")
    page.get_by_label("Dies across").fill("5")
    press(page, "Inspect the lot")
    expect(page.locator("button.die")).to_have_count(21)
    expect(page.locator(".badge", has_text="not a real model")).to_be_visible()
    page.locator("button.die-found").first.click()
    close_up = page.locator(".inspection-pair .die-image")
    expect(close_up.locator(".mark-hit").first).to_be_visible()
    expect(close_up.locator(".mark-truth").first).to_be_visible()
    assert close_up.locator("img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 128
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    failures = page.locator("button.die-over, button.die-under, button.die-both").count()
    press(page, "Select all")
    press(page, "Save the selected failures")
    page.get_by_role("link", name="Run the gate").click()
    page.wait_for_url("**/inspection?tab=gate*")
    press(ready(page), "Run the gate")
    expect(page.get_by_text("Passed with a demo detector")).to_be_visible()
    expect(page.get_by_text("covers the chosen failures only")).to_be_visible()
    evidence = json.loads(downloaded(page, "Download the evidence"))
    saved = open_set(downloaded(page, "Download the set"), "download")
    assert (evidence["fingerprint"], len(saved.cases)) == (saved.fingerprint, failures)


def test_own_images_stay_text_and_edited_truth_needs_its_tick(visit):
    page, name = visit(), "<img src=x onerror=alert(1)>"
    press(page, "My images")
    choose(page, "PNG files", {f"{name}.png": png(HERE), "z.png": png()})
    expect(page.get_by_text("2 files")).to_be_visible()
    press(page, "Inspect the lot")
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    expect(page.get_by_text("There is no truth")).to_be_visible()
    expect(page.get_by_text("Precision")).to_have_count(0)

    page.get_by_text("Write its truth").click()
    page.get_by_label("Save to set").fill("own")
    tick = page.get_by_role("checkbox", name="Reviewed")
    tick.click()
    expect(tick).to_be_checked()
    page.get_by_label("Truth", exact=True).fill(json.dumps([real(HERE, "<b>chip</b>")]))
    expect(tick).not_to_be_checked()
    press(page, "Save this die")
    expect(page.get_by_role("dialog")).to_contain_text("must be marked as reviewed")
    press(page, "Close")
    tick.click()
    press(page, "Save this die")
    expect(page.get_by_text("'own' now has 1 case")).to_be_visible()


def test_the_gate_asks_can_be_cancelled_and_goes_stale(visit, folder, serve):
    saved_set(folder.project(), "asked")
    server = serve(lambda exchange: exchange.stall())
    page = visit("?tab=gate&set=asked", color_scheme="dark")
    use_endpoint(page, "New model", server.url)
    press(page, "Run the gate")
    expect(page.get_by_role("dialog")).to_contain_text(
        f"2 cases, without truth or baseline, to {server.url}"
    )
    assert not server.received
    press(page, "Send")
    press(page, "Cancel the run")
    expect(page.get_by_role("alert").filter(has_text="Failed")).to_contain_text("was cancelled")

    press(page, "Open missed")
    press(page, "Remove")
    page.get_by_role("dialog", name="Remove missed?").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("1 of 48 cases")).to_be_visible()
    expect(page.get_by_label("URL")).to_have_value(server.url)
    press(page, "Show")
    expect(page.get_by_text("This result is stale")).to_be_visible()


def test_a_sets_file_is_checked_on_opening(visit, repo):
    saved_set(repo.project(), "brought.json")
    data, page = (repo.root / "brought.json").read_bytes(), visit("?tab=gate")
    choose(page, "Open a set's file", {"set.json": data.replace(b"0.9", b"0.1")})
    expect(page.get_by_role("dialog")).to_contain_text("doesn't match its fingerprint")
    press(page, "Close")
    choose(page, "Open a set's file", {"set.json": data})
    expect(page.get_by_text(json.loads(data)["fingerprint"][:12])).to_be_visible()


def test_evaluating_and_comparing(visit, serve):
    page = visit("?tab=compare")
    page.get_by_label("Predictions").fill("id;label;score\na;defect;0,9\na;ok;7")
    press(page, "Run")
    expect(page.get_by_role("alert").filter(has_text="2 mistakes")).to_contain_text("used twice")

    press(page, "Compare endpoints")
    for side, said in (("A", BASELINE), ("B", PERFECT)):
        server = serve(lambda exchange, said=said: exchange.reply({"predictions": records(said)}))
        page.get_by_label(f"Endpoint {side}").fill(server.url)
    page.get_by_label("Payload").fill('{"inputs": [[1], [2], [3]]}')
    press(page, "Run")
    press(page, "Send")
    expect(page.get_by_text("agree on 1 of 3 ids")).to_be_visible()
    expect(page.get_by_role("row", name="Time")).to_contain_text("ms")


def test_two_models_are_judged_by_the_same_labels(visit):
    page = visit("?tab=compare")
    press(page, "Compare imported")
    page.get_by_label("Model A").fill(classes("Defect Defect OK").text)
    page.get_by_label("Model B").fill(classes("defect defect ok").text)
    press(page, "Run")
    expect(page.get_by_role("row", name="Predicted")).to_have_count(2)

    for label, said in (("Model A", "1 1 0 0"), ("Model B", "defect defect ok ok")):
        page.get_by_label(label).fill(classes(said).text)
    page.get_by_label("Truth", exact=True).fill(classes("1 1 0 0").text)
    expect(page.get_by_text("The inputs have changed")).to_be_visible()
    press(page, "Run")
    refusal = page.get_by_role("alert").filter(has_text="different labels for a defect")
    expect(refusal).not_to_contain_text("--positive")
    press(refusal, "Use “1”")
    criteria = page.get_by_text("Classification at score ≥ 0.5; positive label '1'")
    expect(criteria).to_be_visible()

    go(go(page, "/inspection?tab=gate"), "/inspection?tab=compare")
    expect(criteria).to_be_visible()
    expect(page.get_by_text("The inputs have changed")).to_be_hidden()
    expect(page.get_by_label("Model A")).to_have_value(classes("1 1 0 0").text)


def test_a_paste_over_a_megabyte_is_what_is_evaluated(visit):
    page = visit("?tab=compare")
    page.get_by_label("Predictions").fill(classes("ok").text)
    page.get_by_label("Predictions").fill(classes("ok ok ok").text + " " * 1_100_000)
    press(page, "Run")
    expect(page.get_by_text("Classification of 3 ids")).to_be_visible()


def test_failures_are_saved_under_a_name_or_not_at_all(visit, folder):
    saved_set(folder.project(), "another")
    page = visit()
    press(page, "Select all")
    for name in ("lot7.json", "lot 7/line A"):
        page.get_by_label("Regression set").fill(name)
        press(page, "Save the selected failures")
        expect(page.get_by_role("dialog")).to_contain_text(f"'{name}' can't name a set")
        press(page, "Close")
    assert not [*folder.root.glob("lot*")]

    go(page, "/inspection?tab=gate&set=lot7")
    expect(page.get_by_role("alert").filter(has_text="No set 'lot7'")).to_be_visible()
    expect(page.get_by_role("button", name="Run the gate")).to_have_count(0)


def test_a_set_keeps_its_place_and_its_results_until_they_go_stale(visit, folder, serve):
    project, server = folder.project(), serve(answering(PERFECT))
    for name, runs in (("quiet", 1), ("busy", 21)):
        saved_set(project, name)
        for _ in range(runs):
            run_gate(project, GateRequest(name, server.url, confirmed="flag"))
    page = visit("?tab=gate&set=busy")
    pick(page, "Regression set", "quiet")
    page.wait_for_url("**set=quiet")
    page.reload()
    expect(ready(page).locator(".item .badge.tone-good")).to_have_text(["passed"])

    corrected = json.dumps([real(THERE)])
    press(page, "Open missed")
    page.get_by_label("Truth", exact=True).fill(corrected)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Open missed")
    expect(page.get_by_label("Truth", exact=True)).to_have_value(corrected)
    page.get_by_role("checkbox", name="Reviewed").click()
    press(page, "Save the truth")
    expect(page.locator(".item .badge")).to_have_text(["passed", "stale"])
    expect(page.locator(".item .badge.tone-good")).to_have_count(0)


def test_a_cancelled_run_leaves_the_good_lot_in_place(visit, folder, serve):
    saved_set(folder.project(), "good")
    page, dies = visit(), "button.die"
    press(page, "Synthetic wafer")
    page.get_by_label("Dies across").fill("3")
    use_endpoint(page, "Model", serve(lambda exchange: exchange.stall()).url)
    for name in ("Inspect the lot", "Send", "Cancel the run"):
        press(page, name)
    expect(page.get_by_text("the earlier lot is still shown")).to_be_visible()
    expect(go(page, "/inspection").locator(dies)).to_have_count(3)
    pick(page, "Kept lots", "cancelled")
    expect(page.locator(dies)).to_have_count(9)


def test_the_wafer_is_one_tab_stop_and_a_correction_waits_for_its_die(visit, folder):
    saved_set(folder.project(), "walked")
    page = visit()
    page.get_by_text("Save it, or correct its truth").press("Enter")
    page.get_by_label("Truth", exact=True).fill("[ ]")
    page.locator('button.die[tabindex="0"]').press("ArrowRight")
    expect(page.get_by_role("heading", name="invented")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("heading", name="missed")).to_be_visible()
    expect(page.get_by_label("Truth", exact=True)).to_have_value("[ ]")


def test_tab_reaches_every_control(visit, folder):
    saved_set(folder.project(), "tabbed")
    page = visit()
    walk(page)
    for tab in ("gate", "compare"):
        walk(go(page, f"/inspection?tab={tab}"))


def test_the_routes(studio, folder, serve):
    saved_set(folder.project(), "routed")
    server = serve(answering(PERFECT))
    asked = {"set": "routed", "endpoint": {"url": server.url}}
    assert studio.api.post("/api/inspection/gate/preview", json=asked).json()["count"] == 2
    assert not server.received
    result = studio.api.post("/api/inspection/gate/run", json=asked).json()
    assert result["passed"]
    assert studio.api.get(f"/api/inspection/result/show?id={result['id']}").json() == result
    exported = studio.api.get("/api/inspection/set/export?set=routed").content
    assert open_set(exported, "export").fingerprint == result["fingerprint"]

    bad = {"predictions": {"name": "p", "text": "[]"}, "thresholds": {"iou": 2}}
    refused = studio.api.post("/api/inspection/evaluate", json=bad)
    assert (refused.is_client_error, "IoU threshold" in refused.text) == (True, True)
    assert "/api/inspection/compare/run" in studio.api.get("/openapi.json").json()["paths"]
