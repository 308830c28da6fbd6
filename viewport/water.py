"""Draws water for the eye of a view: its waves, ripples and foam, and what is seen through it.

Open water takes three calls. Veils fade what lies under the surface, the surface's depth hides its
own far side, and then it is shaded. The cost on the CPU does not grow with the detail.
"""

import math
from dataclasses import replace
from itertools import compress

import gpu
import numpy as np
from bpy.types import Object, Scene
from gpu.types import GPUTexture

from ..gpu_shaders.programs import COAST, COAST_VEILS, FLOW, QUADS_A_FALL, VEILS, WATER, WATER_VEILS
from ..nodes.water.material import BOTTOMLESS
from ..physics.arrays import Array, length
from ..physics.buoyancy.flooding import Boat
from ..physics.coast.surface import Coastal
from ..physics.flow.frames import CELLS, Head
from ..physics.flow.surface import FlowSurface
from ..physics.hashing import random_vector
from ..physics.hits import SOLID
from ..physics.meshes.tiling import padded
from ..physics.water.optics import SECCHI
from ..physics.water.sea import SeaSurface
from ..physics.water.waves import WaveSurface
from ..properties.effects import effect
from ..scene import water
from ..scene.access import objects, timing, units
from ..scene.access.meshes import Geometry, read_geometry
from ..scene.access.state import Change, Memo, Part
from ..scene.buoyancy import floods, keep_out
from ..scene.cache import fields
from ..scene.colliders.snapshots import NOTHING
from ..scene.colliders.solids import Collider, bounds_of
from ..scene.water import looks
from ..scene.water.queries import wave_timeline
from . import resources, roofs
from .resources import View

_RINGS, _SECTORS = 6, 3  # at most, for each step of Viewport Detail...
_MOST_DETAIL = 160  # ...up to this
_FLAT_FROM = 60  # lengths of an ocean's longest wave, past which its mesh is level
_SHORTEST = 0.04  # m, of the wavelets that are added to the waves
_WAVELETS = 7  # in each octave
_MURK = 0.35, 2.8  # the least and the most optical depth of all the veils. Fitted by eye
_FOAM_SIZE = 1.1  # m, of the largest holes in foam on wide water
_BOATS_SEEN = 30  # times as far as the nearest open boat, within which others are kept dry
_LINE = 4096  # numbers in a row of the field's texture, as gpu_shaders/water.glsl reads it

_uploaded: Memo[tuple[Array, GPUTexture]] = Memo()  # by Field
_charts: Memo[tuple[int, GPUTexture]] = Memo()  # by water, with its digest
_open_boats: Part[dict[Object, list[Object]]] = Part(lambda _: {}, Change.EDIT)
_meshes: Memo[Geometry] = Memo(until_edited=True)  # of those boats


def draw(scene: Scene, obj: Object, view: View) -> None:
    surface, own = water.surface_of(scene, obj, timing.now(scene)), effect(obj).water
    if isinstance(surface, FlowSurface):
        _draw_flow(scene, obj, surface, view)
    if not isinstance(surface, WaveSurface):
        return
    axes, row = (
        surface.matrix[:2, :2] * surface.size,
        wave_timeline(scene, obj).at(timing.now(scene)),
    )
    if not (np.isfinite(surface.matrix).all() and abs(np.linalg.det(axes)) > 1e-12):
        return
    eye, width = _eye(view, surface.level), float(np.abs(axes).max())
    depth = surface.depth or min(width, BOTTOMLESS)
    is_flat = view.projection[3, 3] > 0.5
    is_under = view.matrix[2, 2] < 0 if is_flat else eye[2] < surface.sample(eye[:, None]).height[0]
    is_under |= eye[2] < surface.level - surface.swell
    murk = np.clip(2 * SECCHI * depth / own.clarity, *_MURK)
    values: dict[str, float | Array] = {
        "seen_depth": looks.seen_depth(obj),
        "murk": 1 - math.exp(-murk / VEILS),
        "opacity": 0.3 if view.is_see_through else 1,
        "is_under": float(is_under),
        "tint": np.array(own.color[:]),
        "weather": row.get("breaking", np.zeros(3)),
        "drift": np.append(-row["drift"][:2], 1 / (_FOAM_SIZE * min(0.03 + width / 4, 1))),
    }
    boats = _boats_afloat(scene, obj, surface, eye)
    heights, detail = _hull_map(scene, obj, list(boats.values()), values), own.viewport_detail
    waves = _with_wavelets(surface, row, timing.now(scene) / units.frame_rate(scene))
    textures: tuple[GPUTexture, ...] = _field_texture(scene, own.field), heights
    if surface.coast:
        textures, values = (
            (*textures, _chart_texture(obj, surface.coast)),
            values | surface.coast.sea,
        )
    _draw_sheet(
        view, eye, surface.matrix[:3, 3], axes, waves, textures, detail, values | {"is_inside": 0}
    )
    for boat, collider in boats.items():
        if (flood := floods.row_of(scene, obj, boat))[Boat.VOLUME] > 0:
            middle, plan = (
                collider.bounds.mean(axis=0),
                np.diag(np.ptp(collider.bounds, axis=0)[:2]),
            )
            middle[2], calm = flood[Boat.LEVEL], (resources.blank_texture(), heights)
            _draw_sheet(view, eye, middle, plan, waves[:0], calm, 4, values | {"is_inside": 1})


