"""How water comes to a film as a whole, at each frame. Beads move only while some does."""

import numpy as np

from ..arrays import Array
from ..water.query import NO_WATER

_EASING = 0.6  # s in which beads come to rest. By eye
_GAP = 0.5  # s without water after which it has stopped
_HOSED_PACE = 2.0  # of the beads' clock, where 10 mm of rain an hour is 1. By eye
_SHEETING = 3e-5  # m³/s from which water runs as a sheet. By eye


class Feeding:
    """A row holds until it is changed, so a steady hose changes nothing."""

    def __init__(self, rain_pace: Array, fps: float) -> None:
        self._rain_pace, self._fps = rain_pace, fps
        self._rows = np.tile([0, 0, float(NO_WATER)], (len(rain_pace), 1))
        self._last_at = np.full(2, -np.inf)  # s, when there was any water, and enough for a sheet
        self.version = 0

    def note(self, row: int, flow: float, waterline: float) -> None:
        """From that row on. `flow` is in m³/s, and `waterline` is the height of water round it."""
        now = row / self._fps
        self._last_at[flow > np.array([0, _SHEETING])] = now
        is_fed, is_sheet = self._last_at > now - _GAP
        values = np.array([is_fed or waterline > NO_WATER, is_sheet, waterline])
        if (self._rows[row:][:1] != values).any():
            self._rows[row:], self.version = values, self.version + 1

    def column(self) -> Array:
        """For each frame the beads' clock in s, how much is a sheet, and the waterline."""
        pace = self._eased(np.maximum(self._rain_pace, _HOSED_PACE * self._rows[:, 0]))
        clock = np.cumsum(pace) / self._fps
        return np.column_stack([clock, self._eased(self._rows[:, 1]), self._rows[:, 2]])

    def _eased(self, values: Array) -> Array:
        kernel = np.linspace(1, 0, int(2 * _EASING * self._fps) + 2) ** 2
        before = np.full(len(kernel) - 1, values[0])
        return np.convolve(np.concatenate([before, values]), kernel / kernel.sum(), "valid")
