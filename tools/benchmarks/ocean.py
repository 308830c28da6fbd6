"""The open sea, beside the Ocean modifier with as many points."""

import statistics
import time

import bpy
import numpy as np

from benchmarks.timing import row, table
from support import renders
from support import scenes as s


def render_time():
    """The median milliseconds from one frame of an animation to the next, with nothing drawn."""
    s.scene().frame_end, s.scene().render.use_persistent_data = 6, True
    ends = []
    bpy.app.handlers.render_post.append(note := lambda *_: ends.append(time.perf_counter()))
    renders.probe(animation=True, reads=False)
    bpy.app.handlers.render_post.remove(note)
    return 1000 * statistics.median(np.diff(ends))


def force_five(**settings):
    s.reset()
    s.camera((0, -15, 3), (85, 0, 0), lens=35)
    s.ww.add_ocean()
    s.ww.apply_preset(preset="BEAUFORT_5")
    s.assign(bpy.context.object.waterworks.water, **settings)
    return bpy.context.object


def modifier(points):
    """With foam, as ours has whitecaps. It has about its resolution⁴ points."""
    s.reset()
    ocean = s.sheet(1).modifiers.new("Ocean", "OCEAN")
    s.assign(ocean, resolution=round(points**0.25), viewport_resolution=1, use_foam=True)
    s.key(s.assign(ocean, foam_layer_name="foam"), "time", {1: 1, 25: 2})
    return (ocean.resolution**2 + 1) ** 2, render_time()


def run():
    table(
        "Render Detail", "Points", "Frame (ms)", "Ocean modifier: points", "Frame (ms)", "It takes"
    )
    for detail in (256, 768):
        sea = force_five(detail=detail, viewport_detail=1)
        points, own = len(renders.probe()[sea.name].points), render_time()
        theirs, peer = modifier(points)
        row(detail, f"{points:,}", own, f"{theirs:,}", peer, f"{peer / theirs * points / own:.1f}×")
