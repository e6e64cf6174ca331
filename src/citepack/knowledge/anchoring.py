"""Anchors a citation to a span of one file, and finds that span again after the file changes.

Finding the same text is not enough. It must have the same scope: equal text in another function,
under another key or inside a comment is not what was cited. A function can also grow below its
last cited line, and an equal copy in the same scope can stand in for one that was edited.
"""

import re
from heapq import nsmallest

from msgspec.structs import replace

from citepack.core.identity import sha256_hex
from citepack.knowledge.changed_spans import changed_range, edited_in_place, same_neighbours
from citepack.knowledge.fact import Anchor, Occurrence
from citepack.knowledge.result_cache import SpanLocation
from citepack.knowledge.source_version import Range, SourceVersion
from citepack.repo.redaction import REDACTED

CHANGED = "the cited lines changed"
_SKETCH_LINES = 12
_RENAMED = 0.5
_DISTINCTIVE_CHARS = 60
_UNKNOWN_SCOPE = "nothing records what held the cited lines, and git lacks that version of the file"
_NOT_LIVE = {"comment": "in a comment", "string": "in a string", "disabled": "disabled"}


def anchor_in(document: SourceVersion, start: int, end: int, digest: str) -> Anchor:
    sha256 = sha256_hex(document.text(start, end).encode())
    lines = document.redacted[start - 1 : end]
    symbol = document.label(start, end)
    opens, closes = document.edges(start, end)
    before, after = SourceVersion(document.path, document.redacted).neighbours(start, end)
    # A checksum of a line with a secret would help to guess the secret.
    public = SourceVersion(document.path, [s for s in document.redacted if REDACTED not in s])
    sketch = nsmallest(_SKETCH_LINES, public.checksums)
    return Anchor(
        path=document.path,
        start_line=start,
        end_line=end,
        sha256=sha256,
        file_sha256=digest,
        file_sketch=" ".join(f"{checksum:08x}" for checksum in sketch),
        symbol=symbol,
        scope=document.scope_key(start, end),
        definition_sha256=_definition_hash(document, (start, end)),
        overloads=max(0, len(document.named(symbol)) - 1),
        opens=opens,
        closes=closes,
        is_block=not closes and _is_block(document, start, end),
        before=before,
        after=after,
        twins=_occurrence(document, (start, end), document.copies(lines, sha256)),
        lines=lines,
    )


def _definition_hash(document: SourceVersion, span: Range) -> str:
    enclosing = document.enclosing(*span)
    if enclosing is None:
        return ""
    return sha256_hex(document.text(enclosing.signature_start, enclosing.end_line).encode())


def _is_block(document: SourceVersion, start: int, end: int) -> bool:
    first, last = document.trimmed(start, end)
    has_body = document.indent(last) > document.indent(first)
    return has_body and document.block(start, end) == (start, end)


def _occurrence(document: SourceVersion, span: Range, copies: list[Range]) -> Occurrence | None:
    if len(copies) < 2:
        return None
    scope = document.scope_key(*span)
    rivals = [copy for copy in copies if scope.matches(document.scope_key(*copy))]
    if len(rivals) == 1:
        return Occurrence(len(copies), copies.index(span) + 1, "symbol")
    surroundings = [document.neighbours(*copy) for copy in rivals]
    position = rivals.index(span) + 1
    is_alone = surroundings.count(surroundings[position - 1]) == 1
    return Occurrence(len(rivals), position, "neighbours" if is_alone else "order")


def similarity(anchor: Anchor, document: SourceVersion) -> float:
    """Estimate the share of the anchor's original file that `document` contains."""
    sketch = [int(checksum, 16) for checksum in re.findall("[0-9a-f]{8}", anchor.file_sketch)]
    return len(document.checksums.intersection(sketch)) / len(sketch) if sketch else 0.0


def is_successor(anchor: Anchor, document: SourceVersion) -> bool:
    """Whether `document` could be the anchor's own file under another name."""
    return similarity(anchor, document) >= _RENAMED


