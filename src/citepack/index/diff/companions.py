"""Finds the files that usually change together with some others, from the indexed commits."""

import heapq
import math
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from msgspec import Struct

from citepack.core.markdown import code
from citepack.index.diff.past_commits import PastCommits
from citepack.index.graph.namesakes import name_words
from citepack.index.kinds import kind_of
from citepack.index.terms import split_words, terms

MAX_COMPANIONS = 5
_LEAST_SCORE = 0.12
_SURE_SCORE = 0.25
"""Between these two, a file is suggested only if no other is far likelier."""
_COMMITS_PER_FILE = 60
_SIMILAR_COMMITS = 20
_MAX_PATHS = 50
_MAX_WORDS = 30
_SHORTLIST = 30
_RECENT = 1_000
_MAX_CHARS = 200_000
_IDENTIFIER = re.compile(rb"[a-z0-9][A-Z]|[^\W_]_[^\W_]")
_DECAY = 0.96
"""What a file's commit counts for, beside the next newer one."""
_DOUBT = 2
"""Commits against are added to each share, so that 2 of 2 counts for less than 14 of 16."""


class Companion(Struct, frozen=True):
    path: str
    reason: str


class _Evidence(Struct, frozen=True):
    share: float
    commits: list[int]
    reason: str


def find_companions(
    past: PastCommits,
    changed: Collection[str],
    versions: Iterable[tuple[str, str]],
    may_suggest: Callable[[str], bool],
    read: Callable[[list[str]], Iterable[str]],
) -> list[Companion]:
    """The files that history expects to change with these paths, likeliest first.

    `versions` are the changed files' old and new texts, and `read` gives the texts of some others.
    """
    removed, added = _differing_lines(versions)
    by_path = past.changing(sorted(changed, key=lambda p: (kind_of(p) != "source", p))[:_MAX_PATHS])
    together = _changed_together(past, by_path)
    similar = _in_similar(past, by_path, _changed_terms(removed, added))
    evidence = {
        path: [found[path] for found in (together, similar) if path in found]
        for path in sorted(together.keys() | similar.keys())
        if path not in changed and may_suggest(path)
    }
    names = {name for name in map(name_words, by_path) if name}
    likeness = {path: _likeness(name_words(path), names) for path in evidence}

    def by_history(path: str) -> float:
        score = sum(one.share for one in evidence[path]) / 2 * (1 + 2 * likeness[path])
        return score / 2 if kind_of(path) == "source" else score  # busy code meets all by chance

    shortlist = heapq.nlargest(_SHORTLIST, evidence, key=by_history)
    overlaps = _overlaps(f"{removed}\n{added}", list(read(shortlist)))
    ranked = []
    for path, (overlap, shared_name) in zip(shortlist, overlaps, strict=True):
        score = by_history(path) * (0.7 + 0.6 * overlap)
        if shared_name and kind_of(path) in ("test", "docs"):
            score += 0.15 * overlap**2
        is_akin = likeness[path] == 1 or (shared_name and overlap > 0.5)
        told = [one for one in evidence[path] if _is_telling(past, one, is_akin=bool(is_akin))]
        if score >= _LEAST_SCORE and told:
            is_plain = told[0].share >= told[-1].share / 2  # a count for one file reads best
            best = told[0 if is_plain else -1]
            also = f", and it names `{shared_name}`" if shared_name and best.share < 0.5 else ""
            ranked.append((score, Companion(path, best.reason + also)))
    top = heapq.nlargest(MAX_COMPANIONS, ranked, key=lambda row: row[0])
    return [one for score, one in top if score >= min(0.4 * top[0][0], _SURE_SCORE)]


def _is_telling(past: PastCommits, evidence: _Evidence, *, is_akin: bool) -> bool:
    """One commit is a coincidence, unless it is recent and the two files share a name.

    The first commit of all brings everything together, and says nothing.
    """
    ages = [age for n in evidence.commits if (age := past.ages[n]) < len(past.ages) - 1]
    return len(ages) > 1 or (is_akin and any(age < _RECENT for age in ages))


def _differing_lines(versions: Iterable[tuple[str, str]]) -> tuple[str, str]:
    pairs = [(set(old.split("\n")), set(new.split("\n"))) for old, new in versions]
    removed = "\n".join(line for old, new in pairs for line in old - new)
    return removed, "\n".join(line for old, new in pairs for line in new - old)


