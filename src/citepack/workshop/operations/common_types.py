"""Request and result types that several workshop operations share."""

from msgspec import Struct


class EmptyRequest(Struct, frozen=True):
    pass


class Cleared(Struct, frozen=True):
    removed: int
