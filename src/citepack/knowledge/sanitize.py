"""Normalizes, redacts and limits the text of a fact, an event or a draft."""

from citepack.core.errors import InputError, LimitError
from citepack.core.text import nfc, unify_newlines, well_formed
from citepack.repo.redaction import redact

MAX_NOTE_CHARS = 8_000
_MAX_KEY_CHARS = 200


def note_text(text: str, noun: str) -> str:
    """`text` with its secrets redacted. `noun` names it in an error."""
    text = redact(nfc(unify_newlines(well_formed(text))).strip())
    if not text:
        raise InputError("empty_text", f"The {noun} has no text.")
    if len(text) > MAX_NOTE_CHARS:
        raise LimitError(
            "text_too_long",
            f"The {noun} has {len(text):,} characters, over the limit of {MAX_NOTE_CHARS:,}.",
            hint="Longer knowledge belongs in a wiki page.",
        )
    return text


def plain_key(key: str | None) -> str | None:
    """Normalize a key, so that conflicts between facts with look-alike keys aren't missed."""
    return " ".join(redact(nfc(well_formed(key))).split()) or None if key else None


def note_key(key: str | None) -> str | None:
    key = plain_key(key)
    if key and len(key) > _MAX_KEY_CHARS:
        raise LimitError("key_too_long", f"A key can have up to {_MAX_KEY_CHARS} characters.")
    return key
