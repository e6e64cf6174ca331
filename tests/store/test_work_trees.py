"""What work trees share, what they don't, and what outlives one."""

import shutil
import subprocess
import sys

import pytest

from citepack.assistant.records import Task
from citepack.assistant.task_store import TaskStore
from citepack.changes.records import HANDOFFS, Handoff
from citepack.operations.assistant.tasks import FindThread, ShowTask, find_thread, show_task
from citepack.workshop.conditions import BROWSER_ERRORS, BrowserError
from citepack.workshop.records import forget, keep_last, save
from tests.store.trees import FEES, add_tree, do, edit, event_texts, state_of
from tests.support import Folder

pytestmark = pytest.mark.slow
SETTINGS = """\
[roles.shop]
write = ["fees.py", "keys.py"]
propose = ["order.yaml"]
approval = ["keys.py"]

[roles.platform]
write = ["order.yaml"]
"""
SHOP, PLATFORM = ("--role", "shop"), ("--role", "platform")
RAISED = FEES.replace("5", "7")


@pytest.fixture
def main(repo):
    return repo.commit({"citepack.toml": SETTINGS, "fees.py": FEES, "order.yaml": "in: USD\n"})


@pytest.fixture
def agent(main):
    return add_tree(main, "agent")


def propose(tree, path="fees.py", content=RAISED):
    return tree.cli("propose", "-", "--json", *SHOP, stdin=edit(path, content)).json


def refusal(tree, *arguments):
    return tree.cli("--json", *arguments).json["error"]


def listed(tree):
    return [one["id"] for one in do(tree, "review", "--list")["proposals"]]


def test_a_draft_waits_everywhere_and_is_judged_where_it_is_seen(main, agent):
    agent.commit({"fees.py": RAISED})
    draft = do(agent, "draft", "add", "The fee is 7.", "--source", "fees.py:1-2")
    do(agent, "event", "add", "Raised the fee.")
    assert [one["freshness"] for one in do(agent, "draft", "list")["drafts"]] == ["fresh"]
    commit = agent.git("rev-parse", "HEAD")
    main.git("worktree", "remove", agent.root)
    assert event_texts(main) == ["Raised the fee."]
    assert refusal(main, "draft", "accept", draft["id"]) == "stale_draft"
    main.git("merge", "--quiet", commit)
    assert do(main, "draft", "accept", draft["id"])["review_state"] == "accepted"


def test_a_handoff_outlives_the_trees_that_sent_and_accepted_it(main, agent):
    (handoff,) = propose(agent, "order.yaml", "in: KRW\n")["handoffs"]
    main.git("worktree", "remove", agent.root)
    differing = add_tree(main, "differing").write({"order.yaml": "in: EUR\n"})
    accepting = ("handoff", "accept", handoff["id"], *PLATFORM)
    assert differing.cli("--json", *accepting).json["status"] == "blocked"
    owner = add_tree(main, "owner")
    proposal = do(owner, *accepting)["id"]
    main.git("worktree", "remove", owner.root)
    do(main, "gc", "--older-than", "1")
    do(main, "apply", proposal, "--yes", *PLATFORM)
    assert (main.root / "order.yaml").read_text() == "in: KRW\n"


def test_a_proposal_is_listed_in_its_tree_and_then_everywhere_if_never_applied(main, agent):
    applied = propose(agent)["id"]
    do(agent, "apply", applied, "--yes", *SHOP)
    own = propose(main, content=FEES.replace("5", "6"))["id"]
    waiting = propose(agent, content=FEES.replace("5", "9"))["id"]
    assert (listed(main), listed(agent)) == ([own], [waiting, applied])
    main.git("worktree", "remove", "--force", agent.root)
    assert listed(main) == [waiting, own]
    assert do(main, "review")["id"] == own
    assert "+    return 7" in do(main, "review", applied)["diff"]


def test_undo_follows_a_tree_that_moves_and_reaches_no_other(main, agent, tmp_path):
    id = propose(agent)["id"]
    do(agent, "apply", id, "--yes", *SHOP)
    main.write({"fees.py": RAISED})
    assert refusal(main, "undo", "--yes", *SHOP) == "nothing_to_undo"
    assert refusal(main, "undo", id, "--yes", *SHOP) == "nothing_to_undo"
    main.git("worktree", "move", agent.root, tmp_path / "moved")
    do(Folder(tmp_path / "moved"), "undo", "--yes", *SHOP)
    assert (tmp_path / "moved/fees.py").read_text() == FEES


