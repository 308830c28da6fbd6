"""The snow object, and all that its nodes and its material are told."""

import math
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Context, Image, NodesModifier, NodeTree, Object, Scene
from mathutils import Vector

from ... import compat
from ...nodes.building import stamps
from ...nodes.building.stamps import variant_of
from ...nodes.materials import haze_material, image_node, snow_material
from ...nodes.weather.snow import Features, Look, snow_group
from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.timeline import Timeline
from ...physics.weather.weather import snow_timeline
from ...properties.effects import carries, effect, is_baked
from ...properties.kinds import TRAITS, Kind
from ...properties.presets import PRESETS
from ...properties.snow import SnowProperties
from ..access import blocks, objects, timelines, timing, units, users, visibility
from ..access.members import members_of
from ..access.narrow import mesh_of, numbers, scene_of, some
from ..access.state import Change, Part
from ..colliders import listing

SETTINGS = (
    "count", "viewport_share", "intensity", "range", "layers", "size", "size_variation",
    "fall_speed", "wind", "gusts", "flutter", "tumble", "streak", "shelter", "seed",
    "rainfall", "splash", "haze",
)  # fmt: skip
NO_CAMERA = "The scene has no camera, which snow follows in renders. Add one first"
_CAMERA_SAMPLES = ("eye", "gaze", "lens", "has_camera")
_PAN_MARGIN = 1.1  # allows for a camera that turns while its shutter is open
_USUAL_LENS = 0.36  # the tangent of half the view, for 50 mm on a 36 mm sensor
_SHOWN = "waterworks_image"  # a custom property of the material: the image that we last gave it


class _Fall(NamedTuple):
    """What the weather depends on, besides the snow's keyable settings."""

    fps: float
    is_rain: bool
    loop: tuple[int, int] | None  # its first frame and its length
    lens: float | None  # None where a bake has sampled the camera


# By snow, what its roofs were last listed from.
_roofs_listed: Part[dict[int, object]] = Part(lambda _: {}, Change.MEMBERS)
_waters_listed: Part[set[int]] = Part(lambda _: set(), Change.EDIT, Change.MEMBERS)  # by snow


def add_snow(context: Context, name: str = "Snow") -> Object:
    scene = scene_of(context)
    if scene.camera is None:
        raise Refusal(NO_CAMERA)
    group = snow_group(Features(_round_look(scene)))
    obj = objects.new_mesh_effect(name, Kind.SNOW, group, snow_material())
    mesh_of(obj).from_pydata(*_emblem(), [])
    obj.modifiers[0].show_viewport = False
    obj.location = scene.cursor.location
    objects.lock(obj, True, ("rotation", "scale"))
    objects.place(context, obj)
    return obj


def add_rain(context: Context) -> None:
    rain = effect(add_snow(context, "Rain")).snow
    for name, value in PRESETS["RAIN"].settings.items():
        setattr(rain, name, value)
    rain.rainfall, rain.shelter, rain.splash = 10, True, 1


def weather(scene: Scene, obj: Object) -> Timeline:
    snow = effect(obj).snow
    _, opening, end = timing.span(scene)
    loop = (opening, end - opening + 1) if snow.loop else None
    lens = None if _is_camera_baked(obj) else _lens(scene)
    fall = _Fall(units.frame_rate(scene), snow.precipitation == "RAIN", loop, lens)
    return timelines.timeline_of(scene, obj, Kind.SNOW, SETTINGS, partial(_build, fall), fall)


def write(scene: Scene, obj: Object) -> None:
    snow, modifier = effect(obj).snow, _modifier(obj)
    if modifier is None or not objects.is_local(obj):
        return
    blocks.use_variant(modifier, wanted_variant(scene, obj))
    timelines.write(obj)
    _show_image(obj, usable_image(snow))
    material = objects.first_material(obj)
    objects.set_inputs(
        modifier,
        Material=material,
        Flake=snow.flake_object,
        Shelter=snow.roofs,
        Slowing=units.slowing(scene),
    )
    if snow.cull:
        objects.set_inputs(modifier, Corner=_corner(scene))
    if "Waters" in compat.input_names(modifier):
        _list_waters(scene, obj, modifier)
    if "Haze" in compat.input_names(modifier):
        haze = compat.modifier_input(modifier, "Haze") or haze_material()
        objects.set_inputs(modifier, Haze=haze, Haze_Color=snow.haze_color[:])


