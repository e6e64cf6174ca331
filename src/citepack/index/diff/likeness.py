"""Telling what was moved or renamed from what was removed, by how alike two texts are."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice, pairwise
from typing import TypeVar

from citepack.index.edited_snapshot import Contents
from citepack.index.graph.imports.tree import name_of

_Item = TypeVar("_Item", bound=Hashable)
Features = Counter[Hashable]
_MAX_COMPARISONS = 40_000
_ALIKE_FILES = 0.5  # as for git


def likeness(one: Features, other: Features) -> float:
    """The share of their features that two texts have in common, from 0 to 1."""
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def token_pairs(text: str, own_name: str) -> Features:
    """The neighbouring tokens of a definition, whatever it calls itself."""
    tokens = ("" if one == own_name else one for one in re.findall(r"[\w$]+|\S", text))
    return Counter(pairwise(["", *tokens]))


def best_pairs(
    pairs: Iterable[tuple[_Item, _Item]], score: Callable[[_Item, _Item], float]
) -> dict[_Item, _Item]:
    """Match old with new, the highest scores first and each at most once. 0 is no match."""
    scored = [(score(old, new), old, new) for old, new in islice(pairs, _MAX_COMPARISONS)]
    matched: dict[_Item, _Item] = {}
    taken = set()
    for points, old, new in sorted(scored, key=lambda one: -one[0]):
        if points and old not in matched and new not in taken:
            matched[old] = new
            taken.add(new)
    return matched


def moved_files(deleted: Mapping[str, Contents], added: Mapping[str, Contents]) -> dict[str, str]:
    """Match deleted files with added ones: those of the same name first, then any."""
    lines: dict[str, Features] = {
        path: Counter(filter(None, map(str.strip, text.split("\n"))))
        for path, text in ({**deleted, **added} if deleted and added else {}).items()
        if isinstance(text, str) and text.strip()
    }

    def score(old: str, new: str) -> float:
        if old not in lines or new not in lines:  # an empty or a binary file has only its name
            return float(name_of(old) == name_of(new) and old not in lines and new not in lines)
        alike = likeness(lines[old], lines[new])
        return alike if alike >= _ALIKE_FILES else 0

    namesakes: dict[str, list[str]] = {}
    for path in added:
        namesakes.setdefault(name_of(path), []).append(path)
    moves = best_pairs(
        ((old, new) for old in deleted for new in namesakes.get(name_of(old), ())), score
    )
    left = sorted(added.keys() - moves.values())
    return moves | best_pairs(
        ((old, new) for old in deleted if old not in moves for new in left), score
    )
