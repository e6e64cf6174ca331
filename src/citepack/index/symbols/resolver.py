"""Works out what a name refers to, evaluating only as much of the code as that takes."""

from collections.abc import Callable as Compute
from typing import Any, TypeVar

from msgspec import structs

from citepack.index.symbols import roles
from citepack.index.symbols.calls import Calls
from citepack.index.symbols.declarations import Declaration, declaration_of, declared_in
from citepack.index.symbols.expectations import Expectations, awaited
from citepack.index.symbols.files import Files
from citepack.index.symbols.library import attribute_value, element_of
from citepack.index.symbols.modules import Modules, exports_of
from citepack.index.symbols.names import Names
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Await,
    Builtin,
    Call,
    Cast,
    Embedded,
    Function,
    Generic,
    Index,
    Key,
    Member,
    Renames,
    Same,
    Type,
    TypeOf,
)
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    UNKNOWN,
    Absent,
    Callable,
    Declared,
    Exported,
    Library,
    Meaning,
    Meanings,
    Module,
    Object,
    TypeVariable,
    Unknown,
    Value,
    Values,
    classes,
    listing,
    substitute,
    union,
)
from citepack.index.symbols.variables import Variables

_MAX_DEPTH = 60
_MAX_ITEMS = 8
_Key = TypeVar("_Key")
_Answer = TypeVar("_Answer")


