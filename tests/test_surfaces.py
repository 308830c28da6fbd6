"""Laws that hold for any mesh as it is downloaded, on the numpy models alone."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from support.scenes import BOX_CORNERS, BOX_FACES
from waterworks.physics.buoyancy import convex
from waterworks.physics.buoyancy.hull import build_hull
from waterworks.physics.meshes import surface

seeds = st.integers(0, 10_000)
BOX_TRIANGLES = np.array(BOX_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
UP = np.array([0, 0, 1])


def solid(seed):
    chance = np.random.default_rng(seed)
    oracle = ConvexHull(chance.normal(size=(40, 3)) * chance.uniform(0.4, 1, 3))
    outward = np.sum(surface.normals(oracle.points, oracle.simplices) * oracle.equations[:, :3], 1)
    triangles = np.where(outward[:, None] > 0, oracle.simplices, oracle.simplices[:, ::-1])
    return oracle.points, triangles, oracle


def boxes(*sizes_and_places):
    meshes = [(BOX_CORNERS * size + place, BOX_TRIANGLES) for size, place in sizes_and_places]
    return surface.combine(meshes)


@given(seeds, st.booleans())
def test_twins_split_vertices_and_strays_change_neither_volume_nor_bounds(seed, is_split):
    vertices, triangles, oracle = solid(seed)
    doubled = np.vstack([triangles, triangles[:, ::-1]])
    vertices = np.vstack([vertices, [(90, 0, 0)]])
    if is_split:
        vertices, doubled = vertices[doubled.ravel()], np.arange(doubled.size).reshape(-1, 3)
    single = doubled[~surface.are_twins(vertices, doubled, np.arange(len(doubled)))]
    vertices, kept, _ = surface.compact(vertices, single)
    assert len(kept) == len(triangles)
    assert surface.enclosed_volume(vertices, kept) == approx(oracle.volume)
    assert np.ptp(vertices, axis=0) == approx(oracle.max_bound - oracle.min_bound)
    assert len(surface.weld(vertices, kept)[0]) == len(oracle.vertices)


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=40))
def test_components_are_those_of_the_graph(pairs):
    pairs = np.array(pairs, int).reshape(-1, 2)
    known = connected_components(coo_matrix((np.ones(len(pairs)), pairs.T), (30, 30)), False)[1]
    found = surface.components(30, pairs)
    assert ((found[:, None] == found) == (known[:, None] == known)).all()


@settings(max_examples=8)
@given(seeds)
def test_a_convex_solid_is_convex_and_one_with_a_mast_is_not(seed):
    vertices, triangles, _ = solid(seed)
    assert convex.is_convex(vertices, triangles, build_hull(vertices, triangles, 6))
    masted = surface.combine([(vertices, triangles), boxes(((0.2, 0.2, 6), (0, 0, 3)))])
    assert not convex.is_convex(*masted, build_hull(*masted, 6))


@settings(max_examples=10)
@given(st.floats(5, 12), st.floats(3, 15), st.floats(-0.3, 0.3), st.sampled_from([0.02, 1, 20]))
def test_pieces_fill_a_ship_and_leave_its_deck_clear(length, mast, cabin, scale):
    hull, house = ((length, 3, 1.5), (0, 0, -0.75)), ((1.5, 2, 1.6), (cabin * length, 0, 0.7))
    vertices, triangles = boxes(hull, house, ((0.15, 0.15, mast), (0.4 * length, 0, mast / 2 - 1)))
    vertices = vertices * scale
    pieces = convex.find_pieces(vertices, triangles, build_hull(vertices, triangles, 8), UP)
    planes = [ConvexHull(piece / scale, qhull_options="QJ").equations for piece in pieces]

    def depth(points):
        return np.max([-(points @ p[:, :3].T + p[:, 3]).max(axis=1) for p in planes], axis=0)

    x, y = np.random.default_rng(1).uniform(-0.5, 0.5, (2, 400)) * [[length], [3]]
    is_open = (abs(x - cabin * length) > 1.2) & (abs(x - 0.4 * length) > 0.6)
    assert depth(np.column_stack([x, y, 0 * x + 0.02])[is_open]).max() < 0
    assert depth(np.column_stack([x, y, 0 * x - 1.5])).mean() > -0.01 * length
