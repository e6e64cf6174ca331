"""Lists the files used by programs that copy, move, link, archive or download."""

import os
from collections.abc import Iterator

from citepack.hook.shell.model import UNKNOWN, FileUse, Globbed, Invocation, Kind
from citepack.hook.shell.options import ParsedArguments

_TARGET = "-t --target-directory"
_COPY_VALUED = f"{_TARGET} -S --suffix"
_CURL_VALUED = (
    "-o --output --output-dir -D --dump-header -c --cookie-jar -T --upload-file -d --data "
    "--data-binary --data-urlencode --data-raw --json -F --form -H --header -X --request -u --user "
    "-A --user-agent -e -b --cookie -w --write-out -m --max-time -x --proxy -E -K -r -C --retry"
)


def cp(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, _COPY_VALUED)
    for source, target in _pairs(call, parsed):
        yield FileUse("read", source)
        yield from _destination_uses(call, source, target, "write")


def mv(call: Invocation) -> Iterator[FileUse]:
    for source, target in _pairs(call, ParsedArguments(call.arguments, _COPY_VALUED)):
        yield FileUse("replace", source)
        yield from _destination_uses(call, source, target, "replace")


def ln(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, _COPY_VALUED)
    if len(parsed.operands) == 1 and not parsed.has(_TARGET):
        parsed.operands.append(".")
    if parsed.has("-n -h") and any(os.path.islink(call.resolve(p)) for p in parsed.operands[-1:]):
        parsed.options.append(("-T", ""))
    for _, target in _pairs(call, parsed):
        yield FileUse("replace", target)


def install(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, f"{_TARGET} -m --mode -o --owner -g --group -S")
    if parsed.has("-d --directory"):
        yield from (FileUse("fill", folder) for folder in parsed.operands)
        return
    for source, target in _pairs(call, parsed):
        yield FileUse("read", source)
        yield FileUse("replace", target)


def rsync(call: Invocation) -> Iterator[FileUse]:
    """Also `scp`. Filters choose among a folder's files, so only the folder is judged."""
    valued = "-e --rsh -f --filter --exclude --include --exclude-from --files-from"
    parsed = ParsedArguments(
        call.arguments, "-i -P -o -F -J -l" if call.program == "scp" else valued
    )
    if parsed.has("-n --dry-run --list-only"):
        return
    for source, target in _pairs(call, parsed):
        if not _is_remote(source):
            yield FileUse("read", source)
        if not _is_remote(parsed.operands[-1]):
            is_file = os.path.isfile(call.resolve(source))
            yield FileUse("write", target) if is_file else FileUse("fill", parsed.operands[-1])


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0][2:]


def _pairs(call: Invocation, parsed: ParsedArguments) -> Iterator[tuple[str, str]]:
    """Each source, with the path that it gets."""
    sources, target = parsed.operands, parsed.value(_TARGET)
    is_folder = bool(target)
    if not target and sources:
        *sources, target = sources
        is_folder = target.endswith("/") or call.is_folder(call.resolve(target))
    is_folder &= not parsed.has("-T --no-target-directory")
    for source in sources:
        if not isinstance(source, Globbed) or os.path.lexists(call.resolve(source)):
            name = os.path.basename(source.rstrip("/"))
            yield source, os.path.join(target, name) if is_folder else target


def _destination_uses(call: Invocation, source: str, target: str, kind: Kind) -> Iterator[FileUse]:
    origin = call.resolve(source)
    if os.path.isdir(origin):
        yield FileUse("copy", target, source=origin)
    elif os.path.lexists(origin) or os.path.splitext(target)[1] or "/." in f"/{target}":
        yield FileUse(kind, target)
    else:  # it will be made first, and may be a folder
        yield FileUse("fill" if not os.path.isfile(call.resolve(target)) else kind, target)


def tar(call: Invocation) -> Iterator[FileUse]:
    words = list(call.arguments)
    if words and not words[0].startswith("-"):  # `tar czf a.tgz`, whose letters have no order
        words[0] = f"-{words[0].replace('f', '')}{'f' if 'f' in words[0] else ''}"
    valued = "-f --file -C --directory --exclude -X -T -I --strip-components --transform"
    parsed = ParsedArguments(words, valued)
    folder = parsed.value("-C --directory", ".")
    if parsed.has("-c --create -r --append -u --update"):
        yield FileUse("write", parsed.value("-f --file"))
        for path in parsed.operands:
            yield FileUse("read", os.path.join(folder, path), isinstance(path, Globbed))
    elif parsed.has("-x --extract") and not parsed.has("-O --to-stdout"):
        yield FileUse("fill", folder)


def zip_(call: Invocation) -> Iterator[FileUse]:
    words = call.arguments
    parsed = ParsedArguments(words[: words.index("-x")] if "-x" in words else words, "-P -b -n -t")
    for index, path in enumerate(parsed.operands):
        yield FileUse("read" if index else "write", path)


def unzip(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, "-d -P")
    if parsed.operands and not parsed.has("-l -t -p -c -v -Z -z"):
        yield FileUse("fill", parsed.value("-d", "."))


def gzip(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, "-S --suffix -T")
    for path in parsed.operands:
        yield FileUse("read", path)
        if not parsed.has("-c --stdout -l --list -t --test -k --keep"):
            yield FileUse("replace", path)


def dd(call: Invocation) -> Iterator[FileUse]:
    for name, _, path in (word.partition("=") for word in call.arguments):
        if name in ("if", "of"):
            path = os.path.expanduser(path) if path.startswith("~/") else path
            yield FileUse("read" if name == "if" else "write", path)


def curl(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments, _CURL_VALUED)
    saved = [path for path in parsed.values("-o --output") if path != "-"]
    if parsed.has("-O --remote-name"):
        saved += (_remote_name(url) for url in parsed.operands if "://" in url)
    for path in saved:
        yield FileUse("write", os.path.join(parsed.value("--output-dir"), path))
    yield from (
        FileUse("write", path) for path in parsed.values("-D --dump-header -c --cookie-jar")
    )
    sent = parsed.values("-T --upload-file")
    sent += (v[1:] for v in parsed.values("-d --data --data-binary --json") if v.startswith("@"))
    sent += (value.partition("=@")[2].partition(";")[0] for value in parsed.values("-F --form"))
    sent += (url.removeprefix("file://") for url in parsed.operands if url.startswith("file://"))
    yield from (FileUse("read", path) for path in sent)


def wget(call: Invocation) -> Iterator[FileUse]:
    valued = "-O --output-document -P --directory-prefix -o --post-file --header -U -T -t -e"
    parsed = ParsedArguments(call.arguments, valued)
    yield FileUse("read", parsed.value("--post-file"))
    if parsed.has("-O --output-document"):
        yield FileUse("write", parsed.value("-O --output-document"))
    elif not parsed.has("--spider"):
        folder = parsed.value("-P --directory-prefix")
        for url in parsed.operands:
            if "://" in url:
                yield FileUse("write", os.path.join(folder, _remote_name(url)))


def _remote_name(url: str) -> str:
    path = url.partition("://")[2].partition("?")[0].partition("/")[2]
    return path.rpartition("/")[2] or UNKNOWN
