"""A function's parameters, and whether a call's arguments fit them."""

import re

from msgspec import Struct

from citepack.index.symbols.declarations import Declaration, declared_in, rules_of
from citepack.index.symbols.roles import access_of, arguments_of, callee_name
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Call, Function, Type


class Parameter(Struct, frozen=True):
    node: Syntax
    name: str
    type: Syntax | None = None
    is_optional: bool = False
    is_rest: bool = False


def parameters_of(function: Syntax) -> list[Parameter]:
    """A function's parameters, without the one that receives `self`."""
    memo = function.file.memo
    if (function, Parameter) not in memo:
        rule = function.opens
        nodes = function.select(rule.parameters) if isinstance(rule, Function) else []
        found = [parameter for node in nodes for parameter in _parameters_in(node)]
        skips_self = takes_self(function) and found and not found[0].is_rest
        memo[function, Parameter] = found[1:] if skips_self else found
    parameters: list[Parameter] = memo[function, Parameter]
    return parameters


def results_of(function: Syntax) -> list[Syntax]:
    """The declared type of each of a function's results. `(a, b int)` declares two."""
    rule = function.opens
    return [
        node
        for node in (function.select(rule.returns) if isinstance(rule, Function) else ())
        for _ in (node.parent is not function and node.select("../type/../name")) or [node]
    ]


def takes_self(function: Syntax) -> str:
    """What a method's first parameter receives, if its language writes that parameter out."""
    rule, around = function.opens, function.scope
    is_method = around is not None and isinstance(around.opens, Type)
    return rule.takes_self if is_method and isinstance(rule, Function) else ""


def _parameters_in(node: Syntax) -> list[Parameter]:
    for rule in rules_of(node):
        is_optional = rule.is_optional or node.first(rule.value) is not None
        return [
            Parameter(node, name.text, node.first(rule.type), is_optional, rule.is_rest)
            for name in node.select(rule.name) or [node]
        ]
    is_plain = node.is_name or node.type in node.table.patterns
    return [Parameter(node, node.text)] if is_plain else []


def accepts(function: Syntax, call: Syntax) -> bool:
    """Whether a call may have the right number of arguments."""
    arguments = arguments_of(call)
    if arguments is None:
        return True
    parameters = parameters_of(function)
    if _passes_receiver(function, call):
        arguments = arguments[1:]
    least = sum(not (one.is_optional or one.is_rest) for one in parameters)
    if len(arguments) < least:
        is_handed_on = len(arguments) == 1 and isinstance(arguments[0].rule, Call)
        return is_handed_on and function.table.spreads_results
    return len(arguments) <= len(parameters) or any(one.is_rest for one in parameters)


def _passes_receiver(function: Syntax, call: Syntax) -> bool:
    """Whether an extension method is called like any other, with its receiver as an argument."""
    if not takes_self(function) or not any(rule.extends for rule in rules_of(function)):
        return False
    name = callee_name(call)
    access = access_of(name) if name else None
    return access is None or access[1].text == (function.scope or function).text_of("name")


def parameter_for(function: Syntax, position: int) -> Parameter | None:
    parameters = parameters_of(function)
    if position < len(parameters):
        return parameters[position]
    return parameters[-1] if parameters and parameters[-1].is_rest else None


def same_parameters(method: Declaration, other: Declaration) -> bool:
    """Whether two methods take the same types. A type's own parameter stands for any."""
    if not (method.function and other.function):
        return False
    ours, theirs = parameters_of(method.function), parameters_of(other.function)
    return len(ours) == len(theirs) and all(
        _erased(one) == _erased(two) or _is_generic(one) or _is_generic(two)
        for one, two in zip(ours, theirs, strict=True)
    )


def may_match(method: Declaration, other: Declaration) -> bool:
    """Whether a method has another's parameters, or as many and no overload has them."""
    if same_parameters(method, other):
        return True
    if not (method.name.table.types_vary and method.function and other.function):
        return False
    count = len(parameters_of(method.function))
    return count == len(parameters_of(other.function)) and not any(
        same_parameters(rival, second)
        for first, second in ((method, other), (other, method))
        for rival in declared_in(first.scope, first.name.name)
        if rival is not second
    )


def _erased(parameter: Parameter) -> str:
    """A parameter's type without its package and its type arguments."""
    text = re.sub(r"(?s)<.*>|\s", "", parameter.type.text if parameter.type else "")
    return text.rpartition(".")[2] + "[]" * parameter.is_rest


def _is_generic(parameter: Parameter) -> bool:
    types = (scope for scope in parameter.node.scopes() if isinstance(scope.opens, Type))
    name = _erased(parameter).rstrip("[]")
    return bool(name) and any(
        one.kind == "type_parameter" for scope in types for one in declared_in(scope, name)
    )
