"""Runs Python afresh, with the same bpy."""

import os
import subprocess
import sys
from pathlib import Path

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
