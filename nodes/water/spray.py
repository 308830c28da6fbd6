"""The spray of physics/ripples/spray.py: its lumps melted into a surface, and its drops as points.

It is added as instances, so the water's own mesh stays only its surface. It is built at a whole
frame and moves straight on from there, so that its topology holds while the shutter is open.
"""

from itertools import islice

from bpy.types import NodeTree

from ...formula.maths import floor, length, minimum, mix, where
from ...formula.values import Index, Scalar, Vector, condition, from_leaves, leaves, scalar, vector
from ...physics.ripples.spray import FLOATS, Droplet, Piece, droplet, raggedness
from ...physics.water.field import Head
from ..building.builder import (
    INDEX,
    POSITION,
    RADIUS,
    TO_LOCAL,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    sample,
    store,
)
from ..building.groups import INPUTS, geometry_group, part
from ..field import between, number
from .ripples import FIELD

_VOXELS = 0.35, 0.8  # of the largest lump's radius, in a smooth splash and a ragged one
_SMALLEST_MELTED = 0.4  # of that radius. Voxels would miss smaller lumps, which stay balls
_SWELLING = 1.3  # of each lump, which smoothing takes back
_FROTH = attribute("froth", Scalar)  # as the material of jets reads it
_VELOCITY = node("GeometryNodeInputNamedAttribute", "velocity", data_type="FLOAT_VECTOR").vector()


def spray_group() -> NodeTree:
    return geometry_group("Waterworks Spray", _spray, Field="Object", Material="Material")


def _spray() -> Socket:
    lumps, drops = (_droplets(FIELD, is_lump) for is_lump in (True, False))
    pieces, radius = _pieces(FIELD), _piece(FIELD).lump_radius
    largest = node("GeometryNodeAttributeStatistic", pieces, Attribute=radius).scalar("Max")
    # A ball is truer and cheaper than voxels, except as close up as a glass is seen.
    melts = _SMALLEST_MELTED * largest < RADIUS
    lumps, drops = keep(lumps, melts), keep(drops, melts & (raggedness(largest) < 0.5))
    spray = join(_melted(join(lumps, drops), largest), lumps.socket(1), drops.socket(1))
    spray = placed(spray, POSITION + _VELOCITY * between(FIELD).y)
    pace = 1 / (1 + between(FIELD).z)
    spray = store(spray, velocity=_VELOCITY * pace, ww_opacity=scalar(1))
    spray = node("GeometryNodeSetMaterial", spray, Material=INPUTS.socket("Material"))
    instance = node("GeometryNodeGeometryToInstance", spray)
    instance = node("GeometryNodeSetInstanceTransform", instance, Transform=TO_LOCAL)
    given = INPUTS.socket("Geometry")
    return where(number(FIELD, Head.PIECES) > 0, join(given, instance), given)


def _pieces(field: Socket) -> Socket:
    """A bare point for each."""
    return node("GeometryNodePoints", number(field, Head.PIECES))


@part
def _piece(field: Socket) -> Piece:
    """On each of those points."""
    first = INDEX * FLOATS + number(field, Head.FIRST_PIECE)
    numbers = (number(field, first + each) for each in range(FLOATS))
    return from_leaves(
        Piece, lambda _, kind: vector(*islice(numbers, 3)) if kind is Vector else next(numbers)
    )


@part
def _piece_at(field: Socket, index: Index) -> Piece:
    held = leaves(_piece(field))
    return from_leaves(Piece, lambda name, _: sample(_pieces(field), held[name], index))


@part
def _lump(piece: Piece, rank: Index) -> Droplet:
    return droplet(piece, rank, condition(True))


@part
def _loose_drop(piece: Piece, rank: Index) -> Droplet:
    return droplet(piece, rank, condition(False))


def _droplets(field: Socket, is_lump: bool) -> Socket:
    seeds, captured = capture(_pieces(field), INDEX)
    amount = floor(_piece(field).lumps if is_lump else _piece(field).drops)
    points = node("GeometryNodeDuplicateElements", seeds, Amount=amount)
    piece = _piece_at(field, captured[INDEX])
    drop = (_lump if is_lump else _loose_drop)(piece, points.output(1, Index))
    # A sheet is clear until it tears, and a small one stays so. Below 0 it is clearer than a jet.
    froth = (
        minimum(piece.lump_radius * 200, 2) * drop.torn - 0.2 - minimum(piece.lump_radius * 30, 0.3)
    )
    points, held = capture(points, drop.position, drop.velocity, drop.radius, froth)
    points = placed(keep(points, held[drop.radius] > 0), held[drop.position])
    points = node("GeometryNodeSetPointRadius", points, Radius=held[drop.radius])
    return store(points, velocity=held[drop.velocity], ww_froth=held[froth])


@part
def _melted(lumps: Socket, largest: Scalar) -> Socket:
    # Blender 5 sets a voxel's size in another way than 4, but both take a count along the diagonal.
    box = node(
        "GeometryNodeAttributeStatistic", lumps, Attribute=POSITION, data_type="FLOAT_VECTOR"
    )
    ragged = raggedness(largest)
    voxels = (length(box.vector("Range")) / largest + 2 * _SWELLING) / mix(*_VOXELS, ragged)
    volume = node(
        "GeometryNodePointsToVolume", lumps, Voxel_Amount=voxels, Radius=_SWELLING * RADIUS
    )
    mesh = node("GeometryNodeVolumeToMesh", volume, Threshold=0.08)
    passes = mix(14, 3, ragged)
    smoothed = node("GeometryNodeBlurAttribute", POSITION, passes, data_type="FLOAT_VECTOR")
    mesh = node("GeometryNodeSetShadeSmooth", placed(mesh, smoothed.vector()))
    closest = node("GeometryNodeSampleNearest", lumps).output(0, Index)
    mesh, captured = capture(mesh, closest)
    velocity = sample(lumps, _VELOCITY, captured[closest])
    return store(mesh, velocity=velocity, ww_froth=sample(lumps, _FROTH, captured[closest]))
