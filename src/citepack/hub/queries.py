"""Searching and fetching documents, and the shapes of OpenSearch's answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Raw, Struct, field

from citepack.hub.client import Client
from citepack.hub.errors import HubBusyError, bad_answer
from citepack.hub.layout import token
from citepack.index.terms import term_id, terms

Json = dict[str, Any]
BY_ALL_SHARDS = "dfs_query_then_fetch"
"""The type of search whose scores are comparable across indices."""
_WORDS = 8
_PAGE = 10_000  # the most that OpenSearch gives at once


class Shards(Struct):
    total: int
    successful: int
    failed: int = 0


class Fields(Struct):
    id: list[str] = []
    repository: list[str] = []
    names: list[str] = []
    offers: list[str] = []
    counts: list[str] = []
    """In base 64, but without its padding."""


class Hit(Struct):
    index: str = field(name="_index")
    id: str = field(name="_id", default="")
    score: float | None = field(name="_score", default=None)
    source: Raw = field(name="_source", default_factory=Raw)
    fields: Fields = field(default_factory=Fields)
    sort: list[str] = []


class _Hits(Struct):
    hits: list[Hit]


class Found(Struct):
    shards: Shards = field(name="_shards")
    found: _Hits = field(name="hits")
    timed_out: bool = False
    aggregations: Raw = field(default_factory=Raw)

    @property
    def hits(self) -> list[Hit]:
        return self.found.hits

    @property
    def gap(self) -> str | None:
        """A search succeeds even if some shards fail or run out of time. Say so, if any did."""
        if missing := max(self.shards.failed, self.shards.total - self.shards.successful):
            return f"{missing:,} of its {self.shards.total:,} shards failed"
        return "its search ran out of time" if self.timed_out else None


class Fetched(Struct):
    id: str = field(name="_id")
    found: bool = False
    source: Raw = field(name="_source", default_factory=Raw)
    seq_no: int = field(name="_seq_no", default=0)
    primary_term: int = field(name="_primary_term", default=0)
    error: Json | None = None

    @property
    def is_unknown(self) -> bool:
        """Whether its shard failed, so that the document may well exist."""
        return bool(self.error and self.error.get("type") != "index_not_found_exception")


class _AllFetched(Struct):
    docs: list[Fetched]


class _Refreshed(Struct):
    shards: Shards = field(name="_shards")


def term(name: str, value: object, boost: float | None = None) -> Json:
    return {"term": {name: value if boost is None else {"value": value, "boost": boost}}}


def all_of(*conditions: Json) -> Json:
    return {"bool": {"filter": conditions}}


def any_of(*conditions: Json) -> Json:
    return {"bool": {"should": conditions, "minimum_should_match": 1}}


def tokens_of(text: str) -> list[str]:
    return [token(term_id(one)) for one in dict.fromkeys(terms(text))]


def has_words(text: str) -> Json:
    """Match the files, indexed or not, with the text's terms. The first few terms will do."""
    of_files = {"terms": {"type": ["file", "words"]}}
    return all_of(of_files, *(term("body", one) for one in tokens_of(text)[:_WORDS]))


def defines(names: Iterable[str]) -> Json:
    return {"terms": {"names": [token(term_id(name)) for name in names]}}


def search(client: Client, index: str, body: Json, **params: object) -> Found:
    """Search, without sources unless asked. The caller must look at the answer's `gap`."""
    body = {"_source": False, "track_total_hits": False} | body
    return client.request("POST", [index, "_search"], body, Found, **params)


def search_whole(client: Client, index: str, body: Json, **params: object) -> Found:
    """Search, and accept no partial answer."""
    pauses = client.pauses()
    while (found := search(client, index, body, **params)).gap:
        if not next(pauses, False):
            raise partial_answer(found.gap)
    return found


def every_hit(client: Client, index: str, body: Json) -> Iterator[Hit]:
    """Page through all the matches in one index. Read each one's id from `sort`."""
    body = body | {"size": _PAGE, "sort": ["id"], "stored_fields": "_none_"}
    while True:
        hits = search_whole(client, index, body).hits
        if not all(hit.sort for hit in hits):
            raise bad_answer("a document has no id")
        yield from hits
        if len(hits) < _PAGE:
            return
        body["search_after"] = hits[-1].sort


def fetch(
    client: Client, places: Sequence[tuple[str, str]], source: bool | Mapping[str, object] = True
) -> list[Fetched]:
    """Get documents by index and id. Unlike a search, this sees every finished write."""
    docs = [{"_index": index, "_id": id, "_source": source} for index, id in places]
    found = client.request("POST", ["_mget"], {"docs": docs}, _AllFetched).docs if docs else []
    if [one.id for one in found] != [id for _, id in places]:
        raise bad_answer("it has other documents than were asked for")
    return found


def fetch_whole(
    client: Client, places: Sequence[tuple[str, str]], source: bool | Mapping[str, object] = True
) -> list[Fetched]:
    pauses = client.pauses()
    while True:
        found = fetch(client, places, source)
        if not any(one.is_unknown for one in found):
            return found
        if not next(pauses, False):
            raise partial_answer("a shard failed")


def refresh(client: Client, index: str) -> None:
    """Make every finished write searchable, on each copy of the shard."""
    pauses = client.pauses()
    while True:
        shards = client.request("POST", [index, "_refresh"], None, _Refreshed).shards
        if shards.successful and not shards.failed:
            return
        if not next(pauses, False):
            raise partial_answer("a shard can't be refreshed")


def partial_answer(gap: str | None) -> HubBusyError:
    return HubBusyError("hub_partial", f"The hub answered only in part: {gap}.")
