"""The bake of the solver's cache, which is ours or was made with Blender's own buttons."""

import bpy
from bpy.types import Scene, ViewLayer

from ...physics.errors import Refusal
from ...properties.effects import shot
from ..access import objects, timing
from ..access.narrow import world_of
from . import motions, solver


def is_users_bake(scene: Scene) -> bool:
    return solver.is_baked(scene) and not _is_ours(scene)


def require_no_users_bake(scene: Scene) -> None:
    """The cache lists bodies by number, so one more or fewer would spoil it."""
    if is_users_bake(scene):
        raise Refusal(
            f'You have baked the rigid body world of "{scene.name}", and this would spoil that '
            "bake. Click Delete Bake in its Cache panel first"
        )


def begin_bake(scene: Scene, last_frame: int | None) -> None:
    """The solver starts afresh, with room in its cache up to `last_frame`."""
    cache, span = world_of(scene).point_cache, timing.span(scene)
    is_run_up = span.start < min(cache.frame_start, timing.shown(scene).start)
    # A start that the user has put later than the shot's holds their bodies back on purpose.
    is_held_back = cache.frame_start > max(span.opening, timing.shown(scene).start)
    if shot(scene).owns_rigid_world:
        cache.frame_start = span.start
    elif is_run_up and not is_held_back:
        shot(scene).former_cache_start, cache.frame_start = cache.frame_start, span.start
    if last_frame is not None:
        cache.frame_end = max(cache.frame_end, last_frame)
    solver.outdate(scene)


def bake_from_cache(scene: Scene, view_layer: ViewLayer) -> None:
    cache = world_of(scene).point_cache
    with objects.in_context(scene=scene, view_layer=view_layer, point_cache=cache):
        bpy.ops.ptcache.bake_from_cache()
    shot(scene).owns_rigid_bake = True


def free_bake(scene: Scene) -> None:
    """The user's own stays."""
    motions.drop(scene)
    if _is_ours(scene) and solver.is_baked(scene):
        unlock_cache(scene)
        solver.outdate(scene)
    shot(scene).owns_rigid_bake = False
    _give_start_back(scene)


def unlock_cache(scene: Scene) -> None:
    """Undoes `bake_from_cache`. The frames stay, so a run that is under way can go on."""
    with objects.in_context(scene=scene, point_cache=world_of(scene).point_cache):
        bpy.ops.ptcache.free_bake()
    shot(scene).owns_rigid_bake = False


def notice_freed_bake(scene: Scene) -> None:
    """Once Blender's own button has freed our bake, the next one is not ours."""
    if _is_ours(scene) and not solver.is_baked(scene):
        shot(scene).owns_rigid_bake = False
        solver.outdate(scene)


def _give_start_back(scene: Scene) -> None:
    if shot(scene).is_property_set("former_cache_start"):
        if scene.rigidbody_world:
            world_of(scene).point_cache.frame_start = shot(scene).former_cache_start
        shot(scene).property_unset("former_cache_start")


def _is_ours(scene: Scene) -> bool:
    return scene.is_property_set("waterworks") and shot(scene).owns_rigid_bake
