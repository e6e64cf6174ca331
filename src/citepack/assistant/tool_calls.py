"""Carrying out a model's tool call: start, a person's approval where needed, result or error."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import msgspec
from msgspec import structs

from citepack.assistant.control import ApprovalRequest, AssistantTool
from citepack.assistant.errors import StoppedError
from citepack.assistant.messages import JsonObject, ToolCall
from citepack.assistant.records import CallApproval, CallRecord
from citepack.assistant.run import TaskRun
from citepack.assistant.sections import head_and_tail
from citepack.core.errors import CitepackError, InputError, RefusedError, from_os_error
from citepack.core.identity import new_id, now, sha256_hex

Checkpointing = Callable[[str], AbstractContextManager[None]]
"""Given a call's id, records the files that change inside the block."""


class Toolbox:
    def __init__(
        self,
        run: TaskRun,
        tools: Sequence[AssistantTool],
        output_chars: int,
        checkpointing: Checkpointing,
        identity: Callable[[], tuple[str, str]],
    ) -> None:
        self._run = run
        self._tools = {tool.spec.name: tool for tool in tools}
        self.specs = [tool.spec for tool in self._tools.values()]
        self._output_chars = output_chars
        self._checkpointing = checkpointing
        self._identity = identity

    def call(self, call: ToolCall) -> str:
        """Run and record a call, and return its output. We assign the id: a model's may repeat."""
        run, started = self._run, time.monotonic()
        run.check_cancelled()
        record = CallRecord(
            new_id("call"), run.redact(call.name), run.redact(call.arguments), now()
        )
        run.update(calls=[*run.task.calls, record])
        run.emit("tool_start", call=record)
        ending: dict[str, Any] = {"status": "error", "error": "interrupted"}
        try:
            ending = {"status": "result", "output": self._execute(call, record.id)}
        except (CitepackError, OSError) as failure:
            error = from_os_error(failure) if isinstance(failure, OSError) else failure
            output = " ".join(filter(None, [error.message, error.hint]))
            ending = {"status": "error", "error": error.code, "output": output}
            if isinstance(error, StoppedError):
                raise
        finally:
            # Redacted before it is cut, or half of a secret could get through.
            ending["output"] = head_and_tail(
                run.redact(ending.get("output", "")), self._output_chars
            )
            record = structs.replace(record, **ending, seconds=round(time.monotonic() - started, 3))
            run.update(calls=[*run.task.calls[:-1], record])
            run.emit("tool_error" if record.error else "tool_result", call=record)
        return f"Error ({record.error}): {record.output}" if record.error else record.output

    def _execute(self, call: ToolCall, id: str) -> str:
        tool = self._tools.get(call.name)
        if tool is None:
            raise InputError(
                "no_such_tool", f"There is no such tool. Choose from: {', '.join(self._tools)}."
            )
        try:
            arguments = msgspec.json.decode(call.arguments or "{}", type=JsonObject)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError("bad_arguments", f"The arguments are wrong: {error}.") from error
        if not tool.needs_approval:
            return tool.run(arguments)
        self._approve(tool, arguments, id)
        with self._checkpointing(id):
            return tool.run(arguments)

    def _approve(self, tool: AssistantTool, arguments: JsonObject, id: str) -> None:
        run, name = self._run, tool.spec.name
        exact = msgspec.json.encode(arguments, order="sorted")
        subject = tool.subject(arguments) if tool.subject else msgspec.json.format(exact).decode()
        if subject is None:
            return
        if run.redact(subject) != subject:  # shown redacted, it would be approved unseen
            raise RefusedError("secret_in_call", "The call holds a secret, so it wasn't made.")
        request = ApprovalRequest(run.task.id, id, name, subject, tool.note)
        decision = run.control.approver(request) if run.control.approver else None
        if decision:
            approval = CallApproval(
                new_id("approval"),
                id,
                decision.granted,
                *self._identity(),
                decision.channel,
                now(),
                subject,
                sha256_hex(name.encode() + b"\0" + exact),
            )
            run.update(approvals=[*run.task.approvals, approval])
        run.check_cancelled()
        if not (decision and decision.granted):
            raise RefusedError("declined", "The user didn't approve this call. Go on without it.")
