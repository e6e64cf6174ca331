"""Decides which of the user's files and environment variables a sandboxed command can see."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from citepack.changes.masks import Mask, credential_masks, is_within, real_path, settings_mask
from citepack.changes.mounts import Mount
from citepack.changes.secret_variables import is_secret_name, without_secrets
from citepack.core.text import well_formed
from citepack.core.user_settings import UserSettings, load_user_settings, user_settings_path
from citepack.operations.project import Project

_MAX_NAMED = 12


class Access(NamedTuple):
    variables: dict[str, str]
    masks: list[Mask]
    readable: list[Path]
    """The paths that stay readable inside a masked or private folder."""

    def hidden(self, mounts: Sequence[Mount]) -> list[str]:
        """The names of the project's files, the user's files and the variables that are hidden."""
        home = real_path(Path.home())
        paths = [
            f"~/{mask.path.relative_to(home)}" if home in mask.path.parents else str(mask.path)
            for mask in self.masks
        ]
        names = sorted(f"${n}" for n, value in os.environ.items() if self.variables.get(n) != value)
        own = [mount.path for mount in mounts if mount.kind == "hidden"]
        return [*map(well_formed, (*own, *paths, *names))]


def sandbox_access(
    project: Project,
    read_only: Sequence[Path],
    writable: Sequence[Path] = (),
    agent_variables: Sequence[str] = (),
) -> Access:
    """Work out what to hide. Only the user, never the repository, can let a secret through."""
    settings = load_user_settings()
    patterns = (*settings.sandbox.pass_env, *agent_variables)
    variables = without_secrets(os.environ, patterns, _key_variables(settings))
    # A variable that is passed would be of no use without the file that it names.
    named = [
        value
        for name, value in variables.items()
        if is_secret_name(name) and value.startswith("/") and not os.path.isdir(value)
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    ]
    readable = [Path(p).expanduser().absolute() for p in (*settings.sandbox.readable, *named)]
    readable = [path for path in readable if os.path.exists(path)]
    masks = credential_masks(os.environ, [*map(real_path, readable)])
    # A clone's remote may have a token in its URL, and our settings one for an MCP server.
    ours = user_settings_path()
    settings_files = [*(p / "config" for p in read_only), real_path(ours.parent) / ours.name]
    masks += filter(None, map(settings_mask, settings_files))
    masks = [mask for mask in masks if mask.path not in (project.root, *writable)]
    folders = [mask.path for mask in masks if mask.content is None]
    programs = {real_path(path) for path in os.get_exec_path() if os.path.isdir(path)}
    readable += sorted(p for p in programs if is_within(p.parent, folders))
    return Access(variables, masks, readable)


def describe_hidden(hidden: Sequence[str]) -> str:
    groups = ([n for n in hidden if n[0] != "$"], [n for n in hidden if n[0] == "$"])
    listed = "; ".join(
        ", ".join(names[:_MAX_NAMED])
        + (f" and {len(names) - _MAX_NAMED:,} more" if names[_MAX_NAMED:] else "")
        for names in groups
        if names
    )
    return (
        f"The sandbox hides the secrets in {listed}. To pass one of your own, list it in "
        f"`readable` or `pass_env` under [sandbox] in {user_settings_path()}."
    )


def _key_variables(settings: UserSettings) -> list[str]:
    """The variables that the user's settings name as keys, whatever they are called."""
    names = [
        settings.assistant.key_env,
        *(server.token_env for server in settings.mcp_servers.values()),
        *(endpoint.token_env for endpoint in settings.inspection.endpoints.values()),
    ]
    return [name for name in names if name]
