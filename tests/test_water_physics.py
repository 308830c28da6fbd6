"""Properties of the field, of volume and level, and of the replay, with no Blender."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from waterworks.physics.replay import Replay, Visit
from waterworks.physics.water.field import MAX_TILES, Channel, Tile, pack, summed, tiles_in
from waterworks.physics.water.levels import Slabs

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(1, 6))
def test_the_level_of_a_volume_holds_that_volume(seed, count):
    chance = np.random.default_rng(seed)
    bottom, vessel = chance.uniform(-5, 5, 40), np.arange(40) % count
    slabs = Slabs(bottom, bottom + chance.uniform(0.01, 2, 40), chance.uniform(0, 3, 40), vessel)
    volume = slabs.under(np.full(count, 99.0))[0] * chance.choice([0, 0.01, 0.5, 1], count)
    assert slabs.under(slabs.level_of(volume))[0] == approx(volume, abs=1e-9)


def test_a_cone_fills_by_the_cube_of_its_level():
    edges = np.linspace(0, 1, 2001)
    rings = Slabs(edges[:-1], np.ones(2000), np.pi * np.diff(edges**2), np.zeros(2000, int))
    assert rings.level_of(np.array([np.pi / 3 / 8])) == approx(0.5, abs=1e-3)
    assert rings.level_of(np.array([9.0])) == 1


@given(seeds, st.integers(1, MAX_TILES))
def test_packed_tiles_add_up_to_the_planes_that_they_hold(seed, count):
    chance, tiles, total = np.random.default_rng(seed), [], np.zeros((2, 3))
    for _ in range(count):
        origin, cell = chance.uniform(-3, -2, 2), chance.uniform(0.5, 1)
        places = origin[:, None, None] + np.indices(chance.integers(11, 15, 2)) * cell
        total += (plane := chance.normal(size=(2, 3)))
        values = np.tensordot(plane[:, :2], places, 1) + plane[:, 2, None, None]
        tiles += [
            Tile(Channel.FLOW, origin, cell, values),
            Tile(Channel.FOAM, origin, cell, values[:1]),
        ]
    frame, places = pack(tiles, np.empty(0), [], 0, 0), chance.uniform(-2, 2, (2, 9))
    known = total[:, :2] @ places + total[:, 2:]
    assert summed(tiles_in(frame, Channel.FLOW), places) == approx(known, abs=1e-4)
    assert summed(tiles_in(frame, Channel.FOAM), places) == approx(known[:1], abs=1e-4)
    assert not summed(tiles_in(frame, Channel.RIPPLE), places).any()
    assert not summed(tiles_in(frame, Channel.FLOW), places + 100).any()


@given(seeds, st.booleans(), st.sampled_from([1, 4, 1000]))
def test_a_frame_that_a_replay_calls_exact_is_so_whatever_the_user_does(seed, is_trusted, max_skip):
    """The simulation is a running sum of inputs, all of which each edit changes."""
    chance, replay, frame = np.random.default_rng(seed), Replay(None, 1), 1
    inputs, exact = chance.integers(0, 1 << 20, 31), 0

    def go(frame):
        def advance(state, frames):
            state[0] += inputs[frame] * frames
            return np.array(state)

        replay.visit(Visit(frame, inputs[frame], lambda: [0], advance, max_skip), is_trusted)
        run = replay.run_at(frame)
        assert frame > run.exact_until or run.frames[frame] == inputs[2 : frame + 1].sum()
        return frame <= run.exact_until

    for action in chance.choice(["step", "jump", "rewind", "edit"], 200, p=[0.8, 0.08, 0.07, 0.05]):
        if action == "edit":
            inputs, replay.is_edited = chance.integers(0, 1 << 20, 31), True
        frame = {"step": frame % 30 + 1, "jump": chance.integers(1, 31), "rewind": 1}.get(
            action, frame
        )
        exact += go(frame)
    assert exact and all(map(go, range(1, 31)))
