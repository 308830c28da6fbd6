"""A sea of 99 Gerstner waves drawn from a spectrum: a swell, and ten octaves of the wind's waves.

Their lengths and headings are fixed, and only their heights follow the settings. So a keyed wind
raises and lowers them in place. nodes/water/sea.py sums the same table.
"""

import math
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ...formula import maths
from ...formula.functions import Uniform, formula
from ...formula.numeric import run
from ...formula.values import Scalar, Vector, scalar
from ..arrays import Array, dot, saturate
from ..hashing import random_vector
from ..timeline import Timeline, integral, make_timeline
from . import spectrum
from .query import NO_WATER, WaterSample
from .waves import WaveSurface

BANDS, TRIPLETS = 11, 3  # the swell and the octaves; each has that many vectors of three waves
WIDTH = 131_072  # m of an ocean's mesh
SHOWN_FROM = 2.5  # cells in a wavelength, from which a mesh starts to show a wave
_WAVES = 3 * TRIPLETS
_GOLDEN = (5**0.5 - 1) / 2
_TAIL_OF_WIND, _STEEPEST_TAIL = 0.0135, 0.022  # Phillips's α at 10 m/s over 10 km; in a squall
_SQUEEZE = 0.29  # the most that the waves' sway compresses the surface, rms. At 1 it would fold
# The waves that most often break are this many times shorter than the peak, and at most so long.
_BREAKERS, _LONGEST_BREAKER = 8, 14
# Times the share of the water that is breaking, the area that is white. Trails add to it, but
# crests squeeze the water together. Measured on the sea at 10 m/s.
_TRAILS = 0.95
# The angle by which a crest has passed, and how white it has left the water by then. Fitted by eye.
_TRAIL = ((0, 1), (0.7, 0.7), (1.4, 0.48), (2.1, 0.3))
# m/s of wind, and the length in m under which it raises no waves. Fitted by eye.
_GLASSY = (0.5, 1.5, 3.2), (0.16, 0.06, 0)
_VEERING = 0.35  # rad from a keyed direction, within which waves still grow


class Fact(IntEnum):
    """The vectors of a band at one frame, after its amplitudes."""

    SIZES = TRIPLETS  # sway over amplitude; its weight in breaking; the variance of that
    RISING = TRIPLETS + 1  # its sway dotted with x and y is the climb over ω; then ω
    RUNNING = TRIPLETS + 2  # its height times x and y is the flow over ω; then its shortest wave


BAND_ROWS = TRIPLETS + len(Fact)


@formula
def whitecap_foam(sums: Vector, weather: Uniform[Vector]) -> Scalar:
    """The foam where a crest is breaking, or has just passed.

    `sums` are the height of the waves that break, their climb, and the variance of those shown.
    `weather` is how many deviations up a crest breaks, the variance of all, and the white share.
    """
    (height, climb, shown), (rarity, variance, share) = sums, weather
    scale, foam = 1 / maths.sqrt(maths.maximum(shown, 0.2 * variance) + 1e-12), scalar(0)
    for angle, white in _TRAIL:
        steep = (height * math.cos(angle) - climb * math.sin(angle)) * scale
        fading = maths.saturate(0.5 + (steep - rarity) * (1.3 * white**1.5))
        foam = maths.maximum(foam, white * fading)
    return foam * maths.saturate(share * 1e5)


