"""Walks a script as a shell would, keeping track of the folder and the variables."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from citepack.hook.shell import builtins, syntax, wrappers
from citepack.hook.shell.expansion import Expander
from citepack.hook.shell.model import UNKNOWN, FileUse, Globbed, Invocation, program_name
from citepack.hook.shell.output import output_of
from citepack.hook.shell.parser import parse
from citepack.hook.shell.patches import read_small_file
from citepack.hook.shell.programs import MEASURING, file_uses

# The agent's shell has an environment of its own, so only these are taken from ours.
_INHERITED = ("USER", "TMPDIR", "XDG_CONFIG_HOME", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_DECLARING = frozenset("export local declare typeset readonly".split())
_MAX_REPEATS = 2000
_MAX_CALL_DEPTH = 12


class Tracer:
    """Collects every program that a script may run, and every file that it may use."""

    def __init__(self, folder: str, is_private: Callable[[str], bool]) -> None:
        self.uses: list[FileUse] = []
        self.calls: list[tuple[Invocation, str | None]] = []
        """Each with the role that the script set in `CITEPACK_ROLE`, if any."""
        variables = {name: [os.environ[name]] for name in _INHERITED if name in os.environ}
        variables |= {"HOME": [os.path.expanduser("~")], "PWD": [folder]}
        self._words = Expander(variables, self._output_of)
        self._is_private = is_private
        self._functions: dict[str, syntax.Node] = {}
        self._made_folders: set[str] = set()
        self._loop_variables: set[str] = set()
        self._repeats_left = _MAX_REPEATS
        self._depth = 0
        self._is_captured = False
        self._is_piped = False

    def trace(self, command: str | list[str]) -> None:
        if isinstance(command, str):
            self._visit(parse(command), UNKNOWN)
        else:
            self._run(command, UNKNOWN)

    def _visit(self, node: syntax.Node, stdin: str) -> str:
        """Trace a node, and return what it prints."""
        match node:
            case syntax.Command(words):
                return self._command(words, stdin)
            case syntax.Redirected():
                return self._redirected(node, stdin)
            case syntax.Sequence(steps):
                return "".join([self._visit(step, stdin) for step in steps])
            case syntax.Pipeline([*first_stages, last]):
                was_piped = self._is_piped
                for stage in first_stages:
                    stdin, self._is_piped = self._output_of(stage, stdin), True
                output = self._visit(syntax.Subshell(last), stdin)
                self._is_piped = was_piped
                return output
            case syntax.Subshell(body):
                with self._subshell():
                    return self._visit(body, stdin)
            case syntax.Conditional(body):
                self._conditional(body, stdin)
            case syntax.ForLoop():
                self._loop(node, stdin)
            case syntax.Function(name, body):
                self._functions[name] = body
        return UNKNOWN

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        outer = self._words.variables
        self._words.variables = dict(outer)
        yield
        self._words.variables = outer

    def _output_of(self, node: syntax.Node, stdin: str = UNKNOWN) -> str:
        was_captured, self._is_captured = self._is_captured, True
        output = self._visit(syntax.Subshell(node), stdin)
        self._is_captured = was_captured
        return output

    def _conditional(self, body: syntax.Node, stdin: str) -> None:
        """Whatever the body changes is unknown afterwards, since it may not have run."""
        with self._subshell():
            self._visit(body, stdin)
            after = self._words.variables
        before = self._words.variables
        before |= {name: [UNKNOWN] for name in after if after[name] != before.get(name)}

    def _loop(self, loop: syntax.ForLoop, stdin: str) -> None:
        self._loop_variables.add(loop.variable)
        for index, value in enumerate(self._words.arguments(loop.values)):
            if index and not self._may_repeat():
                break
            self._words.variables[loop.variable] = [value]
            # A pattern that matched nothing names no file.
            if "*" not in value:
                self._visit(loop.body, stdin)

    def _may_repeat(self) -> bool:
        self._repeats_left -= 1
        return self._repeats_left >= 0

    def _redirected(self, node: syntax.Redirected, stdin: str) -> str:
        is_diverted = False
        for operator, target in node.redirects:
            if operator.startswith("<<"):
                stdin = self._words.text(target)
                continue
            call = self._invocation([""], stdin)
            for path in self._words.arguments([target])[:1]:
                if operator.endswith("&") and (path.rstrip("-").isdigit() or path == "-"):
                    continue  # a descriptor
                if ">" in operator:
                    is_diverted = True
                    self._record(call, FileUse("write", path))
                elif not _only_measures(node.body):
                    self._record(call, FileUse("read", path))
                    stdin = read_small_file(call, path) if _takes_list(node.body) else UNKNOWN
        output = self._visit(node.body, stdin)
        return UNKNOWN if is_diverted else output

    def _command(self, words: list[syntax.Word], stdin: str) -> str:
        outer = self._words.variables
        self._words.variables = dict(outer)
        assignments = len([*takewhile(self._words.assign, words)])
        if assignments == len(words):
            return ""
        # Assignments before a command are for that command, and not for its own arguments.
        assigned, self._words.variables = self._words.variables, outer
        if _first_word(words[assignments:]) in _DECLARING:
            self._words.arguments([word for word in words[1:] if not self._words.assign(word)])
            return ""
        changes = {name: value for name, value in assigned.items() if value != outer.get(name)}
        arguments = self._words.arguments(words[assignments:])
        outer |= changes
        output = self._run(arguments, stdin)
        for name in changes:
            self._words.variables.pop(name, None)
        return output

    def _invocation(self, words: list[str], stdin: str) -> Invocation:
        folder = self._words.variable("PWD")
        program = program_name(words[0])
        return Invocation(program, words[1:], folder, stdin, self._is_folder, self._is_piped)

    def _is_folder(self, path: str) -> bool:
        return os.path.isdir(path) or os.path.normpath(path) in self._made_folders

    def _run(self, words: list[str], stdin: str) -> str:
        if not words or self._depth >= _MAX_CALL_DEPTH:
            return UNKNOWN
        self._depth += 1
        call = self._invocation(words, stdin)
        if call.program in self._functions:
            self._call_function(call)
            output = UNKNOWN
        else:
            output = "" if self._builtin(call) else self._program(call)
        self._depth -= 1
        return output

    def _call_function(self, call: Invocation) -> None:
        body = self._functions.pop(call.program)  # so that it can't call itself
        outer = self._words.variables.get("@", [UNKNOWN])
        self._words.variables["@"] = call.arguments
        if self._may_repeat():
            self._visit(body, call.stdin)
        self._words.variables["@"] = outer
        self._functions[call.program] = body

    def _builtin(self, call: Invocation) -> bool:
        """Follow a command that runs in the shell itself, and say whether this is one."""
        if call.program in ("eval", "trap"):
            script = " ".join(call.arguments[: 1 if call.program == "trap" else None])
            if self._may_repeat():
                self._visit(parse(script), call.stdin)
        elif call.program == "alias":
            for name, _, value in (word.partition("=") for word in call.arguments):
                self._functions[name] = parse(f'{value} "$@"')
        elif call.program in ("command", "builtin", "time") and call.arguments[:1] == ["cd"]:
            self._run(call.arguments, call.stdin)
        else:
            self._loop_variables.update(call.arguments if call.program == "read" else ())
            return builtins.run_builtin(call, self._words.variables)
        return True

    def _program(self, call: Invocation) -> str:
        if builtins.is_filter(call):  # which values get past it can't be told
            variables = self._words.variables
            tested = [name for name in self._loop_variables if variables.get(name)]
            variables |= {
                name: [UNKNOWN] for name in tested if variables[name][0] in call.arguments
            }
        if wrapped := wrappers.unwrap(call):
            return self._wrapped(call, *wrapped)
        if inner := wrappers.inner_script(call):
            with self._subshell():
                script, self._words.variables["@"] = inner
                return self._visit(parse(script), UNKNOWN) if self._may_repeat() else UNKNOWN
        if call.program == "xargs":
            self._run_each(wrappers.xargs_commands(call))
        elif call.program == "find":
            return self._find(call)
        elif call.program == "citepack" and "--" in call.arguments and "run" in call.arguments:
            self._run_each([call.arguments[call.arguments.index("--") + 1 :]])
        role = self._words.variables.get("CITEPACK_ROLE")
        self.calls.append((call, role[0] if role else None))
        for use in file_uses(call):
            self._record(call, use)
        return output_of(call) if self._is_captured else UNKNOWN

    def _wrapped(self, call: Invocation, words: list[str], folder: str) -> str:
        with self._subshell():
            if folder:
                builtins.enter(call, folder, self._words.variables)
            assignments = [*takewhile(_is_assignment, words)]
            for name, _, value in (word.partition("=") for word in assignments):
                self._words.variables[name] = [value]
            return self._run(words[len(assignments) :], call.stdin)

    def _run_each(self, commands: list[list[str]]) -> None:
        for index, words in enumerate(commands):
            if not index or self._may_repeat():
                with self._subshell():
                    self._run(words, UNKNOWN)

    def _find(self, call: Invocation) -> str:
        from citepack.hook.shell.find import Find  # most commands don't need it

        search = Find(call)
        if not (search.actions or self._is_captured) or not self._may_repeat():
            return UNKNOWN
        paths = search.found(self._is_private)
        for action in search.actions:
            self._run_each([[word.replace("{}", path) for word in action] for path in paths])
        return UNKNOWN if search.actions else "\n".join(paths)

    def _record(self, call: Invocation, use: FileUse) -> None:
        if use.path in ("", "-"):
            return
        path = call.resolve(use.path)
        if_exists = use.if_exists or isinstance(use.path, Globbed)
        self.uses.append(use._replace(path=path, if_exists=if_exists))
        if use.kind in ("fill", "copy"):
            folder = os.path.normpath(path)
            while folder not in self._made_folders:
                self._made_folders.add(folder)
                folder = os.path.dirname(folder)


def _is_assignment(word: str) -> bool:
    name, equals, value = word.partition("=")
    return bool(equals) and name.isidentifier() and not value.startswith("=")  # not `name==1.0`


def _first_word(words: list[syntax.Word]) -> str:
    part = words[0][0] if words else None
    return part.value if isinstance(part, syntax.Text) and len(words[0]) == 1 else ""


def _only_measures(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Command) and _first_word(node.words) in MEASURING


def _takes_list(node: syntax.Node) -> bool:
    """Whether the command's input names the files to change."""
    return isinstance(node, syntax.Command) and _first_word(node.words) in ("patch", "git", "xargs")
