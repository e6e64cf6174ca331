"""The schemas of a model's replies, and parsing a reply from its text."""

import json
import re
from collections.abc import Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from citepack.changes.edits import JsonEdit
from citepack.core.errors import Diagnostic
from citepack.core.text import well_formed

Shape = TypeVar("Shape")


class Judged(Struct, Generic[Shape], frozen=True):
    """A checked reply. With `faults` the model is asked again; `value` is the best so far."""

    value: Shape | None
    faults: Sequence[Diagnostic] = ()


class WikiUpdateHint(Struct, frozen=True):
    needs_update: bool = False
    reason: str = ""


class AnswerReply(Struct, frozen=True):
    answer: str


class ChangeReply(Struct, frozen=True):
    answer: str = ""
    summary: str = ""
    edits: list[JsonEdit] = []
    evidence: list[str] = []
    wiki: WikiUpdateHint = WikiUpdateHint()


class PageEdit(Struct, frozen=True):
    old: str
    new: str


class PageReply(Struct, frozen=True):
    summary: str
    edits: list[PageEdit]


class SummaryReply(Struct, frozen=True):
    summary: str
    evidence: list[str]


class TermsReply(Struct, frozen=True):
    terms: list[str]


def fault(code: str, message: str, path: str | None = None) -> Diagnostic:
    return Diagnostic(code, "error", message, path)


def without_thoughts(text: str) -> str:
    return re.sub(r"(?s)^\s*<think>.*?</think>", "", text).strip()


def read_reply(text: str, shape: type[Shape]) -> Judged[Shape]:
    """Parse a reply's JSON, ignoring text or a fence around it. Broken JSON is never repaired."""
    text = without_thoughts(text)
    start = re.search(r'(?m)^[ \t]*(?=\{|\[\s*["{\]])|(?=\{\s*")', text)
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start.end() if start else 0)
        if re.search(r'(?m)^[ \t]*\{\s*"', text[end:]):
            raise ValueError("there is more than one object")
        # Through text again, to replace any half of a surrogate pair that it spelt out.
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
        return Judged(msgspec.convert(_without_nulls(value, shape), shape))
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        message = f"The reply must be one JSON value that matches the schema: {error}."
        return Judged(None, [fault("malformed_reply", message)])


def _without_nulls(value: object, shape: object) -> object:
    """Drop null optional fields, which models write when they mean to leave one out."""
    if not (isinstance(value, dict) and isinstance(shape, type) and issubclass(shape, Struct)):
        return value
    optional = {field.encode_name for field in msgspec.structs.fields(shape) if not field.required}
    return {key: item for key, item in value.items() if item is not None or key not in optional}
