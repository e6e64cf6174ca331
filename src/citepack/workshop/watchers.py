"""Defines watchers, and detects their events. An event only produces a suggestion."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from posixpath import dirname
from typing import Literal

from msgspec import Struct, structs

from citepack.assistant.records import Task
from citepack.core import globs
from citepack.core.errors import InputError, LimitError
from citepack.core.text import pluralize, well_formed
from citepack.core.user_settings import McpServerSettings
from citepack.repo.git_listing import GitListing
from citepack.repo.location import Location
from citepack.store.tables import Record, Table
from citepack.workshop.parsing import checked_name, require_count

WATCHERS_FILE = ".citepack/watchers.json"
MAX_WATCHERS = 10
MAX_SUGGESTIONS = 50
INTERVAL_SECONDS = 1.0
_LONGEST_REQUEST = 8_000
_UNCUT_CHARS = 57  # the rest of a long tool name is replaced by a hash

Trigger = Literal["file", "time", "tool"]
_Stats = dict[str, tuple[int, ...]]


class Watcher(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    on: Trigger
    target: str
    """A path or a glob, an ISO time, or an `mcp_...` tool's exact name."""
    request: str
    """What to suggest."""


class WatcherFile(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    watchers: list[Watcher]


class Suggestion(Record, frozen=True):
    watcher: str
    cause: str
    request: str


SUGGESTIONS = Table("suggestions", Suggestion, "citepack watch suggestions")


def checked(watchers: Sequence[Watcher]) -> list[Watcher]:
    if len(watchers) > MAX_WATCHERS:
        raise LimitError("over_limit", f"Too many watchers: a project has up to {MAX_WATCHERS}.")
    names = [checked_name(watcher.name, "watcher") for watcher in watchers]
    for watcher in watchers:
        require_count(len(watcher.request.strip()), _LONGEST_REQUEST, "characters of request")
        if names.count(watcher.name) > 1:
            raise InputError("name_taken", f"There is already a watcher named {watcher.name}.")
    return [structs.replace(one, target=_checked_target(one)) for one in watchers]


def _checked_target(watcher: Watcher) -> str:
    target = watcher.target.strip()
    if watcher.on == "time":
        with suppress(ValueError, OverflowError, OSError):
            if re.search(r"[Tt ]\d", target):  # a time without an offset is this machine's
                moment = datetime.fromisoformat(target.upper())
                return (moment if moment.tzinfo else moment.astimezone()).isoformat()
        hint = "Write it as 2030-01-31T09:00, with an offset such as +09:00 or Z if you like."
        raise InputError("bad_time", f"{target!r} is not an ISO date and time.", hint=hint)
    if watcher.on == "tool":
        if not re.fullmatch(r"mcp_[A-Za-z0-9_-]+", target):
            hint = "It is mcp_SERVER_TOOL, as in mcp_tracker_create_issue."
            raise InputError("bad_tool", f"{target!r} is not an MCP tool's exact name.", hint=hint)
    elif problem := globs.validation_error(target):
        raise InputError("bad_path", f"{target!r} can't be watched: {problem}.")
    return target


class WatchState:
    """Detects events between polls. Earlier events are ignored, except a time that has passed."""

    def __init__(
        self, watchers: Sequence[Watcher], location: Location, tasks: Callable[[], list[Task]]
    ) -> None:
        self.watchers = watchers
        self._location = location
        self._tasks = tasks if any(one.on == "tool" for one in watchers) else list
        self._stats = self._file_stats()
        self._calls = {id for id, _ in self._completed()}
        self._fired: set[str] = set()

    def events(self) -> Iterator[tuple[Watcher, str]]:
        before, self._stats = self._stats, self._file_stats()
        calls = [(id, tool) for id, tool in self._completed() if id not in self._calls]
        self._calls.update(id for id, _ in calls)
        for watcher in self.watchers:
            if watcher.on == "file":
                old, new = before[watcher.name], self._stats[watcher.name]
                if paths := sorted({path for path, _ in old.items() ^ new.items()}):
                    more = (
                        f" and {pluralize(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
                    )
                    yield watcher, f"{well_formed(paths[0])}{more} changed."
            elif watcher.on == "tool":
                finished = (id for id, tool in calls if tool == watcher.target)
                yield from ((watcher, f"{watcher.target} completed ({id}).") for id in finished)
            elif watcher.name not in self._fired and _is_past(watcher.target):
                self._fired.add(watcher.name)
                yield watcher, f"The time {watcher.target} has come."

    def _completed(self) -> list[tuple[str, str]]:
        return [
            (f"{task.id}/{call.id}", call.tool)
            for task in self._tasks()
            for call in task.calls
            if call.status == "result"
        ]

    def _file_stats(self) -> dict[str, _Stats]:
        listed = cache(partial(_listed_paths, self._location))
        return {
            one.name: _stats(one.target, self._location.root, listed)
            for one in self.watchers
            if one.on == "file"
        }


def idle_reasons(
    watchers: Sequence[Watcher], location: Location, servers: Mapping[str, McpServerSettings]
) -> dict[str, str]:
    """Say, by name, why a watcher has nothing to watch. A file or a server may yet be added."""
    listed = cache(partial(_listed_paths, location))
    reasons = {}
    for one in watchers:
        if one.on == "file" and not _stats(one.target, location.root, listed):
            known = {*listed(), *map(dirname, listed())}
            close = get_close_matches(one.target.removesuffix("/**"), known, 1, 0.8)
            guess = f" Did you mean {well_formed(close[0])}?" if close else ""
            reasons[one.name] = f"No file of the project matches {one.target}.{guess}"
        elif one.on == "time" and _is_past(one.target):
            reasons[one.name] = "Its time has passed. It suggests once when it is switched on."
        elif one.on == "tool" and not any(
            _may_have(*server, one.target) for server in servers.items()
        ):
            reasons[one.name] = f"No MCP server in your settings has {one.target}."
    return reasons


def _may_have(name: str, server: McpServerSettings, tool: str) -> bool:
    """Whether a server may have a tool. Unless the settings list them, only starting it tells."""
    starts = (f"mcp_{name}_{listed}"[:_UNCUT_CHARS] for listed in server.tools or [""])
    return tool.startswith(tuple(re.sub(r"[^A-Za-z0-9_-]", "_", start) for start in starts))


def _listed_paths(location: Location) -> list[str]:
    return [*GitListing(location).finish().paths]


def _stats(target: str, root: Path, listed: Callable[[], list[str]]) -> _Stats:
    paths = [target]
    if (globs.has_wildcard(target) or (root / target).is_dir()) and not (root / target).is_file():
        paths = [path for path in listed() if globs.matches(path, [target])]
    stats: _Stats = {}
    for path in paths:
        with suppress(OSError):
            seen = os.lstat(root / path)
            stats[path] = (seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns)
    return stats


def _is_past(moment: str) -> bool:
    return datetime.fromisoformat(moment).timestamp() <= time.time()
