"""Water in a container: which points it covers at any level, and how much of it there is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..timeline import Timeline, make_timeline
from .crossings import crossings, spread
from .levels import Slabs
from .waves import WaveSurface, wave_timeline

_COLUMNS = 400  # along each side
_GRID_MARGIN = 1.06  # the surface's square over the basin's width, which leaves room for a tilt
_BRIM = 0.998  # of the height; the lining's lid is just above
_MENISCUS = 0.002  # m that water climbs a glass
_SMALL = 0.4  # m across, beyond which no grid is fine enough to show that
_LONGEST_WAVE = 0.5  # of the basin's width


class Basin:
    """A closed lining in the water's own space, with its floor at z = 0."""

    def __init__(self, vertices: Array, triangles: Array) -> None:
        self._vertices, self._triangles = vertices.astype(float), triangles
        self._low, high = self._vertices.min(axis=0), self._vertices.max(axis=0)
        self._axes = spread(self._low, high, [_COLUMNS] * 3)
        self._cell = np.maximum(high - self._low, 1e-9)[:2] / _COLUMNS
        self.height = float(high[2]) * _BRIM
        self.size = float(2 * abs(self._vertices[:, :2]).max()) * _GRID_MARGIN

    def contains(self, points: Array) -> Array:
        """`points` is (3, n)."""
        return np.asarray(np.logical_xor.reduce(self._columns_at(points) < points[2]))

    def floor_under(self, points: Array) -> Array:
        """The height of the last wall below each of `points` (3, n)."""
        walls = self._columns_at(points)
        return np.asarray(walls.max(axis=0, where=walls < points[2], initial=0))

    def _columns_at(self, points: Array) -> Array:
        x, y = (
            np.clip(np.nan_to_num((each - axis[0]) / cell + 0.5), 0, _COLUMNS + 1).astype(np.intp)
            for each, axis, cell in zip(points[:2], self._axes, self._cell, strict=False)
        )
        return self._walls.take(x * (_COLUMNS + 2) + y, axis=1)

    def measure(self, height: float) -> tuple[float, float]:
        """The volume under a height, and the area of the surface there."""
        volume, area = self._slabs.under(np.array([height]))
        return float(volume[0]), float(area[0])

    @cached_property
    def _slabs(self) -> Slabs:
        floors, ceilings = self._walls[::2], self._walls[1::2]
        count = np.count_nonzero(is_room := np.isfinite(floors))
        area = np.full(count, self._cell.prod())
        return Slabs(floors[is_room], ceilings[is_room], area, np.zeros(count, int))

    @cached_property
    def _walls(self) -> Array:
        """(2k, columns): the heights at which each column enters and leaves it, then infinity."""
        found = crossings(self._vertices, self._triangles, self._axes, 2)
        rows = found.rank.max(initial=0) // 2 * 2 + 2
        walls = np.full((rows, (_COLUMNS + 2) ** 2), np.inf, np.float32)
        walls[found.rank, found.lines[0] * (_COLUMNS + 2) + found.lines[1]] = found.place
        return walls


def fitted_waves(basin: Basin, level: Array, height: Array, length: Array) -> tuple[Array, Array]:
    """Waves that are too long shrink as a whole. None reaches over the brim or to the floor."""
    shrunk = np.minimum(_LONGEST_WAVE * basin.size / length, 1)
    room = basin.height * np.minimum(level / 2, 1 - level)
    return np.minimum(height * shrunk, room), length * shrunk


def filled_timeline(
    frames: Array, settings: dict[str, Array], fps: float, gravity: float, basin: Basin
) -> Timeline:
    """As `wave_timeline`. Its `depth` is the surface's height over the lowest point."""
    level, same = settings["level"], np.ones(len(frames))
    height, length = fitted_waves(basin, level, settings["wave_height"], settings["wavelength"])
    depth = level * basin.height
    # Choppy waves would sway the edge through the walls.
    fitted = {"wave_height": height, "wavelength": length, "choppiness": 0 * same}
    fitted |= {"size": basin.size * same, "depth": depth}
    columns = wave_timeline(frames, settings | fitted, fps, gravity).columns
    climb = np.minimum(np.minimum(depth, basin.height - depth), _MENISCUS) * (basin.size < _SMALL)
    return make_timeline(frames, columns | {"meniscus": climb, "rise": np.gradient(depth) * fps})


@dataclass(frozen=True)
class FilledSurface(WaveSurface):
    """Its `matrix` is the object's, moved up its own Z axis from the floor to the surface."""

    basin: Basin

    @classmethod
    def within(
        cls, basin: Basin, timeline: Timeline, frame: float, matrix: Array, rise: float
    ) -> "FilledSurface":
        row, raised = timeline.at(frame), matrix.copy()
        raised[:, 3] += matrix[:, 2] * row["depth"]
        surface = WaveSurface.at(timeline, frame, raised, rise + float(row["rise"] * matrix[2, 2]))
        return cls(**vars(surface), basin=basin)

    @property
    def is_enclosed(self) -> bool:
        return True

    @cached_property
    def mean_depth(self) -> float:
        """Above 0 even when it is empty, as 0 would be bottomless."""
        volume, area = self.basin.measure(self.depth)
        return max(volume / area * abs(float(self.matrix[2, 2])) if area else 0, 1e-6)

    def covers(self, points: Array) -> Array:
        return self.basin.contains(self._in_the_basin(points)) & (self.depth > 0)

    def bed(self, points: Array, height: Array) -> Array:
        local = self._in_the_basin(points)
        local[2] = self.basin.floor_under(local) - self.depth
        return np.asarray(self.matrix[2, :3] @ local + self.level)

    def _in_the_basin(self, points: Array) -> Array:
        """In its own space. Those above the surface are brought down to it."""
        offsets = points - self.matrix[:3, 3:]
        offsets[2] = np.minimum(offsets[2], 0)
        local = self._inverse @ offsets
        local[2] += self.depth
        return np.asarray(local)

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.pinv(np.nan_to_num(self.matrix[:3, :3]))
