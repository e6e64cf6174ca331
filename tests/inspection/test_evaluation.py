import json

import pytest

from citepack.core.errors import InputError
from citepack.inspection.operations.scoring import EvaluateRequest, evaluate
from citepack.inspection.records import InputText, Thresholds
from tests.inspection.samples import HERE, THERE, found, real, records, source


@pytest.fixture
def run(project):
    def run(truth, predictions, positive=None, **thresholds):
        truth, predictions = (
            given if given is None or isinstance(given, InputText) else source(given)
            for given in (truth, predictions)
        )
        request = EvaluateRequest(predictions, truth, Thresholds(**thresholds), positive)
        return evaluate(project, request)

    return run


def counts(result):
    return result.tp, result.fp, result.fn


def codes(result):
    return [one.code for one in result.diagnostics]


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ([found([4, 4, 10, 5], 0.5)], (1, 0, 0)),  # both exactly at their thresholds
        ([found([4, 4, 10, 4.99])], (0, 1, 1)),
        ([found(HERE, 0.49)], (0, 0, 1)),
        ([found(HERE, label="scratch")], (0, 1, 1)),
        ([found(HERE), found(HERE, 0.8)], (1, 1, 0)),
    ],
)
def test_matching(run, predicted, expected):
    assert counts(run(records({"a": [real(HERE)]}), records({"a": predicted}))) == expected


def test_the_best_score_chooses_first_even_if_that_strands_another(run):
    truth = records({"a": [real([0, 0, 10, 10]), real([4, 0, 10, 10])]})
    either, only_left = [1, 0, 10, 10], [-1, 0, 10, 10]
    assert counts(run(truth, records({"a": [found(only_left, 0.6), found(either)]}))) == (1, 1, 1)
    assert counts(run(truth, records({"a": [found(only_left), found(either, 0.6)]}))) == (2, 0, 0)


def test_missing_and_unknown_ids_are_named_and_never_count_as_right(run):
    truth = [{"id": "007", "label": "ok"}, {"id": "b", "label": "defect"}]
    result = run(truth, [{"id": 7, "label": "defect", "score": 1}])
    assert (result.missing_predictions, result.unknown_ids) == (("007", "b"), ("7",))
    assert (*counts(result), result.tn, result.accuracy) == (0, 0, 1, 0, 0)
    assert codes(result) == ["missing_prediction", "unknown_id", "similar_ids"]


def test_with_no_truth_there_is_no_accuracy(run):
    result = run(None, {"predictions": records({"a": [found(HERE), found(THERE, 0.1)]})})
    assert {*counts(result), result.precision, result.recall, result.accuracy} == {None}
    assert result.predicted == {"particle": 1}


