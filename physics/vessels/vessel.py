"""One vessel from frame to frame: its volume, its liquid, its slosh and what it has spilt."""

from typing import NamedTuple

import numpy as np

from ...formula.numeric import run
from ..arrays import Array, cross, length, mix, transform, unit
from ..drops import WATER_DENSITY
from ..hits import Cast, Hits
from ..impacts import IMPACT, ImpactKind, join
from ..liquids import WATER_VISCOSITY, Liquid, blend
from ..water.basin import Basin
from . import frames, outflow
from .carrying import Carrying
from .falling import Falling, Targets, passing
from .interior import Interior, Section
from .outflow import AtTheRim, Outlets
from .rims import Rim
from .slosh import Slosh, slosh_height
from .stirring import Stirring
from .surface import surface_contents

_UP = np.array([0, 0, 1.0])
STEPS_A_SECOND = 96
_MOST_STEPS = 48  # in one frame, or in the frames that playback has skipped
_MOST_PUSH = 2.5  # m/s². By eye
_DRY = 1e-6  # of its capacity
_SAME = 2e-5  # m, and of the volume: a frame that differs by less shows as the one before it
_SMALL = 1.0  # m across, under which the faintest dye shows
_CLINGS_BELOW = 0.3  # m/s, under which a spill wets the outside of its vessel
_CLINGS_FROM = 0.9  # the cosine of the most that it can be tilted for that
_SPLASHED = 0.06  # of the side of a cube of what a solid displaces: the height of its waves


class Conditions(NamedTuple):
    """What a step is given, at the frame that it comes to."""

    time: float
    pose: Array  # (4, 4) of the water
    gravity: float
    solids: list[tuple[Basin, Array]]  # that may be in it, as `Interior.room_beside` takes them
    drain: float = 0  # m²
    rain: float = 0  # m/s, straight down on its mouth
    keyed_level: float | None = None  # which rules, so that it neither fills nor spills
    is_stoppered: bool = False  # by a cork, a lid or whatever else covers all of its mouth


def is_regular(pose: Array) -> bool:
    """Whether it has a size, and a place that float32 can hold."""
    return bool(abs(pose).max() < 1e7 and abs(np.linalg.det(pose[:3, :3])) > 1e-15)


