"""Crystal images, drawn on demand and packed into the file."""

from typing import Any

import bpy
import numpy as np

from ...nodes import stamps
from ...nodes.builder import ROLE
from ...physics.snow.crystals import crystal_alpha

_PIXELS = 256


def crystal_image(kind: str) -> Any:
    name = f"Snow {kind.title()}"
    if known := stamps.find(bpy.data.images, name):
        return known
    image: Any = bpy.data.images.new(name, _PIXELS, _PIXELS, alpha=True)
    image[ROLE] = name
    pixels = np.ones((_PIXELS, _PIXELS, 4), np.float32)
    pixels[..., 3] = crystal_alpha(kind, _PIXELS)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    stamps.stamp(image)
    return image
