"""Vessels and liquids on `physics/` alone."""

from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from waterworks.formula.numeric import run
from waterworks.physics import liquids
from waterworks.physics.hits import cast_at_nothing
from waterworks.physics.impacts import IMPACT
from waterworks.physics.vessels.falling import Targets
from waterworks.physics.vessels.interior import Interior
from waterworks.physics.vessels.slosh import slosh_height
from waterworks.physics.vessels.vessel import Conditions, Vessel
from waterworks.physics.water.basin import Basin

UP, NOTHING = np.array([0, 0, 1.0]), np.empty(0, IMPACT)
few = settings(max_examples=15, deadline=None, derandomize=True)


@cache
def cylinder(radius=0.04, height=0.12, sides=96):
    turns = np.arange(sides) * 2 * np.pi / sides
    ring = radius * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    points = np.vstack([ring, ring + UP * height, [0, 0, 0], UP * height])
    a, b = np.arange(sides), (np.arange(sides) + 1) % sides
    floor, lid = 0 * a + 2 * sides, 0 * a + 2 * sides + 1
    faces = [a, b, b + sides], [a, b + sides, a + sides], [b, a, floor], [a + sides, b + sides, lid]
    return Interior(Basin(points, np.hstack(faces).T), np.zeros((2, *points.shape)), 0 * points)


def pose(turn=(0, 0, 0), place=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(turn).as_matrix(), place
    return matrix


def played(poses, level, fps=24, **conditions):
    """Yields the vessel after each frame."""
    given = [Conditions(n / fps, each, 9.81, [], **conditions) for n, each in enumerate(poses)]
    vessel = Vessel(cylinder(), given[0], level, liquids.PLAIN)
    for now in given[1:]:
        vessel.advance(now, 1 / fps, NOTHING, cast_at_nothing, Targets(1, *np.empty((2, 0))))
        yield vessel


@few
@given(st.floats(0, 0.75), st.floats(0, 6.3), st.floats(0.4, 0.6))
def test_a_tilted_plane_crosses_a_cylinders_axis_at_the_upright_level(tilt, heading, share):
    interior, matrix = cylinder(), pose((tilt * np.cos(heading), tilt * np.sin(heading), 0))
    section = interior.section(interior.points, matrix, UP, share * interior.capacity)
    assert matrix[2, :3] @ section.pivot == approx(0.12 * share * np.cos(tilt), abs=3e-4)
    assert section.area == approx(np.pi * 0.04**2 / np.cos(tilt), rel=0.03)


@few
@given(st.integers(0, 1000), st.floats(0.05, 1))
def test_no_motion_makes_or_loses_liquid(seed, level):
    steps = np.random.default_rng(seed).normal(size=(12, 2, 3)) * [[0.25], [0.01]]
    poses = [np.eye(4), *(pose(*each) for each in np.cumsum(steps, axis=0))]
    for vessel in played(poses, level, drain=1e-5):
        assert vessel.volume >= 0
        total = vessel.volume + vessel.falling.volume
        assert total == approx(level * cylinder().capacity, rel=0.005)
        assert np.isfinite(vessel.frame()).all()


@few
@given(st.sampled_from([12, 24, 60, 120]))
def test_a_hole_empties_it_in_torricellis_time_at_any_frame_rate(fps):
    lasts = np.pi * 0.04**2 / 3e-4 * np.sqrt(2 * 0.06 / 9.81)
    *_, vessel = played([np.eye(4)] * (round(lasts / 2 * fps) + 1), 0.5, fps, drain=3e-4)
    left = (1 - round(lasts / 2 * fps) / fps / lasts) ** 2
    assert vessel.volume == approx(left * cylinder().capacity / 2, rel=0.02)


def test_in_free_fall_nothing_leaves_a_glass_that_tips():
    falls = [pose((0, 2 * t, 0), -UP * 4.905 * t**2) for t in np.arange(16) / 24]
    *_, vessel = played([each @ pose(place=-0.06 * UP) for each in falls], 0.5)
    assert vessel.volume == approx(cylinder().capacity / 2, rel=0.005)


@few
@given(*[st.floats(-0.9, 0.9)] * 4)
def test_slosh_adds_no_volume(a, b, c, d):
    places = np.random.default_rng(0).uniform(-1, 1, (40_000, 3)) * (1, 1, 0)
    places = places[np.linalg.norm(places, axis=1) < 1]
    heights = run(slosh_height, places, np.array([a, b, 0]), np.array([c, d, 0]), 1.0)
    assert heights.mean() == approx(0, abs=0.01)


@few
@given(st.tuples(*[st.floats(0.001, 0.99)] * 3), st.floats(0.002, 0.9))
def test_a_deep_liquid_has_the_colour_that_it_was_given(colour, clarity):
    liquid = liquids.liquid_from(False, colour, clarity, 0.001, 0, 0)
    assert run(liquids.deep_colour, liquid[:3], liquid[3]) == approx(colour, rel=0.01)


def test_water_is_plain_unless_it_is_dyed():
    clear, dyed = (liquids.liquid_from(True, (0, 0.1, 0.5), each, 0.001, 0, 0) for each in (8, 0.1))
    assert not clear.any()
    assert dyed[0] > dyed[1] > dyed[2] > 0
