"""Scoring answers to tasks, and printing the scores."""

import math
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Self

from msgspec import Struct

from bench.tasks import Task
from citepack.context.model import Pack

DEPTHS = (1, 3, 5, 10)
_LEVELS = ("high", "medium", "low")


class Answer(Struct, frozen=True):
    """What a tool gave for one task. A failure is an empty answer."""

    files: list[str] = []
    spans: list[tuple[str, int, int]] | None = []
    """None from a tool that ranks only files."""
    confidence: str | None = None

    @classmethod
    def of(cls, pack: Pack) -> Self:
        spans = [(found.path, found.start_line, found.end_line) for found in pack.evidence]
        return cls([file.path for file in pack.files], spans, pack.retrieval.confidence)


def recall(task: Task, answer: Answer, depth: int) -> float:
    top = answer.files[:depth]
    return mean(any(task.is_answer(path, gold) for path in top) for gold in task.gold_files)


def sites_shown(task: Task, answer: Answer) -> float:
    """The share of the fix's ranges that some excerpt overlaps."""
    sites = [(path, *lines) for path, ranges in task.gold_lines.items() for lines in ranges]
    shown = sum(
        any(path == where and start <= last and first <= end for where, start, end in answer.spans)
        for path, first, last in sites
    )
    return shown / len(sites) if sites else 0.0


def ndcg(task: Task, answer: Answer) -> float:
    """NDCG@10 of a search's hits. Each target counts once, at the first hit that reaches it."""
    gain = 0.0
    for target in task.gold_files:
        [(first, last)] = task.gold_lines.get(target, [(0, math.inf)])
        for rank, (path, start, end) in enumerate((answer.spans or [])[:10]):
            if task.is_answer(path, target) and start <= last and first <= end:
                gain += 1 / math.log2(rank + 2)
                break
    return gain / sum(1 / math.log2(rank + 2) for rank in range(len(task.gold_files)))


def print_search_scores(tasks: Sequence[Task], answers: Mapping[str, Answer]) -> None:
    """NDCG@10 beside Semble's, each a mean over repositories."""
    by_repo: dict[str, list[Task]] = {}
    for task in tasks:
        by_repo.setdefault(task.repo, []).append(task)
    if by_repo:
        ours = mean(mean(ndcg(t, answers[t.id]) for t in of_repo) for of_repo in by_repo.values())
        peer = mean(first.peer_score for first, *_ in by_repo.values())
        print(f"\nNDCG@10 on {len(by_repo)} repositories: {ours:.3f}. Semble's: {peer:.3f}.")


def print_scores(tasks: Sequence[Task], answers: Mapping[str, Mapping[str, Answer]]) -> None:
    """A Markdown table of percentages. `answers` is by tool, then by task id."""
    columns = ["Tasks", "Tool", *(f"recall@{depth}" for depth in DEPTHS), "Edit sites"]
    columns += [name for level in _LEVELS for name in (f"Says `{level}`", "Right then")]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for suite in dict.fromkeys(task.suite for task in tasks):
        for tool, by_task in answers.items():
            pairs = [(t, by_task[t.id]) for t in tasks if t.suite == suite and t.id in by_task]
            if pairs:
                print(f"| {suite} ({len(pairs)}) | {tool} | {' | '.join(_row(pairs))} |")


def _row(pairs: Sequence[tuple[Task, Answer]]) -> list[str]:
    samples = [[recall(task, answer, depth) for task, answer in pairs] for depth in DEPTHS]
    samples.append(
        [sites_shown(t, answer) for t, answer in pairs if t.gold_lines and answer.spans is not None]
    )
    judges = any(answer.confidence for _, answer in pairs)
    for level in _LEVELS:
        samples.append([answer.confidence == level for _, answer in pairs if judges])
        samples.append([recall(t, found, 3) > 0 for t, found in pairs if found.confidence == level])
    return [f"{100 * mean(values):.1f}" if values else "" for values in samples]
