"""Reads classification records from CSV, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from msgspec import Struct

from citepack.core.errors import InputError
from citepack.core.text import unify_newlines
from citepack.inspection.reading.validation import Reader, tidy
from citepack.inspection.records import ImageRecord

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50  # rows
# The first name present wins, so one sheet can hold both the truth and the predictions.
_IDS = ("id", "dieid", "imageid", "die", "image", "filename", "file")
_TRUE_LABELS = ("truth", "truelabel", "groundtruth", "actual", "label", "class")
_PREDICTED_LABELS = ("prediction", "predictedlabel", "predicted", "pred", "label", "class")
_SCORES = ("score", "confidence")
_BOX_COLUMNS = {"box", "bbox", "xmin", "x1"}
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,3})?)\s*(%?)")
_NO_VALUE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)|N/A|NA|NaN|nan|NULL|null|-")

Row = tuple[int, list[str]]


class _Header(Struct, frozen=True):
    delimiter: str
    line: int
    names: list[str]
    id: int
    label: int
    score: int | None
    percent: bool


def read_table(reader: Reader, text: str) -> None:
    text = unify_newlines(text).lstrip("\ufeff")
    header = _find_header(reader, text)
    try:
        for reader.line, cells in _rows(text, header.delimiter, strict=True):
            if reader.line > header.line and list(map(_key, cells)) != header.names:
                _read_row(reader, header, cells)
    except csv.Error as error:
        reader.line = (reader.line or 0) + 1
        reader.error("bad_csv", f"The quotes from this line on don't pair up ({error}).")


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    """Yield each non-empty row with its line number, without trailing empty cells."""
    if strict:  # padding after a closing quote is harmless, and the strict parser refuses it
        text = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    for raw in rows:
        cells = [_cell(cell) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells
        line = rows.line_num + 1


def _cell(text: str) -> str:
    """Unwrap ="007" and '007, which spreadsheets write to keep a cell as text."""
    text = tidy(text)
    guarded = re.fullmatch(r"""="(.*)"|'([-+=@\d][^']*)""", text)
    return (guarded[1] or guarded[2] or "") if guarded else text


def _key(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _find_header(reader: Reader, text: str) -> _Header:
    """Find the header row, which may follow a title, by trying each delimiter."""
    labels = _PREDICTED_LABELS if reader.predicted else _TRUE_LABELS
    for delimiter in _DELIMITERS:
        try:
            for line, cells in islice(_rows(text, delimiter), _HEADER_WITHIN):
                names = list(map(_key, cells))
                if set(names) & set(_IDS) and set(names) & set(labels):
                    reader.line = line
                    return _header(reader, delimiter, (line, cells), labels)
        except csv.Error:
            continue
    raise InputError(
        "no_header",
        f"{reader.name} is neither JSON nor a table whose header names `id` and `label`.",
        hint="Start a CSV file with the row id,label" + (",score." if reader.predicted else "."),
    )


def _header(reader: Reader, delimiter: str, row: Row, labels: tuple[str, ...]) -> _Header:
    line, cells = row
    names = list(map(_key, cells))

    def column(wanted: tuple[str, ...]) -> int | None:
        name = next((name for name in wanted if name in names), None)
        if name and names.count(name) > 1:
            reader.error("bad_csv", f"Two columns are named {name!r}; keep one.")
        return names.index(name) if name else None

    if _BOX_COLUMNS & set(names) or {"x", "y", "width", "height"} <= set(names):
        message = f"{reader.name} has columns for boxes, and CSV is read for classification only."
        raise InputError("bad_csv", message, hint="Give detections as JSON, in our form or COCO's.")
    score = column(_SCORES) if reader.predicted else None
    percent = score is not None and "%" in cells[score]
    return _Header(delimiter, line, names, column(_IDS) or 0, column(labels) or 0, score, percent)


def _read_row(reader: Reader, header: _Header, cells: list[str]) -> None:
    if len(cells) == 1 and cells[0].startswith("#"):
        return
    if len(cells) > len(header.names):
        counts = f"{len(cells)} cells and the header has {len(header.names)}"
        reader.error("bad_csv", f"The row has {counts}. Quote any value that holds a delimiter.")
        return
    cells += [""] * (len(header.names) - len(cells))
    name = reader.word(cells[header.id], "id", "The row")
    where = repr(name) if name else "The row"
    if _NO_VALUE.fullmatch(cells[header.label]):
        reader.error("bad_label", f"{where} has {cells[header.label]} in place of a label.")
    label = reader.word(_label(cells[header.label]), "label", where)
    score = None
    if header.score is not None:
        score = reader.score(_number(cells[header.score], percent=header.percent), where)
    if name:
        reader.add(ImageRecord(name, label, score), f"line {reader.line}")


def _label(cell: str) -> str:
    """Undo what saving does to the labels 1 and true: 1.0 and TRUE."""
    if cell.lower() in ("true", "false"):
        return cell.lower()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)


def _number(cell: str, *, percent: bool) -> float | str | None:
    """Parse a score. It is at most 1, so a comma can only be the decimal mark."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell))
    if not match:
        return cell or None
    value = Decimal(match[1].replace(",", "."))
    return float(value / 100 if match[2] or percent else value)
