"""What a vessel has spilt, from its lip until it lands."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, dot, joined, length, mix, unit
from ..crowns import LASTS, liveliness, rebound_from, room_round
from ..hits import Cast, Hits
from ..impacts import IMPACT, ImpactKind, join
from ..liquids import Liquid
from .frames import DROP, PARCEL
from .outflow import Outlets
from .stream import BEAD_VOLUME, SWELL

_FALLING = np.dtype([*PARCEL.descr, ("volume", float), ("liquid", float, len(Liquid))])
_DRIPS_BELOW = 3.5e-6  # m³/s, under which a stream of water gives way to drips
_HOLDS_ON = 0.7  # of that flow, down to which a stream that runs keeps running
_DROP = 5e-8  # m³: 4.6 mm across, as from the lip of a glass
_LONGEST = 3.0  # s, after which what has hit nothing is lost
_UNKNOWN = 1e4  # s, for a flight that has not ended
_MOST_WALLS = 5  # faces of its own container that a parcel passes in one frame
_MOST_TURNS, _CLEAR = 4, 5e-4  # at walls in one frame, and the m that it keeps from them
_STEEP = 0.75  # the z of a normal, under which a face is a wall
_SPLASH = 0.3  # as an impact's, for water. By eye


class Targets(NamedTuple):
    """As hits name them."""

    own: int  # its container
    vessels: Array  # the other containers
    waters: Array


class Falling:
    def __init__(self) -> None:
        self.parcels = np.empty(0, _FALLING)
        self._new: list[Array] = []
        self._open: dict[int, Array] = {}  # by outlet, the last parcel of the stream that it feeds
        self._hanging: dict[int, Array] = {}  # by outlet, the drop that grows there
        self._strands = 0
        self.reached = np.empty((0, 3))  # the corners of a box round all its rays

    def emit(self, outlets: Outlets | None, time: float, seconds: float, liquid: Array) -> float:
        """Their velocity is that in the world. Gives the volume that has left."""
        if outlets is None and not (self._open or self._hanging):
            return 0.0
        numbers = outlets.number.tolist() if outlets else []
        batch = np.zeros(len(numbers), _FALLING)
        if outlets:
            _, batch["flow"], batch["origin"], batch["velocity"], batch["across"] = outlets
            batch["volume"] = outlets.flow * seconds
        batch["birth"], batch["flight"], batch["liquid"] = time, _UNKNOWN, liquid
        least = _DRIPS_BELOW / (1 + liquid[Liquid.THICKNESS] ** 2)
        before, hanging, start = self._open, self._hanging, len(self._new)
        self._open, self._hanging = {}, {}
        for row, number in enumerate(numbers):
            parcel = batch[row : row + 1]
            if parcel["flow"][0] > least * (_HOLDS_ON if number in before else 1):
                self._extend(number, parcel, before.pop(number, None), seconds)
            else:
                self._drip(number, parcel, hanging.get(number))
        self._new += [_tip(parcel, time) for parcel in before.values()]
        return sum(float(each["volume"][0]) for each in self._new[start:])

    def fall(
        self, cast: Cast, since: float, until: float, gravity: float, targets: Targets
    ) -> Array:
        """Gives the impacts of those that land between two times.

        They slide down the steep faces of other vessels.
        """
        parcels = joined(self.parcels, *self._new)
        ends = np.minimum(parcels["flight"], _LONGEST) + parcels["birth"]
        ends += LASTS * parcels["rebound"].any(axis=1)
        self.parcels, self._new = parcels[ends > 2 * since - until], []
        rows, found = np.flatnonzero(self.parcels["flight"] == _UNKNOWN), []
        starts, pull = np.maximum(self.parcels["birth"][rows], since), np.array([0, 0, -gravity])
        for left in reversed(range(_MOST_TURNS + 1)):
            impacts = self._traced(cast, rows, starts, until, pull)
            rows, impacts = rows[is_hit := np.isfinite(impacts["time"])], impacts[is_hit]
            slides = np.isin(impacts["target"], targets.vessels) & (
                impacts["normal"][:, 2] < _STEEP
            )
            slides &= left > 0
            landed = rows[~slides]
            self.parcels["flight"][landed] = (
                impacts["time"][~slides] - self.parcels["birth"][landed]
            )
            self._splash(cast, landed, impacts[~slides], targets.waters)
            found.append(impacts[~slides & (impacts["volume"] > 0)])
            if not slides.any():
                break
            rows, starts = rows[slides], impacts["time"][slides]
            self._turn_aside(rows, impacts[slides], pull)
        return join(found)

    def _traced(self, cast: Cast, rows: Array, starts: Array, until: float, pull: Array) -> Array:
        """An impact for each of those parcels. Its time is infinite if it hits nothing."""
        flying, times = self.parcels[rows], np.column_stack([starts, np.full(len(rows), until)])
        ages = np.maximum(times - flying["birth"][:, None], 0)[..., None]
        paths = flying["origin"][:, None] + (flying["velocity"][:, None] + pull * ages / 2) * ages
        hits = cast(paths, times)
        corners = np.vstack([self.reached, *paths.transpose(1, 0, 2)])
        self.reached = (
            np.array([corners.min(axis=0), corners.max(axis=0)]) if len(corners) else corners
        )
        share = np.nan_to_num(hits.along, posinf=0)[:, None]
        age, impacts = mix(ages[:, 0], ages[:, 1], share), np.zeros(len(rows), IMPACT)
        impacts["time"] = np.where(np.isfinite(hits.along), flying["birth"] + age[:, 0], np.inf)
        impacts["kind"], impacts["place"] = ImpactKind.JET, mix(paths[:, 0], paths[:, 1], share)
        impacts["velocity"] = flying["velocity"] + pull * age
        facing = np.where(dot(hits.normal, paths[:, 1] - paths[:, 0]) > 0, -1, 1)
        impacts["normal"], impacts["target"] = hits.normal * facing[:, None], hits.target
        impacts["volume"], impacts["liquid"] = flying["volume"], flying["liquid"]
        impacts["splash"] = _SPLASH * liveliness(flying["liquid"])
        return impacts

    def _splash(self, cast: Cast, rows: Array, impacts: Array, waters: Array) -> None:
        """A stream that meets a water is splashed by that water."""
        rows, impacts = (each[impacts["volume"] > 0] for each in (rows, impacts))
        if len(rows):
            splashes = (self.parcels["strand"][rows] == DROP) | ~np.isin(impacts["target"], waters)
            self.parcels["rebound"][rows] = rebound_from(impacts) * splashes[:, None]
            self.parcels["room"][rows] = room_round(impacts, cast)

    def _turn_aside(self, rows: Array, impacts: Array, pull: Array) -> None:
        """Gives each the origin and velocity of a free fall that runs along the wall it has hit."""
        normal, age = impacts["normal"], (impacts["time"] - self.parcels["birth"][rows])[:, None]
        along = impacts["velocity"] - normal * dot(impacts["velocity"], normal)[:, None]
        velocity = along - pull * age
        velocity[:, 2] = np.minimum(velocity[:, 2], 0)  # or it would look thrown
        radius = np.sqrt(self.parcels["flow"][rows] / (np.pi * (length(along) + 0.1)))
        place = impacts["place"] + normal * (SWELL * radius[:, None] + _CLEAR)
        self.parcels["velocity"][rows] = velocity
        self.parcels["across"][rows] = unit(self.parcels["across"][rows]) * _CLEAR  # so it is round
        self.parcels["origin"][rows] = place - (velocity + pull * age / 2) * age

    def shown(self) -> Array:
        """Each stream's parcels in turn, oldest first, with the drops that still hang."""
        parcels = joined(self.parcels, *self._hanging.values())
        return np.asarray(parcels[np.argsort(parcels["strand"], kind="stable")])

    @property
    def is_empty(self) -> bool:
        return not (len(self.parcels) or self._new or self._hanging)

    @property
    def volume(self) -> float:
        """m³ in the air."""
        return float(self.parcels["volume"][self.parcels["flight"] == _UNKNOWN].sum())

    def _extend(self, number: int, parcel: Array, last: Array | None, seconds: float) -> None:
        if last is None:
            self._strands += 1
            parcel["strand"] = self._strands
            self._new.append(last := _tip(parcel, float(parcel["birth"][0]) - seconds / 2))
        shed = seconds / (BEAD_VOLUME * np.sqrt(parcel["flow"]))
        parcel["strand"], parcel["beads"] = last["strand"], last["beads"] + shed
        self._new.append(parcel)
        self._open[number] = parcel

    def _drip(self, number: int, parcel: Array, hanging: Array | None) -> None:
        """A drop that hangs is still part of the vessel's volume."""
        parcel["volume"] += 0 if hanging is None else hanging["volume"]
        parcel["flow"], parcel["strand"] = parcel["volume"], DROP
        if parcel["volume"][0] < _DROP:
            self._hanging[number] = parcel
        else:
            self._new.append(parcel)


