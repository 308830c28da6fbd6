"""Bodies feel a water as viewports evaluate it, which may not be how it renders."""

from bpy.types import Modifier, MultiresModifier, Object, OceanModifier, SubsurfModifier

from ..access import objects
from .making import KEEP_OUT

_Subdividing = SubsurfModifier | MultiresModifier


def render_mismatch(obj: Object) -> str:
    """Why the surface that renders is not the one that bodies feel, or nothing."""
    for each in _shaping(obj):
        if each.show_viewport != each.show_render:
            return f'"{each.name}" is on in only one of viewport and render'
        if isinstance(each, OceanModifier) and each.resolution != each.viewport_resolution:
            return f'"{each.name}" has another resolution in renders'
        if isinstance(each, _Subdividing) and each.levels != each.render_levels:
            return f'"{each.name}" has another level in renders'
    return ""


def match_render(waters: list[Object]) -> None:
    waters = list(filter(render_mismatch, waters))
    for obj in waters:
        objects.require_local(obj)
    for modifier in (modifier for obj in waters for modifier in _shaping(obj)):
        modifier.show_viewport = modifier.show_render
        if isinstance(modifier, OceanModifier):
            modifier.viewport_resolution = modifier.resolution
        elif isinstance(modifier, _Subdividing):
            modifier.levels = modifier.render_levels


def _shaping(obj: Object) -> list[Modifier]:
    """Viewports may leave these two off, and neither changes what bodies feel."""
    ours = [objects.find_modifier(obj, role) for role in ("Waterworks Spray", KEEP_OUT)]
    return [each for each in obj.modifiers if each not in ours]
