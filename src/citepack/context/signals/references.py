"""Signals from matching tests, pages and files that import or describe a file."""

import math
import re
from collections.abc import Callable
from functools import partial

from citepack.context.query import Query, Scores, best
from citepack.context.signals.signal import Shortlist, SignalScores
from citepack.context.signals.text import module_name
from citepack.core.markdown import code
from citepack.index.records import Field
from citepack.index.snapshot import Snapshot
from citepack.index.terms import term_id

_VOTERS = 6
_COMMITS_A_VOTER = 25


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


def _changed_with(snapshot: Snapshot, path: str) -> Scores:
    ages = snapshot.history().ages
    term = term_id(path)
    postings = snapshot.tables.commit_terms.lookup([term], [Field.PATH])[Field.PATH][term]
    numbers = sorted((n for n in postings[::2] if n in ages), key=ages.__getitem__)[
        :_COMMITS_A_VOTER
    ]
    shares: Scores = {}
    for number in numbers:
        paths = snapshot.commit(number).paths
        sources = [p for p in paths if p in snapshot.files and snapshot.files[p].kind == "source"]
        for source in sources:
            shares[source] = shares.get(source, 0) + 1 / len(sources) / (len(numbers) + 1)
    return shares


def _namesakes(shortlist: Shortlist) -> Callable[[str], Scores]:
    subjects: dict[str, list[str]] = {}
    for path in shortlist.probabilities:
        if shortlist.query.snapshot.files[path].kind == "source":
            subjects.setdefault(subject_of(path), []).append(path)

    def ballot(voter: str) -> Scores:
        found = subjects.get(subject_of(voter), [])
        return dict.fromkeys(found, 1 / max(1, len(found)))

    return ballot


def imported_by_matching_test(query: Query) -> SignalScores:
    ballot = partial(_imported, query.snapshot)
    return _tally_votes(
        query, query.best_of_kind("test"), ballot, "imported by {}, a test that matches"
    )


def changed_with_matching_test(query: Query) -> SignalScores:
    voters, ballot = query.best_of_kind("test"), partial(_changed_with, query.snapshot)
    return _tally_votes(query, voters, ballot, "often changed with {}, a test that matches")


def named_like_matching_test(shortlist: Shortlist) -> SignalScores:
    voters = shortlist.query.best_of_kind("test")
    return _tally_votes(
        shortlist.query, voters, _namesakes(shortlist), "tested by {}, which matches"
    )


def described_by_matching_page(shortlist: Shortlist) -> SignalScores:
    query, namesakes = shortlist.query, _namesakes(shortlist)

    def ballot(page: str) -> Scores:
        return _imported(query.snapshot, page) | namesakes(page)

    return _tally_votes(query, query.best_of_kind("docs"), ballot, "described in {}, which matches")


def _leaders(shortlist: Shortlist) -> Scores:
    return {path: shortlist.probabilities[path] for path in best(shortlist.probabilities, _VOTERS)}


def imported_by_leader(shortlist: Shortlist) -> SignalScores:
    ballot = partial(_imported, shortlist.query.snapshot)
    return _tally_votes(shortlist.query, _leaders(shortlist), ballot, "imported by {}")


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
