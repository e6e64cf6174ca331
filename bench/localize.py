"""Score the shipped `citepack pack` and `search` on task files, beside whole-file BM25 and Semble.

python -m bench.localize TASKS.jsonl... --clones DIR --work DIR [--semble PROGRAM]
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from bench.peers import Semble, WholeFileBM25
from bench.scores import Answer, print_scores, print_search_scores
from bench.tasks import add_task_arguments, available, checkouts, load_tasks
from citepack.context.model import Pack
from citepack.operations.evidence.search import SearchResult


def citepack(tree: Path, query: str) -> Answer:
    command = [sys.executable, "-P", "-m", "citepack", "-C", tree, "pack", "--json", "-"]
    done = subprocess.run(command, input=query.encode(), check=True, capture_output=True)
    return Answer.of(msgspec.json.decode(done.stdout, type=Pack))


def search(tree: Path, query: str) -> Answer:
    command = [sys.executable, "-P", "-m", "citepack", "-C", tree, "search", "--json", "--", query]
    done = subprocess.run(command, check=True, capture_output=True)
    hits = msgspec.json.decode(done.stdout, type=SearchResult).hits
    return Answer(spans=[(hit.path, hit.start_line, hit.end_line) for hit in hits])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_task_arguments(parser)
    parser.add_argument("--semble", type=Path, help="the `semble` program; left out without it")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth task")
    parser.add_argument("--answers", type=Path, help="also write each answer to this JSON file")
    options = parser.parse_args()
    tasks = available(load_tasks(options.tasks), options.clones)[:: options.every]
    tools: dict[str, Callable[[Path, str], Answer]] = {
        "citepack": citepack,
        "Whole-file BM25": WholeFileBM25(),
    }
    if options.semble:
        tools["Semble"] = Semble(options.semble, options.work / "semble")
    answers: dict[str, dict[str, Answer]] = {name: {} for name in tools}
    for done, (task, tree) in enumerate(checkouts(tasks, options.clones, options.work), 1):
        print(f"{done}/{len(tasks)} {task.id}", file=sys.stderr)
        for name, tool in ({"citepack": search} if task.is_search else tools).items():
            try:
                answers[name][task.id] = tool(tree, task.query)
            except subprocess.CalledProcessError as error:
                print(f"{name} failed: {(error.stderr or error.stdout)[-300:]!r}", file=sys.stderr)
                answers[name][task.id] = Answer()
    print_scores([task for task in tasks if not task.is_search], answers)
    print_search_scores([task for task in tasks if task.is_search], answers["citepack"])
    if options.answers:
        options.answers.write_bytes(msgspec.json.encode(answers))


if __name__ == "__main__":
    main()
