"""What the tools that make pictures share: an installed zip, and Cycles without its chatter."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

import extension
from environment import ROOT

SCRATCH = Path(tempfile.mkdtemp(prefix="waterworks-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
(SCRATCH / "profile").mkdir()
os.environ["BLENDER_USER_RESOURCES"] = str(SCRATCH / "profile")  # which bpy reads on import
sys.path.append(str(ROOT / "examples"))

import bpy  # noqa: E402


def install() -> None:
    archive = extension.build()
    print(f"Installing {archive.name} in an empty profile")
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )


def picture(frame: int, size: tuple[int, int], samples: int, denoise: bool = True) -> Image.Image:
    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.filepath = str(SCRATCH / "picture.png")
    scene.cycles.samples, scene.cycles.use_denoising = samples, denoise
    scene.render.use_persistent_data = True
    with _silence():
        bpy.ops.render.render(write_still=True)
    return Image.open(scene.render.filepath).convert("RGB")


@contextmanager
def _silence():
    kept = os.dup(1)
    with (SCRATCH / "log").open("w") as log:
        os.dup2(log.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept, 1)
            os.close(kept)
