"""Edges that Graphify found, kept in the project's local state as hints."""

import re
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from citepack.core.errors import InputError
from citepack.core.files import replace_file
from citepack.core.formats import NewerFormatError, decode_versioned
from citepack.core.identity import now
from citepack.core.text import nfc
from citepack.core.types import Freshness
from citepack.index.graph.model import EXPORT_FORMAT, Edge, HintsInfo, Node, Relation
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.registry import family_of

MAX_GRAPH_BYTES = 256 * 1024 * 1024
_FILE = "graph-hints.json"
_VERSION = 1
_RELATIONS: dict[str, Relation] = {
    "calls": "calls",
    "imports": "imports",
    "imports_from": "imports",
}
_STRUCTURE = ("contains", "method", "rationale_for")  # these say nothing about dependence


class _GraphifyNode(Struct):
    id: str | int
    label: str | None = None
    source_file: str | None = None
    source_location: str | int | None = None


class _GraphifyLink(Struct):
    source: str | int
    target: str | int
    relation: str | None = None
    confidence: str | float | None = None
    source_file: str | None = None
    source_location: str | int | None = None


class _GraphifyGraph(Struct):
    nodes: list[_GraphifyNode]
    links: list[_GraphifyLink] | None = None
    edges: list[_GraphifyLink] | None = None
    built_at_commit: str | None = None
    citepack_version: int = EXPORT_FORMAT


class HintLocation(Struct, frozen=True, array_like=True):
    path: str
    name: str
    line: int


class GraphHint(Struct, frozen=True, array_like=True):
    source: HintLocation
    target: HintLocation
    relation: str
    line: int


class StoredHints(Struct, frozen=True):
    version: int
    commit: str | None = None
    imported_at: str = ""
    hints: list[GraphHint] = []


def read_graphify(text: str, sources: GraphSources) -> tuple[StoredHints, int]:
    """The edges between this project's files, and how many others there were."""
    hint = "Give the graphify-out/graph.json that `graphify update .` writes."
    try:
        graph = msgspec.json.decode(text, type=_GraphifyGraph)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise InputError(
            "bad_graph", f"That is not a Graphify graph: {error}.", hint=hint
        ) from error
    if graph.citepack_version > EXPORT_FORMAT:
        raise NewerFormatError("That graph", graph.citepack_version, EXPORT_FORMAT)
    if graph.links is None and graph.edges is None:
        raise InputError("bad_graph", "That graph has neither `links` nor `edges`.", hint=hint)
    paths = {nfc(path): path for path in sources.listed}
    root = f"{sources.snapshot.root.as_posix()}/"

    def ours(written: str | None) -> str | None:
        posix = nfc(written or "").replace("\\", "/").removeprefix(root)
        return paths.get(PurePosixPath(posix).as_posix())

    places = {
        node.id: HintLocation(
            path, _name(node.label or "", path, sources), _line(node.source_location)
        )
        for node in graph.nodes
        if (path := ours(node.source_file))
    }
    if not places:
        raise InputError(
            "bad_graph",
            "That graph names none of this project's files.",
            hint="Run Graphify in the project's root, so that its paths count from there.",
        )
    links = [link for link in graph.links or graph.edges or [] if link.relation not in _STRUCTURE]
    hints = []
    for link in links:
        source, target = places.get(link.source), places.get(link.target)
        if source and target and source != target and not _crosses(link, source, target):
            own_line = link.source_location and ours(link.source_file) in (None, source.path)
            line = _line(link.source_location) if own_line else source.line
            hints.append(
                GraphHint(source, target, re.sub(r"\W", "_", link.relation or "uses")[:40], line)
            )
    commit = (graph.built_at_commit or "").strip().lower()
    known = commit if re.fullmatch("[0-9a-f]{7,64}", commit) else None
    return StoredHints(_VERSION, known, now(), hints), len(links) - len(hints)


def _name(label: str, path: str, sources: GraphSources) -> str:
    """Keep a label only if the file defines that name: it could be any text, even a secret."""
    name = label.removesuffix("()").rpartition(".")[2]
    return name if any(node.name == name for node in sources.nodes(path)) else ""


def _line(location: str | int | None) -> int:
    digits = re.search(r"\d{1,9}", str(location))
    return max(1, int(digits[0])) if digits else 1


def _crosses(link: _GraphifyLink, source: HintLocation, target: HintLocation) -> bool:
    """Whether this is a call guessed by name across languages, which is a coincidence."""
    guessed_call = link.relation == "calls" and link.confidence != "EXTRACTED"
    return guessed_call and family_of(source.path) != family_of(target.path)


def save_hints(state_dir: Path, stored: StoredHints | None) -> None:
    """Store the hints, or delete them if `stored` is None."""
    if stored is None:
        (state_dir / _FILE).unlink(missing_ok=True)
    else:
        replace_file(state_dir / _FILE, msgspec.json.encode(stored))


def load_hints(state_dir: Path) -> StoredHints | None:
    hint = "Import the graph again, or run `citepack graph import --clear`."
    try:
        file = state_dir / _FILE
        return decode_versioned(file.read_bytes(), StoredHints, _VERSION, str(file))
    except FileNotFoundError:
        return None
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise InputError(
            "damaged_hints", "The imported graph hints are damaged.", hint=hint
        ) from error


class Hints:
    def __init__(self, sources: GraphSources, stored: StoredHints | None) -> None:
        self._sources = sources
        self._stored = stored
        self._from: dict[str, list[GraphHint]] = {}
        self._to: dict[str, list[GraphHint]] = {}
        listed = set(sources.listed) if stored else set()
        for hint in stored.hints if stored else []:
            if hint.source.path in listed and hint.target.path in listed:
                self._from.setdefault(hint.source.path, []).append(hint)
                self._to.setdefault(hint.target.path, []).append(hint)

    @property
    def info(self) -> HintsInfo | None:
        stored = self._stored
        if stored is None:
            return None
        return HintsInfo(stored.commit, stored.imported_at, self._freshness(), len(stored.hints))

    def edges_from(self, path: str) -> list[Edge]:
        return self._edges(self._from.get(path, []))

    def edges_to(self, path: str) -> list[Edge]:
        return self._edges(self._to.get(path, []))

    def _freshness(self, *paths: str) -> Freshness:
        git = self._sources.snapshot.git
        if not (self._stored and self._stored.commit and git.head):
            return "unknown"
        edited = any(path in git.dirty for path in paths)
        return "fresh" if git.head.startswith(self._stored.commit) and not edited else "stale"

    def _edges(self, hints: list[GraphHint]) -> list[Edge]:
        edges = []
        for hint in hints:
            source, target = self._node(hint.source), self._node(hint.target)
            if source and target:
                relation = _RELATIONS.get(hint.relation, "uses")
                freshness = self._freshness(source.path, target.path)
                why = f"Graphify: {hint.relation}"
                edges.append(Edge(source, target, relation, hint.line, "guessed", why, freshness))
        return edges

    def _node(self, place: HintLocation) -> Node | None:
        """Find the hint's definition today. It may have moved since, or be gone."""
        if not place.name:
            return Node(place.path)
        namesakes = (node for node in self._sources.nodes(place.path) if node.name == place.name)
        return min(namesakes, key=lambda node: abs(node.line - place.line), default=None)
