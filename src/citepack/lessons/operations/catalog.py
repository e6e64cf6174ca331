"""Lists and searches lessons, plans a path through them, and validates their files."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from citepack.core.errors import Diagnostic, InputError
from citepack.core.text import well_formed
from citepack.lessons import planning, tutor_prompt
from citepack.lessons.catalog import (
    LESSONS_FOLDER,
    SUFFIXES,
    LessonCatalog,
    LessonEntry,
    LessonLocation,
    place_of,
    places_in,
    unreadable,
)
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.goals import Level, Topic, read_goal
from citepack.lessons.matching import Matcher
from citepack.lessons.model import Origin
from citepack.lessons.progress import State
from citepack.lessons.records import LessonRecords
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.read import UnreadableError

Folders = tuple[str, ...]
"""More folders of lessons. Only the command line names any: a client or a model can't."""


class LessonRow(Struct, frozen=True):
    id: str
    title: str
    category: str
    direction: str
    difficulty: str
    minutes: int
    outcomes: tuple[str, ...]
    prerequisites: tuple[str, ...]
    packages: tuple[str, ...]
    origin: Origin
    path: str
    state: State
    passed: int
    graded: int


class LessonList(Struct, frozen=True):
    lessons: list[LessonRow]
    diagnostics: list[Diagnostic]
    """Why any file was left out."""


class ListLessons(Struct, frozen=True):
    folders: Folders = ()


class SearchLessons(Struct, frozen=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=100)] = 10
    folders: Folders = ()


class GoalRequest(Struct, frozen=True):
    goal: Annotated[str, Meta(description="In the learner's own words.")]
    folders: Folders = ()


class Domain(Struct, frozen=True):
    name: str
    lessons: int


class ResolvedGoal(Struct, frozen=True):
    goal: str
    domains: list[Domain]
    topics: list[str]
    unknown_topics: list[str]
    days: int | None
    minutes: int | None
    level: Level | None


class ValidateLessons(Struct, frozen=True):
    paths: tuple[str, ...] = ()
    """Files or folders, from the current folder. With none, the project's lessons."""


class ValidateText(Struct, frozen=True):
    name: str
    text: str


class FileReport(Struct, frozen=True):
    path: str
    lesson: str | None
    """None when the file doesn't load."""
    diagnostics: list[Diagnostic]


class Validation(Struct, frozen=True):
    files: list[FileReport]
    passed: bool


class ShowSpec(Struct, frozen=True):
    pass


def open_catalog(project: Project, folders: Folders = ()) -> LessonCatalog:
    named = [*folders, *filter(None, os.environ.get("CITEPACK_LESSON_PATH", "").split(os.pathsep))]
    paths = [Path(os.path.realpath(project.location.cwd / os.path.expanduser(n))) for n in named]
    return LessonCatalog(project.root, paths, project.state_dir / "lessons.cache")


def place_of_lesson(project: Project, typed: str, folders: Folders | None) -> LessonLocation:
    """Find a lesson by id, or by file if `folders` is given, as on the command line."""
    if folders is not None and typed.lower().endswith(SUFFIXES):
        return place_of(project.location.cwd / typed, project.root)
    return open_catalog(project, folders or ()).find(typed).place


@operation(Effect.READS)
def list_lessons(project: Project, request: ListLessons) -> LessonList:
    """List all available lessons by domain, with the learner's progress."""
    catalog = open_catalog(project, request.folders)
    return LessonList(_rows(project, Matcher(catalog.entries.values()).entries), catalog.problems)


@operation(Effect.READS)
def search_lessons(project: Project, request: SearchLessons) -> LessonList:
    """Find lessons by the words of their titles, tags, outcomes or sections, best first."""
    catalog = open_catalog(project, request.folders)
    goal = read_goal(request.query)
    topics = [topic for clause in goal.clauses for topic in clause]
    hits = Matcher(catalog.entries.values()).hits(topics or [Topic(goal.text, (goal.text,))])
    return LessonList(
        _rows(project, [hit.entry for hit in hits[: request.limit]]), catalog.problems
    )


