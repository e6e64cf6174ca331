"""Declares the studio's scratch notebook page."""

from functools import partial

from citepack.lessons.pages.lesson import build_notebook
from citepack.studio.page import Page

_LEAD = "Cells of your own, for trying things out. They run with your rights."
_BUILD = partial(build_notebook, name="notebook")
PAGE = Page("/learn/notebook", "Notebook", "edit_note", _LEAD, _BUILD, "Lessons", 302)
