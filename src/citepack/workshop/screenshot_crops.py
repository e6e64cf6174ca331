"""Crops each condition's element from one screenshot, so all crops show the same moment."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from citepack.workshop.conditions import ConditionResult

_MARGIN = 24
_LARGEST = (640, 400)
_OUTLINE = 3
_GREEN, _RED = (20, 140, 70), (220, 30, 60)


def crop_screenshots(png: bytes, results: Sequence[ConditionResult]) -> Iterator[bytes | None]:
    """Yield each element, outlined by its result, or None if the screenshot lacks it."""
    from PIL import Image, ImageDraw  # needs the extra

    page = Image.open(BytesIO(png))  # decoded at the first cut, if there is one
    for result in results:
        x, y, width, height = result.box or (0, 0, 0, 0)
        if not (-width < x < page.width and -height < y < page.height):
            yield None
            continue
        left, top = max(0, x - _MARGIN), max(0, y - _MARGIN)
        right = min(page.width, x + width + _MARGIN, left + _LARGEST[0])
        bottom = min(page.height, y + height + _MARGIN, top + _LARGEST[1])
        cut = page.crop((left, top, right, bottom)).convert("RGB")
        x, y = x - left - _OUTLINE, y - top - _OUTLINE
        frame = (x, y, x + width + 2 * _OUTLINE - 1, y + height + 2 * _OUTLINE - 1)
        colour = _GREEN if result.passed else _RED
        ImageDraw.Draw(cut).rectangle(frame, outline=colour, width=_OUTLINE)
        cut.save(output := BytesIO(), "PNG", compress_level=1)
        yield output.getvalue()
