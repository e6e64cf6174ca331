import asyncio
import json
import os
import subprocess
import unicodedata
from contextlib import suppress
from unittest.mock import AsyncMock

import psutil
import pytest
from PIL import Image
from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from citepack.core.errors import CitepackError, InputError
from citepack.workshop import page_checks
from citepack.workshop.conditions import (
    Condition,
    ElementState,
    judge,
    read_conditions,
    web_address,
)
from citepack.workshop.input_events import InputEvent
from citepack.workshop.operations import browser as work
from citepack.workshop.operations import checks, pixels
from citepack.workshop.operations.browser import OpenBrowser
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.impact_and_failures import FindFailures, find_failures
from tests.assistant.shop import write_settings
from tests.support import CITEPACK, living
from tests.workshop.kit import eventually
from tests.workshop.site import NO_ERRORS, dead_url, shows, visible

pytestmark = pytest.mark.usefixtures("no_process_left")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it is empty"),
        ("[]", "from 1 to 12 conditions, not 0"),
        (json.dumps([{"kind": "noErrors"}] * 13), "from 1 to 12 conditions, not 13"),
        ('[{"kind": "visible",}]', "line 1"),
        ('{"kind": "noErrors"}', "Expected `array`"),
        ('[{"kind": "hidden"}]', "kinds are visible, text, url, noErrors"),
        ('[{"kind": "visible"}]', "Condition 1 (visible) needs a `selector`"),
        ('[{"kind": "text", "selector": "p", "value": " "}]', "needs a `value`"),
        ('[{"kind": "visible", "selector": "p", "value": "x"}]', "takes no `value`"),
        ('[{"kind": "visible", "selector": "p", "selector": "q"}]', "'selector' twice"),
        ('[{"kind": "url", "value": "dashboard"}]', "not an http or https URL"),
    ],
)
def test_a_condition_that_would_check_nothing_is_refused(text, words):
    with pytest.raises(InputError) as refusal:
        read_conditions(text)
    assert words in f"{refusal.value.message} {refusal.value.hint}"


def test_addresses():
    assert web_address(" localhost:3000/a ") == "http://localhost:3000/a"
    for wrong in ("file:///notes.txt", "javascript:go()", "http://", "http://localhost:99999"):
        with pytest.raises(InputError):
            web_address(wrong)

    def is_at(value, url):
        return judge(Condition("url", value=value), ElementState(0), url, []).passed

    assert is_at("http://LOCALHOST:80", "http://localhost/")
    assert is_at("/가게?q=1", "http://localhost/%EA%B0%80%EA%B2%8C?q=1")
    assert not any(is_at(odd, "http://localhost/") for odd in ("//[", "//a:b", "//localhost/"))
    assert not is_at("/cart", "http://localhost/login?next=/cart")


@pytest.mark.slow
def test_each_condition_says_what_was_observed(shop, url):
    cases = [
        ({"kind": "visible", "selector": "#late"}, True, "is visible"),
        ({"kind": "text", "selector": "#title", "value": "Corner shop"}, True, "Corner shop"),
        (
            {
                "kind": "text",
                "selector": "#greeting",
                "value": unicodedata.normalize("NFD", "오세요"),
            },
            True,
            "어서 오세요",
        ),
        ({"kind": "url", "value": url}, True, url),
        ({"kind": "noErrors"}, True, "No errors"),
        ({"kind": "visible", "selector": ".row"}, False, "matches 2 elements"),
        ({"kind": "text", "selector": ".row", "value": "Tea"}, False, "matches 2 elements"),
        ({"kind": "visible", "selector": "#absent"}, False, "No element"),
        ({"kind": "text", "selector": "#ghost", "value": "Boo"}, False, "hidden"),
        ({"kind": "text", "selector": "#fee", "value": "7"}, False, "Delivery costs 5"),
        (
            {
                "kind": "visible",
                "selector": "p[[",
            },
            False,
            "not valid",
        ),
        ({"kind": "url", "value": "/elsewhere"}, False, url),
    ]
    given = json.dumps([condition for condition, _, _ in cases])
    outcome = shop.cli("browser", "check", url, "-", "--json", stdin=given)
    assert outcome.status == 1
    for result, (condition, passed, words) in zip(outcome.json["results"], cases, strict=True):
        assert (result["kind"], result["passed"]) == (condition["kind"], passed)
        assert words in result["observed"]
        with Image.open(result["screenshot"]) as picture:
            if result["box"]:
                outline = picture.getpixel((22, 22))
                assert outline == ((20, 140, 70) if passed else (220, 30, 60))
                assert picture.height == result["box"][3] + 48
            else:
                assert (result["screenshot"], picture.width) == (outcome.json["screenshot"], 1280)
    assert outcome.json["tree"]["head"] == shop.git("rev-parse", "HEAD")
    assert shop.git("status", "--short") == ""


