"""Background jobs that survive a reload, wait for approvals, and stop when no tab shows them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from threading import Event

from nicegui import background_tasks, ui

from citepack.assistant.control import ApprovalRequest, Control
from citepack.core.errors import CitepackError
from citepack.core.user_settings import load_user_settings
from citepack.server.tool_approvals import Approvals
from citepack.studio.components import box, button, text
from citepack.studio.pages.ask.reply import ask_approval

_TICK_SECONDS = 0.25


class Job:
    def __init__(self, work: Callable[[Control], Awaitable[object]]) -> None:
        self.cancel = Event()
        self.is_done = False
        self.error: CitepackError | None = None
        self.asked: ApprovalRequest | None = None
        self.seen_at = time.monotonic()
        self._approvals = Approvals()
        idle_seconds = load_user_settings().workshop.idle_timeout
        self._task = background_tasks.create(self._run(work, idle_seconds), name="workshop job")

    async def stop(self) -> None:
        self.cancel.set()
        await asyncio.wait([self._task])

    def decide(self, asked: ApprovalRequest, granted: bool) -> None:
        self.asked = None
        self._approvals.decide(asked.task_id, asked.call_id, granted)

    async def _run(self, work: Callable[[Control], Awaitable[object]], idle: float) -> None:
        approver = self._approvals.approver(partial(setattr, self, "asked"), self.cancel)
        running = asyncio.ensure_future(work(Control(approver=approver, cancel=self.cancel)))
        try:
            while not (await asyncio.wait([running], timeout=_TICK_SECONDS))[0]:
                if time.monotonic() - self.seen_at > idle:
                    self.cancel.set()
            running.result()
        except CitepackError as error:
            self.error = error
        finally:
            self.is_done = True


class Jobs:
    def __init__(self) -> None:
        self.by_key: dict[str, Job] = {}

    def running(self, key: str) -> Job | None:
        job = self.by_key.get(key)
        return job if job and not job.is_done else None

    def start(self, key: str, work: Callable[[Control], Awaitable[object]]) -> None:
        self.by_key[key] = self.running(key) or Job(work)

    def error(self, key: str) -> CitepackError | None:
        return self.by_key[key].error if key in self.by_key else None


def job_view(job: Job, when_done: Callable[[], Awaitable[object]]) -> None:
    client, drawn, is_watched = ui.context.client, None, True

    def watched(connected: bool) -> None:
        nonlocal is_watched
        is_watched = connected

    async def tick() -> None:
        nonlocal drawn
        if is_watched:
            job.seen_at = time.monotonic()
        if job.is_done:
            timer.deactivate()
            # The redrawing deletes this timer, which would cancel it halfway.
            background_tasks.create(redraw(), name="workshop redraw")
        elif job.asked is not drawn:
            drawn = job.asked
            with question.clear():
                if drawn:
                    ask_approval(drawn, partial(job.decide, drawn))

    async def redraw() -> None:
        with client.content:
            await when_done()

    client.on_connect(lambda: watched(True))
    client.on_disconnect(lambda: watched(False))
    with box("spread"):
        text("Working…", "working")
        button("Stop", job.cancel.set)
    question = box("stack")
    timer = ui.timer(_TICK_SECONDS, tick)
