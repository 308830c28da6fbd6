"""The hull of each floating object. Objects with equal meshes and scales share one."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ...physics.arrays import Array
from ...physics.buoyancy.hull import Hull, build_hull
from ...physics.errors import Refusal
from ...properties.effects import effect
from .. import animation
from ..meshes import Geometry, read_geometry
from ..runtime import Cache


@dataclass(frozen=True, eq=False)
class Shape:
    """`hull` is in the solver's axes for the body, scale included."""

    hull: Hull
    geometry: Geometry
    scale: Array  # (3,) all negative for a mirrored object, as Blender decomposes its matrix


_distinct: WeakValueDictionary[object, Shape] = WeakValueDictionary()
_shapes: Cache[Shape] = Cache(survives_undo=True)
_problems: Cache[str] = Cache()


def measure(obj: Any, depsgraph: Any, resolution: int, up: int) -> Shape:
    geometry = read_geometry(obj.evaluated_get(depsgraph))
    # The last bits of a scale change as an object turns.
    scale = tuple(float(f"{value:.5g}") for value in obj.matrix_world.decompose()[2])
    key = (geometry.digest, scale, resolution, up)
    shape = _distinct.get(key)
    if shape is None:
        try:
            hull = build_hull(
                geometry.vertices * np.array(scale), geometry.triangles, resolution, up
            )
        except Refusal as refusal:
            raise Refusal(f'"{obj.name}" cannot float: {refusal}') from None
        shape = _distinct[key] = Shape(hull, geometry, np.array(scale))
    return shape


def adopt_shifted(obj: Any, depsgraph: Any, shape: Shape, shift: Array) -> None:
    """Reuses `shape` for a mesh that has since moved by `shift`, in the solver's axes."""
    floater, hull = effect(obj).floater, shape.hull
    geometry = read_geometry(obj.evaluated_get(depsgraph))
    key = (geometry.digest, tuple(shape.scale.tolist()), floater.resolution, floater.up)
    hull = replace(
        hull, centroid=hull.centroid + shift, bounds=hull.bounds + shift,
        voxels=replace(hull.voxels, centre=hull.voxels.centre + shift),
        panels=replace(hull.panels, centre=hull.panels.centre + shift),
    )  # fmt: skip
    _shapes[obj.session_uid] = _distinct.setdefault(key, Shape(hull, geometry, shape.scale))


def refresh(obj: Any, depsgraph: Any) -> None:
    """A mesh that was edited until it cannot float is left to fall, and the panel says why."""
    floater = effect(obj).floater
    try:
        _shapes[obj.session_uid] = measure(obj, depsgraph, floater.resolution, floater.up)
        _problems.pop(obj.session_uid, None)
    except Refusal as refusal:
        _shapes.pop(obj.session_uid, None)
        _problems[obj.session_uid] = str(refusal)


def is_measured(obj: Any) -> bool:
    return obj.session_uid in _shapes or obj.session_uid in _problems


def shape_of(obj: Any) -> Shape | None:
    return _shapes.get(obj.session_uid)


def problem_with(obj: Any) -> str:
    if not animation.is_simulated(obj):
        return f'"{obj.name}" is no longer an active rigid body'
    return _problems.get(obj.session_uid, "")


def upward_axes(bodies: list[Any]) -> dict[Any, int]:
    """Which of +X, +Y, +Z, −X, −Y and −Z points up now. Bodies that share a mesh take a vote."""
    votes: dict[Any, Array] = {}
    for obj in bodies:
        up = np.array(obj.matrix_world.decompose()[1].to_matrix()[2])
        votes.setdefault(obj.data, np.eye(6)[2] / 2)[np.argmax([*up, *-up])] += 1
    return {obj: int(votes[obj.data].argmax()) for obj in bodies}


def mass_of(obj: Any, shape: Shape) -> float:
    floater = effect(obj).floater
    return float(floater.mass or floater.density * shape.hull.volume)


def centre_of_mass(obj: Any, shape: Shape) -> Array:
    """In the solver's axes."""
    floater = effect(obj).floater
    centre = np.zeros(3) if floater.keep_origin else shape.hull.centroid
    # A mirrored object's solver axes are its own, reversed. Ballast keeps its sense of down.
    mirrored = np.sign(shape.scale * np.array(obj.scale))
    return centre + np.array(floater.ballast) * mirrored
