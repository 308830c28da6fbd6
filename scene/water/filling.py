"""Fill: water in the shape of a container's inside."""

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...nodes.water import variant_name, water_group
from ...nodes.water_material import water_material
from ...physics.arrays import Array, transform
from ...physics.errors import Refusal
from ...physics.water.basin import fitted_waves
from ...physics.water.hollows import find_hollow
from ...physics.water.lining import Lining, line
from ...physics.water.optics import PUREST
from ...properties.effects import carries, effect, kind_of
from ...properties.kinds import Kind
from ...properties.presets import PRESETS
from ..access import objects
from ..access.members import members_of
from ..access.meshes import read_geometry
from ..access.narrow import scene_of, some
from . import basins

_VESSEL, _POOL = 1.0, 15.0  # m across, up to which new water is from the tap, or is a pool's
_DETAIL = 160  # faces along each edge of a vessel's surface, which is enough for its meniscus


def fill(context: Context, chosen: Object, level: float, is_level_given: bool) -> None:
    """Water that the container has already keeps its settings, and takes the shape anew."""
    container = basins.container_of(chosen) or chosen
    waters = members_of(scene_of(context))[Kind.WATER]
    held = (obj for obj in (chosen, *waters) if basins.container_of(obj) == container)
    if obj := next(held, None):
        objects.require_local(obj)
    lining, origin = _measure(context, container)

    is_new = obj is None
    if obj is None:
        group = water_group(variant_name(is_still=True, is_filled=True))
        obj = objects.new_mesh_effect("Water", Kind.WATER, group, water_material())
    basins.set_lining(obj, basins.new_lining(lining))
    obj.parent, obj.matrix_parent_inverse = container, container.matrix_world.inverted_safe()
    obj.matrix_basis = Matrix.Translation(origin.tolist())
    water = effect(obj).water
    water.size = some(basins.basin_of(obj)).size
    if is_new or is_level_given:
        water.level = level
    if is_new:
        _set_up(obj)
        objects.place(context, obj)
    elif obj.visible_get():
        objects.select_only(context, [obj])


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


def _measure(context: Context, container: Object) -> tuple[Lining, Array]:
    """The lining, about the middle of its floor, and where that is in the world."""
    name = f'"{container.name}"'
    if container.type != "MESH":
        raise Refusal(f"{name} is {objects.a_type(container)}, and only a mesh can be filled")
    if any(carries(each, Kind.FLOATER) for each in (container, *objects.ancestors(container))):
        raise Refusal(f"{name} floats, and would float on its own water. Remove that effect first")
    if kind_of(container) != Kind.NONE:
        raise Refusal(f"{name} is {kind_of(container).lower()}, so it cannot be filled")
    evaluated = container.evaluated_get(context.evaluated_depsgraph_get())
    geometry = read_geometry(evaluated)
    if len(geometry.triangles) == 0:
        raise Refusal(f"{name} has no faces, so it holds no water")
    vertices = transform(np.array(container.matrix_world), geometry.tidy.vertices.astype(float))
    if not np.isfinite(vertices).all():
        raise Refusal(f"{name} has vertices that are not numbers")
    try:
        hollow = find_hollow(vertices, geometry.tidy.triangles)
    except Refusal as cause:
        raise Refusal(f"{name} {cause}") from None
    lining = line(vertices, geometry.tidy.triangles, hollow)
    low, high = lining.vertices.min(axis=0), lining.vertices.max(axis=0)
    origin = np.append((low + high)[:2] / 2, low[2])
    return lining._replace(vertices=lining.vertices - origin), origin


def _set_up(obj: Object) -> None:
    water = effect(obj).water
    preset = PRESETS["POOL" if water.size < _POOL else "LAKE"]
    for name, value in preset.settings.items():
        setattr(water, name, value)
    water.wave_height, water.ripples = 0, 1
    if water.size < _VESSEL:
        water.clarity, water.detail = PUREST, _DETAIL
