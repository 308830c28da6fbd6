"""The pieces of physics/ripples/spray.py: sheets and tubes as a mesh, drops and bubbles as points.

It is added as an instance, so the water's own mesh stays only its surface. It is built at a whole
frame and moves straight on from there, so that its topology holds while the shutter is open.
"""

from itertools import islice

from bpy.types import NodeTree

from ...formula.maths import floor, length, minimum, where
from ...formula.values import Index, Scalar, Vector, from_leaves, leaves, scalar, vector
from ...physics.ripples import spray, spray_surfaces
from ...physics.ripples.spray import FLOATS, MAX_POINTS, Form, Piece, has_form
from ...physics.ripples.spray_surfaces import SMOOTH, Film
from ...physics.water.field import Head
from ..building.builder import (
    CAMERA,
    INDEX,
    POSITION,
    TO_LOCAL,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    on_domain,
    placed,
    point_count,
    sample,
    store,
)
from ..building.drops import VELOCITY
from ..building.groups import INPUTS, geometry_group, part
from ..field import between, number
from .ripples import FIELD
from .underwater import with_box

# Vertices round a piece, and down it.
_SMOOTH_GRID, _RAGGED_GRID, _BRIEF_GRID, _TUBE_GRID = (11, 26), (9, 16), (7, 3), (41, 56)
_THROUGH_WAVES = 5  # pixels over which the surface blurs what is seen through it
_FINER_MIST = 0.38  # of the size of other drops on the screen, so that its specks merge
_WELD = 2e-5  # m, within which the vertices of neighbouring pieces are one
_NORMAL = node("GeometryNodeInputNormal").vector()
_PIECE = from_leaves(Piece, lambda name, kind: attribute(f"piece_{name}", kind))  # on its point


def spray_group() -> NodeTree:
    """`Pixel` is the width of one: in metres, and what that gains in each from the camera.

    `Sparing` is the share of the budget of points that is left unused. A camera under water gets
    the `Box` of underwater.py, which wears the `Haze`.
    """
    inputs = {"Field": "Object", "Material": "Material", "Pixel": "Vector", "Sparing": "Float"}
    return geometry_group("Waterworks Spray", _spray, Haze="Material", Box="Float", **inputs)


def _spray() -> Socket:
    pieces = _thinned(
        _pieces(FIELD), INPUTS.vector("Pixel"), MAX_POINTS * (1 - INPUTS.scalar("Sparing"))
    )
    flying = keep(pieces, ~spray.is_adrift(_PIECE))
    made = join(_surfaces(pieces), _drops(flying), _bubbles(flying.socket(1)))
    made = placed(made, POSITION + VELOCITY * between(FIELD).y)
    made = store(made, velocity=VELOCITY * (1 / (1 + between(FIELD).z)))
    made = node("GeometryNodeSetMaterial", made, Material=INPUTS.socket("Material"))
    instance = node("GeometryNodeGeometryToInstance", made)
    instance = node("GeometryNodeSetInstanceTransform", instance, Transform=TO_LOCAL)
    given = with_box(INPUTS.socket("Geometry"), INPUTS.socket("Haze"), INPUTS.scalar("Box"))
    return where(number(FIELD, Head.PIECES) > 0, join(given, instance), given)


@part
def _pieces(field: Socket) -> Socket:
    """A point for each."""
    first = INDEX * FLOATS + number(field, Head.FIRST_PIECE)
    numbers = (number(field, first + each) for each in range(FLOATS))
    read = {
        f"ww_piece_{name}": vector(*islice(numbers, 3)) if kind is Vector else next(numbers)
        for name, kind in Piece.members.items()
    }
    return store(node("GeometryNodePoints", number(field, Head.PIECES)), **read)


@part
def _thinned(pieces: Socket, pixel: Vector, budget: Scalar) -> Socket:
    """Gives each the share of its drops that show, by their size on the screen and the budget."""
    eye = CAMERA.vector("Location")
    width = pixel.x + pixel.y * length(_PIECE.origin - eye)
    width *= where(has_form(_PIECE, Form.MIST), _FINER_MIST, 1)
    height = (eye.z - _PIECE.level) * where(has_form(_PIECE, Form.BUBBLES), -1, 1)
    share = spray.share_by_size(_PIECE.drop_radius, width * where(height < 0, _THROUGH_WAVES, 1))
    wanted = node("GeometryNodeAttributeStatistic", pieces, Attribute=_PIECE.drops * share)
    afforded = minimum(budget / (wanted.scalar("Sum") + 1), 1)
    return store(pieces, ww_share=share * afforded, ww_pixel=width)


@part
def _piece_at(pieces: Socket, index: Index) -> Piece:
    held = leaves(_PIECE)
    return from_leaves(Piece, lambda name, _: sample(pieces, held[name], index))


