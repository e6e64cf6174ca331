"""What a rename leaves that may need the new name too."""

import re
from collections.abc import Iterator

from citepack.index.languages.registry import family_of
from citepack.index.rename.group import Group
from citepack.index.rename.model import Leftover
from citepack.index.rename.sites import Sites, parameters_named_by
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import FUNCTIONS, Declaration, declaration_naming
from citepack.index.symbols.files import table_of
from citepack.index.symbols.markup import tag_pattern
from citepack.index.symbols.model import Reference
from citepack.index.symbols.search import MAX_LINE_CHARS
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Type, words
from citepack.index.symbols.values import Object

_FILES_NAMED = 5
# Members that standard libraries ask of any object, whatever it inherits from.
_PROTOCOLS = {
    "python": words("close fileno flush items keys read readinto readline seek tell write"),
    "javascript": words("handleEvent length next return then throw toJSON toString valueOf"),
}


def mentions(group: Group) -> list[Leftover]:
    found = (one for one in group.found.references if one.kind == "mention")
    return sorted({Leftover(r.path, r.line, r.text) for r in found if not _is_quoted(group, r)})


def guesses(group: Group, sites: Sites) -> list[Leftover]:
    """List the lines of code that keep the old name, and may mean the definition."""
    sources = group.resolver.files.sources
    found = [*_guessed_references(group)]
    names = [(name, "it may mean a library's too") for name in sites.shared]
    names += ((name, "this keyword may name it") for name in _keywords(group, sites))
    names += ((one.name, "its type may stand in for this one's") for one in _stand_ins(group))
    for name, why in names:
        line = sources.text(name.file.path).split("\n")[name.line - 1]
        found.append(Leftover(name.file.path, name.line, line.strip()[:MAX_LINE_CHARS], why))
    return sorted({(one.path, one.line): one for one in found}.values())


def doubts(group: Group) -> Iterator[str]:
    """Say what may depend on the old name, where no line of the project shows it."""
    if unexamined := group.found.unexamined:
        named = ", ".join(f"{one.path} ({one.reason})" for one in unexamined[:_FILES_NAMED])
        rest = len(unexamined[_FILES_NAMED:])
        more = f" and {rest:,} more" if rest else ""
        yield f"These files may use `{group.name}`, and weren't examined: {named}{more}."
    for base in _library_bases(group):
        yield f"The base type {base} isn't the project's, and may declare or call `{group.name}`."
    if any(map(_may_serve_a_library, group.declarations)):
        yield f"A library, or the language itself, may look for a member called `{group.name}`."
    elif missing := _missing_half(group):
        yield f"No code here {missing} `{group.name}`, so a library or outside data may."


def _guessed_references(group: Group) -> Iterator[Leftover]:
    sources = group.resolver.files.sources
    for one in group.found.references:
        table = table_of(one.path)
        if one.kind != "mention" and one.confidence == "guessed":
            yield Leftover(one.path, one.line, one.text, one.why)
        elif one.kind == "mention" and _is_quoted(group, one):
            yield Leftover(one.path, one.line, one.text, "a string names it")
        elif one.kind != "mention" and table and table.has_markup:
            line = sources.text(one.path).split("\n")[one.line - 1]
            tag = tag_pattern(group.name).match(line, one.column - 1)
            if tag and tag[0] != group.name:
                yield Leftover(one.path, one.line, one.text, "it is spelt as a tag")


def _is_quoted(group: Group, mention: Reference) -> bool:
    """Whether code has the name as a string, as for `getattr`, `mock.patch` or `Pick`."""
    quoted = rf"""(["'])(?:[\w.]+[.:])?{re.escape(group.name)}\1"""
    return family_of(mention.path) in group.families and bool(re.search(quoted, mention.text))


