"""Evaluates predictions, and compares two models."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from citepack.changes.records import Channel
from citepack.core.errors import RefusedError
from citepack.core.text import pluralize
from citepack.core.user_settings import Endpoint
from citepack.inspection import comparison, evaluation
from citepack.inspection.comparison import ModelAnswer, ModelComparison
from citepack.inspection.endpoints import Destination, parse_endpoint
from citepack.inspection.evaluation import Evaluation
from citepack.inspection.models import ModelInfo, Watch
from citepack.inspection.reading.sources import read_predictions, read_truth
from citepack.inspection.records import ImageRecords, InputText, Thresholds
from citepack.operations.operation import Effect, NeedsYes, operation, unconfirmed
from citepack.operations.project import Project


class EvaluateRequest(Struct, frozen=True):
    predictions: InputText
    truth: InputText | None = None
    thresholds: Thresholds = Thresholds()
    positive: str | None = None


class CompareImported(Struct, frozen=True):
    a: InputText
    b: InputText
    truth: InputText | None = None
    thresholds: Thresholds = Thresholds()
    positive: str | None = None


class CompareEndpoints(Struct, frozen=True):
    a: Endpoint | str
    b: Endpoint | str
    payload: InputText
    truth: InputText | None = None
    thresholds: Thresholds = Thresholds()
    positive: str | None = None
    confirmed: Channel | None = None
    watch: Watch | None = None


class UploadPreview(Struct, frozen=True):
    """What is about to leave citepack, for a person to agree to."""

    models: tuple[ModelInfo, ...]
    count: int
    what: str
    fingerprint: str | None = None
    """The set's fingerprint, so that the gate runs only on the set that was shown."""

    @property
    def leaves(self) -> bool:
        """Whether any data leaves citepack. A demo detector runs locally and needs no consent."""
        return any(model.destination for model in self.models)

    @property
    def words(self) -> str:
        places = (
            (model.destination or model.name)
            + (f" (with the token in ${model.token_env})" if model.token_env else "")
            for model in self.models
        )
        return f"Send {self.what} to {', then to '.join(places)}."


def when_sending(preview: Callable[[Project, Any], UploadPreview]) -> NeedsYes:
    """Need a yes if the preview says that data would leave citepack."""

    def refuse(project: Project, request: Any) -> RefusedError | None:
        upload = preview(project, request)
        message = f"Nothing was sent, since nobody has confirmed this: {upload.words}"
        return unconfirmed(message) if upload.leaves else None

    return refuse


@operation(Effect.READS)
def evaluate(project: Project, request: EvaluateRequest) -> Evaluation:
    """Count a model's hits, false positives and false negatives."""
    truth = read_truth(request.truth) if request.truth else None
    predictions = read_predictions(request.predictions, truth)
    return evaluation.evaluate(truth, predictions, request.thresholds, request.positive)


@operation(Effect.READS)
def compare_imported(project: Project, request: CompareImported) -> ModelComparison:
    """Compare two files of predictions. No model is called, so nothing is timed."""
    truth = _limited_truth(request.truth)
    a, b = (
        ModelAnswer(
            ModelInfo("imported", source.name),
            comparison.within_limits(read_predictions(source, truth)),
        )
        for source in (request.a, request.b)
    )
    return comparison.compare((a, b), truth, (), request.thresholds, request.positive)


@operation(Effect.READS)
def preview_comparison(project: Project, request: CompareEndpoints) -> UploadPreview:
    """Check an A/B run's inputs, and say where its payload would go."""
    _limited_truth(request.truth)
    return _upload_preview(comparison.read_payload(request.payload), _destinations(request))


@operation(Effect.WRITES, needs_yes=when_sending(preview_comparison))
def compare_endpoints(project: Project, request: CompareEndpoints) -> ModelComparison:
    """Send one payload to two local endpoints in turn, and compare the answers and times."""
    truth, payload = _limited_truth(request.truth), comparison.read_payload(request.payload)
    destinations = _destinations(request)
    a, b = (comparison.ask(to, payload, truth, request.watch or Watch()) for to in destinations)
    return comparison.compare((a, b), truth, payload.ids, request.thresholds, request.positive)


def _limited_truth(source: InputText | None) -> ImageRecords | None:
    return comparison.within_limits(read_truth(source)) if source else None


def _destinations(request: CompareEndpoints) -> list[Destination]:
    sides = (request.a, request.b)
    return [comparison.local_only(Destination(parse_endpoint(side))) for side in sides]


def _upload_preview(payload: comparison.Payload, destinations: list[Destination]) -> UploadPreview:
    ids = f"{pluralize(len(payload.ids), 'id')}, " if payload.ids else ""
    what = f"the payload ({ids}{pluralize(len(payload.body), 'byte')})"
    return UploadPreview(tuple(to.info for to in destinations), len(payload.ids), what)
