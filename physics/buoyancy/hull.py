"""A mesh as the water meets it: voxels for its volume, and panels for its skin."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, cross, dot, unit
from ..errors import Refusal
from . import lattice
from .holds import Room, find_rim
from .pieces import Pieces
from .survey import Survey, survey_of

MAX_RESOLUTION = 32
_FLATTEST = 1e-5  # thickness over length, below which float32 vertices are noise
_MIN_OPENING = 0.15  # share of the deck plan that must be open for a hull to count as a boat

# A panel drags along a layer of water this many times the area over the perimeter of the hull's
# outline. Fitted between the exact added masses of a sphere, a disc, a cylinder and a cube.
_ENTRAINED_DEPTH = 1.08
# In a turn, water slips from the side that pushes to the side that pulls. It does so as that depth
# nears the hull's radius of gyration. Fitted between a disc, a strip and a square bar.
_SLIPPING = 0.9
# The order of the six entries of a symmetric 3 × 3 matrix.
ROW, COLUMN = np.array([[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])


@dataclass(frozen=True, eq=False)
class Hull:
    volume: float  # of the material, which sets the mass; a hold displaces more
    centroid: Array  # (3,) of the material
    voxels: Pieces
    voxel_size: Array  # (3,)
    panels: Pieces
    normals: Array  # (panels, 3), outward
    entrained: Array  # (panels,) depth of the water that moves with each panel
    bounds: Array  # (2, 3)
    bulk: Array  # (2, 3): the bounds without masts, spars and sails
    # For an open boat, a coarse bool lattice over `bounds`: the cells that it keeps dry.
    hold: Array | None
    closed: Array  # as coarse: the solid cells that have a face above them
    room: Room | None  # of an open boat

    @cached_property
    def inertia(self) -> Array:
        """(3,) moments for each kilogram, about the middle. A boat is a shell, all else a solid."""
        pieces = self.panels if self.room else self.voxels
        share = pieces.measure / pieces.measure.sum()
        squares = share @ ((pieces.centre - share @ pieces.centre) ** 2 + pieces.covariance[:, :3])
        return squares.sum() - squares

    @cached_property
    def turning_share(self) -> Array:
        """(3,): the share of the panels' added mass that a turn about each axis carries along."""
        voxels, share = self.voxels, self.voxels.measure / self.voxels.measure.sum()
        middle = share @ voxels.centre
        spread = share @ ((voxels.centre - middle) ** 2 + voxels.covariance[:, :3])
        levers = cross(self.panels.centre - middle, self.normals)
        weights = (self.panels.measure * self.entrained)[:, None] * levers**2 + 1e-30
        # About one axis, a panel that faces along a second has its lever along the third.
        facing = [np.roll(self.normals**2, shift, axis=1) + 1e-9 for shift in (1, 2)]
        nearness = (facing[0] / np.roll(spread, 2) + facing[1] / np.roll(spread, 1)) / sum(facing)
        kept = 1 / (1 + (_SLIPPING * self.entrained[:, None]) ** 2 * nearness)
        return np.average(kept, axis=0, weights=weights)

    def shifted(self, shift: Array) -> "Hull":
        voxels = replace(self.voxels, centre=self.voxels.centre + shift)
        panels = replace(self.panels, centre=self.panels.centre + shift)
        centroid, bounds, bulk = self.centroid + shift, self.bounds + shift, self.bulk + shift
        moved = replace(self, centroid=centroid, bounds=bounds, bulk=bulk)
        room = self.room and self.room.shifted(shift)
        return replace(moved, voxels=voxels, panels=panels, room=room)

    @property
    def displacement(self) -> float:
        return float(self.voxels.measure.sum(dtype=np.float64))


@dataclass(frozen=True)
class _Skin:
    """The faces between dry and wet lattice cells that lie across one axis."""

    cell: Array  # (n, 3) the dry cell
    outward: Array  # (n,) +1 or -1 along the axis
    overhang: Array  # (n,) cells from that face out to the true surface
    normal: Array  # (n, 3) of the true surface


