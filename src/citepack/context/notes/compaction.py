"""Shortening a page section by section, so that its end counts as much as its start."""

from collections.abc import Sequence

from citepack.knowledge.concept import Section

CUT = "[...]\n\n"
_CUT_COST = len(CUT) + 2


def compact(sections: Sequence[Section], most: int) -> str | None:
    """The page in at most `most` characters, or None when even its headings don't fit.

    Sentences, list items, table rows and code blocks go whole, so no link or command is cut.
    """
    bodies = ["".join(section.pieces) for section in sections]
    spent = [min(len(body), _CUT_COST) for body in bodies]
    spare = most - sum(len(section.heading) for section in sections) - sum(spent)
    if spare < 0:
        return None
    # Equal shares, the short sections first. What is left goes to the earliest that can use it.
    order = sorted(range(len(bodies)), key=lambda index: len(bodies[index]))
    turns = [(index, len(order) - done) for done, index in enumerate(order)]
    kept = list(bodies)
    for index, sharers in [*turns, *((index, 1) for index in range(len(bodies)))]:
        allowed = spent[index] + spare // sharers
        fits = len(bodies[index]) <= allowed
        kept[index] = bodies[index] if fits else _opening(sections[index].pieces, allowed)
        cost = max(len(kept[index]), min(len(bodies[index]), _CUT_COST))
        spare, spent[index] = spare + spent[index] - cost, cost
    return "".join(section.heading + body for section, body in zip(sections, kept, strict=True))


def _opening(pieces: Sequence[str], most: int) -> str:
    """Keep the first pieces that fit. One that never could, such as a long listing, is skipped."""
    kept, room = "", most - _CUT_COST
    for piece in pieces:
        if len(kept) + len(piece) <= room:
            kept += piece
        elif len(piece) > room and len(_cut(kept)) <= room:
            kept = _cut(kept)
        else:
            break
    return _cut(kept)


def _cut(text: str) -> str:
    if text.endswith(CUT):
        return text
    return f"{text.rstrip()}\n\n{CUT}" if text else CUT
