"""Editing a file as plain LF text while every byte outside the edit stays as it is."""

import re
from collections import Counter

from citepack.changes.edits import EditError
from citepack.changes.line_diff import differences
from citepack.core.text import Decoded, decode, encode, unify_newlines

_LINE = r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+"
MAX_TEXT_BYTES = 16 * 1024 * 1024
MAX_TEXT_LINES = 500_000


def lines_with_ends(text: str) -> list[str]:
    return re.findall(_LINE, text)


def decode_version(data: bytes | None, earlier: str | None = None) -> Decoded | None:
    """A version's text: empty for no file, None for one that is binary or too large.

    `earlier` is the encoding of the version that it was made from. Edits keep that encoding, and
    detecting it again could give another answer.
    """
    data = data or b""
    if _is_too_large(data):
        return None
    decoded = decode(data)
    if earlier and not earlier.startswith("utf") and decoded and decoded.encoding[:3] != "utf":
        return decode(data, earlier) or decoded
    return decoded


def text_of(data: bytes | None) -> str | None:
    """The text with LF line ends: empty for no file, None for one that is binary or too large."""
    decoded = decode_version(data)
    return None if decoded is None else unify_newlines(decoded.text)


def within_limits(data: bytes) -> bytes:
    """Text that is too large to check and to show may be moved or deleted, but not written."""
    if _is_too_large(data):
        size = f"{MAX_TEXT_BYTES >> 20} MiB and {MAX_TEXT_LINES:,} lines"
        raise EditError("too_large", f"A proposal edits text files of up to {size}.")
    return data


def _is_too_large(data: bytes) -> bool:
    return len(data) > MAX_TEXT_BYTES or max(map(data.count, b"\r\n")) > MAX_TEXT_LINES


class TextFile:
    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        decoded = decode(within_limits(data), encoding)
        if decoded is None:
            raise EditError("binary_file", "This file is binary, so it has no text to edit.")
        self._data = data
        self._stored_text = decoded.text
        self.encoding = decoded.encoding
        self.text = unify_newlines(decoded.text)

    def with_text(self, text: str) -> bytes:
        """The bytes for `text`. New lines end as their neighbours do, unless `text` holds a CR."""
        if self._encode(""):  # the codec writes the byte order mark itself
            text = text.removeprefix("\ufeff")
        if "\r" in text:
            return self._encode(text)
        endings = _endings(self._stored_text)
        usual = endings.most_common(1)[0][0] if endings else "\n"
        reversible = self._encode(self._stored_text) == self._data
        if len(endings) <= 1 and reversible:
            return self._encode(text.replace("\n", usual))
        lines = self._splice(lines_with_ends(text), usual)
        if reversible:
            return self._encode("".join(line for line, _ in lines))
        # Shift-JIS has two spellings for some characters, so untouched lines keep their bytes.
        raw = re.findall(_LINE.encode(), self._data)
        return b"".join(self._encode(line) if kept is None else raw[kept] for line, kept in lines)

    def _splice(self, new: list[str], usual: str) -> list[tuple[str, int | None]]:
        """Each line of the result with its ending, and its old index if it is untouched."""
        own = lines_with_ends(self._stored_text)
        lines: list[tuple[str, int | None]] = []
        done = 0
        for change in differences(lines_with_ends(self.text), new):
            lines += [(own[index], index) for index in range(done, change.old_start)]
            for offset, line in enumerate(new[change.new_start : change.new_end]):
                neighbour = own[max(min(change.old_start + offset, change.old_end - 1), 0)]
                ending = neighbour[len(neighbour.rstrip("\r\n")) :] or usual
                lines.append((line.replace("\n", ending), None))
            done = change.old_end
        lines += [(own[index], index) for index in range(done, len(own))]
        # A blank LF line right after a lone CR would fuse with it into one CRLF.
        return [
            ("\r\n", None) if line == "\n" and previous.endswith("\r") else (line, kept)
            for (previous, _), (line, kept) in zip([("", None), *lines], lines, strict=False)
        ]

    def _encode(self, text: str) -> bytes:
        try:
            return encode(text, self.encoding, self._data)
        except UnicodeEncodeError as error:
            raise EditError(
                "unencodable",
                f"This file is in {self.encoding}, which has no {error.object[error.start]!r}.",
            ) from error


def _endings(text: str) -> Counter[str]:
    both = text.count("\r\n") if "\r" in text else 0
    return +Counter({"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both})
