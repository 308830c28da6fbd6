"""Laws that hold for any input, on the numpy models alone."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from scipy.spatial import ConvexHull

from support.tank import Calm
from waterworks.physics.buoyancy import rotations
from waterworks.physics.buoyancy.dynamics import Bodies, advance
from waterworks.physics.buoyancy.hull import build_hull
from waterworks.physics.buoyancy.hull_batch import HullBatch, displace, immerse
from waterworks.physics.hashing import random_vector
from waterworks.physics.hits import SOLID, Hits
from waterworks.physics.jet import shape, tracing
from waterworks.physics.jet.arc import along_arc, fit_drag
from waterworks.physics.jet.emitter import JetSettings, Nozzle, emit
from waterworks.physics.jet.packets import Pool, empty_packets
from waterworks.physics.timeline import integral
from waterworks.physics.water.query import NO_WATER

GRAVITY = (0, 0, -9.81)
seeds = st.integers(0, 10_000)


def vectors(reach):
    return st.tuples(*[st.floats(-reach, reach, width=32)] * 3).map(np.array)


def convex(seed, size=1.0):
    """A random solid, with its faces wound at random, and its oracle."""
    chance = np.random.default_rng(seed)
    points = chance.normal(size=(40, 3)) * chance.uniform(0.4, 1, 3) * size / 4
    oracle = ConvexHull(points)
    return build_hull(points, oracle.simplices, 8), oracle


def displaced(batch, position, rotation):
    flow = batch.sample([Calm()], position, rotation)
    return displace(batch, immerse(batch, flow.height, position, rotation), flow.density)


@given(seeds, st.sampled_from([0.01, 1, 150]), vectors(3), st.floats(-0.1, 0.1))
def test_a_hull_displaces_its_true_volume_at_any_pose(seed, size, turn, level):
    hull, oracle = convex(seed, size)
    assert hull.volume == approx(oracle.volume, rel=0.01)
    position, rotation = np.array([[0, 0, level * size]]), rotations.exp(turn[None])
    points = oracle.points[oracle.vertices] @ rotation[0].T + position
    under, over = points[points[:, 2] < 0][:, None], points[points[:, 2] >= 0][None]
    cuts = under + (over - under) * (under[..., 2:] / (under - over)[..., 2:])
    wet = ConvexHull(np.vstack([under[:, 0], cuts.reshape(-1, 3)])).volume
    found = displaced(HullBatch([hull]), position, rotation).mass[0] / 1000
    assert found == approx(wet, abs=0.01 * oracle.volume)


@given(
    seeds, st.sampled_from([0.01, 1, 150]), st.sampled_from([1, 100, 600, 11_340]),
    st.sampled_from([12, 24, 120]), vectors(3),
)  # fmt: skip
def test_a_body_never_gains_energy_in_calm_water(seed, size, density, fps, turn):
    hull, _ = convex(seed, size)
    batch, mass = HullBatch([hull]), np.array([density * hull.volume])
    extent = np.ptp(hull.bounds, axis=0) ** 2
    inertia = mass[:, None] * (extent.sum() - extent) / 12
    dry = np.zeros((1, 4)), np.full(1, NO_WATER)
    bodies = Bodies(mass, inertia, np.zeros((1, 3)), np.array([GRAVITY]), np.ones(1), *dry)
    position, rotation = np.array([[0, 0, size]], float), rotations.exp(turn[None])
    velocity = none = np.zeros((1, 6))
    for frame in range(60):
        pose, first = (position, rotation), np.array([frame == 0])
        flow = batch.sample([Calm()], *pose)
        moved = advance(batch, bodies, flow, pose, velocity, none, none, first, 1 / fps)
        velocity, stride = moved.velocity, moved.mean_velocity / fps
        position, rotation = position + stride[:, :3], rotation @ rotations.exp(stride[:, 3:])
        kinetic = (bodies.masses * (stride * fps) ** 2).sum() / 2
        assert kinetic / 9.81 + mass[0] * position[0, 2] <= mass[0] * size
        if size < 1:  # a cork can fall its own height within a step, and be buried for that step
            continue
        water = displaced(batch, position, rotation)
        # Lifting the displaced water to the surface took this work.
        lifted = -(water.mass[0] * position[0, 2] + rotation[0, 2] @ water.moment[0])
        assert mass[0] * position[0, 2] + lifted <= mass[0] * size


@given(vectors(1.75))
def test_a_rotation_vector_survives_its_matrix(turn):
    assert rotations.log(rotations.exp(turn[None]))[0] == approx(turn, abs=1e-9)


def launched(velocity, drag=0.0):
    packets = empty_packets(1)
    packets["velocity"] = packets["velocity_end"] = velocity
    packets["gravity"] = GRAVITY
    rates = fit_drag(np.array([velocity], float), np.array(GRAVITY), np.array([drag]))
    packets["drag_launch"], packets["drag_fall"] = rates
    return packets


def test_the_range_of_a_drop_under_quadratic_drag():
    drop = launched((10 / 2**0.5, 0, 10 / 2**0.5), drag=9.81 / 10**2)
    lands = brentq(lambda age: along_arc(drop, np.array([age]))[0][0, 2], 0.5, 2)
    assert along_arc(drop, np.array([lands]))[0][0, 0] == approx(6.004, rel=0.03)


@given(st.floats(2, 25), st.floats(0.2, 1.3), st.floats(8, 30))
def test_the_range_follows_an_integration_of_quadratic_drag(speed, elevation, terminal):
    velocity, drag = speed * np.array([np.cos(elevation), 0, np.sin(elevation)]), 9.81 / terminal**2

    def slope(_, state):
        return [*state[3:], *(GRAVITY - drag * np.linalg.norm(state[3:]) * state[3:])]

    path = solve_ivp(slope, (0, 6), [0, 0, 0, *velocity], dense_output=True, rtol=1e-8).sol
    drop = launched(velocity, drag)
    lands = brentq(lambda age: along_arc(drop, np.array([age]))[0][0, 2], 0.01, 6)
    reach = path(brentq(lambda age: path(age)[2], 0.01, 6))[0]
    assert along_arc(drop, np.array([lands]))[0][0, 0] == approx(reach, rel=0.05)


@given(vectors(30), st.floats(0, 0.3), st.floats(0.01, 3))
def test_an_arcs_velocity_is_the_rate_of_its_position(velocity, drag, age):
    drop = launched(velocity, drag)
    (before, _), (_, found), (after, _) = (
        along_arc(drop, np.array([age + d])) for d in (-1e-4, 0, 1e-4)
    )
    assert found == approx((after - before) / 2e-4, abs=1e-3)


def fired(**settings):
    nozzle = Nozzle(JetSettings(**settings), (0, 0, 1), (0.6, 0, -0.8), (0, 1, 0))
    return emit(None, nozzle, nozzle, 0, 24, GRAVITY)


@given(st.floats(0.1, 200), st.floats(0.0005, 1), st.floats(0, 1.5), st.floats(0, 1))
def test_packets_carry_all_the_water_and_all_the_drops(speed, diameter, spread, air_drag):
    packets = fired(speed=speed, diameter=diameter, spread=spread, air_drag=air_drag)
    assert packets["mass"].sum() * 24 == approx(1000 * np.pi / 4 * diameter**2 * speed, rel=1e-4)
    assert packets["drops"].sum() == 500


def ground(paths, _):
    hits, height = Hits.none(len(paths)), paths[..., 2]
    row, segment = np.nonzero((height[:, :-1] > 0) & (height[:, 1:] <= 0))
    hits.along[row] = segment + height[row, segment] / -np.diff(height)[row, segment]
    hits.normal[:, 2], hits.kind[:] = 1, SOLID
    return hits


@given(st.floats(1, 60), st.floats(0, 0.5), st.floats(0, 1), st.floats(0.02, 0.15))
def test_no_drop_is_ever_under_the_ground(speed, spread, air_drag, after_hit):
    packets = fired(speed=speed, spread=spread, air_drag=air_drag, splash=1)
    tracing.plan(packets, ground, ground)
    now = packets["flight"].min() + after_hit
    drops = shape.drop_points(packets, now, shape.flat_curves())
    assert drops.is_splash.sum() > 10
    assert drops.position[:, 2].min() >= 0


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 9)), max_size=40))
def test_the_pool_never_loses_a_live_packet(batches):
    pool, ends = Pool(), []
    for now, (count, lasts) in enumerate(batches):
        packets = empty_packets(count)
        packets["end"] = now + lasts
        pool.add(packets, now)
        ends += [now + lasts] * count
        assert sorted(pool.slots["end"][pool.slots["end"] >= now]) == sorted(
            e for e in ends if e >= now
        )


@given(st.integers(-50, 50), st.floats(-10, 10))
def test_a_steady_wind_has_drifted_alike_whatever_frames_the_table_spans(first, wind):
    frames = np.arange(first, first + 20)
    assert integral(np.full(20, wind), frames, 24) == approx(wind * frames / 24, abs=1e-9)


@given(seeds)
def test_random_vectors_fill_the_cube_evenly(seed):
    counts = np.histogramdd(random_vector(np.arange(16_000), seed), 2, [(0, 1)] * 3)[0]
    assert abs(counts - 2000).max() < 200
