"""Calls that no longer fit a signature that the change altered."""

from collections.abc import Sequence

from citepack.index.diff import inheritance
from citepack.index.diff.calls import NO, PERHAPS, YES, Call, CallSearch, call_at, judge_call
from citepack.index.diff.constructions import check_constructions
from citepack.index.diff.inquiry import Inquiry, doubt_in
from citepack.index.diff.overrides import check_override, check_prototype
from citepack.index.diff.signatures import Changed, changed_signatures, is_python, signature_of
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import declaration_of
from citepack.index.symbols.plausibility import why_guessed
from citepack.index.symbols.signatures import takes_self
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.values import Declared, Meanings, Object, Unknown


def check_calls(inquiry: Inquiry) -> None:
    by_word: dict[tuple[str, bool], list[Changed]] = {}
    for changed in changed_signatures(inquiry):
        by_word.setdefault((changed.word, changed.made is not None), []).append(changed)
    for (_, are_constructors), changes in by_word.items():
        if are_constructors:
            check_constructions(inquiry, changes)
        else:
            for name in CallSearch(inquiry, changes):
                _judge(inquiry, name, changes)


def _judge(inquiry: Inquiry, name: Syntax, changes: Sequence[Changed]) -> None:
    if declaration := declaration_of(name):
        for changed in changes if declaration.function else ():
            (check_override if declaration.is_member else check_prototype)(
                inquiry, declaration, changed
            )
        return
    call = call_at(name)
    if call is None or not call.may_misfit(changes):
        return
    meanings = inquiry.after.candidates(name)
    found = {one.declaration: one for one in meanings if isinstance(one, Declared)}
    unknown = [one for one in meanings if isinstance(one, Unknown)]
    for changed in changes:
        if changed.new in found:
            call = call.giving_receiver(_gives_receiver(name, found[changed.new]))
            doubt = _doubt(inquiry, call, changed, meanings)
            judge_call(inquiry, call, changed, list(map(signature_of, found)), doubt)
        elif unknown and not found:
            _guess(
                inquiry,
                call.giving_receiver(YES if roles.follows_path(name) else NO),
                changed,
                unknown[0],
            )


def _gives_receiver(name: Syntax, found: Declared) -> tuple[int, ...]:
    declaration, receiver = found.declaration, found.receiver
    if name.table.path_separator == "::":
        return YES if roles.follows_path(name) else NO
    if receiver is None or declaration.rule.extends or name.file.path.endswith((".zig", ".lua")):
        return PERHAPS
    is_bound = is_python(name) and (
        takes_self(declaration.node) == "class" or name.text_of("../object").startswith("super(")
    )
    return YES if receiver.is_class and not is_bound else NO


def _guess(inquiry: Inquiry, call: Call, changed: Changed, unknown: Unknown) -> None:
    """A call on a value of unknown type, which fitted before and doesn't now."""
    is_reachable = changed.new.is_member or changed.new.rule.extends or unknown.why
    if not is_reachable or call.misfit(changed.was) or not call.misfit(changed.signature):
        return
    has_rivals = any(not call.misfit(signature_of(one)) for one in inquiry.namesakes(call.name))
    if inquiry.is_worth_a_guess(call.name, changed.node, has_rivals=has_rivals):
        judge_call(inquiry, call, changed, [changed.signature], why_guessed(call.name, unknown))


def _doubt(inquiry: Inquiry, call: Call, changed: Changed, meanings: Meanings) -> str:
    """Why a call that was resolved to a function may reach another one."""
    table, found = call.name.table, [one for one in meanings if isinstance(one, Declared)]
    if doubt := doubt_in(meanings):
        return doubt
    if any(isinstance(one, Unknown) for one in meanings) and not table.is_typed:
        return "its receiver may be something else"
    if any(_may_reach_a_library(inquiry, one, changed) for one in found):
        return "a base type from a library may have one that fits"
    # Extensions and other files' parts of a type may add overloads that no lookup finds.
    for rival in inquiry.namesakes(call.name) if call.convention.has_open_overloads else ():
        node = inquiry.declared_after.node_of(rival)
        is_near = rival.rule.extends or (node and node.owner == changed.node.owner)
        if is_near and not call.misfit(signature_of(rival)):
            return f"the one in {rival.path} fits"
    return ""


def _may_reach_a_library(inquiry: Inquiry, found: Declared, changed: Changed) -> bool:
    receiver, name = found.receiver, found.declaration.name
    if receiver is None or not inheritance.has_foreign_base(inquiry.after, receiver.scope):
        return False
    if name.table.has_overloads:
        return changed.old is None or inheritance.may_replace_a_library_member(changed.old)
    for base in inquiry.after.types.lineage(receiver):  # it may come first, as a mixin does
        if not isinstance(base, Object) or (found.owner and base.scope is found.owner.scope):
            return is_python(name) and not isinstance(base, Object)
    return False
