"""Spells a string so that its quotes make no difference, and everything between them does."""

import re

from tree_sitter import Node

from citepack.index.languages.syntax import ParsedSource

_LITERAL = re.compile(
    r"\w*(?:string|heredoc|nowdoc|regex|scalar|symbol)\w*|char(?:acter)?(?:_literal)?|rune_literal"
    r"|template_literal_type|subshell|shell_command_expression|text(?:_interpolation)?|quoted_key"
)
_ESCAPE = re.compile(r"""\\(?:(['"])|([0-7]{1,3})|.)""", re.S)
# In these languages the two quotes differ, except around such text.
_PLAIN = dict.fromkeys(("yaml", "toml"), re.compile(r"""(['"])[^'"\\\n]*\1"""))
_PLAIN |= dict.fromkeys(("ruby", "php"), re.compile(r"""(['"])[^'"\\\n#$]*\1"""))
_JSX_LINE_BREAK = re.compile(r"[ \t]*\n[ \t\n]*")


def is_literal(node: Node) -> bool:
    """Whether white space inside the node is part of its value."""
    # A template is made of literal fragments, with code between them.
    return node.is_named and node.type != "template_string" and bool(_LITERAL.fullmatch(node.type))


def spell(source: ParsedSource, family: str, node: Node, parent: Node) -> str:
    text = source.text(node)
    if family == "python":
        parts = [node] if node.type == "string" else node.named_children
        spelt = [_python_string(source, part) for part in parts if part.type == "string"]
        return f'{spelt[0][0]}"' + "".join(content for _, content in spelt)
    if family == "javascript" and node.type == "string":
        content = text[1:-1]
        if parent.type == "pair" and parent.children[0] == node and content.isidentifier():
            return content
        return '"' + (content if parent.type == "jsx_attribute" else _unescape_quotes(content))
    if family in _PLAIN and node.type != "plain_scalar" and _PLAIN[family].fullmatch(text):
        return '"' + text[1:-1]
    return f"{node.type} {text}"


def _python_string(source: ParsedSource, node: Node) -> tuple[str, str]:
    """The string's type, and its content in a form that can be joined to the next string's."""
    prefix = source.text(node.children[0]).lower()
    data, position, pieces = source.data, node.children[0].end_byte, []
    for child in node.children:
        if child.type in ("interpolation", "string_end"):
            # The grammar counts a raw string's last backslashes as part of its end.
            end = child.start_byte + len(source.text(child)) - len(source.text(child).lstrip("\\"))
            text = data[position:end].decode(errors="replace")
            if "f" in prefix or "t" in prefix:
                text = text.replace("{{", "{").replace("}}", "}")
            pieces.append(text.replace("\\", "\\\\") if "r" in prefix else _unescape_quotes(text))
            if child.type == "interpolation":
                pieces.append(f"\0{source.text(child)}\0")
            position = child.end_byte
    return prefix.strip("fru'\""), "".join(pieces)


def _unescape_quotes(content: str) -> str:
    # The end of an octal escape is marked, since `"\1" "2"` isn't `"\12"`.
    return _ESCAPE.sub(lambda found: found[1] or found[0] + ("\0" if found[2] else ""), content)


def jsx_text(written: str) -> str:
    """What JSX makes of text: a line break is a space between words, and nothing at either end."""
    return " ".join(filter(None, _JSX_LINE_BREAK.split(written)))
