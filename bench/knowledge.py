"""What 1,000 concepts and 5,000 facts add to a warm pack, and how long `check` takes.

    python -m bench.knowledge REPOSITORY [--rounds 15] [--keep FOLDER]

Two clones are timed side by side, as whole processes. One gets generated notes, committed, on its
real files and functions; then a tenth of the cited files get a new first line, as time would do.
"""

import argparse
import random
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from bench.knowledge_replay import functions_in
from bench.tasks import git
from bench.timing import medians, process, seconds
from citepack.core.identity import now
from citepack.core.types import Span
from citepack.knowledge.fact import FORMAT, Fact, FactStep, encode_fact
from citepack.knowledge.scaffold import PagePlan, default_title, draft_page
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.source_version import SourceVersion
from citepack.knowledge.tracking import anchor_spans
from citepack.repo.location import locate

CITEPACK = [sys.executable, "-m", "citepack"]
TASKS = (
    "QuerySet.bulk_create ignores update_conflicts with a custom db_column",
    "session cookie expires too early",
    "migration autodetector misses a renamed index",
)


def write_notes(root, concepts, facts):
    """Returns the cited files. Facts are anchored in one batch, which `fact add` can't do."""
    chance, tree = random.Random(1), SourceFiles(locate(root))
    functions = [
        (path, *found)
        for path in tree.files
        if path.endswith(".py")
        for found in functions_in(root / path)
        if found[2] - found[1] < 200
    ]
    (root / "okf").mkdir()
    sources = sorted({path for path, *_ in functions})
    for number in range(concepts):
        start = chance.randrange(len(sources))
        paths = sources[start : start + 3]
        plan = PagePlan(
            id=f"page-{number}",
            type="component",
            title=default_title(paths[:1]),
            description=None,
            key_files=paths,
            documents=[SourceVersion(path, tree.lines(path)) for path in paths],
            related=[],
        )
        link = f"\nSee [[page-{(number + chance.randrange(1, concepts)) % concepts}]].\n"
        text = draft_page(plan).replace("status: draft\n", "") + link
        (root / f"okf/{plan.id}.md").write_text(text, "utf-8")

    chosen = chance.sample(functions, facts)
    anchors = anchor_spans(tree, [Span(path, first, last) for path, _, first, last, _ in chosen])
    (root / ".citepack/facts").mkdir(parents=True)
    for number, ((_, name, _, _, text), anchor) in enumerate(zip(chosen, anchors, strict=True)):
        words = " ".join([*dict.fromkeys(re.findall("[A-Za-z_]{4,}", text))][1:13])
        fact = Fact(
            version=FORMAT,
            id=f"fact_{number:012x}",
            text=f"{name} deals with {words}.",
            key=f"topic {number}" if number % 5 == 0 else None,
            history=[FactStep("added", "bench", now(), sources=[anchor])],
        )
        (root / fact.path).write_bytes(encode_fact(fact))
    return sorted({anchor.path for anchor in anchors})


def prepare(repository, plain, noted, concepts, facts):
    for tree in (plain, noted):
        git(Path.cwd(), "clone", "--quiet", "--shared", repository, str(tree))
    moved = write_notes(noted, concepts, facts)[::10]
    for tree in (plain, noted):
        for path in moved:
            (tree / path).write_bytes(b"# A new line.\n" + (tree / path).read_bytes())
    process([*CITEPACK, "knowledge", "confirm", "--all"], noted)()
    for tree in (plain, noted):
        git(tree, "add", "--all")
        git(tree, "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "Notes")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", help="anything that git can clone; the tasks are for Django")
    parser.add_argument("--concepts", type=int, default=1_000)
    parser.add_argument("--facts", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--keep", type=Path, help="make the clones here, or use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        plain, noted = folder / "plain", folder / "noted"
        if not noted.exists():
            prepare(options.repository, plain, noted, options.concepts, options.facts)
        check = process([*CITEPACK, "check"], noted)
        shutil.rmtree(noted / ".git/citepack/notes", ignore_errors=True)
        print(f"check with no cache      {seconds(check):7.3f} s")
        actions = {"check": check}
        for tree in (plain, noted):
            git(tree, "status")  # refreshes git's own index, as any use of git would
            for task in TASKS:
                actions[f"{tree.name} {task}"] = process([*CITEPACK, "pack", task], tree)
        medians(actions, 2)  # the first packs after a commit build caches
        times = medians(actions, options.rounds)

    without, with_notes = (
        statistics.mean(times[f"{name} {task}"] for task in TASKS) for name in ("plain", "noted")
    )
    added, packs = with_notes / without - 1, times["check"] / without
    print(f"warm pack                {without:7.3f} s")
    print(f"warm pack with the notes {with_notes:7.3f} s  {added:+.0%} (target +25%)")
    print(f"check                    {times['check']:7.3f} s  {packs:.1f} warm packs (target 3)")
    return added > 0.25 or packs > 3


if __name__ == "__main__":
    sys.exit(main())
