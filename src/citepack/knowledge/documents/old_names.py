"""The paths, definitions and scripts that a change took away, and how to know each in a line."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial

from msgspec import Struct

from citepack.index.diff.change import Change
from citepack.index.diff.changed_symbols import SymbolChange
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.registry import family_of, is_code
from citepack.index.symbols.model import Node
from citepack.knowledge.documents import scripts
from citepack.knowledge.documents.inventory import Inventory, folders_of
from citepack.knowledge.documents.mentions import GITHUB_URL, has_several_words

_PATH = re.compile(r"(?:\w++://)?[\w.@+/-]++")
_FOLDER_MODULES = ("__init__", "index", "mod", "lib")
_HAS_BASE = re.compile(r"\(\s*\w|\b(?:extends|implements|with)\b|\s[:<]\s|\w: \w")
_DEFINES = r"\b(?:def|class|function|func|fn|const|let|var) {0}\b"
_JOINER = r"(?:\.|::?|#|->|\\+)"
_RUNS = {
    "make": r"(?:\bmake|\$\(MAKE\))(?: +(?!-[Cf])[\w=.-]+)*? +",
    "just": r"(?:^|[`$:&;-]) *just +",
    "script": r"(?:\b(?:npm +run(?:-script)?|(?:pnpm|yarn|bun)(?: +run)?)(?: +-[\w-]+)*) +",
}


class Line(Struct, frozen=True):
    path: str
    text: str
    is_prose: bool
    """False in configuration, and in a document's blocks of code."""


class OldName(Struct, frozen=True):
    word: str
    """What every line that names it contains."""
    successor: str
    message: str
    is_in: Callable[[Line], object]


def old_names(change: Change, broken: Collection[str]) -> Iterator[OldName]:
    """Scripts, folders, files and then definitions. `broken` are the files with dangling uses."""
    now = Inventory(change.after.sources.snapshot)
    yield from _scripts(change, now)
    yield from _paths(change, now)
    gone = [one for one in change.symbols if one.change in ("removed", "renamed", "moved")]
    for one in sorted(gone, key=lambda one: bool(one.old and one.old.owner)):
        if one.old and one.old.name.isidentifier() and not one.old.name.startswith("__"):
            yield from _symbol(change, now, broken, one, one.old)


def _scripts(change: Change, now: Inventory) -> Iterator[OldName]:
    for file in change.files.values():
        if not (file.old and (kind := scripts.runner_of(file.path))):
            continue
        old, new = (side.sources.text(file.path) for side in (change.before, change.after))
        for name in dict.fromkeys(scripts.own_names(kind, old)):
            offered = now.manifests.get(kind, {}).values()
            if not any(scripts.may_offer(kind, text, name) for text in offered):
                successor = scripts.successor(kind, name, old, new)
                subject = f"The {scripts.NOUNS[kind]} `{name}`, once in `{file.path}`,"
                command = re.compile(rf"{_RUNS[kind]}{re.escape(name)}(?![\w-]|[:.]\w)")
                message = _message(subject, successor)
                yield OldName(name, successor, message, partial(_has_command, command))


def _has_command(command: re.Pattern[str], line: Line) -> bool:
    texts = line.text.split("`")[1::2] if line.is_prose else [line.text]
    return any(map(command.search, texts))


def _paths(change: Change, now: Inventory) -> Iterator[OldName]:
    successors = {path: change.moves.get(path, "") for path in change.deleted}
    folders: dict[str, str] = {}
    for path, new in successors.items():
        for folder in (one for one in folders_of(path) if one not in now.folders):
            inside = path.removeprefix(folder)
            folders[folder] = folders.get(folder) or new.removesuffix(inside) * new.endswith(inside)
    for path, new in (folders | successors).items():
        if not now.is_ignored(path):  # it has only stopped being committed
            word = posixpath.splitext(posixpath.basename(path))[0]
            is_in = partial(_has_path, now, path, path in folders)
            yield OldName(word, new, _message(f"`{path}`", new), is_in)
    for path, new in successors.items():
        module = _dotted(change.before.sources, path)
        successor = _dotted(change.after.sources, new) if new else ""
        stem = module.replace(".", "/")
        is_there = stem in now.endings or f"{stem}{posixpath.splitext(path)[1]}" in now.endings
        if module and module != successor and not is_there:
            dotted = re.escape(module)
            if "." not in module:  # a plain word, unless it stands where a module does
                dotted = rf"(?:(?:-m|import) {dotted}|from {dotted}(?= import)|{dotted}(?=:\w))"
            pattern = re.compile(rf"(?<![\w./-]){dotted}(?![\w-])")
            message = _message(f"`{module}`", successor)
            yield OldName(module, successor, message, partial(_has, pattern))


def _has(pattern: re.Pattern[str], line: Line) -> bool:
    return pattern.search(line.text) is not None


