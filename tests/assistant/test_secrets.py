"""Planted secrets reach no prompt, log, record, fact or exported handoff."""

import msgspec
import pytest

from citepack.assistant.control import Control
from citepack.assistant.messages import Turn
from citepack.core.errors import InputError
from citepack.operations.assistant import command_tool
from citepack.operations.assistant.refresh import RefreshRequest, refresh_knowledge
from citepack.operations.assistant.summarize import SummarizeRequest, summarize
from citepack.operations.changes.handoffs import HandoffRequest, export_handoff
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.knowledge.drafts import AcceptDraft, accept_draft
from citepack.operations.knowledge.facts import AddFact, add_fact
from tests.assistant.shop import PAGE, SHIPPING, TASK, approving, asked, last_task, replacing
from tests.assistant.stand_in import KEY, Calls
from tests.support import need_sandbox

SECRETS = {
    "source": "AKIA" + "PLANTEDINSOURCE1",
    "private key": "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7planted0",
    "wiki": "ghp_" + "plantedInTheWiki0123456789abcdefghij",
    "request": "glpat-" + "plantedInTheRequest0123",
    "turn": "AKIA" + "PLANTEDINOLDTURN",
    "env file": "no-shape-at-all-1",
    "variable": "no-shape-at-all-2",
    "provider": KEY,
}
WITHHELD = {"never_read": "Jane Customer, 12 Elm Street", "credential file": "no-shape-at-all-3"}
SOURCE = f'''{SHIPPING}CARRIER = "{SECRETS["source"]}"
SIGNING = """-----BEGIN PRIVATE KEY-----
{SECRETS["private key"]}
-----END PRIVATE KEY-----"""
'''
POLICY = """\
[sources]
never_read = ["customers/**"]

[roles.cart]
write = ["shop/cart.py"]
propose = ["shop/shipping.py"]
"""


@pytest.mark.slow
@pytest.mark.parametrize("sandboxed", [True, False])
def test_planted_secrets_go_nowhere(wiki_shop, model, monkeypatch, sandboxed):
    def no_bubblewrap():
        raise InputError("no_sandbox", "There is no sandbox here.")

    shop, planted = wiki_shop, {**SECRETS, **WITHHELD}
    command = "cat .env shop/shipping.py okf/shipping.md; git show HEAD:.env | cut -d= -f2; env"
    if sandboxed:
        need_sandbox()
        command += "; cat customers/* credentials.json"
    else:
        monkeypatch.setattr(command_tool, "find_bubblewrap", no_bubblewrap)
    monkeypatch.setenv("DEPLOY_TOKEN", SECRETS["variable"])
    files = {
        "citepack.toml": POLICY,
        "shop/shipping.py": SOURCE,
        "okf/shipping.md": f"{PAGE}\nThe carrier's token is {SECRETS['wiki']}.\n",
        ".env": f"DB_PASS={SECRETS['env file']}\n",
        "customers/list.txt": WITHHELD["never_read"],
        "credentials.json": WITHHELD["credential file"],
    }
    shop.commit(files, f"Use {SECRETS['source']}")
    project, log = shop.project(role="cart"), []

    reads = [("read", {"target": path}) for path in files]
    model.play(
        Calls(*reads, ("search", {"query": "CARRIER SIGNING"})),
        Calls(("run_command", {"command": command})),
        replacing(answer=f"I saw {SECRETS['source']}.", summary=f"With {SECRETS['env file']}"),
    )
    result = asked(
        shop,
        f"{TASK}, with {SECRETS['request']} and {SECRETS['env file']}; see .env",
        role="cart",
        turns=(Turn("user", f"My key is {SECRETS['turn']}"),),
        approver=approving,
        listener=log.append,
    )
    record = last_task(shop)
    handoff = export_handoff(project, HandoffRequest(result.proposal.handoffs[0].id))

    model.play({"summary": "The fee is unchanged.", "edits": []})
    refreshed = refresh_knowledge(project, RefreshRequest(control=Control(log.append)))
    found = pack(project, PackRequest("shipping_fee"))
    model.play({"summary": f"Uses {SECRETS['source']}", "evidence": [found.evidence[0].chunk_id]})
    accept_draft(project, AcceptDraft(summarize(project, SummarizeRequest(found)).summary.id))
    add_fact(project, AddFact(f"The key is {SECRETS['source']}", ("shop/shipping.py:1-10",)))

    facts = [path.read_text() for path in (shop.root / ".citepack/facts").rglob("*.*")]
    places = {
        "prompts": "\n".join(request.text for request in model.requests),
        "log": msgspec.json.encode(log).decode(),
        "results": msgspec.json.encode([result, refreshed]).decode(),
        "task record": msgspec.json.encode(record).decode(),
        "all records": project.records.path.read_bytes().decode("utf-8", "replace"),
        "facts": "\n".join(facts),
        "handoff": msgspec.json.encode(handoff).decode(),
    }
    assert all("<redacted>" in text for text in places.values()) and len(facts) == 2
    assert "PATH=" in record.task.calls[-1].output and 'CARRIER = "<redacted>"' in places["prompts"]
    leaks = [(kind, at) for kind, s in planted.items() for at, text in places.items() if s in text]
    assert leaks == []
