"""A picture is all that shows of one water's ripples at one frame, as one row of float32.

It opens with the numbers of `Head`, and then those of `Slot` for each patch. They say where the
rest is: the lines of the mesh, the pieces of spray, and the cells of each patch.
"""

from enum import IntEnum

MAX_PATCHES = 8
MAX_CELLS = 2048  # along the edge of a patch
# A cell is one number. Its whole part is the height in steps, and its fraction is the foam.
STEPS_A_CELL = 1024  # of height, in a cell's width
FOAM_STEPS = 128


class Head(IntEnum):
    PATCHES = 0
    # Of the mesh: how many lines each way, and where they start. A line is a share of the edge.
    COLUMNS, ROWS, LINES = 1, 2, 3
    VIEWPORT_COLUMNS, VIEWPORT_ROWS, VIEWPORT_LINES = 4, 5, 6
    PIECES, FIRST_PIECE = 7, 8
    NOW = 9  # seconds since frame 0
    LATE = 10  # seconds from then to the time shown, which only a bake's nodes set
    LOWEST = 11  # a mesh's faces below this height are not its surface


class Slot(IntEnum):
    X, Y = 0, 1  # of the first cell's centre, in the world
    CELL = 2  # m
    COLUMNS, ROWS = 3, 4  # along x and y
    FIRST_CELL = 5  # they run along y first


HEADER = len(Head) + MAX_PATCHES * len(Slot)


def slot_start(patch: int) -> int:
    return len(Head) + patch * len(Slot)
