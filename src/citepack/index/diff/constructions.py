"""Calls of a changed constructor: by its class's name, by an heir's, and from an heir."""

from collections.abc import Sequence

from citepack.index.diff import inheritance
from citepack.index.diff.calls import YES, Call, CallSearch, call_at, judge_call
from citepack.index.diff.inquiry import Inquiry, doubt_in
from citepack.index.diff.signatures import Changed, constructor_signatures, is_python
from citepack.index.symbols.declarations import declaration_naming, declaration_of
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Type
from citepack.index.symbols.values import Callable, Declared, Object


def check_constructions(inquiry: Inquiry, changes: Sequence[Changed]) -> None:
    constructions = _Constructions(inquiry, changes)
    for changed in changes:
        if changed.made:
            constructions.judge_own_calls(changed.made)
    for name in constructions.search:
        scope = name.scope
        if scope and any(one.holds(name) for one in _bases(scope)):
            constructions.judge_heir(scope)
        if not declaration_of(name):
            constructions.judge(name)


class _Constructions:
    def __init__(self, inquiry: Inquiry, changes: Sequence[Changed]) -> None:
        self.search = CallSearch(inquiry, changes)
        self._inquiry = inquiry
        self._resolver = inquiry.after
        self._types = inquiry.after.types
        self._changes = changes

    def judge(self, name: Syntax) -> None:
        call, resolver = call_at(name), self._resolver
        if call is None or not call.may_misfit(self._changes):
            return
        meanings, is_type = resolver.meanings_in_use(name), name.type in name.table.type_names
        values = resolver.type(name) if is_type else resolver.value_of(meanings, name)
        values = tuple(one for one in values if not isinstance(one, Callable))
        doubt = doubt_in(meanings) or "it may be another class" * (len(values) > 1)
        for made in values:
            if isinstance(made, Object) and (made.is_class or is_type):
                self._judge_making(call, made, doubt)

    def judge_own_calls(self, scope: Syntax) -> None:
        """Python's `cls(...)`, and `this(...)` where one constructor may call another."""
        for name in _own_words(scope, "cls" if is_python(scope) else "this"):
            if call := call_at(name, is_keyword=True):
                is_heir_possible = is_python(scope)
                self._judge_making(call, Object(scope), "`cls` may be an heir" * is_heir_possible)

    def judge_heir(self, scope: Syntax) -> None:
        """An heir calls its base's constructor itself, or else has it for its own."""
        constructors, named = scope.table.constructors, declaration_naming(scope)
        bases = [one for one in self._types.bases(Object(scope)) if isinstance(one, Object)]
        base = next((one for one in bases if self._changes_of(one)), None)
        if base is None:
            return
        if (
            named
            and constructors
            and not any(self._types.own_members(scope, one) for one in constructors)
        ):
            self.search.look_for(named.name.text)
        # Python's `super()` only leads to the constructor, and Ruby's to any method.
        for word in () if scope.file.path.endswith((".py", ".rb")) else ("super", "base"):
            for name in _own_words(scope, word):
                if (not name.is_name) and (call := call_at(name, is_keyword=True)):
                    self._judge_making(call, base, "")
        for name in (one for word in constructors for one in _own_words(scope, word)):
            found = (one for one in self._resolver.meanings(name) if isinstance(one, Declared))
            if {one.declaration for one in found} & {one.new for one in self._changes}:
                self._judge_named_constructor(name, base, has_several_bases=len(_bases(scope)) > 1)

    def _judge_named_constructor(
        self, name: Syntax, base: Object, *, has_several_bases: bool
    ) -> None:
        if call := call_at(name):
            is_super = not is_python(name) or name.text_of("../object").startswith("super(")
            doubt = "the class has several bases" * (
                is_super and has_several_bases and is_python(name)
            )
            self._judge_making(call if is_super else call.giving_receiver(YES), base, doubt)

    def _changes_of(self, made: Object) -> list[Changed]:
        return [one for one in self._changes if one.made and self._types.inherits(made, one.made)]

    def _judge_making(self, call: Call, made: Object, doubt: str) -> None:
        owner, signatures = constructor_signatures(self._resolver, made)
        has_fields = is_python(owner) and not self._types.own_members(owner, "__init__")
        for changed in self._changes_of(made):
            if changed.made is owner or (has_fields and changed.new.kind == "class"):
                judge_call(
                    self._inquiry, call, changed, signatures, doubt or self._doubt(made, changed)
                )
                return

    def _doubt(self, made: Object, changed: Changed) -> str:
        scope = made.scope
        if (
            is_python(scope)
            and changed.made is not scope
            and inheritance.has_foreign_base(self._resolver, scope)
        ):
            return "a base class from a library may make it"
        for base in (one.scope for one in self._types.lineage(made) if isinstance(one, Object)):
            header = base.text_of("superclasses")
            if self._types.own_members(base, "__new__") or (
                "metaclass" in header and "ABCMeta" not in header
            ):
                return "`__new__` or a metaclass may take other arguments"
        named = declaration_naming(scope)
        has_parts = scope.file.path.endswith(".swift") or (
            named and named.rule.is_part and "partial " in scope.text
        )
        return "another part of the type may have one that fits" if has_parts else ""


def _bases(scope: Syntax) -> list[Syntax]:
    return scope.select(scope.opens.bases) if isinstance(scope.opens, Type) else []


def _own_words(scope: Syntax, word: str) -> list[Syntax]:
    """A word's uses in a type's own code."""
    return [
        one
        for one in scope.find(word)
        if one.text == word and one.enclosing(Type) is scope
        if not (one.is_text or declaration_of(one))
    ]
