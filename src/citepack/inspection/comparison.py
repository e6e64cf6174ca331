"""Compares two models' predictions on the same input."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from citepack.core.errors import CitepackError, Diagnostic, InputError
from citepack.core.json_text import read_json
from citepack.inspection import limits
from citepack.inspection.endpoints import Destination
from citepack.inspection.evaluation import (
    Evaluation,
    common_task,
    evaluate_alike,
    listed,
    similar_labels,
)
from citepack.inspection.lots import check_count
from citepack.inspection.matching import match
from citepack.inspection.models import CancelledError, ModelError, ModelInfo, Watch
from citepack.inspection.reading.labels import label_key
from citepack.inspection.reading.sources import read_predictions, rows_of
from citepack.inspection.reading.validation import Reader
from citepack.inspection.records import ImageRecord, ImageRecords, InputText, Thresholds
from citepack.inspection.transport import post


class ModelAnswer(Struct, frozen=True):
    model: ModelInfo
    predictions: ImageRecords | None
    seconds: float | None = None
    error: str | None = None


class ModelSide(Struct, frozen=True):
    model: ModelInfo
    seconds: float | None
    """Measured once. None for imported predictions, and for a model that failed."""
    evaluation: Evaluation | None
    error: str | None


class PredictionDifference(Struct, frozen=True):
    id: str
    a: ImageRecord | None
    b: ImageRecord | None


class ModelComparison(Struct, frozen=True):
    a: ModelSide
    b: ModelSide
    complete: bool
    """Both answered, for the same ids as each other, the payload and the truth."""
    agreeing: int | None
    """How many ids they agree on; None unless both answered."""
    differences: tuple[PredictionDifference, ...]
    diagnostics: tuple[Diagnostic, ...]
    note: str


class Payload(Struct, frozen=True):
    body: bytes
    ids: tuple[str, ...]
    """Empty when the payload's shape doesn't show them."""


def read_payload(source: InputText) -> Payload:
    body = source.text.lstrip("\ufeff").encode(errors="replace")
    limits.at_most(limits.MAX_REQUEST_BYTES, len(body), source.name, "bytes", "request_too_large")
    rows = _payload_rows(read_json(source.text, source.name))
    limits.at_most(limits.MAX_IDS, len(rows), source.name, "ids", "too_many_ids")
    reader = Reader(source.name, predicted=False)
    for number, row in enumerate(rows, 1):
        has_id = isinstance(row, dict) and "id" in row
        if has_id and (name := reader.word(row["id"], "id", f"Row {number}")):
            reader.add(ImageRecord(name), f"row {number}")
    return Payload(body, tuple(reader.finish().by_id))


def _payload_rows(document: object) -> Sequence[Any]:
    match document:
        case list() as rows:
            return rows
        case {"dataframe_split": {"columns": list() as columns, "data": list() as data}}:
            names = list(map(str, columns))
            return [dict(zip(names, row, strict=False)) for row in data if isinstance(row, list)]
        case {"inputs": {"id": list() as ids}}:
            return [{"id": name} for name in ids]
        case (
            {"dataframe_records": list() as rows}
            | {"instances": list() as rows}
            | {"inputs": list() as rows}
        ):
            return rows
    return ()


def within_limits(records: ImageRecords) -> ImageRecords:
    limits.at_most(limits.MAX_IDS, len(records.by_id), records.name, "ids", "too_many_ids")
    for record in records.by_id.values():
        check_count(record.objects or (), record.id)
    return records


def local_only(destination: Destination) -> Destination:
    if not destination.is_local:
        raise InputError(
            "not_local",
            f"A/B calls models on this machine only, and {destination.host} isn't it.",
            hint="Use localhost or 127.0.0.1, or compare saved predictions.",
        )
    return destination


def ask(
    destination: Destination, payload: Payload, truth: ImageRecords | None, watch: Watch
) -> ModelAnswer:
    """Call one endpoint. A failure is returned in the answer, so the other side is still shown."""
    try:
        if watch.cancelled:
            raise CancelledError
        reply = post(destination, payload.body, watch)
        source = InputText("The reply", reply.text)
        if not rows_of(read_json(source.text, source.name), source.name, True):
            raise ModelError("bad_reply", "The reply holds no predictions.")
        predictions = within_limits(read_predictions(source, truth))
        common_task(truth, predictions)
    except CitepackError as error:
        return ModelAnswer(destination.info, None, error=error.message)
    return ModelAnswer(destination.info, predictions, reply.seconds)


def compare(
    answers: tuple[ModelAnswer, ModelAnswer],
    truth: ImageRecords | None,
    sent: Sequence[str],
    thresholds: Thresholds,
    positive: str | None,
) -> ModelComparison:
    outputs = [answer.predictions for answer in answers if answer.predictions]
    evaluations = evaluate_alike(truth, outputs, thresholds, positive)
    scored = iter(evaluations)
    a, b = (
        ModelSide(one.model, one.seconds, next(scored) if one.predictions else None, one.error)
        for one in answers
    )
    timed = any(answer.model.kind == "endpoint" for answer in answers)
    note = (
        "Each time is one call, A before B. It doesn't predict speed in production."
        if timed
        else "The predictions were imported: no model was called, and nothing was timed."
    )
    first, second = (answer.predictions for answer in answers)
    if first is None or second is None:
        return ModelComparison(a, b, False, None, (), (), note)
    common_task(first, second)
    names = list(dict.fromkeys([*sent, *first.by_id, *second.by_id]))
    pairs = [
        PredictionDifference(name, first.by_id.get(name), second.by_id.get(name)) for name in names
    ]
    differences = tuple(pair for pair in pairs if not _agree(pair.a, pair.b, thresholds))
    gaps = [*_gaps("A", first, names, sent), *_gaps("B", second, names, sent)]
    complete = not gaps and all(side.evaluation and side.evaluation.ids_agree for side in (a, b))
    agreeing = len(names) - len(differences)
    labels = {label for evaluation in evaluations for label in evaluation.predicted}
    warnings = (*gaps, *(() if truth else similar_labels(labels)))  # else each side has them
    return ModelComparison(a, b, complete, agreeing, differences, warnings, note)


def _gaps(
    side: str, output: ImageRecords, names: Sequence[str], sent: Sequence[str]
) -> list[Diagnostic]:
    gaps = []
    if missing := [
        name for name in names if name not in output.by_id and (name in sent or not sent)
    ]:
        message = f"{side} has no prediction for {listed(missing)}."
        gaps.append(Diagnostic("missing_prediction", "warning", message))
    if sent and (unknown := [name for name in output.by_id if name not in sent]):
        message = f"{side} answered for ids that weren't sent: {listed(unknown)}."
        gaps.append(Diagnostic("unknown_id", "warning", message))
    return gaps


def _agree(a: ImageRecord | None, b: ImageRecord | None, thresholds: Thresholds) -> bool:
    """Whether both give the same label, or matching boxes, at these thresholds."""
    if a is None or b is None:
        return False
    if a.objects is None or b.objects is None:
        same_label = label_key(a.label or "") == label_key(b.label or "")
        return same_label and thresholds.admits(a.score) == thresholds.admits(b.score)
    matching = match(
        [one for one in a.objects if thresholds.admits(one.score)], b.objects, thresholds
    )
    return not matching.fp and not matching.fn
