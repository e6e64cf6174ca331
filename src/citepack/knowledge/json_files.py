"""Reads and writes the committed JSON files, reporting newer versions and merge markers."""

import re
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.core.formats import NewerFormatError, decode_versioned
from citepack.core.text import merge_marker_line, text_or_empty

Content = TypeVar("Content")


class JsonFormat(Struct, Generic[Content], frozen=True):
    shape: type[Content]
    version: int
    """The newest that can be read."""
    fault_code: str
    merge_advice: str

    def read(self, path: str, data: bytes) -> Content | Diagnostic:
        text = text_or_empty(data)
        try:
            return decode_versioned(text, self.shape, self.version, "The file")
        except NewerFormatError as newer:
            return newer.diagnostic(path)
        except (msgspec.DecodeError, RecursionError) as error:
            if line := merge_marker_line(text):
                message = f"The file contains merge markers. {self.merge_advice}"
                return Diagnostic("merge_markers", "error", message, path, line)
            cause = re.fullmatch(r"(.*) \(byte (\d+)\)", str(error))
            line = text.encode().count(b"\n", 0, int(cause[2])) + 1 if cause else 1
            words = (cause[1] if cause else error) if data.strip() else "it is empty"
            return self.fault(path, f"The file can't be read: {words}.", line)

    def fault(self, path: str, message: str, line: int = 1) -> Diagnostic:
        return Diagnostic(self.fault_code, "error", message, path, line)


def json_bytes(value: object) -> bytes:
    """Encode JSON with a line for each value, so that branches seldom conflict."""
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"
