"""Converts the older lesson form, `sections[].blocks[]`, to cells."""

from collections.abc import Callable, Iterator

from citepack.core.markdown import fenced
from citepack.core.yaml_nodes import YamlNode
from citepack.lessons.curriculum.diagnostics import LessonDiagnostics
from citepack.lessons.curriculum.tasks import read_exercise, read_prediction, read_quiz
from citepack.lessons.model import Cell

_DECORATION = frozenset({"type", "id", "emoji", "icon", "style", "accent", "color"})
_PROSE_KEYS = ("subtitle", "description", "content", "text")


def read_blocks(prefix: str, blocks: YamlNode, report: LessonDiagnostics) -> Iterator[Cell]:
    for number, block in enumerate(blocks.items, 1):
        yield from _cells(f"{prefix}{number}", block, report)


def _cells(id: str, block: YamlNode, report: LessonDiagnostics) -> Iterator[Cell]:
    kind = block.get("type").text or "text"
    if kind == "exercise":
        yield read_exercise(id, block, YamlNode(None), report)
    elif kind == "quiz":
        yield read_quiz(id, block, report)
    elif kind in ("predict", "prediction"):
        yield read_prediction(id, block)
    elif kind == "code" and block.get("language").text.lower() in ("", "python", "py"):
        code, text = block.get("content", "code").code, _heading(block, "subtitle", "description")
        yield Cell(id=id, kind="code", text=text, source=code, original=code, line=block.line)
    else:
        if text := _markdown(kind, block, report):
            yield Cell(id=id, kind="text", text=text, line=block.line)
        yield from read_blocks(f"{id}-", block.get("blocks"), report)


def _markdown(kind: str, block: YamlNode, report: LessonDiagnostics) -> str:
    if not block.fields:
        return block.text
    if kind == "code":
        code = fenced(block.get("content", "code").code)
        return _joined(_heading(block, "subtitle", "description"), code)
    text = _heading(block, *_PROSE_KEYS)
    if kind in ("note", "tip", "warning", "info", "callout"):
        return "\n".join(f"> {line}" for line in text.split("\n"))
    if kind in _BODIES:
        return _joined(text, _BODIES[kind](block))
    report.warn("unknown_block", f"A block of type `{kind}` can't be shown in full.", block.line)
    return _joined(text, f"*A block of type “{kind}” can't be shown here.*", _link(block))


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _heading(block: YamlNode, *keys: str) -> str:
    title = block.get("title", "label").text
    return _joined(title and f"**{title}**", *(block.get(key).text for key in keys))


def _link(node: YamlNode) -> str:
    url = node.get("url", "src").text
    return f"<{url}>" if url.startswith(("https://", "http://")) else ""


def _item(node: YamlNode) -> str:
    """Format a list item as its first value in bold, then its other values."""
    values = [
        _link(node) if key == "url" else " ".join(value.text.split())
        for key, value in node.fields.items()
        if key not in _DECORATION and value
    ]
    return f"**{values[0]}**: {' · '.join(values[1:])}" if len(values) > 1 else node.text


def _list(block: YamlNode) -> str:
    items = block.get("items", "points", "cards", "rows", "parts").items
    marker = "1." if block.get("style").text in ("number", "numbered", "ordered") else "-"
    return "\n".join(f"{marker} " + _item(item).replace("\n", "\n   ") for item in items)


def _table(block: YamlNode) -> str:
    def row(node: YamlNode) -> list[str]:
        cells = node.value if isinstance(node.value, list) else node.fields.values() or [node]
        return [" ".join(cell.text.split()).replace("|", r"\|") for cell in cells]

    rows = [row(block.get("headers")), *map(row, block.get("rows").items)]
    width = max(1, *map(len, rows))
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(cells + [''] * (width - len(cells)))} |" for cells in rows)


def _code_and_list(block: YamlNode) -> str:
    code = block.get("code").code
    return _joined(code and fenced(code, "python"), _list(block))


def _sides(block: YamlNode) -> str:
    sides = (block.get(key) for key in ("left", "right", "before", "after", "do", "dont"))
    return _joined(*(_joined(_heading(s, *_PROSE_KEYS), _code_and_list(s)) for s in sides if s))


def _terminal(block: YamlNode) -> str:
    lines = (
        f"$ {value.code}" if key == "cmd" else value.code
        for line in block.get("lines").items
        for key, value in (line.fields or {"": line}).items()
    )
    return fenced("\n".join(lines))


_LISTS = """
    text markdown sectionHeader mainHeader expansion list hero featureCards links summary timeline
    stat definition misconception conceptRow anatomy
"""
_BODIES: dict[str, Callable[[YamlNode], str]] = {
    **dict.fromkeys(_LISTS.split(), _code_and_list),
    **dict.fromkeys(("compare", "codeCompare", "doDont"), _sides),
    "table": _table,
    "terminal": _terminal,
}
