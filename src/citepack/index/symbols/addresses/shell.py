"""Shell. Functions and variables are global to the scripts that are read into one process."""

import re
from functools import cached_property

from citepack.index.symbols.addresses.reader import Reader
from citepack.index.symbols.model import MENTION, Node, ReferenceKind, Verdict
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.target import Outcome
from citepack.index.symbols.words import Occurrence

_MAKES_LOCAL = re.compile(r"(?:local|declare|typeset)\b(?! +-\w*[gpfF])")
_TAKE_VARIABLES = ("read", "printf", "mapfile", "readarray", "getopts", "let")


class Names(Reader):
    words = re.compile(r"\w(?:[\w:-]*\w)?")

    def means(self, found: Occurrence, word: str, target: Node) -> Outcome:
        node = self.token(found, word)
        if node.type not in ("word", "variable_name"):
            return "ruled out" if node.text == word and not node.is_text else MENTION
        if node.text != target.symbol:
            return MENTION if re.search("[/=]", node.text) else "ruled out"
        is_variable = node.type == "variable_name"
        around = node.parent.type if node.parent else ""
        if target.kind != "function" and is_variable:
            if around == "variable_assignment" and self.defines(found, target):
                return "definition"
            return "ruled out" if _is_local(node) else self._reaching("value", target)
        if is_variable:  # as the grammar has it, even after `export -f`
            is_function = any(one.text == "-f" for one in node.select("../:word"))
            return self._reaching("value", target) if is_function else "ruled out"
        if target.kind == "constant":
            is_named = node.text_of("../name") in _TAKE_VARIABLES or around.endswith("_expression")
            return Verdict("value", "by name") if is_named else MENTION
        if around == "function_definition":
            return (
                "definition" if self.defines(found, target) else self._reaching("override", target)
            )
        if around == "command_name":
            return self._reaching("call", target)
        return Verdict("value", "it is an argument, which the command may run")

    def _reaching(self, kind: ReferenceKind, target: Node) -> Outcome:
        """Whether this script's name is the target, or one of its own or of another script."""
        homes = {
            one.path for one in self.sources.named(None, target.name) if one.symbol == target.symbol
        }
        homes = {path for path in homes if self.files.family(path) == "sh"} | {target.path}
        if target.path == self.path or (target.path in self._sourced and self.path not in homes):
            return Verdict(kind)
        if len(homes) == 1 and re.search(r"\w[_:]", target.symbol):  # no program has such a name
            return Verdict(kind)
        is_joined = target.path in self._sourced or self.path in self._read_by(target.path)
        is_exported = kind == "value" and target.symbol.isupper()
        if self.path in homes and not (is_joined or is_exported):
            return "ruled out"
        return Verdict(kind, "no `source` surely leads to it")

    @cached_property
    def _sourced(self) -> set[str]:
        return self._read_by(self.path)

    def _read_by(self, path: str) -> set[str]:
        """The scripts that one reads in, directly or not."""
        found, pending = set[str](), [path]
        while pending:
            edges = self.sources.imports(pending.pop()).edges
            pending += (new := {edge.target for edge in edges} - found)
            found |= new
        return found


def _is_local(name: Syntax) -> bool:
    """Whether the function around a variable has made it its own by then."""
    function = next((one for one in name.ancestors() if one.type == "function_definition"), None)
    for other in function.find(name.text) if function else ():
        is_assigned = other.first("../name") is other
        command = other.first("../.." if is_assigned else "..")
        if command and command.type == "declaration_command" and _MAKES_LOCAL.match(command.text):
            return other is name or command.end <= name.start
    return False
