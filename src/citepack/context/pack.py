"""Builds a pack from a ranking: verdict, files, commands, notes and excerpts."""

from itertools import islice
from typing import TYPE_CHECKING

from msgspec import structs

from citepack.context.candidates import HEADER, Candidate, ChunkRanking
from citepack.context.commands import find_commands
from citepack.context.evidence import Citer, Evidence
from citepack.context.excerpts import SIGNATURE, Excerpts
from citepack.context.model import Budget, Pack, RankedFile
from citepack.context.neighbours import caller, matching_test
from citepack.context.notes.render import note_lines
from citepack.context.ranking import Ranking
from citepack.context.render import NAMED_BUT_UNREAD, NO_ROOM, render, room_for_evidence
from citepack.context.role_context import context_documents, summarise_role
from citepack.context.short_query_selection import ShortQuerySelection
from citepack.context.task_coverage import named_but_unread
from citepack.context.verdict import judge
from citepack.core.identity import now, stable_id
from citepack.core.types import Omission, Span
from citepack.policy.boundary import Boundary

if TYPE_CHECKING:  # a project without notes never loads them
    from citepack.context.notes.pack_notes import PackNotes

_MAX_FILES = 20
_OMISSIONS_A_REASON = 10
_ROLE_SHARE = 0.3
_NOTES_SHARE = 0.45
_NOTED_LINES_SHARE = 0.3
_NEIGHBOUR_SHARE = 0.05
_BEST_MATCHES = 3
_UNCLEAR_TASK_CHARS = 3_000


def build_pack(
    task: str,
    ranking: Ranking,
    citer: Citer,
    boundary: Boundary,
    limit: int,
    notes: "PackNotes | None" = None,
) -> Pack:
    snapshot = citer.snapshot
    retrieval = notes.verdict(ranking) if notes else judge(ranking)
    ranked = list(islice(ranking.probabilities, _MAX_FILES if retrieval.top_hit else 0))
    pack = Pack(
        id=stable_id("pack"),
        task=task,
        created_at=now(),
        budget=Budget(limit, 0),
        git=snapshot.git,
        retrieval=retrieval,
        files=[
            RankedFile(
                path,
                float(f"{ranking.probabilities[path]:.3g}"),
                ranking.reasons(path),
                boundary.access(path),
            )
            for path in ranked
        ],
        commands=find_commands(
            snapshot.contents.paths,
            lambda path: citer.lines(path) if path in snapshot.files else None,
            ranked[:3],
        ),
        unindexed_live_files=ranked,
        omitted=_skipped_files(ranking),
        role=summarise_role(boundary),
    )
    if notes:
        pack = notes.added_to(pack, int(room_for_evidence(pack) * _NOTES_SHARE))
    chunks = ChunkRanking(ranking, min(len(ranked), 10))
    excerpts = Excerpts(citer, chunks, room_for_evidence(pack))
    _add_role_documents(
        excerpts, citer, context_documents(boundary, snapshot.files.__contains__, ranked)
    )
    if retrieval.actionability == "needs_clarification" or retrieval.general:
        excerpts.room = min(excerpts.room, _UNCLEAR_TASK_CHARS)
    floor = excerpts.room * (1 - _NOTED_LINES_SHARE)
    for span, reason in notes.cited_lines() if notes else ():
        if excerpts.room > floor + 1 and span.end_line <= len(citer.lines(span.path)):
            excerpts.add(span, [reason], int(excerpts.room - floor))
    _add_matches(excerpts, citer, chunks)
    return with_evidence(pack, excerpts.chosen)


def _add_role_documents(excerpts: Excerpts, citer: Citer, paths: list[str]) -> None:
    """Add the role's documents, the opening of each before the rest of any."""
    floor = excerpts.room * (1 - _ROLE_SHARE)
    chunks = [
        (number, order, Span(path, chunk.start_line, chunk.end_line))
        for order, path in enumerate(paths)
        for number, chunk in enumerate(citer.snapshot.chunks(path).chunks)
    ]
    for _, _, span in sorted(chunks, key=lambda item: item[:2]):
        if excerpts.room > floor + 1:
            joined = Span(span.path, 1, span.end_line)
            excerpts.add(joined, ["the role's own context"], int(excerpts.room - floor))


