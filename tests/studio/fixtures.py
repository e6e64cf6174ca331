"""A running studio, and a Chromium page on it. Import the fixtures into a `conftest.py`.

def test_it(repo, launch, open_page):
    page = open_page(launch(repo), "/review")
"""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import CITEPACK, need_program

PATIENCE_SECONDS = 90
_QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


class Studio:
    """`api` is an HTTP client that has the token."""

    def __init__(self, process, url, log):
        self.process, self.url, self._log = process, url, log
        parts = urlsplit(url)
        self.origin, self.port = f"http://{parts.netloc}", parts.port
        (self.token,) = parse_qs(parts.query)["token"]
        self.api = self.client(headers={"Authorization": f"Bearer {self.token}"})

    def client(self, **options):
        return httpx2.Client(
            base_url=self.origin, timeout=PATIENCE_SECONDS, trust_env=False, **options
        )

    @property
    def log(self):
        return Path(self._log).read_text(errors="replace")


@contextmanager
def running_studio(folder, *arguments, env=None, open_browser=False):
    """`citepack studio` in a process of its own. A traceback in its log fails the test.

    It takes a few seconds to start. A fixture that outlives one test starts before
    `isolated_user`, so the user's own settings are kept out here as well.
    """
    with tempfile.TemporaryDirectory() as home, open(f"{home}/log", "wb") as log:
        own = {"XDG_CONFIG_HOME": f"{home}/config", "XDG_DATA_HOME": f"{home}/data"}
        isolated = {} if "GIT_CONFIG_NOSYSTEM" in os.environ else {**own, "CITEPACK_ROLE": ""}
        process = subprocess.Popen(
            [*CITEPACK, "studio", folder.root, *["--no-open"] * (not open_browser), *arguments],
            env={**os.environ, **isolated, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=log,
        )
        with process:
            try:
                url = process.stdout.readline().decode().strip()
                assert url, "The studio didn't start."
                studio = Studio(process, url, log.name)
                with studio.api:
                    studio.api.get("/api/role/show")
                    yield studio
            finally:
                process.send_signal(signal.SIGTERM)
                try:
                    process.wait(20)
                finally:
                    process.kill()
                    sys.stderr.write(Path(log.name).read_text(errors="replace"))
        assert "Traceback" not in studio.log, studio.log


@pytest.fixture
def launch():
    """`launch(folder, *arguments, env=None)` gives a `Studio`, which stops with the test."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(running_studio(*args, **options))


@pytest.fixture(scope="module")
def chromium():
    """For a module, not the session: Playwright's event loop is in the way of any other."""
    program = need_program("chromium")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET_BROWSER)
        yield browser
        browser.close()


def ready(page):
    """Wait until a page is connected and drawn."""
    page.wait_for_selector("#page[data-ready]", state="attached")
    return page


@contextmanager
def studio_page(browser, studio, path="/", **options):
    """Fails when a script throws, or when anything is asked of another origin."""
    options = {"viewport": {"width": 1360, "height": 860}, **options}
    context, problems = browser.new_context(base_url=studio.origin, **options), []

    def check(url):
        if not url.startswith(("data:", "blob:")) and urlsplit(url).port != studio.port:
            problems.append(f"asked for {url}")

    def read_console(message):
        if "Content Security Policy" in message.text:  # blocked before it became a request
            problems.append(message.text)

    try:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("request", lambda request: check(request.url))
        page = context.new_page()
        page.on("websocket", lambda socket: check(socket.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", read_console)
        if path is None:  # a blank tab that has the cookie
            context.request.get(f"/api/role/show?token={studio.token}")
        else:
            page.goto(f"{path}{'&' if '?' in path else '?'}token={studio.token}")
            ready(page)
        yield page
    finally:
        context.close()
    assert not problems


@pytest.fixture
def open_page(chromium, launch):
    """`open_page(studio, path, **options)`; the options are Playwright's, as `color_scheme`."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(studio_page(chromium, *args, **options))


@contextmanager
def network_cut(page):
    """The page has no connection inside the block, and finds the studio again by itself."""
    page.context.set_offline(True)
    page.evaluate("void socket.io.engine.close()")
    expect(page.get_by_text("The studio isn't answering")).to_be_visible()
    yield
    page.context.set_offline(False)
