"""Signals from the matching tests and files that import or use a file."""

import math
import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from citepack.context.query import Query, Scores, best
from citepack.context.signals.paths import module_name
from citepack.context.signals.signal import Shortlist, SignalScores
from citepack.core.markdown import code
from citepack.index.snapshot import Snapshot
from citepack.index.terms import compound_ids

_VOTERS = 6
_USERS = 4
_DEFINERS = 12
_CHUNKS_A_USER = 2


def _tally_votes(
    query: Query, voters: Scores, ballot: Callable[[str], Scores], words: str
) -> SignalScores:
    votes: Scores = {}
    strongest: dict[str, tuple[float, str]] = {}
    for voter, weight in voters.items():
        for path, share in ballot(voter).items():
            if path in query.snapshot.files and path != voter:
                votes[path] = votes.get(path, 0) + weight * share
                strongest[path] = max(strongest.get(path, (0.0, "")), (weight * share, voter))
    values = {path: min(1.0, math.sqrt(vote)) for path, vote in votes.items()}
    return SignalScores(values, lambda path: words.format(code(strongest[path][1])))


def subject_of(path: str) -> str:
    """What a test or page is about, going by its name: `test_cache.py` is about `cache`."""
    name = re.sub(r"^(?:unit)?[Tt]est_?|[_-]?(?:[Tt]ests?|[Ss]pec)$", "", module_name(path))
    folder = path.rpartition("/")[0].rpartition("/")[2]
    return re.sub(r"[_-]", "", name or folder).lower()


def _imported(snapshot: Snapshot, path: str) -> Scores:
    """Score a file's imports, discounting those that many other files import too."""
    targets = dict.fromkeys(edge.target for edge in snapshot.imports(path).edges)
    return {target: 1 / len(snapshot.importers(target)) for target in targets}


def imported_by_matching_test(query: Query) -> SignalScores:
    ballot = partial(_imported, query.snapshot)
    return _tally_votes(query, query.matching_tests, ballot, "imported by {}, a test that matches")


def _leaders(shortlist: Shortlist) -> Scores:
    return {path: shortlist.probabilities[path] for path in best(shortlist.probabilities, _VOTERS)}


def imported_by_leader(shortlist: Shortlist) -> SignalScores:
    ballot = partial(_imported, shortlist.query.snapshot)
    return _tally_votes(shortlist.query, _leaders(shortlist), ballot, "imported by {}")


def used_by_leader(shortlist: Shortlist) -> SignalScores:
    """Score the files that define the names which the leaders' best chunks use.

    Only names of several words are followed. Those need no parser to be told from their namesakes.
    """
    matcher, snapshot = shortlist.chunks, shortlist.query.snapshot
    definers: dict[int, list[str]] = {}
    for path in islice(shortlist.probabilities, _DEFINERS):
        names = {chunk.symbol.rpartition(".")[2] for chunk in snapshot.chunks(path).chunks}
        for term in compound_ids(names):
            definers.setdefault(term, []).append(path)

    def ballot(user: str) -> Scores:
        shares: Scores = {}
        for number in matcher.best(user, _CHUNKS_A_USER):
            for term in sorted(definers.keys() & matcher.terms_of(user, number)):
                for path in definers[term] if user not in definers[term] else ():
                    shares[path] = shares.get(path, 0) + 1 / len(definers[term])
        return {path: share / (1 + share) for path, share in shares.items()}

    users = dict(islice(shortlist.probabilities.items(), _USERS))
    return _tally_votes(shortlist.query, users, ballot, "defines what {} uses")


def imports_leader(shortlist: Shortlist) -> SignalScores:
    def ballot(path: str) -> Scores:
        importers = shortlist.query.snapshot.importers(path)
        return dict.fromkeys(importers, 1 / max(1, len(importers)))

    return _tally_votes(shortlist.query, _leaders(shortlist), ballot, "imports {}")


def beside_leader(shortlist: Shortlist) -> SignalScores:
    in_folder: Scores = {}
    for path, probability in shortlist.probabilities.items():
        folder = path.rpartition("/")[0]
        in_folder[folder] = in_folder.get(folder, 0.0) + probability
    return SignalScores(
        {
            path: math.sqrt(max(0.0, in_folder[path.rpartition("/")[0]] - probability))
            for path, probability in shortlist.probabilities.items()
        },
        lambda _: "in a folder with other matches",
    )
