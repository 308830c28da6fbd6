"""The mark that the water on a spot makes: a blot, a halo of specks, and runs below it.

But for the radius of a sheet, every depth, speed and shape here is fitted by eye.
"""

from dataclasses import dataclass

import numpy as np

from .. import drops
from ..arrays import Array, dot, expand, length, saturate, unit
from ..hashing import random_vector
from ..meshes.tiling import distances
from .spots import cells_of
from .substrate import Substrate

# Depths of water in m: that wets a surface, that clings to a wall, and that stands on a floor.
_SOAKED, CLINGING, STANDING = 4e-5, 2e-4, 2e-3
_WIDEST_SHEET, _WIDEST_POOL = 0.3, 2.0  # radii in m
_SPLASHED = 0.04  # share of a spot's water that lands again in its halo
_SPECKLED = 0.5  # the most wetness that a halo has
_FAINTEST = 0.06
_BEHIND = -0.35  # cosine between a spot's normal and that of a side that it cannot wet
_RUN_WIDTH, _RUN_STEP, _LONGEST_RUN, _MOST_RUNS = 0.02, 0.05, 8.0, 20  # m, and for each spot
_RUN_SPEEDS = 0.45, 1.5  # m/s, from a trickle to a stream
_GENTLEST = 0.08  # the sine of the least slope that water runs down


@dataclass(frozen=True)
class Blots:
    """The round stains of spots. Each is sized for twice the water so far, and fills over time."""

    spots: Array
    radius: Array  # (n,) of what is soaked
    peaks: Array  # (2, n): the most wetness from its own drops, and from its splash
    scatter: Array  # (2, n): how far those go
    reach: Array  # (n,) of the blot and its specks together

    @classmethod
    def of(cls, spots: Array, down: Array) -> "Blots":
        area = 2 * spots["volume"] / np.pi
        is_level = -spots["normal"] @ down > 0.97
        pool = np.minimum(np.sqrt(area / STANDING), _WIDEST_POOL) * is_level
        sheet = np.minimum(drops.sheet_radius(spots["flow"]), _WIDEST_SHEET)
        held = np.maximum(np.maximum(sheet, pool), 0.5 * spots["spread"])
        radius = np.minimum(np.sqrt(area / CLINGING), held)
        shares = ((1, "spread", 0.8), (_SPLASHED, "halo", _SPECKLED))
        peaks = np.array([k * _peak(share * spots["volume"], spots[n]) for share, n, k in shares])
        scatter = np.array([spots["spread"], spots["halo"]]) * (peaks > _FAINTEST)
        return cls(spots, radius, peaks, scatter, np.maximum(1.3 * radius, scatter.max(axis=0)))

    def on(self, points: Array, normals: Array, edge: float) -> tuple[Array, Array]:
        """The wetness at each point, and the seconds until the water gets there."""
        spots, radius = self.spots, self.radius.astype(np.float32)
        gap = distances(points, spots["place"])
        gap[normals @ spots["normal"].T.astype(np.float32) < _BEHIND] = np.inf
        size = 2.0 ** np.round(np.log2(radius.max() + edge))
        lobed = gap / (1 + 0.22 * _noise(points / size)).astype(np.float32)[:, None]
        blot = saturate(0.6 + (radius - lobed) / np.maximum(0.3 * radius, 1.5 * edge))
        level = blot * saturate(2 * radius / edge)  # one too small to show is only a speck
        for peak, reach in np.stack([self.peaks, self.scatter + 1e-9], axis=1, dtype=np.float32):
            level = np.maximum(level, peak * saturate(1.3 - gap * (1.3 / reach)))
        most = level.max(axis=1)
        row, spot = np.nonzero((level > most[:, None] - 0.15) & (level > 0))
        owed = np.maximum(2 * (lobed[row, spot] / (radius[spot] + edge)) ** 2 - 1, 0)
        filling = np.minimum(owed * (spots["volume"] / spots["flow"])[spot], 4)
        waits = np.full(level.shape, np.inf, np.float32)
        waits[row, spot] = spots["delay"][spot] + filling * (blot[row, spot] >= level[row, spot])
        return most, waits.min(axis=1)


