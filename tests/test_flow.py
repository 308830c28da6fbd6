"""Springs, rivers and released water, through the operators."""

import bpy
import numpy as np
import pytest

from support import boats, offscreen, renders
from support import flows as f
from support import scenes as s
from support.scenes import ww
from waterworks.physics.flow.running import Running
from waterworks.scene.cache import runs
from waterworks.scene.flow import settling


def texts(obj):
    return " ".join(note.text for note in s.notes(obj))


def tank(length, width=2):
    """Level, with thin walls round it."""
    return s.box((length, width, 3), (0, 0, 1.5), name="Tank", lid=False)


def short_river(**settings):
    ground = f.slope(x=(-10, 10), y=(-5, 5), spacing=5)
    return ground, *f.river(ground, (-11, 0), (11, 0), **{"flow_cell": 0.4, **settings})


def log(location):
    obj = s.box((1, 0.3, 0.3), location, name="Log")
    s.floating(obj, density=500)
    return obj


def test_released_water_is_at_rest_and_then_breaks_as_ritter_found():
    tank(40)
    water, block = f.release((20, 2, 1), (-10, 0, 0.5), roughness=0, flow_cell=0.1)
    assert block.hide_render
    assert bpy.context.object == water
    first = f.at((-5, 0), (5, 0))
    assert (first.height[0], first.depth[1], abs(first.velocity).max()) == (1, 0, 0)
    s.play(61)
    at_the_dam, further = f.at((0, 0), (5, 0)).depth
    assert at_the_dam == pytest.approx(0.444, rel=0.03)
    assert further == pytest.approx(0.206, rel=0.1)


def test_a_spring_pours_its_flow_and_a_drain_takes_it_back():
    tank(6, 6)
    water, spring = f.spring((-1, 0, 1), flow=0.5)
    assert bpy.context.object == spring
    s.play(49)
    assert f.volume() == pytest.approx(1, rel=0.02)
    assert f.spring((1, 0, 0.5), flow=-0.1)[0] == water
    water.waterworks.water.preroll = 20
    volumes = s.play(25, each=f.volume)
    assert volumes[-1] - volumes[0] == pytest.approx(0.4, rel=0.02)


@pytest.mark.parametrize("grade", [0, 0.01, -0.08])
def test_a_river_runs_downhill_as_wide_and_deep_as_asked_on_the_first_frame(grade):
    ground = f.slope(grade, spacing=20)
    water, _ = f.river(ground, (-19, 0), (0, 2), (19, 0))
    assert bpy.context.object == water
    found = f.at(*((-9.5, y) for y in np.arange(-4, 6, 0.1)))
    assert found.depth.max() == pytest.approx(0.6, rel=0.25)
    assert (found.depth > 0).sum() * 0.1 == pytest.approx(4, rel=0.2)
    flows = np.array([f.discharge(x) for x in (-10, 0, 10)])
    assert flows == pytest.approx(flows[0], rel=0.05)
    assert flows[0] * np.sign(grade or 1) > 1
    assert not s.notes(water)


def test_a_bed_is_cut_all_along_in_one_large_face():
    ground = s.sheet(300, rotation_euler=(0, 0.01, 0.3))
    f.river(ground, (-30, 1), (0, 5), (30, -2), flow_cell=0.5)
    x = np.arange(-27, 28)
    found = f.at(*zip(x, np.interp(x, (-30, 0, 30), (1, 5, -2)), strict=True))
    assert found.depth == pytest.approx(0.6, rel=0.35)
    assert len(f.surface().wet) * 0.5**2 == pytest.approx(4 * 61, rel=0.25)


def test_a_narrow_stream_through_a_hill_refines_little_but_its_bed():
    def faces(hill):
        s.reset()
        ground = f.terrain(lambda x, y: hill * (5 - abs(x)) - 0.01 * x, (-5, 5), (-5, 5), 1)
        f.river(ground, (-5, 0), (5, 0), width=0.3, depth=0.005, flow_cell=0.1)
        return len(ground.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons)

    assert faces(hill=1) < 4 * faces(hill=0)


