"""The surface of each water, at any frame."""

import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...physics.arrays import transform
from ...physics.history import FrameHistory
from ...physics.timeline import Timeline
from ...physics.water import waves
from ...physics.water.flow import Levelled, Water
from ...physics.water.mesh_water import HeightField, MeshWater
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import animation, objects, timelines, units
from ..access.members import members_of
from ..access.meshes import read_geometry
from ..access.state import Part

_SETTINGS = (
    "density", "size", "depth", "wave_height", "wavelength", "direction", "spread", "irregularity",
    "choppiness", "seed", "current", "detail", "viewport_detail",
)  # fmt: skip
_STANDARD_GRAVITY = 9.81  # keeps waves moving in a scene that has switched gravity off
_FRAMES_KEPT = 3  # enough for a speed and an acceleration


@dataclass(frozen=True)
class _Sighting:
    """A water as one frame evaluated it."""

    level: float
    shape: object = None  # changes with `heights`
    heights: HeightField | None = None  # of a user's own mesh


@dataclass
class _Seen:
    frames: FrameHistory[_Sighting] = field(default_factory=lambda: FrameHistory(_FRAMES_KEPT))
    first_shape: object = None  # at the scene's first frame


@dataclass(frozen=True)
class _Waves:
    key: object
    timelines: list[Timeline]  # kept alive, as `key` holds their ids
    surfaces: dict[int, WaveSurface]


_seen: Part[dict[int, _Seen]] = Part(lambda _: {})
_last_waves = Part(lambda _: _Waves(None, [], {}))


def wave_timeline(scene: Scene, obj: Object) -> Timeline:
    fps, gravity = units.frame_rate(scene), _gravity(scene)
    build = partial(waves.wave_timeline, fps=fps, gravity=gravity)
    return timelines.timeline_of(scene, obj, Kind.WATER, _SETTINGS, build, gravity)


def follow(scene: Scene, depsgraph: Depsgraph) -> None:
    """Notes each water as just evaluated. Nothing else tells how fast a mesh or a level moves."""
    known = _seen.of(scene)
    uids = {obj: obj.session_uid for obj in members_of(scene)[Kind.WATER]}
    known = _seen.put(scene, {uid: known.get(uid) or _Seen() for uid in uids.values()})
    for obj, uid in uids.items():
        seen = known[uid]
        sighting = _sighting(obj, depsgraph, next(iter(seen.frames.recent()), None))
        seen.frames.note(scene.frame_current, sighting)
        if scene.frame_current == scene.frame_start:
            seen.first_shape = sighting.shape


def surfaces(scene: Scene, frame: float) -> list[Water]:
    """The waters at `frame`, which lies up to two frames after the one last followed."""
    generated, found = wave_surfaces(scene, frame), list[Water]()
    for obj in members_of(scene)[Kind.WATER]:
        if surface := generated.get(obj.session_uid) or _mesh_surface(scene, obj, frame):
            found.append(surface)
    return found


def wave_surfaces(scene: Scene, frame: float) -> dict[int, WaveSurface]:
    """Those of `surfaces` that have a formula, by `session_uid`. Alike askers get the same dict."""
    generated = list(filter(objects.is_generated, members_of(scene)[Kind.WATER]))
    tables = [wave_timeline(scene, obj) for obj in generated]
    placings = [_placing(scene, obj, frame) for obj in generated]
    key = generated and (frame, generated, list(map(id, tables)), placings)
    if _last_waves.of(scene).key != key:
        found = {
            obj.session_uid: WaveSurface.at(table, frame, np.array(matrix), rise)
            for obj, table, (matrix, rise) in zip(generated, tables, placings, strict=True)
        }
        _last_waves.put(scene, _Waves(key, tables, found))
    return _last_waves.of(scene).surfaces


def calm_surfaces(scene: Scene) -> list[Water]:
    """The waters as they are now, without their waves."""
    return [
        each.calmed() if isinstance(each, WaveSurface) else Levelled(each)
        for each in surfaces(scene, scene.frame_current)
    ]


def first_shape(scene: Scene, obj: Object) -> object:
    """Changes with what a mesh water evaluates to on the first frame."""
    return _seen.of(scene).get(obj.session_uid, _Seen()).first_shape


def _sighting(obj: Object, depsgraph: Depsgraph, last: _Sighting | None) -> _Sighting:
    level = obj.matrix_world.translation.z
    if objects.is_generated(obj):
        return _Sighting(level)
    geometry, matrix = read_geometry(obj.evaluated_get(depsgraph)), obj.matrix_world.copy()
    if last and last.shape == (geometry.digest, matrix):
        return last
    vertices = np.nan_to_num(transform(np.array(matrix), geometry.vertices))
    return _Sighting(level, (geometry.digest, matrix), HeightField(vertices, geometry.triangles))


def _recent(scene: Scene, obj: Object, frame: float) -> tuple[list[_Sighting], float]:
    """Newest first, and the seconds from the newest to `frame`."""
    seen = _seen.of(scene).get(obj.session_uid)
    if seen is None or seen.frames.latest is None:
        return [], 0
    frames_ahead = min(max(frame - seen.frames.latest, 0), 2)
    return seen.frames.recent(), frames_ahead / units.frame_rate(scene)


def _placing(scene: Scene, obj: Object, frame: float) -> tuple[Matrix, float]:
    """Its matrix, and how fast its level rises."""
    fps, keyed = units.frame_rate(scene), animation.pose_at(obj, frame)
    if keyed and not (obj.animation_data or obj.parent):
        return keyed, 0
    if keyed:
        before, after = (animation.keyed_pose(obj, frame + step) for step in (-0.5, 0.5))
        return keyed, (after.translation.z - before.translation.z) * fps
    (recent, ahead), matrix = _recent(scene, obj, frame), obj.matrix_world.copy()
    rise = (recent[0].level - recent[1].level) * fps if recent[1:] else 0
    matrix[2][3] += rise * ahead
    return matrix, rise


def _mesh_surface(scene: Scene, obj: Object, frame: float) -> MeshWater | None:
    (recent, ahead), water = _recent(scene, obj, frame), effect(obj).water
    fields = [each.heights for each in recent if each.heights]
    settings = _gravity(scene), water.depth, water.density, np.array(water.current)
    return MeshWater(fields, 1 / units.frame_rate(scene), ahead, *settings) if fields else None


def _gravity(scene: Scene) -> float:
    return math.hypot(*units.gravity(scene)) or _STANDARD_GRAVITY
