"""Checks a shell command: the programs that it runs, and the files that it reads and writes.

The search and write rules are imported on use, since most commands need neither.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from citepack.hook.events import HookCall
from citepack.hook.file_rules import read_denial, secret_denial
from citepack.hook.human_only_commands import human_only_denial
from citepack.hook.project_rules import HookProject
from citepack.hook.shell.model import UNKNOWN, FileUse, Invocation
from citepack.hook.shell.tracer import Tracer
from citepack.hook.shell.wrappers import from_windows
from citepack.repo.credentials import is_credential

_MAX_SEARCHES = 20
_STREAMS = ("/dev/", "/proc/self/fd/")


def command_denials(project: HookProject, call: HookCall, folder: str) -> Iterator[str | None]:
    def is_private(path: str) -> bool:
        path = os.path.realpath(path)
        with suppress(ValueError):  # it is on another of Windows' drives
            path = os.path.relpath(path, project.root)
        return project.is_private_name(path.replace(os.sep, "/"))

    command = call.command
    if not "".join(command).isascii():  # a lone surrogate is in no file's name
        command = _encodable(command) if isinstance(command, str) else [*map(_encodable, command)]
    if call.is_windows and isinstance(command, str):
        command = from_windows(command)
    tracer = Tracer(os.path.normpath(folder), is_private)
    tracer.trace(command)
    yield from (human_only_denial(project, *run) for run in tracer.calls)
    uses = [use for use in dict.fromkeys(tracer.uses) if not _is_stream(use.path)]
    places = {run.folder for run, _ in tracer.calls} | {u.path for u in uses if u.kind != "read"}
    for place in places:
        if UNKNOWN not in place:
            project.visit(place)
    for run, _ in tracer.calls:
        for word in run.arguments:
            may_leave = word.startswith("..") or os.path.isabs(word)
            if may_leave and UNKNOWN not in (named := run.resolve(word)):
                project.visit_clone(named)
    yield from (_read_use_denial(project, use) for use in uses if use.kind == "read")
    if searches := [run for run, _ in tracer.calls if _is_search(run)]:
        from citepack.hook.search_rules import search_denial

        yield from (search_denial(project, run) for run in searches[:_MAX_SEARCHES])
    if changes := [use for use in uses if use.kind != "read"]:
        from citepack.hook.command_writes import write_denials

        yield from write_denials(project, changes)


def _is_search(call: Invocation) -> bool:
    is_git_grep = call.program == "git" and "grep" in call.arguments
    return is_git_grep or call.program in ("grep", "egrep", "fgrep", "ggrep", "rg")


def _encodable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _is_stream(path: str) -> bool:
    is_device = path.startswith(_STREAMS) and not path.startswith("/dev/shm/")
    return is_device or os.path.basename(path).lower() == "nul"


def _read_use_denial(project: HookProject, use: FileUse) -> str | None:
    if UNKNOWN in use.path:  # `$DIR/.env` is a credential in any folder
        known = use.path.rpartition(UNKNOWN)[2].partition("/")[2]
        is_plain = ".git/" not in known and not known.endswith(".pem") and not use.if_exists
        return secret_denial(known) if is_plain and is_credential(known) else None
    if use.if_exists and not os.path.isfile(use.path):
        return None
    return read_denial(project, use.path)
