"""Encodes and decodes inspection's own JSON files, which carry a format version."""

from typing import TypeVar

import msgspec

from citepack.core.errors import InputError
from citepack.core.formats import decode_versioned

Stored = TypeVar("Stored", bound=msgspec.Struct)
_VERSION = 1


def decode_stored(data: bytes, shape: type[Stored], name: str, noun: str) -> Stored:
    try:
        return decode_versioned(data, shape, _VERSION, name)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"damaged_{noun}", f"{name} is damaged, or no {noun}: {error}.") from error


def encode_stored(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
