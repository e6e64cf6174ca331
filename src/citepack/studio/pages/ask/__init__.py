"""The Ask page: a conversation with the assistant, beside each answer's evidence."""

from citepack.studio.page import Page
from citepack.studio.pages.ask.view import build

_LEAD = "Say what you want to know or change, and see the evidence for the answer."
PAGE = Page("/", "Ask", "chat_bubble_outline", _LEAD, build, "", 1)
