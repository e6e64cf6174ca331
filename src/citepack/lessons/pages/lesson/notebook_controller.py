"""Runs cells for an open notebook page, asking for approvals and installs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from msgspec import structs

from citepack.lessons.operations import editing, packages, runs
from citepack.operations.operation import Operation
from citepack.studio.code import code
from citepack.studio.components import dialog, text, toast
from citepack.studio.dialogs import confirm
from citepack.studio.page import Request, Result, Visit
from citepack.studio.unsaved import Unsaved


@dataclass
class NotebookController:
    visit: Visit
    notebook: str
    refresh: Callable[[], Awaitable[None]]
    save_all: Callable[[], Awaitable[list[str]]]
    """Saves every cell, and returns the titles of those that it couldn't."""
    is_reactive: bool = False

    @property
    def unsaved(self) -> Unsaved:
        return self.visit.unsaved(f"notebook/{self.notebook}")

    async def write(
        self,
        action: Literal["insert", "update", "delete"],
        cell: str | None,
        content: str = "",
        kind: Literal["code", "text"] = "code",
    ) -> None:
        request = editing.WriteCell(action, cell, content, kind, notebook=self.notebook)
        await self.visit.run(editing.write_cell, request)

    async def save_before_use(self) -> None:
        for title in await self.save_all():
            toast(f"“{title}” isn't saved, so its last saved version is used.", "warn")

    async def do(self, operation: Operation[Request, Result], request: Request) -> Result:
        """Run an operation, and show what it changed, even if it fails."""
        try:
            return await self.visit.run(operation, request)
        finally:
            await self.refresh()

    async def run(self, cell: str, prediction: str | None = None) -> runs.Ran | None:
        """Run a cell. Return None when the learner declines the install or the code."""
        await self.save_before_use()
        request = runs.RunCell(cell, None, prediction, self.is_reactive, notebook=self.notebook)
        if not await self.install():
            return None
        waiting = await self.visit.run(runs.preview_run, request)
        if waiting.code:
            words = f"This code is from {waiting.origin}. It will run with your rights."

            def details() -> None:
                code(waiting.code, "lesson.py").classes("whole")

            if not await confirm(
                "Run this code?", words, "Approve and run", details=details, wide=True
            ):
                return None
            request = structs.replace(request, confirmed="studio", shown=waiting.digest)
        return await self.do(runs.run_cell, request)

    async def install(self, *names: str) -> bool:
        """Offer to install missing packages, and return whether all are now present."""
        report = await self.visit.run(
            packages.check_packages, packages.CheckPackages(names, notebook=self.notebook)
        )
        if not report.missing:
            return True
        words = f"uv will download `{', '.join(report.missing)}` into `{report.environment}`."
        if not await confirm("Install packages?", words, "Install"):
            return False
        request = packages.InstallPackages((*report.missing,), "studio")
        with dialog("Installing") as window:
            text(", ".join(report.missing), "working")
        try:
            await self.do(packages.install_packages, request)
        finally:
            window.close()
        return True
