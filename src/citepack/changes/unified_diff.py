"""Reading a unified diff, as git, GNU diff and models write it."""

import codecs
import re
from dataclasses import dataclass, field

from citepack.changes.edits import (
    Create,
    Delete,
    Edit,
    Hunk,
    Move,
    Patch,
    SetExecutable,
    Submission,
    patch_error,
)
from citepack.core.errors import Diagnostic, InputError

_HUNK = r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"
_QUOTED = r'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"'
_EXTENDED = r"(new file mode|deleted file mode|old mode|new mode|rename from|rename to|index) (.*)"
MAIL_START = r"From [0-9a-f]{40,} "
_UNSUPPORTED = {
    "GIT binary patch": "a binary change can't be proposed as a diff",
    "Binary files ": "a binary change can't be proposed as a diff",
    "copy from ": "a copy can't be proposed; `git diff --no-renames` writes it as a new file",
    "diff --cc ": "a merge's combined diff can't be proposed; diff against one parent",
    "Only in ": "a new or deleted file is only named; `diff -N` writes its lines",
}
_DEV_NULL = "/dev/null"


@dataclass
class _FileDiff:
    old: str
    new: str
    headers: dict[str, str] = field(default_factory=dict)
    hunks: list[Hunk] = field(default_factory=list)
    named: bool = False
    """Its `---` and `+++` lines have been read."""


def read_diff(text: str) -> Submission:
    return _Reader(text).read()


def paths_in_header(section: str) -> tuple[str, str]:
    """The old and the new path of one file in git's diff. Empty where there is no such file."""
    first, *lines = section.partition("\n@@")[0].splitlines()
    headers = {match[1]: match[2] for line in lines if (match := re.fullmatch(_EXTENDED, line))}
    if copy := re.search(r"(?m)^copy to (.*?)\r?$", section):
        return "", _unquote(copy[1])
    old, new = _paths(_FileDiff(*_git_names(first.removeprefix("diff --git ")), headers))
    return "" if "new file mode" in headers else old, "" if "deleted file mode" in headers else new


def paths_named_in(header: str) -> set[str]:
    """Every path that a file's header may mean, with and without a prefix such as `a/`."""
    written = re.findall(r"(?m)^(?:---|\+\+\+) (.*?)\r?$", header)
    names = {_unquote(one.partition("\t")[0]) for one in written}
    if header.startswith("diff --git "):
        names.update(_git_names(header.splitlines()[0].removeprefix("diff --git ")))
    return (names | {name.partition("/")[2] for name in names}) - {""}


class _Reader:
    def __init__(self, text: str) -> None:
        if re.search(r"^(?:\+\+\+ |diff --git ).*\r$", text, re.MULTILINE) and not re.search(
            r"^@@ .*(?<!\r)\n", text, re.MULTILINE
        ):
            text = text.replace("\r\n", "\n")  # the diff itself was saved with CRLF
        self._lines = text.removesuffix("\n").split("\n")
        self._at = 0
        self._in_message = False
        """In what `git format-patch` puts before a commit's first file, where any text may be."""
        self._files: list[_FileDiff] = []
        self._warnings: list[Diagnostic] = []

    def read(self) -> Submission:
        while self._at < len(self._lines):
            self._read_next()
        if not self._files and self._lines[0].startswith("\x1b["):
            hint = "Make it with `git diff --no-color`."
            raise InputError("bad_diff", "The diff holds a terminal's colour codes.", hint=hint)
        if not self._files:
            raise InputError(
                "bad_proposal",
                "The input is neither a JSON proposal nor a patch in a form that citepack reads.",
                hint="Give a diff that names each file on a `---` and a `+++` line, a "
                "`*** Begin Patch`, or SEARCH/REPLACE blocks.",
            )
        edits = [edit for file in self._files for edit in _edits(file)]
        return Submission(edits, _subject(self._lines[:40]), warnings=(*self._warnings,))

    def _read_next(self) -> None:
        line = self._lines[self._at]
        file = self._files[-1] if self._files else None
        if line.startswith("diff --git "):
            self._in_message = False
            self._files.append(_FileDiff(*_git_names(line.removeprefix("diff --git "))))
        elif self._in_message or re.match(MAIL_START, line):
            self._in_message = True
        elif self._names_at(self._at):
            if file is None or file.named:
                self._files.append(file := _FileDiff("", ""))
            file.old, file.new = _name(line[4:]), _name(self._lines[self._at + 1][4:])
            file.named = True
            self._at += 1
        elif line.startswith("@@"):
            if file is None or not file.named:
                raise self._error("a hunk comes before its file's `---` and `+++` lines")
            file.hunks.append(self._read_hunk(file))
            return
        elif file and not file.named and (header := re.fullmatch(_EXTENDED, line)):
            if re.search(r"\b1[26]0000$", line) and not line.startswith("rename"):
                raise self._error("a proposal can't change a symbolic link or a submodule")
            file.headers[header[1]] = header[2]
        else:
            self._require_no_change_in(line, file)
        self._at += 1

    def _require_no_change_in(self, line: str, file: _FileDiff | None) -> None:
        """Reject a change that is unsupported or outside a hunk. Other text is skipped."""
        deleted = file and "deleted file mode" in file.headers
        for start, cause in _UNSUPPORTED.items():
            if line.startswith(start) and not (deleted and "binary" in cause):
                raise self._error(cause)
        if file and file.hunks and line.startswith(("+", "-")) and line.strip("- "):
            raise self._error("this change is in no hunk; a line above may lack its first space")

    def _names_at(self, index: int) -> bool:
        return [line[:4] for line in self._lines[index : index + 2]] == ["--- ", "+++ "]

    def _read_hunk(self, file: _FileDiff) -> Hunk:
        header = re.match(_HUNK, self._lines[self._at])
        counts = (int(header[2] or 1), int(header[3] or 1)) if header else None
        first = self._at + 1
        end = self._counted_end(first, *counts) if counts else None
        if end is None:
            end = self._apparent_end(first)
            if counts:
                self._accept_miscount(self._lines[first:end], end, counts, file)
        self._at = end
        body = self._lines[first:end]
        lines = [(line[:1] or " ", line[1:]) for line in body if not line.startswith("\\")]
        marked = {body[n - 1][:1] for n, line in enumerate(body) if line.startswith("\\")}
        inserts_only = all(sign == "+" for sign, _ in lines)
        start = max(int(header[1]) - (0 if inserts_only else 1), 0) if header else None
        return Hunk(start, lines, marked == {"-"} if marked else None)

    def _counted_end(self, index: int, old: int, new: int) -> int | None:
        """Where the hunk ends if its header counts right. Only counts can tell `--- x` apart."""
        lines = self._lines
        while index < len(lines) and (old > 0 or new > 0 or lines[index].startswith("\\")):
            sign = lines[index][:1] or " "
            if sign not in " +-\\":
                return None
            old -= sign in " -"
            new -= sign in " +"
            index += 1
        beyond = lines[index : self._apparent_end(index)]
        return index if old == new == 0 and not "".join(beyond).strip() else None

    def _apparent_end(self, first: int) -> int:
        lines, end = self._lines, first
        while end < len(lines) and lines[end][:1] in " +-\\" and not self._names_at(end):
            if lines[end].rstrip() == "--" and re.match(r"\d", "".join(lines[end + 1 : end + 2])):
                break  # the signature of `git format-patch`
            end += 1
        while end > first and not lines[end - 1]:
            end -= 1
        return end

    def _accept_miscount(
        self, body: list[str], end: int, counts: tuple[int, int], file: _FileDiff
    ) -> None:
        old, new = (sum(line[:1] in signs for line in body) for signs in (" -", " +"))
        # Only lines of context can be missing from a last hunk without a change being lost.
        complete = counts[0] - old == counts[1] - new and body and body[-1][0] == " "
        if (old < counts[0] or new < counts[1]) and not any(self._lines[end:]) and not complete:
            raise self._error("the diff ends before this hunk does, as if cut short")
        message = f"The hunk at line {self._at + 1} of the diff miscounts its lines; check it."
        self._warnings.append(Diagnostic("miscounted_hunk", "warning", message, _paths(file)[1]))

    def _error(self, cause: str) -> InputError:
        return patch_error(self._at + 1, cause)