def build_hull(vertices: Array, triangles: Array, resolution: int, up: int = 2) -> Hull:
    """About `resolution`³ voxels fill the bulk. `up` is the way that a hold opens."""
    corners = _checked_corners(vertices, triangles, resolution)
    bounds = np.array([corners.min(axis=(0, 2)), corners.max(axis=(0, 2))])
    size = bounds[1] - bounds[0]
    if size.min() <= _FLATTEST * size.max():
        raise Refusal("it is flat, so it has no volume")

    survey, bulk = survey_of(corners, bounds, resolution, up)
    crossings, interior, dry, cell = survey.crossings, survey.interior, survey.dry, survey.cell
    under_sky = lattice.open_to_sky(crossings[up % 3], dry, up)

    skins = [_find_skin(dry, crossings[axis], corners, axis) for axis in range(3)]
    share = _filled_share(dry, skins)
    voxels = _gather_voxels(share, survey, bounds[0])
    volume, centroid = _material(corners, survey, voxels)
    if interior.is_clean and abs(voxels.measure.sum() / volume - 1) < 0.01:
        voxels = _matched(voxels, volume, centroid)
    panels, normals = _gather_panels(skins, survey)
    is_open = _has_hold(under_sky, dry, np.ptp(bulk, axis=0) / cell, up)
    return Hull(
        volume=volume,
        centroid=centroid,
        voxels=voxels,
        voxel_size=size / survey.counts,
        panels=panels,
        normals=normals,
        entrained=normals**2 @ [_entrained_depth(dry, cell, axis) for axis in range(3)],
        bounds=bounds,
        bulk=bulk,
        hold=_coarse(dry) if is_open else None,
        room=_room_of(survey, share, under_sky, volume, up) if is_open else None,
        closed=_coarse(interior.solid & ~under_sky),
    )


def _coarse(cells: Array) -> Array:
    return cells[2:-1:2, 2:-1:2, 2:-1:2].copy()


def _checked_corners(vertices: Array, triangles: Array, resolution: int) -> Array:
    if not 2 <= resolution <= MAX_RESOLUTION:
        raise Refusal(f"resolution {resolution} is outside 2 to {MAX_RESOLUTION}")
    if len(triangles) == 0:
        raise Refusal("it has no faces, so it has no volume")
    if not np.isfinite(vertices).all():
        raise Refusal("it has vertices with NaN or infinite coordinates")
    by_axis = np.ascontiguousarray(vertices.T, dtype=np.float64)
    return np.stack([by_axis[:, corner] for corner in triangles.T])


def _find_skin(dry: Array, crossed: lattice.Crossings, corners: Array, axis: int) -> _Skin:
    step = dry.astype(np.int8) - np.roll(dry, 1, axis)
    faces = np.flatnonzero(step)
    outward = -step.reshape(-1)[faces]
    cell = np.column_stack(np.unravel_index(faces, dry.shape))
    cell[:, axis] -= outward > 0

    # A thin wall crosses a ray twice between two cells, and the outer crossing is the skin.
    order = np.argsort(crossed.cell, kind="stable")
    first = np.searchsorted(crossed.cell[order], faces, "left")
    last = np.searchsorted(crossed.cell[order], faces, "right") - 1
    met = last >= first  # elsewhere the face spans a hole or an open top
    outer = order[np.where(outward > 0, last, first)[met]]

    overhang = np.zeros(len(faces))
    overhang[met] = crossed.offset[outer] * outward[met]
    normal = np.zeros((len(faces), 3))
    normal[:, axis] = 1
    a, b, c = corners[:, :, crossed.triangle[outer]].transpose(0, 2, 1)
    normal[met] = unit(cross(b - a, c - a))
    normal *= (np.sign(normal[:, axis]) * outward)[:, None]
    return _Skin(cell, outward, overhang, normal)


def _filled_share(dry: Array, skins: list[_Skin]) -> Array:
    """Each cell's share of the volume. The three axes measure the same overhang; n² sums to 1."""
    share = dry.astype(np.float64)
    for axis, skin in enumerate(skins):
        np.add.at(share, tuple(skin.cell.T), skin.overhang * skin.normal[:, axis] ** 2)
    return np.maximum(share[1:-1, 1:-1, 1:-1], 0)


def _gather_voxels(share: Array, survey: Survey, corner: Array) -> Pieces:
    counts, fine, cell = survey.counts, survey.fine, survey.cell
    powers = (np.arange(fine) + 0.5)[:, None] ** np.arange(3)
    blocks = share.reshape(counts[0], fine, counts[1], fine, counts[2], fine)
    moments = np.einsum("aibjck,ip,jq,kr->abcpqr", blocks, *[powers] * 3, optimize=True)
    used = moments[..., 0, 0, 0] > 1e-9
    moments = moments[used]
    total = moments[:, 0, 0, 0]
    axes = np.eye(3, dtype=int)
    mean = moments[:, *axes.T] / total[:, None]
    second = moments[:, *(axes[ROW] + axes[COLUMN]).T] / total[:, None]
    covariance = second - mean[:, ROW] * mean[:, COLUMN] + (ROW == COLUMN) / 12
    return Pieces(
        measure=total * cell.prod(),
        centre=corner + (np.argwhere(used) * fine + mean) * cell,
        covariance=covariance * cell[ROW] * cell[COLUMN],
    )