@pytest.mark.slow
def test_a_login_counts_in_the_work_browser_and_in_its_saved_state(project, url, tmp_path):
    greeted, state = (shows("#who", "Hello, Mina"),), str(tmp_path / "state.json")
    work.open_browser(project, OpenBrowser(f"{url}/account.html"))
    before = check_conditions(project, CheckRequest(greeted, wait=0))
    assert (before.passed, before.results[0].observed) == (False, "Nobody is logged in")
    work.open_browser(project, OpenBrowser(f"{url}/login.html"))
    for gesture in (InputEvent("text", text="Mina"), InputEvent("key", text="Enter")):
        work.perform_gesture(project, gesture)
    assert check_conditions(project, CheckRequest(greeted, wait=60)).passed
    work.save_browser_state(project, work.SaveState(state))
    assert os.stat(state).st_mode & 0o077 == 0
    work.close_browser(project, EmptyRequest())
    assert check_conditions(project, CheckRequest(greeted, f"{url}/account.html", state)).passed


@pytest.mark.slow
def test_errors_fail_a_check_are_grouped_and_can_be_cleared(shop, project, url):
    work.open_browser(project, OpenBrowser(f"{url}/broken.html"))
    eventually(lambda: len(work.list_browser_errors(project, EmptyRequest()).errors) == 6)

    found = find_failures(project, FindFailures())
    groups = {group.kind: group for group in found.groups}
    counts = {"console_error": 1, "page_exception": 1, "failed_request": 1, "http_error": 3}
    assert {kind: len(group.records) for kind, group in groups.items()} == counts
    assert "reading 'lines'" in groups["page_exception"].text
    assert "before it has been set" in groups["page_exception"].causes[0]
    assert {group.sources[0].path for group in found.groups} == {"basket.js"}
    assert "/api/stock" in groups["http_error"].sources[0].text
    assert "basket.lines" in groups["page_exception"].sources[0].text
    assert "Source to look at: basket.js" in found.draft
    assert "HTTP error, 3 times" in shop.cli("failures").out

    assert work.clear_browser_errors(project, EmptyRequest()).removed == 6
    assert not check_conditions(project, CheckRequest((NO_ERRORS,))).passed
    shop.write({"basket.js": ""})
    assert check_conditions(project, CheckRequest((NO_ERRORS,))).passed

    shop.write({"loud.html": "<script>for (let n = 1; n <= 150; n++) console.error(n)</script>"})
    work.open_browser(project, OpenBrowser(f"{url}/loud.html"))
    kept = work.list_browser_errors(project, EmptyRequest()).errors
    assert [error.text for error in kept] == [str(n) for n in range(150, 50, -1)]


def test_a_picture_that_a_navigation_overtakes_is_taken_again():
    """Chromium does this to about one picture in twenty, so a stand-in does it at will."""
    detached = Error("Protocol error (Page.captureScreenshot): Not attached to an active page")
    page = AsyncMock()
    page.screenshot.side_effect = [
        PlaywrightTimeoutError("Timeout"),
        detached,
        b"garbled",
        b"picture",
    ]
    assert asyncio.run(page_checks.take_screenshot(page)) == b"picture"
    assert all(call.kwargs["timeout"] for call in page.screenshot.call_args_list)


def failure(operation, project, request):
    with pytest.raises(CitepackError) as raised:
        operation(project, request)
    assert checks.list_checks(project, EmptyRequest()).checks == []
    return raised.value


