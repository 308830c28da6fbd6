"""Bodies in calm water, on physics/ alone: a solver that reaches each pose that it is asked for."""

import numpy as np
import trimesh

from waterworks.physics.buoyancy import rotations
from waterworks.physics.buoyancy.dynamics import Bodies
from waterworks.physics.buoyancy.hull import build_hull
from waterworks.physics.buoyancy.hull_set import HullSet
from waterworks.physics.buoyancy.tracking import Clock, Track, plan_step
from waterworks.physics.water.query import NO_WATER, WaterSample

RESOLUTION, SOLVER_STEPS = 8, 10  # as Make Float has them


class Calm:
    def __init__(self, density=1000):
        self.density = density

    def sample(self, points, shortest=0):
        zero = np.zeros_like(points)
        return WaterSample(zero[0].copy(), zero[0], zero, zero, zero[0] + self.density, zero[:2])


def box(size):
    return _hull(trimesh.creation.box(size))


def sphere(diameter):
    return _hull(trimesh.creation.icosphere(4, diameter / 2))


def _hull(mesh):
    return build_hull(np.array(mesh.vertices), np.array(mesh.faces), RESOLUTION)


def release(hulls, masses, heights, seconds, fps=24, roll=0, water_density=1000):
    """Each body's height (frames, bodies), and its last rotation. No body meets another."""
    count, masses, hull_set = len(hulls), np.array(masses, float), HullSet(hulls)
    inertia = np.array([hull.inertia for hull in hulls]) * masses[:, None]
    gravity, dry = np.tile((0, 0, -9.81), (count, 1)), np.full(count, NO_WATER)
    centres, aboard = np.zeros((count, 3)), np.zeros((count, 4))
    bodies = Bodies(masses, inertia, centres, gravity, np.ones(count), aboard, dry)
    turns = np.tile((np.radians(roll), 0, 0), (count, 1))
    track = Track.at_rest(np.outer(heights, (0, 0, 1.0)), rotations.exp(turns))
    waters, clock, path = [Calm(water_density)], Clock(1 / fps, SOLVER_STEPS), []
    for _ in range(seconds * fps):
        path.append(track.position[:, 2])
        _, track = plan_step(hull_set, bodies, waters, track, np.zeros((count, 6)), clock, inertia)
    return np.array(path), track.rotation
