"""Flows with known answers, on the solver alone."""

import numpy as np

from waterworks.physics.flow.ground import Ground
from waterworks.physics.flow.sections import Triangles, combined
from waterworks.physics.flow.solver import Conditions, Flow, Inflow

G = 9.81


def relief(x, y, heights, solid=1):
    """A sheet through heights[i, j] at (x[i], y[j])."""
    vertices = np.stack(np.broadcast_arrays(x[:, None], y[None], heights), axis=-1).reshape(-1, 3)
    first = (np.arange(len(x) - 1)[:, None] * len(y) + np.arange(len(y) - 1)).reshape(-1, 1, 1)
    corners = (first + np.array([[0, len(y), len(y) + 1], [0, len(y) + 1, 1]])).reshape(-1, 3)
    return Triangles(vertices.astype(float), corners, np.full(len(corners), solid))


def block(low, high, solid):
    vertices = np.array([low, high], float)[np.indices((2, 2, 2)).reshape(3, -1).T, [0, 1, 2]]
    quads = np.array(
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    )
    return Triangles(vertices, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), np.full(12, solid))


def over(cell, *meshes, **options):
    mesh = combined(list(meshes))
    plan = mesh.vertices[mesh.corners][:, :, :2]
    low, high = plan.min(axis=1), plan.max(axis=1)

    def within(box):
        rows = ((low <= box[1]) & (high >= box[0])).all(axis=1)
        return Triangles(mesh.vertices, mesh.corners[rows], mesh.solid[rows])

    return Flow(Ground(cell, within), **options)


def channel(start, end, bed=np.zeros_like, width=0.8, cell=0.1, is_shut=False, more=(), **options):
    """Along x, between smooth walls. It is open at its end, unless it `is_shut`."""
    x = np.linspace(start, end, round((end - start) / cell) * 2 + 1)
    floor = relief(x, np.array([0, width]), bed(x)[:, None])
    low, high = bed(x).min() - 1, bed(x).max() + 5
    sides = [((start - 1, -1), (end + 1, 0)), ((start - 1, width), (end + 1, width + 1))]
    sides += [((start - 1, 0), (start, width))] + [((end, 0), (end + 1, width))] * is_shut
    walls = [block((*a, low), (*b, high), 2 + number) for number, (a, b) in enumerate(sides)]
    return over(cell, floor, *walls, *more, **options)


def cells_in(flow, low, high):
    first, end = (np.round(np.array(each) / flow.cell).astype(int) for each in (low, high))
    return np.indices(end - first).reshape(2, -1) + first[:, None]


def fill(flow, low, high, level):
    cells = cells_in(flow, low, high)
    index = flow.cover(cells, np.full(cells.shape[1], float(level)))
    depth = flow.grids["depth"].copy()
    depth[index] = np.maximum(level - flow.bed.height[index], 0) * ~flow.bed.is_void[index]
    flow.grids["depth"] = depth
    return flow


def fed(flow, low, high, discharge, level=100.0):
    cells = cells_in(flow, low, high)
    count = cells.shape[1]
    return Inflow(cells, np.full(count, discharge / count), np.full(count, level))


def play(flow, seconds, now, fps=24):
    for _ in range(round(seconds * fps)):
        flow.advance(1 / fps, now)
    return flow


def along(flow, x, name="depth", y=0.45):
    """A grid's values at those x, linear between its cells."""
    columns = np.arange(flow.lattice.cells[0].min(), flow.lattice.cells[0].max() + 1)
    index = flow.lattice.index_of(np.array([columns, columns * 0 + int(y / flow.cell)]))
    return np.interp(x, (columns + 0.5) * flow.cell, flow.grids[name][index])


def ritter(x, seconds, depth=1.0):
    speed = np.sqrt(G * depth)
    return np.clip(2 * speed - x / seconds, 0, 3 * speed) ** 2 / (9 * G)


def dam_break(tail=0.0, seconds=2.5, fps=24, **options):
    flow = fill(channel(-20, 25, is_shut=True, **options), (0, 0), (25, 0.8), tail)
    return play(fill(flow, (-20, 0), (0, 0.8), 1), seconds, Conditions(roughness=0), fps)