@pytest.mark.parametrize("mirror", [1, -1])
def test_the_cut_spares_a_bridge_and_a_rock_that_are_joined_to_the_ground(mirror):
    ground = f.slope(spacing=2)
    deck, rock = s.box((2, 8, 0.2), (-5, 0, 0.4)), s.box((1, 1, 1), (5, 1, 0.2))
    s.joined(ground, deck, rock).scale.y = mirror
    f.river(ground, flow_cell=0.4)
    graph = bpy.context.evaluated_depsgraph_get()
    tops = [
        ground.evaluated_get(graph).ray_cast((*place, 9), (0, 0, -1))[1].z
        for place in ((-5, 0), (5, 1), (0, 0))
    ]
    assert tops[:2] == pytest.approx([0.5, 0.7], abs=1e-4)
    assert tops[2] < -0.5
    assert f.at((-5, 0)).depth == pytest.approx(0.6, rel=0.35)


@pytest.mark.parametrize("end", [9, 14])
def test_a_river_runs_over_a_terrain_on_a_backdrop_as_over_the_terrain_alone(end):
    ground = f.slope(x=(-10, 10), y=(-5, 5), spacing=5)
    backdrop, bridge = s.sheet(200, (0, 0, -3)), s.box((2, 30, 0.2), (0, 0, 1))
    curve = f.path((-end, 0), (end, 0))
    s.select(curve)
    ww.add_river(path=curve.name)
    bpy.context.object.waterworks.water.flow_cell = 0.4
    assert [len(obj.modifiers) for obj in (ground, backdrop, bridge)] == [1, 0, 0]
    volume = f.volume()
    assert f.at((5, 0)).depth == pytest.approx(curve.waterworks.river.depth, rel=0.35)
    bpy.data.objects.remove(backdrop)
    assert volume == pytest.approx(f.volume(), rel=0.01)


def test_a_river_is_cut_in_the_terrain_and_not_in_a_long_roof_over_it():
    ground, roof = f.slope(x=(-10, 10), y=(-5, 5), spacing=5), s.box((16, 8, 0.2), (0, 0, 4))
    s.select(curve := f.path((-9, 0), (9, 0)))
    ww.add_river(path=curve.name)
    assert [len(obj.modifiers) for obj in (ground, roof)] == [1, 0]


def test_a_river_runs_off_a_block_that_stands_on_a_floor():
    s.box((20, 10, 2), (0, 0, -1)), s.sheet(200, (0, 0, -2))
    ww.add_river(path=f.path((-14, 0), (14, 0)).name, width=4, depth=0.6)
    bpy.context.object.waterworks.water.flow_cell = 0.4
    assert f.at((0, 0), (-12, 0), (12, 0)).depth == pytest.approx([0.6, 0, 0], rel=0.35)


@pytest.mark.parametrize("ridge", [0, 2])
def test_a_river_is_cut_in_each_tile_of_a_terrain_and_says_if_a_seam_dams_it(ridge):
    def height(x, y):
        return -0.01 * x + ridge * np.exp(-((x / 4) ** 2))

    tiles = [f.terrain(height, x=x, y=(-5, 5), spacing=1) for x in ((-10, 0), (0, 10))]
    ww.add_river(path=(curve := f.path((-11, 0), (11, 0))).name, width=4, depth=0.6)
    bpy.context.object.waterworks.water.flow_cell = 0.4
    if ridge:
        f.surface()
        assert '"Course" is dammed where its grounds meet' in texts(curve)
        s.joined(*tiles)
    assert f.at((-5, 0), (5, 0)).depth == pytest.approx(0.6, rel=0.35)
    assert not texts(curve)


def test_a_river_with_no_outlet_falls_off_its_terrain_onto_the_floor():
    _, water, curve = short_river(flow_cell=0.5)
    s.sheet(32, (0, 0, -3), name="Floor")
    curve.waterworks.river.has_outlet = False
    assert f.at((14, 0)).depth > 0.05
    assert f.at((-11, 0)).depth == 0
    assert not s.notes(water)


def test_editing_the_curve_moves_the_river_and_its_bed():
    ground, _, curve = short_river()
    curve.location.y = 2.5
    curve.waterworks.river.width = 3
    s.update()
    assert list(f.at((0, -0.5), (0, 2.5)).depth > 0.3) == [False, True]
    vertices = s.world_vertices(ground)
    assert vertices[vertices[:, 2] + 0.01 * vertices[:, 0] < -0.5][:, 1].mean() == pytest.approx(
        2.5, abs=0.3
    )
    s.select(curve)
    bpy.ops.object.duplicate()
    bpy.context.object.location.y = -2.5
    assert (f.at((0, -2.5), (0, 2.5)).depth > 0.3).all()
    bpy.data.objects.remove(curve)
    assert list(f.at((0, -2.5), (0, 2.5)).depth > 0.3) == [True, False]
    assert len(ground.modifiers) == 1