def test_a_later_tree_of_the_same_name_inherits_no_undo(main, agent):
    do(agent, "apply", propose(agent)["id"], "--yes", *SHOP)
    main.git("worktree", "remove", "--force", agent.root)
    again = add_tree(main, "agent").write({"fees.py": RAISED})
    assert refusal(again, "undo", "--yes", *SHOP) == "nothing_to_undo"


def test_an_approval_or_an_applied_handoff_excuses_only_its_own_tree(main, agent):
    gated = propose(agent, "keys.py", "KEYS = []\n")["id"]
    do(agent, "approve", gated, "--yes")
    assert refusal(main, "apply", gated, "--yes", *SHOP) == "approval_required"
    do(agent, "apply", gated, "--yes", *SHOP)
    (handoff,) = propose(agent, "order.yaml", "in: KRW\n")["handoffs"]
    accepted = do(agent, "handoff", "accept", handoff["id"], *PLATFORM)["id"]
    do(agent, "apply", accepted, "--yes", *PLATFORM)
    assert do(agent, "guard", *SHOP)["violations"] == []
    main.write({"keys.py": "KEYS = []\n", "order.yaml": "in: KRW\n"})
    violations = main.cli("guard", "--json", *SHOP).json["violations"]
    assert [one["path"] for one in violations] == ["keys.py", "order.yaml"]


@pytest.mark.parametrize("collector", ["main", "agent"])
def test_gc_leaves_what_another_tree_needs(main, agent, collector):
    here, there = (main, agent) if collector == "main" else (agent, main)
    do(here, "apply", propose(here, content="ONE = 1\n")["id"], "--yes", *SHOP)
    pack = do(there, "pack", "fee", "--save")["id"]
    do(there, "apply", propose(there)["id"], "--yes", *SHOP)
    waiting = propose(there, content="TWO = 2\n")["id"]
    removed = do(here, "gc", "--older-than", "0")["removed"]
    assert (removed["applies"], removed["proposals"], removed["packs"]) == (1, 1, 0)
    assert all(b"ONE" not in path.read_bytes() for path in main.root.glob(".git/**/blobs/*"))
    assert there.cli("check", pack, "--json").json["pack_id"] == pack
    do(there, "apply", waiting, "--yes", *SHOP)
    for _ in range(2):
        do(there, "undo", "--yes", *SHOP)
    assert (there.root / "fees.py").read_text() == FEES


def test_gc_removes_the_old_records_of_a_removed_tree(main, agent):
    do(agent, "apply", propose(agent)["id"], "--yes", *SHOP)
    main.git("worktree", "remove", "--force", agent.root)
    removed = do(main, "gc", "--older-than", "0")["removed"]
    assert (removed["applies"], removed["proposals"], removed["versions"]) == (1, 1, 2)
    assert len(event_texts(main)) == 1


def test_gc_leaves_a_waiting_handoffs_task_and_that_tasks_proposal(main, agent):
    proposal, records = propose(agent)["id"], agent.project().records
    for id in ("task_named", "task_other"):
        task = Task(id=id, created_at="", kind="ask", request="?", proposal=proposal)
        TaskStore(records).save(task)
    save(records, HANDOFFS, Handoff("handoff_1", "", None, None, "", [], "", task="task_named"))
    main.git("worktree", "remove", agent.root)
    assert do(main, "gc", "--older-than", "0")["removed"]["tasks"] == 1
    assert show_task(main.project(), ShowTask("task_named")).task.proposal == proposal
    assert "+    return 7" in do(main, "review", proposal)["diff"]


def test_gc_leaves_the_versions_of_the_main_trees_interrupted_apply(main, agent):
    die = (
        "import os; from citepack.changes.journal import Journal\n"
        "from citepack.changes.transaction import FileWrite\n"
        "from citepack.operations.transactions import write_files\n"
        "from citepack.operations.project import Project\n"
        "from citepack.repo.location import locate\n"
        "from citepack.core.identity import sha256_hex\n"
        "Journal.commit = lambda *_: os._exit(0)\n"
        "old = sha256_hex(open('fees.py', 'rb').read())\n"
        "write_files(Project(locate()), [FileWrite('fees.py', b'', old)])"
    )
    subprocess.run([sys.executable, "-c", die], cwd=main.root, check=True)
    assert (main.root / "fees.py").read_text() == ""
    do(agent, "gc", "--older-than", "0")
    do(main, "status")
    assert (main.root / "fees.py").read_text() == FEES


