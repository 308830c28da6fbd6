"""Turns a nozzle toward an object, and keys bursts."""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ...physics.errors import Refusal
from ...physics.jet.aim import aim
from ...properties.effects import effect
from .. import animation, objects, units
from . import nozzles


def aim_at(scene: Any, obj: Any, target: Any, high: bool) -> None:
    objects.require_local(obj)
    nozzle = nozzles.nozzle_now(obj)
    middle = target.matrix_world @ Vector(np.mean([c[:] for c in target.bound_box], axis=0))
    try:
        direction = aim(nozzle.settings, nozzle.position, middle[:], units.gravity(scene), high)
    except Refusal as refusal:
        raise Refusal(f'"{obj.name}" cannot hit "{target.name}": {refusal}') from None
    location, _, scale = obj.matrix_world.decompose()
    # X stays level, so that a fan opens sideways.
    rotation = Vector((direction * np.sign(scale.z)).tolist()).to_track_quat("Z", "Y")
    obj.matrix_world = Matrix.LocRotScale(location, rotation, scale)


def fire(scene: Any, obj: Any, duration: float) -> None:
    """Keys `emit` on for `duration` seconds. The first burst also keys it off beforehand."""
    objects.require_local(obj)
    jet, path, first = effect(obj).jet, nozzles.PREFIX + "emit", scene.frame_current
    last = first + max(round(duration * units.frame_rate(scene)), 1)
    curves = animation.curves_under(obj, path)
    # A burst that runs into another one ends with it.
    keys = [(last, bool(curves and curves[0].evaluate(last) > 0.5)), (first, True)]
    if not curves or curves[0].range()[0] >= first:
        keys.insert(0, (first - 1, False))
    for curve in curves:
        for key in reversed(curve.keyframe_points):
            if first < key.co.x < last:
                curve.keyframe_points.remove(key)
    for frame, is_on in keys:
        jet.emit = is_on
        obj.keyframe_insert(path, frame=frame)
