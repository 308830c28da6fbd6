"""Gathers all that a water's coast is made from."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from bpy.types import Collection, Object, Scene

from ...physics.arrays import Array, transform
from ...physics.coast import charting
from ...physics.coast.chart import MARKS, box_of
from ...physics.coast.charting import Coast, Tide
from ...physics.coast.seabed import DEEP, RUN_UP
from ...physics.coast.trains import Train
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import animation, extents, objects, timing, units
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.narrow import some
from ..colliders import following, listing
from ..colliders.snapshots import Index, Snapshot
from ..colliders.solids import Collider, Scatter, Solid, bounds_of
from ..colliders.triangles import GroundReader, meeting

_SMALLEST = 0.25  # wavelengths across, that the solids must make up together to be land...
_ALWAYS_LAND = 8.0  # ...or m, in long waves
_STRAY = 0.5, 6  # wavelengths: a narrower solid that is further than this from the land is left out
_MOST_TRIANGLES = 300_000  # of the instances of one object
_PEBBLE = 0.7  # wave heights across, under which instances are only the ground's roughness
_EVERYWHERE = np.outer([-1e9, 1e9], [1, 1])


@dataclass(frozen=True)
class Survey:
    train: Train
    tide: Tide
    within: Array | None  # (2, 2) in plan, or None for an ocean
    solids: list[Solid]

    @cached_property
    def digest(self) -> int:
        """Above 0, and the same after the file is opened again."""
        facts = np.concatenate(
            [
                self.train,
                self.tide.levels,
                self.tide[1:],
                _EVERYWHERE if self.within is None else self.within,
            ],
            None,
        )
        return (zlib.crc32(facts.tobytes()) + sum(map(_shape_digest, self.solids))) % (1 << 30) + 1

    def charted(self) -> Coast | None:
        reader = GroundReader(Snapshot(Index(self.solids)), 0)
        return charting.chart_coast(reader(_EVERYWHERE), self.train, self.tide, self.within)


def train_of(scene: Scene, obj: Object) -> Train | None:
    """None for a water that has no surf, whatever the ground."""
    is_open = objects.is_generated(obj) and not (effect(obj).water.basin or water.flows(obj))
    return Train.of(water.wave_timeline(scene, obj)) if is_open else None


def reach_of(scene: Scene, obj: Object) -> Array:
    """(2, 3), round all the ground that its chart has read. It has no rows if there is no chart."""
    if not (water.coasts.digest_of(obj) and (train := train_of(scene, obj))):
        return np.empty((0, 3))
    return _reach(train, _extent(scene, obj)[0], box_of(water.coasts.chart_of(obj)))


def land_of(scene: Scene, obj: Object) -> list[Object]:
    """The objects that are large enough to make a coast, wherever they are."""
    if (train := train_of(scene, obj)) is None:
        return []
    low, high = _reach(train, *_extent(scene, obj))

    def is_land(each: Object) -> bool:
        bounds = extents.still_bounds(each)
        is_met = bounds is not None and (bounds[0] < high).all() and (bounds[1] > low).all()
        return bool(is_met and _is_wide(some(bounds)[None], train))

    return list(
        filter(is_land, listing.listing_for(scene, effect(obj).water.colliders).shown.values())
    )


def _widths(bounds: Array) -> Array:
    """The longer side in plan, of each of (n, 2, 3)."""
    return np.asarray(np.ptp(bounds, axis=1)[:, :2].max(axis=1))


def _is_wide(bounds: Array, train: Train) -> bool:
    """Whether solids with those bounds (n, 2, 3) are enough land together."""
    width = np.linalg.norm(_widths(bounds))
    return bool(width > min(_SMALLEST * train.wavelength, _ALWAYS_LAND))


def facts_of(scene: Scene, obj: Object) -> object:
    """Cheap, and it changes with all that a survey reads but the ground."""
    pose, keys = animation.keyed_pose(obj, timing.start(scene)), animation.curves_under(obj, "")
    return train_of(scene, obj), pose, animation.curves_digest(keys), timing.span(scene)


def has_ground_changed(scene: Scene, obj: Object, evaluation: Evaluation) -> bool:
    colliders = effect(obj).water.colliders
    changed = {block.session_uid for block, *changes in evaluation.updates if any(changes)}
    hit = changed & listing.listing_for(scene, colliders).shown.keys()
    return bool(hit - {obj.session_uid} and hit - _no_ground(scene, colliders))


def survey_of(scene: Scene, obj: Object) -> Survey | None:
    """None if no land is near."""
    if (train := train_of(scene, obj)) is None:
        return None
    (tide, within), colliders = _extent(scene, obj), effect(obj).water.colliders
    reach, passed = _reach(train, tide, within), _no_ground(scene, colliders)

    def is_met(bounds: Array) -> Array:
        is_level = (bounds[:, 0, 2] < reach[1, 2]) & (bounds[:, 1, 2] > reach[0, 2])
        return is_level & meeting(reach[None, :, :2], bounds)

    met = (s for s in following.solids(scene, colliders).solids(is_met) if s.owner not in passed)
    level = tide.levels.max()
    kept = (_wading(s, is_met, level, train) if isinstance(s, Scatter) else s for s in met)
    solids = _without_strays(list(filter(None, kept)), level, train.wavelength)
    return Survey(train, tide, within, solids) if _is_wide(bounds_of(solids), train) else None


def _wading(
    scatter: Scatter, is_met: Callable[[Array], Array], level: float, train: Train
) -> Scatter | None:
    """Its instances that stand in the water, but no pebbles. The widest count, within a budget."""
    bounds = scatter.boxes.bounds
    widths = _widths(bounds)
    is_wanted = is_met(bounds) & (bounds[:, 0, 2] < level) & (widths > _PEBBLE * train.height)
    rows = np.flatnonzero(is_wanted)[np.argsort(-widths[is_wanted], kind="stable")]
    triangles = np.array([len(each.triangles) for each in scatter.geometries])[
        scatter.choices[rows]
    ]
    rows = rows[np.cumsum(triangles) - triangles < _MOST_TRIANGLES]
    kept = {name: getattr(scatter, name)[rows] for name in ("choices", "matrices", "ids")}
    return replace(scatter, **kept) if len(rows) else None


def _without_strays(solids: list[Solid], level: float, wavelength: float) -> list[Solid]:
    """A small thing far from the land would only make the chart wider, and so coarser."""
    bounds = bounds_of(solids)
    is_wide = _widths(bounds) > _STRAY[0] * wavelength
    if len(land := bounds[is_wide & (bounds[:, 1, 2] > level), :, :2]) == 0:
        return solids
    box = np.array([land[:, 0].min(axis=0), land[:, 1].max(axis=0)])
    box += np.array([[-1], [1]]) * (_STRAY[1] * wavelength)
    return list(compress(solids, is_wide | meeting(box[None], bounds)))


def _no_ground(scene: Scene, colliders: Collection | None) -> set[int]:
    """The owners of what is water, or may move."""
    found, listed = members_of(scene), listing.listing_for(scene, colliders)
    others = (*found[Kind.WATER], *found[Kind.COVER], *found[Kind.FLOATER], *found.parts)
    return {obj.session_uid for obj in (*others, *listed.movable)}


def _extent(scene: Scene, obj: Object) -> tuple[Tide, Array | None]:
    """Its tide, and where it ever lies in plan."""
    first, last = timing.start(scene), timing.end(scene)
    is_keyed = any(each.animation_data for each in (obj, *objects.ancestors(obj)))
    frames = np.linspace(first, last, MARKS if is_keyed else 1)
    poses = np.array([animation.keyed_pose(obj, frame) for frame in frames.tolist()], float)
    poses = np.nan_to_num(poses, posinf=0, neginf=0)
    levels, fps = poses[:, 2, 3], units.frame_rate(scene)
    tide = Tide(levels, first / fps, last / fps) if np.ptp(levels) else Tide(levels[:1])
    if water.is_ocean(obj):
        return tide, None
    half = water.wave_timeline(scene, obj).columns["size"].max() / 2
    square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * float(half)
    corners = np.vstack([transform(pose, square)[:, :2] for pose in poses])
    return tide, np.array([corners.min(axis=0), corners.max(axis=0)])


def _reach(train: Train, tide: Tide, within: Array | None) -> Array:
    heights = tide.levels.min() - DEEP * train.wavelength, tide.levels.max() + RUN_UP * train.height
    return np.column_stack([_EVERYWHERE if within is None else within, heights])


def _shape_digest(solid: Solid) -> int:
    if isinstance(solid, Collider):
        return zlib.crc32(solid.matrix.tobytes(), solid.geometry.digest % (1 << 32)) + (
            solid.geometry.digest >> 32
        )
    shapes = sum(each.digest for each in solid.geometries)
    return zlib.crc32(solid.matrices.tobytes() + solid.choices.tobytes()) + shapes