def _tip(parcel: Array, time: float) -> Array:
    """One of no size, which closes an end of that parcel's stream."""
    tip = parcel.copy()
    tip["birth"], tip["flow"], tip["volume"] = time, 0, 0
    return tip


def passing(cast: Cast, is_passed: Callable[[Hits, Array, Array], Array]) -> Cast:
    """For single rays. It goes on through the hits that a test picks, by their place and ray."""

    def cast_on(paths: Array, times: Array) -> Hits:
        hits, rows = cast(paths, times), np.arange(len(paths))
        strides = np.diff(paths, axis=1)[:, 0]
        for _ in range(_MOST_WALLS):
            places = paths[:, 0] + strides * np.nan_to_num(hits.along, posinf=0)[:, None]
            rows = rows[(np.isfinite(hits.along) & is_passed(hits, places, strides))[rows]]
            if len(rows) == 0:
                break
            gone = np.minimum(hits.along[rows] + 2e-4 / (length(strides[rows]) + 1e-9), 1)
            starts = paths[rows, 0] + strides[rows] * gone[:, None]
            later = cast(np.stack([starts, paths[rows, 1]], axis=1), times[rows])
            hits.along[rows] = gone + later.along * (1 - gone + 1e-9)
            hits.normal[rows], hits.target[rows] = later.normal, later.target
        return hits

    return cast_on
