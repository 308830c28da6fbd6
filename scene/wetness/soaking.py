"""Takes one film from frame to frame, through all that wets it."""

from copy import deepcopy
from functools import cached_property, partial

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, unit
from ...physics.hits import SOLID
from ...physics.impacts import ImpactKind, id_of
from ...physics.liquids import PLAIN
from ...physics.meshes import surface
from ...physics.water.query import NO_WATER, Water, remoteness, sample_waters
from ...physics.wetness import landing
from ...physics.wetness.climate import climate
from ...physics.wetness.feeding import Feeding
from ...physics.wetness.film import Film, exposure_of, toward
from ...physics.wetness.spells import RISE
from ...physics.wetness.stains import CLINGING
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import motion, timing, units
from ..access.members import members_of
from ..access.narrow import some
from ..access.state import Memo
from ..colliders import following, shelter
from ..colliders.snapshots import NOTHING, Snapshot
from ..colliders.solids import Collider
from . import films
from .dripping import LEAD, Dripping, Inflow
from .poses import Pose

_RAYS_A_FRAME = 1500  # to the sky, from a mesh that moves. Its points take turns
_LANDINGS_KEPT = 32
_FLOW_PROBES = 40  # over a flowing water
_PROBES = 9  # along each side of a mesh's bounds, at which the water's height is tried
_CARRIED_EVERY = 8  # of those samples, one is tried at each frame for a mesh that moves in rain
_SAMPLES = 800  # points that stand for the whole surface, in the water that drips from it

_exposed: Memo[tuple[object, Film]] = Memo()  # by film, as the rain found it


