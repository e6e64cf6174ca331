"""`Page`, which declares a studio page, and the `Launch` and `Visit` state that it gets."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar, cast

from citepack.operations.operation import Operation
from citepack.operations.project import Project
from citepack.server.projects import Projects
from citepack.studio.unsaved import Unsaved

Request = TypeVar("Request")
Result = TypeVar("Result")
Kept = TypeVar("Kept")


@dataclass
class Launch:
    """What every tab shares until the server stops."""

    projects: Projects
    role: str | None = None
    """The role chosen in the studio; None for the one that it was started in."""
    kept: dict[object, object] = field(default_factory=dict)
    cancels: set[Event] = field(default_factory=set)
    """The cancel events of the running work that pages have started."""


@dataclass(frozen=True)
class Visit:
    """One opening of a page in one tab."""

    launch: Launch
    query: Mapping[str, str]
    role: str | None
    """The role that this tab shows, even if another tab has chosen a different one since."""

    @property
    def project(self) -> Project:
        return self.launch.projects.acting_as(self.role)

    async def run(
        self,
        operation: Operation[Request, Result],
        request: Request,
        *,
        cancel: Event | None = None,
    ) -> Result:
        """Run an operation off the event loop. A failure is a `CitepackError`.

        `cancel` is set if the server stops meanwhile.
        """
        cancels = {cancel} if cancel else set()
        self.launch.cancels |= cancels
        try:
            return await self.launch.projects.run(operation, request, self.role, cancel=cancel)
        finally:
            self.launch.cancels -= cancels

    def keep(self, kind: Callable[[], Kept]) -> Kept:
        """The launch's one instance of `kind`, for state that must outlive a reload."""
        if kind not in self.launch.kept:
            self.launch.kept[kind] = kind()
        return cast(Kept, self.launch.kept[kind])

    def unsaved(self, form: str) -> Unsaved:
        """What was typed into a form and not saved. Its name is the same in every tab."""
        return Unsaved(self.project.location, form)


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    icon: str
    """A Material icon's name."""
    lead: str
    """One line under the title."""
    build: Callable[[Visit], Awaitable[None]]
    """Draws the page. A `CitepackError` that it raises is shown in its place."""
    section: str = "Work areas"
    """Its heading in the navigation."""
    order: int = 100
