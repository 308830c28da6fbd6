"""The nozzle, which is the object that the user moves, at any frame."""

from dataclasses import fields
from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix, Vector

from ...physics.jet.emitter import JetSettings, Nozzle
from ...properties.effects import effect, mark, shot
from ...properties.kinds import Kind
from ...properties.presets import PRESETS
from ..access import animation, motion, objects, timing, visibility, winds
from ..access.narrow import scene_of
from ..access.state import Memo
from . import outlets

PREFIX = "waterworks.jet."
SETTINGS = tuple(field.name for field in fields(JetSettings))
_NUMBERS = tuple(name for name in SETTINGS if name != "shape")
_SMALLEST_SCALE = 1e-9
_FARTHEST = 1e9  # m
_read_settings = attrgetter(*SETTINGS)
_last: Memo[tuple[list[animation.Plain], Matrix, Nozzle]] = Memo()


def add_jet(context: Context, name: str = "Jet") -> Object:
    nozzle = bpy.data.objects.new(name, None)
    mark(nozzle, Kind.JET)
    jet = effect(nozzle).jet
    jet.slugs = jet.mist = jet.splat = 1  # which are off in files from before they existed
    nozzle.empty_display_type, nozzle.empty_display_size = "SINGLE_ARROW", 0.5
    nozzle.location = scene_of(context).cursor.location
    nozzle.rotation_euler.y = np.radians(35)  # an arc shows more than a column that falls on itself
    objects.place(context, nozzle)
    return nozzle


def add_waterfall(context: Context) -> None:
    lip = add_jet(context, "Waterfall")
    lip.rotation_euler[:] = np.radians(90), 0, 0  # it pours toward the front view
    for name, value in PRESETS["WATERFALL"].settings.items():
        setattr(effect(lip).jet, name, value)


def nozzle_now(scene: Scene, obj: Object) -> Nozzle:
    """The nozzle at this frame. The same instance until it changes, so comparing it is free."""
    values = list(map(animation.plain, _read_settings(effect(obj).jet)))
    if winds.is_shared_by(scene, effect(obj).jet):
        values[SETTINGS.index("wind")] = shot(scene).wind[:]
    pose, known = visibility.pose_of(scene, obj), _last.get(obj.session_uid)
    if known is None or known[0] != values or known[1] != pose:
        nozzle = _posed(dict(zip(SETTINGS, values, strict=True)), pose)
        known = _last[obj.session_uid] = values, pose.copy(), nozzle
    if effect(obj).jet.nozzles:
        return outlets.fitted(scene, obj, known[2], timing.frame(scene), is_now=True)
    return known[2]


def nozzles_at(scene: Scene, obj: Object, frames: range) -> tuple[list[Nozzle], bool]:
    """The nozzle at frames that were not played, and whether that is exact or a guess."""
    jet = effect(obj).jet
    if obj.animation_data is None and not (may_move(obj) or winds.curves(scene)):
        return [nozzle_now(scene, obj)] * len(frames), True
    columns = winds.sample(scene, jet, PREFIX, _NUMBERS, np.array(frames))
    is_keyed = not animation.is_simulated(obj) and animation.pose_at(obj, 0) is not None
    nozzles = []
    for row, frame in enumerate(frames):
        values = {name: animation.plain(column[row].tolist()) for name, column in columns.items()}
        values |= {"shape": jet.shape, "seed": jet.seed}
        pose = animation.keyed_pose(obj, frame) if is_keyed else obj.matrix_world
        nozzle = _posed(values, pose)
        nozzles.append(outlets.fitted(scene, obj, nozzle, frame, False) if jet.nozzles else nozzle)
    is_driven = any(path.startswith(PREFIX) for path in animation.driven_paths(obj))
    is_known = (is_keyed or not motion.may_move(obj)) and outlets.are_foreseen(obj)
    return nozzles, is_known and not is_driven


def may_move(obj: Object) -> bool:
    mesh = effect(obj).jet.nozzles
    return motion.may_move(obj) or bool(mesh and motion.may_move(mesh))


def is_collapsed(matrix: Matrix) -> bool:
    """Whether a nozzle is scaled to nothing or absurdly far away, which shuts it."""
    has_direction = _axis(matrix, 2).length > _SMALLEST_SCALE
    return not (has_direction and matrix.translation.length < _FARTHEST)


def _posed(values: dict[str, animation.Plain], matrix: Matrix) -> Nozzle:
    if is_collapsed(matrix):
        values["emit"] = False
        position = matrix.translation if matrix.translation.length < _FARTHEST else Vector()
        matrix = Matrix.Translation(position[:])
    forward, sideways = _axis(matrix, 2).normalized(), _axis(matrix, 0).normalized()
    sideways = sideways if sideways.length > 0.5 else forward.orthogonal().normalized()
    settings = JetSettings(**values).thickened()  # type: ignore[arg-type]
    place, ahead, aside = ((v.x, v.y, v.z) for v in (matrix.translation, forward, sideways))
    return Nozzle(settings, place, ahead, aside)


def _axis(matrix: Matrix, index: int) -> Vector:
    return matrix.transposed()[index].xyz
