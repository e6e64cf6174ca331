"""UI components that the workshop's tabs share."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from struct import unpack

from anyio import to_thread
from nicegui import ui

from citepack.assistant.records import Task, TreeState
from citepack.operations.assistant.tasks import ListTasks, list_tasks
from citepack.operations.changes.apply import ApplyRequest, apply, preview_apply
from citepack.operations.project import Project
from citepack.studio.code import diff_view
from citepack.studio.components import (
    Action,
    Button,
    Tone,
    address,
    badge,
    box,
    button,
    dialog,
    field,
    moment,
    notice,
    shown,
    text,
)
from citepack.studio.dialogs import confirm
from citepack.studio.page import Visit
from citepack.studio.unsaved import Unsaved
from citepack.studio.wording import name_ids
from citepack.workshop.conditions import Check, Condition, ConditionResult, read_conditions
from citepack.workshop.operations.checks import current_tree
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.pixels import Pixels
from citepack.workshop.report import tree_text

_LISTED_TASKS = 50
_STALE_POLL_SECONDS = 3
_EXAMPLE = """\
[{"kind": "text",
  "selector": "#total",
  "value": "$42"},
 {"kind": "noErrors"}]"""


def go(part: str, **query: str) -> None:
    ui.navigate.to(address("/workshop", part=part, **query))


def focus(element: ui.element) -> None:
    element.client.run_javascript(f"citepackFocus('{element.html_id}')")


def json_field(label: str, value: str) -> ui.input:
    made = field(label, value, placeholder=_EXAMPLE, lines=True)
    return made.classes("code-field bench-json").props("spellcheck=false")


def conditions_field(form: Unsaved) -> Callable[..., tuple[Condition, ...]]:
    entry = form.keep(json_field("Conditions", ""), "conditions")
    kinds = "visible (selector), text (selector, value), url (value) and noErrors"
    text(f"Up to 12 of {kinds}.", "muted small")

    def read(*, optional: bool = False) -> tuple[Condition, ...]:
        typed = entry.value or ""
        if optional and "".join(typed.split()) in ("", "[]"):
            return ()
        return tuple(read_conditions(typed))

    return read


def choice(label: str, options: Mapping[str, str], value: str | None = None) -> ui.select:
    made = ui.select(
        {key: shown(words) for key, words in options.items()}, label=label, value=value
    )
    return made.props("outlined dense options-dense stack-label")


def icon_button(label: str, icon_name: str, action: Action) -> Button:
    made = button(label, action, kind="quiet", icon_name=icon_name).classes("bench-icon")
    made.props["title"] = shown(label)
    return made


async def recent_tasks(visit: Visit) -> list[Task]:
    tasks = (await visit.run(list_tasks, ListTasks(_LISTED_TASKS))).tasks
    name_ids({task.id: f"“{task_title(task, 40)}”" for task in tasks})
    return tasks


def task_title(task: Task, chars: int) -> str:
    words = " ".join(task.request.split())
    return f"{words[:chars]}…" if len(words) > chars else words


def task_choice(label: str, tasks: Sequence[Task]) -> ui.select:
    return choice(label, {task.id: task_title(task, 90) for task in tasks})


def data_url(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def picture(path: str, label: str, marks: Sequence[ConditionResult] = ()) -> None:
    def enlarge() -> None:
        with dialog(label, wide=True) as window:
            with box("dialog-details"):
                _marked(png, label, marks)
            with box("dialog-actions"):
                button("Close", window.close).props("autofocus")

    try:
        png = Path(path).read_bytes()
    except OSError:
        text(f"{label} is no longer kept.", "muted small")
        return
    with box(
        "shot-frame",
        tabindex="0",
        role="button",
        aria_label=f"Enlarge: {label}",
        title="Click to enlarge",
    ) as frame:
        _marked(png, label, marks)
    for event in ("click", "keydown.enter.prevent", "keydown.space.prevent"):
        frame.on(event, enlarge, args=[])


def _marked(png: bytes, label: str, marks: Sequence[ConditionResult]) -> None:
    whole = unpack(">II", png[16:24]) * 2  # a PNG's width and height
    with box("shot"):
        box(tag="img", alt=label).props["src"] = data_url(png, "png")
        for number, result in enumerate(marks, 1):
            if result.box and result.box[0] < whole[0] and result.box[1] < whole[1]:
                shares = zip(("left", "top", "width", "height"), result.box, whole, strict=True)
                style = "; ".join(f"{side}: {100 * at / of:.2f}%" for side, at, of in shares)
                with box(f"shot-mark tone-{'good' if result.passed else 'bad'}").style(style):
                    text(str(number), tag="span")


def passed_badge(passed: bool) -> None:
    badge("passed" if passed else "failed", "good" if passed else "bad")


def status_badge(status: str) -> None:
    """Draw a status. Green is only for `passed`, never for `finished`."""
    tones: dict[str, Tone] = {"passed": "good", "running": "warn"}
    tones |= dict.fromkeys(
        ["failed", "error", "timed_out", "blocked", "rejected", "missing"], "bad"
    )
    badge(status.replace("_", " "), tones.get(status, "neutral"))


def outdated_badge() -> ui.element:
    return badge("the files changed since", "warn")


async def follow_tree(visit: Visit, tree: TreeState | None) -> None:
    """Draw a badge that shows whenever the project's files are no longer in the state `tree`."""

    async def look() -> None:
        line.set_visibility(await visit.run(current_tree, EmptyRequest()) != tree)

    with box("cluster", role="status") as line:
        outdated_badge()
    await look()
    ui.timer(_STALE_POLL_SECONDS, look, immediate=False)


def check_view(check: Check) -> None:
    if check.reload_reason:
        notice(f"The page was loaded afresh, because {check.reload_reason}.")
    with box():
        text(check.summary, "strong")
        text(check.scope, "muted small")
    with box("findings", tag="ul"):
        for number, result in enumerate(check.results, 1):
            with box(tag="li"):
                passed_badge(result.passed)
                with box():
                    text(f"{number}. {result.condition}")
                    text(result.observed, "muted small")
    picture(check.screenshot, "The screenshot", check.results)
    with box("cluster muted small"):
        moment(check.created_at)
        text(f"{check.url} · {check.setting} · {tree_text(check.tree)}")


def pixels_view(pixels: Pixels) -> None:
    with box("cluster"):
        badge(
            "pixels differ" if pixels.differ else "same pixels",
            "warn" if pixels.differ else "neutral",
        )
        text(f"{pixels.summary} That says nothing of which is right.")
        with box("muted small"):
            moment(pixels.created_at)
    with box("shots"):
        labels = (pixels.first, pixels.second, "The difference")
        for label, path in zip(labels, (*pixels.pictures, pixels.difference), strict=True):
            with box("stack tight"):
                text(label, "muted small bench-clipped")
                picture(path, label)


async def offer_apply(project: Project, proposal: str, where: str) -> bool:
    """Show a proposal's diff and apply it if confirmed. `project` may be a comparison's copy."""
    view = await to_thread.run_sync(preview_apply, project, ApplyRequest(proposal))
    words = f"This writes to {where}."
    if not await confirm("Apply?", words, "Apply", details=lambda: diff_view(view.diff), wide=True):
        return False
    await to_thread.run_sync(apply, project, ApplyRequest(proposal, "studio"))
    return True
