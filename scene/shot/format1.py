"""What is needed to judge a file of format 1, which holds no stamps. None of it may change.

A bake of that format is vouched for by one digest, of the properties that are listed here.
"""

import hashlib
import zlib
from collections.abc import Iterable
from functools import partial
from typing import cast

import bpy
from bpy.types import ID, Modifier, NodesModifier, Object, PropertyGroup, Scene, bpy_struct

from ... import compat
from ...properties.effects import effect, kind_of, settings_of, shot
from ...properties.kinds import EFFECTS, Kind
from ..access import animation, objects, units
from ..access.members import members_of
from ..access.meshes import read_vertices
from ..access.narrow import mesh_of, numbers, some

# Those of nodes/fingerprint.py, for every node group, material and image that it could build.
FINGERPRINTS = {
    10272910, 24454324, 54552475, 56235050, 94327818, 123775934, 164322589, 203894798, 292473329,
    315812487, 322211174, 330745356, 496652794, 571862443, 667067204, 672185761, 756278272,
    903228718, 920422223, 957988244, 992159353, 1017448799, 1048714251, 1073652357, 1144596205,
    1153495416, 1158917320, 1255748752, 1281752516, 1317731682, 1364082172, 1462135461, 1506827775,
    1570562531, 1611803374, 1804524744, 1838015325, 1857213132, 1902996139, 1926952199, 1957149974,
    1980657419, 2008605490, 2078486935, 2123224103, 2131277975,
}  # fmt: skip

_POSE = ("location", "rotation_euler", "rotation_quaternion", "scale")
_RIGID_BODY = (
    "type", "enabled", "kinematic", "mass", "collision_shape", "friction", "restitution",
    "linear_damping", "angular_damping",
)  # fmt: skip
_JOINT = ("type", "enabled", "use_breaking", "breaking_threshold", "disable_collisions")
_JOINT_FAMILIES = ("use_limit_", "limit_", "use_spring_", "spring_", "use_motor_", "motor_")
_FORCE_FIELD = ("type", "strength", "flow", "noise", "falloff_power")
_CONSTRAINT = ("type", "mute", "influence")
_MODIFIERS = {
    "OCEAN": (
        "time", "viewport_resolution", "spatial_size", "size", "wave_scale", "choppiness",
        "wind_velocity", "random_seed",
    ),
    "SUBSURF": ("levels",),
    "SOLIDIFY": ("thickness",),
    "ARRAY": ("count", "relative_offset_displace"),
    "BEVEL": ("width",),
    "DISPLACE": ("strength", "mid_level"),
    "MIRROR": ("use_axis",),
    "SIMPLE_DEFORM": ("deform_method", "angle"),
    "WAVE": ("height", "width", "speed", "narrowness"),
}  # fmt: skip
_NUMBER_SOCKETS = ("NodeSocketFloat", "NodeSocketInt", "NodeSocketVector")
# Settings that a bake does not freeze.
_STAYS_LIVE = ("show_", "viewport_", "use_flight", "use_splash")
_NO_BEARING = {"LIGHT", "LIGHT_PROBE", "SPEAKER"}


def is_bake_current(scene: Scene) -> bool:
    world, settings = scene.rigidbody_world, shot(scene)
    if settings.owns_rigid_bake and not (
        world and world.point_cache and world.point_cache.is_baked
    ):
        return False
    return any(
        settings.bake_digest == _of_scene(scene, each) for each in compat.GREASE_PENCIL_TYPES
    )


