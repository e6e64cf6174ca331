"""Reading and replacing heads, the one record of a repository that ever changes."""

from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct

from citepack.core.errors import CitepackError
from citepack.core.formats import decode_versioned
from citepack.core.text import one_line
from citepack.hub import queries
from citepack.hub.client import Client
from citepack.hub.errors import HubError, bad_answer
from citepack.hub.layout import FORMAT, Head
from citepack.hub.names import all_indices, is_name, key_of, may_hold, name_of

FOR_READERS = {"excludes": ["sources"]}
_SUMMARY = {"excludes": ["offers", "needs", "manifest", "graph", "sources"]}
_IS_HEAD = queries.term("type", "head")
_PAGE = 1_000
_CONFLICT = 409


class Place(Struct, frozen=True, order=True):
    """Where a repository is kept."""

    index: str
    key: str


class StoredHead(Struct, frozen=True):
    place: Place
    head: Head
    revision: tuple[int, int]
    """OpenSearch's sequence number and primary term, which change with each write."""


def decode_head(source: Raw, place: Place) -> Head:
    try:
        head = decode_versioned(
            bytes(source), Head, FORMAT, f"The hub's index {one_line(place.index)}"
        )
    except msgspec.MsgspecError as error:
        raise bad_answer("a repository's record is damaged") from error
    if not is_name(head.name) or key_of(head.name) != place.key:
        raise bad_answer("a repository's record has another's name")
    return head


def stored_head(place: Place, fetched: queries.Fetched) -> StoredHead:
    revision = (fetched.seq_no, fetched.primary_term)
    return StoredHead(place, decode_head(fetched.source, place), revision)


def read_head(client: Client, place: Place, name: str) -> StoredHead | None:
    """For a writer. A damaged head counts as blank, so that it can be replaced or removed."""
    [fetched] = queries.fetch_whole(client, [(place.index, place.key)])
    try:
        return stored_head(place, fetched) if fetched.found else None
    except HubError:
        return StoredHead(place, blank_head(place, name), (fetched.seq_no, fetched.primary_term))


def blank_head(place: Place, name: str) -> Head:
    return Head(id=place.key, repository=place.key, name=name)


def are_current(client: Client, heads: Sequence[StoredHead]) -> bool:
    places = [(one.place.index, one.place.key) for one in heads]
    now = queries.fetch_whole(client, places, source=False)
    return all(
        fetched.found and (fetched.seq_no, fetched.primary_term) == one.revision
        for one, fetched in zip(heads, now, strict=True)
    )


def create_head(client: Client, place: Place, name: str) -> None:
    """Give a repository a head without a commit, unless another publish just did."""
    _write(client, "PUT", place, blank_head(place, name), op_type="create")


def replace_head(client: Client, old: StoredHead, new: Head | None) -> bool:
    """Write or delete a head. False if it is no longer `old`."""
    seq_no, primary_term = old.revision
    method = "PUT" if new else "DELETE"
    return _write(client, method, old.place, new, if_seq_no=seq_no, if_primary_term=primary_term)


def _write(client: Client, method: str, place: Place, head: Head | None, **params: object) -> bool:
    try:
        client.request(method, [place.index, "_doc", place.key], head, Raw, **params)
    except HubError as error:
        if error.status != _CONFLICT:
            raise
        return False
    return True


def places_of(client: Client, name: str) -> list[Place]:
    query = queries.all_of(_IS_HEAD, queries.term("repository", key_of(name)))
    hits = queries.search_whole(client, all_indices(client.prefix), {"query": query}).hits
    return [Place(hit.index, hit.id) for hit in hits if may_hold(client.prefix, hit.index, hit.id)]


def list_heads(client: Client) -> tuple[list[tuple[Place, Head]], list[str]]:
    """Give every head that the user may read, without its manifest, and say what was missed."""
    heads, gaps = [], []
    body = {"query": _IS_HEAD, "size": _PAGE, "sort": ["id", "_index"], "_source": _SUMMARY}
    while True:
        found = queries.search(client, all_indices(client.prefix), body)
        gaps += [queries.partial_answer(found.gap).message] if found.gap else []
        for hit in found.hits:
            place = Place(hit.index, hit.id)
            try:
                if may_hold(client.prefix, place.index, place.key):
                    heads.append((place, decode_head(hit.source, place)))
            except CitepackError as error:
                gaps.append(f"Not listed: {one_line(name_of(place.key))}. {error.message}")
        if len(found.hits) < _PAGE:
            return heads, list(dict.fromkeys(gaps))
        body["search_after"] = found.hits[-1].sort
