"""Nozzles, the aim of a selected jet, and the debug overlays, as coloured line segments."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product

import gpu
import numpy as np
from bpy.types import Object, Scene
from gpu_extras.batch import batch_for_shader

from ..physics.arrays import Array, length, transform, unit
from ..physics.hits import MISS
from ..physics.jet import tracing
from ..physics.jet.packets import alive, select
from ..physics.weather.layers import SLOTS
from ..physics.weather.weather import weather_at
from ..properties.effects import kind_of, settings_of
from ..properties.kinds import Kind
from ..scene.access import timing, units
from ..scene.access.members import members_of
from ..scene.access.narrow import as_sequence
from ..scene.buoyancy import hulls, hydrostatics
from ..scene.jet import aiming
from ..scene.jet.effect import JETS
from ..scene.weather import snowfall
from .resources import View

Lines = list[tuple[Array, tuple[float, float, float, float]]]  # segments (n, 2, 3), and a colour

_YELLOW, _RED, _GREEN = (1, 0.8, 0.1, 0.6), (1, 0.15, 0.1, 1), (0.2, 1, 0.3, 1)
_BLUE, _GREY = (0.1, 0.5, 1, 0.55), (0.9, 0.9, 0.9, 0.25)
_AIM, _SELECTED = (0.35, 0.8, 1, 1), (1, 0.63, 0.16, 1)
_CUBE_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_CUBE = np.array([(a, b) for a, b in combinations(_CUBE_CORNERS, 2) if abs(a - b).sum() == 2])
_CROSS = np.stack([-np.eye(3), np.eye(3)], axis=1)
_MOST_ARCS = 24
# A nozzle's outline from its mouth back: pixels behind the mouth, and its radius there in pixels.
_NOZZLE = np.array([(0, 4), (16, 9), (34, 9)])
_NOZZLE_SIDES = 8


def wanted(scene: Scene) -> Iterator[tuple[Kind, Object]]:
    """The effects whose overlay is switched on."""
    for kind in _LINES:
        for obj in members_of(scene)[kind]:
            if settings_of(obj, kind).path_resolve("show_overlay"):
                yield kind, obj


def draw(lines: Lines) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    for segments, colour in lines:
        if len(segments):
            points = np.ascontiguousarray(segments.reshape(-1, 3), np.float32)
            batch = batch_for_shader(shader, "LINES", {"pos": as_sequence(points)})
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", 2.0 if colour[3] == 1 else 1.0)
            shader.uniform_float("color", colour)
            batch.draw(shader)


def lines_of(scene: Scene, obj: Object, kind: Kind | None = None) -> Lines:
    return _LINES[kind or kind_of(obj)](scene, obj)


def nozzles_of(jets: Sequence[Object], view: View) -> Lines:
    """A wire nozzle behind each jet's mouth, as large on screen from any distance."""
    behind, radius = _NOZZLE.T[..., None]
    turn = np.linspace(0, 2 * np.pi, _NOZZLE_SIDES + 1)
    rings = np.stack(np.broadcast_arrays(radius * np.cos(turn), radius * np.sin(turn), -behind), -1)
    outline = np.vstack([_segments(rings), _segments(rings.swapaxes(0, 1)[:-1:2])])
    poses = np.array([obj.matrix_world.normalized() for obj in jets]).reshape(-1, 4, 4)
    mouths = np.array([obj.matrix_world.translation for obj in jets]).reshape(-1, 3)
    to_depth = (view.projection @ view.matrix)[3]
    scale = view.pixel * (mouths @ to_depth[:3] + to_depth[3])
    lines = np.einsum("n,nij,sej->nsei", scale, poses[:, :3, :3], outline) + mouths[:, None, None]
    is_selected = np.array([obj.select_get() for obj in jets], bool)
    return [
        (lines[~is_selected].reshape(-1, 2, 3), _AIM),
        (lines[is_selected].reshape(-1, 2, 3), _SELECTED),
    ]