def test_an_edit_far_from_the_water_does_not_settle_it_again_and_a_rock_in_it_does():
    _, water, _ = short_river()
    level = f.at((-1.2, 0)).height[0]
    rock = s.box((1.2, 1.2, 3), (0, 40, 0), name="Rock")
    s.update()
    assert not settling.is_unfinished(water)
    rock.location.y = 0
    before, behind, beside = zip(*f.at((-1.2, 0), (1, 0), (0, 1.1))[:2], strict=True)
    assert before[0] > level + 0.08
    assert behind[1][0] < 0.3 * beside[1][0]


@pytest.mark.parametrize("source", ["spring", "river", "release"])
@pytest.mark.parametrize("removed", ["water", "source"])
def test_remove_leaves_the_scene_as_it_was(source, removed):
    ground, curve = f.slope(x=(-5, 5), y=(-5, 5), spacing=5), f.path((-4, 0), (4, 0))
    block = s.box((2, 2, 1), (0, 0, 0.5))
    before = s.inventory()
    s.select(ground, curve if source == "river" else block)
    s.scene().cursor.location = (3, 3, 0)
    {"spring": ww.add_spring, "river": ww.add_river, "release": ww.release_water}[source]()
    own = {"spring": bpy.context.object, "river": curve, "release": block}[source]
    s.play(3)
    s.select(getattr(own.waterworks, source).water if removed == "water" else own)
    ww.remove()
    assert s.inventory() == before
    assert not (ground.modifiers or block.hide_render or block.display_type == "WIRE")
    assert not any(obj.keys() for obj in (ground, curve, block))


@pytest.mark.long
def test_a_log_goes_at_the_waters_speed_and_grounds_where_it_is_shallow():
    ground = f.terrain(lambda x, y: -0.01 * x + 0.3 * np.minimum(y * y, 4) * (x < 4))
    f.spring((-16, 0, 0.5), flow=0.5, preroll=60, flow_cell=0.25)
    body = log((-2, 0, 0.35))
    s.play(24)
    start = s.position(body)
    s.play(36, first=25)
    middle = (start + s.position(body)) / 2
    speed = (s.position(body) - start)[0] * 2
    assert speed == pytest.approx(f.at(middle).velocity[0, 0], rel=0.15)
    s.play(450, first=37)
    aground = s.position(body)
    s.play(474, first=451)
    assert np.linalg.norm(s.position(body) - aground) < 0.02
    assert 4 < aground[0] < 19
    assert aground[2] == pytest.approx(0.15 - 0.01 * aground[0], abs=0.04)
    assert f.at(aground).velocity[0, 0] > 0.2
    s.select(body)
    ww.remove()
    assert ground.rigid_body is None


def test_a_moored_body_holds_against_the_stream_and_makes_ripples():
    short_river(flow_cell=0.2)
    body = log((0, 0, -0.3))
    s.constraint(
        "POINT", s.rigid(s.box((0.05,) * 3, (-1.5, 0, 1)), type="PASSIVE"), body, (-1.5, 0, -0.3)
    )
    s.play(48)
    assert s.position(body)[0] == pytest.approx(0, abs=0.3)
    with_ripples = f.at(*((x, 0.6) for x in np.arange(-1, 3, 0.1))).height
    assert (
        abs(
            with_ripples - f.surface().columns(np.array([np.arange(-1, 3, 0.1), [0.6] * 40])).level
        ).max()
        > 0.005
    )


@pytest.mark.long
def test_a_boat_makes_way_against_the_stream_and_leaves_a_wake():
    ground = f.slope(0.003, x=(-20, 30), y=(-15, 15), spacing=10)
    f.river(ground, (-21, 0), (31, 0), width=14, depth=1.6)
    boat = boats.afloat(location=(20, 0, f.at((20, 0)).height[0] + 0.1))
    path = boats.line((20, 0), (-15, 0))
    s.select(boat)
    ww.follow_path(path=path.name, speed=2)
    s.play(73)
    assert s.position(boat)[:2] == pytest.approx((14, 0), abs=0.3)
    across = np.arange(-3, 3, 0.2)
    ahead, astern = (f.at(*((x, y) for y in across)) for x in (6, 18))
    assert ahead.velocity[:, 0].min() > 1.5
    assert np.ptp(astern.height) > 0.05 + np.ptp(ahead.height)
    assert astern.foam.max() > 0.1 + ahead.foam.max()


