"""Renders a prompt's code, wiki and diff within a size limit, marking whatever is cut."""

from collections.abc import Sequence

from msgspec import Struct, structs

from citepack.context.evidence import Evidence
from citepack.context.notes.compaction import compact
from citepack.context.render_excerpts import fenced_as, file_labels, shown_symbols, stale_warnings
from citepack.core.markdown import code, fenced
from citepack.knowledge.concept import Section, whole_text

_CODE_TITLE = "# Current code (reference material)\n"
_WIKI_TITLE = "# The project's wiki and notes (reference material; the code outranks it)\n\n"
_FENCE_CHARS = len(fenced("", "markdown")) + 4
_NOTES_SHARE = 0.35


class WikiPage(Struct, frozen=True):
    header: str
    """What names the page. It is kept whole."""
    sections: Sequence[Section]


class Wiki(Struct, frozen=True):
    pages: Sequence[WikiPage] = ()
    notes: Sequence[str] = ()
    """Lines that stand alone, the most needed first: warnings, facts and the like."""


def head_and_tail(text: str, most: int) -> str:
    """Shorten text by cutting its middle, since a log has its cause at one end or the other."""
    if len(text) <= most:
        return text
    gap = f"\n[... cut from {len(text):,} characters ...]\n"
    half = max(0, most - len(gap)) // 2
    head, tail = text[:half], text[len(text) - half :]
    head = head[: head.rfind("\n")] if "\n" in head[half // 2 :] else head
    tail = tail[tail.find("\n") + 1 :] if "\n" in tail[: half // 2] else tail
    return f"{head}{gap}{tail}"[:most]


def quoted(title: str, text: str, most: int, language: str = "") -> str:
    """`text` in a fence under a heading, in `most` characters; empty when it won't go."""
    share = min(len(text), most)
    while share >= min(len(text), 100) and text:
        section = f"# {title}\n\n{fenced(head_and_tail(text, share).rstrip(), language)}\n\n"
        if len(section) <= most:
            return section
        share -= len(section) - most
    return ""


def code_section(evidence: Sequence[Evidence], most: int) -> str:
    """Render excerpts in order. One that doesn't fit loses its last lines, and is cited so."""
    room = most - len(_CODE_TITLE) - 1
    shown = []
    for excerpt in evidence:
        if text := opening_lines(excerpt, room - 1):
            shown.append(f"{text}\n")
            room -= len(shown[-1])
    return f"{_CODE_TITLE}{''.join(shown)}\n" if shown else ""


def verbatim_excerpt(excerpt: Evidence) -> str:
    """Render an excerpt without line numbers, which a small model would copy into its edits."""
    labels = ", ".join(filter(None, ("part" if excerpt.partial else "", file_labels(excerpt))))
    symbols = " to ".join(map(code, shown_symbols(excerpt)))
    heading = " ".join(filter(None, (code(str(excerpt.span)), symbols, labels and f"({labels})")))
    about = " - ".join(filter(None, (excerpt.chunk_id, "; ".join(excerpt.reasons))))
    text = fenced_as(excerpt.path, excerpt.text)
    return "\n".join([f"\n### {heading}", about, *stale_warnings(excerpt), text])


def opening_lines(excerpt: Evidence, most: int) -> str:
    text = verbatim_excerpt(excerpt)
    lines = excerpt.text.split("\n")
    while len(text) > most:
        del lines[min(len(lines) - 1, max(0, len(lines) * most // len(text))) :]
        if not lines:
            return ""
        end = excerpt.start_line + len(lines) - 1
        text = verbatim_excerpt(
            structs.replace(excerpt, text="\n".join(lines), end_line=end, partial=True)
        )
    return text


def wiki_section(wiki: Wiki, most: int) -> str:
    room = most - len(_WIKI_TITLE)
    pages: list[WikiPage] = []
    for page in wiki.pages:
        if sum(len(kept.header) + 2 for kept in (*pages, page)) <= room:
            pages.append(page)
    whole = [_page(page, whole_text(page.sections)) for page in pages]
    headers = sum(len(page.header) + 2 for page in pages)
    for_notes = max(room - sum(map(len, whole)), min(room - headers, int(room * _NOTES_SHARE)))
    notes = ""
    for line in wiki.notes:
        if len(notes) + len(line) + 2 <= for_notes:
            notes += f"{line}\n"
    if notes:
        notes += "\n"

    spare = room - len(notes) - headers
    # The short pages go first, and leave what they don't need to the long ones.
    order = sorted(range(len(pages)), key=lambda number: len(whole[number]))
    for done, number in enumerate(order):
        header = len(pages[number].header) + 2
        share = header + spare // (len(order) - done)
        if len(whole[number]) > share:
            whole[number] = _compacted(pages[number], share)
        spare -= len(whole[number]) - header
    return f"{_WIKI_TITLE}{''.join(whole)}{notes}" if whole or notes else ""


def _compacted(page: WikiPage, most: int) -> str:
    share = most - len(page.header) - _FENCE_CHARS
    while body := compact(page.sections, share):
        if len(text := _page(page, body)) <= most:
            return text
        share = min(share, len(body)) - (len(text) - most)
    return _page(page, "")


def _page(page: WikiPage, body: str) -> str:
    return "\n".join([page.header, *([fenced(body.strip("\n"), "markdown")] if body else []), "\n"])
