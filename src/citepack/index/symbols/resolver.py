"""Works out what a name refers to, evaluating only as much of the code as that takes."""

import re
from collections.abc import Callable as Compute
from typing import Any, TypeVar

from citepack.index.symbols import roles
from citepack.index.symbols.annotations import Annotations
from citepack.index.symbols.calls import Calls
from citepack.index.symbols.declarations import TYPES, Declaration, declaration_of, declared_in
from citepack.index.symbols.expectations import Expectations, awaited
from citepack.index.symbols.extensions import Extensions
from citepack.index.symbols.files import Files
from citepack.index.symbols.library import attribute_value
from citepack.index.symbols.modules import Modules, exports_of
from citepack.index.symbols.names import Names
from citepack.index.symbols.overriding import Overriding
from citepack.index.symbols.project_names import ProjectNames
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Await,
    Builtin,
    Call,
    Cast,
    Function,
    Generic,
    Index,
    Key,
    Member,
    Qualified,
    Renames,
    Same,
    Type,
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
    doubt,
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
        self.overriding = Overriding(self.types, self)
        self.calls = Calls(self.types, self)
        self._project = ProjectNames(files, self.modules)
        self._names = Names(self.modules, self.types, self._project)
        self._extensions = Extensions(files, self._names, self.types, self)
        self._variables = Variables(self.types, self.calls, self)
        self._expectations = Expectations(self.calls, self._variables, self)
        self._annotations = Annotations(self.modules, self.types, self)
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
        return self._once(self._annotations.spelt_by, node) if node else UNKNOWN

    def expected(self, node: Syntax) -> Values:
        return self._once(self._expectations.of, node)

    def returned(self, function: Callable) -> Values:
        result = self._once(self.calls.declared_result, function.scope)
        return substitute(result, dict(function.bindings), function.receiver)

    def candidates(self, name: Syntax) -> Meanings:
        """What a name refers to, with all its overloads, even those that its call doesn't fit."""
        return (
            self._meanings(name, chooses=False) if name.table.has_overloads else self.meanings(name)
        )

    def _meanings(self, name: Syntax, *, chooses: bool = True) -> Meanings:
        if name.parent and isinstance(name.parent.rule, Renames):
            return self._names.lookup(name.parent.first(name.parent.rule.name) or name)
        if statement := roles.import_around(name):
            return self.modules.in_statement(name, statement)
        declaration, key = declaration_of(name), roles.key_of(name)
        found = self._as_key(name, *key) if key else ()
        if declaration and not declaration.rule.is_also_use:
            return found + self._declared_as(declaration)
        if key or "label" in (name.rule, name.parent and name.parent.rule):
            return found
        if name.rule == "by_name":
            return (Unknown("by name"),)
        if name.parent and isinstance(name.parent.rule, Qualified):
            found = self._qualified(name.parent, name)
        elif access := roles.access_of(name):
            found = self._accessed(access[1], name)
        else:
            found = self._names.lookup(name)
        found, call = self._refined(_of_one_sort(found, name), name), roles.call_of(name)
        if call and name.table.guesses_unfound and all(isinstance(one, Module) for one in found):
            found += (Unknown("by name"),)  # a function that is named like its module
        return self.calls.overloads.choose(found, call) if call and chooses else found

    def _qualified(self, whole: Syntax, name: Syntax) -> Meanings:
        """The first word of a namespace may be an imported alias of a longer one."""
        written = whole.text[: -len(name.text)]
        head, *rest = re.findall(r"\w+", written) or [""]
        for binding in (
            self.modules.own_bindings(name.file.path, head) if written[:1].isalpha() else ()
        ):
            head = f"{binding.module}.{binding.original}".strip(".")
        return self._project.after(".".join([head, *rest]), name) or (Library(name.text),)

    def _refined(self, found: Meanings, name: Syntax) -> Meanings:
        """Add what aliases stand for, and drop what a name of this sort can't mean."""
        for one in [one for one in found if isinstance(one, Declared)]:
            declaration, value = one.declaration, one.declaration.value
            if declaration.rule.is_alias and value and isinstance(value.rule, Member):
                found += union(map(self.meanings, value.select(value.rule.name)))
            is_type = name.type in name.table.type_names
            if name.table.types_apart and is_type != (declaration.kind in TYPES):
                found = tuple(other for other in found if other is not one) or UNKNOWN
        return found

    def _as_key(self, name: Syntax, pair: Syntax, rule: Key) -> Meanings:
        members = self._expectations.key_meanings(name, pair, rule)
        if rule.is_hint:
            return members if any(isinstance(one, Declared) for one in members) else UNKNOWN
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
        receivers = (self.type if is_type else self.value)(receiver) or UNKNOWN
        members = self.member(receivers, name.name, name)
        if name.table.has_extensions and not any(isinstance(one, Declared) for one in members):
            return self._extensions.added_to(members, receivers, name)
        return members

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
                is_global = use.table.guesses_unfound and use.table.visibility == "project"
                if path and is_global and (found := self._project.after(path, use)):
                    return found
                if path and separator and (found := self._once(self._by_path, (owner, name, use))):
                    return found
                if path and (found := self.modules.top_levels.lookalikes(path, name, use)):
                    return found
                inner = f"{path}{separator or '.'}{name}" if path else ""
                return (Library(name, path=inner, receiver=owner), *self._mapped(owner, name, use))
            case Callable(scope=Syntax(opens=Function(is_wrapped=True))):
                results = tuple(one for one in self.returned(owner) if isinstance(one, Object))
                return self.member(results + UNKNOWN, name, use)
            case Unknown():
                return (owner,)
        return UNKNOWN

    def _mapped(self, generic: Library, name: str, use: Syntax) -> Meanings:
        """The members that a type such as `Mocked<Cart>` may have from its argument."""
        table = use.table
        if not (table.has_mapped_types and generic.arguments) or generic.name in table.builtins:
            return ()
        members = self.member(generic.arguments[0], name, use)
        found = tuple(one for one in members if isinstance(one, Declared))
        return found + doubt(f"`{generic.name}` may pass it on") if found else ()

    def _by_path(self, question: tuple[Library, str, Syntax]) -> Meanings:
        return self.modules.by_path(*question)

    def _in_module(self, module: Module, name: str, use: Syntax) -> Meanings:
        found = self.modules.offered(module, name, use)
        if any(isinstance(one, Absent) for one in found) and (
            whole := self.modules.replacement(module)
        ):
            return self.member(self.value(whole), name, use) + found[-1:]
        return found

    def meanings_in_use(self, name: Syntax) -> Meanings:
        """What a name refers to, with the value behind a module that is used as one."""
        found = self.meanings(name)
        for one in () if roles.is_receiver(name) else found:
            if isinstance(one, Module) and (whole := self.modules.replacement(one)):
                found += self.meanings(whole) if whole.is_name else (Exported(whole),)
        return found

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
        if keyword == "file":
            return (Module((node.file.path,)),)
        if keyword == "argument":
            return self._variables.unnamed_argument(node)
        if keyword in ("label", "by_name"):
            return UNKNOWN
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


def _of_one_sort(meanings: Meanings, name: Syntax) -> Meanings:
    """Where a type and a value may share a name, keep the one that its position calls for."""
    declared = [one for one in meanings if isinstance(one, Declared)]
    if len(declared) < 2 or not name.table.type_names or name in exports_of(name.file).values():
        return meanings
    kinds = ("variable", "function", "module")
    wants_value = name.type not in name.table.type_names
    wrong = [one for one in declared if (one.declaration.kind in kinds) != wants_value]
    wrong = [one for one in wrong if one.declaration.kind != "class"]
    return tuple(one for one in meanings if one not in wrong) if wrong != declared else meanings


def _is_field_of_library(member: Meaning) -> bool:
    """As against the key of a container, which has type arguments."""
    return isinstance(member, Library) and bool(member.receiver and not member.receiver.arguments)