def _draw_flow(scene: Scene, obj: Object, flow: FlowSurface, view: View) -> None:
    """A quad for each cell, and a few for each stretch of a fall."""
    own, size = effect(obj).water, math.sqrt(0.2 * flow.cell)
    values = {
        "seconds": timing.now(scene) / units.frame_rate(scene),
        "level": flow.bounds[:, 2].mean(),
        "turbidity": SECCHI / own.clarity,
        "opacity": 0.3 if view.is_see_through else 1,
        "centre": np.zeros(3),
        "drift": np.array([size, 0, 0.45 / size]),
        "tint": np.array(own.color[:]),
    }
    textures = _field_texture(scene, own.flow_field), _field_texture(scene, own.field)
    count = int(flow.numbers[Head.TILES]) * CELLS + len(flow.lips) * QUADS_A_FALL
    resources.run_quads(FLOW, count, view, values, textures)


def _draw_sheet(
    view: View,
    eye: Array,
    middle: Array,
    axes: Array,
    waves: Array,
    textures: tuple[GPUTexture, ...],
    detail: int,
    values: dict[str, float | Array],
) -> None:
    """A parallelogram with those edges (2, 2) as columns. `waves` is (n, 3, 4), as the shader's."""
    to_shares = np.linalg.inv(axes)
    shares = np.clip(to_shares @ (eye - middle)[:2], -0.5, 0.5)
    centre = middle + np.append(axes @ shares, 0)  # small numbers keep float32 exact near the eye
    corners = axes @ (np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]]) / 2 - shares[:, None])
    farthest = 1.01 * float(np.hypot(*corners).max())
    longest = math.tau / np.hypot(*waves[0, 0, :2]) if len(waves) else farthest
    nearest = max(float(length(eye - centre)), min(0.5, farthest / 20))
    growth = math.log1p(min(farthest, max(_FLAT_FROM * longest, 20 * nearest)) / nearest)
    detail = min(max(detail, 4), _MOST_DETAIL)
    rings, sectors = detail * min(math.ceil(growth), _RINGS), detail * _SECTORS
    table = np.concatenate([waves, np.zeros((1, 3, 4))])
    table[:, 0, 2] = (table[:, 0, 2] + table[:, 0, :2] @ centre[:2]) % math.tau
    values = values | {
        "waves": len(waves),
        "centre": np.append(centre[:2], farthest),
        "rings": np.array([nearest, growth, max(growth / rings, 0.5 * math.tau / sectors)]),
        "edge_x": np.append(to_shares[0], shares[0]),
        "edge_y": np.append(to_shares[1], shares[1]),
        "drift": values["drift"] + centre * [1, 1, 0],
        "roof_centre": values["roof_centre"] - centre,
    }
    moved = view.matrix.copy()
    moved[:3, 3] += view.matrix[:3, :3] @ centre
    bound = resources.texture(table.astype(np.float32)), *textures
    batch, view = resources.grid(sectors, rings), replace(view, matrix=moved)
    has_coast = len(bound) == len(COAST.samplers)
    veils, surface = (COAST_VEILS, COAST) if has_coast else (WATER_VEILS, WATER)
    resources.run(veils, batch, VEILS, view, values, bound)
    # A hair behind the surface, as two shaders need not give the very same depth.
    gpu.state.depth_mask_set(not view.is_see_through)
    resources.run(veils, batch, 1, view, values | {"seen_depth": 0.01 * nearest, "murk": 0}, bound)
    gpu.state.depth_mask_set(False)
    resources.run(surface, batch, 1, view, values | {"seen_depth": 0}, bound)


def _eye(view: View, level: float) -> Array:
    """An orthographic view has none. It gets one over the middle of what it shows of the water."""
    pose = np.linalg.inv(view.matrix)
    eye, back = pose[:3, 3], pose[:3, 2]
    if view.projection[3, 3] < 0.5:
        return np.asarray(eye)
    middle = eye - back * ((eye[2] - level) / back[2] if abs(back[2]) > 0.05 else 0)
    return np.append(middle[:2], level + 1 / abs(view.projection[0, 0]))


