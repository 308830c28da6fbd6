"""How moving solids stir the water, and what floating ones feel of it.

Each point on a solid pushes water aside as fast as it moves through it. The surface rises by that
volume, spread as widely as the point is deep. That is Michell's (1898) theory of a ship's waves.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, dot, length, saturate
from ..water.query import NO_WATER, Water
from .conditions import Key
from .stirs import Stirs

_FASTEST = 150.0  # m/s. Anything faster has been cut to a new place
_MOST_SUBSTEPS = 6
# These are fitted by eye.
_FOAMING_SPEEDS = 0.5, 3.0  # m/s through the water, from no foam to solid white
_OWN_WAVES = 3  # the most that a body's own waves reach, over the water that it pushes up
_RUBBING = (2.5, 8), (0.06, 0.3)  # m/s, and the share of that at which a hull's side makes foam
_RUBBED_FOAM = (1, 4), (0, 0.5)  # m/s, and the share of the water along it that is then white
_SHED, _DROWNED = 0.05, 0.4  # of that white water, what stays as foam and what goes under as air
_DEEPEST = 64  # cells, below which a point makes no ripples
_WAKE_FRACTION = 0.25  # of a hull's speed, that the water beside it takes on (Taylor 1910)


@dataclass(frozen=True)
class Mover:
    key: Key
    points: Array  # (n, 3) on its surface
    areas: Array  # (n, 3) pointing outward
    before: Array  # (n, 3): the points a frame ago
    fell: float  # m that it sank in the frame before that, as water may have stopped it since
    spacing: float  # m between points
    size: float  # m: the root of its area in plan
    mass: float  # infinite unless it is simulated
    body: int  # the floating body that it is part of, or 0
    box: Callable[[], Array]  # (4, 4) from the world into its bounding box, which is ±1
    mesh: Callable[[], tuple[Array, Array]]  # its vertices in the world, and its triangles


class Contact:
    """All the movers' points in one water over one frame, as one set of arrays."""

    def __init__(self, movers: list[Mover], water: Water, felt: Array, frame_time: float) -> None:
        """`felt` (movers, 6) is as `FeltRipples.planes`."""
        self.movers, self._frame_time = movers, frame_time
        counts = np.array([len(each.points) for each in movers])
        self.firsts, self.owner = np.cumsum(counts) - counts, np.arange(len(movers)).repeat(counts)
        self.points = np.concatenate([each.points for each in movers])
        self.areas = np.concatenate([each.areas for each in movers])
        self.spacing = np.array([each.spacing for each in movers])[self.owner]
        self.velocity = (
            self.points - np.concatenate([each.before for each in movers])
        ) / frame_time
        self.velocity[length(self.velocity) > _FASTEST] = 0
        flow = water.sample(self.points.T, 2 * self.spacing)
        self.is_over_water, self.level = flow.height > NO_WATER, flow.height
        self.slip = self.velocity - flow.velocity.T  # through the water
        self.depth = flow.height - self.points[:, 2]
        self._sinking = flow.climb - self.velocity[:, 2]
        if felt[:, 2:].any():
            planes = felt[self.owner]
            self.depth += planes[:, 2] + dot(self.points[:, :2] - planes[:, :2], planes[:, 3:5])
            self.slip[:, 2] -= planes[:, 5]
        self.wet = saturate(self.depth / self.spacing + 0.5)
        self.is_wet = self.sums(self.wet) > 0
        self.is_wet &= ~self._is_carried()

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.firsts)

    def rows(self, mover: int) -> "slice[int, int, None]":
        return slice(self.firsts[mover], self.firsts[mover] + len(self.movers[mover].points))

    @cached_property
    def pushed(self) -> Array:
        """m³ that each point would push aside in this frame, if it were wet throughout."""
        return dot(self.areas, self.slip) * self._frame_time * self.is_wet[self.owner]

    def stirs(self, cells: Array, time: float) -> Stirs:
        """What the points do to the surface. `cells` are those of each mover's ripples."""
        cell, moved = cells[self.owner], self.slip * self._frame_time
        is_near = self.depth + abs(moved[:, 2]) > -self.spacing
        rows = np.flatnonzero(is_near & (self.pushed != 0) & (self.depth < _DEEPEST * cell))
        areas, cell, moved, spacing = self.areas[rows], cell[rows], moved[rows], self.spacing[rows]
        area, pushed = length(areas) + 1e-30, self.pushed[rows]
        # The two faces of a paddle would cancel in one cell.
        place = self.points[rows, :2] + areas[:, :2] * (0.4 * cell / area)[:, None]
        speed = length(self.slip[rows])
        swept = abs(pushed) + np.interp(speed, *_RUBBING) * area * length(moved)
        aeration = np.interp(swept / area / self._frame_time, _FOAMING_SPEEDS, (0, 1))
        aeration = np.maximum(aeration, np.interp(speed, *_RUBBED_FOAM))

        # What moves far in a frame is taken at several places on its way.
        steps = np.clip(np.ceil(length(moved) / np.maximum(cell, spacing) / 1.5), 1, _MOST_SUBSTEPS)
        point = np.arange(len(rows)).repeat(steps.astype(int))
        steps = steps[point]
        ago = (np.arange(len(point)) - np.searchsorted(point, point) + 0.5) / steps
        depth = self.depth[rows][point] - ago * self._sinking[rows][point] * self._frame_time
        thickness = np.maximum(spacing[point], abs(moved[point, 2]) / steps)
        wet = saturate(depth / thickness + 0.5) / steps
        at_surface = np.maximum(1 - abs(depth) / (2 * thickness), 0) / (2 * thickness * steps)
        white = (swept * aeration)[point] * at_surface
        # Each point sheds its own amount, which waxes and wanes. The flow draws that into streaks.
        own = rows - self.firsts[self.owner[rows]]
        streaks = (
            _SHED
            * np.clip(speed / _FOAMING_SPEEDS[1] * 1.6, 1, 3.5)
            * (1 + np.sin(own**2 * 0.618 + time * (2 + own % 5))) ** 3
            / 2.5
        )
        return Stirs(
            (place[point] - moved[point, :2] * ago[:, None]).T,
            pushed[point] * wet,
            np.maximum(1.2 * depth, 0.7 * spacing[point]),
            white * streaks[point],
            white * _DROWNED,
            0 * white,
            (area * spacing)[point] * at_surface,
            self.slip[rows, :2].T.take(point, 1) * _WAKE_FRACTION,
            self.owner[rows][point],
        )

    def _is_carried(self) -> Array:
        """Cargo, a seat or a crew is within a larger mover, where the water does not come."""
        sizes = np.array([each.size for each in self.movers])
        carried = np.zeros(len(sizes), bool)
        holders = np.flatnonzero(self.is_wet & (sizes > 1.3 * sizes.min()))
        if len(holders):
            middles = (
                self.sums(self.points) / np.diff(self.firsts, append=len(self.points))[:, None]
            )
            boxes = np.array([self.movers[each].box() for each in holders])
            within = middles @ boxes[:, :3, :3].transpose(0, 2, 1) + boxes[:, None, :3, 3]
            is_held = (abs(within).max(axis=2) < 1) & (sizes[holders, None] > 1.3 * sizes)
            carried = is_held.any(axis=0)
        return carried


