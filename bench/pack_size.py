"""Measure the size of default packs, and the edit sites that they show or list.

python -m bench.pack_size TASKS.jsonl... --clones DIR --work DIR [--folds DIR] [--worth N...]

Each task is asked by its title and by its whole text. `--folds` holds `OWNER+NAME.json`, the
weights fitted without that repository. With several `--worth`, each repository's titles are
scored at the threshold that the other repositories' choose: the lowest within the mean size.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import msgspec

from bench.frozen import freeze, thaw
from bench.scores import Answer, sites_shown
from bench.tasks import Task, add_task_arguments, load_tasks
from citepack.context import depth
from citepack.context.evidence import Citer
from citepack.context.excerpts import MAX_POINTER_LINES
from citepack.context.pack import build_pack
from citepack.context.query import Query
from citepack.context.ranking import Ranking
from citepack.context.task.named_paths import read_task
from citepack.context.weights import Weights, shipped_weights
from citepack.core.settings import Settings
from citepack.operations.evidence.pack import accepted_text
from citepack.policy.boundary import Boundary
from citepack.policy.roles import policy_of
from citepack.repo.credentials import is_credential

MEAN_SIZE = 8_000


class Score(msgspec.Struct, frozen=True):
    size: int
    shown: float
    shown_or_listed: float


class Scores(msgspec.Struct, frozen=True):
    task: Task
    title: dict[float, Score]
    """By the least worth of a change's excerpt."""
    whole: Score


def measure(task: Task, work: Path, weights: Weights, worths: Sequence[float]) -> Scores:
    with thaw(task, work) as snapshot:
        citer = Citer(snapshot)

        def rank(text: str) -> Ranking:
            return Ranking(
                Query(snapshot, read_task(accepted_text(text, "task"), snapshot)), weights
            )

        ranking, by_worth = rank(task.query.strip().partition("\n")[0]), {}
        for worth in worths:
            changed = msgspec.structs.replace(depth.CHANGE, least_worth=worth)
            with patch.object(depth, "CHANGE", changed):
                by_worth[worth] = _score(task, ranking, citer)
        return Scores(task, by_worth, _score(task, rank(task.query), citer))


def _score(task: Task, ranking: Ranking, citer: Citer) -> Score:
    anyone = Boundary(policy_of(Settings(), is_credential))
    pack = build_pack(ranking.query.task.text, ranking, citer, anyone, None)
    shown = [(one.path, one.start_line, one.end_line) for one in pack.evidence]
    listed = [
        (one.path, one.start_line, one.end_line)
        for one in pack.also_see
        if one.end_line - one.start_line < MAX_POINTER_LINES
    ]
    shares = (sites_shown(task, Answer(spans=spans)) for spans in (shown, shown + listed))
    return Score(pack.budget.used, *shares)


def chosen_worth(scores: Sequence[Scores]) -> float:
    worths = sorted(scores[0].title)
    fitting = (w for w in worths if mean(one.title[w].size for one in scores) <= MEAN_SIZE)
    return next(fitting, worths[-1])


def print_table(scores: Sequence[Scores]) -> None:
    repos = {one.task.repo for one in scores}
    held_out = {r: chosen_worth([s for s in scores if s.task.repo != r] or scores) for r in repos}
    print(
        "| Tasks | Asked with | Mean size | Sites shown | Shown or listed |\n|---|---|---|---|---|"
    )
    for suite in dict.fromkeys(one.task.suite for one in scores):
        some = [one for one in scores if one.task.suite == suite]
        rows = {f"Title, at {w}": [one.title[w] for one in some] for w in some[0].title}
        rows["Title, held out"] = [one.title[held_out[one.task.repo]] for one in some]
        rows["Whole issue"] = [one.whole for one in some]
        for name, row in rows.items():
            size, shown, listed = map(mean, zip(*map(msgspec.structs.astuple, row), strict=True))
            figures = f"{size:,.0f} | {100 * shown:.1f} | {100 * listed:.1f}"
            print(f"| {suite} ({len(some)}) | {name} | {figures} |")
    print(f"\nAll the repositories together choose {chosen_worth(scores)}.")


def weights_for(task: Task, folds: Path | None) -> Weights:
    if folds is None:
        return shipped_weights()
    file = folds / f"{task.repo.replace('/', '+')}.json"
    return msgspec.json.decode(file.read_bytes(), type=Weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_task_arguments(parser)
    parser.add_argument("--folds", type=Path, help="held-out weights; the shipped ones without it")
    parser.add_argument("--worth", type=float, nargs="+", default=[depth.CHANGE.least_worth])
    options = parser.parse_args()
    tasks = [task for task in load_tasks(options.tasks) if task.gold_lines]
    freeze(tasks, options.clones, options.work)
    print_table(
        [measure(t, options.work, weights_for(t, options.folds), options.worth) for t in tasks]
    )


if __name__ == "__main__":
    main()