def test_every_mistake_is_named_at_once(run):
    rows = records({"a": [found(HERE, 1.5)], "b": [found([1, 2, 3])], "c": [found([1, 2, 0, 4])]})
    rows += records({"a": [], "d": [found(HERE, float("nan"))], "e": [real(HERE)]})
    rows += records({"f": [found(HERE, True)], "g": [found([1, 2, "3", 4])]})
    with pytest.raises(InputError) as raised:
        run(None, rows)
    named = [(one.code, one.message.split("'")[1]) for one in raised.value.diagnostics]
    assert named == [
        *[("bad_score", "a"), ("bad_box", "b"), ("bad_box", "c"), ("duplicate_id", "a")],
        *[("bad_score", "d"), ("bad_score", "e"), ("bad_score", "f"), ("bad_box", "g")],
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("[]", "no records"),
        ('[{"id": "a", "label": "ok"},\n}', "line 2"),
        ('[{"id": "a", "label": "ok", "label": "defect"}]', "'label' twice"),
        ("[" * 100_000, "nested too deeply"),
        ('{"rows": []}', "list of records"),
        ("[[0.1, 0.9]]", "not an object with an id"),
        ('[{"id": "a", "label": "ok"}, {"id": "b", "objects": []}]', "'b' has `objects`"),
        ('[{"id": "a", "label": "ok", "box": [1, 2, 3, 4]}]', "belongs in a list"),
        ('[{"id": "a", "label": "ok", "score": 1}, {"id": "b", "label": "ok"}]', "no score"),
        (r'[{"id": "a", "objects": [{"label": "x", "box": ["\ud800"]}]}]', "four numbers"),
        (r'[{"id": "a", "objects": [{"\ud800": 1}]}]', "has no label"),
        (r'[{"image_id": 1, "bbox": 1, "\ud800": 1}]', "has no label"),
        ('[{"id": "a", "objects": [{"label": "x", "box": [1e999, 0, 1, 1]}]}]', "four numbers"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_names_its_cause(run, text, words):
    with pytest.raises(InputError, match=words):
        run(None, InputText("said.json", text))


@pytest.mark.parametrize("bad", [{"iou": 0}, {"iou": 50}, {"score": -1}, {"score": float("nan")}])
def test_bad_thresholds(bad):
    with pytest.raises(InputError, match="threshold"):
        Thresholds(**bad)


def test_the_positive_label_is_never_guessed_or_mistyped_in_silence(run):
    rows = [{"id": "a", "label": "NG"}, {"id": "b", "label": "OK"}]
    for positive in (None, "N G?", "defect"):
        with pytest.raises(InputError) as raised:
            run(rows, rows, positive)
        assert "'NG', 'OK'" in raised.value.hint
    assert counts(run(rows, rows, "NG")) == (1, 0, 0)
    assert "no_positive" in codes(run(rows[1:], rows[1:], "NG"))


@pytest.mark.parametrize("typed", ["Defect", "DEFECT.", "ｄｅｆｅｃｔ"])
def test_a_class_typed_another_way_is_the_same_class(run, typed):
    truth = [{"id": name, "label": "defect"} for name in "ab"]
    result = run(truth, [truth[0], {"id": "b", "label": typed}])
    assert (counts(result), result.label_accuracy) == ((2, 0, 0), 1)
    assert result.diagnostics[0].message == f"The label {typed!r} is read as 'defect'."
    assert result.predicted == {"defect": 2}
    assert run(None, [*truth, {"id": "c", "label": typed}]).predicted == {"defect": 3}


def test_a_stray_label_in_the_truth_is_pointed_out(run):
    rows = [{"id": label, "label": label} for label in ("defect", "defetc", "ok")]
    assert "several_negatives" in codes(run(rows, rows))


def test_object_labels_that_differ_in_case_are_pointed_out(run):
    result = run(records({"a": [real(HERE)]}), records({"a": [found(HERE, label="Particle")]}))
    assert codes(result) == ["similar_labels", "unknown_label"]


def test_a_heap_of_boxes_is_refused_before_it_fills_the_memory(run):
    heap = records({"a": [found(HERE)] * 1_001})
    with pytest.raises(InputError, match="1,002,001 overlaps"):
        run(heap, heap)


def test_tasks_must_agree(run):
    with pytest.raises(InputError, match="classification"):
        run([{"id": "a", "label": "ok"}], records({"a": []}))


def test_json_lines(run):
    rows = records({"a": [found(HERE)], "b": []})
    assert counts(run(rows, InputText("x.jsonl", "\n".join(map(json.dumps, rows))))) == (1, 0, 0)


def coco(images, *annotations, category=7):
    return {
        "images": [{"id": number, "file_name": name} for number, name in images.items()],
        "categories": [{"id": category, "name": "particle"}],
        "annotations": [{"category_id": category, **one} for one in annotations],
    }


COCO_TRUTH = coco({1: "lot/a.png", 2: "lot/b.png"}, {"image_id": 1, "bbox": HERE})


@pytest.mark.parametrize(
    "predictions",
    [
        [{"image_id": 1, "category_id": 7, "bbox": HERE, "score": 0.9}],
        records({"a": [found(HERE)], "b.png": []}),
        records({1: [found(HERE)], 2: []}),
        coco({2: "a.png", 1: "b.png"}, {"image_id": 2, "bbox": HERE, "score": 1}, category=0),
    ],
)
def test_coco_truth_meets_predictions_in_any_form(run, predictions):
    result = run(COCO_TRUTH, predictions)
    assert (counts(result), result.diagnostics) == ((1, 0, 0), ())


def test_coco_edges(run):
    assert (counts(empty := run(COCO_TRUTH, [])), empty.ids_agree) == ((0, 0, 1), True)
    other = coco({1: "z.png"}, {"image_id": 1, "bbox": HERE, "score": 1})
    assert run(COCO_TRUTH, other).unknown_ids == ("z.png",)
    with pytest.raises(InputError, match="no category has the id 0"):
        run(COCO_TRUTH, [{"image_id": 1, "category_id": 0, "bbox": HERE, "score": 1}])
    with pytest.raises(InputError, match="'9', which isn't listed"):
        run(coco({1: "a.png"}, {"image_id": 9, "bbox": HERE}), [])


TRUE_LABELS = [{"id": "007", "label": "defect"}, {"id": "다이 2", "label": "defect"}]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffid,label,score\r\n007,defect,0.9\r\n다이 2,defect,0.25\r\n,,\r\n",
        "sep=;\nID;Label;Score\n007;defect;0,9\n다이 2;defect;,25\n",
        "Lot 4, night shift\n\n\tid\tlabel\tscore\n\t007\tdefect\t90%\n\t다이 2\tdefect\t25 %\n",
        'Score (%),Note,Die ID,Class\n90,"a, ""b""\nc",="007",defect\n25,,"다이 2" , defect \n',
        "id,label,score\r'007,defect,9E-1\rid,label,score\r\u1103\u1161\u110b\u1175 2,defect,.25",
        "id,label,predicted,confidence\n007,ok,defect,0.9\n다이 2,ok,defect,0.25\n# by hand\n",
    ],
)
def test_csv_as_spreadsheets_save_it(run, text):
    result = run(TRUE_LABELS, InputText("sheet.csv", text))
    assert (counts(result), result.diagnostics) == ((1, 0, 1), ())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,defect,0.9", "header"),
        ("id,label,score\na,defect,0,9", ":2: The row has 4 cells"),
        ("id,label,score\n\na,defect,91", ":3: 'a': the score"),
        ("id,label,score\na,defect,", "no score"),
        ("id,label,score\na,#N/A,1", "#N/A in place of a label"),
        ("id,label,score\na,ok,1\na ,ok,1", "line 2 and line 3"),
        ('id,label,score\na,"ok,1\nb,ok,1', ":2: The quotes"),
        ("id,label,score,Score\na,ok,1,0", "Two columns"),
        ("id,label,x,y,width,height\na,ok,1,1,1,1", "classification only"),
    ],
)
def test_bad_csv_names_its_line(run, text, words):
    with pytest.raises(InputError, match=words):
        run(None, InputText("sheet.csv", text))
