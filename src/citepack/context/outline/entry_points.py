"""Finds where a project's programs start, and the files through which its libraries are used."""

import posixpath
import re
from collections.abc import Collection, Iterator

from citepack.context.evidence import Citer
from citepack.context.outline.model import EntryPoint
from citepack.core.text import clip_around
from citepack.index.snapshot import Snapshot

_DESCRIPTION_CHARS = 160
_PYTHON_SCRIPTS = (
    r"(?m)^\[(?:project\.(?:gui-)?scripts|tool\.poetry\.scripts|options\.entry_points)\].*\n"
    r"((?:(?!\[).*\n)*)"
)
_PYTHON_SCRIPT = r"""(?m)^[ \t]*["']?([\w.-]+)["']? *= *["']?([\w.]+:[\w.]+)"""
_PACKAGE_KEY = r'(?m)^[ \t]*"(bin|main|start)": *("[^"\n]+"|\{[^{}]*\})'
_PACKAGE_KEYS = {"bin": "the command", "main": "the main module is", "start": "`npm start` runs"}
_INSTRUCTION = r"(?m)^(?:ENTRYPOINT|CMD|web:) .+"
_MAIN_IN_A_CLASS = (".java", ".kt", ".cs", ".scala")
_BY_PATH = {
    r"(?:.*/)?__main__\.py": "runs with `python -m`",
    r"(?:[^/]+/)?manage\.py": "management commands",
    r"(?:[^/]+/){0,2}(?<!core/)[aw]sgi\.py|config\.ru": "a web application",
    r"(?:.*/)?Program\.cs": "a program",
    r"(?:.*/)?src/lib\.rs|(?:src/|lib/)?[^/]+/__init__\.py": "a package",
    r"(?:src/|app/|lib/|public/)?(?:main|index|app|server|cli)\.(?:py|[cm]?[jt]sx?|php|html)": (
        "probably, by its name"
    ),
}


def find_entry_points(citer: Citer, paths: Collection[str]) -> list[EntryPoint]:
    """Those among `paths`: the nearest to the root first, and declared ones before usual names."""
    snapshot = citer.snapshot
    own = sorted(path for path in paths if snapshot.files[path].kind in ("source", "config"))
    declared = [entry for path in own for entry in _declared(snapshot, path)]
    by_convention: dict[str, EntryPoint] = {}
    for entry in (*_main_functions(snapshot, own), *_by_path(own)):
        by_convention.setdefault(entry.path, entry)
    return sorted(
        [*declared, *by_convention.values()],
        key=lambda entry: entry.path.replace("src/", "").count("/"),
    )


def _declared(snapshot: Snapshot, path: str) -> Iterator[EntryPoint]:
    folder, name = posixpath.split(path)
    if name not in ("pyproject.toml", "setup.cfg", "package.json", "Dockerfile", "Procfile"):
        return
    text = snapshot.read(path).text + "\n"

    def entry(description: str, offset: int) -> EntryPoint:
        words = clip_around(" ".join(description.split()), 0, _DESCRIPTION_CHARS)
        return EntryPoint(words, path, text.count("\n", 0, offset) + 1)

    if name == "package.json":
        # `main` usually names a built file, which isn't in the repository.
        sources = (posixpath.join(folder, f"src/index.{ending}") for ending in ("ts", "tsx", "js"))
        index = next(filter(snapshot.files.__contains__, sources), None)
        for key in re.finditer(_PACKAGE_KEY, text):
            value = re.sub(r'[{}"]', "", key[2])
            if key[1] == "main" and index and re.match(r"(?:\./)?(?:dist|build|lib)/", value):
                yield EntryPoint("a package", index, 1)
            else:
                yield entry(f"{_PACKAGE_KEYS[key[1]]} {value}", key.start())
    elif name in ("pyproject.toml", "setup.cfg"):
        for table in re.finditer(_PYTHON_SCRIPTS, text):
            for row in re.finditer(_PYTHON_SCRIPT, table[1]):
                yield entry(f"the command {row[1]} runs {row[2]}", table.start(1) + row.start())
    else:
        yield from (entry(line[0], line.start()) for line in re.finditer(_INSTRUCTION, text))


def _main_functions(snapshot: Snapshot, paths: list[str]) -> Iterator[EntryPoint]:
    defining = {*snapshot.defining("main"), *snapshot.defining("Main")}
    for path in filter(defining.__contains__, paths):
        for found in snapshot.definitions(path):
            name = found.name.rpartition(".")[2] if path.endswith(_MAIN_IN_A_CLASS) else found.name
            is_main = name == ("Main" if path.endswith(".cs") else "main")
            if is_main and found.kind in ("function", "method"):
                yield EntryPoint("a program", path, found.signature_start)


def _by_path(paths: list[str]) -> Iterator[EntryPoint]:
    for pattern, description in _BY_PATH.items():
        matching = filter(re.compile(pattern).fullmatch, paths)
        yield from (EntryPoint(description, path, 1) for path in matching)
