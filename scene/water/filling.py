"""Fill: water in the shape of a container's inside."""

from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix, Vector

from ...nodes.water.material import water_material
from ...nodes.water.surface import variant_name, water_group
from ...physics.arrays import Array, transform
from ...physics.errors import Refusal
from ...physics.meshes.surface import enclosed_volume
from ...physics.vessels.rims import find_lips, find_shifts
from ...physics.water.basin import fitted_waves
from ...physics.water.hollows import find_hollow
from ...physics.water.lining import Lining, line
from ...physics.water.optics import PUREST
from ...properties.effects import effect, is_baked, kind_of
from ...properties.kinds import Kind, noun_for
from ...properties.presets import PRESETS
from ..access import jobs, motion, objects, timing
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.meshes import Geometry, read_geometry, write_attribute
from ..access.narrow import mesh_of, scene_of, some
from ..access.state import Part
from . import basins

_VESSEL, _POOL = 1.0, 15.0  # m across, up to which new water is from the tap, or is a pool's
_DETAIL = 160, 48  # faces along each edge of a vessel's surface, in renders and in viewports
_TILTED, _UPSIDE_DOWN = 0.01, 2.6  # rad
# Custom properties of the water
_FITTED_TO = "waterworks_fitted_to"  # a checksum of its container's mesh
_UNFIT = "waterworks_unfit"  # why that mesh holds no water


class _Hollow(NamedTuple):
    lining: Lining  # about the middle of its floor
    coarse: Lining
    shifts: Array  # for these two, see physics/vessels/rims.py
    lips: Array
    origin: Array  # where that middle is


class _Walls(NamedTuple):
    geometry: Geometry

    def nearest(self, points: Array) -> Array:
        return _found(*self.geometry.nearest(points, np.full(len(points), 1e9)))

    def met(self, points: Array, ways: Array, reach: float) -> Array:
        return _found(*self.geometry.met(points, ways, np.full(len(points), reach)))


def _found(places: Array, faces: Array) -> Array:
    return np.where(faces[:, None] < 0, np.nan, places)


_due: Part[dict[int, Geometry]] = Part(lambda _: {})  # by water, its container's new mesh


def fill(context: Context, chosen: Object, level: float, is_level_given: bool) -> None:
    """Water that the container has already keeps its settings, and takes the shape anew."""
    container = basins.container_of(chosen) or chosen
    waters = members_of(scene_of(context))[Kind.WATER]
    held = (obj for obj in (chosen, *waters) if basins.container_of(obj) == container)
    if obj := next(held, None):
        objects.require_local(obj)
    _require_fillable(container)
    geometry = read_geometry(container.evaluated_get(context.evaluated_depsgraph_get()))
    pose, hollow = _measure_at_its_fullest(container, geometry)

    is_new = obj is None
    if obj is None:
        group = water_group(variant_name(is_still=True, is_filled=True))
        obj = objects.new_mesh_effect("Water", Kind.WATER, group, water_material())
    obj.parent, obj.matrix_parent_inverse = container, pose.inverted_safe()
    obj.matrix_basis = Matrix()
    _line(obj, hollow, geometry)
    water = effect(obj).water
    if is_new or is_level_given:
        water.level = level
    if is_new:
        _set_up(obj)
        objects.place(context, obj)
    elif obj.visible_get():
        objects.select_only(context, [obj])


def follow(scene: Scene, evaluation: Evaluation, waters: list[Object]) -> None:
    """Notes for `repair` the containers that have been edited. A bake keeps its shape."""
    is_first_frame = timing.frame(scene) == timing.start(scene)
    for obj in () if is_baked(scene) else filter(objects.is_local, waters):
        container = basins.container_of(obj)
        if container is None or container.mode == "EDIT":
            continue
        is_edited = not evaluation.is_told or any(
            is_reshaped and block == container for block, _, is_reshaped in evaluation.updates
        )
        # One that deforms is measured as it is on the first frame.
        if is_first_frame or (is_edited and not motion.may_deform(container)):
            copy = objects.evaluated_copy(container, evaluation.depsgraph)
            if copy and _checksum(geometry := read_geometry(copy)) != obj.get(_FITTED_TO):
                _due.of(scene)[obj.session_uid] = geometry


def needs_repair(scene: Scene) -> bool:
    return bool(_due.peek(scene)) and not jobs.is_dragging()


def repair(scene: Scene, waters: list[Object]) -> bool:
    """Fits them anew, standing as they did when they were filled. Returns whether it did."""
    due = _due.take(scene) if needs_repair(scene) else None
    for obj in waters if due else ():
        geometry, container = some(due).get(obj.session_uid), basins.container_of(obj)
        if geometry and container:
            to_water = (obj.matrix_parent_inverse @ obj.matrix_basis).inverted_safe()
            try:
                _line(obj, _measure(container, geometry, np.array(to_water, float)), geometry)
            except Refusal as cause:
                obj[_FITTED_TO], obj[_UNFIT] = _checksum(geometry), str(cause)
    return bool(due)