def _of_scene(scene: Scene, grease_pencil: str) -> str:
    ignored = _NO_BEARING | (set() if members_of(scene)[Kind.SNOW] else {"CAMERA"})
    members = [o for o in scene.objects if o.type not in ignored and kind_of(o) != Kind.STREAM]
    world = scene.rigidbody_world
    facts = (
        sorted(_of_object(obj, grease_pencil) for obj in members),
        (scene.frame_start, scene.frame_end, units.frame_rate(scene), units.gravity(scene)),
        world and (world.time_scale, world.substeps_per_frame),
        [m.frame for m in scene.timeline_markers if m.camera and "CAMERA" not in ignored],
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _of_object(obj: Object, grease_pencil: str) -> str:
    shown_as = grease_pencil if obj.type in compat.GREASE_PENCIL_TYPES else obj.type
    animated, kind = animation.animated_paths(obj), kind_of(obj)
    values = partial(_values, animated)
    facts: list[object] = [
        shown_as,
        values(obj, (*_POSE, "hide_render")),
        obj.parent is None,
        _keys(obj),
    ]
    for poser in (obj, *(obj.pose.bones if obj.pose else ())):
        facts.append(values(poser, _POSE))
        facts += [(values(c, _CONSTRAINT), _place_of(c, "target")) for c in poser.constraints]
    if obj.rigid_body:
        facts.append(values(obj.rigid_body, _RIGID_BODY))
    if joint := obj.rigid_body_constraint:
        tuned = [name for name in dir(joint) if name.startswith(_JOINT_FAMILIES)]
        ends = [_place_of(joint, end) for end in ("object1", "object2")]
        facts.append((values(joint, (*_JOINT, *tuned)), ends))
    if obj.field and obj.field.type != "NONE":
        facts.append(values(obj.field, _FORCE_FIELD))
    is_ours = kind in (Kind.SNOW, Kind.COVER) or (
        kind == Kind.WATER and not effect(obj).water.is_mesh
    )
    if obj.type == "MESH" and not is_ours:
        facts.append(zlib.crc32(read_vertices(mesh_of(obj)).tobytes()))
        for modifier in (each for each in obj.modifiers if each.show_viewport):
            facts.append((modifier.type, values(modifier, _MODIFIERS.get(modifier.type, ()))))
            facts += _node_inputs(modifier, animated)
        if shapes := mesh_of(obj).shape_keys:
            keyed = animation.animated_paths(shapes)
            facts += [_keys(shapes), *(_values(keyed, k, ["value"]) for k in shapes.key_blocks)]
    if kind in EFFECTS:
        group = settings_of(obj, kind)
        facts += [(name, values(group, [name])) for name in _changed_settings(group, animated)]
        colliders = getattr(group, "colliders", None)
        facts.append(colliders and len(colliders.all_objects))
    return repr(facts)


def _values(animated: set[str], group: bpy_struct, names: Iterable[str]) -> object:
    prefix = "" if group == group.id_data else group.path_from_id() + "."
    return animation.unanimated_values(group, prefix, names, animated)


def _keys(owner: ID) -> object:
    data = animation.data_of(owner)
    drivers = data.drivers if data else ()
    expressions = sorted(some(each.driver).expression for each in drivers if not each.mute)
    return animation.curves_digest(animation.curves_under(owner, "")), expressions


def _place_of(holder: bpy_struct, name: str) -> object:
    """Tells one target from another without its name."""
    target = getattr(holder, name, None)
    return target and _values(animation.animated_paths(target), target, ["location"])


def _node_inputs(modifier: Modifier, animated: set[str]) -> list[object]:
    if not isinstance(modifier, NodesModifier):
        return []
    group = modifier.node_group
    # The path to an input differs between versions, so a modifier with any keys is left out.
    is_keyed = any(path.startswith(modifier.path_from_id()) for path in animated)
    if group is None or objects.is_ours(group) or is_keyed:
        return []
    items = some(group.interface).items_tree
    sockets = (each for each in items if isinstance(each, bpy.types.NodeTreeInterfaceSocket))
    return [
        animation.plain(compat.modifier_input(modifier, socket.name))
        for socket in sockets
        if socket.in_out == "INPUT" and socket.socket_type.startswith(_NUMBER_SOCKETS)
    ]


def _changed_settings(group: PropertyGroup, animated: set[str]) -> list[str]:
    """Leaving out defaults keeps the digest the same when a release adds a setting."""
    names, prefix = [], group.path_from_id() + "."
    for definition in cast(Iterable[bpy.types.FloatProperty], group.bl_rna.properties):
        name = definition.identifier
        is_setting = definition.is_runtime and not (definition.is_hidden or definition.is_readonly)
        if (
            is_setting
            and definition.type not in {"POINTER", "STRING"}
            and not name.startswith(_STAYS_LIVE)
        ):
            is_array = getattr(definition, "is_array", False)
            default = tuple(numbers(definition.default_array)) if is_array else definition.default
            if prefix + name in animated or animation.plain(getattr(group, name)) != default:
                names.append(name)
    return sorted(names)
