"""Tool calls, approvals, caps and cancellation."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from msgspec import Struct

from citepack.assistant.control import ApprovalDecision, Control, typed_tool
from citepack.assistant.errors import StoppedError
from citepack.assistant.replies import fault
from citepack.core.errors import InputError
from citepack.operations.assistant import command_tool
from citepack.operations.assistant.model_call import ModelCallRequest, call_model
from citepack.operations.assistant.tasks import CancelTask, cancel_task
from tests.assistant.shop import SHIPPING, approving, asked, last_task, saying, write_settings
from tests.assistant.stand_in import Calls, Waits
from tests.assistant.waiting import free_port, listens, until
from tests.support import living, need_sandbox

pytestmark = pytest.mark.slow
SERVER = Path(__file__).with_name("mcp_server.py")


def running(command):
    return Calls(("run_command", {"command": command}))


def is_gone(pid):
    return not living(process for process in psutil.process_iter() if process.pid == pid)


@pytest.fixture
def no_sandbox(monkeypatch):
    def missing():
        raise InputError("no_sandbox", "There is no sandbox here.")

    monkeypatch.setattr(command_tool, "find_bubblewrap", missing)


def test_each_call_has_an_id_and_ends_in_a_result_or_an_error(shop, model):
    shop.write({".env": "A=b\n"})
    calls = [
        ("search", {"query": "print_receipt"}),
        ("read", {"target": ".env"}),
        ("read", {"target": "../outside.py"}),
        ("read", {"path": "shop/cart.py"}),
        ("read", '{"target": '),
        ("run_command", {"command": "true"}),
    ]
    model.play(Calls(*calls), saying())
    events = []
    asked(shop, listener=events.append)

    records = last_task(shop).task.calls
    assert [r.status for r in records] == ["result", *["error"] * 5]
    assert [r.error for r in records[3:]] == ["bad_arguments", "bad_arguments", "no_such_tool"]
    assert "def print_receipt" in records[0].output and "credential file" in records[1].output
    assert [(e.name, e.call.id) for e in events if e.call] == [
        (name, record.id) for record in records for name in ("tool_start", f"tool_{record.status}")
    ]
    assert len({record.id for record in records}) == 6


def test_a_long_file_is_read_in_cited_parts(shop, model):
    shop.commit({"shop/rates.py": "".join(f"RATE_{n} = {n}\n" for n in range(1, 2001))})
    model.play(Calls(("read", {"target": "shop/rates.py"})), saying())
    asked(shop)
    output = last_task(shop).task.calls[0].output
    last = output.split("shop/rates.py:1-")[1].split("`")[0]
    assert f"RATE_{last} = {last}\n```\nThere was no room for the rest, to line 2000" in output


@pytest.mark.parametrize("decision", [ApprovalDecision(False, "terminal"), None])
def test_a_command_without_a_yes_does_not_run(shop, model, no_sandbox, decision):
    model.play(running("touch ran"), saying())
    asked(shop, approver=lambda request: decision)
    task = last_task(shop).task
    assert task.calls[0].error == "declined" and not (shop.root / "ran").exists()
    assert [approval.granted for approval in task.approvals] == ([False] if decision else [])


def test_the_sandbox_keeps_the_project_as_it_is(shop, model):
    need_sandbox()
    shown = []
    model.play(running("wc -l shop/shipping.py; echo x >> shop/shipping.py"), saying())
    asked(shop, approver=lambda request: shown.append(request) or approving(request))
    task = last_task(shop).task
    (call,), (approval,) = task.calls, task.approvals
    assert call.error == "command_failed"
    assert "6 shop/shipping.py" in call.output and "Read-only" in call.output
    assert (approval.call, approval.email, approval.channel) == (
        call.id,
        "test@example.com",
        "studio",
    )
    assert approval.subject == shown[0].subject and "in the sandbox" in shown[0].note
    assert shop.git("status", "--porcelain") == "" and task.checkpoints == []


def test_the_sandbox_hides_the_users_secrets_and_says_so(shop, model, tmp_path, monkeypatch):
    need_sandbox()
    (tmp_path / "home/.aws").mkdir(parents=True)
    (tmp_path / "home/.aws/credentials").write_text("plum")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STORE", "redis://:plum@db")
    model.play(running("echo ${STORE:-unset}; cat ~/.aws/credentials"), saying())
    asked(shop, approver=approving)
    (call,) = last_task(shop).task.calls
    assert "\nunset\n" in call.output and "plum" not in call.output
    assert "~/.aws" in call.output and "$STORE" in call.output


def test_with_no_sandbox_the_person_is_told_and_changes_are_checkpointed(shop, model, no_sandbox):
    shop.write({"draft.py": "mine = 1\n"})
    shown = []
    model.play(running("echo 'x = 1' >> shop/shipping.py; rm draft.py"), running("true"), saying())
    asked(shop, approver=lambda request: shown.append(request) or approving(request))
    detail = last_task(shop)
    draft, shipping = detail.task.checkpoints
    assert len(shown) == 2 and "NO SANDBOX" in shown[0].note
    assert (draft.after_sha256, detail.texts[draft.before_sha256].text) == (None, "mine = 1\n")
    assert detail.texts[shipping.before_sha256].text == SHIPPING
    assert detail.texts[shipping.after_sha256].text == SHIPPING + "x = 1\n"
    assert shipping.source == detail.task.calls[0].id and detail.task.before != detail.task.after


def test_a_flood_of_output_keeps_its_ends(shop, model, no_sandbox):
    model.play(running("echo first; yes middle | head -c 3000000; echo; echo last"), saying())
    asked(shop, approver=approving)
    output = last_task(shop).task.calls[0].output
    assert len(output) <= 8_000 and "\nfirst\n" in output and output.endswith("last\n")


def test_a_command_that_hangs_is_stopped(shop, model):
    write_settings("[assistant]\ntool_timeout = 0.3\n")
    model.play(running("sleep 600"), saying())
    assert asked(shop, approver=approving).answer == "Done."
    assert last_task(shop).task.calls[0].error == "command_timeout"


def test_cancelling_ends_a_command_and_its_children(shop, model, no_sandbox, tmp_path):
    pid, cancel = tmp_path / "pid", threading.Event()
    model.play(running(f"sleep 600 & echo $! > {pid}; wait"))
    with ThreadPoolExecutor() as pool:
        future = pool.submit(asked, shop, approver=approving, cancel=cancel)
        until(lambda: pid.exists() and pid.read_text())
        cancel.set()
        assert future.exception(120).code == "cancelled"
    until(lambda: is_gone(int(pid.read_text())))
    task = last_task(shop).task
    assert (task.status, task.calls[0].error) == ("cancelled", "cancelled")


def test_a_task_that_waits_for_the_model_is_cancelled_by_its_id(shop, model):
    model.play(Waits())
    with ThreadPoolExecutor() as pool:
        future = pool.submit(asked, shop)
        assert model.waiting.wait(120)
        task = last_task(shop).task
        assert (
            task.status == "running"
            and cancel_task(shop.project(), CancelTask(task.id)).was_running
        )
        assert future.exception(100).code == "cancelled"
    assert not cancel_task(shop.project(), CancelTask(task.id)).was_running


def test_steps_are_capped(shop, model):
    write_settings("[assistant]\nmax_steps = 3\n")
    model.play(Calls(("search", {"query": "fee"})))
    with pytest.raises(StoppedError, match="after 3 steps"):
        asked(shop)
    assert ["final reply now" in request.text for request in model.requests] == [False, False, True]


def test_cost_is_capped_before_it_is_spent(shop, model):
    write_settings("[assistant]\nmax_cost = 0.15\ninput_price = 1\noutput_price = 999\n")
    model.play(Calls(("search", {"query": "fee"})))
    with pytest.raises(StoppedError, match=r"cost about \$0.2018"):
        asked(shop)
    assert len(model.requests) == 2 and last_task(shop).task.error.error == "cost_limit"


def ask_the_tracker(shop, model):
    model.play(Calls(*[("mcp_tracker_ticket", {"number": n}) for n in (7, -1)]), saying())
    events = []
    asked(shop, approver=approving, listener=events.append)
    task = last_task(shop).task
    assert "Ticket 7 asks for a higher fee" in model.requests[1].text
    assert [(call.tool, call.error) for call in task.calls] == [
        ("mcp_tracker_ticket", None),
        ("mcp_tracker_ticket", "mcp_failed"),
    ]
    assert [approval.call for approval in task.approvals] == [call.id for call in task.calls]
    return [event.message for event in events if event.name == "notice"]


def test_mcp_servers_are_called_after_approval_and_then_stopped(shop, model, tmp_path):
    write_settings(
        f"[mcp_servers.tracker]\ncommand = {json.dumps(sys.executable)}\n"
        f"args = {json.dumps([str(SERVER), str(tmp_path)])}\n"
        'env = { TRACKER_TOKEN = "plain-looking-7731" }\n'
        '[mcp_servers.absent]\ncommand = "no-such-program-here"\n'
        '[mcp_servers.dying]\ncommand = "false"\n'
        "[mcp_servers.empty]\n"
    )
    notices = ask_the_tracker(shop, model)
    assert [notice.split()[3] for notice in notices] == ["absent", "dying", "empty"]
    assert "Token: <redacted>" in model.requests[1].text
    assert is_gone(int((tmp_path / "pid").read_text()))


def test_an_mcp_server_can_be_a_url(shop, model, tmp_path):
    port = free_port()
    write_settings(f'[mcp_servers.tracker]\nurl = "http://127.0.0.1:{port}/mcp"\n')
    with open(os.devnull, "w") as quiet:
        server = subprocess.Popen([sys.executable, SERVER, tmp_path, str(port)], stderr=quiet)
    try:
        until(lambda: listens(port))
        assert ask_the_tracker(shop, model) == []
    finally:
        server.kill()
        server.wait()


class Cell(Struct):
    title: str


def test_a_caller_adds_its_own_tools_and_instructions_and_gets_a_typed_value(shop, model):
    tool = typed_tool("read-cells", "Read a cell.", Cell, lambda cell: cell.title.upper())
    model.play(Calls(("read-cells", {"title": "loops"})), {"title": ""}, {"title": "Loops"})
    request = ModelCallRequest(
        "name the lesson",
        kind="lesson",
        output=Cell,
        check=lambda cell: [] if cell.title else [fault("no_title", "Give a title.")],
        control=Control(tools=[tool], instructions="Teach gently."),
    )
    result = call_model(shop.project(), request)
    first, second, third = model.requests
    assert result.value == Cell("Loops") and last_task(shop).task.kind == "lesson"
    assert first.tools == ["read-cells"] and "Teach gently." in first.text
    assert "title" in first.body["tools"][0]["function"]["parameters"]["properties"]
    assert "LOOPS" in second.text and "Give a title." in third.text


def test_a_caller_can_ask_for_plain_text_about_a_pack(shop, model):
    model.play("It is free from 50.")
    result = call_model(shop.project(), ModelCallRequest("explain shipping_fee", with_pack=True))
    assert result.text == "It is free from 50." and "FREE_FROM" in model.requests[0].text


def test_a_callers_tool_may_need_approval_for_some_calls_only(shop, model):
    def subject(cell):
        return None if cell.title == "shipped" else cell.title

    tool = typed_tool("cell-call", "Run a cell.", Cell, lambda cell: "ran", subject=subject)
    model.play(Calls(*[("cell-call", {"title": title}) for title in ("shipped", "new")]), saying())
    asked(shop, tools=[tool])
    assert [call.error for call in last_task(shop).task.calls] == [None, "declined"]
