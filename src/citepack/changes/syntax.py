"""Finds syntax errors that a change introduces. Only a certain one blocks; the others warn.

An error is certain when the language's own parser finds it and neither a version nor a dialect
explains it, when the change unbalances a file's delimiters, or when it cuts the file off mid-word.
"""

import re
from collections.abc import Callable, Iterator

from citepack.changes import data_syntax
from citepack.changes.file_diff import FileDiff
from citepack.changes.python_syntax import is_python_2, python_fault
from citepack.core import limits
from citepack.core.code_reader import CodeReader, SyntaxFault
from citepack.core.errors import Diagnostic
from citepack.core.settings import SETTINGS_FILE
from citepack.repo.redaction import redact

_Parser = Callable[[bytes, str], SyntaxFault | None]

_PARSERS: dict[str, _Parser] = {
    "py": python_fault,
    "pyi": python_fault,
    "pyw": python_fault,
    "json": data_syntax.json_fault,
    "ipynb": data_syntax.strict_json_fault,
    "jsonc": data_syntax.jsonc_fault,
    "yaml": data_syntax.yaml_fault,
    "yml": data_syntax.yaml_fault,
    "toml": data_syntax.toml_fault,
}
# A compiler needs a hundred times a file's size in memory. Lock files and notebooks are larger.
_CHEAP_PARSERS = (None, *(_PARSERS[ending] for ending in ("json", "ipynb", "yaml")))
_JSON_WITH_COMMENTS = re.compile(
    r"(?:^|/)(?:[tj]sconfig[^/]*|\.vscode/[^/]*|\.?devcontainer|\.eslintrc|\.babelrc|deno|turbo"
    r"|biome|appsettings[^/]*)\.json$"
)
_STRICT_JSON = re.compile(r"(?:^|/)(?:package|package-lock|composer)\.json$")
_MIN_LINES_CUT_OFF = 3
_FIXTURE = re.compile(r"(?i)(?:^|/)_*(?:(?:test[-_]?)?fixtures?|test[-_]?data)_*/")
# Jinja, Go and ERB tags. GitHub's `${{ }}` is filled in after parsing, so it isn't one.
_STATEMENT_TAG = r"(?:\{%(?:[^%]|(?<!\{)%(?!\}))*+%\}|<%(?:[^%]|(?<!<)%(?!>))*+%>)"
_TAG = r"(?:(?<!\$)\{\{(?:[^{}]|\{[^{}]*+\})++\}\}|\{#[^#]*+#\}|" + _STATEMENT_TAG + ")"
_STATEMENT_LINE = re.compile(rf"(?m)^[ \t]*+{_STATEMENT_TAG}[ \t]*+$")
_TAG_LINE = re.compile(rf"(?m)^[ \t]*+(?:{_TAG}[ \t]*+)++$")
_VALUE_TAG = re.compile(rf"{_TAG}|\$\{{\w++\}}|@[\w.]++@")


def check_syntax(diff: FileDiff, code: CodeReader) -> Iterator[Diagnostic]:
    if diff.new_data is None or (diff.binary and not diff.new_text):
        return
    parser = _parser(diff.path)
    if parser not in _CHEAP_PARSERS and len(diff.new_data) > limits.MAX_FILE_BYTES:
        yield _unchecked(diff, f"The file is over {limits.MAX_FILE_BYTES >> 20} MiB")
    elif parser or code.has_grammar(diff.path):
        finding = _by_parser(diff, parser, code) if parser else _by_grammar(diff, code)
        if not finding or finding.severity != "error":
            is_doubted = finding is not None and finding.code == "syntax_doubt"
            finding = _cut_off(diff, is_doubted=is_doubted) or finding
        if finding:
            yield finding


def _parser(path: str) -> _Parser | None:
    if path == SETTINGS_FILE:
        return data_syntax.settings_fault
    if _JSON_WITH_COMMENTS.search(path):
        return data_syntax.jsonc_fault
    if _STRICT_JSON.search(path):
        return data_syntax.strict_json_fault
    return _PARSERS.get(path.rpartition(".")[2].lower())


def _by_parser(diff: FileDiff, parser: _Parser, code: CodeReader) -> Diagnostic | None:
    data, old_data = diff.new_data or b"", diff.old_data or b""
    fault = parser(data, diff.new_text)
    if fault is None:
        return None
    has_old = diff.old_data is not None and _parser(diff.source.path) is parser
    old = parser(old_data, diff.old_text) if has_old else None
    is_json = parser in (data_syntax.json_fault, data_syntax.strict_json_fault)
    if old and is_json and not data_syntax.jsonc_fault(old_data, diff.old_text):
        fault, old = data_syntax.jsonc_fault(data, diff.new_text), None
        if fault is None:
            return None
    if not fault.is_certain:
        if parser is python_fault:
            return _by_grammar(diff, code)
        return None if old and not old.is_certain else _finding(diff, fault)
    if old and old.is_certain:
        # The parser stops at the old error, but a grammar reads on.
        return _by_grammar(diff, code) or _unchecked(diff, "The file didn't parse before", fault)
    if diff.path != SETTINGS_FILE and _is_template(diff, parser):
        return _unchecked(diff, "The file is a template", fault)
    if not has_old and is_python_2(fault):
        return _by_grammar(diff, code) or _unchecked(diff, "The file may be Python 2", fault)
    return _finding(diff, fault)


