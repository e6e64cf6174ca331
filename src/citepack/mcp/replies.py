"""Turns results and errors into MCP tool replies.

Some hosts show a model only the text, and others only the structured content, so each is complete.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import mcp_types as types
import msgspec

from citepack.core.errors import CitepackError, NotFoundError
from citepack.core.identity import new_id
from citepack.mcp.paging import MAX_TOKENS, as_json, split, tokens

_KEPT_REPLIES = 8
_ROOM_FOR_CURSOR = 200

Fields = dict[str, Any]
Markdown = Callable[[Any], str]
Lean = Callable[[Any], Fields]


class Replies:
    """Formats each reply, and keeps the remaining pages of the latest long ones."""

    def __init__(self) -> None:
        self._long: OrderedDict[str, list[types.CallToolResult]] = OrderedDict()

    def result(
        self,
        result: msgspec.Struct,
        markdown: Markdown | None = None,
        lean: Lean | None = None,
        *,
        failed: bool = False,
    ) -> types.CallToolResult:
        pages = _pages(result, markdown, lean)
        if len(pages) == 1:
            return _reply(*pages[0], failed)
        id = new_id("reply")
        replies = []
        for number, (text, fields) in enumerate(pages, 1):
            cursor = f"{id}:{number + 1}" if number < len(pages) else None
            fields = {**fields, "page": number, "pages": len(pages), "next_cursor": cursor}
            onward = f" Call `more` with the cursor {cursor} for the next." if cursor else ""
            worded = f"{text}\nPage {number} of {len(pages)}.{onward}"
            replies.append(_reply(worded if markdown else as_json(fields), fields, failed))
        self._long[id] = replies
        while len(self._long) > _KEPT_REPLIES:
            self._long.popitem(last=False)
        return replies[0]

    def error(self, error: CitepackError) -> types.CallToolResult:
        return self.result(error.report(), failed=True)

    def more(self, cursor: str) -> types.CallToolResult:
        id, _, number = cursor.partition(":")
        for page, reply in enumerate(self._long.get(id, ()), 1):
            if str(page) == number:
                return reply
        raise NotFoundError(
            "no_such_page", "That cursor is unknown or has expired.", hint="Call the tool again."
        )


def _pages(
    result: msgspec.Struct, markdown: Markdown | None, lean: Lean | None
) -> list[tuple[str, Fields]]:
    def page(fields: Fields) -> tuple[str, Fields]:
        part = msgspec.convert(fields, type(result)) if markdown or lean else None
        shown = lean(part) if lean else fields
        return markdown(part) if markdown else as_json(shown), shown

    whole = msgspec.json.decode(as_json(result))
    pages = [page(whole)]
    room = MAX_TOKENS // 2
    while not all(tokens(text + as_json(f)) + _ROOM_FOR_CURSOR <= MAX_TOKENS for text, f in pages):
        room = room * 9 // 10
        if room < _ROOM_FOR_CURSOR:
            raise CitepackError("reply_too_large", "The reply can't be cut into pages.")
        pages = [page(fields) for fields in split(whole, room)]
    return pages


def _reply(text: str, fields: Fields, failed: bool) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    return types.CallToolResult(content=content, structured_content=fields, is_error=failed)
