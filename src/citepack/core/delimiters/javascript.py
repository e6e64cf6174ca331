"""The tokens of JavaScript, TypeScript and JSX."""

import re

from citepack.core.delimiters.scanner import (
    DelimiterError,
    DelimiterScanner,
    Lexicon,
    Rule,
    UndecidedError,
    block_comment,
    comment,
    skip,
    string,
)

# After these a value begins, so `/` starts a regular expression and `<` an element.
_BEFORE_VALUE = re.compile(
    r"(?:\A|[(\[{,;:?=&|^~*%/<]|=>|\s>|\.\.\.|(?<!\+)\+|(?<!-)-|(?<![\w)\]!])!++"
    r"|(?<![\w$.#])(?:return|typeof|case|default|do|else|in|of|yield|await|throw)!*+)\Z"
)
_CONDITION = re.compile(r"\b(?:if|while|for) ?\((?:[^()]|\([^()]*+\))*+\)\Z")
_REGEX_BODY = re.compile(r"(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\[\n])++/")
_MAX_GUESSED_REGEX = 300
_NAME = r"[\w$][\w$.:-]*+"
_TYPE_PARAMETERS = (
    r"\s*+(?:const\s++)?[\w$]++(?:\s*+(?:/\*[^*]*+\*/\s*+)?[,=]|\s*+:\s|\s++extends\s++[^=>])"
)
_SIGNATURE = r"[\w$]++>\s*+\("
_TYPE_ARGUMENT_PART = r"=>|[<>]"
_UNFINISHED = (
    r"[=,]|=>|&&|\|\||\D\.|(?<![\w$.])(?:import|export|const|function|class|extends|new)"
    r"|\} from"
)


def _slash(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    before = scanner.code_before(token.start())
    starts_statement = (before.endswith("}") and scanner.peek(r"\S")) or _CONDITION.search(before)
    if not (starts_statement or _BEFORE_VALUE.search(before)):
        return
    # A guess that fails is no error, and so mustn't read to the end of a long line each time.
    limit = scanner.position + _MAX_GUESSED_REGEX if starts_statement else len(scanner.text)
    if body := _REGEX_BODY.match(scanner.text, scanner.position, limit):
        scanner.position = scanner.literal_end = body.end()
    elif not starts_statement:
        raise DelimiterError(token.start(), "A regular expression is never closed")


def _less_than(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    before = scanner.code_before(token.start())
    if not _BEFORE_VALUE.search(before) or not scanner.peek(r"\s*+(?:[^\W\d]|[$>])"):
        return
    if before.endswith("of") or scanner.peek(_TYPE_PARAMETERS):  # `of<T>()` is a call
        return
    # `<T>(` starts a generic function, unless it is an element whose text starts with a bracket.
    if generic := scanner.peek(_SIGNATURE):
        closing_tag = f"</{generic[0].partition('>')[0]}>"
        if scanner.text.find(closing_tag, scanner.position, scanner.position + 20_000) < 0:
            return
    _element(scanner, token.start())
    scanner.literal_end = scanner.position


def _element(scanner: DelimiterScanner, start: int) -> None:
    found = scanner.take(rf"\s*+({_NAME})")
    name = found[1] if found else ""
    what = f"`<{name}>`"
    depth = 1 if scanner.take("<") else 0
    while depth:
        depth += {"<": 1, ">": -1}.get(scanner.expect(_TYPE_ARGUMENT_PART, start, what)[0], 0)
    if _attributes(scanner, start, what) == "/":
        return
    while (part := scanner.expect(r"[{}]|<(?:\s*+/(?![/*]))?", start, what))[0] in ("{", "<"):
        if part[0] == "{":
            scanner.scan_embedded()
        else:
            _element(scanner, part.start())
    if part[0] == "}":
        raise DelimiterError(part.start(), "`}` closes nothing")
    if not scanner.take(rf"\s*+{re.escape(name)}\s*+>"):
        raise DelimiterError(start, f"{what} is never closed")


def _attributes(scanner: DelimiterScanner, start: int, what: str) -> str:
    """Move past the end of a tag, and return `/` if it closes itself."""
    while True:
        part = scanner.expect(r"""//.*|/\*|/\s*+>|["'<>{}()\[\]]""", start, what)
        if part[0] == "{":
            scanner.scan_embedded()
        elif part[0] == "<":
            _element(scanner, part.start())
        elif part[0] in "\"'":
            scanner.expect(part[0], part.start(), "A string")
        elif part[0] == "/*":
            block_comment(scanner, part)
        elif part[0] in "}()[]":
            raise DelimiterError(part.start(), f"`{part[0]}` is out of place in {what}")
        elif not part[0].startswith("//"):
            return part[0][0]


def _give_up(_scanner: DelimiterScanner, _token: re.Match[str]) -> None:
    raise UndecidedError  # Qt's translations are XML, and also end in `.ts`


_RULES: dict[str, Rule] = {
    "//.*": comment,
    r"/\*": block_comment,
    '"': string('"'),
    "'": string("'"),
    "`": string("`", embed=r"\$\{", multiline=True),
    "/": _slash,
}
WITHOUT_JSX = Lexicon({r"\A<\?xml": _give_up, **_RULES}, _UNFINISHED)
WITH_JSX = Lexicon({**_RULES, "<[<=]": skip, "<": _less_than}, _UNFINISHED)
