"""The start and the end of an agent's turn. These run once a turn, so they use the operations."""

from contextlib import suppress

from citepack.core.errors import CitepackError
from citepack.core.limits import MAX_TASK_CHARS
from citepack.core.text import one_line, pluralize
from citepack.hook.events import HookEvent
from citepack.hook.project_rules import HookProject
from citepack.hook.replies import PASS, HookReply, added_context, one_more_turn, warning
from citepack.operations.changes.turns import AgentTurn, begin_turn, end_turn

_PROMPT_BUDGET = 6_000  # Claude Code replaces more than 10,000 characters by a preview
_MOST_FILES = 20


def on_prompt(
    event: HookEvent, site: HookProject, host: str | None, *, with_pack: bool
) -> HookReply:
    project = site.project(site.root)
    begin_turn(project, AgentTurn(event.session), recover=False)
    prompt = event.fields.get("prompt")
    if not with_pack or host == "cursor" or not isinstance(prompt, str):
        return PASS
    if not prompt.strip() or prompt.startswith("/"):  # the host's own commands
        return PASS

    from citepack.context.render import render
    from citepack.operations.evidence.pack import PackRequest, pack

    found = pack(project, PackRequest(prompt[:MAX_TASK_CHARS], _PROMPT_BUDGET), recover=False)
    if found.retrieval.actionability != "ready":
        return PASS
    return added_context(event.name or "UserPromptSubmit", render(found))


def begin_quietly(event: HookEvent, site: HookProject) -> None:
    """A command isn't denied for this: the agent may be about to mend what is wrong."""
    with suppress(CitepackError):
        begin_turn(site.project(site.root), AgentTurn(event.session), recover=False)


def on_stop(event: HookEvent, site: HookProject, host: str | None, *, warn: bool) -> HookReply:
    report = end_turn(site.project(site.root), AgentTurn(event.session), recover=False)
    found = report.violations
    if not found:
        return PASS
    lines = [f"{pluralize(len(found), 'file')} changed during this turn without the right to:"]
    lines += [f"- {one_line(violation.reason)}" for violation in found[:_MOST_FILES]]
    if len(found) > _MOST_FILES:
        lines.append(f"- and {len(found) - _MOST_FILES:,} more")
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
