"""Connecting the agent hosts to a project, and disconnecting them."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from citepack.changes.file_diff import compare
from citepack.changes.journal import JournalEntry
from citepack.changes.preview import render_diff
from citepack.changes.records import APPROVALS, Channel, FileChange
from citepack.changes.targets import read_target
from citepack.changes.transaction import FileWrite, changed_since
from citepack.core.errors import Diagnostic, InputError, NotFoundError, RefusedError
from citepack.core.identity import sha256_hex
from citepack.core.paths import folders_above
from citepack.core.text import well_formed
from citepack.hosts.config_edits import Edits
from citepack.hosts.launch_command import LaunchCommand, find_program
from citepack.hosts.project_edits import Rewrite
from citepack.hosts.registry import HOSTS, Host
from citepack.hosts.trials import smoke_test
from citepack.operations.changes.approvals import ApprovalPreview, new_approval
from citepack.operations.operation import Effect, operation, unconfirmed
from citepack.operations.project import Project
from citepack.operations.roles import (
    UseRole,
    current_boundary,
    named_boundary,
    pinned_role,
    policy_now,
    use_role,
)
from citepack.operations.setup.install_receipt import project_receipt, read_receipt, write_receipt
from citepack.operations.transactions import transactions
from citepack.repo.local_excludes import exclude_locally
from citepack.repo.redaction import redact


class InstallRequest(Struct, frozen=True):
    hosts: tuple[str, ...] = ()
    """By default, an install uses the hosts that are found, and a removal all of them."""
    remove: bool = False
    role: str | None = None
    """The role to pin; by default, the one that applies already."""
    command: str | None = None
    warn: bool = False
    prompt_pack: bool = False
    confirmed: Channel | None = None
    shown: str | None = None
    """The diff that the person agreed to."""


class Installation(Struct, frozen=True):
    hosts: list[str]
    paths: list[str]
    diff: str
    role: str | None
    pins_role: bool
    roles_to_choose: list[str]
    """Not empty when the project has roles and none is chosen: every write would be denied."""
    diagnostics: list[Diagnostic]
    next_steps: list[str]
    done: bool = False


@operation(Effect.READS)
def plan_install(project: Project, request: InstallRequest) -> Installation:
    """Show what `install` would change."""
    return _plan(project, request)[0]


def _refuse_unconfirmed(project: Project, request: InstallRequest) -> RefusedError | None:
    plan = plan_install(project, request)
    has_work = (plan.paths or plan.pins_role) and not plan.roles_to_choose
    return unconfirmed() if has_work else None


@operation(Effect.WRITES, needs_yes=_refuse_unconfirmed, person_only="install")
def install(project: Project, request: InstallRequest) -> Installation:
    """Write the hosts' files, all or none, once the hook and the server are seen to work."""
    writer = transactions(project)
    plan, rewrite = _plan(project, request)
    if plan.roles_to_choose:
        raise InputError(
            "no_role",
            "Nothing was installed: without a role, the hook would deny every edit.",
            hint=f"Add --role NAME. The roles are {', '.join(plan.roles_to_choose)}.",
            metadata={"roles": plan.roles_to_choose},
        )
    if request.shown not in (None, plan.diff):
        raise changed_since(plan.paths, "the preview")
    changes = _changes(rewrite, plan.paths)
    files = [
        JournalEntry(change.path, change.before, change.after, None, None) for change in changes
    ]
    needs_consent = plan.paths or plan.pins_role
    consent = needs_consent and new_approval(
        project, "approval", request.confirmed, ApprovalPreview(files=files)
    )
    if not request.remove:
        hosts = [HOSTS[name] for name in plan.hosts]
        tried = next((host for host in hosts if host.hooks), hosts[0])
        smoke_test(_launch(request), tried, project.root, plan.role)
    if plan.pins_role:  # before the hooks, which would lock out an agent that is running
        use_role(project, UseRole(plan.role))
    if not request.remove:
        write_receipt(project_receipt(project), rewrite.found, _launch(request).program)
        for hooks in (HOSTS[name].hooks for name in plan.hosts):
            if hooks and hooks.local_file:
                exclude_locally(project.root, hooks.local_file)
    if changes:
        above = {folder for path in plan.paths for folder in folders_above(path)}
        spent = sorted(above.difference(rewrite.found)) if request.remove else []
        writes = [FileWrite(c.path, rewrite.after[c.path], c.before, c.after_mode) for c in changes]
        written = writer.write(writes, spent_folders=spent)
        # Having read the diff is an approval, which the guard asks of these files; --yes isn't.
        if consent and request.confirmed != "flag":
            with project.records.write() as connection:
                APPROVALS.save(connection, structs.replace(consent, files=[*written.entries]))
    return structs.replace(plan, done=True)


