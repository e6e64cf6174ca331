"""Decides whether a role may write, propose to or only read each path."""

from collections.abc import Container
from typing import TYPE_CHECKING, NamedTuple

from citepack.core import globs
from citepack.policy import protected
from citepack.policy.roles import Patterns, Policy, Role

if TYPE_CHECKING:
    from citepack.core.types import Access


class Decision(NamedTuple):
    access: "Access"
    code: str
    reason: str
    """A clause that follows the path: "a.py is read-only for the role wallet"."""

    @property
    def needs_approval(self) -> bool:
        return self.code == "approval_required"


WRITABLE = Decision("write", "writable", "is writable")
NEEDS_APPROVAL = Decision("write", "approval_required", "changes only with a recorded approval")
GIT_OR_OURS = Decision("read", "protected_path", "belongs to git, or to citepack's local state")
_CREDENTIAL = Decision("read", "credential_path", "is a place for credentials")
_ENV = Decision("read", "env_file", "changes only through `set_env`, for allowlisted keys")
_MANAGED = Decision("read", "managed_file", "is written by `fact` and `knowledge confirm` alone")


class Boundary(NamedTuple):
    policy: Policy
    role: Role | None = None
    chosen_by: str = ""
    """`named`, `pinned` or `folder`; empty with no role."""

    @property
    def name(self) -> str | None:
        return self.role.name if self.role else None

    @property
    def lacks_role(self) -> bool:
        """Roles are defined and none applies, so nothing may be written."""
        return self.role is None and bool(self.policy.roles)

    def with_public(self, paths: Container[str]) -> "Boundary":
        """This boundary, given that `paths` hold no credential whatever their names suggest."""
        by_name = self.policy.is_credential
        policy = self.policy._replace(is_credential=lambda p: p not in paths and by_name(p))
        return self._replace(policy=policy)

    def access(self, path: str) -> "Access":
        return self.decide(path).access

    def decide(self, path: str, *, by_set_env: bool = False) -> Decision:
        if protected.is_git_internal(path):
            return GIT_OR_OURS
        if protected.is_env_file(path):
            if self.policy.is_credential(f"{path.rpartition('/')[0]}/-"):
                return _CREDENTIAL
            if not by_set_env:
                return _ENV
        elif self.policy.is_credential(path):
            return _CREDENTIAL
        if globs.matches(path, protected.MANAGED, ignore_case=True):
            return _MANAGED
        return self.by_role(path)

    def by_role(self, path: str) -> Decision:
        """The decision that the patterns alone give."""
        role = self.role
        if self.lacks_role:
            return Decision("read", "no_role", "can't be written, since no role is chosen")
        if role and not _takes_precedence(path, self.grants, (*role.propose, *role.read)):
            if _takes_precedence(path, role.propose, role.read):
                reason = f"is propose-only for the role {role.name}"
                return Decision("propose", "propose_only", reason)
            return Decision("read", "outside_boundary", f"is read-only for the role {role.name}")
        gated = globs.matches(path, self.gated, ignore_case=True)
        return NEEDS_APPROVAL if gated else WRITABLE

    @property
    def grants(self) -> Patterns:
        """The patterns that make a path writable, with an approval or without."""
        if self.role is None:
            return () if self.lacks_role else ("**",)
        common = (*self.policy.shared, protected.WIKI, *protected.CONTROL_FILES)
        return (*self.role.write, *self.role.approval, *common)

    @property
    def gated(self) -> Patterns:
        """The patterns that need an approval."""
        own = self.role.approval if self.role else ()
        return (*own, *self.policy.approval, *protected.CONTROL_FILES_ANYWHERE)

    def approvers(self, path: str) -> tuple[str, ...]:
        """Who may approve a change to `path`. Empty means anyone."""
        own = self.role.approvers if self.role else ()
        everyones = (*self.policy.approval, *protected.CONTROL_FILES_ANYWHERE)
        if globs.matches(path, everyones, ignore_case=True):
            # Acting in a role that lists nobody must not be a way round the others' lists.
            listed = (name for role in self.policy.roles for name in role.approvers)
            return self.policy.approvers or own or tuple(dict.fromkeys(listed))
        return own or self.policy.approvers

    def receiver(self, path: str) -> str | None:
        """The role to hand `path` to: `handoff_to` if that may write it, else its closest owner."""
        preferred = self.role.handoff_to if self.role else None
        owners = [r for r in self.policy.roles if Boundary(self.policy, r).access(path) == "write"]
        if not owners or any(owner.name == preferred for owner in owners):
            return preferred

        def closeness(owner: Role) -> int:
            matching = [p for p in (*owner.write, *owner.approval) if globs.matches(path, [p])]
            return max((len(globs.fixed_prefix(pattern)) for pattern in matching), default=0)

        return max(owners, key=closeness).name


def _takes_precedence(path: str, wider: Patterns, narrower: Patterns) -> bool:
    """Whether `wider` applies. The narrower right wins, unless `wider` is an exception inside it.

    A restriction ignores case, since the file system may.
    """
    if not globs.matches(path, wider):
        return False
    if not globs.matches(path, narrower, ignore_case=True):
        return True
    limits = [limit for limit in narrower if globs.matches(path, [limit], ignore_case=True)]
    return any(
        all(globs.covers(limit, grant) and not globs.covers(grant, limit) for limit in limits)
        for grant in wider
        if globs.matches(path, [grant])
    )
