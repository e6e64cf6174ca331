"""Has OpenSearch choose repositories and files. Ranking and resolving them is not its job."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import islice

from citepack.context.task.parsing import ParsedTask
from citepack.core import globs
from citepack.core.errors import CitepackError
from citepack.core.paths import folders_above
from citepack.core.settings import SourceSettings
from citepack.core.text import pluralize
from citepack.hub import queries
from citepack.hub.client import Client
from citepack.hub.heads import FOR_READERS, Place, StoredHead, are_current, stored_head
from citepack.hub.layout import UNREAD, Head
from citepack.hub.local_copies import LocalCopies
from citepack.hub.names import all_indices, group_of, is_name, key_of, may_hold, name_of, own_index
from citepack.hub.published_snapshot import PublishedSnapshot
from citepack.hub.queries import Json
from citepack.hub.spellings import Spellings
from citepack.hub.task_search import add_postings, files_or_notes_for
from citepack.index.snapshot import Member, Snapshot

MAX_USERS = 25
"""How many repositories are read to find the uses of a name."""
_NAMED_USERS = 500
_MAX_DEPENDENTS, _MAX_MODULES = 10_000, 65_536  # the most hits and terms that OpenSearch allows
_VOTING_FILES = 100
_NAMED_IN_A_NOTE = 10
_MAX_WORDS, _MAX_PREFERRED = 80, 15  # OpenSearch takes 1,024 clauses in a query


class Shortlist:
    """Gathers the published repositories that one answer needs.

    `damaged` has those to leave out, each with its reason.
    """

    def __init__(self, client: Client, local: LocalCopies, damaged: Mapping[str, str]) -> None:
        self._client = client
        self._local = local
        self._passed = {*local.keys, *damaged}
        self._scope: list[Json] = []
        self._heads: list[StoredHead] = []
        self.repositories: dict[str, PublishedSnapshot] = {}
        self.gaps = [
            f"{name_of(key)} on the hub wasn't searched: {why}." for key, why in damaged.items()
        ]
        """A sentence on each thing that was missed."""

    def snapshot(self) -> Snapshot:
        """The workspace, with the repositories so far."""
        members = [
            Member(
                f"{one.head.name}/",
                one,
                one.head.name,
                one.head.commit,
                sources=SourceSettings(one.canonical),
            )
            for one in self.repositories.values()
        ]
        joined = self._local.joined_by(members)
        joined.hub_notes = self.gaps
        return joined

    def is_current(self) -> bool:
        """Whether no repository was published meanwhile, and so every search saw all its files."""
        return are_current(self._client, self._heads)

    def keep_within(self, patterns: Sequence[str]) -> None:
        """Add the repositories that globs name, and from now on look only where they may match."""
        wanted = [
            one for pattern in patterns if pattern[:1] != "!" for one in globs.alternatives(pattern)
        ]
        self.add_holding_paths(globs.fixed_prefix(one.removeprefix("!")) for one in patterns)
        starts = [globs.fixed_prefix(one).strip("/") for one in wanted]
        if starts and all("/" in one for one in wanted):
            inside = [{"prefix": {"repository": key_of(start)}} for start in starts]
            around = {"terms": {"repository": _keys_leading_to(starts)}}
            self._scope = [queries.any_of(around, *inside)]

    def add_holding_paths(self, paths: Iterable[str]) -> None:
        """Add the repositories whose names these paths begin with."""
        if keys := _keys_leading_to(paths):
            self._add(self._places(_heads_of(keys), len(keys)), len(keys))

    def add_holding_sources(self, source_ids: Sequence[str]) -> None:
        """Add the repositories that have the files with these ids, as chunk ids begin with."""
        if source_ids:
            self._add(self._places({"terms": {"source": source_ids}}, MAX_USERS), MAX_USERS)

    def add_defining(self, names: Collection[str]) -> None:
        if names:
            self._add_all_with(queries.defines(names), [], "may define it", MAX_USERS)

    def add_mentioning(self, text: str) -> None:
        self.add_spelling(Spellings({text}, set()))

    def add_spelling(self, spellings: Spellings) -> None:
        """Add those with any of the words: first those that name its packages, or define it."""
        names, packages = spellings.names, [*filter(queries.tokens_of, sorted(spellings.packages))]
        words = self._searchable(names | spellings.packages if spellings.is_nameless else names)
        if words:
            preferred = [_constant(queries.defines(words), 1)]
            if packages:
                preferred.append(_constant(_has_any(packages[:_MAX_PREFERRED]), 2))
            if spellings.is_nameless and (named := names.intersection(words)):
                preferred.append(_constant(_has_any(sorted(named)[:_MAX_PREFERRED]), 4))
            self._add_all_with(_has_any(words), preferred, "may have it", MAX_USERS)

    def dependents(self, modules: Set[str]) -> dict[str, set[str]]:
        """The repositories that need these modules, even indirectly, with the ones they offer."""
        found: dict[str, set[str]] = {}
        waiting = sorted(modules)
        asked = {*waiting}
        while waiting:
            needing = {"terms": {"needs": waiting[:_MAX_MODULES]}}
            hits = self._search_all(needing, _MAX_DEPENDENTS, ["repository", "offers"])
            if len(hits) == _MAX_DEPENDENTS:
                self.note(f"Only {len(hits):,} of the repositories that import it were followed.")
            offers = {place.key: {*hit.fields.offers} for hit in hits if (place := _claim_of(hit))}
            found |= offers
            further = set().union(*offers.values()) - asked
            asked |= further
            waiting = [*waiting[_MAX_MODULES:], *further]
        return found

    def add_among(self, keys: Collection[str], words: Collection[str] = ()) -> None:
        """Add those of some repositories that may have one of the words; with none, all."""
        is_searchable = 0 < len(words) <= _MAX_WORDS and all(map(queries.tokens_of, words))
        self._add_listed(keys, [_has_any(words)] if is_searchable else [])

    def add_with_unread_code(self, keys: Collection[str]) -> None:
        self._add_listed(keys, [queries.term("kind", UNREAD)])

    def _add_listed(self, keys: Collection[str], conditions: list[Json]) -> None:
        if new := sorted({*keys} - self.repositories.keys()):
            among = queries.all_of({"terms": {"repository": new}}, *conditions)
            self._add_all_with(among, [], "may use it", self._room)

    def add_passing_on(self, keys: Collection[str]) -> None:
        """Add the repositories through which others use a name, even outside the wanted paths."""
        if new := sorted({*keys} - self.repositories.keys()):
            rest = self._add(self._places(_heads_of(new), _NAMED_USERS), self._room)
            self._note_left(rest, "may pass it on", is_all=len(new) < _NAMED_USERS)

    @property
    def _room(self) -> int:
        """Following a name through other repositories may read as many again."""
        return max(0, 2 * MAX_USERS - len(self.repositories))

    def _searchable(self, texts: Collection[str]) -> list[str]:
        if len(texts) > _MAX_WORDS:
            self.note(f"The hub was asked for {_MAX_WORDS} of {len(texts):,} names.")
        if not all(map(queries.tokens_of, texts)):
            self.note("The hub can't be searched for a letter, a symbol or a tiny word.")
        return [*filter(queries.tokens_of, sorted(texts)[:_MAX_WORDS])]

    def add_matching(self, task: ParsedTask, most: int) -> None:
        """Add the repositories that match a task best, each with postings for its best files."""
        if not task.terms:
            return
        query = {"bool": {"must": files_or_notes_for(task), "filter": self._scope}}
        hits = self._search(query, _VOTING_FILES)
        places = filter(None, map(_claim_of, hits))
        before = len(self._passed)
        self._add([*dict.fromkeys(places)], most)
        if not self.repositories and len(self._passed) > before:
            self.add_matching(task, most)  # local clones had crowded out the rest
        elif self.repositories:
            add_postings(self._client, self.repositories, task)

    def _add_all_with(self, condition: Json, preferred: list[Json], verb: str, most: int) -> None:
        query = {"bool": {"filter": [condition, *self._scope], "should": preferred}}
        places = self._places(query, _NAMED_USERS)
        self._note_left(self._add(places, most), verb, is_all=len(places) < _NAMED_USERS)

    def _note_left(self, rest: Sequence[Place], verb: str, *, is_all: bool) -> None:
        if rest:
            count = pluralize(len(rest), "more repository", "more repositories")
            count = count if is_all else f"at least {count}"
            some = ", ".join(name_of(place.key) for place in rest[:_NAMED_IN_A_NOTE])
            more = ", ..." if rest[_NAMED_IN_A_NOTE:] else ""
            self.note(
                f"Not examined: {count} on the hub that {verb} ({some}{more}). "
                "`refs --hub --in OWNER/REPO` examines one."
            )

    def _places(self, query: Json, most: int) -> list[Place]:
        hits = self._search(query, most, collapse={"field": "repository"})
        return list(filter(None, map(_claim_of, hits)))

    def _search(self, query: Json, size: int, **more: object) -> list[queries.Hit]:
        """Search the repositories that may yet be added."""
        passed = {"terms": {"repository": sorted(self._passed)}}
        query = {"bool": {"must": query, "must_not": passed}}
        return self._search_all(query, size, ["repository"], **more)

    def _search_all(
        self, query: Json, size: int, fields: list[str], **more: object
    ) -> list[queries.Hit]:
        """Search every index that the user may read. Scores are by the statistics of them all."""
        wanted = {"docvalue_fields": fields, "stored_fields": "_none_"}
        body = {"query": query, "size": size, **wanted, **more}
        indices = all_indices(self._client.prefix)
        found = queries.search(self._client, indices, body, search_type=queries.BY_ALL_SHARDS)
        if found.gap:
            self._note_gap(found.gap)
        elif not found.shards.total:
            self.note("The hub has no repository that you may read.")
        return found.hits

    def _note_gap(self, gap: str) -> None:
        self.note(f"The hub answered only in part, so repositories may be missing: {gap}.")

    def note(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def _add(self, places: Sequence[Place], most: int) -> list[Place]:
        """Open up to `most` of these, and return those that weren't looked at."""
        waiting = (
            p for p in places if p.key not in self.repositories and p.key not in self._passed
        )
        enough = len(self.repositories) + most
        while batch := list(islice(waiting, enough - len(self.repositories))):
            homes = self._homes(batch)
            found = queries.fetch(self._client, [(p.index, p.key) for p in homes], FOR_READERS)
            for place, fetched in zip(homes, found, strict=True):
                self._open(place, fetched)
        return list(waiting)

    def _homes(self, claims: Sequence[Place]) -> list[Place]:
        """Another index may hold leftovers or forgeries, so the heads decide, its own first."""
        prefix = self._client.prefix
        homes = {one.key: one for one in claims if one.index == own_index(prefix, one.key)}
        unsure = [*dict.fromkeys(one.key for one in claims if one.key not in homes)]
        hits = self._search(_heads_of(unsure), _NAMED_USERS) if unsure else []
        heads = (one for one in map(_claim_of, hits) if one and one.key in unsure)
        for head in sorted(heads, key=lambda one: (bool(group_of(prefix, one.index)), one)):
            if may_hold(prefix, head.index, head.key) and homes.setdefault(head.key, head) != head:
                self.note(f"{name_of(head.key)} has a second copy on the hub, which wasn't read.")
        self._passed.update(key for key in unsure if key not in homes)
        return [homes[key] for key in dict.fromkeys(one.key for one in claims) if key in homes]

    def _open(self, place: Place, fetched: queries.Fetched) -> None:
        if fetched.is_unknown:
            self._note_gap("a shard failed")
        try:
            stored = stored_head(place, fetched) if fetched.found else None
        except CitepackError as error:
            self.note(f"{name_of(place.key)} on the hub wasn't searched. {error.message}")
            stored = None
        if stored and self._is_wanted(stored.head):
            self._heads.append(stored)
            self.repositories[place.key] = PublishedSnapshot(self._client, stored)
        else:
            self._passed.add(place.key)

    def _is_wanted(self, head: Head) -> bool:
        if not head.commit or self._local.has(head):
            return False
        if self._is_taken(f"{head.name}/"):
            self.note(f"{head.name} on the hub wasn't searched: other files have its paths.")
            return False
        return True

    def _is_taken(self, folder: str) -> bool:
        """Whether an answer couldn't tell paths that begin like this from those it has."""
        for one in self.repositories.values():
            other = f"{one.head.name}/"
            if folder.startswith(other) and _has_under(one, folder.removeprefix(other)):
                return True
            if other.startswith(folder):
                return True
        return _has_under(self._local.workspace, folder)


def _claim_of(hit: queries.Hit) -> Place | None:
    """Where a document is, and which repository it says that it belongs to."""
    key = "".join(hit.fields.repository[:1])
    return Place(hit.index, key) if is_name(name_of(key)) and key == key.lower() else None


def _has_under(snapshot: Snapshot, folder: str) -> bool:
    return any(path.startswith(folder) for path in snapshot.contents.paths)


def _keys_leading_to(paths: Iterable[str]) -> list[str]:
    """The keys of all the repositories that these paths could be in."""
    starts = (name for path in paths for name in (*folders_above(path), path))
    return sorted({key_of(name) for name in starts if is_name(name)})


def _heads_of(keys: Sequence[str]) -> Json:
    return queries.all_of({"terms": {"repository": keys}}, queries.term("type", "head"))


def _has_any(texts: Iterable[str]) -> Json:
    return queries.any_of(*map(queries.has_words, texts))


def _constant(condition: Json, score: float) -> Json:
    return {"constant_score": {"filter": condition, "boost": score}}