def test_a_fall_has_a_sheet_and_drops_and_carries_a_log_over():
    ground = f.terrain(lambda x, y: -0.02 * x - 3.0 * (x > 0), x=(-12, 12), y=(-5, 5), spacing=0.25)
    water, _ = f.river(ground, (-13, 0), (13, 0), width=3, depth=0.5)
    assert f.discharge(7) == pytest.approx(f.discharge(-5), rel=0.06)
    body = log((-3, 0, -0.2))
    s.play(72)
    assert s.position(body)[0] > 1
    assert s.position(body)[2] < -2.5
    assert f.at((1.6, 0)).foam[0] > 0.5
    seen = renders.probe()[water.name]
    sheet = seen.instanced["position"]
    assert np.ptp(sheet[:, 2]) > 2.3
    assert 2 < np.ptp(sheet[sheet[:, 2] > -0.8, 1]) < 4
    assert len(seen.dots["position"]) > 5000


@pytest.mark.parametrize("is_joined", [False, True])
def test_bridges_roofs_and_trees_are_no_ground_but_a_trunk_holds_it_back(is_joined):
    ground = f.trough(x=(-10, 10), y=(-3, 3))
    over = [s.box((2, 6, 0.2), (-2, 0, 1)), s.sheet(3, (2, 0, 3)), s.box((3, 3, 2), (6, 0, 4))]
    over.append(s.box((0.5, 0.5, 5), (6, 0, 1), name="Trunk"))
    if is_joined:
        s.joined(*over, ground)
    s.sheet(100, (0, 0, -0.5), name="Backdrop")
    s.box((0.2, 6, 2), (-9, 0, 0.5), name="Head Wall")
    f.spring((-7, 0, 0.5), flow=0.4, preroll=35, flow_cell=0.2)
    found = f.at((-2, 0), (2, 0), (5.5, 0), (6, 0), (6.5, 0))
    assert (found.height[:2] < 0.5).all()
    assert (found.velocity[:2, 0] > 0.8).all()
    assert found.depth[3] == 0
    assert found.depth[2] > 1.5 * found.depth[4]
    assert f.discharge(4, (-3, 3)) == pytest.approx(0.4, rel=0.05)


def test_water_stays_in_a_gutter_over_a_yard_and_falls_from_its_end():
    s.sheet(4)
    gutter = f.terrain(lambda x, y: 1 - 0.02 * x + 12 * y * y, (-1, 1), (-0.08, 0.08), 0.02)
    f.spring((-0.7, 0, gutter.dimensions.z + 1.1), flow=0.0005, preroll=7)
    along, beside, below = f.at((0.3, 0), (0, 0.5), (1.15, 0)).height
    assert 0.99 < along < 1.05
    assert np.isnan(beside)
    assert 0 < below < 0.02


def test_instanced_rocks_and_a_displaced_terrain_are_its_bed():
    ground = s.sheet(12)
    ground.modifiers.new("Fine", "SUBSURF").subdivision_type = "SIMPLE"
    s.assign(ground.modifiers.new("Raised", "DISPLACE"), mid_level=0, strength=0.5)
    rocks = s.collection(s.box((1, 1, 2), name="Rock"))
    s.scene().collection.children.unlink(rocks)
    s.assign(s.empty((2, 0, 0.5)), instance_type="COLLECTION", instance_collection=rocks)
    f.spring((0, 0, 1), preroll=4)
    found = f.at((2, 0), (-2, 0))
    assert found.depth[0] == 0
    assert found.height[1] - found.depth[1] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("kind", ["collection", "scatter"])
