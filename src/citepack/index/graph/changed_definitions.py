"""Compares two versions of a file: which definitions differ, and whether anything else does."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from citepack.index.graph.imports.tree import name_of
from citepack.index.languages import parsing
from citepack.index.languages.outline import Definition, Import, Outline
from citepack.index.languages.registry import language_of
from citepack.repo.redaction import redact

_CALLABLE = ("function", "method")
_IMPORT_STATEMENT = re.compile(r"\s*(?:import|from|export|(?:pub\S* )?use|using|alias)\b")
_GO_GROUP = re.compile(r"(?:import|const|var|type) \($|\)$")
_DIRECTIVE = re.compile(
    r"#!|# ?frozen_string_literal|//go:|// ?\+build|/// ?<reference|.*@jsx"
    r"|[/* ]+@[A-Z]"  # an annotation in PHP
)
_NUMBERED_BY_POSITION = re.compile(r"\biota\b|\bauto\(\)|\A[^=#]*\Z")

_Binding = tuple[str, str, str, bool]
"""An import's local name, its module, its name there, and whether it is indented."""


class DefinitionChange(Struct, frozen=True):
    symbol: str
    old: Definition | None
    new: Definition | None

    @property
    def change(self) -> Literal["added", "removed", "changed"]:
        return "changed" if self.old and self.new else "added" if self.new else "removed"


class ChangedFile(Struct, frozen=True):
    path: str
    whole: bool = True
    """Code outside the definitions changed, or what changed is unknown. All of it counts."""
    definitions: tuple[DefinitionChange, ...] = ()
    rebound: tuple[str, ...] = ()
    """Names that the file imports from elsewhere than before, or no longer imports or exports."""
    new_lines: tuple[int, ...] = ()
    """The lines of changed definitions that their old versions lack, such as a field's."""


def compare_versions(path: str, old_text: str | None, new_text: str | None) -> ChangedFile:
    """Compare a file's unredacted texts. None stands for a version that doesn't exist.

    A definition changed if its own lines did, comments and its members' lines aside, or if it
    uses a name whose import changed.
    """
    language = language_of(path)
    if not (language and language.grammar):
        return ChangedFile(path)
    try:
        old, new = _Version(path, old_text or ""), _Version(path, new_text or "")
    except parsing.ParseLimitError:
        return ChangedFile(path)

    bindings = old.bindings ^ new.bindings
    rebound = {local for local, *_ in bindings}
    changes = list(_differing(old, new, rebound))
    new_lines = [
        number
        for one in changes
        if one.old and one.new
        for known in [set(old.own_lines[one.old].values())]
        for number, line in new.own_lines[one.new].items()
        if line not in known
    ]
    whole = (
        None in (old_text, new_text)
        or old.top_level != new.top_level
        or not rebound.isdisjoint(_words("\n".join(new.top_level)))
        or any((old if one in old.bindings else new).is_for_effect(one) for one in bindings)
    )
    rebound |= old.public_names - new.public_names
    return ChangedFile(path, whole, tuple(changes), tuple(sorted(rebound)), tuple(new_lines))


def _differing(old: "_Version", new: "_Version", rebound: set[str]) -> Iterator[DefinitionChange]:
    for symbol in dict.fromkeys([*new.by_symbol, *old.by_symbol]):
        unmatched, edited = list(old.by_symbol.get(symbol, [])), []
        for one in new.by_symbol.get(symbol, []):  # overloads share a symbol
            same = next((o for o in unmatched if old.content[o] == new.content[one]), None)
            if same is None:
                edited.append(one)
                continue
            unmatched.remove(same)
            if rebound and not rebound.isdisjoint(_words("\n".join(new.own_lines[one].values()))):
                yield DefinitionChange(symbol, same, one)
        for one in edited:
            yield DefinitionChange(symbol, unmatched.pop(0) if unmatched else None, one)
        yield from (DefinitionChange(symbol, one, None) for one in unmatched)


