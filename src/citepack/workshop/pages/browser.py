"""The Browser tab: control the work browser, record a test and check conditions."""

from collections.abc import Awaitable
from functools import partial

from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.core.text import pluralize
from citepack.studio.code import code
from citepack.studio.components import (
    Action,
    badge,
    box,
    button,
    dialog,
    empty_state,
    error_notice,
    field,
    folded,
    link,
    listing,
    notice,
    panel,
    text,
    toast,
)
from citepack.studio.dialogs import confirm, filling, prompt
from citepack.studio.page import Visit
from citepack.studio.wording import reword
from citepack.workshop.chromium import has_screen
from citepack.workshop.conditions import BrowserError, Check
from citepack.workshop.failures import TITLES
from citepack.workshop.operations import browser as work
from citepack.workshop.operations.browser import BrowserStatus
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.pixels import SaveBaseline, list_baselines, save_baseline
from citepack.workshop.pages.components import (
    check_view,
    conditions_field,
    follow_tree,
    icon_button,
)
from citepack.workshop.pages.live_view import LiveView
from citepack.workshop.recording import CONSENT, MAX_ACTIONS
from citepack.workshop.test_export import Language

_TICK_SECONDS = 0.3


async def build(visit: Visit) -> None:
    reword("bad_url", "Type its address, such as http://localhost:3000/.")
    page = _BrowserPage(visit)
    await page.draw_last_check()
    await page.tick()
    ui.timer(_TICK_SECONDS, page.tick)


