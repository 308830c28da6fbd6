"""The surface of each water, at any frame."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...physics.arrays import Array, transform
from ...physics.coast.surface import Coastal
from ...physics.coast.trains import with_train
from ...physics.flow.surface import FlowSurface
from ...physics.history import FrameHistory
from ...physics.timeline import Timeline, make_timeline
from ...physics.water import waves
from ...physics.water.basin import FilledSurface, filled_timeline
from ...physics.water.mesh_water import HeightField, MeshWater
from ...physics.water.query import Levelled, Water
from ...physics.water.sea import SeaSurface, sea_timeline
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from ...properties.kinds import TRAITS, Kind
from ..access import animation, objects, timelines, timing, units
from ..access.members import members_of
from ..access.meshes import read_geometry
from ..access.narrow import some
from ..access.state import Memo, Part
from ..cache import fields
from . import coasts, contents, lenses
from .basins import basin_of

_SETTINGS = (
    "density", "size", "depth", "wave_height", "wavelength", "direction", "spread", "irregularity",
    "choppiness", "seed", "current", "detail", "viewport_detail",
)  # fmt: skip
_OF_SURF = "surf", "foam", "splash"
_OF_A_SEA = (
    *_SETTINGS, *_OF_SURF, "wind_speed", "fetch", "swell_height", "swell_period", "swell_direction",
)  # fmt: skip
Surface = WaveSurface | MeshWater | FlowSurface
MAX_OCEAN_DETAIL = 768  # about five million points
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
    timeline: Timeline
    surface: WaveSurface


_seen: Part[dict[int, _Seen]] = Part(lambda _: {})
_last_flows: Memo[FlowSurface] = Memo()  # by water
_last_waves: Memo[_Waves] = Memo()  # by water
_all: Part[dict[int, WaveSurface]] = Part(lambda _: {})  # as `wave_surfaces` last gave them


def wave_timeline(scene: Scene, obj: Object) -> Timeline:
    fps, gravity = units.frame_rate(scene), gravity_for(scene)
    if basin := basin_of(obj):
        build = partial(filled_timeline, fps=fps, gravity=gravity, basin=basin)
        names = (*_SETTINGS, "level")
        return timelines.timeline_of(scene, obj, Kind.WATER, names, build, (gravity, basin))
    if is_ocean(obj):
        ocean, view = partial(_ocean_timeline, scene), (gravity, lenses.digest(scene))
        varies = lenses.varies(scene)
        return timelines.timeline_of(scene, obj, Kind.WATER, _OF_A_SEA, ocean, view, varies)
    is_a_sea = is_natural(obj)
    build = partial(_bounded_timeline, fps=fps, gravity=gravity, is_a_sea=is_a_sea)
    read = _OF_A_SEA if is_a_sea else (*_SETTINGS, *_OF_SURF)
    return timelines.timeline_of(scene, obj, Kind.WATER, read, build, gravity)


def is_ocean(obj: Object) -> bool:
    water = effect(obj).water
    return water.is_ocean and not (water.basin or water.flows) and objects.is_generated(obj)


def flows(obj: Object) -> bool:
    """With its nodes applied, it is a mesh like any other."""
    return effect(obj).water.flows and objects.is_generated(obj)


def is_drawn(obj: Object) -> bool:
    """Whether shaders show it in viewports, in place of its mesh."""
    modifier = objects.find_modifier(obj, TRAITS[Kind.WATER].role)
    return bool(modifier and not modifier.show_viewport)


def is_natural(obj: Object) -> bool:
    """Whether a water with an edge has a sea's waves. A calm, or one regular wave, needs none."""
    water = effect(obj).water
    if not water.is_natural or water.basin:
        return False
    keyed = {path.rpartition(".")[2] for path in animation.animated_paths(obj)}
    return all(name in keyed or getattr(water, name) for name in ("wave_height", "irregularity"))