@dataclass(frozen=True)
class Trickles:
    """Beads along the paths that water takes down from spots."""

    places: Array  # (n, 3)
    normals: Array  # (n, 3) facing out of the side that they are on
    levels: Array  # (n,)
    waits: Array  # (n,) seconds until the water is there

    @classmethod
    def of(cls, blots: Blots, substrate: Substrate, down: Array) -> "Trickles":
        spots = blots.spots
        downhill = down - spots["normal"] * (spots["normal"] @ down)[:, None]
        spare = 2 * spots["volume"] - np.pi * blots.radius**2 * CLINGING / 2
        count = np.clip(np.minimum(1.6 * blots.radius / _RUN_WIDTH, spare / 8e-6), 1, _MOST_RUNS)
        flows = (length(downhill) > _GENTLEST) & (spare > 1e-6)
        spot, rank = expand(count.astype(int) * flows)
        spots, radius = spots[spot], blots.radius[spot]
        aside, luck, pace = random_vector(rank, cells_of(spots["place"]) % 1_000_003).T
        aside = 2 * aside - 1
        across = np.cross(unit(downhill[spot]), spots["normal"])
        place = spots["place"] + across * (0.95 * radius * aside)[:, None]
        # Those near the middle take most of the water.
        share = (0.02 + luck**3) * (1.05 - abs(aside)) ** 2 / count[spot]
        far = radius + spare[spot] * share / (_RUN_WIDTH * CLINGING)
        speed = np.interp(pace * (1 - abs(aside)), (0, 1), _RUN_SPEEDS)
        side = np.sign(dot(substrate.normals[spots["triangle"]], spots["normal"]))
        run, gone, places, triangles = _walk(substrate, place, np.minimum(far, _LONGEST_RUN), down)
        return cls(
            places,
            unit(substrate.normals[triangles]) * side[run, None],
            (0.7 + 0.3 * pace[run]) * (1 - 0.3 * gone / far[run]),
            spots["delay"][run] + np.maximum(gone - 0.7 * radius[run], 0) / speed[run],
        )

    def on(self, points: Array, normals: Array, edge: float) -> tuple[Array, Array]:
        """The wetness at each point, and the seconds until the water gets there."""
        width = max(_RUN_WIDTH, 1.1 * edge)
        row, bead = _near_pairs(points, self.places, 2 * width)
        gap = length(points[row] - self.places[bead])
        faces = dot(normals[row], self.normals[bead]) > _BEHIND
        level = saturate(1.7 - 1.3 * gap / width) * self.levels[bead] * faces
        return _wettest(len(points), row, level, self.waits[bead])


def _peak(volume: Array, reach: Array) -> Array:
    """The wetness in the middle of drops that land within a reach."""
    return saturate(volume / (reach**2 + 1e-9) / _SOAKED) ** 0.5


def _noise(points: Array) -> Array:
    """Smooth noise from −1 to 1, with lumps of about one unit."""
    waves = np.array([[3.1, 1.3, -2.2], [-1.7, 4.6, 2.9], [5.3, -4.1, 6.7], [-9.1, -7.7, 3.3]])
    return np.sin(points @ waves.T) @ [0.35, 0.3, 0.2, 0.15]


def _wettest(count: int, rows: Array, level: Array, wait: Array) -> tuple[Array, Array]:
    """For each of `count` points its highest `level`, and the least wait for one nearly as high."""
    most, least = np.zeros(count), np.full(count, np.inf)
    order = np.argsort(level)
    most[rows[order]] = level[order]  # the last one assigned stays
    order = np.flatnonzero(level > most[rows] - 0.15)
    order = order[np.argsort(-wait[order])]
    least[rows[order]] = wait[order]
    return most, least


def _walk(
    substrate: Substrate, places: Array, far: Array, down: Array
) -> tuple[Array, Array, Array, Array]:
    """Steps down the surface. For each bead: its run, how far it has come, its place and face."""
    places, triangles = substrate.nearest(places, np.full(len(places), _RUN_STEP))
    run = np.flatnonzero(triangles >= 0)
    places, triangles, gone = places[run], triangles[run], 0.0
    beads = [(run, np.zeros(len(run)), places, triangles)]
    while len(run):
        normals = unit(substrate.normals[triangles])
        downhill = unit(down - normals * (normals @ down)[:, None])
        sway = 0.16 * _noise(places * 2.5)[:, None] * np.cross(downhill, normals)
        step = _RUN_STEP * max(gone / 2, 1)
        aim = places + (downhill + sway) * step
        reached, triangles = substrate.nearest(aim, np.full(len(run), 2 * step))
        goes = (triangles >= 0) & ((reached - places) @ down > _GENTLEST * step) & (far[run] > gone)
        run, triangles, before, places = run[goes], triangles[goes], places[goes], reached[goes]
        for share in np.linspace(0, 1, round(step / _RUN_WIDTH + 0.1) + 1)[1:]:
            along = np.full(len(run), gone + share * step)
            beads.append((run, along, before + (places - before) * share, triangles))
        gone += step
    run, along, places, triangles = map(np.concatenate, zip(*beads, strict=True))
    return run, along, places, triangles


def _near_pairs(points: Array, others: Array, cell: float) -> tuple[Array, Array]:
    """Pairs of rows of `points` and `others`, which include all within half a `cell` apart."""
    mixer = np.array([1, 1 << 21, 1 << 42])
    keys = np.floor(points / cell).astype(np.int64) @ mixer
    order = np.argsort(keys)
    around = np.indices((2, 2, 2)).reshape(3, -1).T @ mixer
    sought = ((np.floor(others / cell - 0.5).astype(np.int64) @ mixer)[:, None] + around).ravel()
    first, last = (np.searchsorted(keys[order], sought, side) for side in ("left", "right"))
    query, rank = expand(last - first)
    return order[first[query] + rank], query // len(around)
