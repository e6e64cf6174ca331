"""Judging a tool call before it runs."""

import os

from citepack.core import globs
from citepack.hook.events import HookEvent, local_path, read_call
from citepack.hook.file_rules import read_denial, write_denial
from citepack.hook.project_rules import HookProject, state_folder
from citepack.repo.work_tree import turn_file

_MOST_REASONS = 10


def objection(event: HookEvent, site: HookProject) -> str | None:
    """Why the call must not run, in words for the agent."""
    call = read_call(event)
    has_key = bool(call.writes) and "PRIVATE KEY" in str(event.fields)
    reasons = [
        *(write_denial(site, local_path(p, event.cwd), may_add_key=has_key) for p in call.writes),
        *(read_denial(site, path) for spelt in call.reads for path in _named(spelt, event.cwd)),
    ]
    if call.command:
        from citepack.hook.command_rules import command_denials

        reasons += command_denials(site, call, local_path(call.folder, event.cwd))
    found = list(dict.fromkeys(filter(None, reasons)))
    if call.command and not found:
        _mark_start(event, site)
    return "\n".join(found[:_MOST_REASONS]) or None


def _named(spelt: str, folder: str) -> list[str]:
    """A path, or the files that a pattern such as `.env*` picks from one folder."""
    path = local_path(spelt.replace("**/", ""), folder)
    if not globs.has_wildcard(spelt):
        return [path]
    parent, pattern = os.path.split(path)
    try:
        names = os.listdir(parent)
    except OSError:  # the tool will find nothing there either
        return []
    shown = (name for name in names if pattern[:1] == "." or name[0] != ".")
    return [os.path.join(parent, name) for name in shown if globs.matches(name, [pattern])]


def _mark_start(event: HookEvent, site: HookProject) -> None:
    """A turn that no prompt began must still be guarded from its first command on."""
    state = state_folder(site.root)
    if state and not os.path.exists(turn_file(state, event.session)):
        from citepack.hook.turns import begin_quietly

        begin_quietly(event, site)
