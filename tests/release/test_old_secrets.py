"""What the first release stored unredacted is hidden when it is read."""

import json
import sqlite3
from contextlib import closing

import pytest

from citepack.cli.app import run
from citepack.operations.evidence.saved_packs import saved_pack
from citepack.operations.setup.completions import known_names
from tests.release.specimen import SPECIMENS, restore

PASSWORD = "plum4821tree"
FREE_TEXT = {"text", "summary", "reason", "request", "answer", "content", "message", "observed"}
LISTS = (
    *("event list", "draft list", "review --list", "handoff list", "task list", "task show"),
    *("recipe runs", "compare list", "watch suggestions", "browser checks", "browser errors"),
    *("fact list", "pack fee", "review"),
)


def planted(value, key=""):
    if isinstance(value, dict):
        return {key: planted(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [planted(item, key) for item in value]
    is_text = key in {*FREE_TEXT, "requests", "output"} and isinstance(value, str)
    return f'{value}\npassword = "{PASSWORD}"' if is_text else value


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = restore(SPECIMENS / "0.1.0.zip", tmp_path)
    monkeypatch.chdir(project.root)
    with closing(sqlite3.connect(tmp_path / "state/records.sqlite")) as records, records:
        tables = records.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        for (table,) in tables:
            for row, body in records.execute(f"SELECT rowid, body FROM {table}").fetchall():
                changed = json.dumps(planted(json.loads(body)))
                records.execute(f"UPDATE {table} SET body = ? WHERE rowid = ?", (changed, row))
    for file in project.root.glob(".citepack/facts/*"):
        fact = planted(json.loads(file.read_text("utf-8")))
        fact["history"][0]["reason"] = fact["text"]
        file.write_text(json.dumps(fact), "utf-8")
    return project


def test_no_command_prints_it(project, capsys):
    def printed(command):
        with pytest.raises(SystemExit):
            run(["--json", *command.split()])
        return "".join(capsys.readouterr())

    commands = [*LISTS]
    for noun, kind in [("handoff", "handoff"), ("draft", "draft"), ("fact", "fact")]:
        commands += [f"{noun} show {id}" for id in known_names(project.project(), kind)]
    commands += [f"handoff export {id}" for id in known_names(project.project(), "handoff")]
    outputs = {command: printed(command) for command in commands}
    assert [command for command, text in outputs.items() if PASSWORD in text] == []
    assert [command for command, text in outputs.items() if "<redacted>" not in text] == []


def test_nor_does_a_saved_pack_or_a_completion(project):
    opened = project.project()
    outputs = [saved_pack(opened, id) for id in known_names(opened, "pack")]
    outputs += [known_names(opened, kind) for kind in ("open proposal", "handoff", "task")]
    assert all("<redacted>" in repr(one) and PASSWORD not in repr(one) for one in outputs)
