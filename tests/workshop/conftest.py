import pytest

from citepack.workshop.operations.browser import close_browser
from citepack.workshop.operations.common_types import EmptyRequest
from tests.assistant.conftest import model
from tests.studio.fixtures import chromium, launch, open_page
from tests.support import need_program
from tests.workshop.kit import MARK, eventually, offspring
from tests.workshop.site import FILES, serving

__all__ = ["chromium", "launch", "model", "open_page"]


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
    with serving(shop.root) as address:
        yield address


@pytest.fixture
def no_process_left(monkeypatch, tmp_path):
    monkeypatch.setenv(MARK, str(tmp_path))
    before = set(offspring())
    yield
    eventually(lambda: not set(offspring()) - before, 30)
