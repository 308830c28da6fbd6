"""Finds the properties that keys, strips and drivers set, whose values tell only of one frame."""

import re

from bpy.types import ID, AnimData, FCurve, bpy_struct

from ... import compat

_LAST_STEP = re.compile(r'(.*?)\.?(\w+|\["(?:[^"\\]|\\.)*"\])')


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
                found.setdefault((owner.as_pointer(), steps[2]), set()).add(curve.array_index)
    for strip in (s for track in data.nla_tracks for s in track.strips) if data else ():
        found[strip.as_pointer(), "influence"] = {0}
    return found
