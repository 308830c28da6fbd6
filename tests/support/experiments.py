"""Experiments with published answers. The tests check them, and the manual plots them."""

import math

import numpy as np
from mathutils import Matrix, Vector
from scipy.optimize import curve_fit

from support import scenes as s


def bar_angle(density):
    """Degrees from level at which a square bar comes to rest."""
    s.water()
    start = (0, 0, 0.5 - density / 1000)
    bar = s.box((6, 1, 1), start, rotation_euler=(math.radians(12), 0, 0))
    s.floating(bar, density=density)
    s.play(60 * 24)
    return min(s.tilt(bar), 90 - s.tilt(bar))


def sphere_heave(fps):
    """Times and heights in the tank test of Kramer et al. 2021, doi:10.3390/en14020269."""
    s.scene().render.fps = fps
    s.water(density=998.2)
    ball = s.floating(s.sphere(0.3, (0, 0, 0.03)), mass=7.056)
    heights = np.array(s.play(4 * fps, each=lambda: s.position(ball)[2]))
    return np.arange(len(heights)) / fps, heights


def period_and_decay(times, heights):
    def swing(time, period, decay, size, phase, rest):
        return rest + size * np.exp(-decay * time) * np.cos(2 * np.pi * time / period + phase)

    return curve_fit(swing, times, heights, (0.76, 0.7, 0.03, 0, 0))[0][:2]


def ship_at_rest():
    """Heel and trim in degrees, and the waterline in the mesh's z, of the DTMB 5415 hull."""
    s.water(density=1025, size=2000)
    ship, centre = s.model("dtmb5415.stl"), Vector((70.255, 0, 7.555))
    ship.data.transform(Matrix.Translation(-centre))
    s.assign(ship, location=(0, 0, 1.4), rotation_euler=(math.radians(3), 0, 0))
    s.floating(ship, mass=8_635_000, keep_origin=True)
    s.scene().frame_end = 200 * 24
    s.play(s.scene().frame_end)
    heel, trim, _ = np.degrees(ship.matrix_world.to_euler())
    return heel, trim, centre.z - s.position(ship)[2]
