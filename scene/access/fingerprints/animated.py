"""Finds the properties that keys, strips and drivers set, whose values tell only of one frame."""

import re

from bpy.types import ID, AnimData, FCurve, bpy_struct

from .... import compat

_LAST_STEP = re.compile(r'(.*?)\.?(\w+|\["(?:[^"\\]|\\.)*"\])')
# Blender shows one number under each of these sets of names, so a key on one moves them all.
_SYNONYMS = {
    "SimpleDeformModifier": ("angle factor",),
    "BevelModifier": ("width width_pct",),
    "ParticleSettings": ("normal_factor hair_length", "time_tweak timestep"),
    "FieldSettings": (
        "strength linear_drag guide_minimum", "harmonic_damping quadratic_drag", "flow inflow",
        "size rest_length",
    ),
}  # fmt: skip


def all_curves(data: AnimData) -> list[FCurve]:
    curves = [*compat.fcurves(data), *data.drivers]
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips
        curves += compat.fcurves(strip)
    return [curve for curve in curves if not curve.mute]


def properties_in(block: ID) -> dict[tuple[int, str], set[int]]:
    """The animated indices of each property, by the address of its struct and its name."""
    data = getattr(block, "animation_data", None)
    found: dict[tuple[int, str], set[int]] = {}
    for curve in all_curves(data) if data else ():
        if steps := _LAST_STEP.fullmatch(curve.data_path):
            try:
                owner = block.path_resolve(steps[1]) if steps[1] else block
            except ValueError:  # what it animated has gone
                continue
            if isinstance(owner, bpy_struct):
                for name in _names_for(owner, steps[2]):
                    found.setdefault((owner.as_pointer(), name), set()).add(curve.array_index)
    for strip in (s for track in data.nla_tracks for s in track.strips) if data else ():
        found[strip.as_pointer(), "influence"] = {0}
    return found


def _names_for(owner: bpy_struct, name: str) -> list[str]:
    sets = (names.split() for names in _SYNONYMS.get(type(owner).__name__, ()))
    return next((names for names in sets if name in names), [name])
