"""Answers the query of physics/water/query.py for a water that has a coast."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...formula.numeric import run
from ..arrays import Array, clamp
from ..water.query import WaterSample
from .beach import open_share
from .chart import Head, box_of, layers_at, rows_in_layer, site_at, site_of_rows
from .surf import surf_at

_MOMENT = 0.01  # periods, over which speeds are taken
_STRIDE = 0.15  # wave heights, over which slopes are taken
_HIGHEST = 2.2  # wave heights over the level, that a crest or its swash may reach


@dataclass(frozen=True)
class Coastal:
    """A chart at one instant."""

    chart: Array
    digest: int  # of that
    sea: dict[str, float]  # as `Sea` in beach.py

    @classmethod
    def at(cls, chart: Array, digest: int, row: dict[str, Array], level: float) -> "Coastal":
        """`row` is of the water's timeline."""
        (height, foaming, _), period = row["surf"].tolist(), float(chart[Head.TIDE, 2])
        sea = {"level": level, "height": height, "period": period, "foaming": foaming}
        return cls(
            chart, digest, sea | {"seconds": float(row["time"]), "gravity": float(row["gravity"])}
        )

    @property
    def reach(self) -> float:
        """How far its surf may be from the level."""
        return _HIGHEST * self.sea["height"]

    @cached_property
    def box(self) -> Array:
        """(2, 2), outside which the sea is open."""
        return box_of(self.chart)

    def is_near(self, places: Array) -> Array:
        """For each of (2, n), whether it is on the chart."""
        return np.asarray(((self.box[0] < places.T) & (self.box[1] > places.T)).all(axis=1))

    def sites(self, places: Array) -> dict[str, Array]:
        below, _, share = run(layers_at, self.chart, self.sea["level"])
        if share > 0:
            return run(site_at, self.chart, self.sea["level"], _in_space(places))
        return run(site_of_rows, run(rows_in_layer, self.chart, below, _in_space(places)))

    def bed(self, places: Array) -> Array:
        """Its height, or −∞ off the chart."""
        return np.where(self.is_near(places), self.sites(places)["bed"], -np.inf)

    def surf(
        self, places: Array, grain: Array | float = 0, later: Array | float = 0
    ) -> dict[str, Array]:
        sea = self.sea | {"seconds": self.sea["seconds"] + later}
        return run(surf_at, _in_space(places), self.sites(places), grain, sea)

    def open_shares(self, places: Array, lengths: Array) -> Array:
        """(waves, n): what is left of the open sea's waves, which count as that long."""
        site = self.sites(places)
        return np.asarray(run(open_share, site["room"], lengths[:, None]) * site["calm"])

    def added_to(self, water: WaterSample, points: Array) -> WaterSample:
        """`water` is the open sea, with `open_shares` of its waves."""
        stride, moment = _STRIDE * self.sea["height"] + 1e-3, _MOMENT * self.sea["period"]
        steps = np.array([[0, stride, 0, 0], [0, 0, stride, 0]])[:, :, None]
        later = np.repeat([0, 0, 0, moment], points.shape[1])
        found = self.surf((points[:2, None] + steps).reshape(2, -1), stride, later)
        (here, east, north, soon), flow = found["surface"].reshape(4, -1), found["flow"]
        flow = flow[: len(here)].T
        climb, slope = (soon - here) / moment, np.array([east - here, north - here]) / stride
        gravity = self.sea["gravity"]
        flow[2] = clamp(climb + (flow[:2] * slope).sum(axis=0), -abs(climb), abs(climb))
        # Shallow water is pushed down its own slope, as a thing that floats on it is.
        pushed = np.vstack([-gravity * clamp(slope, -0.5, 0.5), 0 * climb])
        added = here - self.sea["level"], climb, flow, pushed, 0, slope
        return WaterSample(
            *(np.asarray(a + b, np.float32) for a, b in zip(water, added, strict=True))
        )


def _in_space(places: Array) -> Array:
    return np.column_stack([*places[:2], np.zeros(places.shape[1])])
