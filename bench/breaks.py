"""`check --diff` on real history: the breaks that it finds, and the errors that it makes up.

    python -m bench.breaks REPOSITORY:ENDING... [--whole N] [--seeded N] [--scan N] [--work FOLDER]

Whole commits are the last N without merges, each judged against its parent. A seeded case is a
commit with one file put back (`breaks_truth`); it is found if an error names that file. Every
error on a whole commit and every miss is printed, to be read. `--work` keeps clones and cases.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.breaks_truth import cases, git
from citepack.core.errors import Diagnostic
from citepack.index.diff.breaks import Breaks, find_breaks
from citepack.operations.evidence.read_change import change_since
from citepack.operations.knowledge.check_diff import CheckDiff
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.location import locate

CODES = {"removal": "dangling_reference", "signature": "call_mismatch"}


@operation(Effect.READS)
def breaks_since(project: Project, request: CheckDiff) -> Breaks:
    """The first part of `check --diff` alone."""
    with project.snapshot() as snapshot:
        return find_breaks(change_since(project, snapshot, request.diff))


def judged(project: Project, commit: str) -> list[Diagnostic]:
    return breaks_since(project, CheckDiff(f"{commit}^")).diagnostics


def seeded_cases(source: Path, ending: str, cache: Path, scan: int, most: int) -> list[list[str]]:
    """The latest cases of each kind."""
    if not cache.exists():
        cache.write_text(json.dumps(list(cases(source, ending, scan))))
    found = json.loads(cache.read_text())
    return [case for kind in CODES for case in [one for one in found if one[0] == kind][:most]]


def replay(source: Path, ending: str, work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Yield what to count, replaying from old to new so that the index only has to catch up."""
    name = source.parent.name if source.name == "repo" else source.name
    root = work / name
    if not root.exists():
        git(work, "clone", "--quiet", "--shared", "--no-checkout", str(source), name)
    seeded = seeded_cases(source, ending, work / f"{name}.json", options.scan, options.seeded)
    commits = git(source, "rev-list", "--no-merges", "--min-parents=1", "HEAD").split()
    whole = set(commits[: options.whole])
    project = Project(locate(root))
    for commit in reversed(commits):
        own = [case for case in seeded if case[1] == commit]
        if own or commit in whole:
            git(root, "checkout", "--quiet", "--force", "--detach", commit)
        if commit in whole:
            found = judged(project, commit)
            errors = [one for one in found if one.severity == "error"]
            yield from ["commits", *["commits with errors"] * bool(errors)]
            yield from ["commits with warnings"] * (len(found) > len(errors))
            for one in found if options.warnings else errors:
                print(f"{name} {commit[:9]} {one.severity} {one.path}:{one.line} {one.message}")
        for kind, _, path, symbol in own:
            git(root, "checkout", f"{commit}^", "--", path)
            named = [
                one
                for one in judged(project, commit)
                if (one.path, one.code) == (path, CODES[kind])
            ]
            git(root, "checkout", commit, "--", path)
            severities = {one.severity for one in named}
            yield from [kind, *[f"{kind}: error"] * ("error" in severities)]
            yield from [f"{kind}: error or warning"] * bool(severities)
            if "error" not in severities:
                print(
                    f"{name} {commit[:9]} missed {kind} of {symbol} in {path}.",
                    *[one.message for one in named[:1]],
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="REPOSITORY:ENDING")
    parser.add_argument("--whole", type=int, default=125, help="commits of each repository")
    parser.add_argument("--seeded", type=int, default=15, help="cases of each kind in each")
    parser.add_argument("--scan", type=int, default=400, help="commits searched for cases")
    parser.add_argument("--warnings", action="store_true", help="print those too")
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        for given in options.repositories:
            source, _, ending = given.rpartition(":")
            counts = Counter(
                replay(Path(source).resolve(), ending, options.work or Path(temporary), options)
            )
            print(given, dict(sorted(counts.items())), flush=True)
            totals += counts
    print("In all:", dict(sorted(totals.items())))


if __name__ == "__main__":
    main()
