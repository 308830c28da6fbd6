"""A water's field: all that disturbs its surface at one frame, as tiles of named channels.

A tile is a rectangle of cells in one channel. Tiles that overlap add up, and where the water is at
rest there is none. A frame is packed as one row of float32, which nodes and shaders both read. It
opens with the numbers of `Head`, and then those of `Slot` for each tile that there may be. They
say where in the row the rest is: the lines of the mesh, the pieces of spray, and the tiles' cells.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..arrays import Array, mix

MAX_TILES = 8  # of each channel
AT_REST = np.empty(0, np.float32)


class Channel(IntEnum):
    RIPPLE = 0  # m over the waves
    FOAM = 1  # the share of the surface that it covers
    FLOW = 2  # m/s through the current. All the cells' x comes first, and then their y
    AIR = 3  # the share of what lies deeper that bubbles hide


class Head(IntEnum):
    TILES = 0  # how many there are
    # Of the mesh: how many lines each way, and where they start. A line is a share of the edge.
    COLUMNS, ROWS, LINES = 1, 2, 3
    VIEWPORT_COLUMNS, VIEWPORT_ROWS, VIEWPORT_LINES = 4, 5, 6
    PIECES, FIRST_PIECE = 7, 8  # of spray
    LOWEST = 9  # a mesh's faces below this height are not its surface
    TIME = 10  # s since frame 0


class Slot(IntEnum):
    X, Y = 0, 1  # of the first cell's centre, in the world
    CELL = 2  # m, or 0 if the slot has no tile
    COLUMNS, ROWS = 3, 4  # along x and y
    FIRST_CELL = 5  # they run along y first


HEADER = len(Head) + len(Channel) * MAX_TILES * len(Slot)


class Tile(NamedTuple):
    channel: Channel
    origin: Array  # (2,) m: the first cell's centre
    cell: float  # m
    values: Array  # (1 or 2, columns, rows)

    @property
    def box(self) -> Array:
        """(2, 2): its corners in plan."""
        return self.origin + np.outer([0, self.cell], self.values.shape[1:])


def slot_start(channel: Channel, number: int) -> int:
    return len(Head) + (channel * MAX_TILES + number) * len(Slot)


def pack(
    tiles: list[Tile], pieces: Array, lines: list[list[Array]], lowest: float, time: float
) -> Array:
    """One frame. `lines` are those along x and y, for renders and then for viewports, or none."""
    head, parts = np.zeros(HEADER, np.float32), list[Array]()

    def append(values: Array) -> int:
        parts.append(values.ravel())
        return HEADER + sum(map(len, parts[:-1]))

    head[[Head.TILES, Head.LOWEST, Head.TIME]] = len(tiles), lowest, time
    for at, (x, y) in zip((Head.COLUMNS, Head.VIEWPORT_COLUMNS), lines, strict=False):
        head[at : at + 3] = len(x), len(y), append(np.concatenate([x, y]))
    head[[Head.PIECES, Head.FIRST_PIECE]] = len(pieces), append(pieces.view(float))
    for channel in Channel:
        for number, tile in enumerate(each for each in tiles if each.channel == channel):
            first = slot_start(channel, number)
            slot = *tile.origin, tile.cell, *tile.values.shape[1:], append(tile.values)
            head[first : first + len(Slot)] = slot
    return np.concatenate([head, *parts], dtype=np.float32)


def tiles_in(frame: Array, channel: Channel) -> Iterator[Tile]:
    slots = frame[slot_start(channel, 0) : slot_start(channel, MAX_TILES)].reshape(-1, len(Slot))
    for x, y, cell, *counts in slots[slots[:, Slot.CELL] > 0].tolist():
        columns, rows, first = map(int, counts)
        values = frame[first : first + (1 + (channel == Channel.FLOW)) * columns * rows]
        yield Tile(channel, np.array([x, y]), cell, values.reshape(-1, columns, rows))


def summed(tiles: Iterable[Tile], places: Array) -> Array:
    """(1 or 2, n): the tiles' values at `places` (2, n), linear between their cells."""
    total = np.zeros((1, places.shape[1]))
    for _, origin, cell, values in tiles:
        at, shape = (places - origin[:, None]) / cell, np.array(values.shape[1:])
        inside = np.flatnonzero(((at >= 0) & (at < shape[:, None] - 1)).all(axis=0))
        corner = at[:, inside].astype(int)
        (x, y), first = at[:, inside] - corner, corner[0] * shape[1] + corner[1]
        found = np.zeros((len(values), places.shape[1]))
        for row, cells in zip(found, values.reshape(len(values), -1), strict=True):
            near, far = (mix(cells[each], cells[each + 1], y) for each in (first, first + shape[1]))
            row[inside] = mix(near, far, x)
        total = total + found
    return total