def _subject(head: list[str]) -> str:
    """A mail's subject, which may be folded and encoded."""
    found = re.search(r"(?m)^Subject: (.*(?:\n[ \t].*)*)", "\n".join(head))
    if not found:
        return ""
    from email.policy import default  # slow to load, and `citepack --help` loads this module

    return re.sub(r"^\[.*?\] ", "", default.header_fetch_parse("Subject", found[1]))


def _unquote(name: str) -> str:
    if not re.fullmatch(_QUOTED, name):
        return name
    octets = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1")
    return octets.decode("utf-8", "replace")


def _name(text: str) -> str:
    name, tab, stamp = text.partition("\t")
    missing = re.match(r"1970-01-01 \d\d:\d0:00|1969-12-31 \d\d:\d0:00", stamp)  # `diff -N`
    return _DEV_NULL if missing else _unquote(name if tab else name.rstrip())


def _git_names(text: str) -> tuple[str, str]:
    """Split the names of a `diff --git` line. Without a rename, only their prefixes differ."""
    middle = len(text) // 2
    return _unquote(text[:middle]), _unquote(text[middle + 1 :])


def _paths(file: _FileDiff) -> tuple[str, str]:
    if "rename from" in file.headers and "rename to" in file.headers:
        return _unquote(file.headers["rename from"]), _unquote(file.headers["rename to"])
    old, new = file.old, file.new
    if _DEV_NULL in (old, new):
        path = re.sub("^[bwi]/", "", new) if old == _DEV_NULL else re.sub("^[aci]/", "", old)
        return path, path
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if (old_top, new_top) == ("a", "b"):
        return old_rest, new_rest
    if old_top != new_top and old_rest and old_rest == new_rest:
        return old_rest, new_rest
    path = old if new.startswith(f"{old}.") else new  # `diff -u x x.new`, or `diff -u x.orig x`
    return path, path


def _edits(file: _FileDiff) -> list[Edit]:
    old, new = _paths(file)
    edits: list[Edit] = []
    if file.new == _DEV_NULL or "deleted file mode" in file.headers:
        removal = Patch(path=old, hunks=file.hunks, then_delete=True)
        return [removal if file.hunks else Delete(path=old)]
    if file.old == _DEV_NULL or "new file mode" in file.headers:
        content = "".join(f"{t}\n" for hunk in file.hunks for sign, t in hunk.lines if sign != "-")
        lacks_newline = file.hunks and file.hunks[-1].final_newline is False
        edits.append(Create(path=new, content=content[:-1] if lacks_newline else content))
    else:
        if old != new:
            edits.append(Move(path=old, to=new))
        if file.hunks:
            edits.append(Patch(path=new, hunks=file.hunks))
    if mode := file.headers.get("new mode") or file.headers.get("new file mode"):
        edits.append(SetExecutable(path=new, executable=mode.endswith("755")))
    if not edits:
        raise InputError("bad_diff", f"The diff names {new} but has no hunk for it.")
    return edits
