"""One frame of a vessel, as a row of numbers: those of `Contents`, and then of each `Parcel`."""

import numpy as np

from ...formula.values import Record, Scalar, Vector
from ..arrays import Array

PENDING = np.array([-1], np.float32)  # stands for a frame that is not known yet


class Contents(Record):
    """The surface's own axes are `along`, `across` and its normal, from `centre`, in metres."""

    is_known: Scalar  # 1. A vessel that nothing has disturbed has no row, and nodes then read 0
    time: Scalar  # s since frame 0
    volume: Scalar  # m³
    parcels: Scalar  # how many follow
    # In the water's own space, so that they go with it while the shutter is open
    centre: Vector
    along: Vector  # the two sides of a rectangle that covers the surface
    across: Vector
    centre_of_mass: Vector
    # In the surface's axes
    middle: Vector  # about which it sloshes
    slope: Vector  # this and the next two are as `slosh_height` takes them
    bend: Vector
    radius: Scalar
    rate: Vector  # at which it moves in the vessel: its slope along x and y, and its height
    plunge: Vector  # where a stream comes in
    mouth: Vector
    mouth_radius: Scalar
    # In metres
    depth: Scalar
    meniscus: Scalar
    froth: Scalar  # the height of its head
    chop: Scalar  # the height of its small waves
    stream_radius: Scalar  # of what comes in. It dies away after that ends
    air: Scalar  # from 0 to 1: how many bubbles that has carried down
    glugs: Scalar  # how many there have been, or 0 while it does not glug
    is_dyed: Scalar  # 1 if it does not look like the water that its own settings describe
    # These four are as in physics/liquids.py
    absorbed: Vector
    scattered: Scalar
    thickness: Scalar
    fizz: Scalar
    gravity: Scalar  # m/s²


class Parcel(Record):
    """What leaves at one place in one step. It falls freely, in the world."""

    origin: Vector
    velocity: Vector
    across: Vector  # from the middle of the stream to its side, at the lip
    rebound: Vector  # as a `Landing` has it, or 0 if it makes no splash
    room: Scalar  # likewise
    birth: Scalar  # s since frame 0
    flight: Scalar  # s until it lands, or more than any flight while that is not known
    flow: Scalar  # m³/s, or the volume of a single drop
    beads: Scalar  # the drops that its stream has shed so far, counted on through its fractions
    strand: Scalar  # parcels with one number are one stream. A single drop has `DROP`


DROP = -1


def _dtype(record: type[Record]) -> np.dtype[np.void]:
    shapes = {name: (3,) * (kind is Vector) for name, kind in record.members.items()}
    return np.dtype([(name, np.float32, shape) for name, shape in shapes.items()])


CONTENTS, PARCEL = _dtype(Contents), _dtype(Parcel)


def place_of(name: str, dtype: np.dtype[np.void]) -> int:
    """Where a member starts among the numbers of its record."""
    assert dtype.fields
    return dtype.fields[name][1] // 4


def pack(contents: dict[str, Array | float], parcels: Array) -> Array:
    """Members that are left out are 0. `parcels` may have more members than `Parcel`."""
    head, stored = np.zeros(1, CONTENTS), np.empty(len(parcels), PARCEL)
    for name, value in (contents | {"is_known": 1, "parcels": len(parcels)}).items():
        head[name] = value
    for name in Parcel.members if len(parcels) else ():
        stored[name] = parcels[name]
    return np.concatenate([head.view(np.float32), stored.view(np.float32)])


def contents_in(numbers: Array) -> Array:
    """One record."""
    return np.asarray(numbers[: CONTENTS.itemsize // 4].view(CONTENTS)).reshape(())


def parcels_in(numbers: Array) -> Array:
    return numbers[CONTENTS.itemsize // 4 :].view(PARCEL)
