"""The files, folders and modules that a change took away, and how to know each in a line."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from citepack.index.diff.change import Change
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.registry import family_of, is_code
from citepack.knowledge.documents.inventory import Inventory, folders_of
from citepack.knowledge.documents.mentions import GITHUB_URL
from citepack.knowledge.documents.old_names import Line, OldName, fate
from citepack.knowledge.documents.selection import is_in_site

_PATH = re.compile(r"(?:\w++://)?[\w.@+/-]++")


def old_paths(change: Change, now: Inventory) -> Iterator[OldName]:
    files = {path: change.moves.get(path, "") for path in change.deleted}
    folders: dict[str, str] = {}
    for path, new in files.items():
        for folder in takewhile(lambda one: not now.has_folder(one), folders_of(path)):
            inside = path.removeprefix(folder)
            folders[folder] = folders.get(folder) or new.removesuffix(inside) * new.endswith(inside)
    for path, new in (folders | files).items():
        word = posixpath.splitext(posixpath.basename(path))[0]
        yield OldName(
            word, new, fate(f"`{path}`", new), partial(_has_path, now, path, new, path in folders)
        )
    for path, new in files.items():
        module = _dotted(change.before.sources, path)
        successor = _dotted(change.after.sources, new) if new else ""
        if module and module != successor:
            is_in = partial(_has_module, now, module, posixpath.splitext(path)[1])
            yield OldName(module, successor, fate(f"`{module}`", successor), is_in)


def _has_module(now: Inventory, module: str, ending: str, line: Line) -> bool:
    dotted, path = re.escape(module), module.replace(".", "/")
    if "." not in module:  # a plain word, unless it stands where a module does
        dotted = rf"(?:(?:-m|import) {dotted}|from {dotted}(?= import)|{dotted}(?=:\w))"
    is_named = re.search(rf"(?<![\w./-]){dotted}(?![\w-])", line.text) is not None
    return is_named and now.endings.isdisjoint([path, path + ending])


def _has_path(now: Inventory, old: str, new: str, is_folder: bool, line: Line) -> bool:
    """Whether the line has the path: from the root, from its own folder, or by its ending."""
    stem = posixpath.splitext(old)[0]
    names = {old, stem} if is_code(old) and stem != posixpath.splitext(new)[0] else {old}
    word = posixpath.basename(stem)

    def is_it(written: str) -> bool:
        if "://" in written:
            url = GITHUB_URL.match(written)
            return url is not None and url[2] == old and now.is_remote(url[1])
        if written.partition("@")[0] == now.go_import_path(old):  # as in `go install`
            return True
        if "/" not in written and (is_folder or "." not in written):
            # `LICENSE` or `tools`, which only its place as a whole value sets apart from a word.
            value = rf"(?:[\"']|[:=-] +){re.escape(old)}(?:[\"']|$)"
            is_value = written == old and not line.is_prose and re.search(value, line.text)
            return bool(is_value) and old not in now.endings
        path = posixpath.normpath(written.lstrip("/"))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(line.path), path))
        # In a manual's own folder, a bare name is more likely the reader's file.
        is_telling = "/" in path or not (is_folder or is_in_site(line.path))
        is_ending = f"/{old}".endswith(f"/{path}") and is_telling and path not in now.endings
        is_rooted = written[0] == "/" and "/" in old and path.endswith(f"/{old}")
        if not (is_ending or is_rooted or path in names or beside in names):
            return False
        return not any(one in now.paths or now.has_folder(one) for one in (path, beside))

    written = (one.rstrip(".") for one in _PATH.findall(line.text) if word in one)
    return any(map(is_it, written)) and not now.is_ignored(old)  # it may be built now


def _dotted(sources: GraphSources, path: str) -> str:
    """The name by which configuration refers to a Python module or a Java class."""
    *folders, name = posixpath.splitext(path)[0].split("/")
    if family_of(path) == "java" and sources.has(path) and (package := sources.package(path)):
        return f"{package}.{name}"
    if not path.endswith(".py"):
        return ""
    parts = [*folders, name] if name != "__init__" else folders
    packages = (
        n for n in range(len(folders)) if sources.has("/".join([*folders[: n + 1], "__init__.py"]))
    )
    return ".".join(parts[next(packages, int(parts[:1] in (["src"], ["lib"]))) :])
