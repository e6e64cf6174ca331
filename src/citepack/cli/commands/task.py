"""`citepack task`: list, show and cancel the assistant's tasks."""

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.cli.views.changes import labelled, paragraphs
from citepack.cli.views.tasks import message_text, prompt_text, sizes_text, usage_text
from citepack.core.text import one_line
from citepack.operations.assistant.tasks import (
    CancelTask,
    ListTasks,
    ShowTask,
    TaskDetail,
    TaskList,
    cancel_task,
    list_tasks,
    show_task,
)


@click.group("task", cls=Group)
def command() -> None:
    """See what a model was asked, and what it did."""


@command.command("list")
@click.option("--limit", default=20, show_default=True, help="How many to list.")
def list_(limit: int) -> None:
    """List tasks, newest first."""
    emit(list_tasks(current_project(), ListTasks(limit)), _listing)


@command.command()
@click.argument("id", required=False)
@click.option("--prompt", is_flag=True, help="Print every prompt as it was sent, and its reply.")
def show(id: str | None, prompt: bool) -> None:
    """Show a task's record; by default the newest."""
    emit(show_task(current_project(), ShowTask(id, prompt)), _steps if prompt else _record)


@command.command()
@click.argument("id")
def cancel(id: str) -> None:
    """Stop a running task."""
    emit(
        cancel_task(current_project(), CancelTask(id)),
        lambda done: f"{done.id} {'is stopping' if done.was_running else 'had already ended'}.",
    )


def _listing(found: "TaskList") -> str:
    rows = [
        f"{task.id}  {task.created_at}  {task.status:19} {one_line(task.request)[:70]}"
        for task in found.tasks
    ]
    return "\n".join(rows) or "There are no tasks."


def _record(detail: "TaskDetail") -> str:
    task = detail.task
    facts = labelled(
        Request=task.request,
        Model=task.provider and f"{task.provider} {task.model}",
        Usage=usage_text(task.usage),
        Prompt=sizes_text(task.sizes) if task.sizes else None,
        Pack=task.pack_id,
        Proposal=task.proposal and f"{task.proposal} ({detail.proposal_state})",
        Error=f"{task.error.message} [{task.error.error}]" if task.error else None,
    )
    calls = [
        f"{call.id} {one_line(f'{call.tool} {call.arguments}')[:200]}: {call.error or call.status}"
        for call in task.calls
    ]
    approvals = [
        f"{each.call} {'approved' if each.granted else 'declined'} by {one_line(each.name)} "
        f"({each.channel}) at {each.at}"
        for each in task.approvals
    ]
    changes = [
        f"{one_line(change.path)} {(change.before_sha256 or 'absent')[:12]} -> "
        f"{(change.after_sha256 or 'absent')[:12]} ({change.source})"
        for change in task.checkpoints
    ]
    heading = f"{task.id} ({task.kind}, {task.created_at}): {task.status}"
    return paragraphs(
        [heading, *facts], calls, approvals, changes, [task.answer] if task.answer else []
    )


def _steps(detail: "TaskDetail") -> str:
    blocks = []
    for step in detail.steps:
        blocks += [f"# Step {step.number}: {one_line(step.purpose)}", prompt_text(step.prompt)]
        if step.reply:
            blocks.append(f"[reply]\n{message_text(step.reply)}")
    return "\n\n".join(blocks) or f"{detail.task.id} sent nothing to a model."
