"""What a vessel has spilt, from its lip until it lands."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, dot, joined, length
from ..hits import Cast, Hits
from ..impacts import IMPACT, ImpactKind
from ..liquids import Liquid
from .frames import DROP, PARCEL
from .outflow import Outlets
from .stream import BEAD_VOLUME

_FALLING = np.dtype([*PARCEL.descr, ("volume", float), ("liquid", float, len(Liquid))])
_DRIPS_BELOW = 3.5e-6  # m³/s, under which a stream of water gives way to drips
_HOLDS_ON = 0.7  # of that flow, down to which a stream that runs keeps running
_DROP = 5e-8  # m³: 4.6 mm across, as from the lip of a glass
_LONGEST = 3.0  # s, after which what has hit nothing is lost
_UNKNOWN = 1e4  # s, for a flight that has not ended
_MOST_WALLS = 5  # faces of its own container that a parcel passes in one frame
_SPLASH = 0.3  # as an impact's, for water. By eye


class Falling:
    def __init__(self) -> None:
        self.parcels = np.empty(0, _FALLING)
        self._new: list[Array] = []
        self._open: dict[int, Array] = {}  # by outlet, the last parcel of the stream that it feeds
        self._hanging: dict[int, Array] = {}  # by outlet, the drop that grows there
        self._strands = 0
        self.reached = np.empty((0, 3))  # the ends of the last rays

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

    def fall(self, cast: Cast, since: float, until: float, gravity: float) -> Array:
        """Gives the impacts of those that land between two times."""
        parcels = joined(self.parcels, *self._new)
        parcels = parcels[
            np.minimum(parcels["flight"], _LONGEST) + parcels["birth"] > 2 * since - until
        ]
        self.parcels, self._new = parcels, []
        rows = np.flatnonzero(parcels["flight"] == _UNKNOWN)
        flying, pull = parcels[rows], np.array([0, 0, -gravity])
        times = np.column_stack([np.maximum(flying["birth"], since), np.full(len(rows), until)])
        ages = np.maximum(times - flying["birth"][:, None], 0)[..., None]
        paths = flying["origin"][:, None] + (flying["velocity"][:, None] + pull * ages / 2) * ages
        hits, self.reached = cast(paths, times), paths.reshape(-1, 3)
        hit = np.flatnonzero(np.isfinite(hits.along))
        landed, share = flying[hit], hits.along[hit, None]
        age = ages[hit, 0] + np.diff(ages[hit], axis=1)[:, 0] * share
        parcels["flight"][rows[hit]] = age[:, 0]

        impacts = np.zeros(len(hit), IMPACT)
        impacts["kind"], impacts["time"] = ImpactKind.JET, landed["birth"] + age[:, 0]
        impacts["place"] = paths[hit, 0] + np.diff(paths[hit], axis=1)[:, 0] * share
        impacts["velocity"] = landed["velocity"] + pull * age
        facing = np.where(dot(hits.normal[hit], impacts["velocity"]) > 0, -1, 1)
        impacts["normal"], impacts["target"] = hits.normal[hit] * facing[:, None], hits.target[hit]
        impacts["volume"], impacts["liquid"] = landed["volume"], landed["liquid"]
        impacts["splash"] = _SPLASH * np.exp(-(landed["liquid"][:, Liquid.THICKNESS] ** 2) / 4)
        return impacts[impacts["volume"] > 0]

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
