"""Settings as a function of the frame: a table with one row a frame.

Values are linear between rows and continue in a straight line past the ends. So two rows serve
an effect without keys at any frame, integrals such as the drift of the wind included.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .arrays import Array


@dataclass(frozen=True)
class Timeline:
    first_frame: int
    columns: dict[str, Array]  # float32, each (rows,) or (rows, 3), with two rows or more
    lists: dict[str, Array] = field(default_factory=dict)  # stored beside them, of any length

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))

    def at(self, frame: float) -> dict[str, Array]:
        row = min(max(int(np.floor(frame - self.first_frame)), 0), self.rows - 2)
        table, places = self._table
        values = table[row] + (table[row + 1] - table[row]) * (frame - self.first_frame - row)
        return {name: values[place] for name, place in places.items()}

    @cached_property
    def _table(self) -> tuple[Array, dict[str, "int | slice[int, int, None]"]]:
        """All the columns side by side, and where each is."""
        places: dict[str, int | slice[int, int, None]] = {}
        first = 0
        for name, column in self.columns.items():
            places[name] = first if column.ndim == 1 else slice(first, first + 3)
            first += column[0].size
        return np.column_stack(list(self.columns.values())).astype(np.float64), places


def make_timeline(frames: Array, columns: dict[str, Array]) -> Timeline:
    return Timeline(int(frames[0]), {k: v.astype(np.float32) for k, v in columns.items()})


def integral(rate: Array, frames: Array, fps: float) -> Array:
    """The time integral of a column, zero at frame 0 so that adding a key shifts nothing."""
    total = np.zeros(rate.shape)
    total[1:] = np.cumsum(rate[1:] + rate[:-1], axis=0) / (2 * fps)
    row = int(np.clip(-frames[0], 0, len(frames) - 1))
    return total - total[row] + rate[row] * frames[row] / fps