def test_a_log_is_held_by_instanced_posts_that_the_water_runs_between(kind):
    short_river()
    post, places = (
        s.box((0.2, 0.2, 3), name="Post"),
        [(3, y, -0.5) for y in np.arange(-2, 2.1, 0.5)],
    )
    if kind == "scatter":
        post.parent = s.assign(s.mesh("Posts", places, []), instance_type="VERTS")
    else:
        posts = s.collection(post)
        s.scene().collection.children.unlink(posts)
        for place in places:
            s.assign(s.empty(place), instance_type="COLLECTION", instance_collection=posts)
    body = s.box((0.3, 1.6, 0.3), (1, 0, f.at((1, 0)).height[0]), name="Log")
    s.floating(body, density=500)
    xs = s.play(96, each=lambda: s.position(body)[0])
    assert f.discharge(6, (-5, 5)) > 0.5
    assert max(xs) < 2.8  # it touches them at 2.75
    assert xs[-24:] == pytest.approx([2.75] * 24, abs=0.08)


def test_a_body_that_falls_on_an_instanced_rock_comes_to_rest_there():
    short_river()
    s.box((2, 2, 1), name="Rock").parent = s.assign(
        s.mesh("Rocks", [(0, 3, 0.5)], []), instance_type="VERTS"
    )
    body = log((0, 3, 1.8))
    body.scale.x *= -1
    places = s.play(48, each=lambda: s.position(body))
    assert np.array(places[-12:]) == pytest.approx(np.tile([0, 3, 1.15], (12, 1)), abs=0.02)


def test_a_block_floods_the_closed_room_that_it_is_in():
    s.box((12, 2, 2.5), (0, 0, 1.25), name="Room")
    f.release((3, 2, 1.5), (-4.5, 0, 0.75))
    s.play(60)
    assert f.volume() == pytest.approx(9, rel=0.01)
    assert 0.1 < f.at((4, 0), z=1).height[0] < 0.6


def test_a_keyed_gate_holds_the_water_until_it_lifts():
    tank(10)
    gate = s.box((0.1, 3, 2), (0.1, 0, 0.9), name="Gate")
    s.key(gate, "location", {24: (0.1, 0, 0.9), 30: (0.1, 0, 3)})
    f.release((5, 2, 0.8), (-2.5, 0, 0.4), flow_cell=0.2)
    s.play(24)
    assert f.at((1, 0)).depth[0] == 0
    s.play(60, first=25)
    assert f.at((2, 0)).depth[0] > 0.2
    assert f.volume() == pytest.approx(8, rel=0.01)


def test_a_car_pushes_still_water_aside():
    tank(16, 8)
    car = s.box((3, 1.6, 1.5), (-4, 0, 0.75), name="Car")
    s.key(car, "location", {1: (-4, 0, 0.75), 49: (0, 0, 0.75)})
    f.release((16, 8, 0.4), (0, 0, 0.2), flow_cell=0.25, ripples=0)
    s.play(48)
    ahead, behind = f.at((1.9, 0), (-2.1, 0)).depth
    assert ahead > 0.55 > 0.33 > behind


def test_a_hose_feeds_it_and_the_ground_is_left_wet():
    ground = f.terrain(lambda x, y: 0.05 * abs(y) + 0.01 * x * x, (-3, 3), (-3, 3))
    f.spring((0, 0, 1), flow=0, flow_cell=0.1)
    jet = s.jet((0, 1.5, 1), elevation=-90, speed=4, diameter=0.08, preroll=0)
    s.select(ground)
    ww.add_wetness()
    film = bpy.context.object
    s.play(144)
    own = jet.waterworks.jet
    assert f.volume() == pytest.approx(np.pi / 4 * own.diameter**2 * own.speed * 5.7, rel=0.1)
    assert f.at((0, 0)).depth[0] > 0.02
    wet = renders.probe()[film.name].mesh
    assert wet["ww_wet"][np.hypot(*(wet["position"][:, :2] - (1, 0)).T) < 0.3].max() > 0.8


def test_heavy_rain_gathers_in_the_gutter():
    f.terrain(lambda x, y: 0.05 * abs(y) + 0.02 * x * x, (-3, 3), (-3, 3))
    s.camera((0, -8, 2))
    ww.add_rain()
    s.assign(bpy.context.object.waterworks.snow, rainfall=120, count=100)
    water, _ = f.spring((0, 0, 1), flow=0, flow_cell=0.2, preroll=200)
    f.at((0, 0))
    fallen = 120 / 3.6e6 * 200 * 36
    assert f.running(water).flow.volume == pytest.approx(fallen, rel=0.12)
    assert f.at((0, 0)).depth[0] > 0.04


