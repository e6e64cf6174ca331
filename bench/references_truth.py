"""Draw definitions at random, and write down their true uses as a compiler sees them.

    python -m bench.references_truth dev|held-out --clones CLONES --truth TRUTH --work WORK \
        --tools TOOLS

A language's two repositories give 200 definitions from outside their tests: half with a name that
the repository defines once, and half with one that it defines more often. The kinds take turns.
Locals, constructors and Python's `__special__` names are not drawn. citepack has no part in this.

A use is a line. The rules are the same in every language, and follow "find references":

- `direct`: an identifier that is bound to the definition, under whatever import alias. Imports
  and later assignments count. Calling a constructor uses its type. Each of Java's overloads is a
  definition of its own; in Python and TypeScript they are one.
- `override`: the declaration of a member that overrides or implements it.
- `base`, `subtype`: a use of a member that it overrides or implements, or of one that overrides
  or implements it. Another implementation of the same base is unrelated.

Neither true nor false are its own declarations and constructors, the declarations of its bases,
uses of a library's member that it overrides (`toString`), occurrences that the tool couldn't
bind, and source files that the tool didn't check, such as Go's for another system.
"""

import argparse
import itertools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from bench.references_bindings import (
    Bindings,
    Definition,
    Occurrence,
    go_bindings,
    java_bindings,
    typescript_bindings,
)
from bench.references_pyright import PythonTree
from bench.references_repositories import Repository, add_repository_arguments, chosen, copy_of
from bench.tasks import git

Line = tuple[str, int]