def _with_wavelets(surface: WaveSurface, row: dict[str, Array], seconds: float) -> Array:
    """The waves, longest first, and then shorter ones in place of those that the material adds."""
    table = np.zeros((len(surface.waves), 3, 4))
    table[:, 0, :3], table[:, 1, :3] = surface.waves, surface.orbits
    table[:, 0, 3] = surface.lengths
    table[:, 1, 3] = 1  # these move the mesh, as bodies feel them
    if len(table) == 0:
        return table
    wavenumber = np.hypot(*surface.waves[:, :2].T)
    tail = min(0.16 * surface.orbits[0, 2] * wavenumber[0], 0.02)  # Phillips's constant
    if isinstance(surface, SeaSurface):
        table[:, 2, :2], tail = surface.breaking, row["sea"][2]
    last = round(_WAVELETS * math.log2(math.tau / _SHORTEST))
    numbers = np.arange(math.ceil(_WAVELETS * math.log2(wavenumber.max())), last)[: 6 * _WAVELETS]
    chance, added = random_vector(numbers + 1000, 3), np.zeros((len(numbers), 3, 4))
    short = 2 ** ((numbers + chance[:, 0]) / _WAVELETS)
    heading = (
        np.arctan2(*surface.waves[wavenumber.argmin(), 1::-1]) + (numbers * 0.618 % 1 - 0.5) * 3.4
    )
    added[:, 0, :2] = short[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
    travelled = np.sqrt(row["gravity"] * short) * seconds + added[:, 0, :2] @ row["drift"][:2]
    added[:, 0, 3] = math.tau / short
    added[:, 0, 2] = math.tau * chance[:, 1] - travelled
    # An octave's slope is α·ln 2 / 2.
    added[:, 1, 2] = np.sqrt(tail * math.log(2) / _WAVELETS) / short
    return np.concatenate([table[np.argsort(wavenumber)], added])


def _field_texture(scene: Scene, field: Object | None) -> GPUTexture:
    """Orbiting a paused view uploads nothing."""
    if field is None:
        return resources.blank_texture()
    numbers, known = fields.numbers_in(scene, field), _uploaded.get(field.session_uid)
    if known is None or not (known[0] is numbers or np.array_equal(known[0], numbers)):
        texels = padded(numbers, (len(numbers) // _LINE + 1) * _LINE).reshape(-1, _LINE // 4, 4)
        known = _uploaded[field.session_uid] = numbers, resources.texture(texels)
    return known[1]


def _chart_texture(obj: Object, coast: Coastal) -> GPUTexture:
    if _charts.get(obj.session_uid, (0,))[0] != coast.digest:
        width = _LINE // 4
        rows = padded(np.pad(coast.chart, ((0, 0), (0, 1))), -(-len(coast.chart) // width) * width)
        _charts[obj.session_uid] = coast.digest, resources.texture(rows.reshape(-1, width, 4))
    return _charts[obj.session_uid][1]


def _boats_afloat(
    scene: Scene, obj: Object, surface: WaveSurface, eye: Array
) -> dict[Object, Collider]:
    """The open ones near the eye, that have not sunk."""
    if obj not in (known := _open_boats.of(scene)):
        known[obj] = keep_out.open_boats(scene, obj)
    found, depsgraph = {}, objects.view_layer_of(scene).depsgraph
    for boat in known[obj]:
        if (copy := objects.evaluated_copy(boat, depsgraph)) and boat.visible_get():
            mesh = _meshes.get(boat.session_uid) or _meshes.setdefault(
                boat.session_uid, read_geometry(copy)
            )
            matrix = np.array(copy.matrix_world, float)
            found[boat] = Collider((boat.session_uid,), mesh, matrix, SOLID)
    if not found:
        return {}
    bounds = bounds_of(list(found.values()))
    middles, away = bounds.mean(axis=1), length(bounds.mean(axis=1) - eye)
    is_shown = bounds[:, 1, 2] > surface.sample(middles.T).height
    is_shown &= away < _BOATS_SEEN * (away + length(bounds[:, 1] - middles)).min()
    return dict(compress(found.items(), is_shown))


def _hull_map(
    scene: Scene, obj: Object, hulls: list[Collider], values: dict[str, float | Array]
) -> GPUTexture:
    """How low those reach at each place, seen from below. It adds its values to the shader's."""
    placing, heights = roofs.OPEN_AIR, resources.blank_texture()
    if hulls:
        corners = bounds_of(list(hulls)).reshape(-1, 3)
        middle, reach = (
            (corners.min(axis=0) + corners.max(axis=0)) / 2,
            np.ptp(corners, axis=0).max() / 2,
        )
        seen = NOTHING.changed({each.key: each for each in hulls})
        placing, heights = roofs.heights(scene, obj, seen, np.array([0, 0, -1.0]), middle, reach)
    values |= {name: np.asarray(each) for name, each in placing.items()}
    return heights
