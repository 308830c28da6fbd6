"""Draws a jet from its live packets: a call each for the stream, its splats and the drops."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene, SpaceView3D, ViewLayer
from gpu.types import GPUTexture

from ..gpu_shaders.programs import DROPS, PACKETS_A_ROW, SPLAT, STREAM
from ..physics.arrays import Array
from ..physics.jet import shape, splat
from ..physics.jet.packets import PACKET, TEXELS, alive_rows, as_floats
from ..properties.effects import effect
from ..scene.access import objects, units
from ..scene.access.narrow import numbers, some
from ..scene.access.state import Memo
from ..scene.jet.curves import curve_table
from ..scene.jet.effect import JETS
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
    splats: GPUTexture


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
    disc = resources.grid(splat.TURNS, splat.RINGS)
    resources.run(SPLAT, disc, int(data.values["splats"]), view, values, (data.splats, data.curves))
    resources.run_quads(DROPS, int(data.values["drops"]), view, values, (data.drops, data.curves))


def upload(scene: Scene, obj: Object) -> Upload:
    """Orbiting a paused view uploads nothing."""
    values, *tables = packed(scene, obj)
    key = (values, [table.tobytes() for table in tables])
    known = _uploads.get(obj.session_uid)
    if known is None or known.key != key:
        known = _uploads[obj.session_uid] = Upload(key, values, *map(resources.texture, tables))
    return known


def packed(scene: Scene, obj: Object) -> tuple[dict[str, float], Array, Array, Array, Array]:
    """The shaders' values, and the texels of the stream, the drops, the curves and the splats."""
    pool, now = JETS.pool(scene, obj), units.current_time(scene)
    packets, texels = _table(pool, alive_rows(pool, now))
    counts = np.ceil(packets["drops"] * np.float32(effect(obj).jet.viewport_share))
    packets["first_drop"] = np.cumsum(counts) - counts
    stream, pieces = _table(packets, np.flatnonzero(shape.is_stream(packets, now)))
    landing, splats = _table(packets, splat.landing(packets, now))
    values = {"now": now, "packets": len(packets), "pieces": len(stream), "splats": len(landing)}
    values |= {"exposure": _EXPOSURE, "drops": min(int(counts.sum()), _MAX_DROPS)}
    return values, pieces, texels, np.tile(curve_table(obj), 2).reshape(2, -1, 4), splats


def _table(packets: Array, index: Array) -> tuple[Array, Array]:
    """A copy of some packets, and the same memory as whole rows of texels."""
    rows = len(index) // PACKETS_A_ROW + 1
    floats = np.empty((rows * PACKETS_A_ROW, 4 * TEXELS), np.float32)
    as_floats(packets).take(index, 0, floats[: len(index)], "clip")
    floats[len(index) :] = 0
    return floats[: len(index)].view(PACKET)[:, 0], floats.reshape(rows, -1, 4)


def is_visible(obj: Object, view_layer: ViewLayer, viewport: SpaceView3D | None) -> bool:
    """A viewport that hides empties hides nozzles, and not their water."""
    if viewport is None or viewport.show_object_viewport_empty:
        return obj.visible_get(view_layer=view_layer, viewport=viewport)
    is_shown = some(effect(obj).jet.stream).visible_get(view_layer=view_layer, viewport=viewport)
    return is_shown and not (obj.hide_viewport or obj.hide_get(view_layer=view_layer))
