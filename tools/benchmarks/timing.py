"""Clocks, memory and tables."""

import os
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

import bpy

from support import scenes as s
from waterworks.scene.access import jobs


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def timed(function, times):
    """`function`, noting in `times` the seconds that each call takes."""

    def call(*arguments):
        start, result = time.perf_counter(), function(*arguments)
        times.append(time.perf_counter() - start)
        return result

    return call


def frame_time(warm=48, counted=48, each=None, average=statistics.median):
    """The median milliseconds of a frame, played from the first. `each` runs after every one."""

    def step(frame):
        s.scene().frame_set(frame)
        if each:
            each()

    times = [seconds(lambda frame=frame: step(frame)) for frame in range(1, warm + counted + 1)]
    return 1000 * average(times[warm:])


def as_in_playback():
    """The background has no playback, during which a jet puts off writing its mesh."""
    return mock.patch.object(jobs, "is_playing", lambda: True)


def resident_megabytes():
    pages = Path("/proc/self/statm")
    return (
        int(pages.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        if pages.exists()
        else 0
    )


def file_megabytes():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "size.blend"
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False, copy=True)
        return path.stat().st_size / 1e6


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def figure(value):
    return f"{float(f'{value:.3g}'):,g}"


def row(*cells):
    texts = [figure(cell) if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def as_shipped(water):
    """The tests' water shows fewer lines and drops in viewports than a user's."""
    water.waterworks.water.property_unset("viewport_share")
    s.update()
    return water
