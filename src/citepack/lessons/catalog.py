"""Finds the available lessons: citepack's, the project's and those in other folders.

Only a summary of each is kept, cached by the file's stat data, so that planning reads no YAML.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from citepack.core.errors import Diagnostic, InputError, NotFoundError
from citepack.core.files import replace_file
from citepack.core.text import nfc, well_formed
from citepack.core.version import __version__
from citepack.index.terms import terms
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.model import Lesson, LessonMeta, Origin
from citepack.repo.read import UnreadableError, read_bytes
from citepack.repo.stat_cache import UNSURE, is_too_new, stamps

LESSONS_FOLDER = ".citepack/lessons"
SHIPPED = Path(__file__).with_name("shipped")
SUFFIXES = (".yaml", ".yml")
_CACHE_VERSION = f"{__version__} 1"
_MAX_BYTES = 4 * 1024 * 1024


class LessonLocation(Struct, frozen=True):
    """A lesson's file. Links are followed to `root`, but not beneath it."""

    origin: Origin
    root: str
    relative: str

    @property
    def shown(self) -> str:
        is_ours = self.origin in ("project", "package")
        return well_formed(self.relative if is_ours else os.path.join(self.root, self.relative))

    def exists(self) -> bool:
        return os.path.isfile(os.path.join(self.root, self.relative))

    def read(self) -> bytes:
        return read_bytes(Path(self.root), self.relative, _MAX_BYTES)


class LessonSummary(Struct, frozen=True, array_like=True):
    meta: LessonMeta
    direction: str
    subject_terms: str
    """The search terms of its title, tags and outcomes, joined with spaces."""
    detail_terms: str
    """The search terms of its introduction and its sections' headings."""


class LessonEntry(Struct, frozen=True):
    place: LessonLocation
    summary: LessonSummary

    @property
    def meta(self) -> LessonMeta:
        return self.summary.meta


class _CachedFile(Struct, frozen=True, array_like=True):
    stamp: int
    summary: LessonSummary | None
    problems: list[Diagnostic]


class _Cache(Struct, frozen=True):
    version: str
    files: dict[bytes, _CachedFile]


def places_in(origin: Origin, root: Path, under: str = "") -> Iterator[LessonLocation]:
    for folder, subfolders, names in os.walk(root / under):
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        prefix = Path(folder).relative_to(root).as_posix()
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and name[0] != ".":
                yield LessonLocation(
                    origin, str(root), name if prefix == "." else f"{prefix}/{name}"
                )


def place_of(file: Path, project_root: Path) -> LessonLocation:
    """Return the location of a lesson file that the user named."""
    file = Path(os.path.realpath(file))
    if file.is_relative_to(project_root / LESSONS_FOLDER):
        return LessonLocation(
            "project", str(project_root), file.relative_to(project_root).as_posix()
        )
    return LessonLocation("folder", str(file.parent), file.name)


class LessonCatalog:
    """Lessons by id. On a clash, the project's wins, then a folder's, then citepack's."""

    def __init__(self, project_root: Path, folders: Sequence[Path], cache: Path) -> None:
        self.problems: list[Diagnostic] = []
        self.entries: dict[str, LessonEntry] = {}
        places = list(places_in("project", project_root, LESSONS_FOLDER))
        for folder in dict.fromkeys(folders):
            if not folder.is_dir():
                raise NotFoundError(
                    "no_such_folder", f"{well_formed(str(folder))} is not a folder."
                )
            places += places_in("folder", folder)
        places += places_in("package", SHIPPED)
        for place, known in zip(places, _summaries(places, cache), strict=True):
            self.problems += known.problems
            if known.summary:
                self._add(LessonEntry(place, known.summary))

    def _add(self, entry: LessonEntry) -> None:
        first = self.entries.setdefault(entry.meta.id, entry)
        if first is not entry and first.place.root == entry.place.root:
            message = f"{first.place.shown} has the same id, {entry.meta.id}, and is used instead."
            self.problems.append(
                Diagnostic("repeated_id", "warning", message, entry.place.shown, 1)
            )

    def find(self, typed: str) -> LessonEntry:
        """Find a lesson by `CATEGORY/ID`, or by its id alone."""
        name = nfc(well_formed(typed)).strip()
        if name in self.entries:
            return self.entries[name]
        found = [id for id in self.entries if f"/{id}".casefold().endswith(f"/{name}".casefold())]
        if len(found) == 1:
            return self.entries[found[0]]
        if found:
            raise InputError("ambiguous_id", f"{name} could be any of {', '.join(found[:8])}.")
        stem = name.rpartition("/")[2]
        raise NotFoundError(
            "no_such_lesson",
            f"There is no lesson {name}.",
            hint="`citepack learn list` shows them.",
            diagnostics=[p for p in self.problems if Path(p.path or "").stem == stem],
        )


def _summaries(places: Sequence[LessonLocation], cache: Path) -> list[_CachedFile]:
    cached = _load(cache)
    found: dict[bytes, _CachedFile] = {}
    keys = [os.fsencode(f"{place.origin} {place.root}/{place.relative}") for place in places]
    started = time.time_ns()
    for key, place in zip(keys, places, strict=True):
        root = Path(place.root)
        (stamp,) = stamps(root, [place.relative])
        known = cached.get(key)
        if known is None or known.stamp != stamp:
            known = _read(place, stamp)
            if is_too_new(root, place.relative, started):
                known = structs.replace(known, stamp=UNSURE)
        found[key] = known
    if any(cached.get(key) is not known for key, known in found.items()):
        # Other folders' lessons are kept for the next call that names them.
        kept = {k: v for k, v in cached.items() if os.path.exists(k.partition(b" ")[2])}
        data = msgspec.msgpack.encode(_Cache(_CACHE_VERSION, kept | found))
        with suppress(OSError):  # only a cache
            replace_file(cache, data, sync=False)
    return [found[key] for key in keys]


def _load(cache: Path) -> dict[bytes, _CachedFile]:
    try:
        stored = msgspec.msgpack.decode(cache.read_bytes(), type=_Cache)
    except (OSError, msgspec.DecodeError):
        return {}
    return stored.files if stored.version == _CACHE_VERSION else {}


def _read(place: LessonLocation, stamp: int) -> _CachedFile:
    try:
        parsed = read_lesson(place.shown, place.read())
    except UnreadableError as error:
        return _CachedFile(stamp, None, [unreadable(place.shown, error)])
    if not (parsed.lesson and parsed.lesson.cells):
        return _CachedFile(stamp, None, parsed.diagnostics)
    return _CachedFile(stamp, summarise(parsed.lesson), [])


def unreadable(path: str, error: UnreadableError) -> Diagnostic:
    return Diagnostic(error.code, "error", f"The file can't be read: {error.reason}.", path)


def summarise(lesson: Lesson) -> LessonSummary:
    def joined(*texts: str) -> str:
        return " ".join(dict.fromkeys(terms(" ".join(texts))))

    meta, cards = lesson.meta, [cell.card for cell in lesson.cells if cell.card]
    return LessonSummary(
        meta,
        lesson.intro.direction.partition("\n\n")[0],
        joined(meta.title, meta.id.rpartition("/")[2], *meta.tags, *meta.outcomes),
        joined(*lesson.intro.benefits, *(f"{card.title} {card.subtitle}" for card in cards)),
    )
