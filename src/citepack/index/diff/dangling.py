"""Uses of the definitions that a change removed, renamed or moved.

A use dangles if it meant such a definition before, and means nothing now. So one that now reaches
an inherited or a re-exported replacement is in order.
"""

import re
from collections.abc import Iterator, Sequence

from citepack.index.diff.doubts import Doubts
from citepack.index.diff.gone import Gone, module_name
from citepack.index.diff.inquiry import DANGLING, Inquiry, is_found, searched
from citepack.index.diff.overrides import check_orphan, check_unimplemented
from citepack.index.diff.undeclared import is_standard
from citepack.index.languages.registry import family_of
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import Declaration, declaration_of
from citepack.index.symbols.files import table_of
from citepack.index.symbols.missing import MissingTarget
from citepack.index.symbols.model import Node, Verdict
from citepack.index.symbols.modules import LOST
from citepack.index.symbols.plausibility import why_guessed
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Qualified
from citepack.index.symbols.target import Outcome, Target
from citepack.index.symbols.values import Library, Meanings, Unknown
from citepack.index.symbols.words import occurrences


def check_uses(inquiry: Inquiry) -> None:
    by_name: dict[str, list[Gone]] = {}
    for one in filter(_may_dangle, inquiry.gone):
        by_name.setdefault(one.old.name, []).append(one)
    searches = [_Search(inquiry, word, causes) for word, causes in by_name.items()]
    for search in sorted(searches, key=lambda one: len(one.paths)):  # a limit spares the rare names
        search.run()


def _may_dangle(gone: Gone) -> bool:
    old, table = gone.old, table_of(gone.old.path)
    if table is None or not re.fullmatch(r"[#\w$]+[?!]?", old.name) or old.name == "default":
        return False
    if old.name == "_" and family_of(old.path) in ("go", "rust"):  # nothing can refer to it
        return False
    is_constructor = old.name in (*table.constructors, old.owner.rpartition(".")[2])
    is_implicit = old.owner and (is_constructor or re.fullmatch(r"__\w+__", old.name))
    return not (is_implicit or gone.follows_its_type)


