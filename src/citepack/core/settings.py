"""`citepack.toml`: the team's settings, all of them optional."""

from typing import Literal

from msgspec import Struct

SETTINGS_FILE = "citepack.toml"


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    """Rejects unknown keys: ignoring a typo could widen a right or expose a file."""


class SourceSettings(_Table, frozen=True):
    canonical: tuple[str, ...] = ()
    never_read: tuple[str, ...] = ()


class KnowledgeSettings(_Table, frozen=True):
    bundles: tuple[str, ...] = ()


class RoleSettings(_Table, frozen=True):
    description: str = ""
    root: str | None = None
    write: tuple[str, ...] = ()
    propose: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    approval: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    approvers: tuple[str, ...] = ()
    handoff_to: str | None = None


class PolicySettings(_Table, frozen=True):
    """The settings that apply to every role."""

    shared: tuple[str, ...] = ()
    approval: tuple[str, ...] = ()
    approvers: tuple[str, ...] = ()


class Settings(_Table, frozen=True):
    version: Literal[1] = 1
    sources: SourceSettings = SourceSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    policy: PolicySettings = PolicySettings()
    roles: dict[str, RoleSettings] = {}
