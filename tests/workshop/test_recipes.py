import json
import subprocess

import pytest

from citepack.core.errors import CitepackError, ConflictError, InputError, RefusedError
from citepack.operations.assistant.ask import AskRequest, ask
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.workshop.operations import evaluators
from citepack.workshop.operations import recipes as kept
from citepack.workshop.operations.browser import OpenBrowser, open_browser
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.runs import RunId, StepRequest, preview_step, run_step, show_run
from citepack.workshop.recipes import (
    AnalyseBlock,
    EvaluatorSettings,
    GateSettings,
    GenerateBlock,
    ReadBlock,
    ReviewBlock,
    VerifyBlock,
    read_recipe,
)
from tests.assistant.shop import write_settings
from tests.assistant.stand_in import Fails
from tests.changes.test_commands import on_terminal
from tests.inspection.samples import PERFECT, saved_set
from tests.inspection.servers import answering, running_server
from tests.support import CITEPACK
from tests.workshop.kit import eventually, started, step
from tests.workshop.site import RAISE_FEE, raising_fee, shows

EVALUATORS = '''\
import os, pathlib, subprocess, sys, time

pathlib.Path("imported").touch()
LIMIT = int("3")


class Mentions:
    def __init__(self, word):
        self.word = word

    def __call__(self, request, output):
        return {"passed": self.word in output, "score": 0.5, "reason": request}


has_fee = Mentions("delivery_fee")
has_tax = Mentions("tax")


def helper(one):
    pass


async def agrees(request, output):
    """Always."""
    print("noise")
    return True, "fine"


def raises(request, output):
    raise ValueError("no way")


def truthy(request, output):
    return "False"


def exits(request, output):
    sys.exit(0)


def hangs(request, output):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    pathlib.Path("hanging").touch()
    time.sleep(600)


def _meet(mine, theirs):
    pathlib.Path(mine).touch()
    while not os.path.exists(theirs):
        time.sleep(0.01)
    return True


ping = lambda request, output: _meet("ping", "pong")
pong = lambda request, output: _meet("pong", "ping")
'''


def allow(project):
    file = evaluators.list_evaluators(project, evaluators.FindEvaluators())
    evaluators.approve_evaluators(
        project, evaluators.ApproveEvaluators(file.path, file.sha256, "terminal")
    )


def evaluated(shop, *names, **settings):
    project = shop.write({"app/evaluation.py": EVALUATORS}).project()
    allow(project)
    reading = ReadBlock(("shop/fees.py",), evaluators=EvaluatorSettings(names, **settings))
    return started(project, reading, ReviewBlock())


@pytest.mark.slow
def test_a_failed_condition_blocks_until_it_is_checked_again(shop, project, url, model):
    model.play("The fee is written in the page.", raising_fee())
    run = started(
        project,
        ReadBlock(("shop/fees.py",)),
        AnalyseBlock("Where is the fee?"),
        GenerateBlock(RAISE_FEE),
        VerifyBlock((shows("#fee", "costs 7"),), url),
        ReviewBlock("Looks right?"),
    )
    run = step(project, run)
    assert (run.step, model.requests) == (2, [])
    run = step(project, step(project, run))
    assert all("def delivery_fee" in request.text for request in model.requests)
    assert "The fee is written in the page." in model.requests[1].text
    proposal = run.attempts[-1].proposal
    assert preview_step(project, StepRequest(run.id)).unapplied == [proposal]

    open_browser(project, OpenBrowser(url))  # one browser for both checks
    run = step(project, run)
    assert (run.state, run.step, run.attempts[-1].outcome) == ("blocked", 4, "failed")
    apply(project, ApplyRequest(proposal, "terminal"))
    run = step(project, step(project, run))
    outcomes = ["finished", "finished", "finished", "failed", "passed", "finished"]
    assert (run.state, [one.outcome for one in run.attempts]) == ("finished", outcomes)
    assert len({one.approval.id for one in run.attempts}) == 6
    assert [one.check.proposals for one in run.attempts[3:5]] == [[], [proposal]]


def test_an_approval_is_for_one_try_at_one_step_as_it_was_shown(shop, project):
    run = started(project, ReviewBlock(), ReviewBlock(), ReadBlock(("shop/fees.py",)))
    ticket = preview_step(project, StepRequest(run.id)).ticket
    with pytest.raises(RefusedError):
        run_step(project, StepRequest(run.id, ticket))
    run_step(project, StepRequest(run.id, ticket, confirmed="studio"))
    with pytest.raises(ConflictError):
        run_step(project, StepRequest(run.id, ticket, confirmed="studio"))
    ticket = preview_step(project, StepRequest(step(project, run).id)).ticket
    shop.write({"shop/fees.py": "changed = True\n"})
    with pytest.raises(ConflictError):
        run_step(project, StepRequest(run.id, ticket, confirmed="studio"))
    assert len(show_run(project, RunId(run.id)).attempts) == 2
    assert "approv" not in (shop.root / ".citepack/recipes/flow.json").read_text()


