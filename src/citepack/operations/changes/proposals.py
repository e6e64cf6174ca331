"""Creates, reviews, lists and splits proposals. None of this writes to the project."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from citepack.changes.blobs import Blobs
from citepack.changes.edits import Edit, Submission
from citepack.changes.planning import plan
from citepack.changes.records import (
    HANDOFFS,
    PROPOSALS,
    PageConfirmation,
    Proposal,
    State,
    Status,
    proposal_states,
)
from citepack.changes.staleness import changed_paths
from citepack.changes.submission import read_submission
from citepack.core import globs
from citepack.core.errors import Diagnostic, InputError, NotFoundError
from citepack.core.identity import new_id, now
from citepack.core.text import well_formed
from citepack.operations.changes.citations import (
    CitedEvidence,
    find_cited_evidence,
    stale_citations,
)
from citepack.operations.changes.proposal_checks import (
    affected_tests,
    check_proposal,
    contents_of,
    gate,
)
from citepack.operations.changes.proposal_view import ProposalView, handoffs_of, view_of
from citepack.operations.knowledge.proposed_records import (
    changed_under,
    confirmations_for,
    page_notices,
)
from citepack.operations.operation import Effect, operation
from citepack.operations.outbox_files import write_outbox
from citepack.operations.project import Project
from citepack.operations.roles import current_boundary, named_boundary, policy_now
from citepack.policy.boundary import Boundary
from citepack.repo.location import sandbox_state
from citepack.repo.redaction import redact

OUTBOX_FOLDER = "outbox"

_SUMMARY_CHARS = 2_000


class ProposeRequest(Struct, frozen=True):
    text: str
    """The JSON form, a unified diff, a `*** Begin Patch`, or SEARCH/REPLACE blocks."""
    summary: str = ""
    """These three add to what the text says, since a diff has no place for them."""
    pack_id: str | None = None
    evidence: tuple[str, ...] = ()
    confirm: tuple[str, ...] = ()
    """Pages that it writes, and that whoever applies it is asked to confirm."""


@operation(Effect.PROPOSES)
def propose(project: Project, request: ProposeRequest) -> ProposalView:
    """Check a set of edits and store their preview. Nothing in the project changes."""
    return submit(project, request, current_boundary(project))


def submit(
    project: Project,
    request: ProposeRequest,
    boundary: Boundary,
    *,
    id: str | None = None,
    citations: CitedEvidence | None = None,
    from_handoff: str | None = None,
    bases: Mapping[str, str | None] | None = None,
    edits: Sequence[Edit] | None = None,
    confirms: Sequence[PageConfirmation] = (),
) -> ProposalView:
    """Plan, check and store a proposal.

    `bases` are the hashes that the files had when the request was first made.
    `edits` take the place of the request's text. `confirms` are pages that the caller has bound
    to their code already.
    """
    if edits is None:
        submission = read_submission(well_formed(request.text), project.root)
    else:
        project.refuse_in_sandbox("make this kind of proposal")  # only text can leave it
        submission = Submission([*edits])
    cited = [*submission.evidence, *request.evidence]
    citations = citations or find_cited_evidence(
        project, request.pack_id or submission.pack_id, cited
    )
    planned = plan(project.root, submission.edits, gate(project, boundary))
    faults = [*planned.faults, *citations.faults, *submission.warnings]
    faults += stale_citations(project, citations.evidence)  # stale from the start is no conflict
    faults += [
        Diagnostic("stale_base", "error", "The file changed after this was proposed.", file.path)
        for file in planned.files
        if (bases or {}).get(file.path, file.before) != file.before
    ]
    if not planned.files and not planned.faults:
        faults.append(Diagnostic("no_change", "error", "These edits change nothing."))
    contents = {f.path: planned.versions[f.after] if f.after else None for f in planned.files}
    asked, unconfirmable = confirmations_for(project, contents, request.confirm)
    faults += unconfirmable
    summary = redact(well_formed(request.summary or submission.summary)).strip()
    proposal = Proposal(
        id or new_id("proposal"),
        now(),
        summary[:_SUMMARY_CHARS],
        boundary.name,
        planned.files,
        faults,
        citations.evidence,
        citations.pack_id,
        citations.task,
        from_handoff,
        confirms=[*confirms, *asked],
    )
    view = store(project, proposal, boundary, planned.versions)
    if private := sandbox_state(project.location):
        _write_to_outbox(private, proposal, request, citations)
    return view


class ReviewRequest(Struct, frozen=True):
    id: str | None = None
    """None means the newest proposal."""


@operation(Effect.READS)
def review(project: Project, request: ReviewRequest) -> ProposalView:
    """Show a proposal's diff and evidence, with its diagnostics as of now."""
    proposal = _find(project, request.id)
    boundary = boundary_of(project, proposal)
    checks = check_proposal(project, proposal, boundary)
    view = view_of(project, proposal, boundary, checks)
    if proposal_states(project.records).get(proposal.id) == "applied":
        return structs.replace(view, applied=True, status="ready", diagnostics=[])
    changed = [
        Diagnostic("changed", "error", "Changed since the preview. Propose it again.", path)
        for path in changed_since_preview(project, proposal)
    ]
    if changed:
        return structs.replace(view, status="blocked", diagnostics=changed + view.diagnostics)
    return view


class SelectRequest(Struct, frozen=True):
    id: str | None = None
    take: tuple[str, ...] = ()
    """Files, folders or patterns. With none, everything that isn't left."""
    leave: tuple[str, ...] = ()
    own_only: bool = False
    """Leave what the proposal's role may not write."""


