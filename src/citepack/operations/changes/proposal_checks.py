"""Checks a proposal's boundary, contents and approvals, for its preview and again at `apply`."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct, structs

from citepack.changes.approvals import approval_of, waiver_needed, waiver_of
from citepack.changes.blobs import Blobs
from citepack.changes.diagnostics import check_contents
from citepack.changes.env_file import is_allowed
from citepack.changes.file_diff import FileDiff, compare
from citepack.changes.git_changes import version_at
from citepack.changes.planning import Gate
from citepack.changes.records import APPLIES, APPROVALS, Approval, Proposal, Status
from citepack.changes.text_file import text_of
from citepack.core import globs, limits
from citepack.core.code_reader import SyntaxFault
from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.paths import folders_above
from citepack.core.text import well_formed
from citepack.core.user_settings import allowed_env_keys, user_settings_path
from citepack.index.languages import parsing
from citepack.index.languages.registry import language_of
from citepack.operations.changes.citations import stale_citations
from citepack.operations.changes.siblings import separate_landing
from citepack.operations.changes.unfinished import BREAKS
from citepack.operations.knowledge.proposal_effects import review_changes
from citepack.operations.project import Project
from citepack.operations.saved_versions import saved_version
from citepack.policy.boundary import GIT_OR_OURS, Boundary
from citepack.policy.protected import is_env_file
from citepack.repo.certificates import is_public_certificate, may_be_certificate
from citepack.repo.clones import ruling_clone
from citepack.repo.dependencies import Dependencies
from citepack.repo.git import run_git
from citepack.repo.git_listing import DEPENDENCY_FOLDER
from citepack.repo.read import read_bytes, withheld
from citepack.repo.redaction import redact

_MAX_EARLIER_VERSIONS = 200

_NEVER_OPENED = ("protected_path", "credential_path", "env_file", "managed_file")


class ProposalChecks(Struct, frozen=True):
    status: Status
    diagnostics: list[Diagnostic]
    comparisons: list[FileDiff]
    unapproved: list[str]
    approvals: list[str]
    """The ids of the approvals and waivers that the proposal relies on."""


class _Parsers:
    def has_grammar(self, path: str) -> bool:
        language = language_of(path)
        return bool(language and language.grammar)

    def syntax_faults(self, path: str, text: str) -> list[SyntaxFault] | None:
        from citepack.index.languages.syntax_errors import syntax_faults  # loads tree-sitter

        try:
            return syntax_faults(path, text)
        except parsing.ParseLimitError:
            return None

    def symbols(self, path: str, text: str) -> list[str]:
        try:
            return [definition.name for definition in parsing.outline(path, text).definitions]
        except parsing.ParseLimitError:
            return []


def _installed_package(project: Project, path: str) -> str | None:
    """The dependency that holds a file or its folder, unless git tracks that as the project's."""
    if not DEPENDENCY_FOLDER.search(path):
        return None
    dependencies = Dependencies(project.root)
    held = (one for one in (path, *reversed(folders_above(path))) if dependencies.label(one))
    place = next(held, None)
    if place and project.location.git_dir and run_git(project.root, "ls-files", "--", place):
        return None
    return place and dependencies.label(place)


def gate(project: Project, boundary: Boundary) -> Gate:
    """Make the check for files that a proposal may not even open, as its preview shows them."""
    never_read = project.settings.sources.never_read
    ours = (
        project.state_dir,
        project.shared_dir,
        project.location.git_dir,
        user_settings_path().parent,
    )
    places = [Path(os.path.realpath(place)) for place in ours if place]
    internal = tuple(
        f"{place.relative_to(project.root).as_posix()}/".casefold()
        for place in places
        if place.is_relative_to(project.root)
    )

    def check(path: str, env_key: str | None) -> Diagnostic | None:
        # What a certificate's file would hold afterwards is checked by `check_proposal`.
        is_new = may_be_certificate(path) and not os.path.lexists(project.root / path)
        public = [path] if is_new or is_public_certificate(project.root, path) else []
        decision = boundary.with_public(public).decide(path, by_set_env=env_key is not None)
        code, reason = decision.code, decision.reason
        if path.casefold().startswith(internal):
            code, reason = GIT_OR_OURS.code, GIT_OR_OURS.reason
        elif globs.matches(path, never_read, ignore_case=True):
            code, reason = "never_read", "is listed in never_read"
        elif package := _installed_package(project, path):
            code, reason = "installed_dependency", f"is part of {package}, which is read-only"
        elif clone := ruling_clone(project.root, path):
            code = "other_clone"
            reason = f"is in the clone {clone[0]}, which judges its own changes. Propose it there"
        elif code not in _NEVER_OPENED:
            if env_key is None or not is_env_file(path):
                return None
            if decision.access != "write":
                return _finding("outside_boundary", path, f"{reason}, and isn't handed off")
            if is_allowed(env_key, allowed_env_keys()):
                return None
            code = "env_key_not_allowed"
            reason = (
                f"may not have {env_key} changed, since that key isn't on your allowlist. Set it "
                f"by hand, or allow it: with CITEPACK_ENV_ALLOW={env_key}, or in `allow` under "
                f"[env] in {user_settings_path()}"
            )
        return _finding(code, path, reason)

    return check


