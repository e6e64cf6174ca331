"""The definitions that a change took away, and how to know each in a line."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache

from citepack.index.diff.change import Change
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.comments import blank_comments
from citepack.index.languages.registry import family_of
from citepack.index.symbols.model import Node
from citepack.knowledge.documents.inventory import Inventory
from citepack.knowledge.documents.mentions import has_several_words
from citepack.knowledge.documents.old_names import Line, OldName, fate

_FOLDER_MODULES = ("__init__", "index", "mod", "lib")
_HAS_BASE = re.compile(r"\(\s*\w|\b(?:extends|implements|with)\b|\s[:<]\s|\w: \w")
_DEFINES = r"\b(?:def|class|function|func|fn|const|let|var) {0}\b"
_JOINER = r"(?:\.|::?|#|->|\\+)"


def old_symbols(
    change: Change, now: Inventory, broken: Collection[str], is_read: Callable[[str], bool]
) -> Iterator[OldName]:
    """Those that a file which `is_read` may name. `broken` are the files with dangling uses."""
    for one in sorted(change.symbols, key=lambda one: bool(one.old and one.old.owner)):
        old = one.old if one.is_gone else None
        if old is None or not old.name.isidentifier() or old.name.startswith("__"):
            continue
        if any(map(is_read, change.after.sources.mentioning(old.name))):
            yield from _symbol(change, now, broken, old, one.new)


def _symbol(
    change: Change, now: Inventory, broken: Collection[str], old: Node, new: Node | None
) -> Iterator[OldName]:
    after, name = change.after.sources, old.name
    kept_name = new is not None and new.name == name
    is_carried = kept_name and (old.owner or old.path in change.deleted)  # by its class or file
    if is_carried or after.defined(old.path, old.symbol) or _is_rebound(after, old):
        return

    @cache
    def is_unused() -> bool:
        return all(path in broken for path in now.using(name, ("source",)))

    has_namesake = (
        kept_name
        or any(family_of(path) == family_of(old.path) for path in after.defining(name))
        or (old.kind == "field" and not is_unused())  # the index has no fields or parameters
    )
    owners = after.defined(old.path, old.owner) if old.owner else []
    if has_namesake and not new and any(_HAS_BASE.search(after.signature(o)) for o in owners):
        return  # it may be inherited now
    home = _home(change.before.sources, old)
    is_home_gone = not owners if old.owner else old.path in change.deleted
    is_at_home = kept_name and new is not None and _home(after, new) == home
    qualified = re.compile(
        rf"(?<![\w-]){re.escape(home)}(?:(?:\.\w+)?::|{_JOINER}| import .*\b){name}(?![\w-])"
    )

    def is_in(line: Line) -> bool:
        if not (is_home_gone or is_at_home) and qualified.search(line.text):
            return True
        if not old.owner and old.path in line.text and not is_home_gone:  # "`f` is in `a.py`"
            return re.search(rf"`{name}(?:\(\))?`", line.text) is not None
        return not has_namesake and _has_bare_name(line, old, after, is_unused)

    subject = f"`{old.symbol}`, once in `{old.path}`,"
    message, successor = fate(subject, new.symbol if new else ""), new.name if new else ""
    if new and kept_name:
        message, successor = f"{subject} has moved to `{new.path}`.", new.path
    yield OldName(name, successor, message, is_in, beside=home if has_namesake else "")


def _has_bare_name(
    line: Line, old: Node, sources: GraphSources, is_unused: Callable[[], bool]
) -> bool:
    """Whether the line means a definition whose name no other has."""
    name, is_document = old.name, sources.files[line.path].kind == "docs"
    text = sources.text(line.path)
    if is_document and old.path not in text and re.search(_DEFINES.format(name), text):
        return False  # an example's own function
    if not is_document and re.match(rf"\W*{name}[\"']? *[:=]", line.text):
        return False  # a setting of the same name
    ours, suffix = re.findall(r"\w+", old.path), re.escape(posixpath.splitext(old.path)[1] or "/")
    for match in re.finditer(
        rf"(?:(\w+)\.|(?<![\w/-])){name}(?![\w/-]|{suffix}\b)(\()?", line.text
    ):
        qualifier, is_call = match[1], bool(match[2])
        if qualifier and not old.owner and qualifier not in ours:
            continue
        is_span = line.text[: match.start()].endswith("`") and line.text[match.end() :][:1] == "`"
        if has_several_words(name):
            is_it = True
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
    alias = rf"(?m)^\s*(?:export const |pub type )?{old.name} = |\w as {old.name}\s*[,;}}]"
    is_imported = not old.owner and old.name in imported
    text = sources.text(old.path)
    return is_imported or bool(
        re.search(alias, text) and re.search(alias, blank_comments(old.path, text))
    )


def _home(sources: GraphSources, node: Node) -> str:
    """The word that goes before a definition's name: its class, module or package."""
    if node.owner:
        return node.owner.rpartition(".")[2]
    *folders, stem = posixpath.splitext(node.path)[0].split("/")
    package = sources.package(node.path).rpartition(".")[2]
    return package or (folders[-1] if folders and stem in _FOLDER_MODULES else stem)
