"""Runs Python afresh, with the same bpy."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[1]


def python(*arguments, paths=(TESTS,), cwd=None, **variables):
    """Returns what it printed. Waterworks is not among the default `paths`."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))} | variables
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], env=variables, cwd=cwd, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    return output_of(done)


def output_of(done):
    """Blender only prints an exception in a handler."""
    failure = f"Exit code {done.returncode}\n{done.stdout[-5000:]}"
    assert done.returncode == 0 and "Traceback" not in done.stdout, failure
    return done.stdout


_ON_A_FARM = """
import sys, bpy, numpy
from support import shots
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert not hasattr(bpy.types.Object, "waterworks")
numpy.savez(sys.argv[2], **shots.rendered(int(sys.argv[3])))
"""


def on_a_farm(path, frame):
    """As `shots.rendered`, in a Blender without the add-on."""
    python("-c", _ON_A_FARM, path, path.with_suffix(".npz"), frame)
    return dict(np.load(path.with_suffix(".npz")))