def test_a_full_read_block_reaches_the_model_unless_the_user_caps_the_prompt(shop, project, model):
    files = {
        name: f"{'a line of text' * 5}\n" * 345 + f"end of {name}\n" for name in ("a.txt", "b.txt")
    }
    shop.write(files)
    model.play("Seen.")
    run = started(
        project, ReadBlock(tuple(files)), AnalyseBlock("Sum it up"), AnalyseBlock("Again")
    )
    run = step(project, step(project, run))
    assert all(f"end of {name}" in model.requests[0].text for name in files)
    assert run.attempts[-1].notes == []
    write_settings("[assistant.prompt]\ntotal = 40000\n")
    assert step(project, run).attempts[-1].notes == ["Cut to fit the prompt: b.txt."]


def test_a_model_that_fails_or_proposes_nothing_blocks(project, model):
    model.play(Fails(400, "No such model"), {"answer": "I would rather not.", "edits": []})
    run = started(project, GenerateBlock(RAISE_FEE), ReviewBlock())
    for words in ("No such model", "proposed no change"):
        run = step(project, run)
        assert (run.state, words in run.attempts[-1].summary) == ("blocked", True)


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        ([".env"], "credential file"),
        (["private/plan.txt"], "never_read"),
        (["../outside.txt"], "outside the project"),
        (["link.txt"], "symbolic link"),
        (["large.txt"], "over the limit of 24 KiB"),
        (["0.txt", "1.txt", "index.html"], "the limit for one block is 49,152"),
        ([f"{number}.txt" for number in range(9)], "from 1 to 8 files"),
    ],
)
def test_what_a_read_block_refuses(shop, project, paths, words):
    full = "line\n" * 4915 + "\n"
    settings = '[sources]\nnever_read = ["private/**"]\n'
    shop.write({".env": "A=1", "private/plan.txt": "x", "citepack.toml": settings})
    shop.write({"0.txt": full, "1.txt": full, "large.txt": f"{full}x"})
    (shop.root / "link.txt").symlink_to("index.html")
    assert step(project, started(project, ReadBlock(("0.txt", "1.txt")), name="full")).step == 2
    with pytest.raises(InputError) as refusal:
        step(project, started(project, ReadBlock(tuple(paths))))
    assert words in refusal.value.message


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ({"kind": "shell"}, "'shell'"),
        ({"kind": "review", "approved": True}, "unknown field `approved`"),
        ({"kind": "verify"}, "Block 1 (verify): Give from 1 to 12 conditions"),
        ({"kind": "review", "evaluators": {"names": ["Mentions('x')"]}}, "not a plain name"),
        ({"kind": "review", "evaluators": {"names": ["a"], "timeout": 0}}, "time-out"),
        ({"kind": "verify", "gate": {"set": "s", "endpoint": "e", "url": "x"}}, "unknown field"),
    ],
)
def test_definitions_with_mistakes(block, words):
    with pytest.raises(InputError) as refusal:
        read_recipe(json.dumps({"version": 1, "blocks": [block]}), "x.json")
    assert words in refusal.value.message


def test_a_newer_or_broken_recipe_is_listed_with_its_problem(shop, project):
    started(project, ReviewBlock())
    shop.write({".citepack/recipes/new.json": '{"version": 2}', ".citepack/recipes/z.json": "{"})
    good, newer, broken = kept.list_recipes(project, EmptyRequest()).recipes
    assert good.recipe and "has format 2" in newer.problem and "not valid JSON" in broken.problem
    with pytest.raises(ConflictError):
        started(project, ReviewBlock("another"))


def test_renaming_moves_a_recipe_and_any_listed_one_can_be_removed(shop, project):
    for name in ("first", "second"):
        started(project, ReviewBlock(name), name=name)
    assert shop.cli("recipe", "rename", "first", "second", "--json").json["error"] == "name_taken"
    assert shop.cli("recipe", "rename", "first", "third").status == 0
    odd = {"with space": "{}", "huge": " " * 300_000}
    shop.write({f".citepack/recipes/{name}.json": text for name, text in odd.items()})
    for name in odd:
        kept.remove_recipe(project, kept.RecipeName(name))
    left = kept.list_recipes(project, EmptyRequest()).recipes
    assert {one.name: one.recipe.blocks[0].note for one in left} == {
        "second": "second",
        "third": "first",
    }