def _bounded_timeline(
    frames: Array, settings: dict[str, Array], fps: float, gravity: float, is_a_sea: bool
) -> Timeline:
    build = partial(sea_timeline, is_endless=False) if is_a_sea else waves.wave_timeline
    return with_train(build(frames, settings, fps, gravity), frames, settings, fps, is_ocean=False)


def _ocean_timeline(scene: Scene, frames: Array, settings: dict[str, Array]) -> Timeline:
    settings = settings | {"detail": np.minimum(settings["detail"], MAX_OCEAN_DETAIL)}
    fps = units.frame_rate(scene)
    sea = sea_timeline(frames, settings, fps, gravity_for(scene), is_endless=True)
    sea = with_train(sea, frames, settings, fps, is_ocean=True)
    view = make_timeline(frames, lenses.columns(scene, frames))
    return replace(sea, columns=sea.columns | view.columns)


def follow(scene: Scene, depsgraph: Depsgraph) -> None:
    """Notes each water as just evaluated. Nothing else tells how fast a mesh or a level moves."""
    known = _seen.of(scene)
    uids = {obj: obj.session_uid for obj in members_of(scene)[Kind.WATER]}
    known = _seen.put(scene, {uid: known.get(uid) or _Seen() for uid in uids.values()})
    for obj, uid in uids.items():
        seen = known[uid]
        sighting = _sighting(obj, depsgraph, next(iter(seen.frames.recent()), None))
        seen.frames.note(timing.frame(scene), sighting)
        if timing.frame(scene) == timing.start(scene):
            seen.first_shape = sighting.shape


def surfaces(scene: Scene, frame: float) -> list[Water]:
    """The waters at `frame`, which lies up to two frames after the one last followed."""
    found = (surface_of(scene, obj, frame) for obj in members_of(scene)[Kind.WATER])
    return list(filter(None, found))


def floating_surfaces(scene: Scene, frame: float) -> list[Water]:
    """Those of `surfaces` that bodies float on. A vessel does not float on its own contents."""
    waters = filterfalse(contents.is_afloat, members_of(scene)[Kind.WATER])
    return list(filter(None, (surface_of(scene, obj, frame) for obj in waters)))


def volume_in(scene: Scene, obj: Object) -> float:
    """m³ in a filled water at the frame shown, and 0 for any other."""
    surface = surface_of(scene, obj, timing.now(scene))
    return surface.volume if isinstance(surface, FilledSurface) else 0.0


def weight_of(scene: Scene, obj: Object, origin: Array, rotation: Array) -> Array:
    """A filled water's mass, and that times its centre, in the axes of a body at that pose."""
    mass, held = volume_in(scene, obj) * effect(obj).water.density, contents.contents_of(scene, obj)
    middle = effect(obj).water.level * some(basin_of(obj)).height / 2
    centre = np.array([0, 0, middle]) if held is None else held["centre_of_mass"]
    arm = (transform(np.array(obj.matrix_world, float), centre) - origin) @ rotation
    return mass * np.append(1, arm)


def surface_of(scene: Scene, obj: Object, frame: float) -> Surface | None:
    """None for a mesh that has not been followed yet, and for a flow that is dry.

    A flow is as it was last shown, whatever the frame.
    """
    if flows(obj):
        return _flow_surface(scene, obj)
    return (_wave_surface if _has_a_formula(obj) else _mesh_surface)(scene, obj, frame)


def has_ripples(obj: Object) -> bool:
    """At any frame."""
    is_keyed = "waterworks.water.ripples" in animation.animated_paths(obj)
    return (is_keyed or effect(obj).water.ripples > 0) and not contents.is_carried(obj)


def wave_surfaces(scene: Scene, frame: float) -> dict[int, WaveSurface]:
    """Those of `surfaces` that have a formula, by `session_uid`. Alike askers get the same dict."""
    waters = filter(_has_a_formula, members_of(scene)[Kind.WATER])
    found, last = {o.session_uid: _wave_surface(scene, o, frame) for o in waters}, _all.of(scene)
    is_same = found.keys() == last.keys() and all(found[uid] is last[uid] for uid in found)
    return last if is_same else _all.put(scene, found)