def find_in(anchor: Anchor, document: SourceVersion) -> SpanLocation:
    """Where the span is in a version of its file: unchanged, changed, or gone."""
    cited = (document.path, anchor.start_line, anchor.end_line)
    if document.is_too_repetitive(anchor.lines):
        return SpanLocation("unknown", *cited, "the file repeats the cited lines too often")
    owners = document.ranges_of(anchor.symbol)
    copies = document.copies(anchor.lines, anchor.sha256)
    in_scope = [copy for copy in copies if _is_in_scope(anchor, document, copy)]
    if document.stalls_parser:
        return SpanLocation("unknown", *cited, "the file takes too long to parse")
    if copy := _own_copy(anchor, document, in_scope):
        return _judge_copy(anchor, document, copy)
    changed = changed_range(anchor, document, owners)
    displaced = _copy_in_other_scope(
        anchor, document, [c for c in copies if c not in in_scope], owners
    )
    if displaced and (not changed or _lies_in(displaced, [changed])):
        place = _out_of_scope(anchor, document, displaced)
    elif changed:
        place = SpanLocation("stale", document.path, *changed, CHANGED, document.label(*changed))
    else:
        return gone(anchor, "the cited lines are gone")
    return replace(place, is_owner_gone=bool(anchor.symbol) and len(owners) <= anchor.overloads)


def find_moved(anchor: Anchor, document: SourceVersion) -> SpanLocation | None:
    """Where the span is in another file, if its text there is likely to be no coincidence."""
    if document.is_data and len(anchor.lines) == 1:
        return None  # such lines repeat across lock files, which are slow to parse
    copies = document.copies(anchor.lines, anchor.sha256)
    if not copies or not (_is_distinctive(anchor) or _has_definition(anchor, document, copies)):
        return None
    place = find_in(anchor, document)
    if place.freshness == "fresh" and document.is_data:
        # A setting belongs to its file, as in `prod.yaml`. Only a whole block is a definition.
        span = document.live_ends(place.start_line, place.end_line)
        if span[0] == span[1] or span not in document.ranges_of(anchor.symbol):
            return replace(place, freshness="stale", reason="the cited lines are in another file")
    return None if place.freshness == "missing" else place


def _has_definition(anchor: Anchor, document: SourceVersion, copies: list[Range]) -> bool:
    """Whether the whole definition that held the span is here, unchanged."""
    last_word = re.findall(r"\w+", anchor.symbol)[-1:]  # looking for it saves most parses
    if not (anchor.definition_sha256 and any(w in s for w in last_word for s in document.lines)):
        return False
    return any(
        _definition_hash(document, copy) == anchor.definition_sha256
        and document.label(*copy) == anchor.symbol
        for copy in copies
    )


def gone(anchor: Anchor, reason: str) -> SpanLocation:
    return SpanLocation("missing", anchor.path, anchor.start_line, anchor.end_line, reason)


def _is_distinctive(anchor: Anchor) -> bool:
    is_long = sum(len(line.strip()) for line in anchor.lines) >= _DISTINCTIVE_CHARS
    return is_long or bool(anchor.closes)


def _is_in_scope(anchor: Anchor, document: SourceVersion, copy: Range) -> bool:
    if anchor.scope:
        return anchor.scope.matches(document.scope_key(*copy))
    enclosing = document.enclosing(*copy)
    return (enclosing.name if enclosing else "") == anchor.symbol


