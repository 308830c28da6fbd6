"""Surf: what it adds to a frame of the sea, an edit of its ground, and its bake."""

import numpy as np

from benchmarks.flow import baked_megabytes
from benchmarks.ocean import render_time
from benchmarks.timing import as_in_playback, frame_time, row, seconds, table
from support import beaches, flows
from support import scenes as s


def shore(length, spacing):
    """A beach of 1:20 with bays, from 200 m out. Gives the sand and the ocean."""
    s.reset()
    s.scene().frame_end = 250
    s.camera((0, 12, 3), (80, 0, 200), lens=35)
    sand = length and flows.terrain(
        lambda x, y: (y + 10 * np.sin(x / 40)) / 20, (-length / 2, length / 2), (-200, 40), spacing
    )
    return sand, beaches.ocean(wind_speed=7)


def played():
    with as_in_playback():
        return frame_time(warm=12, counted=24)


def run():
    table(
        "Coast", "Triangles", "A frame (ms)", "With a dinghy (ms)",
        "As real geometry (ms)", "For a render (ms)", "An edit (s)", "Its bake (MB)",
    )  # fmt: skip
    for name, length, spacing in (("No land", 0, 0), ("100 m of beach", 100, 1), ("2 km", 2000, 2)):
        sand, _ = shore(length, spacing)
        live, edit = played(), ""
        s.scene().waterworks.show_geometry = True
        real = played()
        s.scene().waterworks.show_geometry = False
        if sand:
            sand.location.z = 0.1
            edit = seconds(s.update)
        size = baked_megabytes()
        s.ww.free_bake()
        rendered = render_time()
        s.scene().frame_end = 250
        s.floating(s.box((2.6, 1.2, 0.5), (0, -14, 0.1)))
        triangles = f"{2 * len(sand.data.polygons):,}" if sand else ""
        row(name, triangles, live, played(), real, rendered, edit, size)
