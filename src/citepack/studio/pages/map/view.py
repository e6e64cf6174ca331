"""The Map page's controls, and its panel for the chosen area."""

from collections.abc import Sequence
from functools import partial

from msgspec import structs
from nicegui import ui

from citepack.core.text import pluralize
from citepack.index.graph.file_groups import is_folded
from citepack.index.languages.registry import family_of
from citepack.operations.evidence.map import (
    FileGroup,
    GroupLink,
    MapRequest,
    ProjectMap,
    project_map,
)
from citepack.studio.code import source_link
from citepack.studio.components import (
    address,
    badge,
    box,
    button,
    empty_state,
    field,
    notice,
    panel,
    sentence,
    text,
)
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.studio.pages.map.drawing import area_name, draw
from citepack.studio.pages.map.impact_panels import impact_panels
from citepack.studio.pages.map.symbols import file_outline, uses_of
from citepack.studio.wording import for_a_page


async def build(visit: Visit) -> None:
    query = visit.query
    request = MapRequest(
        query.get("folder", "."),
        "tests" in query,
        (query["path"],) if query.get("path") else (),
        query.get("diff"),
        query.get("proposal"),
    )
    page = _Map(visit)
    await page.show(request)
    if name := query.get("name"):
        await page.look_up(name)


class _Map:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._request = MapRequest()
        with box("cluster map-controls"):
            self._path = field("A file or folder that you mean to change").classes("grows")
            impact = button("Show its impact", self._show_typed)
            self._path.on("keydown.enter", impact.press)
            button("Uncommitted changes", partial(self.show, MapRequest(diff="HEAD")))
            button("Whole project", partial(self.show, MapRequest()))
        with box("cluster map-controls"):
            self._name = field("A name to look up", placeholder="total, or Cart.total")
            self._name.classes("grows")
            uses = button("Show its uses", lambda: self.look_up(self._name.value or ""))
            self._name.on("keydown.enter", uses.press)
        self._body = box("stack map-body")
        self._chosen = box("stack map-chosen")
        self._uses = box("stack map-uses")
        self._below = box("stack map-impact")

    async def _show_typed(self) -> None:
        typed = (self._path.value or "").strip()
        await self.show(MapRequest(paths=(typed,) if typed else ()))

    async def show(self, request: MapRequest) -> None:
        self._request, self._path.value = request, next(iter(request.paths), "")
        self._name.value = ""
        async with filling(self._body):
            self._keep_address()
            for about_the_last_map in (self._chosen, self._uses, self._below):
                async with filling(about_the_last_map):
                    pass
            found = await self._visit.run(project_map, request)
            self._draw(found)
            if self._request is request:  # or else a later one has been asked for
                async with filling(self._below):
                    if found.impact and found.impact.changed:
                        impact_panels(self._visit, found.impact)
                    sentence(for_a_page(" ".join(found.notes)), "muted small")
        ui.run_javascript("scrollToChange()")

    async def look_up(self, name: str) -> None:
        self._name.value = name = name.strip()
        async with filling(self._uses):
            self._keep_address()
            if name:
                await uses_of(self._visit, name)
        ui.run_javascript("citepack.reveal('.map-uses')")

    def _keep_address(self) -> None:
        request = self._request
        kept = {
            "folder": request.folder != "." and request.folder,
            "tests": request.with_tests and "1",
            "path": next(iter(request.paths), ""),
            "diff": request.diff,
            "proposal": request.proposal,
            "name": self._name.value,
        }
        ui.navigate.history.replace(address("/map", **{k: v for k, v in kept.items() if v}))

    def _draw(self, found: ProjectMap) -> None:
        with panel():
            self._heading(found)
            if found.impact and found.impact.stopped:
                self._stopped_early()
            if found.areas:
                draw(found, partial(self._choose, found))
            elif found.impact:
                empty_state("done_all", "Nothing has changed", "The work tree is as committed.")
            else:
                empty_state("account_tree", "No code to draw", "The project has no source files.")

    def _stopped_early(self) -> None:
        with notice("The search stopped early, so this is not all that may be affected.", "warn"):
            if not self._request.exhaustive:
                with box("cluster"):
                    further = structs.replace(self._request, exhaustive=True)
                    button("Search to the end", partial(self.show, further))
                    text("In a large project that can take minutes.", "muted small")

    def _heading(self, found: ProjectMap) -> None:
        def within(folder: str) -> None:
            request = structs.replace(self._request, folder=folder or ".", unfolded=())
            name = folder.rpartition("/")[2] or self._visit.project.root.name
            button(name, partial(self.show, request), kind="quiet").classes("crumb")

        with box("spread"):
            with box("cluster crumbs", tag="nav", aria_label="Folders"):
                parts = found.folder.split("/")[:-1]
                for depth in range(len(parts) + 1):
                    within("/".join(parts[:depth]))
            if found.impact:
                subject = (
                    "the proposal" if self._request.proposal else ", ".join(self._request.paths)
                )
                badge(f"impact of {subject or f'changes since {self._request.diff}'}", "accent")
            else:
                flipped = structs.replace(self._request, with_tests=not self._request.with_tests)
                label = "Show tests" if flipped.with_tests else "Hide tests"
                button(label, partial(self.show, flipped), kind="quiet")

    async def _choose(self, found: ProjectMap, area: FileGroup) -> None:
        owners = ", ".join(owner for owner in area.owners if owner)
        facts = [pluralize(area.files, "file"), f"owned by {owners}" if owners else ""]
        facts += [f"you may {' or '.join(area.access)}"] if found.role else []
        async with filling(self._chosen):
            with panel(area_name(area), " · ".join(filter(None, facts))) as actions:
                with actions:
                    self._actions(area, found.folder)
                with box("grid"):
                    names = {one.name: area_name(one) for one in found.areas}
                    needs = [(names[k.target], k) for k in found.links if k.source == area.name]
                    self._neighbours("Depends on", needs)
                    users = [(names[k.source], k) for k in found.links if k.target == area.name]
                    self._neighbours("Used by", users)
            deleted = found.impact.deleted if found.impact else []
            if not is_folded(area.name) and area.name not in deleted:
                look_up = self.look_up if family_of(area.name) else None
                await file_outline(self._visit, area.name, look_up)
        ui.run_javascript("citepack.reveal('.map-chosen')")

    def _actions(self, area: FileGroup, opened: str) -> None:
        request, folder = self._request, area.name.removesuffix("*")
        if is_folded(area.name):
            unfolded = structs.replace(request, unfolded=(*request.unfolded, area.name))
            button("Unfold", partial(self.show, unfolded))
        else:
            source_link(self._visit, area.name, label="Open the source")
        if folder.endswith("/") and folder != opened:
            inside = structs.replace(request, folder=folder, unfolded=())
            button("Open the folder", partial(self.show, inside))
        if area.name.endswith("/") or not is_folded(area.name):
            button("What depends on this", partial(self.show, MapRequest(paths=(area.name,))))

    def _neighbours(self, title: str, links: Sequence[tuple[str, GroupLink]]) -> None:
        with box("stack tight"):
            text(title, "eyebrow")
            for name, link in sorted(links, key=lambda one: -one[1].count):
                with box("spread"):
                    if name != link.example.path:
                        text(name, "mono")
                    with box("cluster muted small"):
                        source_link(self._visit, link.example.path, link.example.line)
                        text(f"and {link.count - 1:,} more" if link.count > 1 else "", "muted")
            if not links:
                text("Nothing on this map.", "muted")
