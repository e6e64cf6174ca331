"""Small value types that several layers share."""

import re
from collections.abc import Callable
from typing import Literal, Self

from msgspec import Struct

from citepack.core.errors import InputError

Authority = Literal["canonical", "source", "document", "derived", "draft"]
Freshness = Literal["fresh", "stale", "conflicted", "missing", "unknown"]
Access = Literal["write", "propose", "read"]

Progress = Callable[[int, int], None]
"""A callback that gets the number of files done, and the total."""

_SPAN = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


class Span(Struct, frozen=True):
    """Lines of a file, counted from 1, both ends included."""

    path: str
    start_line: int
    end_line: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `PATH:START-END` or `PATH:LINE`."""
        match = _SPAN.fullmatch(text)
        if not match:
            raise InputError(
                "bad_span", f"{text!r} is not a span.", hint="Write PATH:START-END, as app.py:3-9."
            )
        start, end = int(match[2]), int(match[3] or match[2])
        if not 1 <= start <= end:
            raise InputError(
                "bad_span", f"In {text!r}, lines count from 1 and the end can't precede the start."
            )
        return cls(match[1], start, end)

    def __str__(self) -> str:
        return f"{self.path}:{self.start_line}-{self.end_line}"


class Omission(Struct, frozen=True):
    """Something that was left out, and why."""

    path: str
    reason: str
