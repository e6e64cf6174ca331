"""Converts kernel messages to size-limited cell outputs. Of HTML, only table cells are kept."""

import re
from html.parser import HTMLParser
from typing import Any

from msgspec import structs

from citepack.core.text import well_formed
from citepack.lessons.model import CellOutput

MAX_CHARS = 20_000
_MAX_OUTPUTS = 50
_MAX_IMAGE_CHARS = 3_000_000
_MAX_ERROR_CHARS = 4_000
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_CHARS = 70, 30, 200
_PROBE = "application/x-citepack"
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Collector:
    def __init__(self) -> None:
        self.outputs: list[CellOutput] = []
        self.is_cut = False
        self.error_name = ""
        self.error_value = ""
        self.error_line: int | None = None
        self.probed: str | None = None
        self._chars = self._image_chars = 0

    def add(self, kind: str, content: dict[str, Any]) -> None:
        if kind == "stream":
            self._stream(content["name"] == "stderr", content["text"])
        elif kind in ("execute_result", "display_data"):
            self._display(kind == "execute_result", content["data"])
        elif kind == "error":
            self._error(content)
        elif kind == "clear_output":
            self.outputs, self._chars, self._image_chars, self.is_cut = [], 0, 0, False

    def _truncated(self, text: str) -> str:
        room = MAX_CHARS - self._chars
        self.is_cut |= len(text) > room
        self._chars += min(room, len(text))
        return _clean(text[:room])

    def _append(self, output: CellOutput) -> None:
        if len(self.outputs) < _MAX_OUTPUTS:
            self.outputs.append(output)
        else:
            self.is_cut = True

    def _stream(self, is_stderr: bool, text: str) -> None:
        if not (text := self._truncated(text)):
            return
        output = CellOutput(kind="stderr" if is_stderr else "stdout", text=text)
        if self.outputs and self.outputs[-1].kind == output.kind:
            self.outputs[-1] = structs.replace(output, text=self.outputs[-1].text + text)
        else:
            self._append(output)

    def _display(self, is_value: bool, data: dict[str, Any]) -> None:
        if _PROBE in data:
            self.probed = data[_PROBE]
            return
        media_type = next((name for name in ("image/png", "image/jpeg") if name in data), "")
        image = "".join(str(data.get(media_type, "")).split())
        if not re.fullmatch("[A-Za-z0-9+/=]*", image):
            image = ""
        elif self._image_chars + len(image) > _MAX_IMAGE_CHARS:
            image, self.is_cut = "", True
        self._image_chars += len(image)
        if (text := self._truncated(str(data.get("text/plain", "")))) or image:
            self._append(
                CellOutput(
                    kind="value" if is_value else "display",
                    text=text,
                    table=_table(str(data.get("text/html", ""))),
                    image=image,
                    media_type=media_type if image else "",
                )
            )

    def _error(self, content: dict[str, Any]) -> None:
        """Record an error, even when other output was cut."""
        self.error_name = _clean(content["ename"])
        self.error_value = _clean(content["evalue"][:_MAX_CELL_CHARS])
        text = _clean("\n".join(line.rstrip("\n") for line in content["traceback"]))
        if place := re.search(r"Cell In\[\d+\],? line (\d+)|Cell In\[\d+\]:(\d+)", text):
            self.error_line = int(place[1] or place[2])
        text = re.sub(r"Cell In\[\d+\]", "Cell", text)
        self.outputs.append(CellOutput(kind="error", text=text[-_MAX_ERROR_CHARS:].strip()))


def _clean(text: str) -> str:
    """Strip colours, and keep only a progress bar's last state, as a terminal would."""
    text = _ESCAPES.sub("", well_formed(text)).replace("\r\n", "\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def _table(html: str) -> tuple[tuple[str, ...], ...]:
    """Extract an HTML table's cells.

    One with merged cells is skipped: its plain text is clearer.
    """
    if "<table" not in html or re.search("(row|col)span", html) or len(html) > 50 * MAX_CHARS:
        return ()
    reader = _TableReader()
    reader.feed(html)
    rows = [[_clean(cell.strip())[:_MAX_CELL_CHARS] for cell in row] for row in reader.rows]
    if not rows or len(rows) > _MAX_ROWS or len(rows[0]) > _MAX_COLUMNS:
        return ()
    if reader.heading_rows == 2:  # pandas gives the index's name a row of its own
        names = rows.pop(1)
        rows[0] = [" \\ ".join(filter(None, pair)) for pair in zip(names, rows[0], strict=False)]
    return tuple(map(tuple, rows))


class _TableReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.heading_rows = 0
        self._in_cell = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "tr":
            self.rows.append([])
            self._in_cell = False
        elif tag in ("td", "th") and self.rows:
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag: str) -> None:
        self._in_cell &= tag not in ("td", "th")
        if tag == "thead":
            self.heading_rows = len(self.rows)

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            self.rows[-1][-1] += data
