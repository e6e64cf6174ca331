import pytest

from tests.studio.fixtures import chromium, launch, open_page, studio_page
from tests.studio.shop import served, shop

__all__ = ["chromium", "launch", "open_page", "served", "shop"]


@pytest.fixture
def page(shop, chromium):
    with studio_page(chromium, shop.studio, None) as page:
        yield page
