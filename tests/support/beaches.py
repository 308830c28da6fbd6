"""The beaches of rows C1 to C8, and what is measured on them. The sea is toward −Y."""

import math
from functools import cache

import bpy
import numpy as np

from waterworks.physics.coast import charting
from waterworks.physics.coast.surface import Coastal
from waterworks.physics.coast.trains import Train
from waterworks.physics.flow.solver import Conditions

from . import channels, flows
from . import scenes as s

G, HEIGHT, PERIOD, ASHORE = 9.81, 0.8, 8.0, math.pi / 2
SWELL = {"swell_height": HEIGHT, "swell_period": PERIOD, "swell_direction": ASHORE, "wind_speed": 0}
# Sixty waves, at steps that do not divide their period.
TIMES = np.arange(0, 60 * PERIOD, 0.13)


def ground(height, x=(-100, 100), y=(-240, 40), spacing=10):
    xs, ys = (np.arange(low, high + spacing / 2, spacing, dtype=float) for low, high in (x, y))
    return channels.relief(xs, ys, height(*np.meshgrid(xs, ys, indexing="ij")))


def coast(triangles, heading=ASHORE, height=HEIGHT, period=PERIOD, levels=(0.0,), level=0.0):
    train = Train(height, period, heading, 0.25, G)
    charted = charting.chart_coast(triangles, train, charting.Tide(np.array(levels)))
    sea = {"level": level, "height": height, "period": period, "seconds": 0, "gravity": G}
    return charted and Coastal(charted.chart, 1, sea | {"foaming": 1})


@cache
def plane(slope=20, turn=0):
    """Of 1 in `slope`, under the swell that comes `turn` degrees from straight ashore."""
    return coast(ground(lambda _, y: y / slope), ASHORE - math.radians(turn))


def record(on, x, y, name="surface"):
    return on.surf(np.tile([[x], [y]], len(TIMES)), later=TIMES)[name]


def wave_vector(series, x, y, step=3.0):
    """rad/m along x and y, of the swell in what `series` gives at a place."""
    here, east, north = (
        np.exp(2j * np.pi * TIMES / PERIOD) @ (each - each.mean())
        for each in (series(x + a, y + b) for a, b in ((0, 0), (step, 0), (0, step)))
    )
    return np.angle(np.array([east, north]) / here) / step


def wavelength(depth):
    found = wave_vector(lambda x, y: record(plane(), x, y), 0, -20 * depth - 1.5)
    return math.tau / np.hypot(*found)


def angle(turn, depth):
    """Degrees from straight ashore."""
    along, onward = wave_vector(lambda x, y: record(plane(20, turn), x, y), 0, -20 * depth - 1.5)
    return math.degrees(math.atan2(along, onward))


def linear_wavenumber(depth):
    wavenumber = deep = (math.tau / PERIOD) ** 2 / G
    for _ in range(200):
        wavenumber = math.sqrt(wavenumber * deep / math.tanh(wavenumber * depth))
    return wavenumber


def snell(turn, depth):
    sine = math.sin(math.radians(turn)) * linear_wavenumber(1e3) / linear_wavenumber(depth)
    return math.degrees(math.asin(sine))


def shoaling(depth):
    """Linear theory's height over that in deep water."""
    twice = 2 * linear_wavenumber(depth) * depth
    return (math.tanh(twice / 2) * (1 + twice / math.sinh(twice))) ** -0.5


def wave_heights(series):
    """From each trough to its crest, a period at a time."""
    count = round(PERIOD / (TIMES[1] - TIMES[0]))
    return np.ptp(series[: len(series) // count * count].reshape(-1, count), axis=1)


def significant(values):
    return np.sort(values)[-len(values) // 3 :].mean()


def transect(on, ys, times):
    """The surf at x = 0, as (times, ys)."""
    places = np.array([np.zeros(len(ys) * len(times)), np.tile(ys, len(times))])
    found = on.surf(places, later=times.repeat(len(ys)))
    return {name: found[name].reshape(len(times), -1) for name in ("surface", "foam")}


def breaking_ratio(on, slope=20):
    """The median of each wave's height over the depth, where its crest first turns white."""
    ys, times = np.arange(-2.2, -0.3, 0.02) * slope, np.arange(0, 21 * PERIOD, 0.05)
    surface, foam = transect(on, ys, times).values()
    ratios, period = [], round(PERIOD / 0.05)
    for wave in range(1, 19):
        crest = wave * period + surface[wave * period :, 0][:period].argmax()
        for column, y in enumerate(ys):  # it is followed in
            crest += surface[crest - 4 : crest + 16, column].argmax() - 4
            if foam[crest, column] > 0.8:
                trough = surface[crest - period // 2 : crest, column].min()
                ratios.append((surface[crest, column] - trough) / (-y / slope))
                break
    return float(np.median(ratios))


def run_up(on, slope=20):
    """The mean of the highest third."""
    rises = np.arange(0, 2.2 * on.sea["height"], 0.01)
    surface = transect(on, rises * slope, np.arange(0, 45 * PERIOD, 0.25))["surface"]
    return significant(np.where(surface > rises + 1e-4, rises, 0).reshape(45, -1).max(axis=1))


def solitary_run_up():
    """In depths, of the flow's solver: a wave of 0.019 depths on 1:19.85 (Synolakis 1987)."""
    height, toe = 0.019, -19.85
    flow = channels.channel(-100, 4, lambda x: np.maximum(x / -toe, -1), is_shut=True)
    flow = channels.fill(flow, (-100, 0), (4, 0.8), 0)
    sharpness, x = math.sqrt(0.75 * height), (flow.lattice.cells[0] + 0.5) * flow.cell
    rise = height / np.cosh(np.clip(sharpness * (x - toe) + math.acosh(20**0.5), -40, 40)) ** 2
    rise *= flow.grids["depth"] > 0
    flow.grids["depth"], flow.grids["u"] = flow.grids["depth"] + rise, rise * math.sqrt(G)
    highest = 0.0
    for _ in range(200):
        flow.advance(0.1, Conditions(roughness=0))
        is_wet = flow.grids["depth"] > 1e-3
        highest = max(highest, (flow.bed.height + flow.grids["depth"])[is_wet].max())
    return float(highest)


def beach(slope=20, x=(-50, 50), **settings):
    """Through the operators. Gives the sand and the ocean."""
    sand = flows.terrain(lambda _, y: y / slope, x, (-10 * slope, 2 * slope), spacing=slope / 4)
    return sand, ocean(**settings)


def ocean(**settings):
    """With the shipped defaults, but for its swell."""
    s.ww.add_ocean()
    s.assign((obj := bpy.context.object).waterworks.water, **SWELL | settings)
    s.update()
    return obj
