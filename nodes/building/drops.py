"""Clouds of drops that are made anew at each frame from a few seeds."""

from ...formula.maths import floor, minimum, where
from ...formula.values import Index, Scalar, Vector, scalar
from .builder import IN_VIEWPORT, Socket, attribute, capture, node, placed, store

VELOCITY = node("GeometryNodeInputNamedAttribute", "velocity", data_type="FLOAT_VECTOR").vector()


def repeated(seeds: Socket, wanted: Scalar, most: Scalar) -> tuple[Socket, Index]:
    """So many of each, or as many fewer as the budget asks. Also gives each one's rank."""
    total = node("GeometryNodeAttributeStatistic", seeds, Attribute=wanted).scalar("Sum")
    amount = floor(wanted * minimum(most / (total + 1), 1) + 0.5)
    points = node("GeometryNodeDuplicateElements", seeds, Amount=amount)
    return points, points.output(1, Index)


def clump_of(rank: Scalar, size: Scalar | float) -> Index:
    return node("ShaderNodeMath", rank / size, operation="FLOOR").output(0, Index)


def as_drops(points: Socket, place: Vector, velocity: Vector, radius: Scalar) -> Socket:
    points, held = capture(points, place, velocity, radius)
    points = node("GeometryNodeSetPointRadius", placed(points, held[place]), Radius=held[radius])
    return store(points, velocity=held[velocity], ww_clot=scalar(1))


def balls(points: Socket, radius: Scalar, finest: int) -> Socket:
    """They keep the points' attributes. `finest` is an ico sphere's subdivisions in renders."""
    ball = node("GeometryNodeMeshIcoSphere", 1, where(IN_VIEWPORT, 1, finest))
    ball, points = node("GeometryNodeSetShadeSmooth", ball), store(points, ww_path=2 * radius)
    scale = attribute("path", Scalar) / 2
    placings = node("GeometryNodeInstanceOnPoints", points, Instance=ball, Scale=scale)
    return node("GeometryNodeRealizeInstances", placings)