@operation(Effect.PROPOSES)
def select_files(project: Project, request: SelectRequest) -> ProposalView:
    """Make a new proposal from some of another's files, and run the diagnostics on that."""
    project.refuse_in_sandbox("divide a proposal")
    whole = _find(project, request.id)
    boundary = boundary_of(project, whole)
    faulty = [f.path for f in whole.faults if f.path and f.code != "stale_evidence"]
    known = list(dict.fromkeys([*(file.path for file in whole.files), *faulty]))
    taken = _named(project, request.take, known) if request.take else set(known)
    left = _named(project, request.leave, known)
    if request.own_only:
        left.update(path for path in known if boundary.by_role(path).access != "write")
    for file in whole.files:  # half of a move would copy the file, or lose it
        both = {file.path, file.moved_from or file.path}
        for chosen in (taken, left):
            chosen |= both if both & chosen else set()
    dropped = set(known) - (taken - left)
    if len(dropped) == len(known):
        raise InputError("nothing_taken", f"That leaves no file of {whole.id}.")
    part = structs.replace(
        whole,
        id=new_id("proposal"),
        created_at=now(),
        files=[file for file in whole.files if file.path not in dropped],
        faults=[f for f in whole.faults if f.path not in dropped],
    )
    # A page is confirmed only with all of the code that it was to be true of.
    outdated = changed_under(project, stored_contents(project, part), whole.confirms)
    confirms = [one for one in whole.confirms if one.path not in {*dropped, *outdated}]
    return store(project, structs.replace(part, confirms=confirms), boundary, {})


class ListProposals(Struct, frozen=True):
    limit: int = 50


class ProposalRow(Struct, frozen=True):
    id: str
    created_at: str
    role: str | None
    summary: str
    paths: list[str]
    state: State
    status: Status
    """The status when the proposal was stored."""


class ProposalList(Struct, frozen=True):
    proposals: list[ProposalRow]
    older: int = 0
    """How many more there are."""


@operation(Effect.READS)
def list_proposals(project: Project, request: ListProposals) -> ProposalList:
    """List the proposals, newest first."""
    states = proposal_states(project.records)

    def row(proposal: Proposal) -> ProposalRow:
        return ProposalRow(
            proposal.id,
            proposal.created_at,
            proposal.role,
            redact(proposal.summary),
            [file.path for file in proposal.files],
            states.get(proposal.id, "open"),
            proposal.status,
        )

    every = PROPOSALS.all(project.records)
    return ProposalList([*map(row, every[: request.limit])], len(every[request.limit :]))


def stored_contents(project: Project, proposal: Proposal) -> dict[str, bytes | None]:
    return contents_of(proposal, Blobs(project.shared_dir).get)


def changed_since_preview(project: Project, proposal: Proposal) -> list[str]:
    """List the changed files of a proposal, or else of the pages that it would confirm."""
    changed = changed_paths(project.root, proposal.files)
    if proposal.confirms and not changed:
        by_page = changed_under(project, stored_contents(project, proposal), proposal.confirms)
        changed = sorted({path for paths in by_page.values() for path in paths})
    return changed


def boundary_of(project: Project, proposal: Proposal) -> Boundary:
    """Return the current boundary of the role that made the proposal."""
    policy = policy_now(project)
    return named_boundary(policy, proposal.role) if proposal.role else Boundary(policy)


def store(
    project: Project, proposal: Proposal, boundary: Boundary, versions: Mapping[str, bytes]
) -> ProposalView:
    """Check a proposal and save it, with its new file `versions` and any handoffs."""
    blobs = Blobs(project.shared_dir)
    contents = contents_of(proposal, versions.__getitem__ if versions else blobs.get)
    advice = page_notices(project, proposal, contents)
    advice += affected_tests(project, proposal.files, contents)
    proposal = structs.replace(proposal, advice=advice)
    checks = check_proposal(project, proposal, boundary, versions)
    proposal = structs.replace(proposal, status=checks.status)
    handoffs = handoffs_of(proposal, boundary, checks)
    # `gc` removes blobs inside a write too, so it sees these only together with their record.
    with project.records.write() as connection:
        for data in versions.values():
            blobs.put(data)
        PROPOSALS.save(connection, proposal)
        known = HANDOFFS.read(connection) if handoffs else []
        pending = [h.change for h in known if h.status == "pending"]
        for handoff in handoffs:
            if handoff.change not in pending:
                HANDOFFS.save(connection, handoff)
    return view_of(project, proposal, boundary, checks)


def _find(project: Project, id: str | None) -> Proposal:
    if id is not None:
        return PROPOSALS.get(project.records, id)
    if newest := PROPOSALS.newest(project.records):
        return newest
    raise NotFoundError(
        "no_such_proposal", "There are no proposals.", hint="See `citepack propose`."
    )


def _named(project: Project, typed: Sequence[str], known: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for name in typed:
        pattern = name if name in known else project.location.relative(name)
        matching = [name] if name in known else [p for p in known if globs.matches(p, [pattern])]
        if not matching:
            raise NotFoundError("not_in_proposal", f"The proposal doesn't touch {name}.")
        found.update(matching)
    return found


class OutboxEntry(Struct, frozen=True):
    """A proposal that was made in the sandbox, to be made again outside it."""

    request: ProposeRequest
    grounds: CitedEvidence
    bases: dict[str, str | None]
    """The hash that each file had when the proposal was made."""


def _write_to_outbox(
    private: Path, proposal: Proposal, request: ProposeRequest, citations: CitedEvidence
) -> None:
    # A masked `.env` looks empty from inside, so its hash there means nothing.
    bases = {file.path: file.before for file in proposal.files if not file.env_keys}
    request = structs.replace(
        request, text=well_formed(request.text), summary=proposal.summary, pack_id=None, evidence=()
    )
    entry = msgspec.json.encode(OutboxEntry(request, citations, bases))
    write_outbox(private / OUTBOX_FOLDER, proposal.id, entry)
