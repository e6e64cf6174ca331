"""Finds the command that `env`, `sudo`, `uv run`, `python -m`, `xargs` or a shell would run."""

from typing import NamedTuple

from citepack.hook.shell.model import UNKNOWN, Invocation, program_name
from citepack.hook.shell.options import ParsedArguments
from citepack.hook.shell.patterns import MAX_MATCHES


class Wrapper(NamedTuple):
    valued: str = ""
    """The options that take a value."""
    chdir: str = ""
    """The options that name the folder to run in."""
    subcommands: tuple[str, ...] = ()
    """Its subcommands that run something, if it has subcommands."""
    skipped: int = 0
    """How many operands come before the command."""


_UV = Wrapper(
    "--from --with -w --with-editable --with-requirements -p --python --project --package --extra "
    "--group --only-group --no-group --env-file --index --index-url --default-index --config-file "
    "--cache-dir --color",
    "--directory",
)
_WRAPPERS = {
    **dict.fromkeys("nohup setsid builtin command busybox unbuffer chronic".split(), Wrapper()),
    **dict.fromkeys("pipenv hatch rye pdm".split(), Wrapper("-e -p", subcommands=("run",))),
    **dict.fromkeys(
        "conda mamba micromamba pixi".split(),
        Wrapper("-n --name -p --prefix -e --environment", "--cwd", ("run",)),
    ),
    **dict.fromkeys("npx bunx".split(), Wrapper("-p --package")),
    **dict.fromkeys("npm pnpm yarn bundle".split(), Wrapper("", "-C --dir", ("exec", "dlx"))),
    "env": Wrapper("-u --unset -S", "-C --chdir"),
    "sudo": Wrapper("-u --user -g --group -p --prompt -C -h -r -t -T -U", "-D --chdir"),
    "doas": Wrapper("-u -C"),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f --format -o --output"),
    "timeout": Wrapper("-s --signal -k --kill-after", skipped=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "flock": Wrapper("-w --timeout -E", skipped=1),
    "strace": Wrapper("-e -o -p -s"),
    "uv": _UV._replace(subcommands=("run", "tool")),
    "uvx": _UV,
    "pipx": Wrapper("--spec --python", subcommands=("run",)),
    "poetry": Wrapper("-P --project", "-C --directory", ("run",)),
}
_SHELLS = frozenset("sh bash zsh dash ksh ash fish".split())
_WINDOWS_SHELLS = frozenset("pwsh powershell cmd".split())
_XARGS_VALUED = "-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file"


def unwrap(call: Invocation) -> tuple[list[str], str] | None:
    """The command that a wrapper runs, perhaps after assignments, and the folder to run it in."""
    if call.program.rstrip("0123456789.") in ("python", "py", "pypy"):
        program = _python_program(call.arguments)
        return (program, "") if program else None
    wrapper = _WRAPPERS.get(call.program)
    if wrapper is None or (call.program == "command" and call.arguments[:1] in (["-v"], ["-V"])):
        return None
    valued = f"{wrapper.valued} {wrapper.chdir}"
    parsed = ParsedArguments(call.arguments, valued, in_order=True)
    folder = parsed.value(wrapper.chdir)
    if wrapper.subcommands:
        if not parsed.operands or parsed.operands[0] not in wrapper.subcommands:
            return [], ""
        start = 2 if parsed.operands[:2] == ["tool", "run"] else 1
        if parsed.operands[start - 1] == "tool":
            return [], ""
        parsed = ParsedArguments(parsed.operands[start:], valued, in_order=True)
    words = parsed.operands[wrapper.skipped :]
    if call.program == "env":
        words = [*parsed.value("-S").split(), *(words[1:] if words[:1] == ["-"] else words)]
    return words, parsed.value(wrapper.chdir, folder)


def _python_program(arguments: list[str]) -> list[str]:
    """Only citepack and modules are followed: what a script does can't be told."""
    for index, word in enumerate(arguments):
        rest = arguments[index + 1 :]
        if word == "-c":
            return ["citepack", *rest[1:]] if rest and "citepack" in rest[0] else []
        if word.startswith("-") and "m" in word and not word.startswith(("--", "-W", "-X")):
            module, *rest = [*filter(None, [word.partition("m")[2]]), *rest] or [""]
            return ["citepack" if module.startswith("citepack.") else module, *rest]
        if not word.startswith("-") and arguments[index - 1] not in ("-W", "-X"):
            is_ours = program_name(word.removesuffix("/__main__.py")) == "citepack"
            return ["citepack" if is_ours else "script.py", *rest]
    return []


def inner_script(call: Invocation) -> tuple[str, list[str]] | None:
    """The script that a shell is given as text, and its positional parameters."""
    if call.program in _WINDOWS_SHELLS:
        starts = ("-c", "-command", "/c", "/k")
        after = (at + 1 for at, word in enumerate(call.arguments) if word.lower() in starts)
        return from_windows(" ".join(call.arguments[next(after, 0) :]) or call.stdin), []
    if call.program == "watch":
        parsed = ParsedArguments(call.arguments, "-n --interval", in_order=True)
        return " ".join(parsed.operands), []
    if call.program in ("su", "script"):
        return ParsedArguments(call.arguments, "-c --command").value("-c --command"), []
    if call.program not in _SHELLS:
        return None
    words = [f"-{word[1:]}" if word.startswith("+") else word for word in call.arguments]
    parsed = ParsedArguments(words, "-o -O --rcfile --init-file", in_order=True)
    if parsed.has("-n"):  # it only checks the syntax
        return None
    if parsed.has("-c"):
        return "".join(parsed.operands[:1]), parsed.operands[2:]
    return (call.stdin, parsed.operands) if parsed.has("-s") or not parsed.operands else None


def from_windows(script: str) -> str:
    """Simple PowerShell and cmd read as bash does, but for their backslashes and backticks."""
    return script.replace("\\", "/").replace("`\n", " ").replace("`", "\\")


def xargs_commands(call: Invocation) -> list[list[str]]:
    parsed = ParsedArguments(call.arguments, _XARGS_VALUED, suffixed="-i", in_order=True)
    stdin = UNKNOWN if parsed.has("-a --arg-file") else call.stdin
    marker = parsed.value("-I -J") or ("{}" if parsed.has("-i --replace") else "")
    by_line = marker or parsed.has("-0 --null -d --delimiter")
    items = [*filter(None, stdin.split("\n" if by_line else None))][:MAX_MATCHES]
    if marker:
        return [[word.replace(marker, item) for word in parsed.operands] for item in items]
    if not parsed.operands or not items:
        return []
    if parsed.value("-n --max-args") == "1":
        return [[*parsed.operands, item] for item in items]
    return [[*parsed.operands, *items]]