def _add_matches(excerpts: Excerpts, citer: Citer, chunks: ChunkRanking) -> None:
    """Add excerpts by priority: named files, the best match, its test and caller, the rest."""
    if not any(chunks.by_file.values()):
        return
    share = int(excerpts.room * _NEIGHBOUR_SHARE)
    if chunks.ranking.query.task.has_body:
        leaders = {
            path: max(found, key=lambda candidate: candidate.probability)
            for path, found in chunks.by_file.items()
            if found
        }
        _add_leaders(excerpts, chunks, leaders, [])
        _add_neighbours(excerpts, citer, chunks, next(iter(leaders.values())), share)
        excerpts.fill(candidate for found in chunks.by_file.values() for candidate in found)
        return
    selection = ShortQuerySelection(chunks)
    _add_leaders(excerpts, chunks, selection.leaders, selection.rivals())
    _add_neighbours(excerpts, citer, chunks, next(iter(selection.leaders.values())), share)
    if not selection.asks_for_a_change():
        excerpts.add_in_order(selection.matches())
    if header := selection.header():
        excerpts.add_in_order([header], [HEADER])
    if selection.asks_for_a_change():
        excerpts.add_in_order(selection.matches()[:_BEST_MATCHES])
        excerpts.fill(selection.likely_edits())
    excerpts.add_in_order(selection.uses())
    excerpts.add_in_order(selection.rest_of_named_files(), ["in a file that the task names"])


def _add_leaders(
    excerpts: Excerpts, chunks: ChunkRanking, leaders: dict[str, Candidate], rivals: list[str]
) -> None:
    top = next(iter(leaders.values()))
    # A note's file that already shows the lines it describes needs no guess besides.
    unshown = chunks.ranking.boosts.keys() - {evidence.path for evidence in excerpts.chosen}
    wanted = {*unshown, *chunks.ranking.asked}
    first = [found for path, found in leaders.items() if path in wanted or found is top]
    for number, candidate in enumerate(first):
        excerpts.add_chunk(candidate, most=excerpts.room // (len(first) - number))
    for path in rivals:
        if leaders[path] not in first:
            excerpts.add_chunk(leaders[path], most=excerpts.room * 2 // 3)


def _add_neighbours(
    excerpts: Excerpts, citer: Citer, chunks: ChunkRanking, top: Candidate, share: int
) -> None:
    for neighbour in (matching_test(chunks, top), caller(chunks, citer, top)):
        if neighbour:
            excerpts.add_chunk(
                neighbour.candidate, [neighbour.reason], max(share, 600), neighbour.line
            )


def _skipped_files(ranking: Ranking) -> list[Omission]:
    """The files that weren't searched: those that the task names, then a few for each reason."""
    unread = named_but_unread(ranking.query)
    named: list[Omission] = []
    by_reason: dict[str, list[Omission]] = {}
    for omission in ranking.query.snapshot.skipped:
        if omission in unread:
            named.append(Omission(omission.path, f"{NAMED_BUT_UNREAD} ({omission.reason})"))
        else:
            by_reason.setdefault(omission.reason, []).append(omission)
    rarest_first = sorted(by_reason.values(), key=len)
    return [found for group in (named, *rarest_first) for found in group[:_OMISSIONS_A_REASON]]


def _goes_with(evidence: Evidence, lead: Evidence) -> bool:
    """Whether this is the leading excerpt or its signature, which is shown before it."""
    return evidence is lead or (evidence.symbol == lead.symbol and evidence.reasons == [SIGNATURE])


def with_evidence(pack: Pack, chosen: list[Evidence]) -> Pack:
    ranks = {file.path: rank for rank, file in enumerate(pack.files)}
    for evidence in chosen:
        ranks.setdefault(evidence.path, len(ranks))
    # In each file the excerpt that was chosen first leads, and the rest follow by line.
    leads = {evidence.path: evidence for evidence in reversed(chosen)}
    ordered = sorted(
        chosen, key=lambda e: (ranks[e.path], not _goes_with(e, leads[e.path]), e.start_line)
    )
    unshown = [Omission(file.path, NO_ROOM) for file in pack.files if file.path not in leads]
    citations = (f"{evidence.span} {evidence.sha256}" for evidence in ordered)
    pack = structs.replace(
        pack,
        id=stable_id(
            "pack",
            pack.task,
            str(pack.budget.limit),
            pack.role.name or "",
            pack.git.head or "",
            *citations,
            *(text for _, text in note_lines(pack)),
        ),
        evidence=ordered,
        omitted=unshown + pack.omitted,
    )
    return structs.replace(pack, budget=Budget(pack.budget.limit, len(render(pack))))
