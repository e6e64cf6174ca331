"""Replaying commits over facts on single lines, in any language or data format.

The truth shares no code with citepack. git's diff follows each line, and its owner comes from
Python's `ast`, Universal Ctags, PyYAML, `tomllib` or markdown-it. A Python statement that is only
laid out anew may be fresh or stale, and so may a line between braces that is only indented anew.
"""

import ast
import json
import random
import re
import subprocess
import tomllib
import warnings
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from bench.tasks import git
from citepack.core.errors import CitepackError
from citepack.operations.knowledge.facts import AddFact, ListFacts, add_fact, list_facts
from citepack.operations.project import Project
from citepack.repo.location import locate

_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.M)
_CTAGS_KINDS = ("function", "func", "method", "class", "struct", "interface", "enum")


def _python(text, _file):
    with warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(text))
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, min(n.lineno for n in (node, *node.decorator_list)), node.end_lineno


def _ctags(_text, file):
    command = ["ctags", "--output-format=json", "--fields=+neK", "-f", "-", file]
    for row in subprocess.run(command, check=True, capture_output=True).stdout.splitlines():
        tag = json.loads(row)
        if tag.get("kind") in _CTAGS_KINDS and "end" in tag and "__anon" not in tag["name"]:
            receiver = tag.get("scope", "").rpartition(".")[2] if file.suffix == ".go" else ""
            yield f"{receiver} {tag['name']}", tag["line"], tag["end"]


def _yaml(text, _file):
    """JSON too. List items are left unnamed, so a line that changes items counts as unmoved."""
    pending, seen = list(yaml.compose_all(text.replace("\t", " "))), set()
    while pending:
        node = pending.pop()
        if id(node) not in seen and isinstance(node, yaml.CollectionNode):
            seen.add(id(node))
            for entry in node.value:
                key, value = entry if isinstance(entry, tuple) else (None, entry)
                pending.append(value)
                if key:
                    end = value.end_mark
                    is_on_line = text.split("\n")[end.line][: end.column].strip(" -")
                    yield str(key.value), key.start_mark.line + 1, end.line + bool(is_on_line)


def _toml(text, _file):
    tomllib.loads(text)
    lines = text.split("\n")
    tables = [n for n, line in enumerate(lines, 1) if re.fullmatch(r"\[.*\]", line)]
    for start, following in zip(tables, [*tables[1:], len(lines) + 1], strict=False):
        yield lines[start - 1], start, following - 1


def _markdown(text, _file):
    tokens = MarkdownIt().parse(text)
    headings = [
        (token.map[0] + 1, token.tag, tokens[n + 1].content)
        for n, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    for n, (start, level, title) in enumerate(headings):
        ends = (line - 1 for line, other, _ in headings[n + 1 :] if other <= level)
        yield title, start, next(ends, text.count("\n") + 1)


FINDERS = {
    ".py": _python,
    **dict.fromkeys((".c", ".go", ".java", ".cc"), _ctags),
    **dict.fromkeys((".yml", ".yaml", ".json"), _yaml),
    ".toml": _toml,
    ".md": _markdown,
}


@lru_cache(maxsize=2000)
def _owners(text, file):
    with suppress(SyntaxError, ValueError, yaml.YAMLError):
        return sorted(FINDERS[file.suffix](text, file), key=lambda found: (found[1], -found[2]))
    return []


def sight(file: Path, number: int):
    """A line's text, and the names of what holds it."""
    if file.suffix not in FINDERS or not file.is_file():
        return None
    text = file.read_text("utf-8", "replace")
    names = [name for name, start, end in _owners(text, file) if start <= number <= end]
    line = text.split("\n")[number - 1]
    return line.strip() if FINDERS[file.suffix] is _ctags else line, names


def statement_at(file: Path, number: int):
    """The innermost Python statement that has a line, without its layout, and what holds it."""
    if file.suffix != ".py":
        return None
    with warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(file.read_bytes()))
    holding = [n for n in nodes if isinstance(n, ast.stmt) and n.lineno <= number <= n.end_lineno]
    return (ast.dump(holding[-1]), sight(file, number)[1]) if holding else None


