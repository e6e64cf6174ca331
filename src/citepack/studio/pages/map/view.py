"""The Map page's controls, and its panels for the chosen area and a change's impact."""

from collections.abc import Sequence
from functools import partial

from msgspec import structs
from nicegui import ui

from citepack.core.text import pluralize
from citepack.index.graph.impact import Affected
from citepack.operations.evidence.impact import Impact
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
    figure,
    folded,
    listing,
    panel,
    sentence,
    text,
)
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.studio.pages.map.drawing import area_name, draw


async def build(visit: Visit) -> None:
    query = visit.query
    request = MapRequest(
        query.get("folder", "."),
        "tests" in query,
        (query["path"],) if query.get("path") else (),
        query.get("diff"),
        query.get("proposal"),
    )
    await _Map(visit).show(request)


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
        self._body = box("stack")

    async def _show_typed(self) -> None:
        typed = (self._path.value or "").strip()
        await self.show(MapRequest(paths=(typed,) if typed else ()))

    async def show(self, request: MapRequest) -> None:
        self._request, self._path.value = request, next(iter(request.paths), "")
        kept = {
            "folder": request.folder != "." and request.folder,
            "tests": request.with_tests and "1",
            "path": self._path.value,
            "diff": request.diff,
            "proposal": request.proposal,
        }
        async with filling(self._body):
            ui.navigate.history.replace(address("/map", **{k: v for k, v in kept.items() if v}))
            found = await self._visit.run(project_map, request)
            with panel():
                self._heading(found)
                if found.areas:
                    draw(found, partial(self._choose, found))
                elif found.impact:
                    empty_state("done_all", "Nothing has changed", "The work tree is as committed.")
                else:
                    empty_state(
                        "account_tree", "No code to draw", "The project has no source files."
                    )
            self._chosen = box("stack map-chosen")
            if found.impact and found.impact.changed:
                self._impact(found.impact)
            sentence(" ".join(found.notes), "muted small")

    def _heading(self, found: ProjectMap) -> None:
        def within(folder: str) -> None:
            action = partial(self.show, structs.replace(self._request, folder=folder or "."))
            name = folder.rpartition("/")[2] or self._visit.project.root.name
            button(name, action, kind="quiet").classes("crumb")

        with box("spread"):
            with box("cluster crumbs", tag="nav", aria_label="Folders"):
                parts = found.folder.split("/")[:-1]
                for depth in range(len(parts) + 1):
                    within("/".join(parts[:depth]))
            if found.impact:
                subject = self._request.proposal or ", ".join(self._request.paths)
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
                    needs = [(k.target, k) for k in found.links if k.source == area.name]
                    self._neighbours("Depends on", needs)
                    users = [(k.source, k) for k in found.links if k.target == area.name]
                    self._neighbours("Used by", users)
        ui.run_javascript("citepack.reveal('.map-chosen')")

    def _actions(self, area: FileGroup, opened: str) -> None:
        folder = area.name.removesuffix("*")
        if folder.endswith("/") and folder != opened:
            inside = structs.replace(self._request, folder=folder)
            button("Open the folder", partial(self.show, inside))
        elif not area.name.endswith("*"):
            source_link(self._visit, area.name, label="Open the source")
        if not area.name.endswith("*"):
            button("What depends on this", partial(self.show, MapRequest(paths=(area.name,))))

    def _neighbours(self, title: str, links: Sequence[tuple[str, GroupLink]]) -> None:
        with box("stack tight"):
            text(title, "eyebrow")
            for name, link in sorted(links, key=lambda one: -one[1].count):
                with box("spread"):
                    text(name, "mono")
                    with box("cluster muted small"):
                        source_link(self._visit, link.example.path, link.example.line)
                        text(f"and {link.count - 1:,} more" if link.count > 1 else "", "muted")
            if not links:
                text("Nothing on this map.", "muted")

    def _impact(self, impact: Impact) -> None:
        with panel("May be affected", "Each with the lines that tie it to the change.", flush=True):
            with box("figures item"):
                figure(f"{len(impact.changed):,}", "changed", "warn")
                for kind in ("module", "page", "test"):
                    count = sum(one.kind == kind for one in impact.affected)
                    figure(f"{count:,}", kind if count == 1 else f"{kind}s")
            listing(impact.affected, self._affected)
            if impact.unresolved:
                title = f"{pluralize(len(impact.unresolved), 'import')} that we couldn't follow"
                with box("item"), folded(title):
                    listing(
                        impact.unresolved,
                        lambda one: text(f"{one.path}:{one.line}  {one.module}", "mono"),
                    )

    def _affected(self, one: Affected) -> None:
        with box("item cluster chain"):
            badge(one.kind)
            for step in one.via:
                source_link(self._visit, step.path, step.line)
                text("→", "muted")
            text(one.via[-1].target, "mono muted")
            if one.confidence == "guessed":
                badge("guessed", "warn")
