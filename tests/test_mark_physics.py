"""Properties of tilings, spells and puddles."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from waterworks.formula.numeric import run
from waterworks.physics.meshes import surface
from waterworks.physics.meshes.tiling import Tiling
from waterworks.physics.wetness import puddles
from waterworks.physics.wetness.spells import Spells, wetness_from

seeds = st.integers(0, 10_000)


def grid(count):
    x, y = np.indices((count, count)).reshape(2, -1)
    first = np.flatnonzero((x < count - 1) & (y < count - 1))[:, None]
    triangles = (first + np.array([0, count, count + 1, 0, count + 1, 1])).reshape(-1, 3)
    return np.column_stack([x, y, 0 * x]) / (count - 1), triangles


def tiled(count):
    tiles, (points, triangles) = Tiling(50_000), grid(count)
    tiles.add(points, triangles, np.arange(len(triangles)))
    return tiles


@given(seeds)
def test_at_every_frame_a_tiling_covers_its_surface_once_with_no_crack(seed):
    chance, tiles = np.random.default_rng(seed), tiled(2)
    for frame in range(3):
        ball = np.array([[*chance.random(2), 0, 0.1]])
        tiles.refine_round(ball, np.array([0.03]), frame)
    for frame in range(-1, 3):
        alive = tiles.triangles[(tiles.lives[:, 0] <= frame) & (tiles.lives[:, 1] > frame)]
        assert surface.normals(tiles.points, alive)[:, 2].sum() == approx(2, abs=1e-4)
        edges, sides = surface.edges_of(alive, len(tiles.points))
        ends = tiles.points[edges]
        spans = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
        assert spans[np.bincount(sides.ravel()) == 1].sum() == approx(4, abs=1e-4)
    assert spans[np.linalg.norm(ends.mean(axis=1) - ball[:, :3], axis=1) < 0.1].max() <= 0.03
    assert tiles.spread(tiles.points[:4]) == approx(tiles.points, abs=1e-6)


@given(seeds)
def test_later_water_never_changes_a_frame_that_has_been_shown(seed):
    chance, spells = np.random.default_rng(seed), Spells(3)
    spells.follow(tiled(3))

    def at(now):
        each = [run(wetness_from, page, now, 3.0) for page in spells.ledger.pages]
        return np.max([np.zeros(9), *each], axis=0)

    shown = []
    for now in (np.arange(100) / 24).tolist():
        points = np.flatnonzero(chance.random(9) < 0.04)
        spells.soak(points, chance.random(len(points)), now + chance.random(len(points)), now)
        spells.end_stale(now + 1 / 24)
        shown.append(at(now))
    assert np.max(shown) > 0
    assert np.array([at(frame / 24) for frame in range(100)]) == approx(np.array(shown), abs=1e-6)


@given(seeds)
def test_puddles_only_rise_hold_no_more_than_has_fallen_and_stay_below_the_border(seed):
    points, triangles = grid(24)
    waves = np.random.default_rng(seed).normal(size=(3, 5))
    points[:, 2] = 0.02 * np.sin(8 * points[:, :2] @ waves[:2] + 3 * waves[2]).sum(axis=1)
    area = np.bincount(triangles.ravel()) / 6 / 23**2
    depths = np.maximum(puddles.depths(points, triangles, area), 0)
    assert (np.diff(depths, axis=1) >= -1e-6).all()
    assert (area @ depths <= puddles.STAGES * 1.001).all()
    assert not depths[(points[:, :2] % 1 == 0).any(axis=1)].any()


def test_a_bowl_holds_all_the_rain_that_it_catches():
    points, triangles = grid(61)
    points[:, 2] = ((points[:, :2] - 0.5) ** 2).sum(axis=1)
    area = np.bincount(triangles.ravel()) / 6 / 60**2
    # A paraboloid z = r² holds π·h²/2.
    assert puddles.depths(points, triangles, area)[:, 4].max() == approx(
        (0.02 / np.pi) ** 0.5, rel=0.01
    )