def sea_timeline(
    frames: Array, settings: dict[str, Array], fps: float, gravity: float, is_endless: bool
) -> Timeline:
    """As `wave_timeline`. Arrays here are (frames, bands, waves), or the last two."""
    if is_endless:
        height, peak = spectrum.wind_sea(settings["wind_speed"], settings["fetch"], gravity)
        tail, swell = _TAIL_OF_WIND, settings["swell_height"]
    else:  # with the energy of one regular wave of the stated height
        height, peak = np.sqrt(2) * settings["wave_height"], settings["wavelength"]
        tail, swell = _STEEPEST_TAIL, np.zeros(len(frames))
    lengths, headings, aimed, phase = _waves(settings, float(peak.max()), gravity)
    wavenumber, shortest = 2 * np.pi / lengths, 2.0 ** np.floor(np.log2(lengths[:, 0]))

    steepness = (height * 2 * np.pi / peak)[:, None, None]
    share, alpha = spectrum.energy_shares(np.sqrt(peak[:, None, None] / lengths), steepness, tail)
    favour = np.exp(
        -np.minimum(((aimed - settings["direction"][:, None, None]) / _VEERING) ** 2, 40)
    )
    share *= favour / favour.mean(axis=2, keepdims=True) * np.log(2) / (2 * _WAVES)
    amplitude = height[:, None, None] * np.sqrt(share / 8)
    bell = np.exp(-(np.linspace(-1.3, 1.3, _WAVES) ** 2))
    amplitude[:, 0] = swell[:, None] * np.sqrt(bell / bell.sum() / 8)
    cell = settings["size"] / settings["detail"]
    if not is_endless:  # those that the mesh is too coarse to show are left out of the physics too
        amplitude *= saturate(shortest / cell[:, None] / SHOWN_FROM - 1)[:, :, None]

    columns = {name: settings[name] for name in ("size", "depth", "density", "current")}
    columns |= {name: settings[name] for name in ("detail", "viewport_detail")}
    columns["drift"] = integral(settings["current"], frames, fps)
    columns["time"], columns["gravity"] = frames / fps, np.full(len(frames), gravity)
    whitecaps = np.minimum(spectrum.whitecap_share(settings["wind_speed"]) * settings["foam"], 0.45)
    whitecaps *= saturate(height * 20)
    facts, variance = _facts(amplitude, wavenumber, headings, peak, settings["choppiness"], gravity)
    facts[:, :, -1, 2] = shortest
    columns["breaking"] = np.column_stack(
        [spectrum.rarity(whitecaps / _TRAILS), variance, whitecaps]
    )
    columns["sea"] = np.column_stack([np.hypot(height, swell), peak, alpha[:, 0, 0]])
    columns["glassy"] = np.interp(settings["wind_speed"], *_GLASSY)
    longest = max(2 * shortest[0] * bool(swell.any()), 1.5 * peak.max())
    span = [shortest[-1], longest, settings["direction"][0]]
    columns["span"] = np.tile(span, (len(frames), 1))

    bands = np.concatenate([amplitude.reshape(len(frames), BANDS, TRIPLETS, 3), facts], axis=2)
    is_steady = (bands == bands[0]).all()
    waves = {
        "east": wavenumber * np.cos(headings),
        "north": wavenumber * np.sin(headings),
        "phase": phase,
        "frequency": np.sqrt(gravity * wavenumber),
        "bands": bands[:1] if is_steady else bands,
    }
    columns["stride"] = np.full(len(frames), 0 if is_steady else BANDS * BAND_ROWS)
    lists = {name: each.reshape(-1, 3).astype(np.float32) for name, each in waves.items()}
    return replace(make_timeline(frames, columns), lists=lists)


def _waves(settings: dict[str, Array], peak: float, gravity: float) -> tuple[Array, ...]:
    """Their lengths, headings, the wind's direction that suits each, and their phases.

    The wind's waves are numbered by their length, so each stays as it is when others are added.
    """
    number = ((np.ceil(np.log2(2 * peak)) - np.arange(BANDS))[:, None] * _WAVES).astype(int)
    number = number + np.arange(_WAVES)
    number[0] = 900 + np.arange(_WAVES)
    seed = int(settings["seed"][0])
    chance = random_vector(number.ravel() + 1000, seed).reshape(BANDS, _WAVES, 3).astype(float)
    lengths = 2 ** ((number + 0.2 + 0.6 * chance[..., 0]) / _WAVES)
    # Evenly spread over a bell, with neighbours in length far apart in heading.
    even = (number * _GOLDEN + 0.07 * chance[..., 1] + seed * 0.37) % 1 * 2 - 1
    aside = np.sin(even * 1.2) * (1 + even**4) * 1.05
    width = np.interp(np.log2(lengths), (0, 5), (0.8, 0.45)) * settings["spread"][0] / 1.1
    direction = settings["direction"]
    aimed = direction.min() + np.ptp(direction) * (number * 4 % _WAVES) / (_WAVES - 1)
    headings = aimed + width * aside
    swell = gravity * settings["swell_period"][0] ** 2 / (2 * np.pi)
    lengths[0] = swell * 1.25 ** (np.linspace(-1, 1, _WAVES) + 0.1 * chance[0, :, 0])
    headings[0] = settings["swell_direction"][0] + 0.14 * aside[0]
    return lengths, headings, aimed, 2 * np.pi * chance[..., 2]


