"""Images that are drawn on demand, and packed into the file."""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Image

from ...physics.arrays import Array
from . import stamps
from .builder import ROLE


def shared_image(name: str, draw: Callable[[], Array], is_data: bool = False) -> Image:
    """The file's one of that name. `draw` gives its pixels, as (rows, columns, 3 or 4)."""
    if known := stamps.find(bpy.data.images, name):
        return known
    drawn = draw()
    rows, columns, channels = drawn.shape
    image = bpy.data.images.new(name, columns, rows, alpha=channels == 4, is_data=is_data)
    image[ROLE] = name
    pixels = np.ones((rows, columns, 4), np.float32)
    pixels[..., :channels] = drawn
    image.pixels.foreach_set(pixels.ravel())  # type: ignore[arg-type]
    image.pack()
    stamps.stamp(image)
    return image
