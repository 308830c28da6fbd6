"""Rows C1 to C6, and what must hold on any ground, on physics/ alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import beaches as b
from support import channels
from support import scenes as s
from waterworks.formula.numeric import run
from waterworks.physics.coast import charting, grids
from waterworks.physics.coast.beach import beach_at
from waterworks.physics.coast.breakers import breakers_at
from waterworks.physics.flow.sections import Triangles, combined


def height_at(on, x, y):
    return 4 * b.record(on, x, y).std()


def breakers(on, ys, seconds):
    places = np.column_stack([0 * ys, ys, 0 * ys])
    site, sea = on.sites(places.T), on.sea | {"seconds": seconds}
    return run(breakers_at, run(beach_at, places, site, sea), site, 0, sea)


@pytest.mark.parametrize(("depth", "length"), [(5, 53.1), (2, 34.7)])
def test_waves_shorten_as_the_bed_rises(depth, length):
    assert b.wavelength(depth) == pytest.approx(length, rel=0.05)


def test_waves_grow_as_their_group_slows():
    found = [height_at(b.plane(), 0, -20 * depth) / b.HEIGHT for depth in (8, 5, 3)]
    assert found == pytest.approx([b.shoaling(depth) for depth in (8, 5, 3)], rel=0.06)
    assert found == sorted(found)


@pytest.mark.parametrize("turn", [20, 45, -60])
def test_crests_turn_by_snells_law(turn):
    for depth in (5, 2):
        assert b.angle(turn, depth) == pytest.approx(b.snell(turn, depth), abs=4)


def test_waves_wrap_round_an_island_and_leave_its_lee_calmer():
    span = -300, 300
    island = b.coast(b.ground(lambda x, y: 6 - np.hypot(x, y) / 12, span, span), heading=0)
    assert height_at(island, 110, 0) < 0.6 * height_at(island, -110, 0)
    for side in (1, -1):  # on its flanks they have turned toward it
        way = b.wave_vector(lambda x, y: b.record(island, x, y), 0, side * 96)
        assert -side * way[1] > 0.5 * np.hypot(*way)


def test_a_headland_gathers_waves_and_a_bay_spreads_them():
    shore = b.coast(b.ground(lambda x, y: (y - 50 * np.cos(x / 70)) / 20, (-450, 450), (-300, 90)))
    assert height_at(shore, 220, -110) > 1.2 * height_at(shore, 0, -10)


def test_a_breakwater_thinner_than_a_cell_shelters():
    wall = channels.block((-60, -70, -5), (60, -69.7, 2), 2)
    harbour = b.coast(combined([b.ground(lambda _, y: y / 20, (-200, 200)), wall]))
    for y in (-45, -63):
        assert height_at(harbour, 0, y) < 0.45 * height_at(harbour, 150, y)


@pytest.mark.parametrize("front", [-20, -20.4, -20.8])
@pytest.mark.parametrize("thickness", [0.3, 2, 9])
def test_a_crest_strikes_a_wall_on_time_and_at_its_full_height(front, thickness):
    wall = channels.block((-25, front, -5), (25, front + thickness, 2), 2)
    walled = b.coast(combined([b.ground(lambda _, y: y / 20, (-200, 200)), wall]))
    sites = walled.sites(np.array([[0, 0], [front - 4, front]]))
    speed = np.sqrt(b.G * -(front - 2) / 20)
    assert np.diff(sites["delay"])[0] == pytest.approx(4 / speed, rel=0.3)
    assert sites["exposure"][1] > 0.7


def test_waves_break_on_a_reef_and_are_lower_behind_it():
    reef = b.coast(
        b.ground(lambda _, y: np.interp(y, [-240, -100, -80, -60, 40], [-12, -0.5, -0.5, -3, 1]))
    )
    assert b.record(reef, 0, -100, "foam").max() > 0.8
    assert b.record(reef, 0, -50, "foam").max() < 0.05
    assert height_at(reef, 0, -50) < 0.5 * b.HEIGHT


@pytest.mark.parametrize("slope", [20, 8])
def test_waves_break_where_the_depth_says(slope):
    assert b.breaking_ratio(b.plane(slope), slope) == pytest.approx(0.78, rel=0.25)


def test_bores_foam_and_shrink():
    records = [b.record(b.plane(), 0, y) for y in (-16, -10, -5)]
    heights = [b.significant(b.wave_heights(each)) for each in records]
    assert heights == sorted(heights, reverse=True)
    assert b.record(b.plane(), 0, -8, "foam").max() > 0.9
    assert b.record(b.plane(), 0, -60, "foam").max() == 0


def test_waves_come_in_sets():
    heights = b.wave_heights(b.record(b.plane(), 0, -100))
    assert heights.max() > 2 * heights.min()
    assert np.corrcoef(heights[1:], heights[:-1])[0, 1] > 0.15


@pytest.mark.parametrize("slope", [40, 20, 8])
def test_swash_runs_up_as_hunt_found(slope):
    hunt = np.sqrt(b.HEIGHT * b.G * b.PERIOD**2 / (2 * np.pi)) / slope
    assert b.run_up(b.plane(slope), slope) == pytest.approx(hunt, rel=0.35)


def test_swash_is_thin_with_a_white_front_and_slides_back():
    depth, foam, flow = (b.record(b.plane(), 0, 5, name) for name in ("surface", "foam", "flow"))
    is_wet = depth - 0.25 > 0
    assert 0.1 < is_wet.mean() < 0.7
    assert (depth - 0.25).max() < 0.08
    assert np.median(foam[1:][is_wet[1:] & ~is_wet[:-1]]) > 0.6 > np.median(foam[is_wet])
    assert flow[is_wet, 1].min() < -0.3 < 1 < flow[is_wet, 1].max()


def test_a_solitary_wave_runs_up_as_synolakis_found():
    assert b.solitary_run_up() == pytest.approx(0.089, rel=0.1)


def test_a_steep_beach_throws_a_lip_over_its_own_face_and_a_gentle_one_spills():
    def overhang(slope):
        ys = np.arange(-2.5, -0.2, 0.004) * slope
        thrown = (ys + breakers(b.plane(slope), ys, t)["lip"][:, 1] for t in np.arange(0, 16, 0.1))
        return max((np.maximum.accumulate(each) - each).max() for each in thrown)

    assert overhang(8) > 0.6 * b.HEIGHT
    assert overhang(20) == 0


def test_level_ground_behind_a_beach_is_not_flooded():
    flat = b.coast(b.ground(lambda _, y: np.minimum(y / 20, 0.15), y=(-240, 120), spacing=3))
    assert b.record(flat, 0, 4).max() > 0.15 > b.record(flat, 0, 40).max()


def test_a_chart_serves_each_level_of_its_tide():
    tidal = b.coast(b.ground(lambda _, y: y / 20), levels=(-1.0, 0.0, 1.0), level=0.6)
    way = b.wave_vector(lambda x, y: b.record(tidal, x, y), 0, -29.5)
    assert 2 * np.pi / np.hypot(*way) == pytest.approx(34.7, rel=0.05)
    assert b.record(tidal, 0, 17).max() > 17 / 20


def test_deep_or_high_ground_makes_no_coast():
    assert b.coast(b.ground(lambda _, y: 0 * y - 15)) is None
    assert b.coast(b.ground(lambda _, y: 0 * y + 5)) is None


def assert_sane(on, chance):
    assert np.isfinite(on.chart).all()
    places = chance.uniform(*on.box, (4000, 2)).T
    found, height = on.surf(places, later=chance.uniform(0, 1000, 4000)), on.sea["height"]
    assert all(np.isfinite(each).all() for each in found.values())
    assert abs(found["surface"][found["surface"] > on.sites(places)["bed"]]).max() <= on.reach
    assert abs(found["flow"]).max() < 6 * np.sqrt(b.G * height)
    assert 0 <= found["foam"].min() <= found["foam"].max() <= 1
    # At its edge it is the open sea.
    edge = np.array([np.linspace(*on.box[:, 0], 50), np.full(50, on.box[0, 1])])
    assert abs(on.surf(edge)["surface"]).max() < 1e-3
    assert on.open_shares(edge, np.array([500.0])) == pytest.approx(1)


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.sampled_from([(0.1, 2), (0.8, 8), (14, 15)]))
def test_cliffs_holes_and_abrupt_edges_give_no_nan_spike_or_flood(seed, waves):
    chance, (height, period) = np.random.default_rng(seed), waves
    xs = np.linspace(-3, 3, 41) * period**2
    heights = grids.blurred(chance.normal(size=(41, 41)), 2) * height * chance.choice([8, 80])
    heights += (heights > heights.std()) * 9 * height  # cliffs
    whole = channels.relief(xs, xs, heights)
    kept = chance.random(len(whole.corners)) > chance.choice([0, 0.3])  # holes
    ground = Triangles(whole.vertices, whole.corners[kept], whole.solid[kept])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(charting, "MOST_CELLS", 20_000)
        assert_sane(b.coast(ground, chance.uniform(0, 7), height, period), chance)


@pytest.mark.parametrize("size", [(60, 60, 40), (200, 0.2, 6), (60, 60, 0.01)])
def test_a_block_in_a_bottomless_sea_is_sane(size):
    block = channels.block(np.array(size) / -2, np.array(size) / 2, 1)
    assert_sane(b.coast(block), np.random.default_rng(0))


def test_real_ground_is_sane():
    heights = np.load(s.terrain_path("merewether.npz"))["ground"].astype(float)
    ground = channels.relief(*map(np.arange, heights.shape), heights - np.median(heights))
    assert_sane(b.coast(ground), np.random.default_rng(0))


@settings(max_examples=10)
@given(st.integers(0, 10_000))
def test_the_nearest_known_cell_is_found_within_half_a_cell(seed):
    is_known = np.random.default_rng(seed).random((23, 31)) < 0.02
    is_known[4, 5] = True
    gaps = np.linalg.norm(np.indices((23, 31)).T[:, :, None] - np.argwhere(is_known), axis=3)
    source, gap = grids.nearest(is_known)
    assert is_known[source].all()
    assert gap == pytest.approx(gaps.min(axis=2).T, abs=0.5)