@operation(Effect.READS)
def resolve_goal(project: Project, request: GoalRequest) -> ResolvedGoal:
    """Map a goal in English or Korean to domains, and read its length and level."""
    goal = read_goal(request.goal)
    entries = open_catalog(project, request.folders).entries.values()
    choice = planning.choose(goal, Matcher(entries))
    sizes = Counter(entry.meta.category for entry in entries)
    return ResolvedGoal(
        goal.text,
        [Domain(name, sizes[name]) for name in choice.domains],
        [topic.word for clause in goal.clauses for topic in clause],
        [gap.subject for gap in choice.gaps],
        goal.days,
        goal.minutes,
        goal.level,
    )


@operation(Effect.READS)
def compose_plan(project: Project, request: GoalRequest) -> planning.LearningPlan:
    """Order existing lessons into a path to a goal, prerequisites first, and name the gaps."""
    goal = read_goal(request.goal)
    catalog = open_catalog(project, request.folders)
    done = LessonRecords(project.records).done()
    plan = planning.compose(goal, Matcher(catalog.entries.values()), done)
    if broken := [found for found in catalog.problems if found.severity == "error"]:
        plan.notes.append(f"Left out, as `citepack learn validate` explains: {broken[0].path}")
        plan.notes[-1] += f" and {len(broken) - 1} more." if len(broken) > 1 else ""
    return plan


@operation(Effect.READS)
def show_spec(project: Project, request: ShowSpec) -> tutor_prompt.LearningSpec:
    """Show the teaching rules and the lesson format, for a model."""
    return tutor_prompt.learning_spec()


@operation(Effect.READS)
def validate_lessons(project: Project, request: ValidateLessons) -> Validation:
    """Read lesson files, and say what in them can't be shown or checked. No code runs."""
    files = []
    for shown, place in named_places(project, request.paths):
        try:
            files.append(_report(shown, place.read()))
        except UnreadableError as error:
            files.append(FileReport(shown, None, [unreadable(shown, error)]))
    return Validation(files, all(file.lesson for file in files))


@operation(Effect.READS)
def validate_text(project: Project, request: ValidateText) -> Validation:
    """Validate a lesson that is given as text. No code runs."""
    report = _report(request.name, request.text.encode())
    return Validation([report], report.lesson is not None)


def _report(path: str, data: bytes) -> FileReport:
    parsed = read_lesson(path, data)
    return FileReport(path, parsed.lesson.meta.id if parsed.lesson else None, parsed.diagnostics)


def named_places(project: Project, paths: tuple[str, ...]) -> list[tuple[str, LessonLocation]]:
    """List the lesson files under `paths`, each with its path as the user would write it."""
    found = (
        [] if paths else [(p.shown, p) for p in places_in("project", project.root, LESSONS_FOLDER)]
    )
    for typed in paths:
        target = project.location.cwd / typed
        inside = [place.relative for place in places_in("folder", target)]
        names = [os.path.join(typed, name) for name in inside] if target.is_dir() else [typed]
        found += ((well_formed(n), place_of(project.location.cwd / n, project.root)) for n in names)
    if not found:
        where = well_formed(", ".join(paths)) or LESSONS_FOLDER
        raise InputError("no_lessons", f"There is no lesson file in {where}.")
    return found


def _rows(project: Project, entries: list[LessonEntry]) -> list[LessonRow]:
    progress = {one.lesson: one for one in LessonRecords(project.records).progress()}
    return [
        LessonRow(
            meta.id,
            meta.title,
            meta.category,
            entry.summary.direction,
            meta.difficulty,
            meta.minutes,
            meta.outcomes,
            meta.prerequisites,
            meta.packages,
            entry.place.origin,
            entry.place.shown,
            own.state if own else "new",
            own.passed if own else 0,
            own.graded if own else 0,
        )
        for entry in entries
        for meta, own in [(entry.meta, progress.get(entry.meta.id))]
    ]
