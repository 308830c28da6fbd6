"""Crystal images, drawn on demand and packed into the file."""

import bpy
import numpy as np
from bpy.types import Image

from ...nodes import stamps
from ...nodes.builder import ROLE
from ...physics.snow.crystals import crystal_alpha
from ..access.narrow import as_sequence

_PIXELS = 256


def crystal_image(kind: str) -> Image:
    name = f"Snow {kind.title()}"
    if known := stamps.find(bpy.data.images, name):
        return known
    image = bpy.data.images.new(name, _PIXELS, _PIXELS, alpha=True)
    image[ROLE] = name
    pixels = np.ones((_PIXELS, _PIXELS, 4), np.float32)
    pixels[..., 3] = crystal_alpha(kind, _PIXELS)
    image.pixels.foreach_set(as_sequence(pixels.ravel()))
    image.pack()
    stamps.stamp(image)
    return image
