"""The request and the result that operations of several parts have in common."""

from msgspec import Struct


class EmptyRequest(Struct, frozen=True):
    pass


class Cleared(Struct, frozen=True):
    removed: int
