"""What git knows of some paths. `repo.git` takes longer to import than a hook call may last."""

import os

from citepack.hook.shell.model import UNKNOWN
from citepack.repo.work_tree import git_dir_of

_MISLEADING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_LITERAL_PATHSPECS")
_MAX_ARGUMENTS = 500


def ignored(root: str, paths: list[str]) -> set[str]:
    """Those of `paths` that match an ignore rule and aren't tracked. They need not exist."""
    if not paths:
        return set()
    if not git_dir_of(root):
        return _ignored_without_git(root, paths)
    # With `./`, a name that starts with a colon is no pathspec magic.
    listing = "".join(f"./{path}\0" for path in paths)
    return {path[2:] for path in _git(root, "check-ignore", "-z", "--stdin", stdin=listing)}


def files_below(root: str, folders: list[str]) -> list[str]:
    """The files in `folders` that aren't ignored."""
    if not folders:
        return []
    if not git_dir_of(root):
        from citepack.hook.shell.patterns import walk

        paths = [
            f"{folder}/{name}".removeprefix("./")
            for folder in folders
            for name, entry in walk(os.path.join(root, folder))
            if not entry.is_dir()
        ]
        return sorted({*paths} - ignored(root, paths))
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    found = _git(root, "--literal-pathspecs", *listing, "--", *folders[:_MAX_ARGUMENTS])
    return [path for path in found if not path.endswith("/")]  # those are other repositories


def differing(root: str, revision: str, pathspecs: list[str]) -> list[str]:
    """The files that differ from a revision, or from the index when that is empty."""
    if UNKNOWN in revision or revision.startswith("-"):
        return []
    options = ("-z", "--name-only", "--no-renames", "--diff-filter=a", *filter(None, [revision]))
    return _git(root, "diff", *options, "--", *pathspecs[:_MAX_ARGUMENTS])


def _git(root: str, *arguments: str, stdin: str = "") -> list[str]:
    """The paths that git prints. When it fails, as for an unknown revision, there are none."""
    import subprocess

    inherited = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
    done = subprocess.run(
        ["git", "-c", "core.fsmonitor=", "-C", root, *arguments],
        input=os.fsencode(stdin),
        capture_output=True,
        env=inherited | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
    )
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _ignored_without_git(root: str, paths: list[str]) -> set[str]:
    from pathlib import Path

    from citepack.repo.ignoring import IgnoreRules, read_patterns

    rules = IgnoreRules()
    folders = {path[: end + 1] for path in paths for end, char in enumerate(path) if char == "/"}
    for folder in {"", *folders}:
        if os.path.isfile(os.path.join(root, folder, ".gitignore")):
            rules.add(folder, read_patterns(Path(root), f"{folder}.gitignore"))
    return set(filter(rules.ignores, paths))
