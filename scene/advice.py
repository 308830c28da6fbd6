"""What is amiss with an effect or a shot, and which operator puts it right."""

from dataclasses import dataclass
from typing import Any

from ..physics.errors import quoted
from ..properties.effects import Kind, effect, is_baked, kind_of
from . import objects, stage
from .buoyancy import hulls, simulation, water
from .jet import nozzles, playback
from .roster import roster
from .snow import snowfall

_ONLY_SCALE = (("location", False), ("rotation", False), ("scale", True))


@dataclass(frozen=True)
class Advice:
    text: str
    operator: str
    label: str
    arguments: tuple[tuple[str, Any], ...] = ()


def on_effect(scene: Any, obj: Any) -> list[Advice]:
    checks = {Kind.JET: _on_jet, Kind.WATER: _on_water, Kind.FLOATER: _on_body, Kind.SNOW: _on_snow}
    check = checks.get(kind_of(obj))
    return check(scene, obj) if check else []


def on_bake(scene: Any) -> list[Advice]:
    """What a bake cannot see, because only renders have it."""
    found = [each for obj in roster(scene)[Kind.WATER] for each in _on_water(scene, obj)]
    if unseen := _unseen_colliders(scene):
        names = quoted(sorted(obj.name for obj in unseen))
        text = f"Jets pass through what renders but is disabled in viewports: {names}"
        found.append(Advice(text, "waterworks.enable_colliders", "Enable in Viewports"))
    return found


def enable_colliders(scene: Any) -> None:
    unseen = _unseen_colliders(scene)
    holders = [c for c in scene.collection.children_recursive if unseen & set(c.all_objects)]
    for block in filter(objects.is_local, (*unseen, *holders)):
        objects.assign(block, "hide_viewport", False)


def _unseen_colliders(scene: Any) -> set[Any]:
    collections = {effect(obj).jet.colliders for obj in roster(scene)[Kind.JET]}
    solids = {obj for each in collections for obj in stage.candidates(scene, each)}
    unseen = solids.intersection(scene.objects) - stage.enabled(scene.collection, "hide_viewport")
    return {obj for obj in unseen if stage.has_surface(obj) and not obj.hide_render}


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
    if not is_baked(scene) and not simulation.has_reached(scene, scene.frame_current):
        text = "The simulation is not up to date here. Play from the start, or bake"
        return [Advice(text, "waterworks.bake", "Bake")]
    return []


def _on_snow(scene: Any, obj: Any) -> list[Advice]:
    snow, found = effect(obj).snow, []
    if scene.camera is None:
        found.append(Advice(snowfall.NO_CAMERA, "object.camera_add", "Add Camera"))
    if snow.image and not snowfall.usable_image(snow):
        text = f'The file of "{snow.image.name}" is missing, so flakes are round'
        found.append(Advice(text, "file.find_missing_files", "Find Missing Files"))
    return found
