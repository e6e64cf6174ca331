"""Works out the caller's role and write boundary, and shows or pins that role."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct, structs

from citepack.context.role_context import RoleSummary, summarise_role
from citepack.core import globs
from citepack.core.errors import CitepackError, Diagnostic, InputError, RefusedError
from citepack.core.files import replace_file
from citepack.core.settings import SETTINGS_FILE, Settings
from citepack.core.text import well_formed
from citepack.core.types import Access
from citepack.operations.clones import relative_to
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.policy.boundary import WRITABLE, Boundary
from citepack.policy.roles import Policy, policy_of, role_names
from citepack.repo.certificates import is_public_certificate
from citepack.repo.clones import listed_clones, ruling_clone
from citepack.repo.credentials import is_credential
from citepack.repo.location import PINNED_ROLE_FILE, locate
from citepack.repo.role_pin import read_pin


def current_boundary(project: Project, settings: Settings | None = None) -> Boundary:
    """Return the caller's boundary, under the current settings unless others are given."""
    policy = policy_of(settings or project.settings, is_credential)
    if named := _named_role(project, policy):
        return named_boundary(policy, named)
    if not policy.roles:
        return Boundary(policy)
    if pinned := pinned_role(project):
        return named_boundary(policy, pinned, "pinned")
    role = policy.role_at(project.location.cwd.relative_to(project.root).as_posix())
    return Boundary(policy, role, "folder" if role else "")


def _named_role(project: Project, policy: Policy) -> str | None:
    """The caller's role, less any that only the workspace's other clones define."""
    foreign = {*role_names(project.role)}.difference(policy.names)
    if foreign and not project.is_member:
        foreign &= {name for _, names in roles_of_clones(project) for name in names}
    if foreign:
        return ",".join(name for name in role_names(project.role) if name not in foreign)
    return project.role


def roles_of_clones(project: Project) -> Iterator[tuple[str, list[str]]]:
    """Yield the folder on the disk of each clone that has roles, and their names."""
    waiting = [*project.clones_inside().values()]
    with suppress(CitepackError):
        listed = listed_clones(project.root).values()
        waiting += (project.clone_at(locate(root)) for root in listed if root.is_dir())
    for clone in waiting:
        with suppress(CitepackError, OSError):  # a broken clone grants nothing
            waiting += clone.clones_inside().values()
            if names := [*clone.settings.roles]:
                yield well_formed(relative_to(project, clone.root)), names


def policy_now(project: Project) -> Policy:
    return policy_of(project.settings, is_credential)


def named_boundary(policy: Policy, name: str, chosen_by: str = "named") -> Boundary:
    if role := policy.role(name):
        return Boundary(policy, role, chosen_by)
    which = "pinned role" if chosen_by == "pinned" else "role"
    unknown = next((one for one in role_names(name) if one not in policy.names), name)
    raise InputError(
        "unknown_role",
        f"{SETTINGS_FILE} doesn't define the {which} {unknown}.",
        hint=policy.how_to_choose if policy.roles else "`citepack init` suggests roles.",
        metadata={"roles": policy.names},
    )


def require_role(boundary: Boundary, likely: str | None = None) -> Boundary:
    """Raise if there are roles and none applies. The hint suggests the `likely` one."""
    if boundary.lacks_role:
        raise RefusedError(
            "no_role",
            f"{SETTINGS_FILE} defines roles, and none applies here.",
            hint=boundary.policy.how_to_choose + (f" Or add `--role {likely}`." if likely else ""),
            metadata={"roles": boundary.policy.names},
        )
    return boundary


def pinned_role(project: Project) -> str | None:
    return read_pin(str(project.root), str(project.state_dir))


class ShowRole(Struct, frozen=True):
    paths: tuple[str, ...] = ()


class PathAccess(Struct, frozen=True):
    path: str
    access: Access
    needs_approval: bool
    reason: str
    role: str | None = None
    """The role that it is judged under."""


class RoleReport(Struct, frozen=True):
    role: RoleSummary
    chosen_by: str
    paths: list[PathAccess]
    diagnostics: list[Diagnostic]


