"""Small images, records and sets."""

import io
import json
import struct
import zlib

from PIL import Image, ImageDraw

from citepack.inspection.lots import Upload
from citepack.inspection.operations.lots import InspectLot, inspect_lot
from citepack.inspection.operations.sets import AddCases, add_cases
from citepack.inspection.records import InputText, Thresholds

HERE, THERE, ELSEWHERE = [4, 4, 10, 10], [30, 30, 12, 8], [50, 5, 6, 6]


def real(box, label="particle"):
    return {"label": label, "box": box}


def found(box, score=0.9, label="particle"):
    return {"label": label, "box": box, "score": score}


def source(value, name="input.json"):
    return InputText(name, json.dumps(value))


def classes(labels):
    return source([{"id": str(n), "label": label} for n, label in enumerate(labels.split())])


def records(objects_by_id):
    return [{"id": name, "objects": objects} for name, objects in objects_by_id.items()]


def png(*boxes, side=64):
    """A light image with a dark block at each box."""
    image, file = Image.new("L", (side, side), 200), io.BytesIO()
    for x, y, width, height in boxes:
        ImageDraw.Draw(image).rectangle((x, y, x + width - 1, y + height - 1), fill=20)
    image.save(file, "PNG")
    return file.getvalue()


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def header(width, height):
    return chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))


def with_chunks(data, *chunks):
    """A PNG with more chunks after its header."""
    return data[:33] + b"".join(chunks) + data[33:]


TRUTH = {"missed": [real(HERE)], "invented": [], "right": [real(THERE)]}
BASELINE = {"missed": [], "invented": [found(ELSEWHERE)], "right": [found(THERE)]}
PERFECT = {"missed": [found(HERE)], "invented": [], "right": [found(THERE)]}


def own_lot(project, truth=TRUTH, baseline=BASELINE, images=None, **thresholds):
    images = images or {name: png(*(one["box"] for one in truth[name])) for name in truth}
    request = InspectLot(
        thresholds=Thresholds(**thresholds),
        images=tuple(Upload(f"{name}.png", data) for name, data in images.items()),
        truth=source(records(truth), "truth.json") if truth else None,
        predictions=source(records(baseline), "baseline.json"),
    )
    return inspect_lot(project, request)


def saved_set(project, name="kept", **lot):
    return add_cases(project, AddCases(name, all_failures=True, lot=own_lot(project, **lot).id))
