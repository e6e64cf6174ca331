"""Counts a model's true positives, false positives and false negatives against the truth."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from citepack.core.errors import Diagnostic, InputError
from citepack.core.text import pluralize
from citepack.inspection.matching import match
from citepack.inspection.reading.labels import label_key, spelt_alike
from citepack.inspection.reading.validation import tidy
from citepack.inspection.records import ImageRecord, ImageRecords, Task, Thresholds

_USUAL_POSITIVES = ("defect", "1", "true")
_MAX_LISTED = 10


class Tally(Struct, frozen=True):
    """The counts for one label, or for one id."""

    name: str
    tp: int
    fp: int
    fn: int


class Evaluation(Struct, frozen=True):
    """With no truth, every count of hits and mistakes is None. So is a ratio of 0 to 0."""

    task: Task
    thresholds: Thresholds
    ids: int
    predicted: dict[str, int]
    """How often each label was predicted with a high enough score."""
    positive: str | None = None
    tp: int | None = None
    fp: int | None = None
    fn: int | None = None
    tn: int | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    accuracy: float | None = None
    """Classification: the share of ids rightly called positive or not."""
    label_accuracy: float | None = None
    """Classification: the share of ids with exactly the true label, whatever the score."""
    labels: tuple[Tally, ...] = ()
    mistakes: tuple[Tally, ...] = ()
    """The ids with a false positive or negative."""
    missing_predictions: tuple[str, ...] = ()
    """Ids of the truth with no prediction. Their defects count as missed."""
    unknown_ids: tuple[str, ...] = ()
    """Predicted ids that the truth lacks. They are in no count."""
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def ids_agree(self) -> bool:
        return not self.missing_predictions and not self.unknown_ids


def evaluate(
    truth: ImageRecords | None,
    predictions: ImageRecords,
    thresholds: Thresholds,
    positive: str | None = None,
) -> Evaluation:
    return evaluate_alike(truth, [predictions], thresholds, positive)[0]


def evaluate_alike(
    truth: ImageRecords | None,
    outputs: Sequence[ImageRecords],
    thresholds: Thresholds,
    positive: str | None,
) -> list[Evaluation]:
    """Evaluate several models, with one spelling for each class and one positive label."""
    tasks = [common_task(truth, output) for output in outputs]
    if "classification" in tasks:
        truth, *respelt = spelt_alike(truth, *outputs)
        outputs = [*filter(None, respelt)]
        positive = _positive(positive, [truth, *outputs]) if truth else None
    return [_evaluate(truth, output, thresholds, positive or "") for output in outputs]


def _evaluate(
    truth: ImageRecords | None, predictions: ImageRecords, thresholds: Thresholds, positive: str
) -> Evaluation:
    task = common_task(truth, predictions)
    admitted = Counter(
        label for label, score in _labels_and_scores(predictions) if thresholds.admits(score)
    )
    summary = Evaluation(task, thresholds, len(predictions.by_id), dict(sorted(admitted.items())))
    if truth is None:
        return replace(summary, diagnostics=predictions.warnings)
    summary = replace(
        summary,
        ids=len(truth.by_id),
        missing_predictions=tuple(name for name in truth.by_id if name not in predictions.by_id),
        unknown_ids=tuple(name for name in predictions.by_id if name not in truth.by_id),
    )
    if task == "detection":
        summary = _detection(summary, truth, predictions)
    else:
        summary = _classification(summary, truth, predictions, positive)
    warnings = (*truth.warnings, *predictions.warnings, *_warnings(summary, truth, predictions))
    return replace(summary, diagnostics=warnings)


def common_task(first: ImageRecords | None, second: ImageRecords) -> Task:
    if first and first.task and second.task and first.task != second.task:
        message = f"{first.name} holds {first.task} records, and {second.name} {second.task} ones."
        raise InputError("mixed_tasks", message)
    if task := second.task or (first.task if first else None):
        return task
    raise InputError("no_records", f"{second.name} holds no records.")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(map(repr, names[:_MAX_LISTED])) + more


def _labels_and_scores(records: ImageRecords) -> Iterator[tuple[str, float | None]]:
    for record in records.by_id.values():
        if record.label is not None:
            yield record.label, record.score
        for defect in record.objects or ():
            yield defect.label, defect.score


def _labels(records: ImageRecords) -> set[str]:
    return {label for label, _ in _labels_and_scores(records)}


def _detection(summary: Evaluation, truth: ImageRecords, predictions: ImageRecords) -> Evaluation:
    hits, extras, misses = Counter[str](), Counter[str](), Counter[str]()
    per_id = []
    for name, record in truth.by_id.items():
        real = record.objects or ()
        found = predictions.by_id.get(name, ImageRecord(name)).objects or ()
        matching = match(real, found, summary.thresholds)
        hits.update([real[at].label for _, at in matching.pairs])
        extras.update([found[index].label for index in matching.extra])
        misses.update([real[at].label for at in matching.missed])
        per_id.append(Tally(name, len(matching.pairs), matching.fp, matching.fn))
    labels = sorted({*hits, *extras, *misses})
    tallies = tuple(Tally(label, hits[label], extras[label], misses[label]) for label in labels)
    return replace(_totalled(summary, per_id), labels=tallies)


def _classification(
    summary: Evaluation, truth: ImageRecords, predictions: ImageRecords, positive: str
) -> Evaluation:
    per_id = []
    true_negatives = same_label = 0
    for name, record in truth.by_id.items():
        output = predictions.by_id.get(name, ImageRecord(name))
        real = record.label == positive
        called = output.label == positive and summary.thresholds.admits(output.score)
        tp, fp, fn = real and called, called and not real, real and not called
        per_id.append(Tally(name, int(tp), int(fp), int(fn)))
        true_negatives += output.label is not None and not real and not called
        same_label += output.label == record.label
    summary = _totalled(summary, per_id)
    return replace(
        summary,
        positive=positive,
        tn=true_negatives,
        accuracy=_ratio((summary.tp or 0) + true_negatives, len(per_id)),
        label_accuracy=_ratio(same_label, len(per_id)),
    )


def _totalled(summary: Evaluation, per_id: Sequence[Tally]) -> Evaluation:
    tp = sum(tally.tp for tally in per_id)
    fp = sum(tally.fp for tally in per_id)
    fn = sum(tally.fn for tally in per_id)
    return replace(
        summary,
        tp=tp,
        fp=fp,
        fn=fn,
        precision=_ratio(tp, tp + fp),
        recall=_ratio(tp, tp + fn),
        f1=_ratio(2 * tp, 2 * tp + fp + fn),
        mistakes=tuple(tally for tally in per_id if tally.fp or tally.fn),
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _positive(asked: str | None, files: Sequence[ImageRecords]) -> str:
    labels = {label for file in files for label in _labels(file)}
    spelling = {label_key(label): label for label in labels}

    def refusal(message: str) -> InputError:
        hint = f"Name the positive label (--positive). The labels are {listed(sorted(labels))}."
        return InputError("no_positive", message, hint=hint, metadata={"labels": sorted(labels)})

    if asked is None or not (asked := tidy(asked)):
        numbered = sum(label.isdigit() for label in labels) > 2  # class 1 of many is no default
        keys = _USUAL_POSITIVES[:1] if numbered else _USUAL_POSITIVES
        if not (usual := [spelling[key] for key in keys if key in spelling]):
            raise refusal("It isn't clear which label means a defect.")
        if not any(_labels(file).issuperset(usual) for file in files):
            raise refusal(f"The files have different labels for a defect: {listed(usual)}.")
        return usual[0]
    # A lot may be clean, with one label throughout. Among several, an absent one is a typo.
    if label_key(asked) not in spelling and len(labels) > 1:
        raise refusal(f"No record has the label {asked!r}.")
    return spelling.get(label_key(asked), asked)


def _warnings(
    summary: Evaluation, truth: ImageRecords, predictions: ImageRecords
) -> Iterator[Diagnostic]:
    """Yield warnings about input that makes the counts misleading."""

    def warning(code: str, message: str) -> Diagnostic:
        return Diagnostic(code, "warning", message, predictions.name)

    if missing := summary.missing_predictions:
        message = (
            f"{pluralize(len(missing), 'id')} of the truth had no prediction: {listed(missing)}."
        )
        yield warning("missing_prediction", f"{message} Their defects count as missed.")
    if unknown := summary.unknown_ids:
        message = f"The truth lacks {pluralize(len(unknown), 'predicted id')}: {listed(unknown)}."
        yield warning("unknown_id", f"{message} They are in no count.")
    for first, second in _look_alikes([*missing, *unknown])[:1]:
        message = f"The ids {first!r} and {second!r} look alike. Did a spreadsheet change one?"
        yield warning("similar_ids", message)
    real, output = _labels(truth), _labels(predictions)
    yield from similar_labels(real | output, predictions.name)
    if strange := sorted(output - real - {summary.positive}):
        yield warning("unknown_label", f"The truth never uses the label {listed(strange)}.")
    if summary.positive and len(negatives := sorted(real - {summary.positive})) > 1:
        message = f"These labels of the truth all count as negative: {listed(negatives)}."
        yield warning("several_negatives", message)
    if summary.positive and summary.positive not in real | output:
        yield warning("no_positive", f"No record has the positive label {summary.positive!r}.")
    if output and all(score is None for _, score in _labels_and_scores(predictions)):
        yield warning("no_scores", "There are no scores, so the score threshold had no effect.")


def similar_labels(labels: set[str], path: str | None = None) -> Iterator[Diagnostic]:
    for first, second in _look_alikes(sorted(labels))[:_MAX_LISTED]:
        message = f"{first!r} and {second!r} count as different labels."
        yield Diagnostic("similar_labels", "warning", message, path)


def _look_alikes(names: Iterable[str]) -> list[tuple[str, str]]:
    first_of: dict[str, str] = {}
    keyed = ((label_key(name).removesuffix(".0").lstrip("0"), name) for name in names)
    pairs = [(first_of.setdefault(key, name), name) for key, name in keyed]
    return [(first, second) for first, second in pairs if first != second]
