"""Tree-sitter rules for Terraform. A definition is named by its address, such as `var.region`."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_PREFIXES = {
    "resource": (),
    "variable": ("var",),
    **{word: (word,) for word in ("data", "ephemeral", "module", "output", "provider", "check")},
}


def heading(source: ParsedSource, block: Node) -> list[str]:
    """A block's type and its labels."""
    words = (one for one in block.named_children if one.type in ("identifier", "string_lit"))
    return [source.text(word).strip('"') for word in words] or [""]


def address(source: ParsedSource, block: Node) -> str:
    word, *labels = heading(source, block)
    return ".".join([*_PREFIXES[word], *labels]) if labels and word in _PREFIXES else ""


def _block(source: ParsedSource, node: Node) -> NamedRange | list[Node] | None:
    word, line = heading(source, node)[0], first_line(node)
    if word == "locals":
        return node.named_children
    if name := address(source, node):
        kind = "module" if word == "module" else "constant"
        return NamedRange(name, kind, line, line, is_minor=word in ("variable", "output"))
    return None


def _local(source: ParsedSource, node: Node) -> NamedRange | None:
    if node.parent is None or node.parent.parent is None or node.parent.parent.type != "block":
        return None  # a value in a `.tfvars` file
    return span_of(
        f"local.{source.text(child_of_type(node, 'identifier'))}", "constant", node, None
    )


def _modules(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for word in source.around(b"source"):
        attribute = word.parent if source.text(word) == "source" else None
        block = attribute and attribute.parent and attribute.parent.parent
        if attribute and block and attribute.type == "attribute" and block.type == "block":
            kind, *labels = heading(source, block)
            if kind == "module" and labels:
                folder = source.text(child_of_type(attribute, "expression")).strip('"')
                yield Import(folder, (("", labels[0]),), first_line(attribute))


TERRAFORM = Grammar(
    "tree_sitter_hcl:language",
    definitions={"body": inside, "block": _block, "attribute": _local},
    imports=_modules,
)
