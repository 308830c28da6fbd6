"""Images that are drawn on demand, and packed into the file."""

from collections.abc import Callable
from pathlib import Path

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
    pixels = np.ones((rows, columns, 4), np.float32)
    pixels[..., :channels] = drawn
    image.pixels.foreach_set(pixels.ravel())  # type: ignore[arg-type]
    return _kept(image, name)


def shipped_image(name: str, path: Path) -> Image:
    """The file's one of that name, from one of the add-on's own files of numbers."""
    if known := stamps.find(bpy.data.images, name):
        return known
    image = bpy.data.images.load(str(path))
    assert image.colorspace_settings
    image.name, image.colorspace_settings.is_data = name, True
    image.pack()
    image.filepath_raw = f"//{path.name}"  # so that a .blend holds no path of this computer
    return _kept(image, name)


def _kept(image: Image, name: str) -> Image:
    image[ROLE] = name
    if not image.packed_file:
        image.pack()
    stamps.stamp(image)
    return image
