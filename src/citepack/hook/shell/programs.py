"""The table of common programs: which of their arguments they read, and which they write."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from citepack.hook.shell import copying, patches
from citepack.hook.shell.git import git
from citepack.hook.shell.model import UNKNOWN, FileUse, Globbed, Handler, Invocation, Kind
from citepack.hook.shell.options import ParsedArguments

MEASURING = frozenset("wc cksum md5sum sha1sum sha256sum sha512sum shasum".split())
"""These read a file, and show nothing of what it holds."""


class ProgramUsage(NamedTuple):
    """A program whose operands are all used in one way. Options are listed with spaces between."""

    operands: Kind | None
    valued: str = ""
    """Options whose value is no file."""
    reads: str = ""
    """Options whose value is a file that is read."""
    writes: str = ""
    script: str | None = None
    """The first operand is a pattern, script or mode, unless one of these options is given."""
    in_place: str = ""
    """Options that make it write its operands."""
    harmless: str = ""
    """Options with which it touches no file."""
    suffixed: str = ""
    searches: bool = False
    """Whether it reads the files in a folder that it is given."""
    includes: str = ""
    """Options that narrow such a search to files of one name."""

    def __call__(self, call: Invocation) -> Iterator[FileUse]:
        valued = f"{self.valued} {self.reads} {self.writes}"
        parsed = ParsedArguments(call.arguments, valued, suffixed=self.suffixed)
        if parsed.has(f"--help --version {self.harmless}"):
            return
        yield from (FileUse("read", path) for path in parsed.values(self.reads))
        yield from (FileUse("write", path) for path in parsed.values(self.writes))
        kind = "write" if parsed.has(self.in_place) else self.operands
        has_script = self.script is not None and not parsed.has(self.script)
        # An unknown word may be options, and then the pattern is a later operand.
        may_be_script = has_script and parsed.operands[:1] == [UNKNOWN]
        paths = parsed.operands[1 if has_script else 0 :]
        for path in paths:
            is_folder = kind == "read" and call.is_folder(call.resolve(path))
            if kind and (self.searches or not is_folder):
                yield FileUse(kind, path, if_exists=may_be_script)
        for name in parsed.values(self.includes):
            if not name.startswith(("*", "!")):  # `*.py` is a broad search, and `.env*` is not
                for folder in paths or ["."]:
                    yield FileUse("read", os.path.join(folder, name.rstrip("*")), if_exists=True)


_CONTEXT = "-e --regexp -m --max-count -A -B -C --after-context --before-context --context"
GREP = ProgramUsage(
    "read",
    f"{_CONTEXT} -d -D --include --exclude --exclude-dir --exclude-from --label",
    reads="-f --file",
    script="-e --regexp -f --file",
    searches=True,
    includes="--include -g --glob",
)
RIPGREP = GREP._replace(
    valued=f"{_CONTEXT} -g --glob --iglob -t --type -T --type-not --type-add -r --replace -j -M "
    "-E --encoding -d --max-depth --max-filesize --color --colors --sort --sortr --ignore-file",
    harmless="--files",
)
_SED = ProgramUsage(
    "read",
    "-e --expression -l",
    reads="-f --file",
    script="-e --expression -f --file",
    in_place="-i -I --in-place",
    suffixed="-i -I",
)
_AWK = ProgramUsage(
    "read", "-v -F -e -i --assign --field-separator", "-f --file", script="-f --file -e"
)
_JQ = ProgramUsage("read", "--indent -L", script="-f --from-file")
_YQ = ProgramUsage(
    "read", "-o -p -I --output-format --input-format", script="", in_place="-i --inplace"
)
_OWNER = ProgramUsage("write", script="--reference")
_POWERSHELL_VALUED = ("-value", "-encoding", "-itemtype", "-erroraction", "-tail", "-totalcount")


def _sed(call: Invocation) -> Iterator[FileUse]:
    """BSD's `-i` takes its suffix as an argument of its own."""
    words = list(call.arguments)
    if "-i" in words[:-1]:
        after = words.index("-i") + 1
        if words[after] == "" or (words[after][0] == "." and words[after][1:].isalpha()):
            del words[after]
    return _SED(call._replace(arguments=words))


