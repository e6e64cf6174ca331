"""Calls: which overload they choose, what they return, and what they expect of an argument."""

from itertools import islice

from citepack.index.symbols.declarations import rules_of
from citepack.index.symbols.library import CALLBACK, LibraryCalls, element_of, is_foreign
from citepack.index.symbols.overloads import Overloads
from citepack.index.symbols.roles import callee_name
from citepack.index.symbols.signatures import (
    Parameter,
    accepts,
    parameter_for,
    parameters_of,
    results_of,
    takes_self,
)
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Call, Function, Key, Return, Type
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    UNKNOWN,
    Callable,
    Evaluator,
    Library,
    Object,
    TypeVariable,
    Unknown,
    Value,
    Values,
    instances,
    substitute,
    tuple_of,
    union,
)

_MAX_RETURNS = 8
_MAX_SIGNATURES = 3


class Calls:
    def __init__(self, types: Types, evaluator: Evaluator) -> None:
        self._types = types
        self._evaluator = evaluator
        self.overloads = Overloads(types, evaluator)
        self._library = LibraryCalls(evaluator)

    def callees(self, call: Syntax) -> Values:
        """What a call calls. A library's member is kept as it is, with its receiver."""
        if not isinstance(call.rule, Call):
            return UNKNOWN
        callee = call.first(call.rule.callee)
        if call.rule.constructs:
            return self._evaluator.type(callee)
        name = callee_name(call)
        if name is None:
            return self._evaluator.value(callee)
        meanings = self._evaluator.meanings(name)
        ours = tuple(one for one in meanings if not isinstance(one, Library))
        theirs = tuple(one for one in meanings if isinstance(one, Library))
        values = self._evaluator.value_of(ours, name)
        return union(self._signatures(one, call) or (one,) for one in values) + theirs

    def _signatures(self, callee: Value, call: Syntax) -> Values:
        """The first few ways to call an instance that its type declares, and the call fits."""
        if not isinstance(callee, Object) or callee.is_class:
            return ()
        found = (
            Callable(node, bindings=tuple(self._types.bindings(owner).items()))
            for owner in self._types.lineage(callee)
            if isinstance(owner, Object) and isinstance(owner.scope.opens, Type)
            for node in owner.scope.select(owner.scope.opens.call_signatures)
            if accepts(node, call)
        )
        return tuple(islice(found, _MAX_SIGNATURES))

    def result(self, call: Syntax) -> Values:
        rule = call.rule
        if not isinstance(rule, Call):
            return UNKNOWN
        if rule.is_reference:
            return tuple(one for one in self.callees(call) if isinstance(one, Callable)) or UNKNOWN
        if rule.otherwise and (kept := self._kept(call, rule)):
            return kept
        arguments = call.select(rule.arguments or "")
        given = tuple(map(self._evaluator.type, call.select(rule.type_arguments)))
        results: list[Values] = []
        for callee in self.callees(call):
            match callee:
                case Object() if rule.constructs or callee.is_class:
                    results.append((Object(callee.scope, given or callee.arguments),))
                case Library() if rule.constructs:
                    results.append((Library(callee.name, given or callee.arguments),))
                case Library() if call.table.guesses_unfound and not all(map(is_foreign, given)):
                    results.append(UNKNOWN)
                case Library():
                    results.append(self._library.result(callee, call, arguments))
                case Unknown():
                    results.append((callee,))
                case _ if not rule.constructs and (function := self.as_function(callee)):
                    results.append(self._instantiated(function, arguments, given))
                case _:
                    results.append(UNKNOWN)
        return union(results)

    def _kept(self, call: Syntax, rule: Call) -> Values:
        """The receiver of a call such as `clone()`, where its type doesn't declare the method."""
        values = self._evaluator.value(call.first(rule.otherwise))
        is_ours = all(isinstance(one, Object) for one in values)
        is_declared = is_ours and any(isinstance(one, Callable) for one in self.callees(call))
        return instances(values) if is_ours and not is_declared else ()

    def as_function(self, value: Value) -> Callable | None:
        """A function, or the one that a named function type or a one-method interface holds."""
        if isinstance(value, Callable):
            return value
        if not isinstance(value, Object) or not value.scope.table.is_typed:
            return None
        for base in self._types.lineage(value):
            if isinstance(base, Callable):
                return base
        bodiless = [
            one.node
            for one in self._types.methods(value)
            if isinstance(one.node.opens, Function) and not one.node.first(one.node.opens.body)
        ]
        if len(bodiless) != 1:
            return None
        owners = (one for one in self._types.lineage(value) if isinstance(one, Object))
        owner = next((one for one in owners if one.scope is bodiless[0].scope), None)
        return Callable(bodiless[0], bindings=tuple(self._types.bindings(owner).items()))

    def declared_result(self, function: Syntax) -> Values:
        """What a function is declared to return, or else what its body does."""
        rule = function.opens
        if not isinstance(rule, Function):
            return UNKNOWN
        if takes_self(function) and _returns_receiver(function, rule):
            return self._types.self_at(function.select(rule.returns)[0])
        if declared := [self._evaluator.type(node) for node in results_of(function)]:
            return declared[0] if len(declared) == 1 else tuple_of(*declared)
        body = function.first(rule.body)
        if body and (body.rule or body.is_name or isinstance(body.opens, Type | Function)):
            return self._evaluator.value(body)
        statements = (word.parent for word in function.find("return"))
        returned = [
            node.first(node.rule.value)
            for node in islice(statements, 4 * _MAX_RETURNS)
            if node and isinstance(node.rule, Return) and node.enclosing(Function) is function
        ]
        if not returned or len(returned) > _MAX_RETURNS:
            return UNKNOWN
        found = union(self._evaluator.value(node) for node in returned if node)
        return found + UNKNOWN if rule.may_change else found

    def _instantiated(
        self, function: Callable, arguments: list[Syntax], given: tuple[Values, ...]
    ) -> Values:
        """A function's result, with its type variables worked out from the call."""
        result = self._evaluator.returned(function)
        if not _has_variables(result):
            return result
        bindings = dict(zip(self._types.type_parameters(function.scope), given, strict=False))
        for position, argument in enumerate(arguments):
            parameter = parameter_for(function.scope, position)
            declared = self._evaluator.type(parameter.type) if parameter else ()
            if _has_variables(declared):
                self._unify(declared, self._evaluator.value(argument), bindings)
        return substitute(result, bindings)

    def _unify(
        self, declared: Values, actual: Values, bindings: dict[TypeVariable, Values]
    ) -> None:
        for wanted in declared:
            if isinstance(wanted, TypeVariable):
                if actual and actual != UNKNOWN:
                    bindings.setdefault(wanted, actual)
                continue
            for value in actual:
                match wanted, value:
                    case Library(arguments=(inner,)), Object(is_class=True):
                        self._unify(inner, instances((value,)), bindings)
                    case (Library(arguments=ours), Library(arguments=theirs)) | (
                        Object(arguments=ours),
                        Object(arguments=theirs),
                    ):
                        for pair in zip(ours, theirs, strict=False):
                            self._unify(*pair, bindings)
                    case Callable(), Callable():
                        results = map(self._evaluator.returned, (wanted, value))
                        self._unify(next(results), next(results), bindings)

    def expected_argument(self, call: Syntax, argument: Syntax) -> Values:
        """The declared type of the parameter that an argument goes to."""
        rule = call.rule
        arguments = call.select(rule.arguments or "") if isinstance(rule, Call) else []
        position = arguments.index(argument) if argument in arguments else 0  # or it is named
        keyword = argument.text_of(argument.rule.name) if isinstance(argument.rule, Key) else ""
        found: list[Values] = []
        for callee in self.callees(call):
            if isinstance(callee, Library):
                found.append(self._library_expects(callee, call))
                continue
            functions = self.functions_run(callee, call)
            found += [] if functions else [UNKNOWN]
            for function in functions:
                if isinstance(argument.opens, Function) and argument.opens.is_trailing:
                    position = max(0, len(parameters_of(function.scope)) - 1)
                named = (one for one in parameters_of(function.scope) if one.name == keyword)
                parameter = (
                    next(named, None) if keyword else parameter_for(function.scope, position)
                )
                found.append(self.parameter_type(function, parameter, spread=True))
        return union(found)

    def _library_expects(self, callee: Library, call: Syntax) -> Values:
        """A container's methods take its elements, or callbacks that are given them."""
        receiver = callee.receiver
        if receiver and receiver.arguments:
            return (Library(CALLBACK, receiver.arguments, receiver=receiver),)
        return UNKNOWN

    def functions_run(self, callee: Value, call: Syntax) -> list[Callable]:
        constructs = isinstance(call.rule, Call) and call.rule.constructs
        if isinstance(callee, Object) and (callee.is_class or constructs):
            constructors = self.overloads.choose(tuple(self._types.constructors(callee)), call)
            values = self._evaluator.value_of(constructors, call)
            return [one for one in values if isinstance(one, Callable)]
        function = self.as_function(callee)
        return [function] if function else []

    def parameter_type(
        self, function: Callable, parameter: Parameter | None, *, spread: bool = False
    ) -> Values:
        if parameter is None or parameter.type is None:
            return UNKNOWN
        found = substitute(self._evaluator.type(parameter.type), dict(function.bindings))
        is_list = spread and parameter.is_rest and function.scope.table.rest_is_list
        return union(map(element_of, found)) if is_list else found


def _returns_receiver(method: Syntax, rule: Function) -> bool:
    """Whether a method is declared as `(self: T) -> T`."""
    receiver, result = method.first(rule.parameters), method.text_of(rule.returns)
    types = (receiver.text_of(one.type) for one in rules_of(receiver)) if receiver else ()
    return bool(result) and result in types


def _has_variables(values: Values) -> bool:
    return any(
        isinstance(one, TypeVariable | Callable)
        or (isinstance(one, Object | Library) and any(map(_has_variables, one.arguments)))
        for one in values
    )
