"""Ripples, beside Dynamic Paint's waves on as many cells."""

import math

import bpy

from benchmarks.floating import crates
from benchmarks.timing import as_shipped, frame_time, resident_megabytes, row, table
from support import ripples as r
from support import scenes as s
from waterworks.physics.ripples.patch import MARGIN
from waterworks.scene.cache import runs
from waterworks.scene.ripples.effect import RipplesEffect
from waterworks.scene.shot import table as effects

CELL = 0.125


def hulls(cells):
    """In opposite corners, so that the ripples' window is as large as it may be."""
    corner = (cells / 2 - MARGIN) * CELL - 2
    return [r.hull(y=side * corner, start=side * corner, speed=-side * 0.3) for side in (-1, 1)]


def ours(cells):
    s.reset()
    detail = {"detail": cells, "viewport_detail": cells}
    water = r.water(size=cells * CELL, ripple_cell=CELL, ripple_reach=cells, **detail)
    hulls(cells)
    s.scene().waterworks.show_geometry = True
    took = frame_time(warm=12, counted=24)
    ripples = next(each for each in effects.stepped() if isinstance(each, RipplesEffect))
    (patch,) = runs.run_of(s.scene(), ripples, water, 1).state.solver.patches
    assert (patch.shape == cells).all() and len(s.world_vertices(water)) >= cells**2
    return took


def dynamic_paint(cells):
    s.reset()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cells, y_subdivisions=cells, size=cells * CELL)
    canvas = bpy.context.object
    for obj, kind in [(canvas, "CANVAS"), *((hull, "BRUSH") for hull in hulls(cells))]:
        s.select(obj)
        obj.modifiers.new("Paint", "DYNAMIC_PAINT").ui_type = kind
        bpy.ops.dpaint.type_toggle(type=kind)
    canvas.modifiers[0].canvas_settings.canvas_surfaces[0].surface_type = "WAVE"
    took = frame_time(warm=12, counted=24)
    assert abs(s.world_vertices(canvas)[:, 2]).max() > 0.001  # its waves shrink as it grows
    return took


def run():
    table("Cells", "Frame (ms)", "Dynamic Paint (ms)", "Dynamic Paint takes")
    for cells in (256, 512, 1024):
        own, peer = ours(cells), dynamic_paint(cells)
        row(f"{cells:,}²", own, peer, f"{peer / own:.1f}×")

    table("Bodies on waves", "Ripples off (ms)", "On (ms)", "On, with the water's mesh (ms)")
    for count in (1, 10):
        times = []
        for amount, has_mesh in ((0, False), (1, False), (1, True)):
            crates(count)
            bpy.data.objects["Water"].waterworks.water.ripples = amount
            s.scene().waterworks.show_geometry = has_mesh
            times.append(frame_time(warm=48, counted=24))
        row(count, *times)

    table("With default settings", "Frame (ms)")
    s.reset()
    as_shipped(s.water(detail=512, viewport_detail=512))
    row("Calm water of 512², with nothing on it", frame_time())
    for name in ("Add Water", "a plane", "an Ocean modifier"):
        s.reset()
        if name == "a plane":
            s.select(s.sheet(80))
            s.ww.make_water()
        elif name == "Add Water":
            s.ww.add_water()
            bpy.context.object.waterworks.water.size = 80
        else:
            as_shipped(s.ocean(spatial_size=80))
        r.hull(start=-20)
        row(f"A hull's full wake on {name}", frame_time(warm=240, counted=24))

    s.reset()
    r.water(viewport_share=0.1, ripple_reach=192)
    r.hull()
    held = []
    for _ in range(math.ceil(5000 / 250)):
        s.play(250)
        held.append(resident_megabytes())
    table("A hull in a loop of 250 frames, with a Reach of 192", "MB")
    row("Held for scrubbing", runs.held_bytes(s.scene()) / 1e6)
    row("Growth in memory from frame 500 to 5,000", held[-1] - held[1])
