"""Handles the prompt and stop events. These run once a turn, so they may load the operations."""

from contextlib import suppress

from citepack.core.errors import CitepackError
from citepack.core.limits import MAX_TASK_CHARS
from citepack.core.text import one_line, pluralize
from citepack.hook.events import HookEvent
from citepack.hook.project_rules import HookProject
from citepack.hook.replies import PASS, HookReply, added_context, one_more_turn, warning
from citepack.operations.changes.turns import AgentTurn, begin_turn, end_turn

_PROMPT_BUDGET = 6_000  # Claude Code replaces more than 10,000 characters by a preview
_MAX_FILES = 20


def on_prompt(
    event: HookEvent, project: HookProject, host: str | None, *, with_pack: bool
) -> HookReply:
    opened = project.open(project.root)
    begin_turn(opened, AgentTurn(event.session), recover=False)
    prompt = event.fields.get("prompt")
    if not with_pack or host == "cursor" or not isinstance(prompt, str):
        return PASS
    if not prompt.strip() or prompt.startswith("/"):  # the host's own commands
        return PASS

    from citepack.context.render import render  # slow, and a tool call may load this module
    from citepack.operations.evidence.pack import PackRequest, pack

    found = pack(opened, PackRequest(prompt[:MAX_TASK_CHARS], _PROMPT_BUDGET), recover=False)
    if found.retrieval.actionability != "ready":
        return PASS
    return added_context(event.name or "UserPromptSubmit", render(found))


def begin_quietly(event: HookEvent, project: HookProject) -> None:
    """Begin a turn, ignoring errors: the agent's command may be about to fix their cause."""
    with suppress(CitepackError):
        begin_turn(project.open(project.root), AgentTurn(event.session), recover=False)


def on_stop(event: HookEvent, project: HookProject, host: str | None, *, warn: bool) -> HookReply:
    report = end_turn(project.open(project.root), AgentTurn(event.session), recover=False)
    found = report.violations
    if not found:
        return PASS
    lines = [f"{pluralize(len(found), 'file')} changed during this turn without the right to:"]
    lines += [f"- {one_line(violation.reason)}" for violation in found[:_MAX_FILES]]
    if len(found) > _MAX_FILES:
        lines.append(f"- and {len(found) - _MAX_FILES:,} more")
    lines += [one_line(n.message) for n in report.diagnostics if n.code == "folder_not_searched"]
    if warn or event.is_continuing:
        return warning(host, "\n".join(lines))
    # The change may be the person's own, so the agent must not be sent to take it back.
    lines.append(
        "Leave these files exactly as they are: some of the changes may be the person's. "
        "Tell the person which of them you made and why, so that they can arrange a handoff "
        "or an approval. Then stop."
    )
    return one_more_turn(host, "\n".join(lines))
