"""The words by which another repository may use a definition, which aren't always its name."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from citepack.index.combined_snapshot import combine
from citepack.index.graph.clone_links import CloneLinks
from citepack.index.graph.graph import CodeGraph
from citepack.index.snapshot import Snapshot
from citepack.index.symbols.files import table_of
from citepack.index.symbols.modules import exports_of

WHOLE_MODULE = ""
NAMELESS = {WHOLE_MODULE, "default"}


class Spellings(Struct, frozen=True):
    names: set[str]
    packages: set[str]
    """Whoever imports from the defining repository spells one of these."""
    is_nameless: bool = False
    """Whether users choose its name, as for a default export. Then only `packages` find them."""


def spellings_of(graph: CodeGraph, names: Collection[str], homes: Collection[str]) -> Spellings:
    """`homes` are the files that define the names."""
    snapshot = graph.sources.snapshot
    links = CloneLinks(combine(snapshot, []))
    packages = {word for home in homes for word in links.package_words(home)}
    repositories = [snapshot.owner(home)[0] for home in homes]
    words = with_aliases(graph, names, repositories, homes)
    return Spellings(words - NAMELESS, packages, not NAMELESS.isdisjoint(words))


def with_aliases(
    graph: CodeGraph,
    names: Collection[str],
    repositories: Collection[Snapshot],
    homes: Collection[str] = (),
) -> set[str]:
    """The names, and the others under which these repositories offer the same definitions."""
    snapshot, words = graph.sources.snapshot, [*names]
    for word in words:  # it grows by each alias
        for path in graph.sources.mentioning(word) if word not in NAMELESS else ():
            is_source = graph.sources.files[path].kind != "test"
            if is_source and snapshot.owner(path)[0] in repositories:
                words += set(_offered_as(graph, path, word, path in homes)).difference(words)
    return set(words)


def _offered_as(graph: CodeGraph, path: str, word: str, is_home: bool) -> Iterator[str]:
    """The names under which a file passes on what it defines or imports as `word`."""
    if (table := table_of(path)) is None:
        return
    own = {word} if is_home else set()
    for one in graph.sources.written_imports(path):
        aliases = {local or word for original, local in one.names if original == word}
        own |= aliases
        if one.kind == "export" or table.passes_on_imports:
            yield from aliases
    if own and table.exports and (file := graph.symbols.resolver.files.parsed(path)):
        yield from (name for name, node in exports_of(file).items() if node.text in own)