def _keywords(group: Group, sites: Sites) -> Iterator[Syntax]:
    """Find the keywords that may be passed on to a declared field, as `replace` does."""
    fields = (one for one in group.declarations if one.is_member and one.kind not in FUNCTIONS)
    if not any(one.type and not one.is_assigned for one in fields):
        return
    for name, outcome in group.outcomes.items():
        key = roles.key_of(name)
        if outcome != "ruled out" or name in sites.keys or not key or key[1].of != "callee":
            continue
        is_builtin = key[0].text_of(key[1].owner) in name.table.builtins - {"dict"}
        if not (is_builtin or group.meant_by(name) or parameters_named_by(group, name)):
            yield name


def _stand_ins(group: Group) -> Iterator[Declaration]:
    """Find the members of types that may fit an owner, or be fitted by it, by shape alone."""
    members = [one for one in group.declarations if one.is_member]
    for other in group.namesakes:
        if any(one.name is not other.name for one in group.meant_by(other.name)):
            continue  # it fills or assigns another declaration, which answers for it
        if any(_may_fit(other, own) or _may_fit(own, other) for own in members):
            yield other


def _may_fit(member: Declaration, wanted: Declaration) -> bool:
    """Whether a type with this member may be taken for one that has the other, undeclared."""
    table, scope = wanted.name.table, wanted.scope
    if not isinstance(scope.opens, Type):
        return False
    if table.has_mapped_types:
        return _is_shape(scope)
    if table.bases_are_embedded:
        is_method = member.kind in FUNCTIONS
        if scope.opens.is_structural or is_method:
            return scope.opens.is_structural and is_method
        return _field_names(member.scope) == _field_names(scope)  # such structs convert
    return any("Protocol" in base.text for base in scope.select(scope.opens.bases))


def _field_names(struct: Syntax) -> list[str]:
    return [name.text for name in struct.select("type/0/*/name|0/*/name")]


def _library_bases(group: Group) -> list[str]:
    """Name the libraries' types that an owner or an heir inherits from, or a block implements."""
    members = [one for one in group.declarations if one.is_member]
    if not members or (table := members[0].name.table).bases_are_embedded:
        return []
    if table.methods_apart and not any(one.kind in FUNCTIONS for one in members):
        return []
    starts = [*group.owners, *group.heirs, *(Object(one.scope) for one in members)]
    bases = (base for one in starts for base in group.resolver.types.lineage(one))
    names = (getattr(base, "name", "") for base in bases if not isinstance(base, Object))
    return [
        f"`{name}`" if name else "of its class"
        for name in dict.fromkeys(names)
        if name not in (*table.empty_bases, "object")
    ]


def _may_serve_a_library(member: Declaration) -> bool:
    """Go's exported methods implement interfaces unasked, and some names do so anywhere."""
    name, table = member.name, member.name.table
    if not member.is_member:
        return False
    if table.bases_are_embedded:
        return member.kind in FUNCTIONS and name.text[0].isupper()
    is_every_objects = table.is_typed and member.kind in FUNCTIONS and name.text in table.builtins
    return is_every_objects or name.text in _PROTOCOLS.get(family_of(member.path), ())


def _missing_half(group: Group) -> str:
    """Say whether a member of a mere shape, such as that of a JSON reply, is only read or set."""
    shapes = [one for one in group.declarations if one.is_member and _is_shape(one.scope)]
    if len(shapes) < len(group.declarations) or not shapes:
        return ""
    keys = {name: key[1].of for name in group.resolved if (key := roles.key_of(name))}
    if not {"literal", "props"}.intersection(keys.values()):
        return "sets"
    is_read = "pattern" in keys.values() or any(map(roles.access_of, group.resolved))
    return "" if is_read else "reads"


def _is_shape(scope: Syntax) -> bool:
    """TypeScript compares all types by shape, but seldom two classes, and never two enums."""
    named = declaration_naming(scope)
    is_nominal = scope.type == "enum_declaration" or (named is not None and named.kind == "class")
    return scope.table.has_mapped_types and not is_nominal
