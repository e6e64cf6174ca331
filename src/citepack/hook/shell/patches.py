"""Lists the files written by programs that apply a patch."""

import os
import re
from collections.abc import Iterator

from citepack.hook.events import patched_paths
from citepack.hook.shell.model import UNKNOWN, FileUse, Invocation
from citepack.hook.shell.options import ParsedArguments

_MAX_FILE_BYTES = 1_000_000


def apply_patch(call: Invocation) -> Iterator[FileUse]:
    for path in patched_paths("\n".join([*call.arguments, call.stdin])):
        yield FileUse("write", path)


def patch(call: Invocation) -> Iterator[FileUse]:
    valued = "-p --strip -i --input -d --directory -o --output -r -F -z -B -V"
    parsed = ParsedArguments(call.arguments, valued)
    if parsed.has("--dry-run -C --check"):
        return
    paths = parsed.values("-o --output") or parsed.operands[:1]
    if not paths:
        source = parsed.value("-i --input")
        diff = read_small_file(call, source) if source else call.stdin
        paths = diff_paths(diff, parsed.value("-p --strip"))
    for path in paths:
        yield FileUse("write", os.path.join(parsed.value("-d --directory"), path))


def diff_paths(diff: str, strip: str) -> list[str]:
    """The files of a unified diff, without their first `strip` folders."""
    if not strip.isdecimal() or len(strip) > 2:
        return []
    paths = []
    for old, new in re.findall(r"(?m)^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+).*\n@@", diff):
        name = old if new == "/dev/null" else new
        if not name.startswith('"'):
            paths.append(name.split("/", int(strip))[-1])
    return paths


def read_small_file(call: Invocation, path: str) -> str:
    path = call.resolve(path)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return UNKNOWN
    with open(path, "rb") as file:
        return file.read(_MAX_FILE_BYTES).decode("utf-8", "replace")