def _changed_terms(removed: str, added: str) -> list[str]:
    """The terms that are gained or lost most often."""
    gains = Counter(terms(added))
    gains.subtract(terms(removed))
    moved = [(-abs(gain), term) for term, gain in gains.items() if gain and len(term) > 2]
    return [term for _, term in heapq.nsmallest(_MAX_WORDS, moved)]


def _likeness(name: frozenset[str], others: Iterable[frozenset[str]]) -> float:
    return max((len(name & other) / len(name | other) for other in others), default=0.0)


def _overlaps(changed_lines: str, texts: list[str]) -> list[tuple[float, str]]:
    """How many of the lines' rarer words each text has, from 0 to 1, and its rarest identifier."""
    wanted = {word for word in split_words(changed_lines) if len(word) > 3}
    words = [set(split_words(text[:_MAX_CHARS])) for text in texts]
    counts = Counter(word for own in words for word in own & wanted)
    scores, names = [], []
    for own in words:
        shared = sorted(own & wanted, key=lambda word: (counts[word], -len(word), word))
        rarity = sum(math.log((len(texts) + 1) / counts[word]) ** 2 for word in shared)
        scores.append(rarity / math.sqrt(50 + len(own)))
        names.append(next((word.decode() for word in shared if _IDENTIFIER.search(word)), ""))
    return [(score / (max(scores) or 1), name) for score, name in zip(scores, names, strict=True)]


def _changed_together(past: PastCommits, by_path: dict[str, list[int]]) -> dict[str, _Evidence]:
    """For each other file, the changed file whose latest commits it is most often in."""
    best: dict[str, _Evidence] = {}
    for changed, commits in by_path.items():
        weights = {n: _DECAY**age for age, n in enumerate(commits[:_COMMITS_PER_FILE])}
        total = sum(weights.values()) + _DOUBT
        latest = "latest " if len(weights) < len(commits) else ""
        for path, numbers in _by_file(past, weights).items():
            share = sum(map(weights.__getitem__, numbers)) / total
            if path not in best or share > best[path].share:
                count = _count(len(numbers), len(weights), latest)
                best[path] = _Evidence(share, numbers, f"in {count} that changed {changed}")
    return best


def _in_similar(
    past: PastCommits, by_path: dict[str, list[int]], words: Collection[str]
) -> dict[str, _Evidence]:
    """Each file's share of the commits that are most like the change, in files and in words."""
    groups = [commits for commits in by_path.values() if commits]
    new = {posixpath.dirname(path): path for path, commits in by_path.items() if not commits}
    groups += map(past.adding_beside, new.values())
    overlaps: dict[int, float] = {}
    for commits in groups:
        for number in (latest := commits[:_COMMITS_PER_FILE]):
            overlaps[number] = overlaps.get(number, 0.0) + math.log1p(len(past.ages) / len(latest))
    messages = past.saying(words)

    def similarity(number: int) -> float:
        width, age = len(past[number].paths), past.ages[number]
        wording = 0.3 + messages.get(number, 0.0)
        return overlaps[number] * wording / math.pow(width, 0.25) / math.pow(1 + age / 300, 0.3)

    nearest = heapq.nlargest(_SIMILAR_COMMITS, overlaps, key=similarity)
    weights = {number: similarity(number) ** 2 for number in nearest}
    total = sum(weights.values()) * (1 + _DOUBT / max(1, len(weights)))
    found = {}
    for path, numbers in _by_file(past, weights).items():
        count, closest = _count(len(numbers), len(weights), "most similar "), past[numbers[0]]
        reason = f"in {count}, such as {closest.sha[:8]} {code(closest.subject)}"
        share = sum(map(weights.__getitem__, numbers)) / total
        found[path] = _Evidence(share, numbers, reason)
    return found


def _by_file(past: PastCommits, numbers: Iterable[int]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number in numbers:
        for path in past[number].paths:
            found.setdefault(path, []).append(number)
    return found


def _count(some: int, total: int, which: str) -> str:
    return f"{some} of the {total} {which}commits" if total > 1 else f"the one {which}commit"
