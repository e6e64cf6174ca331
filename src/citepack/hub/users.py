"""Shortlists whoever may use some definitions: directly, or through other repositories."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from citepack.hub.modules import needed_by, offered_by
from citepack.hub.published_snapshot import PublishedSnapshot
from citepack.hub.shortlist import Shortlist
from citepack.hub.spellings import NAMELESS, Spellings, spellings_of, with_aliases
from citepack.index.combined_snapshot import combine
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.packages.repository import Repository, ecosystem_of
from citepack.index.snapshot import Member, Snapshot, blaming

GraphOf = Callable[[Snapshot], CodeGraph]


def add_users(
    shortlist: Shortlist, graph_of: GraphOf, names: Collection[str], homes: Collection[str]
) -> None:
    """`homes` are the files that define the names, in the graph of the shortlist's snapshot."""
    spellings = spellings_of(graph_of(shortlist.snapshot()), names, homes)
    shortlist.add_spelling(spellings)
    if spellings.names or spellings.is_nameless:
        chains = _Chains(shortlist, spellings, homes)
        while chains.extend(graph_of(shortlist.snapshot())):
            pass


class _Chains:
    """Follows a name through the packages between its home and its users.

    Such a package may pass the name on without spelling it, or give it another.
    """

    def __init__(self, shortlist: Shortlist, spellings: Spellings, homes: Collection[str]) -> None:
        self._shortlist = shortlist
        self._spellings = spellings
        self._homes = homes
        self._ecosystems = {*map(ecosystem_of, homes)} - {""}
        self._words = set(spellings.names)

    def extend(self, graph: CodeGraph) -> bool:
        """Add the next link of each chain, and say whether anything was learnt."""
        shortlist, snapshot = self._shortlist, combine(graph.sources.snapshot, [])
        before = len(shortlist.repositories), len(self._words)
        owners = {snapshot.member_of(home).folder for home in self._homes}
        others = [one for one in snapshot.members if one.folder not in owners]
        # The hub follows what it has by itself, but a clone may never have been published.
        starts = (one for one in snapshot.members if one.is_clone or one.folder in owners)
        dependents = shortlist.dependents(self._offers(self._related(graph, starts)))
        if not dependents:
            return False
        if self._spellings.is_nameless:
            shortlist.add_among(dependents)
        shortlist.add_with_unread_code(dependents)
        needs = set[str]().union(*map(self._needs, others))
        shortlist.add_passing_on([key for key, offers in dependents.items() if offers & needs])
        self._follow_aliases(graph, self._related(graph, others))
        return (len(shortlist.repositories), len(self._words)) != before

    def _related(self, graph: CodeGraph, members: Iterable[Member]) -> list[Member]:
        """Those that are a home, or depend on one."""

        def is_related(member: Member) -> bool:
            code = (p for p in member.snapshot.files if ecosystem_of(p) in self._ecosystems)
            path = next(code, None)
            return path is not None and graph.sources.may_use(member.folder + path, self._homes)

        return list(filter(is_related, members))

    def _offers(self, members: Iterable[Member]) -> set[str]:
        offers: set[str] = set()
        for member in members:
            with blaming(member.folder):
                offers |= offered_by(Repository(member, {}).packages, self._ecosystems)
        return offers

    def _needs(self, member: Member) -> Collection[str]:
        own, packages_of = member.snapshot, Repository(member, {}).packages
        if isinstance(own, PublishedSnapshot):
            return own.needs
        with blaming(member.folder):
            paths = own.files if _has_any(self._words, own) else ()
            return {
                module
                for path in paths
                for module in needed_by(
                    packages_of, path, own.written_imports(path), own.imports(path)
                )
            }

    def _follow_aliases(self, graph: CodeGraph, members: list[Member]) -> None:
        """Look for an alias only in what depends on its repository, since it may be any word."""
        shortlist = self._shortlist
        for member in members if shortlist.dependents(self._offers(members)) else ():
            words = with_aliases(graph, self._words, [member.snapshot])
            self._words |= words - NAMELESS
            aliases = words - self._spellings.names
            is_nameless = not NAMELESS.isdisjoint(words)
            if is_nameless or member.ask(partial(_has_any, aliases)):
                dependents = shortlist.dependents(self._offers([member]))
                shortlist.add_among(dependents, () if is_nameless else aliases)


def _has_any(words: Iterable[str], snapshot: Snapshot) -> bool:
    return any(map(snapshot.mentioning, words))
