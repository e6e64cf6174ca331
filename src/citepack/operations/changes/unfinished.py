"""What a proposal leaves undone: `check --diff` on the tree as it would be, as warnings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from citepack.changes.records import Proposal
from citepack.core.errors import ConflictError, Diagnostic, LimitError
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.roles import with_owner
from citepack.policy.boundary import Boundary

if TYPE_CHECKING:
    from citepack.operations.knowledge.check_diff import DiffReport

BREAKS = ("dangling_reference", "call_mismatch")
_SURE, _GUESSED = "Would break: ", "May break: "
_LISTED = 20
_TESTS_NAMED = 3


class Undone(Struct, frozen=True):
    warnings: list[Diagnostic] = []
    usually_changes: dict[str, str] = {}
    """Files that history expects to change too, each with the evidence."""


def left_undone(
    project: Project, proposal: Proposal, contents: Mapping[str, bytes | None], boundary: Boundary
) -> Undone:
    """Check the change. It may rightly be one step of several, so nothing here blocks it."""
    if not contents or any(one.severity == "error" for one in proposal.faults):
        return Undone()  # with an edit missing, this isn't the tree that was meant
    moves = {file.moved_from: file.path for file in proposal.files if file.moved_from}
    try:
        report = _check(project, (contents, moves), recover=False)
    except (LimitError, ConflictError) as error:
        message = f"What this breaks wasn't looked for. {error.message}"
        return Undone([_warning("not_checked", message)])
    # A `rename` has listed its own guesses and mentions.
    listed = {(one.path, one.line) for one in proposal.faults if one.code.startswith("unrenamed")}
    found = [
        one
        for one in report.diagnostics
        if one.severity == "error" or (one.path, one.line) not in listed
    ]
    breaks = [one for one in found if one.code in BREAKS]
    breaks.sort(key=lambda one: one.severity != "error")
    mentions = [one for one in found if one.code == "stale_mention"]
    warnings = [
        *_first([with_owner(_as_warning(one), boundary) for one in breaks]),
        *_first([with_owner(one, boundary) for one in mentions]),
        *_advice(report, {file.path for file in proposal.files if not file.before}),
    ]
    return Undone(warnings, {one.path: one.reason for one in report.companions})


@operation(Effect.READS)
def _check(
    project: Project, request: tuple[Mapping[str, bytes | None], Mapping[str, str]]
) -> "DiffReport":
    """It is its own operation, so that an index that goes out of date restarts only this."""
    from citepack.operations.knowledge.check_diff import check_edits  # `apply` needs no parser

    return check_edits(project, *request)


def is_sure_break(finding: Diagnostic) -> bool:
    return finding.code in BREAKS and finding.message.startswith(_SURE)


def _as_warning(finding: Diagnostic) -> Diagnostic:
    opening = _SURE if finding.severity == "error" else _GUESSED
    return structs.replace(finding, severity="warning", message=opening + finding.message)


def _first(found: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    yield from found[:_LISTED]
    if rest := found[_LISTED:]:
        how = "`citepack check --diff` lists them once this is applied"
        yield _warning(rest[0].code, f"And {len(rest):,} more: {how}.")


def _advice(report: "DiffReport", created: set[str]) -> Iterator[Diagnostic]:
    if not created.issuperset(tests := report.tests.paths):
        more = f" and {len(tests) - _TESTS_NAMED:,} more" if tests[_TESTS_NAMED:] else ""
        run = f" Run `{report.tests.command}`." if report.tests.command else ""
        message = f"This may affect {', '.join(tests[:_TESTS_NAMED])}{more}.{run}"
        yield _warning("affects_tests", message)
    if report.notes:
        yield _warning("not_checked", " ".join(report.notes))


def _warning(code: str, message: str) -> Diagnostic:
    return Diagnostic(code, "warning", message)
