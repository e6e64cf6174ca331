"""The dialog of recorded requests, which outlive a conversation and a launch."""

from citepack.assistant.records import Task
from citepack.operations.assistant.tasks import ListTasks, list_tasks
from citepack.studio.code import prose
from citepack.studio.components import box, button, dialog, link, listing, moment, text
from citepack.studio.page import Visit

_TASKS_SEARCHED = 200


async def show_earlier_requests(visit: Visit, kind: str) -> None:
    """Show the latest tasks of one kind, newest first."""
    recent = (await visit.run(list_tasks, ListTasks(_TASKS_SEARCHED))).tasks
    tasks = [task for task in recent if task.kind == kind]
    with dialog("Earlier requests", wide=bool(tasks)) as window:
        with box("dialog-details stack", tabindex="0"):
            listing(tasks, _draw, 10)
            if not tasks:
                text("There are none yet.", "muted")
        with box("dialog-actions"):
            button("Close", window.close).props("autofocus")


def _draw(task: Task) -> None:
    with box("card stack tight"):
        with box("cluster muted small"):
            moment(task.created_at)
            if task.proposal:
                link("Its proposal", "/review", id=task.proposal)
        text(task.request, "strong lines")
        if task.answer and task.status != "no_provider":
            prose(task.answer)
