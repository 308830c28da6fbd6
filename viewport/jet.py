"""Draws a jet from its live packets: one call for the stream and one for the drops."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene
from gpu.types import GPUTexture

from ..gpu_shaders.programs import DROPS, PACKETS_A_ROW, STREAM
from ..physics.arrays import Array
from ..physics.jet import shape
from ..physics.jet.packets import TEXELS, as_floats, select
from ..properties.effects import effect
from ..scene.access import objects, units
from ..scene.access.narrow import numbers, some
from ..scene.access.state import Memo
from ..scene.jet import playback
from ..scene.jet.curves import curve_table
from . import resources
from .resources import View

_EXPOSURE = 0.003  # s of its path that a drop is stretched over
_MAX_DROPS = 1 << 24  # the shader counts drops in float32
_TINT = (0.7, 0.85, 1.0)


@dataclass(frozen=True)
class Upload:
    """What the shaders are given for one jet at one instant."""

    key: object
    values: dict[str, float]
    stream: GPUTexture
    drops: GPUTexture
    curves: GPUTexture


_uploads: Memo[Upload] = Memo()


def draw(scene: Scene, obj: Object, view: View) -> None:
    data = upload(scene, obj)
    material = objects.first_material(some(effect(obj).jet.stream))
    values: resources.Values = {
        **data.values,
        "tint": numbers(material.diffuse_color)[:3] if material else _TINT,
    }
    tube = resources.tube(shape.RINGS)
    resources.run(
        STREAM, tube, int(data.values["pieces"]), view, values, (data.stream, data.curves)
    )
    resources.run_quads(DROPS, int(data.values["drops"]), view, values, (data.drops, data.curves))


def upload(scene: Scene, obj: Object) -> Upload:
    """Orbiting a paused view uploads nothing."""
    values, *tables = packed(scene, obj)
    key = (values, [table.tobytes() for table in tables])
    known = _uploads.get(obj.session_uid)
    if known is None or known.key != key:
        known = _uploads[obj.session_uid] = Upload(key, values, *map(resources.texture, tables))
    return known


def packed(scene: Scene, obj: Object) -> tuple[dict[str, float], Array, Array, Array]:
    """The shaders' values, and the texels of the stream, the drops and the curves."""
    packets, now = playback.live_packets(scene, obj), units.current_time(scene)
    counts = np.ceil(packets["drops"] * np.float32(effect(obj).jet.viewport_share))
    packets["first_drop"] = np.cumsum(counts) - counts
    stream = select(packets, np.flatnonzero(shape.is_stream(packets, now)))
    values = {"now": now, "packets": len(packets), "pieces": len(stream), "exposure": _EXPOSURE}
    values["drops"] = min(int(counts.sum()), _MAX_DROPS)
    return values, _texels(stream), _texels(packets), np.tile(curve_table(obj), 2).reshape(2, -1, 4)


def _texels(packets: Array) -> Array:
    rows = len(packets) // PACKETS_A_ROW + 1
    floats = np.zeros((rows * PACKETS_A_ROW, 4 * TEXELS), np.float32)
    floats[: len(packets)] = as_floats(packets)
    return floats.reshape(rows, -1, 4)
