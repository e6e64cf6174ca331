"""The type that its surroundings ask of an expression, and the keys that this gives a meaning."""

from itertools import islice

from citepack.index.symbols.calls import Calls
from citepack.index.symbols.declarations import declaration_of, rules_of
from citepack.index.symbols.library import CALLBACK, element_of, key_of
from citepack.index.symbols.signatures import parameter_for, parameters_of
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Await,
    Builtin,
    Call,
    Cast,
    Function,
    Key,
    Return,
    Same,
)
from citepack.index.symbols.values import (
    UNKNOWN,
    Callable,
    Declared,
    Evaluator,
    Library,
    Meanings,
    Object,
    Unknown,
    Value,
    Values,
    doubt,
    union,
)
from citepack.index.symbols.variables import Variables


class Expectations:
    def __init__(self, calls: Calls, variables: Variables, evaluator: Evaluator) -> None:
        self._calls = calls
        self._variables = variables
        self._evaluator = evaluator

    def of(self, node: Syntax) -> Values:
        evaluator = self._evaluator
        if isinstance(node.rule, Key) and node.opens:  # a method in a literal
            return self._of_keyed(node, node.rule)
        for around in islice(node.ancestors(), 2):
            match around.rule:
                case Same(parts=path) | Await(value=path) if node in around.select(path):
                    return evaluator.expected(around)
                case Cast(type=declared, value=path) if around.first(path) is node:
                    return evaluator.type(around.first(declared))
                case Call(constructs=True, arguments=None, callee=path):
                    return evaluator.type(around.first(path))
                case Call(arguments=str(path)) if node in around.select(path):
                    return self._calls.expected_argument(around, node)
                case Key(value=path) if around.first(path) is node:
                    return self._of_keyed(around, around.rule)
                case Builtin(parts=path) if node in around.select(path):
                    return self._elements(evaluator.expected(around), node)
                case Assign(left=left, right=path) if around.first(path) is node:
                    return evaluator.value(around.first(left))
                case Return(value=path) if around.first(path) is node:
                    return self._of_result(around.enclosing(Function))
            if (found := self._declared(around, node)) is not None:
                return found
        return ()

    def _declared(self, around: Syntax, node: Syntax) -> Values | None:
        """What is expected of a lambda's body or of a declaration's value, if the node is one."""
        if isinstance(around.opens, Function) and around.first(around.opens.body) is node:
            return self._of_result(around)
        if isinstance(around.rule, Key) and node.first("0") is around.first(around.rule.name):
            return union(map(key_of, self._owners(around, around.rule)))
        for rule in rules_of(around):
            if node in around.select(rule.value):
                declared = around.first(rule.type)
                return self._evaluator.type(declared) if declared else ()
        return None

    def _elements(self, containers: Values, use: Syntax) -> Values:
        return union(self._variables.taken(one, "element", use) for one in _plain(containers))

    def _of_keyed(self, pair: Syntax, rule: Key) -> Values:
        name, owner = pair.first(rule.name), pair.first(rule.owner)
        if rule.of == "callee" and owner and owner.parent:
            return self._calls.expected_argument(owner.parent, pair)
        found: list[Values] = []
        for one in self._owners(pair, rule):
            is_named = name is not None and name.is_name
            members = self._evaluator.member((one,), name.text, name) if name and is_named else ()
            if name and any(isinstance(member, Declared) for member in members):
                found.append(self._evaluator.value_of(members, name))
            elif not isinstance(one, Object) or not found:
                found.append(self._elements((one,), pair))
        return union(found)

    def _of_result(self, function: Syntax | None) -> Values:
        if function is None or not isinstance(function.opens, Function):
            return ()
        if function.first(function.opens.returns):
            results = self._evaluator.returned(Callable(function))
        else:
            results = union(
                self._evaluator.returned(one) if isinstance(one, Callable) else UNKNOWN
                for one in self._evaluator.expected(function)
            )
        return union(map(awaited, results))

    def _owners(self, pair: Syntax, rule: Key) -> Values:
        """What a key names a member of."""
        owner = pair.first(rule.owner)
        if owner is None:
            return UNKNOWN
        if rule.of == "literal":
            return _plain(self._evaluator.expected(owner))
        if rule.of == "pattern":
            whole = declaration_of(owner)
            return (self._variables.held_by(whole) if whole else ()) or UNKNOWN
        values = self._evaluator.value(owner)
        if rule.of == "props":
            return union(map(self._props, values))
        return values

    def _props(self, component: Value) -> Values:
        if isinstance(component, Callable):
            parameter = parameter_for(component.scope, 0)
            if parameter and parameter.type is None and (whole := declaration_of(parameter.node)):
                return self._variables.held_by(whole)
            return self._calls.parameter_type(component, parameter)
        if isinstance(component, Library):  # such as `FC<Props>`
            return component.arguments[0] if component.arguments else (component,)
        return UNKNOWN

    def key_meanings(self, name: Syntax, pair: Syntax, rule: Key) -> Meanings:
        """The members that a key refers to."""
        owners = self._owners(pair, rule)
        if rule.of == "callee":
            return union(self._keyword(one, name, pair) for one in owners)
        return self._evaluator.member(owners, name.text, name) if owners else ()

    def _keyword(self, callee: Value, name: Syntax, pair: Syntax) -> Meanings:
        """A keyword argument names a field of a class whose constructor has no such parameter."""
        if isinstance(callee, Unknown):
            return (callee,)
        if not (isinstance(callee, Object) and callee.is_class):
            return ()
        constructors = self._calls.functions_run(callee, pair)
        if any(one.name == name.text for f in constructors for one in parameters_of(f.scope)):
            return ()
        members = self._evaluator.member((callee,), name.text, name)
        fields = tuple(
            one
            for one in members
            if isinstance(one, Declared) and one.declaration.kind == "variable"
        )
        return fields + doubt("a keyword of its class") if fields and constructors else fields


def awaited(value: Value) -> Values:
    is_future = isinstance(value, Library) and value.name in _FUTURES and value.arguments
    return element_of(value) if is_future else (value,)


_FUTURES = ("Promise", "PromiseLike", "Awaitable", "Coroutine", "Future", "Task", "ValueTask")


def _plain(expected: Values) -> Values:
    """What is passed to a container's method, unless it is a callback, is an element."""
    return union(
        element_of(one) if isinstance(one, Library) and one.name == CALLBACK else (one,)
        for one in expected
    )
