"""Decodes and encodes text, splits it into lines, and formats it for display."""

import re
import unicodedata

from msgspec import Struct

UTF8 = "utf-8"
_BINARY_SAMPLE = 8192  # as for git, a NUL this near the start makes a file binary
_UNPRINTABLE = "[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


class Decoded(Struct, frozen=True):
    """A file's text with its own line ends, and the codec that read it."""

    text: str
    encoding: str


def decode(data: bytes, encoding: str | None = None) -> Decoded | None:
    """The text in `data`, or None when it is binary. The encoding is detected unless given."""
    encoding = encoding or _detect_encoding(data)
    if encoding is None:
        return None
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text[:_BINARY_SAMPLE] else Decoded(text, encoding)


def text_or_empty(data: bytes) -> str:
    """The text in `data`, with `\\n` for each line end. Empty when it is binary."""
    decoded = decode(data)
    return unify_newlines(decoded.text) if decoded else ""


def _detect_encoding(data: bytes) -> str | None:
    # chardet takes 0.1 s to load, and calls a short script with a colour code in it binary.
    if data.isascii() and b"\0" not in data[:_BINARY_SAMPLE]:
        return UTF8
    import chardet

    return chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def encode(text: str, encoding: str, original: bytes) -> bytes:
    """`text` in the encoding and the byte order of `original`."""
    big_endian = f"{encoding}-be"
    if encoding in ("utf-16", "utf-32") and original.startswith("\ufeff".encode(big_endian)):
        return f"\ufeff{text}".encode(big_endian)
    return text.encode(encoding)


def unusual_encoding(encoding: str) -> str | None:
    """The encoding's name if readers should be told of it: when it isn't UTF-8."""
    return None if encoding.startswith(UTF8) else encoding


def unify_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Lines without their ends. Unlike `str.splitlines`, a form feed doesn't end one."""
    lines = unify_newlines(text).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def well_formed(text: str) -> str:
    """Replace the lone surrogates that stand for undecodable bytes in arguments and names."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def printable(text: str) -> str:
    """Escape the control characters that could drive a terminal or reorder what it shows."""
    return re.sub(_UNPRINTABLE, lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def pluralize(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def truncate_words(text: str, most: int) -> str:
    """The start of a longer text, cut between words if it has spaces. Japanese has none."""
    return text[: most + 1].rpartition(" ")[0] or text[:most]


def merge_marker_line(text: str) -> int | None:
    """The first line with a merge conflict marker, counted from 1. Lines must end in `\\n`."""
    marker = re.search(r"^(?:<{7}|>{7})(?: |$)", text, re.MULTILINE)
    return text.count("\n", 0, marker.start()) + 1 if marker else None


def clip_around(line: str, position: int, most: int) -> str:
    """Strip a line, and cut it to the `most` characters around `position`, marking each cut."""
    position -= len(line) - len(line.lstrip())
    line = line.strip()
    start = max(0, min(position - most // 2, len(line) - most))
    before, after = "... " if start else "", " ..." if start + most < len(line) else ""
    return f"{before}{line[start : start + most]}{after}"


def without_colours(text: str) -> str:
    """Take out a terminal's colour codes, if the text starts with one, as a coloured diff does."""
    return re.sub(r"\x1b\[[\d;]*m", "", text) if text.startswith("\x1b[") else text
