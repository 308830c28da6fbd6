"""Sorts a selection into bodies: which object leads each, and which are its parts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...physics.arrays import Array, transform
from ...physics.errors import Refusal
from ...physics.meshes import surface
from ...physics.water.query import sample_waters
from ...properties.effects import kind_of
from ...properties.kinds import Kind
from .. import water
from ..access import objects
from ..access.meshes import read_geometry
from ..colliders import tangibility
from . import overlaps, parts
from .overlaps import Placed

_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT"}
_FLAT = 1e-4  # volume over the cube of the size, below which a mesh cannot lead a body


@dataclass(frozen=True)
class Body:
    leader: Object
    members: list[Object]  # the others that move with it

    @property
    def parts(self) -> list[Object]:
        """The members that add to its shape. A Boolean's cutter or a puff of fog only rides."""
        return [o for o in self.members if not o.hide_render and not tangibility.is_fog(o)]


def candidates(scene: Scene, selected: list[Object]) -> list[Object]:
    """The selected objects that can be in a body. An empty selected alone means all under it."""
    present = set(scene.objects)  # the solver's world can list a body that has left the scene
    found = dict.fromkeys(obj for obj in selected if obj in present and _can_be_part(obj))
    if holders := {obj for obj in selected if obj.type in {"EMPTY", "ARMATURE"}}:
        holders -= {above for obj in found for above in objects.ancestors(obj)}
        below = (obj for obj in scene.objects if holders.intersection(objects.ancestors(obj)))
        found |= dict.fromkeys(obj for obj in below if _can_be_part(obj) and obj.visible_get())
    return list(found)


def group(scene: Scene, depsgraph: Depsgraph, chosen: list[Object], how: str) -> list[Body]:
    """Sorts objects into bodies. Curves and text can be parts, but only a mesh can lead.

    `how` is AUTO, ONE, EACH or AS_PLACED. The last is AUTO, but what is clear of the water, and so
    could not float where it stands, also joins what it touches.
    """
    if how != "EACH":  # a body that has parts is taken whole
        chosen = list(dict.fromkeys(each for obj in chosen for each in _whole_body(scene, obj)))
    if how == "EACH" or len(chosen) == 1:
        return [Body(obj, []) for obj in chosen if obj.type == "MESH"]
    placed = {obj: each for obj in chosen if (each := _placed(obj, depsgraph))}
    chosen, solids = list(placed), list(placed.values())
    volumes = [_volume(each) * (obj.type == "MESH") for obj, each in placed.items()]
    labels = np.zeros(len(chosen), int) if how == "ONE" else _body_labels(chosen, solids, volumes)
    if how == "AS_PLACED":
        _join_dry(labels, solids, [_stands_alone(scene, *each) for each in placed.items()])
    groups: dict[int, list[int]] = defaultdict(list)
    for index, label in enumerate(labels.tolist()):
        groups[label].append(index)

    bodies = []
    for indices in groups.values():
        meshes = {chosen[i]: volumes[i] for i in indices if chosen[i].type == "MESH"}
        tops = [obj for obj in meshes if not meshes.keys() & set(objects.ancestors(obj))]
        if tops:
            leader = max(tops, key=meshes.__getitem__)
            above = set(objects.ancestors(leader))
            members = [chosen[i] for i in indices if chosen[i] != leader and chosen[i] not in above]
            bodies.append(Body(leader, members))
    return bodies


def _can_be_part(obj: Object) -> bool:
    return obj.type in _WITH_FACES and kind_of(obj) in (Kind.NONE, Kind.FLOATER)


def _whole_body(scene: Scene, obj: Object) -> list[Object]:
    leader = parts.body_of(obj)
    return [leader, *parts.of(scene, leader)] if leader else [obj]


def _placed(obj: Object, depsgraph: Depsgraph) -> Placed | None:
    """An object's mesh and pose. None for a bare curve, or a mesh that only holds its children."""
    geometry = read_geometry(obj.evaluated_get(depsgraph)).tidy
    matrix = np.array(obj.matrix_world, float)
    if len(geometry.triangles) == 0:
        if obj.type == "MESH" and not obj.children:
            raise Refusal(f'"{obj.name}" cannot float: it has no faces, so it has no volume')
        return None
    if not (np.isfinite(geometry.bounds).all() and np.isfinite(matrix).all()):
        raise Refusal(f'"{obj.name}" cannot float: it has NaN or infinite coordinates')
    if abs(np.linalg.det(matrix)) < 1e-24:
        raise Refusal(f'"{obj.name}" cannot float: it is scaled flat, so it has no volume')
    return Placed(geometry, matrix)


def _volume(placed: Placed) -> float:
    own = surface.enclosed_volume(placed.geometry.vertices, placed.geometry.triangles)
    return own * abs(float(np.linalg.det(placed.matrix)))


def _body_labels(chosen: list[Object], solids: list[Placed], volumes: list[float]) -> Array:
    """A label for each object, shared by those that are parented or cut into each other."""
    number = {obj: index for index, obj in enumerate(chosen)}
    lineage = np.array(list(_ancestor_pairs(number)), int).reshape(-1, 2)
    labels = surface.components(len(chosen), lineage)
    near = list(overlaps.near_pairs(solids))
    for first, second in near:
        if labels[first] != labels[second] and overlaps.cut_into(solids[first], solids[second]):
            labels[labels == labels[first]] = labels[second]

    # A flag or a rope cannot float alone, so it goes with the body in whose bounds it hangs.
    is_solid = np.array(volumes) > _FLAT * np.array([each.size for each in solids]) ** 3
    for _ in range(2):
        for pair in near:
            for loose, holder in (pair, pair[::-1]):
                can_float = [is_solid[labels == labels[each]].any() for each in (loose, holder)]
                if can_float == [False, True]:
                    labels[labels == labels[loose]] = labels[holder]
    return labels


def _stands_alone(scene: Scene, obj: Object, placed: Placed) -> bool:
    """Whether an object floats already, as cargo may, or reaches into a water."""
    vertices = transform(placed.matrix, placed.geometry.vertices)
    lowest = vertices[[vertices[:, 2].argmin()]].T.astype(np.float32)
    height = sample_waters(water.calm_surfaces(scene), lowest).height[0]
    return kind_of(obj) == Kind.FLOATER or bool(height > lowest[2, 0])


def _join_dry(labels: Array, solids: list[Placed], stands_alone: list[bool]) -> None:
    """Merges the `labels` of groups that touch, unless both hold something that stands alone."""
    alone = np.array(stands_alone)
    for first, second in combinations(range(len(solids)), 2):
        one, other = (labels == labels[each] for each in (first, second))
        both_stand = alone[one].any() and alone[other].any()
        is_needed = labels[first] != labels[second] and not both_stand
        if is_needed and overlaps.touch(solids[first], solids[second]):
            labels[one] = labels[second]


def _ancestor_pairs(number: dict[Object, int]) -> Iterator[tuple[int, int]]:
    """Pairs of the numbers of an object and of a mesh that it hangs under."""
    for obj, index in number.items():
        above = (each for each in objects.ancestors(obj) if each.type == "MESH")
        yield from ((index, number[each]) for each in above if each in number)
