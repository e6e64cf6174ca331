"""Positions the map's areas: a lane for each role, with dependents to the left."""

from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from citepack.index.graph.file_groups import MORE_USERS
from citepack.operations.evidence.map import FileGroup, GroupLink

WIDTH = 1000
"""The drawing is stretched to the page's width. Heights are in pixels."""
NODE_HEIGHT = 46
_MAX_COLUMNS = 5
_ROW = 66
_LANE_HEAD = 36
_LANE_GAP = 10
_MARGIN = 22
_WIDEST_NODE = 210
_LEAST_GAP = 56
_FEW_LINKS = 24


class Lane(Struct, frozen=True):
    owner: str | None
    top: float
    height: float


class Position(Struct, frozen=True):
    left: float
    top: float


class MapLayout(Struct, frozen=True):
    lanes: list[Lane]
    places: dict[str, Position]
    node_width: float
    height: float

    def curve(self, link: GroupLink) -> str:
        """An SVG path from the source's side to the target's, round the boxes between them."""
        source, target = self.places[link.source], self.places[link.target]
        x, y, end_y = source.left, source.top + NODE_HEIGHT / 2, target.top + NODE_HEIGHT / 2
        if source.left == target.left:  # out and back, on the side that has room
            side = -1 if x > WIDTH / 2 else 1
            x += self.node_width if side > 0 else 0
            end_y += 10 if y > end_y else -10
            far = x + 38 * side
            return f"M{x:.0f} {y:.0f}C{far:.0f} {y:.0f} {far:.0f} {end_y:.0f} {x:.0f} {end_y:.0f}"
        forwards = source.left < target.left
        near, far = (0, self.node_width) if forwards else (self.node_width, 0)
        drop = 0 if forwards else 10
        x, y, end_y = x + far, y + drop, end_y + drop
        low, high = sorted((source.left, target.left))
        between = sorted({p.left for p in self.places.values() if low < p.left < high})
        path = f"M{x:.0f} {y:.0f}"
        for passed, left in enumerate(between if forwards else between[::-1]):
            level = self._clear(left, y + (end_y - y) / (len(between) - passed + 1), end_y)
            path += f"{_bend(x, y, left + near, level)}H{left + far:.0f}"
            x, y = left + far, level
        return path + _bend(x, y, target.left + near, end_y)

    def _clear(self, left: float, wanted: float, towards: float) -> float:
        """The height at which to cross a column."""
        gap = (_ROW - NODE_HEIGHT) / 2
        for place in self.places.values():
            above, below = place.top - gap, place.top + NODE_HEIGHT + gap
            if place.left == left and above < wanted < below:
                return min(above, below, key=lambda y: abs(y - wanted) + abs(y - towards) / 4)
        return wanted


def _bend(x1: float, y1: float, x2: float, y2: float) -> str:
    middle = (x1 + x2) / 2
    return f"C{middle:.0f} {y1:.0f} {middle:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"


def lay_out(areas: Sequence[FileGroup], links: Sequence[GroupLink]) -> MapLayout:
    columns = _columns(areas, links)
    count = max(columns.values()) + 1
    room = WIDTH - 2 * _MARGIN
    width = min(_WIDEST_NODE, (room - _LEAST_GAP * (count - 1)) / count)
    stride = min((room - width) / max(count - 1, 1), 1.4 * width)
    margin = (WIDTH - width - stride * (count - 1)) / 2
    owners = sorted(
        dict.fromkeys(area.owners[0] for area in areas), key=lambda role: -_depth(role, areas)
    )
    head = _LANE_HEAD if owners != [None] else _LANE_GAP
    places: dict[str, Position] = {}
    lanes, top = [], 0.0
    for owner in owners:
        stacks = [
            [area.name for area in areas if (area.owners[0], columns[area.name]) == (owner, column)]
            for column in range(count)
        ]
        rows = max(map(len, stacks))
        for column, names in enumerate(stacks):
            first = top + head + (rows - len(names)) * _ROW / 2
            for row, name in enumerate(
                sorted(names, key=lambda n: (n == MORE_USERS, _neighbour_height(n, links, places)))
            ):
                places[name] = Position(margin + column * stride, first + row * _ROW)
        lanes.append(Lane(owner, top, head + rows * _ROW + 2))
        top += lanes[-1].height + _LANE_GAP
    return MapLayout(lanes, places, width, top - _LANE_GAP)


def main_links(links: Sequence[GroupLink], areas: Sequence[FileGroup]) -> set[GroupLink]:
    """Choose links to draw: all of a few, else the heaviest for each area and pair of roles.

    A link to a changed file is always drawn.
    """
    if len(links) <= _FEW_LINKS:
        return set(links)
    owner = {area.name: area.owners[0] for area in areas}
    layer = {area.name: area.layer for area in areas}
    heaviest: dict[object, GroupLink] = {}
    for link in sorted(
        links, key=lambda link: (link.count, -abs(layer[link.source] - layer[link.target]))
    ):
        heaviest[link.source] = heaviest[owner[link.source], owner[link.target]] = link
    changed = {area.name for area in areas if area.changed}
    return {*heaviest.values(), *(link for link in links if link.target in changed)}


def _columns(areas: Sequence[FileGroup], links: Sequence[GroupLink]) -> dict[str, int]:
    """A column for each layer; with too many layers, equal shares in the layers' order."""
    linked = {end for link in links for end in (link.source, link.target)}
    linked |= {area.name for area in areas if area.changed}
    ordered = sorted((a for a in areas if a.name in linked), key=lambda area: -area.layer)
    deepest = max(area.layer for area in areas)
    if deepest < _MAX_COLUMNS:
        columns = {area.name: deepest - area.layer for area in ordered}
    else:
        columns = {a.name: n * _MAX_COLUMNS // len(ordered) for n, a in enumerate(ordered)}
    count = min(_MAX_COLUMNS, max(deepest + 1, (len(areas) + 3) // 4))
    for area in (area for area in areas if area.name not in linked):
        beside = [columns.get(other.name) for other in areas if other.owners[0] == area.owners[0]]
        columns[area.name] = min(range(count), key=beside.count)
    return columns


def _depth(owner: str | None, areas: Sequence[FileGroup]) -> float:
    """Return a role's mean layer, so that its lane is above those of the roles that it uses."""
    return fmean(area.layer for area in areas if area.owners[0] == owner) if owner else -1


def _neighbour_height(name: str, links: Sequence[GroupLink], places: dict[str, Position]) -> float:
    """The mean height of the neighbours placed so far. Sorting by it untangles most lines."""
    ends = ({link.source: link.target, link.target: link.source}.get(name) for link in links)
    tops = [places[end].top for end in ends if end in places]
    return fmean(tops) if tops else float("inf")
