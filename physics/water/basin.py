"""Water in a container: which points it covers at any level, and how much of it there is."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, cross, transform, unit
from ..timeline import Timeline, make_timeline
from .crossings import crossings, spread
from .levels import Slabs
from .query import WaterSample
from .waves import WaveSurface, wave_timeline

_COLUMNS = 400  # along each side
_HEIGHTS = 2048  # at which its volume is known
GRID_MARGIN = 1.06  # the surface's square over the basin's width, which leaves room for a tilt
_BRIM = 0.998  # of the height; the lining's lid is just above
_MENISCUS = 0.002  # m that water climbs a glass
_SMALL = 0.4  # m across, beyond which no grid is fine enough to show that
_LEAST_UPRIGHT = 0.2  # the z of a surface's normal, under which it is no steeper for queries
_LONGEST_WAVE = 0.5  # of the basin's width


class Basin:
    """A closed lining in the water's own space, with its floor at z = 0, or any closed mesh."""

    def __init__(self, vertices: Array, triangles: Array, columns: int = _COLUMNS) -> None:
        self.vertices, self.triangles = vertices.astype(float), triangles
        low, high = self.bounds = np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])
        self._axes, self._columns = spread(low, high, [columns] * 3), columns
        self._cell = np.maximum(high - low, 1e-9)[:2] / columns
        self.height = float(high[2]) * _BRIM
        self.size = float(2 * abs(self.vertices[:, :2]).max()) * GRID_MARGIN

    def contains(self, points: Array) -> Array:
        """`points` is (3, n)."""
        return np.asarray(np.logical_xor.reduce(self._columns_at(points) < points[2]))

    def floor_under(self, points: Array) -> Array:
        """The height of the last wall below each of `points` (3, n)."""
        walls = self._columns_at(points)
        return np.asarray(walls.max(axis=0, where=walls < points[2], initial=0))

    def _columns_at(self, points: Array) -> Array:
        x, y = (
            np.clip(np.nan_to_num((each - axis[0]) / cell + 0.5), 0, self._columns + 1).astype(
                np.intp
            )
            for each, axis, cell in zip(points[:2], self._axes, self._cell, strict=False)
        )
        return self._walls.take(x * (self._columns + 2) + y, axis=1)

    def measure(self, height: float) -> tuple[float, float]:
        """The volume under a height, and the area of the surface there."""
        step = 1e-4 * self.height
        lower, volume = np.interp([height - step, height], *self._profile).tolist()
        return volume, (volume - lower) / step

    def heights_of(self, volumes: Array) -> Array:
        """Under which there are those volumes."""
        return np.interp(volumes, *self._profile[::-1])

    @cached_property
    def _profile(self) -> tuple[Array, Array]:
        floors, ceilings = self._walls[::2], self._walls[1::2]
        count = np.count_nonzero(is_room := np.isfinite(floors))
        area = np.full(count, self._cell.prod())
        slabs = Slabs(floors[is_room], ceilings[is_room], area, np.zeros(count, int))
        heights = np.linspace(self.bounds[0, 2], self.bounds[1, 2], _HEIGHTS)
        return heights, np.interp(heights, *slabs.profile())

    @cached_property
    def _walls(self) -> Array:
        """(2k, columns): the heights at which each column enters and leaves it, then infinity."""
        found = crossings(self.vertices, self.triangles, self._axes, 2)
        rows = found.rank.max(initial=0) // 2 * 2 + 2
        walls = np.full((rows, (self._columns + 2) ** 2), np.inf, np.float32)
        walls[found.rank, found.lines[0] * (self._columns + 2) + found.lines[1]] = found.place
        walls[::2][np.isinf(walls[1::2])] = np.inf  # where a mesh is open, it has no inside
        return walls


def meniscus(room: Array, width: float) -> Array:
    """m that it climbs a wall, where it has that much room to the floor and to the brim."""
    return np.clip(room, 0, _MENISCUS) * (width < _SMALL)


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
    climb = meniscus(np.minimum(depth, basin.height - depth), basin.size)
    return make_timeline(frames, columns | {"meniscus": climb, "rise": np.gradient(depth) * fps})


