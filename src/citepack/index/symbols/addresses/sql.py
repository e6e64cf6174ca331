"""SQL. A name means the same in every script, whatever its case."""

import re
from bisect import bisect
from functools import cached_property

from citepack.index.languages.sql import NAME, WORD, code_of, unquoted
from citepack.index.symbols.addresses.reader import Reader
from citepack.index.symbols.model import MENTION, Node, ReferenceKind, Verdict
from citepack.index.symbols.target import Outcome
from citepack.index.symbols.words import Occurrence

_LEAD = re.compile(
    r"(?i)\b(?:from|join|update|into|table|view|references|truncate|setof|function|procedure|call"
    r"|exec|execute|trigger|type|index|sequence|exists|only|like|returns)\s++\Z"
)
_QUALIFIER = re.compile(rf'({WORD})\.["`\[]?\Z')
_RELATION = re.compile(
    r"(?i)\b(?:from|join|update|into|table|references|on(?=\s++[\w.\"]++\s*+(?:\(|using\b)))\s++"
    rf"(?:only\s++|if\s++(?:not\s++)?exists\s++)?+({NAME})(?=(?:\s++(?:as\s++)?+(\w++))?)"
)
_CREATES = re.compile(r"(?i)\bcreate\b(?:(?!\b(?:as|on)\b)[^;(])*\Z")
_MAX_STATEMENT_CHARS = 20_000


class Names(Reader):
    def means(self, found: Occurrence, word: str, target: Node) -> Outcome:
        code, start, end = self._code, found.offset, found.offset + len(word)
        if code[start] == " ":
            return MENTION
        before = code[max(0, start - 200) : start]
        qualified = _QUALIFIER.search(before[-70:]) if before.rstrip('"`[').endswith(".") else None
        qualifier = unquoted(qualified[1]).lower() if qualified else ""
        before = before[: -len(qualified[0])] if qualified else before.rstrip('"`[')
        after = code[end : end + 40].lstrip('"`]')
        is_introduced = _LEAD.search(before[-60:]) is not None
        if target.kind in ("constant", "missing") and target.owner and not is_introduced:
            if self.defines(found, target) and not qualifier:
                return "definition"
            return self._as_column(start, qualifier, target)
        if qualifier and target.owner and qualifier != _last(target.owner):
            return "ruled out"
        if is_introduced and _CREATES.search(before):
            return "definition" if self.defines(found, target) else Verdict("override")
        kind: ReferenceKind = "value" if target.kind in ("function", "constant") else "type"
        if target.kind in ("function", "missing") and after.lstrip().startswith("("):
            return Verdict("call")
        if is_introduced or after.startswith(".") or (qualifier and target.owner):
            return Verdict(kind)
        if target.kind == "function":  # an aggregate names its functions after `=`
            return Verdict(kind, "by name") if before.rstrip().endswith("=") else "ruled out"
        is_column = qualifier in self._tables(start)
        return "ruled out" if is_column else Verdict(kind, "by name")

    def _as_column(self, offset: int, qualifier: str, target: Node) -> Outcome:
        tables = self._tables(offset)
        meant = {tables.get(qualifier, qualifier)} if qualifier else set(tables.values())
        owner = _last(target.owner)
        if meant == {owner}:
            return Verdict("value")
        owners = {_last(one.owner) for one in self.sources.named("sql", target.name)}
        is_anothers = owner not in meant and meant and meant <= owners
        return "ruled out" if is_anothers else Verdict("value", "its table is unknown")

    def _tables(self, offset: int) -> dict[str, str]:
        """The tables of the statement around an offset, by their names and aliases."""
        number = bisect(self._ends, offset)
        start = max(self._ends[number - 1], offset - _MAX_STATEMENT_CHARS)
        end = min(self._ends[number], offset + _MAX_STATEMENT_CHARS)
        relations = _RELATION.findall(self._code, start, end)
        return {
            key.lower(): _last(name)
            for name, alias in relations
            for key in (alias, _last(name))
            if key
        }

    @cached_property
    def _code(self) -> str:
        return code_of(self.sources.text(self.path))

    @cached_property
    def _ends(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(";", self._code)), len(self._code)]


def _last(name: str) -> str:
    return unquoted(name).rpartition(".")[2].lower()
