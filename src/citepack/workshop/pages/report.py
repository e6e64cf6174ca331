"""The Report tab: download an evidence ZIP, or verify one."""

from nicegui import ui
from nicegui.events import UploadEventArguments

from citepack.assistant.records import Task
from citepack.core.text import pluralize
from citepack.studio.components import (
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
from citepack.workshop.operations.reports import (
    ReportRequest,
    VerifyReport,
    create_report,
    verify_report,
)
from citepack.workshop.pages.components import recent_tasks, status_badge


async def build(visit: Visit) -> None:
    with box("bench"):
        with panel("Evidence ZIP", "For 1 to 10 tasks. It is downloaded, and never uploaded."):
            if tasks := await recent_tasks(visit):
                _maker(visit, tasks)
            else:
                empty_state("inventory_2", "No tasks yet", "Each request on Ask becomes a task.")
        with panel("Verify a ZIP", "Finds a member that was changed, added or removed."):
            _verifier(visit)


def _maker(visit: Visit, tasks: list[Task]) -> None:
    ticks: dict[str, ui.checkbox] = {}

    def row(task: Task) -> None:
        with box("spread"):
            words = shown(" ".join(task.request.split())[:120])
            ticks[task.id] = ui.checkbox(words).props("dense").classes("grows")
            with box("cluster muted small"):
                moment(task.created_at)
                status_badge(task.status)

    async def download() -> None:
        async with filling(result):
            chosen = tuple(id for id, tick in ticks.items() if tick.value)
            wanted = ReportRequest(chosen, *(bool(extra.value) for extra in extras))
            made = await visit.run(create_report, wanted)
            ui.download.content(made.data, "evidence.zip", "application/zip")
            size = f"{pluralize(len(made.members), 'member')}, {len(made.data):,} bytes"
            with notice(f"evidence.zip has {size}.", advice="Look through it before you share it."):
                text(f"Fingerprint {made.fingerprint}", "mono")
                for what in made.omitted:
                    text(f"Left out: {what}", "muted small")

    listing(tasks, row, 10)
    text("Also include", "eyebrow bench-rule")
    labels = (
        "Up to 5 captures (pictures can't be redacted)",
        "The saved baselines",
        "Up to 30 checkpoints: each file's text, before and after",
    )
    with box("stack tight"):
        extras = [ui.checkbox(label).props("dense") for label in labels]
    button("Download the ZIP", download, kind="primary", icon_name="download")
    result = box("stack")


def _verifier(visit: Visit) -> None:
    async def verify(upload: UploadEventArguments) -> None:
        async with filling(result):
            wanted = VerifyReport(await upload.file.read(), fingerprint.value or None)
            chooser.reset()
            found = await visit.run(verify_report, wanted)
            words = f"All {pluralize(found.members, 'member')} match the manifest."
            with notice(words, "good") if found.intact else notice("It has been altered.", "bad"):
                for fault in found.faults:
                    text(f"{fault.problem}: {fault.member}", "mono")
                text(f"Fingerprint {found.fingerprint}", "mono muted")

    async def too_large() -> None:
        async with filling(result):
            notice("This is over 16 MiB, which no report is.", "bad")

    fingerprint = field("Its fingerprint, if you have it")
    chooser = ui.upload(
        auto_upload=True, max_file_size=MAX_ZIP_BYTES, on_upload=verify, on_rejected=too_large
    ).classes("hidden")
    picking = f"() => getElement({chooser.id}).$refs.qRef.pickFiles()"
    button("Choose a ZIP…", lambda: None).on("click", js_handler=picking)
    result = box("stack")
