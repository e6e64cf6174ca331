"""From a name as someone typed it to the graph's nodes."""

import difflib
import re
from collections.abc import Callable

from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import nfc
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.model import Node
from citepack.index.graph.sources import GraphSources

_FORMS = "Write NAME, Class.name, PATH, PATH:NAME or PATH:LINE."
_MAX_CHARS = 1000


def find_callables(graph: CodeGraph, typed: str, relative: Callable[[str], str]) -> list[Node]:
    """The nodes that fit, for a question about calls: a field counts only if nothing else does."""
    nodes = find_nodes(graph, typed, relative)
    if re.search(r"[:#]L?\d+(?:-\d+)?$", typed.strip()):
        return [
            graph.sources.enclosing(node.path, node.line) if node.symbol else node for node in nodes
        ]
    return [node for node in nodes if node.kind != "field"] or nodes


def find_nodes(graph: CodeGraph, typed: str, relative: Callable[[str], str]) -> list[Node]:
    """Every node that fits, the project's own code before its tests."""
    sources = graph.sources
    typed = nfc(typed.strip()).removesuffix("()")
    if not typed or len(typed) > _MAX_CHARS or "\0" in typed:
        raise InputError("bad_name", "That is not the name of a definition or a file.", hint=_FORMS)
    if paths := _files(sources, typed, relative):
        return [Node(path) for path in paths]
    if (split := re.fullmatch(r"(.+?\.\w+)(?:::?|#)(.+)", typed)) and (
        paths := _files(sources, split[1], relative)
    ):
        return find_in_files(graph, paths, split[2])
    *qualifiers, name = re.split(r"::|\.|(?<=\w)#", typed)
    owner = ".".join(qualifiers)
    homes = sorted({*sources.defining(qualifiers[-1]), *sources.defining(name)}) if owner else []
    homes = [
        path for path in homes if any(owner in (n.symbol, n.owner) for n in sources.nodes(path))
    ]
    exact = [node for node in graph.symbols.named(name, homes) if node.owner == owner]
    namesakes = exact or graph.symbols.named(name)
    nodes = exact or [node for node in namesakes if _fits(node, qualifiers)]
    if not nodes:
        raise _not_found(typed, [str(node) for node in namesakes] or _alike(sources, name))
    constructors = {node for node in nodes if node.owner.rpartition(".")[2] == name}
    nodes = [node for node in nodes if node not in constructors or len(nodes) == len(constructors)]
    return sorted(
        nodes,
        key=lambda node: (sources.files[node.path].kind != "source", node.kind == "field", node),
    )


def _files(sources: GraphSources, typed: str, relative: Callable[[str], str]) -> list[str]:
    if (
        not re.search(r"[./\\]", typed)
        or len(typed.rpartition("/")[2].encode(errors="replace")) > 255
    ):
        return []
    wanted = nfc(relative(typed))
    exact = [path for path in sources.listed if nfc(path) == wanted]
    return exact or [path for path in sources.listed if nfc(path).endswith(f"/{wanted}")]


def find_in_files(graph: CodeGraph, paths: list[str], part: str) -> list[Node]:
    """The definitions in some files that a symbol, its last parts or a line's number names."""
    if line := re.fullmatch(r"L?(\d{1,9})(?:-\d+)?", part):
        return [_at_line(graph, path, int(line[1])) for path in paths]
    symbol = part.replace("::", ".")
    nodes = [node for path in paths for node in graph.symbols.definitions(path)]
    found = [node for node in nodes if node.symbol == symbol] or [
        node for node in nodes if node.symbol.endswith(f".{symbol}")
    ]
    if not found:
        alike = difflib.get_close_matches(symbol, dict.fromkeys(node.symbol for node in nodes))
        raise _not_found(f"{part} in {paths[0]}", alike)
    return found


def _at_line(graph: CodeGraph, path: str, line: int) -> Node:
    """What a line defines, or else the definition around it."""
    holder = graph.symbols.holder(path, line)
    defined = (node for node in graph.symbols.definitions(path) if node.line == line)
    return holder if holder.symbol and holder.line == line else next(defined, holder)


def _fits(node: Node, qualifiers: list[str]) -> bool:
    """`shop.cart.Cart.total` fits, and so does any part of that with gaps, in order."""
    known = iter(re.split(r"[./]", f"{node.path}.{node.owner}"))
    return all(qualifier in known for qualifier in qualifiers if qualifier not in ("", "crate"))


def _alike(sources: GraphSources, name: str) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    some = sorted(filter(None, map(sources.mentioning, [name, *words])), key=len)[:2]
    names = {node.name for paths in some for path in paths[:200] for node in sources.nodes(path)}
    return difflib.get_close_matches(name, sorted(names))


def _not_found(typed: str, alike: list[str]) -> NotFoundError:
    hint = f"Did you mean {', '.join(alike[:3])}?" if alike else _FORMS
    return NotFoundError("no_such_name", f"No definition or file is named {typed}.", hint=hint)
