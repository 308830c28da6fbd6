"""Takes effects off objects, with all that they made."""

from typing import Any

from ..properties.effects import EFFECTS, Kind, effect, is_baked, kind_of
from . import bake, objects, runtime
from .buoyancy import boats, floaters, motors, simulation, solver, water
from .roster import rescan


def with_effects(selected: list[Any]) -> list[Any]:
    """Snow cover also goes with the mesh that it lies on, if that has no effect of its own."""
    found = [obj for obj in selected if kind_of(obj) in EFFECTS]
    bare = [obj for obj in selected if kind_of(obj) == Kind.NONE]
    covers = [child for obj in bare for child in obj.children if kind_of(child) == Kind.COVER]
    return list(dict.fromkeys(found + covers))


def remove(scene: Any, targets: list[Any]) -> None:
    """Objects that Waterworks added are deleted. The user's own meshes stay."""
    for obj in targets:
        objects.require_local(obj)
    bodies = [obj for obj in targets if kind_of(obj) == Kind.FLOATER]
    waters = [obj for obj in targets if kind_of(obj) == Kind.WATER and not water.is_generated(obj)]
    if is_baked(scene) and (bodies or len(targets) == len(rescan(scene).effects)):
        bake.free_bake(scene)

    shown = scene.frame_current
    if motors.parts(scene):  # motors can be deleted only on the solver's first frame
        scene.frame_set(scene.rigidbody_world.point_cache.frame_start)
        motors.repair(scene, [obj for obj in simulation.rigged_bodies(scene) if obj not in bodies])
        motors.sweep(scene)
    floaters.unmake_float(scene, bodies)
    for obj in waters:
        boats.remove(obj)
        water.unmake_water(obj)
    for obj in bodies + waters:
        obj.property_unset("waterworks")

    added = [obj for obj in targets if obj not in bodies + waters]
    streams = [effect(obj).jet.stream for obj in added if kind_of(obj) == Kind.JET]
    for child in (child for obj in added for child in obj.children):
        matrix = child.matrix_world.copy()
        child.parent, child.matrix_world = None, matrix
    runtime.forget({obj.session_uid for obj in targets})
    objects.delete(added + [stream for stream in streams if stream])
    rescan(scene)
    motors.repair(scene, simulation.rigged_bodies(scene))
    motors.sweep(scene)
    solver.drop_world_if_unused(scene)
    objects.purge_unused()
    if scene.frame_current != shown:
        scene.frame_set(shown)
