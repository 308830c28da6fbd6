"""The snow object, and all that its nodes and its material are told."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object, Scene
from mathutils import Vector

from ...nodes.materials import image_node, snow_material
from ...nodes.snow import Features, snow_group
from ...nodes.stamps import variant_of
from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.snow.weather import snow_timeline
from ...physics.timeline import Timeline
from ...properties.effects import Kind, effect, kind_of
from .. import blocks, objects, stage, timelines, units

ROLE = "Waterworks Snow"
SETTINGS = (
    "count", "viewport_share", "intensity", "range", "layers", "size", "size_variation",
    "fall_speed", "wind", "gusts", "flutter", "tumble", "streak", "shelter", "seed",
)  # fmt: skip
NO_CAMERA = "The scene has no camera, which snow follows in renders. Add one first"
_CAMERA_SAMPLES = ("eye", "gaze", "lens", "has_camera")
_USUAL_LENS = 0.36  # 50 mm
_SHOWN = "waterworks_image"  # a custom property of the material: the image that we last gave it


def add_snow(context: Any) -> Any:
    if context.scene.camera is None:
        raise Refusal(NO_CAMERA)
    group = snow_group(Features(_round_look(context.scene)))
    obj = objects.new_mesh_effect("Snow", Kind.SNOW, group, snow_material())
    obj.data.from_pydata(*_emblem(), [])
    obj.modifiers[0].show_viewport = False
    obj.location = context.scene.cursor.location
    obj.lock_rotation = obj.lock_scale = (True,) * 3
    objects.place(context, obj)
    return obj


def weather(scene: Any, obj: Any) -> Timeline:
    snow = effect(obj).snow
    loop = (scene.frame_start, scene.frame_end - scene.frame_start + 1) if snow.loop else None
    facts = (units.frame_rate(scene), snow.precipitation == "RAIN", loop)
    lens = None if _is_camera_baked(obj) else _lens(scene)
    return timelines.timeline_of(scene, obj, SETTINGS, partial(_build, facts, lens), (facts, lens))


def sync(scene: Any, obj: Any) -> None:
    snow, modifier = effect(obj).snow, objects.find_modifier(obj, ROLE)
    if modifier is None or not objects.is_local(obj):
        return
    blocks.use_variant(modifier, wanted_variant(scene, obj))
    timelines.write(obj)
    _show_image(obj, usable_image(snow))
    material = objects.first_material(obj)
    objects.set_inputs(modifier, Material=material, Flake=snow.flake_object, Shelter=snow.roofs)


def wanted_variant(scene: Scene, obj: Object) -> str:
    snow, group = effect(obj).snow, objects.find_modifier(obj, ROLE).node_group
    streaks = weather(scene, obj).columns["streak"].any()
    round_look = "Streaks" if streaks else _round_look(scene, group)
    look: Any = "Object" if snow.flake_object else "Image" if usable_image(snow) else round_look
    return Features(look, snow.shelter, snow.loop).variant


def repair(scene: Any, obj: Any) -> None:
    """Lists the colliders for the nodes, which cannot ask for the whole scene."""
    snow = effect(obj).snow
    if not objects.is_local(obj):
        return
    if not snow.shelter:
        objects.assign(snow, "roofs", None)
        return
    # As a rigid body, snow that waited for the other bodies would be a dependency cycle.
    roofs = [
        roof
        for roof in (() if obj.rigid_body else stage.candidates(scene, snow.colliders))
        if not roof.hide_viewport and kind_of(roof) != Kind.COVER
        and roof != snow.flake_object and not _instances(roof, obj)
    ]  # fmt: skip
    own = snow.roofs if snow.roofs and snow.roofs.users <= 2 else None  # setting and modifier
    objects.assign(snow, "roofs", objects.helper_collection(own, ".Waterworks Shelter", roofs))


def usable_image(snow: Any) -> Any:
    """None for an image whose file is missing, so that flakes stay round and not pink."""
    return snow.image if snow.image and snow.image.size[0] else None


def camera_sample(scene: Any) -> dict[str, Any]:
    camera = scene.camera
    if camera is None:
        return {"eye": (0, 0, 0), "gaze": (0, 1, 0), "lens": _USUAL_LENS, "has_camera": 0}
    location, rotation, _ = camera.matrix_world.decompose()
    gaze = rotation @ Vector((0, 0, -1))
    return {"eye": location[:], "gaze": gaze[:], "lens": _lens(scene), "has_camera": 1}


def check_baked_camera(scene: Any, obj: Any) -> None:
    """Once the camera is not where it was baked, the snow goes back to following it live."""
    frame = scene.frame_current
    is_sampled = not scene.frame_subframe and scene.frame_start <= frame <= scene.frame_end
    if is_sampled and _is_camera_baked(obj):
        row, now = weather(scene, obj).at(frame), camera_sample(scene)
        if not all(np.allclose(row[name], now[name], atol=1e-3) for name in ("eye", "gaze")):
            timelines.drop_samples(obj, _CAMERA_SAMPLES)


def _show_image(obj: Object, image: Image | None) -> None:
    """An image that the user has put in the node stays there until the setting changes."""
    material = objects.first_material(obj)
    node = image_node(material)
    if node and material.get(_SHOWN) != image:
        if material.users > 2 or not objects.is_local(material):  # the slot and the modifier
            material = obj.material_slots[0].material = material.copy()
        node = image_node(material)
        node.image, node.mute, material[_SHOWN] = image, False, image
    if node and node.image is None and objects.is_local(material):
        objects.assign(node, "mute", True)  # or Cycles logs an error for the missing file


def _round_look(scene: Any, group: Any = None) -> Any:
    """Points are quickest, but EEVEE draws one as a diamond. Other engines keep what there is."""
    engine = scene.render.engine
    has_discs = group and variant_of(group).startswith("Discs")
    return "Discs" if "EEVEE" in engine or (engine != "CYCLES" and has_discs) else "Round"


def _is_camera_baked(obj: Any) -> bool:
    return timelines.has_samples(obj, "eye")


def _build(facts: Any, lens: float | None, frames: Array, columns: dict[str, Array]) -> Timeline:
    if lens is not None:
        zeros = np.zeros((len(frames), 3))
        columns |= {
            "eye": zeros,
            "gaze": zeros,
            "has_camera": zeros[:, 0],
            "lens": zeros[:, 0] + lens,
        }
    else:
        columns["has_camera"][[0, 1, -2, -1]] = 0  # outside the bake
    return snow_timeline(frames, columns, *facts)


def _lens(scene: Any) -> float:
    """As physics/snow/layers.py takes it."""
    camera = scene.camera.data if scene.camera else None
    if not isinstance(camera, bpy.types.Camera):
        return _USUAL_LENS
    if camera.type == "ORTHO":
        return -camera.ortho_scale / 2
    return camera.sensor_width / camera.lens / 2 if camera.type == "PERSP" else 2.0


def _instances(roof: Any, snow: Any) -> bool:
    """Snow that sheltered itself would be a dependency cycle."""
    return bool(roof.instance_collection and snow.name in roof.instance_collection.all_objects)


def _emblem() -> tuple[list[Any], list[Any]]:
    """A wire snowflake to click on. Edges do not render."""
    strokes = np.array([[0, 0.4], [0.24, 0.3 + 0.1j], [0.24, 0.3 - 0.1j]])
    ends = (strokes * np.exp(1j * np.pi / 3 * np.arange(6))[:, None, None]).ravel()
    vertices = np.column_stack([ends.imag, 0 * ends.real, ends.real])
    return vertices.tolist(), np.arange(len(ends)).reshape(-1, 2).tolist()
