"""What a JavaScript module offers under other names than their own."""

from collections.abc import Iterator

from citepack.index.symbols.syntax import Syntax


def exports(root: Syntax) -> dict[str, Syntax]:
    """By exported name. The empty name is for what replaces the whole module."""
    found: dict[str, Syntax] = {}
    for statement in root.select(":export_statement"):
        found.update(_exported_by(statement))
    for assignment in root.select(":expression_statement/:assignment_expression"):
        found.update(_assigned_by(assignment))
    return found


def is_script(root: Syntax) -> bool:
    """A file that is no module shares its names with all others. So does `declare global`."""
    if "is script" not in root.file.memo:
        is_module = root.first(":import_statement,:export_statement") is not None
        data = root.file.source.data
        is_script = not is_module and b"require(" not in data and b"exports" not in data
        root.file.memo["is script"] = is_script or b"declare global" in data
    return bool(root.file.memo["is script"])


def _exported_by(statement: Syntax) -> Iterator[tuple[str, Syntax]]:
    if statement.first("source"):
        return
    if statement.first(":default,:=") and (value := statement.first("declaration|value|0")):
        yield "default", _named(value)
        if statement.first(":="):
            yield "", _named(value)
    for specifier in statement.select(":export_clause/*"):
        if name := specifier.first("name"):
            yield specifier.text_of("alias") or name.text, name


def _assigned_by(assignment: Syntax) -> Iterator[tuple[str, Syntax]]:
    targets, value = [], assignment
    while value.type == "assignment_expression" and (right := value.first("right")):
        targets.append(value.text_of("left").removeprefix("module."))
        value = right
    if "exports" in targets:
        yield from (("", _named(value)), ("default", _named(value)))
        for member in value.select("*") if value.type == "object" else ():
            if (named := member.first("value") or member).is_name:
                yield member.text_of("key") or named.text, named
    for target in targets:
        if target.startswith("exports.") and value.is_name:
            yield target.removeprefix("exports."), value


def _named(value: Syntax) -> Syntax:
    """The name that a value goes by. A component keeps it in wrappers such as `memo(Cart)`."""
    inner = value
    while inner.type == "call_expression" and (argument := inner.first("arguments/0")):
        inner = argument
    if inner is not value and inner.is_name and inner.text[0].isupper():
        return inner
    return value.first("name") or value
