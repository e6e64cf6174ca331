"""Reads shell words: quotes, escapes, parameters and substitutions."""

import re
from abc import ABC, abstractmethod

from citepack.hook.events import PayloadError
from citepack.hook.shell.syntax import Array, Node, Parameter, Substitution, Text, Word

MAX_NESTING = 50
WORD_ENDS = " \t\r\n;&|()<>"

_BLANKS = re.compile(r"(?:[ \t\r]+|\\\r?\n)*(?:#.*)?")
_LITERAL = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`}]+""")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_BRACED = r"(\w+|[@*])(?:\[[@*]\])?(:?[-=+?]|##?|%%?|(?=\}))"


class WordScanner(ABC):
    """A position in a script. An unclosed quote or bracket ends where the script does."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.depth = depth

    @abstractmethod
    def script(self, *closers: str) -> Node:
        """Parse commands up to one of `closers`, which is left unread."""

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, *choices: str) -> str:
        """Read the first of `choices` that comes next. Return it, or an empty string."""
        for choice in choices:
            if self.text.startswith(choice, self.position):
                self.position += len(choice)
                return choice
        return ""

    def take_match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.position)
        return self.take(found[0]) if found else ""

    def skip_blanks(self) -> None:
        """Skip spaces, line continuations and a comment."""
        self.take_match(_BLANKS)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise PayloadError(f"The command is nested more than {MAX_NESTING} levels deep.")

    def word(self) -> Word:
        """Read one word. It is empty when an operator comes next."""
        self.skip_blanks()
        if self.take("<(", ">("):
            return [Substitution(self._enclosed_script(), quoted=True, is_file=True)]
        # bash would drop these backslashes, but whoever writes `C:\` or `.\` means a path.
        is_windows_path = self.peek(3)[1:] == ":\\" or self.peek(3).startswith((".\\", "..\\"))
        parts: Word = []
        while True:
            if is_windows_path and self.take("\\"):
                parts.append(Text("/", quoted=True))
            elif self.peek() not in WORD_ENDS:
                parts += self._unquoted_part()
            elif parts and self.peek() == "(" and self.text[self.position - 1] == "=":
                parts.append(self._array())
            elif parts and self.peek() == "(" and self.text[self.position - 1] in "!@+*?":
                parts.insert(0, self.parenthesized())  # an extended glob: nothing of it is known
            else:
                return parts

    def quoted_text(self, closer: str = "") -> Word:
        """Read the inside of double quotes, or with no closer a here-document's body."""
        parts: Word = [Text("", quoted=True)]
        plain = re.compile(rf"[^\\$`{closer}]+")
        while self.peek() and not (closer and self.take(closer)):
            if self.peek() in "$`":
                parts += self._expansion(quoted=True)
            elif self.take("\\"):
                escaped = self.take("\n", "\\", "$", "`", *closer) or "\\"
                parts.append(Text(escaped.strip("\n"), quoted=True))
            else:
                parts.append(Text(self.take_match(plain), quoted=True))
        return parts

    def parenthesized(self) -> Parameter:
        """Read arithmetic or a pattern, from `(` to its partner. Only its substitutions matter."""
        self.descend()
        parts: Word = []
        unclosed = 0
        while char := self.peek():
            if char in WORD_ENDS:
                self.position += 1
                unclosed += {"(": 1, ")": -1}.get(char, 0)
            else:
                parts += self._unquoted_part()
            if not unclosed:
                break
        self.depth -= 1
        return Parameter("", True, "", parts)

    def _unquoted_part(self) -> Word:
        if self.take("'"):
            return [Text(self._until("'"), quoted=True)]
        if self.take('"', '$"'):
            return self.quoted_text('"')
        if self.take("$'"):
            body = self._until_unescaped("'")
            return [Text(decode_escapes(body), quoted=True)]
        if self.peek() in "$`":
            return self._expansion(quoted=False)
        if self.take("\\\n", "\\\r\n"):
            return []
        if self.take("\\"):
            return [Text(self.take(self.peek()), quoted=True)]
        return [Text(self.take_match(_LITERAL) or self.take(self.peek()), quoted=False)]

    def _expansion(self, *, quoted: bool) -> Word:
        if self.take("`"):
            inner = re.sub(r"\\([`$\\])", r"\1", self._until_unescaped("`"))
            return [Substitution(type(self)(inner, self.depth).script(), quoted)]
        self.take("$")
        if self.peek(2) == "((":
            return [self.parenthesized()]
        if self.take("("):
            return [Substitution(self._enclosed_script(), quoted)]
        if self.take("{"):
            return [self._braced_parameter(quoted)]
        name = self.take_match(_NAME)
        return [Parameter(name, quoted, "", []) if name else Text("$", quoted)]

    def _braced_parameter(self, quoted: bool) -> Parameter:
        self.descend()
        name = operator = ""
        if found := re.compile(_BRACED).match(self.text, self.position):
            name, operator = found.groups()
            self.position = found.end()
        operand: Word = []
        while self.peek() and not self.take("}"):
            operand += self._unquoted_part()
        self.depth -= 1
        return Parameter(name, quoted, operator, operand)

    def _enclosed_script(self) -> Node:
        script = self.script(")")
        self.take(")")
        return script

    def _array(self) -> Array:
        self.descend()
        self.take("(")
        items = []
        while (item := self.word()) or self.take("\n"):
            items += [item] if item else []
        self.take(")")
        self.depth -= 1
        return Array(items)

    def _until(self, closer: str) -> str:
        end = self.text.find(closer, self.position)
        body = self.take(self.text[self.position : end if end >= 0 else None])
        self.take(closer)
        return body

    def _until_unescaped(self, closer: str) -> str:
        body = self.take_match(re.compile(rf"(?s)(?:[^\\{closer}]+|\\.?)*+"))
        self.take(closer)
        return body


def decode_escapes(text: str) -> str:
    """Decode the common backslash escapes of `$'...'` and `printf`. A NUL becomes a newline."""
    meanings = {"n": "\n", "t": "\t", "0": "\n"}
    return re.sub(r"""\\([nt0\\'"])""", lambda found: meanings.get(found[1], found[1]), text)
