"""Finds what a project, a folder or a file says about itself."""

import re
from collections.abc import Iterator

from citepack.context.evidence import Citer
from citepack.core.text import truncate_words
from citepack.core.types import Span

_READMES = ("readme.md", "readme.rst", "readme.markdown", "readme.adoc", "readme.txt", "readme")
_OPENING_LINES = 150
_LEAST_WORDS = 4
_MAX_PARAGRAPH_CHARS = 700
_SUMMARY_CHARS = 100
# Headings, fences, tables, lists, directives, link definitions, lone tags, images and alerts.
_NOT_PROSE = r"[#|:]|```|~~~|[-*=] |\.\. |\[.*\]: |</?\w+[^>]*>$|<(?:h\d|img|a )|\[?!\[|> \[!"
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "composer.json")
_FRONT_FILES = ("__init__.py", "doc.go", "package-info.java", "lib.rs", "mod.rs")
_DESCRIPTION = r'(?m)^[ \t]{0,4}"?description"? *[:=] *(?:"""\s*([^"]+)|"(.+)")'
# A Python docstring, Go's package comment, Rust's inner comment, or the Javadoc of a package.
_MODULE_COMMENT = (
    r'\A(?:#.*\n|\n)*+r?"""\s*((?s:.*?))(?:"""|\n\n)'
    r"|(?m:^)((?:// Package |//! ).*\n(?://!? .+\n)*)"
    r"|/\*\*((?:[^*]|\*(?!/))*+)\*/\s*+(?:@.*\n)*+package "
)


def readme_in(citer: Citer, folder: str) -> str | None:
    by_name = citer.snapshot.contents.by_name
    found = (path for name in _READMES for path in by_name.get(name, ()))
    return next((path for path in found if path[: path.rfind("/") + 1] == folder), None)


def opening_paragraph(citer: Citer, path: str) -> Span | None:
    """A document's first prose, past its title, badges, links and notices."""
    lines = citer.lines(path)[:_OPENING_LINES]
    for first, last in _paragraphs(lines):
        own = lines[first - 1 : last]
        prose = re.sub(r"!?\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])?|<[^<>]*>", "", " ".join(own))
        size = sum(len(line) + 1 for line in own)
        words = len(re.findall(r"\w\w+", prose)) if prose.isascii() else len(prose.strip()) // 4
        if words >= _LEAST_WORDS and size <= min(_MAX_PARAGRAPH_CHARS, 4 * len(prose)):
            return Span(path, first, last)
    return None


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, int]]:
    first, is_fenced, is_markup = 0, False, False
    for number, line in enumerate([*lines, ""], 1):
        text = line.strip()
        is_fenced ^= text.startswith(("```", "~~~"))
        if re.fullmatch(r"[=~*#^-]{3,}", text):  # the lines above were a title, or front matter
            first = 0
        elif is_fenced or not text or re.match(_NOT_PROSE, text):
            if first:
                yield first, number - 1
            first, is_markup = 0, text.startswith((".. ", "- ", "* ", "> [!"))
        elif not (first or is_markup):
            first = number


def summary_of(citer: Citer, path: str) -> str:
    """The first sentence that a file, or a folder with a final `/`, has about itself."""
    if not path.endswith("/"):
        headings = (
            one.symbol for one in citer.snapshot.chunks(path).chunks if one.kind == "section"
        )
        return _sentence(next(filter(None, headings), "") or _module_comment(citer, path))
    files = citer.snapshot.files
    for manifest in (path + name for name in _MANIFESTS if path + name in files):
        if found := re.search(_DESCRIPTION, citer.snapshot.read(manifest).text):
            return _sentence(found[1] or found[2])
    namesake = path.rstrip("/").rpartition("/")[2] + ".go"
    for front in (path + name for name in (*_FRONT_FILES, namesake) if path + name in files):
        if comment := _module_comment(citer, front):
            return _sentence(comment)
    if (readme := readme_in(citer, path)) and (span := opening_paragraph(citer, readme)):
        text = " ".join(citer.lines(readme)[span.start_line - 1 : span.end_line])
        return _sentence(re.sub(r"\[([^\[\]]*)\]\([^()]*\)|<[^<>]*>", r"\1", text))
    return ""


def _module_comment(citer: Citer, path: str) -> str:
    found = re.search(_MODULE_COMMENT, citer.snapshot.read(path).text[:4000])
    comment = next(filter(None, found.groups()), "") if found else ""
    comment = re.sub(r"(?m)^\s*(?://!?|\*|[=~-]{3,}$)", "", comment)
    comment = re.sub(r"\{@\w+ ([^{}]*)\}", r"\1", comment)
    return "" if re.search(r"(?i)copyright|licensed under", comment) else comment


def _sentence(text: str) -> str:
    sentence = re.split(r"(?<=[a-z)`]{2}\.) ", " ".join(text.split()), maxsplit=1)[0]
    too_long = len(sentence) > _SUMMARY_CHARS
    return f"{truncate_words(sentence, _SUMMARY_CHARS)} ..." if too_long else sentence
