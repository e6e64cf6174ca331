"""An agent can ask for a page to be confirmed, but only a person who is shown that can agree."""

import mcp_types as types
import pytest

from tests.agents.shop import serving
from tests.knowledge.pages import concepts, page

pytestmark = pytest.mark.slow
NEW_PAGE = {"op": "create", "path": "okf/a.md", "content": page(key_files="cart/totals.py")}


def test_the_person_is_told_what_a_yes_confirms(shop):
    questions = []

    async def person(context, question):
        questions.append(question.message)
        return types.ElicitResult(action="accept", content={"confirm": True})

    with serving(shop, elicitation_callback=person) as server:
        server.call("apply", id=server.call("propose", edits=[NEW_PAGE], confirm=["a"])["id"])
    assert "This confirms the page a" in questions[0]
    assert concepts(shop)["a"].freshness == "fresh"


def test_approving_writes_in_advance_confirms_no_page(shop):
    with serving(shop, "--approve-writes") as server:
        asking = server.call("propose", edits=[NEW_PAGE], confirm=["a"])
        assert server.call("apply", id=asking["id"])["error"] == "confirmation_required"
        server.call("apply", id=server.call("propose", edits=[NEW_PAGE])["id"])
    assert concepts(shop)["a"].freshness == "unknown"
