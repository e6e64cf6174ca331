"""What a name without a receiver means: the scopes around it, then imports, then the package."""

from citepack.index.symbols.declarations import Declaration, declared_in
from citepack.index.symbols.modules import Binding, Modules
from citepack.index.symbols.project_names import ProjectNames
from citepack.index.symbols.roles import Wanted, fitting, wanted_by
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Function, Namespace, Type
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    Absent,
    Declared,
    Library,
    Meanings,
    Module,
    Unknown,
    union,
)


class Names:
    def __init__(self, modules: Modules, types: Types, project: ProjectNames) -> None:
        self._project = project
        self._modules = modules
        self._types = types

    def lookup(self, use: Syntax) -> Meanings:
        name, wanted = use.name, wanted_by(use)
        imports = self._modules.own_bindings(use.file.path, use.text)
        too_late: list[Declaration] = []
        missed: Meanings = ()
        is_deferred = False  # whether the use runs later than the scope that is looked at
        sees_members = use.table.bare_members == "always"
        for scope in use.scopes():
            declared = (
                fitting(declared_in(scope, name), wanted) if _shows(scope, is_deferred) else []
            )
            if isinstance(scope.opens, Type):
                if not is_deferred and (own := [one for one in declared if one.rule.is_local]):
                    return tuple(map(Declared, own))
                if sees_members and not _is_in_header(use, scope):
                    sees_members = use.table.sees_outer_methods or name[:1].isupper()
                    inherited = self._types.member(self._types.self_in(scope), name, use)
                    inherited = tuple(one for one in inherited if not _needs_receiver(one))
                    if any(isinstance(one, Declared) for one in inherited):
                        return inherited
                    missed += tuple(one for one in inherited if _is_lead(one, wanted))
                if use.table.bare_members != "in_type_body" or is_deferred:
                    declared = [one for one in declared if one.kind == "type_parameter"]
            declared = [
                one
                for one in declared
                if not (one.rule.owner or one.is_assigned or one.rule.needs_receiver)
            ]
            if any(one.kind == "outer" for one in declared):
                declared = []
            visible = [one for one in declared if _is_visible(one, use, is_deferred)]
            too_late = too_late or declared
            here = [one for one in imports if _scope_of(one, use) is scope]
            if here or visible:
                return self._bound(visible, here, use)
            for receiver in self._types.receivers_in(scope, use):
                if _is_found(members := self._types.member(receiver, name, use)):
                    return members
            is_deferred = is_deferred or _is_in_body(use, scope)
        outside = self._from_other_files(use)
        if too_late and name not in use.table.builtins and not _is_found(outside):
            return tuple(map(Declared, too_late))
        return outside if _is_found(outside) else outside + missed

    def _bound(self, visible: list[Declaration], imports: list[Binding], use: Syntax) -> Meanings:
        """What a scope's declarations and imports of a name make it mean."""
        visible = visible[-1:] if visible and visible[-1].rule.shadows else visible
        own = (Declared(one) for one in visible if not self._modules.imported_by(one))
        found = union([own, *(self._modules.follow(one, use) for one in imports)])
        is_top = bool(visible) and not visible[0].is_local and visible[0].kind == "function"
        if is_top and use.table.has_overloads and _is_found(more := self._from_other_files(use)):
            return union([found, more])
        return found

    def _from_other_files(self, use: Syntax) -> Meanings:
        path, name, table = use.file.path, use.text, use.table
        if table.guesses_unfound and table.visibility == "project":
            found = self._project.lookup(use)
        else:
            found = self._modules.top_levels.unimported(path, name)
        if found:
            return found
        starred = self._modules.starred(path, name, use)
        if _is_found(starred):
            return starred
        library = Library(name, path=name if name not in table.builtins else "")
        may_be_ours = table.guesses_unfound and not (name[:1].isupper() or wanted_by(use) == "type")
        if name not in table.builtins and (
            may_be_ours or self._modules.top_levels.is_script(use.file)
        ):
            return (Unknown("by name"), Absent((path,)))
        if table.shares_globals and name not in table.builtins:
            starred += self._modules.top_levels.globals_named(name, use)
        return (library, *starred, Absent((path,)))


def _shows(scope: Syntax, is_deferred: bool) -> bool:
    """Whether a scope's own declarations can be named without a receiver, any of them."""
    rule = scope.opens
    if not isinstance(rule, Type) or scope.first(rule.type_parameters):
        return True
    return scope.table.bare_members != "never" and not is_deferred


def _needs_receiver(meaning: object) -> bool:
    return isinstance(meaning, Declared) and meaning.declaration.rule.needs_receiver


def _is_found(meanings: Meanings) -> bool:
    return any(isinstance(one, Declared | Module) for one in meanings)


def _is_lead(meaning: object, wanted: Wanted) -> bool:
    """Whether a failed look among a type's members says where else the name may be."""
    if isinstance(meaning, Library):
        return wanted == "function" and bool(meaning.receiver and meaning.receiver.arguments)
    return isinstance(meaning, Absent) or (isinstance(meaning, Unknown) and bool(meaning.why))


def _is_visible(declaration: Declaration, use: Syntax, is_deferred: bool) -> bool:
    """Whether a declaration has taken effect by the time of a use in its scope."""
    node, in_order = declaration.node, use.table.runs_in_order
    if declaration.kind == "parameter":
        function = declaration.node if node.opens else node.scope
        return not in_order or function is None or _is_in_body(use, function)
    if declaration.kind == "type_parameter" or (is_deferred and not use.table.is_typed):
        return True
    if not in_order and not (declaration.kind == "variable" and declaration.is_local):
        return True
    if declaration.value and declaration.value.holds(use):
        return False
    if declaration.rule.takes != "value" or declaration.rule.hoisted_to:
        return True
    return (node.end if declaration.kind != "variable" else declaration.name.end) <= use.start and (
        not (declaration.type and declaration.type.holds(use))
    )


def _is_in_body(use: Syntax, scope: Syntax) -> bool:
    body = scope.first(scope.opens.body) if isinstance(scope.opens, Function) else None
    return body is not None and body.holds(use)


def _is_in_header(use: Syntax, scope: Syntax) -> bool:
    rule = scope.opens
    header = (
        [*scope.select(rule.bases), *scope.select(rule.adds_to)] if isinstance(rule, Type) else []
    )
    name = scope.first("name")
    is_annotation = name is not None and use.end <= name.end
    return is_annotation or any(node.holds(use) for node in header)


def _scope_of(binding: Binding, use: Syntax) -> Syntax:
    """The function or namespace in which an import binds its name."""
    scopes = use.file.at_line(binding.line).scopes()
    wide = (one for one in scopes if isinstance(one.opens, Function | Namespace))
    return next((one for one in wide if one.line < binding.line), use.file.root)
