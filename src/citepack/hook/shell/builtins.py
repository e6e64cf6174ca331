"""Simulates the builtins that change the shell's own folder and variables."""

import os

from citepack.hook.shell.expansion import Variables
from citepack.hook.shell.model import UNKNOWN, Invocation
from citepack.hook.shell.options import ParsedArguments

_FOLDER_STACK = "DIRSTACK"


def run_builtin(call: Invocation, variables: Variables) -> bool:
    """Apply the command to `variables`, and say whether it is one of these."""
    match [call.program, *call.arguments]:
        case ["cd" | "pushd" | "popd" | "chdir" | "set-location", *_]:
            _change_folder(call, variables)
        case ["read", name] | ["read", "-r", name]:
            variables[name] = [call.stdin.partition("\n")[0].strip() or UNKNOWN]
        case ["read" | "unset" | "mapfile" | "getopts", *names] | ["printf", "-v", *names]:
            for name in names:
                variables.pop(name, None)
        case ["set", "--", *values]:
            variables["@"] = values
        case ["set" | "shift", *words]:
            if not words or words[0][:1] not in ("-", "+"):
                variables["@"] = [UNKNOWN]
        case _:
            return False
    return True


def enter(call: Invocation, folder: str, variables: Variables) -> None:
    """Make `folder` current. One that isn't there may be made by then, or `cd` may fail."""
    path = call.resolve(folder)
    is_known = UNKNOWN not in path and call.is_folder(os.path.normpath(path))
    variables["PWD"] = [os.path.normpath(path) if is_known else UNKNOWN]


def _change_folder(call: Invocation, variables: Variables) -> None:
    stack = variables.get(_FOLDER_STACK, [])
    operands = ParsedArguments(call.arguments).operands
    target = operands[0] if operands else UNKNOWN
    if call.program == "popd":
        target, variables[_FOLDER_STACK] = stack[-1] if stack else UNKNOWN, stack[:-1]
    elif call.program == "pushd":
        variables[_FOLDER_STACK] = [*stack, call.folder]
    elif operands in ([], ["-"]):
        target = " ".join(variables.get("OLDPWD" if operands else "HOME", [UNKNOWN]))
    variables["OLDPWD"] = [call.folder]
    enter(call, target, variables)


def is_filter(call: Invocation) -> bool:
    """Whether a loop may use this command to choose among its values. `:` is `case` or `[[`."""
    if call.program in ("grep", "rg"):
        return ParsedArguments(call.arguments).has("-q --quiet")
    is_comparison = not {"=", "==", "!=", "=~"}.isdisjoint(call.arguments)
    if call.program == ":":
        return is_comparison or len(call.arguments) == 1
    return call.program in ("[", "test") and is_comparison
