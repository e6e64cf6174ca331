"""The names that a Python package no longer passes on, though they may still be defined."""

import re
from collections.abc import Iterator
from functools import partial

from citepack.index.diff.change import Change
from citepack.index.graph.sources import GraphSources
from citepack.knowledge.documents.old_names import Line, OldName


def old_exports(change: Change) -> Iterator[OldName]:
    gone = {
        one.old.name for one in change.symbols if one.old and one.change in ("removed", "renamed")
    }
    for path, file in change.files.items():
        if not path.endswith("/__init__.py") or file.old is None or file.new is None:
            continue
        package, kept = path.split("/")[-2], change.after.sources.words(path)
        if "__getattr__" in kept or "*" in _imported(change.after.sources, path):
            continue
        for name in sorted(_imported(change.before.sources, path) - kept - gone - {"*"}):
            is_module = any(
                change.after.sources.has(path.replace("__init__.py", name + ending))
                for ending in (".py", "/__init__.py")
            )
            if not is_module:
                message = f"`{path}` no longer offers `{name}`."
                yield OldName(name, "", message, partial(_has_export, package, name), package)


def _imported(sources: GraphSources, path: str) -> set[str]:
    imports = sources.written_imports(path)
    return {local or original for one in imports for original, local in one.names} - {""}


def _has_export(package: str, name: str, line: Line) -> bool:
    pattern = rf"(?<![\w-]){re.escape(package)}(?:\.| import .*\b){name}(?![\w-])"
    return re.search(pattern, line.text) is not None
