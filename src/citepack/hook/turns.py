"""Handles the prompt and stop events. These run once a turn, so they may load the operations."""

from contextlib import suppress

from citepack.changes.guard import GuardReport
from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.limits import MAX_TASK_CHARS
from citepack.core.text import one_line, pluralize
from citepack.hook.events import HookEvent
from citepack.hook.project_rules import HookProject
from citepack.hook.replies import PASS, HookReply, added_context, failure, one_more_turn, warning
from citepack.hosts.reply_formats import ReplyFormat
from citepack.operations.changes.turns import AgentTurn, EndTurn, TurnReport, begin_turn, end_turn
from citepack.operations.clones import every_clone
from citepack.repo.work_tree import linked_at, modified_at, other_trees, state_folder, turn_file

_PROMPT_BUDGET = 6_000  # Claude Code replaces more than 10,000 characters by a preview
_MAX_LISTED = 20
# The change may be the person's own, so the agent must not be sent to take it back.
_TELL_THE_PERSON = (
    "Leave these files exactly as they are: some of the changes may be the person's. "
    "Tell the person which of them you made and why, so that they can arrange a handoff "
    "or an approval. Then stop."
)
_MEND_THEM = (
    "Mend these before you stop; `citepack check --diff` checks again. If a break is meant, "
    "isn't from your own edits, or is in a file that you may not write or a clone that pins an "
    "older release, tell the person instead."
)


def on_prompt(event: HookEvent, project: HookProject, *, with_pack: bool) -> HookReply:
    project.visit(event.cwd)
    opened = project.open(project.root)
    begin_turn(opened, AgentTurn(event.session), recover=False)
    for root in _around(project):
        begin_quietly(event, project, root)
    prompt = event.fields.get("prompt")
    if not with_pack or not isinstance(prompt, str):
        return PASS
    if not prompt.strip() or prompt.startswith("/"):  # the host's own commands
        return PASS

    from citepack.context.render import render  # slow, and a tool call may load this module
    from citepack.operations.evidence.pack import PackRequest, pack

    found = pack(
        opened, PackRequest(prompt[:MAX_TASK_CHARS], _PROMPT_BUDGET, hub=False), recover=False
    )
    if found.retrieval.actionability != "ready":
        return PASS
    return added_context(event.name or "UserPromptSubmit", render(found))


def _around(project: HookProject) -> list[str]:
    """The outermost folder whose rules still hold, once the agent has gone into a clone."""
    return [root for root, _ in project.rulers(project.root)[1:]][-1:]


def begin_quietly(event: HookEvent, project: HookProject, root: str) -> None:
    """Begin a turn, ignoring errors: the agent's command may be about to fix their cause."""
    with suppress(CitepackError):
        begin_turn(project.open(root), AgentTurn(event.session), recover=False)


def on_stop(event: HookEvent, project: HookProject, form: ReplyFormat, *, warn: bool) -> HookReply:
    reports = _end_everywhere(event, project)
    parts = []
    for root, report in reports.items():
        where = [] if root == project.root else [f"In the work tree {one_line(root)}:"]
        found = (_violations(report.guard), _TELL_THE_PERSON), (_breaks(report.breaks), _MEND_THEM)
        parts += [([*where, *lines], advice) for lines, advice in found if lines]
    if not parts:
        cause = next(filter(None, (report.failure for report in reports.values())), None)
        return failure(f"Breaks weren't looked for. {cause}") if cause else PASS
    if warn or event.is_continuing:
        return warning(form, "\n\n".join("\n".join(lines) for lines, _ in parts))
    return one_more_turn(form, "\n\n".join("\n".join([*lines, then]) for lines, then in parts))


def _end_everywhere(event: HookEvent, project: HookProject) -> dict[str, TurnReport]:
    """End the turn in the agent's work tree, and in each other tree or clone it has worked in."""
    project.visit(event.cwd)
    others = (*other_trees(project.root), *_clones_apart(project))
    states = {root: state for root in others if (state := state_folder(root))}
    times = {root: modified_at(turn_file(state, event.session)) for root, state in states.items()}
    began = {root: time for root, time in times.items() if time is not None}
    reports = {}
    for root in dict.fromkeys((project.root, *_around(project), *began)):
        is_new = any(time <= (linked_at(root) or 0) for time in began.values())
        # An agent gets one more turn and no more, so in that turn breaks aren't looked for.
        turn = EndTurn(event.session, finds_breaks=not event.is_continuing, made_the_tree=is_new)
        reports[root] = end_turn(project.open(root), turn, recover=False)
    return reports


def _clones_apart(project: HookProject) -> list[str]:
    """The listed clones elsewhere and, if the agent has gone into one, the project that it left."""
    clones = every_clone(project.open(project.opened)) if project.listed else ()
    roots = [*filter(project.is_listed_elsewhere, (str(clone.root) for _, clone in clones))]
    return [*roots, project.opened] if project.root in roots else roots


def _violations(report: GuardReport) -> list[str]:
    if not (found := report.violations):
        return []
    return [
        f"{pluralize(len(found), 'file')} changed during this turn without the right to:",
        *_listed([violation.reason for violation in found]),
        *(one_line(n.message) for n in report.diagnostics if n.code == "folder_not_searched"),
    ]


def _breaks(found: list[Diagnostic]) -> list[str]:
    places = [f"{one.path}:{one.line or 1}: {' '.join(one.message.split())}" for one in found]
    heading = f"The changes of this turn leave {pluralize(len(found), 'place')} broken:"
    return [heading, *_listed(places)] if found else []


def _listed(items: list[str]) -> list[str]:
    rest = [f"- and {len(items) - _MAX_LISTED:,} more"] if items[_MAX_LISTED:] else []
    return [*(f"- {one_line(item)}" for item in items[:_MAX_LISTED]), *rest]
