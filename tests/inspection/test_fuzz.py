"""A spoilt input is read, or refused with a message. Nothing else is raised."""

import json
from contextlib import suppress

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from citepack.core.errors import InputError
from citepack.inspection import formatting, sets
from citepack.inspection.comparison import read_payload
from citepack.inspection.evaluation import evaluate
from citepack.inspection.models import ModelInfo
from citepack.inspection.reading.sources import read_predictions, read_truth
from citepack.inspection.records import Defect, InputText, Thresholds
from tests.damage import damaged_bytes, damaged_json
from tests.inspection.samples import HERE, PERFECT, png, records

BOX = {"image_id": 1, "category_id": 7, "bbox": HERE, "score": 0.9}
FILES = [
    {"predictions": records(PERFECT)},
    [{"id": "a", "label": "defect", "score": 0.9}, {"id": 2, "label": "1", "score": 0}],
    [BOX],
    {
        "images": [{"id": 1, "file_name": "lot/a.png"}],
        "categories": [{"id": 7, "name": "particle"}],
        "annotations": [{**BOX, "iscrowd": 0}],
    },
]
TABLE = b'id;label;score\r\n"a";defect;0,9\r\n="007";ok;25%\r\n'
CASE = sets.RegressionCase(
    "a", (Defect("particle", (4.0, 4.0, 9.0, 9.0)),), (), ModelInfo("demo", "d"), False, None, png()
)
SET = sets.with_cases(sets.RegressionSet(name="kept", thresholds=Thresholds(), cases=()), [CASE])


def with_original(document):
    return st.tuples(st.just(json.dumps(document)), damaged_json(document))


@given(
    st.sampled_from(FILES).flatmap(with_original)
    | damaged_bytes(TABLE).map(lambda data: (TABLE.decode(), data.decode("latin-1")))
)
def test_truth_and_predictions(texts):
    good, spoilt = (InputText("file", text) for text in texts)
    for truth, said in ((good, spoilt), (spoilt, good)):
        with suppress(InputError):
            known = read_truth(truth)
            result = evaluate(known, read_predictions(said, known), Thresholds())
            assert all(0 <= (share or 0) <= 1 for share in (result.precision, result.recall))
            assert msgspec.json.encode([result, formatting.measures(result)])


@given(damaged_json({"dataframe_split": {"columns": ["id", "x"], "data": [["a", 1], [2, 3]]}}))
def test_a_payload_is_sent_as_it_was_typed(text):
    with suppress(InputError):
        assert read_payload(InputText("payload", text)).body == text.encode()


@given(
    damaged_bytes(sets.encode_set(SET))
    | damaged_json(json.loads(sets.encode_set(SET))).map(str.encode)
)
def test_a_set_opens_only_as_it_was_saved(data):
    with suppress(InputError):
        assert sets.open_set(data, "set.json") == SET
