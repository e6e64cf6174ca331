"""Cite a real repository, run a real formatter over it, and count the notes that go stale.

Half of the facts cite a whole function and half a run of one to six lines, in a seeded sample of
files. Each of those files has a page. A formatter keeps meaning, so every note should stay fresh.
A fresh fact is misplaced if its new lines lack a word that it cited.
"""

import random
import re
import shlex
import subprocess

from bench.tasks import git
from citepack.index.languages.parsing import outline
from citepack.operations.knowledge.concepts import (
    ConfirmConcepts,
    ListConcepts,
    confirm_concepts,
    list_concepts,
)
from citepack.operations.knowledge.facts import AddFact, ListFacts, add_fact, list_facts
from citepack.operations.project import Project
from citepack.repo.location import locate

FILES = 40
PAGE = """---
type: component
title: Page {number}
description: About one file.
key_files: ["{path}"]
generated: {{by: "process:bench", at: 2026-01-01T00:00:00Z}}
---
"""


def _span(path, text, is_function, chance):
    lines = text.split("\n")
    found = [d for d in outline(path, text).definitions if 1 < d.end_line - d.start_line < 80]
    if is_function and found:
        definition = chance.choice(found)
        return definition.start_line, definition.end_line
    start = chance.choice([n for n, line in enumerate(lines, 1) if re.search(r"\w", line)])
    return start, min(start + chance.randrange(6), text.count("\n") or 1)


def _words(text):
    return set(re.findall(r"[A-Za-z_]\w+", text))


def run_formatter(tree, command, patterns, count, seed):
    """Print the outcome, and return whether it misses the target."""
    chance, project = random.Random(seed), Project(locate(tree))
    listed = git(tree, "ls-files", "-z", *patterns).strip("\0").split("\0")
    long = [path for path in listed if (tree / path).read_bytes().count(b"\n") >= 40]
    before = {p: (tree / p).read_text("utf-8") for p in chance.sample(long, min(FILES, len(long)))}
    cited = {}
    for number in range(count):
        path = chance.choice(list(before))
        start, end = _span(path, before[path], number % 2, chance)
        fact = add_fact(project, AddFact(f"Claim {number}.", (f"{path}:{start}-{end}",)))
        cited[fact.id] = "\n".join(before[path].split("\n")[start - 1 : end]) + "\n"
    (tree / "okf").mkdir(exist_ok=True)
    for number, path in enumerate(before):
        (tree / f"okf/{number}.md").write_text(PAGE.format(number=number, path=path))
    confirm_concepts(project, ConfirmConcepts((), True))

    subprocess.run([*shlex.split(command), *before], cwd=tree, check=True, capture_output=True)
    after = {path: (tree / path).read_text("utf-8") for path in before}
    changed = stale = misplaced = 0
    for fact in list_facts(project, ListFacts()).facts:
        (source,) = fact.sources
        changed += cited[fact.id] not in after[source.path]
        now = "\n".join(after[source.path].split("\n")[source.start_line - 1 : source.end_line])
        if fact.freshness != "fresh":
            stale += 1
            print(f"  {fact.freshness}: {source}")
        elif not _words(cited[fact.id]) <= _words(now):
            misplaced += 1
            print(f"  misplaced: {source}")
    pages = [p for p in list_concepts(project, ListConcepts()).concepts if p.freshness != "fresh"]
    for page in pages:
        print(f"  {page.freshness} page: {page.key_files[0]}")
    rewritten = sum(before[path] != after[path] for path in before)
    print(f"Facts: {count}, of which {changed} rewritten, {stale} not fresh, {misplaced} misplaced")
    print(f"Pages: {len(before)}, of which {rewritten} rewritten, {len(pages)} not fresh")
    return bool(misplaced or stale >= 0.05 * count or len(pages) >= 0.05 * len(before))
