"""What a vessel holds, for all that meets it. scene/vessels/ steps that."""

from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.vessels.frames import contents_in
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from ..access import animation, motion, objects
from ..cache import fields
from .basins import container_of

_SMALL = 0.4  # m across


def pours(obj: Object) -> bool:
    """Whether its level follows from its volume. Keys or a driver on the level rule over that."""
    if not (effect(obj).water.pours and container_of(obj)):
        return False
    return "waterworks.water.level" not in animation.animated_paths(obj)


def shows_its_inflow(obj: Object) -> bool:
    """Whether the waves and bubbles of a stream are its own, and not those of the ripples."""
    return pours(obj) and _is_small(obj)


def _is_small(obj: Object) -> bool:
    return bool(effect(obj).water.size * obj.matrix_world.median_scale < _SMALL)


def is_afloat(obj: Object) -> bool:
    """Whether it is in a container that floats, or that rides on what does."""
    is_filled = container_of(obj) is not None
    return is_filled and any(carries(each, Kind.FLOATER) for each in objects.ancestors(obj))


def is_carried(obj: Object) -> bool:
    """Ripples lie in the world, and such a vessel would leave them behind."""
    return pours(obj) and (is_afloat(obj) or (_is_small(obj) and motion.may_move(obj)))


def contents_of(scene: Scene, obj: Object) -> Array | None:
    """As last shown. It is None for a vessel that is still as its settings have it."""
    numbers = fields.numbers_in(scene, effect(obj).water.vessel_field)
    return contents_in(numbers) if len(numbers) else None
