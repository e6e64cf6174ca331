"""The studio and the HTTP API, started in a folder of clones."""

import json

import pytest
from playwright.sync_api import expect

from citepack.operations.changes.proposals import ProposeRequest, propose
from tests.operations.test_proposals_across_clones import proposed, replace
from tests.operations.test_workspace import ROLES, above, clone, inside
from tests.studio.fixtures import ready, studio_page
from tests.studio.steps import act_as, agree, ask, button, go

__all__ = ["above"]
pytestmark = pytest.mark.slow


def test_a_folder_of_clones_is_asked_mapped_and_checked(above, launch, chromium):
    clone(above, "old", {"citepack.toml": "[sources\n"})
    inside(above, "billing").write({"src/refunds.py": ""})
    studio = launch(above)
    hits = studio.api.get("/api/search", params={"query": "ignite"}).json()["hits"]
    assert hits[0]["path"] == "core/src/engine.py"
    with studio_page(chromium, studio) as page:
        ask(page, "ignite")
        expect(page.get_by_text("return fuel * 2").first).to_be_visible()
        expect(page.get_by_text("old/ is a clone that can't be searched").first).to_be_visible()
        expect(go(page, "/map").get_by_text("billing").first).to_be_visible()
        button(go(page, "/review"), "Check").click()
        button(page.locator(".inbox-detail"), "billing/src/api.py:1").click()
        expect(page.get_by_role("dialog").locator(".marked")).to_contain_text("import refund")

        edits = (
            replace("core/src/engine.py", "2", "3"),
            replace("billing/src/api.py", "post", "put"),
        )
        go(page, f"/review?id={proposed(above, *edits).id}")
        page.get_by_role("link", name="The part in billing/ (ready)").click()
        expect(page.get_by_role("link", name="The part in core/ (ready)")).to_be_visible()
        agree(ready(page), "Apply")
        expect(button(page, "Undo")).to_be_visible()
    assert "def put" in (above.root / "billing/src/api.py").read_text()
    assert inside(above, "core").git("status", "--short") == ""


def test_a_clones_role_is_taken_from_the_folder_above(above, launch, chromium):
    billing = inside(above, "billing").commit({"citepack.toml": ROLES + "[roles.docs]\n"})
    edit = {"op": "write", "path": "billing/src/api.py", "content": "x = 1\n"}
    made = propose(above.project(role="api"), ProposeRequest(json.dumps({"edits": [edit]})))
    with studio_page(chromium, launch(above)) as page:
        act_as(go(page, f"/review?id={made.id}"), "docs")
        with page.expect_navigation():
            button(page, "Act as api").click()
        expect(ready(page).locator(".role-chooser")).to_contain_text("api")
        agree(page, "Apply")
        expect(button(page, "Undo")).to_be_visible()
    assert (billing.root / "src/api.py").read_text() == "x = 1\n"
