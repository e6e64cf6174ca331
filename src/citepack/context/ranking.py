"""Ranking files: broad signals choose a shortlist, and a blend of all the signals orders it."""

import copy
import heapq
from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct

from citepack.context.file_kind_priors import kind_penalties
from citepack.context.query import Query, Scores, best
from citepack.context.scope import scope_of
from citepack.context.signals import (
    definitions,
    file_priors,
    history,
    mentions,
    paths,
    references,
    text,
)
from citepack.context.signals.history import changed_by
from citepack.context.signals.mentions import NAMED
from citepack.context.signals.paths import module_name
from citepack.context.signals.signal import BroadSignal, CloseSignal, Shortlist, SignalScores
from citepack.context.signals.text import error_text
from citepack.context.task.stopwords import VAGUE
from citepack.context.weights import Weights, softmax
from citepack.core.markdown import code

# A signal's name is its key in `weights.json`.
BROAD: tuple[BroadSignal, ...] = (
    text.text,
    text.prose,
    text.compounds,
    text.name_words,
    paths.path_words,
    mentions.defines_symbol,
    mentions.surest_symbol,
    mentions.named_path,
    mentions.stack_frame,
    history.closest_commit,
    history.recent_similar_commits,
    history.changed_with_matching_test,
    history.named_commit,
    references.imported_by_matching_test,
)
"""Run over the whole repository."""

CLOSE: tuple[CloseSignal, ...] = (
    text.title_density,
    text.title_in_opening,
    text.title_phrases,
    text.error_text,
    paths.file_name,
    paths.whole_file_name,
    paths.folder_name,
    paths.title_in_path,
    paths.foreign_folder,
    definitions.best_chunk,
    definitions.matching_logic,
    definitions.best_name,
    definitions.definition_size,
    history.title_in_history,
    history.churn,
    history.recently_changed,
    references.imported_by_leader,
    references.used_by_leader,
    references.imports_leader,
    references.beside_leader,
    file_priors.central_name,
    file_priors.not_parsed,
    file_priors.conditions,
)
"""Run over the shortlist."""

EITHER_WAY = frozenset({file_priors.not_parsed, paths.foreign_folder, history.churn})
"""These may count against a file. The others are reasons for it, so their weights stay positive."""

Readings = dict[str, SignalScores]

_SHORTLIST = 25
_MAX_REASONS = 3
_WORD_FOR_WORD = 0.4
_FIRST = 8.0  # a lead in score that the other signals hardly ever make up


class RankBoost(Struct, frozen=True):
    """A bonus to a file's score that doesn't come from a signal."""

    bonus: float
    reason: str


class Ranking:
    """Files ranked for a task, or only those `among` some.

    Those in `excluded` folders (ending in `/`) rank only if named.
    """

    def __init__(
        self,
        query: Query,
        weights: Weights,
        boosts: Mapping[str, RankBoost] | None = None,
        excluded: tuple[str, ...] = (),
        among: Collection[str] | None = None,
    ) -> None:
        self.query = query
        self.weights = weights
        self.blend = weights[query.task.style]
        self.excluded = excluded
        self.asked = _asked_for(query)
        self.boosts = {**(boosts or {}), **self.asked}
        scope = {path: RankBoost(_FIRST / 2, reason) for path, reason in scope_of(query).items()}
        scope |= _changed_by_cited_commits(query) | _definers_of_the_name(query)
        self.scope = {path: scope[path] for path in scope if not path.startswith(excluded)}
        """Boosts for groups of files that the task points to, such as a folder."""
        self.signal_scores = read_broadly(query)
        shortlist = choose_shortlist(
            query,
            self.signal_scores,
            self.blend.shortlist,
            self.scope | self.boosts,
            excluded,
            among,
        )
        self.chunks = shortlist.chunks
        self.signal_scores |= {signal.__name__: signal(shortlist) for signal in CLOSE}
        self.scope |= _sources_of_the_error(query, self.signal_scores[error_text.__name__])
        self.probabilities = self._order(shortlist.probabilities)
        """Best first: how likely each file is to be the one that the task needs."""

    def _order(self, listed: Iterable[str]) -> Scores:
        priors = _prior_scores(self.query, listed, self.scope | self.boosts)
        scores = {path: sum(self._shares(path).values()) + priors[path] for path in priors}
        probabilities = softmax(scores)
        return {path: probabilities[path] for path in best(scores, len(scores))}

    def is_named(self, path: str) -> bool:
        """Whether the task asks for this file by its path."""
        return path in self.asked and self.asked[path].reason == NAMED

    def unaided(self) -> "Ranking":
        """Return this ranking without the caller's boosts."""
        alone = copy.copy(self)
        alone.boosts = self.asked
        found = [self.signal_scores[signal.__name__].values for signal in BROAD]
        alone.probabilities = alone._order(
            path
            for path in self.probabilities
            if path in self.asked or any(path in v for v in found)
        )
        return alone

    def _shares(self, path: str) -> dict[str, float]:
        return {
            name: self.blend.files.get(name, 0.0) * scored.values.get(path, 0.0)
            for name, scored in self.signal_scores.items()
        }

    def reasons(self, path: str) -> list[str]:
        """Explain a file's rank by its strongest signals, one of each sort."""
        boost = self.boosts.get(path) or self.scope.get(path)
        reasons = [boost.reason] if boost else []
        shares = self._shares(path)
        for name in sorted(shares, key=shares.__getitem__, reverse=True):
            why = self.signal_scores[name].why
            if why and shares[name] > 0 and len(reasons) < _MAX_REASONS:
                reason = why(path)
                if all(reason.partition("`")[0] != other.partition("`")[0] for other in reasons):
                    reasons.append(reason)
        return reasons


