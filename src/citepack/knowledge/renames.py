"""Finds the new name of a page's key file or folder after a rename."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from citepack.core.text import nfc
from citepack.knowledge.result_cache import CachedResult
from citepack.knowledge.source_files import SourceFiles
from citepack.repo.git import GitError, run_git, split_paths
from citepack.repo.read import UnreadableError

_FILES_ASKED_A_FOLDER = 5
_MAX_RENAMES = 5
_RENAMES = ("--find-renames", "--diff-filter=R", "--name-status", "-z")


def new_name(key: str, confirmed: Mapping[str, str], tree: SourceFiles) -> str | None:
    """What a key file that is gone is called now. `confirmed` has its page's digests by path."""
    if not key.endswith("/"):
        found = _successor(key, confirmed.get(key), tree)
        return None if found in confirmed else found
    inside = [path for path in confirmed if path.startswith(key)][:_FILES_ASKED_A_FOLDER]
    votes = Counter(
        found.removesuffix(name)
        for path in inside
        for name, found in [(path.removeprefix(key), _successor(path, confirmed[path], tree))]
        if found and found.endswith(f"/{name}")
    )
    return next((folder for folder, count in votes.items() if 2 * count > len(inside)), None)


def _successor(path: str, digest: str | None, tree: SourceFiles) -> str | None:
    """Find a file's new name. That reads many files, so it is cached until any of them changes."""
    key, proof = f"renamed {digest} {path}", tree.signature
    if (answer := tree.cache.answer(key)) and answer.proof == proof:
        return str(answer.value) or None
    found = _renamed_in_git(path, tree) or (_only_copy(path, digest, tree) if digest else None)
    if proof:
        tree.cache.new_results[key] = CachedResult(proof, found or "")
    return found


def _only_copy(path: str, digest: str, tree: SourceFiles) -> str | None:
    """Find the one file with this digest. That needs no history, but misses an edited file."""

    def is_copy(other: str) -> bool:
        with suppress(UnreadableError):
            return tree.digest(other) == digest and tree.lines(other) != []
        return False

    name, extension = posixpath.basename(path), posixpath.splitext(path)[1]
    alike = [other for other in tree.files if other.endswith(extension)]
    namesakes = [other for other in alike if posixpath.basename(other) == name]
    copies = [*filter(is_copy, namesakes)] or [*filter(is_copy, alike)]
    return copies[0] if len(copies) == 1 else None


def _renamed_in_git(path: str, tree: SourceFiles) -> str | None:
    """Ask git, which also follows a file edited as it moved, once that is staged or committed."""
    root = tree.location.root

    def renames(*command: str) -> dict[str, str]:
        fields = [*map(nfc, split_paths(run_git(root, *command, *_RENAMES)))]
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def committed(old: str) -> str | None:
        commit = run_git(root, "rev-list", "-1", "HEAD", "--", old).decode().strip()
        return renames("diff-tree", "-r", "--no-commit-id", commit).get(old) if commit else None

    if not tree.location.git_dir or "\0" in path:
        return None
    with suppress(GitError):  # as before the first commit
        staged = renames("diff-index", "--cached", "HEAD")
        for _ in range(_MAX_RENAMES):
            if not (path := staged.get(path) or committed(path) or ""):
                return None
            if tree.is_file(path):
                return path
    return None
