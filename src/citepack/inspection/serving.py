"""Calls a detector behind MLflow's `/invocations`, and validates its reply."""

import base64

import msgspec

from citepack.core.json_text import read_json
from citepack.core.user_settings import Endpoint
from citepack.inspection.demo import DEMOS
from citepack.inspection.endpoints import Destination, parse_endpoint
from citepack.inspection.lots import check_count
from citepack.inspection.models import Detector, ModelError, ModelInfo, Watch
from citepack.inspection.reading.native import read_objects
from citepack.inspection.reading.sources import rows_of
from citepack.inspection.reading.validation import Reader, shown
from citepack.inspection.records import Defects
from citepack.inspection.transport import post

_REPLY = "The reply"


class ServedDetector:
    def __init__(self, endpoint: Endpoint, watch: Watch) -> None:
        self._destination = Destination(endpoint)
        self._watch = watch

    @property
    def info(self) -> ModelInfo:
        return self._destination.info

    def detect(self, name: str, png: bytes) -> Defects:
        body = request_body(self._destination.endpoint, name, png)
        return _objects(post(self._destination, body, self._watch).text, name)


def request_body(endpoint: Endpoint, name: str, png: bytes) -> bytes:
    """Encode the request with the id and the image, and nothing else about the case."""
    row = {"id": name, endpoint.image_field: base64.b64encode(png).decode()}
    shapes = {
        "dataframe_records": [row],
        "dataframe_split": {"columns": list(row), "data": [list(row.values())]},
        "inputs": {field: [value] for field, value in row.items()},
        "inputs_records": [row],  # all that MLflow takes for a `predict` with type hints
        "instances": [row],
    }
    key = "inputs" if endpoint.envelope == "inputs_records" else endpoint.envelope
    return msgspec.json.encode({key: shapes[endpoint.envelope]})


def _objects(text: str, name: str) -> Defects:
    rows = rows_of(read_json(text, _REPLY), _REPLY, True)
    if len(rows) != 1:
        raise ModelError("bad_reply", f"The reply has {len(rows)} predictions for one image.")
    (row,) = rows
    if not isinstance(row, dict) or "objects" not in row:
        raise ModelError("bad_reply", "The reply's prediction has no `objects`.")
    reader = Reader(_REPLY, predicted=True)
    if "id" in row and reader.word(row["id"], "id", "The prediction") != name:
        raise ModelError("bad_reply", f"The reply is about {shown(row['id'])}, not {shown(name)}.")
    defects = read_objects(reader, row["objects"], repr(name))
    reader.finish()
    check_count(defects, name)
    return defects


def choose_detector(model: Endpoint | str, watch: Watch) -> Detector:
    """Make a detector from an endpoint, or from a demo's name, a URL, JSON or a saved name."""
    if isinstance(model, str) and model in DEMOS:
        return DEMOS[model]
    return ServedDetector(parse_endpoint(model), watch)
