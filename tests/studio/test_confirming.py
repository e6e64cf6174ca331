"""In Chromium: a button confirms what was drawn, and nothing that changed afterwards."""

import pytest
from playwright.sync_api import expect

from citepack import CitepackError, Workspace
from tests.knowledge.pages import CLOUD_KEY
from tests.knowledge.pages import page as wiki_page
from tests.studio.fixtures import studio_page
from tests.studio.test_pages import button, go

pytestmark = pytest.mark.slow
LIMITS = "payments/limits.py"


def limit(value):
    return {LIMITS: f"import os\n\nDAILY_LIMIT = {value}\n"}


@pytest.fixture
def notes(shop):
    return Workspace(shop.folder.commit(limit(100)).root, role="payments")


@pytest.fixture
def page(shop, chromium):
    with studio_page(chromium, shop.studio, None) as page:
        yield page


def dismiss_refusal(page):
    refusal = page.get_by_role("dialog").filter(has_text="changed since it was shown")
    button(refusal, "Close").click()
    expect(refusal).to_have_count(0)


def item_about(page, words):
    return page.locator(".beside", has_text=words)


@pytest.mark.parametrize("from_its_text", [False, True])
def test_still_true_on_a_page(shop, notes, page, from_its_text):
    def say_still_true():
        if from_its_text:
            button(item, "Read").click()
        button(page.get_by_role("dialog") if from_its_text else item, "Still true").click()
        button(page.get_by_role("dialog"), "Confirm").click()

    shop.folder.write({"okf/limit.md": wiki_page(title="Daily limit", key_files=LIMITS)})
    notes.concepts.confirm("limit")
    shop.folder.commit().write(limit(200))
    item = item_about(go(page, "/knowledge"), "Daily limit")
    expect(item.locator("ins")).to_have_text("DAILY_LIMIT = 200")
    shop.folder.write(limit(300))
    say_still_true()
    dismiss_refusal(page)
    assert notes.concepts.show("limit").freshness == "stale"
    expect(item.locator("ins")).to_have_text("DAILY_LIMIT = 300")
    say_still_true()
    expect(item).to_have_count(0)
    assert notes.concepts.show("limit").freshness == "fresh"


@pytest.mark.parametrize("label", ["Still true", "Accept"])
def test_still_true_on_a_fact_and_accept_on_a_draft(shop, notes, page, label):
    def states():
        return [fact.freshness for fact in notes.facts.list(LIMITS).facts]

    (notes.drafts if label == "Accept" else notes.facts).add("There is a cap.", f"{LIMITS}:3")
    shop.folder.write(limit(200))
    item = item_about(go(page, "/knowledge"), "There is a cap.")
    expect(item.locator("ins")).to_have_text("DAILY_LIMIT = 200")
    shop.folder.write(limit(300))
    button(item, label).click()
    dismiss_refusal(page)
    assert "fresh" not in states()
    expect(item.locator("ins")).to_have_text("DAILY_LIMIT = 300")
    button(item, label).click()
    expect(item).to_have_count(0)
    assert states() == ["fresh"]


def test_remember_saves_only_the_lines_that_it_previewed(shop, notes, page):
    button(go(page, "/knowledge"), "New fact").click()
    page.get_by_label("What the lines show").fill("There is a cap.")
    page.get_by_label("Lines", exact=True).fill(f"{LIMITS}:3")
    preview = page.get_by_role("dialog").locator(".code-view")
    expect(preview).to_contain_text("DAILY_LIMIT = 100")
    shop.folder.write({LIMITS: "import re\nimport sys\n" + limit(100)[LIMITS]})
    button(page, "Remember").click()
    dismiss_refusal(page)
    assert notes.facts.list(LIMITS).facts == []
    expect(preview).to_contain_text("import os")
    page.get_by_label("Lines", exact=True).fill(f"{LIMITS}:5")
    expect(preview).to_contain_text("DAILY_LIMIT = 100")
    button(page, "Remember").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [str(fact.sources[0]) for fact in notes.facts.list(LIMITS).facts] == [f"{LIMITS}:5-5"]


def test_a_model_s_update_is_refused_once_its_code_has_changed_again(shop, notes, page):
    shop.model.play({"summary": "Say 14", "edits": [{"old": "30 days", "new": "14 days"}]})
    button(go(page, "/knowledge"), "Update with the model").click()
    button(page, "Apply").click()
    expect(page.get_by_role("dialog")).to_contain_text("This confirms the page")
    (stale,) = (one for one in notes.concepts.list().concepts if one.freshness == "stale")
    shop.folder.write({stale.key_files[0]: "REFUND_DAYS = 7\n"})
    button(page.get_by_role("dialog"), "Apply").click()
    expect(page.get_by_text("so nothing was written")).to_be_visible()
    assert "30 days" in notes.concepts.show(stale.reference).body


def secret_proposal(notes, path):
    edit = {"op": "create", "path": path, "content": f"KEY = '{CLOUD_KEY}'\n"}
    return notes.changes.propose([edit]).id


def test_a_secret_is_waived_in_the_studio(notes, page):
    id = secret_proposal(notes, "payments/sample.py")
    button(go(page, f"/review?id={id}"), "It isn't a real secret").click()
    expect(button(page, "The parser is wrong")).to_have_count(0)
    button(page.get_by_role("dialog"), "Waive").click()
    expect(button(page, "Apply")).to_be_visible()
    assert notes.changes.review(id).status == "ready"


def test_a_secret_is_waived_from_python_only_with_a_yes(notes):
    id = secret_proposal(notes, "payments/other.py")
    for arguments in ({"yes": True}, {"secret": True}):
        with pytest.raises(CitepackError):
            notes.changes.waive(id, **arguments)
    assert notes.changes.review(id).status == "blocked"
    notes.changes.waive(id, secret=True, yes=True)
    assert notes.changes.review(id).status == "ready"


def test_http_takes_the_digest_that_it_gave(shop, notes):
    shop.folder.write({"okf/limit.md": wiki_page(title="Daily limit", key_files=LIMITS)})
    api, id = shop.studio.api, notes.facts.add("There is a cap.", f"{LIMITS}:3").id
    of_page = api.get("/api/knowledge/show", params={"id": "limit"}).json()["digest"]
    of_fact = api.get("/api/fact/show", params={"id": id}).json()["fact"]["digest"]
    for value, status in ((200, 409), (100, 200)):
        shop.folder.write(limit(value))
        answers = [
            api.post("/api/knowledge/confirm", json={"ids": ["limit"], "shown": [of_page]}),
            api.post("/api/fact/confirm", json={"id": id, "shown": [of_fact]}),
        ]
        assert [answer.status_code for answer in answers] == [status, status]
