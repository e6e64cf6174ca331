"""Parses a page's Markdown body into links, and sections that can be shortened."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from citepack.core.text import nfc
from citepack.knowledge.concept import Link, Section

MAX_PARSED = 256 * 1024
"""Markdown can be slow to parse. What follows so many characters is kept as one piece."""
_PARSER = MarkdownIt("commonmark").enable("table")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]")
# Code spans and links come first, so that a full stop inside one ends no sentence.
_SENTENCE_END = re.compile(r"`[^`]{0,500}`|\[[^\[\]]{0,500}\]|(?P<end>[.!?]\s+|[。！？]\s*)")


class BodyHeading(Struct, frozen=True):
    level: int
    text: str
    line: int


class Body(Struct, frozen=True):
    sections: list[Section]
    headings: list[BodyHeading]
    links: list[Link]


def read_body(text: str, name: str, first_line: int) -> Body:
    """Parse the body of the page at `name` in its bundle. `text` starts on `first_line`."""
    tokens = _PARSER.parse(text[:MAX_PARSED])
    headings = [
        BodyHeading(int(token.tag[1]), following.content, first_line + token.map[0])
        for token, following in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    links = [link for token in tokens for link in _links(token, name, first_line)]
    return Body(_sections(text, tokens), headings, links)


def _sections(text: str, tokens: list[Token]) -> list[Section]:
    """Split `text` into sections, which join to `text` without its leading blank lines."""
    kinds: dict[int, str] = {}
    for token in tokens:
        is_row = token.type == "tr_open" and token.level == 2
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map and (token.level == 0 or is_item or is_row):
            kinds.setdefault(token.map[0], token.type)
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    sections: list[Section] = []
    for start, end in pairwise(sorted({0, *kinds, len(lines)})):
        block, kind = "".join(lines[start:end]), kinds.get(start)
        if kind == "heading_open":
            sections.append(Section(block, []))
        elif block.strip():
            if not sections:
                sections.append(Section("", []))
            sections[-1].pieces.extend(_sentences(block) if kind == "paragraph_open" else [block])
    return sections


def _sentences(paragraph: str) -> list[str]:
    ends = [match.end() for match in _SENTENCE_END.finditer(paragraph) if match["end"]]
    return [paragraph[start:end] for start, end in pairwise(sorted({0, *ends, len(paragraph)}))]


def _links(token: Token, name: str, first_line: int) -> Iterator[Link]:
    if not token.children:
        return
    line = first_line + (token.map[0] if token.map else 0)
    for child, following in pairwise([*token.children, token]):
        if child.type in ("softbreak", "hardbreak"):
            line += 1
        elif child.type == "text":
            for target in _WIKI_LINK.findall(child.content):
                yield Link("wiki", nfc(target.strip()), line)
        # `[^id]: Word` defines a footnote, though CommonMark reads it as a link.
        elif child.type == "link_open" and not following.content.startswith("^"):
            address = str(child.attrs.get("href", ""))
            if address[:1] not in ("", "#", "?") and not _URL.match(address):
                yield Link("path", _from_bundle_root(address, name), line)


def _from_bundle_root(address: str, name: str) -> str:
    target = nfc(unquote(re.split("[#?]", address)[0])).replace("\\", "/")
    folder = "" if target.startswith("/") else posixpath.dirname(name)
    return posixpath.normpath(posixpath.join(folder, target.lstrip("/") or "."))
