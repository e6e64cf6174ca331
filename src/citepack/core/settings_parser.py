"""Parsing `citepack.toml`, with checks for the mistakes that its types don't catch."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from citepack.core import globs
from citepack.core.settings import SETTINGS_FILE, RoleSettings, Settings
from citepack.core.toml_tables import SettingsError, read_tables

_ROLE_NAME = r"\w[\w.-]*"


def parse_settings(data: bytes) -> Settings:
    return read_tables(data, SETTINGS_FILE, Settings, _validate)


def _validate(settings: Settings) -> Iterator[SettingsError]:
    yield from _check_patterns(("sources",), settings.sources, "canonical", "never_read")
    yield from _check_patterns(("policy",), settings.policy, "shared", "approval")
    for name, role in settings.roles.items():
        keys = ("roles", name)
        yield from _check_patterns(keys, role, "write", "propose", "read", "approval")
        yield from _check_role(keys, role)
        if not re.fullmatch(_ROLE_NAME, name):
            yield SettingsError(
                keys, f"The role name `{name}` may hold only letters, digits and `_.-`."
            )
        if role.handoff_to is not None and role.handoff_to not in settings.roles:
            yield from _check_handoff_to((*keys, "handoff_to"), role.handoff_to, settings)


def _check_handoff_to(
    keys: tuple[str, ...], name: str, settings: Settings
) -> Iterator[SettingsError]:
    """Check `handoff_to`. The role may be defined elsewhere, so only a likely typo is an error."""
    others = {role.lower(): role for role in settings.roles if role != keys[1]}
    if not re.fullmatch(_ROLE_NAME, name):
        yield SettingsError(keys, f"`handoff_to` must be one role's name, not `{name}`.")
    elif close := get_close_matches(name.lower(), others, n=1, cutoff=0.75):
        advice = f"Did you mean `{others[close[0]]}`? If not, add a `[roles.{name}]` table."
        yield SettingsError(keys, f"There is no role `{name}`. {advice}")


def _check_patterns(keys: tuple[str, ...], table: object, *names: str) -> Iterator[SettingsError]:
    for name in names:
        for pattern in getattr(table, name):
            if cause := globs.validation_error(pattern):
                yield SettingsError(
                    (*keys, name), f"The pattern `{pattern}` is wrong: {cause}.", pattern
                )


def _check_role(keys: tuple[str, ...], role: RoleSettings) -> Iterator[SettingsError]:
    root = role.root
    if (
        root is not None
        and root != "."
        and (globs.validation_error(root) or globs.has_wildcard(root))
    ):
        yield SettingsError(
            (*keys, "root"), f"`root` must be a folder of the project, not `{root}`."
        )
    for name in ("test", "approvers"):
        if any(not item.strip() for item in getattr(role, name)):
            yield SettingsError((*keys, name), f"`{name}` holds an empty string.")
