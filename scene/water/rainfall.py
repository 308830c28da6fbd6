"""How much rain falls on the scene, for what gets wet in it."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, unit
from ...physics.weather.rain import MM_AN_HOUR
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import animation, timing, visibility, winds
from ..access.members import members_of
from ..access.observed import Observed

_PREFIX = "waterworks.snow."
_NAMES = ("rainfall", "intensity", "fall_speed", "wind")
_PATHS = ("hide_render", *(_PREFIX + name for name in _NAMES))
_USUAL = 10  # mm an hour, for rain that is set by its count and size
_SPEED = 7  # m/s, of the drops that carry most of the water

_driven = Observed()


@dataclass(frozen=True)
class Rainfall:
    rate: Array  # m/s, at each frame
    sky: Array  # the unit vector that it comes from, on the whole


def rains(scene: Scene) -> list[Object]:
    """Those that fall at any frame."""
    found = (o for o in members_of(scene)[Kind.SNOW] if effect(o).snow.precipitation == "RAIN")
    return list(filter(visibility.may_render, found))


def follow_rain(scene: Scene) -> None:
    """After a whole frame has been evaluated."""
    for obj in filter(_is_driven, rains(scene)):
        snow = effect(obj).snow
        values = [snow.rainfall, snow.intensity * (not obj.hide_render), snow.fall_speed]
        _driven.note(scene, obj, np.array([*values, *snow.wind[:]]))


def is_rain_known(scene: Scene) -> bool:
    """Rain that has a driver is not, until the shot has played through."""
    return all(_seen(scene, obj) is not None for obj in filter(_is_driven, rains(scene)))


def rain_key(scene: Scene) -> object:
    """Changes with anything that `rainfall` reads."""
    return [
        (
            animation.unanimated_values(
                effect(o).snow, _PREFIX, _NAMES, animation.animated_paths(o)
            ),
            animation.curves_digest(animation.curves_under(o, (_PREFIX, "hide_render"))),
            effect(o).snow.shelter,
            winds.key(scene, effect(o).snow),
            None if (seen := _seen(scene, o)) is None else seen.tobytes(),
        )
        for o in rains(scene)
    ]


def rainfall(scene: Scene, frames: Array) -> Rainfall:
    rate, sky = np.zeros(len(frames)), np.array([0, 0, 1e-30])
    for obj in rains(scene):
        values = _sample(scene, obj, frames)
        is_measured = values["rainfall"].any()
        own = (values["rainfall"] if is_measured else _USUAL) * values["intensity"]
        speed = np.full(len(frames), _SPEED) if is_measured else values["fall_speed"]
        rate += own * MM_AN_HOUR
        sky += own @ unit(np.column_stack([-values["wind"][:, :2], speed + 0.01]))
    return Rainfall(rate, sky / np.linalg.norm(sky))


def _sample(scene: Scene, obj: Object, frames: Array) -> dict[str, Array]:
    snow = effect(obj).snow
    values = winds.sample(scene, snow, _PREFIX, _NAMES, frames)
    seen = _driven.rows(scene, obj, frames) if _is_driven(obj) else None
    if seen is None:
        is_hidden = animation.sample(obj, "", ["hide_render"], frames)["hide_render"]
        return values | {"intensity": values["intensity"] * (1 - is_hidden)}
    wind = values["wind"] if winds.is_shared_by(scene, snow) else seen[:, 3:]
    return dict(zip(_NAMES, [*seen[:, :3].T, wind], strict=True))


def _seen(scene: Scene, obj: Object) -> Array | None:
    if not _is_driven(obj):
        return None
    return _driven.rows(scene, obj, np.arange(timing.start(scene), timing.end(scene) + 1))


def _is_driven(obj: Object) -> bool:
    return not animation.driven_paths(obj).isdisjoint(_PATHS)
