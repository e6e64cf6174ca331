"""Terminal text for the assistant's tasks: progress, approvals, prompts and results."""

import sys

import click
from msgspec import json

from citepack.assistant.control import ApprovalDecision, ApprovalRequest, Control, TaskEvent
from citepack.assistant.messages import Message, Prompt
from citepack.assistant.records import PromptSizes, Usage
from citepack.cli.output import use_colour
from citepack.cli.prompts import ask, can_ask
from citepack.cli.views.changes import paragraphs, proposal_text
from citepack.context.notes.render import note_line
from citepack.context.render import render
from citepack.core.markdown import fenced
from citepack.core.text import one_line, pluralize
from citepack.operations.assistant.refresh import RefreshResult
from citepack.operations.assistant.summarize import SummarizedPack

_LOGGED_SIZES = (
    "okf_raw_chars",
    "okf_compacted_chars",
    "okf_saved_chars",
    "prompt_raw_chars",
    "prompt_chars",
)
_ARGUMENT_CHARS = 160


def terminal_control() -> "Control":
    """Log a task's progress to stderr. Only a person at a terminal can approve a call."""
    return Control(listener=_log, approver=_approve if can_ask() else None)


def _log(event: "TaskEvent") -> None:
    if event.name == "preview_ready":  # the result itself follows at once
        return
    details = event.message
    if event.name == "context_start":
        details = event.task_id
    elif event.sizes:
        details = sizes_text(event.sizes)
    elif call := event.call:
        outcome = call.error or f"{call.seconds:g} s"
        more = call.arguments[:_ARGUMENT_CHARS] if event.name == "tool_start" else outcome
        details = f"{call.id} {call.tool} {more}"
    line = one_line(f"{event.name} {details}".strip())
    click.secho(line, err=True, dim=(use_colour(sys.stderr) and event.name != "notice") or None)


def _approve(request: "ApprovalRequest") -> "ApprovalDecision":
    subject = "\n".join(f"  | {line}" for line in request.subject.split("\n"))
    shown = f"The model asks for {request.tool}:\n{subject}\n{request.note}"
    try:
        return ApprovalDecision(ask(shown, "Allow it?"), "terminal")
    except click.Abort:
        raise KeyboardInterrupt from None


def sizes_text(sizes: "PromptSizes") -> str:
    return " ".join(f"{name}={getattr(sizes, name)}" for name in _LOGGED_SIZES)


def usage_text(usage: "Usage") -> str:
    if not usage.steps:
        return "no reply from a model"
    cost = "price unknown" if usage.cost is None else f"about ${usage.cost:.4f}"
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{pluralize(usage.steps, 'step')}, {tokens}, {cost}"


def summarized_text(pack: "SummarizedPack") -> str:
    _, line = note_line(pack.summary)
    return f"{render(pack)}\n## Summary (an unreviewed draft, not a fact)\n{line}"


def refresh_text(result: "RefreshResult") -> str:
    pages = [
        one_line(f"{page.path}: {page.outcome.replace('_', ' ')}. {page.note}")
        for page in result.pages
    ]
    return paragraphs(
        [result.answer, *pages],
        [proposal_text(result.proposal)] if result.proposal else [],
        [f"{result.task_id}: {usage_text(result.usage)}."] if result.usage.steps else [],
    )


def message_text(message: "Message") -> str:
    calls = (f"calls {call.name} {call.arguments}" for call in message.calls)
    return fenced("\n".join(filter(None, [message.content, *calls])))


def prompt_text(prompt: "Prompt") -> str:
    blocks = [f"[{message.role}]\n{message_text(message)}" for message in prompt.messages]
    for tool in prompt.tools:
        offered = f"{tool.description}\n{json.encode(tool.parameters).decode()}"
        blocks.append(f"[tool {tool.name}]\n{fenced(offered)}")
    return "\n\n".join(blocks)
