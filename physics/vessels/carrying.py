"""How a vessel moves, from its poses at whole frames."""

import numpy as np

from ..arrays import Array, cross, length, transform

_JOLT = 3.5  # m/s gained in a frame. A vessel that seems to pass this has been put somewhere else
_FASTEST_TURN = 1.0  # rad in a frame, beyond which the poses in between cannot be told


class Carrying:
    def __init__(self, pose: Array, has_stood: bool) -> None:
        """Unless it `has_stood` there, it is already moving as it does in its first frame."""
        self.start = self.pose = pose  # of the last frame; after a cut they are the same
        self.acceleration, self._velocity, self._spin = np.zeros((3, 3))
        self._earlier = (pose, 0.0) if has_stood else None  # and the seconds from that to `pose`

    def move(self, pose: Array, point: Array, seconds: float) -> None:
        """`acceleration` is then that of a point in its own space, at the frame before."""
        before, earlier = self.pose, self._earlier
        velocity = (transform(pose, point) - transform(before, point)) / seconds
        gained = velocity
        if earlier:
            stride = transform(before, point) - transform(earlier[0], point)
            gained = velocity - stride / (earlier[1] or seconds)
        turn = pose[:3, :3] @ np.linalg.inv(before[:3, :3])
        is_cut = length(gained) > _JOLT or np.trace(turn) < 1 + 2 * np.cos(_FASTEST_TURN)
        self.start, self.pose, self._earlier = pose if is_cut else before, pose, (before, seconds)
        rate = 0.0 if is_cut else 1 / seconds
        self.acceleration = gained * rate * bool(earlier)
        self._velocity = (pose - before)[:3, 3] * rate
        self._spin = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] * (rate / 2)

    def velocity_at(self, offsets: Array) -> Array:
        """Of the points that are so far from its origin, in the world."""
        return self._velocity + cross(self._spin, offsets)
