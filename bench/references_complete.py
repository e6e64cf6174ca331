"""Check, in any language, that no whole-word occurrence of a name goes missing.

    python -m bench.references_complete REPOSITORY... --tools TOOLS [--ending .rs] [--names 50]

For definitions drawn at random from citepack's own, each line that `rg -nw` finds in a tracked
file must be listed, be the definition, lie in a file that the answer names as unexamined or
ignored, or be counted in `ruled_out`. That is only a number, so the lines left over must not
outnumber it. It works in temporary clones, and fails when a line is missing.
"""

import argparse
import random
import re
import tempfile
from pathlib import Path

from bench.references_repositories import word_lines
from bench.tasks import git
from citepack.operations.evidence.graph import open_graph
from citepack.operations.project import Project
from citepack.repo.location import locate


def check(tree: Path, options: argparse.Namespace) -> bool:
    tracked = set(git(tree, "ls-files", "-z").split("\0")[:-1])
    lines = missing = excused = 0
    with open_graph(Project(locate(tree))) as graph:
        ignored = {each.path for each in graph.info().ignored}
        definitions = [
            each
            for path in sorted(tracked - ignored)
            if path.endswith(options.ending)
            for each in graph.symbols.definitions(path)
            if re.fullmatch(r"\w+", each.name)
        ]
        drawn = random.Random(1).sample(definitions, min(options.names, len(definitions)))
        for node in drawn:
            answer = graph.symbols.references([node])
            hits = word_lines(node.name, tree, options.tools.resolve(), "--hidden", "--no-ignore")
            hits = [hit for hit in hits if hit[0] in tracked]
            # A definition may start above its name, at a decorator.
            own = [(path, line) for path, line in hits if path == node.path and line >= node.line]
            named = ignored | {each.path for each in answer.unexamined}
            left = {*hits} - {*own[:1], *((each.path, each.line) for each in answer.references)}
            examined = sorted(f"{path}:{line}" for path, line in left if path not in named)
            lines += len(hits)
            excused += len(left) - len(examined)
            if len(examined) > answer.ruled_out:
                missing += len(examined) - answer.ruled_out
                print(f"{node}: {answer.ruled_out} ruled out of {len(examined)}:", *examined[:10])
    print(
        f"{tree.name}: {len(drawn)} definitions, {lines} lines, {missing} missing, "
        f"{excused} in files named as unexamined or ignored"
    )
    return bool(drawn) and not missing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--tools", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--ending", default="", help="draw only from files that end so")
    parser.add_argument("--names", type=int, default=50)
    options = parser.parse_args()
    passed = True
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            tree = Path(folder, repository.resolve().name)
            git(repository, "clone", "--quiet", "--shared", ".", str(tree))
            passed &= check(tree, options)
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
