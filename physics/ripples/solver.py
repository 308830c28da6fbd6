"""Steps the ripples, foam, flow and spray of one water, from one frame to the next."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Array, joined, length
from ..impacts import ImpactKind, id_of
from ..water.query import NO_WATER
from . import bubbles, froth, sharing, stirs
from .conditions import Conditions
from .movers import Contact, FeltRipples, Mover
from .patch import STEPS_A_CELL, Patch
from .splashes import Splashes
from .stirs import Stirs
from .walls import crossed_cells

_FAINTEST = 0.2  # steps of height in a frame, which a stir must reach to keep a patch awake
_MASKING = 0.002  # s²/m: the height of ripple that a stream's own chop hides, over U². By eye
_CRATER_SIZE, _SPRAY_SIZE = 4, 0.7  # of its radius, and of its solid: the size that picks a cell
_LONGEST_PREROLL, _PREROLLED_FRAMES = 4.0, 10  # s of foam, and frames of waves
_CRATER_GROUP = 32  # cells across the square within which one source's craters stay together


class RippleSolver:
    def __init__(self) -> None:
        self.patches: list[Patch] = []
        self.drift = np.zeros(2)  # m that the current has carried the lattice
        self.splashes, self._felt = Splashes(), FeltRipples()

    def advance(self, now: Conditions, movers: list[Mover], impacts: Array) -> dict[int, Array]:
        """Gives what each floating body feels, as `FeltRipples.planes`."""
        self.drift = self.drift + now.current * now.frame_time
        contact = None
        if movers and now.settings.ripples:
            contact = Contact(movers, now.water, self._felt.planes_of(movers), now.frame_time)
        made, is_opening = self.splashes.advance(contact, impacts, now)
        cells = cells_for(np.array([each.size for each in movers]), now)
        if contact:
            own = contact.stirs(cells, now.time)
            made.append(own.scaled(~is_opening[own.group], 1))
        craters, crater_cells = self._craters(impacts, now)
        made.append(craters.of_group(craters.group + len(movers)))
        # A propeller's wash goes on the patch of its boat.
        boats = {id_of(each.body): row for row, each in reversed(list(enumerate(movers)))}
        for wash in impacts[impacts["kind"] == ImpactKind.WASH]:
            if wash["source"] in boats:
                made.append(stirs.wash(wash, now.frame_time).of_group(boats[wash["source"]]))
        self._stir(stirs.join(made), np.concatenate([cells, crater_cells]), now)
        self._spit(movers, now)
        if contact is None:
            return {}
        self._felt.update(contact, partial(self._sample, now), now.gravity, now.frame_time)
        planes = self._felt.planes
        by_size = sorted((each for each in movers if each.key in planes), key=lambda m: m.size)
        return {each.body: planes[each.key] for each in by_size}

    def preroll(self, now: Conditions, impacts: Array, seconds: float) -> None:
        """As if one frame's impacts of jets had kept coming for so long, up to `now`.

        Foam and air need seconds to spread and can take long steps. Waves get the last few frames.
        """
        waves = [now.frame_time] * min(_PREROLLED_FRAMES, math.ceil(seconds / now.frame_time))
        rest = min(seconds, _LONGEST_PREROLL) - sum(waves)
        steps = [bubbles.INTERVAL] * max(round(rest / bubbles.INTERVAL), 0) + waves
        time = now.time - sum(steps)
        for number, step in enumerate(steps):
            then, landed = replace(now, time=(time := time + step), frame_time=step), impacts.copy()
            landed["volume"] *= step / now.frame_time
            self.drift = self.drift + now.current * step
            self.splashes.advance(None, landed, then)
            craters, cells = self._craters(
                np.tile(impacts, round(step / now.frame_time) or 1), then
            )
            self._stir(craters, cells, then, has_waves=number >= len(steps) - len(waves))
            self._spit([], then)

    def _spit(self, movers: list[Mover], now: Conditions) -> None:
        for patch in self.patches if bubbles.are_due(now) else ():
            if patch.cell >= froth.SMALLEST_CELL:
                self.splashes.add_froth(froth.spat_by(patch, self.drift + patch.slip, movers, now))

    def _craters(self, impacts: Array, now: Conditions) -> tuple[Stirs, Array]:
        """The stirs of jets, rain and falling spray, and the cell that each group asks for."""
        spray = self.splashes.landed[self.splashes.landed["impact"]["target"] == 0]
        falling = impacts[impacts["kind"] != ImpactKind.WASH]
        impacts = joined(falling, spray["impact"].copy())
        if not (len(impacts) and now.settings.ripples):
            return stirs.join([]), np.empty(0)
        place, volume = impacts["place"], impacts["volume"]
        velocity = impacts["velocity"] - impacts["surface_velocity"]
        source = np.unique(impacts["source"], return_inverse=True)[1]
        radius = stirs.crater_radius(volume, length(velocity), now.gravity)
        usual = (np.bincount(source, radius) / np.bincount(source))[source[: len(falling)]]
        cell = cells_for(np.concatenate([_CRATER_SIZE * usual, _SPRAY_SIZE * spray["size"]]), now)
        # A jet that sweeps, or rain, may need more than one patch.
        squares = np.floor(place[:, :2] / (_CRATER_GROUP * cell[:, None])) @ [1 << 20, 1]
        _, first, group = np.unique(squares * 1024 + source, return_index=True, return_inverse=True)
        seeds = ((impacts["time"] + now.time) * 7919.3 % 1 * 1e6 + np.arange(len(impacts))).astype(
            int
        )
        craters = stirs.craters(impacts, seeds, now.gravity, 0.7 * cell)
        return craters.of_group(np.resize(group, len(craters.group))), cell[first]

    def _stir(self, made: Stirs, cells: Array, now: Conditions, has_waves: bool = True) -> None:
        """Shares the stirs among the patches, and steps all that are not calm."""
        medium, settings = now.medium, now.settings
        if now.flow_at and self.patches:  # each rides on the flow at its own middle
            flows = now.flow_at(np.array([patch.focus for patch in self.patches]).T)
            for patch, flow in zip(self.patches, flows.T, strict=True):
                patch.carry(flow * now.frame_time)
                patch.masking = float(_masking(flow, patch.cell))
        made = made.scaled(settings.ripples, settings.foam)
        # Faint stirs would keep a patch at work for a body that has all but come to rest.
        width = np.maximum(made.spread, cells[made.group])
        strength = np.bincount(made.group, abs(made.volume) / width**2, len(cells))
        count = np.bincount(made.group, minlength=len(cells))
        faintest = _FAINTEST * cells / STEPS_A_CELL * np.sqrt(count)
        if now.flow_at and len(made.group):
            middles = [np.bincount(made.group, each, len(cells)) for each in made.place]
            faintest *= _masking(now.flow_at(np.array(middles) / np.maximum(count, 1)), cells)
        is_felt = strength > faintest
        made = made.take(is_felt[made.group])
        made = made._replace(place=now.rest_of(made.place) - self.drift[:, None])
        chosen = np.full(len(cells), -1)
        if is_felt.any():
            limits = settings.reach, settings.cell > 0
            chosen[is_felt] = sharing.share_out(self.patches, _boxes(made), cells[is_felt], *limits)
        awake = []
        for index, patch in enumerate(self.patches):
            own = made.take(chosen[made.group] == index)
            if len(own.volume) or not patch.is_calm():
                awake.append(patch)
                patch.follow()
                self._fence(patch, now)
                inflow = patch.take_in(own) if len(own.volume) else None
                patch.carry_whitewater(medium, now.time)
                if has_waves:
                    patch.advance(medium, inflow)
                    patch.spill(medium, settings.foam, self.splashes.has_cavity(now))
        self.patches = awake

    def _fence(self, patch: Patch, now: Conditions) -> None:
        # The walls move across a drifting lattice by whole cells.
        corner = patch.corner + np.round(self.drift / patch.cell)
        box = np.array([corner, corner + patch.shape]) * patch.cell
        (key, segments), level = now.walls_in(box), now.enclosed_at

        def find_blocked() -> Array:
            blocked = crossed_cells((segments() - box[0]) / patch.cell, patch.shape)
            if level is not None:
                x, y = (
                    np.indices(blocked.shape).reshape(2, -1) + corner[:, None] + 0.5
                ) * patch.cell
                heights = now.water.sample(np.array([x, y, x * 0 + level - 1e-5])).height
                blocked |= (heights <= NO_WATER).reshape(blocked.shape)
            return blocked

        # A vessel's wall is found anew whenever the level has moved by a quarter of a cell.
        whole_key = key, level and round(4 * level / patch.cell), box.tobytes()
        patch.fence(None if key is None and level is None else whole_key, find_blocked)

    def _sample(self, now: Conditions, places: Array) -> Array:
        on_lattice = now.rest_of(places) - self.drift[:, None]
        return sum((each.sample(on_lattice) for each in self.patches), np.zeros(places.shape))


def cells_for(sizes: Array, now: Conditions) -> Array:
    """The cell, in m, that a thing of each size asks for."""
    fixed = now.settings.cell
    return np.full(len(sizes), fixed) if fixed else sharing.cell_for(sizes, now.finest)


def _masking(flow: Array, cell: Array | float) -> Array:
    """How many times higher a ripple must be to show, on water that runs at (2, ...) m/s."""
    return np.asarray(1 + _MASKING * (flow**2).sum(axis=0) * STEPS_A_CELL / cell)


def _boxes(made: Stirs) -> Array:
    """(groups, 2, 2): the corners of each group that has stirs, in their order."""
    order = np.argsort(made.group, kind="stable")
    firsts = np.flatnonzero(np.diff(made.group[order], prepend=-1))
    place = made.place.take(order, 1)
    ends = [each.reduceat(place, firsts, axis=1) for each in (np.minimum, np.maximum)]
    return np.array(ends).transpose(2, 0, 1)
