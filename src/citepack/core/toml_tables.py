"""Reading a TOML file into Structs, so that each mistake is reported with its line."""

import re
import tomllib
import typing
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeVar

import msgspec

from citepack.core.errors import Diagnostic, InputError
from citepack.core.formats import require_readable
from citepack.core.text import decode, split_lines

SETTINGS_FORMAT = 1
Table = TypeVar("Table", bound=msgspec.Struct)
Keys = tuple[str, ...]
_LOOKALIKES = "[\u00a0\u200b\u2018\u2019\u201c\u201d\u202f\u3000]"  # pasted from a web page


class SettingsError(NamedTuple):
    keys: tuple[str, ...]
    message: str
    value: str = ""
    """The item at fault, when the key holds a list."""


def read_tables(
    data: bytes, name: str, shape: type[Table], check: Callable[[Table], Iterable[SettingsError]]
) -> Table:
    """Parse `data` into `shape`, and validate it with `check`. Errors name the file as `name`."""
    decoded = decode(data)
    if decoded is None:
        raise InputError("bad_settings", f"{name} is not a text file.")
    lines = split_lines(decoded.text)
    try:
        document = tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:  # a very long number is a plain ValueError
        message, line = explain_toml_error(error, len(lines))
        if pasted := re.search(_LOOKALIKES, "".join(lines[line - 1 : line])):
            message += f". The line holds a {unicodedata.name(pasted[0]).lower()}"
        raise _error(name, [(line, f"{message}.")]) from error
    require_readable(document, SETTINGS_FORMAT, name)
    try:
        tables = msgspec.convert(document, shape)
    except msgspec.ValidationError as error:
        mistakes = list(_type_errors(document, shape, ())) or [SettingsError((), f"{error}.")]
    else:
        mistakes = list(check(tables))
        if not mistakes:
            return tables
    starts = _key_lines("\n".join([*lines, ""]))
    raise _error(name, sorted((_line(lines, starts, one), one.message) for one in mistakes[:20]))


def explain_toml_error(error: Exception, last_line: int) -> tuple[str, int]:
    place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", str(error))
    message = str(error)[: place.start()] if place else str(error)
    return message, int(place[1]) if place and place[1] else max(last_line, 1)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    known = sorted(known)
    if close := get_close_matches(word.lower(), known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(known)}."


def _error(name: str, found: list[tuple[int, str]]) -> InputError:
    line, message = found[0]
    more = f" {len(found)} mistakes in all:" if len(found) > 1 else ""
    return InputError(
        "bad_settings",
        f"{name}:{line}: {message}{more}",
        diagnostics=[Diagnostic("bad_settings", "error", text, name, at) for at, text in found],
    )


def _type_errors(value: object, shape: Any, keys: tuple[str, ...]) -> Iterator[SettingsError]:
    """Find every type error. msgspec stops at the first, and doesn't name a dictionary's key."""
    if isinstance(value, dict) and typing.get_origin(shape) is dict:
        for key, item in value.items():
            yield from _type_errors(item, typing.get_args(shape)[1], (*keys, key))
    elif isinstance(value, dict) and isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        fields = {field.encode_name: field.type for field in msgspec.structs.fields(shape)}
        for key, item in value.items():
            if key in fields:
                yield from _type_errors(item, fields[key], (*keys, key))
            else:
                message = f"`{'.'.join((*keys, key))}` is not a setting."
                yield SettingsError((*keys, key), f"{message} {did_you_mean(key, fields)}")
    else:
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            listed = shape == tuple[str, ...]
            wanted = 'must be a list of strings, as ["a", "b"]' if listed else f"is wrong: {error}"
            yield SettingsError(
                keys, f"`{'.'.join(keys)}` {wanted.replace('`object`', 'a table')}."
            )


def _line(lines: list[str], starts: dict[Keys, int], mistake: SettingsError) -> int:
    first = starts.get(mistake.keys, 0)
    quoted = (f'"{mistake.value}"', f"'{mistake.value}'") if mistake.value else ()
    with_value = (n for n in range(first, len(lines)) if any(form in lines[n] for form in quoted))
    return next(with_value, first) + 1


def _key_lines(text: str) -> dict[Keys, int]:
    """Where each key is first set, counted from 0. tomllib keeps no positions."""
    import tree_sitter_toml  # slow to load, and needed only to report an error
    from tree_sitter import Language, Node, Parser

    starts: dict[Keys, int] = {}

    def visit(node: Node, keys: Keys) -> None:
        if node.type in ("table", "table_array_element", "pair"):
            nested = tomllib.loads(f"[{(node.named_children[0].text or b'').decode()}]")
            while nested:  # one level for each part of a dotted key
                key, nested = nested.popitem()
                keys = (*keys, key)
                starts.setdefault(keys, node.start_point.row)
        for child in node.named_children:
            if child.type != "array" and not child.is_error:
                visit(child, keys)

    visit(Parser(Language(tree_sitter_toml.language())).parse(text.encode()).root_node, ())
    return starts
