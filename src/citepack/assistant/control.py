"""The callbacks and tools with which a caller observes, approves and cancels a task."""

from collections.abc import Callable, Sequence
from threading import Event
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct, field

from citepack.assistant.messages import JsonObject, ToolSpec
from citepack.assistant.records import CallRecord, PromptSizes
from citepack.changes.records import Channel
from citepack.context.model import Pack
from citepack.core.errors import InputError
from citepack.core.schemas import inlined_schema

Shape = TypeVar("Shape")

Stage = Literal[
    "context_start", "prompt_ready", "fast_path_ready", "model_waiting", "preview_ready"
]
"""Each comes at most once, in this order."""
EventName = Stage | Literal["tool_start", "tool_result", "tool_error", "notice"]

REFUSED_KEYWORDS = ("default", "discriminator")
"""JSON Schema keywords that some providers refuse."""


class TaskEvent(Struct, frozen=True):
    name: EventName
    task_id: str
    elapsed_ms: int
    message: str = ""
    pack: Pack | None = None
    sizes: PromptSizes | None = None
    """`pack` and `sizes` come with `prompt_ready`."""
    call: CallRecord | None = None


class ApprovalRequest(Struct, frozen=True):
    task_id: str
    call_id: str
    tool: str
    subject: str
    """All that will be done, to be shown whole."""
    note: str = ""


class ApprovalDecision(Struct, frozen=True):
    granted: bool
    channel: Channel


class AssistantTool(Struct, frozen=True):
    """A tool for the model. `run` returns text; a `CitepackError` becomes the call's error."""

    spec: ToolSpec
    run: Callable[[JsonObject], str]
    needs_approval: bool = False
    subject: Callable[[JsonObject], str | None] | None = None
    """What the person is shown; by default, the arguments. None waives approval for that call."""
    note: str = ""


class Control(Struct, frozen=True):
    """A caller's hooks into a task. Callbacks run on the task's thread."""

    listener: Callable[[TaskEvent], None] | None = None
    approver: Callable[[ApprovalRequest], ApprovalDecision | None] | None = None
    """Blocks until a person decides; None means that nobody did.

    With no approver, there are no commands or MCP tools, and other approvals are declined.
    """
    cancel: Event = field(default_factory=Event)
    """Set it from any thread. `task cancel` sets it too, so a waiting approver should watch it."""
    tools: Sequence[AssistantTool] = ()
    instructions: str = ""


def schema_of(shape: object) -> JsonObject:
    return inlined_schema(shape, without=REFUSED_KEYWORDS)


def typed_tool(
    name: str,
    description: str,
    shape: type[Shape],
    run: Callable[[Shape], str],
    *,
    subject: Callable[[Shape], str | None] | None = None,
    note: str = "",
) -> AssistantTool:
    """A tool whose arguments are a Struct. With a `subject` to show, it needs approval."""

    def read(arguments: JsonObject) -> Shape:
        try:
            return msgspec.convert(arguments, shape, strict=False)
        except msgspec.ValidationError as error:
            raise InputError("bad_arguments", f"The arguments are wrong: {error}.") from error

    return AssistantTool(
        ToolSpec(name, description, schema_of(shape)),
        lambda arguments: run(read(arguments)),
        needs_approval=subject is not None,
        subject=(lambda arguments: subject(read(arguments))) if subject else None,
        note=note,
    )
