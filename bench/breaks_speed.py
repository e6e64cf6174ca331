"""How long `check --diff` takes on a ten-file change, as a whole process, beside a warm pack.

    python -m bench.breaks_speed CLONE [--changes N] [--runs N]

The changes are the last commits of exactly ten files, each as uncommitted work. This moves the
clone's HEAD, and discards what isn't committed there.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from bench.breaks_truth import git
from bench.speed import TASK

FILES = 10


def seconds(root: Path, arguments: list[str], runs: int) -> tuple[float, float]:
    """The median time on the clock and on the processor, git's included."""
    times = []
    for _ in range(runs):
        start, used = time.perf_counter(), sum(os.times()[2:4])
        done = subprocess.run(
            [sys.executable, "-P", "-m", "citepack", *arguments], cwd=root, capture_output=True
        )
        assert done.returncode in (0, 1) and not done.stderr.startswith(b"Traceback"), done.stderr
        times.append((time.perf_counter() - start, sum(os.times()[2:4]) - used))
    return median(one for one, _ in times), median(one for _, one in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--changes", type=int, default=5)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    root = options.clone
    head = git(root, "rev-parse", "HEAD").strip()
    log = git(root, "log", "-1000", "--no-merges", "--name-only", "--format=%x01%h").split("\x01")
    commits = [lines[0] for one in log if len(lines := one.split()) == 1 + FILES]
    for commit in commits[: options.changes]:
        git(root, "checkout", "--force", "--detach", commit)
        git(root, "reset", "--soft", "HEAD^")
        seconds(root, ["pack", TASK], 2)  # the index catches up, and its newest files settle
        pack, check = (
            seconds(root, one, options.runs) for one in (["pack", TASK], ["check", "--diff"])
        )
        print(
            f"{commit}: clock {check[0]:.2f} s, {check[0] / pack[0]:.1f} packs; "
            f"processor {check[1]:.2f} s, {check[1] / pack[1]:.1f} packs",
            flush=True,
        )
    git(root, "checkout", "--force", "--detach", head)


if __name__ == "__main__":
    main()
