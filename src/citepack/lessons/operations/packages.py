"""Checks and installs packages in the lessons' environment. Installing needs approval."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, structs

from citepack.changes.records import Channel
from citepack.core.errors import RefusedError
from citepack.core.extras import require_extra
from citepack.lessons.model import Package
from citepack.lessons.operations.consent import record_approval
from citepack.lessons.operations.notebooks import InNotebook, open_notebook
from citepack.operations.operation import Effect, given_yes, operation, unconfirmed
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.lessons.running.environment import Environment


class CheckPackages(InNotebook, frozen=True):
    packages: Annotated[tuple[str, ...], Meta(description="By default, the lesson's.")] = ()


class InstallPackages(CheckPackages, frozen=True):
    confirmed: Channel | None = None


class PackageReport(Struct, frozen=True):
    packages: list[Package]
    missing: list[str]
    installed: list[str]
    environment: str


@cache
def require_lessons() -> None:
    require_extra("lessons")


def lessons_environment() -> "Environment":
    require_lessons()
    from citepack.lessons.running.environment import Environment  # needs the extra

    return Environment()


def require_packages(wanted: Sequence[str]) -> None:
    if missing := _report(lessons_environment(), wanted).missing:
        raise RefusedError(
            "missing_packages",
            f"This lesson needs {', '.join(missing)}, which the lessons' environment lacks.",
            hint="`citepack learn packages --install` adds what is missing.",
            metadata={"missing": missing},
        )


@operation(Effect.READS)
def check_packages(project: Project, request: CheckPackages) -> PackageReport:
    """Check which packages the lessons' environment has and lacks. Nothing is installed."""
    wanted = request.packages or open_notebook(project, request.notebook).meta.packages
    return _report(lessons_environment(), wanted)


def _refuse_unconfirmed(project: Project, request: InstallPackages) -> RefusedError | None:
    missing = ", ".join(check_packages(project, request).missing)
    message = f"{missing} wasn't installed, since nobody has approved it."
    return unconfirmed(message) if missing else None


@operation(Effect.WRITES, needs_yes=_refuse_unconfirmed)
def install_packages(project: Project, request: InstallPackages) -> PackageReport:
    """Install those of the packages that are missing into the lessons' environment, with uv."""
    environment = lessons_environment()
    wanted = request.packages or open_notebook(project, request.notebook).meta.packages
    if missing := _report(environment, wanted).missing:
        record_approval(
            project, given_yes(request.confirmed), f"uv pip install {' '.join(missing)}"
        )
        environment.install(missing)
    return structs.replace(_report(environment, wanted), installed=missing)


def _report(environment: "Environment", wanted: Sequence[str]) -> PackageReport:
    packages = environment.check(wanted)
    missing = [package.requirement for package in packages if package.is_missing]
    return PackageReport(packages, missing, [], str(environment.folder))
