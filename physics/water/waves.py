"""Deep-water waves: a sum of Gerstner waves, carried along by a current.

A particle that rests at p is at p + Σ (−h·k̂·sin θ, a·cos θ), with θ = k·p + phase. Nodes sum
`gerstner` over the same timeline that bodies read, so those feel the surface that renders.
"""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import cos, dot, sin
from ...formula.values import Vector, vector
from ..arrays import Array, saturate
from ..coast.surface import Coastal
from ..hashing import random_vector
from ..timeline import Timeline, integral, make_timeline
from .query import NO_WATER, WaterSample

# Each component's wavelength, amplitude and heading, relative to the main wave and the spread.
_LENGTHS = np.array([1, 1.37, 0.83, 0.66, 1.13, 0.52, 0.41, 0.31, 0.24, 0.18])
_AMPLITUDES = np.array([1, 0.55, 0.7, 0.55, 0.6, 0.4, 0.3, 0.2, 0.14, 0.09])
_HEADINGS = np.array([0, 0.3, -0.55, 0.8, -0.25, -0.95, 0.45, -0.4, 1, -0.7])
COMPONENTS = len(_LENGTHS)
# Σ k·h of 1 would give cusps, and more would fold the surface over.
_MAX_SHARPNESS = 0.8
_HEIGHT_TOLERANCE = 2e-4  # m
_MAX_ITERATIONS = 12
_LEAST_STRETCH = 0.12  # keeps Newton's step finite on the rare crest that folds


@formula
def gerstner(rest: Vector, wave: Uniform[Vector], orbit: Uniform[Vector]) -> Vector:
    """How far one wave has moved a particle. `wave` and `orbit` are rows of a `WaveSurface`'s."""
    angle = dot(rest * vector(1, 1, 0) + vector(0, 0, 1), wave)
    return vector(sin(angle), sin(angle), cos(angle)) * orbit


def wave_timeline(
    frames: Array, settings: dict[str, Array], fps: float, gravity: float
) -> Timeline:
    """`settings` holds the water's settings, with one row for each of `frames`."""
    column = {name: values[:, None] for name, values in settings.items()}
    chance = random_vector(np.arange(COMPONENTS), int(settings["seed"][0])).astype(np.float64)
    is_side_wave = np.arange(COMPONENTS) > 0
    wavelength = column["wavelength"] * _LENGTHS * (1 + 0.1 * (chance[:, 0] - 0.5) * is_side_wave)
    wavenumber = 2 * np.pi / wavelength
    heading = column["direction"] + column["spread"] * _HEADINGS
    direction = np.stack([np.cos(heading), np.sin(heading)], axis=-1)

    # Side waves that the mesh is too coarse to show are left out of the physics too.
    resolved = saturate(wavelength * column["detail"] / column["size"] / 2 - 1)
    weight = np.where(is_side_wave, _AMPLITUDES * column["irregularity"] * resolved, 1)
    # The sum carries the energy of one regular wave of the stated height.
    amplitude = column["wave_height"] / 2 * weight / np.linalg.norm(weight, axis=1, keepdims=True)
    sharpness = (amplitude * wavenumber).sum(axis=1, keepdims=True)
    sway = amplitude * column["choppiness"] / np.maximum(1, sharpness / _MAX_SHARPNESS)

    frequency = np.sqrt(gravity * wavenumber)
    carried = wavenumber * np.einsum("fwi,fi->fw", direction, settings["current"][:, :2])
    phase = 2 * np.pi * chance[:, 1] - integral(frequency + carried, frames, fps)

    columns = {name: settings[name] for name in ("size", "depth", "density", "current")}
    columns |= {name: settings[name] for name in ("detail", "viewport_detail")}
    columns["drift"] = integral(settings["current"], frames, fps)
    columns["gravity"] = np.full(len(frames), gravity)
    for i in range(COMPONENTS):
        wave_vector = direction[:, i] * wavenumber[:, i, None]
        columns[f"wave{i}"] = np.column_stack([wave_vector, phase[:, i]])
        columns[f"orbit{i}"] = np.column_stack([-direction[:, i] * sway[:, [i]], amplitude[:, i]])
    return make_timeline(frames, columns)


