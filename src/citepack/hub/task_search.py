"""Puts a task to OpenSearch, for the files that our own ranker should look at."""

from collections.abc import Mapping
from heapq import nlargest
from itertools import pairwise

import msgspec
from msgspec import Struct

from citepack.context.task.parsing import ParsedTask, Weights
from citepack.hub import queries
from citepack.hub.client import Client
from citepack.hub.errors import bad_answer
from citepack.hub.layout import TERM_FIELDS, token
from citepack.hub.published_snapshot import PublishedSnapshot
from citepack.hub.queries import Json
from citepack.index.records import Field
from citepack.index.terms import term_id

_SOURCE_FILES, _OTHER_FILES = 400, 200
_WORDS_FOR_ALL, _NAMES_FOR_ALL = 24, 8
_SHORT_FIELD_TERMS = 60
_MAX_NAMES = 100
_IS_SOURCE = queries.term("kind", "source")


class _Bucket(Struct):
    doc_count: int


class _Holders(Struct):
    buckets: dict[str, _Bucket]


def files_or_notes_for(task: ParsedTask) -> Json:
    """This goes to every shard, so it has few terms. More choose the repositories no better."""
    stressed = {term: weight + task.title_terms.get(term, 0) for term, weight in task.terms.items()}
    words = {term: task.terms[term] for term in _heaviest(stressed, _WORDS_FOR_ALL)}
    subject = _heaviest(task.title_terms or task.terms, _NAMES_FOR_ALL)
    return queries.any_of(
        *_weighted(TERM_FIELDS[Field.BODY], _heaviest(_compounds(task), _NAMES_FOR_ALL) | words),
        *_weighted(TERM_FIELDS[Field.PATH], subject),
        *_weighted("names", _heaviest(_names(task), _NAMES_FOR_ALL)),
        *_weighted("note_words", subject),
    )


def add_postings(client: Client, opened: Mapping[str, PublishedSnapshot], task: ParsedTask) -> None:
    """Tests and documents repeat a task's words, so source files get places of their own."""
    indices = ",".join({one.stored.place.index for one in opened.values()})
    theirs = [{"terms": {"repository": [*opened]}}, queries.term("type", "file")]
    matching = queries.any_of(*_scoring(task))
    wanted = {"docvalue_fields": ["id", "repository", "counts"], "stored_fields": "_none_"}
    for size, kinds in (
        (_SOURCE_FILES, {"filter": [*theirs, _IS_SOURCE]}),
        (_OTHER_FILES, {"filter": theirs, "must_not": _IS_SOURCE}),
    ):
        body = {"query": {"bool": {"must": matching, **kinds}}, "size": size, **wanted}
        found = queries.search_whole(client, indices, body, search_type=queries.BY_ALL_SHARDS)
        for hit in found.hits:
            if (owner := opened.get("".join(hit.fields.repository))) and hit.fields.counts:
                owner.add_to_shortlist("".join(hit.fields.id), hit.fields.counts[0])
    for one in opened.values():
        _count_holders(client, one, task)


def _count_holders(client: Client, repository: PublishedSnapshot, task: ParsedTask) -> None:
    """Every word of the task is common in a shortlist, so rarity must come from all files."""
    terms = {field: [*task.terms] for field in TERM_FIELDS}
    terms[Field.BODY] += task.compounds

    def counting(field: Field) -> Json:
        each = {token(term): queries.term(TERM_FIELDS[field], token(term)) for term in terms[field]}
        return {"filters": {"filters": each}}

    place = repository.stored.place
    counts = {name: counting(field) for field, name in TERM_FIELDS.items()}
    files = queries.all_of(queries.term("repository", place.key), queries.term("type", "file"))
    body = {"query": files, "size": 0, "aggs": counts}
    found = queries.search_whole(client, place.index, body, request_cache="false")
    try:
        counted = msgspec.json.decode(found.aggregations, type=dict[str, _Holders])
        for field, name in TERM_FIELDS.items():
            buckets = counted[name].buckets
            repository.set_holders(field, {t: buckets[token(t)].doc_count for t in terms[field]})
    except (KeyError, msgspec.MsgspecError) as error:
        raise bad_answer("it lacks the counts that were asked for") from error


def _scoring(task: ParsedTask) -> list[Json]:
    """BM25 over the fields that the ranker's broad signals read, and the names that are defined."""
    heaviest = _heaviest(task.terms, _SHORT_FIELD_TERMS)
    return [
        *_weighted(TERM_FIELDS[Field.BODY], _heaviest(_compounds(task), _MAX_NAMES) | task.terms),
        *_weighted(TERM_FIELDS[Field.PATH], heaviest),
        *_weighted(TERM_FIELDS[Field.NAME_WORDS], heaviest, 0.5),
        *_weighted("names", _heaviest(_names(task), _MAX_NAMES)),
    ]


def _compounds(task: ParsedTask) -> Weights:
    return dict.fromkeys(task.compounds, 1.0)


def _names(task: ParsedTask) -> Weights:
    return {
        term_id(symbol): name.weight
        for name in reversed(task.names)
        if name.as_code or name.in_title
        for symbol in (*map(".".join, pairwise(name.parts)), *name.parts)
    }


def _heaviest(weights: Weights, most: int) -> Weights:
    return {term: weights[term] for term in nlargest(most, weights, key=weights.__getitem__)}


def _weighted(field: str, weights: Weights, scale: float = 1) -> list[Json]:
    return [queries.term(field, token(term), scale * weight) for term, weight in weights.items()]
