"""The packets of an unbroken run of frames, kept so that any of them can be shown again."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from ..arrays import Array
from ..history import FrameHistory
from ..hits import Cast
from . import tracing
from .droplets import is_mist
from .emitter import PATTERN_FRAMES, Nozzle, Vector, emit, emit_ahead
from .packets import MAX_A_FRAME, Pool, as_floats, join, launch_time, select

_SEEDS = 1 << 22  # exact in float32, also times the three streams that a drop draws from
_AHEAD = 16  # frames
Foresee = Callable[[range], list[Nozzle]]  # the nozzle at those frames, or at none


@dataclass(frozen=True)
class Obstacles:
    """The scene over one frame, as the water meets it."""

    still: Cast
    moving: Cast | None
    everything: Cast
    rigid: Cast  # all but what bends, which is slow to cast at and stays nowhere for long
    still_key: object  # changes whenever `still` would answer differently


class Recording:
    def __init__(self, frame: int, nozzle: Nozzle, fps: float, gravity: Vector) -> None:
        self.first = self.last = self._shown = frame
        self.nozzles = FrameHistory[Nozzle]()
        self.nozzles.note(frame, nozzle)
        self.pool = Pool()
        self._fps, self._gravity = fps, gravity
        self._batches = FrameHistory[Array]()  # by the frame that they lead up to
        self._longest = 0.0  # seconds that any packet lasts
        self._still_key: object = None
        self._steady_nozzles: object = None
        self._traced: dict[int, Array] = {}  # by pattern, while nothing changes
        self._ahead: dict[int, tuple[Nozzle, Array]] = {}  # by frame, with the nozzle foreseen

    def extend(self, nozzle: Nozzle, obstacles: Obstacles, foresee: Foresee | None = None) -> None:
        """Records the frame after the last."""
        self.pool_at(self.last)
        since = self.last / self._fps
        if obstacles.still_key != self._still_key:
            self._still_key = obstacles.still_key
            self._traced.clear()
            self._ahead.clear()
            self._replan(obstacles, since)

        self._look_ahead(nozzle, obstacles, foresee)
        batch = self._launch(nozzle, obstacles)
        self.last = self._shown = self.last + 1
        self.nozzles.note(self.last, nozzle)
        self._batches.note(self.last, batch)
        self.pool.add(batch, since)
        if obstacles.moving:
            self._sweep(obstacles.moving, obstacles, since)

    def pool_at(self, frame: int) -> Array:
        """The packets of `frame` and of the frame of time before it, among some that have ended."""
        if frame == self._shown:
            return self.pool.slots
        since = (frame - 1) / self._fps
        if frame == self._shown + 1:
            first = frame
        else:
            self.pool.clear()
            first = frame - int(self._longest * self._fps) - 2
        packets = join([self._batches[f] for f in range(first, frame + 1) if f in self._batches])
        self.pool.add(select(packets, np.flatnonzero(packets["end"] >= since)), since)
        self._shown = frame
        return self.pool.slots

    def all_packets(self) -> Array:
        return join(list(self._batches.values()))

    def _look_ahead(self, nozzle: Nozzle, obstacles: Obstacles, foresee: Foresee | None) -> None:
        """Traces the next frames of a nozzle that moves through a still scene, all at once."""
        frame = self.last + 1
        known, earlier, start = (
            self._ahead.get(frame),
            self.nozzles.get(frame - 2),
            self.nozzles[frame - 1],
        )
        if known and not obstacles.moving and known[0].is_close_to(nozzle):
            return
        self._ahead.clear()
        if obstacles.moving or not (foresee and earlier) or earlier.outlets or nozzle == start:
            return
        if nozzle.settings != start.settings:
            return
        # Every run stops at the same frames, and so groups its rays alike.
        frames = range(frame, frame + _AHEAD - frame % _AHEAD)
        alike = list(takewhile(lambda each: each.settings == start.settings, foresee(frames)))
        if alike[1:] and alike[0].is_close_to(nozzle):
            batches = emit_ahead([earlier, start, *alike], self.last, self._fps, self._gravity)
            ends = np.cumsum(list(map(len, batches)))
            traced = np.split(_traced(join(batches), obstacles), ends[:-1])
            self._ahead = dict(zip(frames, zip(alike, traced, strict=True), strict=False))

    def _launch(self, nozzle: Nozzle, obstacles: Obstacles) -> Array:
        nozzles = (self.nozzles.get(self.last - 1), self.nozzles[self.last], nozzle)
        if nozzles != self._steady_nozzles:
            self._steady_nozzles = nozzles
            self._traced.clear()
        pattern, start = self.last % PATTERN_FRAMES, self.last / self._fps
        settings = nozzles[1].settings
        if foreseen := self._ahead.pop(self.last + 1, None):
            self._traced[pattern] = foreseen[1]
        elif pattern not in self._traced:
            packets = emit(*nozzles, pattern, self._fps, self._gravity)
            self._traced[pattern] = _traced(packets, obstacles)
        lasts = settings.lifetime * (1 + tracing.MAX_LATENESS) + settings.splash_time
        self._longest = max(self._longest, lasts)

        batch = join([self._traced[pattern]])
        batch["birth"] += start
        batch["end"] += start
        batch["order"] += (self.last + 1) * MAX_A_FRAME
        batch["row"] = np.arange(len(batch))
        own = batch["order"].astype(np.int64) + 40_009 * batch["strand"].astype(np.int64)
        batch["seed"] = (own + 1_000_003 * settings.seed) % _SEEDS
        return batch

    def _in_flight(self, since: float) -> tuple[Array, Array]:
        slots = self.pool.slots
        index = np.flatnonzero(
            (slots["end"] >= since) & (launch_time(slots) + slots["flight"] > since)
        )
        return index, select(slots, index)

    def _replan(self, obstacles: Obstacles, since: float) -> None:
        index, packets = self._in_flight(since)
        tracing.plan(packets, obstacles.still, obstacles.everything, obstacles.rigid, since)
        self._store(index, packets)

    def _sweep(self, moving: Cast, obstacles: Obstacles, since: float) -> None:
        index, packets = self._in_flight(since)
        # Half a frame more covers the leading edge of a packet, and a quarter an open shutter.
        cut = tracing.sweep(
            packets, moving, obstacles.everything, obstacles.rigid, since, since + 1.75 / self._fps
        )
        struck = select(packets, cut)
        # Mist strays far ahead of its packet, so a plane found now would bear on earlier frames.
        for name in ("kind", "target", "hit_normal") if len(cut) else ():
            struck[name][is_mist(struck)] = 0
        self._store(index[cut], struck)

    def _store(self, index: Array, packets: Array) -> None:
        rows = as_floats(packets)
        as_floats(self.pool.slots)[index] = rows
        frames, ranks = packets["order"].astype(int) // MAX_A_FRAME, packets["row"].astype(int)
        for frame in set(frames.tolist()):
            as_floats(self._batches[frame])[ranks[frames == frame]] = rows[frames == frame]


def _traced(packets: Array, obstacles: Obstacles) -> Array:
    tracing.plan(packets, obstacles.still, obstacles.everything, obstacles.rigid)
    packets["life"] = packets["flight"]
    return packets