def _asked_for(query: Query) -> dict[str, RankBoost]:
    """Boost what a request names outright. A report names much in passing, so it boosts less."""
    task, files = query.task, query.snapshot.files
    asked: dict[str, RankBoost] = {}
    # A fault is often not in what its title names, so there the fitted signals decide.
    bonus = _FIRST / 2 if task.is_lookup else 0.0
    for symbol in query.symbols if not task.is_report else ():
        sources = [path for path in symbol.paths if files[path].kind == "source"] or symbol.paths
        if symbol.name.as_code and len(sources) == 1 and str(symbol.name).endswith(symbol.symbol):
            asked.setdefault(sources[0], RankBoost(bonus, f"defines {code(symbol.symbol)}"))
    for name in task.names if not task.is_report else ():
        for module in query.modules_named(name.parts):
            if module.certainty == 1 and module_name(module.path) == name.parts[-1]:
                asked.setdefault(
                    module.path, RankBoost(_FIRST / 2, f"is the module of {code(str(name))}")
                )
    for named in query.named_files:
        if named.certainty == 1 and (not task.is_report or named.place.path in task.parts.title):
            asked[named.path] = RankBoost(_FIRST / 2 if task.is_report else 3 * _FIRST, NAMED)
    return asked


def _definers_of_the_name(query: Query) -> dict[str, RankBoost]:
    """Boost the source files that define a name which is the whole task above those that use it."""
    if not query.task.is_name or query.task.text.strip().lower() in VAGUE:
        return {}
    meant = [named for named in query.symbols if str(named.name).endswith(named.symbol)]
    return {
        path: RankBoost(_FIRST / 2, f"defines {code(named.symbol)}")
        for named in meant[:1]
        for path in named.paths
        if query.snapshot.files[path].kind == "source"
    }


def _changed_by_cited_commits(query: Query) -> dict[str, RankBoost]:
    """Boost a cited commit's files, except in a report, whose hash may only state its version."""
    if query.task.is_report:
        return {}
    return {
        path: RankBoost(_FIRST, changed_by(commit))
        for commit in map(query.snapshot.commit, query.cited_commits)
        for path in commit.paths
        if path in query.snapshot.files
    }


def _sources_of_the_error(query: Query, errors: SignalScores) -> dict[str, RankBoost]:
    """Boost the code that prints a pasted error message above any page that quotes it."""
    if query.task.is_report or query.frames or errors.why is None:
        return {}
    return {
        path: RankBoost(_FIRST, errors.why(path))
        for path, value in errors.values.items()
        if value >= _WORD_FOR_WORD and query.snapshot.files[path].kind == "source"
    }


def _prior_scores(query: Query, listed: Iterable[str], boosts: Mapping[str, RankBoost]) -> Scores:
    files, penalties = query.snapshot.files, kind_penalties(query.task)
    starts = {path: -penalties[files[path].kind] for path in listed}
    for path in boosts.keys() & starts.keys():
        starts[path] += boosts[path].bonus
    return starts


def _best_with_priors(query: Query, totals: Scores, boosts: Mapping[str, RankBoost]) -> Scores:
    """Add the priors, for as many of the best files as it takes to fill the shortlist."""
    files, penalties = query.snapshot.files, kind_penalties(query.task)
    scores = {
        path: totals[path] + start
        for path, start in _prior_scores(query, boosts.keys() & totals.keys(), boosts).items()
    }
    most_gained = -min(penalties.values())
    leaders: list[float] = []
    for path in sorted(totals, key=totals.__getitem__, reverse=True):
        if len(leaders) == _SHORTLIST and totals[path] + most_gained < leaders[0]:
            break
        score = scores.setdefault(path, totals[path] - penalties[files[path].kind])
        (heapq.heappush if len(leaders) < _SHORTLIST else heapq.heappushpop)(leaders, score)
    return scores


def read_broadly(query: Query) -> Readings:
    return {signal.__name__: signal(query) for signal in BROAD}


def choose_shortlist(
    query: Query,
    signal_scores: Readings,
    weights: Mapping[str, float],
    boosts: Mapping[str, RankBoost],
    excluded: tuple[str, ...] = (),
    among: Collection[str] | None = None,
) -> Shortlist:
    totals = dict.fromkeys(boosts, 0.0)
    for name, scored in signal_scores.items():
        weight = weights.get(name, 0.0)
        for path, value in scored.values.items():
            totals[path] = totals.get(path, 0.0) + weight * value
    if excluded:
        totals = {p: t for p, t in totals.items() if p in boosts or not p.startswith(excluded)}
    if among is not None:
        totals = {path: totals.get(path, 0.0) for path in among}
    scores = _best_with_priors(query, totals, boosts)
    probabilities = softmax({path: scores[path] for path in best(scores, _SHORTLIST)})
    return Shortlist(query, probabilities)
