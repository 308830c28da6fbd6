"""The mesh that a film or a snow cover lies on."""

from typing import cast

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import transform
from ...physics.meshes import surface
from ...properties.effects import kind_of
from ...properties.kinds import Kind, noun_for
from ..access import objects
from ..access.meshes import Geometry
from . import tangibility
from .solids import Collider, Solid, colliders_in


def why_not(scene: Scene, obj: Object, solids: list[Solid], what: str) -> str:
    """Why nothing can lie on it, or nothing. `what` ends the sentence."""
    if not tangibility.has_surface(obj):
        return f'"{obj.name}" is {objects.a_type(obj)}, so {what}'
    if kind_of(obj) not in (Kind.NONE, Kind.FLOATER):
        return f'"{obj.name}" is {noun_for(kind_of(obj))}, so {what}'
    if tangibility.is_fog(obj) or tangibility.is_only_scenery(scene, obj):
        return f'"{obj.name}" is fog, the sky or invisible, so {what}'
    return "" if solids else f'"{obj.name}" has no faces, so {what}'


def is_one_mesh(solids: list[Solid]) -> bool:
    """And not instances, which are followed only as a whole."""
    return len(solids) == 1 and len(solids[0].key) == 1


def vertex_count(solids: list[Solid]) -> int:
    return sum(
        len(each.geometry.vertices)
        if isinstance(each, Collider)
        else int(np.array([len(g.vertices) for g in each.geometries])[each.choices].sum())
        for each in solids
    )


def geometry_of(ground: Object, solids: list[Solid]) -> Geometry:
    """In its own space."""
    if is_one_mesh(solids):
        return cast(Collider, solids[0]).geometry
    inverse = np.array(ground.matrix_world.inverted_safe(), float)
    placed = ((inverse @ each.matrix, each.geometry.tidy) for each in colliders_in(solids))
    vertices, triangles = surface.combine(
        [
            (
                transform(matrix, mesh.vertices),
                mesh.triangles[:, :: int(np.sign(np.linalg.det(matrix)))],
            )
            for matrix, mesh in placed
        ]
    )
    return Geometry(vertices.astype(np.float32), np.ascontiguousarray(triangles, np.intc))


def home_of(scene: Scene, ground: Object) -> bpy.types.Collection:
    homes = set(ground.users_collection).intersection(scene.collection.children_recursive)
    return next(filter(objects.is_local, homes), scene.collection)
