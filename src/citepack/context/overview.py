"""The pack for a task that asks for an overview: the outline, the README and the main code."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import structs

from citepack.context.evidence import Citer, Evidence
from citepack.context.model import Budget, Pack, RankedFile
from citepack.context.outline.descriptions import readme_in
from citepack.context.outline.folder import outline_folder
from citepack.context.outline.model import Outline
from citepack.context.pack import with_evidence
from citepack.context.render import excerpt_cost, room_for_evidence
from citepack.context.role_context import summarise_role
from citepack.context.verdict import Retrieval
from citepack.context.windows import whole_blocks
from citepack.core import limits
from citepack.core.identity import now, stable_id
from citepack.core.types import Span
from citepack.policy.boundary import Boundary

if TYPE_CHECKING:
    from citepack.context.notes.pack_notes import PackNotes

_OUTLINE_SHARE = 0.6
_NOTES_SHARE = 0.4
_LEAST_ROOM = 200
_LEAST_SHARE = 1_000
_MAX_FILES = 8
_README_LINES = 60
_DEFINITION_LINES = 15
_REASON = "The task asks for an overview."
_GUIDES = ("architecture.md", "agents.md")


def build_overview(
    task: str,
    folder: str,
    citer: Citer,
    boundary: Boundary,
    limit: int,
    notes: "PackNotes | None" = None,
) -> Pack:
    pack = Pack(
        id=stable_id("pack"),
        task=task,
        created_at=now(),
        budget=Budget(limit, 0),
        git=citer.snapshot.git,
        retrieval=Retrieval("needs_review", "medium", None, [], _REASON),
        files=[],
        role=summarise_role(boundary),
    )
    room = min(int(room_for_evidence(pack) * _OUTLINE_SHARE), limits.DEFAULT_OUTLINE_BUDGET)
    outline = outline_folder(citer, folder, room)
    wanted: dict[str, tuple[Span, str]] = {}
    for span, reason in _worth_reading(citer, folder, outline):
        if len(wanted) < _MAX_FILES and citer.lines(span.path):
            wanted.setdefault(span.path, (span, reason))
    total = sum(1 / rank for rank in range(1, len(wanted) + 1))
    files = [
        RankedFile(path, float(f"{1 / rank / total:.3g}"), [reason], boundary.access(path))
        for rank, (path, (_, reason)) in enumerate(wanted.items(), 1)
    ]
    verdict = Retrieval("ready", "high", files[0].path, [], _REASON) if files else pack.retrieval
    pack = structs.replace(
        pack,
        retrieval=verdict,
        files=files,
        commands=outline.commands,
        unindexed_live_files=list(wanted),
        outline=structs.replace(outline, about=None, commands=[]),  # the pack shows both itself
    )
    if room_for_evidence(pack) < _LEAST_ROOM:  # the README's opening says more
        pack = structs.replace(pack, outline=None)
    if notes:
        pack = notes.added_to(pack, int(room_for_evidence(pack) * _NOTES_SHARE))
    room, chosen = room_for_evidence(pack), []
    most = max(room // 2, _LEAST_SHARE)  # so that a long README leaves room for some code
    for span, reason in wanted.values():
        if excerpt := _start_of(citer, span, reason, min(room, most)):
            chosen.append(excerpt)
            room -= excerpt_cost(excerpt)
    return with_evidence(pack, chosen)


def _worth_reading(citer: Citer, folder: str, outline: Outline) -> Iterator[tuple[Span, str]]:
    snapshot = citer.snapshot
    if readme := readme_in(citer, folder):
        first = outline.about.start_line if outline.about else 1
        yield Span(readme, first, first + _README_LINES), "the README"
    for name in _GUIDES:
        for path in sorted(snapshot.contents.by_name.get(name, ())):
            if path[: -len(name)] in (folder, f"{folder}docs/"):
                yield Span(path, 1, _README_LINES), "a guide to the code"
    for entry in [one for one in outline.entry_points if snapshot.definitions(one.path)][:2]:
        yield Span(entry.path, entry.line, entry.line + _DEFINITION_LINES), "an entry point"
    for used in outline.most_used:
        last = min(used.end_line, used.start_line + _DEFINITION_LINES)
        yield Span(used.path, used.start_line, last), "one of the most used definitions"
    for part in outline.parts:
        if part.names and part.path in snapshot.files:
            yield Span(part.path, 1, _DEFINITION_LINES), "a part of the project"


def _start_of(citer: Citer, span: Span, reason: str, room: int) -> Evidence | None:
    """As much of the span as fits. A fenced block or a continued command is not cut."""
    lines = citer.lines(span.path)
    last = min(span.end_line, len(lines))
    ends = [end for _, end in whole_blocks(lines, Span(span.path, span.start_line, len(lines)))]
    for end in reversed([end for end in ends if end <= last and lines[end - 1].strip()]):
        excerpt = citer.cite(Span(span.path, span.start_line, end), [reason])
        if excerpt_cost(excerpt) <= room:
            return excerpt
    return None
