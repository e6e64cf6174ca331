"""Names that may still be defined, but that their users no longer reach.

An import or an export was dropped, a module's file is gone, or the using code itself has moved.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from citepack.index.diff.doubts import Doubts
from citepack.index.diff.gone import module_name, what_became_of
from citepack.index.diff.inquiry import DANGLING, Inquiry, doubt_in, is_found, searched
from citepack.index.diff.undeclared import is_standard
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import Declaration
from citepack.index.symbols.files import table_of
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.syntax import ParsedFile, Syntax
from citepack.index.symbols.values import Declared, Meanings, Module


class _Unfound(Struct, frozen=True):
    name: Syntax
    places: list[str | Syntax]
    """Where it is looked for in vain."""
    was: Meanings | None
    """None on a new line."""

    @property
    def was_found(self) -> bool:
        return is_found(self.was or ())

    def report(self, inquiry: Inquiry, message: str) -> None:
        doubt = doubt_in(self.was or ()) or Doubts(inquiry, self.name, self.places, None).first()
        inquiry.report(DANGLING, self.name.file.path, self.name.line, message, doubt)


def check_lost_names(inquiry: Inquiry) -> None:
    change = inquiry.change
    for path in change.deleted:
        _check_module(inquiry, path)
    for path, file in change.files.items():
        if table_of(path) and file.old is not None and file.new is not None:
            for name in sorted(_dropped(inquiry, path)):
                _check_dropped(inquiry, path, name)
    moves = {(one.old.path, one.new.path) for one in inquiry.gone if one.new}
    for origin, path in sorted(moves):
        if origin != path:
            _check_moved_code(inquiry, origin, path)


def _unfound(inquiry: Inquiry, word: str, paths: Iterable[str]) -> Iterator[_Unfound]:
    for name in inquiry.names(word, paths):
        now = inquiry.meanings_now(name)
        places = _hiding(name, now) if is_found(now) else searched(now)
        if places and not is_standard(name):
            was = inquiry.earlier(name)
            yield _Unfound(name, places, inquiry.before.candidates(was) if was else None)


def _check_module(inquiry: Inquiry, path: str) -> None:
    """Uses of a deleted file that need no import of it, such as `package.module.name`."""
    table, word = table_of(path), module_name(path)
    if not (table and table.path_separator and table.visibility == "imports" and word):
        return
    spelt = word + table.path_separator
    paths = (one for one in inquiry.holding(word, [path]) if spelt in inquiry.sources.text(one))
    for use in _unfound(inquiry, word, paths):
        if Module((path,)) in (use.was or ()) and not inquiry.is_imported(use.name):
            use.report(inquiry, what_became_of(inquiry.change, path))


def _dropped(inquiry: Inquiry, path: str) -> set[str]:
    """The names that a file had from the project's other files, or offered, and now doesn't."""
    was, now = inquiry.before.modules.bindings(path), inquiry.after.modules.bindings(path)
    names = {name for name in was.keys() - now.keys() if any(one.edges for one in was[name])}
    starred, still = (
        {edge.target for one in side.get("*", ()) for edge in one.edges} for side in (was, now)
    )
    for target in starred - still:
        names |= _top_names(inquiry, [target]) | inquiry.before.modules.bindings(target).keys()
    if (table := table_of(path)) and table.exports:
        names |= _exported(inquiry.before.files.parsed(path)) - _exported(
            inquiry.after.files.parsed(path)
        )
    return {name for name in names if name.replace("$", "_").isidentifier()}


def _check_dropped(inquiry: Inquiry, path: str, name: str) -> None:
    table = table_of(path)
    assert table is not None
    users = _users(inquiry, path, name) if table.passes_on_imports or table.exports else ()
    for user, word in dict.fromkeys([(path, name), *users]):
        verb = "exports" if table.exports and user != path else "imports"
        for use in _unfound(inquiry, word, [user]):
            if path in use.places and (use.was_found or (use.was is None and user != path)):
                use.report(inquiry, f"{path} no longer {verb} `{name}`.{_where_now(inquiry, use)}")


def _users(inquiry: Inquiry, path: str, name: str) -> Iterator[tuple[str, str]]:
    """The files that may get a name from this one, each with the word that it has for it."""
    sources, waiting = inquiry.sources, [path]
    for source in waiting:
        for importer in sources.importers(source):
            edges = (edge for edge in sources.imports(importer).edges if edge.target == source)
            for original, local in (pair for edge in edges for pair in edge.names):
                if original.partition(".")[0] == name:
                    yield importer, local if name == "default" else name
                elif not original and any(
                    dot + name in sources.text(importer) for dot in (".", "::")
                ):
                    yield importer, name
                elif original == "*" and importer not in waiting and name != "default":
                    waiting.append(importer)
                    yield importer, name


def _where_now(inquiry: Inquiry, use: _Unfound) -> str:
    declared = (one.declaration for one in use.was or () if isinstance(one, Declared))
    node = next(filter(None, map(inquiry.declared_before.node_of, declared)), None)
    gone = next((one for one in inquiry.gone if one.old == node), None)
    return f" {gone}" if gone else f" It is defined in {node.path}." if node else ""


def _check_moved_code(inquiry: Inquiry, origin: str, path: str) -> None:
    """Uses of what code had around it in its old file and package, and can't see from the new."""
    before, after, table = inquiry.change.before.sources, inquiry.sources, table_of(path)
    around = [origin]
    if table and table.visibility == "package" and not after.shares_package(path, origin):
        around += (one for one in inquiry.near([origin]) if before.shares_package(origin, one))
    imports = inquiry.before.modules.bindings(origin)
    seen = _top_names(inquiry, around) | {name for name, some in imports.items() if some[0].edges}
    own = {*inquiry.after.modules.bindings(path), *(one.name for one in after.nodes(path))}
    for word in sorted((seen & after.words(path)) - own):
        for use in _unfound(inquiry, word, [path]):
            if use.was_found and path in use.places:
                use.report(inquiry, f"This was moved from {origin}, and can't see `{word}` here.")


def _top_names(inquiry: Inquiry, paths: Iterable[str]) -> set[str]:
    nodes = (node for path in paths for node in inquiry.change.before.sources.nodes(path))
    return {node.name for node in nodes if not node.owner}


def _hiding(name: Syntax, meanings: Meanings) -> list[str | Syntax]:
    """The files in which an import finds its name, if none of them exports it."""
    declared = [one.declaration for one in meanings if isinstance(one, Declared)]
    is_hidden = all(one.path != name.file.path and _is_unexported(one) for one in declared)
    return [one.path for one in declared] if is_hidden and roles.import_around(name) else []


def _is_unexported(declaration: Declaration) -> bool:
    """Whether a JavaScript module keeps one of its top-level names to itself."""
    file = declaration.name.file
    return (
        file.table.exports is not None
        and declaration.scope is file.root
        and not re.search(rb"\bexports\b", file.source.data)
        and not file.path.endswith((".d.ts", ".vue", ".svelte"))
        and declaration.name.text not in {one.text for one in exports_of(file).values()}
        and not any(node.type == "export_statement" for node in declaration.name.ancestors())
    )


def _exported(file: ParsedFile | None) -> set[str]:
    if file is None:
        return set()
    declared = file.root.select(":export_statement/declaration")
    return {
        *exports_of(file),
        *(name.text for one in declared for name in one.select("name|*/name")),
    }
