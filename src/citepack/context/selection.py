"""Chooses the chunks to show and those to list, by their probability and their size."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from citepack.context.candidates import HEADER, Candidate, ChunkRanking
from citepack.context.depth import Depth
from citepack.context.excerpts import Excerpts, Joining
from citepack.context.folding import without_imports, without_long_comments
from citepack.context.intent import name_asked_for
from citepack.context.model import Intent
from citepack.context.neighbours import Neighbour, caller, matching_test
from citepack.context.render_excerpts import RANKS_HIGH
from citepack.context.signals.mentions import NAMED
from citepack.context.windows import NUMBER_CHARS, best_line
from citepack.core.types import Span

_TITLE_CHARS = 45  # of an excerpt, roughly; what is spent is measured
_RIVAL_SHARE = 0.5  # of the top file's probability
_MAX_RIVALS = 2
_MAX_NAMED = 4
_MAX_NAMESAKES = 3
_NAMESAKE_FILES = 10
_NAMED_CHARS = 8_000
_NAMESAKE_CHARS = 1_500
_LIKELY_WITHOUT_WORDS = 0.015
_FOLDED_AT_BEST = 4  # times shorter
_IN_COMMENTS = 0.2  # of a chunk's probability
_LISTED_FILE = 0.05
_IN_PASSAGES = ("change", "report")
_COPIES = ("generated", "vendored")


class _Offer(Struct, frozen=True):
    candidate: Candidate
    parts: list[Span]
    size: int
    worth: float


class Selection:
    def __init__(
        self, excerpts: Excerpts, chunks: ChunkRanking, intent: Intent, depth: Depth
    ) -> None:
        self._excerpts, self._citer = excerpts, excerpts.citer
        self._chunks, self._ranking = chunks, chunks.ranking
        self._intent, self._depth = intent, depth
        files = {path: found for path, found in chunks.by_file.items() if found}
        top = next(iter(files), None)
        self._by_file = {
            path: found
            for path, found in files.items()
            if path == top or path in self._ranking.boosts or not self._is_copy(path)
        }
        self._candidates = sorted(
            (one for found in self._by_file.values() for one in found),
            key=lambda one: -one.probability,
        )
        self._shown: set[Candidate] = set()
        self._neighbours: list[Neighbour] = []
        self._namesakes: list[tuple[Span, str]] = []

    def _is_copy(self, path: str) -> bool:
        return self._citer.snapshot.files[path].kind in _COPIES

    def show_leaders(self) -> None:
        """Show what the task names, the best match, and that one's test and caller."""
        if not (self._candidates and self._depth.most_chars):
            return
        top = self._show_definitions()
        if not top:
            top = self._leader(next(iter(self._by_file)))
            is_likely = not self._depth.is_a_guess or self._has_most_words(top)
            first = list(dict.fromkeys([*([top] if is_likely else []), *self._wanted()]))
            if not first:
                return
            for number, candidate in enumerate(first):
                self._show_whole(candidate, self._excerpts.room // (len(first) - number))
            for candidate in self._rivals():
                self._show_whole(candidate, self._excerpts.room * 2 // 3)
        found = (matching_test(self._chunks, top), caller(self._chunks, self._citer, top))
        self._neighbours = [one for one in found if one]
        for one in self._neighbours:
            self._excerpts.add([_span(one.candidate)], [one.reason], self._depth.neighbour_chars)

    def _show_definitions(self) -> Candidate | None:
        """Show the definitions of a name that is all the task asks for, and return the first."""
        defined = list(self._definitions_asked_for())
        if not defined:
            return None
        first = defined[0][0]
        chunks = self._chunks.of_file(first.path)
        opening = next(
            (one for one in chunks if one.chunk.end_line >= first.start_line), chunks[-1]
        )
        if not self._show_definition(first, [NAMED], _NAMED_CHARS):
            self._show_whole(opening, self._excerpts.room)
            self._excerpts.to_list.append((first, "all of it"))
        for span, _ in defined[1:_MAX_NAMESAKES]:
            if self._citer.snapshot.files[span.path].kind == "source":
                self._show_definition(span, [NAMED], _NAMESAKE_CHARS)
        self._namesakes = [one for one in defined if not self._excerpts.shows_some_of(one[0])]
        self._candidates, self._by_file = [], {}
        return opening

    def _definitions_asked_for(self) -> Iterator[tuple[Span, str]]:
        snapshot, chances = self._citer.snapshot, self._ranking.probabilities
        name = name_asked_for(self._ranking.query)
        paths = snapshot.defining(name.rpartition(".")[2]) if name else []
        if next(iter(chances)) not in paths:
            return  # a word that happens to be a name, or a name that a note explains
        for path in sorted(paths, key=lambda path: -chances.get(path, 0.0))[:_NAMESAKE_FILES]:
            for found in snapshot.definitions(path):
                if f".{found.name}".endswith(f".{name}") or f".{name}".endswith(f".{found.name}"):
                    yield Span(path, found.start_line, found.end_line), found.name

    def _show_definition(self, span: Span, reasons: list[str], most: int) -> bool:
        """Show a definition whole, or else without its long comments."""
        joining: Joining = "join" if self._intent == "report" else "apart"
        if self._excerpts.add([span], reasons, most, joining=joining):
            return True
        parts = without_long_comments(self._citer.lines(span.path), span, span.start_line)
        return parts not in ([], [span]) and self._excerpts.add(parts, reasons, most)

    def _leader(self, path: str) -> Candidate:
        """A file's best chunk."""
        values = self._chunks.values(path)
        is_short = self._intent != "report"

        def merit(one: Candidate) -> tuple[bool, bool, float]:
            # Imports name everything that the file uses, and explain none of it.
            return (
                is_short and values["named_line"][one.number] == 1,
                self._intent == "lookup" and self._chunks.is_named(one),
                one.probability / (3 if self._is_header(one) else 1),
            )

        return max(self._by_file.get(path) or self._chunks.of_file(path), key=merit)

    def _has_most_words(self, candidate: Candidate) -> bool:
        query = self._ranking.query
        if query.task.guesses:  # the task's own words are in another language
            return True
        words = query.spell(self._chunks.distinctive)
        return 2 * len(self._chunks.matched_words(candidate)) >= len(words)

    def _is_header(self, candidate: Candidate) -> bool:
        path, chunk = candidate.path, candidate.chunk
        is_first = self._chunks.values(path)["file_head"][candidate.number]
        return bool(is_first and not chunk.symbol and self._citer.snapshot.definitions(path))

    def _wanted(self) -> Iterator[Candidate]:
        """The best chunk of each file that is asked for, and of each name that a request has."""
        # A note's file that already shows the lines it describes needs no guess besides.
        paths = self._ranking.boosts.keys() - self._excerpts.by_file.keys() | {*self._ranking.asked}
        yield from (self._leader(path) for path in self._by_file if path in paths)
        if self._intent in ("lookup", "question"):
            named = (one for one in reversed(self._candidates) if self._chunks.is_named(one))
            by_name = {one.chunk.symbol.rpartition(".")[2]: one for one in named}
            yield from islice(by_name.values(), _MAX_NAMED)

    def _rivals(self) -> Iterator[Candidate]:
        """The best chunks of the files that are nearly as likely as the first."""
        chances = self._ranking.probabilities
        least = _RIVAL_SHARE * max(chances.values())
        for path in islice(self._by_file, 1, 1 + _MAX_RIVALS):
            is_rival = chances[path] >= least and path not in self._excerpts.by_file
            if is_rival and (leader := self._leader(path)).probability >= self._depth.least_chance:
                yield leader

    def _show_whole(self, candidate: Candidate, most: int) -> None:
        """Show the whole definition if it fits; else its signature and the chunk, or part of it."""
        excerpts, path, reasons = self._excerpts, candidate.path, self._reasons(candidate)
        span, lines = _span(candidate), self._citer.lines(path)
        if candidate.chunk.kind in ("function", "method"):
            whole = Span(path, *self._citer.extent(path, candidate.number))
            if self._show_definition(whole, reasons, min(most, self._depth.whole_chars)):
                self._shown.update(
                    one
                    for one in self._by_file.get(path, ())
                    if whole.start_line <= one.chunk.start_line <= whole.end_line
                )
                return
        line = self._named_line(span) or best_line(self._ranking.chunks, lines, span)
        parts = without_imports(lines, span, self._depth.import_chars)
        if not any(part.start_line <= line <= part.end_line for part in parts):
            parts = [span]  # the imports are what matches
        if excerpts.add(
            parts, reasons, most, joining="join" if self._intent == "report" else "apart"
        ):
            excerpts.add_signature(path, line)
        else:
            excerpts.add_around(span, line, reasons, most)

    def _named_line(self, span: Span) -> int | None:
        query = self._ranking.query
        lines = (
            one.place.line for one in query.named_files + query.frames if one.path == span.path
        )
        return next((n for n in lines if n and span.start_line <= n <= span.end_line), None)

    def show_the_rest(self) -> None:
        """Show further chunks in order of probability per character, while they are worth it."""
        excerpts = self._excerpts
        offers = (offer for one in self._candidates for offer in self._offers(one))
        for offer in sorted(offers, key=lambda offer: -offer.worth):
            if offer.worth < self._depth.least_worth:
                break
            one, parts = offer.candidate, offer.parts
            if offer.size > excerpts.room:
                continue
            joining: Joining = "join" if parts == [_span(one)] else "touch"
            joining = joining if self._intent in _IN_PASSAGES else "apart"
            if excerpts.add(parts, self._reasons(one), joining=joining):
                excerpts.add_signature(one.path, parts[-1].end_line)
                if one.chunk.symbol:
                    self._shown.add(one)

    def _offers(self, one: Candidate) -> Iterator[_Offer]:
        """Offer a chunk's code, and for less its long comments, which a fix may touch too."""
        depth, span = self._depth, _span(one)
        is_likely = one.probability >= depth.least_chance or self._ranking.is_named(one.path)
        if (
            not is_likely
            or _worth(one.probability, one.size // _FOLDED_AT_BEST) < depth.least_worth
        ):
            return
        if one in self._shown or self._excerpts.covers(span) or not self._bears_on_the_task(one):
            return
        lines = self._citer.lines(one.path)
        parts = without_long_comments(lines, span, self._citer.extent(one.path, one.number)[0])
        size = _size(lines, parts)
        worth = _worth(one.probability, size)
        if not one.chunk.symbol:  # its probability is mostly for its imports, shown or not
            most = depth.import_chars
            parts = [rest for part in parts for rest in without_imports(lines, part, most)]
        elif comments := _size(lines, [span]) - size:
            less = _worth(_IN_COMMENTS * one.probability, comments)
            yield _Offer(one, [span], comments, min(less, worth / 2))
        if parts:
            yield _Offer(one, parts, _size(lines, parts), worth)

    def _bears_on_the_task(self, candidate: Candidate) -> bool:
        """Whether there is more to a chunk than one word that it shares with the task."""
        if candidate.probability >= _LIKELY_WITHOUT_WORDS or self._ranking.is_named(candidate.path):
            return True
        words = len(self._chunks.matched_words(candidate))
        return words > 1 or len(self._chunks.reasons(candidate)) > words

    def _reasons(self, candidate: Candidate) -> list[str]:
        return self._chunks.reasons(candidate) or [RANKS_HIGH]

    def list_the_rest(self) -> None:
        """Fill `also_see`: namesakes, chunks by probability, likely files, the test, the caller."""
        excerpts, most = self._excerpts, self._depth.pointers
        neighbours = [one for one in self._neighbours if not excerpts.covers(_span(one.candidate))]
        for span, symbol in self._namesakes[:most]:
            excerpts.point_to(span, symbol)
        for one in self._candidates:
            if one.probability < self._depth.least_listed or len(excerpts.pointers) >= most:
                break
            if one in self._shown:
                continue
            if self._is_header(one):
                if self._depth.import_chars:
                    excerpts.point_to(_span(one), None, HEADER)
            elif not self._depth.is_a_guess or self._chunks.reasons(one):
                excerpts.point_to(_span(one), one.chunk.symbol)
        named = {*excerpts.by_file, *(pointer.path for pointer in excerpts.pointers)}
        for path in self._by_file:
            if path not in named and self._ranking.probabilities[path] >= _LISTED_FILE:
                leader = self._leader(path)
                excerpts.point_to(_span(leader), leader.chunk.symbol)
        for span, reason in excerpts.to_list:
            excerpts.point_to(span, self._citer.symbol_at(span.path, span.start_line), reason)
        for found in neighbours:
            excerpts.point_to(_span(found.candidate), found.candidate.chunk.symbol, found.reason)


def _span(candidate: Candidate) -> Span:
    return Span(candidate.path, candidate.chunk.start_line, candidate.chunk.end_line)


def _size(lines: list[str], parts: list[Span]) -> int:
    texts = (line for part in parts for line in lines[part.start_line - 1 : part.end_line])
    return sum(len(text) + NUMBER_CHARS for text in texts if text)


def _worth(probability: float, size: int) -> float:
    """Probability for each 1,000 characters."""
    return 1_000 * probability / (size + _TITLE_CHARS)
