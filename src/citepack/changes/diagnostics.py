"""Checks a change's content for syntax errors, placeholders, new secrets and lost symbols."""

import re
from collections.abc import Iterator, Sequence

from citepack.changes.file_diff import FileDiff
from citepack.changes.redaction_marker import PROSE_SUFFIXES, Originals, check_markers
from citepack.changes.syntax import check_syntax
from citepack.core import limits
from citepack.core.code_reader import CodeReader
from citepack.core.errors import Diagnostic

_COMMENT = r"(?:#+|//+|/\*+|\{/\*|<!--|--|;+|\*|%+)"
_CODE = (
    r"(?:code|file|class(?:es)?|functions?|methods?|module|implementation|contents?|imports"
    r"|logic|tests|lines|config\w*|component|body|fields|properties|routes|cases|document)"
)
_SAME = r"(?:unchanged|(?:the )?same|omitted|as before|as is|untouched|(?:goes? )?here)"
_WITH_DOTS = (
    rf"\b(?:rest|remainder|unchanged|omitted|truncated|snip|as before|same as (?:before|above)"
    rf"|(?:existing|remaining|previous|original|other|more) (?:\w+ )?{_CODE})\b"
    r"|생략|나머지|기존|省略|其余"
)
_WITHOUT_DOTS = (
    rf"(?:keep |the |all )?(?:(?:rest|remainder)(?: of(?: the| your)?(?: \w+)? {_CODE})?"
    rf"|(?:existing|remaining|previous|original|other)(?: \w+)? {_CODE}|everything else|{_CODE})"
    rf" (?:(?:is|are|remains?|stays?) )?{_SAME}(?: for brevity)?"
    rf"|rest of(?: the| your)? {_CODE}|keep (?:the )?existing {_CODE}|omitted for brevity"
    r"|(?:이하|나머지|기존)(?: 코드)?는? (?:생략|동일|유지)"
)
_SECRETS_SHOWN = 10
_LOST_SHOWN = 20


def check_contents(
    diffs: Sequence[FileDiff], code: CodeReader, originals: Originals, renamed: Sequence[str] = ()
) -> list[Diagnostic]:
    """Check the files' new contents. `renamed` are the names that `rename` edits did away with."""
    found = [*check_markers(diffs, originals)]
    known_secrets = {value for diff in diffs for value in diff.old_secrets}  # moving adds none
    for diff in diffs:
        found += check_syntax(diff, code)
        found += _placeholders(diff)
        found += _new_secrets(diff, known_secrets)
        if not (diff.fits_a_diff or diff.binary):
            message = "Only its line ends change, which the diff doesn't show."
            found.append(Diagnostic("line_ends_change", "warning", message, diff.path))
    return [*found, *_lost_symbols(diffs, code, {*renamed})]


def _added_lines(diff: FileDiff) -> Iterator[tuple[int, str, list[str]]]:
    """Each new line's number and text, and the lines that it replaces."""
    known = {line.strip() for line in diff.old_lines}
    for change in diff.differences:
        removed = diff.old_lines[change.old_start : change.old_end]
        for index in range(change.new_start, change.new_end):
            if (line := diff.new_lines[index].strip()) not in known:
                yield index + 1, line, removed


def _placeholders(diff: FileDiff) -> Iterator[Diagnostic]:
    prose = diff.path.lower().endswith(PROSE_SUFFIXES)
    for number, line, removed in _added_lines(diff):
        if _is_placeholder(line, prose=prose):
            message = f"`{line}` stands in for text that would be lost. Write that text out."
            # A guide may quote such a line, and then it replaces nothing.
            harmless = prose and not removed
            yield Diagnostic(
                "placeholder", "warning" if harmless else "error", message, diff.path, number
            )


def _is_placeholder(line: str, *, prose: bool) -> bool:
    framed = re.fullmatch(rf"(?:pass |\.\.\. )?\s*(?:{_COMMENT}|(?=[(\[<]|\.\.\. |…))(.+)", line)
    if (
        len(line) > 120
        or not framed
        or (prose and line.startswith(("* ", "#")) and ".." not in line)
    ):
        return False
    inner = re.sub(r"\*/\}?$|-->$", "", framed[1]).strip(" \t()[]<>").lower().replace("…", "...")
    words = inner.strip(" .()[]")
    if re.search(r"[=;{}`'\"]|^\.\.\.\w|, \.\.\.\w", inner) and not re.match(_COMMENT, line):
        return False  # code, such as `[first, ...rest]`
    dotted = inner.startswith("...") or inner.endswith("...")
    if dotted and len(words.split()) <= 8 and re.search(_WITH_DOTS, words):
        return True
    return re.fullmatch(_WITHOUT_DOTS, words) is not None


def _new_secrets(diff: FileDiff, known: set[str]) -> Iterator[Diagnostic]:
    """Report added secrets: an error if known by format, a warning if only by position."""
    text = diff.new_text
    added = [found for found in diff.new_secrets if text[found.start : found.end] not in known]
    # A private key is found line by line, and is reported once.
    first_key = next((found for found in added if found.kind == "private key"), None)
    certain = [s for s in added if s.certain and (s.kind != "private key" or s is first_key)]
    lines = set()
    for secret in certain[:_SECRETS_SHOWN]:
        lines.add(line := text.count("\n", 0, secret.start) + 1)
        message = f"This adds a secret ({secret.kind}). Read it from the environment instead."
        yield Diagnostic("new_secret", "error", message, diff.path, line)
    for secret in [found for found in added if not found.certain][:_SECRETS_SHOWN]:
        if (line := text.count("\n", 0, secret.start) + 1) not in lines:
            lines.add(line)
            message = "This may add a secret. If it is a real one, read it from the environment."
            yield Diagnostic("new_secret", "warning", message, diff.path, line)


def _lost_symbols(
    diffs: Sequence[FileDiff], code: CodeReader, renamed: set[str]
) -> Iterator[Diagnostic]:
    """Warn of removed definitions, except those that moved to another file of the proposal."""
    small = (p for p in diffs if max(len(p.old_text), len(p.new_text)) <= limits.MAX_FILE_BYTES)
    edited = [diff for diff in small if diff.new_data is not None and diff.differences]
    if not any(diff.old_text for diff in edited):
        return
    old = {diff: code.symbols(diff.source.path, diff.old_text) for diff in edited}
    new = {diff: set(code.symbols(diff.path, diff.new_text)) for diff in edited}
    gained = {name for diff in edited for name in new[diff].difference(old[diff])}
    for diff in edited:
        lost = [n for n in dict.fromkeys(old[diff]) if n not in new[diff] and n not in gained]
        if lost := [name for name in lost if renamed.isdisjoint(name.split("."))]:
            more = f" and {len(lost) - _LOST_SHOWN} more" if len(lost) > _LOST_SHOWN else ""
            message = f"No longer defined: {', '.join(lost[:_LOST_SHOWN])}{more}."
            yield Diagnostic("lost_symbols", "warning", message, diff.path)
