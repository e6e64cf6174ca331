"""Overrides and prototypes that a change left behind."""

import re
from collections.abc import Iterator

from citepack.core.text import pluralize
from citepack.index.diff import inheritance
from citepack.index.diff.conventions import Convention, convention_of
from citepack.index.diff.fitting import Arguments, Signature, misfit
from citepack.index.diff.gone import Gone
from citepack.index.diff.inquiry import DANGLING, MISMATCH, Inquiry
from citepack.index.diff.signatures import Changed, is_python, signature_of, unknown_decorator
from citepack.index.symbols.declarations import Declaration, declaration_of
from citepack.index.symbols.signatures import takes_self
from citepack.index.symbols.values import Object

_Clash = tuple[str, str]
"""What doesn't fit, and the doubt if there is one."""


def check_override(inquiry: Inquiry, member: Declaration, changed: Changed) -> None:
    """Judge a method of the same name as a changed one, if either overrides the other."""
    if member is changed.new or changed.old is None or member.name.text.startswith("__"):
        return
    was = inquiry.earlier(member.name)
    earlier = declaration_of(was) if was else None
    for heir, base, old_heir, old_base in (
        (member, changed.new, earlier, changed.old),
        (changed.new, member, changed.old, earlier),
    ):
        old = (old_heir, old_base) if old_heir and old_base else None
        overrode = old and inquiry.before.overriding.overrides(*old)
        is_related = overrode or inquiry.after.overriding.overrides(heir, base)
        clash = _clash(inquiry, heir, base) if is_related else None
        if clash and not (old and _by_parameters(*old) == clash):  # or they were at odds already
            _report(inquiry, heir, base, clash, was_left=heir is member)


def _report(
    inquiry: Inquiry, heir: Declaration, base: Declaration, clash: _Clash, *, was_left: bool
) -> None:
    text, doubt = clash
    node = inquiry.declared_after.node_of(base)
    what = f"`{node.symbol if node else base.name.text}` ({base.path}:{base.name.line})"
    if was_left:
        message = f"The signature of {what} changed, and this override {text}."
    else:
        message = f"This no longer fits {what}, which it overrides: it {text}."
        if _convention(heir).overrides == "unchecked":
            doubt = doubt or "it may never stand in for its base"
    inquiry.report(MISMATCH, heir.path, heir.name.line, message, doubt)


def check_orphan(inquiry: Inquiry, member: Declaration, gone: Gone) -> None:
    """Judge a method of the same name as one that is gone, if it overrode that one."""
    after, name, was = inquiry.after, member.name, inquiry.earlier(member.name)
    heir, owner = declaration_of(was) if was else None, after.types.owner_of(member)
    bases = inquiry.declared_before.declarations_of(gone.old)
    if not (heir and any(inquiry.before.overriding.overrides(heir, base) for base in bases)):
        return
    if not isinstance(owner, Object) or inheritance.inherited(after, member, name.name):
        return
    new_name = gone.new.name if gone.new and gone.how == "renamed" else ""
    has_followed = not new_name or after.types.own_members(owner.scope, new_name)
    if inheritance.claims_to_override(member) and not gone.went_with_its_type:
        is_foreign = inheritance.has_foreign_base(after, owner.scope)
        doubt = "a base type from a library may have it" if is_foreign else ""
    elif has_followed:
        return
    else:
        wanted = inheritance.inherited(after, member, new_name)
        is_required = (
            wanted
            and not name.table.bases_are_embedded
            and all(map(inheritance.is_abstract, wanted))
        )
        doubt = "" if is_required else "it may not need to override anything"
    inquiry.report(DANGLING, member.path, name.line, f"{gone} This overrode it.", doubt)


def check_unimplemented(inquiry: Inquiry, member: Declaration, gone: Gone) -> None:
    """Judge an abstract method that kept its name, while what implemented it was renamed."""
    is_left = gone.how == "renamed" and inheritance.is_abstract(member)
    was = inquiry.earlier(member.name) if is_left else None
    base = declaration_of(was) if was else None
    heirs = inquiry.declared_before.declarations_of(gone.old)
    if base and any(inquiry.before.overriding.overrides(heir, base) for heir in heirs):
        message, doubt = f"{gone} It implemented this.", "its type may no longer need to"
        inquiry.report(DANGLING, member.path, member.name.line, message, doubt)


def check_prototype(inquiry: Inquiry, other: Declaration, changed: Changed) -> None:
    """C has no overloads, so all the declarations of a function must agree."""
    paths, signature = {other.path, changed.node.path}, signature_of(other)
    if not (
        signature
        and changed.was
        and other.rule.is_part
        and any(path.endswith(".c") for path in paths)
    ):
        return
    count = len(signature.parameters)
    included = {edge.target for path in paths for edge in inquiry.sources.imports(path).edges}
    is_old = count == len(changed.was.parameters) != len(changed.signature.parameters)
    if is_old and (len(paths) == 1 or paths & included):
        is_conditional = re.search(r"#\s*(?:if|ifdef|else)\b", other.name.file.root.text)
        doubt = "it may be for another build" if is_conditional or not count else ""
        message = f"The signature of {changed} changed, and this declaration has the old one."
        inquiry.report(MISMATCH, other.path, other.name.line, message, doubt)


