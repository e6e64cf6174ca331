"""Reading the unified diffs that operations return, so that they can be drawn."""

import re

from msgspec import Struct, structs

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_NAMES = re.compile(r'diff --git (?:"a/(?:\\"|[^"])*"|a/\S*) "?b/(.*?)"?')


class Line(Struct, frozen=True):
    sign: str
    text: str
    old_number: int
    new_number: int
    lacks_newline: bool = False


class DiffHunk(Struct):
    lines: list[Line] = []


class ParsedDiff(Struct):
    path: str
    notes: list[str] = []
    """Whatever else the diff says of the file: a new mode, a rename, binary content."""
    hunks: list[DiffHunk] = []

    def count(self, sign: str) -> int:
        return sum(line.sign == sign for hunk in self.hunks for line in hunk.lines)

    @property
    def first_change(self) -> str:
        """The lines that its first hunk wrote, as `PATH:START-END`; empty if it wrote none."""
        written = ([line.new_number for line in h.lines if line.sign == "+"] for h in self.hunks)
        return next((f"{self.path}:{lines[0]}-{lines[-1]}" for lines in written if lines), "")


def parse_fragment(change: str) -> list[DiffHunk]:
    """Parse lines with signs and no numbers, which is how a stale fact's change is given."""
    hunks = [DiffHunk()]
    for number, raw in enumerate(change.split("\n")):
        if raw == "@@":
            hunks.append(DiffHunk())
        else:
            signed = raw if raw[:1] in ("+", "-", " ") else f" {raw}"
            hunks[-1].lines.append(Line(signed[0], signed[1:], number, number))
    return hunks


def parse_diff(diff: str) -> list[ParsedDiff]:
    """Parse a unified diff. Nothing is dropped: a line that isn't understood becomes a note."""
    files = [ParsedDiff("")]
    old = new = old_left = new_left = 0
    for raw in diff.removesuffix("\n").split("\n"):
        file, sign = files[-1], raw[:1] or " "
        if (old_left > 0 or new_left > 0) and sign in " +-":
            file.hunks[-1].lines.append(Line(sign, raw[1:].removesuffix("\r"), old, new))
            if sign != "+":
                old, old_left = old + 1, old_left - 1
            if sign != "-":
                new, new_left = new + 1, new_left - 1
        elif sign == "\\" and file.hunks and (lines := file.hunks[-1].lines):
            lines[-1] = structs.replace(lines[-1], lacks_newline=True)
        elif hunk := _HUNK.match(raw):
            old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
            file.hunks.append(DiffHunk())
        elif names := _NAMES.fullmatch(raw):
            files.append(ParsedDiff(names[1].replace('\\"', '"')))
        elif raw and not (raw.startswith(("--- ", "+++ ")) and _is_header(raw, file)):
            file.notes.append(raw.replace(" mode 100644", "") if " file mode " in raw else raw)
    return [file for file in files if file.hunks or file.notes]


def _is_header(raw: str, file: ParsedDiff) -> bool:
    """Whether this is an ordinary header. One that is late or names another file is shown."""
    return not file.hunks and (
        file.path in raw.replace('\\"', '"') or raw.startswith("--- ") or raw == "+++ /dev/null"
    )
