"""Runs `ask` over HTTP, streaming its progress and result as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from threading import Event

import msgspec
from msgspec import Struct
from starlette.responses import Response, StreamingResponse

from citepack.assistant.control import ApprovalRequest, Control, TaskEvent
from citepack.assistant.messages import Turn
from citepack.core.errors import CitepackError
from citepack.operations.assistant.ask import AskRequest, AskResult, ask
from citepack.server.errors import UNEXPECTED, as_json, error_body, status_of
from citepack.server.routing import RouteCall
from citepack.server.tool_approvals import Approvals

_KEEP_ALIVE_SECONDS = 15
StreamItem = TaskEvent | ApprovalRequest | None


class ChatRequest(Struct, frozen=True, forbid_unknown_fields=True):
    task: str
    turns: tuple[Turn, ...] = ()
    pending_proposal: str | None = None
    dry_run: bool = False
    approvals: bool = False
    """Whether the client will answer `approval_required`. If not, no such tool is offered."""


async def chat(call: RouteCall, approvals: Approvals) -> Response:
    return await _Stream(call, approvals).response()


class _Stream:
    def __init__(self, call: RouteCall, approvals: Approvals) -> None:
        self._call = call
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[StreamItem] = asyncio.Queue()
        self._cancel = Event()
        self._started = time.monotonic()
        asked: ChatRequest = call.arguments
        approver = approvals.approver(self._post, self._cancel) if asked.approvals else None
        request = AskRequest(
            asked.task,
            turns=asked.turns,
            pending_proposal=asked.pending_proposal,
            dry_run=asked.dry_run,
            control=Control(self._post, approver, self._cancel),
        )
        running = call.projects.run(ask, request, call.role, cancel=self._cancel)
        self._task: asyncio.Task[AskResult] = asyncio.create_task(running)
        self._task.add_done_callback(self._end)

    def _post(self, item: StreamItem) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._queue.put_nowait, item)

    def _end(self, task: asyncio.Task[AskResult]) -> None:
        if not task.cancelled():
            task.exception()  # mark it as retrieved, even if the client has gone
        self._queue.put_nowait(None)

    async def response(self) -> Response:
        """Start the stream. A failure before the task starts is an ordinary HTTP error."""
        first = await self._queue.get()
        if first is None:
            self._task.result()
        return StreamingResponse(self._frames(first), media_type="text/event-stream")

    async def _frames(self, item: StreamItem) -> AsyncIterator[bytes]:
        stage = None
        try:
            while item is not None:
                if isinstance(item, ApprovalRequest):
                    yield _frame("approval_required", item)
                elif item.name != "preview_ready":  # that one waits, to carry the result
                    is_stage = not item.name.startswith(("tool_", "notice"))
                    stage = item.name if is_stage else stage
                    yield _frame(item.name, item)
                while True:
                    try:
                        item = await asyncio.wait_for(self._queue.get(), _KEEP_ALIVE_SECONDS)
                        break
                    except TimeoutError:
                        yield b": waiting\n\n"
            if (failure := self._task.exception()) is None:
                yield _frame("preview_ready", self._task.result(), elapsed_ms=self._elapsed_ms())
                return
            error = failure if isinstance(failure, CitepackError) else UNEXPECTED
            place = {"status": status_of(error), "elapsed_ms": self._elapsed_ms(), "stage": stage}
            yield _frame("error", error_body(self._call.http, error), **place)
            if error is not failure:
                raise failure
        finally:
            self._cancel.set()  # a client that hangs up cancels its task

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)


def _frame(name: str, body: Struct, **more: object) -> bytes:
    fields = {**msgspec.to_builtins(body), "name": name, **more}
    return b"event: %s\ndata: %s\n\n" % (name.encode(), as_json(fields))