def _has_path(now: Inventory, old: str, is_folder: bool, line: Line) -> bool:
    """Whether the line has the path: from the root, from its own folder, or by its ending."""
    names = [old, *([posixpath.splitext(old)[0]] if is_code(old) else [])]
    for written in (word.rstrip(".") for word in _PATH.findall(line.text)):
        if url := GITHUB_URL.match(written):
            if url[2] == old and now.is_remote(url[1]):
                return True
        elif "://" not in written and ("/" in written or ("." in written and not is_folder)):
            path = posixpath.normpath(written.lstrip("/") or ".")
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(line.path), path))
            if beside in now.paths or beside in now.folders:
                continue
            # In a manual's own folder, a bare name is more likely the reader's file.
            is_telling = "/" in path or not (is_folder or "docs/" in line.path)
            is_ending = f"/{old}".endswith(f"/{path}") and is_telling and path not in now.endings
            is_rooted = written[0] == "/" and "/" in old and path.endswith(f"/{old}")
            if is_ending or is_rooted or ({path, beside} & {*names} and path not in now.folders):
                return True
        elif written == old and not line.is_prose and old not in now.endings:
            # `LICENSE` or `tools`, which only its place as a whole value sets apart from a word.
            value = rf"(?:[\"']|[:=-] +){re.escape(old)}(?:[\"']|$)"
            return re.search(value, line.text) is not None
    return False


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


def _symbol(
    change: Change, now: Inventory, broken: Collection[str], one: SymbolChange, old: Node
) -> Iterator[OldName]:
    after, new, name = change.after.sources, one.new, old.name
    kept_name = new is not None and new.name == name
    is_carried = kept_name and (old.owner or old.path in change.deleted)  # by its class or file
    if is_carried or after.defined(old.path, old.symbol) or _is_rebound(after, old):
        return
    has_namesake = kept_name or bool(after.named(family_of(old.path), name))
    owners = after.defined(old.path, old.owner) if old.owner else []
    if has_namesake and not new and any(_HAS_BASE.search(after.signature(o)) for o in owners):
        return  # it may be inherited now
    home = _home(change.before.sources, old)
    is_home_gone = not owners if old.owner else old.path in change.deleted
    is_at_home = kept_name and new is not None and _home(after, new) == home
    qualified = re.compile(
        rf"(?<![\w-]){re.escape(home)}(?:(?:\.\w+)?::|{_JOINER}| import .*\b){name}(?![\w-])"
    )

    @cache
    def is_unused() -> bool:
        return all(path in broken for path in now.using(name, ("source",)))

    def is_in(line: Line) -> bool:
        if not (is_home_gone or is_at_home) and qualified.search(line.text):
            return True
        if not old.owner and old.path in line.text and not is_home_gone:  # "`f` is in `a.py`"
            return re.search(rf"`{name}(?:\(\))?`", line.text) is not None
        return not has_namesake and _has_bare_name(line, old, after, is_unused)

    subject = f"`{old.symbol}`, once in `{old.path}`,"
    if new and kept_name:
        yield OldName(name, new.path, f"{subject} has moved to `{new.path}`.", is_in)
    else:
        yield OldName(
            name, new.name if new else "", _message(subject, new.symbol if new else ""), is_in
        )


def _has_bare_name(
    line: Line, old: Node, sources: GraphSources, is_unused: Callable[[], bool]
) -> bool:
    """Whether the line means a definition whose name no other has."""
    name, is_document = old.name, sources.files[line.path].kind == "docs"
    text = sources.text(line.path)
    if is_document and old.path not in text and re.search(_DEFINES.format(name), text):
        return False  # an example's own function
    ours = re.findall(r"\w+", old.path)
    for match in re.finditer(rf"(?:(\w+)\.|(?<![\w/-])){name}(?![\w/-])(\()?", line.text):
        qualifier, is_call = match[1], bool(match[2])
        if qualifier and not old.owner and qualifier not in ours:
            continue
        is_span = line.text[: match.start()].endswith("`") and line.text[match.end() :][:1] == "`"
        if has_several_words(name):
            is_it = is_call or old.kind != "field" or is_unused()
        elif line.is_prose:
            is_in_code = line.text.count("`", 0, match.start()) % 2
            is_it = bool(is_in_code) and ((is_call and not qualifier) or (is_span and is_unused()))
        else:
            is_used = is_call or "import " in line.text
            is_it = is_document and is_used and (not (old.owner or qualifier) or is_unused())
        if is_it:
            return True
    return False


def _is_rebound(sources: GraphSources, old: Node) -> bool:
    """Whether its file still offers the name, as an alias or by passing on an import."""
    imported = (n for one in sources.written_imports(old.path) for pair in one.names for n in pair)
    alias = rf"(?m)^\s*(?:export const |pub type )?{old.name} = |\bas {old.name}\b"
    is_imported = not old.owner and old.name in imported
    return is_imported or re.search(alias, sources.text(old.path)) is not None


def _home(sources: GraphSources, node: Node) -> str:
    """The word that goes before a definition's name: its class, module or package."""
    if node.owner:
        return node.owner.rpartition(".")[2]
    *folders, stem = posixpath.splitext(node.path)[0].split("/")
    package = sources.package(node.path).rpartition(".")[2]
    return package or (folders[-1] if folders and stem in _FOLDER_MODULES else stem)


def _message(subject: str, successor: str) -> str:
    return f"{subject} is now `{successor}`." if successor else f"{subject} was removed."