def _convention(member: Declaration) -> Convention:
    return convention_of(member.path) or Convention()


def _clash(inquiry: Inquiry, heir: Declaration, base: Declaration) -> _Clash | None:
    after, table = inquiry.after, heir.name.table
    bases = inheritance.inherited(after, heir, heir.name.name)
    if table.bases_are_embedded:  # Go: any type with the right methods implements an interface
        clash = _by_parameters(heir, base)
        return clash and (
            clash[0],
            "" if _asserts_interface(inquiry, heir, base) else "it may not be used as one",
        )
    owner = after.types.owner_of(heir)
    if base not in bases or not isinstance(owner, Object):
        return None
    clashes = [
        _by_parameters(heir, one) for one in bases if one.scope is base.scope or table.has_overloads
    ]
    if not all(clashes):
        is_retyped = table.has_overloads and not any(
            after.overriding.overrides(heir, one) for one in bases
        )
        is_claimed = is_retyped and inheritance.claims_to_override(heir)
        return ("takes other types", "two spellings may mean one type") if is_claimed else None
    text, doubt = _by_parameters(heir, base) or ("", "")
    if _convention(heir).overrides == "same":  # otherwise it has become an overload
        own = after.types.own_members(owner.scope, heir.name.name)
        is_supplied = any(one is not heir and not _by_parameters(one, base) for one in own)
        if is_supplied and not inheritance.claims_to_override(heir):
            return None
        if not (inheritance.claims_to_override(heir) or inheritance.is_abstract(base)):
            doubt = "it may be meant as an overload now"
    return text, doubt


def _by_parameters(heir: Declaration, base: Declaration) -> _Clash | None:
    ours, theirs, convention = signature_of(heir), signature_of(base), _convention(heir)
    if ours is None or theirs is None:
        return None
    if convention.overrides == "same":
        count, wanted = (len(one.parameters) + one.takes_more for one in (ours, theirs))
        if count != wanted:
            return f"takes {pluralize(count, 'parameter')}, not {wanted}", ""
        labels, wanted_labels = (
            [p.name for p in one.parameters if not p.by_position] for one in (ours, theirs)
        )
        return ("has other labels", "") if labels != wanted_labels else None
    fewest, most, by_name = (
        misfit(ours, call, convention) for call in _calls_of(theirs, convention)
    )
    found = most or fewest or by_name
    if found is None:
        return None
    if heir.name.table.exports:  # a JavaScript function may ignore its last arguments
        needs_more = most is not None and most.text.startswith("needs") and not most.is_tolerated
        return found.text, "" if needs_more else "the language allows it"
    if decorator := unknown_decorator(heir) or unknown_decorator(base):
        return found.text, f"`@{decorator}` may change the parameters"
    is_of_class = is_python(heir.name) and heir.function and takes_self(heir.function) != "instance"
    is_sure = (fewest and most and not is_of_class) or (
        convention.overrides == "wider" and (fewest or most)
    )
    return found.text, "" if is_sure else "only some calls would fail"


def _calls_of(signature: Signature, convention: Convention) -> Iterator[Arguments]:
    """The shortest call that a signature allows, the longest, and one that names all it can."""
    is_open = signature.takes_more or signature.takes_any_keyword
    required = [one for one in signature.parameters if not one.is_optional]
    for some in (required, signature.parameters):
        keywords = tuple(one.name for one in some if not one.by_position)
        yield Arguments(len(some) - len(keywords), keywords, is_open)
    # Python's callers name the optional parameters, so an override must call them the same.
    by_name = convention.overrides == "unchecked" and not convention.tolerates
    keywords = tuple(
        one.name
        for one in signature.parameters
        if not one.by_position or (by_name and one.is_optional and one.by_name)
    )
    yield Arguments(len(signature.parameters) - len(keywords), keywords, is_open)


def _asserts_interface(inquiry: Inquiry, heir: Declaration, base: Declaration) -> bool:
    """Whether a file says `var _ Interface = &Type{}`, or the like."""
    owner = inquiry.after.types.owner_of(heir)
    names = {
        base.scope.text_of("name"),
        owner.scope.text_of("name") if isinstance(owner, Object) else "",
    }
    specs = heir.name.file.root.select(":var_declaration/:var_spec+:var_declaration/0/:var_spec")
    return any(
        one.text_of("name") == "_" and all(name in one.text for name in names) for one in specs
    )
