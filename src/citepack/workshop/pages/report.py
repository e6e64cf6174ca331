"""The Report tab: download an evidence ZIP, or verify one."""

from msgspec import Struct
from nicegui import ui
from nicegui.events import UploadEventArguments

from citepack.assistant.records import Task
from citepack.core.identity import now
from citepack.core.text import pluralize
from citepack.studio.components import (
    badge,
    box,
    button,
    empty_state,
    field,
    listing,
    moment,
    notice,
    panel,
    shown,
    text,
)
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.workshop.archive import MAX_ZIP_BYTES
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.compare import list_compared_tasks
from citepack.workshop.operations.reports import (
    ReportRequest,
    VerifyReport,
    create_report,
    verify_report,
)
from citepack.workshop.pages.components import recent_tasks, status_badge, task_title


async def build(visit: Visit) -> None:
    with box("bench"):
        with panel("Evidence ZIP", "For 1 to 10 tasks. It is downloaded, and never uploaded."):
            if tasks := await _offered_tasks(visit):
                _maker(visit, tasks)
            else:
                empty_state("inventory_2", "No tasks yet", "Each request on Ask becomes a task.")
        with panel("Verify a ZIP", "Finds a member that was changed, added or removed."):
            _verifier(visit)


class _Offered(Struct, frozen=True):
    task: Task
    copy: str = ""
    is_asked_for: bool = False


class _Receipt(Struct, frozen=True):
    at: str
    size: str
    fingerprint: str
    omitted: list[str]


async def _offered_tasks(visit: Visit) -> list[_Offered]:
    """List the project's tasks and its comparisons', with the comparison that led here first."""
    offered = [_Offered(task) for task in await recent_tasks(visit)]
    offered += [
        _Offered(
            one.task, f"copy {one.side.upper()}", one.comparison == visit.query.get("comparison")
        )
        for one in await visit.run(list_compared_tasks, EmptyRequest())
    ]
    return sorted(offered, key=lambda one: (one.is_asked_for, one.task.created_at), reverse=True)


def _maker(visit: Visit, offered: list[_Offered]) -> None:
    form = visit.unsaved(f"workshop/report/{visit.query.get('comparison', '')}")
    ticks: dict[str, ui.checkbox] = {}

    def row(one: _Offered) -> None:
        with box("spread"):
            tick = ui.checkbox(shown(task_title(one.task, 120)), value=one.is_asked_for)
            ticks[one.task.id] = form.keep(tick, one.task.id).props("dense").classes("grows")
            with box("cluster muted small"):
                if one.copy:
                    badge(one.copy)
                moment(one.task.created_at)
                status_badge(one.task.status)

    async def download() -> None:
        async with filling(result):
            chosen = tuple(id for id, tick in ticks.items() if tick.value)
            wanted = ReportRequest(chosen, *(bool(extra.value) for extra in extras))
            made = await visit.run(create_report, wanted)
            ui.download.content(made.data, "evidence.zip", "application/zip")
            size = f"{pluralize(len(made.members), 'member')}, {len(made.data):,} bytes"
            form.put("made", receipt := _Receipt(now(), size, made.fingerprint, made.omitted))
            _receipt(receipt)

    listing(offered, row, 10)
    text("Also include", "eyebrow bench-rule")
    labels = (
        "Up to 5 captures (pictures can't be redacted)",
        "The saved baselines",
        "Up to 30 checkpoints: each file's text, before and after",
    )
    with box("stack tight"):
        extras = [form.keep(ui.checkbox(label), label).props("dense") for label in labels]
    button("Download the ZIP", download, kind="primary", icon_name="download")
    with box("stack") as result, box("filling"):
        if last := form.get("made", _Receipt):
            _receipt(last)


def _receipt(made: _Receipt) -> None:
    with notice(f"evidence.zip has {made.size}.", advice="Look through it before you share it."):
        text(f"Fingerprint {made.fingerprint}", "mono")
        for what in made.omitted:
            text(f"Left out: {what}", "muted small")
        with box("muted small"):
            moment(made.at)


def _verifier(visit: Visit) -> None:
    chosen: tuple[str, bytes] | None = None

    async def choose(upload: UploadEventArguments) -> None:
        nonlocal chosen
        chosen = upload.file.name, await upload.file.read()
        chooser.reset()
        await verify()

    async def verify() -> None:
        if chosen is None:
            return
        name, data = chosen
        async with filling(result):
            text(name, "strong")
            wanted = VerifyReport(data, (fingerprint.value or "").strip() or None)
            found = await visit.run(verify_report, wanted)
            lines = found.findings
            if not found.intact and found.fingerprint_matches is not False:
                lines = ["It has been altered.", *lines]
            with notice(lines[0], "good" if found.intact else "bad"):
                for line in lines[1:]:
                    text(line)
                text(f"Fingerprint {found.fingerprint}", "mono muted")

    async def too_large() -> None:
        nonlocal chosen
        chosen = None
        async with filling(result):
            notice("This is over 16 MiB, which no report is.", "bad")

    fingerprint = field("Its fingerprint, if you have it")
    visit.unsaved("workshop/verify").keep(fingerprint, "fingerprint").on_value_change(verify)
    chooser = ui.upload(
        auto_upload=True, max_file_size=MAX_ZIP_BYTES, on_upload=choose, on_rejected=too_large
    ).classes("hidden")
    picking = f"() => getElement({chooser.id}).$refs.qRef.pickFiles()"
    button("Choose a ZIP…", lambda: None).on("click", js_handler=picking)
    result = box("stack")