def _awk(call: Invocation) -> Iterator[FileUse]:
    is_in_place = "inplace" in call.arguments or "-iinplace" in call.arguments
    for use in _AWK(call):
        if "=" not in use.path:  # an assignment
            yield use._replace(kind="write") if is_in_place else use


def _perl(call: Invocation) -> Iterator[FileUse]:
    """Also `ruby`. The operands are known to be files only in a loop over their lines."""
    parsed = ParsedArguments(
        call.arguments, "-e -E -I -r", suffixed="-i -M -m -F -C -x", in_order=True
    )
    if parsed.has("-i -n -p"):
        for path in parsed.operands[0 if parsed.has("-e -E") else 1 :]:
            yield FileUse("write" if parsed.has("-i") else "read", path)


def _jq(call: Invocation) -> Iterator[FileUse]:
    words: list[str] = []
    remaining = iter(call.arguments)
    for word in remaining:
        if word in ("--args", "--jsonargs"):
            break
        if word in ("--arg", "--argjson", "--slurpfile", "--rawfile"):
            _, value = next(remaining, ""), next(remaining, "")
            if word.endswith("file"):
                yield FileUse("read", value)
        else:
            words.append(word)
    yield from _JQ(call._replace(arguments=words))


def _yq(call: Invocation) -> Iterator[FileUse]:
    words = [word for word in call.arguments if word not in ("e", "eval", "ea", "eval-all")]
    return _YQ(call._replace(arguments=words))


def _rm(call: Invocation) -> Iterator[FileUse]:
    parsed = ParsedArguments(call.arguments)
    is_recursive = parsed.has("-r -R --recursive")
    for path in parsed.operands:
        target = call.resolve(path)
        if is_recursive or not call.is_folder(target) or os.path.islink(target):
            yield FileUse("replace", path, if_exists=is_recursive or parsed.has("-f --force"))


def _chmod(call: Invocation) -> Iterator[FileUse]:
    """Also `chown` and `chgrp`. A mode such as `-x` looks like an option."""
    words = ["a" + word if word[:2] in ("-x", "-w", "-r") else word for word in call.arguments]
    is_recursive = ParsedArguments(words).has("-R --recursive")
    for use in _OWNER(call._replace(arguments=words)):
        if not call.is_folder(call.resolve(use.path)):
            yield use
        elif is_recursive:
            yield use._replace(kind="replace")


def _mkdir(call: Invocation) -> Iterator[FileUse]:
    for path in ParsedArguments(call.arguments, "-m --mode").operands:
        if not call.is_folder(call.resolve(path)):
            yield FileUse("fill", path)


def _input_and_output(valued: str) -> Handler:
    def uses(call: Invocation) -> Iterator[FileUse]:
        for index, path in enumerate(ParsedArguments(call.arguments, valued).operands[:2]):
            yield FileUse("write" if index else "read", path)

    return uses


def _one_liner(call: Invocation) -> Iterator[FileUse]:
    """No guard sees a read, so a file that inline code opens by its name counts as read."""
    opening = r"""(?:\bopen|readFileSync)\(['"]([^'"\n]{1,200})['"]"""
    for code in ParsedArguments(call.arguments, "-c -e -p", in_order=True).values("-c -e -p"):
        for path in re.findall(opening, code):
            yield FileUse("read", path, if_exists=True)


def _source(call: Invocation) -> Iterator[FileUse]:
    return (FileUse("read", path) for path in call.arguments[:1])


def _formatter(usage: ProgramUsage, subcommand: str = "") -> Handler:
    """A formatter may leave every file in a folder alone, so only named files count."""

    def uses(call: Invocation) -> Iterator[FileUse]:
        if not subcommand or call.arguments[:1] == [subcommand]:
            for use in usage(call):
                if not isinstance(use.path, Globbed) and os.path.isfile(call.resolve(use.path)):
                    yield use

    return uses


