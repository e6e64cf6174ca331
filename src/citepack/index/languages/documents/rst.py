"""Outlines reStructuredText: its sections and links."""

import re
from collections.abc import Iterator, Sequence

from citepack.index.languages.chunking import Chunker
from citepack.index.languages.documents.sections import Heading, numbered, relative_link, sections
from citepack.index.languages.outline import Import, Outline

# Each pattern starts with a fixed character, which the regex engine finds far faster than `^`.
_ADORNMENT = re.compile(r"\n([-=~^\"'`#*+_:.<>])\1++[ \t]*+(?=\n|\Z)")
_MARKUP = re.compile(r"\n(?:\.\. [\w:-]+::|\.\. _|={3,}+\n|-{3,}+\n)")
_DOC_ROLE = re.compile(r":doc:`([^`]++)`")
_HYPERLINK = re.compile(r"<([^<>\s`]*+)(?<!_)>`_")
_DIRECTIVE = re.compile(r"\.\. (?:(?:literal)?include::[ \t]*+(\S++)|toctree::)")
_PAGE = (("doc", ""),)


def is_likely(text: str) -> bool:
    """Whether a `.txt` file has underlined titles or directives."""
    return _MARKUP.search(text) is not None


def outline(text: str) -> Outline:
    chunker = Chunker(text)
    links = sorted(dict.fromkeys(_links(text, chunker.lines)), key=lambda link: link.line)
    return Outline([], sections(chunker, headings(text, chunker.lines)), links)


def headings(text: str, lines: Sequence[str]) -> Iterator[Heading]:
    """Yield the headings. Each adornment style's level is its order of first appearance."""
    levels: dict[tuple[str, bool], int] = {}
    taken = 0
    for line, match in numbered(text, _ADORNMENT.finditer(text)):
        title, underline = lines[line - 1].strip(), match[0].strip()
        above = lines[line - 2].rstrip() if line - 1 > taken else ""
        is_short = len(underline) < min(len(title), 4)
        if line <= taken or is_short or not title.strip(underline[0]):
            continue
        if above == underline:
            start = line - 1
        elif not above and not lines[line - 1][0].isspace():
            start = line
        else:
            continue
        level = levels.setdefault((underline[0], start < line), len(levels) + 1)
        yield Heading(_with_labels(lines, start, taken), level, title)
        taken = line + 1


def _with_labels(lines: Sequence[str], start: int, taken: int) -> int:
    """Move a section's start up over its labels, such as `.. _install:`."""
    for line in range(start - 1, taken, -1):
        text = lines[line - 1].rstrip()
        if text.startswith(".. _") and text.endswith(":"):
            start = line
        elif text:
            break
    return start


def _links(text: str, lines: list[str]) -> Iterator[Import]:
    for line, match in numbered(text, _DOC_ROLE.finditer(text)):
        yield from _page(match[1], line)
    if ">`_" in text:
        for line, match in numbered(text, _HYPERLINK.finditer(text)):
            yield from relative_link(match[1], line)
    for line, match in numbered(text, _DIRECTIVE.finditer(text)):
        if match[1] is None:
            yield from _toctree(lines, line)
        elif not match[1].startswith("<"):  # <isonum.txt> comes with docutils
            yield from relative_link(match[1], line)


def _toctree(lines: list[str], directive: int) -> Iterator[Import]:
    indent = lines[directive - 1].index("..")
    for index in range(directive, len(lines)):
        entry = lines[index].strip()
        if lines[index][: indent + 1].strip() or entry.startswith(".. "):
            break
        if entry and entry != "self" and not entry.startswith(":"):
            yield from _page(entry, index + 1)


def _page(reference: str, line: int) -> Iterator[Import]:
    """`target` or `A title <target>`."""
    target = reference.rpartition("<")[2].removesuffix(">").strip().lstrip("~")
    if target and ":" not in target and "*" not in target:
        yield Import(target, _PAGE, line, "link")
