"""Outlines Markdown and MDX by hand: a full parser takes several times the rest of indexing."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from citepack.index.languages.chunking import Chunker
from citepack.index.languages.documents.sections import Heading, numbered, relative_link, sections
from citepack.index.languages.outline import Import, Outline

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=\S).*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FENCE = re.compile(r"(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)[ \t]*")
_NOT_PARAGRAPH = re.compile(r"\s*$|    |\t|\s*(?:[-*+>|<]|\d+[.)] |#+ )(?<!\*(?=\S))")
_HEADING_TAIL = re.compile(r"[ \t](?:#+|\{#[^{}]*\})$")
_LINK = re.compile(
    r"(?<!`)(`++)[^`\n]++\1"  # a code span, matched so that what it contains is passed over
    r"|\[\[(?P<wiki>[^\[\]\n]++)\]\](?!\()"
    r"|\]\(\s*+(?:<(?P<angled>[^<>\n]++)>|(?P<inline>(?:[^\s()]|\([^\s()]*+\))++))"
    r"|^ {0,3}\[(?!\^)[^\[\]\n]++\]:[ \t]*+(?:<(?P<named>[^<>\n]++)>|(?P<bare>\S++))"
    r"(?=[ \t]*+(?:$|[\"'(]))"
    r"|\b(?:href|src)=[\"'](?P<html>[^\"'\n]++)",
    re.M,
)

LineKind = Literal["prose", "front matter", "fence", "comment"]


def outline(text: str) -> Outline:
    lines = text.split("\n")
    kinds = line_kinds(text, lines)
    prose = [line if kind == "prose" else None for line, kind in zip(lines, kinds, strict=True)]

    def seams(low: int, high: int) -> dict[int, int]:
        return {
            # Text stays with the example below it, and a list's item with its indented parts.
            line: -(prose[line - 1] is None or lines[line - 1][:1].isspace())
            for line in range(low, high + 1)
            if (above := prose[line - 2]) is not None and not above.strip() and lines[line - 1]
        }

    chunker = Chunker(text, seams, stretch=3)
    links = _links("\n".join(line or "" for line in prose))
    return Outline([], sections(chunker, headings(prose)), list(dict.fromkeys(links)))


def line_kinds(text: str, lines: Sequence[str]) -> list[LineKind]:
    front = _FRONT_MATTER.match(text)
    skipped = front[0].rstrip("\n").count("\n") + 1 if front else 0
    kinds: list[LineKind] = ["front matter"] * skipped
    fence, in_comment = "", False
    for line in lines[skipped:]:
        kind: LineKind = "fence"
        if fence:
            bare = line.strip(" \t>")
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif in_comment or line.startswith("<!--"):
            kind, in_comment = "comment", "-->" not in line
        elif ("```" in line or "~~~" in line) and (opening := _FENCE.match(line)):
            fence = opening[1]
        else:
            kind = "prose"
        kinds.append(kind)
    return kinds


def headings(prose: Sequence[str | None]) -> Iterator[Heading]:
    """Yield the headings. `prose` is the lines, with None for those of any other kind."""
    above = ""
    for number, line in enumerate(prose, 1):
        if not line:
            above = ""
        elif heading := _HEADING.match(line):
            level = line.count("#", 0, heading.start(1))
            yield Heading(number, level, _HEADING_TAIL.sub("", heading[1].rstrip()).rstrip())
            above = ""
        elif above and _UNDERLINE.fullmatch(line):
            if not _NOT_PARAGRAPH.match(above):
                yield Heading(number - 1, 1 if "=" in line else 2, above.strip())
            above = ""
        else:
            above = line


def _links(prose: str) -> Iterator[Import]:
    for line, match in numbered(prose, _LINK.finditer(prose)):
        if match["wiki"]:
            if page := re.split(r"\\?\||#", match["wiki"])[0].strip():
                yield Import(page, (("wiki", ""),), line, "link")
        elif match.lastgroup:
            yield from relative_link(match[match.lastgroup], line)
