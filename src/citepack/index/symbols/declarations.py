"""Which names a file declares and in which scopes, found from the name upwards."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal

from msgspec import Struct

from citepack.index.languages.syntax import last_line
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Cast,
    DeclarationKind,
    Declares,
    Function,
    Locals,
    Namespace,
    Pattern,
    Same,
    Type,
)

_MAX_NAME_DEPTH = 3
_OWN_SCOPE = ("variable", "parameter", "type_parameter")
TYPES = ("class", "type", "alias", "type_parameter", "module")
FUNCTIONS = ("function", "constructor")


class Step(Struct, frozen=True):
    """One move from a value to the part of it that a pattern takes."""

    by: Literal["position", "result", "key", "type"]
    which: int | str | Syntax | None


class Declaration(Struct, frozen=True, eq=False):
    name: Syntax
    node: Syntax
    rule: Declares
    scope: Syntax
    value: Syntax | None
    steps: tuple[Step, ...]
    is_assigned: bool
    """A field that is made by assigning to it, which a base class may have done already."""

    @property
    def kind(self) -> DeclarationKind:
        return self.rule.kind

    @property
    def path(self) -> str:
        return self.name.file.path

    @property
    def type(self) -> Syntax | None:
        return self.node.first(self.rule.type)

    @property
    def is_member(self) -> bool:
        in_type = isinstance(self.scope.opens, Type) and self.kind != "type_parameter"
        return (in_type and not self.rule.is_local) or bool(self.rule.owner)

    @property
    def is_local(self) -> bool:
        if self.kind == "outer" or self.rule.is_local:
            return True
        return not (self.is_member or isinstance(self.scope.opens, Namespace))

    @property
    def function(self) -> Syntax | None:
        """The function that it declares, or is given as its value."""
        nodes = (self.node if self.kind in FUNCTIONS else None, self.value)
        return next((one for one in nodes if one and isinstance(one.opens, Function)), None)


def declaration_of(name: Syntax) -> Declaration | None:
    """The declaration that introduces this name or pattern, if one does."""
    memo = name.file.memo
    if name not in memo:
        memo[name] = _find_declaration(name)
    found: Declaration | None = memo[name]
    return found


def declared_in(scope: Syntax, name: str) -> list[Declaration]:
    """A scope's own declarations of a name, in order."""
    memo = scope.file.memo
    if (scope, name) not in memo:
        spelling = scope.file.spelling(name)
        memo[scope, name] = [
            found
            for found in map(declaration_of, _names_in(scope, name))
            if found and _belongs(found, scope) and found.name.name == spelling
        ]
    declarations: list[Declaration] = memo[scope, name]
    return declarations


def _names_in(scope: Syntax, name: str) -> Iterator[Syntax]:
    """A name's occurrences in a scope, passing over the bodies that can't declare it there."""
    start, keeps_bodies = scope.start, isinstance(scope.opens, Type)  # `self.x = 1` is in one
    while found := scope.file.next_holding(name, start, scope.end):
        node, start = found
        inner = () if keeps_bodies else takewhile(lambda one: one is not scope, node.scopes())
        bodies = [one.first("body") for one in inner if isinstance(one.opens, Function | Type)]
        if closed := [body for body in bodies if body and body.holds(node)]:
            start = closed[-1].end
        elif node.is_name:
            yield node


def declarations_under(node: Syntax) -> Iterator[Declaration]:
    """Every declaration in a node, nested ones included."""
    return filter(None, map(declaration_of, node.descendants(node.table.names)))


def declarations_around(node: Syntax, line: int) -> Iterator[Declaration]:
    """The declarations in a node that hold a line, from the outside in."""
    pending = [node]
    while pending:
        node = pending.pop()
        parts = (part for rule in rules_of(node) for part in node.select(rule.name))
        for part in parts:
            yield from (one for one in declarations_under(part) if one.node is node)
        pending += (
            node.file.wrap(child, node)
            for child in reversed(node.node.named_children)
            if child.start_point[0] < line <= last_line(child)
        )