def check_proposal(
    project: Project,
    proposal: Proposal,
    boundary: Boundary,
    unsaved: Mapping[str, bytes] | None = None,
) -> ProposalChecks:
    """Run every check. `unsaved` has the file versions, by hash, of an unstored proposal."""
    version = unsaved.__getitem__ if unsaved else partial(saved_version, project)
    comparisons = compare(proposal.files, version)
    boundary = with_certificates(boundary, comparisons)
    gated = [
        f
        for f in proposal.files
        if boundary.decide(f.path, by_set_env=bool(f.env_keys)).needs_approval
    ]
    contents = check_contents(
        comparisons, _Parsers(), lambda: files_with_secrets(project), proposal.renamed
    )
    doubted = {finding: what for finding in contents if (what := waiver_needed(finding))}
    known = APPROVALS.all(project.records) if gated or doubted else []
    files = {file.path: file for file in proposal.files}
    waivers = {f: waiver_of(files[f.path or ""], known, what) for f, what in doubted.items()}
    approvals = {f.path: approval_of(f, known, boundary.approvers(f.path)) for f in gated}
    unapproved = [path for path, approval in approvals.items() if approval is None]
    how = f"needs an owner's approval: `citepack approve {proposal.id}`"
    found = [
        # A fault may quote lines, and an earlier release may have hidden less of them.
        *(structs.replace(f, message=redact(f.message, f.path or "")) for f in proposal.faults),
        *_check_boundary(project, proposal, boundary),
        *stale_citations(project, proposal.evidence, proposal.outcome),
        *_check_handoffs(comparisons, boundary),
        *(_after_waiver(finding, waivers.get(finding)) for finding in contents),
        *review_changes(project, contents_of(proposal, version)),
        *(Diagnostic("approval_required", "warning", f"{p} {how}.", p) for p in unapproved),
        *proposal.advice,
        *separate_landing(project, proposal),
    ]
    errors = {finding.code for finding in found if finding.severity == "error"}
    status: Status = (
        "ready" if not errors else "handoff" if errors == {"propose_only"} else "blocked"
    )
    found.sort(key=lambda finding: (finding.severity != "error", finding.code not in BREAKS))
    ids = sorted({approval.id for approval in (*approvals.values(), *waivers.values()) if approval})
    return ProposalChecks(status, list(dict.fromkeys(found)), comparisons, unapproved, ids)


def with_certificates(boundary: Boundary, comparisons: list[FileDiff]) -> Boundary:
    """Tell the boundary which of these files are public certificates."""
    return boundary.with_public({path for pair in comparisons for path in pair.public_paths})


def contents_of(proposal: Proposal, version: Callable[[str], bytes]) -> dict[str, bytes | None]:
    return {file.path: version(file.after) if file.after else None for file in proposal.files}


def _after_waiver(finding: Diagnostic, waiver: Approval | None) -> Diagnostic:
    if waiver is None:
        return finding
    message = f"{finding.message} Waived by {waiver.email or waiver.name}."
    code = f"{waiver_needed(finding)}_waived"
    return structs.replace(finding, code=code, severity="warning", message=message)


def _check_handoffs(comparisons: list[FileDiff], boundary: Boundary) -> Iterator[Diagnostic]:
    for pair in comparisons:
        if boundary.access(pair.path) == "propose" and not pair.fits_a_diff:
            reason = "can't be handed off: a handoff is a diff, and no diff can hold this change"
            yield _finding("no_diff", pair.path, reason)


def _check_boundary(
    project: Project, proposal: Proposal, boundary: Boundary
) -> Iterator[Diagnostic]:
    if boundary.lacks_role:
        yield Diagnostic("no_role", "error", f"No role applies. {boundary.policy.how_to_choose}")
        return
    closed = gate(project, boundary)
    for file in proposal.files:
        keys = file.env_keys or (None,)
        decision = boundary.decide(file.path, by_set_env=bool(file.env_keys))
        if finding := next(filter(None, (closed(file.path, key) for key in keys)), None):
            yield finding
        elif decision.code == "credential_path":
            yield _finding(decision.code, file.path, "may hold only certificates and public keys")
        elif decision.access != "write":
            yield _finding(decision.code, file.path, decision.reason)


def _finding(code: str, path: str, reason: str) -> Diagnostic:
    path = well_formed(path)
    return Diagnostic(code, "error", f"{path} {reason}.", path)


def files_with_secrets(project: Project) -> Iterator[tuple[str, str]]:
    """Yield the path and real text of each file that a model may have seen redacted lately."""
    never_read = project.settings.sources.never_read
    for path, data in _versions(project):
        readable = len(data) <= limits.MAX_NOTEBOOK_BYTES and not withheld(path, never_read)
        if readable and (text := text_of(data)):
            yield path, text


def _versions(project: Project) -> Iterator[tuple[str, bytes]]:
    with project.snapshot() as snapshot:
        current = [path for path, entry in snapshot.files.items() if entry.may_hold_secrets]
        git = snapshot.git
    for path in current:
        with suppress(CitepackError):
            yield path, read_bytes(project.root, path, limits.MAX_NOTEBOOK_BYTES)
    replaced = [(f.path, f.before) for a in APPLIES.all(project.records) for f in a.files]
    for path, sha256 in replaced[:_MAX_EARLIER_VERSIONS]:
        with suppress(CitepackError):  # `gc` may have removed it
            yield path, Blobs(project.state_dir).get(sha256) if sha256 else b""
    for path in git.dirty[:_MAX_EARLIER_VERSIONS]:
        if git.head and (committed := version_at(project.root, git.head, path)):
            yield path, committed.data
