"""Ranking signals that don't depend on the task."""

import math

from citepack.context.signals.signal import Shortlist, SignalScores
from citepack.index.languages.registry import language_of

_CENTRAL = ("index", "init", "mod", "base", "core", "main")


def central_name(shortlist: Shortlist) -> SignalScores:
    """Mark a file whose name says that it is the heart of its folder, and not what it is about."""
    names = {path: path.rpartition("/")[2].partition(".")[0] for path in shortlist.probabilities}
    return SignalScores({path: 1.0 for path, name in names.items() if name in _CENTRAL})


def not_parsed(shortlist: Shortlist) -> SignalScores:
    """Mark a source file in a language without a grammar, such as a template."""
    files = shortlist.query.snapshot.files
    languages = {p: language_of(p) for p in shortlist.probabilities if files[p].kind == "source"}
    return SignalScores(
        {path: 1.0 for path, found in languages.items() if not (found and found.grammar)}
    )


def conditions(shortlist: Shortlist) -> SignalScores:
    """Score how much logic a file has, as opposed to declarations and data."""
    count = shortlist.chunks.conditions
    return SignalScores({path: math.log1p(count(path)) / 5 for path in shortlist.probabilities})