def wanted_variant(scene: Scene, obj: Object) -> str:
    snow, columns = effect(obj).snow, weather(scene, obj).columns
    splashes, is_hazy = bool(columns["splashes"].any()), bool(columns["haze"].any())
    group, has_water = some(_modifier(obj)).node_group, bool(members_of(scene)[Kind.WATER])
    look: Look
    if snow.flake_object:
        look = "Object"
    elif usable_image(snow):
        look = "Image"
    else:
        look = "Streaks" if columns["streak"].any() else _round_look(scene, group)
    culls = snow.cull and bool(_corner(scene))
    if group and (is_baked(scene) or stamps.is_given_up(group)):  # which keep what they have
        has_water = Features.of(variant_of(group) or "Round").water
    has = snow.shelter, snow.loop, splashes and snow.shelter, is_hazy, culls, has_water
    return Features(look, *has).variant


def list_roofs(scene: Scene, obj: Object) -> None:
    """Lists the colliders for the nodes, which cannot ask for the whole scene."""
    snow = effect(obj).snow
    if not snow.shelter:
        objects.assign(snow, "roofs", None)
        return
    # The setting and the modifier each use it.
    own = snow.roofs if snow.roofs and not users.has_several(snow.roofs, uses=2) else None
    inputs = listing.listing_for(scene, snow.colliders), snow.flake_object, bool(obj.rigid_body)
    if own and _roofs_listed.of(scene).get(obj.session_uid) == inputs:
        return
    # As a rigid body, snow that waited for the other bodies would be a dependency cycle.
    found = [] if obj.rigid_body else listing.candidates(scene, snow.colliders)
    roofs = [roof for roof in found if _can_shelter(roof, obj)]
    objects.assign(snow, "roofs", objects.helper_collection(own, ".Waterworks Shelter", roofs))
    _roofs_listed.of(scene)[obj.session_uid] = inputs


def usable_image(snow: SnowProperties) -> Image | None:
    """The flake image, or None if its file is missing, so that flakes stay round and not pink."""
    return snow.image if snow.image and numbers(snow.image.size)[0] else None


def camera_pose(scene: Scene) -> tuple[Array, Array]:
    """The camera's position, and the unit vector that it looks along."""
    if scene.camera is None:
        return np.zeros(3), np.array([0, 1.0, 0])
    location, rotation, _ = scene.camera.matrix_world.decompose()
    return np.array(location, float), np.array(rotation @ Vector((0, 0, -1)), float)


def camera_sample(scene: Scene) -> timelines.Row:
    eye, gaze = map(tuple, camera_pose(scene))
    return {"eye": eye, "gaze": gaze, "lens": _lens(scene), "has_camera": bool(scene.camera)}


def check_baked_camera(scene: Scene, obj: Object) -> None:
    """Once the camera is not where it was baked, the snow goes back to following it live."""
    frame = timing.frame(scene)
    is_sampled = not timing.is_between(scene) and timing.start(scene) <= frame <= timing.end(scene)
    if is_sampled and _is_camera_baked(obj):
        row = weather(scene, obj).at(frame)
        if not np.allclose([row["eye"], row["gaze"]], camera_pose(scene), atol=1e-3):
            timelines.drop_samples(obj, _CAMERA_SAMPLES)


def _modifier(obj: Object) -> NodesModifier | None:
    return objects.find_modifier(obj, TRAITS[Kind.SNOW].role)


def _list_waters(scene: Scene, obj: Object, modifier: NodesModifier) -> None:
    listed = objects.own_collection(modifier, "Waters")
    if not (listed and obj.session_uid in _waters_listed.of(scene)):
        # As a rigid body, snow that waited for the boats in a water would be a dependency cycle.
        waters = [] if obj.rigid_body else members_of(scene)[Kind.WATER]
        shown = [o for o in waters if visibility.may_render(o) and _can_shelter(o, obj)]
        collection = objects.helper_collection(listed, ".Waterworks Waters", shown)
        objects.set_inputs(modifier, Waters=collection)
        _waters_listed.of(scene).add(obj.session_uid)


