"""What every operation has in common."""

import os
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Generic, TypeVar, get_type_hints

from citepack.core.errors import CitepackError, RestartError, from_os_error
from citepack.operations.project import Project
from citepack.repo.location import JOURNAL_FOLDER, SANDBOX_HOME

Request = TypeVar("Request")
Result = TypeVar("Result")
_RESTARTS = 4


class Effect(Enum):
    READS = "reads"
    """Leaves the working tree as it was."""
    PROPOSES = "proposes"
    """Stores a preview or another record, or writes citepack's own files; asks nothing."""
    NEEDS_APPROVAL = "needs_approval"
    """Changes the user's files, or grants a right, once a person has agreed."""


class Operation(Generic[Request, Result]):
    def __init__(self, run: Callable[[Project, Request], Result], effect: Effect) -> None:
        self._run = run
        self.effect = effect
        self.__doc__ = run.__doc__

    def types(self) -> tuple[type[Request], type[Result]]:
        """The request's type and the result's, for adapters that describe themselves."""
        *_, request, result = get_type_hints(self._run).values()
        return request, result

    def __call__(self, project: Project, request: Request, *, recover: bool = True) -> Result:
        """With `recover=False`, as in a hook, an interrupted apply is only reported."""
        try:
            if not project.is_carried_over:
                _carry_over(project)
            if interrupted_apply(project):
                _recover(project, report_only=not recover)
            for _ in range(_RESTARTS):
                with suppress(RestartError):
                    return self._run(project, request)
            return self._run(project, request)
        except OSError as error:
            raise from_os_error(error) from error


def operation(
    effect: Effect,
) -> Callable[[Callable[[Project, Request], Result]], Operation[Request, Result]]:
    return lambda run: Operation(run, effect)


def interrupted_apply(project: Project) -> bool:
    """Whether the journal holds anything. In the sandbox this looks at the real, outer one."""
    state = project.state_dir
    outer = SANDBOX_HOME / "state" if state.parent == SANDBOX_HOME else state
    return os.path.exists(outer / JOURNAL_FOLDER)


def _carry_over(project: Project) -> None:
    if project.unshared_records():
        from citepack.operations.carry_over import carry_over

        carry_over(project)
    project.is_carried_over = True


def _recover(project: Project, *, report_only: bool) -> None:
    """A failure is only reported here. Whatever writes will meet it again, and stop."""
    if report_only or project.state_dir.parent == SANDBOX_HOME:
        project.notify("An apply is unfinished. `citepack status` in a terminal will recover it.")
        return
    from citepack.operations.transactions import transactions

    try:
        with transactions(project).locked():
            pass
    except (OSError, CitepackError) as failure:
        error = from_os_error(failure) if isinstance(failure, OSError) else failure
        details = [f"{found.path}: {found.message}" for found in error.diagnostics]
        words = ["An unfinished apply can't be recovered.", error.message, *details, error.hint]
        project.notify(" ".join(filter(None, words)))
