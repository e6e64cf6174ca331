"""Judge facts over a repository's real commits, or over seeded edits to generated files.

    python -m bench.knowledge_replay functions REPOSITORY [--commits 200] [--facts 200] [--seed 1]
    python -m bench.knowledge_replay lines REPOSITORY [--commits 200] [--facts 200] [--seed 1]
    python -m bench.knowledge_replay mutations [--rounds 5] [--seed 1]
    python -m bench.knowledge_replay formatter REPOSITORY --run COMMAND [--facts 200] [--seed 1]

Each fact's freshness is compared with an answer that shares no code with citepack. For
`functions`, Python's own `ast` finds the function, and git's rename detection follows its file.
`knowledge_lines.py`, `knowledge_mutations.py` and `knowledge_formatter.py` describe the others.
"""

import argparse
import ast
import random
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path

from bench.knowledge_formatter import run_formatter
from bench.knowledge_lines import replay_lines
from bench.knowledge_mutations import mutate
from bench.tasks import git
from citepack.operations.knowledge.facts import AddFact, ListFacts, add_fact, list_facts
from citepack.operations.project import Project
from citepack.repo.location import locate


def functions_in(file):
    """(qualified name, first line, last line, text) for each, decorators included."""
    try:
        source = file.read_text("utf-8")
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError, OSError):
        return []
    lines, found = source.split("\n"), []

    def visit(node, scope):
        for child in ast.iter_child_nodes(node):
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            inner = (
                [*scope, child.name] if is_function or isinstance(child, ast.ClassDef) else scope
            )
            if is_function:
                first = min(part.lineno for part in (child, *child.decorator_list))
                text = "\n".join(lines[first - 1 : child.end_lineno])
                found.append((".".join(inner), first, child.end_lineno, text))
            visit(child, inner)

    visit(module, [])
    return found


def meaning(text):
    """A function's syntax tree, which has neither its layout nor its comments."""
    with warnings.catch_warnings(action="ignore"):
        return ast.dump(ast.parse(f"if 1:\n{text}" if text[0].isspace() else text))


class Witness:
    """Knows every function's text at the current commit."""

    def __init__(self, tree):
        self.tree = tree
        paths = git(tree, "ls-files", "-z", "*.py").strip("\0").split("\0")
        self.functions = {path: functions_in(tree / path) for path in paths}
        self.path_now = {path: path for path in paths}
        self.first_homes = self.homes()

    def homes(self):
        by_text = defaultdict(set)
        for path, functions in self.functions.items():
            for name, _, _, text in functions:
                by_text[text].add((path, name))
        return by_text

    def advance(self, commit):
        listed = git(self.tree, "diff", "-M", "-z", "--name-status", "HEAD", commit, "--", "*.py")
        git(self.tree, "checkout", "--quiet", commit)
        fields, renames = iter(listed.strip("\0").split("\0") if listed else []), {}
        for status in fields:
            paths = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
            renames[paths[0]] = paths[-1]
            self.functions |= {path: functions_in(self.tree / path) for path in paths}
        self.path_now = {old: renames.get(now, now) for old, now in self.path_now.items()}

    def state(self, path, name, text, homes):
        """`same`, `moved` (to a file that didn't have it), `restyled`, `changed` or `gone`."""
        texts = [t for n, _, _, t in self.functions[self.path_now[path]] if n == name]
        if text in texts:
            return "same"
        if texts:
            return "restyled" if meaning(text) in map(meaning, texts) else "changed"
        twins = {(self.path_now[p], n) for p, n in self.first_homes[text]}
        return "moved" if name in {n for _, n in homes[text] - twins} else "gone"


def replay(tree, commits, count, seed):
    git(tree, "checkout", "--quiet", commits[0])
    witness, project = Witness(tree), Project(locate(tree))
    everything = [(path, *one) for path, found in witness.functions.items() for one in found]
    cited = {}
    for number, (path, name, first, last, text) in enumerate(
        random.Random(seed).sample(everything, count)
    ):
        fact = add_fact(project, AddFact(f"Claim {number}.", (f"{path}:{first}-{last}",)))
        cited[fact.id] = (path, name, text)

    outcomes, mistakes = Counter(), {}
    for commit in commits[1:]:
        witness.advance(commit)
        homes = witness.homes()
        for fact in list_facts(project, ListFacts()).facts:
            path, name, text = cited[fact.id]
            state = witness.state(path, name, text, homes)
            outcomes[state, fact.freshness] += 1
            # A restyled function may be either: its layout doesn't count, and its comments do.
            if state != "restyled" and (state in ("same", "moved")) != (fact.freshness == "fresh"):
                found = f"{state}, but {fact.freshness} at {fact.sources[0]} from {commit[:10]}"
                mistakes.setdefault(f"{path} {name}", found)
    ends = Counter(witness.state(*one, witness.homes()) for one in cited.values())
    return outcomes, mistakes, ends


def replay_functions(tree, commits, count, seed):
    """Print the outcome, and return how many are falsely fresh and what share falsely stale."""
    outcomes, mistakes, ends = replay(tree, commits, count, seed)
    print("Functions at the end:", ", ".join(f"{n} {state}" for state, n in sorted(ends.items())))
    for (state, freshness), count in sorted(outcomes.items()):
        print(f"  function {state:8} fact {freshness:8} {count:7,}")
    for function, mistake in mistakes.items():
        print(f"  {function}: {mistake}")
    unchanged = {key: n for key, n in outcomes.items() if key[0] in ("same", "moved")}
    flagged = sum(n for (_, freshness), n in unchanged.items() if freshness != "fresh")
    missed = outcomes["changed", "fresh"] + outcomes["gone", "fresh"]
    total = sum(unchanged.values())
    share = flagged / total
    print(f"Changed but fresh: {missed} (target 0)")
    print(f"Unchanged but flagged: {flagged:,} of {total:,}, {share:.2%} (target under 2%)")
    return missed, share


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=("functions", "lines", "mutations", "formatter"))
    parser.add_argument("repository", nargs="?", help="anything that git can clone")
    parser.add_argument("--until", default="HEAD", help="the last commit to replay")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--facts", type=int, default=200, help="for `lines`, in each kind of file")
    parser.add_argument("--rounds", type=int, default=5, help="how often each seeded edit is made")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--run", help="for `formatter`: a command, which is given the files' paths")
    parser.add_argument("--files", nargs="+", default=["*.py"], help="for `formatter`: patterns")
    options = parser.parse_args()
    if options.what == "mutations":
        return bool(mutate(options.rounds, options.seed))
    if not options.repository:
        parser.error(f"{options.what} needs a repository")
    if options.what == "formatter" and not options.run:
        parser.error("formatter needs --run")
    with tempfile.TemporaryDirectory() as folder:
        git(Path.cwd(), "clone", "--quiet", "--shared", "--no-checkout", options.repository, folder)
        tree = Path(folder)
        if options.what == "formatter":
            git(tree, "checkout", "--quiet", options.until)
            return run_formatter(tree, options.run, options.files, options.facts, options.seed)
        history = ("rev-list", "--first-parent", "--reverse", f"-{options.commits + 1}")
        commits = git(tree, *history, options.until).split()
        print(f"{len(commits) - 1} commits, {commits[0][:10]} to {commits[-1][:10]}")
        run = replay_lines if options.what == "lines" else replay_functions
        falsely_fresh, falsely_stale = run(tree, commits, options.facts, options.seed)
    return bool(falsely_fresh or falsely_stale >= 0.02)


if __name__ == "__main__":
    sys.exit(main())