def _is_template(diff: FileDiff, parser: _Parser) -> bool:
    """Whether template tags can explain why the file doesn't parse."""
    text = diff.new_text
    if parser is python_fault:  # where `{{` is common in strings
        is_tagged = re.search(r"\{%|\{\{ ?(?:cookiecutter|\w+ ?\}\})", text)
        if not is_tagged:
            return False
    elif _TAG_LINE.search(text) and not _TAG_LINE.search(diff.old_text):
        return True  # its branches needn't parse when joined
    elif "templates/" in diff.path and re.search(_TAG, text):
        return True
    bare = _TAG_LINE.sub("", text)
    filled = {_VALUE_TAG.sub(value, bare) for value in ("x", "1")} - {text}
    return any(parser(each.encode(errors="replace"), each) is None for each in filled)


def _by_grammar(diff: FileDiff, code: CodeReader) -> Diagnostic | None:
    new = code.syntax_faults(diff.path, diff.new_text)
    old = code.syntax_faults(diff.source.path, diff.old_text) if new else []
    if new is None:
        return _unchecked(diff, "The parser gave up")
    # None means that the delimiters were balanced, and the grammar gave up.
    was_unbalanced = any(fault.is_delimiter for fault in old or [])
    if certain := next((fault for fault in new if fault.is_certain), None):
        if was_unbalanced:
            return _unchecked(diff, "The file didn't parse before", certain)
        if _STATEMENT_LINE.search(diff.new_text) and not _STATEMENT_LINE.search(diff.old_text):
            return _unchecked(diff, "The file is a template", certain)
        return _finding(diff, certain)
    if old is None:
        return _unchecked(diff, "The parser gave up")
    if len(new) <= len(old):
        return None
    changed = [range(d.new_start, d.new_end + 2) for d in diff.differences]
    nearby = (fault for fault in new if any(fault.line in lines for lines in changed))
    return _finding(diff, next(nearby, new[0]))


def _cut_off(diff: FileDiff, *, is_doubted: bool) -> Diagnostic | None:
    """Detect a file that stops partway through one of its old lines. What is left often parses."""
    if len(diff.new_lines) < 2 or diff.new_text.endswith("\n") or not diff.differences:
        return None
    before, last = diff.new_lines[-2:]
    change = diff.differences[-1]
    if (change.old_end, change.new_end) != (len(diff.old_lines), len(diff.new_lines)):
        return None
    candidates = [
        index
        for index in range(max(change.old_start, 1), change.old_end)
        if diff.old_lines[index].startswith(last) and diff.old_lines[index - 1] == before
    ]
    rests = [diff.old_lines[index][len(last) :] for index in candidates]
    if not last.strip() or not rests or not all(rest.strip() for rest in rests):
        return None
    lost = sum(1 for line in diff.old_lines[candidates[0] + 1 :] if line.strip())
    if lost < _MIN_LINES_CUT_OFF:
        return None
    message = f"The file stops partway through this line, and the {lost} lines after it are gone."
    line = len(diff.new_lines)
    if is_doubted or re.fullmatch(r"\w\w", last[-1] + rests[0][0]):
        return Diagnostic("syntax_error", "error", message, diff.path, line)
    return Diagnostic("syntax_doubt", "warning", message, diff.path, line)


def _finding(diff: FileDiff, fault: SyntaxFault) -> Diagnostic:
    words = redact(fault.message).rstrip(".")
    if not fault.is_certain:
        message = f"{words}; the parser may be wrong."
    elif diff.old_data is None and _FIXTURE.search(diff.path):
        message = f"{words}; a fixture may be broken on purpose."
    else:
        return Diagnostic("syntax_error", "error", f"{words}.", diff.path, fault.line)
    return Diagnostic("syntax_doubt", "warning", message, diff.path, fault.line)


def _unchecked(diff: FileDiff, reason: str, fault: SyntaxFault | None = None) -> Diagnostic:
    message = f"{reason}, so its syntax wasn't checked."
    if fault:
        message += f" {redact(fault.message).rstrip('.')}."
    return Diagnostic("syntax_unchecked", "warning", message, diff.path, fault and fault.line)
