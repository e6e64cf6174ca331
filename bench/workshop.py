"""12 conditions on a page that is loaded afresh, beside the same checks in plain Playwright.

    python -m bench.workshop [ROUNDS]

citepack's side is the whole operation: it also hashes the project's tree and keeps the record.
"""

import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from bench.timing import medians
from citepack.core.user_settings import load_user_settings
from citepack.operations.project import Project
from citepack.repo.location import locate
from citepack.workshop.browser_path import find_chromium
from citepack.workshop.conditions import Condition
from citepack.workshop.input_events import VIEWPORT
from citepack.workshop.operations.browser import OpenBrowser, close_browser, open_browser
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.common_types import EmptyRequest

TARGET = 1.5
FILES = 200
PAGE = "<!doctype html>" + "".join(f"<p id=row{n}>Order {n} has shipped</p>" for n in range(20))


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def ours(project: Project, url: str) -> None:
    conditions = (
        *(Condition("visible", f"#row{n}") for n in range(5)),
        *(Condition("text", f"#row{n}", f"Order {n}") for n in range(5, 10)),
        Condition("url", value=url),
        Condition("noErrors"),
    )
    assert check_conditions(project, CheckRequest(conditions)).passed


def plain(page: Page, url: str, errors: list[object], screenshot: Path | None) -> None:
    page.reload(wait_until="networkidle")
    for n in range(5):
        expect(page.locator(f"#row{n}")).to_be_visible()
    for n in range(5, 10):
        expect(page.locator(f"#row{n}")).to_contain_text(f"Order {n}")
    expect(page).to_have_url(url)
    assert not errors
    if screenshot:
        page.screenshot(path=screenshot, full_page=True)


def measure(folder: Path, url: str, rounds: int) -> dict[str, float]:
    project = Project(locate(folder / "project"))
    open_browser(project, OpenBrowser(url))
    try:
        with sync_playwright() as playwright:
            program = find_chromium(load_user_settings().workshop)
            browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]})
            errors: list[object] = []
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(url)
            actions = {
                "citepack": partial(ours, project, url),
                "plain, with a screenshot": partial(plain, page, url, errors, folder / "page.png"),
                "plain, without one": partial(plain, page, url, errors, None),
            }
            medians(actions, 2)
            return medians(actions, rounds)
    finally:
        close_browser(project, EmptyRequest())


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name, "project")
        subprocess.run(["git", "init", "--quiet", root], check=True)
        (root / "index.html").write_text(PAGE)
        for n in range(FILES):
            (root / f"module_{n}.py").write_text(f"def order_{n}():\n    return {n}\n")
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            times = measure(Path(name), f"http://127.0.0.1:{server.server_port}/", rounds)
            server.shutdown()
    for label, seconds in times.items():
        print(f"{label:26}{seconds * 1000:7.0f} ms   ratio {times['citepack'] / seconds:.2f}x")
    print(f"The target is {TARGET}x the checks with a screenshot, which a condition's result has.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
