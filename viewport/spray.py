"""Draws a water's spray, in one call."""

import numpy as np
from bpy.types import Object, Scene

from ..gpu_shaders.programs import SPRAY
from ..physics.arrays import Array
from ..physics.ripples.picture import CALM, pieces_in
from ..physics.ripples.spray import Piece
from ..properties.effects import effect
from ..scene.access import timing
from ..scene.ripples import playback, storage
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
    """A row of texels for each piece, whose first ends in the number of its first droplet."""
    if storage.is_baked(obj):
        picture = storage.baked_picture(obj, timing.frame(scene))
    else:
        known = playback.frame_of(scene, obj, timing.frame(scene))
        picture = known.picture if known else CALM
    pieces = pieces_in(picture)
    lumps, drops, _ = pieces["counts"].T
    counts = np.floor(lumps) + np.floor(drops * effect(obj).water.viewport_share)
    texels = np.zeros((len(pieces), len(Piece.members), 4), np.float32)
    texels[..., :3] = pieces.view(float).reshape(texels[..., :3].shape)
    texels[:, 0, 3] = np.cumsum(counts) - counts
    return texels, int(counts.sum())
