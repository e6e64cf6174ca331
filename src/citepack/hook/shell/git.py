"""Lists the files used by the git subcommands that show or change named files.

Those that change the whole tree, such as `switch`, `stash` and `merge`, are left to the guard.
"""

import os
from collections.abc import Iterator

from citepack.hook.shell import copying
from citepack.hook.shell.model import UNKNOWN, FileUse, Globbed, Handler, Invocation
from citepack.hook.shell.options import ParsedArguments
from citepack.hook.shell.patches import diff_paths, read_small_file
from citepack.hook.shell.patterns import expand_glob

GREP_VALUED = "-e -f -A -B -C -m --max-depth"
_NAMES_ONLY = "--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch"


def subcommand(call: Invocation) -> Invocation | None:
    """What follows git's own options, in the folder that they name."""
    parsed = ParsedArguments(call.arguments, "-C -c --git-dir --work-tree", in_order=True)
    if not parsed.operands or parsed.has("--git-dir --work-tree"):
        return None
    name, *arguments = parsed.operands
    folder = call.folder
    for step in parsed.values("-C"):
        folder = call._replace(folder=folder).resolve(step)
    return call._replace(program=name, arguments=arguments, folder=folder)


def git(call: Invocation) -> Iterator[FileUse]:
    inner = subcommand(call)
    if not inner or inner.program not in _SUBCOMMANDS:
        return
    if not {"-h", "--help", "--dry-run"}.intersection(inner.arguments):
        for use in _SUBCOMMANDS[inner.program](inner):
            if use.path not in ("", "-"):
                if_exists = use.if_exists or isinstance(use.path, Globbed)
                yield use._replace(path=inner.resolve(use.path), if_exists=if_exists)


def _show(call: Invocation) -> Iterator[FileUse]:
    """`show`, `diff`, `log`, `blame` and `cat-file`."""
    valued = "-S -G -L -n --grep --author --since --until --output"
    parsed = ParsedArguments(call.arguments, valued)
    yield FileUse("write", parsed.value("--output"))
    if parsed.has(_NAMES_ONLY) or (call.program == "log" and not parsed.has("-p -u --patch")):
        return
    if call.program == "cat-file" and parsed.has("-e -t"):
        return
    for word in parsed.operands:
        _, colon, path = word.partition(":")
        if colon and not word.startswith((":!", ":^", ":(", ":/")):  # REVISION:PATH
            yield FileUse("read", path)
        else:  # it may be a branch
            yield FileUse("read", word, if_exists=True)


def _grep(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, GREP_VALUED)
    for path in parsed.operands[0 if parsed.has("-e -f") else 1 :]:
        yield FileUse("read", path, if_exists=True)


def _rm(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments)
    if not parsed.has("--cached -n"):
        for pattern in parsed.operands:  # git matches a quoted pattern itself
            is_known = UNKNOWN not in call.resolve(pattern)
            for path in expand_glob(pattern, call.folder) if is_known else ():
                yield FileUse("replace", path)


def _mv(call: Invocation) -> Iterator[FileUse]:
    if "-n" not in call.arguments:
        yield from copying.mv(call)


def _checkout(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, "-b -B --orphan --conflict")
    if parsed.has("-b -B --orphan --detach --ours --theirs -p --patch") or not parsed.operands:
        return
    revisions = parsed.before_dashes
    if revisions is None:
        revisions = 0 if os.path.lexists(call.resolve(parsed.operands[0])) else 1
    for path in parsed.operands[revisions:]:
        yield FileUse("restore", path, source=parsed.operands[0] if revisions else "")


def _restore(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, "-s --source --conflict")
    is_staged = parsed.has("-S --staged")
    if parsed.has("--ours --theirs -p --patch") or (is_staged and not parsed.has("-W --worktree")):
        return
    source = parsed.value("-s --source", "HEAD" if is_staged else "")
    yield from (FileUse("restore", path, source=source) for path in parsed.operands)


def _apply(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, "-p -C --directory --exclude --include --whitespace")
    if parsed.has("--check --stat --numstat --summary --cached --directory --exclude --include"):
        return
    # Below the top, whether a patch's paths count from there depends on its form.
    if not os.path.lexists(call.resolve(".git")):
        return
    for source in parsed.operands or ["-"]:
        diff = call.stdin if source == "-" else read_small_file(call, source)
        yield from (FileUse("write", path) for path in diff_paths(diff, parsed.value("-p", "1")))


def _clone(call: Invocation) -> Iterator[FileUse]:
    valued = "-b --branch --depth -o --origin -c --config --reference --filter -j --jobs"
    operands = ParsedArguments(call.arguments, valued).operands
    yield FileUse("fill", operands[1] if len(operands) == 2 else UNKNOWN)


def _archive(call: Invocation) -> Iterator[FileUse]:
    yield FileUse("write", ParsedArguments(call.arguments, "-o --output").value("-o --output"))


_SUBCOMMANDS: dict[str, Handler] = {
    **dict.fromkeys(("show", "diff", "log", "blame", "cat-file"), _show),
    "grep": _grep,
    "rm": _rm,
    "mv": _mv,
    "checkout": _checkout,
    "restore": _restore,
    "apply": _apply,
    "clone": _clone,
    "archive": _archive,
}
