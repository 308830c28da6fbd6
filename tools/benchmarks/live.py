"""Live frames with default settings: each example's, and a few beside an earlier commit.

Each is timed in a process of its own, which runs this file with the name of what to time.
"""

import contextlib
import io
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from unittest import mock

import bpy

import waterworks
from support import renders
from support import scenes as s

from .timing import as_in_playback, frame_time, row, seconds, table

EARLIER = "709e598"  # of format 6, whose foam does not flow and whose spray meets no solid
EXAMPLES = sorted({p.stem for p in (s.ROOT / "examples").glob("*.py")} - {"staging"})
GOAL = 24  # frames a second


def send_a_boat(metres):
    from support import boats

    s.camera((0, -15, 3), (85, 0, 0), lens=35)
    s.ww.add_ocean()
    s.ww.apply_preset(preset="BEAUFORT_5")
    path = boats.line((0, 0), (metres, 0))
    s.select(boat := boats.afloat())
    s.ww.follow_path(path=path.name)
    s.scene().camera.parent = boat.waterworks.floater.guide


def boat_at_sea():
    send_a_boat(200)
    return frame_time(warm=174, counted=48)


def hundred_bodies():
    s.ww.add_water()
    s.assign(bpy.context.object.waterworks.water, size=80, wave_height=0.3)
    places = [(3 * (number % 10), 3 * (number // 10), 0) for number in range(100)]
    first = s.box((1, 0.8, 0.5))
    bodies = [first, *(s.assign(first.copy(), location=place) for place in places[1:])]
    for body in bodies[1:]:
        s.scene().collection.objects.link(body)
    s.floating(*bodies)
    return frame_time(warm=48, counted=24)


def harbour_in_cycles():
    """At its splash. It is not denoised."""
    unbaked("harbour")
    s.scene().frame_end = 127
    s.ww.bake()
    s.scene().frame_set(127)
    return 1000 * seconds(lambda: renders.picture(size=(480, 270), samples=8, is_clear=False))


def first_ocean():
    return 1000 * seconds(s.ww.add_ocean)


def first_float():
    s.select(s.box((1, 1, 1)))
    return 1000 * seconds(s.ww.make_float)


WORK = {
    "A frame of a force 5 sea, a boat and its wake": boat_at_sea,
    "A frame of 100 bodies on waves, with ripples": hundred_bodies,
    "A Cycles frame of the harbour, at 480 by 270 and 8 samples": harbour_in_cycles,
    "The first Add Ocean": first_ocean,
    "The first Make Float, which adds water": first_float,
}


def unbaked(name):
    sys.path.insert(0, str(s.ROOT / "examples"))
    with mock.patch("waterworks.scene.shot.bake.bake", lambda _: ()):
        runpy.run_path(str(s.ROOT / "examples" / f"{name}.py"))


def example(name):
    """The mean over all its frames, played live in place of its bake."""
    unbaked(name)
    return frame_time(warm=1, counted=s.scene().frame_end - 1, average=mean)


def measured(name, *paths):
    """`paths` come first on Python's path."""
    path = os.pathsep.join([*map(str, paths), os.environ["PYTHONPATH"]])
    command, variables = [sys.executable, "-m", __name__, name], os.environ | {"PYTHONPATH": path}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])


def run():
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "earlier.tar"
        subprocess.run(["git", "archive", "-o", archive, EARLIER], cwd=s.ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        (alias := Path(folder) / ".dev").mkdir()
        shutil.copy(s.ROOT / "tools" / "alias.py", alias / "waterworks.py")
        table("With default settings", "Now (ms)", f"{EARLIER} (ms)", "Takes")
        for name in WORK:
            pairs = [(measured(name), measured(name, alias)) for _ in range(3)]
            now, earlier = map(min, zip(*pairs, strict=True))  # others share the processor
            row(name, now, earlier, f"{now / earlier - 1:+.0%}")
    table("Example", "Frame (ms)", "Frames a second", f"Meets {GOAL}")
    for name in EXAMPLES:
        took = measured(name)
        row(name, took, 1000 / took, "Yes" if 1000 / took >= GOAL else "No")


if __name__ == "__main__":
    waterworks.register()
    s.reset()
    with as_in_playback(), contextlib.redirect_stdout(io.StringIO()):
        result = WORK[sys.argv[1]]() if sys.argv[1] in WORK else example(sys.argv[1])
    print(result, flush=True)
    os._exit(0)
