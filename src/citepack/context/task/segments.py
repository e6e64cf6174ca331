"""Splits a task into its title, prose and pasted code, dropping issue-form boilerplate."""

import re

from msgspec import Struct

from citepack.core.text import truncate_words

_TITLE_CHARS = 300
_TRACEBACK = "Traceback (most recent call last)"
_FORM_LINE = re.compile(r"#{1,6} .{0,60}|\*\*[^*]{1,60}\*\*:?|[-*] \[[ xX]\] .*")
_CODE_LINE = re.compile(
    r"""(?:>>>|\$\ |In\ \[|Out\[|File\ "|(?:def|class|import|fn|func|const|let|var)\ )
    |from\ \S+\ import|at\ [\w.$<>]+\ ?\(|[\w.\[\]]+\ [+:]?=\ |.*[{};]$|[\w.]+\(.*\)$""",
    re.VERBOSE,
)
_ENVIRONMENT_LINE = re.compile(r"[-* ]*[\w ().-]{1,30}[:= ]\s*v?(?:\d+\.\d[\w.+-]*|None)")


class Segments(Struct, frozen=True):
    title: str
    prose: str
    code: str


def split_parts(text: str) -> Segments:
    """Split a task, dropping a form's irrelevant headings, comments and version lists."""
    text = _without_comments(text).strip()
    if text.startswith(_TRACEBACK):  # its last line says what went wrong
        frames, _, last = text.rpartition("\n")
        text = f"{last}\n{frames}" if not last.startswith(" ") else f"\n{text}"
    first, _, body = text.replace(_TRACEBACK, "").partition("\n")
    title = truncate_words(first, _TITLE_CHARS) if len(first) > _TITLE_CHARS else first
    prose, code = [first[len(title) :]], []
    in_fence = False
    for line in body.split("\n"):
        stripped = line.strip()[:_TITLE_CHARS]
        if stripped.startswith(("```", "~~~")) and stripped.count("```") < 2:
            in_fence = not in_fence
        elif _ENVIRONMENT_LINE.fullmatch(stripped):
            continue
        elif in_fence or line.startswith(("    ", "\t")) or _CODE_LINE.match(stripped):
            code.append(line)
        elif not _FORM_LINE.fullmatch(stripped):
            prose.append(line)
    return Segments(title, "\n".join(prose), "\n".join(code))


def _without_comments(text: str) -> str:
    """Drop a form's HTML comments, which start a line. One inside a line may be the subject."""
    kept, *commented = text.split("\n<!--")
    return kept + "".join(
        piece.partition("-->")[2] if "-->" in piece else piece for piece in commented
    )