class _Version:
    """A file's lines, shared out among its definitions, its imports and its top level."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._written = text.split("\n")
        self._lines = self._code(text, docstrings=False)
        # The names must be the index's, which are redacted. A changed secret is still a change.
        outline = parsing.outline(path, redact(text, path))
        definitions = _without_local(outline.definitions)
        self.by_symbol: dict[str, list[Definition]] = {}
        for one in definitions:
            self.by_symbol.setdefault(one.name, []).append(one)
        self.own_lines = self._share_out(definitions)
        self.content = self._contents(definitions)
        listed = (self.content[one] for one in self.by_symbol.get("__all__", []))
        self.public_names = _words(" ".join(listed)) - {"__all__"}

        # A function's docstring may be its help or a test. A module's is rarely read.
        has_docstring = path.endswith(".py") and "__doc__" not in text
        code = self._code(text, docstrings=True) if has_docstring else self._lines
        self._word_counts = Counter(re.findall(r"[\w$]+", "\n".join(code)))
        self.bindings: set[_Binding] = set()
        self._exported: set[str] = set()
        taken = self._read_imports(outline, code).union(*self.own_lines.values())
        self.top_level = [
            line.rstrip()
            for number, line in enumerate(code, 1)
            if line.strip() and number not in taken
            if not (path.endswith(".go") and _GO_GROUP.match(line))
        ]

    def is_for_effect(self, binding: _Binding) -> bool:
        """Whether an import is neither used nor passed on, and so is there for what it does."""
        local, module, original, _ = binding
        is_passed_on = local in self._exported or (
            name_of(self._path) == "__init__.py" and original and module.strip(".")
        )
        return not is_passed_on and self._word_counts[local] <= 0

    def _share_out(self, definitions: list[Definition]) -> dict[Definition, dict[int, str]]:
        """Give each line to the innermost definitions around it. Several may share a line."""
        own = {}
        for one in definitions:
            lines = enumerate(self._lines[one.start_line - 1 : one.end_line], one.start_line)
            own[one] = {n: line for n, line in lines if line or not self._written[n - 1]}
        containers = set()
        for one in definitions:
            for owner in self.by_symbol.get(one.name.rpartition(".")[0], []):
                if owner.signature_end < one.start_line <= owner.end_line:
                    containers.add(owner)
                    for number in range(one.start_line, one.end_line + 1):
                        own[owner].pop(number, None)
        for owner in containers:  # the space between members comes and goes with them
            own[owner] = {number: line for number, line in own[owner].items() if line.strip()}
        return own

    def _contents(self, definitions: list[Definition]) -> dict[Definition, str]:
        """Join each definition's lines. An enumeration's member also depends on its position."""
        contents, position = {}, 0
        for one in definitions:
            text = "\n".join(self.own_lines[one].values())
            head = self._lines[one.signature_start - 1].partition("//")[0]
            is_counted = one.kind == "constant" and _NUMBERED_BY_POSITION.search(head)
            position = position + 1 if is_counted else 0
            contents[one] = f"{text}\n{position}"
        return contents

    def _code(self, text: str, *, docstrings: bool) -> list[str]:
        """List the lines without their comments, except those that a tool obeys."""
        from citepack.index.languages.comments import blank_comments  # loads tree-sitter

        if 'import "C"' in text:
            return self._written
        blanked = blank_comments(self._path, text, docstrings=docstrings).split("\n")
        return [
            line if line == code or _DIRECTIVE.match(line.lstrip()) else code.rstrip()
            for line, code in zip(self._written, blanked, strict=True)
        ]

    def _read_imports(self, outline: Outline, code: list[str]) -> set[int]:
        """Record the names that imports bind, and return the lines that do nothing else."""
        is_go = self._path.endswith(".go")
        taken: set[int] = set()
        for one in outline.imports:
            names = [(original, local_name(one, original, alias)) for original, alias in one.names]
            line = code[one.line - 1]
            if not names or any(local in ("*", "_", ".") for _, local in names):
                continue
            is_indented = line[:1].isspace() and not is_go
            self.bindings |= {(local, one.module, name, is_indented) for name, local in names}
            self._exported |= {local for _, local in names if one.kind == "export"}
            numbers = _statement_lines(code, one.line)
            statement = " ".join(code[number - 1] for number in numbers)
            is_alone = ";" not in statement.rstrip("; \t")
            if is_alone and (is_go or _IMPORT_STATEMENT.match(line)) and one.line not in taken:
                taken.update(numbers)
                self._word_counts.subtract(re.findall(r"[\w$]+", statement))
        return taken


def local_name(wanted: Import, original: str, alias: str) -> str:
    """The name that an import binds: `a` for Python's `import a.b`, `b` for Go's `"a/b/v2"`."""
    if alias or original:
        return alias or original
    if "/" in wanted.module:
        return re.sub(r"/v\d+$", "", wanted.module).rpartition("/")[2]
    return wanted.module.partition(".")[0]


def _statement_lines(code: list[str], first: int) -> range:
    """The lines from `first` until the brackets are closed."""
    depth = 0
    for number, line in enumerate(code[first - 1 :], first):
        depth += sum(map(line.count, "({")) - sum(map(line.count, ")}"))
        if depth <= 0 and not line.endswith("\\"):
            return range(first, number + 1)
    return range(first, first + 1)


def _without_local(definitions: list[Definition]) -> list[Definition]:
    """Drop the functions inside functions, which an outline lists only in a long one."""
    functions = {one.name for one in definitions if one.kind in _CALLABLE and "(" not in one.name}
    return [
        one
        for one in definitions
        if not any(one.name[: dot.start()] in functions for dot in re.finditer(r"\.", one.name))
    ]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", text))
