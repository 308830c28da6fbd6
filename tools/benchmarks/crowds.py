"""Large scenes: a jet among many objects and instances, and operators on many bodies."""

import statistics
from contextlib import ExitStack, contextmanager
from functools import partial
from unittest import mock

import bpy

from benchmarks.timing import as_in_playback, figure, row, seconds, table, timed
from support import crowds
from support import scenes as s
from waterworks.scene.shot import lifecycle

UNDER_THE_JET = (0, 0, 0)


@contextmanager
def our_share(times):
    with ExitStack() as stack:
        for name in ("before_frame", "after_frame", "after_edit"):
            stack.enter_context(
                mock.patch.object(lifecycle, name, timed(getattr(lifecycle, name), times))
            )
        yield


def shares(actions):
    """The median milliseconds within our handlers, and in brackets Blender's own outside them."""
    ours, others = [], []
    for action in actions:
        with our_share(times := []):
            whole = seconds(action)
        ours.append(1000 * sum(times))
        others.append(1000 * whole - ours[-1])
    return f"{figure(statistics.median(ours))} ({figure(statistics.median(others))})"


def rocks(count):
    crowds.copies(s.box((1, 1, 1), (100, 0, 0), "Rock"), count)


def jet_among(name, build):
    s.reset()
    ground = s.sheet(40)
    crowds.keyed_prop()
    build()
    s.update()
    added = seconds(s.ww.add_jet)
    s.key(bpy.context.object, "rotation_euler", {1: (0, 0.6, -1), 96: (0, 0.6, 1)})

    def nudge():
        ground.location.z += 1e-4
        s.update()

    with as_in_playback():
        s.play(36)
        frame = shares(partial(s.scene().frame_set, number) for number in range(37, 49))
    s.scene().frame_set(1)
    row(name, frame, shares([nudge] * 5), shares([lambda: (s.empty(), s.update())]), added)


def operators_on(count):
    s.reset()
    s.scene().frame_end = 12
    s.plain_water(size=200, viewport_detail=8)
    s.select(*crowds.copies(s.box((1, 1, 0.4)), count))
    times = [seconds(s.ww.make_float), seconds(s.ww.bake), seconds(s.ww.remove)]
    row(f"{count:,}", *(1000 * each / count for each in times))


def run():
    headings = "A frame (ms)", "Moving an object (ms)", "Adding one (ms)", "Add Jet (s)"
    table("A swinging jet, a keyed prop, and", *headings)
    jet_among("Nothing else", lambda: None)
    for count in (100_000, 1_000_000):
        jet_among(f"{count:,} instances far off", partial(crowds.meadow, count))
    for count in (100_000, 1_000_000):
        jet_among(f"{count:,} instances under it", partial(crowds.meadow, count, UNDER_THE_JET))
    for count in (2_000, 20_000):  # with ten times more, Blender itself takes many minutes
        jet_among(f"{count:,} objects far off", partial(rocks, count))

    table("Bodies", "Make Float (ms a body)", "Bake of 12 frames", "Remove")
    for count in (50, 200, 500):
        operators_on(count)
