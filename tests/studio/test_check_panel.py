"""In Chromium: Review shows what the work tree's change left undone."""

import pytest
from playwright.sync_api import expect

from tests.studio.steps import button, go

pytestmark = pytest.mark.slow


def test_a_break_leads_to_its_line_and_goes_once_it_is_mended(shop, page):
    ledger = (shop.folder.root / "payments/ledger.py").read_text()
    shop.folder.write({"payments/ledger.py": ledger.replace("def record", "def book")})
    button(go(page, "/review"), "Check").click()
    panel = page.locator(".inbox-detail")
    expect(panel.get_by_role("alert")).to_contain_text("sure break")
    button(panel, "payments/refunds.py:1").click()
    expect(page.get_by_role("dialog").locator(".marked")).to_contain_text("import record")
    button(page, "Close").click()

    shop.folder.write({"payments/ledger.py": ledger})
    button(panel, "Check again").click()
    expect(panel).to_contain_text("Nothing has changed")
    panel.get_by_label("Changes since").fill("no-such-branch")
    button(panel, "Check again").click()
    expect(panel.get_by_role("alert")).to_contain_text("no-such-branch")
