"""The Compare tab: start two implementations and view them side by side."""

from collections.abc import Awaitable
from contextlib import suppress
from functools import partial

from anyio import to_thread
from msgspec import Struct
from nicegui import ui

from citepack.assistant.control import Control
from citepack.assistant.records import TreeState
from citepack.core.errors import CitepackError
from citepack.core.text import pluralize
from citepack.core.types import Omission
from citepack.studio.components import (
    address,
    box,
    button,
    error_notice,
    field,
    folded,
    link,
    listing,
    moment,
    panel,
    text,
)
from citepack.studio.dialogs import confirm, filling
from citepack.studio.page import Visit
from citepack.studio.remedies import no_model_notice
from citepack.studio.wording import name_ids, reword
from citepack.workshop.operations import compare
from citepack.workshop.operations.checks import current_tree
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.compare import (
    ComparisonId,
    ComparisonSide,
    ComparisonView,
    SideRequest,
    open_side_studio,
)
from citepack.workshop.operations.pixels import ComparePixels, compare_pixels, list_baselines
from citepack.workshop.pages.components import (
    check_view,
    conditions_field,
    follow_tree,
    go,
    offer_apply,
    outdated_badge,
    passed_badge,
    pixels_view,
    status_badge,
)
from citepack.workshop.pages.jobs import Jobs, job_view
from citepack.workshop.pixels import Pixels
from citepack.workshop.project_copies import SIDES, SideName
from citepack.workshop.report import cost_text

_FOLLOW_SECONDS = 5


class _Measured(Struct, frozen=True):
    pixels: Pixels
    tree: TreeState | None


async def build(visit: Visit) -> None:
    reword("no_such_baseline", "Save one on the Browser tab, with “Save as baseline”.")
    if "id" in visit.query:
        return await _ComparisonPage(visit, visit.query["id"]).build()

    async def start() -> None:
        wanted = compare.StartComparison(first.value or "", second.value or "")
        id = (await visit.run(compare.start_comparison, wanted)).id
        form.clear()
        for side in SIDES:
            _run(visit, id, side)
        go("compare", id=id)

    reword("too_many_comparisons", "Open one below, and delete its copies.")
    form = visit.unsaved("workshop/compare")
    with panel("Two implementations", "Each in a copy of the project. Nothing merges by itself."):
        with box("grid"):
            first, second = (
                form.keep(field(f"Request {side.upper()}", lines=True), side) for side in SIDES
            )
        button("Make two copies and ask", start, kind="primary")
    if earlier := (await visit.run(compare.list_comparisons, EmptyRequest())).comparisons:
        with panel("Comparisons", flush=True):
            listing(earlier, _entry)
    return await _any_two_pages(visit)


def _entry(view: ComparisonView) -> None:
    with box("item bench-choice", tag="a", href=address("/workshop", part="compare", id=view.id)):
        with box("muted small"):
            moment(view.created_at)
        for side in view.sides:
            with box("cluster"):
                text(f"{side.name.upper()}: {side.request}", "grows bench-clipped")
                status_badge(side.status)


async def _any_two_pages(visit: Visit) -> None:
    async def measure() -> None:
        async with filling(result):
            wanted = ComparePixels((first.value or "").strip(), (second.value or "").strip())
            tree = await visit.run(current_tree, EmptyRequest())
            pixels = await visit.run(compare_pixels, wanted)
            form.put("result", _Measured(pixels, tree))
            await draw(_Measured(pixels, tree))

    async def draw(measured: _Measured) -> None:
        await follow_tree(visit, measured.tree)
        pixels_view(measured.pixels)

    form = visit.unsaved("workshop/pixels")
    saved = (await visit.run(list_baselines, EmptyRequest())).baselines
    names = ", ".join(f"baseline:{one.name}" for one in saved)
    with panel("Pixels of any two pages", f"URLs, or {names}" if names else "Two URLs."):
        with box("bench-row"):
            first, second = (
                form.keep(field(label), label) for label in ("First page", "Second page")
            )
            button("Compare pixels", measure)
        result = box("stack")
    if measured := form.get("result", _Measured):
        async with filling(result):
            await draw(measured)


