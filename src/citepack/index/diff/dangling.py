"""Uses of the definitions that a change removed, renamed or moved.

A use dangles if it meant such a definition before, and means nothing now. So one that now reaches
an inherited or a re-exported replacement is in order.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from citepack.index.diff import inheritance
from citepack.index.diff.changed_symbols import SymbolChange
from citepack.index.diff.doubts import Doubts, is_standard
from citepack.index.diff.inquiry import (
    DANGLING,
    Inquiry,
    doubt_in,
    what_happened,
    what_happened_to_file,
)
from citepack.index.diff.lost_exports import is_unexported, lost_names, users_of
from citepack.index.diff.lost_imports import module_name
from citepack.index.languages.registry import family_of
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import Declaration, declaration_of
from citepack.index.symbols.files import table_of
from citepack.index.symbols.missing import MissingTarget
from citepack.index.symbols.model import Node, Verdict
from citepack.index.symbols.plausibility import why_guessed
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Qualified
from citepack.index.symbols.target import Target
from citepack.index.symbols.values import (
    Absent,
    Declared,
    Exported,
    Library,
    Meanings,
    Module,
    Object,
    Unknown,
)
from citepack.index.symbols.words import occurrences


def check_uses(inquiry: Inquiry) -> None:
    dangling = _Dangling(inquiry)
    dangling.of_definitions()
    dangling.of_modules()
    dangling.of_lost_names()
    dangling.in_moved_code()


class _Dangling:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._change = inquiry.change
        gone = [one for one in self._change.symbols if one.is_gone]
        self._gone = {(one.old.path, one.old.symbol): one for one in gone if one.old}
        self._all_gone = gone
        self._targets: dict[Node, Target] = {}

    def of_definitions(self) -> None:
        by_name: dict[str, list[SymbolChange]] = {}
        for one in filter(self._may_dangle, self._all_gone):
            by_name.setdefault(_old(one).name, []).append(one)
        searches = []
        for word, causes in by_name.items():
            homes = {_old(one).path for one in causes}
            paths = self._inquiry.holding(word, homes)
            if all(map(self._went_with_its_type, causes)):  # the type's own uses are reported
                near = self._inquiry.near(homes)
                paths = [path for path in paths if path in near]
            searches.append((paths, word, causes))
        for paths, word, causes in sorted(searches, key=lambda one: len(one[0])):
            for name in self._inquiry.names(word, paths):
                self._judge(name, causes)
            for cause in causes:
                self._in_strings(cause, paths)

    def _may_dangle(self, change: SymbolChange) -> bool:
        old, new = _old(change), change.new
        table = table_of(old.path)
        if table is None or not re.fullmatch(r"[#\w$]+[?!]?", old.name) or old.name == "default":
            return False
        is_constructor = old.name in (*table.constructors, old.owner.rpartition(".")[2])
        is_special = old.owner and (is_constructor or re.fullmatch(r"__\w+__", old.name))
        owner = self._gone.get((old.path, old.owner))
        follows_owner = (
            new and owner and owner.new and new.symbol == f"{owner.new.symbol}.{old.name}"
        )
        return not (is_special or follows_owner)

    def _went_with_its_type(self, change: SymbolChange) -> bool:
        owner = self._gone.get((_old(change).path, _old(change).owner))
        return owner is not None and owner.new is None

    def _meanings(self, name: Syntax) -> Meanings:
        """What a name means now, apart from what it declares itself."""
        found = self._inquiry.after.candidates(name)
        return tuple(
            one for one in found if not (isinstance(one, Declared) and one.declaration.name is name)
        )

    def _judge(self, name: Syntax, causes: Sequence[SymbolChange]) -> None:
        inquiry, declaration = self._inquiry, declaration_of(name)
        if (
            declaration
            and declaration.is_member
            and declaration.function
            and not roles.key_of(name)
        ):
            return self._judge_override(declaration, causes)
        now = self._meanings(name)
        if not now or _is_found(now) or is_standard(name):
            return None
        cause, verdict = self._meant(name, causes)
        if cause is None or verdict is None or self._is_mended_elsewhere(name, now, cause):
            return None
        old, places = _old(cause), _searched(now)
        if verdict.why or not (places or self._is_spelt_out(name, now, old)):
            unknown = next((one for one in now if isinstance(one, Unknown)), None)
            has_rivals = bool(inquiry.sources.named(family_of(old.path), old.name))
            if (
                not (places or (unknown and (verdict.why or old.owner)))
                or self._went_with_its_type(cause)
                or (
                    verdict.why
                    and not places
                    and not inquiry.is_worth_a_guess(name, old, has_rivals=has_rivals)
                )
            ):
                return None
            doubt = verdict.why or why_guessed(name, unknown or Unknown())
        else:
            doubt = Doubts(inquiry, name, places, cause).first()
        return inquiry.report(DANGLING, name.file.path, name.line, what_happened(cause), doubt)

    def _meant(
        self, name: Syntax, causes: Sequence[SymbolChange]
    ) -> tuple[SymbolChange | None, Verdict | None]:
        """The definition that a name most surely meant, or that a new line takes to be there."""
        inquiry, was = self._inquiry, self._inquiry.earlier(name)
        guess: tuple[SymbolChange | None, Verdict | None] = (None, None)
        for cause in causes:
            old = _old(cause)
            if was is None:
                verdict = MissingTarget(
                    old.path, old.symbol, inquiry.after, inquiry.declared_after
                ).judge(name)
            else:
                if old not in self._targets:
                    self._targets[old] = Target([old], inquiry.before, inquiry.declared_before)
                verdict = self._targets[old].judge(was)
            if isinstance(verdict, Verdict) and not verdict.through:
                if not verdict.why:
                    return cause, verdict
                guess = guess if guess[0] else (cause, verdict)
        return guess

    def _is_mended_elsewhere(self, name: Syntax, now: Meanings, cause: SymbolChange) -> bool:
        """Whether mending an import is all that this use needs."""
        if any(isinstance(one, Unknown) and "leads to no file" in one.why for one in now):
            return True
        is_import = roles.import_around(name) or declaration_of(name)
        return cause.change == "moved" and self._is_bound(name) and not is_import

    def _is_spelt_out(self, name: Syntax, now: Meanings, old: Node) -> bool:
        """Whether a name follows its package's, which makes a missing one look like a library's."""
        is_qualified = (
            roles.access_of(name)
            or roles.import_around(name)
            or isinstance((name.parent or name).rule, Qualified)
        )
        has_packages = name.table.has_namespaces or name.table.visibility == "package"
        is_unchanged = name.file.path not in self._change.files
        is_library = all(isinstance(one, Library) for one in now)
        return bool(is_qualified and has_packages and is_unchanged and is_library and not old.owner)

    def _judge_override(self, member: Declaration, causes: Sequence[SymbolChange]) -> None:
        """A method that overrode one that is gone."""
        inquiry, name = self._inquiry, member.name
        was = inquiry.earlier(name)
        heir = declaration_of(was) if was else None
        for cause in causes if heir else ():
            bases = inquiry.declared_before.declarations_of(_old(cause))
            if not (
                heir and any(inquiry.before.overriding.overrides(heir, base) for base in bases)
            ):
                continue
            owner = inquiry.after.types.owner_of(member)
            if not isinstance(owner, Object) or inheritance.inherited(
                inquiry.after, member, name.name
            ):
                return
            renamed = cause.new if cause.change == "renamed" else None
            wanted = inheritance.inherited(inquiry.after, member, renamed.name) if renamed else []
            if renamed and inquiry.after.types.own_members(owner.scope, renamed.name):
                renamed, wanted = None, []  # it has followed, and keeps the old name too
            if inheritance.claims_to_override(member) and not self._went_with_its_type(cause):
                is_foreign = inheritance.has_foreign_base(inquiry.after, owner.scope)
                doubt = "a base type from a library may have it" if is_foreign else ""
            elif wanted and all(map(inheritance.is_abstract, wanted)):
                doubt = ""
            elif renamed:
                doubt = "it may not need to override anything"
            else:
                continue
            message = f"{what_happened(cause)} This overrode it."
            inquiry.report(DANGLING, name.file.path, name.line, message, doubt)

    def _in_strings(self, cause: SymbolChange, paths: list[str]) -> None:
        """Python names definitions in strings too: in settings, and to patch them in tests."""
        old, sources = _old(cause), self._inquiry.sources
        if family_of(old.path) != "python" or old.name in sources.words(old.path):
            return
        above = re.escape(old.owner.rpartition(".")[2] or module_name(old.path))
        if (
            cause.new
            and above == (cause.new.owner or module_name(cause.new.path))
            and old.name == cause.new.name
        ):
            return
        quoted = re.compile(
            rf"""["'][\w.]+\.{above}[.:]{old.name}["'.]|\b{above},\s*["']{old.name}["']"""
        )
        for path in paths:
            for found in occurrences(sources.text(path), quoted):
                self._inquiry.report(
                    DANGLING, path, found.line, what_happened(cause), "it is in a string"
                )

    def of_modules(self) -> None:
        """Uses of a deleted file as a module, such as `package.module.name`."""
        inquiry = self._inquiry
        for path in self._change.deleted:
            table = table_of(path)
            if not (table and table.path_separator and table.visibility == "imports"):
                continue
            word = module_name(path)
            spelt = f"{word}{table.path_separator}"
            paths = (
                one for one in inquiry.holding(word, [path]) if spelt in inquiry.sources.text(one)
            )
            for name, was, places in self._unfound(word, paths):
                modules = (one for one in was if isinstance(one, Module))
                if any(one.paths == (path,) for one in modules) and not self._is_bound(name):
                    message = what_happened_to_file(self._change, path)
                    doubt = doubt_in(was) or Doubts(inquiry, name, places, None).first()
                    inquiry.report(DANGLING, name.file.path, name.line, message, doubt)

    def _is_bound(self, name: Syntax) -> bool:
        bindings = self._inquiry.after.modules.own_bindings(name.file.path, name.text)
        return bool(bindings) and not roles.access_of(name)

    def of_lost_names(self) -> None:
        """Uses of a name that a file no longer imports, passes on or exports."""
        inquiry = self._inquiry
        for path, file in self._change.files.items():
            if not (table := table_of(path)) or file.old is None or file.new is None:
                continue
            for lost in sorted(lost_names(inquiry, path)):
                offers = table.passes_on_imports or table.exports
                users = [(path, lost), *(users_of(inquiry, path, lost) if offers else ())]
                for user, word in dict.fromkeys(users):
                    verb = "imports" if user == path else "exports" if table.exports else "has"
                    for name, was, places in self._unfound(word, [user]):
                        if _is_found(was) and path in places:
                            message = f"{path} no longer {verb} `{lost}`.{self._where_now(was)}"
                            doubt = doubt_in(was) or Doubts(inquiry, name, places, None).first()
                            inquiry.report(DANGLING, user, name.line, message, doubt)

    def in_moved_code(self) -> None:
        """Uses of what moved code had around it in its old place, and can't see from the new."""
        inquiry, before = self._inquiry, self._change.before.sources
        moved = (one for one in self._all_gone if one.new and one.new.path != _old(one).path)
        for origin, path in sorted({(_old(one).path, one.node.path) for one in moved}):
            table = table_of(path)
            has_package = table and table.visibility == "package"
            beside = [
                one
                for one in inquiry.near([origin])
                if has_package and before.has(one) and before.shares_package(origin, one)
            ]
            seen = {
                node.name
                for one in (origin, *beside)
                for node in before.nodes(one)
                if not node.owner
            }
            seen.update(
                name
                for name, some in inquiry.before.modules.bindings(origin).items()
                if some[0].edges
            )
            own = {
                *inquiry.after.modules.bindings(path),
                *(one.name for one in inquiry.sources.nodes(path)),
            }
            if has_package and inquiry.sources.shares_package(path, origin):
                seen -= {node.name for one in beside for node in inquiry.sources.nodes(one)}
            for word in sorted(seen & inquiry.sources.words(path) - own):
                for name, was, places in self._unfound(word, [path]):
                    if _is_found(was) and path in places:
                        message = f"This was moved from {origin}, and can't see `{word}` from here."
                        doubt = doubt_in(was) or Doubts(inquiry, name, places, None).first()
                        inquiry.report(DANGLING, path, name.line, message, doubt)

    def _where_now(self, was: Meanings) -> str:
        for one in was:
            if isinstance(one, Declared) and (
                node := self._inquiry.declared_before.node_of(one.declaration)
            ):
                cause = self._gone.get((node.path, node.symbol))
                return f" {what_happened(cause)}" if cause else f" It is defined in {node.path}."
        return ""

    def _unfound(
        self, word: str, paths: Iterable[str]
    ) -> Iterator[tuple[Syntax, Meanings, list[str | Syntax]]]:
        """The old uses of a word that find nothing now, what they meant, and where they look."""
        inquiry = self._inquiry
        for name in inquiry.names(word, paths):
            now = self._meanings(name)
            declared = [one.declaration for one in now if isinstance(one, Declared)]
            is_hidden = (
                declared
                and roles.import_around(name)
                and all(one.path != name.file.path and is_unexported(one) for one in declared)
            )
            places = (
                [one.path for one in declared]
                if is_hidden
                else []
                if _is_found(now)
                else _searched(now)
            )
            if places and not is_standard(name) and (was := inquiry.earlier(name)):
                yield name, inquiry.before.candidates(was), list(places)


def _old(change: SymbolChange) -> Node:
    assert change.old is not None
    return change.old


def _is_found(meanings: Meanings) -> bool:
    return any(isinstance(one, Declared | Module | Exported) for one in meanings)


def _searched(meanings: Meanings) -> list[str | Syntax]:
    return [place for one in meanings if isinstance(one, Absent) for place in one.places]
