"""A running task: its record, its events, and waits that can be cancelled."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from functools import cached_property
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import structs

from citepack.assistant.control import Control, EventName, Stage, TaskEvent
from citepack.assistant.errors import StoppedError
from citepack.assistant.records import Task
from citepack.assistant.redaction import Redactor
from citepack.assistant.task_store import TaskStore
from citepack.core.errors import CitepackError, from_os_error
from citepack.core.identity import now

if TYPE_CHECKING:  # anyio comes with the `ai` extra
    from anyio.from_thread import BlockingPortal

Value = TypeVar("Value")
POLL_SECONDS = 0.05


class TaskRun:
    def __init__(self, task: Task, store: TaskStore, control: Control, redact: Redactor) -> None:
        self.task = task
        self.store = store
        self.control = control
        self.redact = redact
        self.cleanup = ExitStack()
        self._stages: list[Stage] = []
        self._started = time.monotonic()

    @contextmanager
    def recorded(self, closing_fields: Callable[[], dict[str, Any]]) -> Iterator[None]:
        """Record how the block ends, and add the task and stage to any error."""
        with self.store.running(self.task.id), self._watching_for_cancel():
            self.update()
            try:
                with self.cleanup:
                    try:
                        yield
                    except BaseException as error:
                        # Closed apart from the error: a task group would wrap it in another.
                        self._note_failure(error)
                        self.cleanup.close()
                        raise
            finally:
                status = "finished" if self.task.status == "running" else self.task.status
                self.update(**closing_fields(), status=status, finished_at=now())

    def _note_failure(self, error: BaseException) -> None:
        known = from_os_error(error) if isinstance(error, OSError) else error
        report = None
        if isinstance(known, CitepackError):
            known.message = self.redact(known.message)
            known.args = (known.message,)
            stage = self._stages[-1] if self._stages else None
            known.metadata |= {"task": self.task.id, "stage": stage, "elapsed_ms": self.elapsed_ms}
            report = known.report()
        cancelled = isinstance(error, KeyboardInterrupt) or (report and report.error == "cancelled")
        self.task = structs.replace(
            self.task, status="cancelled" if cancelled else "failed", error=report
        )

    @contextmanager
    def _watching_for_cancel(self) -> Iterator[None]:
        over = Event()

        def watch() -> None:
            while not over.wait(4 * POLL_SECONDS):
                if self.store.is_asked_to_stop(self.task.id):
                    self.control.cancel.set()

        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def update(self, **fields: Any) -> None:
        self.task = structs.replace(self.task, **fields)
        self.store.save(self.task)

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)

    def emit(self, name: EventName, **fields: Any) -> None:
        if self.control.listener:
            self.control.listener(TaskEvent(name, self.task.id, self.elapsed_ms, **fields))

    def enter(self, stage: Stage, **fields: Any) -> None:
        if stage not in self._stages:
            self._stages.append(stage)
            self.emit(stage, **fields)

    def notice(self, message: str) -> None:
        self.emit("notice", message=self.redact(message))

    def check_cancelled(self) -> None:
        if self.control.cancel.is_set():
            raise StoppedError("cancelled", "The task was cancelled.")

    def pause(self, seconds: float) -> None:
        self.control.cancel.wait(seconds)
        self.check_cancelled()

    @cached_property
    def portal(self) -> "BlockingPortal":
        """An event loop on its own thread, so that the caller's thread may have one too."""
        from anyio.from_thread import start_blocking_portal

        return self.cleanup.enter_context(start_blocking_portal())

    def wait_for(self, start: Callable[[], Awaitable[Value]], seconds: float) -> Value:
        self.check_cancelled()
        future = self.portal.start_task_soon(start)
        try:
            self.wait_until([future], seconds)
            return future.result()
        finally:
            future.cancel()

    def wait_until(self, futures: Sequence[Future[Any]], seconds: float) -> None:
        """Wait until one future is done. Raises `TimeoutError` after `seconds`."""
        deadline = time.monotonic() + seconds
        while not wait(futures, POLL_SECONDS, FIRST_COMPLETED).done:
            self.check_cancelled()
            if time.monotonic() > deadline:
                raise TimeoutError
