"""Reads a water's chart and its sea, for the formulas of physics/coast/."""

from ...formula.maths import where
from ...formula.values import Scalar, Vector, from_leaves, leaves, scalar
from ...physics.coast.beach import Sea
from ...physics.coast.chart import (
    Chart,
    Head,
    Rows,
    Site,
    layers_at,
    rows_between,
    rows_in_layer,
    site_of_rows,
)
from ..building.builder import CAMERA, FRAME, TO_WORLD, Socket, capture, node
from ..building.groups import INPUTS, part
from ..timeline import Row

SOCKETS = {
    "Coast": "Object",
    "Spray_Material": "Material",
    "Shore_Material": "Material",
    "Sparing": "Float",
}
_HOLDER = node("GeometryNodeObjectInfo", INPUTS.socket("Coast"))
# That object's faces are the shore, in the world, and its vertices hold the chart.
SHORE, CHART = _HOLDER.socket("Geometry"), _HOLDER.output("Geometry", Chart)
SAND = "sand"  # an attribute, which is 1 on the faces that swash lies on
EYE = CAMERA.vector("Location")
GAZE = node("FunctionNodeRotateVector", (0, 0, -1), CAMERA.socket("Rotation")).vector()


@part
def _sea_of(table: Socket, chart: Chart) -> Sea:
    row = Row(table, FRAME)
    (height, foaming, _), period = row.blended("surf", Vector), chart.row(scalar(Head.TIDE)).z
    seconds, gravity = row.blended("time", Scalar), row.held("gravity", Scalar)
    return Sea(TO_WORLD.vector("Location").z, height, period, seconds, gravity, foaming)


SEA = _sea_of(INPUTS.socket("Geometry"), CHART)
# `Sparing` is as for nodes/water/spray.py. It is cubed, as surf has ten times the drops.
SPLASH = Row(INPUTS.socket("Geometry"), FRAME).blended("surf", Vector).z
SPLASH *= (1 - INPUTS.scalar("Sparing")) ** 3


@part
def _rows_at(chart: Chart, level: Scalar, place: Vector) -> Rows:
    below, above, share = layers_at(chart, level)
    rows = rows_in_layer(chart, below, place)
    return where(share > 0, rows_between(rows, rows_in_layer(chart, above, place), share), rows)


def sited(geometry: Socket, chart: Chart, level: Scalar, place: Vector) -> tuple[Socket, Site]:
    """With the site of each point, captured."""
    rows = leaves(_rows_at(chart, level, place))
    geometry, held = capture(geometry, *rows.values())
    return geometry, site_of_rows(from_leaves(Rows, lambda name, _: held[rows[name]]))
