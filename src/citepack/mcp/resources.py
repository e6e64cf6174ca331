"""A toolset's shelves as resources, at `citepack://SHELF/ID`."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

import mcp_types as types

from citepack.core.errors import InputError, NotFoundError
from citepack.mcp.paging import MAX_TOKENS, split
from citepack.operations.project import Project
from citepack.operations.tool import ResourceCollection

_SCHEME = "citepack://"
_MARKDOWN = "text/markdown"
_LISTED_A_PAGE = 100


def templates(shelves: Sequence[ResourceCollection]) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(
        resource_templates=[
            types.ResourceTemplate(
                name=shelf.name,
                uri_template=f"{_SCHEME}{shelf.name}/{{+id}}",
                description=shelf.description,
                mime_type=_MARKDOWN,
            )
            for shelf in shelves
        ]
    )


def listing(
    project: Project, shelves: Sequence[ResourceCollection], cursor: str | None
) -> types.ListResourcesResult:
    start = _number(cursor or "0")
    end = start + _LISTED_A_PAGE
    every = [(shelf, item) for shelf in shelves for item in shelf.list(project)]
    resources = [
        types.Resource(
            name=item.id,
            title=item.title,
            uri=f"{_SCHEME}{shelf.name}/{quote(item.id, safe='/:')}",
            mime_type=_MARKDOWN,
        )
        for shelf, item in every[start:end]
    ]
    return types.ListResourcesResult(
        resources=resources, next_cursor=str(end) if every[end:] else None
    )


def read(
    project: Project, shelves: Sequence[ResourceCollection], uri: str
) -> types.ReadResourceResult:
    address, _, page = uri.partition("?page=")
    name, _, id = address.removeprefix(_SCHEME).partition("/")
    shelf = next((shelf for shelf in shelves if shelf.name == name), None)
    if shelf is None or not address.startswith(_SCHEME):
        raise NotFoundError("no_such_resource", f"There is no resource {uri}.")
    pages = split(shelf.read(project, unquote(id)), MAX_TOKENS * 9 // 10)
    number = _number(page or "1")
    if not 1 <= number <= len(pages):
        raise NotFoundError("no_such_page", f"{address} has no page {number}.")
    text = pages[number - 1]
    if number < len(pages):
        text += f"\nPage {number} of {len(pages)}. The next is {address}?page={number + 1}\n"
    contents = types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)
    return types.ReadResourceResult(contents=[contents])


def _number(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise InputError("bad_usage", f"{text!r} is not a page.")
    return int(text)
