"""Reads citepack's own JSON form: records with an `id`, and a `label` or `objects`."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct, ValidationError, convert

from citepack.inspection.reading.validation import PlainBox, PlainScore, Reader, is_plain, shown
from citepack.inspection.records import Defect, Defects, ImageRecord


class _PlainObject(Struct, forbid_unknown_fields=True, gc=False):
    label: str
    box: PlainBox
    score: PlainScore | None = None


def read_rows(reader: Reader, rows: Sequence[object]) -> None:
    scored = reader.predicted and any(isinstance(row, dict) and "score" in row for row in rows)
    for number, row in enumerate(rows, 1):
        place = f"record {number}"
        if not isinstance(row, dict):
            reader.error(
                "bad_record", f"Record {number} is {shown(row)}, not an object with an id."
            )
            continue
        name = reader.word(row.get("id"), "id", f"Record {number}")
        where = repr(name) if name else f"Record {number}"
        if "objects" in row:
            record = ImageRecord(name or "", objects=read_objects(reader, row["objects"], where))
        elif "box" in row or "bbox" in row:
            reader.error("bad_record", f"{where}: a box belongs in a list named `objects`.")
            continue
        elif "label" in row:
            label = reader.word(row["label"], "label", where)
            score = reader.score(row.get("score"), where) if scored else None
            record = ImageRecord(name or "", label, score)
        else:
            reader.error("bad_record", f"{where} has neither `label` nor `objects`.")
            continue
        if name:
            reader.add(record, place)


def read_objects(reader: Reader, objects: object, owner: str) -> Defects:
    if not isinstance(objects, list):
        reader.error("bad_record", f"{owner}: `objects` must be a list, not {shown(objects)}.")
        return ()
    with suppress(ValidationError, UnicodeError):
        plain = convert(objects, list[_PlainObject])
        scored = {one.score is not None for one in plain}
        if scored <= {reader.predicted} and all(map(is_plain, {one.label for one in plain})):
            return tuple([Defect(one.label, one.box, one.score) for one in plain])
    defects = []
    for number, item in enumerate(objects, 1):
        where = f"{owner}, object {number}"
        if not isinstance(item, dict):
            reader.error("bad_record", f"{where} is {shown(item)}; it needs a label and a box.")
            continue
        label = reader.word(item.get("label"), "label", where)
        box = reader.box(item.get("box"), where)
        score = reader.score(item.get("score"), where) if reader.predicted else None
        if label and box:
            crowd = item.get("crowd") is True and not reader.predicted
            defects.append(Defect(label, box, score, crowd))
    return tuple(defects)