@dataclass(frozen=True)
class WaveSurface:
    """One body of water at one instant."""

    matrix: Array  # (4, 4) of the water object
    size: float
    depth: float  # 0 is bottomless
    density: float
    current: Array  # (3,)
    rise: float  # m/s of the rest level
    waves: Array  # (w, 3) wave vector and phase
    orbits: Array  # (w, 3) sway along x and y, and amplitude
    frequency: Array  # (w,) rad/s, in the water's own frame
    coast: Coastal | None = field(default=None, kw_only=True)

    @classmethod
    def at(cls, timeline: Timeline, frame: float, matrix: Array, rise: float = 0) -> "WaveSurface":
        row = timeline.at(frame)
        waves = np.array([row[f"wave{i}"] for i in range(COMPONENTS)])
        orbits = np.array([row[f"orbit{i}"] for i in range(COMPONENTS)])
        used = orbits[:, 2] > 0
        waves[:, 2] %= 2 * np.pi
        frequency = np.sqrt(row["gravity"] * np.hypot(waves[:, 0], waves[:, 1]))
        size, depth, density = (float(row[name]) for name in ("size", "depth", "density"))
        waves, orbits, frequency = waves[used], orbits[used], frequency[used]
        return cls(matrix, size, depth, density, row["current"], rise, waves, orbits, frequency)

    def calmed(self) -> "WaveSurface":
        none = {name: getattr(self, name)[:0] for name in ("waves", "orbits", "frequency")}
        return replace(self, coast=None, **none)

    @property
    def lengths(self) -> Array:
        """m: how long each wave counts as, where the land leaves no room for the longest."""
        return np.asarray(2 * np.pi / np.hypot(*self.waves[:, :2].T))

    @property
    def digest(self) -> int:
        """Of its waves and its surf."""
        waves = zlib.crc32(self.waves.tobytes() + self.orbits.tobytes())
        return hash((waves, self.coast.digest, *self.coast.sea.values())) if self.coast else waves

    def coast_near(self, places: Array) -> Coastal | None:
        """Its coast, if any of `places` (2, n) is on the chart."""
        return self.coast if self.coast and self.coast.is_near(places).any() else None

    def rest_of(self, places: Array, passes: int = 1) -> Array:
        """Where the water at `places` (2, n) would be without the waves. Each pass is nearer."""
        rest, waves, sways = places, self.waves.astype(np.float32), self.orbits[:, :2].T
        coast = self.coast_near(places)
        shares = coast.open_shares(places, self.lengths) if coast else np.float32(1)
        for _ in range(passes if len(waves) else 0):
            angles = waves[:, :2] @ rest.astype(np.float32) + waves[:, 2:]
            rest = places - sways.astype(np.float32) @ (np.sin(angles) * shares)
        return rest

    def bed(self, points: Array, height: Array) -> Array:
        """The height of the floor under `points` (3, n), whose surface is at `height`."""
        floor = np.full(len(height), self.level - (self.depth or np.inf))
        return np.maximum(floor, self.coast.bed(points[:2])) if self.coast else floor

    def whitecaps(self, places: Array) -> Array:
        """The foam of breaking waves, on the water whose place at rest is `places` (2, n)."""
        coast = self.coast_near(places)
        return coast.surf(places)["foam"] if coast else np.zeros(places.shape[1])

    @property
    def swell(self) -> float:
        """How far the surface may be from its level. Many waves never all peak together."""
        amplitudes = self.orbits[:, 2]
        open_sea = float(min(amplitudes.sum(), 3.5 * np.linalg.norm(amplitudes)))
        return max(open_sea, self.coast.reach if self.coast else 0)

    @property
    def level(self) -> float:
        return float(self.matrix[2, 3])

    @property
    def is_enclosed(self) -> bool:
        """Whether its edge is a wall. Ripples pass out over any other."""
        return False

    @property
    def mean_depth(self) -> float:
        """0 is bottomless."""
        return self.depth

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
        """As `Water.sample`. Its few waves are all long, and so all count."""
        points = points.astype(np.float32, copy=False)
        flow = self.sample_unbounded(points)
        return flow._replace(height=np.where(self.covers(points), flow.height, NO_WATER))

    def sample_unbounded(self, points: Array, shares: Array | None = None) -> WaterSample:
        """As if it had no edge and no bottom. `shares` (w, n) scale each wave at each point."""
        points = points.astype(np.float32, copy=False)
        drift = (self.current + np.array([0, 0, self.rise])).astype(np.float32)[:, None]
        if coast := self.coast_near(points[:2]):
            left = coast.open_shares(points[:2], self.lengths).astype(np.float32)
            shares = left if shares is None else shares * left
        if len(self.waves):
            height, climb, velocity, acceleration, slope = self._sample_waves(points, shares)
            velocity += drift
        else:
            height = np.zeros(points.shape[1], np.float32)
            climb, acceleration = np.zeros_like(height), np.zeros_like(points)
            velocity, slope = acceleration + drift, acceleration[:2]
        height = height + np.float32(self.level)
        density = np.full_like(height, self.density)
        climb = climb + np.float32(self.rise)
        water = WaterSample(height, climb, velocity, acceleration, density, slope)
        return coast.added_to(water, points) if coast else water

    def covers(self, points: Array) -> Array:
        """Whether each is in the water or over it."""
        (a, b), (c, d) = self.matrix[:2, :2].tolist()
        x, y = points[:2] - self.matrix[:2, 3:].astype(np.float32)
        reach = abs(a * d - b * c) * self.size / 2
        inside = (abs(d * x - b * y) < reach) & (abs(a * y - c * x) < reach)
        return inside & (points[2] > self.level - self.depth) if self.depth > 0 else inside

    def _sample_waves(self, points: Array, shares: Array | None) -> tuple[Array, ...]:
        """Inverts the sum of `gerstner`, and differentiates it. tests/test_formula.py checks both.

        It is not generated, as here each sum over the waves is a row of one matrix product, and
        the sines serve them all. A formula would pass over the points many times for each wave.
        """
        wave_vector = self.waves[:, :2].astype(np.float32)
        phase = self.waves[:, 2:].astype(np.float32)
        orbit = self.orbits.T.astype(np.float32)
        frequency = self.frequency.astype(np.float32)
        wavenumber = np.hypot(*wave_vector.T)
        (kx, ky), speed = wave_vector.T, orbit[2] * frequency
        # What multiplies sin θ and cos θ in: the sway and the slope; the height and the Jacobian.
        by_sine = np.array([orbit[0], orbit[1], -orbit[2] * kx, -orbit[2] * ky, speed])
        by_cosine = np.array([orbit[2], orbit[0] * kx, orbit[0] * ky, orbit[1] * ky])
        curvature = float(orbit[2] @ wavenumber**2)

        # Newton's method finds the particle that has swayed to each point.
        rest = points[:2]
        for _ in range(_MAX_ITERATIONS):
            angle = wave_vector @ rest
            angle += phase
            sine = np.sin(angle)
            cosine = np.cos(angle, out=angle)
            if shares is not None:
                sine *= shares
                cosine *= shares
            odd, (height, xx, xy, yy) = by_sine @ sine, by_cosine @ cosine
            miss_x, miss_y = points[:2] - rest - odd[:2]
            xx, yy = xx + 1, yy + 1
            stretch = np.maximum(xx * yy - xy * xy, _LEAST_STRETCH)
            step = np.array([yy * miss_x - xy * miss_y, xx * miss_y - xy * miss_x]) / stretch
            if curvature * float(abs(step).max(initial=0)) ** 2 < 2 * _HEIGHT_TOLERANCE:
                break
            rest = rest + step
        height = height + odd[2] * step[0] + odd[3] * step[1]
        slope = np.array([yy * odd[2] - xy * odd[3], xx * odd[3] - xy * odd[2]]) / stretch
        climb = odd[4] - self.current[:2].astype(np.float32) @ odd[2:4]

        # Airy theory, stretched to the real surface (Wheeler 1970): motion fades as exp(−k·depth).
        decay = wavenumber[:, None] * np.minimum(points[2] - height - np.float32(self.level), 0)
        np.exp(np.maximum(decay, -30, out=decay), out=decay)
        sine *= decay
        cosine *= decay
        along_x, along_y = kx / wavenumber * speed, ky / wavenumber * speed
        # Rows of the velocity, then of the acceleration.
        motion = np.empty((6, points.shape[1]), np.float32)
        motion[[0, 1, 5]] = np.array([along_x, along_y, -speed * frequency]) @ cosine
        motion[2:5] = np.array([speed, along_x * frequency, along_y * frequency]) @ sine
        return height, climb, motion[:3], motion[3:], slope
