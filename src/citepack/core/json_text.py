"""Parses hand-written JSON, rejecting what a lenient parser would silently drop."""

import json
import re
from collections import Counter
from typing import Any

from citepack.core.errors import Diagnostic, InputError
from citepack.core.text import unify_newlines, well_formed

_SURROGATE = r"\\u[dD][89a-fA-F]"
_HINT = "JSON takes double quotes, and no comments, trailing commas or code fences."


class _RepeatedKeyError(ValueError):
    pass


def read_json(text: str, name: str, *, strict: bool = True) -> Any:
    """Parse one value. With `strict=False`, a string may contain a raw tab or line break."""
    first, *rest = read_json_values(text, name, strict=strict)
    if rest:
        raise _not_json(name, "more follows its first value")
    return first


def read_json_values(text: str, name: str, *, strict: bool = True) -> list[Any]:
    """Parse every value in the text: one, or one a line as in JSON Lines."""
    text = well_formed(unify_newlines(text)).lstrip("\ufeff").rstrip()
    if not text:
        raise _not_json(name, "it is empty")
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=strict)
    values: list[Any] = []
    position = 0
    try:
        while position < len(text):
            while text[position].isspace():
                position += 1
            value, position = decoder.raw_decode(text, position)
            values.append(value)
        if re.search(_SURROGATE, text):  # half a pair could be neither stored nor printed
            values = json.loads(well_formed(json.dumps(values, ensure_ascii=False)))
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise _not_json(name, cause, error.lineno) from error
    except _RepeatedKeyError as error:
        raise _not_json(name, f"one object has the key {error.args[0]!r} twice") from error
    except (RecursionError, ValueError) as error:
        raise _not_json(name, "it is nested too deeply, or a number is too long") from error
    return values


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return fields


def _not_json(name: str, cause: str, line: int | None = None) -> InputError:
    found = [Diagnostic("bad_json", "error", f"{cause}.", name, line)] if line else []
    message = f"{name} is not valid JSON: {cause}."
    return InputError("bad_json", message, hint=_HINT if line else None, diagnostics=found)
