"""The spray of physics/ripples/spray.py: its lumps melted into a surface, and its drops as points.

It is added as instances, so the water's own mesh stays only its surface. It is built at a whole
frame and moves straight on from there, so that its topology holds while the shutter is open.
"""

from bpy.types import NodeTree

from ..formula.maths import floor, length, minimum, mix, where
from ..formula.values import Index, Scalar, Vector, condition, from_leaves, scalar, vector
from ..physics.ripples.layout import Head
from ..physics.ripples.spray import Piece, droplet, raggedness
from .builder import (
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
    point_count,
    sample,
    store,
)
from .groups import INPUTS, geometry_group, part
from .ripples import FIELD, number

_VOXELS = 0.35, 0.8  # of the largest lump's radius, in a smooth splash and a ragged one
_SMALLEST_MELTED = 0.4  # of that radius. Voxels would miss smaller lumps, which stay balls
_SWELLING = 1.3  # of each lump, which smoothing takes back
_FROTH = attribute("froth", Scalar)  # as the material of jets reads it
_VELOCITY = node("GeometryNodeInputNamedAttribute", "velocity", data_type="FLOAT_VECTOR").vector()


def spray_group() -> NodeTree:
    return geometry_group("Waterworks Spray", _spray, Field="Object", Material="Material")


def _spray() -> Socket:
    pieces = _pieces(FIELD)
    lumps, drops = (_droplets(pieces, is_lump) for is_lump in (True, False))
    lump = attribute("sizes", Vector).x
    largest = node("GeometryNodeAttributeStatistic", pieces, Attribute=lump).scalar("Max")
    # A ball is truer and cheaper than voxels, except as close up as a glass is seen.
    melts = _SMALLEST_MELTED * largest < RADIUS
    lumps, drops = keep(lumps, melts), keep(drops, melts & (raggedness(largest) < 0.5))
    spray = join(_melted(join(lumps, drops), largest), lumps.socket(1), drops.socket(1))
    spray = placed(spray, POSITION + _VELOCITY * number(FIELD, Head.LATE))
    pace = 1 / (1 + sample(FIELD, attribute("slowing", Scalar), 0))
    spray = store(spray, velocity=_VELOCITY * pace, ww_opacity=scalar(1))
    spray = node("GeometryNodeSetMaterial", spray, Material=INPUTS.socket("Material"))
    instance = node("GeometryNodeGeometryToInstance", spray)
    instance = node("GeometryNodeSetInstanceTransform", instance, Transform=TO_LOCAL)
    given = INPUTS.socket("Geometry")
    return where(number(FIELD, Head.PIECES) > 0, join(given, instance), given)


@part
def _pieces(field: Socket) -> Socket:
    first = INDEX * (3 * len(Piece.members)) + number(field, Head.FIRST_PIECE)
    rows = {
        f"ww_{name}": vector(*(number(field, first + (3 * row + axis)) for axis in range(3)))
        for row, name in enumerate(Piece.members)
    }
    return store(node("GeometryNodePoints", number(field, Head.PIECES)), **rows)


def _droplets(pieces: Socket, is_lump: bool) -> Socket:
    counts = attribute("counts", Vector)
    seeds, captured = capture(node("GeometryNodePoints", point_count(pieces)), INDEX)
    amount = sample(pieces, floor(counts.x if is_lump else counts.y), INDEX)
    points = node("GeometryNodeDuplicateElements", seeds, Amount=amount)
    piece = from_leaves(
        Piece, lambda name, kind: sample(pieces, attribute(name, kind), captured[INDEX])
    )
    drop = droplet(piece, points.output(1, Index), condition(is_lump))
    # A sheet is clear until it tears, and a small one stays so. Below 0 it is clearer than a jet.
    froth = minimum(piece.sizes.x * 200, 2) * drop.torn - 0.2 - minimum(piece.sizes.x * 30, 0.3)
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
