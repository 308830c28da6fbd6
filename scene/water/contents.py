"""What a vessel holds, for all that meets it. scene/vessels/ steps that."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, transform
from ...physics.impacts import id_of
from ...physics.liquids import Liquid
from ...physics.vessels.frames import contents_in
from ...physics.vessels.vessel import is_regular
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from ...properties.liquid import liquid_of
from ..access import animation, motion, objects
from ..access.narrow import some
from ..cache import fields
from .basins import basin_of, container_of

_SMALL = 0.4  # m across
_NUDGE = 0.01  # of a vessel's width: how far off a wall an impact is tried for being within it


def pours(obj: Object) -> bool:
    """Whether its level follows from its volume. Keys or a driver on the level rule over that."""
    if not (effect(obj).water.pours and container_of(obj)):
        return False
    return "waterworks.water.level" not in animation.animated_paths(obj)


def shows_its_inflow(obj: Object) -> bool:
    """Whether the waves and bubbles of a stream are its own, and not those of the ripples."""
    return pours(obj) and width_of(obj) < _SMALL


def width_of(obj: Object) -> float:
    return float(effect(obj).water.size * obj.matrix_world.median_scale)


def is_afloat(obj: Object) -> bool:
    """Whether it is in a container that floats, or that rides on what does."""
    is_filled = container_of(obj) is not None
    return is_filled and any(carries(each, Kind.FLOATER) for each in objects.ancestors(obj))


def is_carried(obj: Object) -> bool:
    """Ripples lie in the world, and such a vessel would leave them behind."""
    return pours(obj) and (is_afloat(obj) or (width_of(obj) < _SMALL and motion.may_move(obj)))


def land_within(obj: Object, pose: Array, impacts: Array) -> Array:
    """Whether each impact is in a vessel at that pose, on its liquid or on anything else."""
    is_within = impacts["target"] == id_of(obj.session_uid)
    if is_regular(pose):
        places = impacts["place"] + impacts["normal"] * (_NUDGE * width_of(obj))
        is_within |= some(basin_of(obj)).contains(transform(np.linalg.inv(pose), places).T)
    return np.asarray(is_within)


def liquid_in(scene: Scene, obj: Object) -> Array:
    """That of any water. In a vessel it has the colour of all that has been poured in."""
    liquid, held = liquid_of(effect(obj).water), contents_of(scene, obj)
    if held is None or not held["is_dyed"]:
        return liquid
    mixed = (*held["absorbed"], held["scattered"], held["thickness"], held["fizz"])
    return np.array([*mixed, liquid[Liquid.HEAD]], float)


def contents_of(scene: Scene, obj: Object) -> Array | None:
    """As last shown. It is None for a vessel that is still as its settings have it."""
    numbers = fields.numbers_in(scene, effect(obj).water.vessel_field)
    return contents_in(numbers) if len(numbers) else None
