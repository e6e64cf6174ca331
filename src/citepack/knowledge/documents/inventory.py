"""What a project has, in the forms that documents name it: paths' endings, folders and words."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from citepack.index.kinds import Kind
from citepack.index.snapshot import Snapshot
from citepack.knowledge.documents import scripts
from citepack.knowledge.documents.mentions import MentionKind
from citepack.knowledge.documents.selection import is_current_document
from citepack.repo.git import run_git
from citepack.repo.ignore import IgnoreRules

_COMMENT = ("# ", "//", "/*", "* ")


class Inventory:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.paths = snapshot.contents.paths

    def using(self, text: str, kinds: tuple[Kind, ...]) -> Iterator[str]:
        """The files of these kinds that have this text as a word, outside comment lines."""
        snapshot, word = self._snapshot, re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
        for path in snapshot.mentioning(text):
            if snapshot.files[path].kind in kinds and not is_current_document(path):
                lines = (line for line in snapshot.read(path, keep=False).lines() if text in line)
                if any(word.search(s) and not s.lstrip().startswith(_COMMENT) for s in lines):
                    yield path

    def has_folder(self, path: str) -> bool:
        after = bisect_left(self._sorted_paths, f"{path}/")
        return any(one.startswith(f"{path}/") for one in self._sorted_paths[after : after + 1])

    def is_ignored(self, path: str) -> bool:
        return self._ignore_rules.ignores(path) or self._ignore_rules.ignores(f"{path}/")

    def is_remote(self, repository: str) -> bool:
        """Whether `OWNER/NAME` is one of the project's remotes."""
        return bool(re.search(rf"[:/]{re.escape(repository.lower())}(\.git)?/? ", self._remotes))

    def go_import_path(self, folder: str) -> str | None:
        """The name of a folder in the Go module at the project's root."""
        text = self._snapshot.read("go.mod").text if "go.mod" in self._snapshot.files else ""
        module = re.search(r"(?m)^module (\S+)", text)
        return module and f"{module[1]}/{folder}"

    @cached_property
    def folders(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.paths}
        return {".", *(folder for parent in parents for folder in folders_of(f"{parent}/"))}

    @cached_property
    def endings(self) -> set[str]:
        """Every file and folder, also without its leading folders, as documents often give it."""
        found: set[str] = set()
        for path in (*self.paths, *self.folders):
            while path and path not in found:
                found.add(path)
                path = path.partition("/")[2]
        return found

    @cached_property
    def file_types(self) -> set[tuple[str, str]]:
        """Each folder, with each extension that a file in it has."""
        split = (path.rpartition("/") for path in self.paths)
        return {(folder, name[name.rfind(".") :]) for folder, _, name in split if "." in name}

    @cached_property
    def manifests(self) -> dict[MentionKind, dict[str, str]]:
        """The texts of the files that offer targets and scripts, by kind and path."""
        found: dict[MentionKind, dict[str, str]] = {}
        for path in self._snapshot.files:
            if kind := scripts.runner_of(path):
                found.setdefault(kind, {})[path] = self._snapshot.read(path).text
        return found

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self.paths)

    @cached_property
    def _ignore_rules(self) -> IgnoreRules:
        rules = IgnoreRules()
        for path in self._snapshot.contents.by_name.get(".gitignore", ()):
            rules.add(path.removesuffix(".gitignore"), self._snapshot.read(path).lines())
        return rules

    @cached_property
    def _remotes(self) -> str:
        if not self._snapshot.git.head:
            return ""
        return run_git(self._snapshot.root, "remote", "-v").decode(errors="replace").lower()


def folders_of(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path
