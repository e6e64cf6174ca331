"""Finds a path's project and that project's rules, without the slow imports.

Checking `citepack.toml` takes longer than a hook may. So the checked rules are cached beside the
local state together with the text that they came from, and serve while that text is the same.
The slow modules are imported inside the functions that run when the cache can't answer.
"""

import json
import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from citepack.core import globs
from citepack.core.version import __version__
from citepack.hook.events import HookEvent
from citepack.policy.boundary import Boundary
from citepack.policy.roles import Policy, Role, policy_of
from citepack.repo.credentials import is_credential
from citepack.repo.work_tree import PINNED_ROLE_FILE, SANDBOX_FOLDER, STATE_FOLDER, git_dir_of

if TYPE_CHECKING:
    from citepack.operations.project import Project

_SETTINGS_FILE = "citepack.toml"
_CHECKED_RULES_FILE = "hook-rules.json"


class Rules(NamedTuple):
    policy: Policy
    never_read: tuple[str, ...]


class HookProject:
    """The project that an agent works in, and the role in which it was started."""

    def __init__(self, event: HookEvent, role: str | None) -> None:
        self.role = role
        self._cwd = os.path.realpath(event.cwd)
        self._started_in = os.path.realpath(event.started_in)
        self._rules: dict[str, Rules] = {}
        opened = self._nearest_root(self._started_in) or self._started_in
        # `cwd` may have moved on to a linked work tree, which is a project of its own.
        self.root = self._nearest_root(self._cwd, with_settings=True) or opened

    def split_path(self, path: str) -> tuple[str | None, str]:
        """The root of the project that a resolved path belongs to, and the path relative to it."""
        root = self._nearest_root(path, with_settings=True)
        if _contains(self.root, path) and not (root and _contains(self.root, root)):
            root = self.root
        relative = os.path.relpath(path, root) if root else path
        return root, relative.replace(os.sep, "/")

    def is_private_name(self, path: str) -> bool:
        """Whether a path from the root is a credential's, or is listed under `never_read`."""
        never_read = self.rules(self.root).never_read
        return is_credential(path) or bool(never_read and globs.matches(path, never_read))

    def rules(self, root: str) -> Rules:
        if root not in self._rules:
            self._rules[root] = self._load_rules(root)
        return self._rules[root]

    def boundary(self, root: str) -> Boundary:
        policy = self.rules(root).policy
        if not policy.roles and not self.role:
            return Boundary(policy)
        if state := state_folder(root):
            name = self.role or _read(os.path.join(state, PINNED_ROLE_FILE)).strip()
            if not name:
                folder = os.path.relpath(self._folder_in(root), root).replace(os.sep, "/")
                return Boundary(policy, policy.role_at(folder))
            if role := policy.role(name):
                return Boundary(policy, role)
        from citepack.operations.roles import current_boundary

        return current_boundary(self.open(root))

    def open(self, root: str) -> "Project":
        from citepack.operations.project import Project
        from citepack.repo.location import locate

        return Project(locate(self._folder_in(root) if git_dir_of(root) else root), role=self.role)

    def _folder_in(self, root: str) -> str:
        """The folder that may choose a role: where the agent started, not where it has gone."""
        inside = _contains(root, self._started_in) and self._nearest_root(self._started_in) == root
        return self._started_in if inside and os.path.isdir(self._started_in) else root

    @staticmethod
    def _nearest_root(path: str, *, with_settings: bool = False) -> str | None:
        while True:
            wanted = not with_settings or os.path.lexists(os.path.join(path, _SETTINGS_FILE))
            if wanted and git_dir_of(path):
                return path
            if path == (path := os.path.dirname(path)):
                return None

    def _load_rules(self, root: str) -> Rules:
        settings_file = os.path.join(root, _SETTINGS_FILE)
        if not os.path.lexists(settings_file):
            return Rules(Policy(is_credential), ())
        source = [__version__, _read(settings_file)]
        state = state_folder(root)
        cache = os.path.join(state, _CHECKED_RULES_FILE) if state else ""
        with suppress(ValueError, KeyError, TypeError):
            cached = json.loads(_read(cache))
            if cached["source"] == source and source[1]:
                return _rules_from(cached)

        settings = self.open(root).settings
        policy = policy_of(settings, is_credential)
        if state and source[1] == _read(settings_file):
            cached = {"source": source, "policy": policy[1:], "never": settings.sources.never_read}
            _write_cache(cache, json.dumps(cached))
        return Rules(policy, settings.sources.never_read)


def state_folder(root: str) -> str | None:
    """The usual place for local state. None where only the full lookup can tell."""
    git_dir = git_dir_of(root)
    if git_dir is None or os.path.exists(SANDBOX_FOLDER) or not os.access(git_dir, os.W_OK):
        return None
    return os.path.join(git_dir, STATE_FOLDER)


def _rules_from(cached: dict[str, Any]) -> Rules:
    def frozen(values: list[Any]) -> list[Any]:
        return [tuple(value) if isinstance(value, list) else value for value in values]

    roles, *common = cached["policy"]
    policy = Policy(is_credential, tuple(Role(*frozen(role)) for role in roles), *frozen(common))
    return Rules(policy, tuple(cached["never"]))


def _contains(folder: str, path: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return file.read().decode("utf-8", "surrogateescape")


def _write_cache(path: str, text: str) -> None:
    from pathlib import Path

    from citepack.core.files import replace_file

    with suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        replace_file(Path(path), text.encode(), sync=False)
