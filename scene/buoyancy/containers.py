"""Makes what holds water into passive rigid bodies, and restores it afterwards.

That is the containers that Fill has filled, and the ground that flowing water may come to.
"""

import json
import math

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import length
from ...physics.errors import Refusal
from ...properties.effects import effect, is_baked, kind_of
from ...properties.kinds import SOURCES, Kind
from .. import rig, water
from ..access import extents, motion, objects
from ..access.members import find_again, members_of
from ..access.narrow import mesh_of
from ..colliders import listing

# A custom property: the settings of the user's own rigid body, or null if it had none.
_FORMER = "waterworks_former_body"
_MARGIN = 0.002  # of the hollow's size. Blender's default of 4 cm would fill a glass
_MOST_MARGIN = 0.004  # m, as a small thing may float in a large pool
_PILED_UP = 2.0  # m that water may stand over its source
# Blender multiplies it by a body's 0.5, which is then about that of wet wood on gravel.
_GROUND_FRICTION = 1.0
_MOST_GROUNDS = 400
# As it is kinematic, keys and parents can move it.
_NEEDED = {"collision_shape": "MESH", "mesh_source": "FINAL", "use_margin": True, "kinematic": True}


def hold(scene: Scene) -> None:
    """Makes each container a passive rigid body, but only once something floats, as each costs."""
    if not find_again(scene)[Kind.FLOATER] or rig.is_users_bake(scene):
        return
    for container, size in (_grounds(scene, []) | _containers(scene, [])).items():
        body = container.rigid_body
        is_skipped = body and (body.type == "ACTIVE" or container.get(_FORMER))
        if is_skipped or not objects.is_local(container):
            continue
        wanted = _NEEDED | {"collision_margin": min(_MARGIN * size, _MOST_MARGIN)}
        wanted |= {"friction": _GROUND_FRICTION} if math.isinf(size) else {}
        former = body and {name: getattr(body, name) for name in wanted}
        simulated = rig.ensure_world(scene)
        if body is None and container in simulated.objects[:]:  # only a new link gives it settings
            simulated.objects.unlink(container)
        if body is None or container not in simulated.all_objects[:]:
            simulated.objects.link(container)
        for name, value in {"type": "PASSIVE", **wanted}.items():
            setattr(container.rigid_body, name, value)
        container[_FORMER] = json.dumps(former)
        rig.outdate(scene)


def require_empty(scene: Scene, bodies: list[Object]) -> None:
    for container in _containers(scene, []):
        if not {container, *objects.ancestors(container)}.isdisjoint(bodies):
            raise Refusal(
                f'"{container.name}" is filled, and would float on its own water. '
                "Remove the water first, or leave it out of the selection"
            )


def freed_by(scene: Scene, removed: list[Object]) -> list[Object]:
    """The containers that `hold` has changed, and that are not needed once `removed` are gone."""
    has_bodies = set(members_of(scene)[Kind.FLOATER]) - set(removed)
    needed = _grounds(scene, removed) | _containers(scene, removed) if has_bodies else {}
    changed = (obj for obj in scene.objects if obj.get(_FORMER) and objects.is_local(obj))
    return [obj for obj in changed if obj not in needed and obj not in members_of(scene).effects]


def release(scene: Scene, freed: list[Object]) -> None:
    """Gives containers their former rigid body, or none. Call it on the solver's first frame."""
    for container in freed:
        former, body = json.loads(container.pop(_FORMER)), container.rigid_body
        if body and former:
            for name, value in former.items():
                setattr(body, name, value)
        elif body and body.type == "PASSIVE":  # an active one is the user's doing
            rig.remove_bodies(scene, [container])
        rig.outdate(scene)


def follow_ground(scene: Scene) -> None:
    """After an edit, which may have added some."""
    is_due = members_of(scene)[Kind.FLOATER] and not is_baked(scene)
    if is_due and any(objects.is_local(obj) and not obj.rigid_body for obj in _grounds(scene, [])):
        hold(scene)


def _grounds(scene: Scene, without: list[Object]) -> dict[Object, float]:
    """The still meshes that reach below a flow's highest source, the nearest to a body first.

    One that the user has made a rigid body stays as it is.
    """
    found = members_of(scene)
    flowing = [obj for obj in found[Kind.WATER] if water.flows(obj) and obj not in without]
    sources = [obj for kind in SOURCES for obj in found[kind] if obj not in without]
    if not (flowing and sources and found[Kind.FLOATER]):
        return {}
    listed = listing.listing_for(scene, effect(flowing[0]).water.colliders)
    still = (o for o in listed.shown.values() if o.type == "MESH" and not motion.may_move(o))
    still = (o for o in still if o.modifiers or len(mesh_of(o).polygons))  # not bare points
    free = [o for o in still if kind_of(o) == Kind.NONE and (o.get(_FORMER) or not o.rigid_body)]
    boxes = {obj: extents.present_bounds(obj) for obj in (*free, *sources)}
    top = np.inf if found[Kind.RIVER] else max(boxes[obj][1, 2] for obj in sources) + _PILED_UP
    bodies = np.array([rig.start_pose(scene, o).translation for o in found[Kind.FLOATER]], float)
    gaps = {obj: length(bodies - bodies.clip(*boxes[obj])).min() for obj in free}
    low = sorted((obj for obj in free if boxes[obj][0, 2] < top), key=gaps.__getitem__)
    return dict.fromkeys(low[:_MOST_GROUNDS], np.inf)


def _containers(scene: Scene, without: list[Object]) -> dict[Object, float]:
    """Each filled container with the size of its water, leaving out the waters in `without`."""
    waters = (obj for obj in members_of(scene)[Kind.WATER] if obj not in without)
    found = ((water.container_of(obj), effect(obj).water.size) for obj in waters)
    return {container: size for container, size in found if container}
