"""What a file gets from other files, and what it offers them."""

from collections.abc import Mapping

from msgspec import Struct

from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import
from citepack.index.symbols.declarations import Declaration, declared_in
from citepack.index.symbols.files import Files, table_of
from citepack.index.symbols.links import link
from citepack.index.symbols.syntax import ParsedFile, Syntax
from citepack.index.symbols.top_levels import TopLevels, is_offered
from citepack.index.symbols.values import (
    Absent,
    Declared,
    Evaluator,
    Exported,
    Library,
    Meanings,
    Module,
    Unknown,
    doubt,
    union,
)

_MAX_RE_EXPORTS = 24
LOST = (Unknown("its import leads to no file"),)


class Binding(Struct):
    """A name that an import gives a file."""

    original: str
    """The name in the other module; empty for the module itself."""
    line: int
    kind: str
    module: str = ""
    """As it is written, for an import that leads to no file."""
    edges: list[ImportEdge] = []
    is_lost: bool = False


class Modules:
    def __init__(self, files: Files, evaluator: Evaluator) -> None:
        self._files = files
        self._sources = files.sources
        self._evaluator = evaluator
        self.top_levels = TopLevels(files)
        self._bindings: dict[str, dict[str, list[Binding]]] = {}
        self._open: list[tuple[str, str]] = []

    def bindings(self, path: str) -> Mapping[str, list[Binding]]:
        """A file's imports by the names that they bind. `*` has those that bind all names."""
        if path not in self._bindings:
            self._bindings[path] = self._read_bindings(path)
        return self._bindings[path]

    def own_bindings(self, path: str, name: str) -> list[Binding]:
        """The imports that bind a name for the file's own code."""
        bindings = self.bindings(path).get(name, [])
        return [one for one in bindings if _serves(one, path, exported=False)]

    def imported_by(self, declaration: Declaration) -> list[Binding]:
        """The imports in a declaration such as `const a = require("a")`."""
        node = declaration.node
        bindings = self.own_bindings(declaration.path, declaration.name.text)
        return [one for one in bindings if node.line <= one.line <= node.last_line]

    def _read_bindings(self, path: str) -> dict[str, list[Binding]]:
        resolved = self._sources.imports(path)
        found: dict[tuple[str, str, int], Binding] = {}
        for edge in resolved.edges:
            for original, local in edge.names:
                key = (local or original, original, edge.line)
                found.setdefault(key, Binding(original, edge.line, edge.kind)).edges.append(edge)
        ours = {(local, line) for local, _, line in found}
        lines = {line for _, line in ours}
        for one in self._sources.written_imports(path):
            for original, alias in one.names:
                local = alias or original or _last_word(one.module)
                if (local, one.line) not in ours and (alias or original or one.line not in lines):
                    is_lost = one in resolved.unresolved
                    binding = Binding(original, one.line, one.kind, one.module, is_lost=is_lost)
                    found[local, original, one.line] = binding
                self._link(path, one, original, found.get((local, original, one.line)))
        bindings: dict[str, list[Binding]] = {}
        for (local, _, _), binding in found.items():
            bindings.setdefault(local, []).append(binding)
        return bindings

    def _link(self, path: str, written: Import, name: str, binding: Binding | None) -> None:
        """Tie an import to the files that define its name, where the index has no sure edge."""
        table = table_of(path)
        if not (
            binding and table and (table.has_namespaces or not (binding.edges or binding.is_lost))
        ):
            return
        files, original = link(self._sources, path, written.module, name)
        if files:
            binding.original, binding.is_lost = original, False
            binding.edges = [
                ImportEdge(one, written.line, (), written.kind, "resolved") for one in files
            ]

    def follow(self, binding: Binding, use: Syntax, original: str | None = None) -> Meanings:
        """What an import stands for; with `original`, what that part of its name does."""
        original = binding.original if original is None else original
        parts = [part for part in original.split(".") if part not in ("", "*")]
        if binding.is_lost:
            return LOST
        if not binding.edges:
            if parts and use.table.has_namespaces:  # it may be a namespace of ours
                return (Library(parts[-1], path=f"{binding.module}.{parts[-1]}".strip(".")),)
            if not parts:
                return (Library(path=binding.module),)
            return (Library(parts[-1]), *self.top_levels.lookalikes(binding.module, parts[-1], use))
        found: Meanings = (Module(tuple(edge.target for edge in binding.edges)),)
        for part in parts:
            found = self._evaluator.member(self._evaluator.value_of(found, use), part, use)
        is_sure = all(edge.confidence == "resolved" for edge in binding.edges) or (
            # Which file of its package has a name is no longer a guess once it is found.
            use.table.visibility == "package" and any(isinstance(one, Declared) for one in found)
        )
        return found if is_sure else found + doubt("its import is guessed")

    def in_statement(self, name: Syntax, statement: Syntax) -> Meanings:
        """What a name in an import statement refers to. A module's own name is no definition's."""
        word = name.text
        if any(node.holds(name) for node in statement.select(name.table.import_source)):
            return ()
        found = []
        for local, bindings in self.bindings(name.file.path).items():
            for binding in bindings:
                if statement.line <= binding.line <= statement.last_line:
                    parts = binding.original.split(".")
                    if word in parts:
                        prefix = ".".join(parts[: parts.index(word) + 1])
                        found.append(self.follow(binding, name, prefix))
                    elif word == local:
                        found.append(self.follow(binding, name))
                    elif binding.is_lost and word in binding.module.split("."):
                        found.append(LOST)
        is_open = name.table.visibility == "project" and not name.table.has_namespaces
        if not found and (is_open or self.top_levels.is_script(name.file)):
            return (Unknown("by name"),)
        return union(found)

    def loaded_by(self, call: Syntax) -> Meanings:
        """The module that an expression such as `require("m")` gives."""
        resolved = self._sources.imports(call.file.path)
        if paths := tuple(edge.target for edge in resolved.edges if edge.line == call.line):
            return (Module(paths),)
        for one in self._sources.written_imports(call.file.path):
            if one.line == call.line and one not in resolved.unresolved:
                return (Library(path=one.module),)
        return LOST

    def starred(self, path: str, name: str, use: Syntax, *, exported: bool = False) -> Meanings:
        """What a name means through a file's imports of all that a module has."""
        missed: list[Meanings] = []
        for binding in self.bindings(path).get("*", []):
            if not _serves(binding, path, exported=exported):
                continue
            owners = self._evaluator.value_of(self.follow(binding, use), use)
            if binding.edges or binding.is_lost:
                found = self._evaluator.member(owners, name, use)
                if any(isinstance(one, Declared | Module | Library) for one in found):
                    return found
                missed.append(LOST if binding.is_lost else tuple(filter(_is_notable, found)))
        return union(missed)

    def offered(self, module: Module, name: str, use: Syntax) -> Meanings:
        """What a name means as a member of a module."""
        paths = module.paths
        if len(paths) > 1:
            return self.top_levels.among(paths, name) or (Absent(paths),)
        key = (paths[0], name)
        if key in self._open:
            return (Absent(()),)
        if len(self._open) >= _MAX_RE_EXPORTS:
            return (Unknown("it is re-exported too often to follow"),)
        self._open.append(key)
        try:
            return self._offered(paths[0], name, use)
        finally:
            self._open.pop()

    def _offered(self, path: str, name: str, use: Syntax) -> Meanings:
        table = table_of(path)
        if (
            table
            and not table.modules_are_values
            and not table.passes_on_imports
            and not self._files.may_hold(path, name)
            and not any(one.kind == "export" for one in self.bindings(path).get("*", []))
        ):
            return (Absent((path,)),)
        file = self._files.with_table(path)
        if file is None:
            return (Unknown(f"it comes from {path}"),)
        exports = exports_of(file)
        if node := exports.get(name):
            return self._evaluator.meanings(node) if node.is_name else (Exported(node),)
        declared = [one for one in declared_in(file.root, name) if is_offered(one)]
        own = tuple(Declared(one) for one in declared if not self.imported_by(one))
        passed_on = union(
            self.follow(binding, use)
            for binding in self.bindings(path).get(name, [])
            if _serves(binding, path, exported=True)
        )
        if (found := own + tuple(one for one in passed_on if not isinstance(one, Absent))) and (
            own or any(not isinstance(one, Unknown) or one.why for one in found)
        ):
            return found
        forms = file.table.submodules(path, name) if file.table.submodules else []
        if submodules := tuple(filter(self._sources.has, forms))[:1]:
            return (Module(submodules),)
        starred = self.starred(path, name, use, exported=True)
        if any(isinstance(one, Declared | Module | Library) for one in starred):
            return starred
        dynamic = (Unknown(),) if file.table.modules_are_values else ()
        return (*passed_on, *starred, *dynamic, Absent((path,)))

    def replacement(self, module: Module) -> Syntax | None:
        """What a module is replaced by, as with `module.exports = ...`."""
        file = self._files.with_table(module.paths[0]) if len(module.paths) == 1 else None
        return exports_of(file).get("") if file else None

    def by_path(self, owner: Library, name: str, use: Syntax) -> Meanings:
        """What a name means after a module's path that is spelt out in the code."""
        path = use.file.path
        wanted = Import(owner.path, ((name, name),), use.line)
        edges = self._sources.resolve(path, wanted).edges
        if not edges:
            binding = Binding(name, use.line, "import")
            self._link(path, wanted, name, binding)
            return self.follow(binding, use) if binding.edges else ()
        original = edges[0].names[0][0] if edges[0].names else name
        return self.follow(Binding(original, use.line, "import", edges=edges), use)


def exports_of(file: ParsedFile) -> Mapping[str, Syntax]:
    """What a file offers under other names than their own."""
    if "exports" not in file.memo:
        file.memo["exports"] = file.table.exports(file.root) if file.table.exports else {}
    exports: Mapping[str, Syntax] = file.memo["exports"]
    return exports


def _serves(binding: Binding, path: str, *, exported: bool) -> bool:
    """Whether an import binds its name for other files, or for the file's own code."""
    table = table_of(path)
    if exported:
        return binding.kind == "export" or bool(table and table.passes_on_imports)
    return binding.kind != "export" or not (table and table.exports)


def _is_notable(meaning: object) -> bool:
    return isinstance(meaning, Absent) or (isinstance(meaning, Unknown) and bool(meaning.why))


def _last_word(module: str) -> str:
    """The name that a library's module most likely goes by: `os` for `os.path`, `yaml` for
    `gopkg.in/yaml.v3`."""
    parts = module.split("/")
    is_version = len(parts) > 1 and parts[-1][:1] == "v" and parts[-1][1:].isdigit()
    return parts[-1 - is_version].partition(".")[0].removeprefix("go-").removesuffix("-go")
