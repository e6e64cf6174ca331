"""One studio on one project, and what a person does on its Workshop page."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.assistant.stand_in import StandIn
from tests.studio.fixtures import ready, running_studio
from tests.support import Folder
from tests.workshop.site import FILES, serving
from tests.workshop.test_recipes import EVALUATORS

SETTINGS = "citepack/config.toml"
PATIENT = "[workshop]\nidle_timeout = 600\npage_timeout = 90\n"
COSTS_7 = json.dumps([{"kind": "text", "selector": "#fee", "value": "costs 7"}])


@pytest.fixture(scope="module")
def world(tmp_path_factory, chromium):
    shop, home = Folder(tmp_path_factory.mktemp("shop")).init(), tmp_path_factory.mktemp("home")
    shop.git("config", "user.name", "Test")
    shop.git("config", "user.email", "test@example.com")
    shop.commit({**FILES, "app/evaluation.py": EVALUATORS, ".gitignore": "imported\n.env\n"})
    shop.write({".env": "A=1\n"})
    with StandIn() as model, serving(shop.root) as url:
        env = {**model.environment(), "XDG_CONFIG_HOME": str(home), "XDG_DATA_HOME": str(home)}
        with running_studio(shop, env=env) as studio:
            yield SimpleNamespace(home=Folder(home), shop=shop, model=model, url=url, studio=studio)


@pytest.fixture
def part(world, open_page):
    world.home.write({SETTINGS: PATIENT})
    yield lambda name: open_page(world.studio, f"/workshop?part={name}")
    world.shop.git("checkout", "--", ".")
    world.studio.api.post("/api/workshop/browser/close", json={})
    world.studio.api.post("/api/workshop/browser/delete-recordings", json={})
    shutil.rmtree(world.shop.root / ".git/citepack/unsaved", ignore_errors=True)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def choose(page, place, label, option):
    place.get_by_label(label).click()
    page.get_by_role("option", name=option).first.click()


def panel(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def a_task(world, request, reply):
    world.model.play(reply)
    world.studio.api.post("/api/studio-ai/chat", json={"task": request}).raise_for_status()


def turn_to(page, title):
    """Change to another of the workshop's tabs."""
    with page.expect_navigation():
        page.get_by_role("link", name=title, exact=True).click()
    ready(page)


def click_in_picture(page, x, y):
    live = page.get_by_label("The work browser")
    scale = live.bounding_box()["width"] / 1280
    live.click(position={"x": x * scale, "y": y * scale})


def open_url(page, url):
    page.get_by_label("URL").fill(url)
    press(page, "Open")
    expect(page.locator(".live > img")).to_have_attribute("src", re.compile("data:"))


def start_recording(page):
    press(page, "Start recording")
    press(page.get_by_role("dialog"), "Record")
    expect(page.get_by_text("0 of 100 actions")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def tab_to(page, target):
    """Reach a control with the Tab key alone."""
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("control => control.contains(document.activeElement)"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}.")
