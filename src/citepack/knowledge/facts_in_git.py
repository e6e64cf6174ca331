"""Taking git's word that no fact's file has changed. For a pack, it has just looked at them all."""

import os
import time
from pathlib import Path

from citepack.core.identity import stable_id
from citepack.knowledge.bundles import FACTS_FOLDER
from citepack.repo.git import GitError, run_git, split_paths
from citepack.repo.git_listing import GitState
from citepack.repo.stat_cache import is_too_new, stamps


def state_of_facts(root: Path, git: GitState) -> str | None:
    """Changes when any fact that git watches does. None when that can't be promised."""
    started = time.time_ns()
    dirty = [path for path in git.dirty if path.startswith(f"{FACTS_FOLDER}/")]
    numbers = stamps(root, dirty)
    if not git.head or any(is_too_new(root, path, started) for path in dirty):
        return None
    return stable_id(git.head, *dirty, str(numbers), length=32)


def are_all_watched(root: Path) -> bool:
    """Not so when a fact is ignored, assumed unchanged, or in a repository of its own."""
    listing = ("ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard", "--")
    try:
        records = split_paths(run_git(root, *listing, FACTS_FOLDER))
    except GitError:
        return False
    watched = {record[2:] for record in records if record[0] in "H?"}
    names = (name for name in os.listdir(root / FACTS_FOLDER) if name.endswith(".json"))
    return all(f"{FACTS_FOLDER}/{name}" in watched for name in names)
