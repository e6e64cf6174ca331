"""Judging code that no table describes, from the index's definitions and imports alone."""

from collections.abc import Sequence

from citepack.index.symbols.model import TYPE_KINDS, Node, ReferenceKind, Verdict
from citepack.index.symbols.sources import Sources
from citepack.index.symbols.target import Outcome
from citepack.index.symbols.words import Occurrence, is_called, receiver_before


class Fallback:
    """One file's occurrences of one word, taken in order."""

    def __init__(self, sources: Sources, path: str, word: str, targets: Sequence[Node]) -> None:
        self._text = sources.text(path)
        self._word = word
        self._targets = targets
        self._namesakes = [node for node in sources.nodes(path) if node.name == word]
        self._unmet = {node.line: node for node in self._namesakes}
        self._import_lines = {one.line for one in sources.written_imports(path)}
        homes = {node.path: node.symbol for node in targets}
        self._is_imported = any(
            (local or original) == word and homes.get(edge.target) == original
            for edge in sources.imports(path).edges
            if edge.confidence == "resolved"
            for original, local in edge.names
        )

    def judge(self, found: Occurrence) -> Outcome:
        if defined := self._unmet.pop(found.line, None):
            if defined in self._targets:
                return "definition"
            may_override = defined.owner and any(node.owner for node in self._targets)
            return Verdict("override", "by name") if may_override else "ruled out"
        kind: ReferenceKind = "value"
        if found.line in self._import_lines:
            kind = "import"
        elif is_called(self._text, found.offset + len(self._word)):
            kind = "call"
        elif all(node.kind in TYPE_KINDS for node in self._targets):
            kind = "type"
        is_bare = kind == "import" or receiver_before(self._text, found.offset) is None
        is_own = bool(self._namesakes) and all(
            node in self._targets and not node.owner for node in self._namesakes
        )
        is_sure = is_bare and kind != "value" and (is_own or self._is_imported)
        return Verdict(kind, "" if is_sure else "by name")
