"""A packet is the water that leaves a nozzle in a few milliseconds, and where it ends up."""

import numpy as np

from ...formula.values import Record, Scalar, Vector
from ..arrays import Array

NEVER = -1e9  # the end time of an empty slot, and the floor where there is none


class Packet(Record):
    """What is stored of a packet, as formulas read it."""

    origin: Vector  # the launch point and velocity at the start of the packet...
    velocity: Vector
    origin_end: Vector  # ...and at its end, which is the start of the next one
    velocity_end: Vector
    gravity: Vector
    wind: Vector
    hit_point: Vector
    hit_normal: Vector  # faces the water
    hit_velocity: Vector  # of the surface
    across: Vector  # from the middle of a strip of a sheet to its side, or else zero
    ledge: Vector  # from the hit to the nearest edge of that surface, or zero if it has none near
    barrier_centre: Vector  # these and `ceiling` are the solids round its splash; see barriers.py
    walls0: Vector
    walls1: Vector
    walls2: Vector
    walls3: Vector
    order: Scalar  # 64 × frame + rank within the frame and the strand
    seed: Scalar
    birth: Scalar  # seconds since frame 0
    span: Scalar  # seconds that it takes to leave the nozzle
    breakup: Scalar  # age at which it turns to drops, and starts to feel the air
    drag_launch: Scalar  # 1/s; see arc.py
    drag_fall: Scalar
    lifetime: Scalar  # age by which it has faded out if it hits nothing
    life: Scalar  # flight time as foreseen at launch, which paces the over-life curves
    flight: Scalar  # age of the packet's middle at the hit
    end: Scalar  # seconds since frame 0, after which nothing of it shows
    kind: Scalar
    diameter: Scalar  # of its piece of stream; 0 for spray
    drops: Scalar  # how many it has in a render
    main_drops: Scalar  # how many of those are of full size
    drop_size: Scalar
    scatter: Scalar  # m/s that drops stray by
    splash: Scalar
    splash_time: Scalar
    floor_height: Scalar  # at which falling splash stops
    strand: Scalar  # the number of its nozzle or strip, and a half more for a thread of spray
    slugs: Scalar  # seconds that slugs and ligaments outlast the stream
    splat: Scalar  # radius of the sheet that it spreads into, if it lands whole
    ceiling: Scalar


VECTORS = tuple(name for name, kind in Packet.members.items() if kind is Vector)
SCALARS = tuple(name for name, kind in Packet.members.items() if kind is Scalar)
STORED = VECTORS + SCALARS

# Kilograms and the collider hit, for pushing; its row among its frame's packets; and for drawing,
# how many drops the packets before this one have. In all they fill whole RGBA texels.
_TRANSIENT = ("mass", "target", "row", "first_drop")

PACKET = np.dtype(
    [(name, np.float32, 3) for name in VECTORS]
    + [(name, np.float32) for name in SCALARS + _TRANSIENT]
)
FLOATS = PACKET.itemsize // 4
TEXELS = FLOATS // 4
MAX_A_FRAME = 64


def column_of(name: str) -> int:
    """Where a field starts in `as_floats`."""
    assert PACKET.fields
    return PACKET.fields[name][1] // 4


def empty_packets(count: int) -> Array:
    packets = np.zeros(count, PACKET)
    packets["end"] = NEVER
    return packets


def as_floats(packets: Array) -> Array:
    """A (n, FLOATS) view, which numpy copies and compares far faster than records."""
    return packets.view(np.float32).reshape(-1, FLOATS)


def select(packets: Array, index: Array) -> Array:
    return as_floats(packets)[index].view(PACKET)[:, 0]


def join(batches: list[Array]) -> Array:
    rows = [np.empty((0, FLOATS), np.float32), *map(as_floats, batches)]
    return np.concatenate(rows).view(PACKET)[:, 0]


def launch_time(packets: Array) -> Array:
    """When the middle of each packet leaves the nozzle."""
    return packets["birth"] + packets["span"] / 2


class Pool:
    """The live packets, in a ring. A slot is free once its end time has passed."""

    def __init__(self) -> None:
        self.slots = empty_packets(0)
        self._cursor = 0

    def add(self, packets: Array, now: float) -> None:
        if len(packets) == 0:
            return
        free = np.flatnonzero(self.slots["end"] < now)
        if len(free) < len(packets):
            self.slots = join([self.slots, empty_packets(len(packets) + len(self.slots) // 2)])
            free = np.flatnonzero(self.slots["end"] < now)
        start = np.searchsorted(free, self._cursor)
        taken = free.take(np.arange(start, start + len(packets)), mode="wrap")
        as_floats(self.slots)[taken] = as_floats(packets)
        self._cursor = int(taken[-1]) + 1

    def clear(self) -> None:
        self.slots[:] = empty_packets(1)
        self._cursor = 0


def alive_rows(packets: Array, now: float) -> Array:
    """Of the packets that may show at `now`, oldest first."""
    index = np.flatnonzero((packets["birth"] < now) & (packets["end"] >= now))
    ranks = packets["order"][index].astype(np.int64) << 12 | packets["strand"][index].astype(int)
    return index[np.argsort(ranks, kind="stable")]


def alive(packets: Array, now: float) -> Array:
    return select(packets, alive_rows(packets, now))
