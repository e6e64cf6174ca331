"""An agent can ask for a page to be confirmed, but only a person who is shown that can agree."""

import mcp_types as types
import pytest

from citepack.knowledge.page_records import record_path
from tests.agent_shop import hook, serving, tool_call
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


@pytest.mark.parametrize("path", [record_path("a"), ".citepack/coverage.json"])
def test_an_agent_cannot_write_a_confirmation_itself(repo, path):
    repo.commit({"citepack.toml": '[roles.all]\nwrite = ["**"]\n', "forged.json": "{}", path: "{}"})
    repo.write({".git/citepack/role": "all"})
    folder, _, name = path.rpartition("/")
    commands = [
        f"echo '{{}}' > {path}",
        f"cp forged.json {path}",
        f"sed -i s/false/true/ {path}",
        f"cd {folder} && tee {name} < ../forged.json",
        f"rm -r {folder}",
    ]
    calls = [tool_call(repo, "Bash", command=command) for command in commands]
    calls += [tool_call(repo, tool, file_path=f"{repo.root}/{path}") for tool in ("Write", "Edit")]
    assert [hook(call).status for call in calls] == [2] * len(calls)
    assert hook(tool_call(repo, "Bash", command=f"cp {path} copy.json")).status == 0
