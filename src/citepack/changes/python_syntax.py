"""Check Python with the running compiler, allowing for syntax that is newer than it."""

import re
import warnings
from importlib.util import decode_source

from citepack.core.code_reader import SyntaxFault
from citepack.core.delimiters.python import PYTHON
from citepack.core.delimiters.scanner import DelimiterError, DelimiterScanner, Token

_TYPE_PARAMETERS = re.compile(r"(?:\b(?:def|class)|(?:^|[;:])[ \t]*+type)[ \t]++\w++ ?(?=\[)", re.M)
_STATEMENTS = {
    r"(?m)((?:^|[;:])[ \t]*+)type[ \t]++(?=\w++[ \t]*+[=\\])": r"\1",  # 3.12
    r"(?m)^([ \t]*+except\b\*?)(?!.*\bas\b)([^:#\n,]++,[^:#\n]*+):": r"\1(\2):",  # 3.14
    r"(?m)^([ \t]*+)lazy[ \t]++(?=import\b|from\b)": r"\1",  # 3.15
}


def python_fault(data: bytes, text: str) -> SyntaxFault | None:
    """The compiler's error. It is certain if it stays once newer syntax is taken out."""
    fault = _compile(data)
    if fault is None:
        return None
    older = _without_newer_syntax(text)
    if "# %%" in text:  # a notebook as a script, whose cells may hold IPython's commands
        older = re.sub(r"(?m)^([ \t]*+)[%!]++\w.*", r"\1pass", older)
    if older == text or not _is_decodable(data):
        return fault
    return _compile(older) or fault._replace(is_certain=False)


def is_python_2(fault: SyntaxFault) -> bool:
    return "Missing parentheses in call to" in fault.message


def _is_decodable(data: bytes) -> bool:
    try:
        decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        return False
    return True


def _compile(source: bytes | str) -> SyntaxFault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<proposal>", "exec", dont_inherit=True)
    except SyntaxError as error:
        is_newer = "unpacking cannot be used in" in error.msg  # comprehensions, from 3.15
        return SyntaxFault(error.lineno or 1, f"Python: {error.msg}", is_certain=not is_newer)
    except ValueError as error:
        return SyntaxFault(1, f"Python can't compile this: {error}", is_certain=True)
    except (RecursionError, MemoryError):
        return SyntaxFault(1, "Python: nested too deeply")
    return None


def _without_newer_syntax(text: str) -> str:
    """Rewrite what Python gained after 3.11 in older forms, keeping every line's number."""
    scanner = DelimiterScanner(text)
    try:
        scanner.scan_file(PYTHON)
    except (DelimiterError, RecursionError):
        return text
    cuts = [
        (start, end, 'u"""', "\n", '""" ')
        for start, end in scanner.templates
        if _may_be_newer(text[start:end])
    ]
    ends = _closing_offsets(scanner.tokens)
    cuts += [
        (found.end(), ends[found.end()] + 1, "", "\\\n", " ")
        for found in _TYPE_PARAMETERS.finditer(text)
        if found.end() in ends
    ]
    parts, position = [], 0
    for start, end, opening, newline, closing in sorted(cuts):
        if start >= position:
            parts += [text[position:start], opening]
            parts += [newline * text.count("\n", start, end), closing]
            position = end
    older = "".join([*parts, text[position:]])
    for pattern, replacement in _STATEMENTS.items():
        older = re.sub(pattern, replacement, older)
    return older


def _may_be_newer(literal: str) -> bool:
    """Whether this is a t-string, or an f-string with what its fields couldn't hold before 3.12."""
    prefix, _, fields = literal.partition("{")
    is_template = "t" in re.split("[\"']", prefix)[0].lower()
    return is_template or any(
        mark in fields[:-1] for mark in (literal[-1], "\\", "#", "\n", " }", " :")
    )


def _closing_offsets(tokens: list[Token]) -> dict[int, int]:
    """Map the offset of each opening bracket to that of its closing one."""
    ends, opened = {}, []
    for token in tokens:
        if token.kind == "open":
            opened.append(token)
        elif opened and (opener := opened.pop()).closer == token.text:
            ends[opener.offset] = token.offset
    return ends
