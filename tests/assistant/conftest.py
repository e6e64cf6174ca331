import pytest

from tests.assistant.shop import FILES, PAGE
from tests.assistant.stand_in import StandIn


@pytest.fixture
def shop(repo):
    return repo.commit(FILES)


@pytest.fixture
def wiki_shop(shop):
    from citepack.operations.knowledge.concepts import ConfirmConcepts, confirm_concepts

    shop.write({"okf/shipping.md": PAGE})
    confirm_concepts(shop.project(), ConfirmConcepts(every=True))
    return shop.commit()


@pytest.fixture
def model(monkeypatch):
    with StandIn() as server:
        yield server.configure(monkeypatch)
