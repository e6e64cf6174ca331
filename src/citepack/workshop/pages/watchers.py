"""The Watchers tab: define watchers, switch them on and list their suggestions."""

import re
from functools import partial
from typing import Any

from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.operations.operation import Operation
from citepack.studio.components import (
    badge,
    box,
    button,
    empty_state,
    error_notice,
    field,
    link,
    moment,
    panel,
    text,
)
from citepack.studio.dialogs import offer_undo
from citepack.studio.page import Visit
from citepack.workshop.operations import watchers as watching
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.pages.components import choice, icon_button
from citepack.workshop.watchers import INTERVAL_SECONDS, Watcher

_TRIGGERS = {"file": "A file changes", "time": "A time comes", "tool": "An MCP tool completes"}
_CALL_ID = r" \(task_\S+\)"
_EXAMPLES = {"file": "contracts/**", "time": "2030-01-31T09:00", "tool": "mcp_tracker_create_issue"}


async def build(visit: Visit) -> None:
    page = _WatchersPage(visit)
    await page.draw()
    ui.timer(INTERVAL_SECONDS, page.follow)


class _WatchersPage:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._drawn: watching.Watching | None = None
        with box("grid"):
            with box("stack"):
                self._watchers = box("stack")
                self._form()
            self._suggestions = box("stack")

    async def follow(self) -> None:
        if self._drawn and self._drawn.on:
            await self.draw()

    async def draw(self) -> None:
        try:
            found = await self._visit.run(watching.show_watching, EmptyRequest())
        except CitepackError as error:
            self._drawn = None
            with self._watchers.clear():
                error_notice(error)
            return
        if found != self._drawn:
            self._drawn = found
            with self._watchers.clear():
                self._draw_watchers(found)
            with self._suggestions.clear():
                self._draw_suggestions(found)

    async def _do(self, operation: Operation[Any, Any], request: object) -> None:
        await self._visit.run(operation, request)
        await self.draw()

    async def _remove(self, watcher: Watcher) -> None:
        await self._do(watching.remove_watcher, watching.WatcherName(watcher.name))
        offer_undo(f"Removed {watcher.name}.", partial(self._do, watching.add_watcher, watcher))

    def _form(self) -> None:
        async def add() -> None:
            name_, target_, request_ = (one.value or "" for one in (name, target, request))
            await self._do(
                watching.add_watcher, Watcher(name_.strip(), on.value, target_, request_)
            )
            name.value = target.value = request.value = ""

        with panel("New watcher"):
            with box("bench-row"):
                name, on = field("Name"), choice("When", _TRIGGERS, "file")
            target = field("Which", placeholder=_EXAMPLES["file"])
            on.on_value_change(lambda: target.props.update(placeholder=_EXAMPLES[on.value]))
            request = field("Request to suggest", lines=True)
            button("Add", add)
        form = self._visit.unsaved("workshop/watcher")
        for key, control in {"name": name, "on": on, "target": target, "request": request}.items():
            form.keep(control, key)

    def _draw_watchers(self, found: watching.Watching) -> None:
        with panel("Watchers", "Up to 10. They are off after a restart.", flush=True) as actions:
            for one in found.watchers:
                with box("item cluster"):
                    with box("grows"):
                        text(one.name, "strong")
                        text(f"{_TRIGGERS[one.on]}: {one.target}", "muted small")
                        if idle := found.idle.get(one.name):
                            text(idle, "small strong")
                    if one.name not in found.on:
                        badge("off")
                    elif idle:
                        badge("done") if one.on == "time" else badge("nothing to watch", "warn")
                    else:
                        badge("on", "accent")
                    icon_button(f"Remove {one.name}", "close", partial(self._remove, one))
            if not found.watchers:
                text("None defined yet.", "item muted")
        with actions:
            if found.on:
                button("Switch off", partial(self._do, watching.switch_off, EmptyRequest()))
            if len(found.on) < len(found.watchers):
                starting = partial(self._do, watching.switch_on, watching.SwitchOn())
                button("Switch on", starting, kind="primary")

    def _draw_suggestions(self, found: watching.Watching) -> None:
        with panel("Suggestions", "The last 50. None is sent unless you send it.", flush=True):
            for one in found.suggestions:
                with box("item stack tight"):
                    with box("spread muted small"):
                        text(f"{one.watcher}: {re.sub(_CALL_ID, '', one.cause)}")
                        moment(one.created_at)
                    text(one.request, "lines")
                    with box("cluster"):
                        link("Draft it on Ask", "/", classes="button", task=one.request)
                        dropping = partial(
                            self._do, watching.dismiss_suggestion, watching.Dismiss(one.id)
                        )
                        button("Dismiss", dropping, kind="quiet")
            if not found.suggestions:
                empty_state("notifications_none", "Nothing to suggest")
