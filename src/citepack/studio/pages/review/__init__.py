"""Review: proposals and the handoff inbox."""

from citepack.studio.page import Page
from citepack.studio.pages.review.inbox import build

PAGE = Page(
    "/review", "Review", "difference", "Nothing is written until you apply it.", build, "", 2
)
