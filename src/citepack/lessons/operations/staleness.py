"""The project's lessons, as `citepack check` sees them. This doesn't need the extra."""

from citepack.core.errors import Diagnostic
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.lessons.catalog import LESSONS_FOLDER, places_in, unreadable
from citepack.lessons.citations import LessonSources
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.repo.read import UnreadableError


def lesson_findings(library: KnowledgeBase) -> list[Diagnostic]:
    """Files that don't load, and citations that aren't fresh."""
    found = []
    for place in places_in("project", library.root, LESSONS_FOLDER):
        try:
            reading = read_lesson(place.shown, place.read())
        except UnreadableError as error:
            found.append(unreadable(place.shown, error))
            continue
        if reading.lesson is None:
            found += reading.diagnostics
        else:
            found += LessonSources(library, place.relative, reading.lesson.cells).findings()
    return found
