"""Defines watchers, and detects their events. An event only produces a suggestion."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal

from msgspec import Struct, structs

from citepack.assistant.records import Task
from citepack.core import globs
from citepack.core.errors import InputError, LimitError
from citepack.core.text import pluralize, well_formed
from citepack.repo.git_listing import GitListing
from citepack.repo.location import Location
from citepack.store.tables import Record, Table
from citepack.workshop.parsing import checked_name, require_count

WATCHERS_FILE = ".citepack/watchers.json"
MAX_WATCHERS = 10
MAX_SUGGESTIONS = 50
INTERVAL_SECONDS = 1.0
_LONGEST_REQUEST = 8_000

Trigger = Literal["file", "time", "tool"]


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
            hint = "It is mcp_SERVER_TOOL, as `citepack task show` lists it."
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

    def _file_stats(self) -> dict[str, dict[str, tuple[int, ...]]]:
        root, listed = self._location.root, None
        stats: dict[str, dict[str, tuple[int, ...]]] = {}
        for watcher in (one for one in self.watchers if one.on == "file"):
            paths = [watcher.target]
            is_many = globs.has_wildcard(watcher.target) or (root / watcher.target).is_dir()
            if is_many and not (root / watcher.target).is_file():
                listed = listed or GitListing(self._location).finish().paths
                paths = [path for path in listed if globs.matches(path, [watcher.target])]
            stats[watcher.name] = {}
            for path in paths:
                with suppress(OSError):
                    seen = os.lstat(root / path)
                    stats[watcher.name][path] = (seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns)
        return stats


def _is_past(moment: str) -> bool:
    return datetime.fromisoformat(moment).timestamp() <= time.time()