@pytest.mark.parametrize("other", ["lake", "sea"])
def test_it_meets_another_water_at_that_ones_level(other):
    f.trough(0.05, x=(-20, 50), y=(-3, 3))
    lake = s.water((30, 0, 0), size=50, wave_height=0) if other == "lake" else s.sea(wind_speed=0)
    lake.location.z = -0.3
    water, _ = f.spring((-15, 0, 1), flow=0.3, preroll=60, flow_cell=0.2)
    x = np.arange(0, 15, 0.05)
    heights = f.at(*((each, 0) for each in x), z=-0.25).height
    assert heights[-1] == pytest.approx(-0.3, abs=0.01)
    assert abs(np.diff(heights)).max() < 0.03
    assert f.running(water).is_settled
    assert f.surface().bounds[1, 0] < 25  # it takes no tiles far out in that one


def test_a_river_that_starts_settled_fades_out_over_a_lake():
    s.water((25, 0, -0.85), size=60, wave_height=0)
    ground = f.slope(0.04, x=(-10, 20), y=(-5, 5), spacing=5)
    water, _ = f.river(ground, (-11, 0), (21, 0), flow_cell=0.25, detail=8)
    assert f.at((-8, 0)).depth[0] > 0.3
    assert f.running(water).is_settled
    seen = renders.probe()[water.name]
    (x, y, z), clear = seen.mesh["position"].T, seen.mesh["ww_merged"]
    is_edge = (np.bincount(seen.edges.ravel()) < 4) & (x > 0) & (abs(y) < 1)
    assert is_edge.any() and clear[is_edge].min() == 1
    assert clear[x < -5].max() == 0
    is_fading = (clear > 0.1) & (clear < 0.7) & (abs(y) < 1)
    assert np.ptp(x[is_fading]) > 0.7
    assert np.median(z[is_fading]) == pytest.approx(-0.85, abs=0.05)


def test_a_fall_into_a_filled_basin_foams_there():
    f.terrain(lambda x, y: 2 - 0.03 * x + y * y, (-5, 0), (-1, 1), 0.25)
    s.select(s.box((4, 4, 1), (1.5, 0, 0), name="Basin", lid=False))
    ww.fill(level=0.8)
    s.assign(bpy.context.object.waterworks.water, wave_height=0, ripples=1)
    basin = bpy.context.object.waterworks.water
    f.spring((-3.5, 0, 2.3), flow=0.1, preroll=10)
    volumes = s.play(24, each=lambda: basin.volume)
    # Some of the spring runs off the ground's upper edge, so the channel's own flow is measured.
    across = f.at(*((-1, y) for y in np.arange(-1, 1, 0.005)), z=2.2)
    arriving = 0.005 * across.depth @ across.velocity[:, 0]
    assert arriving > 0.05
    assert volumes[-1] - volumes[0] == pytest.approx(arriving * 23 / 24, rel=0.06)
    found = f.at(*((x, 0) for x in np.arange(0.3, 2, 0.1)), z=0.25)
    assert found.foam.max() > 0.1
    assert found.height == pytest.approx(0.3, abs=0.15)


def test_it_scrubs_bakes_and_renders_the_same_without_the_add_on(tmp_path):
    s.scene().frame_end = 20
    f.trough(x=(-8, 8), y=(-3, 3))
    water, spring = f.spring((-5, 0, 1), flow_cell=0.25, detail=32)
    s.key(spring.waterworks.spring, "flow", {1: 1, 20: 0.2})
    played = s.play(20, each=lambda: f.surface() and f.surface().digest)
    s.scene().frame_set(12)
    assert f.surface().digest == played[11]
    live = renders.probe()[water.name].mesh
    ww.bake()
    assert (s.status(), f.surface().digest) == ("BAKED", played[11])
    spring.location.y += 0.5
    assert s.status() == "STALE"
    spring.location.y -= 0.5
    name = water.name
    with f.on_a_farm(tmp_path):
        baked = renders.probe()[name].mesh
    for attribute in ("position", "ww_foam", "ww_flow"):
        assert baked[attribute] == pytest.approx(live[attribute], abs=1e-5)
    assert np.ptp(live["position"][:, 0]) > 2


