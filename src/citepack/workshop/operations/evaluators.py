"""Lists a project's evaluators, and approves an evaluation file's text to run."""

from importlib.util import decode_source

from msgspec import Struct

from citepack.changes.records import APPROVALS, Approval, Channel
from citepack.changes.transaction import changed_since
from citepack.core.errors import NotFoundError
from citepack.core.identity import sha256_hex
from citepack.core.text import unify_newlines, well_formed
from citepack.operations.changes.approvals import ApprovalPreview, new_approval
from citepack.operations.operation import Effect, always, operation
from citepack.operations.project import Project
from citepack.repo.read import UnreadableError, read_bytes, withheld
from citepack.workshop.evaluators import Evaluator, find_evaluators
from citepack.workshop.parsing import MAX_FORM_BYTES
from citepack.workshop.recipes import EVALUATION_FILE
from citepack.workshop.records import save


class FindEvaluators(Struct, frozen=True):
    path: str = EVALUATION_FILE


class EvaluationFile(Struct, frozen=True):
    path: str
    sha256: str
    text: str
    evaluators: list[Evaluator]
    approved: bool


class ApproveEvaluators(Struct, frozen=True):
    path: str
    sha256: str
    """The hash of the text that was shown."""
    confirmed: Channel | None = None


@operation(Effect.READS)
def list_evaluators(project: Project, request: FindEvaluators) -> EvaluationFile:
    """List the evaluators that a file defines. It is parsed, never imported."""
    return named_evaluators(project, request.path, ())[0]


@operation(Effect.WRITES, needs_yes=always(), person_only="recipe evaluators --approve")
def approve_evaluators(project: Project, request: ApproveEvaluators) -> Approval:
    """Allow exactly this text of an evaluation file to run."""
    file, _ = named_evaluators(project, request.path, ())
    if file.sha256 != request.sha256:
        raise changed_since([file.path], "it was shown")
    subject = ApprovalPreview(commands=(_subject(file.sha256),))
    return save(
        project.records, APPROVALS, new_approval(project, "approval", request.confirmed, subject)
    )


def named_evaluators(
    project: Project, typed: str, names: tuple[str, ...]
) -> tuple[EvaluationFile, bytes]:
    """Return the evaluation file and its bytes, after checking that it defines `names`."""
    path = project.location.relative(typed)
    if reason := withheld(path, project.settings.sources.never_read):
        raise UnreadableError(path, reason)
    data = read_bytes(project.root, path, MAX_FORM_BYTES)
    found, sha256 = find_evaluators(data, path), sha256_hex(data)
    known = [one.name for one in found]
    if unknown := [name for name in names if name not in known]:
        raise NotFoundError(
            "no_such_evaluator",
            f"{path} has no evaluator named {unknown[0]}.",
            hint=f"It has {', '.join(known) or 'none'}. Each takes a request and an output.",
        )
    approved = any(_subject(sha256) in each.commands for each in APPROVALS.all(project.records))
    # A `coding` line can make bytes mean something else to Python than to an editor.
    text = well_formed(unify_newlines(decode_source(data)))
    return EvaluationFile(path, sha256, text, found, approved), data


def _subject(sha256: str) -> str:
    """Format the approval as a shell comment, since it is stored among approved commands."""
    return f"# evaluators sha256:{sha256}"
