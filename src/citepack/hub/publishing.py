"""Publishing a commit, and removing a repository. Their safety needs no lock and no clock.

1. Read the head, and then list the repository's documents.
2. Upload the documents that the commit needs, under ids that no other attempt has.
3. Replace the head, on the condition that it is still the one of step 1. If not, start again.
4. Delete the listed documents that the new head doesn't name.

Readers trust only what a head names, so steps 1 and 2 show them nothing. Step 4 is safe however
late it runs: whoever uploaded a listed document began from an older head, and can't pass step 3.
"""

from collections.abc import Iterable, Set
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from citepack.core.errors import ConflictError, InputError, NotFoundError
from citepack.core.formats import require_readable
from citepack.core.types import Progress
from citepack.hub import queries
from citepack.hub.client import Client
from citepack.hub.commit_tree import CommitTree
from citepack.hub.documents import Upload
from citepack.hub.errors import HubError
from citepack.hub.heads import (
    Place,
    StoredHead,
    blank_head,
    create_head,
    places_of,
    read_head,
    replace_head,
)
from citepack.hub.layout import FORMAT, INDEX, Head, Manifest, unpacked
from citepack.hub.names import group_of, key_of, own_index

_ATTEMPTS = 20  # each lost one means that another publish finished


class Outcome(Struct, frozen=True):
    head: Head
    """What the hub has now. It is another commit's if that one is newer."""
    previous: str = ""
    sent: int = 0
    deleted: int = 0


class _Count(Struct):
    count: int


class _Mappings(Struct):
    meta: dict[str, Any] = field(name="_meta", default_factory=dict)


class _Index(Struct):
    mappings: _Mappings = field(default_factory=_Mappings)