def _facts(
    amplitude: Array,
    wavenumber: Array,
    headings: Array,
    peak: Array,
    choppiness: Array,
    gravity: float,
) -> tuple[Array, Array]:
    """As `Fact`, and the variance of the sum that decides where waves break."""
    variance, middle = (amplitude**2).sum(axis=2) / 2, wavenumber[:, _WAVES // 2]
    shorter = np.log2(peak[:, None] * middle / (2 * np.pi))  # octaves
    # Short waves sway further than Gerstner's, which stands for their sharp crests.
    sway = choppiness[:, None] / 0.8 * np.interp(shorter, (0, 3), (1, 2.2))
    squeeze = np.sqrt((variance * (middle * sway) ** 2).sum(axis=1, keepdims=True))
    sway = np.maximum(sway / np.maximum(squeeze / _SQUEEZE, 1), 0.02)
    breakers = np.log2(np.maximum(peak / _LONGEST_BREAKER, _BREAKERS))[:, None]
    weight = middle * np.maximum(1 - ((shorter - breakers) / 3) ** 2, 0) ** 2
    weight[:, 0] = 0

    energy = amplitude**2 + 1e-30
    way = (energy * np.exp(1j * headings)).sum(axis=2) / energy.sum(axis=2)
    rising, running = -way / np.maximum(abs(way), 0.3) ** 2 / sway, way * sway
    is_quick = variance * middle > 0.02 * (variance * middle).sum(axis=1, keepdims=True)
    facts = [
        (sway, weight, variance * weight**2),
        (rising.real, rising.imag, np.sqrt(gravity * middle) * is_quick),
        (running.real, running.imag, 0 * sway),
    ]
    return np.transpose(facts, (2, 3, 0, 1)), (variance * weight**2).sum(axis=1)


@dataclass(frozen=True)
class SeaSurface(WaveSurface):
    is_endless: bool
    breaking: Array  # (w, 2): what multiplies cos θ and sin θ in the sums of `whitecap_foam`
    weather: Array  # (3,) as that takes it
    peak: float  # m: the wavelength of the wind's highest waves
    band_lengths: Array  # (w,) m, of the middle wave of each one's band

    @classmethod
    def of(
        cls, timeline: Timeline, frame: float, matrix: Array, rise: float, is_endless: bool
    ) -> "SeaSurface":
        row, lists = timeline.at(frame), timeline.lists
        bands = lists["bands"].reshape(-1, BANDS, BAND_ROWS, 3)
        along = min(max(frame - timeline.first_frame, 0), len(bands) - 1)
        before, after = bands[int(along)], bands[min(int(along) + 1, len(bands) - 1)]
        band = before + (after - before) * (along % 1)
        amplitude, sway = band[:, :TRIPLETS].ravel(), band[:, Fact.SIZES, 0].repeat(_WAVES)
        east, north, phase, frequency = (
            lists[name].ravel().astype(float) for name in ("east", "north", "phase", "frequency")
        )
        phase -= frequency * row["time"] + east * row["drift"][0] + north * row["drift"][1]
        waves = np.column_stack([east, north, phase % (2 * np.pi)])
        lean = -amplitude * sway / np.hypot(east, north)
        orbits = np.column_stack([lean * east, lean * north, amplitude])
        used = amplitude > max(2e-4 * amplitude.max(), 2e-5)
        size, depth, density = (float(row[name]) for name in ("size", "depth", "density"))
        if is_endless:
            size, matrix = WIDTH, np.column_stack([np.eye(4)[:, :3], matrix[:, 3]])
        weight, rising = band[:, Fact.SIZES, 1:2], band[:, Fact.RISING, :2].repeat(_WAVES, axis=0)
        breaking = np.column_stack([amplitude, dot(orbits[:, :2], rising)]) * weight.repeat(
            _WAVES, 0
        )
        parts = waves[used], orbits[used], frequency[used], is_endless, breaking[used]
        lengths = (2 * np.pi / np.hypot(east, north))[_WAVES // 2 :: _WAVES].repeat(_WAVES)
        others = row["breaking"], float(row["sea"][1]), lengths[used]
        return cls(matrix, size, depth, density, row["current"], rise, *parts, *others)

    @property
    def lengths(self) -> Array:
        return self.band_lengths[: len(self.waves)]  # none, once it is calmed

    def covers(self, points: Array) -> Array:
        if not self.is_endless:
            return super().covers(points)
        return points[2] > (self.level - self.depth if self.depth > 0 else -np.inf)

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
        """Waves fade in between the shortest length that is asked for and twice that."""
        if shortest is None:
            return super().sample(points)
        wavenumber = np.hypot(*self.waves[:, :2].T).astype(np.float32)
        used = wavenumber * shortest.min() < math.tau
        shares = saturate(2 - wavenumber[used, None] * (shortest / np.pi).astype(np.float32))
        kept = {name: getattr(self, name)[used] for name in ("waves", "orbits", "frequency")}
        kept["band_lengths"] = self.lengths[used]
        flow = replace(self, **kept).sample_unbounded(points, shares)
        return flow._replace(height=np.where(self.covers(points), flow.height, NO_WATER))

    def whitecaps(self, places: Array) -> Array:
        angles = self.waves[:, :2] @ places + self.waves[:, 2:]
        height, climb = self.breaking[:, 0] @ np.cos(angles), self.breaking[:, 1] @ np.sin(angles)
        sums = np.column_stack([height, climb, np.full(len(height), self.weather[1])])
        foam = run(whitecap_foam, sums, self.weather)
        if coast := self.coast_near(places):
            foam *= coast.open_shares(places, np.array([self.peak / 3]))[0] ** 2
        return np.asarray(1 - (1 - foam) * (1 - super().whitecaps(places)))
