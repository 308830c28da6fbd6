"""Takes the drips of one film from frame to frame."""

from functools import partial

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, length, transform
from ...physics.hits import SOLID, Cast
from ...physics.impacts import id_of
from ...physics.liquids import PLAIN
from ...physics.wetness import drips, outlets
from ...physics.wetness.drips import Runoff
from ...physics.wetness.stains import STANDING
from ...properties.effects import effect
from ..access import timing, units
from ..access.narrow import some
from ..colliders import following, shelter
from ..colliders.raycast import Caster, Clearance
from ..colliders.snapshots import Snapshot
from ..colliders.solids import Collider
from .poses import Pose

LEAD = 2.5  # s for which water that was coming before a run's first frame is followed
_SOUGHT_EVERY = 12  # frames, between searches for the outlets of a mesh that turns or bends
_TURNED = 0.05  # the change in a vertex's height, over the mesh's size, that calls for a search
_LEVEL = 0.97  # z of a normal on which water pools
_MOST_FORETOLD = 100_000  # drops in a shot. Rain makes no more after those
_FASTEST = 30.0  # m/s. An outlet that moves faster has jumped, and throws nothing

Inflow = tuple[Array, Array, Array]  # places in the world, with a volume and a liquid for each


class Dripping:
    def __init__(self, scene: Scene, obj: Object, rest: Pose) -> None:
        own = effect(obj).wetness
        self._rest, self._share, self._dry_time = rest, own.drips, own.dry_time
        self._fps, self._gravity = units.frame_rate(scene), np.array(units.gravity(scene))
        self._source, self._ground = id_of(obj.session_uid), some(obj.parent).session_uid
        self.outlets = np.zeros(0, outlets.OUTLET)  # all that it has had. The last are in use
        self._first, self._sought_at, self._heights = 0, 0, np.zeros(0)
        self._runoff = Runoff(0, own.dry_time)
        self._last_pose, self._pooled = rest, 0.0  # m³
        self._hanging, self._falling, self._foretold = np.zeros((3, 0), drips.DRIP)
        self._gone: list[Array] = []  # in batches, all that have left their outlets
        self.sent: dict[int, Array] = {}  # by frame, the impacts that are due
        self.targets: set[int] = set()
        self.version = 0

    @property
    def drops(self) -> Array:
        every = drips.all_of([self._foretold, *self._gone, self._hanging])
        return every[np.lexsort((every["outlet"], every["begins"]))]

    def foretell(self, scene: Scene, obj: Object, points: Array, areas: Array, rain: Array) -> None:
        """For a mesh that stands still, so that its drips are right at any frame.

        Each point catches `rain` on its area. That is in m/s, for each frame from `LEAD` before.
        """
        self._seek(self._rest, timing.frame(scene))
        if len(places := self._places(self._rest)) == 0:
            return
        below = shelter.lasting(scene, _below(scene, obj), self._ground)
        is_free = drips.are_free(places, self._cast_at(below, None))
        shares = (areas @ outlets.shares_of(places, points) * is_free)[None]
        runoff, batches, count = Runoff(len(places), self._dry_time), [], 0
        first = timing.start(scene) - int(LEAD * self._fps)
        for frame, rate in enumerate(rain.tolist(), first):
            if frame == timing.start(scene) - int(LEAD * self._fps / 2):
                runoff.settle()
            if count < _MOST_FORETOLD and (rate or not runoff.is_spent):
                runoff.add(shares, np.array([rate * self._share / self._fps]), PLAIN[None])
                batches.append(runoff.step(frame / self._fps, 1 / self._fps))
                count += len(batches[-1])
        drops, tried = drips.all_of(batches), np.zeros(len(places), drips.DRIP)
        tried["start"] = places
        self._let_fall(tried, below, self._rest)
        tried = tried[drops["outlet"]]
        tried["impact"]["volume"] = drops["impact"]["volume"]
        for name in ("start", "room", "impact"):
            drops[name] = tried[name]
        drops["lands"] = drops["impact"]["time"] = drops["leaves"] + tried["lands"]
        self._note_targets(drops)
        self._foretold = drops[np.argsort(drops["lands"], kind="stable")]

    def advance(
        self, scene: Scene, obj: Object, pose: Pose, water: list[Inflow], lasted: float
    ) -> None:
        """`water` has come to the mesh in each of the last `lasted` frames."""
        frame = timing.frame(scene)
        if water or len(self._hanging) or not self._runoff.is_spent:
            self._seek(pose, frame)
            begun = self._run_off(pose, water, frame, min(int(lasted), int(LEAD * self._fps)))
            self._release(scene, obj, pose, begun, max(lasted, 1))
        self._last_pose = pose
        # What reads impacts may step before this does, so each frame's are known a frame ahead.
        since, until = frame / self._fps, (frame + 1) / self._fps
        first, last = np.searchsorted(self._foretold["lands"], [since, until], "right")
        is_due = self._falling["lands"] <= until
        due = drips.all_of([self._foretold[first:last], self._falling[is_due]])["impact"]
        self._falling = self._falling[~is_due]
        if len(due := due[(due["target"] > 0) & (due["time"] > since - 1 / self._fps)]):
            due["time"], self.sent[frame + 1] = np.maximum(due["time"], since + 1e-6), due

    def overflowing(self, pose: Pose, frame: int, impacts: Array, lasted: float) -> Inflow:
        """Of its own impacts. On a level top they pool, until that is as wide as to an outlet."""
        is_level = impacts["normal"][:, 2] > _LEVEL
        if is_level.any():
            self._seek(pose, frame)
            self._pooled += impacts["volume"][is_level].sum() * lasted
            gaps = length((impacts["place"][:, None] - self._places(pose))[..., :2])
            room = np.pi * gaps.min(axis=1, initial=np.inf) ** 2 * STANDING
            impacts = impacts[~is_level | (self._pooled > room)]
        return impacts["place"], impacts["volume"], impacts["liquid"]

    def _run_off(self, pose: Pose, water: list[Inflow], frame: int, frames: int) -> Array:
        if len(places := self._places(pose)) == 0:
            return drips.all_of([])
        shared = [(outlets.shares_of(places, points), *rest) for points, *rest in water]
        batches = []
        for each in range(frame + 1 - max(frames, 1), frame + 1):
            for shares, volumes, liquids in shared:
                self._runoff.add(shares, volumes * self._share, liquids)
            batches.append(self._runoff.step(each / self._fps, 1 / self._fps))
        begun = drips.all_of(batches)
        begun["outlet"] += self._first
        return begun

    def _release(self, scene: Scene, obj: Object, pose: Pose, begun: Array, frames: float) -> None:
        """A drop that still hangs has no fall yet. In slow motion it waits for the next frame."""
        if len(begun):
            at = self.outlets[begun["outlet"]]
            places = pose.placed(at["corners"], at["weights"])
            begun = begun[drips.are_free(places, self._cast_at(_below(scene, obj), None))]
        now, drops = timing.frame(scene) / self._fps, drips.all_of([self._hanging, begun])
        drops["lands"] = np.inf
        is_gone = drops["leaves"] <= now
        gone, self._hanging = drops[is_gone], drops[~is_gone]
        if len(gone):
            at = self.outlets[gone["outlet"]]
            here, before = (p.placed(at["corners"], at["weights"]) for p in (pose, self._last_pose))
            velocity = (here - before) * self._fps / frames
            gone["velocity"] = velocity * (length(velocity) < _FASTEST)[:, None]
            gone["start"] = here - gone["velocity"] * (now - gone["leaves"])[:, None]
            self._let_fall(gone, _below(scene, obj), pose)
            self._gone.append(gone)
            self._note_targets(gone)
            self._falling = drips.all_of([self._falling, gone])
        self.version += bool(len(gone) or len(begun))

    def _let_fall(self, drops: Array, below: Snapshot, pose: Pose) -> None:
        """A mesh that moves is out of the way by the time that its drops would meet it."""
        own = Collider((self._ground,), pose.geometry, pose.matrix, SOLID)
        is_still = pose.digest == self._last_pose.digest
        drips.let_fall(drops, self._gravity, self._cast_at(below, own if is_still else None))
        drops["impact"]["source"] = self._source

    def _cast_at(self, below: Snapshot, own: Collider | None) -> Cast:
        return partial(Caster(below.changed({(self._ground,): own})).cast, clearance=Clearance())

    def _note_targets(self, drops: Array) -> None:
        self.targets.update(np.unique(drops["impact"]["target"]).astype(int).tolist())

    def _places(self, pose: Pose) -> Array:
        used = self.outlets[self._first :]
        return pose.placed(used["corners"], used["weights"])

    def _seek(self, pose: Pose, frame: int) -> None:
        """Finds its outlets, unless those that it has still serve."""
        if len(self._heights) and frame < self._sought_at + _SOUGHT_EVERY:
            return
        vertices, self._sought_at = transform(pose.matrix, pose.geometry.vertices), frame
        heights, size = vertices[:, 2] - vertices[:, 2].mean(), np.ptp(pose.bounds, axis=0).max()
        if len(self._heights) and abs(heights - self._heights).max() < _TURNED * size:
            return
        substrate, before = self._rest.substrate, self._places(pose)
        is_reversed = substrate.is_inside_out != substrate.is_mirrored
        found = outlets.outlets_of(vertices, substrate.triangles[substrate.is_used], is_reversed)
        self._first, self._heights = len(self.outlets), heights
        self.outlets = np.concatenate([self.outlets, found])
        held, self._runoff = self._runoff.held, Runoff(len(found), self._dry_time)
        if len(found) and len(before):  # what is on its way goes to the new ones
            before[:, 2] = vertices[:, 2].max()
            self._runoff.held = outlets.shares_of(self._places(pose), before).T @ held


def _below(scene: Scene, obj: Object) -> Snapshot:
    return following.snapshot(scene, effect(obj).wetness.colliders)
