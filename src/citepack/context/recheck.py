"""Checks whether a pack's excerpt is unchanged, moved, changed or gone."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from citepack.context.evidence import Citer, Evidence
from citepack.core.identity import sha256_hex
from citepack.core.types import Freshness, Span
from citepack.knowledge.anchoring import anchor_in, find_in, find_moved, is_successor
from citepack.knowledge.fact import Anchor
from citepack.knowledge.old_anchors import find_version
from citepack.knowledge.result_cache import SpanLocation
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.source_version import SourceVersion
from citepack.repo.read import UnreadableError
from citepack.repo.redaction import REDACTED

Status = Literal["unchanged", "moved", "changed", "gone", "unknown"]

_FRESHNESS: dict[Status, Freshness] = {
    "unchanged": "fresh",
    "moved": "fresh",
    "changed": "stale",
    "gone": "missing",
    "unknown": "unknown",
}
_FILES_TO_TRY = 20


class ExcerptCheck(Struct, frozen=True):
    chunk_id: str
    path: str
    start_line: int
    end_line: int
    symbol: str | None
    status: Status
    freshness: Freshness
    now: Span | None = None
    """Where the excerpt, or its changed definition, is today."""


def anchor_excerpts(tree: SourceFiles, excerpts: Sequence[Evidence]) -> list[Anchor | None]:
    """An anchor for each excerpt, from the version of its file that it was cut from.

    That is the file on the disk or one in git's history. None when it is neither.
    """
    documents: dict[str, SourceVersion | None] = {}
    anchors = []
    for excerpt in excerpts:
        if excerpt.path not in documents:
            documents[excerpt.path] = find_version(tree, excerpt.path, excerpt.sha256)
        document, span = documents[excerpt.path], (excerpt.start_line, excerpt.end_line)
        is_citable = document and 1 <= span[0] <= span[1] <= len(document.lines)
        anchors.append(
            anchor_in(document, *span, excerpt.sha256) if document and is_citable else None
        )
    return anchors


class Rechecker:
    """Finds excerpts again by the rule that facts follow.

    `is_new` tells the files that an excerpt may have moved to; an old twin is no move.
    """

    def __init__(self, citer: Citer, tree: SourceFiles, is_new: Callable[[str], bool]) -> None:
        self._citer, self._tree, self._is_new = citer, tree, is_new
        self._documents: dict[str, SourceVersion] = {}

    def check(self, evidence: Evidence, anchor: Anchor | None) -> ExcerptCheck:
        status, now = self._locate(evidence, anchor)
        freshness = _FRESHNESS[status]
        if freshness == "fresh" and self._citer.snapshot.git.state == "unknown":
            freshness = "unknown"
        place = (evidence.path, evidence.start_line, evidence.end_line)
        return ExcerptCheck(evidence.chunk_id, *place, evidence.symbol, status, freshness, now)

    def _locate(self, evidence: Evidence, anchor: Anchor | None) -> tuple[Status, Span | None]:
        snapshot, path = self._citer.snapshot, evidence.path
        changed = None
        if path in snapshot.files:
            if snapshot.files[path].sha256 == evidence.sha256:
                return "unchanged", evidence.span
            place = self._find(evidence, anchor, path)
            if not place.may_have_moved:
                return self._status(evidence, place)
            is_stale = place.freshness == "stale"
            changed = place.span if is_stale else _successor(self._citer, evidence)
        elif path in snapshot.contents.paths:  # still there, but no longer readable
            return "unknown", None
        status, now = self._elsewhere(evidence, anchor)
        return ("changed", changed) if changed and status != "moved" else (status, now)

    def _elsewhere(self, evidence: Evidence, anchor: Anchor | None) -> tuple[Status, Span | None]:
        snapshot, path = self._citer.snapshot, evidence.path
        mentions = snapshot.mentioning(evidence.text)
        others = [other for other in mentions if other != path and self._is_new(other)]
        best: tuple[Status, Span | None] = ("gone", None)
        for other in others[:_FILES_TO_TRY]:
            if path not in snapshot.files and snapshot.files[other].sha256 == evidence.sha256:
                return "moved", Span(other, evidence.start_line, evidence.end_line)
            found = self._status(evidence, self._find(evidence, anchor, other))
            if found[0] == "moved":
                return found
            best = found if best[0] == "gone" else best
        return best

    def _find(self, evidence: Evidence, anchor: Anchor | None, path: str) -> SpanLocation:
        cited = (evidence.path, evidence.start_line, evidence.end_line)
        try:
            document = self._document(path)
        except UnreadableError:
            return SpanLocation("unknown", *cited)
        if anchor is None:
            if REDACTED in evidence.text and evidence.text in "\n".join(document.redacted):
                return SpanLocation("unknown", *cited)  # the hidden value may be what changed
            anchor = _bare_anchor(evidence, document)
        is_renamed = evidence.path not in self._citer.snapshot.files
        if path == evidence.path or (is_renamed and is_successor(anchor, document)):
            return find_in(anchor, document)
        return find_moved(anchor, document) or SpanLocation("missing", *cited)

    def _status(self, evidence: Evidence, place: SpanLocation) -> tuple[Status, Span | None]:
        if place.freshness == "missing":
            return "gone", None
        span = place.span
        if place.freshness == "unknown":
            return "unknown", span
        # A section that has grown is as outdated as a function that has.
        if place.freshness == "stale" or (
            not evidence.partial and self._citer.cite(span, []).partial
        ):
            return "changed", span
        return "unchanged" if span == evidence.span else "moved", span

    def _document(self, path: str) -> SourceVersion:
        if path not in self._documents:
            self._citer.lines(path)  # proves that the file is the version that was indexed
            self._documents[path] = SourceVersion(path, self._tree.lines(path))
        return self._documents[path]


def _bare_anchor(evidence: Evidence, document: SourceVersion) -> Anchor:
    """Make an anchor from the excerpt alone: its lines, and a definition's name."""
    symbol = evidence.symbol if document.definitions and not evidence.more_symbols else None
    whole = symbol if symbol and not evidence.partial else ""
    return Anchor(
        path=evidence.path,
        start_line=evidence.start_line,
        end_line=evidence.end_line,
        sha256=sha256_hex(evidence.text.encode()),
        file_sha256=evidence.sha256,
        symbol=symbol or "",
        opens=whole,
        closes=whole,
        before="",  # equal to no line, whereas None stands for an end of the file
        after="",
        lines=evidence.text.split("\n"),
    )


def _successor(citer: Citer, evidence: Evidence) -> Span | None:
    """Find what replaced the excerpt: its definition, or the chunk with most of its lines."""
    lines, old = citer.lines(evidence.path), set(evidence.text.split("\n")) - {""}
    chunks = citer.snapshot.chunks(evidence.path).chunks
    shared = {
        chunk: len(old.intersection(lines[chunk.start_line - 1 : chunk.end_line]))
        for chunk in chunks
        if chunk.symbol in (evidence.symbol or "", *evidence.more_symbols)
    }
    if not shared:
        return None
    chunk = max(shared, key=lambda c: (shared[c], -abs(c.start_line - evidence.start_line)))
    replaced = (
        evidence.symbol
        or shared[chunk]
        or chunk.start_line <= evidence.start_line <= chunk.end_line
    )
    return Span(evidence.path, chunk.start_line, chunk.end_line) if replaced else None