def test_the_mesh_that_renders_is_the_water_that_is_sampled():
    _, water, _ = short_river(detail=32)
    mesh = renders.probe()[water.name].mesh
    is_deep = (mesh["ww_depth"] > 0.3) & (abs(mesh["position"][:, 0]) < 9.9)
    found = f.at(*mesh["position"][is_deep])
    assert is_deep.sum() > 1000
    assert abs(found.height - mesh["position"][is_deep, 2]).mean() < 0.03
    assert abs(found.velocity[:, :2] - mesh["ww_flow"][is_deep, :2]).mean() < 0.03


def test_the_edge_of_a_floods_mesh_stays_under_the_ground_among_ripples():
    f.slope(0.05, x=(-6, 14), y=(-10, 10), spacing=2)
    water, _ = f.release((2, 2, 0.8), (0, 0, 0.4), flow_cell=0.2, detail=64)
    log((1.6, 0, 0.1))
    s.play(24)
    seen = renders.probe()[water.name]
    places = seen.mesh["position"]
    is_edge = (np.bincount(seen.edges.ravel()) < 4) & (seen.mesh["ww_depth"] < 1e-3)
    assert is_edge.sum() > 100
    assert (places[is_edge, 2] < -0.05 * places[is_edge, 0]).all()


def test_a_settled_river_is_stored_once_and_moves_at_any_frame(tmp_path):
    _, water, _ = short_river(detail=16)
    s.scene().frame_set(1500)
    assert not s.notes(water)
    sizes = []
    for frames in (10, 100):
        s.scene().frame_end = frames
        ww.bake()
        sizes.append(max(image.size[1] for image in bpy.data.images if "Field" in image.name))
    assert sizes[0] == sizes[1]
    heights = [
        s.play(frame, first=frame) and renders.probe()[water.name].mesh["position"][:, 2]
        for frame in (90, 93)
    ]
    assert 0.001 < abs(heights[0] - heights[1]).mean() < 0.05
    s.reopen(tmp_path)
    assert s.status() == "BAKED"


def test_scrubbing_a_keyed_river_does_not_settle_it_again(monkeypatch):
    _, water, curve = short_river()
    s.key(curve.waterworks.river, "flow", {1: 2, 50: 5})
    s.play(3)
    monkeypatch.delattr(Running, "start")
    s.play(40, first=40)
    assert "needs every frame" in texts(water)
    s.play(1)
    assert f.discharge(0) == pytest.approx(2, rel=0.05)


def test_foam_and_splash_can_be_edited_and_keyed_and_a_settled_river_stays_so(monkeypatch):
    ground = f.terrain(lambda x, y: -0.01 * x - 2.0 * (x > 0), (-8, 8), (-4, 4), 0.25)
    water, _ = f.river(ground, (-9, 0), (9, 0), width=2, depth=0.3, flow_cell=0.25, detail=8)
    foam, drops = f.at((0.9, 0)).foam[0], len(renders.probe()[water.name].dots["position"])
    steps = f.running(water).flow.steps
    monkeypatch.delattr(Running, "start")
    water.waterworks.water.foam = 0.5
    s.key(water.waterworks.water, "splash", {1: 1, 3: 0.25})
    s.play(3)
    assert f.at((0.9, 0)).foam[0] == pytest.approx(foam / 2, abs=0.01)
    assert len(renders.probe()[water.name].dots["position"]) == pytest.approx(drops / 4, rel=0.1)
    assert f.running(water).flow.steps == steps


def test_a_spring_in_too_fine_a_cell_is_refused_before_it_runs():
    s.sheet(50)
    water, _ = f.spring((0, 0, 1), flow_cell=0.004)
    s.play(3)
    assert "cells, and the limit is 3,000,000" in texts(water)
    assert f.surface() is None


@pytest.mark.parametrize("source", ["river", "flow", "drain"])
def test_a_source_far_larger_than_its_ground_is_refused_before_it_runs(source):
    _, water, course = short_river()
    if source == "river":
        course.waterworks.river.width = 2000
    elif source == "flow":
        s.key(course.waterworks.river, "flow", {1: 1, 40: 1e6})
        water.waterworks.water.flow_cell = 0.1
    else:
        f.spring((0, 0, 1), flow=-1)[1].waterworks.spring.radius = 1000
    s.play(2)
    assert "cells, and the limit is" in texts(water)
    s.press(*s.notes(water))
    s.play(2)
    assert "limit" not in texts(water)


