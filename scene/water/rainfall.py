"""How much rain falls on the scene, for what gets wet in it."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, unit
from ...physics.snow.rain import MM_AN_HOUR
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import animation, winds
from ..access.members import members_of

_PREFIX = "waterworks.snow."
_NAMES = ("rainfall", "intensity", "wind", "fall_speed")
_USUAL = 10  # mm an hour, for rain that is set by its count and size
_SPEED = 7  # m/s, of the drops that carry most of the water


@dataclass(frozen=True)
class Rainfall:
    rate: Array  # m/s, at each frame
    sky: Array  # the unit vector that it comes from, on the whole


def rains(scene: Scene) -> list[Object]:
    found = members_of(scene)[Kind.SNOW]
    return [o for o in found if effect(o).snow.precipitation == "RAIN" and not o.hide_render]


def rain_key(scene: Scene) -> object:
    """Changes with anything that `rainfall` reads."""
    return [
        (
            animation.unanimated_values(
                effect(o).snow, _PREFIX, _NAMES, animation.animated_paths(o)
            ),
            animation.curves_digest(animation.curves_under(o, _PREFIX)),
            effect(o).snow.shelter,
            winds.key(scene, effect(o).snow),
        )
        for o in rains(scene)
    ]


def rainfall(scene: Scene, frames: Array) -> Rainfall:
    rate, sky = np.zeros(len(frames)), np.array([0, 0, 1e-30])
    for obj in rains(scene):
        values = winds.sample(scene, effect(obj).snow, _PREFIX, _NAMES, frames)
        is_measured = values["rainfall"].any()
        own = (values["rainfall"] if is_measured else _USUAL) * values["intensity"]
        speed = np.full(len(frames), _SPEED) if is_measured else values["fall_speed"]
        rate += own * MM_AN_HOUR
        sky += own @ unit(np.column_stack([-values["wind"][:, :2], speed + 0.01]))
    return Rainfall(rate, sky / np.linalg.norm(sky))
