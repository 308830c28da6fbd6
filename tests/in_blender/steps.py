"""Drives Blender's interface from a generator, which yields the seconds to let it run for."""

import faulthandler
import os
import shutil
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy

FOLDER = Path(__file__).parent
ARGUMENTS = sys.argv[sys.argv.index("--") + 1 :]
LEFT, RIGHT = 0.25, 0.68
# Each menu's share of the way across the sidebar, and its pixels down.
MENUS = {"Water": (LEFT, 50), "Floating": (RIGHT, 50), "Jets": (LEFT, 74), "Weather": (RIGHT, 74)}
PATIENCE = 600  # seconds for something to happen
FROZEN = 240  # seconds without a step, after which Blender is taken to hang
ww = bpy.ops.waterworks


def drive(script):
    def step():
        faulthandler.dump_traceback_later(FROZEN, exit=True)  # says where a deadlock is
        try:
            with bpy.context.temp_override(**viewport()):
                return next(script) or 0.05
        except StopIteration:
            print("All steps passed", flush=True)
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)

    bpy.app.timers.register(step, first_interval=1, persistent=True)


def viewport(region="WINDOW"):
    window = bpy.context.window_manager.windows[0]
    area = max(
        (area for area in window.screen.areas if area.type == "VIEW_3D"), key=lambda a: a.width
    )
    return {
        "window": window,
        "area": area,
        "region": next(r for r in area.regions if r.type == region),
    }


def until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "It never happened"
        yield 0.05


def open_sidebar():
    viewport()["area"].spaces.active.show_region_ui = True
    yield 1
    viewport("UI")["region"].active_panel_category = "Waterworks"
    yield from redraw()


def redraw():
    viewport()["area"].tag_redraw()
    yield 0.3
    yield 0.1


def xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True)
    yield 0.3
    yield 0.1


def click_in_sidebar(across, down):
    """`across` is a share of the sidebar's width, and `down` is pixels from its top."""
    window, _, region = viewport("UI").values()
    x, y = int(region.x + across * region.width), window.height - region.y - region.height + down
    yield from xdotool("mousemove", x - 2, y)
    yield from xdotool("mousemove", x, y)
    yield from xdotool("click", 1)
    yield from redraw()


def choose(menu, row=0):
    """Opens a menu of the sidebar, and clicks one of its rows."""
    across, down = MENUS[menu]
    yield from click_in_sidebar(across, down)
    yield from click_in_sidebar(across, down + 28 + 20 * row)


def screenshot(name):
    yield from redraw()
    shutil.copy(FOLDER / "Xvfb_screen0", FOLDER / f"{name}.xwd")


def select(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def play_to(frame):
    bpy.ops.screen.animation_play()
    yield from until(lambda: bpy.context.scene.frame_current >= frame)
    bpy.ops.screen.animation_cancel(restore_frame=False)
    yield


def all_effects():
    """Calm water, a slab that floats half under, a jet that pushes it, and snow."""
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "MESH"])
    ww.add_water()
    bpy.context.object.waterworks.water.wave_height = 0
    bpy.context.object.waterworks.water.viewport_detail = 8
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.3), scale=(2, 2, 0.5))
    bpy.context.object.name = "Slab"
    ww.make_float()
    ww.add_jet()
    bpy.context.object.location = (-4.3, 0, 0.2)
    bpy.context.object.waterworks.jet.drop_rate = 2000
    bpy.context.object.waterworks.jet.push = True
    ww.add_snow()
    bpy.context.object.waterworks.snow.count = 500


def small_render(width, height):
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