def _cmdlet(kind: Kind) -> Handler:
    """A PowerShell command whose first operand is its path."""

    def uses(call: Invocation) -> Iterator[FileUse]:
        for before, word in zip(["", *call.arguments], call.arguments, strict=False):
            if not word.startswith("-") and before.lower() not in _POWERSHELL_VALUED:
                yield FileUse(kind, word, if_exists=kind == "replace")
                return

    return uses


_CHECKING = "--check --check-only --diff"
_CONFIGURED = "--config --exclude --extend-exclude --ignore-path --stdin-filename --settings-path"
_TABLE: dict[str, ProgramUsage | Handler] = {
    "cat tac rev bat batcat less more zcat nl strings od hexdump comm type": ProgramUsage("read"),
    "head tail": ProgramUsage("read", "-n --lines -c --bytes -s --pid"),
    "cut paste column fold fmt expand pr join": ProgramUsage(
        "read", "-d -f -w --delimiter --fields"
    ),
    "diff sdiff colordiff cmp": ProgramUsage(
        "read", "-x --exclude -X -I -U -C -L --label", searches=True
    ),
    "sort shuf": ProgramUsage("read", "-k -t -T -S --key", writes="-o --output"),
    "base64 base32": ProgramUsage("read", "-w", writes="-o"),
    "iconv": ProgramUsage("read", "-f -t", writes="-o --output"),
    "openssl": ProgramUsage(None, reads="-in", writes="-out -keyout"),
    "vi vim nvim view nano emacs": ProgramUsage("read", "-c -u -S --cmd"),
    "ed ex": ProgramUsage("write", "-c -p"),
    "python python3 node": _one_liner,
    "uniq": _input_and_output("-f -s -w"),
    "xxd": _input_and_output("-l -s -c -g -o -len -cols"),
    "source .": _source,
    "grep egrep fgrep zgrep ggrep": GREP,
    "rg": RIPGREP,
    "ag ack": ProgramUsage(
        "read", "-A -B -m -G -g --ignore --ignore-dir", script="-g", searches=True
    ),
    "sed gsed": _sed,
    "awk gawk mawk nawk": _awk,
    "perl ruby": _perl,
    "jq": _jq,
    "yq": _yq,
    "tee sponge dos2unix unix2dos": ProgramUsage("write", harmless="--info"),
    "touch": ProgramUsage("write", "-d --date -r --reference -t"),
    "truncate shred": ProgramUsage("write", "-s --size -r --reference -n"),
    "rm": _rm,
    "unlink trash rimraf": ProgramUsage("replace"),
    "mkdir": _mkdir,
    "chmod chown chgrp": _chmod,
    "cc gcc g++ clang clang++ pandoc": ProgramUsage(None, writes="-o --output"),
    "black isort rustfmt": _formatter(
        ProgramUsage("write", _CONFIGURED, harmless=f"{_CHECKING} -c")
    ),
    "ruff": _formatter(ProgramUsage("write", _CONFIGURED, harmless=_CHECKING), "format"),
    "prettier gofmt goimports": _formatter(ProgramUsage(None, _CONFIGURED, in_place="-w --write")),
    "cp copy copy-item": copying.cp,
    "mv move move-item": copying.mv,
    "ln": copying.ln,
    "install": copying.install,
    "rsync scp": copying.rsync,
    "dd": copying.dd,
    "tar": copying.tar,
    "zip": copying.zip_,
    "unzip": copying.unzip,
    "gzip gunzip bzip2 xz": copying.gzip,
    "curl": copying.curl,
    "wget": copying.wget,
    "git": git,
    "patch": patches.patch,
    "apply_patch applypatch": patches.apply_patch,
    "get-content gc": _cmdlet("read"),
    "select-string findstr": ProgramUsage("read", script=""),
    "set-content add-content clear-content out-file": _cmdlet("write"),
    "remove-item del": _cmdlet("replace"),
}
PROGRAMS = {name: uses for names, uses in _TABLE.items() for name in names.split()}


def file_uses(call: Invocation) -> Iterator[FileUse]:
    """Nothing for a program that isn't in the table."""
    return PROGRAMS[call.program](call) if call.program in PROGRAMS else iter(())
