"""Fit `weights.json`, and score each repository with weights fitted on the others.

python -m bench.fit TASKS.jsonl... --clones DIR --work DIR [--write]
"""

import argparse
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from bench.frozen import freeze, thaw
from bench.regression import Choice, fit_logistic, fit_softmax
from bench.scores import Answer, print_scores, recall
from bench.tasks import Task, add_task_arguments, load_tasks
from citepack.context import ranking as ranker
from citepack.context.candidates import ChunkRanking
from citepack.context.chunk_signals import CHUNK_SIGNALS
from citepack.context.evidence import Citer
from citepack.context.pack import build_pack
from citepack.context.query import Query, best
from citepack.context.ranking import BROAD, CLOSE, EITHER_WAY
from citepack.context.task.named_paths import read_task
from citepack.context.verdict import HIGH, confidence_signals
from citepack.context.weights import WEIGHTS_FILE, Weights, blend, logistic
from citepack.core.limits import DEFAULT_BUDGET
from citepack.core.settings import Settings
from citepack.index.snapshot import Snapshot
from citepack.operations.evidence.pack import accepted_text
from citepack.policy.boundary import Boundary
from citepack.policy.roles import policy_of
from citepack.repo.credentials import is_credential

SHIPPED = ""
"""The fold that leaves no repository out."""
Folds = dict[str, Weights]

_FILE_RIDGE = 0.006
_RIDGE = 0.002
_CANDIDATES_A_SIGNAL = 30


def _query(task: Task, snapshot: Snapshot) -> Query:
    return Query(snapshot, read_task(accepted_text(task.query, "task"), snapshot))


def _file_choice(
    task: Task, snapshot: Snapshot, readings: ranker.Readings, paths: Sequence[str]
) -> Choice:
    """Among source files only, since the tasks count no other kind as an answer."""
    paths = [path for path in paths if snapshot.files[path].kind == "source"]
    values = [[reading.values.get(path, 0.0) for reading in readings.values()] for path in paths]
    shares = [(path in task.gold_files) / len(task.gold_files) for path in paths]
    return Choice(task.repo, np.array(values), np.array(shares))


def broad_choice(work: Path, task: Task) -> Choice:
    with thaw(task, work) as snapshot:
        readings = ranker.read_broadly(_query(task, snapshot))
        sources = {path for path, entry in snapshot.files.items() if entry.kind == "source"}
        paths = {
            path
            for reading in readings.values()
            for path in best(
                {p: v for p, v in reading.values.items() if p in sources}, _CANDIDATES_A_SIGNAL
            )
        }
        return _file_choice(task, snapshot, readings, sorted(paths))


def close_choices(work: Path, folds: Folds, task: Task) -> tuple[Choice, list[Choice]]:
    """The choice of file from the shortlist, and of chunk within each file that was changed."""
    with thaw(task, work) as snapshot:
        ranking = ranker.Ranking(_query(task, snapshot), folds[task.repo])
        chunks = ChunkRanking(ranking, 0)
        sites = sum(map(len, task.gold_lines.values()))
        within = []
        for path in task.gold_lines.keys() & snapshot.files.keys():
            starts = [chunk.start_line for chunk in snapshot.chunks(path).chunks]
            shares = np.zeros(len(starts))
            for first, _ in task.gold_lines[path] if starts else ():
                shares[max(0, np.searchsorted(starts, first, "right") - 1)] += 1 / sites
            within.append(Choice(task.repo, np.array([*chunks.values(path).values()]).T, shares))
        return _file_choice(
            task, snapshot, ranking.signal_scores, list(ranking.probabilities)
        ), within


def answer(work: Path, folds: Folds, task: Task) -> tuple[Answer, dict[str, float]]:
    """A real pack. Its confidence is `high` wherever the fitted chance alone would decide."""
    weights = replace(folds[task.repo], confidence={"base": math.inf})
    with thaw(task, work) as snapshot:
        ranking = ranker.Ranking(_query(task, snapshot), weights)
        anyone = Boundary(policy_of(Settings(), is_credential))
        pack = build_pack(task.query, ranking, Citer(snapshot), anyone, DEFAULT_BUDGET)
        return Answer.of(pack), confidence_signals(ranking)


def _with_part(
    folds: Folds, part: str, signals: Sequence[Callable[..., object]], choices: Sequence[Choice]
) -> Folds:
    names = [signal.__name__ for signal in signals]
    signed = [n for n, signal in enumerate(signals) if part == "chunks" or signal in EITHER_WAY]
    ridge = _RIDGE if part == "chunks" else _FILE_RIDGE
    start = fit_softmax(choices, ridge, signed)
    fitted = {}
    for repo, weights in folds.items():
        found = fit_softmax([c for c in choices if c.repo != repo], ridge, signed, start)
        fitted[repo] = replace(weights, **{part: _named(names, found)})
    return fitted


def _named(names: Sequence[str], weights: np.ndarray) -> dict[str, float]:
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def fit(tasks: Sequence[Task], work: Path, pool: Executor) -> tuple[Weights, dict[str, Answer]]:
    """The weights from all the tasks, and each task's answer from weights that never saw it."""
    each = partial(pool.map, chunksize=8)
    folds = dict.fromkeys([SHIPPED, *(task.repo for task in tasks)], Weights())
    folds = _with_part(folds, "shortlist", BROAD, list(each(partial(broad_choice, work), tasks)))
    files, chunks = zip(*each(partial(close_choices, work, folds), tasks), strict=True)
    folds = _with_part(folds, "files", BROAD + CLOSE, files)
    folds = _with_part(folds, "chunks", CHUNK_SIGNALS, [c for of_task in chunks for c in of_task])

    answers, signals = zip(*each(partial(answer, work, folds), tasks), strict=True)
    values = np.array([list(found.values()) for found in signals])
    right = np.array([recall(*pair, 3) > 0 for pair in zip(tasks, answers, strict=True)])
    for repo, weights in folds.items():
        others = np.array([task.repo != repo for task in tasks])
        confidence = _named(list(signals[0]), fit_logistic(values[others], right[others], _RIDGE))
        folds[repo] = replace(weights, confidence=confidence)
    held_out = {}
    for task, found, of_task in zip(tasks, answers, signals, strict=True):
        chance = logistic(blend(folds[task.repo].confidence, of_task))
        held_out[task.id] = replace(found, confident=found.confident and chance >= HIGH)
    return folds[SHIPPED], held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_task_arguments(parser)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    tasks = load_tasks(options.tasks)
    freeze(tasks, options.clones, options.work)
    with ProcessPoolExecutor() as pool:
        weights, answers = fit(tasks, options.work, pool)
    print_scores(tasks, {"citepack, repository left out of the fit": answers})
    if options.write:
        WEIGHTS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(weights)) + b"\n")


if __name__ == "__main__":
    main()
