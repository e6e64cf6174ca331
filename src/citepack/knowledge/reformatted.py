"""Finds a cited span again after its layout, or a comment that it didn't cite, has changed.

The span is widened to whole logical lines, whose hashes also cover the statements around them.
"""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from citepack.core.identity import sha256_hex
from citepack.knowledge.anchoring import find_in
from citepack.knowledge.fact import Anchor, TokenSpan
from citepack.knowledge.result_cache import SpanLocation
from citepack.knowledge.source_version import Range, SourceVersion

if TYPE_CHECKING:
    from citepack.index.languages.tokens.statements import LogicalLine, Token


def with_tokens(anchor: Anchor, document: SourceVersion) -> Anchor:
    """Add the record of its tokens to an anchor, from the version of the file that it cites."""

    def is_cited(token: "Token") -> bool:
        return token.start_line <= anchor.end_line and anchor.start_line <= token.end_line

    lines = document.logical_lines or []
    touched = [n for n, line in enumerate(lines) if any(map(is_cited, line.tokens + line.comments))]
    if not touched:
        return anchor
    start, end = touched[0], touched[-1] + 1
    tokens = [token for line in lines[start:end] for token in line.tokens]
    cited = [number for number, token in enumerate(tokens) if is_cited(token)]
    before, after = _neighbours(lines, start, end)
    found = TokenSpan(
        first_key=lines[start].key,
        size=end - start,
        digest=_digest(lines, start, end),
        tokens=(cited[0], cited[-1] + 1) if cited else (0, 0),
        comments=" ".join(key for key, c in _comments(lines[start:end]).items() if is_cited(c)),
        before=before,
        after=after,
    )
    return replace(anchor, tokens=found)


def find_despite_layout(anchor: Anchor, document: SourceVersion) -> SpanLocation:
    """As `find_in`, but a span whose tokens are the same is fresh too."""
    place = find_in(anchor, document)
    if place.freshness in ("fresh", "unknown"):
        return place
    if anchor.tokens is None and place.freshness == "stale":
        anchor = _with_tokens_from_own_lines(anchor, document, place)
    span = _find_tokens(anchor, document)
    return SpanLocation("fresh", document.path, *span, "", document.label(*span)) if span else place


def _with_tokens_from_own_lines(
    anchor: Anchor, document: SourceVersion, changed: SpanLocation
) -> Anchor:
    """Read an older anchor's tokens by putting its lines back in place of the changed ones."""
    if not document.logical_lines:
        return anchor
    above, below = document.lines[: changed.start_line - 1], document.lines[changed.end_line :]
    restored = SourceVersion(document.path, above + anchor.lines + below)
    span = (len(above) + 1, len(above) + len(anchor.lines))
    place = find_in(anchor, restored)
    if (place.freshness, place.start_line, place.end_line) != ("fresh", *span):
        return anchor
    return with_tokens(replace(anchor, start_line=span[0], end_line=span[1]), restored)


def _find_tokens(anchor: Anchor, document: SourceVersion) -> Range | None:
    cited = anchor.tokens
    if cited is None or not (lines := document.logical_lines):
        return None
    start = next((n for n, line in enumerate(lines) if line.key == cited.first_key), len(lines))
    end = start + cited.size
    if end > len(lines) or _digest(lines, start, end) != cited.digest:
        return None
    comments = _comments(lines[start:end])
    if not comments.keys() >= set(cited.comments.split()):
        return None
    tokens = [token for line in lines[start:end] for token in line.tokens]
    found = [*tokens[slice(*cited.tokens)], *(comments[key] for key in cited.comments.split())]
    if not found:
        return None
    first, last = min(one.start_line for one in found), max(one.end_line for one in found)
    if not _is_in_place(anchor, cited, lines, start, (first, last)):
        return None
    # Only some lines of a long string or comment may have been cited.
    copies = document.copies(anchor.lines, anchor.sha256)
    inside = [copy for copy in copies if first <= copy[0] and copy[1] <= last]
    return inside[0] if len(inside) == 1 else (first, last)


def _is_in_place(
    anchor: Anchor, cited: TokenSpan, lines: "list[LogicalLine]", start: int, span: Range
) -> bool:
    """Whether the statements are the cited ones and no copy, and no new one shares their lines."""
    end = start + cited.size
    before, after = _neighbours(lines, start, end)
    if (before, after) == (cited.before, cited.after):
        return True
    above = lines[start - 1].tokens if start else []
    below = lines[end].tokens if end < len(lines) else []
    if before != cited.before and above and above[-1].end_line >= span[0]:
        return False
    if after != cited.after and below and below[0].start_line <= span[1]:
        return False
    if anchor.opens and anchor.closes:  # whole definitions are known by their names
        return True
    is_edited_in_place = any(
        _neighbours(lines, other, other + cited.size) == (cited.before, cited.after)
        and lines[other].depth == lines[start].depth
        and _names(lines[other]) == _names(lines[start])
        for other in range(len(lines) - cited.size)
    )
    return (before == cited.before or after == cited.after) and not is_edited_in_place


def _digest(lines: "list[LogicalLine]", start: int, end: int) -> str:
    # How deep the next line lies tells whether a block that begins in the span has grown.
    depth = min(line.depth for line in lines[start:end])
    still_open = max(0, lines[end].depth - depth) if end < len(lines) else 0
    keys = " ".join(line.key for line in lines[start:end])
    return sha256_hex(f"{keys} {still_open}".encode())[:32]


def _comments(lines: "list[LogicalLine]") -> "dict[str, Token]":
    return {f"{n}:{c.key}": c for n, line in enumerate(lines) for c in line.comments}


def _neighbours(lines: "list[LogicalLine]", start: int, end: int) -> tuple[str, str]:
    return _names(lines[start - 1]) if start else "", _names(lines[end]) if end < len(lines) else ""


def _names(line: "LogicalLine") -> str:
    """Hash a line's names. A hash of its values would help to guess a secret."""
    names = " ".join(token.text for token in line.tokens if token.text.isidentifier())
    return sha256_hex(names.encode())[:8]
