"""The tokens of Ruby, where `end` closes a block as a bracket would."""

import re

from citepack.core.delimiters.scanner import (
    CLOSERS,
    CertainError,
    DelimiterError,
    DelimiterScanner,
    Lexicon,
    comment,
    scan_string,
    skip,
    string,
)

_BEFORE_VALUE = re.compile(
    r"(?:\A|[(\[{,;=&|^~*%/<>+-]|(?<!\w)[?!]|:|\.\."
    r"|(?<![\w.:@$])(?:and|or|not|if|elsif|unless|while|until|when|in|then|else|do|begin))\Z"
)
_OPERATOR = r"\[\]=?|<=>|===?|=~|![=~]?|<<|>>|[<>]=?|\*\*|[-+~]@?|[*/%&|^`]"
_METHOD_NAME = rf"[ \t]++(?:[\w@]++\.)?(?:\w++(?:[?!]|=(?=[( \w]))?|{_OPERATOR})"
# With no `end`: `def area = w * h`. Parameters are matched three brackets deep.
_ENDLESS = r"(?:[ \t]*+\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)[ \t]*+|[ \t]++)=(?![=~>])"
_METHOD_CALL = re.compile(r"(?<![\w@$])[^\W\d]\w*+[?!]?(?: *+\\)?\Z")
_EMBED = r"#\{"


def _starts_line(scanner: DelimiterScanner, offset: int) -> bool:
    end = scanner.code_end(offset)
    return scanner.text.find("\n", end, offset) >= 0 and scanner.text[end - 1 : end] != "\\"


def _starts_expression(scanner: DelimiterScanner, offset: int) -> bool:
    return _starts_line(scanner, offset) or bool(_BEFORE_VALUE.search(scanner.code_before(offset)))


def _starts_literal(scanner: DelimiterScanner, token: re.Match[str]) -> bool:
    """Tell a literal from an operator. As in `split /,/`, spacing marks a first argument."""
    start = token.start()
    if _starts_expression(scanner, start):
        return True
    follows_name = _METHOD_CALL.search(scanner.code_before(start))
    is_spaced = scanner.text[start - 1] == " " and scanner.text[start + 1 : start + 2] not in " =\n"
    return bool(follows_name) and is_spaced


def _block(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    word = token[0]
    if word == "def":
        scanner.take(_METHOD_NAME)
        scanner.literal_end = scanner.position
        if scanner.peek(_ENDLESS):
            return
    elif word == "class":
        scanner.take(r"[ \t]*+<<")
    elif word in ("if", "unless", "while", "until"):
        if not _starts_expression(scanner, token.start()):
            return  # a modifier
    elif word == "do" and _belongs_to_loop(scanner, token.start()):
        return
    scanner.open(word, token.start(), "end")


def _belongs_to_loop(scanner: DelimiterScanner, offset: int) -> bool:
    """Whether this `do` only ends the condition of a loop that began on its line."""
    depth = 0
    for token in reversed(scanner.tokens[-50:]):
        depth += 1 if token.kind == "close" else -1
        if depth < 0:
            is_loop = token.text in ("while", "until", "for")
            return is_loop and not re.compile("[\n;]").search(scanner.text, token.offset, offset)
    return False


def _end(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.close("end", token.start())


def _literal(scanner: DelimiterScanner, _token: re.Match[str]) -> None:
    scanner.literal_end = scanner.position


def _character(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    if _starts_literal(scanner, token):
        scanner.literal_end = scanner.position
    else:
        scanner.position = token.start() + 1


def _regex(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    if _starts_literal(scanner, token):
        scan_string(scanner, token.start(), "/", embed=_EMBED, multiline=True)
        scanner.literal_end = scanner.position


def _percent(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    if not _starts_literal(scanner, token):
        scanner.position = token.start() + 1
        return
    opener = token[0][-1]
    closer = {**CLOSERS, "<": ">"}.get(opener, opener)
    pattern = rf"\\[\s\S]|{re.escape(closer)}|{re.escape(opener)}"
    if token[0][1] not in "qwis":
        pattern += f"|{_EMBED}"
    depth = 1
    while depth:
        found = scanner.expect(pattern, token.start(), "A literal")[0]
        if found == "#{":
            scanner.scan_embedded()
        depth += {opener: 1, closer: -1}.get(found, 0)
    scanner.literal_end = scanner.position


def _heredoc_start(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    if token[0][2] in "~-" or _starts_literal(scanner, token):
        scanner.heredocs.append(token)
    else:
        scanner.position = token.start() + 2


def _heredoc_bodies(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    if not scanner.heredocs:
        return
    scanner.position = token.start()
    for heredoc in scanner.heredocs:
        name = re.escape(heredoc[0].lstrip("<~-").strip("'\"`"))
        error = CertainError if re.match("<<[~-][A-Z'\"]", heredoc[0]) else DelimiterError
        scanner.expect(rf"\n[ \t]*+{name}(?=\n|\Z)", heredoc.start(), "A heredoc", error)
    scanner.heredocs.clear()
    scanner.mark_comment(token.start())


def _document(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.expect(r"\n=end\b.*", token.start(), "`=begin`")
    scanner.mark_comment(token.start())


def _keyword(words: str) -> str:
    return rf"(?<![\w@$])(?:{words})(?![\w?!]|:(?!:))"


RUBY = Lexicon(
    {
        "#.*": comment,
        r"(?m:^)=begin\b": _document,
        r"(?m:^__END__$)[\s\S]*": comment,
        r"\n": _heredoc_bodies,
        r"\.\.\.?": skip,
        # Method names, symbols and special variables may look like keywords or quotes.
        r"(?:\.\s*+|::)\w++": skip,
        rf"\.(?:{_OPERATOR})|(?<![\w\"']):(?:\w++(?:=(?![>~=]))?|{_OPERATOR})"
        r"|\$[^\w\s{]": _literal,
        '"': string('"', embed=_EMBED, multiline=True),
        "`": string("`", embed=_EMBED, multiline=True),
        "'": string("'", multiline=True),
        r"""<<[~-]?(?:[^\W\d]\w*+|"[^"\n]++"|'[^'\n]++'|`\w++`)""": _heredoc_start,
        r"%[qQwWiIrsx]?[^\w\s]": _percent,
        "/": _regex,
        r"(?<![\w)\]])\?\\?[^\w\s]": _character,
        _keyword("def|class|module|begin|case|do|for|if|unless|while|until"): _block,
        _keyword("end"): _end,
    },
    unfinished=r"\s=|,|=>|&&|\|\||[^.]\.|::",
)
