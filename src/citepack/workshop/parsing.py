"""Parses and validates the JSON, names and counts that users give the workshop."""

import re
from typing import TypeVar

import msgspec

from citepack.core.errors import InputError, LimitError
from citepack.core.formats import require_readable
from citepack.core.json_text import read_json

Shape = TypeVar("Shape")

FORMAT = 1
MAX_FORM_BYTES = 256 * 1024
_NAME = r"\w[\w-]{0,63}"


def shaped(value: object, shape: type[Shape], source: str, hint: str | None = None) -> Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise InputError("bad_form", f"{source} has a mistake: {error}.", hint=hint) from error


def read_versioned(text: str, shape: type[Shape], source: str, hint: str | None = None) -> Shape:
    value = read_json(text, source, strict=False)
    require_readable(value, FORMAT, source)
    return shaped(value, shape, source, hint)


def pretty(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def checked_name(name: str, noun: str) -> str:
    """Validate a name that will be used as a file name."""
    if not re.fullmatch(_NAME, name):
        raise InputError(
            "bad_name",
            f"{name!r} can't be the name of a {noun}.",
            hint="Use up to 64 letters, digits, `-` and `_`.",
        )
    return name


def require_count(count: int, most: int, what: str) -> None:
    if not 1 <= count <= most:
        kind, code = (LimitError, "over_limit") if count else (InputError, "nothing_given")
        raise kind(code, f"Give from 1 to {most} {what}, not {count:,}.")
