"""The lines of installed dependencies that a task points to: by a frame, a path, or an import."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Literal

from msgspec import Struct, structs

from citepack.context.candidates import ChunkRanking
from citepack.context.evidence import Citer
from citepack.context.excerpts import MAX_POINTER_LINES, Excerpts
from citepack.context.model import Pack
from citepack.context.query import Query
from citepack.context.ranking import Ranking
from citepack.context.render import NAMED_BUT_UNREAD
from citepack.context.task.mentions import SourceLocation, paths_in, raising_frames
from citepack.context.task.parsing import ParsedTask
from citepack.context.verdict import Retrieval
from citepack.context.weights import shipped_weights
from citepack.core.types import Omission, Span
from citepack.index.dependency_names import DependencyNames
from citepack.index.languages import parsing
from citepack.index.languages.outline import Definition
from citepack.index.memory_snapshot import MemorySnapshot
from citepack.index.snapshot import Snapshot
from citepack.repo.dependencies import Dependencies
from citepack.repo.dependency_layouts import package_folder
from citepack.repo.git_listing import DEPENDENCY_FOLDER
from citepack.repo.read import SourceFile, UnreadableError

_MAX_OF_A_KIND = 8
_MAX_NAMED = 3
_CHARS = {"shown": 4_000, "frame": 2_000}
_STATEMENTS = {
    "task.py": r"\bfrom [\w.]+ import \w+(?: as \w+)?(?:, ?\w+)*|(?:^|`)import [\w.]+(?=$|`)",
    "task.js": r"\bimport [^'\"`]{0,200}['\"][^'\"]+['\"]|\brequire\(['\"][^'\"]+['\"]\)",
}
_OTHER_VERSION = "the trace's line isn't in this function here, so it may be of another version"


class _Place(Struct, frozen=True):
    path: str
    line: int | None
    reason: str
    depth: Literal["shown", "frame", "listed"]
    function: str = ""


class DependencyExcerpts:
    """`task` is the task without its paths into dependencies, which could match our namesakes."""

    def __init__(self, query: Query, dependencies: Dependencies) -> None:
        self._query, self._dependencies = query, dependencies
        self._near = [named.path for named in (*query.frames, *query.named_files)]
        self._theirs: set[str] = set()
        named = [
            *islice(self._named_paths(), _MAX_OF_A_KIND),
            *islice(self._imported(), _MAX_NAMED),
        ]
        self._places = [*named, *self._frames()]
        self._unread = [*islice(self._not_installed(), _MAX_NAMED)]
        self.leads = any(place.depth == "shown" for place in named) and not query.task.is_report
        """Whether a dependency is what the task asks about, and not just what it passes through."""
        task = query.task
        self.task: ParsedTask = structs.replace(
            task,
            paths=[place for place in task.paths if place.path not in self._theirs],
            frames=[place for place in task.frames if place.path not in self._theirs],
        )

    def __bool__(self) -> bool:
        return bool(self._places or self._unread)

    def noted_in(self, pack: Pack) -> Pack:
        """Say that the task points outside, instead of that nothing here matches it."""
        verdict, files = pack.retrieval, self._citer.snapshot.files
        self.leads &= pack.intent != "change" or verdict.confidence == "low"
        shown = [one.path for one in self._places if one.depth != "listed" and one.path in files]
        if verdict.confidence == "low" and shown:
            reason = f"The task points into a dependency, {self._citer.package(shown[0])}."
            verdict = Retrieval("needs_review", "medium", verdict.top_hit, [], reason)
        return structs.replace(pack, retrieval=verdict, omitted=[*self._unread, *pack.omitted])

    def excerpts(self, own: Excerpts) -> Excerpts:
        """Choose the excerpts, in room that is taken from the project's `own`."""
        room = own.room * 2 // 3 if self.leads else own.room // 4
        excerpts = Excerpts(self._citer, room, lambda _path: None)
        for place in self._places:
            if place.path in self._citer.snapshot.files and self._citer.lines(place.path):
                self._add(excerpts, place)
        own.room -= room - excerpts.room
        return excerpts

    @cached_property
    def _citer(self) -> Citer:
        snapshot = MemorySnapshot(self._sources(), root=self._dependencies.root)
        return Citer(snapshot, dependencies=self._dependencies)

    def _is_ours(self, place: SourceLocation) -> bool:
        """Whether a path into a dependency means a file of the project, or a copy of one."""
        folder = DEPENDENCY_FOLDER.search(place.path)
        inner = f"/{place.path[folder.end() :]}" if folder else ""
        return any(f"/{own.path}".endswith(inner) for own in self._query.files_at(place))

    def _installed(self, place: SourceLocation) -> str | None:
        """The installed file, unless it is a copy of the project's own."""
        if not DEPENDENCY_FOLDER.search(place.path) or self._is_ours(place):
            return None
        starts = [self._near] if self._near else [[root] for root in self._dependencies.roots]
        copies = (self._dependencies.find(place.path, near) for near in starts)
        if found := next(filter(None, copies), None):
            self._theirs.add(place.path)
        return found

    def _not_installed(self) -> Iterator[Omission]:
        """Name the packages that the trace passes through and that can't be shown."""
        frames = [one for one in self._query.task.frames if DEPENDENCY_FOLDER.search(one.path)]
        known = {package_folder(one.path) for one in frames if self._is_ours(one)}
        missing: dict[str, str] = {}
        for frame in frames:
            if frame.path not in self._theirs and package_folder(frame.path) not in known:
                missing.setdefault(package_folder(frame.path), frame.path)
        for path in missing.values():
            inner = DEPENDENCY_FOLDER.split(path)[-1]
            yield Omission(inner, f"{NAMED_BUT_UNREAD} (not installed here)")

    def _frames(self) -> Iterator[_Place]:
        """Show where the error was raised and where the project called in. List the rest."""
        frames = self._query.task.frames
        paths = [*map(self._installed, frames)]
        ours = {named.place for named in self._query.frames if named.place.path not in self._theirs}
        raising, places = raising_frames(self._query.task.text), []
        for number, (frame, path) in enumerate(zip(frames, paths, strict=True)):
            if path:
                is_called = not ours.isdisjoint(frames[number + 1 : number + 2])
                depth: Literal["frame", "listed"] = (
                    "frame" if is_called or frame in raising else "listed"
                )
                places.append(_Place(path, frame.line, "in the trace", depth, frame.function))
        yield from sorted(places, key=lambda place: place.depth == "listed")[:_MAX_OF_A_KIND]

    def _named_paths(self) -> Iterator[_Place]:
        task = self._query.task
        framed = {frame.path for frame in task.frames}
        for place in paths_in(task.text):
            is_framed = any(path.endswith(place.path) for path in framed)
            if not is_framed and (path := self._installed(place)):
                is_meant = not task.is_report or place.line or place.path in task.parts.title
                yield _Place(
                    path, place.line, "named in the task", "shown" if is_meant else "listed"
                )

    def _imported(self) -> Iterator[_Place]:
        """Follow the title's import statements, and its names that the project doesn't define."""
        query = self._query
        title, names = query.task.parts.title, DependencyNames(self._dependencies, query.snapshot)
        found = [
            one
            for file, pattern in _STATEMENTS.items()
            for statement in re.findall(pattern, title)
            for wanted in parsing.outline(file, statement.lstrip("`")).imports
            for one in names.imported("python" if file == "task.py" else "javascript", wanted)
        ]
        for name in islice(query.foreign_names, 0 if found else _MAX_OF_A_KIND):
            meant = names.find(name, imported_only=not query.task.is_name)
            found += (one for one in meant if one.definition or "." in name)
        for one in dict.fromkeys(found):
            if one.path not in query.snapshot.files:
                line = one.definition.signature_start if one.definition else None
                yield _Place(one.path, line, "named in the task", "shown")

    def _sources(self) -> Iterator[SourceFile]:
        for path in dict.fromkeys(place.path for place in self._places):
            try:
                yield self._dependencies.read(path)
            except UnreadableError as error:
                self._unread.append(Omission(path, f"{NAMED_BUT_UNREAD} ({error.reason})"))

    def _add(self, excerpts: Excerpts, place: _Place) -> None:
        citer, path, reason = excerpts.citer, place.path, place.reason
        line = min(place.line or self._best_line(citer.snapshot, path), len(citer.lines(path)))
        definitions = citer.snapshot.definitions(path)
        holding = [one for one in definitions if one.start_line <= line <= one.end_line]
        called = [one for one in definitions if _is_called(one, place.function)]
        if called and not set(called) & set(holding):
            holding, line, reason = called[:1], called[0].signature_start, _OTHER_VERSION
        if holding:
            inner = max(holding, key=lambda one: one.start_line)
            span = Span(path, inner.start_line, inner.end_line)
        else:
            reach = MAX_POINTER_LINES // 8
            span = Span(path, max(1, line - reach), min(len(citer.lines(path)), line + reach))
        if place.depth != "listed":
            most = _CHARS[place.depth]
            if excerpts.add([span], [reason], most) or excerpts.add_around(
                span, line, [reason], most
            ):
                return
        first = max(span.start_line, min(line, span.end_line - MAX_POINTER_LINES + 1))
        listed = Span(path, first, min(span.end_line, first + MAX_POINTER_LINES - 1))
        excerpts.point_to(listed, citer.symbol_at(path, line), f"in {citer.package(path)}")

    def _best_line(self, snapshot: Snapshot, path: str) -> int:
        """The start of the file's chunk that fits the task best."""
        chunks = ChunkRanking(Ranking(Query(snapshot, self.task), shipped_weights()), 0)
        with suppress(ValueError):
            return max(chunks.of_file(path), key=lambda one: one.probability).chunk.start_line
        return 1


def _is_called(definition: Definition, function: str) -> bool:
    return definition.name.rpartition(".")[2] == function
