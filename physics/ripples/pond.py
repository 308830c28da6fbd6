"""The ripples, foam and spray of one water, from one frame to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Array, length
from ..impacts import id_of
from ..water.flow import NO_WATER, Water
from . import sharing, stirs
from .layout import STEPS_A_CELL
from .movers import Contact, Feeling, Mover
from .patch import Medium, Patch
from .sheets import Occasion
from .splashes import Splashes
from .stirs import Stirs
from .walls import crossed_cells

_FAINTEST = 0.2  # steps of height in a frame, which a stir must reach to keep a patch awake


@dataclass(frozen=True)
class Settings:
    ripples: float
    foam: float
    splash: float
    cell: float  # 0 chooses
    reach: int


@dataclass(frozen=True)
class Moment:
    """All that one water meets in one frame."""

    time: float  # s since frame 0
    medium: Medium
    settings: Settings
    water: Water
    current: Array  # (2,)
    finest: float  # m: the smallest cell that is chosen
    rest_of: Callable[[Array], Array]  # where the water at places (2, n) is without the swell
    movers: list[Mover]
    impacts: Array
    # For a box (2, 2) in plan: a key that changes with its walls, and their segments (n, 2, 2).
    walls_in: Callable[[Array], tuple[object, Callable[[], Array]]]
    enclosed_at: float | None  # the level, if the water's own edge is a wall


class Pond:
    def __init__(self) -> None:
        self.patches: list[Patch] = []
        self.drift = np.zeros(2)  # m that the current has carried the lattice
        self.splashes, self.feeling = Splashes(), Feeling()
        self.felt: dict[int, Array] = {}  # by floating body, as `Feeling.planes`

    def advance(self, moment: Moment) -> None:
        medium, settings, movers = moment.medium, moment.settings, moment.movers
        self.drift = self.drift + moment.current * medium.frame_time
        contact = None
        if movers and settings.ripples:
            planes = self.feeling.planes_of(movers)
            contact = Contact(movers, moment.water, planes, medium.frame_time)
        is_enclosed = moment.enclosed_at is not None
        on = Occasion(
            moment.time,
            medium.frame_time,
            medium.gravity,
            moment.water,
            is_enclosed,
            settings.splash,
        )
        cavities, is_opening = self.splashes.advance(contact, on)
        cells = self._cells(np.array([each.size for each in movers]), moment)
        made = [cavities]
        if contact:
            own = contact.stirs(cells)
            made.append(own._replace(volume=own.volume * ~is_opening[own.group]))
        craters, crater_cells = self._craters(moment)
        made.append(craters._replace(group=craters.group + len(movers)))
        made += self._washes(moment)
        self._stir(stirs.join(made), np.concatenate([cells, crater_cells]), moment)

        self.felt = {}
        if contact:
            sample = partial(self._sample, moment)
            self.feeling.update(contact, sample, medium.gravity, medium.frame_time)
            planes_of = self.feeling.planes
            by_size = sorted(
                (each for each in movers if each.key in planes_of), key=lambda m: m.size
            )
            self.felt = {each.body: planes_of[each.key] for each in by_size}

    def _cells(self, sizes: Array, moment: Moment) -> Array:
        fixed = moment.settings.cell
        return np.full(len(sizes), fixed) if fixed else sharing.cell_for(sizes, moment.finest)

    def _washes(self, moment: Moment) -> list[Stirs]:
        """A stream that one of the movers sends is its propeller's, and goes on its patch."""
        sources = np.array([id_of(each.body) for each in moment.movers])
        made = []
        for stream in moment.impacts[np.isin(moment.impacts["source"], sources)]:
            wash = stirs.wash(stream, moment.medium.frame_time)
            made.append(wash._replace(group=wash.group + (sources == stream["source"]).argmax()))
        return made

    def _craters(self, moment: Moment) -> tuple[Stirs, Array]:
        """Of jets, rain and falling spray, and the cell that each of their groups asks for."""
        landed = self.splashes.landings
        landed = landed[landed["impact"]["time"] <= moment.time]
        falling = moment.impacts[moment.impacts["velocity"][:, 2] != 0]
        impacts = np.concatenate([falling, landed["impact"]])
        if not (len(impacts) and moment.settings.ripples):
            return stirs.join([]), np.empty(0)
        gravity, place, volume = moment.medium.gravity, impacts["place"], impacts["volume"]
        velocity = impacts["velocity"] - impacts["surface_velocity"]
        source = np.unique(impacts["source"], return_inverse=True)[1]
        radius = stirs.crater_radius(volume, length(velocity), gravity)
        usual = np.bincount(source, radius) / np.bincount(source)
        # Spray rings the patch of the solid that threw it.
        sizes = np.concatenate([4 * usual[source[: len(falling)]], 0.7 * landed["size"]])
        cell = self._cells(sizes, moment)
        # A jet that sweeps, or rain, may need more than one patch.
        tiles = np.floor(place[:, :2] / (32 * cell[:, None])) @ [1 << 20, 1] * 1024 + source
        _, first, group = np.unique(tiles, return_index=True, return_inverse=True)
        seeds = (impacts["time"] * 7919 % 1 * 1e6 + np.arange(len(impacts))).astype(int)
        craters = stirs.craters(place, volume, velocity, seeds, gravity, 0.7 * cell)
        return craters._replace(group=np.tile(group, 2)), cell[first]

    def _stir(self, made: Stirs, cells: Array, moment: Moment) -> None:
        medium, settings = moment.medium, moment.settings
        made = made._replace(volume=made.volume * settings.ripples, foam=made.foam * settings.foam)
        # Faint stirs would keep a patch at work for a body that has all but come to rest.
        width = np.maximum(made.spread, cells[made.group])
        strength = np.bincount(made.group, abs(made.volume) / width**2, len(cells))
        count = np.bincount(made.group, minlength=len(cells))
        is_felt = strength > _FAINTEST * cells / STEPS_A_CELL * np.sqrt(count)
        made = made.take(np.flatnonzero(is_felt[made.group]))
        made = made._replace(place=moment.rest_of(made.place) - self.drift[:, None])
        chosen = np.full(len(cells), -1)
        if is_felt.any():
            boxes = _boxes(made)
            is_set = settings.cell > 0
            chosen[is_felt] = sharing.share_out(
                self.patches, boxes, cells[is_felt], settings.reach, is_set
            )

        awake = []
        for index, patch in enumerate(self.patches):
            own = made.take(np.flatnonzero(chosen[made.group] == index))
            if len(own.volume) or not patch.is_calm():
                awake.append(patch)
                patch.follow()
                self._fence(patch, moment)
                patch.advance(medium, patch.take_in(own) if len(own.volume) else None)
                patch.spill(medium, settings.foam, self.splashes.has_cavity)
        self.patches = awake

    def _fence(self, patch: Patch, moment: Moment) -> None:
        # The walls move across a drifting lattice by whole cells.
        corner = patch.corner + np.round(self.drift / patch.cell)
        box = np.array([corner, corner + patch.shape]) * patch.cell
        key, segments = moment.walls_in(box)
        level = moment.enclosed_at

        def find_blocked() -> Array:
            blocked = crossed_cells((segments() - box[0]) / patch.cell, patch.shape)
            if level is not None:
                x, y = (
                    np.indices(blocked.shape).reshape(2, -1) + corner[:, None] + 0.5
                ) * patch.cell
                heights = moment.water.sample(np.array([x, y, x * 0 + level - 1e-5])).height
                blocked |= (heights <= NO_WATER).reshape(blocked.shape)
            return blocked

        if key is None and level is None:
            patch.fence(None, find_blocked)
        else:
            rung = level and round(4 * level / patch.cell)
            patch.fence((key, rung, box.tobytes()), find_blocked)

    def _sample(self, moment: Moment, places: Array) -> Array:
        on_lattice = moment.rest_of(places) - self.drift[:, None]
        return sum((each.sample(on_lattice) for each in self.patches), np.zeros(places.shape))


def _boxes(made: Stirs) -> Array:
    """(groups, 2, 2), in the order of the groups that are there."""
    order = np.argsort(made.group, kind="stable")
    firsts = np.flatnonzero(np.diff(made.group[order], prepend=-1))
    place = made.place[:, order]
    ends = [each.reduceat(place, firsts, axis=1) for each in (np.minimum, np.maximum)]
    return np.array(ends).transpose(2, 0, 1)
