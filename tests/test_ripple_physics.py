"""Properties of the ripples' maths, for any walls, cells and frame rates."""

import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import ndimage

from support.scenes import missed
from waterworks.physics.ripples import sharing, stirs, walls
from waterworks.physics.ripples.conditions import Medium
from waterworks.physics.ripples.patch import Patch
from waterworks.physics.water.field import MAX_TILES

seeds = st.integers(0, 10_000)
cells = st.sampled_from([2.0**power for power in range(-10, 3)])


@given(seeds, cells, st.sampled_from([6, 24, 120]), st.sampled_from([0, 2, 40]))
def test_ripples_never_grow_or_leave_their_pool_whatever_its_walls(seed, cell, fps, depth):
    chance, patch = np.random.default_rng(seed), Patch(cell, np.zeros(2), 96)
    blocked = ndimage.uniform_filter(chance.random((96, 96)), 3) > 0.58
    blocked[[22, 73]] = blocked[:, [22, 73]] = True
    blocked[44:52, 44:52] = False
    patch.height[46:50, 46:50] = chance.normal(0, cell, (4, 4))
    patch.height[46:50, 46:50] -= patch.height[46:50, 46:50].mean()
    start = (patch.height**2).sum()
    patch.fence(seed, lambda: blocked)
    for _ in range(4):
        with mock.patch.object(patch.walls, "settle"):  # which would level a leak away
            patch.advance(Medium(1 / fps, 9.81, depth * cell, False), None)
        assert abs(patch.height[patch.walls.is_wet].mean()) < 1e-6 * cell
        patch.walls.settle(patch.height)
    inside = patch.height[patch.walls.is_wet]
    # Leapfrog holds a wave that turns by θ in a step at up to 1/cos(θ/2) of its height.
    assert (inside**2).sum() < start / math.cos(1) ** 2
    assert not patch.height[:18].any()


@given(cells, st.integers(3, 12), st.sampled_from([0, 3, 30]))
def test_each_wave_turns_at_its_true_rate(cell, count, depth):
    patch, k = Patch(cell, np.zeros(2), 384), math.tau * count / (96 * cell)
    shallow = math.tanh(k * depth * cell) if depth else 1
    rate = math.sqrt((9.81 * k + 7.2e-5 * k**3) * shallow)
    patch._move(patch.corner, np.array([384, 384]))
    patch.height[:] = 1e-3 * cell * np.cos(k * cell * (np.arange(384) - 192))[:, None]
    seen = []
    for _ in range(4):
        patch.advance(Medium(0.5 / rate, 9.81, depth * cell, False), None)
        seen.append(float(patch.height[192, 192]))
    # A wave that keeps r of itself in a step has h₂ = 2·r·cos(ω·Δt)·h₁ − r²·h₀.
    a, b = np.linalg.solve([seen[1::-1], seen[2:0:-1]], seen[2:])
    assert math.acos(a / 2 / math.sqrt(-b)) == approx(0.5, rel=0.02)


def test_ripples_stay_low_among_thousands_of_slats():
    patch = Patch(0.035, np.zeros(2), 384)
    patch._move(patch.corner, np.array([384, 384]))
    x, y = np.indices((384, 384))
    patch.height[190:194, 190:194] = 0.01
    patch.fence(0, lambda: ((x + y) % 4 == 0) & (y % 20 > 0))
    for _ in range(60):
        patch.advance(Medium(1 / 24, 9.81, 0, False), None)
        assert abs(patch.height).max() < 0.02


def splat(seed, spread):
    """Where it was put, the middle of each cell, and what that gained."""
    at = np.random.default_rng(seed).uniform(120, 136, (2, 1))
    (x, y), sums = stirs.splat(at, np.array([2.0]), np.array([spread]), np.array([256, 256]))
    return at[:, 0], np.array(np.mgrid[x, y]) + 0.5, sums


@given(seeds, st.floats(0.1, 12))
def test_a_splat_keeps_the_volume_and_the_place(seed, spread):
    at, places, sums = splat(seed, spread)
    assert sums.sum() == approx(2, rel=1e-5)
    assert (places * sums).sum(axis=(1, 2)) / 2 == approx(at, abs=1e-3)


@pytest.mark.parametrize(
    ("least", "most"),
    [(0.1, 0.6), missed(0.6, 0.9, by="it is up to 17% too wide"), (0.9, 12)],
)
def test_a_splat_has_its_spread(least, most):
    for seed, spread in enumerate(np.geomspace(least, most, 200)):
        at, places, sums = splat(seed, spread)
        width = math.sqrt(((places[0] - at[0]) ** 2 * sums).sum() / 2)
        assert width == approx(max(spread, 0.5), rel=0.15)


@given(seeds)
def test_pools_are_those_that_scipy_finds(seed):
    blocked = np.random.default_rng(seed).random((40, 50)) > 0.6
    ours, theirs = walls._pools(blocked), ndimage.label(~blocked)[0]
    assert len(np.unique(ours * 10_000 + theirs)) == len(np.unique(ours)) == theirs.max() + 1


@given(seeds, st.integers(1, 60), st.sampled_from([1, 30, 3000]))
def test_every_stir_gets_a_patch_that_holds_it(seed, count, spread):
    chance, patches = np.random.default_rng(seed), []
    sizes, middles = 10 ** chance.uniform(-1, 1, count), chance.normal(0, spread, (count, 1, 2))
    for _ in range(3):
        middles += chance.normal(0, 0.02, middles.shape)
        boxes = middles + sizes[:, None, None] * np.array([[-0.5], [0.5]])
        chosen = sharing.share_out(patches, boxes, sharing.cell_for(sizes, 1 / 64), 384, False)
        assert len(patches) <= MAX_TILES and (chosen >= 0).all()
        assert all(np.ptp(each.stirred, axis=0).max() <= each.span for each in patches)
