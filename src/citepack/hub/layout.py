"""What the hub stores. This is a stored format: docs/formats.md has its version.

A repository is one head, and one document for each file and note. Code that isn't indexed has a
document of its words alone. Documents never change. The head lists those of the published commit,
so replacing it is what publishes.
"""

import zlib
from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, msgpack

from citepack.core.types import Omission
from citepack.hub.errors import bad_answer
from citepack.index.import_edges import Resolved
from citepack.index.kinds import Kind
from citepack.index.languages.outline import Import, Outline
from citepack.index.records import Field
from citepack.knowledge.concept import Concept
from citepack.knowledge.coverage import PageFreshness
from citepack.knowledge.views import FactView

FORMAT = 1
TERM_FIELDS = {Field.BODY: "body", Field.PATH: "path_words", Field.NAME_WORDS: "name_words"}
"""OpenSearch gets our own terms, already counted, so it needs to know no language."""
UNREAD = "unread"
"""The kind of a document of words whose file was too large to take them from."""

Packed = TypeVar("Packed")
_Count = Annotated[int, Meta(ge=0, le=2**40)]
_MAX_UNPACKED_BYTES = 512 * 1024 * 1024
_TERMS = {"type": "text", "analyzer": "counted_terms", "index_options": "freqs"}
_KEYWORD = {"type": "keyword"}

INDEX = {
    "settings": {
        "number_of_shards": 1,
        "auto_expand_replicas": "0-1",
        "analysis": {
            "analyzer": {
                "counted_terms": {"tokenizer": "whitespace", "filter": ["delimited_term_freq"]}
            }
        },
    },
    "mappings": {
        "_meta": {"citepack": {"version": FORMAT}},
        "dynamic": False,
        "_source": {"excludes": [*TERM_FIELDS.values(), "names", "counts", "note_words"]},
        "properties": {
            **dict.fromkeys(("id", "type", "repository", "kind", "source", "about"), _KEYWORD),
            **dict.fromkeys((*TERM_FIELDS.values(), "note_words"), _TERMS),
            **dict.fromkeys(("names", "offers", "needs"), _KEYWORD),
            "counts": {"type": "binary", "doc_values": True},
        },
    },
}


class Head(Struct, frozen=True, kw_only=True):
    """A head without a commit stands for a repository that is on its way in or out."""

    version: int = FORMAT
    type: Literal["head"] = "head"
    id: str
    repository: str
    """The name's key, as is `id`."""
    name: str
    origin: str = ""
    """The name that the publishing clone's remote gave."""
    commit: Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{40}|[0-9a-f]{64})?\Z")] = ""
    committed_at: int = 0
    published_at: Annotated[str, Meta(pattern=r"^[\dTZ:-]{0,20}\Z")] = ""
    files: _Count = 0
    notes: _Count = 0
    offers: list[str] = []
    needs: list[str] = []
    """The modules of its packages, and those that it imports from elsewhere: see `modules.py`."""
    manifest: bytes = b""
    """A packed `Manifest`."""
    graph: bytes = b""
    """A packed `Graph`."""
    sources: bytes = b""
    """A packed `Sources`. Only a publisher fetches it."""


class PublishedFile(Struct, frozen=True, array_like=True, gc=False):
    path: str
    id: str
    """Its document's."""
    sha256: bytes
    kind: Kind
    body_terms: _Count
    path_terms: _Count
    name_terms: _Count
    package: str
    may_hold_secrets: bool
    encoding: Annotated[str, Meta(pattern=r"^[\w.-]{1,40}\Z")]


class Manifest(Struct, frozen=True):
    files: list[PublishedFile] = []
    skipped: list[Omission] = []
    """Files that aren't worth indexing. Hidden ones aren't even named."""
    notes: list[str] = []
    """The ids of their documents."""
    canonical: tuple[str, ...] = ()
    wiki_folders: tuple[str, ...] = ()
    words: dict[str, str] = {}
    """For each skipped file that is code, the id of the document with its words."""

    @property
    def paths(self) -> set[str]:
        return {one.path for one in self.files} | {one.path for one in self.skipped}

    @property
    def ids(self) -> set[str]:
        return {*(file.id for file in self.files), *self.notes, *self.words.values()}


Graph = dict[str, Resolved]
"""The imports of each file that has any."""


class Sources(Struct, frozen=True):
    """What lets the next publish, in a fresh clone, read only the files that changed."""

    build: str = ""
    """Names the code that read and redacted them."""
    blobs: dict[str, bytes] = {}
    imports: dict[str, list[Import]] = {}


class FileDocument(Struct, frozen=True):
    """What can be read back of a file. Its search fields are only indexed."""

    path: str
    text: str
    outline: Outline


class Page(Struct, frozen=True):
    concept: Concept
    status: PageFreshness


class NoteDocument(Struct, frozen=True, omit_defaults=True):
    fact: FactView | None = None
    page: Page | None = None


TermCounts = dict[int, dict[int, Annotated[int, Meta(ge=1)]]]
"""A file's `counts`, by field and term: what the ranker needs of a file that it may never read."""


def token(term: int) -> str:
    return f"{term:x}"


def counted_terms(counts: Mapping[int, int]) -> str:
    return " ".join([f"{term:x}|{count}" for term, count in counts.items()])


def packed(value: object) -> bytes:
    return zlib.compress(msgpack.encode(value), 1)


def unpacked(data: bytes, shape: type[Packed]) -> Packed:
    try:
        return msgpack.decode(
            zlib.decompressobj().decompress(data, _MAX_UNPACKED_BYTES), type=shape
        )
    except (zlib.error, ValueError, msgspec.MsgspecError) as error:
        raise bad_answer("a stored record is damaged") from error
