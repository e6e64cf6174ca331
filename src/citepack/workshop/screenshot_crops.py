"""A picture for each condition, cut from the page's so that all show the same moment."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from citepack.workshop.conditions import ConditionResult

_MARGIN = 24
_LARGEST = (640, 400)
_OUTLINE = 3
_COLOURS = {True: (20, 140, 70), False: (220, 30, 60)}


def crop_screenshots(png: bytes, results: Sequence[ConditionResult]) -> Iterator[bytes | None]:
    """Each element, outlined by its result. None where no element of the picture is meant."""
    from PIL import Image, ImageDraw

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
        ImageDraw.Draw(cut).rectangle(frame, outline=_COLOURS[result.passed], width=_OUTLINE)
        cut.save(output := BytesIO(), "PNG", compress_level=1)
        yield output.getvalue()
