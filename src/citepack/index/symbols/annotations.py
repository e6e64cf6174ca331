"""Evaluating the expressions that spell types."""

from msgspec import structs

from citepack.index.symbols.library import element_of
from citepack.index.symbols.modules import Modules
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Builtin,
    Embedded,
    Function,
    Generic,
    Index,
    Member,
    Same,
    Type,
    TypeOf,
)
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    UNKNOWN,
    Callable,
    Declared,
    Evaluator,
    Exported,
    Library,
    Meaning,
    Module,
    Object,
    TypeVariable,
    Unknown,
    Values,
    classes,
    listing,
    substitute,
    union,
)


class Annotations:
    def __init__(self, modules: Modules, types: Types, evaluator: Evaluator) -> None:
        self._modules = modules
        self._types = types
        self._evaluator = evaluator

    def spelt_by(self, node: Syntax) -> Values:
        """What has the type that a node spells."""
        match node.rule:
            case "self":
                return self._types.self_at(node)
            case "null":
                return ()
            case Member(name=path):
                name = node.first(path)
                is_quoted = name is not None and name.type in node.table.quoted_names
                return self._evaluator.value(name) if is_quoted else self._evaluator.type(name)
            case Index(container=path, key=""):
                return union(map(element_of, self._evaluator.type(node.first(path))))
            case Same(parts=path):
                return union(map(self._evaluator.type, node.select(path)))
            case Generic(base=base, arguments=path) | Index(container=base, key=path):
                return self._applied(
                    node.first(base), tuple(map(self._evaluator.type, node.select(path)))
                )
            case Builtin(name=name, parts=path):
                is_any = name in node.table.any_types
                parts = tuple(map(self._evaluator.type, node.select(path)))
                return UNKNOWN if is_any else (Library(name, parts),)
            case TypeOf(value=path):
                return self._evaluator.value(node.first(path))
            case Embedded() if node.embedded:
                return self._evaluator.type(node.embedded.first("0/0"))
        if node.is_name:
            return (
                union(self._named_type(one, node) for one in self._evaluator.meanings(node))
                or UNKNOWN
            )
        if isinstance(node.opens, Type):
            return (Object(node),)
        return (Callable(node),) if isinstance(node.opens, Function) else UNKNOWN

    def _named_type(self, meaning: Meaning, use: Syntax) -> Values:
        match meaning:
            case Library(name=name):
                if use.table.type_operators.get(name) == "self":
                    return self._types.self_at(use)
                return UNKNOWN if name in use.table.any_types else (Library(name),)
            case Declared(declaration=found):
                if found.kind == "type_parameter":
                    return (TypeVariable(found),)
                if found.kind in ("class", "type") and found.node.opens:
                    return (Object(found.node),)
                return self._evaluator.type(found.type if found.kind == "alias" else found.value)
            case Module() if whole := self._modules.replacement(meaning):
                return self._evaluator.type(whole)
            case Module() if use.table.files_are_types:
                return (meaning,)
            case Exported(node=node):
                return self._evaluator.type(node)
            case Unknown():
                return (meaning,)
        return ()

    def _applied(self, base: Syntax | None, arguments: tuple[Values, ...]) -> Values:
        """A generic type with its arguments."""
        if base is None or not arguments:
            return self._evaluator.type(base)
        name = base.first(base.rule.name) if isinstance(base.rule, Member) else base
        for one in self._evaluator.meanings(name) if name and name.is_name else ():
            if isinstance(one, Declared) and one.declaration.kind == "alias":
                variables = self._types.type_parameters(one.declaration.node)
                return substitute(
                    self._evaluator.type(base), dict(zip(variables, arguments, strict=False))
                )
        found: list[Values] = []
        for value in self._evaluator.type(base):
            operator = isinstance(value, Library) and base.table.type_operators.get(value.name)
            if operator:
                chosen = union(arguments) if operator == "any" else arguments[0]
                chosen = listing(chosen) if operator == "items" else chosen
                found.append(classes(chosen) if operator == "class" else chosen)
            elif isinstance(value, Object | Library):
                found.append((structs.replace(value, arguments=arguments),))
            else:
                found.append((value,))
        return union(found)
