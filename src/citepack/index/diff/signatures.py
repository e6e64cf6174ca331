"""The signatures of declarations: of functions, and of the classes that are called like them."""

import re
from collections.abc import Iterator

from msgspec import Struct, structs

from citepack.index.diff import inheritance
from citepack.index.diff.brackets import Items, items_after, items_from
from citepack.index.diff.changed_symbols import SymbolChange
from citepack.index.diff.conventions import convention_of
from citepack.index.diff.fitting import Parameter, Signature, read_signature
from citepack.index.diff.inquiry import Inquiry
from citepack.index.languages.registry import family_of
from citepack.index.symbols.declarations import FUNCTIONS, Declaration, declaration_naming
from citepack.index.symbols.model import Node
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.signatures import takes_self
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Function, Type
from citepack.index.symbols.values import Library, Object

_KEEPS_PARAMETERS = re.compile(
    r"staticmethod|classmethod|abstractmethod|overload|override|final|cache|lru_cache"
    r"|(?:async)?contextmanager|deprecated|no_type_check"
)
_NOT_AN_ARGUMENT = re.compile(r"\bClassVar\b|\bKW_ONLY\b|\binit\s*=\s*False\b")
_HAS_NO_DEFAULT = re.compile(r"(?s)(?:\w+\.)?field\((?!.*\bdefault)")


class Changed(Struct, frozen=True):
    """A function, a constructor or a class whose calls may have to change."""

    node: Node
    new: Declaration
    signature: Signature
    old: Declaration | None
    was: Signature | None
    """What calls had to fit before, if that is known."""
    made: Syntax | None
    """For a constructor, its type."""

    @property
    def word(self) -> str:
        """The name by which it is called."""
        named = declaration_naming(self.made) if self.made else None
        return named.name.word if named else self.new.name.word

    def __str__(self) -> str:
        return f"`{self.node.symbol}` ({self.node.path}:{self.node.line})"


def changed_signatures(inquiry: Inquiry) -> Iterator[Changed]:
    """The signatures that differ, and those that are left when an overload has gone."""
    for one in inquiry.change.symbols:
        if one.node.kind == "field" or "(" in one.node.symbol or not convention_of(one.node.path):
            continue
        if one.change == "body" and one.node.kind != "class" and not _may_be_decorated(one.node):
            continue
        olds = inquiry.declared_before.declarations_of(one.old) if one.old else []
        old = olds[0] if olds else None
        was = _own_signature(inquiry.before, old) if old else None
        for node in _successors(inquiry, one) if was or not old else ():
            for new in inquiry.declared_after.declarations_of(node)[:1]:
                signature, made = _own_signature(inquiry.after, new), _made_by(inquiry.after, new)
                is_retyped = one.change == "signature" and new.name.table.has_overloads
                if signature and (signature != was or is_retyped) and (was or made):
                    yield Changed(node, new, signature, old, was, made)


def _may_be_decorated(node: Node) -> bool:
    """A decorator counts as the body, though `@staticmethod` changes what a call gives."""
    return node.kind in ("method", "constant") and family_of(node.path) in ("python", "javascript")


def _successors(inquiry: Inquiry, change: SymbolChange) -> list[Node]:
    """What the callers of a definition reach now."""
    old, new = change.old, change.new
    if old is None:  # only a class's first constructor changes what its callers have to give
        owners = inquiry.change.before.sources.defined(change.node.path, change.node.owner)
        return [change.node] if owners and change.node.kind != "class" else []
    left = (
        inquiry.sources.defined(old.path, old.symbol)
        if new is None or new.symbol != old.symbol
        else []
    )
    return [new, *left] if new else left


def _made_by(resolver: Resolver, declaration: Declaration) -> Syntax | None:
    if declaration.kind in ("class", "type"):
        return declaration.node if isinstance(declaration.node.opens, Type) else None
    name = declaration.name
    if declaration.kind != "constructor" and name.text not in name.table.constructors:
        return None
    owner = resolver.types.owner_of(declaration)
    return owner.scope if isinstance(owner, Object) and declaration.is_member else None


def is_python(node: Syntax) -> bool:
    return family_of(node.file.path) == "python"


