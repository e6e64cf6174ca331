"""Learn: the conversation that turns a goal into a path, beside every lesson in reach."""

from citepack.studio.page import Page, Visit


async def _build(visit: Visit) -> None:
    from citepack.lessons.pages.learn.view import build

    await build(visit)


_LEAD = "Name a goal, and get a path of lessons that run and check your work."
PAGE = Page("/learn", "Learn", "school", _LEAD, _build, "Lessons", 300)
