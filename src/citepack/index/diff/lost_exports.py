"""The names that a changed file no longer imports or exports, though they may still be defined."""

from collections.abc import Iterator

from citepack.index.diff.inquiry import Inquiry
from citepack.index.symbols.declarations import Declaration
from citepack.index.symbols.files import table_of
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.syntax import ParsedFile


def lost_names(inquiry: Inquiry, path: str) -> set[str]:
    """What a file that is there on both sides had from the project's other files, or offered."""
    before = inquiry.change.before.sources
    was, now = inquiry.before.modules.bindings(path), inquiry.after.modules.bindings(path)
    lost = {name for name in was.keys() - now.keys() if any(one.edges for one in was[name])}
    still_starred = {edge.target for one in now.get("*", ()) for edge in one.edges}
    for edge in (edge for one in was.get("*", ()) for edge in one.edges):
        if edge.target not in still_starred:
            lost.update(node.name for node in before.nodes(edge.target) if not node.owner)
            lost.update(inquiry.before.modules.bindings(edge.target))
    if (table := table_of(path)) and table.exports:
        old, new = inquiry.before.files.parsed(path), inquiry.after.files.parsed(path)
        lost |= _exported(old) - _exported(new) if old and new else set()
    return {name for name in lost if name.replace("$", "_").isidentifier()}


def users_of(inquiry: Inquiry, path: str, name: str) -> Iterator[tuple[str, str]]:
    """The files that may get a name from this one, each with the word that it has for it."""
    sources, waiting = inquiry.sources, [path]
    for source in waiting:
        for importer in sources.importers(source):
            edges = (edge for edge in sources.imports(importer).edges if edge.target == source)
            for original, local in (pair for edge in edges for pair in edge.names):
                if original.partition(".")[0] == name:
                    yield importer, local if name == "default" else name
                elif original == "" and (
                    f".{name}" in (text := sources.text(importer)) or f"::{name}" in text
                ):
                    yield importer, name
                elif original == "*" and importer not in waiting and name != "default":
                    waiting.append(importer)
                    yield importer, name


def is_unexported(declaration: Declaration) -> bool:
    """Whether a JavaScript module keeps one of its top-level names to itself."""
    file = declaration.name.file
    return (
        file.table.exports is not None
        and file.root.first(":import_statement,:export_statement") is not None
        and b"module.exports" not in file.source.data
        and not file.path.endswith((".d.ts", ".vue", ".svelte"))
        and declaration.scope is file.root
        and declaration.name not in exports_of(file).values()
        and not any(node.type == "export_statement" for node in declaration.name.ancestors())
    )


def _exported(file: ParsedFile) -> set[str]:
    declared = file.root.select(
        ":export_statement/declaration/name+:export_statement/declaration/*/name"
    )
    return {*exports_of(file), *(name.text for name in declared)}
