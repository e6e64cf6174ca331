"""Predicts what a few simple programs print, for `$(...)` and pipes into `xargs` or a shell."""

import os
import re

from citepack.hook.shell.model import UNKNOWN, Invocation
from citepack.hook.shell.options import ParsedArguments
from citepack.hook.shell.patches import read_small_file
from citepack.hook.shell.programs import file_uses
from citepack.hook.shell.scanner import decode_escapes
from citepack.repo.work_tree import git_dir_of


def output_of(call: Invocation) -> str:
    match [call.program, *call.arguments]:
        case ["echo", "-e", *words]:
            return decode_escapes(" ".join(words)) + "\n"
        case ["echo", "-n", *words] | ["echo", *words]:
            return " ".join(words) + "\n"
        case ["printf", template, *values]:
            return _formatted(decode_escapes(template), values)
        case ["cat"] | ["sort"] | ["tee", *_]:
            return call.stdin
        case ["cat", path] if path.endswith((".diff", ".patch")):
            return read_small_file(call, path)
    return _printed_paths(call)


def _printed_paths(call: Invocation) -> str:
    match [call.program, *call.arguments]:
        case ["grep" | "rg", *words] if ParsedArguments(words).has("-l --files-with-matches"):
            return _somewhere_in(call, [use.path for use in file_uses(call)])
        case ["git", "ls-files", *words]:
            return _somewhere_in(call, ParsedArguments(words, "-x --exclude").operands)
        case ["pwd", *_]:
            return call.folder
        case ["which", name] | ["command", "-v", name]:
            return name
        case ["dirname" | "basename" | "realpath", path] | ["readlink", "-f", path]:
            return _of_path(call, path)
        case ["git", "rev-parse", "--show-toplevel"]:
            return _top_level(call.folder)
        case ["ls", *words]:
            return _listed(call, ParsedArguments(words))
    return UNKNOWN


def _formatted(template: str, values: list[str]) -> str:
    head, found, tail = template.partition("%s")
    if re.search("%|^-", head + tail):
        return UNKNOWN
    return "".join(head + value + tail for value in values) if found else template


def _of_path(call: Invocation, path: str) -> str:
    if UNKNOWN in path:
        return UNKNOWN
    if call.program == "dirname":
        return os.path.dirname(path.rstrip("/")) or "."
    return os.path.basename(path.rstrip("/")) if call.program == "basename" else call.resolve(path)


def _top_level(folder: str) -> str:
    while UNKNOWN not in folder and not git_dir_of(folder):
        folder = UNKNOWN if folder == os.path.dirname(folder) else os.path.dirname(folder)
    return folder


def _listed(call: Invocation, parsed: ParsedArguments) -> str:
    """Only files that are named, as in `ls src/*.py`."""
    paths = [path for path in parsed.operands if os.path.isfile(call.resolve(path))]
    is_plain = all(name == "-1" for name, _ in parsed.options)
    return "\n".join(paths) if paths and is_plain else UNKNOWN


def _somewhere_in(call: Invocation, paths: list[str]) -> str:
    """A search prints files of unknown names, from the folders that it is given."""
    folders = [path for path in paths if os.path.isdir(call.resolve(path))]
    return "\n".join(os.path.join(folder, UNKNOWN) for folder in folders) or UNKNOWN
