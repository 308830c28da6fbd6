"""Rows G1 to G6, and what must hold on any ground, on the solver alone."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import channels as c
from support import scenes as s
from waterworks.formula import numeric, stencil
from waterworks.gpu_shaders.stencil import GpuGrids
from waterworks.physics.flow import churning, falls, frames, step
from waterworks.physics.flow.bed import Mover
from waterworks.physics.flow.lattice import Lattice, keys_of
from waterworks.physics.flow.solver import Conditions
from waterworks.physics.flow.surface import FlowSurface
from waterworks.scene.flow import backends

SEEDS = st.integers(0, 10_000)


def shown(flow):
    return FlowSurface(frames.frame_of(flow, falls.find(flow, c.G), c.G, frames.Looks()), 1000)


@pytest.mark.parametrize("fps", [12, 24, 120])
def test_a_dam_breaks_on_a_dry_bed_as_ritter_found(fps):
    at_the_dam, further = c.along(c.dam_break(fps=fps), [0, 5])
    assert at_the_dam == pytest.approx(0.444, rel=0.03)
    assert further == pytest.approx(0.206, rel=0.1)


def test_a_dam_breaks_into_water_as_stoker_found():
    assert c.bore(c.dam_break(tail=0.2)) == pytest.approx((0.508, 2.97), rel=0.03)


@pytest.mark.parametrize(
    ("discharge", "slope", "roughness", "depth"),
    [(0.5, 0.01, 0.03, 0.320), (0.1, 0.2, 0.05, 0.067)],
)
def test_a_long_slope_runs_as_deep_as_manning_says(discharge, slope, roughness, depth):
    assert c.uniform(discharge, slope, roughness) == pytest.approx(depth, rel=0.03)


def test_a_broad_weir_holds_back_its_critical_head():
    assert c.weir_head() == pytest.approx(0.314, rel=0.05)


@pytest.mark.long
def test_a_jump_stands_behind_a_bump_and_foams():
    place, foam = c.jump()
    assert place == pytest.approx(11.67, abs=0.3)
    assert foam > 0.2


def test_the_merewether_flood_reaches_its_marks():
    assert abs(c.flood_marks(s.terrain_path("merewether.npz"))).max() < 0.3


@settings(max_examples=8)
@given(SEEDS, st.sampled_from([0, 3000]), st.floats(0.05, 0.5))
def test_a_lake_stays_at_rest_on_any_bed_at_any_altitude(seed, base, level):
    assert c.at_rest(seed, base, level) < 1e-4


@settings(max_examples=3)
@given(SEEDS, st.sampled_from([0, 0.03]))
def test_a_closed_scene_keeps_its_volume_for_a_minute(seed, roughness):
    assert abs(c.volume_lost(seed, roughness)) < 1e-3


@settings(max_examples=10)
@given(SEEDS, st.sampled_from([2, 50]), st.sampled_from([0.01, 5, 10_000]), st.floats(0, 0.1))
def test_cliffs_pits_and_any_flow_give_no_nan_and_no_spike(seed, cliffs, discharge, roughness):
    flow, seconds = c.over(0.25, *c.rough(seed, cliffs=cliffs)), min(2, 300 / discharge)
    inflow = c.fed(flow, (1, 1), (7, 7), discharge, level=200)
    flow.advance(seconds, Conditions(roughness=roughness, inflow=inflow), 10**6)
    depth = flow.grids["depth"]
    assert all(np.isfinite(flow.grids[name]).all() for name in ("u", "v", "foam", "phase"))
    assert flow.volume == pytest.approx(discharge * seconds, rel=2e-3)
    assert depth.min() > -0.02 * depth.max()
    # No water stands much over all the wet cells and the ground beside it.
    level = flow.bed.height + depth
    ways = (1, 0), (-1, 0), (0, 1), (0, -1)
    beside = np.max([flow.lattice.beside(level, *way) for way in ways], axis=0)
    is_level = beside > flow.bed.height
    assert ((level - beside)[is_level] < 0.05 + 0.3 * depth[is_level]).all()


def test_a_round_dam_break_keeps_the_symmetries_of_its_lattice():
    flat = c.relief(np.array([-9, 9]), np.array([-9, 9]), np.zeros((2, 2)))
    flow = c.play(c.fill(c.over(0.2, flat), (-1, -1), (1, 1), 1), 1, Conditions())
    depth = flow.grids["depth"][flow.lattice.index_of(c.cells_in(flow, (-8, -8), (8, 8)))]
    depth = depth.reshape(80, 80)
    assert depth.max() < 0.2
    for other in (depth.T, depth[::-1], depth[:, ::-1]):
        assert abs(depth - other).max() < 1e-4


def test_it_takes_only_the_tiles_that_it_wets():
    x = np.array([-5000.0, 5000])
    flow = c.fill(c.over(0.1, c.relief(x, x, np.zeros((2, 2)))), (-1, -1), (1, 1), 0.3)
    c.play(flow, 1, Conditions()).trim(Conditions())
    assert flow.lattice.size < 2 * (flow.own_depth > 1e-4).sum() < 20_000


def test_water_leaves_at_the_grounds_edge():
    x = np.array([-2.0, 2])
    flow = c.fill(c.over(0.2, c.relief(x, x, np.zeros((2, 2)))), (-2, -2), (2, 2), 0.5)
    assert c.play(flow, 10, Conditions()).volume < 0.03 * 8


@pytest.mark.parametrize("thickness", [0.001, 0.03, 0.5])
def test_a_wall_of_any_thickness_holds_water_to_its_top(thickness):
    flow = c.channel(0, 6, is_shut=True, more=[c.block((3, -1, -1), (3 + thickness, 2, 0.4), 9)])
    c.play(c.fill(flow, (0, 0), (3, 0.8), 0.39), 2, Conditions())
    assert c.along(flow, 5) == 0
    c.play(c.fill(flow, (0, 0), (3, 0.8), 0.6), 20, Conditions())
    assert c.along(flow, 1) == pytest.approx(0.4, abs=0.015)


def test_a_sluice_gate_passes_what_its_opening_allows():
    passed = []
    for opening in (0.1, 0.2):
        gate = c.block((5, -1, opening), (5.05, 2, 3), 9)
        flow = c.fill(c.channel(-30, 9, more=[gate]), (-30, 0), (5, 0.8), 1)
        c.play(flow, 4, Conditions(roughness=0))
        head = float(c.along(flow, 4))
        passed.append(c.along(flow, 7, "qx") / (opening * np.sqrt(2 * c.G * head)))
    # Henry (1950) measured 0.55 to 0.6, as the jet contracts.
    assert passed == pytest.approx([0.58, 0.58], rel=0.3)


def test_a_moving_solid_pushes_a_bore_ahead_and_loses_nothing():
    flow = c.fill(c.channel(0, 20, is_shut=True), (0, 0), (20, 0.8), 0.5)
    for frame in range(48):
        x = 8 + 0.5 * frame / 24
        piston = Mover(c.block((x, -1, -1), (x + 1, 2, 2), 9), np.tile([0.5, 0], (12, 1)))
        flow.advance(1 / 24, Conditions(roughness=0, movers=[piston]))
    # The jump conditions give 0.618 m ahead, and a simple wave 0.394 m behind.
    assert c.along(flow, [12, 7.5]) == pytest.approx([0.618, 0.394], rel=0.04)
    assert flow.volume == pytest.approx(8, rel=1e-4)


def test_a_cliff_has_a_lip_that_carries_all_the_flow_and_whitens_the_pool():
    flow = c.channel(0, 12, lambda x: np.interp(x, [5, 5.05, 10, 10.5], [3, 0, 0, 0.5]))
    now = Conditions(inflow=c.fed(flow, (0, 0), (1, 0.8), 0.2))
    flow.advance(35, now, 10**6)
    lips = falls.find(flow, c.G)
    (x, _, z), discharge = falls.landings(lips, c.G)
    assert discharge.sum() == pytest.approx(0.2, rel=0.03)
    assert c.along(flow, 11, "qx") * 0.8 == pytest.approx(0.2, rel=0.03)
    assert lips[:, falls.Fall.WIDTH].sum() == pytest.approx(0.8, rel=0.01)
    assert (x > 5.7).all()
    assert z == pytest.approx(c.along(flow, 7), abs=0.1)
    flow.grids["plunge"] = falls.plunge(flow, lips, c.G)
    flow.advance(2, now, 10**6)
    assert c.along(flow, x.mean(), "foam") > 0.7 > 0.05 > c.along(flow, 3, "foam")


@settings(max_examples=5)
@given(SEEDS)
def test_a_frame_gives_back_the_state(seed):
    flow = c.play(c.fill(c.over(0.25, *c.rough(seed, 0.1)), (0, 0), (8, 4), 0.8), 1, Conditions())
    wet = np.flatnonzero(flow.own_depth > 0.01)
    found = shown(flow).columns((flow.lattice.cells[:, wet] + 0.5001) * 0.25)
    assert found.level - found.bed == pytest.approx(flow.grids["depth"][wet], abs=1e-3)
    assert found.velocity == pytest.approx(np.array(falls.velocity_of(flow))[:, wet], abs=0.01)
    assert found.foam == pytest.approx(flow.grids["foam"][wet], abs=0.005)


@pytest.mark.parametrize("cell", [0.1, 0.5, 1])
def test_the_waterline_on_a_slanting_bank_is_straight_at_any_cell(cell):
    x = np.array([-12.0, 12])
    flow = c.over(cell, c.relief(x, x, 0.1 * x[:, None] + 0.037 * x))
    surface = shown(c.fill(flow, (-12, -12), (12, 12), 0))
    y = np.linspace(-8, 8, 200)
    for offset, is_wet in ((-0.01, True), (0.01, False)):
        assert ((surface.columns(np.array([-0.37 * y + offset, y])).level > -1) == is_wet).all()


@pytest.mark.parametrize("function", [step.moved_faces_under_solids, churning.churned])
def test_a_stencil_gives_what_its_formula_does_cell_by_cell(function, monkeypatch):
    monkeypatch.setattr(stencil, "_BATCH", 20)
    for name in ("_scratch", "_Program"):  # which would keep that size for later tests
        monkeypatch.setattr(stencil, name, cache(getattr(stencil, name).__wrapped__))
    lattice = Lattice(np.sort(keys_of(np.indices((3, 3)).reshape(2, -1))))
    grids, chance = stencil.Grids(lattice.sides[1], lattice.sides[-1]), np.random.default_rng(1)
    uniforms = {"step": 0.02, "seconds": 0.05, "cell": 0.2, "gravity": 9.81}
    cells, values = np.indices((22, 22)).reshape(2, -1) + 1, []
    for each in function.parameters:
        grids[each.name] = grid = chance.random(lattice.size).astype(np.float32)
        ways = stencil.OFFSETS.items()
        around = {name: grid[lattice.index_of(cells + np.array(w)[:, None])] for name, w in ways}
        own = around if each.kind is stencil.Around else around["here"]
        values.append(uniforms[each.name] if each.is_uniform else own)
    grids.run(function, **{name: uniforms[name] for name in stencil.stencil_of(function).uniforms})
    for name, expected in numeric.run(function, *values).items():
        assert grids[name][lattice.index_of(cells)] == pytest.approx(expected, rel=1e-4, abs=1e-6)


@pytest.mark.every_version
def test_the_compute_shader_agrees_with_numpy(gpu_context):
    assert backends.trial_error() < 1e-5
    bridge = [c.block((2, -1, 0.2), (3, 2, 2), 9)]
    own, on_gpu = (
        c.dam_break(seconds=1, more=bridge, backend=b) for b in (stencil.Grids, GpuGrids)
    )
    assert own.steps == on_gpu.steps > 50
    for name in ("depth", "u", "foam"):
        assert abs(own.grids[name] - on_gpu.grids[name]).max() < 1e-4 < own.grids[name].max()