def _has_a_formula(obj: Object) -> bool:
    return objects.is_generated(obj) and not effect(obj).water.flows


def _wave_surface(scene: Scene, obj: Object, frame: float) -> WaveSurface:
    table, (matrix, rise) = wave_timeline(scene, obj), _placing(scene, obj, frame)
    held = contents.contents_of(scene, obj) if effect(obj).water.vessel_field else None
    # One that has neither waves nor keys is the same at every frame.
    is_still = table.rows == 2 and not table.lists and not table.columns["orbit0"].any()
    moment = None if is_still and not coasts.digest_of(obj) else frame
    key = (
        moment,
        matrix.copy(),
        rise,
        coasts.digest_of(obj),
        None if held is None else held.tobytes(),
    )
    known = _last_waves.get(obj.session_uid)
    if known is None or known.timeline is not table or known.key != key:
        surface = _surface(obj, table, frame, np.array(matrix, float), rise, held)
        known = _last_waves[obj.session_uid] = _Waves(key, table, surface)
    return known.surface


def calm_surfaces(scene: Scene) -> list[Water]:
    """The waters that bodies float on as they are now, without their waves."""
    return [
        each.calmed() if isinstance(each, WaveSurface) else Levelled(each)
        for each in floating_surfaces(scene, timing.frame(scene))
    ]


def first_shape(scene: Scene, obj: Object) -> object:
    """Changes with what a mesh water evaluates to on the first frame."""
    return _seen.of(scene).get(obj.session_uid, _Seen()).first_shape


def _surface(
    obj: Object, table: Timeline, frame: float, matrix: Array, rise: float, held: Array | None
) -> WaveSurface:
    if basin := basin_of(obj):
        filled = FilledSurface.within(basin, table, frame, matrix, rise)
        return filled if held is None else filled.holding(held, rise)
    surface: WaveSurface
    if table.lists:
        surface = SeaSurface.of(table, frame, matrix, rise, is_ocean(obj))
    else:
        surface = WaveSurface.at(table, frame, matrix, rise)
    if "surf" in table.columns and (digest := coasts.digest_of(obj)):
        coast = Coastal.at(coasts.chart_of(obj), digest, table.at(frame), surface.level)
        return replace(surface, coast=coast)
    return surface


def _sighting(obj: Object, depsgraph: Depsgraph, last: _Sighting | None) -> _Sighting:
    level = obj.matrix_world.translation.z
    if objects.is_generated(obj):
        return _Sighting(level)
    geometry, matrix = read_geometry(obj.evaluated_get(depsgraph)), obj.matrix_world.copy()
    if last and last.shape == (geometry.digest, matrix):
        return last
    vertices = np.nan_to_num(transform(np.array(matrix, float), geometry.vertices))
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
    if keyed and not any(each.animation_data for each in (obj, *objects.ancestors(obj))):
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
    heights = [each.heights for each in recent if each.heights]
    settings = gravity_for(scene), water.depth, water.density, np.array(water.current, float)
    return MeshWater(heights, 1 / units.frame_rate(scene), ahead, *settings) if heights else None


def flow_surfaces(scene: Scene) -> list[FlowSurface]:
    found = (_flow_surface(scene, obj) for obj in members_of(scene)[Kind.WATER] if flows(obj))
    return list(filter(None, found))


def _flow_surface(scene: Scene, obj: Object) -> FlowSurface | None:
    own, known = effect(obj).water, _last_flows.get(obj.session_uid)
    numbers = fields.numbers_in(scene, own.flow_field)
    if len(numbers) == 0:
        return None
    if not (
        known and known.numbers.ctypes.data == numbers.ctypes.data and known.density == own.density
    ):
        known = _last_flows[obj.session_uid] = FlowSurface(numbers, own.density)
    return known


def gravity_for(scene: Scene) -> float:
    return math.hypot(*units.gravity(scene)) or _STANDARD_GRAVITY
