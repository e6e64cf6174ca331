"""Blocks an assistant task until a person approves or denies its tool call over HTTP."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Event

from citepack.assistant.control import ApprovalDecision, ApprovalRequest
from citepack.core.errors import NotFoundError

_POLL_SECONDS = 0.1


class Approvals:
    def __init__(self) -> None:
        self._waiting: dict[tuple[str, str], Future[bool]] = {}

    def approver(
        self, announce: Callable[[ApprovalRequest], None], cancel: Event
    ) -> Callable[[ApprovalRequest], ApprovalDecision | None]:
        def ask(request: ApprovalRequest) -> ApprovalDecision | None:
            key = (request.task_id, request.call_id)
            answer = self._waiting[key] = Future()
            try:
                announce(request)
                while not wait([answer], _POLL_SECONDS).done:
                    if cancel.is_set():
                        return None
                return ApprovalDecision(answer.result(), "studio")
            finally:
                self._waiting.pop(key, None)

        return ask

    def decide(self, task_id: str, call_id: str, granted: bool) -> None:
        answer = self._waiting.pop((task_id, call_id), None)
        if answer is None:
            raise NotFoundError("not_waiting", f"The call {call_id} isn't waiting for an approval.")
        answer.set_result(granted)
