"""A task's record. These fields are also its JSON. All text in it is redacted."""

from typing import Literal

from msgspec import Struct

from citepack.assistant.messages import Message, Prompt
from citepack.changes.records import Channel
from citepack.core.errors import ErrorReport

TaskStatus = Literal[
    "running",
    "finished",
    "needs_clarification",
    "no_provider",
    "dry_run",
    "failed",
    "cancelled",
    "interrupted",
]
"""`finished` says that an answer or a preview was made, and nothing of how good it is."""


class PromptSizes(Struct, frozen=True):
    """In characters. `raw` is before anything was shortened."""

    okf_raw_chars: int = 0
    okf_compacted_chars: int = 0
    okf_saved_chars: int = 0
    prompt_raw_chars: int = 0
    prompt_chars: int = 0
    limit: int = 0
    sections: dict[str, int] = {}
    """How `prompt_chars` divides, by the names that `limit` is shared among."""


class Usage(Struct, frozen=True):
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """An estimate in US dollars; None when the model's price isn't known."""


class CallRecord(Struct, frozen=True):
    id: str
    tool: str
    arguments: str
    started_at: str
    status: Literal["running", "result", "error"] = "running"
    output: str = ""
    error: str | None = None
    """A code, such as `declined` or `command_failed`. `output` says more."""
    seconds: float = 0.0


class CallApproval(Struct, frozen=True):
    """A person's yes or no to one call. It is never used for another."""

    id: str
    call: str
    granted: bool
    name: str
    email: str
    channel: Channel
    at: str
    subject: str
    sha256: str
    """Of the tool's name and its exact arguments."""


class TreeState(Struct, frozen=True):
    head: str | None
    sha256: str
    """Of the paths and hashes of all indexed files."""


class Checkpoint(Struct, frozen=True):
    """One file, before and after. A hash is None where the file doesn't exist."""

    source: str
    """The id of the call that changed it, or of the proposal that would."""
    path: str
    before_sha256: str | None
    after_sha256: str | None
    written: bool
    """False for a proposal, whether or not it was applied later."""


class CheckpointText(Struct, frozen=True):
    text: str
    cut: bool


class Task(Struct, frozen=True, kw_only=True):
    id: str
    created_at: str
    kind: str
    """`ask`, `refresh`, `summarize`, or what another caller named it."""
    request: str
    status: TaskStatus = "running"
    follows: str | None = None
    """The task before it in a conversation."""
    role: str | None = None
    provider: str | None = None
    model: str | None = None
    pack_id: str | None = None
    proposal: str | None = None
    answer: str = ""
    error: ErrorReport | None = None
    calls: list[CallRecord] = []
    approvals: list[CallApproval] = []
    before: TreeState | None = None
    after: TreeState | None = None
    checkpoints: list[Checkpoint] = []
    usage: Usage = Usage()
    sizes: PromptSizes | None = None
    finished_at: str | None = None


class TaskStep(Struct, frozen=True):
    """One request to the model exactly as it was sent, and its reply if one came."""

    number: int
    purpose: str
    prompt: Prompt
    reply: Message | None = None
