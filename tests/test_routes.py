"""The track of a boat along a curve, and the markers that tell a turned mesh, in physics/ alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from support import scenes as s
from waterworks.physics.buoyancy.guiding import offset_by, offset_of
from waterworks.physics.buoyancy.markers import choose_markers, turn_between_markers
from waterworks.physics.buoyancy.route import Route
from waterworks.physics.buoyancy.statics import has_a_right_way_up, mirrored_axes

seeds = st.integers(0, 10_000)


def route(*points, is_loop=False, scale=(1, 1, 1)):
    return Route.of(np.pad(points, ((0, 0), (0, 1))), np.diag([*scale, 1.0]), is_loop)


def test_a_right_angle_is_cut_by_a_parabola():
    """It starts `radius` before the corner, and misses it by a quarter of that times √2."""
    corner, reach = route((0, 0), (50, 0), (50, 50)), 8
    assert corner.place(50 - reach, 8) == pytest.approx([50 - reach, 0, 0])
    assert corner.place(50, 8) == pytest.approx([50 - reach / 4, reach / 4, np.pi / 4])
    assert corner.place(50 + reach, 8) == pytest.approx([50, reach, np.pi / 2])
    assert corner.place(-7, 8) == pytest.approx([-7, 0, 0])


def test_a_smooth_curve_is_followed_as_drawn_even_by_a_boat_too_long_for_it():
    angles = np.arange(48) * np.pi / 24
    circle = route(*np.column_stack([np.cos(angles), np.sin(angles)]), is_loop=True)
    places = np.array([circle.place(each, 3) for each in np.linspace(-5, 20, 200)])
    assert np.hypot(*places[:, :2].T) == pytest.approx(1, abs=0.015)
    turned = np.diff(np.unwrap(places[:, 2]))
    assert turned == pytest.approx(25 / 199, rel=0.05)


@given(seeds, st.booleans())
def test_any_track_is_unbroken_and_points_the_way_that_it_goes(seed, is_loop):
    chance = np.random.default_rng(seed)
    found = route(*chance.uniform(-30, 30, (5, 2)), is_loop=is_loop, scale=(1, 3, 1))
    for distance in chance.uniform(-0.5, 1.5, 10) * found.length:
        before, here, after = (found.place(distance + step, 5) for step in (-1e-4, 0, 1e-4))
        move = after[:2] - before[:2]
        assert np.hypot(*move) < 4e-4
        assert move @ [-np.sin(here[2]), np.cos(here[2])] == pytest.approx(0, abs=1e-7)
        assert found.distance_at(found.share_at(np.array([distance]))[0]) == pytest.approx(distance)


@pytest.mark.parametrize("points", [[(1, 1)], [(1, 1), (1, 1)], [(0, 0), (np.nan, 1)]])
def test_a_curve_with_no_length_is_no_route(points):
    assert route(*points) is None


@given(seeds)
def test_an_offset_leads_back_to_its_place(seed):
    leader, offset = np.random.default_rng(seed).uniform(-3, 3, (2, 3))
    assert offset_of(offset_by(leader, offset), leader) == pytest.approx(offset)


@given(seeds)
def test_markers_tell_a_turn_from_a_stretch_and_from_an_edit(seed):
    chance = np.random.default_rng(seed)
    vertices, turn = chance.normal(size=(40, 3)), Rotation.random(random_state=seed).as_matrix()
    markers, scale = vertices[choose_markers(vertices)], chance.uniform(0.2, 5, 3)
    assert turn_between_markers(markers, markers * scale @ turn.T + 7) == pytest.approx(turn)
    assert turn_between_markers(markers, markers * scale + 7) is None
    edited = markers @ turn.T
    edited[0] += 1
    assert turn_between_markers(markers, edited) is None


def test_a_hull_has_a_right_way_up_and_a_cube_or_a_rock_has_none():
    up = np.array([0, 0, 1])
    hull = [(x, y, 1) for x in (-3, 3) for y in (-1, 1)] + [(-3, 0, -1), (2, 0, -1)]
    assert has_a_right_way_up(mirrored_axes(np.array(hull)), up)
    assert not has_a_right_way_up(mirrored_axes(s.BOX_CORNERS * (6, 1, 1)), up)
    rock = np.random.default_rng(0).exponential(size=(30, 3))
    assert not has_a_right_way_up(mirrored_axes(rock), up)
