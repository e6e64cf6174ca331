"""Our counts against pycocotools' and scikit-learn's, on generated data."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from bench.inspection import coco_counts
from citepack.inspection.evaluation import evaluate
from citepack.inspection.reading.sources import read_predictions, read_truth
from citepack.inspection.records import InputText, Thresholds
from tests.inspection.samples import source

# A coarse grid makes ties, and overlaps exactly at the threshold, common.
places = st.sampled_from([0, 1, 2, 3, 0.1, 1.7])
sizes = st.sampled_from([2, 3, 4, 6, 2.3])
scores = st.sampled_from([0, 0.25, 0.5, 0.5, 0.75, 0.9, 1])
boxes = {
    "image_id": st.integers(1, 2),
    "category_id": st.sampled_from([1, 1, 1, 2]),
    "bbox": st.tuples(places, places, sizes, sizes).map(list),
}
true_boxes = st.fixed_dictionaries({**boxes, "iscrowd": st.sampled_from([0] * 7 + [1])})
found_boxes = st.fixed_dictionaries({**boxes, "score": scores})


def ours(truth, predictions, thresholds, positive=None):
    known = read_truth(truth)
    return evaluate(known, read_predictions(predictions, known), thresholds, positive)


@pytest.mark.slow
@settings(max_examples=200)
@given(
    st.lists(true_boxes, min_size=3, max_size=12),
    st.lists(found_boxes, min_size=3, max_size=12),
    st.sampled_from([0.1, 0.25, 1 / 3, 0.5, 0.75, 1]),
    st.sampled_from([0, 0.25, 0.5, 1]),
)
def test_detection_counts_are_pycocotools(annotations, results, iou, score):
    dataset = {
        "images": [{"id": number} for number in (1, 2, 3)],
        "categories": [{"id": 1, "name": "particle"}, {"id": 2, "name": "scratch"}],
        "annotations": [{**one, "id": n, "area": 1} for n, one in enumerate(annotations, 1)],
    }
    result = ours(source(dataset), source(results), Thresholds(iou, score))
    expected = coco_counts(copy.deepcopy(dataset), copy.deepcopy(results), iou, score)
    assert (result.tp, result.fp, result.fn) == expected
    assert result.ids_agree


labels = st.sampled_from(["defect", "ok", "rework"])


@pytest.mark.slow
@given(st.lists(st.tuples(labels, labels, scores), max_size=30), scores, st.booleans())
def test_classification_counts_are_scikit_learns(rows, threshold, as_csv):
    rows = [("defect", "ok", 1), *rows]
    truth = source([{"id": n, "label": row[0]} for n, row in enumerate(rows)])
    said = source([{"id": n, "label": row[1], "score": row[2]} for n, row in enumerate(rows)])
    if as_csv:
        lines = [f"{n},{label},{score}" for n, (_, label, score) in enumerate(rows)]
        said = InputText("said.csv", "\n".join(["id,label,score", *lines]))
    result = ours(truth, said, Thresholds(score=threshold), "defect")

    actual = [label == "defect" for label, _, _ in rows]
    called = [label == "defect" and score >= threshold for _, label, score in rows]
    matrix = metrics.confusion_matrix(actual, called, labels=[False, True])
    assert [result.tn, result.fp, result.fn, result.tp] == matrix.ravel().tolist()
    shares = metrics.precision_recall_fscore_support(
        actual, called, average="binary", zero_division=0
    )
    assert (result.precision or 0, result.recall, result.f1) == pytest.approx(shares[:3])
    assert result.accuracy == pytest.approx(metrics.accuracy_score(actual, called))
    true_labels, said_labels, _ = zip(*rows, strict=True)
    assert result.label_accuracy == pytest.approx(metrics.accuracy_score(true_labels, said_labels))
