"""What is amiss with an effect or a shot, and which operator puts it right."""

from bpy.types import Object, Scene

from ...properties.effects import is_baked, shot
from ...properties.kinds import Kind
from .. import rig
from ..access import timing
from ..access.effect import Advice
from ..cache import runs
from ..cache.stepped import SteppedEffect
from . import guests, table


def on_effect(scene: Scene, obj: Object, kind: Kind | None = None) -> list[Advice]:
    """On one of the effects that it carries, or on all."""
    found = []
    for each in (each for each in table.carried_by(obj) if kind in (None, each.kind)):
        found += each.advise(scene, obj)
        if (
            isinstance(each, SteppedEffect)
            and each.is_on(obj)
            and not runs.is_exact(scene, each, obj)
        ):
            text = f"{each.inexact_text}. Play from the start, or bake"
            found.append(Advice(text, "waterworks.bake", "Bake"))
    return found


def on_bake(scene: Scene) -> list[Advice]:
    """What a bake cannot see, because only renders have it."""
    found = [advice for each in table.EFFECTS for advice in each.advise_on_bake(scene)]
    if rig.is_users_bake(scene) and table.rigged_bodies(scene):
        text = "Bodies follow your own bake of the rigid body world, which no setting changes"
        found.append(Advice(text, "ptcache.free_bake_all", "Delete All Bakes"))
    if not is_baked(scene) and timing.stretch(scene) % 1:
        text = "This Time Stretching skips whole frames, so only a bake plays rightly"
        found.append(Advice(text, "waterworks.bake", "Bake"))
    baked, shown = timing.span(scene), timing.shown(scene)
    if shot(scene).use_own_range and (shown.opening < baked.start or shown.end > baked.end):
        text = f"The scene runs past the bake, which has frames {baked.opening} to {baked.end}"
        switch = ("data_path", "scene.waterworks.use_own_range"), ("value", False)
        found.append(Advice(text, "wm.context_set_boolean", "Use the Scene's Range", switch))
    if problem := guests.problem(scene):
        found.append(Advice(problem, "", ""))
    if warning := rig.warning():
        found.append(Advice(warning, "screen.userpref_show", "Update"))
    return found
