"""Exports and imports a handoff as one file, for another checkout. An imported one is untrusted."""

import re
from datetime import UTC, datetime
from typing import Literal, Self

import msgspec
from msgspec import Struct, structs

from citepack.changes.edits import Move
from citepack.changes.records import Handoff
from citepack.changes.submission import explain_json_error, read_submission, unwrapped
from citepack.core.errors import InputError
from citepack.core.formats import decode_versioned
from citepack.core.text import well_formed
from citepack.repo.redaction import redact

FORMAT = 1


class HandoffFile(Struct, frozen=True):
    format: Literal["citepack-handoff"]
    version: int
    handoff: Handoff

    @classmethod
    def of(cls, handoff: Handoff) -> Self:
        return cls("citepack-handoff", FORMAT, _unanswered(handoff))

    def text(self) -> str:
        return f"{msgspec.json.format(msgspec.json.encode(self)).decode()}\n"


def read_handoff(text: str) -> Handoff:
    """Parse an exported handoff. It is pending, with its diff's paths, whatever the file says."""
    handoff = _decode(unwrapped(well_formed(text)))
    roles = f"{handoff.from_role or ''}{handoff.to_role or ''}"
    if not re.fullmatch(r"handoff_[0-9a-f]{12}", handoff.id) or re.search(r"[^\w.-]", roles):
        raise InputError("bad_handoff", "This handoff's id or role isn't one that citepack makes.")
    # Whoever reviews the diff must see all that accepting it would do.
    if not handoff.diff.startswith("diff --git "):
        raise InputError("bad_handoff", "This handoff holds no diff.")
    edits = read_submission(handoff.diff).edits
    paths = [p for e in edits for p in ((e.path, e.to) if isinstance(e, Move) else (e.path,))]
    return structs.replace(
        _unanswered(handoff),
        created_at=_in_utc(handoff.created_at),
        paths=[*dict.fromkeys(paths)],
        saved_files=[],
        reason=redact(handoff.reason),
        task=handoff.task and redact(handoff.task),
    )


def _decode(text: str) -> Handoff:
    try:
        return decode_versioned(text, HandoffFile, FORMAT, "This handoff").handoff
    except (msgspec.DecodeError, RecursionError) as error:
        cause = explain_json_error(error, text)
        raise InputError("bad_handoff", f"This is not an exported handoff: {cause}.") from error


def _in_utc(time: str) -> str:
    """Normalize a time. Records sort by it as text, and a JSON tool may have reformatted it."""
    try:
        moment = datetime.fromisoformat(time).astimezone(UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise InputError("bad_handoff", "This handoff's `created_at` isn't a time.") from error
    return f"{moment.isoformat()[:19]}Z"


def _unanswered(handoff: Handoff) -> Handoff:
    return structs.replace(handoff, status="pending", answer="", proposal=None)
