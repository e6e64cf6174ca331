"""Lists the tracked files that a sparse checkout leaves off the disk, which aren't deleted."""

import os
from pathlib import Path

from citepack.repo.git import GitError, run_git, split_paths
from citepack.repo.work_tree import git_dir_of

NOT_CHECKED_OUT = "outside the sparse checkout"
SKIP_WORKTREE_TAG = "S"


def not_checked_out(root: Path) -> frozenset[str]:
    """List those files. git is run only in a work tree that has sparse patterns."""
    git_dir = git_dir_of(str(root))
    if not git_dir or not os.path.exists(os.path.join(git_dir, "info", "sparse-checkout")):
        return frozenset()
    try:
        records = split_paths(run_git(root, "ls-files", "-z", "-t"))
    except GitError:  # whoever lists the tree meets the same failure, and reports it
        return frozenset()
    skipped = (record[2:] for record in records if record[0] == SKIP_WORKTREE_TAG)
    return frozenset(path for path in skipped if not os.path.lexists(f"{root}/{path}"))