class _Search:
    """For the uses of the definitions that had one name."""

    def __init__(self, inquiry: Inquiry, word: str, causes: Sequence[Gone]) -> None:
        self._inquiry, self._word, self._causes = inquiry, word, causes
        self._targets: dict[Node, Target] = {}
        homes = {one.old.path for one in causes}
        self.paths = inquiry.holding(word, homes)
        if all(one.went_with_its_type for one in causes):  # the type's own uses are reported
            near = inquiry.near(homes)
            self.paths = [path for path in self.paths if path in near]

    def run(self) -> None:
        for name in self._inquiry.names(self._word, self.paths):
            member = declaration_of(name)
            if member and member.is_member and member.function and not roles.key_of(name):
                for cause in self._causes:
                    check_orphan(self._inquiry, member, cause)
                    check_unimplemented(self._inquiry, member, cause)
            elif member and member.kind == "parameter" and name.table.is_injected:
                self._judge_fixture(member)
            else:
                self._judge(name)
        for cause in self._causes:
            self._find_in_strings(cause)

    def _judge(self, name: Syntax) -> None:
        now = self._inquiry.meanings_now(name)
        if not now or is_found(now) or LOST[0] in now or is_standard(name):
            return
        meant = [
            (cause, outcome.why)
            for cause in self._causes
            for outcome in self._outcomes(name, cause)
            if isinstance(outcome, Verdict) and not outcome.through
        ]
        if not meant:
            return
        cause, why = min(meant, key=lambda one: bool(one[1]))
        is_import = roles.import_around(name) or declaration_of(name)
        if cause.how == "moved" and self._inquiry.is_imported(name) and not is_import:
            return  # mending the import mends this
        if (doubt := self._doubt(name, now, cause, why)) is not None:
            self._inquiry.report(DANGLING, name.file.path, name.line, str(cause), doubt)

    def _judge_fixture(self, parameter: Declaration) -> None:
        """pytest hands a fixture to the parameters of that name, in tests and in other fixtures."""
        inquiry, name, function = self._inquiry, parameter.name, parameter.scope
        is_injected = name.table.is_injected
        is_called_by_pytest = function.text_of("name").startswith("test") or function.first(
            "../:decorator"
        )
        if not (is_injected and is_called_by_pytest) or any(inquiry.namesakes(name)):
            return
        if re.search(rf"""["'][\w, ]*\b{name.text}\b[\w, ]*["']""", name.file.root.text):
            return  # `parametrize` may give it
        for cause in self._causes:
            if any(
                is_injected(name, one.name)
                for one in inquiry.declared_before.declarations_of(cause.old)
            ):
                doubt = "" if cause.new else "a plugin may have that fixture"
                inquiry.report(DANGLING, name.file.path, name.line, str(cause), doubt)

    def _outcomes(self, name: Syntax, cause: Gone) -> Iterator[Outcome]:
        """Whether a name meant a definition or, on a new line, looks for it where it would be."""
        inquiry, old = self._inquiry, cause.old
        if was := inquiry.earlier(name):
            if old not in self._targets:
                self._targets[old] = Target([old], inquiry.before, inquiry.declared_before)
            yield self._targets[old].judge(was)
            return
        places = {(old.path, old.symbol)}
        if cause.owner and cause.owner.new:
            places.add((cause.owner.new.path, f"{cause.owner.new.symbol}.{old.name}"))
        for path, symbol in places:
            yield MissingTarget(path, symbol, inquiry.after, inquiry.declared_after).judge(name)

    def _doubt(self, name: Syntax, now: Meanings, cause: Gone, why: str) -> str | None:
        """Why a use may not be broken: empty if it surely is, and None if it isn't worth a word.

        `why` is the doubt that it ever meant the definition.
        """
        inquiry, old, places = self._inquiry, cause.old, searched(now)
        if not why and (places or self._follows_its_package(name, now, old)):
            return Doubts(inquiry, name, places, cause).first()
        if cause.went_with_its_type or (cause.new and cause.new.symbol == old.symbol):
            return None  # the type's own uses, or the imports, say all that is known
        if places:
            return why
        unknown = next((one for one in now if isinstance(one, Unknown)), None)
        if unknown and not why:
            return why_guessed(name, unknown) if old.owner else None
        has_rivals = bool(inquiry.sources.visible(old.path, old.name))
        return (
            why if unknown and inquiry.is_worth_a_guess(name, old, has_rivals=has_rivals) else None
        )

    def _follows_its_package(self, name: Syntax, now: Meanings, old: Node) -> bool:
        """After its package's name, a name that is missing looks like a library's."""
        has_packages = name.table.has_namespaces or name.table.visibility == "package"
        if old.owner or not has_packages or name.file.path in self._inquiry.change.files:
            return False
        is_in_path = name.parent is not None and isinstance(name.parent.rule, Qualified)
        is_qualified = is_in_path or roles.access_of(name) or roles.import_around(name)
        return bool(is_qualified) and all(isinstance(one, Library) for one in now)

    def _find_in_strings(self, cause: Gone) -> None:
        """Python names definitions in strings too: in settings, and to patch them in tests."""
        old, new, sources = cause.old, cause.new, self._inquiry.sources
        if family_of(old.path) != "python" or old.name in sources.words(old.path):
            return
        if new and (_qualifier(new), new.name) == (_qualifier(old), old.name):
            return
        above, name = re.escape(_qualifier(old)), re.escape(old.name)
        quoted = re.compile(rf"""["'][\w.]+\.{above}[.:]{name}["'.]|\b{above},\s*["']{name}["']""")
        for path in self.paths:
            for found in occurrences(sources.text(path), quoted):
                self._inquiry.report(DANGLING, path, found.line, str(cause), "it is in a string")


def _qualifier(node: Node) -> str:
    return node.owner.rpartition(".")[2] or module_name(node.path)
