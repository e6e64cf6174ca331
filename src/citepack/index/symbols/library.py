"""What is known of other people's code: its containers, and what its functions return."""

from collections.abc import Iterable

from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Gives, Table
from citepack.index.symbols.values import (
    UNKNOWN,
    Callable,
    Evaluator,
    Library,
    Unknown,
    Value,
    Values,
    instances,
    listing,
    tuple_of,
    union,
)

CALLBACK = "callback"
"""The name of what a container's method takes: an element, or a function that is given them."""
_NUMBER = (Library("int"),)
_TEXT = (Library("string"),)


def element_of(container: Value) -> Values:
    """What a subscript gives."""
    if isinstance(container, Library) and container.arguments:
        parts = container.arguments
        return (union(parts) if container.name == "tuple" else parts[-1]) or UNKNOWN
    return _opaque(container)


def key_of(container: Value) -> Values:
    if isinstance(container, Library) and container.arguments:
        return container.arguments[0] if len(container.arguments) > 1 else (Library("int"),)
    return _opaque(container)


def item_of(container: Value, table: Table) -> Values:
    """What a loop yields."""
    if isinstance(container, Library) and container.name in table.entry_maps:
        return tuple_of(key_of(container), element_of(container))
    is_map = isinstance(container, Library) and container.name in table.maps
    return key_of(container) if is_map else element_of(container)


def _opaque(container: Value) -> Values:
    if container in _TEXT or isinstance(container, Unknown):
        return (container,)
    return UNKNOWN


def is_foreign(values: Iterable[Value]) -> bool:
    """Whether nothing of the project's can be in these values."""
    return all(isinstance(one, Library) and all(map(is_foreign, one.arguments)) for one in values)


def attribute_value(member: Library, table: Table) -> Values:
    """What a library's member holds when it isn't called."""
    if member.receiver is None or member.path:
        return (member,)
    if table.methods.get(member.name) == "number":
        return _NUMBER
    return (Library(),) if table.is_typed and is_foreign([member.receiver]) else UNKNOWN


class LibraryCalls:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def result(self, callee: Library, call: Syntax, arguments: list[Syntax]) -> Values:
        table, receiver = call.table, callee.receiver
        qualified = f"{receiver.name or receiver.path}.{callee.name}" if receiver else callee.name
        text = (Library(table.text_type),)
        is_function = receiver is None or bool(callee.path)
        gives = table.functions.get(qualified) or (is_function and table.functions.get(callee.name))
        if gives and arguments:
            return text if gives == "text" else self._from_arguments(gives, arguments)
        if (
            receiver
            and (gives := table.methods.get(callee.name))
            and (receiver.arguments or not table.is_typed or not receiver.path)
        ):
            if gives in ("items", "numbered"):
                items = item_of(receiver, table)
                return listing(items if gives == "items" else tuple_of(_NUMBER, items))
            return text if gives == "text" else self._from_receiver(gives, receiver, arguments)
        if table.is_typed:
            given = [
                *([receiver] if receiver else []),
                *union(map(self._evaluator.value, arguments)),
            ]
            return (Library(),) if is_foreign(given) else UNKNOWN
        is_class = callee.name[:1].isupper() and is_function
        is_plain = receiver is None and callee.name in table.converts_to
        return (Library(callee.name),) if is_class or is_plain else UNKNOWN

    def _from_receiver(self, gives: Gives, receiver: Library, arguments: list[Syntax]) -> Values:
        match gives:
            case "same":
                return (Library(receiver.name, receiver.arguments),)
            case "element":
                return element_of(receiver)
            case "number":
                return _NUMBER
            case "key":
                return key_of(receiver)
            case "keys":
                return listing(key_of(receiver))
            case "elements":
                return listing(element_of(receiver))
            case "entries":
                return listing(tuple_of(key_of(receiver), element_of(receiver)))
            case "mapped" if arguments:
                callbacks = self._evaluator.value(arguments[0])
                results = (
                    self._evaluator.returned(one) if isinstance(one, Callable) else UNKNOWN
                    for one in callbacks
                )
                return listing(union(results), receiver.name)
        return UNKNOWN

    def _from_arguments(self, gives: Gives, arguments: list[Syntax]) -> Values:
        value, table = self._evaluator.value, arguments[0].table

        def items(argument: Syntax) -> Values:
            return union(item_of(one, table) for one in value(argument))

        match gives:
            case "argument":
                return value(arguments[0])
            case "instance":
                first = value(arguments[0])
                return instances(first) if first != UNKNOWN else self._evaluator.type(arguments[0])
            case "item":
                return items(arguments[0])
            case "items":
                return listing(items(arguments[0]))
            case "elements":
                return listing(union(map(element_of, value(arguments[0]))))
            case "listed":
                return listing(union(map(value, arguments)))
            case "numbered":
                return listing(tuple_of((Library("int"),), items(arguments[0])))
            case "zipped":
                return listing(tuple_of(*map(items, arguments)))
        return UNKNOWN
