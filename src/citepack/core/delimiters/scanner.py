"""A scanner that skips comments and literals, and lists the brackets between them."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

Rule = Callable[["DelimiterScanner", re.Match[str]], None]
"""Handles a token. The scanner stands at the token's end, and the rule may move it."""

CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LOOK_BACK = 80


class DelimiterError(Exception):
    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset
        self.message = message


class CertainError(DelimiterError):
    """An error that stands even if the grammar accepts the file, since it is lenient there."""


class UndecidedError(Exception):
    """The file's own text doesn't tell whether it is balanced."""


class Token(NamedTuple):
    kind: str
    """`open` or `close`; or the preprocessor's `if`, `elif`, `else`, `endif` or `error`."""
    text: str
    offset: int
    closer: str = ""
    """What closes an `open` token."""


class Lexicon:
    """A language's tokens, as patterns in order of priority. Brackets are implied."""

    def __init__(
        self,
        rules: Mapping[str, Rule],
        unfinished: str = "(?!)",
        start: Callable[["DelimiterScanner"], None] | None = None,
        finish: Callable[["DelimiterScanner"], None] | None = None,
    ) -> None:
        self.rules = {
            r"(?m:^)(?:<{7} |>{7} |```)": _stray_marker,
            **rules,
            r"[(\[{]": _open_bracket,
            r"[)\]}]": _close_bracket,
        }
        self.unfinished = unfinished
        """Matches the end of code that stops in the middle of a statement."""
        self.start = start
        """Reads what comes before the code, in a file that begins as markup."""
        self.finish = finish

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"(?:{rule})(?P<r{i}>)" for i, rule in enumerate(self.rules)))

    @cached_property
    def rule_of_group(self) -> dict[str | None, Rule]:
        return {f"r{i}": rule for i, rule in enumerate(self.rules.values())}


class DelimiterScanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.tokens: list[Token] = []
        self.lexicon = Lexicon({})
        self.depth = 0
        """Brackets that are open in the innermost piece of code."""
        self.code_start = 0
        self.literal_end = -1
        """Where the last literal ended whose final character looks like an operator."""
        self.heredocs: list[re.Match[str]] = []
        """The heredocs whose bodies begin on the next line."""
        self.templates: list[tuple[int, int]] = []
        """The spans of Python's f-strings and t-strings."""
        self.elements: list[str] = []
        """The names of the open elements, in markup."""
        self.unbalanced_macros: dict[str, str] = {}
        """The code of each C macro whose own brackets don't pair up."""
        self._code_end_before: dict[int, int] = {}

    def scan_file(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        if lexicon.start:
            lexicon.start(self)
        elif self.text.startswith(("#!/", "#! /")):
            self.take(".*")
            self.mark_comment(0)
        self.scan_code(lexicon)
        if lexicon.finish:
            lexicon.finish(self)

    def scan_code(self, lexicon: Lexicon, stop: str = "") -> str:
        """Scan up to and including a token of `stop` outside brackets, and return that token."""
        outer = self.lexicon, self.depth, self.code_start
        self.lexicon, self.depth, self.code_start = lexicon, 0, self.position
        found = ""
        while token := lexicon.pattern.search(self.text, self.position):
            self.position = token.end()
            if self.depth <= 0 and stop and token[0] in stop:
                found = token[0]
                break
            lexicon.rule_of_group[token.lastgroup](self, token)
        else:
            self.position = len(self.text)
        self.lexicon, self.depth, self.code_start = outer
        return found

    def scan_embedded(self, lexicon: Lexicon | None = None, stop: str = "}") -> str:
        """Scan the code after a `{` in a string or in markup."""
        start = self.position - 1
        self.open("{", start, "}")
        found = self.scan_code(lexicon or self.lexicon, stop + ")]")
        if not found:
            raise DelimiterError(start, "`{` is never closed")
        self.close(found if found in ")]" else "}", self.position - 1)
        return found

    def expect(
        self, pattern: str, start: int, what: str, error: type[DelimiterError] = DelimiterError
    ) -> re.Match[str]:
        """Move past the next match. If there is none, report that `what` is never closed."""
        found = re.compile(pattern).search(self.text, self.position)
        if not found:
            raise error(start, f"{what} is never closed")
        self.position = found.end()
        return found

    def take(self, pattern: str) -> re.Match[str] | None:
        """Move past the pattern if it matches right here."""
        found = self.peek(pattern)
        if found:
            self.position = found.end()
        return found

    def peek(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.position)

    def open(self, text: str, offset: int, closer: str) -> None:
        self.tokens.append(Token("open", text, offset, closer))

    def close(self, text: str, offset: int) -> None:
        self.tokens.append(Token("close", text, offset))

    def mark_comment(self, start: int) -> None:
        """Record that the text from `start` to here isn't code."""
        self._code_end_before[self.position] = self.code_end(start)

    def code_end(self, offset: int) -> int:
        """Where the last code before `offset` ends, ignoring space and comments."""
        while offset and offset not in self._code_end_before and self.text[offset - 1].isspace():
            offset -= 1
        return self._code_end_before.get(offset, offset)

    def code_before(self, offset: int) -> str:
        """The last few characters of code before `offset`. A literal stands as `0`."""
        end = self.code_end(offset)
        if end == self.literal_end:
            return "0"
        return self.text[max(end - _LOOK_BACK, self.code_start) : end]

    def check_ending(self, lexicon: Lexicon) -> None:
        if re.search(rf"(?:{lexicon.unfinished})\Z", self.code_before(len(self.text))):
            offset = self.code_end(len(self.text)) - 1
            raise DelimiterError(offset, "The file ends in the middle of a statement")


def _stray_marker(_scanner: DelimiterScanner, token: re.Match[str]) -> None:
    what = "A Markdown fence" if "`" in token[0] else "A conflict marker"
    raise DelimiterError(token.start(), f"{what} is left in the code")


def _open_bracket(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.depth += 1
    scanner.open(token[0], token.start(), CLOSERS[token[0]])


def _close_bracket(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.depth -= 1
    scanner.close(token[0], token.start())


def skip(_scanner: DelimiterScanner, _token: re.Match[str]) -> None:
    """Ignore a token that its pattern matched whole."""


def comment(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.mark_comment(token.start())


def block_comment(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.expect(r"\*/", token.start(), "A comment")
    scanner.mark_comment(token.start())


def nested_comment(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    depth = 1
    while depth:
        found = scanner.expect(r"/\*|\*/", token.start(), "A comment", CertainError)
        depth += 1 if found[0] == "/*" else -1
    scanner.mark_comment(token.start())


def scan_string(
    scanner: DelimiterScanner,
    start: int,
    end: str,
    *,
    escape: str = r"\\[\s\S]",
    embed: str = "(?!)",
    multiline: bool = False,
) -> None:
    """Move past a string's body. `end`, `escape` and `embed`, which starts code, are patterns."""
    pattern = rf"{escape}|(?P<end>{end})|(?P<embed>{embed})"
    if not multiline:
        pattern += r"|(?P<newline>\n)"
    while (found := scanner.expect(pattern, start, "A string").lastgroup) != "end":
        if found == "embed":
            scanner.scan_embedded()
        elif found == "newline":
            raise DelimiterError(start, "A string is never closed")


def string(
    end: str, *, escape: str = r"\\[\s\S]", embed: str = "(?!)", multiline: bool = False
) -> Rule:
    """Make the rule for a string with a fixed ending."""
    return lambda scanner, token: scan_string(
        scanner, token.start(), end, escape=escape, embed=embed, multiline=multiline
    )