def _material(corners: Array, survey: Survey, voxels: Pieces) -> tuple[float, Array]:
    """The volume and centroid of what the mesh is made of, without its hold."""
    interior, dry, origin, cell = survey.interior, survey.dry, survey.origin, survey.cell
    if interior.is_clean:  # exact, by the divergence theorem
        a, b, c = (corners - origin[:, None]).transpose(0, 2, 1)
        signed = dot(a, cross(b, c)) / 6
        if abs(signed.sum()) > 1e-6 * voxels.measure.sum():
            return abs(float(signed.sum())), origin + signed @ (a + b + c) / (4 * signed.sum())
    hollow = np.argwhere(dry & ~interior.solid) if interior.solid.any() else np.empty((0, 3))
    measure = np.concatenate([voxels.measure, np.full(len(hollow), -cell.prod())])
    centre = np.concatenate([voxels.centre, origin + (hollow + 0.5) * cell])
    if measure.sum() <= 0:
        measure, centre = voxels.measure, voxels.centre
    return float(measure.sum()), measure @ centre / measure.sum()


def _matched(voxels: Pieces, volume: float, centroid: Array) -> Pieces:
    """Scales and shifts voxels to the exact volume and centroid, which removes sampling error."""
    share = voxels.measure / voxels.measure.sum()
    centre = voxels.centre + centroid - share @ voxels.centre
    return Pieces(share * volume, centre, voxels.covariance)


def _gather_panels(skins: list[_Skin], survey: Survey) -> tuple[Pieces, Array]:
    """Groups the skin by the way that it faces, in blocks of about two voxels across."""
    counts, fine, cell = survey.counts, survey.fine, survey.cell
    areas, places = [], []
    for axis, skin in enumerate(skins):
        areas.append(cell.prod() / cell[axis] * abs(skin.normal[:, axis]))
        to_surface = np.outer(skin.outward * (0.5 + skin.overhang), np.eye(3)[axis])
        places.append(skin.cell + 0.5 + to_surface)
    area, position = np.concatenate(areas), survey.origin + np.concatenate(places) * cell
    normal = np.concatenate([skin.normal for skin in skins])
    blocks = (counts + 1) // 2
    block = (np.concatenate([skin.cell for skin in skins]) - 1) * blocks // (counts * fine)
    facing = np.hstack([normal, -normal]).argmax(axis=1)
    _, panel = np.unique(np.ravel_multi_index(block.T, blocks) * 6 + facing, return_inverse=True)

    values = np.hstack([position, normal, position[:, ROW] * position[:, COLUMN]])
    total = np.bincount(panel, area) + 1e-300
    mean = np.column_stack([np.bincount(panel, area * column) / total for column in values.T])
    centre = mean[:, :3]
    covariance = mean[:, 6:] - centre[:, ROW] * centre[:, COLUMN]
    return Pieces(total, centre, covariance), unit(mean[:, 3:6])


def _entrained_depth(dry: Array, cell: Array, axis: int) -> float:
    outline = _without_spars(dry.max(axis=axis))
    width, height = np.delete(cell, axis)
    perimeter = np.diff(outline, axis=0).sum() * height + np.diff(outline, axis=1).sum() * width
    return float(_ENTRAINED_DEPTH * outline.sum() * width * height / perimeter)


def _without_spars(outline: Array) -> Array:
    """Drops masts and ropes, under three cells wide, which add perimeter and move no water."""
    core = sliding_window_view(outline, (3, 3)).all(axis=(2, 3))
    return sliding_window_view(np.pad(core, 2), (3, 3)).max(axis=(2, 3)) if core.any() else outline


def _has_hold(under_sky: Array, dry: Array, bulk_cells: Array, up: int) -> bool:
    """Whether enough of the deck plan is open to the sky, and deeper than a mere dent."""
    axis = up % 3
    opening = np.count_nonzero(under_sky.sum(axis=axis) > 0.15 * (bulk_cells[axis] + 2))
    return bool(opening >= _MIN_OPENING * np.count_nonzero(dry.any(axis=axis)))


def _room_of(survey: Survey, share: Array, under_sky: Array, material: float, up: int) -> Room:
    """An open boat's hold. `share` is how full each cell is, and `material` the mesh's volume."""
    cell, corner = survey.cell, survey.origin + survey.cell
    spare = share.sum() * cell.prod() - material
    is_a_skin = bool(spare < 0.3 * under_sky.sum() * cell.prod())  # it counts as solid to its rim
    hollow = share * (under_sky | ~survey.interior.solid | is_a_skin)[1:-1, 1:-1, 1:-1]
    voxels = _gather_voxels(hollow, survey, corner)
    if not is_a_skin:  # walls that are thinner than a cell still take up room
        voxels = replace(voxels, measure=voxels.measure * spare / voxels.measure.sum())
    rim, lengths = find_rim(survey.crossings, survey.dry, under_sky, up, cell)
    cells = np.argwhere(survey.dry)
    heights = cells[:, up % 3] * (1 if up < 3 else -1)
    bottom = cells[heights == heights.min()].mean(axis=0) + 0.5
    bottom[up % 3] -= 0.5 if up < 3 else -0.5
    rim, bottom = survey.origin + rim * cell, survey.origin + bottom * cell
    return Room(voxels, rim, lengths, bottom, is_a_skin)
