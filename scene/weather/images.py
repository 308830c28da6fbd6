"""Crystal images."""

import numpy as np
from bpy.types import Image

from ...nodes.building.images import shared_image
from ...physics.weather.crystals import crystal_alpha

_PIXELS = 256


def crystal_image(kind: str) -> Image:
    white = np.ones((_PIXELS, _PIXELS, 3))
    return shared_image(
        f"Snow {kind.title()}", lambda: np.dstack([white, crystal_alpha(kind, _PIXELS)])
    )
