"""Finds the edit that removes a function or a graph node, if there is exactly one."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from citepack.assistant.fast_path.graph_node import WithoutNode, defines_node, remove_node
from citepack.assistant.fast_path.request import Removal
from citepack.changes.edits import Write
from citepack.core.markdown import code
from citepack.core.text import nfc, split_lines
from citepack.index.languages import parsing
from citepack.index.languages.outline import Definition
from citepack.index.snapshot import Snapshot

# The language or a tool calls these, though no code does.
_CALLED_BY_CONVENTION = r"main|init|__\w+__|pytest_\w+|(?:setup|teardown)_(?:module|function)"
_LOOKS_NAMES_UP = r"\b(?:globals|locals|vars)\(\)|\bsys\.modules\b|\beval\("
_REGISTERS = r"\s*(?:@|#\[|//\s?(?:go:|export )|export default\b)"


class FastChange(Struct, frozen=True):
    edit: Write
    summary: str
    answer: str


def find_change(
    removal: Removal, snapshot: Snapshot, exact_text: Callable[[str], str]
) -> FastChange | None:
    """Find the edit. `exact_text` reads a file unredacted, since it is written back whole."""
    name = removal.name
    naming = [path for path in snapshot.mentioning(name) if names(snapshot.read(path).text, name)]
    meant = _meant(removal.path, naming, snapshot)
    if removal.kind == "function":
        if len(naming) != 1 or meant != naming:
            return None
        text = remove_function(meant[0], exact_text(meant[0]), name)
        return None if text is None else _change(removal, snapshot, meant[0], text, "")
    texts = {path: exact_text(path) for path in meant if path.endswith(".py")}
    paths = [
        path for path, text in texts.items() if "add_node" in text and defines_node(text, name)
    ]
    without = remove_node(texts[paths[0]], name) if len(paths) == 1 else None
    if without is None or any(
        _extends_graph(snapshot, path, name) for path in snapshot.importers(paths[0])
    ):
        return None
    return _change(removal, snapshot, paths[0], without.text, _gap(without, removal.in_korean))


def _meant(typed: str | None, paths: Sequence[str], snapshot: Snapshot) -> list[str]:
    if typed is None:
        return [*paths]
    typed = typed.replace("\\", "/").removeprefix("./")
    if typed in snapshot.files:
        return [path for path in paths if path == typed]
    return [path for path in paths if f"/{nfc(path)}".endswith(f"/{typed}")]


def _extends_graph(snapshot: Snapshot, path: str, name: str) -> bool:
    text = snapshot.read(path).text
    return ".add_" in text and (f'"{name}"' in text or f"'{name}'" in text)


def _gap(without: WithoutNode, in_korean: bool) -> str:
    """Say which nodes the removal disconnects, since no edge is added between them."""
    if not (without.sources and without.targets):
        return ""
    sources, targets = (", ".join(map(code, ends)) for ends in (without.sources, without.targets))
    if in_korean:
        return f" 이 노드를 거치던 경로({sources} → {targets})는 다시 잇지 않았습니다."
    return f" It led from {sources} to {targets}, and no edge was added in its place."


def _change(removal: Removal, snapshot: Snapshot, path: str, text: str, more: str) -> FastChange:
    name, is_node = removal.name, removal.kind == "node"
    if removal.in_korean:
        what = "노드와 그 엣지를" if is_node else "함수를"
        summary = f"{path}에서 {name} {'노드' if is_node else '함수'} 삭제"
        answer = f"{code(path)}에서 {code(name)} {what} 삭제합니다."
    else:
        summary = f"Remove the {removal.kind} {name} from {path}"
        rest = " and its edges" if is_node else ", which nothing else names,"
        answer = f"This removes the {removal.kind} {code(name)}{rest} from {code(path)}."
    edit = Write(path=path, content=text, base_sha256=snapshot.files[path].sha256)
    return FastChange(edit, summary, answer + more)


def names(text: str, name: str) -> bool:
    return re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text) is not None


def remove_function(path: str, text: str, name: str) -> str | None:
    """Remove a function. None unless it has its lines to itself and the file never uses it."""
    before = _definitions(path, text)
    found = [definition for definition in before if definition.name == name]
    if len(found) != 1 or found[0].kind != "function" or re.fullmatch(_CALLED_BY_CONVENTION, name):
        return None
    lines, target = split_lines(text), found[0]
    start, end = target.start_line - 1, target.end_line
    if not _stands_alone(path, lines, target) or re.search(_LOOKS_NAMES_UP, text):
        return None
    if start == 0:  # a comment that opens a file may be its licence
        start = target.signature_start - 1
    while end < len(lines) and not lines[end].strip():
        end += 1
    while end == len(lines) and start and not lines[start - 1].strip():
        start -= 1
    result = "".join(f"{line}\n" for line in [*lines[:start], *lines[end:]])
    others = [d.name for d in before if d.name != name and not d.name.startswith(f"{name}.")]
    is_exact = [definition.name for definition in _definitions(path, result)] == others
    return result if is_exact and not names(result, name) else None


def _stands_alone(path: str, lines: list[str], target: Definition) -> bool:
    opening = lines[target.start_line - 1 : target.signature_start]
    if any(re.match(_REGISTERS, line) for line in opening):
        return False
    if path.endswith(".py"):
        return opening[-1].startswith(("def ", "async def "))
    starts_its_line = re.match(rf"\w[^;{{}}]*\b{re.escape(target.name)}\b", opening[-1]) is not None
    return starts_its_line and lines[target.end_line - 1].rstrip() in ("}", "};", "end")


def _definitions(path: str, text: str) -> list[Definition]:
    try:
        return list(parsing.outline(path, text).definitions)
    except parsing.ParseLimitError:
        return []
