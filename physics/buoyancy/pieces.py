"""What a hull is cut into."""

from dataclasses import dataclass

from ..arrays import Array


@dataclass(frozen=True)
class Pieces:
    """Voxels or panels, in the body's axes and in metres."""

    measure: Array  # (n,) volume or area
    centre: Array  # (n, 3)
    covariance: Array  # (n, 6) of the points within the piece
