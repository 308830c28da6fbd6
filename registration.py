"""Everything that Waterworks adds to Blender, and takes away again in reverse."""

import bpy

from . import compat, handlers
from .gpu_shaders import stencil
from .operators import boats, delivery, presets
from .operators import buoyancy as buoyancy_operators
from .operators import flow as flow_operators
from .operators import jet as jet_operators
from .operators import shot as shot_operators
from .operators import snow as snow_operators
from .operators import wetness as wetness_operators
from .panels import buoyancy as buoyancy_panels
from .panels import flow as flow_panels
from .panels import jet as jet_panels
from .panels import listing, menus
from .panels import shot as shot_panels
from .panels import snow as snow_panels
from .panels import wetness as wetness_panels
from .properties import buoyancy, changes, effects, flow, jet, snow, water, wetness
from .scene import rig
from .scene.access import state
from .scene.access.state import Change
from .scene.buoyancy import hydrostatics
from .scene.cache import fields
from .scene.flow import sources
from .scene.shot import bake, table
from .scene.vessels import readout
from .viewport import resources

CLASSES = (
    jet.JetProperties,
    water.WaterProperties,
    buoyancy.FloaterProperties,
    buoyancy.PartProperties,
    snow.SnowProperties,
    snow.CoverProperties,
    wetness.WetnessProperties,
    flow.SpringProperties,
    flow.RiverProperties,
    flow.ReleaseProperties,
    effects.ObjectProperties,
    effects.SceneProperties,
    jet_operators.AddJet,
    jet_operators.AddWaterfall,
    jet_operators.Fire,
    jet_operators.AimAt,
    buoyancy_operators.AddWater,
    buoyancy_operators.AddOcean,
    buoyancy_operators.ReachHorizon,
    buoyancy_operators.MakeWater,
    buoyancy_operators.Fill,
    buoyancy_operators.MatchRender,
    buoyancy_operators.MakeFloat,
    buoyancy_operators.FloatAsPlaced,
    buoyancy_operators.MakeOneBody,
    buoyancy_operators.MoveApart,
    buoyancy_operators.Settle,
    buoyancy_operators.BakeToKeyframes,
    flow_operators.AddSpring,
    flow_operators.AddRiver,
    flow_operators.ReleaseWater,
    flow_operators.ChooseFlowCell,
    flow_operators.SettleFlow,
    boats.FollowPath,
    boats.MakeGuide,
    snow_operators.AddSnow,
    snow_operators.AddRain,
    snow_operators.UseCrystal,
    snow_operators.AddSnowCover,
    snow_operators.UpdateSnowCover,
    wetness_operators.AddWetness,
    shot_operators.ApplyPreset,
    presets.AddPreset,
    presets.AddLiquid,
    shot_operators.Bake,
    shot_operators.FreeBake,
    shot_operators.EnableColliders,
    shot_operators.ResetNodes,
    shot_operators.Remove,
    delivery.Export,
    delivery.Playblast,
    *menus.GROUPS,
    menus.AddMenu,
    menus.PresetPanel,
    menus.LiquidPanel,
    listing.EffectList,
    shot_panels.AddPanel,
    shot_panels.BakePanel,
    listing.EffectsPanel,
    jet_panels.JetPanel,
    buoyancy_panels.WaterPanel,
    flow_panels.SpringPanel,
    flow_panels.RiverPanel,
    flow_panels.ReleasePanel,
    buoyancy_panels.FloaterPanel,
    snow_panels.SnowPanel,
    snow_panels.RainPanel,
    snow_panels.CoverPanel,
    wetness_panels.WetnessPanel,
)
_POINTERS = (
    (bpy.types.Object, effects.ObjectProperties),
    (bpy.types.Scene, effects.SceneProperties),
)
_ENTRIES = (
    (bpy.types.VIEW3D_MT_add, menus.draw_add_entry),
    (bpy.types.VIEW3D_HT_tool_header, shot_panels.draw_in_header),
    (bpy.types.TOPBAR_MT_file_export, menus.draw_export_entry),
)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    for owner, group in _POINTERS:
        owner.waterworks = bpy.props.PointerProperty(type=group)  # type: ignore[union-attr]
    changes.listeners.append(handlers.after_setting)
    buoyancy.measurers.append(hydrostatics.read)
    effects.status_readers.append(bake.status_now)
    effects.carrier_finders.append(table.carrier_of)
    flow.water_finders.append(sources.water_of)
    water.volume_readers.append(readout.volume_now)
    for menu, entry in _ENTRIES:
        menu.append(entry)  # type: ignore[arg-type]
    handlers.attach()
    compat.exit_cleanly(unregister)


def unregister() -> None:
    # The bpy module disables extensions after `exit_cleanly`.
    if not CLASSES[0].is_registered:  # type: ignore[attr-defined]
        return
    for scene in getattr(bpy.data, "scenes", ()):  # hidden while Blender reloads scripts
        rig.rest(scene)
        fields.pack_all()
    handlers.detach()
    state.outdate(None, Change.LOAD)
    resources.release()
    stencil.release()
    for menu, entry in _ENTRIES:
        menu.remove(entry)  # type: ignore[arg-type]
    readers = buoyancy.measurers, effects.status_readers, effects.carrier_finders
    for hooks in (changes.listeners, flow.water_finders, water.volume_readers, *readers):
        hooks.clear()
    for owner, _ in _POINTERS:
        del owner.waterworks  # type: ignore[union-attr]
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
