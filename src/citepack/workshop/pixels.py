"""Compares two screenshots pixel by pixel. The result doesn't say which is right."""

from io import BytesIO

from msgspec import Struct

WIDEST, TALLEST = 4_000, 8_000


class Pixels(Struct, frozen=True):
    first: str
    second: str
    """`first` and `second` are the URLs or baselines that were compared."""
    differ: bool
    different: int
    total: int
    sizes: tuple[tuple[int, int], tuple[int, int]]
    pictures: tuple[str, str]
    difference: str
    """A PNG: the first picture faded, with every differing pixel in red."""
    created_at: str

    @property
    def summary(self) -> str:
        is_cut = any(width >= WIDEST or height >= TALLEST for width, height in self.sizes)
        cut = f" Nothing beyond {WIDEST:,}×{TALLEST:,} was compared." if is_cut else ""
        if not self.differ:
            return f"No pixels differ.{cut}"
        share = max(100 * self.different / self.total, 0.01)
        sizes = " and ".join(f"{width}×{height}" for width, height in self.sizes)
        unlike = f" The pages measure {sizes}." if self.sizes[0] != self.sizes[1] else ""
        return f"{self.different:,} of {self.total:,} pixels differ ({share:.2f}%).{unlike}{cut}"


class PixelDifference(Struct, frozen=True):
    different: int
    total: int
    sizes: tuple[tuple[int, int], tuple[int, int]]
    png: bytes


def difference(first: bytes, second: bytes) -> PixelDifference:
    """Compare two PNGs exactly. A pixel that only one of them has counts as different."""
    from PIL import Image, ImageChops  # needs the extra

    one, other = (Image.open(BytesIO(png)).convert("RGB") for png in (first, second))
    whole = max(one.width, other.width), max(one.height, other.height)
    red, green, blue = ImageChops.difference(one, other).split()
    largest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    mask = Image.new("L", whole, 0)
    for picture in (one, other):
        mask.paste(255, (0, 0, *picture.size))
    total = mask.histogram()[255]
    mask.paste(largest.point(lambda level: 255 if level else 0))
    shown = Image.new("RGB", whole, "white")
    shown.paste(one.convert("L").point(lambda level: 191 + level // 4))
    shown.paste((220, 30, 60), mask=mask)
    shown.save(output := BytesIO(), "PNG")
    return PixelDifference(mask.histogram()[255], total, (one.size, other.size), output.getvalue())
