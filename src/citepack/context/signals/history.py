"""Signals from past commits."""

import math
import operator
import re
from collections.abc import Callable

from citepack.context.query import Query, Scores
from citepack.context.signals.signal import Shortlist, SignalScores, against_best
from citepack.core.markdown import code
from citepack.index.records import Commit
from citepack.index.terms import term_id

_MAX_CITED = 20


def changed_by(commit: Commit) -> str:
    return f"changed by {commit.sha[:8]} {code(commit.subject)}"


def _votes(
    query: Query, voters: dict[int, float], combine: Callable[[float, float], float]
) -> SignalScores:
    """Score the files of these commits (strongest first). A wide commit counts for less."""
    snapshot = query.snapshot
    votes: Scores = {}
    first: dict[str, Commit] = {}
    for number, strength in voters.items():
        commit = snapshot.commit(number)
        paths = [path for path in commit.paths if path in snapshot.files]
        sources = sum(snapshot.files[path].kind == "source" for path in paths)
        for path in paths:
            votes[path] = combine(votes.get(path, 0.0), strength / math.sqrt(max(1, sources)))
            first.setdefault(path, commit)
    values = against_best(query, {path: math.sqrt(vote) for path, vote in votes.items()})
    for path, value in values.items():
        # A commit that only added a test says that the test is related, not that it is the place.
        if snapshot.files[path].kind == "test":
            values[path] = min(value, 1.0)
    return SignalScores(values, lambda path: changed_by(first[path]))


def similar_commits(query: Query) -> SignalScores:
    return _votes(query, query.similar_commits(query.task.terms), operator.add)


def similar_commits_for_title(query: Query) -> SignalScores:
    return _votes(query, query.similar_commits(query.task.title_terms), operator.add)


def closest_commit(query: Query) -> SignalScores:
    return _votes(query, query.similar_commits(query.task.prose_terms), max)


def named_commit(query: Query) -> SignalScores:
    """A commit that the task cites, by its hash or by a ticket number in its message."""
    text, ages = query.task.text, query.snapshot.history().ages
    numbers = {
        commit
        for ticket in re.findall(r"(?:#|/pull/|/issues/|/ticket/)(\d{3,6})\b", text)
        for commit in query.commits.strengths.get(term_id(ticket), ())
    }
    numbers.update(query.cited_commits)
    return _votes(
        query, dict.fromkeys(sorted(numbers, key=ages.__getitem__)[:_MAX_CITED], 1.0), max
    )


def churn(shortlist: Shortlist) -> SignalScores:
    changes = shortlist.query.snapshot.history().changes
    counts = {path: changes[path][0] for path in shortlist.probabilities if path in changes}
    values = {path: math.log1p(count) for path, count in counts.items()}
    return SignalScores(against_best(shortlist.query, values))


def recently_changed(shortlist: Shortlist) -> SignalScores:
    history = shortlist.query.snapshot.history()
    span = math.log(10 + len(history.ages))
    return SignalScores(
        {
            path: 1 - math.log(10 + history.changes[path][1]) / span
            for path in shortlist.probabilities
            if path in history.changes
        }
    )