def test_in_slow_motion_it_moves_between_whole_frames():
    s.scene().frame_end = 12
    tank(10)
    water, _ = f.release((5, 2, 1), (-2.5, 0, 0.5), flow_cell=0.25, detail=1, ripples=0)
    ww.bake()
    s.scene().render.frame_map_new = 400
    levels = []
    for frame in range(16, 21):
        s.scene().frame_set(frame)
        points = renders.probe()[water.name].mesh["position"]
        levels.append(points[np.hypot(points[:, 0] + 0.375, points[:, 1] - 0.125).argmin(), 2])
    assert (np.diff(levels) < -0.003).all()


def test_it_exports(tmp_path):
    s.scene().frame_end = 3
    short_river(detail=8)
    ww.export(filepath=str(path := tmp_path / "river.abc"))
    s.read_back(path)
    meshes = (obj for obj in s.scene().objects if "Flowing" in obj.name and obj.type == "MESH")
    surface = max(map(s.world_vertices, meshes), key=len)
    assert np.ptp(surface, axis=0)[:2] == pytest.approx((20, 6), abs=1.5)


@pytest.mark.parametrize(
    ("place", "cause"), [((30, 0, 1), "is over no ground"), ((0, 0, -2), "is under the ground")]
)
def test_a_misplaced_spring_is_named(place, cause):
    s.sheet(10)
    water, spring = f.spring(place)
    assert f'"Spring" {cause}' in texts(spring) in texts(water)
    spring.location = (0, 0, 1)
    s.play(5)
    assert not s.notes(spring)
    assert f.volume() > 0.1


@pytest.mark.parametrize(("cell", "limit"), [(0.002, "cells"), (0.012, "MB")])
def test_a_cell_past_a_limit_is_refused_at_once_with_one_that_fits(cell, limit):
    s.scene().frame_end = 250
    s.sheet(10)
    water, block = f.release((8, 8, 0.2), (0, 0, 0.1), flow_cell=cell)
    with pytest.raises(
        RuntimeError, match=rf'"Flowing Water" would take [\d,]+ {limit}.* would fit'
    ):
        ww.bake()
    assert runs.held_bytes(s.scene()) == 0
    fitting = float(texts(water).split("Flow Cell of ")[1].split()[0])
    s.select(block)
    s.press(*s.notes(block))
    assert (water.waterworks.water.flow_cell, s.notes(water)) == (0, [])
    water.waterworks.water.flow_cell = fitting
    s.update()
    assert not s.notes(water)


def test_a_flood_of_ten_thousand_cubic_metres_a_second_runs_with_the_defaults():
    f.terrain(
        lambda x, y: 30 * np.sin(x / 90) * np.cos(y / 70) - 40 * (x > 30),
        (-300, 300),
        (-300, 300),
        10,
    )
    water, _ = f.spring((0, 0, 50), flow=10_000)
    s.play(72)
    assert f.volume() == pytest.approx(10_000 * 71 / 24, rel=0.02)
    assert np.isfinite(renders.probe()[water.name].points).all()


def test_what_cannot_be_a_source_is_refused_and_nothing_is_added():
    ground, far = s.sheet(10), f.path((30, 0), (40, 0))
    loop = f.path((0, 0), (3, 0), (0, 3))
    loop.data.splines[0].use_cyclic_u = True
    before = s.inventory()
    for path, cause in ((far, "is over no ground"), (loop, "closed loop"), (ground, "is a mesh")):
        s.select(ground)
        with pytest.raises(RuntimeError, match=f'"{path.name}" .*{cause}'):
            ww.add_river(path=path.name)
    with pytest.raises(RuntimeError, match='"Ground" is not a closed mesh'):
        ww.release_water()
    assert s.inventory() == before


@pytest.mark.every_version
def test_viewports_draw_it_where_it_is_and_moving(gpu_context):
    short_river()
    s.camera((0, 0, 15), (0, 0, 0))
    first = offscreen.draw(size=(96, 96))
    s.play(4)
    assert first[48, :, 3].min() > 0.3
    assert first[[2, 93], :, 3].max() == 0
    assert abs(offscreen.draw(size=(96, 96)) - first)[48].mean() > 0.002
