"""Renames random definitions, and asks each language's checker for new errors.

Each rename is planned alone, on the untouched repository. Their names differ, so many are checked
in one run of the checker, and a run that finds a new error is halved until it is pinned on one.
"""

import argparse
import json
import os
import random
import re
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from msgspec import Struct

from bench.references_repositories import REPOSITORIES, Repository, copy_of
from bench.tasks import git
from citepack.changes.edits import EditError, Rename, Splice
from citepack.changes.matching import splice
from citepack.changes.text_file import TextFile
from citepack.index.graph.graph import CodeGraph
from citepack.index.symbols.model import Node
from citepack.operations.changes.renames import expand_rename
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.location import locate

DRAWN = 50
CHECKED = ("nothing", "mentions")
SETS = {
    "dev": ("encode/httpx", "trpc/trpc", "yuin/goldmark"),
    "held-out": ("pallets/click", "immerjs/immer", "go-chi/chi"),
}
# It needs no other module, so `go vet` needs no network.
GOLDMARK = Repository("go", "dev", "yuin/goldmark", "6ed00da2d6d5")
ENDINGS = {"python": (".py",), "typescript": (".ts", ".tsx"), "go": (".go",)}
NOT_DRAWN = re.compile(r"__\w+__|constructor|default|init|main|_|.*\W.*")
Errors = Counter[tuple[str, int, str]]
"""By path, line and rule. A rename keeps every line's number, but changes the messages."""


class Trial(Struct):
    node: Node
    left: str
    """The most that it reported: `nothing`, `mentions` or `uses`; or that it was `refused`."""
    splices: list[Splice]
    seconds: float


@operation(Effect.READS)
def draw(project: Project, request: tuple[str, int]) -> list[Node]:
    """Definitions outside the tests, with distinct names. The kinds take turns."""
    language, seed = request
    with project.snapshot() as snapshot:
        symbols = CodeGraph(snapshot).symbols
        nodes = [
            node
            for path, entry in sorted(snapshot.files.items())
            if entry.kind == "source" and path.endswith(ENDINGS[language])
            for node in symbols.definitions(path)
            if not NOT_DRAWN.fullmatch(node.name) and "<" not in node.symbol
        ]
    random.Random(seed).shuffle(nodes)
    by_kind = defaultdict(list)
    for node in {node.name: node for node in nodes}.values():
        by_kind[node.kind].append(node)
    return [node for turn in zip_longest(*by_kind.values()) for node in turn if node][:DRAWN]


def attempt(project: Project, node: Node) -> Trial:
    edit = Rename(path=node.path, symbol=node.symbol, to=f"{node.name}Anew")
    start = time.process_time()
    try:
        expansion = expand_rename(project, edit, {})
    except EditError as error:
        print(f"  refused {node}: {error}")
        return Trial(node, "refused", [], time.process_time() - start)
    codes = {note.code for note in expansion.notes} - {"also_renamed"}
    left = "uses" if codes - {"unrenamed_mention"} else "mentions" if codes else "nothing"
    splices = [one for one in expansion.edits if isinstance(one, Splice)]
    return Trial(node, left, splices, time.process_time() - start)


def pyright(_repository: Repository, tree: Path, tools: Path) -> Errors:
    settings = {"extraPaths": ["src"], "reportUnsupportedDunderAll": "error"}
    (tree / "pyrightconfig.json").write_text(json.dumps(settings))
    report = json.loads(_run([tools / "node_modules/.bin/pyright", "--outputjson"], tree))
    return Counter(
        (one["file"], one["range"]["start"]["line"] + 1, one.get("rule", ""))
        for one in report["generalDiagnostics"]
        if one["severity"] == "error"
    )


def tsc(repository: Repository, tree: Path, tools: Path) -> Errors:
    options = {
        **dict.fromkeys(("strict", "noEmit", "skipLibCheck", "allowImportingTsExtensions"), True),
        "target": "esnext",
        "module": "preserve",
        "jsx": "preserve",
        "types": [],
        "baseUrl": ".",
        "paths": repository.paths,
    }
    (tree / "checked.json").write_text(json.dumps({"compilerOptions": options}))
    output = _run([tools / "node_modules/.bin/tsc", "--project", "checked.json"], tree)
    return _errors(r"(?m)^(.+?)\((\d+),\d+\): error (TS\d+)", output)


