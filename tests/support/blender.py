"""Runs the scripts of tests/in_blender/ in a real Blender that has the zip installed."""

import os
import shutil
import subprocess
import warnings
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

import extension
from support.processes import output_of

SCRIPTS = Path(__file__).resolve().parents[1] / "in_blender"
SCREEN = (1400, 900)
SMALL_WINDOW = (640, 480)  # which a software renderer draws four times as fast


def find():
    return os.environ.get("BLENDER") or shutil.which("blender")


class Blender:
    """All that it reads and writes is in `folder`, its profile too."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(SCRIPTS, folder, dirs_exist_ok=True)
        archive = extension.build(folder)
        self.call("--command", "extension", "install-file", "-r", "user_default", "-e", archive)
        self.run("preferences")

    def call(self, *arguments, **variables):
        """A run that hangs with no thread in our code is tried once more, with a warning."""
        done = self._call(arguments, variables)
        _, has_hung, stacks = done.stdout.partition("Timeout (")  # from steps.drive
        if has_hung and "user_default/waterworks" not in stacks:
            warnings.warn(f"Blender hung, with no thread in Waterworks:\n{stacks}", stacklevel=1)
            done = self._call(arguments, variables)
        return output_of(done)

    def _call(self, arguments, variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "OCIO"))}
        own = {"BLENDER_USER_RESOURCES": str(self.folder / "profile")}
        own["MALLOC_CONF"] = "junk:free"  # Blender's jemalloc ignores MALLOC_PERTURB_
        return subprocess.run(
            [find(), *map(str, arguments)], env=inherited | own | variables, timeout=1500,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
        )  # fmt: skip

    def run(self, script, *arguments, interface=False, window=SCREEN):
        """Returns what Blender printed."""
        start = (
            f"import runpy, sys; sys.path.insert(0, {str(self.folder)!r}); "
            f"runpy.run_module({script!r}, run_name='__main__')"
        )
        mode = ["--window-geometry", 0, 0, *window] if interface else ["--background"]
        line = [*mode, "--python-exit-code", 1, "--python-expr", start, "--", *arguments]
        with self._display() if interface else nullcontext("") as display:
            return self.call(*line, DISPLAY=display, WAYLAND_DISPLAY="")

    def screenshot(self, name):
        """RGB rows of a screen that a script kept. Xvfb writes XWD, whose pixels come last."""
        width, height = SCREEN
        data = (self.folder / f"{name}.xwd").read_bytes()[-4 * width * height :]
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)[..., 2::-1]

    @contextmanager
    def _display(self):
        screen = ["-screen", "0", "{}x{}x24".format(*SCREEN), "-fbdir", self.folder]
        line = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", *screen]
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                yield f":{int(server.stdout.readline())}"
            finally:
                server.terminate()
