"""Finds the place that an edit matches. A near match is reported, and never applied."""

import re
from bisect import bisect
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest

from citepack.changes.edits import EditError, Hunk
from citepack.core.text import nfc, split_lines, unify_newlines
from citepack.repo.redaction import REDACTED, find_secrets, redact

_SHOWN = 8
_SHOWN_CHARS = 160
_MAX_COMPARED = 500


def replace_text(path: str, text: str, old: str, new: str, *, everywhere: bool = False) -> str:
    old, new = unify_newlines(old), unify_newlines(new)
    if not old:
        raise EditError("empty_old", "`old` is empty. Use `write` to give a file all its text.")
    first = text.find(old)
    if first < 0:
        shown = redact(text, path)
        if REDACTED in old and old in shown:
            raise EditError(
                "redacted_value",
                f"{REDACTED} stands for a real value here. Leave it out of `old` and `new`.",
                shown.count("\n", 0, shown.find(old)) + 1,
            )
        raise _not_found("`old`", split_lines(shown), split_lines(old))
    if everywhere:
        places = [match.start() for match in re.finditer(re.escape(old), text)]
    else:
        places = [first]
        while len(places) <= _SHOWN and (later := text.find(old, places[-1] + 1)) >= 0:
            places.append(later)
    if len(places) > 1 and not everywhere:
        indexes = [text.count("\n", 0, place) for place in places]
        raise _ambiguous("`old`", split_lines(redact(text, path)), indexes, ", or set `all`")
    for secret in find_secrets(text, path):
        nearby = places[bisect(places, secret.start - len(old)) : bisect(places, secret.end)]
        for place in nearby:
            if any(secret.start < edge < secret.end for edge in (place, place + len(old))):
                message = "`old` takes in part of a secret, and the preview would show the rest."
                raise EditError("redacted_value", message, text.count("\n", 0, place) + 1)
    return text.replace(old, new)


def splice(path: str, text: str, pieces: Sequence[tuple[int, str, str]]) -> str:
    """Replace pieces whose offsets were found in the redacted text."""
    secrets = find_secrets(text, path)[::-1]
    result: list[str] = []
    done = hidden = 0
    for offset, old, new in pieces:
        while secrets and secrets[-1].start < offset + hidden:
            secret = secrets.pop()
            hidden += secret.end - secret.start - len(REDACTED)
        start = offset + hidden
        if start < done or not text.startswith(old, start):
            raise EditError("stale_base", "The file changed while this was planned. Try again.")
        result += (text[done:start], new)
        done = start + len(old)
    return "".join([*result, text[done:]])


def apply_hunks(path: str, text: str, hunks: Sequence[Hunk], name: str = "") -> str:
    """Apply hunks. One may quote a line as it is, or with its secrets redacted as in a pack."""
    lines, shown = split_lines(text), split_lines(redact(text, path))
    if _already_made(lines, hunks):
        message = "The file has this change already. To propose it, first put the file back."
        raise EditError("already_made", message)
    result: list[str] = []
    final_newline = not text or text.endswith("\n")
    done = drift = 0
    for number, hunk in enumerate(hunks, 1):
        signed = _signed_lines(hunk)
        wanted = [line for sign, line in signed if sign != "+"]
        stated = None if hunk.start is None else hunk.start + drift
        stated = len(lines) - len(wanted) if hunk.at_end else stated
        position = _locate(name or f"Hunk {number}", lines, shown, wanted, stated, done, hunk)
        drift = drift if hunk.start is None else position - hunk.start
        result += lines[done:position]
        for sign, line in signed:
            if sign != "-":
                result.append(line if sign == "+" else lines[position])
            position += sign != "+"
        done = position
        if hunk.final_newline is not None and done == len(lines):
            final_newline = hunk.final_newline
    result += lines[done:]
    return "\n".join(result) + ("\n" if result and final_newline else "")


def apply_one_of(path: str, text: str, readings: Sequence[Hunk]) -> str:
    """Apply a SEARCH/REPLACE block, if the file's text shows which line divides its halves."""
    if readings[1:]:
        longer = "\n".join(line for sign, line in readings[1].lines if sign != "+")
        if any(f"\n{longer}\n" in f"\n{version}\n" for version in (text, redact(text, path))):
            message = "The block has several `=======` lines, and more than one could divide it."
            raise EditError("ambiguous_match", f"{message} Write this change as a diff.")
    return apply_hunks(path, text, readings[:1], "The SEARCH text")


def _signed_lines(hunk: Hunk) -> list[tuple[str, str]]:
    return [
        (sign, part.removeprefix("\ufeff") if not hunk.start else part)
        for sign, line in hunk.lines
        for part in line.removesuffix("\r").split("\r")
    ]


def _already_made(lines: list[str], hunks: Sequence[Hunk]) -> bool:
    """Whether every hunk's result stands where it says, as after `git diff` in the same tree.

    Such a hunk usually fails to match. One that appends would match again, and append twice.
    """
    growth = 0
    for hunk in hunks:
        if hunk.start is None:
            return False
        signed, start = _signed_lines(hunk), hunk.start + growth
        old, new = ([line for sign, line in signed if sign != other] for other in "+-")
        # Where one side starts with the other, only the file's end tells the two apart.
        nested = all(one == other for one, other in zip(old, new, strict=False))
        end = None if nested else start + len(new)
        if not new or old == new or lines[start:end] != new:
            return False
        growth += len(new) - len(old)
    return bool(hunks)