def test_a_follow_up_continues_this_trees_conversation(main, agent):
    for tree in (main, agent):
        name = tree.root.name
        task = Task(id=name, created_at="", kind="ask", request="?", answer="!", status="finished")
        TaskStore(tree.project().records).save(task)
    assert find_thread(main.project(), FindThread()).task_id == "repo"
    assert show_task(main.project(), ShowTask()).task.id == "repo"
    assert show_task(main.project(), ShowTask("agent")).task.id == "agent"


def test_one_tree_neither_crowds_out_nor_clears_anothers_records(main, agent):
    for tree in (agent, main):
        ids = [f"{tree.root.name}{number}" for number in range(3)]
        errors = [BrowserError(id, "", "console_error", "oops", "", "") for id in ids]
        keep_last(tree.project().records, BROWSER_ERRORS, errors, 2)
    assert forget(main.project().records, BROWSER_ERRORS) == 2
    assert [one.id for one in BROWSER_ERRORS.all(agent.project().records)] == ["agent2", "agent1"]


def test_the_latest_lot_is_this_trees_and_a_set_outlives_it(main, agent):
    simulate = ("inspect", "simulate", "--across", "3", "--defect-rate", "1")
    do(agent, *simulate)
    do(main, "inspect", "simulate", "--across", "3", "--defect-rate", "0")
    do(main, "gc", "--older-than", "0")
    cases = do(agent, "inspect", "cases", "add", "kept", "--all-failures")["cases"]
    main.git("worktree", "remove", agent.root)
    assert do(main, "inspect", "cases", "show", "kept")["cases"] == cases


@pytest.mark.parametrize("in_main_too", [True, False])
def test_a_submodules_records_outlive_the_tree_that_cloned_it(main, tmp_path, in_main_too):
    library = Folder(tmp_path / "library").init().commit({"fees.py": FEES})
    submodule = ("-c", "protocol.file.allow=always", "submodule", "--quiet")
    main.git(*submodule, "add", library.root, "library")
    main.commit()
    if not in_main_too:
        main.git(*submodule, "deinit", "library")
        shutil.rmtree(main.root / ".git/modules")
    agent = add_tree(main, "agent")
    agent.git(*submodule, "update", "--init")
    do(Folder(agent.root / "library"), "event", "add", "In the library.")
    main.git("worktree", "remove", "--force", agent.root)
    main.git(*submodule, "update", "--init")
    assert event_texts(Folder(main.root / "library")) == ["In the library."]
    assert event_texts(main) == []


def test_doctor_names_both_places(main, agent):
    details = {part["name"]: part["detail"] for part in agent.cli("doctor", "--json").json["parts"]}
    assert (details["records"], details["work tree"]) == (str(state_of(main)), str(state_of(agent)))


WRITER = """
import json, sys
from citepack.operations.changes import apply, proposals
from citepack.operations.knowledge import drafts, events
from citepack.operations.project import Project
from citepack.operations.setup import gc
from citepack.repo.location import locate

project, name = Project(locate(), role="shop"), sys.argv[1]

def propose(path, content):
    text = json.dumps({"edits": [{"op": "write", "path": path, "content": content}]})
    return proposals.propose(project, proposals.ProposeRequest(text)).id

for number in range(4):
    text = f"{name} {number}"
    events.add_event(project, events.AddEvent(text))
    drafts.add_draft(project, drafts.AddDraft(text, ("order.yaml:1-1",)))
    propose("order.yaml", f"in: {text}\\n")
    apply.apply(project, apply.ApplyRequest(propose("fees.py", f"# {text}\\n"), "flag"))
    gc.collect_garbage(project, gc.GcRequest(1))
for number in range(4):
    apply.undo(project, apply.UndoRequest(confirmed="flag"))
"""


def test_eight_trees_writing_at_once_lose_nothing(main):
    trees = [main, *(add_tree(main, f"tree{number}") for number in range(7))]
    running = [
        subprocess.Popen([sys.executable, "-c", WRITER, tree.root.name], cwd=tree.root)
        for tree in trees
    ]
    assert [process.wait() for process in running] == [0] * 8
    assert {(tree.root / "fees.py").read_text() for tree in trees} == {FEES}
    for tree in trees[1:]:
        main.git("worktree", "remove", tree.root)
    expected = sorted(f"{tree.root.name} {number}" for tree in trees for number in range(4))
    assert sorted(one["text"] for one in do(main, "draft", "list")["drafts"]) == expected
    assert len(do(main, "handoff", "list")["handoffs"]) == len(expected)
    assert len(event_texts(main)) == 3 * len(expected)
