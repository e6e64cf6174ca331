"""Signals from the words that a file shares with the task."""

import math

from citepack.context.chunk_matches import phrase
from citepack.context.query import Query, Scores
from citepack.context.signals.signal import Shortlist, SignalScores, against_best, listed
from citepack.context.task.parsing import Weights
from citepack.core.markdown import code
from citepack.index.records import Field
from citepack.index.terms import as_ids

_OPENING_TERMS = 120
_USUAL_FILE_TERMS = 300


def matches_in(
    query: Query, scores: Scores, field: Field, weights: Weights, verb: str
) -> SignalScores:
    return SignalScores(
        against_best(query, scores),
        lambda path: f"{verb} {listed(query.matched_words(field, weights, path))}",
    )


def text(query: Query) -> SignalScores:
    return matches_in(query, query.text_scores, Field.BODY, query.task.terms, "mentions")


def prose(query: Query) -> SignalScores:
    return matches_in(query, query.prose_scores, Field.BODY, query.task.prose_terms, "mentions")


def name_words(query: Query) -> SignalScores:
    weights = query.task.terms
    scores = query.score(Field.NAME_WORDS, weights)
    return matches_in(query, scores, Field.NAME_WORDS, weights, "has names like")


def compounds(query: Query) -> SignalScores:
    """Score the title's neighbouring words where a file writes them as one, as in `keepalive`."""
    snapshot, written, matches = query.snapshot, query.task.compounds, query.compounds
    documents = snapshot.contents.documents
    weights = dict.fromkeys(written, 1 / math.log(2 + len(documents)))

    def why(path: str) -> str:
        [term, *_] = matches.strongest(weights, snapshot.files[path].document)
        return f"has {code(written[term])} as one word"

    scores = matches.score(weights)
    return SignalScores({documents[n].path: min(1.5, score) for n, score in scores.items()}, why)


def title_density(shortlist: Shortlist) -> SignalScores:
    """Score how much of a file is the title's words. Unlike BM25, this grows with every use."""
    shares, files = shortlist.title_shares, shortlist.query.snapshot.files
    values = {}
    for path in shortlist.probabilities:
        totals = dict.fromkeys(shares, 0)
        for counts in filter(None, shortlist.chunks[path].counts):
            for term in counts.keys() & shares.keys():
                totals[term] += counts[term]
        scale = _USUAL_FILE_TERMS / (files[path].body_terms + _USUAL_FILE_TERMS)
        values[path] = sum(shares[term] * math.log1p(n * scale) for term, n in totals.items())
    return SignalScores(against_best(shortlist.query, values))


def title_in_opening(shortlist: Shortlist) -> SignalScores:
    """Score the share of the title in a file's first lines, which often say what it is for."""
    chunks, shares = shortlist.query.snapshot.chunks, shortlist.title_shares
    openings = {p: as_ids(chunks(p).terms)[:_OPENING_TERMS] for p in shortlist.probabilities}
    return SignalScores(
        {path: math.fsum(shares[t] for t in shares.keys() & ids) for path, ids in openings.items()}
    )


def _files_containing(shortlist: Shortlist, window: bytes) -> list[str]:
    snapshot = shortlist.query.snapshot
    return [path for path in shortlist.probabilities if window in snapshot.chunks(path).terms]


def error_text(shortlist: Shortlist) -> SignalScores:
    """Score the files that contain runs of a quoted message's words, since its values vary."""
    values: Scores = {}
    quoted: dict[str, str] = {}
    for message in shortlist.chunks.messages:
        runs: Scores = {}
        for window in message.windows:
            matching = _files_containing(shortlist, window)
            for path in matching:
                runs[path] = runs.get(path, 0) + 1 / math.sqrt(len(matching))
        for path, count in runs.items():
            value = min(1.0, count / min(4, len(message.windows) + 0.5))
            if value > values.get(path, 0):
                values[path], quoted[path] = value, message.text
    return SignalScores(values, lambda path: f"holds the text {code(quoted[path])}")


def title_phrases(shortlist: Shortlist) -> SignalScores:
    values: Scores = {}
    for window in phrase(shortlist.query.task.parts.title, 2).windows:
        matching = _files_containing(shortlist, window)
        for path in matching:
            values[path] = values.get(path, 0) + math.log(
                1 + len(shortlist.probabilities) / len(matching)
            )
    return SignalScores(
        against_best(shortlist.query, values), lambda _: "shares phrases with the task"
    )
