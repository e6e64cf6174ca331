"""What each tool answers for the drawn definitions: citepack, `rg -w` and CodeGraph's `callers`.

The peers don't tell a guess from a certainty, so all that they list counts as `resolved`. Both
get the benefit of the doubt. `rg`'s hits outside identifiers count as mentions. CodeGraph names
calling functions, not lines, so a caller is credited with every true use in it, and is one false
use only when it holds none.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

import citepack
from bench.references_bindings import COMPILERS, run
from bench.references_repositories import word_lines
from bench.references_truth import Case, Line
from citepack.operations.evidence.graph import open_graph
from citepack.operations.project import Project
from citepack.repo.location import locate


class Answer(msgspec.Struct):
    found: bool = True
    """The tool knows the definition."""
    resolved: set[Line] = set()
    guessed: set[Line] = set()
    mentions: set[Line] = set()


def _answer(references: Iterable[Any]) -> Answer:
    answer = Answer()
    for each in references:
        lines = answer.resolved if each.confidence == "resolved" else answer.guessed
        (answer.mentions if each.kind == "mention" else lines).add((each.path, each.line))
    return answer


def _is_it(definition: Any, case: Case) -> bool:
    name = definition.symbol.rpartition(".")[2]
    # JavaScript's `#private` names may be given with or without their mark.
    return definition.path == case.path and name.lstrip("#") == case.name.lstrip("#")


def refs(tree: Path, cases: Sequence[Case]) -> list[Answer]:
    """`refs PATH:LINE`, or `refs PATH:NAME` where that line stands for another definition."""
    workspace = citepack.Workspace(tree)

    def ask(case: Case) -> Answer:
        for place in (case.line, case.name):
            try:
                result = workspace.refs(f"{case.path}:{place}", limit=0)
            except citepack.CitepackError:
                continue
            if any(_is_it(each, case) for each in result.definitions):
                return _answer(result.references)
        return Answer(found=False)

    return [ask(case) for case in cases]


def symbol_layer(tree: Path, cases: Sequence[Case]) -> list[Answer]:
    """The same questions, put to one open graph. That is quicker, for work on the resolver."""
    with open_graph(Project(locate(tree))) as graph:
        symbols = graph.symbols

        def ask(case: Case) -> Answer:
            holder = symbols.holder(case.path, case.line)
            candidates = [holder] if _is_it(holder, case) else symbols.named(case.name)
            targets = [each for each in candidates if _is_it(each, case)]
            return _answer(symbols.references(targets).references) if targets else Answer(False)

        return [ask(case) for case in cases]


def ripgrep(tree: Path, cases: Sequence[Case], tools: Path) -> list[Answer]:
    def ask(case: Case) -> Answer:
        hits = set(word_lines(case.name, tree, tools))
        identifiers = {*case.true, *case.others, *case.unknown, *case.neutral}
        return Answer(resolved=hits & identifiers, mentions=hits - identifiers)

    return [ask(case) for case in cases]


def codegraph(tree: Path, cases: Sequence[Case], tools: Path) -> list[Answer]:
    (package,) = tools.glob("node_modules/@colbymchenry/codegraph-*")
    run([package / "bin/codegraph", "init", "--yes"], tree, DO_NOT_TRACK="1")
    command = [package / "node", "--no-warnings", COMPILERS / "callers.cjs", package / "lib/dist"]
    questions = json.dumps([(case.path, case.line, case.name) for case in cases]).encode()
    replies = json.loads(run(command, tree, questions, DO_NOT_TRACK="1"))
    answers = [Answer(found=callers is not None) for callers in replies]
    for case, callers, answer in zip(cases, replies, answers, strict=True):
        for path, edge_line, own_lines in callers or []:
            own = {(path, line) for line in own_lines}
            answer.resolved |= (
                own & case.true
                or own.intersection(case.unknown)
                or {min(own.intersection(case.others), default=(path, edge_line))}
            )
    return answers
