"""Validates, decodes and encodes PNGs. Size and checksums are checked before decoding."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from citepack.core.errors import InputError, LimitError
from citepack.inspection.limits import MAX_PNG_BYTES, MAX_PNG_SIDE, at_most

Pixels = NDArray[np.float32]
"""Rows of grey values from 0 to 255."""

_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def png_size(data: bytes, name: str) -> tuple[int, int]:
    """Return the width and height, after checking that the PNG is intact, still and in limits."""
    at_most(MAX_PNG_BYTES, len(data), name, "bytes", "image_too_large")
    if not data.startswith(_SIGNATURE):
        raise InputError("not_png", f"{name} is not a PNG image.")
    try:
        # `Image.open` would refuse a huge image without saying its size.
        with PngImageFile(io.BytesIO(data)) as image:
            if not image.tile:
                raise _damaged(name, "it has no pixels")
            image.verify()
    except (OSError, SyntaxError, ValueError) as error:
        raise _damaged(name, "it is cut short, or its header or a checksum is wrong") from error
    if max(image.size) > MAX_PNG_SIDE:
        size = f"{image.width:,} × {image.height:,} pixels; the limit is {MAX_PNG_SIDE:,} a side"
        raise LimitError("image_too_large", f"{name} is {size}.")
    if image.is_animated:
        raise InputError("not_png", f"{name} is animated; inspection takes still images.")
    return image.size


def _damaged(name: str, cause: str) -> InputError:
    return InputError("damaged_image", f"{name} is a damaged PNG: {cause}.")


def decode_grey(data: bytes, name: str) -> Pixels:
    png_size(data, name)
    try:
        with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            if image.mode.startswith("I"):  # 16 bits, which converting would clip
                return np.asarray(image, dtype=np.float32) / np.float32(257)
            return np.asarray(image.convert("RGBA").convert("L"), dtype=np.float32)
    except (OSError, SyntaxError, ValueError) as error:
        raise _damaged(name, "its pixels can't be decoded") from error


def encode_grey(pixels: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.clip(np.rint(pixels), 0, 255).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()
