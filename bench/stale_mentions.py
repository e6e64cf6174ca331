"""Recall of `check` on documents: rename things that they name, and count the lines reported.

    python -m bench.stale_mentions REPOSITORY...

It works on a temporary clone. What counts as a mention shares no code with citepack: a code span
that is exactly a file's path, a link to a file, or a code span that names a definition.
"""

import posixpath
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from citepack import Workspace

SEEDS = 10
"""How many names of each kind are renamed in a repository."""
PROSE = (".md", ".mdx", ".rst")
CODE = (".py", ".js", ".ts", ".tsx", ".go", ".rs", ".java", ".ex", ".lua", ".scala", ".dart")
DOCUMENT = re.compile(r"(^|/)(README|AGENTS|CLAUDE|CONTRIBUTING)\.|(^|/)docs/")
RECORD = re.compile(r"(?i)change|release|migrat|upgrad|blog|version")
DEFINITION = re.compile(r"\b(?:def|class|function|func|fn|interface) (?:\(.*?\) )?(\w+)")


def git(root: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
    return subprocess.check_output(["git", *identity, "-C", str(root), *arguments], text=True)


def mentions(texts: dict[str, str]) -> Iterator[tuple[str, str, str, int]]:
    """Each mention's kind, name, document and line."""
    code = (
        t
        for path, t in texts.items()
        if path.endswith(CODE) and not re.search("test|example", path)
    )
    defined = {name for text in code for name in DEFINITION.findall(text)}
    for path, text in texts.items():
        if not (path.endswith(PROSE) and DOCUMENT.search(path)) or RECORD.search(path):
            continue
        for number, line in enumerate(text.split("\n"), 1):
            for span in re.findall(r"`~?([\w./-]+)(?:\(\))?`", line):
                name = span.rpartition(".")[2]
                if "/" in span and span in texts and not span.endswith(PROSE):
                    yield "path", span, path, number
                elif name in defined and re.search("[a-z][_A-Z]", name):
                    yield "symbol", name, path, number
            for link in re.findall(r"\]\(([\w./-]+)[)#]", line):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
                if target in texts:
                    yield "link", target, path, number


def score(root: Path) -> Counter[tuple[str, bool]]:
    texts = {}
    for path in git(root, "ls-files", "-z").split("\0"):
        if (root / path).is_file() and not (root / path).is_symlink():
            texts[path] = (root / path).read_text(errors="surrogateescape")
    found = sorted(set(mentions(texts)))
    chosen: dict[str, str] = {}
    for kind in ("path", "link", "symbol"):
        names = sorted({name for its_kind, name, _, _ in found if its_kind == kind})
        chosen |= dict.fromkeys(random.Random(0).sample(names, min(SEEDS, len(names))), kind)
    if symbols := [name for name, kind in chosen.items() if kind == "symbol"]:
        word = re.compile(rf"\b({'|'.join(symbols)})\b")
        for path, text in texts.items():
            if not path.endswith(PROSE) and word.search(text):
                (root / path).write_text(word.sub(r"\1Two", text), errors="surrogateescape")
    for path in (name for name, kind in chosen.items() if kind != "symbol"):
        git(root, "mv", path, "{}2{}".format(*posixpath.splitext(path)))
    git(root, "commit", "--quiet", "--all", "--allow-empty", "--message", "Rename")
    warned = {(one.path, one.line) for one in Workspace(root).check().diagnostics}
    return Counter(
        (kind, (path, line) in warned)
        for kind, name, path, line in found
        if name in chosen and path not in chosen
    )


def main() -> None:
    total: Counter[tuple[str, bool]] = Counter()
    for repository in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            git(
                Path.cwd(),
                "clone",
                "--quiet",
                "--depth=1",
                Path(repository).resolve().as_uri(),
                folder,
            )
            total += score(Path(folder))
    for kind in ("path", "link", "symbol"):
        print(f"{kind}: {total[kind, True]} of {total[kind, True] + total[kind, False]} lines")


if __name__ == "__main__":
    main()
