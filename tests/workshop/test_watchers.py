import signal
import subprocess
import time

import pytest

from citepack.assistant.control import AssistantTool, Control
from citepack.assistant.messages import ToolSpec
from citepack.core.errors import InputError, LimitError
from citepack.operations.assistant.ask import AskRequest, ask
from citepack.operations.assistant.tasks import ListTasks, list_tasks
from citepack.workshop.operations import watchers as watching
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.watchers import Watcher, WatchState
from tests.assistant.stand_in import Calls
from tests.support import CITEPACK
from tests.workshop.kit import eventually
from tests.workshop.site import RAISE_FEE


@pytest.fixture
def project(project):
    yield project
    watching.switch_off(project, EmptyRequest())


def lookout(project, on, target):
    watcher = watching.add_watcher(project, Watcher("one", on, target, "Look into it"))
    watch = WatchState([watcher], project.location, lambda: list_tasks(project, ListTasks()).tasks)
    return lambda: [cause for _, cause in watch.events()]


@pytest.mark.parametrize("target", ["shop/fees.py", "shop", "shop/", "**/*.py", "shop\\fees.py"])
def test_a_file_that_changes_or_goes(shop, project, target):
    events = lookout(project, "file", target)
    shop.write({"index.html": "other"})
    assert events() == []
    shop.write({"shop/fees.py": "FEE = 7\n"})
    assert (events(), events()) == (["shop/fees.py changed."], [])
    (shop.root / "shop/fees.py").unlink()
    assert events() == ["shop/fees.py changed."]


@pytest.mark.parametrize(("moment", "rings"), [("2001-02-03T04:05Z", 1), ("2999-01-01 09:00", 0)])
def test_a_time_rings_once(project, moment, rings):
    events = lookout(project, "time", moment)
    assert (len(events()), events()) == (rings, [])


def test_only_the_exact_tool_counts_once_it_has_completed(project, model):
    names = ["mcp_tracker_close", "mcp_tracker_close_all"]
    tools = [
        AssistantTool(ToolSpec(name, "Closes", {"type": "object"}), lambda _: "ok")
        for name in names
    ]

    def use(name):
        model.play(Calls((name, {})), {"answer": "Done.", "edits": []})
        return ask(project, AskRequest(RAISE_FEE, control=Control(tools=tools))).task_id

    use(names[0])
    events = lookout(project, "tool", names[0])
    use(names[1])
    assert events() == []
    task = use(names[0])
    (cause,) = events()
    assert task in cause and events() == []


@pytest.mark.parametrize(
    ("on", "target"),
    [
        ("time", "tomorrow"),
        ("time", "2030-01-31"),
        ("tool", "mcp_*"),
        ("tool", "read"),
        ("file", "../x"),
        ("file", ""),
    ],
)
def test_targets_that_are_refused(shop, project, on, target):
    with pytest.raises(InputError):
        watching.add_watcher(project, Watcher("one", on, target, "Look"))
    assert shop.git("status", "--short") == ""


@pytest.mark.slow
def test_limits_and_that_a_suggestion_is_all_that_happens(shop, project, model):
    for number in range(10):
        watching.add_watcher(project, Watcher(f"w{number}", "file", "index.html", RAISE_FEE))
    with pytest.raises(LimitError):
        watching.add_watcher(project, Watcher("w10", "file", "index.html", RAISE_FEE))
    heard, began = [], time.monotonic()
    watching.switch_on(project, watching.SwitchOn(heard.append))
    eventually(lambda: shop.write({"index.html": str(time.time())}) and len(heard) >= 60)
    assert len(heard) / 10 <= time.monotonic() - began
    assert shop.cli("watch", "list", "--json").json["on"] == []
    watching.switch_off(project, EmptyRequest())
    assert watching.show_watching(project, EmptyRequest()).suggestions == heard[:-51:-1]
    assert (model.requests, list_tasks(project, ListTasks()).tasks) == ([], [])
    assert watching.dismiss_suggestion(project, watching.Dismiss()).removed == 50


@pytest.mark.slow
def test_from_the_command_line(shop):
    assert shop.cli("watch", "add", "fees", "Update the docs", "--file", "shop").status == 0
    command = [*CITEPACK, "watch", "start"]
    with subprocess.Popen(command, cwd=shop.root, stderr=subprocess.PIPE) as process:
        try:
            assert b"Watching" in process.stderr.readline()
            shop.write({"shop/tax.py": ""})
            assert b"fees: shop/tax.py changed." in process.stderr.readline()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert "Update the docs" in shop.cli("watch", "suggestions").out
