"""Makes what holds water into passive rigid bodies, and restores it afterwards.

That is the containers that Fill has filled, and the ground that flowing water or surf may come to.
"""

import json
import math
from itertools import filterfalse

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import length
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
_PILED_UP = 2.0  # m that water may stand over its source, or its level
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
    """The still meshes that a flow or surf may bring a body to, the nearest to a body first.

    One that the user has made a rigid body stays as it is.
    """
    found, gaps = members_of(scene), dict[Object, float]()
    waters = [obj for obj in found[Kind.WATER] if obj not in without and found[Kind.FLOATER]]
    for obj, top in ((each, _highest_reach(scene, each, without)) for each in waters):
        if top == -math.inf:
            continue
        listed = listing.listing_for(scene, effect(obj).water.colliders)
        still = (o for o in listed.shown.values() if o.type == "MESH" and not motion.may_move(o))
        still = (o for o in still if o.modifiers or len(mesh_of(o).polygons))  # not bare points
        free = (
            o for o in still if kind_of(o) == Kind.NONE and (o.get(_FORMER) or not o.rigid_body)
        )
        boxes = {each: box for each in free if (box := extents.present_bounds(each))[0, 2] < top}
        bodies = np.array(
            [rig.start_pose(scene, o).translation for o in found[Kind.FLOATER]], float
        )
        gaps |= {each: length(bodies - bodies.clip(*box)).min() for each, box in boxes.items()}
    return dict.fromkeys(sorted(gaps, key=gaps.__getitem__)[:_MOST_GROUNDS], np.inf)


def _highest_reach(scene: Scene, obj: Object, without: list[Object]) -> float:
    """It is over a flow's highest source, or a coast's highest tide. Any other water's is −∞."""
    if not water.flows(obj):
        return water.coasts.top_level(obj) + _PILED_UP
    found = members_of(scene)
    sources = [each for kind in SOURCES for each in found[kind] if each not in without]
    tops = (extents.present_bounds(each)[1, 2] + _PILED_UP for each in sources)
    return math.inf if sources and found[Kind.RIVER] else max(tops, default=-math.inf)


def _containers(scene: Scene, without: list[Object]) -> dict[Object, float]:
    """Each filled container with the size of its water, leaving out the waters in `without`."""
    standing = filterfalse(water.is_afloat, members_of(scene)[Kind.WATER])  # and not in a body
    waters = (obj for obj in standing if obj not in without)
    found = ((water.container_of(obj), effect(obj).water.size) for obj in waters)
    return {container: size for container, size in found if container}
