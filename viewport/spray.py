"""Draws a water's spray, in one call."""

import numpy as np
from bpy.types import Object, Scene

from ..gpu_shaders.programs import SPRAY
from ..physics.arrays import Array
from ..physics.ripples.spray import FLOATS, MAX_POINTS, pieces_in
from ..properties.effects import effect
from ..scene.cache import fields
from . import resources
from .resources import View

_EXPOSURE = 0.003  # s of its path that a drop is stretched over
_TINT = (0.8, 0.9, 1.0)


def draw(scene: Scene, obj: Object, view: View) -> None:
    texels, count = packed(scene, obj)
    if count:
        values: resources.Values = {
            "pieces": len(texels),
            "drops": count,
            "exposure": _EXPOSURE,
            "tint": _TINT,
        }
        resources.run_quads(SPRAY, count, view, values, (resources.texture(texels),))


def packed(scene: Scene, obj: Object) -> tuple[Array, int]:
    """A row of texels for each piece, which ends in the number of its first droplet."""
    water = effect(obj).water
    pieces = pieces_in(fields.numbers_in(scene, water.field))
    share = min(water.viewport_share, MAX_POINTS / (pieces["drops"].sum() + 1))
    counts = np.floor(pieces["dots"]) + np.floor(pieces["drops"] * share)
    floats = np.zeros((len(pieces), FLOATS // 4 * 4 + 4), np.float32)
    floats[:, :FLOATS], floats[:, -1] = (
        pieces.view(float).reshape(-1, FLOATS),
        np.cumsum(counts) - counts,
    )
    return floats.reshape(len(pieces), FLOATS // 4 + 1, 4), int(counts.sum())
