"""The words of code that isn't indexed, so that `refs` can name the files that it may miss."""

from citepack.hub.layout import TERM_FIELDS, UNREAD, counted_terms
from citepack.index.records import Field
from citepack.index.terms import Vocabulary, as_ids

_MAX_TERMS = 200_000  # more is data, such as a dump in SQL, and would make a request too large


def words_document(path: str, redacted: str | None) -> dict[str, object]:
    """The fields of a file's document. None stands for a file that is too large to read."""
    terms = sorted(set(as_ids(Vocabulary().encode(redacted or ""))))
    if redacted is None or len(terms) > _MAX_TERMS:
        return {"type": "words", "path": path, "kind": UNREAD}
    words = counted_terms(dict.fromkeys(terms, 1))
    return {"type": "words", "path": path, TERM_FIELDS[Field.BODY]: words}
