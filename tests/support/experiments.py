"""Experiments with published answers. The tests check them, and the manual plots them."""

import math
from functools import cache

import numpy as np
from mathutils import Matrix, Vector
from scipy.optimize import curve_fit

from support import scenes as s
from support.ripples import crossings

# By Froude number, from a tank test of the 3.048 m model of the DTMB 5415 (second-hand).
RESIDUARY = {0.19: 0.54e-3, 0.24: 0.91e-3, 0.34: 1.68e-3, 0.41: 4.02e-3}
HEAVE = {0.5: 1.09, 1: 1.89, 1.5: 0.48}  # by ka, from Capytaine 3.0 with 288 panels
# A box's size and mass, its draft, and how near to that it must come.
LIGHT_BODIES = [
    ((2, 2, 2), 1, 0.00025, 0.005),
    ((0.04, 0.04, 0.01), 0.0032, 0.002, 0.001),
    ((0.01, 0.01, 0.01), 0.0001, 0.001, 0.001),
    ((1, 1, 0.5), 0.5, 0.0005, 0.005),
]
LEAD_SPEED = math.sqrt(2 * 9.81 * 0.1 * 10.34 / 1.05)  # of a sinking 10 cm cube, whose Cd is 1.05


def bar_angle(density):
    """Degrees from level at which a square bar comes to rest."""
    s.water()
    start = (0, 0, 0.5 - density / 1000)
    bar = s.box((6, 1, 1), start, rotation_euler=(math.radians(12), 0, 0))
    s.floating(bar, density=density)
    s.play_until_still(bar, seconds=60, within=5e-4, window=3)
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
    s.plain_water(density=1025, size=2000)
    ship, centre = s.model("dtmb5415.stl"), Vector((70.255, 0, 7.555))
    ship.data.transform(Matrix.Translation(-centre))
    s.assign(ship, location=(0, 0, 1.4), rotation_euler=(math.radians(3), 0, 0))
    s.floating(ship, mass=8_635_000, keep_origin=True)
    s.scene().frame_end = 200 * 24
    s.play_until_still(ship, seconds=200, within=1e-3, window=12)
    heel, trim, _ = np.degrees(ship.matrix_world.to_euler())
    return heel, trim, centre.z - s.position(ship)[2]


@cache
def ships_under_way():
    """By Froude number, the DTMB 5415's residuary coefficient near it, and its turning circle.

    The coefficient is what the thrust leaves over ITTC friction. The circle is in lengths, at 35°.
    All sail in one scene, as four take little longer than one.
    """
    length, wetted, ships, thrusts = 142, 2972.6, [], []  # m and m², as published
    s.assign(s.scene(), frame_end=4000).render.fps = 4
    s.plain_water(density=1025, size=40_000)

    def friction(speed):
        return 0.075 / (math.log10(speed * length / 1.19e-6) - 2) ** 2

    for lane, froude in enumerate(RESIDUARY):
        ships.append(ship := s.model("dtmb5415.stl"))
        ship.data.transform(Matrix.Translation((-70.255, 0, -7.555)))
        ship.location = 0, 1000 * (lane - 1.5), 1.387
        floater = s.floating(ship, mass=8_635_000, keep_origin=True).waterworks.floater
        speed = froude * math.sqrt(9.81 * length)
        thrusts.append(1025 / 2 * wetted * speed**2 * (friction(speed) + RESIDUARY[froude]))
        s.key(floater, "thrust", {1: 8_635_000 * speed / 20, 81: thrusts[-1]}, "CONSTANT")
        s.key(floater, "rudder", {1: 0, 1400: math.radians(35)}, "CONSTANT")
    paths, found = np.array(s.play(2600, each=lambda: [s.position(o)[:2] for o in ships])), {}
    for froude, thrust, path in zip(RESIDUARY, thrusts, paths.swapaxes(0, 1), strict=True):
        speed = np.hypot(*(path[1390] - path[1386]))
        residuary = thrust / (1025 / 2 * wetted * speed**2) - friction(speed)
        steps = np.diff(path[-200:], axis=0)
        turned = np.ptp(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])))
        found[froude] = residuary, 2 * np.hypot(*steps.T)[1:].sum() / turned / length
    return found


def hemisphere_heave(ka, water=s.water):
    """Over the wave's amplitude, for a sphere of radius 1 m that floats half under water."""
    wavelength = 2 * math.pi / ka
    water(wave_height=0.04, wavelength=wavelength, irregularity=0, choppiness=0)
    ball = s.floating(s.sphere(2), density=500)
    heights = np.array(s.play(24 * 24, each=lambda: s.position(ball)[2]))[14 * 24 :]
    return np.ptp(heights) / 0.04


def bar_added_inertia():
    """Of a square bar that swings under water, for each metre, over ρ times the half side⁴."""
    s.water()
    bar = s.floating(s.box((12, 1, 1), (0, 0, -30), rotation_euler=(0.05, 0, 0)), density=1000)
    s.assign(bar.waterworks.floater, ballast=(0, 0, -0.1), drag=0)
    roll = np.array(s.play(240, each=lambda: bar.matrix_world.to_euler().x))
    half_period = np.diff(crossings(np.arange(240) / 24, roll)).mean()
    return 16 * (9.81 * 0.1 * (half_period / np.pi) ** 2 - 1 / 6)
