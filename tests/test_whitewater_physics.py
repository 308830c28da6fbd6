"""Foam, air and barriers, on physics/ alone."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from waterworks.formula.numeric import run
from waterworks.physics import barriers
from waterworks.physics.hits import SOLID, Hits
from waterworks.physics.ripples import froth, spray
from waterworks.physics.ripples.conditions import Medium
from waterworks.physics.ripples.patch import Patch
from waterworks.physics.ripples.walls import Walls
from waterworks.physics.ripples.whitewater import Whitewater

seeds = st.integers(0, 10_000)
SHAPE = np.array([96, 96])


def after(white, seconds, fps=24, is_salt=False, is_open=None):
    for frame in range(round(seconds * fps)):
        white.advance(Medium(1 / fps, 9.81, 0, is_salt), frame / fps, np.zeros(2, int), is_open)
    return white


def centre_of(plane):
    return (np.indices(plane.shape) * plane).sum(axis=(1, 2)) / plane.sum()


@pytest.mark.parametrize(("is_salt", "life"), [(False, 2.54), (True, 3.85)])
@pytest.mark.parametrize("fps", [12, 60])
def test_foam_lasts_as_long_as_monahan_and_zietlow_found(is_salt, life, fps):
    white = Whitewater(0.1, SHAPE)
    white.foam[40:50, 40:50] = 0.8
    assert after(white, 2, fps, is_salt).foam.max() == approx(0.8 * math.exp(-2 / life), rel=1e-3)


def test_foam_moves_with_the_flow():
    white = Whitewater(0.25, SHAPE)
    white.foam[30:50, 30:60], white.flow[0] = 0.2, 0.3
    before = centre_of(white.foam)
    moved = (centre_of(after(white, 1).foam) - before) * 0.25
    assert moved == approx((0.3 * 4 * (1 - math.exp(-1 / 4)), 0), abs=0.02)


def test_foam_gathers_against_a_wall():
    white, blocked = Whitewater(0.05, SHAPE), np.zeros(SHAPE, bool)
    blocked[60] = True
    (walls := Walls(blocked)).stir(np.array([0]))
    white.foam[20:60], white.flow[0, :15] = 0.1, 0.5
    along = after(white, 2, is_open=walls.open_faces).foam.mean(axis=1)
    assert along[48:60].max() > 2.5 * 0.1 * math.exp(-2 / 2.54) and not along[60:].any()


@given(seeds, st.sampled_from([0.01, 0.1, 1]), st.sampled_from([6, 24, 120]), st.floats(0, 40))
def test_no_flow_makes_foam_or_takes_it_out_of_range(seed, cell, fps, speed):
    chance, white = np.random.default_rng(seed), Whitewater(cell, SHAPE)
    white.foam[20:76, 20:76] = 0.02 * chance.random((56, 56))
    white.flow[:, 6:18, 6:18] = speed * chance.normal(size=(2, 12, 12))
    before = white.foam.sum()
    after(white, 1 / fps, fps)
    assert white.foam.min() >= 0 and np.isfinite(white.flow).all()
    assert white.foam.sum() == approx(before * math.exp(-1 / fps / 2.54), rel=1e-3)


def test_air_spreads_comes_up_as_foam_and_outlasts_it():
    white = Whitewater(0.25, SHAPE)
    white.air[10:14, 10:14] = 1
    after(white, 2)
    assert white.foam.max() > 0.005 and white.flow[0, 14, 11] > 0.01 > -0.01 > white.flow[0, 9, 11]
    assert after(white, 6).air.sum() / 16 > 3 * math.exp(-8 / 2.54)


def test_thick_foam_stands_in_lumps_that_change_and_thin_foam_lies_flat():
    patch, foam = Patch(0.1, np.zeros(2), 96), np.full(SHAPE, 0.1, np.float32)
    foam[48:], (first, later) = 0.6, np.zeros((2, *SHAPE), np.float32)
    froth.heap(first, foam, patch, 0), froth.heap(later, foam, patch, 0.3)
    assert (
        not first[:48].any() and first.min() == 0 and 0.02 < first[48:].mean() < first.max() < 0.1
    )
    assert np.corrcoef(first[48:].ravel(), later[48:].ravel())[0, 1] < 0.5


def cast_in_a_tube(radius, top):
    """An upright one round the origin."""

    def cast(paths, _times):
        start, ray = paths[:, 0], paths[:, 1] - paths[:, 0]
        a, b = (ray[:, :2] ** 2).sum(1) + 1e-30, (start * ray)[:, :2].sum(1)
        along = (np.sqrt(b * b - a * ((start[:, :2] ** 2).sum(1) - radius**2)) - b) / a
        hits, is_hit = Hits.none(len(paths)), (along < 1) & (start[:, 2] < top)
        hits.along[is_hit], hits.kind[is_hit] = along[is_hit], SOLID
        hits.normal[is_hit, :2] = (start + ray * along[:, None])[is_hit, :2] / radius
        return hits

    return cast


@given(seeds, st.floats(0.02, 5), st.floats(0, 0.9), st.floats(0.1, 0.7))
def test_a_barrier_stops_every_drop_that_would_pass_a_wall_and_few_others(seed, radius, off, top):
    chance, one = np.random.default_rng(seed), np.ones(1)
    centre = radius * off * np.array([math.cos(seed), math.sin(seed), 0])
    cast = cast_in_a_tube(radius, top * radius)
    barrier = barriers.trace(centre[None], 4 * radius * one, radius * one, one, cast)
    ends = radius * chance.uniform([-2, -2, 0], [2, 2, top], (400, 3))
    is_stopped = run(barriers.passage, barrier, centre, ends, 0.0)["is_stopped"]
    out = np.hypot(*ends[:, :2].T) / radius
    assert is_stopped[out > 1].all() and not is_stopped[out < 0.7].any()


def test_a_drop_may_clear_a_low_wall_and_fall_beyond_it():
    one = np.ones(1)
    barrier = barriers.trace(np.zeros((1, 3)), 4 * one, one, one, cast_in_a_tube(1, 0.15))
    passed = run(barriers.passage, barrier, np.zeros(3), np.array([2.0, 0, 0]), np.array([0.4, 2]))
    assert passed["is_stopped"].tolist() == [True, False]  # 0.1 and 0.5 m up as they cross it


@given(st.floats(0.001, 0.999), st.floats(0.1, 30))
def test_thinned_drops_fade_out_and_those_left_grow_only_while_too_small_to_tell(share, pixel):
    places = np.linspace(0, 1, 200)
    kept, further = (run(spray.thinned_radius, 1, places, share * e, pixel) for e in (1, 0.999))
    assert (np.diff(kept) <= 1e-9).all() and further == approx(kept, abs=0.05)
    assert (kept[0] > 1) == (pixel > 4 / 3) and kept[0] <= max(1, 0.76 * pixel)
