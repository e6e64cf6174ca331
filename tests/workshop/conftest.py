import subprocess

import pytest

from citepack.workshop.operations.browser import close_browser
from citepack.workshop.operations.common_types import EmptyRequest
from tests.assistant.conftest import model
from tests.assistant.shop import write_settings
from tests.studio.fixtures import chromium, launch, open_page
from tests.support import need_program
from tests.workshop.kit import MARK, eventually, offspring
from tests.workshop.pages import PATIENT, part, world
from tests.workshop.site import FILES, serving

__all__ = ["chromium", "launch", "model", "open_page", "part", "world"]


@pytest.fixture
def shop(repo):
    return repo.commit(FILES)


@pytest.fixture
def project(shop):
    project = shop.project()
    yield project
    close_browser(project, EmptyRequest())


@pytest.fixture
def url(shop):
    need_program("chromium")
    write_settings(PATIENT)
    with serving(shop.root) as address:
        yield address


@pytest.fixture
def screen(monkeypatch):
    command = [need_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


@pytest.fixture
def no_process_left(monkeypatch, tmp_path):
    monkeypatch.setenv(MARK, str(tmp_path))
    before = set(offspring())
    yield
    eventually(lambda: not set(offspring()) - before, 30)
