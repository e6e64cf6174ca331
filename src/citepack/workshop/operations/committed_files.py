"""Reads and validates the committed files that define recipes and watchers."""

from citepack.core.errors import InputError, RefusedError
from citepack.core.text import decode
from citepack.operations.project import Project
from citepack.repo.read import MISSING, UnreadableError, read_bytes
from citepack.repo.redaction import redact
from citepack.workshop.parsing import MAX_FORM_BYTES


def stored_bytes(project: Project, path: str) -> bytes | None:
    try:
        return read_bytes(project.root, path, MAX_FORM_BYTES)
    except UnreadableError as error:
        if error.reason != MISSING:
            raise
        return None


def stored_text(data: bytes) -> str:
    decoded = decode(data)
    return decoded.text if decoded else "\0"


def shareable(text: str, noun: str) -> bytes:
    """Encode text that will be committed, refusing it if it has a secret or is too large."""
    if redact(text) != text:
        raise RefusedError("holds_secret", f"The {noun} seems to hold a secret, and wasn't saved.")
    if len(data := text.encode()) > MAX_FORM_BYTES:
        raise InputError("over_limit", f"The {noun} is over the limit of 256 KiB.")
    return data