def publish(
    client: Client,
    tree: CommitTree,
    name: str,
    index: str,
    *,
    force: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Make `tree` the repository's published commit. Only `force` replaces a newer one."""
    place = Place(index, key_of(name))
    abandoned: set[str] = set()
    for _ in range(_ATTEMPTS):
        old = read_head(client, place, name)
        if old is None:
            _prepare(client, place, name)
            continue
        if not force and _is_newer(old.head, tree):
            unused = abandoned and abandoned - unpacked(old.head.manifest, Manifest).ids
            return Outcome(old.head, old.head.commit, 0, _delete(client, place, unused))
        try:
            listed = _document_ids(client, place)
            upload = Upload(tree, old.head, listed)
            client.bulk(place.index, upload.actions(progress))
            if head := _switch(client, old, upload):
                deleted = _delete(client, place, listed - upload.manifest.ids)
                return Outcome(head, old.head.commit, len(upload.sent), deleted)
        except HubError as error:
            is_removed = error.status == 400 and _delete_if_remade(client, place.index)
            if not (is_removed or error.status == 404):
                raise
        else:
            abandoned |= upload.sent
            _delete_if_remade(client, place.index)
    raise ConflictError("hub_conflict", f"Others keep publishing {name} at the same time.")


def _switch(client: Client, old: StoredHead, upload: Upload) -> Head | None:
    """Replace the head. None if another publish, or a removal, came between.

    An index that is deleted and made again counts revisions from the start, so the condition on
    the head can pass wrongly. That is why the documents are counted afterwards too.
    """
    head, place = upload.head(), old.place
    is_done = (
        _has_all(client, place, upload.sent)
        and replace_head(client, old, head)
        and _has_all(client, place, upload.sent)
    )
    return head if is_done else None


def remove(client: Client, name: str) -> None:
    """Take a repository out, wherever it is. Readers lose all of it at once."""
    index = own_index(client.prefix, name)
    places = _places_of(client, name)
    grouped = [place for place in places if place.index != index]
    for place in grouped:
        _remove_from_group(client, place, name)
    # An index whose first publish was killed may have no head to be found by.
    is_only_grouped = grouped and grouped == places
    if not (is_only_grouped or _delete_index(client, index) or grouped):
        hint = "`citepack hub list` shows what it has."
        raise NotFoundError("no_such_repository", f"The hub has no {name}.", hint=hint)


def _is_newer(published: Head, tree: CommitTree) -> bool:
    """CI jobs finish in any order. Where a shallow clone can't tell, the commits' dates decide."""
    if (
        not published.commit
        or published.commit == tree.commit
        or tree.has_ancestor(published.commit)
    ):
        return False
    return tree.has_descendant(published.commit) or published.committed_at > tree.committed_at


def _prepare(client: Client, place: Place, name: str) -> None:
    """Make the index and the head of a repository that is new here."""
    if elsewhere := [other for other in _places_of(client, name) if other != place]:
        group = group_of(client.prefix, elsewhere[0].index)
        raise InputError(
            "published_elsewhere",
            f"{name} is published in {f'the group {group}' if group else 'an index of its own'}.",
            hint=f"To move it, first run `citepack hub remove {name}`.",
        )
    try:
        client.request("PUT", [place.index], INDEX, Raw)
    except HubError as error:
        # A role may be allowed to write to an index that an administrator made.
        if "resource_already_exists" not in error.message and error.code != "hub_denied":
            raise
        _require_ours(client, place.index, name, error)
    create_head(client, place, name)


def _require_ours(client: Client, index: str, name: str, refusal: HubError) -> None:
    try:
        is_ours = _is_ours(client, index)
    except HubError as error:
        raise refusal if refusal.code == "hub_denied" else error from None
    if not is_ours:
        hint = f"`citepack hub remove {name}` deletes it." if "-repo-" in index else None
        raise InputError("foreign_index", f"citepack didn't make the index {index}.", hint=hint)


def _is_ours(client: Client, index: str) -> bool:
    found = client.request("GET", [index, "_mapping"], None, dict[str, _Index])
    marks = [one.mappings.meta.get("citepack") for one in found.values()]
    for mark in marks:
        require_readable(mark, FORMAT, f"The hub's index {index}")
    return all(marks)


def _delete_if_remade(client: Client, index: str) -> bool:
    """A write just after a removal makes the index again, but without our mapping.

    Left there, it would refuse each later publish, and fail a shard in everyone's searches.
    """
    with suppress(HubError):
        return not _is_ours(client, index) and _delete_index(client, index)
    return False


def _places_of(client: Client, name: str) -> list[Place]:
    try:
        return places_of(client, name)
    except HubError as error:
        if error.status == 403:  # a repository's CI may see only its own index
            return []
        raise


def _documents_of(place: Place) -> queries.Json:
    kinds = {"terms": {"type": ["file", "note", "words"]}}
    return queries.all_of(queries.term("repository", place.key), kinds)


def _document_ids(client: Client, place: Place) -> set[str]:
    queries.refresh(client, place.index)
    hits = queries.every_hit(client, place.index, {"query": _documents_of(place)})
    return {hit.sort[0] for hit in hits}


def _has_all(client: Client, place: Place, sent: Set[str]) -> bool:
    """Make an attempt's documents searchable, and see that nobody has removed them meanwhile."""
    if not sent:
        return True
    queries.refresh(client, place.index)
    query = {"prefix": {"id": f"{min(sent).partition('-')[0]}-"}}
    found = client.request("POST", [place.index, "_count"], {"query": query}, _Count)
    return found.count == len(sent)


def _delete(client: Client, place: Place, ids: Set[str]) -> int:
    client.bulk(place.index, _deletions(ids))
    queries.refresh(client, place.index)
    return len(ids)


def _deletions(ids: Iterable[str]) -> Iterable[bytes]:
    return (msgspec.json.encode({"delete": {"_id": id}}) + b"\n" for id in ids)


def _delete_index(client: Client, index: str) -> bool:
    try:
        client.request("DELETE", [index], None, Raw)
    except HubError as error:
        if error.status != 404:
            raise
        return False
    return True


def _remove_from_group(client: Client, place: Place, name: str) -> None:
    """Publish an empty head, delete the documents, and then that head. A rerun finishes the job."""
    for _ in range(_ATTEMPTS):
        old = read_head(client, place, name)
        if old is None:
            return queries.refresh(client, place.index)
        listed = _document_ids(client, place)
        if not (old.head.commit or listed):
            replace_head(client, old, None)
        elif replace_head(client, old, blank_head(place, name)):
            _delete(client, place, listed)
    raise ConflictError("hub_conflict", "Others keep publishing it at the same time.")