def bore(flow, seconds=2.5):
    """Its depth and its speed."""
    x = np.arange(0, 15, 0.01)
    depth = float(along(flow, 4))
    return depth, x[along(flow, x) > (depth + 0.2) / 2][-1] / seconds


def uniform(discharge, slope, roughness):
    """The depths along the middle of a long slope."""
    flow = channel(0, 50, lambda x: -slope * x, cell=0.2)
    inflow = fed(flow, (0, 0), (1, 0.8), 0.8 * discharge)
    flow.advance(70, Conditions(roughness=roughness, inflow=inflow), 10**6)
    return along(flow, np.arange(25, 35, 0.2))


def weir_head():
    flow = channel(0, 12, lambda x: np.interp(x, [5, 7, 10, 10.1], [0, 0.6, 0.6, 0]))
    flow.advance(60, Conditions(roughness=0, inflow=fed(flow, (0, 0), (1, 0.8), 0.24)), 10**6)
    depth = float(along(flow, 3))
    return depth + (0.3 / depth) ** 2 / (2 * G) - 0.6


def jump():
    """Where it stands, and the most foam near there."""
    flow = channel(0, 25, lambda x: np.maximum(0.2 - 0.05 * (x - 10) ** 2, 0), is_shut=True)
    inflow = fed(fill(flow, (0, 0), (25, 0.8), 0.33), (0, 0), (1, 0.8), 0.144)
    flow.advance(150, Conditions(roughness=0, inflow=inflow, outlets=((25, 0.4, 1, 0.33),)), 10**6)
    x = np.arange(10.5, 14, 0.01)
    return x[np.gradient(along(flow, x)).argmax()], along(flow, x, "foam").max()


def rough(seed, height=0.3, base=0.0, cliffs=0.0):
    """8 m square, with a wall round it."""
    chance, x = np.random.default_rng(seed), np.linspace(0, 8, 17)
    heights = base + height * chance.random((17, 17))
    heights += cliffs * chance.integers(-1, 2, (5, 5)).repeat(4, 0).repeat(4, 1)[:17, :17]
    sides = [((-1, -1), (9, 0)), ((-1, 8), (9, 9)), ((-1, 0), (0, 8)), ((8, 0), (9, 8))]
    low, high = base - 1000, base + 1e4
    walls = (block((*a, low), (*b, high), 2 + n) for n, (a, b) in enumerate(sides))
    return relief(x, x, heights), *walls


def at_rest(seed, base=0, level=0.2):
    """The most that a lake's surface is off its level, after 5 s."""
    flow = fill(over(0.25, *rough(seed, base=base)), (0, 0), (8, 8), base + level)
    wet = flow.lattice.cells[:, flow.grids["depth"] > 0]
    flow.advance(5, Conditions(roughness=0), 10**6)
    return abs(
        (flow.bed.height + flow.grids["depth"])[flow.lattice.index_of(wet)] - base - level
    ).max()


def volume_lost(seed, roughness=0.03):
    """As a share, in a minute."""
    flow = fill(over(0.25, *rough(seed)), (0, 0), (3, 3), 1.2)
    before = flow.volume
    flow.advance(60, Conditions(roughness=roughness), 10**6)
    return 1 - flow.volume / before


def flood_marks(path, cell=2.0):
    """By how much the Merewether flood is over each of its marks."""
    town = np.load(path)
    heights = town["ground"] + 3.0 * town["houses"]
    x, y = (np.arange(count) + 0.5 for count in heights.shape)
    flow = over(cell, relief(x, y, heights))
    flow.ground.stand_on(np.array([15, 15, 30]), 0)
    flow.ground.let_in_at(np.array([15, 15]), 50)
    cells = cells_in(flow, (4, 4), (26, 26))
    cells = cells[:, np.hypot(*((cells + 0.5) * cell - 15)) < 10]
    count = cells.shape[1]
    inflow = Inflow(cells, np.full(count, 19.7 / count), np.full(count, 1e3))
    flow.advance(600, Conditions(inflow=inflow), 10**6)
    places, levels = (flow.lattice.cells + 0.5) * cell, flow.bed.height + flow.grids["depth"]
    wet = np.flatnonzero(flow.own_depth > 0.01)
    nearest = [wet[np.hypot(*(places[:, wet].T - m[:2]).T).argmin()] for m in town["marks"]]
    return levels[nearest] - town["marks"][:, 2]
