"""Makes containers that Fill has filled into passive rigid bodies, and restores them afterwards."""

import json

from bpy.types import Object, Scene

from ...physics.errors import Refusal
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import rig, water
from ..access import objects
from ..access.members import find_again, members_of

# A custom property: the settings of the user's own rigid body, or null if it had none.
_FORMER = "waterworks_former_body"
_MARGIN = 0.002  # of the hollow's size. Blender's default of 4 cm would fill a glass
_MOST_MARGIN = 0.004  # m, as a small thing may float in a large pool
# As it is kinematic, keys and parents can move it.
_NEEDED = {"collision_shape": "MESH", "mesh_source": "FINAL", "use_margin": True, "kinematic": True}


def hold(scene: Scene) -> None:
    """Makes each container a passive rigid body, but only once something floats, as each costs."""
    if not find_again(scene)[Kind.FLOATER] or rig.is_users_bake(scene):
        return
    for container, size in _containers(scene, []).items():
        body = container.rigid_body
        is_skipped = body and (body.type == "ACTIVE" or container.get(_FORMER))
        if is_skipped or not objects.is_local(container):
            continue
        wanted = _NEEDED | {"collision_margin": min(_MARGIN * size, _MOST_MARGIN)}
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
    needed = _containers(scene, removed) if has_bodies else {}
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


def _containers(scene: Scene, without: list[Object]) -> dict[Object, float]:
    """Each filled container with the size of its water, leaving out the waters in `without`."""
    waters = (obj for obj in members_of(scene)[Kind.WATER] if obj not in without)
    found = ((water.container_of(obj), effect(obj).water.size) for obj in waters)
    return {container: size for container, size in found if container}
