"""Keeps the rig in step with the bodies that need it, through edits, removal and loads."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from bpy.types import Object, Scene

from ..access import members
from . import baking, motions, pushers, sharing, solver


def has_helpers(scene: Scene) -> bool:
    return pushers.has_anchor(scene)


def has_work(scene: Scene) -> bool:
    """Whether the rig needs upkeep, as when a script has deleted a floater but not its pushers."""
    return has_helpers(scene) or sharing.is_one_of_several(scene)


def is_safe(scene: Scene) -> bool:
    """Whether pushers can be written to. If not, `repair` must run before the next step."""
    return scene.rigidbody_world is None or pushers.is_safe(scene)


def after_load() -> None:
    sharing.note_load()


def claim_solver(scene: Scene) -> None:
    """Makes this scene's solver the one in use. Call it first, at a frame or after an edit."""
    sharing.claim_solver(scene)
    baking.notice_freed_bake(scene)


def repair(scene: Scene, bodies: list[Object]) -> bool:
    """Gives exactly these bodies their pushers. Returns whether it changed anything."""
    if baking.is_users_bake(scene) and not has_helpers(scene):  # which a new anchor would spoil
        bodies = []
    motions.drop_strays(scene)
    changed = pushers.repair(scene, bodies)
    pushers.guard_users_constraints(scene)
    pushers.drop_strays()
    if bodies:
        solver.cover_frame_range(scene)
    return changed


def tidy(scene: Scene) -> None:
    """Clears away unused helpers. It stands in for `repair` in a scene that has no effect."""
    if members.file_has_effects():
        sharing.claim_solver(scene)
        pushers.guard_users_constraints(scene)
    pushers.drop_strays()
    if not baking.is_users_bake(scene):
        pushers.retire_idle_anchors(scene)
    pushers.sweep(scene)


def let_go(scene: Scene, bodies: list[Object]) -> None:
    """Removes the pushers of bodies that will stop being rigid. Call it on the first frame."""
    if has_helpers(scene):
        leaving = set(bodies)
        pushers.repair(scene, [body for body in pushers.complete(scene) if body not in leaving])
        pushers.sweep(scene)


@contextmanager
def before_removal(scene: Scene, targets: list[Object], has_bodies: bool) -> Iterator[None]:
    """A context in which rigid bodies and pushers can be deleted. It then drops an idle world."""
    with solver.at_start(scene) if has_bodies or has_helpers(scene) else nullcontext():
        if has_helpers(scene) or any(obj.rigid_body for obj in targets):
            sharing.before_deleting_bodies(scene)
        yield
        pushers.sweep(scene)
        solver.drop_world_if_unused(scene)