def _advance(tree, commit, places):
    """Check a commit out, and move each place as git's diff does. A changed line has none."""
    listed = git(tree, "diff", "-M", "-z", "--name-status", "HEAD", commit)
    fields, new_names = iter(listed.strip("\0").split("\0") if listed else []), {}
    for status in fields:
        paths = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
        new_names[paths[0]] = None if status == "D" else paths[-1]
    for id, (path, line) in [*places.items()]:
        if path not in new_names:
            continue
        del places[id]
        if new := new_names[path]:
            diff = git(tree, "diff", "-U0", "--patience", f"HEAD:{path}", f"{commit}:{new}")
            hunks = [(int(a), int(b or 1), int(c or 1)) for a, b, c in _HUNK.findall(diff)]
            if not any(start <= line < start + old for start, old, _ in hunks):
                places[id] = new, line + sum(now - old for at, old, now in hunks if at < line)
    git(tree, "checkout", "--quiet", commit)


def _cite_lines(tree, commits, count, chance):
    """Facts on owned lines of the files that the commits touch, the same number for each suffix."""
    touched = git(tree, "diff", "-z", "--name-only", "--no-renames", commits[0], commits[-1])
    by_suffix = {}
    for path in touched.split("\0"):
        file = tree / path
        if file.suffix in FINDERS and file.is_file():
            lines = file.read_text("utf-8", "replace").split("\n")
            worded = [(path, n) for n, line in enumerate(lines, 1) if re.search(r"\w{3}", line)]
            by_suffix.setdefault(file.suffix, []).extend(worded)
    project, places = Project(locate(tree)), {}
    for candidates in by_suffix.values():
        chance.shuffle(candidates)
        owned = (place for place in candidates if sight(tree / place[0], place[1])[1])
        for path, line in islice(owned, min(count, len(candidates) // 4)):
            with suppress(CitepackError):  # a credential file, or a line that is too common
                claim = AddFact(f"Claim {len(places)}.", (f"{path}:{line}",))
                places[add_fact(project, claim).id] = path, line
    return project, places


def replay_lines(tree, commits, count, seed):
    """Print the outcome, and return how many are falsely fresh and what share falsely stale."""
    git(tree, "checkout", "--quiet", commits[0])
    project, places = _cite_lines(tree, commits, count, random.Random(seed))
    cited = {id: (path, line, sight(tree / path, line)) for id, (path, line) in places.items()}
    statements = {id: statement_at(tree / path, line) for id, (path, line) in places.items()}
    counts, mistakes = Counter(), {}
    for commit in commits[1:]:
        _advance(tree, commit, places)
        for fact in list_facts(project, ListFacts()).facts:
            (path, line, seen), (source,) = cited[fact.id], fact.sources
            place = places.get(fact.id)
            holds = bool(place) and sight(tree / place[0], place[1]) == seen
            outcome = "same" if holds else "changed"
            counts[Path(path).suffix, outcome] += 1
            if fact.freshness == "fresh" and sight(tree / source.path, source.start_line) != seen:
                now = statement_at(tree / source.path, source.start_line)
                if now and now == statements[fact.id]:
                    continue
                outcome = "falsely fresh"
            elif holds and fact.freshness != "fresh":
                outcome = "falsely stale"
            else:
                continue
            counts[Path(path).suffix, outcome] += 1
            found = f"{outcome} at {source} from {commit[:10]}: {source.reason}"
            mistakes.setdefault(f"{path}:{line}", found)

    for place, mistake in mistakes.items():
        print(f"  {place}: {mistake}")
    print(f"Facts on {len(cited)} single lines, judged after each commit:")
    outcomes = ("same", "falsely stale", "changed", "falsely fresh")
    for suffix in sorted({suffix for suffix, _ in counts}):
        print(f"  {suffix:6}", ", ".join(f"{counts[suffix, one]:,} {one}" for one in outcomes))
    same, stale, _, fresh = (sum(n for (_, o), n in counts.items() if o == one) for one in outcomes)
    print(f"  Falsely fresh: {fresh} (target 0)")
    print(f"  Falsely stale: {stale:,} of {same:,}, {stale / same:.2%} (target under 2%)")
    return fresh, stale / same
