"""Validates ids, labels, scores and boxes, and reports all of a file's errors at once."""

import json
import re
from typing import Annotated

from msgspec import Meta

from citepack.core.errors import Diagnostic, InputError
from citepack.core.text import nfc, well_formed
from citepack.inspection.records import Box, ImageRecord, ImageRecords, Task

_MAX_NAMED = 200
_LONGEST_NAME = 300
_FARTHEST = 1e9
_NUMBERS = (int, float)
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")

# Valid values, which msgspec checks in bulk. `Reader` reports the cause of any that it rejects.
_Place = Annotated[float, Meta(ge=-_FARTHEST, le=_FARTHEST)]
_Size = Annotated[float, Meta(gt=0, le=_FARTHEST)]
PlainBox = tuple[_Place, _Place, _Size, _Size]
PlainScore = Annotated[float, Meta(ge=0, le=1)]


def tidy(text: str) -> str:
    """Normalize a name: strip outer spaces and zero-width characters, and apply NFC."""
    return (text if text.isascii() else _INVISIBLE.sub("", nfc(well_formed(text)))).strip()


def is_plain(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and name == tidy(name)


def shown(value: object) -> str:
    """Format a value as short JSON for an error message."""
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return "a nested list"
    text = "an object" if isinstance(value, dict) else json.dumps(value, ensure_ascii=False)
    return well_formed(text if len(text) <= 60 else f"{text[:59]}…")


class Reader:
    """Collects one file's records and mistakes. A check that fails returns None."""

    def __init__(self, name: str, *, predicted: bool) -> None:
        self.name = name
        self.predicted = predicted
        self.line: int | None = None
        self._records: dict[str, ImageRecord] = {}
        self._places: dict[str, str] = {}
        self._errors: list[Diagnostic] = []
        self._error_count = 0
        self._warnings: list[Diagnostic] = []

    def error(self, code: str, message: str) -> None:
        self._error_count += 1
        if len(self._errors) < _MAX_NAMED:
            self._errors.append(Diagnostic(code, "error", message, self.name, self.line))

    def warn(self, code: str, message: str) -> None:
        self._warnings.append(Diagnostic(code, "warning", message, self.name, self.line))

    def word(self, value: object, field: str, where: str) -> str | None:
        """Validate an id or a label. A whole number is converted to text."""
        if type(value) is str and (text := tidy(value)):
            if len(text) <= _LONGEST_NAME:
                return text
            self.error(f"bad_{field}", f"{where}: the {field} is over {_LONGEST_NAME} characters.")
        elif type(value) is bool and field == "label":
            return str(value).lower()
        elif type(value) is int or (type(value) is float and value.is_integer()):
            return str(int(value))
        elif value is None or type(value) is str:
            self.error(f"bad_{field}", f"{where} has no {field}.")
        else:
            message = f"{where}: the {field} must be text or a whole number, not {shown(value)}."
            self.error(f"bad_{field}", message)
        return None

    def score(self, value: object, where: str) -> float | None:
        if isinstance(value, _NUMBERS) and type(value) is not bool and 0 <= value <= 1:
            return float(value)
        if value is None:
            self.error("bad_score", f"{where} has no score.")
        else:
            message = f"{where}: the score must be a number from 0 to 1, not {shown(value)}."
            self.error("bad_score", message)
        return None

    def box(self, value: object, where: str, *, may_be_flat: bool = False) -> Box | None:
        if type(value) is list and len(value) == 4:
            x, y, width, height = value
            if all(type(part) in _NUMBERS and abs(part) <= _FARTHEST for part in value):
                if min(width, height) > 0 or (may_be_flat and min(width, height) == 0):
                    return (float(x), float(y), float(width), float(height))
                message = f"the box {shown(value)} needs a width and a height above 0."
                self.error("bad_box", f"{where}: {message}")
                return None
        wanted = "four numbers, [x, y, width, height]"
        if value is None:
            self.error("bad_box", f"{where} has no box: {wanted}.")
        else:
            self.error("bad_box", f"{where}: the box must be {wanted}, not {shown(value)}.")
        return None

    def add(self, record: ImageRecord, place: str) -> None:
        if first := self._places.get(record.id):
            self.error("duplicate_id", f"The id {record.id!r} is used twice: {first} and {place}.")
        else:
            self._records[record.id] = record
            self._places[record.id] = place

    def finish(self) -> ImageRecords:
        self.line = None
        task = self._task()
        if self._errors:
            first, more = self._errors[0], self._error_count - 1
            place = f"{self.name}:{first.line}" if first.line else self.name
            rest = f" {self._error_count:,} mistakes in all." if more else ""
            raise InputError(
                first.code if not more else "bad_records",
                f"{place}: {first.message}{rest}",
                diagnostics=self._errors,
            )
        return ImageRecords(self.name, task, self._records, tuple(self._warnings))

    def _task(self) -> Task | None:
        ids: dict[Task, str] = {
            "classification" if record.objects is None else "detection": record.id
            for record in self._records.values()
        }
        if len(ids) == 2:
            message = f"{ids['detection']!r} has `objects` and {ids['classification']!r} has none."
            self.error("mixed_tasks", f'{message} Write "objects": [] for a clean image.')
        return next(iter(ids), None)
