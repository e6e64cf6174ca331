"""Grouping files into few enough areas to draw."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from posixpath import commonpath, dirname

Areas = dict[str, list[str]]
"""Files by the area's name: a file's path, a folder's with a final `/`, or `FOLDER/*` for what
is left of a folder."""

MORE_USERS = "*users"
"""The area for those direct users of a change that have none of their own."""
_MAX_OUTSIDE = 6


def group(
    paths: Iterable[str],
    folder: str,
    most: int,
    owner: Callable[[str], Hashable],
    weights: Mapping[str, int],
) -> Areas:
    """At most `most` areas for the files under `folder`, which is empty or ends in `/`.

    A folder is opened while there is room: first those with several owners, then the largest.
    Where even that leaves too many, the lightest areas share one. So do the lightest entries of a
    folder that outweighs all else and nearly fits, or side folders would take the whole map.
    """
    areas = _children(paths, folder)
    total = sum(_weight(files, weights) for files in areas.values())
    while True:
        closed = [name for name in areas if name.endswith("/")]
        closed.sort(key=lambda name: (len(set(map(owner, areas[name]))) == 1, -len(areas[name])))
        for name in closed:
            inside, room = _children(areas[name], name), most - len(areas) + 1
            is_main = len(areas) > 1 and 2 * _weight(areas[name], weights) > total
            if is_main and 1 < len(inside) < 2 * room:
                inside = _keep_heaviest(inside, room, weights, f"{name}*")
            if len(areas) == 1 or len(inside) <= room:
                del areas[name]
                areas |= inside
                break
        else:
            return _keep_heaviest(areas, most, weights, f"{folder}*")


def group_outside(paths: Iterable[str], folder: str, weights: Mapping[str, int]) -> Areas:
    """Files beyond `folder`, each in the largest folder that doesn't contain `folder` too."""
    areas: Areas = {}
    for path in paths:
        shared = folder
        while not path.startswith(shared):
            shared = shared[: shared.rfind("/", 0, -1) + 1]
        areas.setdefault(_child(path, shared), []).append(path)
    return _keep_heaviest(areas, _MAX_OUTSIDE, weights, "*")


def is_folded(name: str) -> bool:
    return name.endswith(("/", "*")) or name == MORE_USERS


def apart(paths: Sequence[str], most: int) -> Areas:
    """An area for each of the first direct users of a change, and one for all the rest."""
    if len(paths) <= most + 1:
        return {path: [path] for path in paths}
    return {path: [path] for path in paths[:most]} | {MORE_USERS: list(paths[most:])}


def unfold(name: str, paths: Sequence[str], most: int, weights: Mapping[str, int]) -> Areas:
    """Split an area into at most `most`. What is left over stays folded, and can be split again."""
    if name == MORE_USERS:
        return apart(paths, most - 1)
    folder = commonpath([*map(dirname, paths)])
    folder = f"{folder}/" if folder else ""
    rest = name if name.endswith("*") else f"{name}*"
    return _keep_heaviest(_children(paths, folder), most, weights, rest)


def layers(names: Iterable[str], links: Mapping[tuple[str, str], int]) -> dict[str, int]:
    """Number the layers: 0 for what depends on nothing, else one more than its dependencies.

    A cycle is cut at its lightest link.
    """
    reaches: dict[str, set[str]] = {name: {name} for name in names}
    kept: dict[str, list[str]] = {name: [] for name in reaches}
    for (source, target), _ in Counter(links).most_common():
        if source not in reaches[target]:
            kept[source].append(target)
            for reached in reaches.values():
                reached |= reaches[target] if source in reached else set()
    depths: dict[str, int] = {}
    for name in sorted(reaches, key=lambda name: len(reaches[name])):
        depths[name] = 1 + max((depths[target] for target in kept[name]), default=-1)
    return depths


def _child(path: str, folder: str) -> str:
    return path[: path.find("/", len(folder)) + 1] or path


def _children(paths: Iterable[str], folder: str) -> Areas:
    areas: Areas = {}
    for path in paths:
        areas.setdefault(_child(path, folder), []).append(path)
    return areas


def _weight(paths: Iterable[str], weights: Mapping[str, int]) -> int:
    return sum(1 + weights.get(path, 0) for path in paths)


def _keep_heaviest(areas: Areas, most: int, weights: Mapping[str, int], rest: str) -> Areas:
    if len(areas) <= most:
        return areas
    ranked = sorted(areas, key=lambda name: -_weight(areas[name], weights))
    others = [path for name in ranked[most - 1 :] for path in areas[name]]
    return {name: areas[name] for name in ranked[: most - 1]} | {rest: sorted(others)}
