"""Known answers of floating bodies, on physics/ alone. One of each also goes through Blender."""

import numpy as np
import pytest
from pytest import approx

from support import experiments, tank


def test_sphere_drafts():
    ball, densities = tank.sphere(1), np.array([100, 250, 750])
    path, _ = tank.release([ball] * 3, densities * ball.volume, [0.2] * 3, seconds=20)
    assert 0.5 - path[-1] == approx([0.1958, 0.3264, 0.6736], rel=0.01)


def test_square_bar_angles():
    known = {100: 0, 240: 23.49, 260: 29.63, 275: 36.52, 350: 45, 500: 45, 760: 23.49, 900: 0}
    bars, densities = [tank.box((6, 1, 1))] * len(known), np.array(list(known))
    _, turned = tank.release(bars, 6 * densities, 0.5 - densities / 1000, seconds=60, roll=12)
    tilts = np.degrees(np.arccos(abs(turned[:, 2, 2]).clip(max=1)))
    assert dict(zip(known, np.minimum(tilts, 90 - tilts), strict=True)) == approx(known, abs=0.5)


def test_a_sphere_heaves_as_in_the_tank_at_every_frame_rate():
    ball, results = tank.sphere(0.3), []
    for fps in (12, 24, 60, 120):
        path, _ = tank.release([ball], [7.056], [0.03], seconds=4, fps=fps, water_density=998.2)
        results.append(experiments.period_and_decay(np.arange(4 * fps) / fps, path[:, 0]))
    periods, decays = np.transpose(results)
    assert periods == approx(0.756, rel=0.06) and decays == approx(0.7, rel=0.15)
    assert (np.ptp(results, axis=0) < 0.03 * np.mean(results, axis=0)).all()


@pytest.mark.parametrize("fps", [12, 24, 120])
def test_light_and_small_bodies_never_jump(fps):
    sizes, masses, drafts, within = map(np.array, zip(*experiments.LIGHT_BODIES, strict=True))
    hulls, tall = list(map(tank.box, sizes)), sizes[:, 2]
    path, turned = tank.release(hulls, masses, 0.55 * tall, seconds=13, fps=fps)
    assert (path <= path[0] + 1e-6).all()
    assert (abs((abs(turned[:, 2]) * sizes).sum(axis=1) / 2 - path[-1] - drafts) <= within).all()


@pytest.mark.parametrize("fps", [12, 120])
def test_lead_sinks_at_its_terminal_speed(fps):
    path, _ = tank.release([tank.box((0.1, 0.1, 0.1))], [11.34], [0.1], seconds=4, fps=fps)
    assert (path[-2, 0] - path[-1, 0]) * fps == approx(experiments.LEAD_SPEED, rel=0.1)