def _show_image(obj: Object, image: Image | None) -> None:
    """Puts the flake image in the material. One that the user put there stays until it changes."""
    material = objects.first_material(obj)
    node = image_node(material)
    if not (material and node):
        return
    if material.get(_SHOWN) != image:
        # The slot and the modifier each use it.
        if users.has_several(material, uses=2) or not objects.is_local(material):
            material = obj.material_slots[0].material = material.copy()
        node = some(image_node(material))
        node.image, node.mute, material[_SHOWN] = image, False, image
    if node.image is None and objects.is_local(material):
        objects.assign(node, "mute", True)  # or Cycles logs an error for the missing file


def _round_look(scene: Scene, group: NodeTree | None = None) -> Look:
    """Discs for EEVEE, which draws a point as a diamond. Points for Cycles, and else no change."""
    engine: str = scene.render.engine
    has_discs = group and variant_of(group).startswith("Discs")
    return "Discs" if "EEVEE" in engine or (engine != "CYCLES" and has_discs) else "Round"


def _is_camera_baked(obj: Object) -> bool:
    return timelines.has_samples(obj, "eye")


def _build(fall: _Fall, frames: Array, columns: dict[str, Array]) -> Timeline:
    if fall.lens is None:
        columns["has_camera"][[0, 1, -2, -1]] = 0  # outside the bake
    else:
        columns["eye"] = columns["gaze"] = np.zeros((len(frames), 3))
        columns["has_camera"] = np.zeros(len(frames))
        columns["lens"] = np.full(len(frames), fall.lens)
    return snow_timeline(frames, columns, fall.fps, fall.is_rain, fall.loop)


def _lens(scene: Scene) -> float:
    """The tangent of half the camera's view, or minus half its width if it is orthographic."""
    camera = scene.camera.data if scene.camera else None
    if not isinstance(camera, bpy.types.Camera):
        return _USUAL_LENS
    if camera.type == "ORTHO":
        return -camera.ortho_scale / 2
    return camera.sensor_width / camera.lens / 2 if camera.type == "PERSP" else 2.0


def _corner(scene: Scene) -> float:
    """The picture's diagonal over the side that `_lens` spans, with a margin. 0 for a panorama."""
    render, camera = scene.render, scene.camera.data if scene.camera else None
    if not isinstance(camera, bpy.types.Camera) or camera.type not in {"PERSP", "ORTHO"}:
        return 0
    wide = render.resolution_x * render.pixel_aspect_x
    high = render.resolution_y * render.pixel_aspect_y
    fitted = {"HORIZONTAL": wide, "VERTICAL": high}.get(camera.sensor_fit, max(wide, high))
    is_upright = (camera.sensor_fit, camera.type) == ("VERTICAL", "PERSP")
    sensor = camera.sensor_height / camera.sensor_width if is_upright else 1
    corner = math.hypot(wide, high) / fitted + 2 * math.hypot(camera.shift_x, camera.shift_y)
    return _PAN_MARGIN * sensor * corner


def _can_shelter(roof: Object, snow: Object) -> bool:
    """Whether an object may shelter the snow. One that depends on the snow would make a cycle."""
    holds_it = roof.instance_collection and snow.name in roof.instance_collection.all_objects
    is_snow = holds_it or carries(roof, Kind.COVER) or roof == effect(snow).snow.flake_object
    return not (is_snow or roof.hide_viewport)


def _emblem() -> tuple[list[list[float]], list[list[int]]]:
    """A wire snowflake to click on. Edges do not render."""
    strokes = np.array([[0, 0.4], [0.24, 0.3 + 0.1j], [0.24, 0.3 - 0.1j]])
    ends = (strokes * np.exp(1j * np.pi / 3 * np.arange(6))[:, None, None]).ravel()
    vertices = np.column_stack([ends.imag, 0 * ends.real, ends.real])
    return vertices.tolist(), np.arange(len(ends)).reshape(-1, 2).tolist()
