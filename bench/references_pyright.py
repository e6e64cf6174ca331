"""Python's bindings: definitions from `ast`, and each occurrence's target from Pyright's server.

Pyright has no command that prints its bindings, so one server is asked to "go to definition" at
every whole-word occurrence of the drawn names and their import aliases. That includes strings,
where it knows quoted annotations and `__all__`.
"""

import ast
import io
import itertools
import json
import re
import subprocess
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from bench.references_bindings import Bindings, Definition, Occurrence

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Pyright:
    """A client of `pyright-langserver`."""

    def __init__(self, tree: Path, tools: Path) -> None:
        self.tree = tree
        self._ids = itertools.count()
        command = [tools / "node_modules/.bin/pyright-langserver", "--stdio"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        folders = [{"uri": tree.as_uri(), "name": tree.name}]
        self._ask("initialize", processId=None, workspaceFolders=folders, capabilities={})
        self._send(method="initialized", params={})
        self._send(method="workspace/didChangeConfiguration", params={"settings": {}})
        # The files are listed some time after the settings arrive.
        while not re.match(r"Found \d+ source", self._read().get("params", {}).get("message", "")):
            pass

    def declarations(self, path: str, line: int, before: str) -> list[tuple[str, int]]:
        """Where the name that follows the text `before` on that line is declared."""
        position = {"line": line - 1, "character": len(before.encode("utf-16-le")) // 2}
        document = {"uri": (self.tree / path).as_uri()}
        found = self._ask("textDocument/definition", textDocument=document, position=position)
        return [
            (
                url2pathname(urlparse(each["uri"]).path).removeprefix(f"{self.tree}/"),
                # A module's range is empty, and is no definition on its first line.
                each["range"]["start"]["line"] + (each["range"]["start"] != each["range"]["end"]),
            )
            for each in found or []
        ]

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _read(self) -> dict[str, Any]:
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def _ask(self, method: str, **params: Any) -> Any:
        self._send(id=next(self._ids), method=method, params=params)
        while "method" in (message := self._read()):
            pass
        return message["result"]


class Module:
    """A file's definitions. An id is `PATH:CLASS_LINE:NAME`, with 0 for the module's own."""

    def __init__(self, tree: Path, path: str) -> None:
        self.path = path
        self.text = (tree / path).read_text("utf-8")
        self.lines = self.text.split("\n")
        self.syntax = ast.parse(self.text)
        self.definitions: dict[str, Definition] = {}
        self.ids: dict[tuple[int, str], str] = {}
        """By the line and name of each statement that binds one."""
        self.declared: set[tuple[int, str]] = set()
        """Those of them that aren't a second assignment, which is a use."""
        self.classes: dict[int, ast.ClassDef] = {}
        self._visit(self.syntax, 0, None, local=False)

    def _visit(self, parent: ast.AST, owner: int, function: ast.AST | None, local: bool) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.ClassDef):
                self.classes[node.lineno] = node
                inside = local or bool(function)
                self._add(node, node.name, "type", node.lineno if function else owner, inside)
                self._visit(node, node.lineno, None, inside)
            elif isinstance(node, _FUNCTIONS):
                if not function:
                    self._add(node, node.name, "method" if owner else "function", owner, local)
                self._visit(node, owner, function or node, local)
            elif not isinstance(getattr(node, "ctx", None), ast.Store):
                if not isinstance(node, ast.expr):
                    self._visit(node, owner, function, local)
            elif isinstance(node, ast.Name) and not function:
                self._add(node, node.id, "field" if owner else "constant", owner, local)
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("self", "cls"):
                self._add(node, node.attr, "field", owner, local)
            else:
                self._visit(node, owner, function, local)

    def _add(self, node: ast.AST, name: str, kind: str, owner: int, local: bool) -> None:
        key = self.ids[node.lineno, name] = f"{self.path}:{owner}:{name}"
        if key not in self.definitions or isinstance(node, ast.stmt):
            self.declared.add((node.lineno, name))
        self.definitions.setdefault(key, Definition(key, self.path, node.lineno, name, kind, local))

    def prose(self) -> set[tuple[int, int]]:
        """The line and column of each character of a comment or string, `{fields}` aside."""
        places = set()
        for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
            if tokenize.tok_name[token.type] in ("COMMENT", "STRING", "FSTRING_MIDDLE"):
                text = token.string
                if re.match(r"(?i)r?fr?['\"]", text):  # one token before Python 3.12
                    text = re.sub(r"\{[^{}\n]*\}", lambda field: " " * len(field[0]), text)
                for row, part in enumerate(text.split("\n")):
                    left = 0 if row else token.start[1]
                    words = re.finditer(r"\w+", part)
                    places.update((token.start[0] + row, left + word.start()) for word in words)
        return places


class PythonTree:
    def __init__(self, tree: Path) -> None:
        self.tree = tree
        paths = sorted(file.relative_to(tree).as_posix() for file in tree.rglob("*.py"))
        self.own = [Module(tree, path) for path in paths]
        self._modules = {module.path: module for module in self.own}
        self.definitions = [each for module in self.own for each in module.definitions.values()]

    def bindings(self, names: set[str], tools: Path) -> Bindings:
        # It overrides the repository's own settings, which may leave the tests out.
        settings = self.tree / "pyrightconfig.json"
        settings.write_text(json.dumps({"extraPaths": ["src", str(tools / "python")]}))
        pyright = Pyright(self.tree, tools)
        with pyright.server:
            occurrences = list(self._occurrences(pyright, names))
            overrides = [
                (member.id, inherited)
                for member in self.definitions
                if member.name in names and member.kind in ("method", "field")
                for inherited in self._inherited(
                    pyright, member.path, int(member.id.split(":")[-2]), member.name
                )
            ]
            pyright.server.terminate()
        settings.unlink()
        return Bindings([each.path for each in self.own], self.definitions, occurrences, overrides)

    def _module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(self.tree, path)
        return self._modules[path]

    def _occurrences(self, pyright: Pyright, names: set[str]) -> Iterator[Occurrence]:
        meanings = {name: {name} for name in names}
        for node in (node for module in self.own for node in ast.walk(module.syntax)):
            if isinstance(node, ast.alias) and node.asname and node.name in names:
                meanings.setdefault(node.asname, {node.asname}).add(node.name)
        for module in self.own:
            prose = module.prose()
            for line, text in enumerate(module.lines, 1):
                for word in re.finditer(r"\w+", text):
                    if word[0] not in meanings:
                        continue
                    before = text[: word.start()]
                    declares = (line, word[0]) in module.declared
                    targets = {
                        self._module(path).ids.get((at, name), "elsewhere") if at else "elsewhere"
                        for path, at in pyright.declarations(module.path, line, before)
                        for name in meanings[word[0]]
                    }
                    if targets or (line, word.start()) not in prose:
                        yield Occurrence(module.path, line, word[0], sorted(targets), declares)

    def _inherited(
        self, pyright: Pyright, path: str, line: int, name: str, seen: tuple[object, ...] = ()
    ) -> Iterator[str]:
        """The members of that name in the bases of the class at a line."""
        module = self._module(path)
        if line not in module.classes or (path, line) in seen:
            return
        for base in module.classes[line].bases:
            base = base.value if isinstance(base, ast.Subscript) else base
            before = module.lines[base.end_lineno - 1].encode()[: base.end_col_offset - 1].decode()
            for home, at in pyright.declarations(path, base.end_lineno, before):
                if at and f"{home}:{at}:{name}" in self._module(home).definitions:
                    yield f"{home}:{at}:{name}"
                elif at:
                    yield from self._inherited(pyright, home, at, name, (*seen, (path, line)))
