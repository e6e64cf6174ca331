"""The tokens of C, C++, C#, Go, Java, Kotlin and Rust."""

import re
from collections import Counter

from citepack.core.delimiters.scanner import (
    CLOSERS,
    DelimiterError,
    DelimiterScanner,
    Lexicon,
    Rule,
    Token,
    UndecidedError,
    block_comment,
    comment,
    nested_comment,
    scan_string,
    skip,
    string,
)

_CHARACTER = r"'(?:\\.[^'\n]{0,10}|[^'\\\n]{1,8})'"
_C_STRING = r'"(?:\\[\s\S]|[^"\\\n])*+"?'
_C_LINE_COMMENT = r"//(?:\\\n|.)*+"
_C_TEXT = rf"{_C_STRING}|{_CHARACTER}|{_C_LINE_COMMENT}|/\*[\s\S]*?(?:\*/|\Z)"
_RAW_START = r'(?<!\w)(?:u8|[uUL])?R"[^\s()\\"]{0,16}\('
_DIRECTIVE = r"(?m:^)[ \t\f]*+(?:/\*[^*\n]*+\*/[ \t]*+)?#[ \t]*+"
_CONDITIONALS = {
    **dict.fromkeys(("if", "ifdef", "ifndef"), "if"),
    **dict.fromkeys(("elif", "elifdef", "elifndef"), "elif"),
    **{word: word for word in ("else", "endif", "error")},
}


def _directive(rest_of_line: str) -> Rule:
    def rule(scanner: DelimiterScanner, token: re.Match[str]) -> None:
        name = scanner.take(r"\w*+")
        kind = _CONDITIONALS.get(name[0] if name else "")
        is_dead = kind in ("if", "elif") and scanner.peek(r"[ \t(]*+(?:0|false)\b(?!.*\|\|)")
        rest = scanner.take(rest_of_line)
        code = re.sub(rf"<[\w./-]++>|{_C_TEXT}", "", rest[0] if rest else "")
        if any(_surplus(code)):
            if kind in ("if", "elif"):
                raise DelimiterError(token.end(), "The brackets in this condition don't match")
            if name and name[0] == "define" and (macro := re.search(r"\w+", code)):
                scanner.unbalanced_macros[macro[0]] = code
        if kind:
            scanner.tokens.append(Token(kind, "", token.end()))
        if is_dead:
            _skip_branch(scanner, token.end())
        scanner.mark_comment(token.start())

    return rule


def _surplus(code: str) -> list[int]:
    """How many more of each kind of bracket are opened than closed."""
    return [code.count(opener) - code.count(closer) for opener, closer in CLOSERS.items()]


def _check_macros(scanner: DelimiterScanner) -> None:
    """Give up on a file whose macros open or close brackets for the code around them."""
    if not scanner.unbalanced_macros:
        return
    code = re.sub(rf"{_DIRECTIVE}(?:\\\n|.)*+|{_C_TEXT}", "", scanner.text)
    words = Counter(re.findall(r"\w+", code))
    surpluses = [
        [words[name] * count for count in _surplus(body)]
        for name, body in scanner.unbalanced_macros.items()
    ]
    if any(map(sum, zip(*surpluses, strict=True))):
        raise UndecidedError


def _skip_branch(scanner: DelimiterScanner, start: int) -> None:
    """Move to the directive that ends an `#if 0` branch, which may hold anything."""
    scanner.tokens.append(Token("error", "", start))
    depth = 0
    while True:
        found = scanner.expect(rf"{_DIRECTIVE}(if|el|endif)|{_C_TEXT}", start, "`#if`")
        if found[1] in ("el", "endif") and not depth:
            scanner.position = found.start()
            return
        depth += {"if": 1, "endif": -1}.get(found[1], 0)


