"""How proposals leave the sandbox: as requests, which are checked from scratch outside."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from citepack.changes.edits import MAX_PROPOSAL_BYTES
from citepack.changes.records import PROPOSALS, Proposal
from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.text import well_formed
from citepack.operations.changes.citations import CitedEvidence, recheck_cited_evidence
from citepack.operations.changes.proposal_view import ProposalView
from citepack.operations.changes.proposals import ProposeRequest, submit
from citepack.operations.operation import Effect, operation
from citepack.operations.outbox_files import bad_outbox_file, read_outbox
from citepack.operations.project import Project
from citepack.policy.boundary import Boundary
from citepack.repo.read import read_bytes

_FOLDER = "outbox"


class _Letter(Struct, frozen=True):
    request: ProposeRequest
    grounds: CitedEvidence
    bases: dict[str, str | None]
    """The hash that each file had when the proposal was made."""


def post(
    private: Path, proposal: Proposal, request: ProposeRequest, grounds: CitedEvidence
) -> None:
    # A masked `.env` looks empty from inside, so its hash there means nothing.
    bases = {file.path: file.before for file in proposal.files if not file.env_keys}
    request = structs.replace(
        request, text=well_formed(request.text), summary=proposal.summary, pack_id=None, evidence=()
    )
    (private / _FOLDER).mkdir(exist_ok=True)
    letter = msgspec.json.encode(_Letter(request, grounds, bases))
    (private / _FOLDER / proposal.id).write_bytes(letter)


def collect(
    project: Project, private: Path, boundary: Boundary
) -> tuple[list[ProposalView], list[Diagnostic]]:
    """Propose again, in the sandbox's own role, what was proposed inside. Nothing is trusted."""
    names, problems = read_outbox(private / _FOLDER, "proposals")
    views = []
    for name in names:
        try:
            if not re.fullmatch("proposal_[0-9a-f]{12}", name) or PROPOSALS.find(
                project.records, name
            ):
                problems.append(bad_outbox_file(f"{well_formed(name)} is not a new proposal's id"))
                continue
            data = read_bytes(private, f"{_FOLDER}/{name}", 2 * MAX_PROPOSAL_BYTES)
            letter = msgspec.json.decode(data, type=_Letter)
            views.append(_deliver(project, (name, letter, boundary)))
        except (CitepackError, msgspec.DecodeError, RecursionError) as error:
            problems.append(bad_outbox_file(f"{name} was dropped: {error}"))
    return views, problems


@operation(Effect.PROPOSES)
def _deliver(project: Project, request: tuple[str, _Letter, Boundary]) -> ProposalView:
    """An operation of its own, so that starting it again never runs the command again."""
    id, letter, boundary = request
    grounds = recheck_cited_evidence(project, letter.grounds)
    return submit(project, letter.request, boundary, id=id, grounds=grounds, bases=letter.bases)
