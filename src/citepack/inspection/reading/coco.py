"""Reads COCO JSON: a data set (`images`, `annotations`, `categories`) or a list of results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

from citepack.inspection.reading.validation import PlainBox, PlainScore, Reader, shown, tidy
from citepack.inspection.records import Defect, ImageRecord, ImageRecords


class _PlainTruth(Struct, gc=False):
    image_id: int
    category_id: int
    bbox: PlainBox
    iscrowd: Literal[0, 1] = 0


class _PlainResult(Struct, gc=False):
    image_id: int
    category_id: int
    bbox: PlainBox
    score: PlainScore


def is_dataset(document: object) -> bool:
    return isinstance(document, dict) and ("annotations" in document or "images" in document)


def is_results(rows: Sequence[object]) -> bool:
    return bool(rows) and isinstance(rows[0], dict) and {"image_id", "bbox"} <= rows[0].keys()


def read_dataset(
    reader: Reader, document: Mapping[str, object], truth: ImageRecords | None
) -> ImageRecords:
    categories = _categories(reader, document) or (truth.categories if truth else {})
    found = _annotations(reader, _list(reader, document, "annotations"), categories)
    if "images" not in document:
        return _sparse(reader, found, truth, categories)
    file_names, listed = {}, set()
    for place, image in _entries(reader, document, "images"):
        if name := reader.word(image.get("id"), "id", place):
            reader.add(ImageRecord(name, objects=tuple(found.get(name, ()))), place)
            listed.add(name)
            if isinstance(file_name := image.get("file_name"), str):
                file_names[name] = tidy(file_name)
    for name in (name for name in found if name not in listed):
        reader.error("unknown_image", f"Annotations name the image {name!r}, which isn't listed.")
    return replace(reader.finish(), file_names=file_names, categories=categories)


def read_results(
    reader: Reader, rows: Sequence[object], truth: ImageRecords | None
) -> ImageRecords:
    categories = truth.categories if truth else {}
    return _sparse(reader, _annotations(reader, rows, categories), truth, categories)


def _sparse(
    reader: Reader,
    found: dict[str, list[Defect]],
    truth: ImageRecords | None,
    categories: dict[str, str],
) -> ImageRecords:
    """Build records from COCO results, in which an omitted image means no detections."""
    for name in dict.fromkeys([*(truth.by_id if truth else ()), *found]):
        reader.add(ImageRecord(name, objects=tuple(found.get(name, ()))), name)
    return replace(reader.finish(), categories=categories)


def _list(reader: Reader, document: Mapping[str, object], key: str) -> Sequence[object]:
    if isinstance(entries := document.get(key), list):
        return entries
    reader.error("bad_coco", f"COCO JSON needs a list named `{key}`.")
    return ()


def _entries(
    reader: Reader, document: Mapping[str, object], key: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    for index, entry in enumerate(_list(reader, document, key)):
        if isinstance(entry, dict):
            yield f"{key}[{index}]", entry
        else:
            reader.error("bad_coco", f"{key}[{index}] is {shown(entry)}, not an object.")


def _categories(reader: Reader, document: Mapping[str, object]) -> dict[str, str]:
    names: dict[str, str] = {}
    if "categories" not in document:
        return names
    for place, entry in _entries(reader, document, "categories"):
        key = reader.word(entry.get("id"), "id", place)
        name = reader.word(entry.get("name", key), "label", place)
        if key in names:
            reader.error("duplicate_id", f"{place} repeats the category id {key}.")
        elif key and name:
            # Two categories may share a name, and COCO still keeps them apart.
            names[key] = f"{name} ({key})" if name in names.values() else name
    return names


def _annotations(
    reader: Reader, rows: Sequence[object], categories: Mapping[str, str]
) -> dict[str, list[Defect]]:
    try:
        return _in_bulk(rows, categories, predicted=reader.predicted)
    except (ValidationError, UnicodeError, KeyError):
        return _one_by_one(reader, rows, categories)


def _in_bulk(
    rows: Sequence[object], categories: Mapping[str, str], *, predicted: bool
) -> dict[str, list[Defect]]:
    found: dict[str, list[Defect]] = {}
    if predicted:
        for output in convert(rows, list[_PlainResult]):
            defect = Defect(categories[str(output.category_id)], output.bbox, output.score)
            found.setdefault(str(output.image_id), []).append(defect)
    else:
        for real in convert(rows, list[_PlainTruth]):
            defect = Defect(categories[str(real.category_id)], real.bbox, None, real.iscrowd == 1)
            found.setdefault(str(real.image_id), []).append(defect)
    return found


def _one_by_one(
    reader: Reader, rows: Sequence[object], categories: Mapping[str, str]
) -> dict[str, list[Defect]]:
    found: dict[str, list[Defect]] = {}
    for number, row in enumerate(rows, 1):
        where = f"Annotation {number}"
        if not isinstance(row, dict):
            reader.error("bad_coco", f"{where} is {shown(row)}, not an object.")
            continue
        image = reader.word(row.get("image_id"), "id", where)
        where = f"{where} (image {image})"
        category = reader.word(row.get("category_id"), "label", where)
        if category and categories and category not in categories:
            reader.error("bad_label", f"{where}: no category has the id {category}.")
        box = reader.box(row.get("bbox"), where, may_be_flat=True)
        score = reader.score(row.get("score"), where) if reader.predicted else None
        crowd = row.get("iscrowd") or 0
        if crowd not in (0, 1):
            reader.error("bad_coco", f"{where}: iscrowd must be 0 or 1, not {shown(crowd)}.")
        if image and category and box:
            label = categories.get(category, category)
            defect = Defect(label, box, score, crowd == 1 and not reader.predicted)
            found.setdefault(image, []).append(defect)
    return found
