"""Declares the studio's Learn page, which turns a goal into a path of lessons."""

from citepack.lessons.pages.learn.view import build
from citepack.studio.page import Page

_LEAD = "Name a goal, and get a path of lessons that run and check your work."
PAGE = Page("/learn", "Learn", "school", _LEAD, build, "Lessons", 300)
