"""What is amiss with an effect or a shot, and which operator puts it right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene

from ..physics.errors import quoted
from ..properties.effects import Kind, effect, is_baked, kind_of
from . import animation, blocks, objects, stage, visibility
from .buoyancy import guard, hulls, parts, placing, simulation, solver, water
from .jet import nozzles, playback
from .roster import roster
from .snow import cover, snowfall

_ONLY_SCALE = (("location", False), ("rotation", False), ("scale", True))


@dataclass(frozen=True)
class Advice:
    text: str
    operator: str
    label: str
    arguments: tuple[tuple[str, Any], ...] = ()
    other_operator: str = ""  # a second cure, under its own label


def on_effect(scene: Any, obj: Any) -> list[Advice]:
    checks = {
        Kind.JET: _on_jet, Kind.WATER: _on_water, Kind.FLOATER: _on_body, Kind.SNOW: _on_snow,
        Kind.COVER: _on_cover,
    }  # fmt: skip
    check = checks.get(kind_of(obj))
    found = check(scene, obj) if check else []
    if obj.rigid_body and kind_of(obj) in (Kind.WATER, Kind.SNOW):
        text = f'"{obj.name}" is a rigid body, so bodies hit it and nothing keeps it out'
        found.append(Advice(text, "rigidbody.object_remove", "Remove Rigid Body"))
    return found


def on_start(scene: Scene, obj: Object) -> list[Advice]:
    """What will go wrong with a body as soon as it plays."""
    if hanging := parts.in_cycles(scene, [obj]):
        names = quoted(each.name for each in hanging)
        text = f'Blender cannot move "{obj.name}" while rigid bodies hang under it: {names}'
        return [Advice(text, "waterworks.make_one_body", "Make One Body")]
    outlook, found = placing.outlook(scene, obj), []
    if outlook.starts_inside:
        names = quoted(each.name for each in outlook.starts_inside)
        text = f'"{obj.name}" starts inside {names}, and will be thrown out'
        can_join = any(map(animation.is_simulated, outlook.starts_inside))
        other = "waterworks.make_one_body" if can_join else ""
        found.append(Advice(text, "waterworks.move_apart", "Move Apart", other_operator=other))
    if outlook.will_capsize:
        text = f'"{obj.name}" will capsize, as it is not stable this way up'
        found.append(Advice(text, "waterworks.float_as_placed", "Float As Placed"))
    return found


def on_bake(scene: Any) -> list[Advice]:
    """What a bake cannot see, because only renders have it."""
    found = [each for obj in roster(scene)[Kind.WATER] for each in _on_water(scene, obj)]
    if unseen := _unseen_colliders(scene):
        names = quoted(sorted(obj.name for obj in unseen))
        text = f"Jets pass through what renders but is disabled in viewports: {names}"
        found.append(Advice(text, "waterworks.enable_colliders", "Enable in Viewports"))
    if solver.is_users_bake(scene) and simulation.rigged_bodies(scene):
        text = "Bodies follow your own bake of the rigid body world, which no setting changes"
        found.append(Advice(text, "ptcache.free_bake_all", "Delete All Bakes"))
    if guard.has_failed():
        found.append(Advice(guard.UNGUARDED, "screen.userpref_show", "Update"))
    return found


def enable_colliders(scene: Any) -> None:
    unseen = _unseen_colliders(scene)
    holders = [c for c in scene.collection.children_recursive if unseen & set(c.all_objects)]
    for block in filter(objects.is_local, (*unseen, *holders)):
        objects.assign(block, "hide_viewport", False)


def _unseen_colliders(scene: Any) -> set[Any]:
    collections = {effect(obj).jet.colliders for obj in roster(scene)[Kind.JET]}
    view_layer = objects.view_layer_of(scene)
    unseen = set(view_layer.objects) - visibility.evaluated(view_layer) if collections else set()
    solids = {obj for each in collections if unseen for obj in stage.candidates(scene, each)}
    return {obj for obj in unseen & solids if not obj.hide_render}


def _on_jet(scene: Any, obj: Any) -> list[Advice]:
    if nozzles.is_collapsed(obj.matrix_world):
        return [
            Advice("The nozzle has no scale, so it is shut", "object.scale_clear", "Reset Scale")
        ]
    if not playback.is_exact(obj):
        text = "Things move, so this frame's water is a guess. Play from the start, or bake"
        return [Advice(text, "waterworks.bake", "Bake")]
    if not effect(obj).jet.speed and not obj.animation_data:
        return [Advice("At a speed of 0 no water comes out", "waterworks.apply_preset", "Reset")]
    return []


def _on_water(scene: Any, obj: Any) -> list[Advice]:
    cause = water.render_mismatch(obj)
    text = f'Bodies do not feel "{obj.name}" as it renders: {cause}'
    return [Advice(text, "waterworks.match_render", "Match Render")] if cause else []


def _on_body(scene: Any, obj: Any) -> list[Advice]:
    if problem := hulls.problem_with(obj):
        return [Advice(problem, "waterworks.remove", "Remove")]
    if obj.matrix_world.is_negative:
        text = "It is mirrored, which Blender's solver undoes. Move the mirror into the mesh"
        return [Advice(text, "object.transform_apply", "Apply Scale", _ONLY_SCALE)]
    if not roster(scene)[Kind.WATER]:
        return [Advice("There is no water, so it falls", "waterworks.add_water", "Add Water")]
    if is_baked(scene):
        return []
    found = on_start(scene, obj)
    if not simulation.has_reached(scene, scene.frame_current):
        text = "The simulation is not up to date here. Play from the start, or bake"
        found.append(Advice(text, "waterworks.bake", "Bake"))
    return found


def _on_cover(scene: Scene, obj: Object) -> list[Advice]:
    return _on_nodes(scene, obj, cover.ROLE, cover.wanted_variant)


def _on_nodes(
    scene: Scene, obj: Object, role: str, wanted: Callable[[Scene, Object], str]
) -> list[Advice]:
    modifier = objects.find_modifier(obj, role)
    if modifier and blocks.has_edited_nodes(modifier, wanted(scene, obj)):
        text = "You have edited its nodes, which were built for other settings than these"
        return [Advice(text, "waterworks.reset_nodes", "Reset Nodes")]
    return []


def _on_snow(scene: Any, obj: Any) -> list[Advice]:
    snow, found = effect(obj).snow, _on_nodes(scene, obj, snowfall.ROLE, snowfall.wanted_variant)
    if scene.camera is None:
        found.append(Advice(snowfall.NO_CAMERA, "object.camera_add", "Add Camera"))
    if snow.image and not snowfall.usable_image(snow):
        text = f'The file of "{snow.image.name}" is missing, so flakes are round'
        found.append(Advice(text, "file.find_missing_files", "Find Missing Files"))
    return found