def _plan(project: Project, request: InstallRequest) -> tuple[Installation, Rewrite]:
    def read(path: str) -> bytes | None:
        version = read_target(project.root, path)
        return version.data if version else None

    rewrite = Rewrite(project.root, read, read_receipt(project_receipt(project)).found)
    hosts = choose_hosts(request, lambda: _found_hosts(project.root, rewrite))
    notes, steps = [], []
    role = None
    roles_to_choose: list[str] = []
    if request.remove:
        named = [host for host in hosts if request.hosts or rewrite.has(host)]
        rewrite.uninstall(hosts, role_roots(project))
    else:
        named, launch = hosts, _launch(request)
        role, roles_to_choose = _role(project, request.role)
        steps = [f"{host.title}: {host.next_step}." for host in hosts]
        rewrite.install(hosts, launch, role_roots(project))
        notes = _notes(hosts, launch) if rewrite.changed else []
    plan = Installation(
        [host.name for host in named],
        rewrite.changed,
        diff_of(rewrite, rewrite.changed),
        role,
        role is not None and role != pinned_role(project),
        roles_to_choose,
        [*rewrite.problems, *notes],
        steps,
    )
    return plan, rewrite


def choose_hosts(request: InstallRequest, find: Callable[[], list[Host]]) -> list[Host]:
    hint = f"Name one or more of {', '.join(HOSTS)}."
    if unknown := [name for name in request.hosts if name not in HOSTS]:
        raise InputError("unknown_host", f"{well_formed(unknown[0])} is not a host.", hint=hint)
    if request.hosts or request.remove:
        return [host for host in HOSTS.values() if host.name in (request.hosts or HOSTS)]
    if found := find():
        return found
    raise NotFoundError("no_host", "No agent host was found here or on the PATH.", hint=hint)


def _role(project: Project, asked: str | None) -> tuple[str | None, list[str]]:
    """Return the role to pin, or else the roles to choose from."""
    policy = policy_now(project)
    if name := asked or project.role:
        return named_boundary(policy, name).name, []
    if len(policy.roles) == 1:
        return policy.names[0], []
    outdated = (pinned := pinned_role(project)) and not policy.role(pinned)
    role = None if outdated else current_boundary(project).name
    return role, [] if role else policy.names


def role_roots(project: Project) -> list[str]:
    with suppress(InputError):  # broken settings mustn't stand in the way of a removal
        return [role.folder for role in policy_now(project).roles if role.folder]
    return []


def _launch(request: InstallRequest) -> LaunchCommand:
    return LaunchCommand(find_program(request.command), request.warn, request.prompt_pack)


def _notes(hosts: list[Host], launch: LaunchCommand) -> list[Diagnostic]:
    notes = [
        Diagnostic("no_prompt_pack", "warning", f"{host.title} can't add a pack to a prompt.")
        for host in hosts
        if launch.prompt_pack and not (host.hooks and host.hooks.takes_context)
    ]
    if os.path.isabs(launch.program[0]):
        message = (
            f"These files name {launch.program[0]}, which only this machine has. Before you commit "
            "them, put citepack on the PATH (`uv tool install citepack`) and install again."
        )
        notes.append(Diagnostic("local_command", "warning", message))
    return notes


def _changes(rewrite: Edits, paths: list[str]) -> list[FileChange]:
    def digest(data: bytes | None) -> str | None:
        return None if data is None else sha256_hex(data)

    def change(path: str) -> FileChange:
        before, after = rewrite.before[path], rewrite.after[path]
        is_new_script = before is None and (after or b"").startswith(b"#!")
        return FileChange(
            path, digest(before), digest(after), None, 0o755 if is_new_script else None
        )

    return [*map(change, paths)]


def diff_of(rewrite: Edits, paths: list[str]) -> str:
    """Render the changes, redacted: the lines around ours may have another server's token."""
    versions = (*rewrite.before.values(), *rewrite.after.values())
    by_hash = {sha256_hex(data): data for data in versions if data is not None}
    return redact(render_diff(compare(_changes(rewrite, paths), by_hash.__getitem__)))


def _found_hosts(root: Path, rewrite: Rewrite) -> list[Host]:
    """List the hosts that have files in the project, ours included, or that are installed here."""
    return [
        host
        for host in HOSTS.values()
        if any((root / sign).exists() for sign in host.signs)
        or any(map(shutil.which, host.programs))
        or rewrite.has(host)
    ]
