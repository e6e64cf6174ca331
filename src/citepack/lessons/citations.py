"""Gets current excerpts of the code and pages that a lesson cites, and checks their freshness.

`learn confirm` saves a baseline of the cited text beside the lesson. Until then, the baseline is
that text in the commit that added the citation.
"""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct, structs

from citepack.core.errors import Diagnostic, InputError
from citepack.core.formats import NewerFormatError, require_readable
from citepack.core.identity import sha256_hex
from citepack.core.text import nfc, split_lines, text_or_empty
from citepack.core.types import Freshness, Span
from citepack.knowledge.anchoring import anchor_in
from citepack.knowledge.fact import Anchor
from citepack.knowledge.findings import some_of
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.result_cache import SpanLocation
from citepack.knowledge.source_version import SourceVersion
from citepack.knowledge.tracking import MAX_SPAN_LINES, anchor_spans, follow
from citepack.lessons.model import Cell, LessonCitation
from citepack.repo.git import GitError, run_git
from citepack.repo.read import MISSING, UnreadableError, read_bytes

FORMAT = 1
_UNCONFIRMED = "it is neither confirmed nor found in the lesson's git history"
_MAX_BYTES = 16 * 1024 * 1024


class CitationBaseline(Struct, frozen=True):
    version: int
    spans: dict[str, Anchor] = {}
    concepts: dict[str, str] = {}
    """Each page's digest. Both are keyed by the citation as the lesson spells it."""


class LessonExcerpt(Struct, frozen=True):
    target: str
    freshness: Freshness
    reason: str = ""
    span: Span | None = None
    """Where the lines are today. None for a concept."""
    title: str = ""
    text: str = ""
    """Live and redacted: the lines, or a concept's Markdown."""


def baseline_path(lesson_path: str) -> str:
    return str(PurePosixPath(lesson_path).with_suffix(".cites.json"))


def take_baseline(
    knowledge: KnowledgeBase, cells: Sequence[Cell], old: CitationBaseline | None
) -> bytes:
    """Encode the current version of all that is cited, tracking spans that moved or changed."""
    citations = [cell.citation for cell in cells if cell.citation]
    targets = list(dict.fromkeys(one.target for one in citations if one.kind == "span"))
    known = {t: old.spans[t] for t in targets if old and t in old.spans}
    places = dict(zip(known, follow(knowledge.tree, list(known.values())), strict=True))
    for target, place in places.items():
        if place.freshness in ("missing", "unknown"):
            hint = "Cite other lines, or add --as-written if those numbers are right today."
            raise InputError("bad_source", f"{target} is lost: {place.reason}.", hint=hint)
    spans = [places[t].span if t in places else _parse(t) for t in targets]
    baseline = CitationBaseline(
        FORMAT,
        dict(zip(targets, anchor_spans(knowledge.tree, spans), strict=True)),
        {c.target: _page_digest(knowledge, c.target) for c in citations if c.kind == "concept"},
    )
    return msgspec.json.format(msgspec.json.encode(baseline), indent=2) + b"\n"


def _parse(target: str) -> Span:
    return Span.parse(nfc(target).replace("\\", "/").removeprefix("./"))


def _page_digest(knowledge: KnowledgeBase, target: str) -> str:
    concept = knowledge.concept(target)
    return (
        knowledge.tree.digest(concept.path)
        if knowledge.tree.is_file(concept.path)
        else concept.sha256
    )


