"""Reads a jet's water back."""

import bpy

from support import renders
from waterworks.physics.hits import MISS
from waterworks.physics.jet.packets import alive
from waterworks.scene.access import units
from waterworks.scene.jet.effect import JETS


def packets(jet):
    return alive(JETS.pool(bpy.context.scene, jet), units.current_time(bpy.context.scene))


def hits(jet, at_least=1):
    found = packets(jet)[packets(jet)["kind"] != MISS]
    assert len(found) >= at_least
    return found


def water_of(jet):
    return renders.probe().get(jet.waterworks.jet.stream.name, renders.Rendered())
