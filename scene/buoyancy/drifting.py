"""What floats free in flowing water on the first frame is already drifting with it."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...properties.effects import effect, kind_of
from ...properties.kinds import HELPERS
from .. import water
from ..access.narrow import world_of
from .hulls import Shape


def first_velocity(
    scene: Scene, bodies: list[Object], shapes: list[Shape], masses: Array, places: Array
) -> Array:
    """(n, 2) m/s. It is 0 for one that is moored, guided, aground or too heavy to float."""
    velocity = np.zeros((len(bodies), 2))
    for flow in water.flow_surfaces(scene):
        under, held = flow.columns(places[:, :2].T), _held(scene)
        shares = masses / (flow.density * np.array([s.hull.displacement for s in shapes]))
        drafts = shares * np.array([np.ptp(s.hull.bounds, axis=0).min() for s in shapes])
        is_free = np.array([not (obj in held or effect(obj).floater.guide) for obj in bodies])
        is_afloat = is_free & (shares < 1) & (under.level - under.bed > drafts)
        velocity[is_afloat] = under.velocity.T[is_afloat] / world_of(scene).time_scale
    return velocity


def _held(scene: Scene) -> set[Object | None]:
    listed = world_of(scene).constraints
    holders = (obj for obj in listed.all_objects if kind_of(obj) not in HELPERS) if listed else ()
    joints = filter(None, (obj.rigid_body_constraint for obj in holders))
    return {end for joint in joints if joint.enabled for end in (joint.object1, joint.object2)}
