"""Write tasks whose text is a real commit's subject, and whose answer is what it changed.

python -m bench.commit_subjects TASKS.jsonl... --clones DIR > subjects.jsonl

They come from the repositories of the given tasks. Several commits share one base, which is an
ancestor of them all, so one index serves many and holds none of them.
"""

import argparse
import re
import subprocess
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec

from bench.tasks import Task, available, clone_of, git, load_tasks
from citepack.index.history import MAX_COMMITS
from citepack.index.kinds import kind_of
from citepack.index.languages.registry import language_of

_TASKS_A_REPO = 60
_BASES_A_REPO = 6
_COMMITS_A_TASK = 3  # how far past a base to look, since many commits make no task
_MOST_FILES = 3
_LEAST_WORDS = 4
_CHORE = re.compile(
    r"(?i)^(?:merge|revert|bump|release|prepare|version|chore|style|v?\d)"
    r"|\b(?:typos?|lint\w*|clippy|rustfmt|formatting|whitespace|copyright|pre-commit)\b"
)


def subject_tasks(tasks: Sequence[Task], clone: Path) -> Iterator[Task]:
    """Tasks from one repository, after some of the bases that `tasks` have already."""
    bases = sorted({task.base_commit for task in tasks})[:_BASES_A_REPO]
    share, tip = _TASKS_A_REPO // len(bases), "--all"
    if len(bases) == 1:  # it may be the newest commit, so start before it
        tip, count = bases[0], f"-n{_TASKS_A_REPO * _COMMITS_A_TASK}"
        bases = git(clone, "rev-list", "--first-parent", count, tip).split()[-1:]
    seen: set[str] = set()
    for base in bases:
        # A subject may be there already, as when a fix went to two branches.
        seen.update(git(clone, "log", f"-n{MAX_COMMITS}", "--format=%s", base).split("\n"))
        order = ("--ancestry-path", "--no-merges", "--reverse")
        later = git(clone, "log", *order, "--format=%H %s", tip, f"^{base}").split("\n")
        yield from islice(
            _tasks_of(later[: share * _COMMITS_A_TASK], tasks[0], base, clone, seen), share
        )


def _tasks_of(
    commits: list[str], like: Task, base: str, clone: Path, seen: set[str]
) -> Iterator[Task]:
    listed = git(clone, "ls-tree", "-r", "--format=%(objectname) %(path)", base).split("\n")
    blobs = {path: blob for blob, _, path in (line.partition(" ") for line in listed)}
    for sha, _, subject in (line.partition(" ") for line in commits):
        if subject in seen or len(subject.split()) < _LEAST_WORDS or _CHORE.search(subject):
            continue
        seen.add(subject)
        changed = {path: edit for path, edit in _edits(clone, sha) if _is_source(path)}
        if 0 < len(changed) <= _MOST_FILES and changed.keys() <= blobs.keys():
            # Line numbers hold only in a file that no commit has touched since the base.
            lines = {path: at for path, (blob, at) in changed.items() if blob == blobs[path]}
            query = re.sub(r"\s*\(#\d+\)$", "", subject)
            yield Task(sha, like.repo, base, query, list(changed), lines, like.clone_from)


def _is_source(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.is_code and kind_of(path) == "source"


def _edits(clone: Path, sha: str) -> Iterator[tuple[str, tuple[str, list[tuple[int, int]]]]]:
    """Each file that a commit modified, with its blob before, and the ranges that were replaced."""
    options = ("-r", "-U0", "--full-index", "--no-renames", "--diff-filter=M")
    command = ["git", "-C", clone, "diff-tree", *options, sha]
    patch = subprocess.run(command, check=False, capture_output=True).stdout  # a blob may be absent
    for part in patch.decode(errors="replace").split("\ndiff --git ")[1:]:
        if head := re.search(r"^index (\w+)\.\..*\n--- a/(.+)", part, re.MULTILINE):
            hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", part, re.MULTILINE)
            ranges = [(int(at), int(at) + max(int(count or 1) - 1, 0)) for at, count in hunks]
            yield head[2], (head[1], ranges)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", type=Path, help="task files, one JSON object a line")
    parser.add_argument("--clones", type=Path, required=True, help="a folder of OWNER+NAME clones")
    options = parser.parse_args()
    tasks = available(load_tasks(options.tasks), options.clones)
    for repo in dict.fromkeys(task.repo for task in tasks):
        of_repo = [task for task in tasks if task.repo == repo]
        for task in subject_tasks(of_repo, clone_of(of_repo[0], options.clones)):
            print(msgspec.json.encode(task).decode())


if __name__ == "__main__":
    main()
