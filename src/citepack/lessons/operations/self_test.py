"""Tests lessons for their author, by running their examples, starters and solutions."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from citepack.changes.records import Channel
from citepack.core.errors import RefusedError
from citepack.lessons.catalog import SHIPPED, LessonLocation
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.model import Lesson
from citepack.lessons.operations.catalog import (
    FileReport,
    ValidateLessons,
    Validation,
    named_places,
    validate_lessons,
)
from citepack.lessons.operations.consent import Unapproved, code_to_approve, record_approval
from citepack.lessons.operations.packages import require_packages
from citepack.operations.operation import Effect, given_yes, operation, unconfirmed
from citepack.operations.project import Project


class TryLessons(ValidateLessons, frozen=True):
    confirmed: Channel | None = None
    shown: str | None = None
    """The `digest` of what was shown."""


def _load_lessons(
    project: Project, paths: tuple[str, ...]
) -> list[tuple[FileReport, LessonLocation, Lesson | None]]:
    reports = validate_lessons(project, ValidateLessons(paths)).files
    return [
        (report, place, read_lesson(shown, place.read()).lesson if report.lesson else None)
        for report, (shown, place) in zip(reports, named_places(project, paths), strict=True)
    ]


def _untrusted_code(
    loaded: Sequence[tuple[FileReport, LessonLocation, Lesson | None]],
) -> Unapproved:
    foreign = [
        (report.path, lesson)
        for report, place, lesson in loaded
        if lesson and not Path(place.root).is_relative_to(SHIPPED.resolve())
    ]
    cells = [cell for _, lesson in foreign for cell in lesson.cells if cell.is_runnable]
    cells += [
        structs.replace(cell, id=f"the solution of {cell.id}", source=solution, exercise=None)
        for cell in cells
        if (solution := cell.exercise.solution if cell.exercise else "")
    ]
    return code_to_approve(cells, ", ".join(path for path, _ in foreign), titles={})


@operation(Effect.READS)
def preview_self_test(project: Project, request: TryLessons) -> Unapproved:
    """Show the code that `try_lessons` would run, other than citepack's own."""
    return _untrusted_code(_load_lessons(project, request.paths))


def _not_approved() -> RefusedError:
    return unconfirmed("Nothing ran: nobody approved it.", "approval_required")


def _refuse_unconfirmed(project: Project, request: TryLessons) -> RefusedError | None:
    return _not_approved() if preview_self_test(project, request).code else None


@operation(Effect.WRITES, needs_yes=_refuse_unconfirmed)
def try_lessons(project: Project, request: TryLessons) -> Validation:
    """Run lessons: each example must run, each solution pass, and each untouched starter fail."""
    loaded = _load_lessons(project, request.paths)
    require_packages([name for *_, lesson in loaded if lesson for name in lesson.meta.packages])
    from citepack.lessons.running.self_test import try_lesson  # needs the extra

    if (question := _untrusted_code(loaded)).code:
        if request.shown != question.digest:
            raise _not_approved()
        record_approval(project, given_yes(request.confirmed), question.code)
    files = []
    for report, _, lesson in loaded:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = project.root if lesson and lesson.meta.runs_in_project else Path(scratch)
            found = try_lesson(lesson, report.path, folder) if lesson else []
        files.append(structs.replace(report, diagnostics=report.diagnostics + found))
    return Validation(files, all(d.severity != "error" for f in files for d in f.diagnostics))
