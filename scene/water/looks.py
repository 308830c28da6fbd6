"""Hands the material a water's colour, clarity and size, in ways that outlast the add-on.

They are custom properties of the object. Its volume reads only the object's own colour.
"""

import numpy as np
from bpy.types import Object

from ...nodes.building.builder import ROLE
from ...nodes.exports import BLANK
from ...nodes.materials import sheet_material
from ...nodes.water.material import BOTTOMLESS, CLARITY_KEY, COLOR_KEY, ENDLESS, ROLES, SHAPE_KEY
from ...physics.timeline import Timeline
from ...physics.water.optics import object_color
from ...physics.water.sea import WIDTH
from ...properties.effects import effect
from ..access import extents, objects
from ..access.narrow import numbers
from .basins import lining_of
from .queries import is_ocean

_DEEPEST_SEEN = 4.0  # m
_OCEAN_SHEET = 400.0  # m across. Any larger, and View All would lose the scene
_FLOW_WIDTH = 4.0  # m
_FORMER_COLOR = "waterworks_former_color"
_THICK = 0.1  # of its width: a user's mesh that is higher is a body of water, and not a sheet


def write(obj: Object) -> None:
    water = effect(obj).water
    objects.set_custom(
        obj, {COLOR_KEY: list(water.color[:]), CLARITY_KEY: water.clarity, SHAPE_KEY: _shape(obj)}
    )
    if not any(slot.material and slot.material.get(ROLE) in ROLES for slot in obj.material_slots):
        _restore_color(obj)
    elif not np.allclose(_rgb(obj), tint := object_color(water.color[:], water.clarity)):
        obj[_FORMER_COLOR] = list(obj.get(_FORMER_COLOR, _rgb(obj)))
        _set_rgb(obj, tint)


def seen_depth(obj: Object) -> float:
    """m under its waves, down to which viewports let things fade."""
    water = effect(obj).water
    width = WIDTH if is_ocean(obj) else water.size * obj.matrix_world.median_scale
    return min(water.clarity / 2, _DEEPEST_SEEN, width / 10, water.depth or np.inf)


def fit_sheet(obj: Object, timeline: Timeline) -> None:
    """Sizes the unseen sheet that users click on. It hides what shaders draw behind it, so it
    lies under all that.
    """
    if blank := objects.find_modifier(obj, BLANK):
        columns, size = timeline.columns, _OCEAN_SHEET if is_ocean(obj) else effect(obj).water.size
        amplitudes = (columns[name][:, 2] for name in columns if name.startswith("orbit"))
        if effect(obj).water.flows:  # no one sheet could lie under it, so this one cannot be seen
            size = 1e-3
        swell = 1.25 * columns["sea"][:, 0] if timeline.lists else sum(amplitudes)
        sunk = float(np.max(swell)) + 1.05 * seen_depth(obj)
        objects.set_inputs(blank, Size=size, Sunk=sunk, Look=sheet_material())
        objects.set_inputs(blank, Own=objects.first_material(obj))


def clear(obj: Object) -> None:
    for key in (COLOR_KEY, CLARITY_KEY, SHAPE_KEY):
        obj.pop(key, None)
    _restore_color(obj)


def _restore_color(obj: Object) -> None:
    if former := obj.get(_FORMER_COLOR):
        _set_rgb(obj, list(former))
        del obj[_FORMER_COLOR]


def _rgb(obj: Object) -> list[float]:
    return list(numbers(obj.color)[:3])


def _set_rgb(obj: Object, rgb: list[float]) -> None:
    objects.assign(obj, "color", (*rgb, numbers(obj.color)[3]))


def _shape(obj: Object) -> list[float]:
    """A sheet seems no deeper than it is wide, so that a puddle is not as dark as a lake."""
    water = effect(obj).water
    if objects.is_generated(obj):
        if water.flows:  # its nodes give the depth
            return [1.0, _FLOW_WIDTH, 0.0]
        if water.is_ocean and not water.basin:
            return [float(BOTTOMLESS), float(ENDLESS), 0.0]
        width = water.size * max(map(abs, obj.matrix_world.to_scale()[:2]))
        depth, is_closed = 0.0, lining_of(obj) is not None  # its nodes give any real depth
    else:
        *plan, height = _extent(obj)
        width, is_closed = max(plan), height > _THICK * min(plan)
        depth = water.depth or height * is_closed
    sizes = np.minimum([depth or width, width], BOTTOMLESS)
    # Roughly, or each of a mesh's waves would change them.
    return [*(float(f"{each:.2g}") for each in sizes), float(is_closed)]


def _extent(obj: Object) -> list[float]:
    return np.nan_to_num(np.ptp(extents.present_bounds(obj), axis=0)).tolist()
