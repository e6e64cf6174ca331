"""Checks the version of a stored format before reading it. docs/formats.md lists them."""

from typing import TypeVar

import msgspec

from citepack.core.errors import Diagnostic, InputError

Stored = TypeVar("Stored")


class NewerFormatError(InputError):
    def __init__(self, name: str, version: float, newest: int) -> None:
        found = str(version).removesuffix(".0")
        message = f"{name} has format {found}, and this citepack reads up to {newest}."
        super().__init__("newer_format", message, hint="Upgrade citepack.")

    def diagnostic(self, path: str, line: int = 1) -> Diagnostic:
        """This error as a diagnostic, so that one file doesn't stop others from being read."""
        return Diagnostic(self.code, "error", f"{self.message} {self.hint}", path, line)


class _Versioned(msgspec.Struct):
    version: int


def require_readable(document: object, newest: int, name: str) -> None:
    """Refuse a parsed document whose `version` is above `newest`."""
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > newest:
        raise NewerFormatError(name, version, newest)


def decode_versioned(data: bytes | str, shape: type[Stored], newest: int, name: str) -> Stored:
    """Decode JSON, checking its version first, since a newer file needn't fit `shape` at all.

    A damaged file raises msgspec's own errors, since each caller handles that differently.
    """
    version = msgspec.json.decode(data, type=_Versioned).version
    if version > newest:
        raise NewerFormatError(name, version, newest)
    return msgspec.json.decode(data, type=shape)