_SEED = 1
_TEST = re.compile(r"(^|/)(_*tests?_*|testdata)/|_test\.go$|\.(test|spec)\.\w+$")
_SOURCE = {
    "python": (".py", ".pyi", ".pyx"),
    "typescript": (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    "go": (".go",),
    "java": (".java", ".java.in"),
}


class Case(msgspec.Struct):
    path: str
    line: int
    name: str
    kind: str
    ambiguous: bool
    """The repository defines the name more than once."""
    uses: list[tuple[str, int, str]]
    """Each with the rule that makes it one."""
    others: list[Line]
    """Where the name is an identifier that means something else."""
    unknown: list[Line]
    """Where the tool couldn't bind the name, or didn't look."""
    neutral: list[Line]
    """The other lines that are neither true nor false."""

    @property
    def true(self) -> set[Line]:
        return {(path, line) for path, line, _ in self.uses}


class Truth(msgspec.Struct):
    cases: list[Case]
    unchecked: list[str]
    """Source files of the language that the tool didn't check."""


def truth_file(repository: Repository, folder: Path) -> Path:
    return folder / repository.set / f"{repository.folder}.json"


def is_drawable(definition: Definition) -> bool:
    used_without_its_name = re.fullmatch(r"__\w+__|_", definition.name) or (
        definition.path.endswith(".go") and definition.name in ("init", "main")
    )
    return not (definition.local or used_without_its_name or _TEST.search(definition.path))


def draw(definitions: list[Definition], repository: Repository) -> list[tuple[Definition, bool]]:
    """Definitions, each with whether its name is ambiguous."""
    ordered = sorted(
        {each.id: each for each in definitions}.values(),
        key=lambda each: (each.path, each.line, each.name),
    )
    counts = Counter(each.name for each in ordered)
    random.Random(f"{_SEED} {repository.folder}").shuffle(ordered)
    pools: dict[bool, dict[str, list[Definition]]] = {False: {}, True: {}}
    for each in ordered:
        if is_drawable(each):
            pools[counts[each.name] > 1].setdefault(each.kind, []).append(each)
    drawn = [
        (each, ambiguous)
        for ambiguous, by_kind in pools.items()
        for each in itertools.islice(
            filter(None, itertools.chain(*itertools.zip_longest(*by_kind.values()))),
            repository.draws,
        )
    ]
    if len(drawn) < 2 * repository.draws:
        raise SystemExit(f"{repository.name} has only {len(drawn)} definitions to draw.")
    return drawn


def _reachable(start: str, steps: Mapping[str, set[str]]) -> set[str]:
    found, waiting = {start}, [start]
    while waiting:
        new = steps[waiting.pop()] - found
        found |= new
        waiting.extend(new)
    return found - {start}


def _lines(occurrences: Iterable[Occurrence]) -> set[Line]:
    return {(each.path, each.line) for each in occurrences}


class Judge:
    """Sorts a name's occurrences by the rules above."""

    def __init__(self, bindings: Bindings, unchecked: Mapping[str, str]) -> None:
        self._unchecked = unchecked
        self._own = {each.id for each in bindings.definitions}
        self._bases, self._subtypes = defaultdict(set), defaultdict(set)
        for member, base in bindings.overrides:
            self._bases[member].add(base)
            self._subtypes[base].add(member)
        self._named, self._bound = defaultdict(list), defaultdict(list)
        for each in bindings.occurrences:
            self._named[each.name].append(each)
            for target in each.targets:
                self._bound[target].append(each)

    def _to(self, targets: Iterable[str], *, declares: bool) -> set[Line]:
        bound = (each for target in targets for each in self._bound[target])
        return _lines(each for each in bound if each.declares == declares)

    def case(self, drawn: Definition, ambiguous: bool) -> Case:
        bases = _reachable(drawn.id, self._bases)
        subtypes = _reachable(drawn.id, self._subtypes)
        uses = {
            **dict.fromkeys(self._to(subtypes, declares=False), "subtype"),
            **dict.fromkeys(self._to(bases & self._own, declares=False), "base"),
            **dict.fromkeys(self._to(subtypes, declares=True), "override"),
            **dict.fromkeys(self._to([drawn.id], declares=False), "direct"),
        }
        uses.pop((drawn.path, drawn.line), None)
        neutral = {(drawn.path, drawn.line)} | self._to([drawn.id, *bases], declares=True)
        neutral = (neutral | self._to(bases - self._own, declares=False)) - uses.keys()
        word = re.compile(rf"(?<!\w){re.escape(drawn.name)}(?!\w)")
        unknown = _lines(each for each in self._named[drawn.name] if not each.targets) | {
            (path, text.count("\n", 0, found.start()) + 1)
            for path, text in self._unchecked.items()
            for found in word.finditer(text)
        }
        unknown -= neutral | uses.keys()
        return Case(
            drawn.path,
            drawn.line,
            drawn.name,
            drawn.kind,
            ambiguous,
            uses=sorted((*line, rule) for line, rule in uses.items()),
            others=sorted(_lines(self._named[drawn.name]) - uses.keys() - neutral - unknown),
            unknown=sorted(unknown),
            neutral=sorted(neutral),
        )


def _bindings(repository: Repository, tree: Path, tools: Path) -> Bindings:
    match repository.language:
        case "go":
            return go_bindings(tree, tools)
        case "java":
            return java_bindings(tree)
        case "typescript":
            return typescript_bindings(tree, tools, repository.paths)
    python = PythonTree(tree)
    return python.bindings({each.name for each, _ in draw(python.definitions, repository)}, tools)


def find_truth(repository: Repository, tree: Path, tools: Path) -> Truth:
    bindings = _bindings(repository, tree, tools)
    unchecked = {
        path: (tree / path).read_text("utf-8", "replace")
        for path in sorted({*git(tree, "ls-files", "-z").split("\0")} - {*bindings.files})
        if path.endswith(_SOURCE[repository.language])
    }
    judge = Judge(bindings, unchecked)
    cases = [judge.case(*each) for each in draw(bindings.definitions, repository)]
    return Truth(cases, [*unchecked])


def summary(truth: Truth) -> str:
    cases = truth.cases
    rules = Counter(rule for case in cases for *_, rule in case.uses)
    return (
        f"{len(cases)} definitions {dict(Counter(case.kind for case in cases))}, "
        f"{sum(case.ambiguous for case in cases)} ambiguous; {rules.total()} uses {dict(rules)}; "
        f"{sum(len(case.others) for case in cases)} lines of other meanings, "
        f"{sum(len(case.unknown) for case in cases)} unknown; "
        f"{len(truth.unchecked)} files unchecked"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_repository_arguments(parser)
    options = parser.parse_args()
    for repository in chosen(options):
        tree = copy_of(repository, options.clones, options.work)
        truth = find_truth(repository, tree, options.tools.resolve())
        file = truth_file(repository, options.truth)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.encode(truth))
        print(f"{repository.name}: {summary(truth)}", flush=True)


if __name__ == "__main__":
    main()
