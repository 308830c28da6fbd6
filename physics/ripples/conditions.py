"""What a water's ripples, foam and spray are given for one frame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Array
from ..hits import Cast
from ..water.query import Water

Key = tuple[int, ...]  # of a mover


class Settings(NamedTuple):
    """Those of the water's Ripples panel."""

    ripples: float
    foam: float
    splash: float
    cell: float  # m, and 0 chooses
    reach: int  # the most cells across a patch
    is_salt: bool


@dataclass(frozen=True)
class Medium:
    """What a patch needs of `Conditions`."""

    frame_time: float
    gravity: float
    depth: float
    is_salt: bool


@dataclass(frozen=True)
class Conditions:
    time: float  # s since frame 0
    frame_time: float  # s since the last step
    gravity: float  # m/s²
    level: float  # the height of the surface at rest
    depth: float  # m, and 0 is bottomless
    settings: Settings
    water: Water
    current: Array  # (2,) m/s
    finest: float  # m: the smallest cell that is chosen
    rest_of: Callable[[Array], Array]  # where the water at places (2, n) is without the waves
    # For a box (2, 2) in plan: a key that changes with its walls, and their segments (n, 2, 2).
    walls_in: Callable[[Array], tuple[object, Callable[[], Array]]]
    enclosed_at: float | None  # the level, if the water's own edge is a wall
    cast_past: Callable[[Key | None], Cast]  # at all the solids but those of one mover
    flow_at: Callable[[Array], Array] | None = None  # (2, n) m/s at places, in water that flows

    def current_at(self, places: Array) -> Array:
        """(n, 2) m/s at places (n, 2), or (2,) where it is the same at all."""
        return self.flow_at(places.T).T if self.flow_at else self.current

    @property
    def medium(self) -> Medium:
        return Medium(self.frame_time, self.gravity, self.depth, self.settings.is_salt)
