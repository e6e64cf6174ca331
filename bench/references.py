"""Score `refs` against compilers, beside `rg -w` and CodeGraph's `callers`.

    python -m bench.references dev|held-out --clones CLONES --truth TRUTH --work WORK \
        --tools TOOLS [--language go] [--repository cobra] [--misses [NAME]] [--layer]

`bench.references_truth` writes the truth first, and says what a true use is. The peers run once,
and their answers are kept beside it. Lines are pooled over a language's definitions:

- Listed: the true uses that are listed as resolved or guessed. One listed as a mention is missed,
  and so is every use of a definition that the tool doesn't know.
- Resolved true: of the lines listed as resolved, those that are true.
- True resolved: the true uses that are listed as resolved.
- False: for ambiguous names, the lines listed that aren't true, mentions aside.

Lines that the truth holds to be neither true nor false count nowhere. A few much-used types hold
many of the lines, so the first and third are also given as means over the definitions with a use.
"""

import argparse
import linecache
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from bench import references_answers as tools
from bench.references_answers import Answer
from bench.references_repositories import Repository, add_repository_arguments, chosen, copy_of
from bench.references_truth import Case, Line, Truth, truth_file

_PEERS = {"rg -w": tools.ripgrep, "CodeGraph": tools.codegraph}
_SHOWN = 5
_HEADER = """\
| Language | Tool | Definitions found | Listed | Resolved true | True resolved | False \
| False, of `rg -w`'s | Mean listed | Mean resolved |
|---|---|---|---|---|---|---|---|---|---|"""


class Marked:
    """An answer's lines, sorted by the truth."""

    def __init__(self, case: Case, answer: Answer) -> None:
        self.case, self.answer = case, answer
        self.true = case.true
        judged = self.true.union(case.unknown, case.neutral)
        self.resolved = self.true & answer.resolved
        self.guessed = self.true & answer.guessed - answer.resolved
        self.missed = self.true - answer.resolved - answer.guessed
        self.falsely_resolved = answer.resolved - judged
        self.falsely_guessed = answer.guessed - answer.resolved - judged


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}%" if whole else "-"


def false_uses(marks: Sequence[Marked]) -> int:
    return sum(len(m.falsely_resolved | m.falsely_guessed) for m in marks if m.case.ambiguous)


def row(marks: Sequence[Marked], ripgrep: Sequence[Marked]) -> list[str]:
    true = sum(len(m.true) for m in marks)
    resolved = sum(len(m.resolved) for m in marks)
    used = [m for m in marks if m.true]
    return [
        f"{sum(m.answer.found for m in marks)} of {len(marks)}",
        _percent(true - sum(len(m.missed) for m in marks), true),
        _percent(resolved, resolved + sum(len(m.falsely_resolved) for m in marks)),
        _percent(resolved, true),
        str(false_uses(marks)),
        _percent(false_uses(marks), false_uses(ripgrep)),
        _percent(statistics.mean(1 - len(m.missed) / len(m.true) for m in used), 1),
        _percent(statistics.mean(len(m.resolved) / len(m.true) for m in used), 1),
    ]


def print_misses(mark: Marked, tree: Path, most: int | None) -> None:
    case = mark.case
    rules = {(path, line): f" ({rule})" for path, line, rule in case.uses if rule != "direct"}
    faults: dict[str, set[Line]] = {
        "missed": mark.missed - mark.answer.mentions,
        "only-mention": mark.missed & mark.answer.mentions,
        "false-resolved": mark.falsely_resolved,
        "only-guessed": mark.guessed,
        "false-guessed": mark.falsely_guessed,
    }
    counts = [f"{len(lines)} {fault}" for fault, lines in faults.items() if lines]
    if not mark.answer.found:
        counts, faults = ["NOT FOUND"], {"defined": {(case.path, case.line)}}
    if counts:
        print(
            f"{tree.name} {case.kind} {case.name} {case.path}:{case.line}"
            f"{' ambiguous' * case.ambiguous}, {len(mark.true)} true: {', '.join(counts)}"
        )
    for fault, lines in faults.items():
        for path, line in sorted(lines)[:most]:
            text = linecache.getline(str(tree / path), line).strip()[:140]
            print(f"    {fault}{rules.get((path, line), '')} {path}:{line}: {text}")


def peer_answers(
    repository: Repository, cases: Sequence[Case], options: argparse.Namespace
) -> dict[str, list[Answer]]:
    truth = truth_file(repository, options.truth)
    kept = truth.with_suffix(".peers.json")
    if not kept.exists() or kept.stat().st_mtime < truth.stat().st_mtime:
        # A copy of their own, since CodeGraph writes its index into the tree.
        tree = copy_of(repository, options.clones, options.work / "peers")
        answers = {name: ask(tree, cases, options.tools.resolve()) for name, ask in _PEERS.items()}
        kept.write_bytes(msgspec.json.encode(answers))
    return msgspec.json.decode(kept.read_bytes(), type=dict[str, list[Answer]])


def mark_all(repository: Repository, options: argparse.Namespace) -> dict[str, list[Marked]]:
    file = truth_file(repository, options.truth)
    if not file.exists():
        raise SystemExit(f"{file} is missing: run bench.references_truth first.")
    cases = msgspec.json.decode(file.read_bytes(), type=Truth).cases
    answers = peer_answers(repository, cases, options)
    if not options.peers_only:
        tree = copy_of(repository, options.clones, options.work)
        ours = (tools.symbol_layer if options.layer else tools.refs)(tree, cases)
        answers = {"citepack": ours, **answers}
        for case, answer in zip(cases, ours, strict=True):
            if options.misses in ("", case.name):
                print_misses(Marked(case, answer), tree, None if options.misses else _SHOWN)
    return {tool: list(map(Marked, cases, given)) for tool, given in answers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_repository_arguments(parser)
    parser.add_argument(
        "--misses",
        nargs="?",
        const="",
        metavar="NAME",
        help=f"print {_SHOWN} lines of each fault for each definition, or all for one name",
    )
    parser.add_argument("--layer", action="store_true", help="ask the symbol layer, not `refs`")
    parser.add_argument("--peers-only", action="store_true", help="leave citepack out")
    options = parser.parse_args()
    marks: dict[tuple[str, str], list[Marked]] = defaultdict(list)
    for repository in chosen(options):
        for tool, marked in mark_all(repository, options).items():
            marks[repository.language, tool] += marked
    print(_HEADER)
    for (language, tool), marked in marks.items():
        print("|", " | ".join([language, tool, *row(marked, marks[language, "rg -w"])]), "|")


if __name__ == "__main__":
    main()