def test_the_browser_comes_only_from_the_user(shop, project, monkeypatch):
    shop.write({"chromium": "#!/bin/sh\ntouch ran\n"})
    (shop.root / "chromium").chmod(0o755)
    monkeypatch.chdir(shop.root)
    with dead_url() as url:
        request = CheckRequest((NO_ERRORS,), url)
        for named in ("./chromium", str(shop.root / "absent")):
            monkeypatch.setenv("CITEPACK_BROWSER", named)
            assert failure(check_conditions, project, request).code == "no_browser"
        assert not (shop.root / "ran").exists()
        monkeypatch.setenv("CITEPACK_BROWSER", "false")
        assert "didn't start as a browser" in failure(check_conditions, project, request).message


@pytest.mark.slow
def test_a_dead_url_is_no_pass(project, url):
    with dead_url() as dead:
        error = failure(work.open_browser, project, OpenBrowser(dead))
        assert (error.code, "CONNECTION_REFUSED" in error.message) == ("page_unreachable", True)
        assert not work.browser_status(project, EmptyRequest()).open
        work.open_browser(project, OpenBrowser(url))
        failure(work.open_browser, project, OpenBrowser(dead))
        work.clear_browser_errors(project, EmptyRequest())
        error = failure(check_conditions, project, CheckRequest((NO_ERRORS,)))
    assert error.code == "page_unreachable"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["frozen.html", "never"])
def test_a_page_that_hangs_is_no_pass(project, url, path):
    write_settings("[workshop]\npage_timeout = 2\n")
    error = failure(check_conditions, project, CheckRequest((NO_ERRORS,), f"{url}/{path}"))
    assert (error.code, "within 2 seconds" in error.message) == ("page_hung", True)


async def crash_the_page(context):
    session = await context.new_cdp_session(context.pages[0])
    with suppress(Error):
        await session.send("Page.crash")


@pytest.mark.slow
def test_a_crash_is_no_pass_and_the_browser_can_be_opened_again(project, url):
    request = CheckRequest((NO_ERRORS, visible("#title")))
    work.open_browser(project, OpenBrowser(url))
    chromium = work._SESSIONS[project.root].chromium
    chromium.run(crash_the_page(chromium.browser.contexts[0]))
    assert failure(check_conditions, project, request).code == "browser_crashed"
    assert work.open_browser(project, OpenBrowser(url)).open
    psutil.Process(chromium.pid).kill()
    assert failure(check_conditions, project, request).code == "browser_crashed"
    work.open_browser(project, OpenBrowser(url))
    assert check_conditions(project, request).passed


@pytest.mark.slow
def test_a_browser_that_is_closed_while_in_use_has_not_crashed(project, url):
    work.open_browser(project, OpenBrowser(url))
    with pytest.raises(CitepackError) as raised, work.using_work_browser(project) as session:
        work.close_browser(project, EmptyRequest())
        session.frame()
    assert raised.value.code == "no_work_browser"


@pytest.mark.slow
def test_the_browser_ends_when_citepack_is_killed(shop, url):
    shop.write({"wanted.json": '[{"kind": "visible", "selector": "#absent"}]'})
    command = [*CITEPACK, "browser", "check", f"{url}/broken.html", "wanted.json", "--wait", "100"]
    with subprocess.Popen(command, cwd=shop.root) as process:
        try:
            eventually(lambda: work.list_browser_errors(shop.project(), EmptyRequest()).errors)
            started = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    assert len(started) > 2
    eventually(lambda: not living(started))


@pytest.mark.slow
def test_pixels_against_a_baseline(shop, project, url):
    page = "<body style='margin: 0'><div style='width: 10px; height: {}px; background: #00f'>"
    shop.write({"a.html": page.format(10), "b.html": page.format(13)})
    pixels.save_baseline(project, pixels.SaveBaseline("home", f"{url}/a.html"))
    found = pixels.compare_pixels(project, pixels.ComparePixels("baseline:home", f"{url}/b.html"))
    assert (found.differ, found.different, found.total) == (True, 30, 1280 * 800)
    same = shop.cli("compare", "pixels", "baseline:home", "baseline:home")
    assert (same.status, same.out.split("\n")[0]) == (0, "No pixels differ.")