def aim_of(scene: Scene, obj: Object) -> Lines:
    """Where water that left a jet now would go, and a ring where it would land."""
    paths, hits = aiming.foreseen(scene, obj)
    side = unit(np.cross(hits["hit_normal"], (0.36, 0.48, 0.8)))[:, None]  # any other direction
    turn = np.linspace(0, 2 * np.pi, 25)[:, None]
    ring = side * np.cos(turn) + np.cross(hits["hit_normal"][:, None], side) * np.sin(turn)
    radius = 0.025 * length(hits["hit_point"] - hits["origin"])[:, None, None]
    rings = hits["hit_point"][:, None] + ring * radius
    return [(_segments(paths), _AIM), (_segments(rings), _AIM)]


def _segments(paths: Array) -> Array:
    return np.stack([paths[:, :-1], paths[:, 1:]], axis=2).reshape(-1, 2, 3)


def _jet(scene: Scene, obj: Object) -> Lines:
    packets = alive(JETS.pool(scene, obj), units.current_time(scene))
    if len(packets) == 0:
        return []
    packets = select(packets, np.arange(0, len(packets), len(packets) // _MOST_ARCS + 1))
    # Water that has no hit yet may still meet something that moves.
    age = units.current_time(scene) - packets["birth"]
    last = np.where(packets["kind"] == MISS, np.minimum(age, packets["flight"]), packets["flight"])
    paths = tracing.rays(packets, np.zeros(len(packets)), last)[0]
    hits = select(packets, np.flatnonzero(packets["kind"] != MISS))
    points = hits["hit_point"]
    return [
        (_segments(paths), _YELLOW),
        (_at(points, 0.04 * _CROSS), _RED),
        (np.stack([points, points + 0.25 * hits["hit_normal"]], axis=1), _GREEN),
    ]


def _floater(scene: Scene, obj: Object) -> Lines:
    survey = hydrostatics.survey(scene, obj)
    if survey is None:
        return []
    hull, displaced = survey.shape.hull, survey.displaced
    pose = np.column_stack([survey.pose[1][0], survey.pose[0][0]])
    centres, size = transform(pose, hull.voxels.centre), survey.batch.size[0]
    fullness = np.cbrt(hull.voxels.measure / hull.voxel_size.prod())[:, None, None, None]
    boxes = centres[:, None, None] + (0.42 * _CUBE * hull.voxel_size) @ pose[:, :3].T * fullness
    lift = displaced.voxel_mass[0] / (displaced.voxel_mass.max() + 1e-30)
    lifted = centres + np.outer(lift, [0, 0, 0.7 * hull.voxel_size.min()])
    weight = transform(pose, hulls.centre_of_mass(obj, survey.shape))
    lines = [
        (boxes[lift == 0].reshape(-1, 2, 3), _GREY),
        (boxes[lift > 0].reshape(-1, 2, 3), _BLUE),
        (np.stack([centres, lifted], axis=1)[lift > 0], _YELLOW),
        (_force(weight, -0.6 * size, size), _RED),
    ]
    if displaced.mass[0] > 0:
        buoyancy = transform(pose, displaced.moment[0] / displaced.mass[0])
        share = min(displaced.mass[0] / survey.total_mass, 3)
        lines.append((_force(buoyancy, 0.6 * size * share, size), _GREEN))
    return lines


def _snow(scene: Scene, obj: Object) -> Lines:
    row = weather_at(snowfall.weather(scene, obj), timing.now(scene))
    eye, gaze = snowfall.camera_pose(scene)
    boxes = [row[f"box{slot}"] for slot in range(SLOTS) if row[f"look{slot}"][1] > 0]
    return [
        (eye + gaze * distance + _CUBE * half, _BLUE if slot else _GREEN)
        for slot, (half, distance, _) in enumerate(boxes)
    ]


def _at(points: Array, segments: Array) -> Array:
    return (points[:, None, None] + segments).reshape(-1, 2, 3)


def _force(point: Array, reach: float, size: float) -> Array:
    """A cross where it acts, and a line as long as it is strong."""
    return _at(point[None], np.vstack([0.06 * size * _CROSS, [[[0, 0, 0], [0, 0, reach]]]]))


_LINES: dict[Kind, Callable[[Scene, Object], Lines]] = {
    Kind.JET: _jet,
    Kind.FLOATER: _floater,
    Kind.SNOW: _snow,
}
