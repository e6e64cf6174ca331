"""Signals from the words that a file shares with the task."""

import heapq
import math
from collections import Counter

from citepack.context.chunk_matches import phrase
from citepack.context.query import Query, Scores
from citepack.context.signals.signal import Shortlist, SignalScores, against_best, listed
from citepack.context.task.parsing import Weights
from citepack.core.markdown import code
from citepack.index.records import Field

_NAMES_TO_TRY = 8


def _field(query: Query, scores: Scores, field: Field, weights: Weights, verb: str) -> SignalScores:
    return SignalScores(
        against_best(query, scores),
        lambda path: f"{verb} {listed(query.matched_words(field, weights, path))}",
    )


def text(query: Query) -> SignalScores:
    return _field(query, query.text_scores, Field.BODY, query.task.terms, "mentions")


def title(query: Query) -> SignalScores:
    return _field(query, query.title_scores, Field.BODY, query.task.title_terms, "mentions")


def prose(query: Query) -> SignalScores:
    return _field(query, query.prose_scores, Field.BODY, query.task.prose_terms, "mentions")


def path_words(query: Query) -> SignalScores:
    weights = query.task.terms
    return _field(query, query.score(Field.PATH, weights), Field.PATH, weights, "path has")


def path_words_in_title(query: Query) -> SignalScores:
    weights = query.task.title_terms
    return _field(query, query.score(Field.PATH, weights), Field.PATH, weights, "path has")


def name_words(query: Query) -> SignalScores:
    weights = query.task.terms
    scores = query.score(Field.NAME_WORDS, weights)
    return _field(query, scores, Field.NAME_WORDS, weights, "has names like")


def module_name(path: str) -> str:
    """What a file is called: an `index.js` goes by its folder's name."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0] or name
    return folders[-1] if folders and stem in ("index", "__init__", "mod") else stem


def file_name(shortlist: Shortlist) -> SignalScores:
    weights, rarity = shortlist.query.task.terms, shortlist.query.fields[Field.PATH].rarity

    def worth(words: list[int]) -> float:
        return sum(weights[t] * rarity[t] for t in words if t in weights) / max(1, len(words))

    names = {path: shortlist.chunks.ids_of(module_name(path)) for path in shortlist.probabilities}
    values = {path: max(worth(words[:1]), worth(words[1:])) for path, words in names.items()}
    return SignalScores(
        against_best(shortlist.query, values), lambda path: f"is named {code(module_name(path))}"
    )


def foreign_folder(shortlist: Shortlist) -> SignalScores:
    """Score folder words that the task lacks: with no "MySQL", `backends/base/` beats `mysql/`."""
    folders = {
        path: set(shortlist.chunks.ids_of(path.rpartition("/")[0]))
        for path in shortlist.probabilities
    }
    sharing = Counter(term for words in folders.values() for term in words)
    task_terms = shortlist.query.task.terms.keys()
    return SignalScores(
        {
            path: math.fsum(sharing[t] ** -0.5 for t in words - task_terms)
            for path, words in folders.items()
        }
    )


def best_name(shortlist: Shortlist) -> SignalScores:
    """The definition whose name the task comes closest to spelling out."""
    query, weights = shortlist.query, shortlist.query.task.prose_terms
    rarity = query.fields[Field.NAME_WORDS].rarity
    closest: dict[str, tuple[float, str]] = {}
    for path in shortlist.probabilities:
        chunks, scores = query.snapshot.chunks(path).chunks, shortlist.chunks[path].text
        for number in heapq.nlargest(_NAMES_TO_TRY, range(len(chunks)), key=scores.__getitem__):
            words = set(shortlist.chunks.ids_of(chunks[number].symbol))
            if shared := words & weights.keys():
                worth = math.fsum(weights[t] * rarity[t] for t in shared) * math.sqrt(
                    len(shared) / len(words)
                )
                closest[path] = max(closest.get(path, (0.0, "")), (worth, chunks[number].symbol))
    values = {path: worth for path, (worth, _) in closest.items()}
    return SignalScores(
        against_best(query, values), lambda path: f"matches at {code(closest[path][1])}"
    )


def _best_chunk(shortlist: Shortlist, scores: dict[str, list[float]]) -> SignalScores:
    def why(path: str) -> str:
        number = scores[path].index(max(scores[path]))
        chunk = shortlist.query.snapshot.chunks(path).chunks[number]
        where = code(chunk.symbol) if chunk.symbol else f"line {chunk.start_line}"
        return f"matches at {where}"

    values = {path: max(of_file, default=0.0) for path, of_file in scores.items()}
    return SignalScores(against_best(shortlist.query, values), why)


def best_chunk(shortlist: Shortlist) -> SignalScores:
    return _best_chunk(
        shortlist, {path: shortlist.chunks[path].text for path in shortlist.probabilities}
    )


def best_chunk_for_title(shortlist: Shortlist) -> SignalScores:
    return _best_chunk(
        shortlist, {path: shortlist.chunks[path].title for path in shortlist.probabilities}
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
