"""Keeping `<redacted>` from being written in place of the value that it hides.

A model that copies code from a pack copies the marker too. So a marker that a proposal adds is
taken for a value, unless the text around it shows that the marker itself is meant.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from citepack.changes.file_diff import FileDiff
from citepack.core.errors import Diagnostic
from citepack.core.text import split_lines
from citepack.repo.redaction import REDACTED, find_secrets, redact

Originals = Callable[[], Iterable[tuple[str, str]]]
"""Gives the path and real text of each file that a marker could have been copied from."""

PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_MAX_REPORTED = 20
_REACH = 200  # characters on each side of a marker
_LINES_ABOVE = 12
# Random-looking, so that it is found wherever a secret would be.
_PROBE = "q7Zp4Xk2Mw9Tr3Hb8Nv5Lc6Jd1Fg0Ys4Ua7Ei2Ok"
_COMMENT = r"(?:^|\s)(?:#+|//+|/\*+|<!--|--|;+)\s|^\s*(?:\*\s|#|//|<!--)"
_USED_AS_TEXT = r"""(?x)
    (?:[=!]==?|\b(?:return|yield|case|when|assert|in)\b) \s* \(? \s* [a-z&@]?["'`] \Z
  | \b(?i:assert\w*|expect\w*|should\w*|(?:re_?|g)?sub|replace\w*|contains?|includes?
        |(?:starts|ends)_?with|write_str|print\w*) [!.]? [\s(]
  | (?i:marker|placeholder|hidden|replacement|sentinel|elided|omitted|filtered) \w* \W* \Z
"""
_COMPARED = r"""\A["'`]\)?\s*(?:[=!]==?|(?:not )?in\b)"""
_ABOUT_REDACTING = (
    r"(?i)redact|saniti[sz]|scrub|censor|obfuscat|anonymi[sz]|conceal"
    r"|(?<![a-z])(?<!net_)(?:mask|hide|safe_|expected)|(?-i:(?<![Nn]et)Mask)"
    r"|__repr__|__str__|\bto_?string\b|\bString\(\)|\b(?:Debug|Display) for\b|\bdef inspect\b"
)
_IN_A_SENTENCE = (
    r"\w,? (?:as|with|by|is|are|to|of|or|and|an?|the|become|show|print|read|say|hold|contain)s? "
    r"""(?:[`"'(]|<\w+>)?\Z"""
)


def unescape_markers(text: str) -> str:
    """Restore the marker where JSON, XML, a URL, a shell or Markdown has escaped it."""
    if "redacted" not in text.lower():
        return text

    def bracket(char: str, entity: str) -> str:
        code = f"{ord(char):x}"
        return (
            rf"(?:\\?{char}|\\{{1,4}}(?:u00|x){code}|\\u\{{0{{0,4}}{code}\}}|%(?:25)?{code}"
            rf"|(?:&|\\u0026)(?:amp;)?(?:{entity}|#0{{0,4}}{ord(char)}|#x0{{0,4}}{code});)"
        )

    return re.sub(f"(?i){bracket('<', 'lt')}redacted{bracket('>', 'gt')}", REDACTED, text)


def check_markers(diffs: Sequence[FileDiff], originals: Originals) -> Iterator[Diagnostic]:
    markers = _Markers(diffs, originals)
    for diff in diffs:
        yield from markers.check(diff)


class _Markers:
    def __init__(self, diffs: Sequence[FileDiff], originals: Originals) -> None:
        self._diffs = diffs
        self._originals = originals

    def check(self, diff: FileDiff) -> Iterator[Diagnostic]:
        text = unescape_markers(diff.new_text)
        if REDACTED not in text:
            return
        lines = split_lines(text)
        added = self._added(diff, lines)
        values = [*islice((n for n in added if self._is_value(diff, lines, n)), _MAX_REPORTED)]
        for index in values:
            origin = self._hidden_lines.get(_shape(lines, index))
            message = (
                f"{REDACTED} would be written in place of a real value"
                f"{f' of {origin}' if origin else ''}. Leave that line where it is, `move` its "
                "file, or read the value from the environment. If you mean the marker itself, "
                "give it a name such as REDACTED or MASK."
            )
            yield Diagnostic("redacted_value", "error", message, diff.path, index + 1)
        if added and not values:
            message = f"{REDACTED} would be written as it stands."
            yield Diagnostic("redacted_text", "warning", message, diff.path, added[0] + 1)

    def _added(self, diff: FileDiff, lines: list[str]) -> list[int]:
        """The lines with a marker that the file didn't have, after the same text, before."""
        same_kind = _is_prose(diff.path) == _is_prose(diff.source.path)
        old = split_lines(unescape_markers(diff.old_text)) if same_kind else []
        had = Counter(lead for index in range(len(old)) for lead in _leads(old, index))
        leads = {index: found for index in range(len(lines)) if (found := _leads(lines, index))}
        gained = Counter(lead for found in leads.values() for lead in found) - had
        changed = {n for d in diff.differences for n in range(d.new_start, d.new_end)}
        return [
            index
            for index, found in leads.items()
            if not gained.keys().isdisjoint(found) and (index in changed or not same_kind)
        ]

    def _is_value(self, diff: FileDiff, lines: list[str], index: int) -> bool:
        origin = self._hidden_lines.get(_shape(lines, index))
        loses, prose = self._loses_a_secret, _is_prose(diff.path)
        # A guide may quote a line of code as a pack shows it.
        if origin and (loses or not prose or _is_prose(origin)):
            return True
        if not loses and (lines[index].strip(), prose) in self._removed_lines:
            return False  # it has only moved
        above = lines[max(index - _LINES_ABOVE, 0) : index]
        for before, after in _surroundings(lines[index]):
            if re.search(_USED_AS_TEXT, before) or re.search(_COMPARED, after):
                continue
            if prose or _in_comment(before):
                if loses and _is_secret_position(diff.path, above, before, after):
                    return True
                continue
            if _is_about_redacting([before]):
                continue
            if not loses and _is_about_redacting([diff.path, *above]):
                continue
            if _is_secret_position(diff.path, above, before, after):
                return True
            in_a_sentence = re.search(_IN_A_SENTENCE, before) or re.match(r"` \w+ \w", after)
            if self._hidden_lines and not in_a_sentence:
                return True
        return False

    @cached_property
    def _removed_lines(self) -> set[tuple[str, bool]]:
        """Each line that the proposal takes out of a file, and whether that file is prose."""
        return {
            (unescape_markers(line).strip(), _is_prose(diff.source.path))
            for diff in self._diffs
            for change in diff.differences
            for line in diff.old_lines[change.old_start : change.old_end]
        }

    @cached_property
    def _loses_a_secret(self) -> bool:
        hidden = {value for diff in self._diffs for value in diff.old_secrets}
        hidden -= {value for diff in self._diffs for value in diff.new_secret_values}
        return bool(hidden - {REDACTED})

    @cached_property
    def _hidden_lines(self) -> dict[str, str]:
        """The shape of each line that is shown with a value hidden, and the file that has it."""
        own = [(diff.source.path, diff.old_text) for diff in self._diffs]
        found: dict[str, str] = {}
        for path, text in (*own, *self._originals()):
            shown = split_lines(redact(text, path))
            for index, (real, line) in enumerate(zip(split_lines(text), shown, strict=False)):
                if real != line:
                    found.setdefault(_shape(shown, index), path)
        return found


def _is_prose(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    is_list = re.match(r"requirements|constraints|cmakelists|conf|settings", name)
    return name.endswith(PROSE_SUFFIXES) and not (is_list and name.endswith(".txt"))


def _surroundings(line: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(REDACTED, line):
        start, end = match.span()
        yield line[max(start - _REACH, 0) : start], line[end : end + _REACH]


def _leads(lines: list[str], index: int) -> list[str]:
    """What stands before each marker of a line."""
    if REDACTED not in lines[index]:
        return []
    return [before.strip() for before, _ in _surroundings(lines[index])]


def _shape(lines: list[str], index: int) -> str:
    """A line without what reformatting changes. A lone marker is known by the line above."""

    def words(line: str) -> str:
        return re.sub(r"[\W_]+", "", line.replace(REDACTED, "0")).lower()

    own = words(lines[index])
    return own if own.strip("0") or not index else f"{words(lines[index - 1])}\n{own}"


def _in_comment(before: str) -> bool:
    comment = re.search(_COMMENT, before)
    return comment is not None and not any(before.count(q, 0, comment.end()) % 2 for q in "\"'")


def _is_about_redacting(lines: Iterable[str]) -> bool:
    """Comments don't count: a model that copies a marker often remarks that it is redacted."""
    code = (re.split(_COMMENT, line[: 2 * _REACH], maxsplit=1)[0] for line in lines)
    return any(re.search(_ABOUT_REDACTING, line.replace(REDACTED, "")) for line in code)


def _is_secret_position(path: str, above: list[str], before: str, after: str) -> bool:
    """Whether a value that stood where the marker does would be hidden."""
    head = "\n".join([*(line[-_REACH:] for line in above), before])
    secrets = find_secrets(f"{head}{_PROBE}{after}\n", path)
    return any(secret.start <= len(head) < secret.end for secret in secrets)
