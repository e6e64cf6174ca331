"""From a removal that was asked for to the one edit that makes it, if there is just one."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from citepack.assistant.fast_path.function import names, remove_function
from citepack.assistant.fast_path.graph_node import WithoutNode, defines_node, remove_node
from citepack.assistant.fast_path.request import Removal
from citepack.changes.edits import Write
from citepack.core.markdown import code
from citepack.core.text import nfc
from citepack.index.snapshot import Snapshot


class FastChange(Struct, frozen=True):
    edit: Write
    summary: str
    answer: str


def find_change(
    removal: Removal, snapshot: Snapshot, exact_text: Callable[[str], str]
) -> FastChange | None:
    """`exact_text` reads a file unredacted, since the file is written back whole."""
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
    """No edge is invented to bridge it, so say what was left unconnected."""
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
