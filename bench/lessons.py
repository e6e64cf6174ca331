"""Planning against warm packs, and running a cell against the bare kernel.

python -m bench.lessons DJANGO_CHECKOUT
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from jupyter_client.manager import start_new_kernel

from bench.timing import medians, process, seconds
from citepack.lessons.catalog import SHIPPED
from citepack.lessons.operations import kernels, notebooks, runs
from citepack.operations.project import Project
from citepack.repo.location import locate

LESSONS = 500
CITEPACK = [sys.executable, "-m", "citepack"]
TASK = "QuerySet.bulk_create() crashes on mixed case columns in unique_fields"
CELL = "import time\ntime.sleep(0.1)\ntook = 1.532\nprint('done')"


def write_lessons(folder: Path) -> None:
    """Copies of the shipped lessons, each set under names of its own."""
    files = sorted(SHIPPED.rglob("*.yaml"))
    for number in range(LESSONS - len(files)):
        copy, index = divmod(number, len(files))
        text = files[index].read_text("utf-8").replace("category: ", f"category: set{copy}-")
        for domain in ("python.", "pandas.", "citepack."):
            text = text.replace(f"[{domain}", f"[set{copy}.{domain}")
        (folder / f"{number}.yaml").write_text(text, "utf-8")


def planning(django: Path, folder: Path, rounds: int) -> None:
    write_lessons(folder)
    pack = process([*CITEPACK, "pack", TASK], django)
    plan = process(
        [*CITEPACK, "learn", "plan", "pandas groupby in 3 days", "--from", folder], django
    )
    pack()
    first = seconds(plan)
    times = medians({"pack": pack, "plan": plan}, rounds)
    print(f"warm pack                 {times['pack'] * 1000:6.0f} ms")
    for name, time in (
        (f"plan, {LESSONS} lessons", times["plan"]),
        ("  the first, with no cache", first),
    ):
        print(f"{name:26}{time * 1000:6.0f} ms  {time / times['pack']:.2f} packs (target: 2)")


def running(folder: Path, rounds: int) -> None:
    project = Project(locate(folder))
    notebooks.start_lesson(project, notebooks.StartLesson("python-basics/values"))
    manager, client = start_new_kernel()
    edits = iter(range(10**9))

    def run(cell: str) -> None:
        ran = runs.run_cell(project, runs.RunCell(cell, f"{CELL}  # {next(edits)}")).cell
        assert ran.state in ("ran", "passed"), ran

    actions = {
        "bare kernel": lambda: client.execute_interactive(CELL, output_hook=lambda _: None),
        "cell, edited and saved": lambda: run("division.example"),
        "exercise, also checked": lambda: run("parsing.exercise"),
    }
    try:
        medians(actions, 2)
        times = medians(actions, rounds)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
        kernels.stop_kernels()
    for name, time in times.items():
        added = f"+{time / times['bare kernel'] - 1:.0%} (target: under 50%)" * (
            name != "bare kernel"
        )
        print(f"{name:26}{time * 1000:6.0f} ms  {added}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("django", type=Path, help="a checkout of Django")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as lessons, tempfile.TemporaryDirectory() as project:
        planning(arguments.django, Path(lessons), arguments.rounds)
        os.environ["XDG_DATA_HOME"] = str(Path(project, "data"))
        running(Path(project), arguments.rounds)


if __name__ == "__main__":
    main()
