"""The hull of each floating body. Bodies with equal meshes and scales share one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
from bpy.types import ID, Depsgraph, Object

from ...physics.arrays import Array, transform
from ...physics.buoyancy import convex, statics
from ...physics.buoyancy.hull import Hull, build_hull
from ...physics.errors import Refusal
from ...physics.meshes import surface
from ...properties.effects import effect
from ..access import animation
from ..access.meshes import Geometry, read_geometry
from ..access.state import Memo


@dataclass(frozen=True, eq=False)
class Shape:
    """A measured body. `hull` is in the solver's axes for the body, scale included."""

    hull: Hull
    geometry: Geometry  # of the body and its parts, tidied, in the body's own space
    own: Geometry  # the body's mesh as it is, which Blender's own collision shapes are made from
    scale: Array  # (3,) all negative for a mirrored object, as Blender decomposes its matrix

    @cached_property
    def is_convex_hull(self) -> bool:
        """Whether the convex hull of the body's own mesh is its true shape."""
        vertices, triangles = self.geometry.vertices, self.geometry.triangles
        is_alone = len(vertices) == len(self.own.vertices)
        is_alone = is_alone or np.array_equal(self.geometry.bounds, self.own.bounds)
        return is_alone and convex.is_convex(vertices * self.scale, triangles, self.hull)

    @cached_property
    def mirrored_axes(self) -> Array:
        return statics.mirrored_axes(self.geometry.vertices)


_distinct: WeakValueDictionary[object, Shape] = WeakValueDictionary()
_shapes: Memo[Shape] = Memo(outlasts_undo=True)
_problems: Memo[str] = Memo()


class _Reading:
    """A body and its parts as evaluated. Reading is quick, and making a hull of it is not."""

    def __init__(self, obj: Object, parts: Sequence[Object], depsgraph: Depsgraph) -> None:
        self.own = read_geometry(obj.evaluated_get(depsgraph))
        self._parts = [
            (read_geometry(part.evaluated_get(depsgraph)), _pose_within(obj, part))
            for part in parts
        ]
        # The last bits of a scale change as an object turns.
        scale = tuple(float(f"{value:.5g}") for value in obj.matrix_world.decompose()[2][:])
        self.scale = np.array(scale)
        placed = sorted((each.digest, matrix.tobytes()) for each, matrix in self._parts)
        self.key = (self.own.digest, tuple(placed), scale)

    def geometry(self) -> Geometry:
        if not self._parts:
            return self.own.tidy
        meshes = [(self.own.tidy.vertices, self.own.tidy.triangles)]
        for each, matrix in self._parts:
            way = -1 if np.linalg.det(matrix) < 0 else 1  # a mirrored part is inside out
            meshes.append((transform(matrix, each.tidy.vertices), each.tidy.triangles[:, ::way]))
        vertices, triangles = surface.combine(meshes)
        return Geometry(vertices.astype(np.float32), triangles)


def measure(
    obj: Object, parts: Sequence[Object], depsgraph: Depsgraph, resolution: int, up: int
) -> Shape:
    reading = _Reading(obj, parts, depsgraph)
    key = (reading.key, resolution, up)
    shape = _distinct.get(key)
    if shape is None:
        geometry = reading.geometry()
        try:
            hull = build_hull(geometry.vertices * reading.scale, geometry.triangles, resolution, up)
        except Refusal as refusal:
            raise Refusal(f'"{obj.name}" cannot float: {refusal}') from None
        shape = _distinct[key] = Shape(hull, geometry, reading.own, reading.scale)
    return shape


def adopt_shifted(
    obj: Object, parts: Sequence[Object], depsgraph: Depsgraph, shape: Shape, shift: Array
) -> None:
    """Reuses `shape` for a body that has since moved by `shift`, in the solver's axes."""
    floater, reading = effect(obj).floater, _Reading(obj, parts, depsgraph)
    key = (reading.key, floater.resolution, floater.up)
    _shapes[obj.session_uid] = _distinct[key] = _distinct.get(key) or replace(
        shape, hull=shape.hull.shifted(shift), geometry=reading.geometry(), own=reading.own
    )


def refresh(obj: Object, parts: Sequence[Object], depsgraph: Depsgraph) -> None:
    """Measures a body again. One that can no longer float is left to fall, with a message."""
    floater = effect(obj).floater
    try:
        _shapes[obj.session_uid] = measure(obj, parts, depsgraph, floater.resolution, floater.up)
        _problems.pop(obj.session_uid, None)
    except Refusal as refusal:
        _shapes.pop(obj.session_uid, None)
        _problems[obj.session_uid] = str(refusal)


def _pose_within(body: Object, part: Object) -> Array:
    """A part's matrix in its body's space, by parent links if it can: world matrices jitter."""
    matrix, link = np.eye(4), part
    while link != body and link.parent:
        if link.parent_type != "OBJECT" or animation.constraints_of(link):
            break
        matrix = np.array(link.matrix_parent_inverse @ link.matrix_basis, float) @ matrix
        link = link.parent
    if link == body:
        return matrix
    return np.round(np.array(body.matrix_world.inverted_safe() @ part.matrix_world, float), 4) + 0


def forget(obj: Object) -> None:
    """Drops a body's shape, until the next evaluation measures it."""
    _shapes.pop(obj.session_uid, None)


def is_measured(obj: Object) -> bool:
    return obj.session_uid in _shapes or obj.session_uid in _problems


def shape_of(obj: Object) -> Shape | None:
    return _shapes.get(obj.session_uid)


def problem_with(obj: Object) -> str:
    if obj.parent and effect(obj).part.left_solver:
        return f'"{obj.name}" rides on "{obj.parent.name}". Clear its parent for it to float alone'
    if not animation.is_simulated(obj):
        return f'"{obj.name}" is no longer an active rigid body'
    return _problems.get(obj.session_uid, "")


def upward_axes(bodies: list[Object]) -> dict[Object, int]:
    """Which of +X, +Y, +Z, −X, −Y and −Z points up now. Bodies that share a mesh take a vote."""
    votes: dict[ID | None, Array] = {}
    for obj in bodies:
        up = np.array(obj.matrix_world.decompose()[1].to_matrix()[2], float)
        votes.setdefault(obj.data, np.eye(6)[2] / 2)[np.argmax([*up, *-up])] += 1
    return {obj: int(votes[obj.data].argmax()) for obj in bodies}


def mass_of(obj: Object, shape: Shape) -> float:
    floater = effect(obj).floater
    return float(floater.mass or floater.density * shape.hull.volume)


def centre_of_mass(obj: Object, shape: Shape) -> Array:
    """The centroid or the kept origin, plus the ballast, in the solver's axes."""
    centre, signs = _ballast_axes(obj, shape)
    return centre + np.array(effect(obj).floater.ballast, float) * signs


def ballast_for(obj: Object, shape: Shape, centre_of_mass: Array) -> Array:
    centre, signs = _ballast_axes(obj, shape)
    return (centre_of_mass - centre) * signs


def _ballast_axes(obj: Object, shape: Shape) -> tuple[Array, Array]:
    """The point that ballast is measured from, and the signs that undo an object's mirroring."""
    centre = np.zeros(3) if effect(obj).floater.keep_origin else shape.hull.centroid
    return centre, np.sign(shape.scale * np.array(obj.scale, float))
