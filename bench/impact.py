"""Does `impact --diff` list the test files that a breakage makes fail?

    python -m bench.impact CLONE PACKAGE --python PYTHON [--count 15] [--seed 1]

Makes one random function under PACKAGE raise, runs the clone's `tests` with pytest, and puts the
file back. PYTHON has the clone's dependencies, and imports the package from the clone. Files that
fail without any breakage are left out.
"""

import argparse
import ast
import random
import re
import subprocess
from pathlib import Path

from citepack import Workspace


def failing_files(clone: Path, python: str) -> set[str]:
    command = [python, "-B", "-m", "pytest", "-q", "--tb=no", "-rfE", "-p", "no:cacheprovider"]
    command += ["--continue-on-collection-errors", "-m", "not network", "tests"]
    output = subprocess.run(command, cwd=clone, capture_output=True, text=True).stdout
    return set(re.findall(r"(?m)^(?:FAILED|ERROR) ([^\s:]+\.py)", output))


def places_to_break(package: Path) -> list[tuple[Path, str, ast.stmt]]:
    """List each function's first statement after its docstring, unless it shares the `def` line."""
    places = []
    for path in sorted(package.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                body = node.body[bool(ast.get_docstring(node)) :]
                if body and body[0].col_offset == node.col_offset + 4:
                    places.append((path, node.name, body[0]))
    return places


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("package")
    parser.add_argument("--python", required=True)
    parser.add_argument("--count", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    clone = arguments.clone.resolve()
    always = failing_files(clone, arguments.python)
    places = places_to_break(clone / arguments.package)
    rows = []
    print("failed  of those resolved  or guessed  listed as resolved")
    for path, name, first in random.Random(arguments.seed).sample(places, arguments.count):
        original = path.read_bytes()
        lines = original.splitlines(keepends=True)
        line = min(one.lineno for one in (first, *getattr(first, "decorator_list", ())))
        lines.insert(line - 1, b" " * first.col_offset + b"raise ZeroDivisionError\n")
        try:
            path.write_bytes(b"".join(lines))
            failed = failing_files(clone, arguments.python) - always
            found = Workspace(clone).graph.impact(diff="HEAD")
        finally:
            path.write_bytes(original)
        resolved = {one.path for one in found.resolved if one.kind == "test"}
        listed = {one.path for one in found.affected}
        rows.append([len(failed), len(failed & resolved), len(failed & listed), len(resolved)])
        print(*rows[-1], f"{path.relative_to(clone)}:{name}", sep="\t", flush=True)
    print(*map(sum, zip(*rows, strict=True)), "in all", sep="\t")


if __name__ == "__main__":
    main()
