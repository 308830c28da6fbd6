"""Tells what water and snow can hit from what only has a surface: fog, ghosts and the sky."""

import numpy as np
from bpy.types import Material, Mesh, Node, Object, Scene
from mathutils import Vector

from ...physics.arrays import Array
from ...properties.effects import kind_of, kinds_of
from ...properties.kinds import TRAITS, Kind
from ..access import animation, objects, timing
from ..access.fingerprints import relevance
from ..access.meshes import read_vertices
from ..access.state import Memo

_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
_COMBINERS = {"MIX_SHADER", "ADD_SHADER", "REROUTE"}
_GLOWING = {"EMISSION", "BACKGROUND", "TEX_ENVIRONMENT", "TEX_IMAGE", "TEX_SKY", "RGB"}
# Widths in metres, from which a mesh round the camera is the sky: one that glows or casts no
# shadow, and any that is a dome.
_SMALLEST_BACKDROP, _SMALLEST_DOME = 10, 60
_SOLID = {"BSDF_PRINCIPLED"}

_shader_types: Memo[set[str]] = Memo(until_edited=True)  # by material


def has_surface(obj: Object) -> bool:
    return obj.type in {"MESH", "CURVE", "SURFACE", "FONT", "META"} or obj.is_instancer


def is_solid(obj: Object) -> bool:
    """Whether it is hit, if it is named as a collider."""
    has_faces = has_surface(obj) and not relevance.is_blank(obj)
    return has_faces and _is_of_a_solid_kind(obj) and not (is_fog(obj) or _is_a_template(obj))


def has_solids(obj: Object) -> bool:
    """Whether it is hit by its triangles. Waves are hit by their formula."""
    return _is_of_a_solid_kind(obj) and not objects.is_generated(obj)


def is_fog(obj: Object) -> bool:
    """None of its materials has a surface that shows."""
    return _surfaces(obj) <= {"BSDF_TRANSPARENT"} and kind_of(obj) == Kind.NONE


def is_intangible(source: Object) -> bool:
    """Whether instances of it are passed through."""
    return is_fog(source) or not _is_seen(source)


def is_large(obj: Object) -> bool:
    return obj.type == "MESH" and min(obj.dimensions[:2]) >= _SMALLEST_BACKDROP


def shaders_of(material: Material) -> set[str]:
    if material.session_uid not in _shader_types:
        _shader_types[material.session_uid] = _shaders(material)
    return _shader_types[material.session_uid]


def known_shaders() -> dict[int, set[str]]:
    return dict(_shader_types)


def is_only_scenery(scene: Scene, obj: Object) -> bool:
    """No ray sees it, or it is the sky. Such an object is hit only if it is named as a collider."""
    may_be_sky = is_large(obj) and kind_of(obj) == Kind.NONE
    return not _is_seen(obj) or (may_be_sky and _is_sky(scene, obj))


def shows_its_children(obj: Object) -> bool:
    """As instances, on its vertices or its faces."""
    return obj.instance_type in {"VERTS", "FACES"}


def _is_a_template(obj: Object) -> bool:
    """Renders show it only on its parent's vertices or faces, and not where it stands."""
    return obj.parent is not None and shows_its_children(obj.parent)


def _is_of_a_solid_kind(obj: Object) -> bool:
    return all(TRAITS[kind].is_solid for kind in kinds_of(obj))


def _is_seen(obj: Object) -> bool:
    return obj.visible_camera or any(getattr(obj, f"visible_{ray}") for ray in _RAYS)


def _is_sky(scene: Scene, obj: Object) -> bool:
    if not isinstance(obj.data, Mesh):
        return False
    camera = scene.camera
    pose = camera and (animation.pose_at(camera, timing.start(scene)) or camera.matrix_world)
    place = pose.translation if pose else Vector()
    eye = np.array(obj.matrix_world.inverted_safe() @ place, float)
    corners = np.array([corner[:] for corner in obj.bound_box])
    low, high = corners.min(axis=0), corners.max(axis=0)
    slack = 0.01 * (high - low)
    if not (slack.all() and ((low - slack <= eye) & (eye <= high + slack)).all()):
        return False
    if not obj.visible_shadow or _surfaces(obj) <= _GLOWING | {"BSDF_TRANSPARENT"}:
        is_deep = min(obj.dimensions[:]) > _SMALLEST_BACKDROP / 4
        return is_deep and _encloses(obj.data, low, high, eye, 0.8)
    return min(obj.dimensions[:2]) >= _SMALLEST_DOME and _encloses(obj.data, low, high, eye, 0.1)


def _encloses(mesh: Mesh, low: Array, high: Array, eye: Array, slack: float) -> bool:
    """Whether it is a ball or the top of one, within a share of its radius, with the eye inside."""
    vertices, middle = read_vertices(mesh), (low + high) / 2
    for centre in (middle, np.array([*middle[:2], low[2]])):
        radii = np.linalg.norm((vertices - centre) / (high - centre), axis=1)
        is_round = (abs(radii - 1) < slack).sum() > 0.9 * len(radii)
        if is_round and np.linalg.norm((eye - centre) / (high - centre)) < 0.9:
            return True
    return False


def _surfaces(obj: Object) -> set[str]:
    """The types of the shader nodes that its materials show as a surface."""
    found: set[str] = set()
    for slot in obj.material_slots:
        found |= shaders_of(slot.material) if slot.material else _SOLID
    return found if obj.material_slots else _SOLID


def _shaders(material: Material) -> set[str]:
    tree = material.node_tree
    outputs = [n for n in tree.nodes if n.type == "OUTPUT_MATERIAL"] if tree else []
    if not (tree and outputs):
        return _SOLID
    sources: dict[Node, list[Node]] = {}
    for link in tree.links:
        socket = link.to_socket
        is_surface = socket and socket.type == "SHADER" and socket.identifier != "Volume"
        if is_surface and link.to_node and link.from_node and not link.is_muted:
            sources.setdefault(link.to_node, []).append(link.from_node)
    active = [node for node in outputs if getattr(node, "is_active_output", False)]
    nodes = [source for output in active or outputs for source in sources.get(output, ())]
    for node in nodes:
        nodes += [n for n in sources.get(node, ()) if node.type in _COMBINERS and n not in nodes]
    has_volume = any(output.inputs["Volume"].is_linked for output in outputs)
    found = {node.type for node in nodes} - _COMBINERS
    return found if found or has_volume else _SOLID  # with no shader, it renders black
