"""Time `citepack refs` against a warm pack, as whole processes that take turns.

    python -m bench.references_speed DJANGO [--definitions 30]

The definitions are drawn at random by `ast` from the Python outside the tests, and each is asked
for once, as `PATH:LINE`. The commonest names are the defined name with the most whole-word
occurrences, and the name with the most definitions; those are asked for by name. It works in a
temporary clone.
"""

import argparse
import compileall
import json
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import citepack
from bench.references_pyright import Module
from bench.references_truth import is_drawable
from bench.speed import TASK, pack_command, report, settle
from bench.tasks import git
from bench.timing import medians, process


def refs_command(name: str, *options: str) -> list[str]:
    return [sys.executable, "-P", "-m", "citepack", "refs", name, *options]


def measure(tree: Path, count: int) -> None:
    definitions, words = [], Counter()
    for path in git(tree, "ls-files", "-z", "*.py").split("\0")[:-1]:
        with suppress(SyntaxError, UnicodeDecodeError):  # files that a test needs broken
            module = Module(tree, path)
            definitions += filter(is_drawable, module.definitions.values())
            words.update(re.findall(r"\w+", module.text))
    pack = process(pack_command(TASK), tree)
    pack()
    drawn = iter(random.Random(1).sample(definitions, count))

    def ask_next() -> None:
        definition = next(drawn)
        process(refs_command(f"{definition.path}:{definition.line}"), tree)()

    report(f"{count} definitions", medians({"warm pack": pack, "refs": ask_next}, count))
    names = Counter(each.name for each in definitions)
    for name in dict.fromkeys([max(names, key=words.get), max(names, key=names.get)]):
        times = medians({"warm pack": pack, "refs": process(refs_command(name), tree)}, 5)
        complete = json.loads(process(refs_command(name, "--json"), tree)().stdout)["complete"]
        report(f"`{name}` ({words[name]:,} occurrences, complete: {complete})", times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a checkout of a Python project")
    parser.add_argument("--definitions", type=int, default=30)
    options = parser.parse_args()
    compileall.compile_dir(Path(citepack.__file__).parent, quiet=1)  # as an installation would
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "tree")
        git(options.repository, "clone", "--quiet", "--shared", ".", str(tree))
        settle(tree)
        measure(tree, options.definitions)


if __name__ == "__main__":
    main()
