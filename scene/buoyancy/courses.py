"""Where a body's guide leads it at any frame. A place is x, y and the heading of the bow."""

import math

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...physics.arrays import Array
from ...physics.buoyancy.guiding import offset_by, offset_of, turning_radius
from ...physics.buoyancy.helm import find_bow
from ...properties.buoyancy import can_guide
from ...properties.effects import effect
from ..access import animation, timing
from ..access.state import Memo
from . import paths
from .hulls import Shape

AXES = np.vstack([np.eye(3), -np.eye(3)])
AXIS_NAMES = ("X", "Y", "Z", "NEG_X", "NEG_Y", "NEG_Z")

# By body: the frames of a run-up for which there is open water behind its start.
clear_frames: Memo[float] = Memo()


def guide_of(obj: Object) -> Object | None:
    """A body's guide, or None if it has none that can lead it, such as one that it carries."""
    floater = effect(obj).floater
    return floater.guide if floater.guide and can_guide(floater, floater.guide) else None


def bow_of(obj: Object, shape: Shape) -> Array:
    """The unit vector toward a body's bow, in the solver's axes."""
    floater = effect(obj).floater
    chosen = AXIS_NAMES.index(floater.bow) if floater.bow in AXIS_NAMES else floater.up
    if chosen % 3 == floater.up % 3:
        return find_bow(shape.hull, floater.up)
    return AXES[chosen] * np.sign(shape.scale * np.array(obj.scale, float))


class Lead:
    """A body and its guide. Valid until the next edit."""

    def __init__(self, scene: Scene, obj: Object, shape: Shape, guide: Object) -> None:
        floater = effect(obj).floater
        self.obj, self.guide, self.bow = obj, guide, bow_of(obj, shape)
        self.route, self._opening = paths.route_of(guide), timing.span(scene).opening
        self.is_foreseen = bool(self.route or animation.pose_at(guide, 0))
        self.length = float(np.ptp(shape.hull.voxels.centre @ self.bow)) + 1e-6
        self._speed, upright = floater.speed, np.array(_upright_rotation(floater.up), float)
        self._upright_bow = Vector((upright @ self.bow).tolist())
        # A route leads the middle of the hull, wherever the origin is.
        heading = math.atan2(self._upright_bow.y, self._upright_bow.x)
        middle = np.append((upright @ shape.hull.centroid)[:2], heading)
        self._origin = offset_of(np.array([0, 0, heading]), middle)

    def place(self, frame: float) -> Array:
        """Where the body should be. Unless `is_foreseen`, the guide must be evaluated at `frame`.

        Keys hold still through a run-up, so there the body comes up to their start at their speed.
        """
        early = self._opening - frame
        if early <= 0 or not self.is_foreseen:
            return self._keyed_place(frame)
        before, start, after = (self._keyed_place(self._opening + step) for step in (-1, 0, 1))
        if not np.array_equal(before, start):
            return self._keyed_place(frame)
        early = min(early, clear_frames.get(self.obj.session_uid, math.inf))
        return np.asarray(start - (after - start) * (early, early, 0))

    def offset_to(self, place: Array, frame: float) -> Array:
        """The Offset and the Turn that would put the body's origin at `place`."""
        if self.route is None:
            run_in = (self.place(frame) - self._keyed_place(frame)) * (1, 1, 0)
            return offset_of(place - run_in, self._guides_place(frame))
        middle, radius = offset_by(place, -self._origin), self._radius
        own = self.route.distance_at(paths.share_at(self.guide, frame))
        abeam = self.route.abeam(middle[:2], own + self._offset[0], radius)
        return offset_of(middle, self.route.place(abeam, radius)) + np.array([abeam - own, 0, 0])

    @property
    def _offset(self) -> Array:
        floater = effect(self.obj).floater
        return np.array([*floater.guide_offset[:], floater.guide_turn])

    @property
    def _radius(self) -> float:
        return turning_radius(self.length, self._speed, self._offset[1])

    def _keyed_place(self, frame: float) -> Array:
        offset = self._offset
        if self.route is None:
            return offset_by(self._guides_place(frame), offset)
        distance = self.route.distance_at(paths.share_at(self.guide, frame)) + offset[0]
        middle = offset_by(self.route.place(distance, self._radius), offset * (0, 1, 1))
        return offset_by(middle, self._origin)

    def _guides_place(self, frame: float) -> Array:
        """The place of the guide, whose axes stand for the body's unless it is on a path."""
        matrix = animation.keyed_pose(self.guide, frame)
        ahead = matrix.to_3x3() @ Vector((1, 0, 0))
        if not self.guide.get(paths.ON_A_PATH):
            turn = matrix.to_quaternion()
            up = np.array(turn.to_matrix()[2], float)
            upright = _upright_rotation(int(np.argmax([*up, *-up])))
            ahead = turn @ (upright.transposed() @ self._upright_bow)
        return np.array([*matrix.translation[:2], math.atan2(ahead.y, ahead.x)])


def _upright_rotation(up: int) -> Matrix:
    """The smallest rotation that makes `AXES[up]` the vertical."""
    return Vector(AXES[up].tolist()).rotation_difference(Vector((0, 0, 1))).to_matrix()
