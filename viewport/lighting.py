"""A rough guess at how bright a white flake renders, as viewports do not light what we draw."""

from bpy.types import NodeSocketColor, NodeSocketFloat, Scene, SunLight
from mathutils import Color

from ..scene.access.narrow import numbers
from ..scene.access.state import Change, Part

_GLOW = 0.12  # the flakes' own
_FROM_THE_SKY, _FROM_A_SUN = 1.5, 0.15  # for each unit of strength
_PICTURED_SKY = 0.4  # the mean of a sky that is not one colour
_WHITE = 0.62  # what Blender's default view transform nears

_light = Part(lambda scene: _estimate(scene), Change.EDIT)


def light_on(scene: Scene) -> float:
    """From 0 to 1, as it is displayed."""
    return _light.of(scene)


def _estimate(scene: Scene) -> float:
    lamps = (obj.data for obj in scene.objects if obj.type == "LIGHT" and not obj.hide_render)
    sun = sum(lamp.energy * lamp.color.v for lamp in lamps if isinstance(lamp, SunLight))
    light = _GLOW + _FROM_THE_SKY * _sky(scene) + _FROM_A_SUN * sun
    return float(_WHITE * light / (light + 0.55))


def _sky(scene: Scene) -> float:
    world = scene.world
    nodes = world.node_tree.nodes if world and world.node_tree else ()
    for colour, strength in (node.inputs[:2] for node in nodes if node.type == "BACKGROUND"):
        if isinstance(colour, NodeSocketColor) and isinstance(strength, NodeSocketFloat):
            plain = Color(numbers(colour.default_value)[:3]).v
            return (_PICTURED_SKY if colour.is_linked else plain) * strength.default_value
    return world.color.v if world else 0
