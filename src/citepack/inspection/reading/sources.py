"""Detects a truth or prediction file's format, reads it, and aligns its ids."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from citepack.core.errors import InputError
from citepack.core.json_text import read_json, read_json_values
from citepack.inspection.reading import coco
from citepack.inspection.reading.native import read_objects, read_rows
from citepack.inspection.reading.table import read_table
from citepack.inspection.reading.validation import Reader
from citepack.inspection.records import Defects, ImageRecords, InputText

_JSON_START = re.compile(r"\ufeff?\s*(\{|\[\s*([\[\]{\"\d/-]|$)|/[/*])")


def read_truth(source: InputText) -> ImageRecords:
    truth = _read(source, None, predicted=False)
    if not truth.by_id:
        raise InputError("no_records", f"{source.name} holds no records.")
    return truth


def read_predictions(source: InputText, truth: ImageRecords | None = None) -> ImageRecords:
    """Read predictions, using the ids and COCO category names of `truth`."""
    predictions = _read(source, truth, predicted=True)
    if truth is None:
        return predictions
    return renamed(predictions, {name: truth.file_names.get(name) for name in truth.by_id})


def read_edited_truth(source: InputText) -> Defects:
    """Read one image's objects, from a list or from a record with `objects`."""
    document = read_json(source.text, source.name)
    if isinstance(document, dict) and "objects" in document:
        document = document["objects"]
    reader = Reader(source.name, predicted=False)
    defects = read_objects(reader, document, "The truth")
    reader.finish()
    return defects


def _read(source: InputText, truth: ImageRecords | None, *, predicted: bool) -> ImageRecords:
    if not source.text.strip("\ufeff \t\r\n"):
        raise InputError("no_records", f"{source.name} is empty.")
    reader = Reader(source.name, predicted=predicted)
    if not _JSON_START.match(source.text) and not source.name.lower().endswith(".json"):
        read_table(reader, source.text)
        return reader.finish()
    documents = read_json_values(source.text, source.name)
    if len(documents) == 1 and isinstance(documents[0], dict) and coco.is_dataset(documents[0]):
        return coco.read_dataset(reader, documents[0], truth)
    match documents:
        case [{"model": {"kind": "demo"}}]:
            reader.warn("demo", "These predictions come from a demo detector, not a real model.")
    rows = [row for document in documents for row in rows_of(document, source.name, predicted)]
    if coco.is_results(rows) or (not rows and truth and truth.categories):
        return coco.read_results(reader, rows, truth)
    read_rows(reader, rows)
    return reader.finish()


def rows_of(document: object, name: str, predicted: bool) -> Sequence[object]:
    """Extract the records from a list, an envelope such as MLflow's, or a single record."""
    envelopes = ("predictions",) if predicted else ("truth", "predictions")
    if isinstance(document, dict):
        document = next((document[key] for key in envelopes if key in document), document)
    if isinstance(document, list):
        return document
    if isinstance(document, dict) and document.keys() & {"id", "image_id", "objects"}:
        return [document]
    wanted = f'a list of records, or {{"{envelopes[0]}": [...]}}'
    raise InputError("bad_records", f"{name} must hold {wanted}.")


def renamed(records: ImageRecords, targets: Mapping[str, str | None]) -> ImageRecords:
    """Key `records` by the ids of `targets`, which maps each to its file name where known.

    Two COCO files may number the same images differently, so a file name outranks an id.
    """
    spelt = [
        (spelling, target)
        for target, file_name in targets.items()
        for spelling in _spellings(file_name or target)
    ]
    uses = Counter(spelling for spelling, _ in spelt)
    known = {spelling: target for spelling, target in spelt if uses[spelling] == 1}
    by_id = {}
    for name, record in records.by_id.items():
        if file_name := records.file_names.get(name):
            target = next((known[form] for form in _spellings(file_name) if form in known), None)
            new = target or (file_name if targets.get(name) else name)
        else:
            new = name if name in targets else known.get(name, name)
        if new in by_id:
            raise InputError("duplicate_id", f"{records.name}: two records stand for {new!r}.")
        by_id[new] = record if new == name else replace(record, id=new)
    return replace(records, by_id=by_id)


def _spellings(file_name: str) -> list[str]:
    """List the names that may refer to an image: its path, file name and stem."""
    path = PurePosixPath(file_name.replace("\\", "/"))
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"):
        return [file_name]
    return list(dict.fromkeys((file_name, path.name, path.stem)))
