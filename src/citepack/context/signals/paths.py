"""Signals from a file's name and folders."""

import math
from collections import Counter

from citepack.context.name_matches import name_terms
from citepack.context.query import Query
from citepack.context.signals.signal import Shortlist, SignalScores
from citepack.context.signals.text import matches_in
from citepack.core.markdown import code
from citepack.index.records import Field
from citepack.index.terms import term_id

_FOLDER_FILES = ("index", "__init__", "init", "mod")
_COMMON_IN_PATHS = 0.6  # of the files; such a word is the project's own name


def module_name(path: str) -> str:
    """What a file is called: an `index.js` goes by its folder's name."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0] or name
    return folders[-1] if folders and stem in _FOLDER_FILES else stem


def _is_named(path: str) -> str:
    return f"is named {code(module_name(path))}"


def path_words(query: Query) -> SignalScores:
    weights = query.task.terms
    return matches_in(query, query.score(Field.PATH, weights), Field.PATH, weights, "path has")


def file_name(shortlist: Shortlist) -> SignalScores:
    """Score a name that is made of the title's words. Early words tend to be its subject."""
    holders = shortlist.query.fields[Field.PATH].strengths
    common = max(_COMMON_IN_PATHS * len(shortlist.query.snapshot.files), 3)
    telling = (term for term in shortlist.names.title.values() if len(holders[term]) < common)
    earliness = {term: 1 / (1 + place / 2) for place, term in enumerate(telling)}
    values = {}
    for path in shortlist.probabilities:
        match = shortlist.names[module_name(path)]
        worths = (likeness * earliness.get(term, 0) for term, likeness in match.terms.items())
        values[path] = max(worths, default=0) * match.covered
    return SignalScores(values, _is_named)


def whole_file_name(shortlist: Shortlist) -> SignalScores:
    """Mark a name that the title spells out, as one word or as several in a row."""
    task = shortlist.query.task
    spelt = task.title_terms.keys() | task.compounds.keys()
    names = {path: name_terms(module_name(path))[:1] for path in shortlist.probabilities}
    values = {path: 1.0 for path, whole in names.items() if spelt.intersection(map(term_id, whole))}
    return SignalScores(values, _is_named)


def folder_name(shortlist: Shortlist) -> SignalScores:
    folders = {path: path.rpartition("/")[0].rpartition("/")[2] for path in shortlist.probabilities}
    return SignalScores({path: shortlist.names[name].covered for path, name in folders.items()})


def title_in_path(shortlist: Shortlist) -> SignalScores:
    """Score the share of the title that the path has."""
    values = {}
    for path in shortlist.probabilities:
        held: dict[int, float] = {}
        for name in (path.rpartition(".")[0] or path).split("/"):
            for term, likeness in shortlist.names[name].terms.items():
                held[term] = max(held.get(term, 0), likeness)
        values[path] = shortlist.share_of_title(held)
    return SignalScores(values)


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