class FeltRipples:
    """What each mover feels of the ripples: a plane, fitted over its bottom.

    A body's damping already counts the waves that it makes itself. So it feels ripples only as far
    as they are higher than any that it has lately made.
    """

    def __init__(self) -> None:
        # By mover: the middle's x and y, the height there, the slope along x and y, and the climb.
        self.planes: dict[Key, Array] = {}
        self._heights: dict[Key, Array] = {}  # the peaks of its own waves, and of those that it met

    def planes_of(self, movers: list[Mover]) -> Array:
        none = np.zeros(6)
        return np.array([self.planes.get(each.key, none) for each in movers])

    def update(
        self, contact: Contact, sample: Callable[[Array], Array], gravity: float, frame_time: float
    ) -> None:
        """`sample` gives the ripples' height and climb (2, n) at places (2, n)."""
        movers, self.planes = contact.movers, {}
        feels = contact.is_wet & np.array([each.body > 0 for each in movers])
        weights = (contact.wet * abs(contact.areas[:, 2]) * feels[contact.owner])[::3]
        rows = np.flatnonzero(weights)
        if len(rows) == 0:
            self._heights = {}
            return
        owner, place, weights = (
            contact.owner[::3][rows],
            contact.points[::3][rows, :2].T,
            weights[rows],
        )
        total = np.bincount(owner, weights, len(movers)) + 1e-30

        def mean(values: Array) -> Array:
            return np.bincount(owner, weights * values, len(movers)) / total

        heights, climbs = sample(place)
        middle, size = np.array([mean(each) for each in place]), np.array([m.size for m in movers])
        x, y = place - middle[:, owner]
        blur = (0.05 * size) ** 2  # keeps a body that touches at one point from feeling a slope
        xx, xy, yy = mean(x * x) + blur, mean(x * y), mean(y * y) + blur
        along_x, along_y = mean(x * heights), mean(y * heights)
        slope = np.array([yy * along_x - xy * along_y, xx * along_y - xy * along_x])
        slope /= xx * yy - xy * xy
        height, climb, quickness = mean(heights), mean(climbs), np.sqrt(gravity / size)

        met = np.sqrt(height**2 + (climb / quickness) ** 2 + (slope**2).sum(axis=0) * size**2 / 4)
        made = contact.sums(abs(contact.pushed) * contact.wet) / (frame_time * quickness * size**2)
        made *= _OWN_WAVES
        before = np.array([self._heights.get(each.key, (0, 0)) for each in movers]).T
        peaks = np.maximum([made, met], before * np.exp(-frame_time * quickness / (2 * math.tau)))
        share = saturate(1.25 - peaks[0] / (peaks[1] + 1e-30))
        planes = np.vstack([middle, np.vstack([height, slope, climb]) * share]).T
        self._heights = {each.key: peak for each, peak in zip(movers, peaks.T, strict=True)}
        self.planes = {movers[row].key: planes[row] for row in np.flatnonzero(feels & (share > 0))}
