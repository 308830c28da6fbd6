"""A fingerprint of what a bake is made from, which tells when the bake is stale.

It is the same at every frame, after renaming, and in every version of Blender.
"""

import hashlib
import zlib
from typing import Any

from ..properties.effects import EFFECTS, Kind, kind_of, settings_of
from . import animation, units
from .meshes import read_vertices
from .roster import roster
from .runtime import Cache

_TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "scale", "hide_render")
_RIGID_BODY = (
    "type", "enabled", "kinematic", "mass", "collision_shape", "friction", "restitution",
    "linear_damping", "angular_damping",
)  # fmt: skip
_MODIFIERS = {
    "OCEAN": (
        "time", "viewport_resolution", "spatial_size", "size", "wave_scale", "choppiness",
        "wind_velocity", "random_seed",
    ),
    "SUBSURF": ("levels",),
    "SOLIDIFY": ("thickness",),
}  # fmt: skip
# Settings that a bake does not freeze.
_STAYS_LIVE = ("show_", "viewport_", "use_flight", "use_splash")
_NO_BEARING = {"LIGHT", "LIGHT_PROBE", "SPEAKER"}

_digests: Cache[str] = Cache()


def reconsider(scene: Any) -> None:
    _digests.pop(scene.session_uid, None)


def of_scene(scene: Any) -> str:
    if scene.session_uid not in _digests:
        ignored = _NO_BEARING | (set() if roster(scene)[Kind.SNOW] else {"CAMERA"})
        objects = [o for o in scene.objects if o.type not in ignored and kind_of(o) != Kind.STREAM]
        world = scene.rigidbody_world
        facts = (
            sorted(of_object(obj) for obj in objects),
            (scene.frame_start, scene.frame_end, units.frame_rate(scene), units.gravity(scene)),
            world and (world.time_scale, world.substeps_per_frame),
            [m.frame for m in scene.timeline_markers if m.camera and "CAMERA" not in ignored],
        )
        _digests[scene.session_uid] = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    return _digests[scene.session_uid]


def of_object(obj: Any) -> str:
    animated, kind = animation.animated_paths(obj), kind_of(obj)

    def values(group: Any, names: Any) -> Any:
        prefix = "" if group == obj else group.path_from_id() + "."
        return animation.unanimated_values(group, prefix, names, animated)

    facts = [obj.type, values(obj, _TRANSFORM), obj.parent is None, len(obj.constraints)]
    facts.append(animation.curves_digest(animation.curves_under(obj, "")))
    if obj.rigid_body:
        facts.append(values(obj.rigid_body, _RIGID_BODY))
    is_ours = kind in (Kind.SNOW, Kind.COVER) or (
        kind == Kind.WATER and not settings_of(obj).is_mesh
    )
    if obj.type == "MESH" and not is_ours:
        facts.append(zlib.crc32(read_vertices(obj.data).tobytes()))
        shown = (modifier for modifier in obj.modifiers if modifier.show_viewport)
        facts += [(m.type, values(m, _MODIFIERS.get(m.type, ()))) for m in shown]
    if kind in EFFECTS:
        group = settings_of(obj)
        facts += [(name, values(group, [name])) for name in _changed_settings(group, animated)]
        colliders = getattr(group, "colliders", None)
        facts.append(colliders and len(colliders.all_objects))
    return repr(facts)


def _changed_settings(group: Any, animated: set[str]) -> list[str]:
    """Leaving out defaults keeps the digest the same when a release adds a setting."""
    names, prefix = [], group.path_from_id() + "."
    for definition in group.bl_rna.properties:
        name = definition.identifier
        is_setting = definition.is_runtime and not (definition.is_hidden or definition.is_readonly)
        if (
            is_setting
            and definition.type not in {"POINTER", "STRING"}
            and not name.startswith(_STAYS_LIVE)
        ):
            is_array = getattr(definition, "is_array", False)
            default = tuple(definition.default_array) if is_array else definition.default
            if prefix + name in animated or animation.plain(getattr(group, name)) != default:
                names.append(name)
    return sorted(names)