def why_unfit(obj: Object) -> str:
    """Why it has kept the shape that its container had before an edit, or nothing."""
    return str(obj.get(_UNFIT, "")) if basins.container_of(obj) else ""


def limit_on_waves(obj: Object) -> str:
    """Why a water's waves are not as its settings say, or nothing."""
    water = effect(obj).water
    if not objects.is_generated(obj):
        return (
            f'"{obj.name}" takes only the color and the clarity, as its waves are its own mesh\'s'
        )
    if basin := basins.basin_of(obj):
        asked = np.array([[water.level], [water.wave_height], [water.wavelength]])
        (height,), (length,) = fitted_waves(basin, *asked)
        if height < water.wave_height:
            sizes = f"{height:.2g} m high and {length:.2g} m long"
            return f'The waves of "{obj.name}" are only {sizes}, to fit its container'
    return ""


def _line(obj: Object, hollow: _Hollow, geometry: Geometry) -> None:
    fine, coarse = map(basins.new_lining, (hollow.lining, hollow.coarse))
    for name, values in zip(basins.OF_THE_RIM, (*hollow.shifts, hollow.lips), strict=True):
        write_attribute(mesh_of(fine), name, values)
    basins.set_linings(obj, fine, coarse)
    obj.location += obj.matrix_basis.to_3x3() @ Vector(hollow.origin.tolist())
    effect(obj).water.size = some(basins.basin_of(obj)).size
    obj[_FITTED_TO] = _checksum(geometry)
    obj.pop(_UNFIT, None)


def _checksum(geometry: Geometry) -> str:
    return f"{geometry.digest:x}"


def _require_fillable(container: Object) -> None:
    name = f'"{container.name}"'
    if container.type != "MESH":
        raise Refusal(f"{name} is {objects.a_type(container)}, and only a mesh can be filled")
    if kind_of(container) not in (Kind.NONE, Kind.FLOATER):
        raise Refusal(f"{name} is {noun_for(kind_of(container))}, so it cannot be filled")


def _measure_at_its_fullest(container: Object, geometry: Geometry) -> tuple[Matrix, _Hollow]:
    """As it stands, or with its own Z axis upright if it holds more so, as a tipped bottle does."""
    poses, found, refusals = [container.matrix_world.copy()], [], []
    axis, place = poses[0].transposed()[2].xyz, Matrix.Translation(poses[0].translation[:])
    if _TILTED < axis.angle((0, 0, 1), 0) < _UPSIDE_DOWN:
        turn = axis.rotation_difference((0, 0, 1)).to_matrix().to_4x4()
        poses.append(place @ turn @ place.inverted() @ poses[0])
    for pose in poses:
        try:
            found.append((pose, _measure(container, geometry, np.array(pose, float))))
        except Refusal as cause:
            refusals.append(cause)
    if not found:
        raise refusals[0]
    return max(found, key=lambda each: enclosed_volume(*each[1].lining[:2]))


def _measure(container: Object, geometry: Geometry, matrix: Array) -> _Hollow:
    """`matrix` stands it upright."""
    name = f'"{container.name}"'
    if len(geometry.triangles) == 0:
        raise Refusal(f"{name} has no faces, so it holds no water")
    vertices = transform(matrix, geometry.tidy.vertices.astype(float))
    if not np.isfinite(vertices).all():
        raise Refusal(f"{name} has vertices that are not numbers")
    try:
        hollows = find_hollow(vertices, geometry.tidy.triangles)
    except Refusal as cause:
        raise Refusal(f"{name} {cause}") from None
    lining, coarse = (line(vertices, geometry.tidy.triangles, each) for each in hollows)
    low, high = lining.vertices.min(axis=0), lining.vertices.max(axis=0)
    origin = np.append((low + high)[:2] / 2, low[2])
    lining, coarse = (each._replace(vertices=each.vertices - origin) for each in (lining, coarse))
    walls = _Walls(Geometry((vertices - origin).astype(np.float32), geometry.tidy.triangles))
    shifts = find_shifts(lining.vertices, lining.triangles, walls)
    lips = find_lips(lining.vertices, lining.triangles, shifts, walls)
    return _Hollow(lining, coarse, shifts, lips, origin)


def _set_up(obj: Object) -> None:
    water = effect(obj).water
    preset = PRESETS["POOL" if water.size < _POOL else "LAKE"]
    for name, value in preset.settings.items():
        setattr(water, name, value)
    water.wave_height, water.ripples, water.pours = 0, 1, True
    if water.size < _VESSEL:
        water.clarity, (water.detail, water.viewport_detail) = PUREST, _DETAIL