def go_vet(_repository: Repository, tree: Path, tools: Path) -> Errors:
    """`vet` type-checks the tests too. Naming one analyser turns the others off."""
    output = _run([tools / "conda/bin/go", "vet", "-asmdecl", "./..."], tree)
    return _errors(r"(?m)^(?:vet: )?(\S+\.go):(\d+):\d+: ()", output)


CHECKERS = {"python": pyright, "typescript": tsc, "go": go_vet}


def _run(command: Sequence[str | Path], tree: Path) -> str:
    environment = {**os.environ, "CGO_ENABLED": "0"}
    done = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
    return done.stdout or done.stderr


def _errors(pattern: str, output: str) -> Errors:
    return Counter((path, int(line), rule) for path, line, rule in re.findall(pattern, output))


def errors_after(tree: Path, splices: Sequence[Splice], check: Callable[[], Errors]) -> Errors:
    pieces = defaultdict(list)
    for one in splices:
        pieces[one.path] += one.pieces
    try:
        for path, some in pieces.items():
            file = TextFile((tree / path).read_bytes())
            (tree / path).write_bytes(file.with_text(splice(path, file.text, sorted(some))))
        return check()
    finally:
        git(tree, "checkout", "--quiet", "--", ".")
        git(tree, "clean", "--quiet", "--force")


def broken(
    trials: Sequence[Trial], new_errors: Callable[[Sequence[Splice]], Errors]
) -> Iterator[Trial]:
    if trials and (errors := new_errors([one for trial in trials for one in trial.splices])):
        if len(trials) == 1:
            print(f"  broken {trials[0].node}, which left {trials[0].left}: {[*errors][:3]}")
            yield trials[0]
        else:
            yield from broken(trials[: len(trials) // 2], new_errors)
            yield from broken(trials[len(trials) // 2 :], new_errors)


def measure(repository: Repository, options: argparse.Namespace) -> str:
    tree = copy_of(repository, options.clones, options.work)
    project = Project(locate(tree))
    drawn = draw(project, (repository.language, options.seed))
    trials = [attempt(project, node) for node in drawn]

    def check() -> Errors:
        return CHECKERS[repository.language](repository, tree, options.tools.resolve())

    before = errors_after(tree, [], check)

    def new_errors(splices: Sequence[Splice]) -> Errors:
        return errors_after(tree, splices, check) - before

    halfway = [one for trial in trials if trial.splices[1:] for one in trial.splices[1:]]
    if not new_errors(halfway):
        raise SystemExit("The checker didn't notice renames that were left half done.")
    cells = [repository.language, repository.name]
    checked = [trial for trial in trials if trial.left in CHECKED]
    failures = Counter(trial.left for trial in broken(checked, new_errors))
    counts = Counter(trial.left for trial in trials)
    cells += (f"{counts[left] - failures[left]} of {counts[left]}" for left in CHECKED)
    median = sorted(trial.seconds for trial in trials)[len(trials) // 2]
    cells += (str(counts["uses"]), str(counts["refused"]), f"{median:.2f}")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--clones", type=Path, required=True, help="a folder of OWNER+NAME clones")
    parser.add_argument("--work", type=Path, required=True, help="a folder for copies")
    parser.add_argument("--tools", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--language", choices=CHECKERS, action="append")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Language | Repository | Left nothing: no new error | Left only mentions: no new error "
          "| Left guesses or doubts | Refused | Median CPU seconds |")  # fmt: skip
    for repository in (*REPOSITORIES, GOLDMARK):
        is_wanted = repository.language in (options.language or CHECKERS)
        if is_wanted and repository.name in SETS[options.set]:
            print(measure(repository, options), flush=True)


if __name__ == "__main__":
    main()
