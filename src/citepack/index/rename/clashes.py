"""Whether a new name would change what any name means."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec import structs

from citepack.index.rename.group import Group
from citepack.index.rename.model import Leftover, RenameError, Site
from citepack.index.rename.sites import Sites, line_start, offset_of
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import FUNCTIONS, Declaration, declaration_of, declared_in
from citepack.index.symbols.definitions import Definitions
from citepack.index.symbols.files import Files
from citepack.index.symbols.model import Node, Verdict
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.sources import Sources
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.values import Absent, Declared, Object, Unknown
from citepack.index.symbols.words import word_pattern


def refuse_duplicates(group: Group, sites: Sites, new: str) -> None:
    """Refuse a name that is taken where the old one is declared or imported."""
    sources = group.resolver.files.sources
    taken = [place for one in group.declarations for place in _taken_beside(group, one, new)]
    for name in filter(roles.import_around, sites.uses):
        if group.resolver.modules.own_bindings(name.file.path, name.text) and name.scope:
            taken += _taken_in(group, name.scope, new)
    for node in group.undeclared:
        others = (one for one in sources.nodes(node.path) if one.owner == node.owner)
        taken += (f"{one.path}:{one.line}" for one in others if one.name == new)
    if taken:
        raise RenameError("name_clash", f"`{new}` is taken already, at {taken[0]}.")


def _taken_beside(group: Group, own: Declaration, new: str) -> Iterator[str]:
    resolver, table = group.resolver, own.name.table
    sources, found = resolver.files.sources, []
    if own.is_member and isinstance(owner := resolver.types.owner_of(own), Object):
        for one in resolver.types.lineage(owner):
            found += resolver.types.own_members(one.scope, new) if isinstance(one, Object) else []
    elif own.scope is own.name.file.root and table.visibility == "package":
        meanings = resolver.modules.top_levels.unimported(own.path, new)
        found += (one.declaration for one in meanings if isinstance(one, Declared))
        for path in sources.mentioning(new):  # in Go, no file of the package may import it
            if table.bases_are_embedded and sources.shares_package(path, own.path):
                yield from (
                    f"{path}:{one.line}" for one in resolver.modules.own_bindings(path, new)
                )
    if not own.is_member:
        yield from _taken_in(group, own.scope, new)
    for other in found:
        is_apart = table.methods_apart and (other.kind in FUNCTIONS) != (own.kind in FUNCTIONS)
        if not (is_apart or group.is_own(other)):
            yield _place(other.name)


def _taken_in(group: Group, scope: Syntax, new: str) -> Iterator[str]:
    file = scope.file
    declared = (one for one in declared_in(scope, new) if not one.is_member)
    yield from (_place(one.name) for one in declared if not group.is_own(one))
    for binding in group.resolver.modules.bindings(file.path).get(new, []):
        if file.at_line(binding.line).scope is scope and binding.original != group.name:
            yield f"{file.path}:{binding.line}"


class Renamed:
    """The project after a rename, in which every name must mean what it meant before."""

    def __init__(
        self, group: Group, sites: Sites, new: str, sources: Sources, moves: Mapping[str, str]
    ) -> None:
        self._old, self._new, self._sources, self._moves = group, new, sources, moves
        self._files = Files(sources)
        self._places = _new_places(sites.all(), new, moves, group.resolver.files.sources, sources)
        found = {name: self._name_at(site) for name, site in sites.uses.items()}
        if lost := [name for name, now in found.items() if now is None]:
            raise RenameError("invalid_name", f"`{new}` can't stand at {_place(lost[0])}.")
        self._uses = {name: now for name, now in found.items() if now}
        names = (self._uses.get(one.name) for one in group.declarations)
        self._group = Group(
            [*map(self._renamed, group.nodes)],
            filter(None, map(declaration_of, filter(None, names))),
            Resolver(self._files),
            Definitions(self._files),
        )

    def _renamed(self, node: Node) -> Node:
        symbol = node.symbol.removesuffix(node.name) + self._new
        return structs.replace(node, path=self._moves.get(node.path, node.path), symbol=symbol)

    def _name_at(self, site: Site) -> Syntax | None:
        path, offset = self._places[site]
        file = self._files.parsed(path)
        start = len(self._sources.text(path)[:offset].encode(errors="replace"))
        found = file.at(start, start + len(self._new.encode())) if file else None
        return found if found and found.is_name else None

    def refuse_captures(self) -> None:
        """Refuse if something that has the new name today would come to mean the definition."""
        ours = set(self._places.values())
        for name in self._group.resolved:
            outcome = self._group.outcomes[name]
            is_related = isinstance(outcome, Verdict) and (
                outcome.through or outcome.kind == "override"
            )
            if is_related and name.table.bases_are_embedded:
                continue  # a type that comes to implement one more interface loses nothing
            is_ours = (name.file.path, offset_of(self._sources, name)) in ours
            if not (is_ours or self._was_an_alias(name)):
                message = f"The `{self._new}` at {_place(name)} would come to mean this definition."
                raise RenameError("name_clash", message)

    def _was_an_alias(self, name: Syntax) -> bool:
        """Whether a file imported the definition under the new name already."""
        bindings = self._old.resolver.modules.bindings(name.file.path).get(self._new, [])
        return any(one.original == self._old.name for one in bindings)

    def unconfirmed_uses(self) -> Iterator[Leftover]:
        """Refuse if a use would mean something else, and list those of which that is unknown."""
        resolved = set(self._group.resolved)
        for old, name in self._uses.items():
            if self._is_out_of_reach(old, name):
                message = f"`{self._new}` would be private, and out of reach at {_place(old)}."
                raise RenameError("name_clash", message)
            if name in resolved:
                continue
            meanings = self._group.resolver.meanings(name)
            others = [one for one in self._group.meant_by(name) if not self._group.is_own(one)]
            if others or not any(isinstance(one, Unknown | Absent) for one in meanings):
                what = f"the one at {_place(others[0].name)}" if others else "something else"
                message = f"At {_place(old)}, `{self._new}` would mean {what}."
                raise RenameError("name_clash", message)
            line = self._sources.text(name.file.path).split("\n")[name.line - 1].strip()
            yield Leftover(name.file.path, name.line, line, "renamed, but it no longer resolves")

    def _is_out_of_reach(self, old: Syntax, name: Syntax) -> bool:
        path, table = name.file.path, name.table
        homes = [one for one in self._group.declarations if one.name.table is table]
        if not homes or any(one.path == path for one in homes):
            return False
        if table.bases_are_embedded and table.private_to and table.private_to(homes[0].name):
            return not any(self._sources.shares_package(path, one.path) for one in homes)
        if table.submodules and name.text.startswith("_") and not old.text.startswith("_"):
            # Python's `import *` passes over such a name, unless `__all__` lists it.
            is_bare = not (roles.access_of(name) or roles.key_of(name) or roles.import_around(name))
            is_listed = any("__all__" in self._sources.text(one.path) for one in homes)
            is_bound = self._group.resolver.modules.own_bindings(path, name.text)
            return is_bare and not (is_listed or is_bound)
        return False


def _new_places(
    sites: Sequence[Site], new: str, moves: Mapping[str, str], before: Sources, after: Sources
) -> dict[Site, tuple[str, int]]:
    """Find the file and the offset of the new name at each site.

    Words are counted within their line, since the new name may get a value beside it redacted.
    """
    places = {}
    renamed: Counter[tuple[str, int]] = Counter()
    for site in sites:
        path, old_text = moves.get(site.path, site.path), before.text(site.path)
        line = old_text.count("\n", 0, site.offset)
        start = old_text.rfind("\n", 0, site.offset) + 1
        earlier = renamed[path, line] + len(word_pattern(new).findall(old_text, start, site.offset))
        renamed[path, line] += 1
        found = word_pattern(new).finditer(after.text(path), line_start(after.text(path), line + 1))
        match = next(islice(found, earlier, None), None)
        places[site] = path, match.start() if match else 0
    return places


def _place(name: Syntax) -> str:
    return f"{name.file.path}:{name.line}"
