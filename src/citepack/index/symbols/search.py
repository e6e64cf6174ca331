"""Who uses this? Every whole-word occurrence of a name and of its aliases, sorted out."""

import re
from collections import deque
from collections.abc import Callable, Iterator

from citepack.core.types import Omission
from citepack.index.import_edges import Confidence
from citepack.index.languages.registry import family_of
from citepack.index.symbols.addresses import reader_for
from citepack.index.symbols.fallback import Fallback
from citepack.index.symbols.files import searchable, table_of
from citepack.index.symbols.markup import tag_pattern
from citepack.index.symbols.model import MENTION, Reference, References, Verdict
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.sources import Sources
from citepack.index.symbols.syntax import ParsedFile, Syntax
from citepack.index.symbols.target import Outcome, Target
from citepack.index.symbols.words import Occurrence, PlainCode, occurrences, word_pattern

MAX_WORK = 8_000_000
"""For one name, in characters parsed: a few seconds."""
OCCURRENCE_WORK = 400
"""Resolving an occurrence takes about as long as parsing this many characters."""
OVER_THE_LIMIT = "the name is too common to examine every file"
_MAX_LINE_CHARS = 240
_EXPORTS = re.compile(r"export\s*(?:default\b|\{|=)|\bexports\b")


class Search:
    def __init__(
        self, target: Target, resolver: Resolver, wanted: Callable[[str], bool] | None
    ) -> None:
        self._target = target
        self._resolver = resolver
        self._files = resolver.files
        self._sources = resolver.files.sources
        self._wanted = wanted or (lambda _path: True)
        tables = [table_of(node.path) for node in target.nodes]
        self._ignore_case = any(table and table.ignores_case for table in tables) or (
            "sql" in target.families
        )
        self._waiting: deque[tuple[str, str]] = deque()
        self._seen: set[tuple[str, str]] = set()
        self._spread: set[tuple[str, str]] = set()
        self._work = 0
        self._references: list[Reference] = []
        self._ruled_out = 0
        self._unexamined: dict[str, str] = {}

    def run(self) -> References:
        target = self._target
        for word in dict.fromkeys([target.name, *(t.name.text for t in target.constructed_types)]):
            for path in self._nearest_first(word):
                self._add(path, word)
        for node in target.nodes if target.name == "default" else ():
            self._follow_importers(node.path, "default")
            self._follow_importers(node.path, "")
        while self._waiting:
            self._examine(*self._waiting.popleft())
        unexamined = [Omission(*item) for item in self._unexamined.items()]
        unexamined += self._sources.unindexed_holding(target.name)
        return References(
            sorted(self._references, key=lambda one: (one.path, one.line, one.column)),
            self._ruled_out,
            sorted((one for one in unexamined if self._wanted(one.path)), key=lambda one: one.path),
        )

    def _nearest_first(self, word: str) -> list[str]:
        """The files that may hold a word, in the order in which a limit should spare them."""
        sources, nodes = self._sources, self._target.nodes
        homes = {node.path for node in nodes}
        importers = {path for home in homes for path in sources.importers(home)}
        return sorted(
            sources.mentioning(searchable(word) if self._ignore_case else word),
            key=lambda path: (
                path not in homes,
                path not in importers,
                sources.is_test(path),
                -sum(map(str.__eq__, path.split("/"), nodes[0].path.split("/"))),
            ),
        )

    def _add(self, path: str, word: str) -> None:
        if (path, word) not in self._seen:
            self._seen.add((path, word))
            self._waiting.append((path, word))

    def _follow_importers(self, path: str, name: str) -> None:
        """Queue the files that may get a name from this one, under whatever they call it."""
        offers = [(path, name)]
        while offers:
            offer = offers.pop()
            if offer in self._spread:
                continue
            self._spread.add(offer)
            for importer, local, passes_on in self._imported_as(*offer):
                if local not in (self._target.name, "default", ""):
                    self._add(importer, local)
                if passes_on and (local != self._target.name or local == "default"):
                    offers.append((importer, local))

    def _imported_as(self, path: str, name: str) -> Iterator[tuple[str, str, bool]]:
        """Each importer's name for what a file offers, and whether others may get it from there."""
        home = table_of(path)
        if home and home.submodules and home.submodules(path, name):
            # Importing any module of a package binds the package's name too.
            yield from ((other, name, False) for other in self._package_users(path, name))
        for importer in self._sources.importers(path):
            table = table_of(importer)
            for edge in self._sources.imports(importer).edges:
                passes_on = edge.kind == "export" or bool(table and table.passes_on_imports)
                for original, local in edge.names if edge.target == path else ():
                    if original == name:
                        yield importer, name, False
                        yield importer, local or name, passes_on
                    elif original == "*" and name == "default":
                        continue
                    elif original in ("", "*"):
                        yield (
                            importer,
                            name,
                            edge.kind == "export" or (passes_on and bool(original)),
                        )

    def _package_users(self, path: str, name: str) -> Iterator[str]:
        folder = path.rpartition("/")[0]
        dotted = f"{folder.rpartition('/')[2]}.{name}"
        mentioning = self._sources.mentioning(dotted)
        return (other for other in mentioning if dotted in self._sources.text(other))

    def _examine(self, path: str, word: str) -> None:
        is_wanted = self._wanted(path)
        if not (is_wanted or self._may_rename(path, word)):
            return
        text = self._sources.text(path)
        table = table_of(path)
        is_markup = table is not None and table.has_markup
        pattern = tag_pattern(word) if is_markup else word_pattern(word, self._ignore_case)
        found = list(occurrences(text, pattern))
        if not found:
            return
        if family_of(path):
            if self._work > MAX_WORK:
                self._unexamined[path] = OVER_THE_LIMIT
                return
            self._work += len(text) + OCCURRENCE_WORK * len(found)
        is_alias = word != self._target.name
        lines = text.split("\n")
        for occurrence, outcome in zip(found, self._outcomes(path, word, found), strict=True):
            if not is_wanted or outcome == "definition":
                continue
            if isinstance(outcome, Verdict) and not (is_alias and outcome == MENTION):
                line = lines[occurrence.line - 1]
                self._references.append(reference(self._sources, path, occurrence, line, outcome))
            else:
                self._ruled_out += 1

    def _may_rename(self, path: str, word: str) -> bool:
        """Whether a file that isn't asked about may still give the target another name."""
        table = table_of(path)
        if table and table.exports and _EXPORTS.search(self._sources.text(path)):
            return True
        return any(
            original.endswith(word) and (local != word or word != self._target.name)
            for edge in self._sources.imports(path).edges
            for original, local in edge.names
        )

    def _outcomes(self, path: str, word: str, found: list[Occurrence]) -> Iterator[Outcome]:
        family = self._files.family(path)
        is_related = family in self._target.families
        if is_related and self._target.nodes[0].path and (reader := reader_for(self._files, path)):
            self._follow_renaming(path, word, 0)
            yield from (reader.judge(one, word, self._target.nodes) for one in found)
            return
        # A script's words are mostly other programs' names and settings.
        file = self._files.parsed(path) if family and (is_related or family != "sh") else None
        if file is None and not is_related:
            yield from (MENTION for _ in found)
            return
        fallback: Fallback | None = None
        plain: PlainCode | None = None
        size = len(word.encode(errors="replace"))
        for occurrence in found:
            node = file.at(occurrence.byte, occurrence.byte + size) if file else None
            if node and node.is_text:
                yield MENTION
            elif node and not is_related:
                yield "ruled out" if node.is_token else MENTION
            elif node and node.is_name:
                yield self._judge(node, word)
            elif node and node.is_keyword:
                yield "ruled out"  # a keyword, or a part of a number
            else:
                if not (node and node.is_token and node.text == word):
                    plain = plain or PlainCode(path, self._sources.text(path))
                    if plain.is_text(occurrence.offset):
                        yield MENTION
                        continue
                fallback = fallback or Fallback(self._sources, path, word, self._target.nodes)
                outcome = fallback.judge(occurrence)
                if isinstance(outcome, Verdict) and outcome.kind == "import":
                    self._follow_renaming(path, word, occurrence.line)
                yield outcome

    def _judge(self, name: Syntax, word: str) -> Outcome:
        if name.name != name.file.spelling(word):  # such as `$name`
            return "ruled out"
        outcome = self._target.judge(name)
        if outcome != "ruled out":
            self._follow_renaming(name.file.path, word, name.line)
            self._follow_export(name.file, name)
        return outcome

    def _follow_renaming(self, path: str, word: str, line: int) -> None:
        """Queue the other names that a file's imports give a word."""
        if (path, f"as {word}") in self._spread:
            return
        self._spread.add((path, f"as {word}"))
        for local, bindings in self._resolver.modules.bindings(path).items():
            if local not in (word, "*") and any(
                (one.edges or one.is_lost) and one.original.rpartition(".")[2] == word
                for one in bindings
            ):
                if local != "default":
                    self._add(path, local)
                self._follow_importers(path, local)

    def _follow_export(self, file: ParsedFile, name: Syntax) -> None:
        for exported, node in exports_of(file).items():
            if node is name and exported != self._target.name:
                if exported not in ("", "default"):
                    self._add(file.path, exported)
                self._follow_importers(file.path, exported)


def reference(
    sources: Sources, path: str, found: Occurrence, line: str, verdict: Verdict, rivals: int = 0
) -> Reference:
    if len(line) > _MAX_LINE_CHARS:
        start = max(0, found.column - _MAX_LINE_CHARS // 2)
        end = start + _MAX_LINE_CHARS
        line = "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
    within = sources.enclosing(path, found.line).symbol
    confidence: Confidence = "guessed" if verdict.why else "resolved"
    why = verdict.why or (f"through {verdict.relative}" if verdict.through else "")
    place = (path, found.line, found.column, line.strip(), within)
    return Reference(*place, verdict.kind, confidence, why, verdict.through, rivals)
