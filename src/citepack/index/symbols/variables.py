"""What a declared name holds."""

from itertools import islice

from citepack.index.symbols.calls import Calls
from citepack.index.symbols.declarations import FUNCTIONS, Declaration, Step
from citepack.index.symbols.library import CALLBACK, element_of, item_of, key_of
from citepack.index.symbols.signatures import parameter_for, parameters_of, takes_self
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Function, Type
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    UNKNOWN,
    Callable,
    Declared,
    Evaluator,
    Library,
    Object,
    Value,
    Values,
    classes,
    listing,
    substitute,
    union,
)

_MAX_ASSIGNMENTS = 8


class Variables:
    def __init__(self, types: Types, calls: Calls, evaluator: Evaluator) -> None:
        self._types = types
        self._calls = calls
        self._evaluator = evaluator

    def held_by(self, declaration: Declaration) -> Values:
        """What one declaration gives its name."""
        node, rule = declaration.node, declaration.rule
        if declaration.kind in FUNCTIONS:
            return (Callable(node),) if node.opens else UNKNOWN
        if declaration.kind in ("class", "type", "module"):
            return (Object(node, is_class=True),) if node.opens else UNKNOWN
        if declaration.kind in ("alias", "type_parameter"):
            return classes(self._evaluator.type(declaration.name))
        if declared := node.select(rule.type):
            whole = union(map(self._evaluator.type, declared))
            whole = (
                listing(whole, "array") if rule.is_rest and not node.table.rest_is_list else whole
            )
        elif declaration.kind == "parameter":
            whole = self._passed(declaration)
        else:
            values = self._evaluator.value(declaration.value)
            whole = union(self.taken(one, rule.takes, node) for one in values)
            whole += UNKNOWN if rule.may_change else ()
        for step in declaration.steps:
            if step.by == "type":
                whole = self._evaluator.type(step.which if isinstance(step.which, Syntax) else None)
                continue
            whole = union(self._part(one, step, declaration.name) for one in whole)
        return whole

    def taken(self, value: Value, takes: str, use: Syntax) -> Values:
        """A value, or what a loop, a subscript or `with` makes of it."""
        if takes == "value":
            return (value,)
        if isinstance(value, Object):
            for special in use.table.protocols.get(takes, "").split():
                methods = self._evaluator.value_of(self._types.member(value, special, use), use)
                if found := [one for one in methods if isinstance(one, Callable)]:
                    results = union(map(self._evaluator.returned, found))
                    is_iterator = takes == "item"
                    return union(map(element_of, results)) if is_iterator else results
            if takes == "element" and (declared := self._types.elements(value)):
                return declared
            containers = (one for one in self._types.lineage(value) if isinstance(one, Library))
            value = next((one for one in containers if one.arguments), value)
        if takes == "entered":
            return (
                (value,)
                if isinstance(value, Library) and not value.arguments
                else element_of(value)
            )
        if takes == "item":
            return item_of(value, use.table)
        return key_of(value) if takes == "key" else element_of(value)

    def _part(self, value: Value, step: Step, use: Syntax) -> Values:
        if isinstance(step.which, str):
            return self._evaluator.value_of(self._evaluator.member((value,), step.which, use), use)
        if not isinstance(step.which, int):
            return UNKNOWN
        if isinstance(value, Object) and isinstance(shape := value.scope.opens, Type):
            for field in value.scope.select(shape.positions)[step.which :]:
                return substitute(self._evaluator.type(field), self._types.bindings(value))
        if isinstance(value, Library) and value.name == "tuple":
            return value.arguments[step.which] if step.which < len(value.arguments) else UNKNOWN
        if step.by == "result":  # `v, ok := m[k]`, or the results of a library's function
            return (value,) if not step.which or value == Library() else UNKNOWN
        return self.taken(value, "item", use) if isinstance(value, Library) else UNKNOWN

    def _passed(self, parameter: Declaration) -> Values:
        """What a parameter without a type receives: `self`, or what a callback is called with."""
        function, name = parameter.scope, parameter.name
        if not isinstance(function.opens, Function):
            return UNKNOWN
        own = [one.node.holds(name) for one in parameters_of(function)]
        if True not in own:
            receiver = self._types.self_at(name) if takes_self(function) else UNKNOWN
            return classes(receiver) if takes_self(function) == "class" else receiver
        position = own.index(True)
        found = (
            self._callback_argument(one, position, len(own))
            for one in self._evaluator.expected(function)
        )
        return union(found) or UNKNOWN

    def unnamed_argument(self, use: Syntax) -> Values:
        """What the lambda around a name such as `it` is called with."""
        function = use.enclosing(Function)
        expected = (
            self._evaluator.expected(function) if function and not parameters_of(function) else ()
        )
        return union(self._callback_argument(one, 0, 1) for one in expected) or UNKNOWN

    def _callback_argument(self, expected: Value, position: int, count: int) -> Values:
        if function := self._calls.as_function(expected):
            return self._calls.parameter_type(function, parameter_for(function.scope, position))
        if not (isinstance(expected, Library) and expected.arguments):
            return UNKNOWN
        parts = expected.arguments
        if expected.name != CALLBACK:  # such as `Function<T, R>`
            return parts[min(position, len(parts) - 1)]
        if count == 1:
            return parts[-1] if len(parts) == 1 else union(parts)
        return union([*parts, UNKNOWN])

    def reaching(self, found: list[Declared], use: Syntax) -> tuple[list[Declared], Values]:
        """The declarations whose values a name may have at a use, and what else it may hold."""
        if len(found) == 1:
            return found, ()
        if typed := [one for one in found if one.declaration.type]:
            return typed[:1] if typed[0].declaration.is_local else _first_of_each(typed), ()
        first = found[0].declaration
        if first.kind in ("variable", "parameter") and first.scope is use.scope:
            earlier = [one for one in found if _precedes(one.declaration, use)]
            for number in reversed(range(len(earlier))):
                if _always_runs_before(earlier[number].declaration, use):
                    found = earlier[number:]
                    break
        return found[:_MAX_ASSIGNMENTS], UNKNOWN if len(found) > _MAX_ASSIGNMENTS else ()

    def narrowed(self, use: Syntax, values: Values) -> Values:
        """Add the types that the code before a variable's use has tested it for."""
        tests, function = use.table.type_tests, use.enclosing(Function)
        if not tests or function is None:
            return values
        for scope in use.scopes():
            if (rule := scope.rule_in(tests)) and scope.text_of(rule.value) == use.text:
                is_same = self._evaluator.meanings(
                    scope.select(rule.value)[0]
                ) == self._evaluator.meanings(use)
                if is_same and len(cases := scope.select(rule.type)) == 1:
                    return self._evaluator.type(cases[0]) or values
        if use.table.is_typed:
            return values
        key = (function, "tests", use.text)
        if key not in use.file.memo:
            use.file.memo[key] = [
                (node, node.select(rule.type))
                for name in function.find(use.text)
                for node in islice(name.ancestors(), 2)
                if (rule := node.rule_in(tests)) and node.first(rule.value) is name
            ]
        tested = [
            one for node, types in use.file.memo[key] if node.end <= use.start for one in types
        ]
        return union([*map(self._evaluator.type, tested), values]) if tested else values


def _first_of_each(found: list[Declared]) -> list[Declared]:
    """One declaration for each receiver: the nearest that has a type."""
    return list({one.receiver: one for one in reversed(found)}.values())


def _precedes(declaration: Declaration, use: Syntax) -> bool:
    return (declaration.value or declaration.name).end <= use.start


def _always_runs_before(declaration: Declaration, use: Syntax) -> bool:
    """Whether the statement of a declaration, or the block that it is in, holds a later use."""
    if declaration.kind == "parameter" or declaration.node.holds(use):
        return True
    return any(node.holds(use) for node in islice(declaration.node.ancestors(), 2))
