"""Declares the studio's "Current lesson" page."""

from citepack.lessons.operations.packages import require_lessons
from citepack.lessons.pages.lesson.view import build
from citepack.studio.page import Page, Visit


async def build_notebook(visit: Visit, name: str | None = None) -> None:
    require_lessons()
    await build(visit, name)


_LEAD = "Fill in, change, then write. Your work is saved as you type."
PAGE = Page(
    "/learn/lesson", "Current lesson", "auto_stories", _LEAD, build_notebook, "Lessons", 301
)