def signature_of(declaration: Declaration) -> Signature | None:
    """None for what can't be called, or can in ways that its text doesn't show."""
    convention, function = convention_of(declaration.path), declaration.function
    table = declaration.name.table
    if convention is None or (
        function and isinstance(function.opens, Function) and function.opens.is_getter
    ):
        return None
    items = _items_of(declaration)
    if items is None or (function and table.exports and re.search(r"\barguments\b", function.text)):
        return None
    is_method = function is not None and is_python(declaration.name) and bool(takes_self(function))
    signature = read_signature(
        items, convention, has_receiver=is_method or _takes_instance(declaration, items)
    )
    if table.bases_are_embedded and declaration.is_member:  # Go's `Type.Method(value)`
        return structs.replace(signature, has_receiver=True)
    if convention.inherits_defaults and inheritance.claims_to_override(declaration):
        optional = (structs.replace(one, is_optional=True) for one in signature.parameters)
        return structs.replace(signature, parameters=tuple(optional))
    return signature


def _takes_instance(declaration: Declaration, items: Items) -> bool:
    """In Zig and Lua, any function whose first parameter fits may be called as a method."""
    if not (declaration.path.endswith((".zig", ".lua")) and items.texts):
        return False
    owner = re.escape(declaration.scope.text_of("../0"))
    return (
        re.search(rf"^self\b|\b(?:Self|This|{owner or 'Self'})\b(?:\(\))?$", items.texts[0])
        is not None
    )


def _items_of(declaration: Declaration) -> Items | None:
    function = declaration.function
    if function and function is declaration.value:  # `const f = (a) => ...`
        if (alone := function.first("parameter")) is not None:
            return Items([alone.text])
        parameters = function.first("parameters") if declaration.type is None else None
        return items_from(parameters.node) if parameters else None
    # Where a constructor has no name of its own, the type's name may be followed by parameters.
    is_class = declaration.kind in ("class", "type") and not declaration.name.table.constructors
    if not (is_class or declaration.kind in FUNCTIONS):
        return None
    if declaration.path.endswith(".rb") and not declaration.node.first("parameters"):
        return Items([])
    return items_after(declaration.name)


def constructor_signatures(
    resolver: Resolver, made: Object
) -> tuple[Syntax, list[Signature | None]]:
    """The ways to make an instance, and the type that declares them."""
    found = resolver.types.constructors(made)
    owner = found[0].owner.scope if found and found[0].owner else made.scope
    if _is_dataclass(made.scope) and owner is not made.scope:
        found, owner = [], made.scope
    signatures = [signature_of(one.declaration) for one in found]
    if (
        (named := declaration_naming(owner))
        and (own := _own_signature(resolver, named))
        and not (found and owner.table.constructors)
    ):
        signatures.append(own)
    elif owner.first(":primary_constructor") or "AllArgsConstructor" in owner.text_of(":modifiers"):
        signatures.append(None)
    return owner, signatures


def _own_signature(resolver: Resolver, declaration: Declaration) -> Signature | None:
    is_python_class = declaration.kind == "class" and is_python(declaration.name)
    return (
        _from_fields(resolver, declaration.node) if is_python_class else signature_of(declaration)
    )


def unknown_decorator(declaration: Declaration) -> str:
    """A Python decorator that may give a function or a class other parameters."""
    decorators = declaration.node.select("../:decorator") if is_python(declaration.name) else []
    names = (one.text.partition("(")[0].lstrip("@") for one in decorators)
    return next(
        (one for one in names if not _KEEPS_PARAMETERS.fullmatch(one.rpartition(".")[2])), ""
    )


def _from_fields(resolver: Resolver, scope: Syntax) -> Signature | None:
    """The constructor that Python makes from the fields of a dataclass or a named tuple."""
    fields: dict[str, Parameter] = {}
    lineage = resolver.types.lineage(Object(scope))
    is_tuple = any(isinstance(one, Library) and one.name == "NamedTuple" for one in lineage)
    if not is_tuple and (not _is_dataclass(scope) or inheritance.has_foreign_base(resolver, scope)):
        return None
    for owner in reversed(lineage):
        if isinstance(owner, Object) and (is_tuple or _is_dataclass(owner.scope)):
            if "kw_only" in (owner.scope.parent or owner.scope).text.lower():
                return None
            for field in owner.scope.select(
                "body/:expression_statement/:assignment+body/:assignment"
            ):
                if field.first("type") and not _NOT_AN_ARGUMENT.search(field.text):
                    value = field.text_of("right")
                    name = field.text_of("left")
                    fields[name] = Parameter(name, bool(value) and not _HAS_NO_DEFAULT.match(value))
    return Signature(tuple(fields.values()))


def _is_dataclass(scope: Syntax) -> bool:
    named = declaration_naming(scope)
    decorators = [one.text for one in scope.select("../:decorator")] if named else []
    return any(
        re.match(r"@(?:dataclasses\.)?dataclass\b(?!.*init=False)", one) for one in decorators
    )
