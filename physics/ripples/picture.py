"""Writes a pond as a picture of layout.py, and reads the spray back from one."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from . import spray
from .layout import FOAM_STEPS, HEADER, STEPS_A_CELL, Head, Slot, slot_start
from .patch import Patch, taper
from .pond import Pond

CALM = np.empty(0, np.float32)
# Stands in until a frame's picture is known. A generated water is then one face, which is quick.
PENDING = np.array([0, *(2, 2, HEADER) * 2, *[0] * (HEADER - 7), -0.5, 0.5, -0.5, 0.5], np.float32)
_MOST_LINES = 1536  # along each edge of a rendered mesh, from the ripples
_ALIGNED = 8  # cells. A crop starts on a multiple, so that a mesh on every other cell holds still
_HIGHEST = 60 * STEPS_A_CELL  # steps, up to which a float32 also holds the foam


@dataclass(frozen=True)
class Sheet:
    """The square mesh that shows a generated water."""

    matrix: Array  # (2, 3) from the world, in plan, to shares of its edge
    detail: int
    viewport_detail: int
    viewport_share: float


@dataclass(frozen=True)
class _Crop:
    origin: Array  # (2,) of the first cell's centre
    cell: float
    values: Array


def picture_of(pond: Pond, now: float, sheet: Sheet | None, lowest: float) -> Array:
    crops = [crop for patch in pond.patches if (crop := _crop(patch, pond.drift))]
    pieces = pond.splashes.pieces
    if not crops and len(pieces) == 0:
        return CALM
    head, parts = np.zeros(HEADER, np.float32), list[Array]()

    def append(values: Array) -> int:
        parts.append(values.ravel())
        return HEADER + sum(map(len, parts[:-1]))

    head[[Head.PATCHES, Head.NOW, Head.LOWEST]] = len(crops), now, lowest
    if sheet and crops:
        views = (
            (Head.COLUMNS, sheet.detail, 1.0),
            (Head.VIEWPORT_COLUMNS, min(sheet.viewport_detail, sheet.detail), sheet.viewport_share),
        )
        for at, faces, share in views:
            x, y = (_lines(crops, row, faces, share) for row in sheet.matrix)
            head[at : at + 3] = len(x), len(y), append(np.concatenate([x, y]))
    head[[Head.PIECES, Head.FIRST_PIECE]] = (
        len(pieces),
        append(spray.at_time(pieces, now).view(float)),
    )
    for index, crop in enumerate(crops):
        slot = *crop.origin, crop.cell, *crop.values.shape, append(crop.values)
        head[slot_start(index) : slot_start(index) + len(Slot)] = slot
    return np.concatenate([head, *parts], dtype=np.float32)


def corners_of(picture: Array) -> Array:
    """(n, 2): two for each patch, in plan."""
    count = int(picture[Head.PATCHES]) if len(picture) >= HEADER else 0
    slots = picture[slot_start(0) : slot_start(count)].reshape(count, len(Slot))
    first = slots[:, [Slot.X, Slot.Y]]
    return np.vstack([first, first + slots[:, [Slot.COLUMNS, Slot.ROWS]] * slots[:, [Slot.CELL]]])


def pieces_in(picture: Array) -> Array:
    """As `spray.at_time` gives them."""
    count, first = picture[[Head.PIECES, Head.FIRST_PIECE]].astype(int) if len(picture) else (0, 0)
    numbers = picture[first : first + count * 3 * len(spray.Piece.members)]
    return numbers.astype(float).view(spray.PIECE)


def _crop(patch: Patch, drift: Array) -> _Crop | None:
    """Without the flat cells round it. Those of its own rim are flat."""
    fade = taper(patch.height.shape)
    values = patch.height * np.float32(STEPS_A_CELL / patch.cell)
    values *= fade
    np.clip(np.rint(values, out=values), -_HIGHEST, _HIGHEST, out=values)
    values += np.floor(patch.foam * fade * np.float32(FOAM_STEPS - 0.5)) / np.float32(FOAM_STEPS)
    is_shown = values != 0
    xs, ys = (np.flatnonzero(is_shown.any(axis=1 - axis)) for axis in range(2))
    if len(xs) == 0:
        return None
    low, high = np.array([xs[0], ys[0]]) - 1, np.array([xs[-1], ys[-1]]) + 2
    pad = (low + patch.corner) % _ALIGNED
    cropped = np.zeros(high - low + pad, np.float32)
    cropped[pad[0] :, pad[1] :] = values[low[0] : high[0], low[1] : high[1]]
    return _Crop((patch.corner + low - pad + 0.5) * patch.cell + drift, patch.cell, cropped)


def _lines(crops: list[_Crop], row: Array, faces: int, share: float) -> Array:
    """Along one edge, as shares of it: even ones, and those of the cells where they are closer."""
    scale = float(np.hypot(*row[:2]))
    stride = 2 ** round(np.log2(1 / share))
    while True:
        lines = np.linspace(-0.5, 0.5, faces + 1)
        for crop in sorted(crops, key=lambda each: -each.cell):
            step, start = crop.cell * stride * scale, row[:2] @ crop.origin + row[2]
            reach = row[:2] * crop.values.shape * crop.cell
            low = max(start + np.minimum(reach, 0).sum(), step / 4 - 0.5)
            high = min(start + np.maximum(reach, 0).sum(), 0.5 - step / 4)
            if step < 1 / faces and low < high:
                own = start + step * np.arange(np.ceil((low - start) / step), (high - start) / step)
                is_kept = (lines < low - step / 4) | (lines > high + step / 4) | (abs(lines) == 0.5)
                lines = np.sort(np.concatenate([lines[is_kept], own]))
        if len(lines) <= faces + 1 + _MOST_LINES * share:
            return lines
        stride *= 2