def _bare(pieces: Socket) -> tuple[Socket, Index]:
    """Points with only their piece's number, as copying its fields to each drop would be slow."""
    points, captured = capture(node("GeometryNodePoints", point_count(pieces), (0, 0, 0)), INDEX)
    return points, captured[INDEX]


@part
def _drops(pieces: Socket) -> Socket:
    return _points(pieces, is_adrift=False)


@part
def _bubbles(pieces: Socket) -> Socket:
    return _points(pieces, is_adrift=True)


def _points(pieces: Socket, is_adrift: bool) -> Socket:
    seeds, owner = _bare(pieces)
    amount = sample(pieces, floor(_PIECE.drops * attribute("share", Scalar)), INDEX)
    points = node("GeometryNodeDuplicateElements", seeds, Amount=amount)
    piece, rank = _piece_at(pieces, owner), points.output(1, Index)
    drop = (spray.drifting_drop if is_adrift else spray.flying_drop)(piece, rank)
    share, pixel = (sample(pieces, attribute(each, Scalar), owner) for each in ("share", "pixel"))
    place = (rank + 1) / (piece.drops * share + 1e-6)
    radius = spray.thinned_radius(drop.radius, place, share, pixel)
    points, held = capture(points, drop.position, drop.velocity, radius)
    points = placed(keep(points, held[radius] > 0), held[drop.position])
    points = node("GeometryNodeSetPointRadius", points, Radius=held[radius])
    points = store(points, velocity=held[drop.velocity], ww_opacity=scalar(1))
    if is_adrift:
        return store(points, ww_air=where(has_form(piece, Form.BUBBLES), 1, 0))
    return store(points, ww_clot=where(has_form(piece, Form.FROTH), 1, 0))


@part
def _surfaces(pieces: Socket) -> Socket:
    sheets = keep(pieces, spray_surfaces.has_sheet(_PIECE))
    smooth = keep(sheets, _PIECE.ragged < SMOOTH)
    brief = keep(smooth.socket(1), _PIECE.slowing < 0.01)  # a bow's, of one frame each
    thin = join(
        _sheet(brief, *map(scalar, _BRIEF_GRID)),
        _sheet(brief.socket(1), *map(scalar, _RAGGED_GRID)),
    )
    middle, thickness = _sheet(smooth, *map(scalar, _SMOOTH_GRID)), attribute("thickness", Scalar)
    outer, inner = (placed(middle, POSITION + _NORMAL * (thickness * side)) for side in (1, -1))
    solid = join(outer, node("GeometryNodeFlipFaces", inner))
    solid = node("GeometryNodeMergeByDistance", solid, thickness < _WELD, Distance=_WELD)
    tubes = _tube(keep(pieces, spray_surfaces.has_tube(_PIECE)))
    return node("GeometryNodeSetShadeSmooth", join(store(thin, ww_sheet=scalar(1)), solid, tubes))


def _grids(pieces: Socket, columns: Scalar, rows: Scalar) -> tuple[Socket, Piece, Scalar, Scalar]:
    """One for each piece. Also gives a vertex's piece, and its shares round that and down it."""
    seeds, owner = _bare(pieces)
    grid = node("GeometryNodeMeshGrid", 1, 1, columns, rows)
    placed_grids = node("GeometryNodeInstanceOnPoints", seeds, Instance=grid)
    mesh = node("GeometryNodeRealizeInstances", placed_grids)
    return mesh, _piece_at(pieces, owner), POSITION.x + 0.5, 0.5 - POSITION.y


@part
def _sheet(pieces: Socket, columns: Scalar, rows: Scalar) -> Socket:
    mesh, piece, along, down = _grids(pieces, columns, rows)
    return _shaped(mesh, spray_surfaces.sheet_point(piece, along, down))


@part
def _tube(pieces: Socket) -> Socket:
    mesh, piece, turn, down = _grids(pieces, *map(scalar, _TUBE_GRID))
    is_cavity = has_form(piece, Form.CAVITY)
    is_film = ~is_cavity & (piece.ragged > SMOOTH)
    mesh = store(mesh, ww_air=where(is_cavity, 1, 0), ww_sheet=where(is_film, 1, 0))
    return _shaped(mesh, spray_surfaces.tube_point(piece, turn, down))


@part
def _shaped(mesh: Socket, film: Film) -> Socket:
    mesh, held = capture(mesh, *leaves(film).values())
    film = from_leaves(Film, lambda name, _: held[leaves(film)[name]])
    mesh = store(mesh, ww_froth=film.froth, ww_opacity=film.opacity, ww_flow=film.pattern)
    mesh = store(mesh, velocity=film.velocity, ww_thickness=film.thickness)
    mesh = keep(placed(mesh, film.position), on_domain(film.opacity, "FACE") > 0, "FACE")
    return node("GeometryNodeMergeByDistance", mesh, Distance=_WELD)
