"""A named range of lines. Lines count from 1, both ends included."""

from typing import Literal

from msgspec import Struct

Kind = Literal["definition", "key", "item", "section", "block", "comment", "string", "disabled"]
LineState = Literal["code", "comment", "string", "disabled"]
"""`code` is also live data and prose. `disabled` is code that can't run, as under `#if 0`."""


class Scope(Struct, frozen=True, gc=False):
    """A named range of lines. Its texts are raw, so redact them before showing or storing them."""

    kind: Kind
    name: str
    """A qualified name, a key, a heading, what identifies a list's item, or a block's header."""
    start_line: int
    end_line: int
    signature: str = ""
    """What tells it from a sibling of the same name, such as an overload's parameters."""
    label: str = ""
    """Its part of a path for people to read. Empty for a scope that such a path leaves out."""


def squeeze(text: str) -> str:
    """Collapse white space, so that re-wrapping or re-indenting a name doesn't change it."""
    return " ".join(text.split())
