"""The syntax tree of a shell script."""

from typing import NamedTuple


class Text(NamedTuple):
    value: str
    quoted: bool


class Parameter(NamedTuple):
    """`$name` or `${name OPERATOR operand}`. Arithmetic has an operand and no name."""

    name: str
    quoted: bool
    operator: str
    operand: "Word"


class Substitution(NamedTuple):
    """`$(script)`, or with `is_file` the process substitution `<(script)`."""

    script: "Node"
    quoted: bool
    is_file: bool = False


class Array(NamedTuple):
    """The right side of `name=(a b)`."""

    items: "list[Word]"


Word = list[Text | Parameter | Substitution | Array]


class Redirect(NamedTuple):
    operator: str
    target: Word
    """For a here-document, its body."""


class Command(NamedTuple):
    words: list[Word]


class Redirected(NamedTuple):
    body: "Node"
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    stages: "list[Node]"


class Sequence(NamedTuple):
    steps: "list[Node]"


class Subshell(NamedTuple):
    body: "Node"


class Conditional(NamedTuple):
    """A part that may or may not run."""

    body: "Node"


class ForLoop(NamedTuple):
    variable: str
    values: list[Word]
    body: "Node"


class Function(NamedTuple):
    name: str
    body: "Node"


Node = Command | Redirected | Pipeline | Sequence | Subshell | Conditional | ForLoop | Function
