"""Finds a path's project and that project's rules, without the slow imports.

Checking `citepack.toml` takes longer than a hook may. So the checked rules are cached beside the
local state together with the text that they came from, and serve while that text is the same.
The slow modules are imported inside the functions that run when the cache can't answer.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from citepack.core import globs
from citepack.core.version import __version__
from citepack.hook.events import HookEvent
from citepack.policy.boundary import Boundary
from citepack.policy.roles import Policy, Role, policy_of
from citepack.repo.credentials import is_credential
from citepack.repo.role_pin import hand_on, read_pin
from citepack.repo.work_tree import (
    git_dir_of,
    is_same_repository,
    linked_at,
    read_text,
    state_folder,
)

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
        self._rulers: dict[str, list[tuple[str, str]]] = {}
        self._clones = {"": ""}
        self.opened = nearest_root(self._started_in) or _nearest_settings(self._started_in)
        """The root that the agent was started in."""
        # `cwd` may have moved on to a linked work tree, which is a project of its own.
        self.root = self._root_of(self._cwd) or self.opened
        self.visited: set[str] = set()
        """The agent's work trees and the listed clones in which this call may change something."""

    def visit(self, path: str) -> None:
        root, _ = self.split_path(os.path.realpath(path))
        if root and is_same_repository(root, self.opened):
            self.visited.add(root)
            self._hand_role_to(root)
        self.visit_clone(path)

    def visit_clone(self, path: str) -> None:
        """Other work goes on in a listed clone, so only a turn that names it answers for it."""
        root, _ = self.split_path(os.path.realpath(path))
        if root and self.is_listed_elsewhere(root):
            self.visited.add(root)

    def is_listed_elsewhere(self, root: str) -> bool:
        if _contains(self.opened, root) or self._is_sibling(root):
            return False
        return any(_contains(folder, root) for folder in self.listed)

    @cached_property
    def listed(self) -> list[str]:
        """The clones, and folders of clones, in the user's settings."""
        from citepack.core.errors import InputError
        from citepack.repo.clones import listed_in_settings

        with suppress(InputError):  # opening the workspace names the mistake
            return [*map(str, listed_in_settings())]
        return []

    def split_path(self, path: str) -> tuple[str | None, str]:
        """The root of the project that a resolved path belongs to, and the path relative to it."""
        root = self._root_of(path)
        if _contains(self.root, path) and not (root and _contains(self.root, root)):
            root = self.root
        elif root is None and _contains(self.opened, path):
            root = self.opened
        relative = os.path.relpath(path, root) if root else path
        return root, relative.replace(os.sep, "/")

    def rulers(self, root: str) -> list[tuple[str, str]]:
        """The projects whose rules hold in a repository, and what its paths begin with in each.

        The nearest comes first. A clone's own settings don't lift those of the folders above it.
        """
        if root not in self._rulers:
            nearest = self.split_path(root)[0] or root
            self._rulers[root] = [
                (one, f"{os.path.relpath(root, one)}/".replace(os.sep, "/").removeprefix("./"))
                for one in (nearest, *self._above(nearest))
            ]
        return self._rulers[root]

    def _above(self, root: str) -> list[str]:
        """The folders with settings around a clone, up to the one that the agent works in."""
        found = []
        for folder in _folders_up(root):
            is_top = folder == self.opened or self._is_sibling(folder)
            is_project = is_top or git_dir_of(folder)
            if is_project and not is_same_repository(folder, root):
                found += [folder] if _has_settings(self._ruling_root(folder)) else []
            if is_top:
                return found
        return [folder for folder in found if _contains(self.root, folder)]

    def is_private_name(self, path: str) -> bool:
        """Whether a path from the root is a credential's, or is listed under `never_read`."""
        if is_credential(path) or self.is_never_read(self.root, path):
            return True
        clone = self._clone_with(os.path.dirname(path))
        inner = path[len(clone) + 1 :]
        return bool(clone) and self.is_never_read(os.path.join(self.root, clone), inner)

    def is_never_read(self, root: str, path: str) -> bool:
        return any(
            globs.matches(folder + path, self.rules(ruler).never_read)
            for ruler, folder in self.rulers(root)
        )

    def _clone_with(self, folder: str) -> str:
        """The innermost repository with settings of its own that has this folder from the root."""
        if folder not in self._clones:
            place = os.path.join(self.root, folder)
            is_clone = _has_settings(place) and git_dir_of(place)
            above = os.path.dirname(folder)
            self._clones[folder] = (
                folder if is_clone else self._clone_with(above) if above != folder else ""
            )
        return self._clones[folder]

    def is_clone_with_roles(self, root: str) -> bool:
        """Whether this is another repository inside the project, and one that roles govern."""
        is_inside = root != self.root and _contains(self.root, root) and not self._is_sibling(root)
        return is_inside and any(self.rules(one).policy.roles for one, _ in self.rulers(root))

    def rules(self, root: str) -> Rules:
        if root not in self._rules:
            self._hand_role_to(root)
            self._rules[root] = self._load_rules(self._ruling_root(root))
        return self._rules[root]

    def boundary(self, root: str) -> Boundary:
        policy = self.rules(root).policy
        if self._ruling_root(root) != root:
            return self.boundary(self.opened)
        if not policy.roles and not self.role:
            return Boundary(policy)
        if state := state_folder(root):
            name = self.role or read_pin(root, state)
            if not name:
                folder = os.path.relpath(self._folder_in(root), root).replace(os.sep, "/")
                return Boundary(policy, policy.role_at(folder))
            if role := policy.role(name):
                return Boundary(policy, role)
        from citepack.operations.roles import current_boundary

        return current_boundary(self.open(root))

    def open(self, root: str) -> "Project":
        return self.open_at(self._folder_in(root) if git_dir_of(root) else root)

    def open_at(self, folder: str) -> "Project":
        from citepack.operations.project import Project
        from citepack.repo.location import locate

        project = Project(locate(folder), role=self.role)
        root = str(project.root)
        if root != self.opened and not self._is_sibling(root):
            project.is_member = _contains(self.opened, root) or self.is_listed_elsewhere(root)
        return project

    def _folder_in(self, root: str) -> str:
        """The folder that may choose a role: where the agent started, not where it has gone."""
        inside = _contains(root, self._started_in) and self.opened == root
        return self._started_in if inside and os.path.isdir(self._started_in) else root

    def _root_of(self, path: str) -> str | None:
        """The nearest work tree that has settings, or that is linked to the agent's own."""
        trees = filter(git_dir_of, _folders_up(path))
        return next((root for root in trees if _has_settings(root) or self._is_sibling(root)), None)

    def _ruling_root(self, root: str) -> str:
        """A new work tree lacks settings that were never committed, and keeps to its origin's."""
        return root if _has_settings(root) or not self._is_sibling(root) else self.opened

    def _is_sibling(self, root: str) -> bool:
        return root != self.opened and is_same_repository(root, self.opened)

    def _hand_role_to(self, root: str) -> None:
        """Give the agent's role to a linked work tree in which citepack has never run."""
        state = state_folder(root) if self._is_sibling(root) and linked_at(root) else None
        is_new = state and not os.path.exists(state)
        if state and is_new and not self.role and (role := self.boundary(self.opened).name):
            hand_on(role, state)

    def _load_rules(self, root: str) -> Rules:
        settings_file = os.path.join(root, _SETTINGS_FILE)
        if not os.path.lexists(settings_file):
            return Rules(Policy(is_credential), ())
        source = [__version__, read_text(settings_file)]
        state = state_folder(root)
        cache = os.path.join(state, _CHECKED_RULES_FILE) if state else ""
        with suppress(ValueError, KeyError, TypeError):
            cached = json.loads(read_text(cache))
            if cached["source"] == source and source[1]:
                return _rules_from(cached)

        settings = self.open(root).settings
        policy = policy_of(settings, is_credential)
        if state and source[1] == read_text(settings_file):
            cached = {"source": source, "policy": policy[1:], "never": settings.sources.never_read}
            _write_cache(cache, json.dumps(cached))
        return Rules(policy, settings.sources.never_read)


def _folders_up(path: str) -> Iterator[str]:
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def nearest_root(path: str) -> str | None:
    return next(filter(git_dir_of, _folders_up(path)), None)


def _nearest_settings(folder: str) -> str:
    return next(filter(_has_settings, _folders_up(folder)), folder)


def _has_settings(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, _SETTINGS_FILE))


def _rules_from(cached: dict[str, Any]) -> Rules:
    def frozen(values: list[Any]) -> list[Any]:
        return [tuple(value) if isinstance(value, list) else value for value in values]

    roles, *common = cached["policy"]
    policy = Policy(is_credential, tuple(Role(*frozen(role)) for role in roles), *frozen(common))
    return Rules(policy, tuple(cached["never"]))


def _contains(folder: str, path: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def _write_cache(path: str, text: str) -> None:
    from pathlib import Path

    from citepack.core.files import replace_file

    with suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        replace_file(Path(path), text.encode(), sync=False)
