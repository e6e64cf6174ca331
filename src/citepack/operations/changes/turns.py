"""Guarding an agent's turn: what changed between a prompt and the agent's stop."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import DecodeError, Struct, json, structs

from citepack.changes.guard import GuardReport
from citepack.core.errors import InputError
from citepack.core.files import replace_file
from citepack.core.text import well_formed
from citepack.operations.changes.guard import (
    GuardRequest,
    RecordStart,
    StartingState,
    guard,
    record_start,
)
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.work_tree import turn_file

_KEPT_SECONDS = 7 * 24 * 3600


class AgentTurn(Struct, frozen=True):
    session: str


class _Stored(Struct, frozen=True):
    version: Literal[1]
    start: StartingState


@operation(Effect.PROPOSES)
def begin_turn(project: Project, request: AgentTurn) -> None:
    """Record the tree's state. A turn that was cut short before its stop keeps its start."""
    running, ended = _files(project, request)
    if _load(running) is None:
        _save(project, running)
        ended.unlink(missing_ok=True)
    for old in running.parent.iterdir():
        with suppress(FileNotFoundError):
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()


@operation(Effect.PROPOSES)
def end_turn(project: Project, request: AgentTurn) -> GuardReport:
    """Report the changes since the turn began, once: the next report begins from here."""
    running, ended = _files(project, request)
    start = _load(running) or _load(ended)
    if start is None:
        return GuardReport([], [], 0, None, [])
    running.unlink(missing_ok=True)
    report = guard(project, GuardRequest(since=start), recover=False)
    with suppress(InputError):  # the turn broke citepack.toml, and the report must still get out
        _save(project, ended)
    return report


def _files(project: Project, turn: AgentTurn) -> tuple[Path, Path]:
    running = Path(turn_file(str(project.state_dir), turn.session))
    return running, running.with_suffix(".ended")


def _load(file: Path) -> StartingState | None:
    try:
        return json.decode(file.read_bytes(), type=_Stored).start
    except (FileNotFoundError, DecodeError):
        return None


def _save(project: Project, file: Path) -> None:
    start = record_start(project, RecordStart(with_unlisted=True), recover=False)
    # JSON can't encode a name that isn't UTF-8; the guard will count such a file as changed.
    files = {path: state for path, state in start.files.items() if path == well_formed(path)}
    replace_file(file, json.encode(_Stored(1, structs.replace(start, files=files))), sync=False)
