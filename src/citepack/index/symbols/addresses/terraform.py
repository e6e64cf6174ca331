"""Terraform. An address holds in its folder; a module's variables and outputs reach its callers."""

import re
from functools import cached_property
from posixpath import dirname

from citepack.index.languages.grammars.terraform import address, heading
from citepack.index.symbols.addresses.reader import Reader
from citepack.index.symbols.model import MENTION, Node, Verdict
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.target import Outcome
from citepack.index.symbols.words import Occurrence

_USE = Verdict("value")
_SPLATS = ("splat", "full_splat", "attr_splat")


class Names(Reader):
    words = re.compile(r"\w[\w-]*")

    def means(self, found: Occurrence, word: str, target: Node) -> Outcome:
        node = self.token(found, word)
        block = node.first("../..")
        if block and block.type == "block" and node.type == "template_literal":
            is_own = address(node.file.source, block.node) == target.symbol and node.text == word
            if is_own and self.defines(found, target):
                return "definition"
            return Verdict("override") if is_own and self._is_beside(target) else "ruled out"
        if node.type != "identifier" or node.parent is None:
            return MENTION
        if node.text != word:
            return "ruled out"
        if node.parent.type == "attribute":
            return self._as_argument(node.parent, found, target)
        return self._as_part(_address_to(node.parent), target)

    def _as_argument(self, attribute: Syntax, found: Occurrence, target: Node) -> Outcome:
        if target.owner == "local" and self.defines(found, target):
            return "definition"
        block = attribute.first("../..")
        if target.owner != "var" or block is None:
            return "ruled out"
        if block.type != "block":  # a `.tfvars` file may be given to any folder
            return _USE if self._is_beside(target) else Verdict("value", "by name")
        kind, *labels = heading(block.file.source, block.node)
        is_passed = kind == "module" and labels and labels[0] in self._calls_of(target)
        return _USE if is_passed else "ruled out"

    def _as_part(self, names: list[str], target: Node) -> Outcome:
        if target.owner == "provider":
            names = ["provider", *names]
        if target.owner != "output":
            is_target = ".".join(names) == target.symbol and self._is_beside(target)
            return _USE if is_target else "ruled out"
        if names[:1] == ["module"]:
            return _USE if len(names) == 3 and names[1] in self._calls_of(target) else "ruled out"
        if names[-2:-1] == ["outputs"]:
            return Verdict("value", "it is an output of some remote state")
        # A local or a loop's variable may hold a module. A resource's type has an underscore.
        may_be_module = names[1:] and names[0] not in ("var", "data") and "_" not in names[0]
        is_own = names[0:1] == ["local"] and len(names) == 2
        is_possible = may_be_module and not is_own and self._calls_of(target)
        return Verdict("value", f"`{names[0]}` may hold its module") if is_possible else "ruled out"

    def _is_beside(self, target: Node) -> bool:
        return dirname(self.path) == dirname(target.path)

    def _calls_of(self, target: Node) -> set[str]:
        """The names under which this folder calls the target's module."""
        if target.path not in self._calls:
            self._calls[target.path] = {
                label
                for path in self.sources.importers(target.path)
                if dirname(path) == dirname(self.path)
                for edge in self.sources.imports(path).edges
                if edge.target == target.path
                for _, label in edge.names
            }
        return self._calls[target.path]

    @cached_property
    def _calls(self) -> dict[str, set[str]]:
        return {}


def _address_to(last: Syntax) -> list[str]:
    """The names in `a.b[0].c` up to a part, after `?` if it starts with another expression."""
    names: list[str] = []
    part: Syntax | None = last
    while part and part.type in ("get_attr", "index", *_SPLATS):
        names += [part.text_of("0")] if part.type == "get_attr" else []
        part = part.first("<") or part.parent
    if part is last and last.type != "variable_expr":
        return []
    return [part.text if part and part.type == "variable_expr" else "?", *reversed(names)]
