"""Cutting a chunk that doesn't fit down to the lines around its best match."""

from citepack.context.chunk_matches import ChunkMatcher
from citepack.core.types import Span

NUMBER_CHARS = 6
"""What a line takes besides its text: its number, a tab and the line break."""
_FEWEST_LINES = 5


def best_line(matcher: ChunkMatcher, lines: list[str], span: Span) -> int:
    def worth(number: int) -> float:
        terms = dict.fromkeys(matcher.ids_of(lines[number - 1]))
        return sum(matcher.weights.get(term, 0.0) for term in terms)

    return max(range(span.start_line, span.end_line + 1), key=worth)


def window(lines: list[str], within: Span, centre: int, room: int) -> Span | None:
    """The most lines around `centre` that fit, or None when too few do to be worth reading."""
    blocks = whole_blocks(lines, within)
    sizes = [
        sum(len(line) + NUMBER_CHARS for line in lines[first - 1 : last]) for first, last in blocks
    ]
    low = high = middle = next(n for n, (_, last) in enumerate(blocks) if last >= centre)
    room -= sizes[middle]
    while room >= 0:
        can_rise = low > 0 and sizes[low - 1] <= room
        can_fall = high + 1 < len(blocks) and sizes[high + 1] <= room
        if can_fall and (not can_rise or high - middle <= middle - low):
            high += 1
            room -= sizes[high]
        elif can_rise:
            low -= 1
            room -= sizes[low]
        else:
            break
    first, last = blocks[low][0], blocks[high][1]
    if room < 0 or last - first + 1 < min(_FEWEST_LINES, within.end_line - within.start_line + 1):
        return None
    while first < last and not lines[first - 1].strip():
        first += 1
    while first < last and not lines[last - 1].strip():
        last -= 1
    return Span(within.path, first, last)


def whole_blocks(lines: list[str], span: Span) -> list[tuple[int, int]]:
    """Runs of lines that stay together: a fenced block, or a command continued with `\\`."""
    blocks = []
    first, fence = span.start_line, ""
    for number in range(span.start_line, span.end_line + 1):
        line = lines[number - 1].strip()
        if fence:
            fence = "" if line.startswith(fence) and not line.strip(fence[0]) else fence
        elif line.startswith(("```", "~~~")):
            fence = line[: len(line) - len(line.lstrip(line[0]))]
        if number == span.end_line or not (fence or line.endswith("\\")):
            blocks.append((first, number))
            first = number + 1
    return blocks