class Soaking:
    """A film from the scene's first frame on."""

    def __init__(self, scene: Scene, obj: Object, rest: Pose) -> None:
        own, fps = effect(obj).wetness, units.frame_rate(scene)
        frames = np.arange(timing.start(scene), timing.end(scene) + 3)
        rain = water.rainfall(scene, frames)
        self.rest, self.times = rest, frames / fps  # s, of each frame of the shot
        self.table = climate(
            frames, fps, rain.rate, own.rain_pace, own.rain_before, own.dry_time, own.start_wet
        )
        self._ground, self._sky = some(obj.parent).session_uid, rain.sky
        self._is_carried = bool(rain.rate.any()) and motion.may_move(some(obj.parent))
        self._dunked: tuple[object, float] = None, 0
        self._is_started = False
        self._landings: dict[object, Array] = {}
        if rain.rate.any() and not self._is_carried:
            self.film = self._rained_on(scene, obj)
        else:
            self.film = Film(rest.substrate, own.detail, own.dry_time)
        if own.start_wet or self._is_carried:
            self.film.cover_all()
        self.film.starts_wet = own.start_wet > 0

        rows = np.minimum(np.arange(len(frames)), self.table.rows - 1)
        pace, soaked = (self.table.columns[name][rows] for name in ("rings", "soaked"))
        self.feeding = Feeding(pace, fps) if films.has_beads(obj) else None
        self.dripping = (
            Dripping(scene, obj, rest) if own.drips and any(units.gravity(scene)) else None
        )
        self._running = rain.rate * soaked  # m/s of rain that runs off, at each frame
        self._waterline, self._liquid = float(NO_WATER), PLAIN
        self._was_under = np.zeros(_SAMPLES, bool)
        if self.dripping and rain.rate.any() and not self._is_carried:
            before = np.full(int(LEAD * fps), self._running[0])
            caught = self._caught(scene, rest, lasting=True)
            self.dripping.foretell(scene, obj, *caught, np.concatenate([before, self._running]))

    def advance(self, scene: Scene, obj: Object, pose: Pose, impacts: Array, skipped: int) -> None:
        """To the scene's frame. Over a gap, the last frame's impacts stand for all."""
        frame, fps, now = timing.frame(scene), units.frame_rate(scene), units.current_time(scene)
        film, pose = self.film, pose.shaped_like(self.rest)
        film.head_start, lasted = 0, 1.0 + skipped
        if len(marking := self._outside_the_rain(scene, pose, impacts)):
            spots = self._spots_from(marking, pose, fps).copy()
            lasted += 0 if self._is_started else _preroll(scene) * fps
            spots["volume"] *= lasted
            film.spots.add(spots, now)
            film.head_start = (lasted - 1) / fps
        turn = self.rest.matrix[:3, :3] @ pose.inverse[:3, :3]
        film.stain(now, frame, unit(turn @ units.gravity(scene)))
        self._waterline = float(NO_WATER)
        if waters := water.surfaces(scene, frame):
            self._dunk(scene, pose, waters, now, frame)
        if self._is_carried:
            self._carry_through_rain(scene, pose, now, frame)
        film.dry(now + 1 / fps)
        own, row = impacts[impacts["target"] == id_of(self._ground)], frame - timing.start(scene)
        if self.feeding:
            self.feeding.note(
                max(row, 0) * self._is_started, own["volume"].sum() * fps, self._waterline
            )
        if self.dripping:
            inflows = [
                self.dripping.overflowing(pose, frame, own, lasted),
                self._lifted(pose, waters),
            ]
            if self._is_carried and (rate := self._running.take(row, mode="clip")):
                places, areas = self._caught(scene, pose, lasting=False)
                inflows.append((places, areas * rate / fps, np.zeros((len(areas), len(PLAIN)))))
            inflows = [each for each in inflows if len(each[0])]
            self.dripping.advance(scene, obj, pose, inflows, lasted)
        self._is_started = True

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        """Points spread evenly over the mesh, each as three vertices and their weights."""
        substrate = self.rest.substrate
        return surface.scatter_mixes(
            substrate.vertices, substrate.triangles[substrate.is_used], _SAMPLES
        )

    def _caught(self, scene: Scene, pose: Pose, lasting: bool) -> tuple[Array, Array]:
        """Points that the rain reaches, and the m² of it that each catches."""
        every = 1 if lasting else _CARRIED_EVERY
        corners, weights = (each[timing.frame(scene) % every :: every] for each in self._samples)
        places, normals = pose.placed(corners, weights), toward(pose.normals_of(corners), self._sky)
        roofs = self._roofs(scene, pose)
        roofs = shelter.lasting(scene, roofs, self._ground) if lasting else roofs
        is_open = (
            exposure_of(places, normals, self._sky, partial(shelter.is_clear, roofs, self._sky)) > 0
        )
        areas = abs(normals @ self._sky) / self._sky[2] * self.rest.substrate.area / len(places)
        return places[is_open], areas[is_open]

    def _lifted(self, pose: Pose, waters: list[Water]) -> Inflow:
        """The water that clings to what has come out of a water since the last frame."""
        places, is_under = np.zeros((_SAMPLES, 3)), np.zeros(_SAMPLES, bool)
        if self._waterline > NO_WATER or self._was_under.any():
            places = pose.placed(*self._samples)
            is_under = sample_waters(waters, places.T.astype(np.float32)).height > places[:, 2]
        places, self._was_under = places[self._was_under & ~is_under], is_under
        volumes = np.full(len(places), CLINGING * self.rest.substrate.area / _SAMPLES)
        return places, volumes, np.tile(self._liquid, (len(places), 1))

    def _outside_the_rain(self, scene: Scene, pose: Pose, impacts: Array) -> Array:
        """Without the drops of plain water that land where rain has soaked it already."""
        is_plain = (impacts["kind"] == ImpactKind.SPRAY) & ~impacts["liquid"].any(axis=1)
        row = self.table.at(min(timing.frame(scene), timing.end(scene)))
        if not (is_plain.any() and row["soaked"] > 0.99 and row["rings"] > 0):
            return impacts
        is_clear = partial(shelter.is_clear, self._roofs(scene, pose), self._sky)
        drops = impacts[is_plain]
        is_plain[is_plain] = exposure_of(drops["place"], drops["normal"], self._sky, is_clear) > 0.8
        return impacts[~is_plain]

    def _spots_from(self, impacts: Array, pose: Pose, fps: float) -> Array:
        """A steady jet repeats its hits."""
        key = pose.digest, *(impacts[name].tobytes() for name in ("place", "volume", "liquid"))
        if key not in self._landings:
            if len(self._landings) > _LANDINGS_KEPT:
                self._landings.clear()
            nearest, below = (partial(pose.find, self.rest, each) for each in (False, True))
            normals, own = self.film.substrate.normals, id_of(self._ground)
            self._landings[key] = landing.spots_from(impacts, own, fps, nearest, below, normals)
        return self._landings[key]

    def _rained_on(self, scene: Scene, obj: Object) -> Film:
        own = effect(obj).wetness
        roofs = shelter.lasting(scene, self._roofs(scene, self.rest), self._ground)
        key = roofs.digest, self.rest.digest, self._sky.tobytes(), own.detail, own.dry_time
        known = _exposed.get(obj.session_uid)
        if known is None or known[0] != key:
            film = Film(self.rest.substrate, own.detail, own.dry_time)
            film.expose(self._sky, partial(shelter.is_clear, roofs, self._sky))
            known = _exposed[obj.session_uid] = key, film
        return deepcopy(known[1], {id(known[1].substrate): known[1].substrate})

    def _roofs(self, scene: Scene, pose: Pose) -> Snapshot:
        rain = effect(water.rains(scene)[0]).snow
        roofs = following.solids(scene, rain.colliders) if rain.shelter else NOTHING
        own = Collider((self._ground,), pose.geometry, pose.matrix, SOLID)
        return roofs.changed({own.key: own})

    def _placed(self, pose: Pose, rows: Array) -> Array:
        """Where those points of the film are now."""
        points = self.film.tiling.points
        if pose.geometry is self.rest.geometry:
            moved = pose.matrix @ self.rest.inverse
            return np.asarray(points[rows] @ moved[:3, :3].T + moved[:3, 3])
        return pose.placed(*self.film.anchors(rows))

    def _dunk(self, scene: Scene, pose: Pose, waters: list[Water], now: float, frame: int) -> None:
        def depth_at(points: Array) -> Array:
            if len(points) == 0:
                return np.zeros(0)
            return np.asarray(
                sample_waters(waters, points.T.astype(np.float32)).height - points[:, 2]
            )

        low, high = pose.bounds
        shares = np.indices((_PROBES, _PROBES, 1)).reshape(3, -1).T / (_PROBES - 1)
        probes = np.vstack([low + (high - low) * shares, *_middles(scene, low, high)])
        probed = depth_at(probes)
        self._waterline = round(low[2] + probed.max(), 2) if probed.max() > 0 else float(NO_WATER)
        key = pose.digest, probed.tobytes()
        is_renewed = key == self._dunked[0] and now < self._dunked[1] + self.film.spells.hold / 3
        if probed.max() > -self.film.detail and not is_renewed:
            self._dunked = key, now
            self._liquid = _liquid_at(scene, probes[probed.argmax()], frame)
            self.film.dunk(
                lambda rows: depth_at(self._placed(pose, rows)), self._liquid, now, frame
            )

    def _carry_through_rain(self, scene: Scene, pose: Pose, now: float, frame: int) -> None:
        row, film = self.table.at(min(frame, timing.end(scene))), self.film
        if row["rings"] > 0:
            if not self._is_started:
                film.even_out()
            count = len(film.tiling.points)
            turns = -(-count // _RAYS_A_FRAME) if self._is_started else 1
            rows = np.arange(frame % turns, count, turns)
            normals = pose.normals_of(film.substrate.triangles[film.tiling.homes[rows]])
            is_clear = partial(shelter.is_clear, self._roofs(scene, pose), self._sky)
            level = exposure_of(
                self._placed(pose, rows), toward(normals, self._sky), self._sky, is_clear
            )
            since = now if self._is_started else now - RISE  # so that a shot can open wet
            film.rain_on(rows, level * row["soaked"], since, now)


def _preroll(scene: Scene) -> float:
    return max((effect(obj).jet.preroll for obj in members_of(scene)[Kind.JET]), default=0)


def _liquid_at(scene: Scene, place: Array, frame: int) -> Array:
    """That of the water which a place is in."""
    point, found = place[:, None].astype(np.float32), []
    for obj in members_of(scene)[Kind.WATER]:
        if each := water.surface_of(scene, obj, frame):
            found.append((float(remoteness(each, each.sample(point), point[2])[0]), obj))
    return water.liquid_in(scene, min(found, key=lambda each: each[0])[1])


def _middles(scene: Scene, low: Array, high: Array) -> list[Array]:
    """A small water may lie between the probes."""
    places = [np.array(o.matrix_world.translation, float) for o in members_of(scene)[Kind.WATER]]
    flows = (each.some_places(_FLOW_PROBES) for each in water.flow_surfaces(scene))
    places += [place for each in flows for place in each]
    return [np.append(np.clip(place, low, high)[:2], low[2]) for place in places]