class Resolver:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.modules = Modules(files, self)
        self.types = Types(files, self)
        self.calls = Calls(self.types, self)
        self._names = Names(self.modules, self.types)
        self._variables = Variables(self.types, self.calls, self)
        self._expectations = Expectations(self.calls, self._variables, self)
        self._answers: dict[Any, Any] = {}
        self._depth = 0

    def _once(
        self, compute: Compute[[_Key], tuple[_Answer, ...]], key: _Key
    ) -> tuple[_Answer | Unknown, ...]:
        """Remember an answer. One that depends on itself, or lies too deep, is unknown."""
        question = (compute.__name__, key)
        answer: tuple[_Answer | Unknown, ...] | None = self._answers.get(question)
        if answer is None:
            if self._depth >= _MAX_DEPTH:
                return UNKNOWN
            self._answers[question] = UNKNOWN
            self._depth += 1
            try:
                answer = self._answers[question] = compute(key)
            finally:
                self._depth -= 1
        return answer

    def meanings(self, name: Syntax) -> Meanings:
        return self._once(self._meanings, name)

    def value(self, node: Syntax | None) -> Values:
        return self._once(self._value, node) if node else UNKNOWN

    def type(self, node: Syntax | None) -> Values:
        return self._once(self._type, node) if node else UNKNOWN

    def expected(self, node: Syntax) -> Values:
        return self._once(self._expectations.of, node)

    def returned(self, function: Callable) -> Values:
        result = self._once(self.calls.declared_result, function.scope)
        return substitute(result, dict(function.bindings), function.receiver)

    def _meanings(self, name: Syntax) -> Meanings:
        if name.parent and isinstance(name.parent.rule, Renames):
            return self._names.lookup(name.parent.first(name.parent.rule.name) or name)
        if statement := roles.import_around(name):
            return self.modules.in_statement(name, statement)
        declaration, key = declaration_of(name), roles.key_of(name)
        found = self._as_key(name, *key) if key else ()
        if declaration:
            return found + self._declared_as(declaration)
        if key or (name.parent and name.parent.rule == "label"):
            return found
        if access := roles.access_of(name):
            found = self._accessed(access[1], name)
        else:
            found = self._names.lookup(name)
        call = roles.call_of(name)
        return self.calls.overloads.choose(found, call) if call else found

    def _as_key(self, name: Syntax, pair: Syntax, rule: Key) -> Meanings:
        members = self._expectations.key_meanings(name, pair, rule)
        is_shorthand = rule.of == "literal" and pair.first(rule.value) is name
        is_member = any(isinstance(one, Declared) for one in members) or (
            rule.of == "literal" and bool(members) and all(map(_is_field_of_library, members))
        )
        if is_shorthand or (rule.may_be_variable and not is_member):
            return members + self._names.lookup(name)
        return members

    def _declared_as(self, declaration: Declaration) -> Meanings:
        """What the name in a declaration refers to: mostly that declaration."""
        name = declaration.name
        if declaration.is_assigned:
            return self.types.member(self.types.self_in(declaration.scope), name.name, name)
        if declaration.kind in ("variable", "outer") and not declaration.is_member:
            is_outer = any(one.kind == "outer" for one in declared_in(declaration.scope, name.name))
            imports = self.modules.imported_by(declaration)
            if is_outer or imports:
                return union(self.modules.follow(one, name) for one in imports) or (
                    self._names.lookup(name)
                )
        return (Declared(declaration),)

    def _accessed(self, receiver: Syntax, name: Syntax) -> Meanings:
        if receiver.rule == "super":
            owners = self.types.self_at(receiver)
            return union(self.types.member(one, name.name, name, skip=1) for one in owners)
        is_type = name.type in name.table.quoted_names and receiver.type in name.table.type_names
        return self.member(
            (self.type if is_type else self.value)(receiver) or UNKNOWN, name.name, name
        )

    def member(self, owners: Values, name: str, use: Syntax) -> Meanings:
        found = [self._member(owner, name, use) for owner in owners]
        if len(found) > 1 and any(isinstance(one, Declared) for some in found for one in some):
            # Of a union's types, the code can only mean those that have the member.
            found = [some for some in found if not any(isinstance(one, Absent) for one in some)]
        return union(found)

    def _member(self, owner: Value, name: str, use: Syntax) -> Meanings:
        match owner:
            case Object():
                return self.types.member(owner, name, use)
            case Module():
                return self._in_module(owner, name, use)
            case TypeVariable(declaration=declaration):
                bounds = union(map(self.type, declaration.node.select(declaration.rule.type)))
                known = tuple(one for one in bounds if not isinstance(one, TypeVariable))
                return self.member(known or UNKNOWN, name, use)
            case Library(path=path):
                separator = use.table.path_separator
                if path and separator and (found := self.modules.by_path(owner, name, use)):
                    return found
                inner = f"{path}{separator or '.'}{name}" if path else ""
                return (Library(name, path=inner, receiver=owner),)
            case Unknown():
                return (owner,)
        return UNKNOWN

    def _in_module(self, module: Module, name: str, use: Syntax) -> Meanings:
        found = self.modules.offered(module, name, use)
        if any(isinstance(one, Absent) for one in found) and (whole := self._exported(module)):
            return self.member(self.value(whole), name, use) + found[-1:]
        return found

    def whole_module(self, module: Module) -> Meanings:
        """What a module stands for when it is used as a value."""
        whole = self._exported(module)
        if whole is None:
            return ()
        return self.meanings(whole) if whole.is_name else (Exported(whole),)

    def _exported(self, module: Module) -> Syntax | None:
        """What a module is replaced by, as with `module.exports = ...`."""
        file = self.files.with_table(module.paths[0]) if len(module.paths) == 1 else None
        return exports_of(file).get("") if file else None

    def value_of(self, meanings: Meanings, use: Syntax) -> Values:
        found: list[Values] = []
        if declared := [one for one in meanings if isinstance(one, Declared)]:
            reaching, others = self._variables.reaching(declared, use)
            found += [*map(self._held, reaching), others]
        for meaning in meanings:
            if isinstance(meaning, Library):
                found.append(attribute_value(meaning, use.table))
            elif isinstance(meaning, Exported):
                found.append(self.value(meaning.node))
            elif isinstance(meaning, Module | Unknown):
                found.append((meaning,))
        return union(found)

    def _held(self, found: Declared) -> Values:
        held = self._once(self._variables.held_by, found.declaration)
        bindings = self.types.bindings(found.owner)
        if found.declaration.kind not in ("function", "constructor"):
            return substitute(held, bindings, found.receiver)
        node = found.declaration.node
        function = Callable(node, found.receiver, tuple(bindings.items()))
        is_getter = isinstance(node.opens, Function) and node.opens.is_getter
        return self.returned(function) if is_getter else (function,)

    def _value(self, node: Syntax) -> Values:
        match node.rule:
            case str(keyword):
                return self._keyword(keyword, node)
            case Member(name=path):
                return self.value(node.first(path))
            case Call():
                return self.calls.result(node)
            case Cast(type=path):
                return self.type(node.first(path))
            case Same(parts=path) | Assign(right=path):
                return union(map(self.value, node.select(path)))
            case Await(value=path):
                return union(map(awaited, self.value(node.first(path))))
            case Index(container=path):
                return union(self._indexed(one, node) for one in self.value(node.first(path)))
            case Generic():
                return classes(self.type(node))
            case Builtin(name=name, parts=path):
                return self._literal(name, node.select(path))
        return self._plain_value(node)

    def _keyword(self, keyword: str, node: Syntax) -> Values:
        if keyword == "module":
            return self.value_of(self.modules.loaded_by(node), node)
        if keyword == "super":
            owners = self.types.self_at(node)
            return union(self.types.bases(one) for one in owners if isinstance(one, Object))
        return self.types.self_at(node) if keyword == "self" else ()

    def _literal(self, name: str, parts: list[Syntax]) -> Values:
        items = tuple(map(self.value, parts[:_MAX_ITEMS]))
        if name != "tuple" and parts:
            items = (union([*items, UNKNOWN if len(parts) > _MAX_ITEMS else ()]),)
        return (Library(name, items),)

    def _plain_value(self, node: Syntax) -> Values:
        """The value of a name, or of a type or a function that is written in place."""
        if node.is_name:
            values = self.value_of(self.meanings(node), node)
            return values if roles.access_of(node) else self._variables.narrowed(node, values)
        if isinstance(node.opens, Type):
            return (Object(node, is_class=not node.opens.is_literal),)
        return (Callable(node),) if isinstance(node.opens, Function) else UNKNOWN

    def _indexed(self, container: Value, node: Syntax) -> Values:
        if isinstance(container, Callable) or (
            isinstance(container, Object) and container.is_class
        ):
            return (container,)  # these are type arguments
        return self._variables.taken(container, "element", node)

    def _type(self, node: Syntax) -> Values:
        match node.rule:
            case "self":
                return self.types.self_at(node)
            case "null":
                return ()
            case Member(name=path):
                name = node.first(path)
                is_quoted = name is not None and name.type in node.table.quoted_names
                return self.value(name) if is_quoted else self.type(name)
            case Index(container=path, key=""):
                return union(map(element_of, self.type(node.first(path))))
            case Same(parts=path):
                return union(map(self.type, node.select(path)))
            case Generic(base=base, arguments=path) | Index(container=base, key=path):
                return self._applied(node.first(base), tuple(map(self.type, node.select(path))))
            case Builtin(name=name, parts=path):
                is_any = name in node.table.any_types
                parts = tuple(map(self.type, node.select(path)))
                return UNKNOWN if is_any else (Library(name, parts),)
            case TypeOf(value=path):
                return self.value(node.first(path))
            case Embedded() if node.embedded:
                return self.type(node.embedded.first("0/0"))
        if node.is_name:
            return union(self._named_type(one, node) for one in self.meanings(node)) or UNKNOWN
        if isinstance(node.opens, Type):
            return (Object(node),)
        return (Callable(node),) if isinstance(node.opens, Function) else UNKNOWN

    def _named_type(self, meaning: Meaning, use: Syntax) -> Values:
        match meaning:
            case Library(name=name):
                if use.table.type_operators.get(name) == "self":
                    return self.types.self_at(use)
                return UNKNOWN if name in use.table.any_types else (Library(name),)
            case Declared(declaration=found):
                if found.kind == "type_parameter":
                    return (TypeVariable(found),)
                if found.kind in ("class", "type") and found.node.opens:
                    return (Object(found.node),)
                return self.type(found.type if found.kind == "alias" else found.value)
            case Module() if whole := self._exported(meaning):
                return self.type(whole)
            case Exported(node=node):
                return self.type(node)
            case Unknown():
                return (meaning,)
        return ()

    def _applied(self, base: Syntax | None, arguments: tuple[Values, ...]) -> Values:
        """A generic type with its arguments."""
        if base is None or not arguments:
            return self.type(base)
        name = base.first(base.rule.name) if isinstance(base.rule, Member) else base
        for one in self.meanings(name) if name and name.is_name else ():
            if isinstance(one, Declared) and one.declaration.kind == "alias":
                variables = self.types.type_parameters(one.declaration.node)
                return substitute(self.type(base), dict(zip(variables, arguments, strict=False)))
        found: list[Values] = []
        for value in self.type(base):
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


def _is_field_of_library(member: Meaning) -> bool:
    """As against the key of a container, which has type arguments."""
    return isinstance(member, Library) and bool(member.receiver and not member.receiver.arguments)
