"""Ranking signals that don't depend on the task, such as a file's size and its imports."""

import math

from citepack.context.signals.signal import Shortlist, SignalScores
from citepack.index.languages.registry import language_of


def size(shortlist: Shortlist) -> SignalScores:
    files = shortlist.query.snapshot.files
    return SignalScores(
        {path: math.log1p(files[path].body_terms) / 10 for path in shortlist.probabilities}
    )


def package_front(shortlist: Shortlist) -> SignalScores:
    """Mark a package's entry file, which names everything in it and often does little itself."""
    fronts = ("/__init__.py", "/mod.rs", "/lib.rs")
    return SignalScores({path: 1.0 for path in shortlist.probabilities if path.endswith(fronts)})


def not_parsed(shortlist: Shortlist) -> SignalScores:
    languages = {path: language_of(path) for path in shortlist.probabilities}
    return SignalScores(
        {path: 1.0 for path, found in languages.items() if not (found and found.grammar)}
    )


def many_imports(shortlist: Shortlist) -> SignalScores:
    imports = shortlist.query.snapshot.imports
    counts = {
        path: len({edge.line for edge in imports(path).edges}) for path in shortlist.probabilities
    }
    return SignalScores({path: math.log1p(count) / 3 for path, count in counts.items()})