def rules_of(node: Syntax) -> tuple[Declares, ...]:
    rules = node.rule_in(node.table.declarations)
    return (rules,) if isinstance(rules, Declares) else rules if isinstance(rules, tuple) else ()


def declaration_naming(scope: Syntax) -> Declaration | None:
    """The declaration that gives a scope its name: its own, or the one whose value it is."""
    for rule in rules_of(scope):
        if rule.kind not in _OWN_SCOPE and (name := scope.first(rule.name)):
            return declaration_of(name)
    part = scope
    for node in islice(scope.ancestors(), _MAX_NAME_DEPTH):
        for rule in rules_of(node):
            if {part, scope} & {*node.select(rule.value), *node.select(rule.type)}:
                name = node.first(rule.name)
                return declaration_of(name) if name and name.is_name else None
        if not isinstance(node.rule, Same | Cast):
            break
        part = node
    return None


def _belongs(declaration: Declaration, scope: Syntax) -> bool:
    """A parameter that is also a field belongs to both scopes."""
    is_own_parameter = declaration.kind == "parameter" and declaration.node.scope is scope
    return declaration.scope is scope or (is_own_parameter and not declaration.node.opens)


def _find_declaration(name: Syntax) -> Declaration | None:
    part, steps, is_assigned = _through_patterns(name)
    for node in islice(part.ancestors(), name.table.name_depth):
        for rule in rules_of(node):
            names = node.select(rule.name)
            if part not in names:
                continue
            position, values = names.index(part), node.select(rule.value)
            if len(values) == len(names):
                values = [values[position]]
            elif values and len(names) > 1:
                steps = (Step("result", position), *steps)
            scope = _scope_for(node, rule, "type" if is_assigned else rule.hoisted_to)
            if scope is None:
                return None
            is_assigned = is_assigned or (rule.hoisted_to == "type" and rule.kind == "variable")
            value = values[0] if values else None
            return Declaration(name, node, rule, scope, value, steps, is_assigned)
    return None


def _through_patterns(name: Syntax) -> tuple[Syntax, tuple[Step, ...], bool]:
    """The outermost pattern around a name, the way back in, and whether the name is on `self`."""
    part, is_assigned, is_rest = name, False, False
    steps: list[Step] = []
    for node in name.ancestors():
        pattern: Pattern | None = node.rule_in(node.table.patterns)
        if pattern is None or part not in node.select(pattern.parts):
            break
        if pattern.by == "position" and not is_rest:
            steps.append(Step("position", _position(part, node)))
        elif pattern.by == "key" and not is_rest:
            steps.append(Step("key", part.text_of(pattern.key)))
        if pattern.type or pattern.by == "unknown":
            steps.append(Step("type", node.first(pattern.type)))
        is_assigned = is_assigned or pattern.by == "self"
        part, is_rest = node, pattern.by == "rest"
    return part, tuple(reversed(steps)), is_assigned


def _position(part: Syntax, pattern: Syntax) -> int:
    """Count the commas before a part, since a gap or a `_` may be no node."""
    return sum(one.type == "," and one.end_byte <= part.start for one in pattern.node.children)


def _scope_for(node: Syntax, rule: Declares, hoisted_to: str) -> Syntax | None:
    if hoisted_to == "type":
        return node.enclosing(Type)
    if hoisted_to == "function":
        wide = (one for one in node.scopes() if isinstance(one.opens, Function | Namespace))
        return next(wide, None)
    if hoisted_to == "file":
        return node.file.root
    scope = node if node.opens and rule.kind in _OWN_SCOPE else node.scope
    is_held = rule.is_local or rule.kind == "type_parameter"
    while scope and isinstance(scope.opens, Locals) and not is_held:
        scope = scope.scope
    return scope