def _own_copy(anchor: Anchor, document: SourceVersion, copies: list[Range]) -> Range | None:
    """Pick the copy that was cited from those in the right scope, if any was."""
    twins = anchor.twins
    if twins and twins.told_by != "symbol":
        alike = [copy for copy in copies if same_neighbours(anchor, document, copy) == 2]
        if twins.told_by == "neighbours" and len(alike) == 1:
            return alike[0]
        return copies[twins.position - 1] if twins.position <= twins.count == len(copies) else None
    is_in_place = any(same_neighbours(anchor, document, copy) == 2 for copy in copies)
    is_whole = anchor.symbol and anchor.symbol == anchor.closes
    if copies and not (is_in_place or is_whole) and edited_in_place(anchor, document):
        return None
    return max(
        copies,
        key=lambda c: (same_neighbours(anchor, document, c), -abs(c[0] - anchor.start_line)),
        default=None,
    )


def _judge_copy(anchor: Anchor, document: SourceVersion, copy: Range) -> SpanLocation:
    if grown := _grown_range(anchor, document, copy):
        return SpanLocation("stale", document.path, *grown, "the cited block has grown")
    if anchor.scope is None and _is_scope_unverifiable(anchor, document, copy):
        return SpanLocation("unknown", document.path, *copy, _UNKNOWN_SCOPE)
    return SpanLocation("fresh", document.path, *copy, symbol=document.label(*copy))


def _is_scope_unverifiable(anchor: Anchor, document: SourceVersion, copy: Range) -> bool:
    """Whether an anchor without a scope knows too little to verify today's scopes.

    It knows its definition's name, its own lines, and the line on either side.
    """
    start, end = document.live_ends(*copy)
    neighbours = same_neighbours(anchor, document, copy)
    if document.scope_key(*copy).ambiguous or not (neighbours or anchor.symbol or anchor.closes):
        return True
    first_known = copy[0]
    if document.neighbours(*copy)[0] == anchor.before:
        first_known = document.trimmed(1, copy[0] - 1)[1]
    return any(
        scope.kind in _NOT_LIVE or scope.start_line < first_known
        for scope in (*document.scopes.at(start), *document.scopes.at(end))
        if not (scope.kind == "definition" and scope.label)
        and not (scope.kind == "item" and not scope.name)  # as the only document of a YAML file
    )


def _copy_in_other_scope(
    anchor: Anchor, document: SourceVersion, copies: list[Range], owners: list[Range]
) -> Range | None:
    """Find the cited text in another scope. A copy that existed when it was cited doesn't count."""
    if len(copies) < (anchor.twins.count if anchor.twins else 1):
        return None

    def evidence(copy: Range) -> tuple[bool, bool, int]:
        is_inert = document.state(*copy) != "code"
        return _lies_in(copy, owners), is_inert, same_neighbours(anchor, document, copy)

    best = max(copies, key=evidence)
    return best if any(evidence(best)) or not anchor.twins else None


def _lies_in(span: Range, owners: list[Range]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in owners)


def _out_of_scope(anchor: Anchor, document: SourceVersion, copy: Range) -> SpanLocation:
    label = document.label(*copy)
    state = document.state(*copy)
    if state != (anchor.scope.state if anchor.scope else "code"):
        reason = f"the cited lines are now {_NOT_LIVE.get(state, 'live')}"
    elif label != anchor.symbol:
        now, then = label or "the top level", anchor.symbol or "the top level"
        reason = f"the cited lines are in {now}, not in {then}"
    else:
        reason = "the block, overload or item around the cited lines changed"
    return SpanLocation("stale", document.path, *copy, reason, label)


def _grown_range(anchor: Anchor, document: SourceVersion, copy: Range) -> Range | None:
    """The span's range with the lines that its block or definitions have gained, if they have."""
    if anchor.is_block and (block := document.block(*copy)) != copy:
        return block
    if not (anchor.opens or anchor.closes):
        return None
    start, end = copy
    opens, closes = document.edges(start, end)
    begun = [d for d in document.definitions if start <= d.signature_end <= end]
    if anchor.opens and not opens:
        start = min([start, *(d.start_line for d in begun if d.name == anchor.opens)])
    if anchor.closes and not closes:
        end = max([end, *(d.end_line for d in begun if d.name == anchor.closes)])
    return None if (start, end) == copy else (start, end)
