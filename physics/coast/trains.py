"""A water's train: the waves that carry most of its power, and so make its surf."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..timeline import Timeline, make_timeline
from ..water import spectrum

_STEP = 1.06  # between the heights, and the wind's periods, that a chart is solved for
_SPREADS = 0.25, 0.55  # rad to each side, of a swell and of the wind's waves
_LOWEST = 1e-3  # m: lower waves have no surf


class Train(NamedTuple):
    height: float  # m: the significant one, in deep water, at its highest
    period: float  # s
    heading: float  # rad
    spread: float  # rad to each side
    gravity: float  # m/s²

    @property
    def wavelength(self) -> float:
        """In deep water."""
        return self.gravity * self.period**2 / math.tau

    def slowness(self, depth: Array) -> Array:
        """s/m of its crests, by Fenton and McKee's (1990) fit to linear theory, within 1.7%.

        A bore rides on its own water, so the last shallows count as deeper than they are.
        """
        depth = np.maximum(depth, (np.maximum(depth, 0) + self.height) / 2)
        shortening = np.tanh((math.tau * depth / self.wavelength) ** 0.75) ** (2 / 3)
        return np.asarray(self.period / (self.wavelength * shortening))

    @classmethod
    def of(cls, timeline: Timeline) -> "Train | None":
        """None if the water has no surf at any frame."""
        columns = timeline.columns
        height = float(columns["surf"][:, 0].max()) if "surf" in columns else 0
        if height < _LOWEST:
            return None
        period, heading, spread = columns["train"][0].tolist()
        return cls(_stepped(height), period, heading, spread, float(columns["gravity"][0]))


def with_train(
    timeline: Timeline, frames: Array, settings: dict[str, Array], fps: float, is_ocean: bool
) -> Timeline:
    """Adds the columns `surf`, with a height, Foam and Splash, and `train`, as in `Train`.

    Only the height follows keys. The rest is as at the frame where the waves are highest.
    """
    if not settings["surf"].any():
        return timeline
    gravity, swell = float(timeline.columns["gravity"][0]), np.zeros(len(frames))
    if is_ocean:
        swell = settings["swell_height"]
        wind, length = spectrum.wind_sea(settings["wind_speed"], settings["fetch"], gravity)
    else:
        wind, length = np.sqrt(2) * settings["wave_height"], settings["wavelength"]
    peak = int(wind.argmax())
    period = _stepped(math.sqrt(math.tau * length[peak] / gravity))
    if is_ocean and swell.max() ** 2 * settings["swell_period"][0] > wind[peak] ** 2 * period:
        train = settings["swell_period"][0], settings["swell_direction"][0], _SPREADS[0]
        height = np.hypot(swell, wind / 2)  # the lesser waves spend most of theirs further in
    else:
        train, height = (
            (period, settings["direction"][peak], _SPREADS[1]),
            np.hypot(wind, swell / 2),
        )
    surf = np.column_stack([height * settings["surf"], settings["foam"], settings["splash"]])
    added = {"surf": surf, "train": np.tile(train, (len(frames), 1)), "time": frames / fps}
    return replace(timeline, columns=timeline.columns | make_timeline(frames, added).columns)


def _stepped(value: float) -> float:
    """So that a small change of the wind needs no new chart."""
    return float(_STEP ** round(math.log(value, _STEP)))
