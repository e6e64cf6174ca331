"""Choosing among the overloads of a function by a call's arguments."""

from citepack.index.symbols.library import element_of
from citepack.index.symbols.roles import arguments_of
from citepack.index.symbols.signatures import accepts, parameter_for, parameters_of, takes_self
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    UNKNOWN,
    Callable,
    Declared,
    Evaluator,
    Library,
    Meanings,
    Object,
    TypeVariable,
    Unknown,
    Value,
    Values,
    doubt,
    listing,
)

# How well an argument fits a parameter.
_NO, _MAYBE, _CONVERTED, _EXACT = range(4)
_OVERLOADED = doubt("it has overloads that fit as well")


class Overloads:
    def __init__(self, types: Types, evaluator: Evaluator) -> None:
        self._types = types
        self._evaluator = evaluator

    def choose(self, meanings: Meanings, call: Syntax) -> Meanings:
        """Keep the overloads that a call may mean."""
        overloads = {
            one: function
            for one in meanings
            if isinstance(one, Declared) and (function := one.declaration.function)
        }
        if not overloads or not call.table.has_overloads:
            return meanings
        rest = tuple(one for one in meanings if one not in overloads)
        left = [one for one, function in overloads.items() if accepts(function, call)]
        if not left:  # a library's base class may have the one that fits
            return rest or UNKNOWN
        if len(left) > 1 and (arguments := arguments_of(call)) is not None:
            left = self._best({one: overloads[one] for one in left}, arguments)
        is_sure = all(self._types.is_same(one.declaration, left[0].declaration) for one in left)
        return (*left, *rest) if is_sure else (*left, *rest, *_OVERLOADED)

    def _best(self, overloads: dict[Declared, Syntax], arguments: list[Syntax]) -> list[Declared]:
        if not all(
            len(arguments) <= len(parameters_of(one)) or not takes_self(one)
            for one in overloads.values()
        ):
            return list(overloads)  # the first argument may be an extension's receiver
        values = [self._evaluator.value(argument) for argument in arguments]
        variadic = {one for one, function in overloads.items() if _spreads(function, values)}
        types = {
            one: self._parameter_types(function, len(arguments), one in variadic)
            for one, function in overloads.items()
        }
        fits = {
            one: [self._fit(*pair, arguments[0]) for pair in zip(values, types[one], strict=True)]
            for one in overloads
        }
        possible = [one for one in overloads if _NO not in fits[one]]

        def beats(one: Declared, other: Declared) -> bool:
            """Whether `one` surely applies where the two differ, and is the closer."""
            differing = [n for n in range(len(arguments)) if types[one][n] != types[other][n]]
            if any(fits[one][n] == _MAYBE for n in differing):
                return False
            if (one in variadic) != (other in variadic):
                return other in variadic
            return bool(differing) and all(
                fits[one][n] > fits[other][n]
                or self._fit(types[one][n], types[other][n], arguments[0]) >= _CONVERTED
                for n in differing
            )

        best = [one for one in possible if not any(beats(other, one) for other in possible)]
        return best or possible or list(overloads)

    def _parameter_types(self, function: Syntax, count: int, spreads: bool) -> list[Values]:
        found = []
        for position in range(count):
            parameter = parameter_for(function, position)
            declared = self._evaluator.type(parameter.type) if parameter else UNKNOWN
            is_whole_list = parameter and parameter.is_rest and not spreads
            found.append(listing(declared, "array") if is_whole_list else declared)
        return found

    def _fit(self, values: Values, declared: Values, use: Syntax) -> int:
        if not values:  # null
            return _NO if _is_primitive(declared, use) else _CONVERTED
        fits = {self._fit_one(value, wanted, use) for value in values for wanted in declared}
        fit = fits.pop() if len(fits) == 1 else _MAYBE
        return _MAYBE if fit == _NO and use.table.types_vary else fit

    def _fit_one(self, value: Value, wanted: Value, use: Syntax) -> int:
        if isinstance(wanted, Library) and wanted.name == use.table.top_type != "":
            return _EXACT if value == wanted else _CONVERTED
        if isinstance(value, Unknown):
            return _MAYBE
        if isinstance(wanted, Unknown | TypeVariable):
            return _CONVERTED if use.table.is_typed else _MAYBE
        if isinstance(value, Object):
            return self._fit_object(value, wanted, use)
        basic = use.table.converts_to
        match value, wanted:
            case Library(name="array"), Library(name="array"):
                return self._fit_elements(element_of(value), element_of(wanted), use)
            case Library(name=own), Library(name=name) if own:
                if own == name:
                    return _EXACT
                if own in basic:
                    return _CONVERTED if name in basic[own] else _NO
                if name in basic:
                    return _NO
                is_heir = name in use.table.named_in_heirs and own.endswith(name)
                return _CONVERTED if is_heir else _MAYBE
            case Library(), Object():
                return _NO
            case Callable(), Library(name=name) if name in basic:
                return _NO
        return _MAYBE

    def _fit_elements(self, elements: Values, declared: Values, use: Syntax) -> int:
        """An array of numbers is never converted."""
        fit = self._fit(elements, declared, use)
        has_numbers = _is_primitive(elements, use) or _is_primitive(declared, use)
        return _NO if has_numbers and fit == _CONVERTED else fit

    def _fit_object(self, value: Object, wanted: Value, use: Syntax) -> int:
        foreign = [one for one in self._types.lineage(value) if not isinstance(one, Object)]
        if isinstance(wanted, Object):
            if self._types.inherits(value, wanted.scope):
                return _EXACT if value.scope is wanted.scope else _CONVERTED
            return _MAYBE if any(isinstance(one, Unknown) for one in foreign) else _NO
        name = wanted.name if isinstance(wanted, Library) else ""
        if any(isinstance(one, Library) and one.name == name for one in foreign):
            return _CONVERTED
        return _NO if name in use.table.converts_to else _MAYBE


def _spreads(function: Syntax, arguments: list[Values]) -> bool:
    """Whether arguments go one by one to a rest parameter, and not as a ready array."""
    parameters = parameters_of(function)
    if not any(one.is_rest for one in parameters):
        return False
    last = arguments[-1] if len(arguments) == len(parameters) else UNKNOWN
    return not all(isinstance(one, Library) and one.name == "array" for one in last)


def _is_primitive(values: Values, use: Syntax) -> bool:
    names = {one.name if isinstance(one, Library) else "" for one in values}
    return bool(names) and names <= use.table.primitives
