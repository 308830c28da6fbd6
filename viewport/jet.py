"""Draws a jet from its live packets: one call for the stream and one for the drops."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..gpu_shaders.programs import DROPS, PACKETS_A_ROW, STREAM
from ..physics.arrays import Array
from ..physics.jet import shape
from ..physics.jet.packets import TEXELS, as_floats, select
from ..properties.effects import effect
from ..scene import objects, units
from ..scene.jet import playback
from ..scene.jet.curves import curve_table
from ..scene.runtime import Cache
from . import resources
from .resources import View

_EXPOSURE = 0.003  # s of its path that a drop is stretched over
_MAX_DROPS = 1 << 24  # the shader counts drops in float32
_TINT = (0.7, 0.85, 1.0)


@dataclass(frozen=True)
class Upload:
    """What the shaders are given for one jet at one instant."""

    key: object
    values: dict[str, Any]
    stream_count: int
    stream: Any  # textures
    drops: Any
    curves: Any


_uploads: Cache[Upload] = Cache()


def draw(scene: Any, obj: Any, view: View) -> None:
    data = upload(scene, obj)
    material = objects.first_material(effect(obj).jet.stream)
    values = data.values | {"tint": material.diffuse_color[:3] if material else _TINT}
    tube = resources.tube(shape.RINGS)
    resources.run(STREAM, tube, data.stream_count, view, values, (data.stream, data.curves))
    resources.run_quads(DROPS, data.values["drops"], view, values, (data.drops, data.curves))


def upload(scene: Any, obj: Any) -> Upload:
    """Orbiting a paused view uploads nothing."""
    packets, curves = playback.live_packets(scene, obj), curve_table(obj)
    now = units.current_frame(scene) / units.frame_rate(scene)
    share = np.float32(effect(obj).jet.viewport_share)
    key = (now, share, packets.tobytes(), curves.tobytes())
    known = _uploads.get(obj.session_uid)
    if known and known.key == key:
        return known
    counts = np.ceil(packets["drops"] * share)
    packets["first_drop"] = np.cumsum(counts) - counts
    stream = select(packets, np.flatnonzero(shape.is_stream(packets, now)))
    drops = min(int(counts.sum()), _MAX_DROPS)
    values = {"now": now, "packets": len(packets), "drops": drops, "exposure": _EXPOSURE}
    curve_texture = resources.texture(np.tile(curves, 2).reshape(2, -1, 4))
    known = Upload(key, values, len(stream), _table(stream), _table(packets), curve_texture)
    _uploads[obj.session_uid] = known
    return known


def _table(packets: Array) -> Any:
    rows = len(packets) // PACKETS_A_ROW + 1
    floats = np.zeros((rows * PACKETS_A_ROW, 4 * TEXELS), np.float32)
    floats[: len(packets)] = as_floats(packets)
    return resources.texture(floats.reshape(rows, -1, 4))
