"""Asking a model for text or for a typed value, with no proposal. Work areas build on this."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct, field, json

from citepack.assistant import instructions
from citepack.assistant.control import Control, schema_of
from citepack.assistant.conversation import Model
from citepack.assistant.messages import Turn
from citepack.assistant.prompt import PromptInputs
from citepack.assistant.providers.selection import assistant_settings, provider_of
from citepack.assistant.records import Usage
from citepack.assistant.replies import Judged, fault, read_reply, without_thoughts
from citepack.assistant.sections import Wiki
from citepack.context.evidence import Evidence
from citepack.core.errors import Diagnostic
from citepack.operations.assistant import ask_evidence
from citepack.operations.assistant.task_runs import (
    project_tools,
    require_provider,
    task_run,
    toolbox,
)
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project

_GENERAL = "You help with a software project."


class ModelCallRequest(Struct, frozen=True):
    task: str
    kind: str = "consult"
    """Names the task in its record."""
    output: Any = None
    """A type that msgspec can decode. With None, the reply is plain text."""
    check: Callable[[Any], Sequence[Diagnostic]] | None = None
    """Checks the reply. Its findings go back to the model, twice at most."""
    evidence: Sequence[Evidence] = ()
    """Reference material, as from `show`. It comes before the pack's."""
    with_pack: bool = False
    """Add the evidence and the wiki pages that a pack finds for the task."""
    with_project_tools: bool = False
    """Offer search, read, commands and MCP servers, beside `control.tools`."""
    turns: tuple[Turn, ...] = ()
    control: Control = field(default_factory=Control)
    may_pass_total: bool = True
    """Whether `evidence` comes on top of the prompt's default total."""


class ModelCallResult(Struct, frozen=True):
    task_id: str
    text: str
    value: Any
    """An instance of `output`, or the text."""
    model: str
    usage: Usage


@operation(Effect.PROPOSES)
def call_model(project: Project, request: ModelCallRequest) -> ModelCallResult:
    """Put a request to the model, under the same caps, redaction and record as `ask`."""
    provider = require_provider(provider_of(assistant_settings()))
    schema = None if request.output is None else schema_of(request.output)
    with task_run(project, request.kind, request.task, request.control) as run:
        wiki, found = Wiki(), None
        if request.with_pack:
            found = ask_evidence.gather(project, run.task.request, provider.settings.prompt)
            ask_evidence.keep(project, run, found)
            wiki = ask_evidence.wiki_of(project, found)
        inputs = PromptInputs(
            rules=instructions.rules(request.control.instructions or _GENERAL, schema=schema),
            request=request.task,
            schema=schema,
            given=request.evidence,
            may_pass_total=request.may_pass_total,
            evidence=found.evidence if found else (),
            wiki=wiki,
            turns=request.turns,
        )
        tools = project_tools(project, run, provider, {}) if request.with_project_tools else []
        value = Model(run, provider).converse(
            inputs,
            lambda text: _judge(request, run.redact(text)),
            purpose=request.kind,
            toolbox=toolbox(project, run, provider, tools),
            pack=found,
        )
        run.update(answer=value if schema is None else run.redact(json.encode(value).decode()))
    run.enter("preview_ready")
    return ModelCallResult(run.task.id, run.task.answer, value, provider.model, run.task.usage)


def _judge(request: ModelCallRequest, text: str) -> Judged[Any]:
    judged: Judged[Any] = Judged(without_thoughts(text))
    if request.output is not None:
        judged = read_reply(text, request.output)
    elif not judged.value:
        return Judged(None, [fault("empty_reply", "The reply is empty.")])
    faults = judged.faults or (request.check(judged.value) if request.check else ())
    return Judged(None, faults) if faults else judged
