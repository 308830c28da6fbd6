"""Snow, beside Blender's particle system with turbulence at the same count."""

from unittest import mock

import bpy

from benchmarks.timing import file_megabytes, frame_time, resident_megabytes, row, table
from support import offscreen, renders
from support import scenes as s
from waterworks import viewport
from waterworks.viewport import resources

COUNTS = (16_000, 160_000, 1_000_000, 10_000_000)


def street(count, **settings):
    s.reset()
    s.sheet()
    s.sheet(4, (0, 5, 3), "Roof")
    s.key(s.camera(), "location", {1: (0, 0, 1.5), 250: (0, 10, 1.5)})
    return s.snow(count=count, **settings)


def particles_time(count):
    s.reset()
    emitter = s.box((10, 10, 10))
    settings = emitter.modifiers.new("Snow", "PARTICLE_SYSTEM").particle_system.settings
    s.assign(
        settings, count=count, frame_end=1, lifetime=250, emit_from="VOLUME", distribution="RAND"
    )
    settings.effector_weights.gravity = 0.02
    bpy.ops.object.effector_add(type="TURBULENCE")
    return frame_time(4, 8)


def playback_time(count):
    """All that the CPU does for a frame, up to the draw calls."""
    street(count, shelter=True)
    camera = s.scene().camera
    with mock.patch.object(resources, "run"):
        return frame_time(
            each=lambda: viewport.draw(s.scene(), *offscreen.matrices(camera, (16, 9)))
        )


def geometry_time(count, engine, cull=False):
    street(count, layers=1, cull=cull)
    s.scene().render.engine = engine
    s.scene().waterworks.show_geometry = True
    return frame_time(1, 2 if count > 1e6 else 9)


def run():
    s.reset()
    offscreen.start()
    street(16_000, shelter=True)
    offscreen.draw()
    before = resident_megabytes()
    s.scene().objects["Snow"].waterworks.snow.count = 1_000_000
    offscreen.draw()
    grown = resident_megabytes() - before

    table("Flakes", "Playback (ms)", "For Cycles (ms)", "For EEVEE (ms)", "Particles (ms)")
    for count in COUNTS:
        built = [geometry_time(count, engine) for engine in ("CYCLES", renders.EEVEE)]
        peer = particles_time(count) if count <= 160_000 else ""
        row(f"{count:,}", playback_time(count), *built, peer)
    culled = (geometry_time(160_000, engine, True) for engine in ("CYCLES", renders.EEVEE))
    row("160,000, Only in View", "", *culled, "")

    s.reset()
    s.camera()
    s.scene().frame_end, bare = 250, file_megabytes()
    s.snow(count=1_000_000)
    s.ww.bake()
    table("1,000,000 flakes", "MB")
    row("Added to the file, baked and not compressed", file_megabytes() - bare)
    row("Memory in the viewport, over that of 16,000", grown)
