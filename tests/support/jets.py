"""Reads a jet's water back."""

import bpy

from support import renders
from waterworks.physics.jet.packets import MISS
from waterworks.scene.jet import playback


def packets(jet):
    return playback.live_packets(bpy.context.scene, jet)


def hits(jet, at_least=1):
    found = packets(jet)[packets(jet)["kind"] != MISS]
    assert len(found) >= at_least
    return found


def water_of(jet):
    return renders.probe().get(jet.waterworks.jet.stream.name, renders.Rendered())