@operation(Effect.READS)
def show_role(project: Project, request: ShowRole) -> RoleReport:
    """Show the role that applies, its boundary, and its access to the given paths."""
    return _report(project, current_boundary(project), request.paths)


class UseRole(Struct, frozen=True):
    name: str | None
    """None unpins the role."""


@operation(Effect.WRITES, person_only="role use")
def use_role(project: Project, request: UseRole) -> RoleReport:
    """Pin a role for this work tree, or several with commas."""
    pin = project.state_dir / PINNED_ROLE_FILE
    if request.name is None:
        replace_file(pin, b"")  # with no file, a linked work tree would inherit a role again
        return _report(project, current_boundary(project), ())
    policy = policy_now(project)
    for folder, names in roles_of_clones(project):
        if theirs := [n for n in role_names(request.name) if n in names and n not in policy.names]:
            raise InputError(
                "unknown_role",
                f"{theirs[0]} is a role of the clone {folder}, and each clone has its own pin.",
                hint=f"Run `citepack -C {shlex.quote(folder)} role use {','.join(theirs)}`.",
                metadata={"roles": policy.names},
            )
    boundary = named_boundary(policy, request.name)
    replace_file(pin, (boundary.name or "").encode())
    if project.role and {*role_names(project.role)} != {*role_names(request.name)}:
        project.notify(f"--role or CITEPACK_ROLE names {project.role}, which overrides the pin.")
    return _report(project, boundary._replace(chosen_by="pinned"), ())


def _report(project: Project, boundary: Boundary, typed: tuple[str, ...]) -> RoleReport:
    paths = [_access_to(project, boundary, project.location.relative(one)) for one in typed]
    paths = [*{one.path: one for one in paths}.values()]
    role = summarise_role(boundary)
    # A misspelt folder is a well-formed pattern, and a restriction with one restricts nothing.
    unmatched = [
        Diagnostic("unmatched_pattern", "warning", f"Nothing is at {place} yet.", SETTINGS_FILE)
        for pattern in (*role.write, *role.propose, *role.read, *role.approval)
        for place in map(globs.fixed_prefix, globs.alternatives(pattern))
        if not os.path.lexists(project.root / place)
    ]
    for receiver in dict.fromkeys(one.handoff_to for one in role.roles or [role]):
        if receiver and not boundary.policy.role(receiver):
            message = f"{receiver} isn't defined here, so it can't accept a handoff here."
            unmatched.append(Diagnostic("unknown_receiver", "warning", message, SETTINGS_FILE))
    of_clones = [
        Diagnostic(
            "clone_roles", "warning", f"The clone {at} has its own roles: {', '.join(names)}."
        )
        for at, names in dict(() if typed else roles_of_clones(project)).items()
    ]
    return RoleReport(role, boundary.chosen_by, paths, [*unmatched, *of_clones])


def _access_to(project: Project, boundary: Boundary, path: str) -> PathAccess:
    if ruling := ruling_clone(project.root, path):
        root, inner = ruling
        above = boundary.over_clone(path) if root.is_relative_to(project.root) else WRITABLE
        if above != WRITABLE:
            return PathAccess(path, "read", False, above.reason, boundary.for_path(path).name)
        clone = project.clone_at(locate(root))
        return structs.replace(_access_to(clone, current_boundary(clone), inner), path=path)
    public = [path] if is_public_certificate(project.root, path) else []
    one, role = boundary.with_public(public).decide(path), boundary.for_path(path).name
    return PathAccess(path, one.access, one.needs_approval, one.reason, role)


def with_owner(finding: Diagnostic, boundary: Boundary) -> Diagnostic:
    """Name the role to hand a finding to, if its file lies outside the boundary."""
    path = finding.path
    if not (path and boundary.role) or boundary.access(path) == "write":
        return finding
    receiver = boundary.receiver(path)
    advice = f"hand it to the role {receiver}" if receiver else "no role may change it"
    message = f"{finding.message}\nThis file is outside the role {boundary.name}: {advice}."
    return structs.replace(finding, message=message)