class _BrowserPage:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._form = visit.unsaved("workshop/browser")
        self._status: BrowserStatus | None = None
        self._errors: list[BrowserError] | None = None
        with box("bench bench-wide"):
            with box("stack"):
                self._browser_panel()
                with panel("Record a test", "A draft for Playwright. The last 10 are kept."):
                    self._recording = box("stack")
            with box("stack"):
                with panel("Completion conditions", "Checked on today's files, with your login."):
                    self._conditions = conditions_field(self._form)
                    button("Check", self._check, kind="primary")
                    self._results = box("stack")
                with panel("Browser errors", "The last 100.") as actions:
                    self._error_list = box("stack")
                with actions:
                    link("Group them", "/workshop", classes="button button-quiet", part="failures")
                    button("Clear", lambda: visit.run(work.clear_browser_errors, EmptyRequest()))

    def _browser_panel(self) -> None:
        with panel("Work browser") as self._controls:
            with box("bench-row"):
                self._url = field("URL", placeholder="http://localhost:3000")
                self._form.keep(self._url, "url")
                opening = button("Open", partial(self._open, window=False), kind="primary")
                self._url.on("keydown.enter", opening.press, args=[])
                self._in_window = button("Open in a window", partial(self._open, window=True))
            self._problem = box("stack")
            self._tabs = box("cluster", role="group", aria_label="Tabs")
            self._live = LiveView(self._visit, self._show_problem)
            self._placeholder = box("stack")
        with self._controls:
            button("Reload", self._reload, icon_name="refresh")
            button("Save as baseline", self._baseline, kind="quiet")
            button("Close", partial(self._visit.run, work.close_browser, EmptyRequest()))

    async def tick(self) -> None:
        status = await self._visit.run(work.browser_status, EmptyRequest())
        errors = (await self._visit.run(work.list_browser_errors, EmptyRequest())).errors
        if status != self._status:
            self._draw(status, self._status)
            self._status = status
        if errors != self._errors:
            self._errors = errors
            with self._error_list.clear():
                if errors:
                    listing(errors, _error, 5)
                else:
                    text("None.", "muted")
        if status.open and not status.window:
            await self._live.refresh()

    def _draw(self, status: BrowserStatus, before: BrowserStatus | None) -> None:
        has_moved = before.url != status.url if before else not self._url.value
        if has_moved and status.url.startswith("http"):
            self._url.value = status.url
        if before is None or before.tabs != status.tabs:
            with self._tabs.clear():
                self._draw_tabs(status)
        self._controls.set_visibility(status.open)
        self._in_window.set_visibility(has_screen() and not status.open)
        self._live.element.set_visibility(status.open and not status.window)
        with self._placeholder.clear():
            if not status.open:
                empty_state("public", "No page is open", "Start your app, then open its URL here.")
            elif status.window:
                empty_state("open_in_new", "It has a window of its own", "Work there, check here.")
        with self._recording.clear():
            self._draw_recording(status)

    def _draw_tabs(self, status: BrowserStatus) -> None:
        def choosing(number: int, *, close: bool = False) -> Action:
            return partial(self._visit.run, work.choose_tab, work.ChooseTab(number, close))

        self._tabs.set_visibility(len(status.tabs) > 1)
        for number, tab in enumerate(status.tabs, 1):
            with box("live-tab"):
                label = f"Tab {number}: {tab.url.partition('://')[2][:60]}"
                button(label, choosing(number), kind="quiet").props["aria-pressed"] = str(
                    tab.shown
                ).lower()
                icon_button(f"Close tab {number}", "close", choosing(number, close=True))

    def _draw_recording(self, status: BrowserStatus) -> None:
        with box("spread"):
            with box("cluster"):
                if status.recording:
                    badge("recording", "bad")
                if status.actions is not None:
                    text(f"{len(status.actions)} of {pluralize(MAX_ACTIONS, 'action')}", "muted")
                elif not status.open:
                    text("Open a page first.", "muted")
                if status.recording:
                    button("Stop recording", self._stop, icon_name="stop_circle")
                elif status.open:
                    button("Start recording", self._record, icon_name="radio_button_checked")
            if status.actions is not None:
                self._draft_buttons(0)
        if status.full:
            notice("The recording is full. Nothing more is added.", "warn")
        for what in status.skipped:
            notice(f"Not recorded: {what}.", "warn")
        if status.actions:
            _actions(status.actions)
        for earlier, actions in enumerate(status.earlier, 1):
            with folded(f"An earlier recording: {pluralize(len(actions), 'action')}"):
                _actions(actions)
                self._draft_buttons(earlier)
        if status.actions is not None and not status.recording:
            with box("cluster"):
                button("Delete the recordings", self._delete_recordings, kind="quiet")

    def _draft_buttons(self, earlier: int) -> None:
        with box("cluster"):
            button("Draft for pytest", partial(self._export, "python", earlier))
            exporting = partial(self._export, "javascript", earlier)
            button("Draft for @playwright/test", exporting, kind="plain" if earlier else "primary")

    def _show_problem(self, error: CitepackError) -> None:
        with self._problem.clear():
            error_notice(error)

    async def _open(self, *, window: bool) -> None:
        await self._load(
            self._visit.run(work.open_browser, work.OpenBrowser(self._url.value or "", window))
        )

    async def _reload(self) -> None:
        await self._load(self._visit.run(work.reload_browser, EmptyRequest()))

    async def _load(self, loading: Awaitable[object]) -> None:
        try:
            self._problem.clear()
            await loading
        except CitepackError as error:
            self._show_problem(error)

    async def _delete_recordings(self) -> None:
        words = "Drafts that you have downloaded stay."
        if await confirm("Delete every recording?", words, "Delete", danger=True):
            await self._visit.run(work.delete_recordings, EmptyRequest())

    async def _baseline(self) -> None:
        async def save(typed: str) -> None:
            name = typed.strip()
            kept = (await self._visit.run(list_baselines, EmptyRequest())).baselines
            words = f"The picture that is kept as {name} will be lost."
            is_new = all(one.name != name for one in kept)
            if is_new or await confirm("Replace the baseline?", words, "Replace", danger=True):
                await self._visit.run(save_baseline, SaveBaseline(name))
                toast(f"Saved baseline:{name}.")

        await prompt("Keep this page's picture", "Name", "Save", use=save, unsaved=self._form)

    async def _stop(self) -> None:
        await self._live.flush_input()
        await self._visit.run(work.stop_recording, EmptyRequest())

    async def _record(self) -> None:
        if await confirm("Record a test?", CONSENT, "Record"):
            await self._visit.run(work.start_recording, work.StartRecording("studio"))

    async def _export(self, language: Language, earlier: int) -> None:
        await self._live.flush_input()
        wanted = work.ExportDraft(self._conditions(optional=True), language, earlier)
        draft = await self._visit.run(work.export_draft, wanted)
        with dialog(draft.file_name, wide=True) as window:
            advice = "It asserts the conditions on this page. Remove any private text you typed."
            text(advice, "muted")
            code(draft.text, draft.file_name).classes("source-view")
            with box("dialog-actions"):
                button("Close", window.close)
                saving = partial(ui.download.content, draft.text.encode(), draft.file_name)
                button("Download", saving, kind="primary", icon_name="download")

    async def _check(self) -> None:
        async with filling(self._results):
            await self._live.flush_input()
            check = await self._visit.run(check_conditions, CheckRequest(self._conditions()))
            self._form.put("check", check)
            await self._draw_check(check)

    async def draw_last_check(self) -> None:
        if check := self._form.get("check", Check):
            async with filling(self._results):
                await self._draw_check(check)

    async def _draw_check(self, check: Check) -> None:
        await follow_tree(self._visit, check.tree)
        check_view(check)


def _actions(actions: list[str]) -> None:
    with box("bench-list", tag="ol"):
        for action in actions:
            text(action[:200], tag="li")


def _error(error: BrowserError) -> None:
    with box():
        text(TITLES[error.kind], "eyebrow")
        text(error.text[:300], "mono")
