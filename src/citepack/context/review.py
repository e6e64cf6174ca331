"""The pack for a diff: its definitions whole where there is room, then their users and tests."""

from msgspec import structs

from citepack.context.evidence import Citer
from citepack.context.excerpts import Excerpts
from citepack.context.model import Pack
from citepack.context.pack import placed_pack, with_context, with_excerpts
from citepack.context.review_parts import Part, Review
from citepack.context.verdict import Retrieval
from citepack.core.text import pluralize
from citepack.core.types import Span
from citepack.policy.boundary import Boundary

_DEFINITIONS_SHARE = 0.65
_USER_CHARS, _WINDOW_CHARS, _CLASS_CHARS = 1_200, 700, 3_000
_MAX_POINTERS = 25
_CONTEXT_ROOM = 8_000


def build_review(
    task: str,
    review: Review,
    citer: Citer,
    boundary: Boundary,
    limit: int | None,
    *,
    held_back: int = 0,
) -> Pack:
    parts = [*review.definitions, *review.users, *review.further]
    files: dict[str, str] = {}
    for part in parts:
        files.setdefault(part.span.path, part.reason)
    # The longest that the verdict can be, so that it is sure of its room.
    verdict = _verdict(review, next(iter(files), None), len(parts))
    pack = placed_pack(task, "diff", verdict, files, citer, boundary, limit)
    pack = structs.replace(pack, omitted=review.unexamined)
    pack, excerpts = with_context(pack, citer, boundary, None, _CONTEXT_ROOM, held_back)
    with excerpts.at_most(excerpts.room_beside(min(len(parts), _MAX_POINTERS))):
        with excerpts.at_most(int(excerpts.room * _DEFINITIONS_SHARE)):
            waiting = [part for part in review.definitions if not _show_whole(excerpts, part)]
        with excerpts.at_most(excerpts.room // 2 if waiting else excerpts.room):
            unshown = [part for part in review.users if not _show_user(excerpts, part)]
        waiting = [part for part in waiting if not _show_whole(excerpts, part)]
        for part in waiting:
            _show_changed_lines(excerpts, part)
    unlisted = 0
    for part in (*waiting, *unshown, *review.further):
        if len(excerpts.pointers) < _MAX_POINTERS:
            excerpts.point_to(part.span, part.symbol, part.reason)
        unlisted += not (excerpts.covers(part.span) or excerpts.lists(part.span))
    verdict = _verdict(review, verdict.top_hit, unlisted)
    return with_excerpts(structs.replace(pack, retrieval=verdict), excerpts)


def _show_whole(excerpts: Excerpts, part: Part) -> bool:
    """Show a definition, unless it is a long class of which only a few lines changed."""
    span = part.span
    members = excerpts.citer.snapshot.definitions(span.path)
    has_members = any(one.name.startswith(f"{part.symbol}.") for one in members)
    most = _CLASS_CHARS if has_members and part.reason != "added" else None
    return excerpts.covers(span) or excerpts.add([span], [part.reason], most)


def _show_changed_lines(excerpts: Excerpts, part: Part) -> None:
    for line in part.lines:
        is_shown = excerpts.covers(Span(part.span.path, line, line))
        if not (is_shown or excerpts.add_around(part.span, line, [part.reason], _USER_CHARS)):
            return


def _show_user(excerpts: Excerpts, part: Part) -> bool:
    return excerpts.add([part.span], [part.reason], _USER_CHARS) or excerpts.add_around(
        part.span, part.lines[0], [part.reason], _WINDOW_CHARS
    )


def _verdict(review: Review, top_hit: str | None, unlisted: int) -> Retrieval:
    reason = f"A diff, with {pluralize(len(review.definitions), 'changed definition')} here."
    if not review.is_applied:
        reason += " It isn't applied, so the excerpts are of the code before it."
    if unlisted:
        reason += f" Neither shown nor listed: {pluralize(unlisted, 'place')}."
    if review.guesses:
        reason += f" Left out: {pluralize(review.guesses, 'guess', 'guesses')} at common names."
    if review.unsearched:
        reason += f" Not all users of {pluralize(review.unsearched, 'definition')} were looked for."
    if unlisted or review.guesses or review.unsearched:
        reason += " `citepack impact --diff` has more."
    if top_hit is None:
        return Retrieval("needs_review", "low", None, [], reason)
    return Retrieval("ready", "high", top_hit, [], reason)