def _cpp_raw_string(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    delimiter = token[0].partition('"')[2][:-1]
    scanner.expect(re.escape(f'){delimiter}"'), token.start(), "A string")


def _rust_raw_string(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.expect('"' + "#" * token[0].count("#"), token.start(), "A string")


def _csharp_string(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    prefix = token[0].rstrip('"')
    is_verbatim = "@" in prefix
    if not is_verbatim and (more := scanner.take('""+')):
        scanner.expect(f'"{more[0]}', token.start(), "A string")
        return
    escape = '""' if is_verbatim else r"\\."
    if "$" not in prefix:
        scan_string(scanner, token.start(), '"', escape=escape, multiline=is_verbatim)
        return
    pattern = rf'{escape}|\{{\{{|["{{]'
    while (found := scanner.expect(pattern, token.start(), "A string")[0]) != '"':
        if found == "{" and scanner.scan_embedded(_CSHARP_FIELD, stop="}:") == ":":
            scanner.expect("}", token.start(), "A string")  # a format, which is text


def _kotlin_string(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    embed = rf"\${{{max(token[0].count('$'), 1)}}}\{{"
    if token[0].endswith('"""'):
        scan_string(scanner, token.start(), '"{3,}', escape="(?!)", embed=embed, multiline=True)
    else:
        scan_string(scanner, token.start(), '"', embed=embed)


C = Lexicon(
    {
        _DIRECTIVE: _directive(
            rf'(?:[ \t]*+<[^>\n]*+>)?(?:R"([^\s()\\"]{{0,16}})\([\s\S]*?(?:\)\1"|\Z)'
            rf"|{_C_TEXT}|\\[ \t]*+\n|.)*+"
        ),
        _C_LINE_COMMENT: comment,
        r"/\*": block_comment,
        _RAW_START: _cpp_raw_string,
        '"': string('"'),
        r"(?<!\w)\d\w*+(?:'\w++)++": skip,  # digit separators
        _CHARACTER: skip,
    },
    # An included fragment or a macro can end in almost anything.
    unfinished=r"=|\b(?:struct|static|const|void|int|char|typedef|namespace|template)",
    finish=_check_macros,
)
_CSHARP_RULES: dict[str, Rule] = {
    _DIRECTIVE: _directive(".*"),
    "//.*": comment,
    r"/\*": block_comment,
    r'(?<![$@])[$@]*+"': _csharp_string,
    _CHARACTER: skip,
}
CSHARP = Lexicon(_CSHARP_RULES, unfinished=r"[^;}\]]")
_CSHARP_FIELD = Lexicon({**_CSHARP_RULES, ":": skip})
GO = Lexicon(
    {
        "//.*": comment,
        r"/\*": block_comment,
        '"': string('"'),
        "`": string("`", escape="(?!)", multiline=True),
        _CHARACTER: skip,
    },
    unfinished=r"[=,+&|]|\D\.|\b(?:package|import|func|type|var|const|struct|interface)"
    r"|\b(?:func|type|var) \w+",
)
JAVA = Lexicon(
    {
        "//.*": comment,
        r"/\*": block_comment,
        '"""': string('"""', multiline=True),
        '"': string('"'),
        _CHARACTER: skip,
    },
    unfinished=r"[^;}\x1a]",
)
KOTLIN = Lexicon(
    {
        "//.*": comment,
        r"/\*": nested_comment,
        r'(?<!\$)\$*+"(?:"")?': _kotlin_string,
        r"`[^`\n]++`": skip,
        _CHARACTER: skip,
    },
    unfinished=r"[=,:]|&&|\|\||->|\D\.|(?<![.:\w])(?:fun|val|var|class|object|interface)",
)
RUST = Lexicon(
    {
        "//.*": comment,
        r"/\*": nested_comment,
        r'(?<!\w)[bc]?r#*+"': _rust_raw_string,
        '"': string('"', multiline=True),
        r"'(?:\\.[^'\n]{0,10}|[^'\\\n])'": skip,  # any other quote starts a lifetime
    },
    # A file for `include!` may be a bare expression.
    unfinished=r"[^;}\])\"#\d]",
)
