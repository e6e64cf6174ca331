"""Reading a proposal's text, in whichever form it is written, into edits."""

import re
from pathlib import Path

import msgspec

from citepack.changes import begin_patch, search_replace
from citepack.changes.edits import MAX_PROPOSAL_BYTES, ProposalForm, Submission, patch_error
from citepack.changes.unified_diff import MAIL_START, read_diff
from citepack.core.errors import InputError, LimitError

_FENCE = re.compile(r"([ \t]*)(`{3,}+|~{3,}+)([^`]*)")
_HEADER = re.compile(r"diff --git |\+\+\+ \S|@@ |@@\s*$")
_CHANGE = re.compile(r"[+-](?:[^\s+-]|\s{2})")  # neither a list item nor a rule
_PROSE = "(prose)"

MAX_EDITS = 5_000
_STARTS_AS_JSON = r"\s*(?:(?://|#).*\n\s*)*(?:\{|\[\s*[{\]])"  # even with comments, to name them
_DIFF_START = r"diff --git |--- .*\n[ \t]*\+\+\+ "
_FIRST_MARKER = (
    rf"(?m)^[ \t]*(?:(?P<begin>{begin_patch.BEGIN})|(?P<search>{search_replace.SEARCH})"
    rf"|{_DIFF_START})"
)


def read_submission(text: str, root: Path | None = None) -> Submission:
    """Parse a proposal. The files under `root` help to tell a file's name from other words."""
    if len(text) > MAX_PROPOSAL_BYTES:
        message = f"The proposal is over the limit of {MAX_PROPOSAL_BYTES >> 20} MiB."
        raise LimitError("input_too_large", message, hint="Split it into several.")
    if not (unfenced := unwrapped(text)).strip():
        raise InputError("bad_proposal", "The proposal is empty.")
    if re.match(_STARTS_AS_JSON, unfenced):
        submission = _read_json(unfenced)
    else:
        submission = _read_patch(text.removeprefix("\ufeff"), root)
    if not submission.edits:
        raise InputError("bad_proposal", "The proposal has no edits.")
    if len(submission.edits) > MAX_EDITS:
        raise LimitError("too_many_edits", f"A proposal may hold up to {MAX_EDITS:,} edits.")
    return submission


def unwrapped(text: str) -> str:
    """Strip a BOM, and the fence that a model or a chat puts around a whole file."""
    text = text.removeprefix("\ufeff")
    fenced = re.fullmatch(r"\s*(`{3,})\w*\r?\n(.*\n)\1\s*", text, re.DOTALL)
    return fenced[2] if fenced else text


def _read_patch(text: str, root: Path | None) -> Submission:
    """The first marker decides the form: a later one may be a line that the patch changes."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if re.match(MAIL_START, text):
        return read_diff(text)
    first = re.search(_FIRST_MARKER, text)
    if first is None or first.lastgroup is None:
        _refuse_mixed_forms(text, rf"(?m)^(?:{begin_patch.BEGIN}|{search_replace.SEARCH})")
        return read_diff(without_prose(text))
    is_begin_patch = first.lastgroup == "begin"
    edits, prose = begin_patch.read(text) if is_begin_patch else search_replace.read(text, root)
    _refuse_mixed_forms(prose, _FIRST_MARKER)
    return Submission(edits)


def _refuse_mixed_forms(text: str, marker: str) -> None:
    """Reject a patch in a second form, which would be skipped as prose and its change lost."""
    if found := re.search(marker, text):
        line = text.count("\n", 0, found.start()) + 1
        message = f"Line {line} of the patch starts a change in another form. Use one form for all."
        raise InputError("bad_diff", message, metadata={"line": line})


def _read_json(text: str) -> Submission:
    try:
        # Extra keys at the top, such as a model's own verdict, are dropped: none is believed.
        fields = msgspec.json.decode(text, type=dict[str, object])
        names = ProposalForm.__struct_fields__
        known = {key: fields[key] for key in names if fields.get(key) is not None}
        form = msgspec.convert(known, ProposalForm)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            "bad_proposal",
            f"The proposal isn't valid: {explain_json_error(error, text)}.",
            hint='Write {"summary": ..., "edits": [{"op": ..., "path": ..., ...}]}, where `op` is '
            "replace, create, write, delete, move, rename or set_env.",
        ) from error
    return Submission([*form.edits], form.summary, form.pack_id or None, form.evidence)


def explain_json_error(error: Exception, text: str) -> str:
    """The error's message, with msgspec's byte offsets turned into line numbers."""

    def line(offset: re.Match[str]) -> str:
        before = text.encode("utf-8", "replace")[: int(offset[1])]
        number = before.count(b"\n") + 1
        return f"(line {number})"

    return re.sub(r"\(byte (\d+)\)", line, str(error))


def without_prose(text: str) -> str:
    """Replace the lines around fenced diffs, so that a list item isn't read as a removal.

    Every line keeps its number, for error messages. A diff that isn't fenced is left as it is.
    """
    lines = text.split("\n")
    after_a_diff = False
    start = 0
    while start < len(lines):
        if fence := _FENCE.fullmatch(lines[start]):
            end = _closing_line(lines, start, fence)
            body = [line.removeprefix(fence[1]) for line in lines[start + 1 : end]]
            is_diff = any(map(_HEADER.match, body))
            is_diff |= after_a_diff and fence[3].strip() in ("diff", "patch")
            after_a_diff |= is_diff
            if end is None:
                if after_a_diff:
                    raise patch_error(start + 1, "this code fence never closes, as if cut short")
                return text
            lines[start : end + 1] = [_PROSE, *(body if is_diff else [_PROSE] * len(body)), _PROSE]
            start = end
        elif _HEADER.match(lines[start]):
            return "\n".join(lines) if after_a_diff else text
        elif not _CHANGE.match(lines[start]):  # a change that fell out of its fence is refused
            lines[start] = _PROSE
        start += 1
    return "\n".join(lines) if after_a_diff else text


def _closing_line(lines: list[str], start: int, fence: re.Match[str]) -> int | None:
    """A fence that is indented further is a line of the diff's context."""
    opening = fence[1] + fence[2]
    for number in range(start + 1, len(lines)):
        line = lines[number].rstrip()
        if line.startswith(opening) and not line[len(opening) :].strip(opening[-1]):
            return number
    return None
