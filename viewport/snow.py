"""Draws snow around the eye of a view: one call for each layer."""

import math
from typing import cast

import gpu
import numpy as np
from bpy.types import Object, Scene
from gpu.types import GPUTexture

from ..formula.numeric import run
from ..gpu_shaders.programs import RAIN_SPLASHES, SNOW
from ..physics.arrays import Array, unit
from ..physics.weather import flakes, splashes
from ..physics.weather.layers import SLOTS, layers_for
from ..physics.weather.weather import fall_direction, weather_at
from ..properties.effects import effect
from ..properties.kinds import Kind
from ..scene.access import timing
from ..scene.access.members import members_of
from ..scene.colliders import following
from ..scene.weather import snowfall
from . import resources, roofs
from .resources import View

_EXPOSURE = 0.008  # s of its path that a flake is stretched over, so only a fast one is


def draw(scene: Scene, obj: Object, view: View) -> None:
    image = snowfall.usable_image(effect(obj).snow)
    picture = gpu.texture.from_image(image) if image else resources.blank_texture()
    found, look = layers(scene, obj, view), {"has_image": image is not None}
    for values, heights in reversed(found):
        count = cast(int, values["count"])
        resources.run_quads(SNOW, count, view, {**values, **look}, (picture, heights))
    values, heights = found[0]
    if values["splashes"] and values["shelter"]:
        count = int(run(splashes.site_count, np.asarray(values["splashes"]))) * splashes.DROPLETS
        values = {**values, "drops": count, "tint": (0.8, 0.85, 0.9), "exposure": 0.005}
        resources.run_quads(RAIN_SPLASHES, count, view, values, (heights,))


def layers(scene: Scene, obj: Object, view: View) -> list[tuple[resources.Values, GPUTexture]]:
    """For each layer, nearest first: the shader's values, and the heights of its roofs."""
    row = weather_at(snowfall.weather(scene, obj), timing.now(scene))
    eye, gaze, table = _seen_from(scene, row, view)
    shared: resources.Values = {
        **row,
        "eye": eye,
        "gaze": gaze,
        "count": math.ceil(np.float32(row["count"]) * np.float32(row["viewport_share"])),
        "exposure": max(float(row["streak"]), _EXPOSURE),
    }
    above, sky = None, np.array([0, 0, 1.0])
    if row["shelter"] > 0.5:
        above, sky = following.snapshot(scene, effect(obj).snow.colliders), -fall_direction(row)
    elif members_of(scene)[Kind.WATER]:
        above = following.water_levels(scene)
    found: list[tuple[resources.Values, GPUTexture]] = []
    for layer in table[table[:, 4] > 0]:
        shelter, heights = roofs.OPEN_AIR, resources.blank_texture()
        if above is not None:
            reach = layer[0] * math.sqrt(3) + flakes.MAX_SWIRL + 2 * row["flutter"]
            centre = eye + gaze * layer[1]
            shelter, heights = roofs.heights(scene, obj, above, sky, centre, reach)
        seed = round(float(row["seed"] * flakes.SEEDS + layer[5] * flakes.SEEDS_A_LAYER))
        values = {**shared, **shelter, "box": layer[:3], "look": layer[3:], "seed": seed}
        values["softening"] = 1 if view.projection[3, 3] > 0.5 else 1 / layer[3]
        found.append((values, heights))
    return found


def _seen_from(scene: Scene, row: dict[str, Array], view: View) -> tuple[Array, Array, Array]:
    """The eye, its gaze, and the table of physics/weather/layers.py."""
    pose = np.linalg.inv(view.matrix)
    eye, gaze = pose[:3, 3], unit(-pose[:3, 2])
    if scene.camera and np.allclose([eye, gaze], snowfall.camera_pose(scene), atol=1e-3):
        # A camera view is wider than its frame, but shows the layers that render.
        return eye, gaze, np.array([[*row[f"box{i}"], *row[f"look{i}"]] for i in range(SLOTS)])
    is_flat = view.projection[3, 3] > 0.5
    lens = (-1 if is_flat else 1) / abs(view.projection.diagonal()[:2]).min()
    table = layers_for(row["range"][None], row["layers"][None], np.array([lens]))[0]
    if is_flat and abs(view.projection[2, 3]) < 0.5:
        eye = eye - gaze * table[0, 1]  # an orthographic viewport's eye is the point that it orbits
    return eye, gaze, table
