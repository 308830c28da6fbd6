"""Pictures of snow crystals, drawn as distances to a sixfold skeleton."""

import numpy as np

from ..arrays import Array, dot, length, saturate

_BRANCH = np.array([0.5, np.sqrt(3) / 2])  # ice branches at 60°
# Each has the half-width of its arms; branches as where they start and their length; and the
# radius of the plate at its centre. All are shares of the crystal's radius.
CRYSTALS = {
    "DENDRITE": (0.022, ((0.22, 0.17), (0.36, 0.3), (0.5, 0.3), (0.64, 0.22), (0.78, 0.12)), 0.1),
    "STAR": (0.045, ((0.42, 0.24), (0.68, 0.17)), 0.2),
    "PLATE": (0.05, ((0.7, 0.2),), 0.6),
}


def crystal_alpha(kind: str, pixels: int) -> Array:
    """(pixels, pixels): a crystal's opacity, from 0 to 1. The shapes are fitted by eye."""
    width, branches, plate = CRYSTALS[kind]
    x, y = np.meshgrid(*[(np.arange(pixels) + 0.5) * 2 / pixels - 1] * 2)
    angle = abs((np.arctan2(y, x) + np.pi / 6) % (np.pi / 3) - np.pi / 6)
    point = np.hypot(x, y)[..., None] * np.stack([np.cos(angle), np.sin(angle)], axis=-1)

    limbs = [(0.0, np.array([0.93, 0])), *((start, _BRANCH * reach) for start, reach in branches)]
    outside = np.full(x.shape, np.inf)
    for start, limb in limbs:
        offset = point - [start, 0]
        along = saturate(dot(offset, limb) / (limb @ limb))
        gap = length(offset - along[..., None] * limb) - width * (1.2 - 0.5 * along)
        outside = np.minimum(outside, gap)
    beyond_plate = (point @ _BRANCH[::-1]) - plate * _BRANCH[1]
    outside = np.minimum(outside, abs(beyond_plate) - width / 2)
    return np.maximum(saturate(0.5 - outside * pixels / 2), 0.65 * (beyond_plate < 0))