@dataclass(frozen=True)
class FilledSurface(WaveSurface):
    """Its `matrix` places a square that covers the surface."""

    basin: Basin
    pose: Array  # the object's matrix
    lean: Array  # (2,) the slope of the whole surface
    held: float | None  # m³, if a vessel's state says so

    @classmethod
    def within(
        cls, basin: Basin, timeline: Timeline, frame: float, pose: Array, rise: float
    ) -> "FilledSurface":
        """At the level of its settings."""
        row, raised = timeline.at(frame), pose.copy()
        raised[:, 3] += pose[:, 2] * row["depth"]
        surface = WaveSurface.at(timeline, frame, raised, rise + float(row["rise"] * pose[2, 2]))
        return cls(**vars(surface), basin=basin, pose=pose, lean=np.zeros(2), held=None)

    def holding(self, contents: Array, rise: float) -> "FilledSurface":
        """As a record of physics/vessels/frames.py has it. `rise` is that of the object."""
        matrix, axes = np.eye(4), self.pose[:3, :3]
        sides = np.array([contents["along"], contents["across"]]) @ axes.T
        matrix[:2, :2] = sides[:, :2].T / self.size
        matrix[:3, 3] = transform(self.pose, contents["centre"])
        up = unit(cross(*sides))
        depth, held = float(contents["depth"]), float(contents["volume"])
        lean, rise = -up[:2] / max(up[2], _LEAST_UPRIGHT), rise + float(contents["rate"][2])
        return replace(self, matrix=matrix, lean=lean, rise=rise, depth=depth, held=held)

    @property
    def volume(self) -> float:
        """m³"""
        scale = abs(float(np.linalg.det(np.nan_to_num(self.pose))))
        return self.basin.measure(self.depth)[0] * scale if self.held is None else self.held

    @property
    def is_enclosed(self) -> bool:
        return True

    @property
    def swell(self) -> float:
        leaning = abs(self.lean @ self.matrix[:2, :2]).sum() * self.size / 2
        return super().swell + float(leaning)

    @cached_property
    def mean_depth(self) -> float:
        """Above 0 even when it is empty, as 0 would be bottomless."""
        height = float(transform(self._inverse, self.matrix[:3, 3])[2])
        volume, area = self.basin.measure(min(height, self.basin.height))
        return max(volume / area * abs(float(self.pose[2, 2])) if area else 0, 1e-6)

    def sample_unbounded(self, points: Array, shares: Array | None = None) -> WaterSample:
        level = super().sample_unbounded(points, shares)
        slope = level.slope + self.lean[:, None].astype(np.float32)
        return level._replace(height=level.height + self._leaning(points), slope=slope)

    def covers(self, points: Array) -> Array:
        return self.basin.contains(self._in_the_basin(points)) & (self.depth > 0)

    def bed(self, points: Array, height: Array) -> Array:
        local = self._in_the_basin(points)
        local[2] = self.basin.floor_under(local)
        return np.asarray(self.pose[2, :3] @ local + self.pose[2, 3])

    def _leaning(self, points: Array) -> Array:
        return np.asarray(self.lean @ (points[:2] - self.matrix[:2, 3:]), np.float32)

    def _in_the_basin(self, points: Array) -> Array:
        """In its own space. Those above the surface are brought down to it."""
        lowered = np.array(points, float)
        lowered[2] = np.minimum(lowered[2], self.level + self._leaning(points))
        return np.asarray(transform(self._inverse, lowered.T).T)

    @cached_property
    def _inverse(self) -> Array:
        inverse = np.eye(4)
        inverse[:3, :3] = np.linalg.pinv(np.nan_to_num(self.pose[:3, :3]))
        inverse[:3, 3] = -inverse[:3, :3] @ self.pose[:3, 3]
        return inverse
