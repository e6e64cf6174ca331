"""Reports broken and stale project lessons to `citepack check`, without the extra."""

from citepack.core.errors import Diagnostic
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.lessons.catalog import LESSONS_FOLDER, places_in, unreadable
from citepack.lessons.citations import LessonSources
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.repo.read import UnreadableError


def lesson_findings(knowledge: KnowledgeBase) -> list[Diagnostic]:
    """List lesson files that don't load, and citations that aren't fresh."""
    found = []
    for place in places_in("project", knowledge.root, LESSONS_FOLDER):
        try:
            parsed = read_lesson(place.shown, place.read())
        except UnreadableError as error:
            found.append(unreadable(place.shown, error))
            continue
        if parsed.lesson is None:
            found += parsed.diagnostics
        else:
            found += LessonSources(knowledge, place.relative, parsed.lesson.cells).findings()
    return found
