"""Everything that Waterworks adds to Blender, and takes away again in reverse."""

from typing import Any

import bpy

from . import compat, handlers
from .operators import buoyancy as buoyancy_operators
from .operators import jet as jet_operators
from .operators import shot as shot_operators
from .operators import snow as snow_operators
from .panels import buoyancy as buoyancy_panels
from .panels import jet as jet_panels
from .panels import menus
from .panels import shot as shot_panels
from .panels import snow as snow_panels
from .properties import buoyancy, changes, effects, jet, snow
from .scene import bake, runtime
from .scene.buoyancy import hydrostatics, rig
from .viewport import resources

CLASSES: tuple[Any, ...] = (
    jet.JetProperties,
    buoyancy.WaterProperties,
    buoyancy.FloaterProperties,
    buoyancy.PartProperties,
    snow.SnowProperties,
    snow.CoverProperties,
    effects.ObjectProperties,
    effects.SceneProperties,
    jet_operators.AddJet,
    jet_operators.Fire,
    jet_operators.AimAt,
    buoyancy_operators.AddWater,
    buoyancy_operators.MakeWater,
    buoyancy_operators.MatchRender,
    buoyancy_operators.MakeFloat,
    buoyancy_operators.FloatAsPlaced,
    buoyancy_operators.MakeOneBody,
    buoyancy_operators.MoveApart,
    buoyancy_operators.Settle,
    buoyancy_operators.BakeToKeyframes,
    snow_operators.AddSnow,
    snow_operators.UseCrystal,
    snow_operators.AddSnowCover,
    snow_operators.UpdateSnowCover,
    shot_operators.ApplyPreset,
    shot_operators.Bake,
    shot_operators.FreeBake,
    shot_operators.EnableColliders,
    shot_operators.ResetNodes,
    shot_operators.Remove,
    menus.AddMenu,
    menus.PresetMenu,
    shot_panels.AddPanel,
    jet_panels.JetPanel,
    buoyancy_panels.WaterPanel,
    buoyancy_panels.FloaterPanel,
    snow_panels.SnowPanel,
    snow_panels.CoverPanel,
    shot_panels.BakePanel,
)
_POINTERS: tuple[tuple[Any, Any], ...] = (
    (bpy.types.Object, effects.ObjectProperties),
    (bpy.types.Scene, effects.SceneProperties),
)
_ADD_MENU: Any = bpy.types.VIEW3D_MT_add
_HOOKS: tuple[tuple[Any, Any], ...] = (
    (changes.listeners, handlers.after_setting),
    (buoyancy.measurers, hydrostatics.read),
    (effects.status_readers, bake.status_now),
)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    for owner, group in _POINTERS:
        owner.waterworks = bpy.props.PointerProperty(type=group)
    for hooks, hook in _HOOKS:
        hooks.append(hook)
    _ADD_MENU.append(menus.draw_add_entry)
    handlers.attach()
    compat.exit_cleanly(unregister)


def unregister() -> None:
    if not CLASSES[0].is_registered:  # the bpy module disables extensions after `exit_cleanly`
        return
    for scene in getattr(bpy.data, "scenes", ()):  # hidden while Blender reloads scripts
        rig.release(scene)
    handlers.detach()
    runtime.forget_all()
    resources.release()
    _ADD_MENU.remove(menus.draw_add_entry)
    for hooks, hook in _HOOKS:
        hooks.remove(hook)
    for owner, _ in _POINTERS:
        del owner.waterworks
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
