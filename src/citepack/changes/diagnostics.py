"""What a change's own bytes show to be wrong with it."""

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
    pairs: Sequence[FileDiff], code: CodeReader, originals: Originals
) -> list[Diagnostic]:
    found = [*check_markers(pairs, originals)]
    known_secrets = {value for pair in pairs for value in pair.old_secrets}  # moving adds none
    for pair in pairs:
        found += check_syntax(pair, code)
        found += _placeholders(pair)
        found += _new_secrets(pair, known_secrets)
        if not (pair.fits_a_diff or pair.binary):
            message = "Only its line ends change, which the diff doesn't show."
            found.append(Diagnostic("line_ends_change", "warning", message, pair.path))
    return [*found, *_lost_symbols(pairs, code)]


def _added_lines(pair: FileDiff) -> Iterator[tuple[int, str, list[str]]]:
    """Each new line's number and text, and the lines that gave way to it."""
    known = {line.strip() for line in pair.old_lines}
    for change in pair.differences:
        removed = pair.old_lines[change.old_start : change.old_end]
        for index in range(change.new_start, change.new_end):
            if (line := pair.new_lines[index].strip()) not in known:
                yield index + 1, line, removed


def _placeholders(pair: FileDiff) -> Iterator[Diagnostic]:
    prose = pair.path.lower().endswith(PROSE_SUFFIXES)
    for number, line, removed in _added_lines(pair):
        if _is_placeholder(line, prose=prose):
            message = f"`{line}` stands in for text that would be lost. Write that text out."
            # A guide may quote such a line, and then it replaces nothing.
            harmless = prose and not removed
            yield Diagnostic(
                "placeholder", "warning" if harmless else "error", message, pair.path, number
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


def _new_secrets(pair: FileDiff, known: set[str]) -> Iterator[Diagnostic]:
    """A token's shape or a private key blocks. A value known only by its position warns."""
    text = pair.new_text
    added = [found for found in pair.new_secrets if text[found.start : found.end] not in known]
    # A private key is found line by line, and is reported once.
    first_key = next((found for found in added if found.kind == "private key"), None)
    certain = [s for s in added if s.certain and (s.kind != "private key" or s is first_key)]
    lines = set()
    for secret in certain[:_SECRETS_SHOWN]:
        lines.add(line := text.count("\n", 0, secret.start) + 1)
        message = f"This adds a secret ({secret.kind}). Read it from the environment instead."
        yield Diagnostic("new_secret", "error", message, pair.path, line)
    for secret in [found for found in added if not found.certain][:_SECRETS_SHOWN]:
        if (line := text.count("\n", 0, secret.start) + 1) not in lines:
            lines.add(line)
            message = "This may add a secret. If it is a real one, read it from the environment."
            yield Diagnostic("new_secret", "warning", message, pair.path, line)


def _lost_symbols(pairs: Sequence[FileDiff], code: CodeReader) -> Iterator[Diagnostic]:
    """A symbol that turns up in another file of the proposal has only moved."""
    small = (p for p in pairs if max(len(p.old_text), len(p.new_text)) <= limits.MAX_FILE_BYTES)
    edited = [pair for pair in small if pair.new_data is not None and pair.differences]
    if not any(pair.old_text for pair in edited):
        return
    old = {pair: code.symbols(pair.source.path, pair.old_text) for pair in edited}
    new = {pair: set(code.symbols(pair.path, pair.new_text)) for pair in edited}
    gained = {name for pair in edited for name in new[pair].difference(old[pair])}
    for pair in edited:
        lost = [n for n in dict.fromkeys(old[pair]) if n not in new[pair] and n not in gained]
        if lost:
            more = f" and {len(lost) - _LOST_SHOWN} more" if len(lost) > _LOST_SHOWN else ""
            message = f"No longer defined: {', '.join(lost[:_LOST_SHOWN])}{more}."
            yield Diagnostic("lost_symbols", "warning", message, pair.path)