def _run(visit: Visit, id: str, side: SideName) -> None:
    def work(control: Control) -> Awaitable[object]:
        return visit.run(compare.run_side, SideRequest(id, side, control), cancel=control.cancel)

    visit.keep(Jobs).start(f"{id}/{side}", work)


class _ComparisonPage:
    def __init__(self, visit: Visit, id: str) -> None:
        self._visit, self._id, self._jobs = visit, id, visit.keep(Jobs)
        self._studios: dict[SideName, str] = {}
        self._form = visit.unsaved(f"workshop/{id}")
        self._current_checks: dict[SideName, bool] = {}
        self._has_pixels = False

    async def build(self) -> None:
        name_ids({self._id: "at this address"})
        view = await self._view()
        with box("spread"):
            link("← All comparisons", "/workshop", part="compare")
            with box("cluster"):
                button("Refresh", self._draw_both, kind="quiet", icon_name="refresh")
                evidence = {"part": "report", "comparison": self._id}
                link("Evidence ZIP", "/workshop", classes="button button-quiet", **evidence)
                button("Delete both copies", self._remove, kind="quiet")
        with box("grid"):
            self._places = {side: box("stack") for side in SIDES}
        advice = "Install and serve each copy yourself, then give the two URLs."
        with panel("Conditions and pixels", advice):
            with box("bench-row"):
                self._urls = {
                    side: self._form.keep(field(f"URL of {side.upper()}"), side) for side in SIDES
                }
            self._conditions = conditions_field(self._form)
            with box("cluster"):
                button("Check both", self._check, kind="primary")
                button("Compare pixels", self._measure)
            with box("cluster", role="status") as self._pixels_are_old:
                outdated_badge()
            with box("stack") as self._pixels, box("filling"):
                if view.pixels:
                    pixels_view(view.pixels)
        with folded(f"Not copied: {pluralize(len(view.not_copied), 'path')}"):
            listing(view.not_copied, _omission)
        await self._draw_both()
        ui.timer(_FOLLOW_SECONDS, self._follow, immediate=False)

    async def _view(self) -> ComparisonView:
        return await self._visit.run(compare.show_comparison, ComparisonId(self._id))

    async def _follow(self) -> None:
        """Mark the results once a copy is edited, which happens outside this page."""
        if not any(self._current_checks.values()) and not self._has_pixels:
            return
        with suppress(CitepackError):  # the copies have been deleted
            view = await self._view()
            self._mark_pixels(view)
            for side in view.sides:
                if self._current_checks.get(side.name) != side.check_is_current:
                    await self._draw(side.name)

    def _mark_pixels(self, view: ComparisonView) -> None:
        self._has_pixels = view.pixels is not None
        self._pixels_are_old.set_visibility(self._has_pixels and not view.pixels_are_current)

    async def _draw_both(self) -> None:
        for side in SIDES:
            await self._draw(side)

    async def _draw(self, name: SideName) -> None:
        key = f"{self._id}/{name}"
        async with filling(self._places[name]):
            job = self._jobs.running(key)
            view = await self._view()
            side = view.sides[SIDES.index(name)]
            self._current_checks[name] = side.check_is_current
            self._mark_pixels(view)
            with panel(f"Side {name.upper()}", side.request) as actions:
                if job:
                    job_view(job, partial(self._draw, name))
                elif error := self._jobs.error(key):
                    error_notice(error)
                elif side.status == "no_provider":
                    no_model_notice("No model is set up, so the request wasn't sent.")
                else:
                    text(side.answer, "lines muted")
                if side.status == "needs_clarification" and not job:
                    self._questions(side)
                _facts(side)
                if side.status != "missing":
                    self._buttons(side, is_busy=job is not None)
            with actions:
                status_badge("running" if job else side.status)

    def _questions(self, side: ComparisonSide) -> None:
        async def answer() -> None:
            clarifying = compare.ClarifySide(self._id, side.name, entry.value or "")
            await self._visit.run(compare.clarify_side, clarifying)
            entry.value = ""
            await self._ask(side.name)

        with box("bench-list", tag="ul"):
            for question in side.questions:
                text(question, tag="li")
        entry = self._form.keep(field("Your answer", lines=True), f"answer/{side.name}")
        button("Answer and ask again", answer, kind="primary")

    def _buttons(self, side: ComparisonSide, *, is_busy: bool) -> None:
        with box("cluster"):
            if side.proposal:
                applying = partial(self._apply, side, side.proposal)
                button("Apply in the copy…", applying, kind="primary")
            elif side.status not in ("finished", "needs_clarification") and not is_busy:
                button("Ask", partial(self._ask, side.name))
            if side.changes:
                button("Turn into a proposal", partial(self._take, side.name))
            if url := self._studios.get(side.name):
                with box("button", tag="a", href=url, target="_blank", rel="noreferrer"):
                    text("Open its studio", tag="span")
            else:
                button("Start its studio", partial(self._studio, side.name))

    async def _ask(self, name: SideName) -> None:
        _run(self._visit, self._id, name)
        await self._draw(name)

    async def _apply(self, side: ComparisonSide, proposal: str) -> None:
        project = self._visit.project
        copy = await to_thread.run_sync(compare.side_project, project, self._id, side.name)
        if await offer_apply(copy, proposal, f"copy {side.name.upper()} only"):
            await self._draw(side.name)

    async def _studio(self, name: SideName) -> None:
        started = await self._visit.run(open_side_studio, SideRequest(self._id, name))
        self._studios[name] = started.url
        await self._draw(name)

    async def _take(self, name: SideName) -> None:
        taken = await self._visit.run(compare.take_side, SideRequest(self._id, name))
        left_out = partial(listing, taken.left_out, _omission)
        words = "The proposal doesn't carry these files."
        if not taken.left_out or await confirm("Left out", words, "Review it", details=left_out):
            ui.navigate.to(address("/review", id=taken.proposal.id))

    async def _check(self) -> None:
        conditions = self._conditions()
        for name, entry in self._urls.items():
            wanted = compare.CheckSide(self._id, name, entry.value or "", conditions)
            await self._visit.run(compare.check_side, wanted)
            await self._draw(name)

    async def _measure(self) -> None:
        async with filling(self._pixels):
            first, second = (entry.value or "" for entry in self._urls.values())
            wanted = compare.SidePixels(self._id, first, second)
            pixels_view(await self._visit.run(compare.compare_side_pixels, wanted))
            self._mark_pixels(await self._view())

    async def _remove(self) -> None:
        words = "Whatever was done in them is lost. The project isn't touched."
        if await confirm("Delete both copies?", words, "Delete", danger=True):
            for side in SIDES:
                if job := self._jobs.running(f"{self._id}/{side}"):
                    await job.stop()
            removal = compare.RemoveComparison(self._id, "studio")
            await self._visit.run(compare.remove_comparison, removal)
            self._form.clear()
            go("compare")


def _omission(one: Omission) -> None:
    text(f"{one.path}  ({one.reason})", "mono")


def _facts(side: ComparisonSide) -> None:
    with box("bench-facts"):
        text("Copy", "muted")
        text(side.path, "mono")
        text("Cost", "muted")
        text(cost_text(side.cost))
        text("Changed", "muted")
        with box("stack tight"):
            for one in side.changes:
                with box("spread mono"):
                    text(one.path)
                    text(one.described(8, "→"), "muted")
            if not side.changes:
                text("nothing yet")
        text("Conditions", "muted")
        with box("cluster"):
            if side.check:
                passed_badge(side.check.passed)
                if not side.check_is_current:
                    outdated_badge()
            else:
                text("not checked")
    if side.check:
        with folded(side.check.summary):
            check_view(side.check)