def test_evaluators_are_listed_unimported_and_run_only_as_approved(shop, project):
    shop.write({"app/evaluation.py": EVALUATORS})
    names = [
        one.name
        for one in evaluators.list_evaluators(project, evaluators.FindEvaluators()).evaluators
    ]
    assert names == "has_fee has_tax agrees raises truthy exits hangs ping pong".split()
    run = started(project, ReviewBlock(evaluators=EvaluatorSettings(("agrees",))))
    refused = shop.cli("recipe", "step", run.id, "--yes", "--json")
    assert (refused.status, refused.json["error"]) == (1, "evaluators_not_approved")
    allow(project)
    shop.write({"app/evaluation.py": f"{EVALUATORS}# edited\n"})
    with pytest.raises(RefusedError, match="haven't approved"):
        step(project, run)
    assert not (shop.root / "imported").exists()
    assert "is approved" in shop.cli("recipe", "evaluators", "--approve").out
    assert step(project, run).state == "finished"


def test_evaluators_run_at_once_and_are_given_the_request_and_output(shop, project):
    run = step(project, evaluated(shop, "pong", "ping", "has_fee", order="name", timeout=90))
    verdicts = [(v.name, v.status, v.score, v.reason) for v in run.attempts[0].verdicts]
    assert verdicts == [
        ("has_fee", "passed", 0.5, "shop/fees.py"),
        ("ping", "passed", None, ""),
        ("pong", "passed", None, ""),
    ]
    assert run.step == 2


def test_a_failure_or_an_error_blocks(shop, project):
    run = step(project, evaluated(shop, "has_tax", "raises", "truthy", "exits", errors="first"))
    verdicts = run.attempts[0].verdicts
    assert [one.status for one in verdicts] == ["error", "error", "error", "failed"]
    assert "ValueError: no way (app/evaluation.py:" in verdicts[0].reason
    assert "neither True nor False" in verdicts[1].reason
    assert (run.state, run.step) == ("blocked", 1)


@pytest.mark.slow
def test_a_time_out_blocks_and_leaves_no_process(shop, project, no_process_left):
    run = step(project, evaluated(shop, "hangs", timeout=1.5))
    assert (run.state, run.attempts[0].verdicts[0].status) == ("blocked", "timed_out")


@pytest.mark.slow
def test_evaluators_end_when_citepack_is_killed(shop, project, no_process_left):
    run = evaluated(shop, "hangs", timeout=600)
    with subprocess.Popen([*CITEPACK, "recipe", "step", run.id, "-y"], cwd=shop.root) as process:
        try:
            eventually((shop.root / "hanging").exists)
            with pytest.raises(ConflictError, match="is running"):
                step(project, run)
        finally:
            process.kill()
    assert show_run(project, RunId(run.id)).state == "blocked"


def test_the_inspection_gate_is_a_check(project):
    name = "kept"
    saved_set(project, name)
    with running_server(answering(PERFECT)) as server:
        named = started(project, VerifyBlock(gate=GateSettings(name, server.url)), name="by-url")
        with pytest.raises(CitepackError):
            step(project, named)
        write_settings(f'[inspection.endpoints.staging]\nurl = "{server.url}"\n')
        run = started(
            project,
            VerifyBlock(gate=GateSettings(name, "staging")),
            VerifyBlock(gate=GateSettings(name, "staging")),
        )
        assert server.url in preview_step(project, StepRequest(run.id)).lines[0]
        assert step(project, run).attempts[0].outcome == "passed"
    with running_server(answering({case: [] for case in PERFECT})) as blind:
        write_settings(f'[inspection.endpoints.staging]\nurl = "{blind.url}"\n')
        assert step(project, run).state == "blocked"


def test_a_finished_task_becomes_a_candidate(shop, project, model):
    model.play(raising_fee())
    unsent = ask(project, AskRequest(RAISE_FEE, dry_run=True)).task_id
    with pytest.raises(InputError, match="didn't finish"):
        kept.recipe_from_task(project, kept.FromTask(unsent))
    candidate = shop.cli("recipe", "from-task", ask(project, AskRequest(RAISE_FEE)).task_id)
    first, second = candidate.json["blocks"]
    assert (first, second["kind"]) == ({"kind": "generate", "request": RAISE_FEE}, "review")
    assert shop.git("status", "--short") == ""
    assert shop.cli("recipe", "save", "again", "-", stdin=candidate.out).status == 0
    run = shop.cli("recipe", "run", "again", "--json").json
    assert (run["state"], run["attempts"], len(model.requests)) == ("waiting", [], 1)


@pytest.mark.slow
def test_a_terminal_asks_before_each_step(shop, project, model):
    model.play(raising_fee())
    started(project, GenerateBlock(RAISE_FEE), ReviewBlock("First"), ReviewBlock("Second"))
    done = on_terminal(shop, "recipe", "run", "flow", typed="y\ny\ny\nn\n")
    assert (done.stderr.count("Do this step?"), "Apply it first?" in done.stderr) == (3, True)
    assert "waits for step 3" in done.stdout
    assert "costs 7" in (shop.root / "index.html").read_text()
