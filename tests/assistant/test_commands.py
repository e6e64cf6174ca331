"""`ask`, `task` and `login`, as real processes."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from citepack.operations.setup.gc import GcRequest, collect_garbage
from tests.assistant.shop import SHIPPING, TASK, asked, last_task, replacing, saying
from tests.assistant.stand_in import Calls, Fails, Waits
from tests.support import CITEPACK

pytestmark = pytest.mark.slow


@pytest.fixture
def model(model, monkeypatch):
    """Ollama's client is the quickest to import."""
    return model.configure(monkeypatch, "ollama")


def start(shop, *arguments, stdin=subprocess.DEVNULL):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*CITEPACK, *arguments], cwd=shop.root, stdin=stdin, text=True, **pipes)


def test_ask_follow_up_and_look_at_the_prompt(shop, model):
    model.play(replacing(answer="Done.\x1b[2J"), replacing(new="else 9"))
    first = shop.cli("ask", TASK)
    assert first.status == 0 and "Next: citepack apply proposal_" in first.out
    assert "\x1b" not in first.out
    for name in ("okf_raw_chars", "okf_compacted_chars", "okf_saved_chars", "prompt_raw_chars"):
        assert f"{name}=" in first.err
    assert model.requests[0].tools == [
        "search",
        "read",
        "refs",
    ]  # nobody is there to approve a command

    second = shop.cli("ask", "-c", "no, make it 9", "--json").json
    assert "else 9" in second["proposal"]["diff"] and "pending proposal" in model.requests[1].text
    shown = shop.cli("task", "show", second["task_id"], "--prompt").out
    assert model.requests[1].body["messages"][-1]["content"] in shown
    assert shop.cli("task", "list").out.count("finished") == 2
    assert "shop/shipping.py" in shop.cli("task", "show").out


def test_exit_statuses(shop, model):
    model.play(Fails(404, "model not found"))
    failed = shop.cli("ask", TASK, "--json")
    assert (failed.status, failed.json["error"]) == (2, "no_such_model")
    assert "ollama pull" in failed.json["metadata"]["hint"]
    assert shop.cli("ask", "fix it").status == 1
    alone = shop.cli("ask", TASK, env={"CITEPACK_PROVIDER": "none"})
    assert alone.status == 0 and "FREE_FROM" in alone.out and "citepack login" in alone.out


def test_a_person_at_a_terminal_approves_a_command(shop, model):
    model.play(Calls(("run_command", {"command": "echo $((6 * 7))"})), saying())
    keyboard, terminal = pty.openpty()
    with start(shop, "ask", TASK, stdin=terminal) as process:
        os.write(keyboard, b"y\n")
        _, log = process.communicate(timeout=120)
    os.close(keyboard)
    os.close(terminal)
    task = last_task(shop).task
    assert "| echo $((6 * 7))" in log and task.calls[0].output.endswith("42\n")
    assert task.approvals[0].channel == "terminal"


@pytest.mark.parametrize(
    ("how", "status", "exit_status"),
    [
        ("cancel", "cancelled", 1),
        (signal.SIGINT, "cancelled", 130),
        (signal.SIGKILL, "interrupted", -9),
    ],
)
def test_however_a_task_is_stopped_its_record_says_so(shop, model, how, status, exit_status):
    model.play(Waits())
    with start(shop, "ask", TASK) as process:
        assert model.waiting.wait(120)
        assert collect_garbage(shop.project(), GcRequest(0)).removed["tasks"] == 0
        if how == "cancel":
            assert "is stopping" in shop.cli("task", "cancel", last_task(shop).task.id).out
        else:
            process.send_signal(how)
        _, log = process.communicate(timeout=100)
    assert (last_task(shop).task.status, process.returncode) == (status, exit_status)
    assert "Traceback" not in log


def test_gc_removes_old_tasks_with_their_prompts(shop, model):
    model.play(replacing())
    asked(shop)
    project = shop.project()
    assert collect_garbage(project, GcRequest(1)).removed["tasks"] == 0
    assert collect_garbage(project, GcRequest(0)).removed["tasks"] == 1
    with project.records.read() as records:
        left = records.execute("SELECT task FROM task_prompts UNION SELECT task FROM task_texts")
        assert left.fetchall() == []


def test_login_takes_a_key_from_a_pipe(shop, model, monkeypatch):
    for name in model.environment():
        monkeypatch.delenv(name)
    done = shop.cli(
        "login", "claude", "--url", model.url, "--with-key", stdin="\ufeffpiped-key-1\r\n"
    )
    assert done.status == 0 and "piped-key-1" not in done.out + done.err
    assert shop.cli("login", "--json").json["credential"] == "file"


def test_refresh_and_summarize(wiki_shop, model):
    wiki_shop.commit({"shop/shipping.py": SHIPPING.replace("else 5", "else 7")})
    model.play({"summary": "It holds.", "edits": []})
    assert ": still true. It holds." in wiki_shop.cli("knowledge", "refresh").out
    model.play({"summary": "Dearer.", "edits": [{"old": "fee of 5", "new": "fee of 7"}]})
    refreshed = wiki_shop.cli("knowledge", "refresh")
    assert refreshed.status == 0 and "+Small orders pay a fee of 7" in refreshed.out

    def cite(request):
        return {
            "summary": "It costs 7.",
            "evidence": [w for w in request.text.split() if w.startswith("chk_")][:1],
        }

    model.play(cite)
    assert "Unreviewed: `It costs 7.`" in wiki_shop.cli("pack", "shipping_fee", "--summarize").out


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["pack", "fee"], "citepack.assistant"), (["ask", TASK], "pydantic")],
)
def test_what_is_not_used_is_not_imported(shop, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "citepack", *arguments]
    imports = subprocess.run(
        command, cwd=shop.root, capture_output=True, text=True, check=True
    ).stderr
    assert "citepack.context" in imports and unwanted not in imports
