"""The scene's wind. While there is one, effects that share it take it in place of their own."""

from collections.abc import Iterable

import numpy as np
from bpy.types import FCurve, PropertyGroup, Scene

from ...physics.arrays import Array, length
from ...physics.water.spectrum import MAX_WIND
from ...properties.effects import shot
from . import animation

_PREFIX, _PATH = "waterworks.", "waterworks.wind"


def blows(scene: Scene) -> bool:
    return scene.is_property_set("waterworks") and bool(any(shot(scene).wind[:]) or curves(scene))


def is_shared_by(scene: Scene, group: PropertyGroup) -> bool:
    return blows(scene) and getattr(group, "use_scene_wind", False)


def is_driven(scene: Scene) -> bool:
    return _PATH in animation.driven_paths(scene)


def curves(scene: Scene) -> list[FCurve]:
    return animation.curves_under(scene, _PATH) if scene.animation_data else []


def key(scene: Scene, group: PropertyGroup) -> object:
    """A value that changes whenever the wind that `sample` takes from the scene does."""
    if not is_shared_by(scene, group):
        return None
    keyed = curves(scene)
    held = animation.unanimated_values(shot(scene), _PREFIX, ["wind"], {c.data_path for c in keyed})
    return held, animation.curves_digest(keyed)


def sample(
    scene: Scene, group: PropertyGroup, prefix: str, names: Iterable[str], frames: Array
) -> dict[str, Array]:
    """An effect's settings at each frame, with the scene's wind in place of its own if shared."""
    columns = animation.sample(group, prefix, names, frames)
    if is_shared_by(scene, group):
        wind = animation.sample(shot(scene), _PREFIX, ["wind"], frames)["wind"]
        if "wind" in columns:
            columns["wind"] = wind
        elif "wind_speed" in columns:
            columns |= _sea_settings(wind[:, :2], columns["direction"])
    return columns


def _sea_settings(wind: Array, own_direction: Array) -> dict[str, Array]:
    """A sea's wind speed and direction, from a wind (n, 2). In a lull the heading carries on."""
    speed, rows = length(np.pad(wind, ((0, 0), (0, 1)))), np.flatnonzero(wind.any(axis=1))
    heading = np.unwrap(np.arctan2(wind[rows, 1], wind[rows, 0]))
    direction = np.interp(np.arange(len(wind)), rows, heading) if len(rows) else own_direction
    return {"wind_speed": np.minimum(speed, MAX_WIND), "direction": direction}
