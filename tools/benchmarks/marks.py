"""Fountains, wetness, rain and tracks. The peer is Dynamic Paint's wet map from particles."""

import bpy

from benchmarks import jets
from benchmarks.timing import file_megabytes, frame_time, row, table
from support import marks
from support import scenes as s
from waterworks.physics.wetness.beads import CELLS


def fountain_time(count, is_keyed):
    jets.ground()
    (jet,) = jets.add_jets()
    settings = s.assign(jet.waterworks.jet, drop_rate=8000)
    if count > 1:
        bpy.ops.mesh.primitive_circle_add(vertices=count, radius=3, location=(0, 0, 1))
        s.assign(settings, nozzles=bpy.context.object, align=0.7, delay=0.02)
    if is_keyed:
        s.key(settings, "speed", {-99: 3, jets.FRAMES: 7})
    return jets.playback_time([jet])


def dynamic_paint_time(triangles):
    """Without the particles' own time."""
    jets.particle_hose(2)  # a canvas that was also the collider would be a dependency cycle
    side = round((triangles / 2) ** 0.5)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=40)
    ground = bpy.context.object
    emitter, alone = bpy.data.objects["Emitter"], frame_time(30, 5)
    for obj, role in ((ground, "CANVAS"), (emitter, "BRUSH")):
        s.select(obj)
        obj.modifiers.new("Paint", "DYNAMIC_PAINT").ui_type = role
        bpy.ops.dpaint.type_toggle(type=role)
    brush = emitter.modifiers["Paint"].brush_settings
    s.assign(brush, paint_source="PARTICLE_SYSTEM", particle_system=emitter.particle_systems[0])
    s.assign(brush, use_particle_radius=False, solid_radius=0.05)
    s.select(ground)
    bpy.ops.dpaint.output_toggle(output="B")
    return frame_time(30, 5) - alone


def bead_time(side, beads):
    """A pane in rain. Also gives the cells of its beads' grids, which hold up to two each."""
    s.reset()
    pane = s.sheet(side, (0, 0, side), "Pane", rotation_euler=(1.2, 0, 0))
    s.camera((0, -0.3, side))
    marks.rain()
    marks.film_on(pane, beads=beads, drips=0, rain_before=60, detail=side / 50)
    return frame_time(), round(beads * sum((side / cell) ** 2 for cell in CELLS))


def run():
    table("Nozzles of one jet", "1 (ms)", "100 (ms)", "Ratio")
    for name, is_keyed in (("Steady", False), ("With a keyed speed and a delay", True)):
        one, many = (fountain_time(count, is_keyed) for count in (1, 100))
        row(name, one, many, f"{many / one:.1f}×")

    table("One hose", "Dry (ms)", "With wetness (ms)", "Dynamic Paint adds (ms)")
    for triangles, swung in ((320_000, False), (320_000, True), (3_200_000, False)):
        ground = jets.ground(triangles)
        hose = jets.add_jets(1, swung)
        dry = jets.playback_time(hose)
        marks.film_on(ground)
        wet, name = jets.playback_time(hose), f"{triangles:,} triangles" + ", swinging" * swung
        row(name, dry, wet, "" if swung else dynamic_paint_time(triangles))

    table("A bake of 250 frames on 320,000 triangles", "Wetness adds (MB)")
    for swung in (False, True):
        ground, _ = jets.ground(), jets.add_jets(1, swung)
        s.scene().frame_end = 250
        s.ww.bake()
        before = file_megabytes()
        marks.film_on(ground)
        s.ww.bake()
        row("A swinging hose" if swung else "A steady hose", file_megabytes() - before)

    table("A pane in rain", "Cells of beads", "Without beads (ms)", "With them (ms)")
    for side in (0.1, 1, 10):
        (without, _), (beaded, cells) = (bead_time(side, beads) for beads in (0, 1))
        row(f"{side} m wide", f"{cells:,}", without, beaded)

    table("Weather", "Frame (ms)")
    for count in (10_000, 1_000_000):
        s.reset()
        s.sheet(20)
        marks.rain(count=count)
        row(f"Rain, {count:,} drops", frame_time())
    marks.film_on(bpy.data.objects["Ground"])
    row("With the ground wet", frame_time())
    s.reset()
    s.key(s.sphere(0.6), "location", {1: (-3, 0, 0.3), 96: (3, 0, 0.3)})
    s.select(s.sheet(20))
    s.ww.add_snow_cover()
    row("A ball's track in 400 m² of snow", frame_time())