class LessonSources:
    """What one lesson cites. `path` is None for a lesson that isn't one of the project's."""

    def __init__(self, knowledge: KnowledgeBase, path: str | None, cells: Sequence[Cell]) -> None:
        self._knowledge = knowledge
        self._path = path
        self._cells = [cell for cell in cells if cell.citation]
        self.problem: Diagnostic | None = None
        self.stored: bytes | None = None
        self.baseline = CitationBaseline(FORMAT)
        if path and self._cells:
            self._read(baseline_path(path))
            self._complete_from_history(path)

    def _read(self, path: str) -> None:
        try:
            self.stored = read_bytes(self._knowledge.root, path, _MAX_BYTES)
            document = msgspec.json.decode(text_or_empty(self.stored))
            require_readable(document, FORMAT, "The file")
            self.baseline = msgspec.convert(document, CitationBaseline)
        except NewerFormatError as newer:
            self.problem = newer.diagnostic(path)
        except (UnreadableError, msgspec.DecodeError, RecursionError) as error:
            if getattr(error, "reason", None) != MISSING:
                message = f"The file can't be read: {error}. Confirm the lesson to write it anew."
                self.problem = Diagnostic("bad_baseline", "error", message, path, 1)

    def _complete_from_history(self, lesson: str) -> None:
        known = self.baseline.spans.keys() | self.baseline.concepts.keys()
        lacking = {c.citation for c in self._cells if c.citation and c.citation.target not in known}
        try:
            # A shallow clone's first commit seems to add everything, so all would look fresh.
            if not lacking or self._git("rev-parse", "--is-shallow-repository").strip() != "false":
                return
        except GitError:
            return
        for citation in lacking:
            try:
                self._read_from_history(lesson, citation)
            except (GitError, InputError):
                continue

    def _read_from_history(self, lesson: str, citation: LessonCitation) -> None:
        target = citation.target
        if target not in self._git("cat-file", "blob", f"HEAD:{lesson}"):
            return
        # The oldest: citing the same lines once more must not make a stale citation fresh.
        search = ("log", "--follow", "--format=%H", f"-S{target}", "--", lesson)
        *_, commit = ["HEAD", *self._git(*search).split()]
        if citation.kind == "concept":
            page = self._git("cat-file", "blob", f"{commit}:{self._knowledge.concept(target).path}")
            self.baseline.concepts[target] = sha256_hex(page.encode())
            return
        span = _parse(target)
        text = self._git("cat-file", "blob", f"{commit}:{span.path}")
        document = SourceVersion(span.path, split_lines(text))
        if span.end_line <= min(len(document.lines), span.start_line + MAX_SPAN_LINES):
            digest = sha256_hex(text.encode())
            self.baseline.spans[target] = anchor_in(
                document, span.start_line, span.end_line, digest
            )

    def _git(self, *arguments: str) -> str:
        return text_or_empty(run_git(self._knowledge.root, *arguments))

    def excerpts(self) -> dict[str, LessonExcerpt]:
        """Return each citation's current excerpt, by cell id."""
        spans = self.baseline.spans
        places = dict(zip(spans, follow(self._knowledge.tree, list(spans.values())), strict=True))
        found = {}
        for cell, citation in ((c, c.citation) for c in self._cells if c.citation):
            try:
                if citation.kind == "span":
                    found[cell.id] = self._of_span(citation.target, places.get(citation.target))
                else:
                    found[cell.id] = self._of_concept(citation.target)
            except InputError as error:
                found[cell.id] = LessonExcerpt(
                    citation.target, "missing", error.message.rstrip(".")
                )
        return found

    def _of_span(self, target: str, place: SpanLocation | None) -> LessonExcerpt:
        if place and place.freshness in ("missing", "unknown"):
            return LessonExcerpt(target, place.freshness, place.reason)
        span = place.span if place else _parse(target)
        lines = SourceVersion(span.path, self._knowledge.tree.lines(span.path)).redacted
        if span.end_line > len(lines):
            return LessonExcerpt(target, "missing", f"{span.path} ends at line {len(lines)}")
        text = "\n".join(lines[span.start_line - 1 : span.end_line][:MAX_SPAN_LINES])
        excerpt = LessonExcerpt(target, "unknown", _UNCONFIRMED, span, text=text)
        if place is None:
            return excerpt
        symbol = self.baseline.spans[target].symbol if place.symbol is None else place.symbol
        return structs.replace(
            excerpt, freshness=place.freshness, reason=place.reason, title=symbol
        )

    def _of_concept(self, target: str) -> LessonExcerpt:
        concept = self._knowledge.concept(target)
        page = self._knowledge.freshness_of(concept)
        freshness, reason = page.freshness, some_of(page.doubts)
        recorded = self.baseline.concepts.get(target)
        if freshness in ("fresh", "unknown") and concept.origin != "packaged":
            if recorded is None:
                freshness, reason = "unknown", reason or _UNCONFIRMED
            elif recorded != _page_digest(self._knowledge, target):
                freshness, reason = "stale", "the page has changed"
        return LessonExcerpt(target, freshness, reason, None, concept.title, concept.body)

    def findings(self) -> Iterator[Diagnostic]:
        if self.problem:
            yield self.problem
        excerpts = self.excerpts()
        for cell in self._cells:
            if (excerpt := excerpts[cell.id]).freshness != "fresh":
                state = "stale" if excerpt.freshness == "conflicted" else excerpt.freshness
                message = f"The lesson cites {excerpt.target}, which is {state}: {excerpt.reason}."
                yield Diagnostic(f"{state}_lesson", "error", message, self._path, cell.line)