def _locate(
    what: str,
    lines: list[str],
    shown: list[str],
    wanted: list[str],
    stated: int | None,
    done: int,
    hunk: Hunk,
) -> int:
    def fits(start: int) -> bool:
        return done <= start <= len(lines) - len(wanted) and all(
            line in (lines[index], shown[index]) for index, line in enumerate(wanted, start)
        )

    if stated is not None and fits(stated):
        return stated
    if not wanted and lines:
        raise EditError("not_found", f"{what} has no context, and no line number that exists.")
    places = [start for start in range(done, len(lines) + 1) if fits(start)]
    if not places:
        raise _not_found(what, shown, wanted)
    if hunk.at_end:
        raise EditError("not_found", f"{what} is in the file, but not at its end.", places[0] + 1)
    if hunk.scopes:
        places = _under_scopes(what, shown, places, hunk.scopes)
    if len(places) > 1:
        raise _ambiguous(what, shown, places)
    return places[0]


def _under_scopes(
    what: str, shown: list[str], places: list[int], scopes: Sequence[str]
) -> list[int]:
    """The places in the blocks that the `@@` lines open, or else those anywhere after them."""
    blocks = [range(len(shown))]
    for scope in scopes:
        starts_with = re.compile(rf"\s*{re.escape(scope)}(?!(?<=\w)\w)").match
        heads = [n for n in range(blocks[0].start, len(shown)) if starts_with(shown[n])]
        if not heads:
            message = f"{what} comes under `{scope[:_SHOWN_CHARS]}`, which isn't in the file."
            raise EditError("not_found", message)
        nested = [n for n in heads if any(n in block for block in blocks)] or heads
        if len(nested) > _MAX_COMPARED:
            raise _ambiguous(f"The `@@` line of {what.lower()}", shown, nested)
        blocks = [_indented_block(shown, head) for head in nested]
    inside = [place for place in places if any(place in block for block in blocks)]
    if found := inside or [place for place in places if place >= blocks[0].start]:
        return found
    message = f"{what} is in the file, but not under `{scopes[-1][:_SHOWN_CHARS]}`."
    raise EditError("not_found", message, places[0] + 1)


def _indented_block(lines: list[str], head: int) -> range:
    """A line and those indented under it, with brackets that stand at its own depth."""
    depth = len(lines[head]) - len(lines[head].lstrip())
    for end in range(head + 1, len(lines)):
        text = lines[end].lstrip()
        if text and text[0] not in "{})]" and len(lines[end]) - len(text) <= depth:
            return range(head, end)
    return range(head, len(lines))


def _ambiguous(what: str, shown: list[str], indexes: list[int], otherwise: str = "") -> EditError:
    times = f"more than {_SHOWN}" if len(indexes) > _SHOWN else len(indexes)
    advice = f"Add lines around it until only one place fits{otherwise}:"
    message = f"{what} matches {times} times. {advice}"
    return EditError("ambiguous_match", message + _quote(shown, indexes), indexes[0] + 1)


def _not_found(what: str, shown: list[str], wanted: list[str]) -> EditError:
    start = _nearest(shown, wanted)
    if start is None:
        return EditError("not_found", f"{what} isn't in the file, and nothing there is like it.")
    indexes = range(start, min(start + len(wanted), len(shown)))
    differing = next((n for n in indexes if shown[n] != wanted[n - start]), start)
    note = _unseen_difference("\n".join(shown[n] for n in indexes), "\n".join(wanted))
    quoted = _quote(shown, [n for n in indexes if n >= differing - 2])
    return EditError(
        "not_found", f"{what} isn't in the file. The nearest text{note}:{quoted}", differing + 1
    )


def _unseen_difference(found: str, wanted: str) -> str:
    if found.split() == wanted.split():
        return ", which differs only in spacing"
    if nfc(wanted) in nfc(found):
        return ", which looks the same but composes its letters otherwise (NFC or NFD)"
    return ""


def _nearest(shown: list[str], wanted: list[str]) -> int | None:
    """Find the most similar passage, among those near lines like the longest wanted ones."""
    plain = [nfc(line).strip()[:_SHOWN_CHARS] for line in shown]
    goal = [nfc(line).strip()[:_SHOWN_CHARS] for line in wanted]
    starts, distinct = set(), set(plain)
    for offset in sorted(range(len(goal)), key=lambda n: -len(goal[n]))[:3]:
        likely = _shortlist(goal[offset], distinct)
        alike = set(get_close_matches(goal[offset], likely, n=3, cutoff=0.5))
        starts.update([max(n - offset, 0) for n, line in enumerate(plain) if line in alike][:10])

    def similarity(start: int) -> float:
        pairs = zip(goal[:40], plain[start:], strict=False)
        return sum(SequenceMatcher(None, one, other).ratio() for one, other in pairs)

    return max(sorted(starts), key=similarity, default=None)


def _shortlist(goal: str, lines: set[str]) -> list[str]:
    """Shortlist lines by shared substrings, since difflib is too slow for a whole long file."""
    pieces = {*goal.split(), *(goal[start : start + 3] for start in range(0, len(goal), 3))}
    return nlargest(_MAX_COMPARED, lines, lambda line: (sum(p in line for p in pieces), line))


def _quote(shown: list[str], indexes: Sequence[int]) -> str:
    return "".join(f"\n  {n + 1} | {shown[n][:_SHOWN_CHARS]}" for n in indexes[:_SHOWN])
