"""A chart holds what a train finds at each place near the land. It is a table of vectors.

After its head come its layers, one for each of a few levels of the tide. A layer has three rows for
each cell, as in `Site`. Next come its strikes, the places at which waves meet steep ground. Each
has a row for its place and one for its normal. Then come the marks of the tide: the highest
that it has been at each of a few times.
"""

from enum import IntEnum

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import clamp, floor, minimum, mix, saturate
from ...formula.values import Record, Scalar, Table, Vector, scalar, vector
from ..arrays import Array

CELL_ROWS, MARKS = 3, 128
OPEN = 1e5  # m of room, far from any land


class Chart(Table):
    attribute = "chart"


class Head(IntEnum):
    PLACE = 0  # x and y of the first cell's centre, and the width of a cell
    SIZE = 1  # columns, rows and layers
    TIDE = 2  # the first layer's level, the step to the next, and the train's period
    STRIKES = 3  # their first row, how many there are, and the length of shore that each stands for
    MARKS = 4  # their first row, the time of that one, and the time to the next


class Site(Record):
    bed: Scalar  # m, in the world. Rocks and walls are left out
    delay: Scalar  # s until a crest is here. On land, until it is at the nearest waterline
    inland: Scalar  # s more that a bore would take from there
    heading: Vector  # of the waves, and level
    slope: Scalar  # of the beach near by
    exposure: Scalar  # the share of the train's height that comes here, before it shoals
    room: Scalar  # m: the depth, but less if shallows are near. Long waves need it
    calm: Scalar  # the share of the open sea's height that the land lets come here


class Rows(Record):
    """A site, as it is stored."""

    times: Vector
    ways: Vector
    shares: Vector


def box_of(chart: Array) -> Array:
    """(2, 2) in plan."""
    (x, y, cell), size = chart[Head.PLACE], chart[Head.SIZE, :2]
    return np.array([x, y]) + np.outer([0, cell], size - 1)


@formula
def rows_in_layer(chart: Uniform[Chart], layer: Uniform[Scalar], place: Vector) -> Rows:
    """Past its edge, they are as on that."""
    first, size = chart.row(scalar(Head.PLACE)), chart.row(scalar(Head.SIZE))
    x = clamp((place.x - first.x) / first.z, 0, size.x - 1.001)
    y = clamp((place.y - first.y) / first.z, 0, size.y - 1.001)
    east, north, column = x - floor(x), y - floor(y), size.y * CELL_ROWS
    start = floor(x) * column + floor(y) * CELL_ROWS + (layer * size.x * column + len(Head))

    def blended(row: Scalar) -> Vector:
        near, far = (
            mix(chart.row(e), chart.row(e + CELL_ROWS), north) for e in (row, row + column)
        )
        return mix(near, far, east)

    return Rows(*(blended(start + each) for each in range(CELL_ROWS)))


@formula
def layers_at(chart: Uniform[Chart], level: Uniform[Scalar]) -> Vector:
    """The layers below and above a level, and the share of the second."""
    tide, last = chart.row(scalar(Head.TIDE)), chart.row(scalar(Head.SIZE)).z - 1
    along = clamp((level - tide.x) / tide.y, 0, last)
    return vector(floor(along), minimum(floor(along) + 1, last), saturate(along - floor(along)))


@formula
def tide_mark(chart: Uniform[Chart], seconds: Uniform[Scalar]) -> Scalar:
    first, start, step = chart.row(scalar(Head.MARKS))
    along = clamp((seconds - start) / step, 0, MARKS - 1.001)
    return mix(
        chart.row(first + floor(along)), chart.row(first + floor(along) + 1), along - floor(along)
    ).x


@formula
def rows_between(below: Rows, above: Rows, share: Uniform[Scalar]) -> Rows:
    times, ways = mix(below.times, above.times, share), mix(below.ways, above.ways, share)
    return Rows(times, ways, mix(below.shares, above.shares, share))


@formula
def site_of_rows(rows: Rows) -> Site:
    (bed, delay, inland), (exposure, room, calm) = rows.times, rows.shares
    return Site(bed, delay, inland, rows.ways * vector(1, 1, 0), rows.ways.z, exposure, room, calm)


@formula
def site_at(chart: Uniform[Chart], level: Uniform[Scalar], place: Vector) -> Site:
    below, above, share = layers_at(chart, level)
    rows = rows_in_layer(chart, below, place), rows_in_layer(chart, above, place)
    return site_of_rows(rows_between(*rows, share))
