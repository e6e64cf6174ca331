"""What a commit imports: from its own files, and from other repositories."""

from collections.abc import Mapping, Sequence, Set
from functools import cache

from msgspec import Struct

from citepack.hub.commit_tree import CommitTree
from citepack.hub.layout import Graph, Manifest, packed
from citepack.hub.modules import needed_by, offered_by
from citepack.index.graph.packages.base import Packages
from citepack.index.graph.packages.repository import PACKAGES, ecosystem_of
from citepack.index.graph.resolve import ImportResolver, affects_resolution
from citepack.index.languages.outline import Import
from citepack.repo.read import source_of


class Links(Struct, frozen=True):
    """These fields of a `Head`."""

    graph: bytes
    offers: list[str]
    needs: list[str]


def links_of(
    tree: CommitTree,
    name: str,
    manifest: Manifest,
    imports: Mapping[str, Sequence[Import]],
    known: Graph,
) -> Links:
    """`known` has the files whose imports needn't be resolved again."""
    indexed = {file.path for file in manifest.files}

    def read(paths: Sequence[str]) -> dict[str, str]:
        found = tree.read([path for path in paths if path in indexed])
        return {path: source_of(path, data).text for path, data in found if data is not None}

    @cache
    def packages_of(ecosystem: str) -> Packages:
        return PACKAGES[ecosystem](resolver, name.rpartition("/")[2], read)

    resolver = ImportResolver(*_basis(manifest), lambda path: read([path]).get(path))
    graph = {p: known.get(p) or resolver.resolve(p, imports[p]) for p in sorted(imports)}
    needs = {key for p in graph for key in needed_by(packages_of, p, imports[p], graph[p])}
    offers = offered_by(packages_of, {*map(ecosystem_of, indexed)} - {""})
    kept = {path: one for path, one in graph.items() if one.edges or one.unresolved}
    return Links(packed(kept), sorted(offers), sorted(needs))


def resolves_alike(old: Manifest, new: Manifest, changed: Set[str]) -> bool:
    """Whether every import still means what it did, and the packages are the same."""
    manifests = [kind.manifest_pattern() for kind in PACKAGES.values()]
    return (
        _basis(old) == _basis(new)
        and old.skipped == new.skipped
        and not any(map(affects_resolution, changed))
        and not any(pattern.search(path) for path in changed for pattern in manifests)
    )


def _basis(manifest: Manifest) -> tuple[set[str], dict[str, str]]:
    return manifest.paths, {one.path: one.package for one in manifest.files if one.package}
