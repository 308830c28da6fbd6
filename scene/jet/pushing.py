"""Turns the impacts of jets that push into forces on the rigid bodies that they hit."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.buoyancy import rotations
from ...physics.impacts import Impacts, id_of, impulse_on
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import animation, timing, units
from ..access.members import members_of
from ..access.step import Step


def may_push(obj: Object) -> bool:
    return effect(obj).jet.push or "waterworks.jet.push" in animation.animated_paths(obj)


def jets(scene: Scene) -> list[Object]:
    return list(filter(may_push, members_of(scene)[Kind.JET]))


def bodies(scene: Scene) -> list[Object]:
    """With a jet that pushes, every rigid body of the scene that moves alone."""
    world = scene.rigidbody_world
    if not (world and world.collection and jets(scene)):
        return []
    present = members_of(scene).all.intersection(world.collection.all_objects)
    return sorted(filter(_moves_alone, present), key=lambda obj: obj.session_uid)


def push(scene: Scene, step: Step, impacts: Impacts) -> None:
    """With the water that landed during the last frame."""
    sources = [id_of(o.session_uid) for o in members_of(scene)[Kind.JET] if effect(o).jet.push]
    if not sources:
        return
    fps, load = units.frame_rate(scene), np.zeros_like(step.load)
    landed = impacts((timing.frame(scene) - 2) / fps, (timing.frame(scene) - 1) / fps)
    landed = landed[np.isin(landed["source"], sources)]
    targets = np.array([id_of(obj.session_uid) for obj in step.bodies])
    for row in np.flatnonzero(np.isin(targets, landed["target"])):
        on_it = landed[landed["target"] == targets[row]]
        load[row] = impulse_on(on_it, step.start.position[row], step.mass[row]) * fps
    load[:, 3:] = rotations.to_body(step.start.rotation, load[:, 3:])
    step.load[:] += load


def _moves_alone(obj: Object) -> bool:
    """The children of a compound shape are only pieces of it."""
    holder = obj.parent.rigid_body if obj.parent else None
    return not (holder and holder.collision_shape == "COMPOUND")
