"""Finds the dependencies between cells, from the names that they read and write."""

import ast
import re
import symtable
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from citepack.core.identity import stable_id
from citepack.lessons.model import Cell

_MUTATORS = frozenset(
    """add append appendleft clear discard extend insert pop popitem popleft remove reverse
    setdefault sort subtract update""".split()
)

Owners = Mapping[str, str]
"""For each name in a kernel, the version of the cell that last wrote it."""


class Names(Struct, frozen=True):
    reads: frozenset[str] = frozenset()
    """The names that it reads before assigning them."""
    writes: frozenset[str] = frozenset()
    """The names that it binds, or changes in place."""


class _AsGenerators(ast.NodeTransformer):
    """Rewrites comprehensions, whose variables symtable counts as the cell's since 3.12."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return ast.GeneratorExp(node.elt, node.generators)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
        return node


@lru_cache(maxsize=1024)
def names_of(source: str) -> Names:
    plain = re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", source)  # IPython's own lines
    reads: set[str] = set()
    writes: set[str] = set()
    for text in (source, plain):
        try:
            for statement in _AsGenerators().visit(ast.parse(text)).body:
                read, written = _of_statement(statement)
                reads |= read - writes
                writes |= written
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        break
    return Names(frozenset(reads), frozenset(writes))


def checked_names(cell: Cell) -> Names:
    """Split the names that a check uses: `reads` are other cells', `writes` are the answer."""
    if cell.exercise is None:
        return Names()
    if not (cases := cell.exercise.check.cases):
        return Names(names_of(cell.exercise.check.expected_code).reads)
    asked = frozenset(name for case in cases for name in names_of(case.call).reads)
    if cell.exercise.check.kind == "variable":
        return Names(writes=asked)
    answers = names_of(cell.original).writes | names_of(cell.exercise.solution).writes
    return Names(asked - answers, asked & answers)


def _of_statement(statement: ast.stmt) -> tuple[set[str], set[str]]:
    try:
        table = symtable.symtable(ast.unparse(statement), "cell", "exec")
    except SyntaxError:  # IPython allows `await` here
        found = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        return {n.id for n in found}, {n.id for n in found if isinstance(n.ctx, ast.Store)}
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    read = set(_globals_read(table))
    changed = set(_changed_in_place(statement))
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr):
        read -= bound  # a loop's variable, or a function that calls itself
    return read | changed, bound | changed


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)


def _changed_in_place(node: ast.AST) -> Iterator[str]:
    """Yield the names that a statement mutates. Function and class bodies are skipped."""
    target: ast.expr | None = None
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
        return
    if isinstance(node, ast.AugAssign):
        target = node.target
    elif isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        target = node.value
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        in_place = any(keyword.arg == "inplace" for keyword in node.keywords)
        target = node.func.value if in_place or node.func.attr in _MUTATORS else None
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    if isinstance(target, ast.Name):
        yield target.id
    for child in ast.iter_child_nodes(node):
        yield from _changed_in_place(child)


class CellGraph:
    """The cells' dependencies. A name comes from the nearest cell above that writes it.

    An exercise that isn't solved yet is skipped when another cell provides the name.
    """

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = {cell.id: cell for cell in cells if cell.is_runnable}
        self.providers: dict[str, dict[str, str]] = {}
        self.versions: dict[str, str] = {}
        """A hash of each cell and of all its dependencies."""
        writers: dict[str, str] = {}
        for id, cell in self.cells.items():
            names = names_of(cell.source)
            reads = sorted(names.reads | checked_names(cell).reads)
            own = self.providers[id] = {name: writers[name] for name in reads if name in writers}
            self.versions[id] = stable_id(
                id, cell.source, *map(self.versions.__getitem__, own.values())
            )
            writers |= {
                name: id for name in names.writes if _is_solved(cell) or name not in writers
            }

    def to_run(self, id: str, owners: Owners) -> list[Cell]:
        """List the cell, after the dependencies whose values the kernel lacks or has outdated."""
        chosen = {id}
        while lacking := self._stale_providers(chosen, dict(owners)):
            chosen |= lacking
        return [cell for cell in self.cells.values() if cell.id in chosen]

    def _stale_providers(self, chosen: set[str], owners: dict[str, str]) -> set[str]:
        lacking = set()
        for id in (id for id in self.cells if id in chosen):
            for name, provider in self.providers[id].items():
                if owners.get(name) != self.versions[provider]:
                    lacking.add(provider)
            owners |= dict.fromkeys(names_of(self.cells[id].source).writes, self.versions[id])
        return lacking - chosen

    def sources_of(self, targets: Sequence[Cell]) -> list[Cell]:
        """List the targets and all their dependencies, whatever the kernel's state."""
        chosen = {cell.id for cell in targets}
        for id in reversed(self.cells):
            chosen.update(self.providers[id].values() if id in chosen else ())
        return [cell for cell in self.cells.values() if cell.id in chosen]

    def taken_from(self, id: str, readers: Sequence[Cell]) -> set[str]:
        """Return the names that the readers get from a cell."""
        taken = (pair for reader in readers for pair in self.providers[reader.id].items())
        return {name for name, provider in taken if provider == id}

    def versions_above(self, id: str) -> list[str]:
        return [self.versions[other] for other in takewhile(id.__ne__, self.cells)]

    def dependents(self, id: str) -> list[Cell]:
        """List the cells that depend on this one, directly or not, in the notebook's order."""
        affected = {id}
        for other, providers in self.providers.items():
            if not affected.isdisjoint(providers.values()):
                affected.add(other)
        return [cell for cell in self.cells.values() if cell.id in affected - {id}]


def _is_solved(cell: Cell) -> bool:
    run, verdict = cell.work.run, cell.work.verdict
    is_solved = run and run.status == "ok" and verdict and verdict.outcome != "failed"
    return cell.kind != "exercise" or bool(is_solved)
