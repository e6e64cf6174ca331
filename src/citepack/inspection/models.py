"""Defines the detector interface, and runs a detector over a series of images."""

import threading
from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from citepack.core.errors import CitepackError
from citepack.inspection.records import Defects

Status = Literal["completed", "failed", "cancelled", "not_run"]
_MAX_UNANSWERED = 3


class ModelInfo(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["demo", "endpoint", "imported"]
    name: str
    """As the user typed it. Nothing checks which model a server really runs."""
    destination: str | None = None
    token_env: str | None = None


class Detector(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    def detect(self, name: str, png: bytes) -> Defects: ...


class ModelError(CitepackError):
    """A model gave no usable answer."""


class NoAnswerError(ModelError):
    """A model couldn't be reached, or timed out."""


class CancelledError(ModelError):
    def __init__(self) -> None:
        super().__init__("cancelled", "The run was cancelled.")


class Watch:
    """Lets another thread, or a signal handler, follow a run and stop it."""

    def __init__(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        self.stop = threading.Event()
        self.cancel = self.stop.set
        self.report = on_progress or (lambda _done, _total: None)

    @property
    def cancelled(self) -> bool:
        return self.stop.is_set()


class ModelAttempt(Struct, frozen=True):
    status: Status
    predicted: Defects | None = None
    error: str | None = None


def run_model(
    model: Detector, images: Sequence[tuple[str, bytes]], watch: Watch
) -> list[ModelAttempt]:
    """Return one attempt for each named PNG, including those that failed or weren't run."""
    attempts: list[ModelAttempt] = []
    unanswered = 0
    for name, png in images:
        if watch.cancelled:
            attempts.append(ModelAttempt("not_run", error="The run was cancelled."))
            continue
        if unanswered == _MAX_UNANSWERED:
            reason = f"The model hadn't answered {unanswered} times in a row."
            attempts.append(ModelAttempt("not_run", error=reason))
            continue
        watch.report(len(attempts), len(images))
        try:
            attempts.append(ModelAttempt("completed", model.detect(name, png)))
            unanswered = 0
        except CancelledError as error:
            attempts.append(ModelAttempt("cancelled", error=error.message))
        except CitepackError as error:
            attempts.append(ModelAttempt("failed", error=error.message))
            unanswered = unanswered + 1 if isinstance(error, NoAnswerError) else 0
    watch.report(len(images), len(images))
    return attempts