class Vessel:
    def __init__(
        self,
        interior: Interior,
        first: Conditions,
        level: float,
        liquid: Array,
        has_stood: bool = False,
    ) -> None:
        """It starts at rest, with no more than it can hold as it stands."""
        self.interior, self.liquid, self._own = interior, liquid, liquid
        self._now, self._carrying = first, Carrying(first.pose, has_stood)
        self._room = interior.room_beside(first.solids)
        self.slosh, self.stirring, self.falling = Slosh(_UP), Stirring(), Falling()
        self.volume = min(self._at_level(level), self._most_held())
        self._section = self._measure()
        self._glugs, self._rate = 0.0, np.zeros(3)
        self._shown = np.empty(0, np.float32)

    def advance(
        self, now: Conditions, seconds: float, caught: Array, cast: Cast, targets: Targets
    ) -> Array:
        """Takes in the impacts that it has `caught`, and gives those that it makes."""
        before, section, normal = self._now, self._section, self.slosh.normal
        self._now = now
        self._carrying.move(now.pose, section.pivot, seconds)
        self.volume *= abs(np.linalg.det(now.pose[:3, :3]) / np.linalg.det(before.pose[:3, :3]))
        gained = -self.volume
        self._take_in(caught, seconds)
        gained += self.volume
        felt = self._push_of(caught, seconds) - self._carrying.acceleration - now.gravity * _UP
        if now.solids is not before.solids:
            self._displace(now.solids)
        wetted = []
        if now.keyed_level is not None:
            self.volume = self._at_level(now.keyed_level)
        elif self.volume > 0:
            wetted = self._run(felt, gained, seconds)
        else:
            self.slosh, self._glugs = Slosh(_UP), 0.0
            self.falling.emit(None, before.time + seconds / 4, seconds, self.liquid)
        self._section = self._measure()
        self._note_rate(before.pose, section, normal, seconds)
        self.stirring.fade(self.liquid, seconds)
        if self.falling.is_empty:
            return np.empty(0, IMPACT)
        cast = passing(cast, lambda *hit: self._is_outside(targets.own, *hit))
        landed = self.falling.fall(cast, now.time - seconds, now.time, now.gravity, targets)
        for each in wetted:
            each["target"] = targets.own
        return join([landed, *wetted])

    def frame(self) -> Array:
        """The same array as before, for as long as nothing that shows has changed."""
        numbers, last = frames.pack(self._contents(), self.falling.shown()), self._shown
        timed = self.stirring.chop or self.stirring.air or self.liquid[Liquid.FIZZ] or self._glugs
        if (
            not (timed and self.volume)
            and len(numbers) == len(last) == frames.CONTENTS.itemsize // 4
        ):
            new, old = map(frames.contents_in, (numbers, last))
            is_level = abs(new["volume"] - old["volume"]) <= _SAME * new["volume"]
            if is_level and np.allclose(numbers[3:], last[3:], _SAME, _SAME):
                return last
        self._shown = numbers
        return numbers

    @property
    def _is_open(self) -> bool:
        return self.interior.rim.is_open and not self._now.is_stoppered

    def _most_held(self) -> float:
        rim, pose = self.interior.rim, self._now.pose
        crests = [each.first_spill(pose[2, :3]) for each in rim.spouts] + [
            rim.crest
        ] * self._is_open
        if not crests:
            return np.inf
        lowest = min(np.vstack(crests), key=pose[2, :3].dot)
        return self.interior.volume_under(self._room, pose, _UP, lowest)

    def _take_in(self, caught: Array, seconds: float) -> None:
        now, rim = self._now, self.interior.rim
        facing = cross(*now.pose[:3, :2].T)[2] * np.sign(np.linalg.det(now.pose))
        rained = now.rain * seconds * rim.area * max(float(facing), 0) * self._is_open
        if not (len(caught) or rained):
            return
        volumes = np.array([self.volume, rained, *caught["volume"]])
        if now.keyed_level is None:
            self.liquid = blend(
                volumes, np.vstack([self.liquid, 0 * self.liquid, caught["liquid"]])
            )
            self.volume = float(volumes.sum())
        if len(caught):
            place = transform(np.linalg.inv(now.pose), blend(caught["volume"], caught["place"]))
            self.stirring.take(caught, place, self.liquid, seconds)

    def _push_of(self, caught: Array, seconds: float) -> Array:
        """m/s²: a stream's momentum, which the floor turns toward the far wall, unevenly."""
        if len(caught) == 0 or self.volume <= 0:
            return np.zeros(3)
        now, section = self._now, self._section
        momentum = caught["volume"] @ caught["velocity"] / seconds / self.volume
        beyond = transform(now.pose, section.pivot - self.stirring.place) - now.pose[:3, 3]
        fits = 0.25 * np.array([np.sin(17 * now.time), np.sin(12.3 * now.time), 0])
        push = (momentum + (beyond / section.radius + fits) * -momentum[2]) * (1, 1, 0)
        # It dies away in a shallow dish, and runs over the rim of a full one.
        spare = (self.interior.rim.crest - section.pivot) @ now.pose[2, :3]
        room = np.clip(np.array([section.depth, 2 * spare.min()]) / section.radius, 0, 1)
        return np.asarray(
            push * (_MOST_PUSH * room.prod() * room[0]) / max(float(length(push)), _MOST_PUSH)
        )

    def _displace(self, solids: list[tuple[Basin, Array]]) -> None:
        pose, pivot = self._now.pose, self._section.pivot
        rooms = self._room, self.interior.room_beside(solids)
        before, after = (self.interior.volume_under(r, pose, _UP, pivot) for r in rooms)
        self._room = rooms[1]
        if self.volume and abs(before - after) > 0.003 * self.volume:
            self.stirring.chop = max(self.stirring.chop, _SPLASHED * abs(before - after) ** (1 / 3))

    def _run(self, felt: Array, gained: float, seconds: float) -> list[Array]:
        """Sloshes and spills in short steps, over which the plane turns about its centroid.

        `felt` is the gravity that the liquid feels, and what it has `gained` comes in over the
        steps. Gives the impacts of what runs down its outside.
        """
        now, start, slosh = self._now, self._carrying.start, self.slosh
        section = self._measure(start)
        steps = int(np.clip(np.ceil(seconds * STEPS_A_SECOND - 1e-6), 1, _MOST_STEPS))
        step, first, gravity = seconds / steps, self.volume, float(length(felt))
        viscosity = WATER_VISCOSITY / WATER_DENSITY * float(np.exp(self.liquid[Liquid.THICKNESS]))
        slosh.tune(section, self.volume, felt, viscosity)
        radius, shallow, wetted = section.radius, min(section.depth / section.radius, 1), []
        self.volume -= gained
        for number in range(1, steps + 1):
            self.volume += gained / steps
            slosh.advance(step)
            pose, up = mix(start, now.pose, number / steps), slosh.normal
            pivot = transform(pose, section.pivot) + up * ((self.volume - first) / section.area)
            rim = outflow.placed_rim(self.interior.rim, pose)
            heads = (pivot - rim.crest) @ up
            within = rim.crest - pivot + np.outer(heads, up)
            if not slosh.is_at_rest and heads.max() > -radius:
                heads += shallow * run(slosh_height, within, *slosh.shape(), radius)
            liquid = AtTheRim(heads, -within @ slosh.turning, up, gravity, viscosity)
            outlets = self._outlets(rim, liquid, pose, pivot, section.area, step)
            time = now.time - (steps - number) * step
            if outlets:
                wetted.append(self._clinging(outlets, time, step))
                carried = self._carrying.velocity_at(outlets.place - pose[:3, 3])
                outlets = outlets._replace(velocity=outlets.velocity + carried)
            self.volume -= self.falling.emit(outlets, time, step, self.liquid)
        if self.volume < _DRY * self.interior.share_of_a_point(now.pose):
            self.volume = 0.0
        steep = max(float(length(slosh.shape()[0])) - 0.12, 0)  # a steep wave sheds short ones
        chop = 0.07 * radius * steep + 0.03 * outflow.mouth_radius(rim) * bool(self._glugs)
        calm = 1 / (1 + self.liquid[Liquid.THICKNESS])
        self.stirring.chop = max(self.stirring.chop, chop * calm)
        self.stirring.air = max(self.stirring.air, min(steep - 0.25, 0.3) * calm)
        return wetted

    def _outlets(
        self, rim: Rim, liquid: AtTheRim, pose: Array, pivot: Array, area: float, step: float
    ) -> Outlets | None:
        """No step takes more than there is, or draws the surface under the rim."""
        found, axis = [], unit(np.linalg.inv(pose[:3, :3])[2])
        rate = outflow.glug_rate(rim, liquid, axis) * self._is_open
        self._glugs = (self._glugs + rate * step) * bool(rate)
        if rate:
            found.append(outflow.through_the_mouth(rim, liquid, axis, self._glugs))
        elif self._is_open and (spilt := outflow.over_the_rim(rim, liquid, axis)):
            most = area * float(liquid.heads.max()) / step
            found.append(spilt._replace(flow=spilt.flow * min(most / spilt.flow.sum(), 1)))
        for number, spout in enumerate(rim.spouts):
            if poured := outflow.from_a_spout(number, spout, pose, pivot, liquid):
                found.append(poured)
        if drain := self._now.drain:
            hole = transform(pose, self.interior.lowest)
            if (head := float((pivot - hole) @ liquid.up)) > 0:
                found.append(outflow.down_the_drain(drain, head, hole, liquid.up, liquid.gravity))
        if not found or self.volume <= 0:
            return None
        outlets = Outlets(*map(np.concatenate, zip(*found, strict=True)))
        share = min(self.volume / step / (outlets.flow.sum() + 1e-30), 1)
        return outlets._replace(flow=outlets.flow * share)

    def _clinging(self, outlets: Outlets, time: float, step: float) -> Array:
        is_slow = length(outlets.velocity) < _CLINGS_BELOW
        is_upright = unit(self._now.pose[:3, 2])[2] > _CLINGS_FROM
        rows = np.flatnonzero(is_slow & is_upright & (outlets.number >= outflow.POUR))
        impacts = np.zeros(len(rows), IMPACT)
        impacts["kind"], impacts["time"], impacts["liquid"] = ImpactKind.RUN, time, self.liquid
        impacts["place"], impacts["volume"] = outlets.place[rows], outlets.flow[rows] * step
        impacts["normal"] = unit(outlets.velocity[rows])
        return impacts

    def _is_outside(self, own: int, hits: Hits, places: Array, rays: Array) -> Array:
        """Whether each hit is on its container, and not from within the room there."""
        inverse = np.linalg.inv(self._now.pose)
        back = places - unit(rays) * (0.01 * self._section.radius)
        is_within = self.interior.basin.contains(transform(inverse, back).T)
        return np.asarray((hits.target == own) & ~(is_within & (not self._now.drain)))

    def _at_level(self, level: float) -> float:
        """The volume up to that share of its height, were it upright."""
        pose, height = self._now.pose, level * self.interior.basin.height
        axis, point = unit(np.linalg.inv(pose[:3, :3])[2]), np.array([0, 0, height])
        return self.interior.volume_under(self._room, pose, axis, point) * (level > 0)

    def _measure(self, pose: Array | None = None) -> Section:
        pose = self._now.pose if pose is None else pose
        return self.interior.section(self._room, pose, self.slosh.normal, self.volume)

    def _note_rate(self, pose: Array, section: Section, normal: Array, seconds: float) -> None:
        """How the plane has moved within the vessel, since it was that `section` at that pose."""
        axes, up = self._now.pose[:3, :3], self.slosh.normal
        carried = unit(normal @ pose[:3, :3] @ np.linalg.inv(axes))
        rise = up @ axes @ (self._section.pivot - section.pivot)
        self._rate = (carried - up * (carried @ up - rise)) / seconds

    def _contents(self) -> dict[str, Array | float]:
        now, liquid, width = self._now, self.liquid, 2 * self._section.radius
        state = self.interior, now.pose, self._section, self.slosh, self.stirring
        change = abs(liquid - self._own)[: Liquid.THICKNESS].max() * width
        return surface_contents(*state, liquid, self._rate, self.volume) | {
            "time": now.time,
            "gravity": now.gravity,
            "glugs": self._glugs,
            "is_dyed": float(change > (0.02 if width < _SMALL else 1)),
        }
