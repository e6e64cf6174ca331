"""Saves and opens packs, and checks a saved one against the current files."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from msgspec import DecodeError, Struct, json, structs

from citepack.context.evidence import Citer
from citepack.context.model import Pack
from citepack.context.recheck import ExcerptCheck, Rechecker, anchor_excerpts
from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import well_formed
from citepack.index.snapshot import Snapshot
from citepack.knowledge.fact import Anchor
from citepack.knowledge.source_files import SourceFiles
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.redact_result import redact_result
from citepack.repo.git import GitError, run_git, split_paths
from citepack.repo.redaction import redact
from citepack.store.packs import load_pack, save_pack

_Part = TypeVar("_Part")


class CheckPackRequest(Struct, frozen=True):
    pack_id: str


class PackCheck(Struct, frozen=True):
    pack_id: str
    fresh: bool
    """Whether every excerpt is fresh."""
    evidence: list[ExcerptCheck]


class _Anchors(Struct, frozen=True):
    """What a saved pack's JSON holds besides the pack's own keys."""

    anchors: list[Anchor | None] = []
    """One for each excerpt. A pack that citepack 0.1 saved has none."""


def keep_pack(project: Project, pack: Pack) -> None:
    """Save a pack, with what it takes to find its excerpts again."""
    anchors = anchor_excerpts(_tree(project), pack.evidence)
    body = json.encode(structs.asdict(pack) | {"anchors": anchors}).decode()
    save_pack(project.records, pack.id, pack.created_at, body)


def saved_pack(project: Project, pack_id: str) -> Pack:
    """Load a saved pack and redact it again, since an earlier release may have hidden less."""
    pack = _load(project, pack_id, Pack)
    evidence = [structs.replace(e, text=redact(e.text, e.path)) for e in pack.evidence]
    rest = redact_result(structs.replace(pack, evidence=[]), redact)
    return structs.replace(rest, evidence=evidence)


def _load(project: Project, pack_id: str, shape: type[_Part]) -> _Part:
    body = load_pack(project.records, well_formed(pack_id))
    if body is None:
        raise NotFoundError(
            "no_such_pack",
            f"No pack {pack_id} is saved here.",
            hint="Save one with `citepack pack --save`.",
        )
    try:
        return json.decode(body, type=shape)
    except DecodeError as error:
        raise InputError(
            "damaged_pack", f"The saved pack {pack_id} is damaged: {error}."
        ) from error


@operation(Effect.READS)
def check_pack(project: Project, request: CheckPackRequest) -> PackCheck:
    """Report whether each excerpt of a saved pack is unchanged, moved, changed or gone."""
    pack, tree = _load(project, request.pack_id, Pack), _tree(project)
    anchors = _load(project, request.pack_id, _Anchors).anchors
    if len(anchors) != len(pack.evidence):
        anchors = anchor_excerpts(tree, pack.evidence)
    with project.snapshot() as snapshot:
        rechecker = Rechecker(Citer(snapshot), tree, _changed_since(snapshot, pack))
        checks = [*map(rechecker.check, pack.evidence, anchors)]
    return PackCheck(pack.id, all(check.freshness == "fresh" for check in checks), checks)


def _tree(project: Project) -> SourceFiles:
    return SourceFiles(project.location, project.settings.sources.never_read)


def _changed_since(snapshot: Snapshot, pack: Pack) -> Callable[[str], bool]:
    """Make a test for files changed since the pack. Without git, only renamed ones count."""
    if pack.git.head and snapshot.git.head and pack.git.head.isalnum():
        compare = ("diff-tree", "-r", "-z", "--name-only", pack.git.head, snapshot.git.head, "--")
        with suppress(GitError):
            changed = {*split_paths(run_git(snapshot.root, *compare)), *snapshot.git.dirty}
            return lambda path: path in changed
    vanished = {e.sha256 for e in pack.evidence if e.path not in snapshot.files}
    return lambda path: snapshot.files[path].sha256 in vanished
