"""One call: its arguments, and whether it is to be reported for a changed signature."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from citepack.index.diff.brackets import items_after
from citepack.index.diff.conventions import Convention, convention_of
from citepack.index.diff.fitting import Arguments, Misfit, Signature, misfit, read_arguments
from citepack.index.diff.guards import why_guarded
from citepack.index.diff.inquiry import MISMATCH, Inquiry
from citepack.index.diff.signatures import Changed, unknown_decorator
from citepack.index.symbols import roles
from citepack.index.symbols.signatures import results_of
from citepack.index.symbols.spellings import Spellings
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.values import Callable

NO, YES, PERHAPS = (0,), (1,), (0, 1)
"""Whether a call gives the receiver as its first argument, as in `Cart.total(cart)`."""


class Call(Struct, frozen=True):
    name: Syntax
    arguments: Arguments
    convention: Convention
    gives_receiver: tuple[int, ...] = NO

    def misfit(self, signature: Signature | None) -> Misfit | None:
        """Why it fits in none of the ways in which it may be read. Anything fits None."""
        if signature is None:
            return None
        counts = (
            self.arguments.count - one * signature.has_receiver for one in self.gives_receiver
        )
        readings = (structs.replace(self.arguments, count=max(0, count)) for count in counts)
        found = [misfit(signature, arguments, self.convention) for arguments in readings]
        return found[0] if all(found) else None

    def giving_receiver(self, gives_receiver: tuple[int, ...]) -> "Call":
        return structs.replace(self, gives_receiver=gives_receiver)

    def may_misfit(self, changes: Sequence[Changed]) -> bool:
        """Most calls fit however they are read, which spares resolving them."""
        readings = (self, self.giving_receiver(YES))
        return any(call.misfit(one.signature) for one in changes for call in readings)


def call_at(name: Syntax, *, is_keyword: bool = False) -> Call | None:
    """The call of a name, or of a keyword such as `super`, if its arguments can be counted."""
    convention, call = convention_of(name.file.path), roles.call_of(name)
    if convention is None or not (call or is_keyword) or name.is_in_error:
        return None
    if call and convention.gathers_keywords:  # Ruby needs no brackets, and has `Cart.new`
        if not call.first("arguments"):
            return None if call.first("../left") is call else Call(name, Arguments(0), convention)
        items = items_after(call.first("method") or name)
    else:
        items = items_after(name)
    return Call(name, read_arguments(items, convention), convention) if items else None


class CallSearch:
    """Finds a name in the files that may call some definitions, under all its aliases."""

    def __init__(self, inquiry: Inquiry, changes: Sequence[Changed]) -> None:
        self._inquiry = inquiry
        self._homes = {one.node.path for one in changes}
        self._spellings = Spellings(changes[0].word, inquiry.after)
        self.look_for(changes[0].word)

    def look_for(self, word: str) -> None:
        for path in self._inquiry.holding(word, self._homes):
            self._spellings.add(path, word)

    def __iter__(self) -> Iterator[Syntax]:
        for path, word in self._spellings:
            for name in self._inquiry.names(word, [path]):
                self._spellings.follow_renaming(path, word)
                self._spellings.follow_export(name.file, name)
                yield name


def judge_call(
    inquiry: Inquiry,
    call: Call,
    changed: Changed,
    signatures: Sequence[Signature | None],
    doubt: str,
) -> None:
    """Report a call that fits none of the signatures that it may mean."""
    name, misfits = call.name, [call.misfit(one) for one in signatures]
    found = call.misfit(changed.signature) or next(iter(misfits), None)
    if not (found and all(misfits)) or (call.misfit(changed.was) and _is_unedited(inquiry, name)):
        return
    results = _results_of_argument(inquiry, call)
    if max(results) > 1:
        return
    decorator = unknown_decorator(changed.new) if changed.new.function else ""
    is_lenient = (convention_of(changed.node.path) or call.convention).tolerates == "any"
    doubts = (
        doubt,
        "the language allows such a call"
        * (is_lenient or any(one and one.is_tolerated for one in misfits)),
        f"`@{decorator}` may change the parameters" * bool(decorator),
        "its argument may give several values" * (0 in results),
        why_guarded(name),
    )
    message = f"The signature of {changed} changed: it {found.text}."
    inquiry.report(MISMATCH, name.file.path, name.line, message, next(filter(None, doubts), ""))


def _is_unedited(inquiry: Inquiry, name: Syntax) -> bool:
    was = inquiry.earlier(name)
    return was is not None and items_after(was) == items_after(name)


def _results_of_argument(inquiry: Inquiry, call: Call) -> set[int]:
    """In Go, a lone argument may be a call whose results fill the parameters. 0 is for unknown."""
    is_lone = call.name.table.spreads_results and call.arguments.count == 1
    outer = roles.call_of(call.name) if is_lone else None
    inner = outer.first("arguments/:call_expression") if outer else None
    callees = inquiry.after.calls.callees(inner) if inner else ()
    return {len(results_of(one.scope)) if isinstance(one, Callable) else 0 for one in callees} or {
        1
    }
