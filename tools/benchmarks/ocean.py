"""The open sea, beside the Ocean modifier with as many points."""

import statistics
import time

import bpy
import numpy as np

from benchmarks.timing import frame_time, row, table
from support import boats, renders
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

    table("In a viewport, with default settings", "Points", "Frame (ms)")
    for name, ripples in (("The sea", None), ("And a boat", 0), ("And its full wake", 1)):
        sea = force_five(ripples=ripples or 0)
        if ripples is not None:
            path = boats.line((0, 0), (200, 0))
            s.select(boat := boats.afloat())
            s.ww.follow_path(path=path.name)
            s.scene().camera.parent = boat.waterworks.floater.guide
        took = frame_time(warm=24 + 150 * bool(ripples), counted=24)
        row(name, f"{len(s.world_vertices(sea)):,}", took)
