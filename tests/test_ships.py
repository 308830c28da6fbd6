"""Models as they are downloaded: of many objects, untidy, concave, and with sails."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes as s
from support.scenes import ww
from waterworks.properties.effects import kind_of

pytestmark = pytest.mark.poisoned  # parts and collision pieces come and go under the solver
SHIP = "dutch_ship/dutch_ship_medium_1k.gltf"


@pytest.fixture(autouse=True)
def water(empty_file):
    return s.water(viewport_detail=4)


def bodies():
    return sorted(obj.name for obj in s.scene().objects if kind_of(obj) == "FLOATER")


def boat():
    """18 m³ of hull, and 1.7 more above it."""
    return (
        s.box((6, 3, 1), name="Hull"),
        s.box((2, 1, 1), (1, 0, 0.8), "Cabin"),
        s.box((0.15, 0.15, 4), (-1, 0, 2.3), "Mast"),
    )


def on(body, obj):
    return np.array((body.matrix_world.inverted() @ obj.matrix_world).translation)


def hang(parent, *children):
    s.update()
    for child in children:
        child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted()


def under_an_empty(hull, *others):
    root = s.empty((1, 2, 0), rotation_euler=(math.pi / 2, 0, 0), scale=(0.01,) * 3)
    hang(root, hull, *others)
    return root


def under_the_hull(hull, cabin, mast):
    hang(hull, cabin)
    hang(cabin, mast)


def in_a_group_of_its_own(hull, *others):
    group = s.empty(name="Upperworks")
    hang(group, *others)
    return under_an_empty(hull, group)


def with_a_passive_child(hull, cabin, mast):
    hang(hull, s.rigid(cabin, type="PASSIVE", kinematic=True), mast)
    s.key(cabin, "color", {1: (1, 1, 1, 1), 9: (0, 0, 0, 1)})


def mirrored_and_stretched(hull, cabin, mast):
    hull.data.transform(hull.matrix_basis.Diagonal((0.5, 1, 1, 1)))
    hull.scale, cabin.scale = (-2, 1, 1), (1, -1, 1)


LAYOUTS = [
    lambda *_: None, under_an_empty, under_the_hull, in_a_group_of_its_own, with_a_passive_child,
    mirrored_and_stretched,
]  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_boat_of_many_objects_is_one_body_and_comes_apart_again(layout, capfd):
    hull, cabin, mast = meshes = boat()
    material = s.shaded(cabin, "ShaderNodeBsdfDiffuse").active_material
    layout(*meshes)
    users_own = [obj for obj in s.scene().objects if obj.name != "Water"]
    places, parents = [s.world_vertices(o) for o in meshes], [o.parent for o in users_own]
    names = s.inventory()["objects"]
    s.floating(*users_own)
    assert bodies() == ["Hull"]
    assert hull.waterworks.floater.volume == approx(18 + 1.6 + 0.0855, rel=0.01)
    assert np.array([s.world_vertices(o) for o in meshes]) == approx(np.array(places), abs=1e-4)

    aboard = on(hull, cabin), on(hull, mast)
    s.play_until_still(hull, seconds=6, within=0.01)
    assert np.array([on(hull, cabin), on(hull, mast)]) == approx(np.array(aboard), abs=1e-4)
    assert hull.waterworks.floater.submerged == approx(0.5, abs=0.02)
    assert s.tilt(hull) < 3
    assert "cycle" not in "".join(capfd.readouterr()).lower()

    s.select(mast)
    ww.remove()
    s.scene().frame_set(1)
    assert [obj.parent for obj in users_own] == parents
    assert np.array([s.world_vertices(o) for o in meshes]) == approx(np.array(places), abs=1e-4)
    assert (cabin.active_material, s.inventory()["objects"]) == (material, names)
    assert not [obj.name for obj in users_own if obj.is_property_set("waterworks")]
    if layout is with_a_passive_child:
        assert list(s.scene().rigidbody_world.collection.objects) == [cabin]


def test_the_empty_over_a_model_stands_for_it_and_its_lamp_comes_along():
    hull, *_ = meshes = boat()
    lamp = s.empty((0, 0, 3), "Lamp")
    s.floating(under_an_empty(*meshes, lamp), lamp)
    hull.location.z += 100  # a metre, under the empty's scale
    s.update()
    before = on(hull, lamp)
    s.play(24)
    assert bodies() == ["Hull"]
    assert on(hull, lamp) == approx(before, abs=1e-3)


@pytest.mark.parametrize(
    ("parts", "place", "expected"),
    [
        ("AUTO", (0, 0, 0.75), 2),  # resting on it
        ("AUTO", (0, 0, 0.749), 2),  # as placed by eye
        ("AUTO", (0, 0, 0.7), 1),
        ("AUTO", (0, 0, 0), 1),  # wholly inside
        ("AUTO", (3, 1.25, 0.25), 1),  # sunk in, with two sides flush
        ("AUTO", (3.25, 0, 0), 2),  # alongside
        ("ONE", (5, 0, 0), 1),
        ("EACH", (0, 0, 0.7), 2),
    ],
)
def test_what_cuts_in_is_a_part_and_what_only_touches_is_not(parts, place, expected):
    s.floating(s.box((6, 3, 1)), s.box((0.5, 0.5, 0.5), place), parts=parts)
    assert len(bodies()) == expected


def test_cargo_in_an_open_boat_is_no_part_of_it():
    s.floating(s.box((2, 1, 0.5), lid=False), s.box((0.2, 0.2, 0.2)))
    assert len(bodies()) == 2


def test_each_frees_a_child_from_its_parent_until_remove(capfd):
    hull, crate = s.box((6, 3, 1)), s.box((1, 1, 0.3), (9, 0, 1))
    hang(hull, crate)
    s.floating(hull, crate, parts="EACH")
    s.play(96)
    assert s.position(crate) == approx((9, 0, 0), abs=0.03)
    assert "cycle" not in "".join(capfd.readouterr()).lower()
    ww.remove()
    assert crate.parent == hull


def test_a_constraint_on_a_part_is_refused_by_name():
    hull, cabin, _ = boat()
    s.constraint("POINT", s.rigid(cabin), s.rigid(s.box((1, 1, 1), (9, 0, 0))))
    with pytest.raises(RuntimeError, match='"A Constraint" holds "Cabin"'):
        s.floating(hull, cabin)
    assert (bodies(), cabin.parent) == ([], None)


def test_a_collection_instance_is_refused_with_a_cure_that_works():
    source = s.collection(*boat())
    bpy.context.view_layer.layer_collection.children[source.name].exclude = True
    instance = s.empty((0, 0, 0.2), instance_type="COLLECTION", instance_collection=source)
    with pytest.raises(RuntimeError, match="Make Instances Real"):
        s.floating(instance)
    bpy.ops.object.duplicates_make_real()
    ww.make_float()
    assert bodies() == ["Hull.001"]
    assert s.world_vertices(bpy.data.objects["Hull"]).mean(axis=0) == approx(0, abs=1e-6)


def test_a_copy_of_a_boat_and_a_reopened_one_carry_cargo(tmp_path):
    s.floating(*boat())
    bpy.ops.object.duplicate()
    bpy.ops.transform.translate(value=(0, 20, 0))
    s.floating(*(s.box((0.4,) * 3, (-2, y, 0.71), "Crate") for y in (0.5, 20.5)), density=100)
    s.reopen(tmp_path)
    objects = bpy.data.objects
    pairs = [(objects[f"Hull{n}"], objects[f"Crate{n}"]) for n in ("", ".001")]
    before = [on(*pair) for pair in pairs]
    s.play(72)
    assert np.array([on(*pair) for pair in pairs]) == approx(np.array(before), abs=0.02)


def sail(x, belly):
    u, v = np.meshgrid(*[np.linspace(-1, 1, 13)] * 2)
    points = np.stack([x + belly * (1 - u * u) * (1 - v * v), 2 * u, 3.5 + 2 * v], -1).reshape(
        -1, 3
    )
    return s.mesh("Sail", points, [(n, n + 1, n + 14, n + 13) for n in range(156) if n % 13 < 12])


def test_sails_and_rails_add_neither_lift_nor_weight():
    hull = s.box((6, 3, 1))
    rails = [s.box((6, 0.02, 0.02), (0, y, 1)) for y in (-1.5, 1.5)]
    rails += [s.box((0.02, 3, 0.02), (x, 0, 1)) for x in (-3, 3)]
    floater = s.floating(
        hull, sail(-2, 1.2), sail(0, 1.5), sail(2, 0.8), *rails, parts="ONE"
    ).waterworks.floater
    assert floater.volume == approx(18, rel=0.01)
    assert floater.metacentric_height == approx(3**2 / (12 * 0.5) - 0.25, rel=0.02)
    hull.location.z = -20
    s.update()
    floater.mass = 18_400
    s.play(24)
    assert s.position(hull)[2] < -20


def test_the_dutch_ship_floats_as_placed_in_one_piece_and_carries_a_crate(water):
    s.model(SHIP)
    meshes = list(bpy.context.selected_objects)
    hull = bpy.data.objects["dutch_ship_medium_hull"]
    before = [s.world_vertices(obj) for obj in meshes]
    ww.float_as_placed()
    assert bodies() == [hull.name]
    assert s.notes(hull) == []
    assert hull.waterworks.floater.volume == approx(215, rel=0.02)  # that of the hull alone
    s.play(120)
    for obj, places in zip(meshes, before, strict=True):
        assert abs(s.world_vertices(obj) - places).max() < 0.05

    s.scene().frame_set(1)
    s.assign(water.waterworks.water, wave_height=0.8, wavelength=14)
    crate = s.floating(s.box((0.7, 0.7, 0.5), (-4, 0.9, 2.1)))
    s.play(24)
    landed = on(hull, crate)
    assert landed[2] + s.position(hull)[2] == approx(2, abs=0.4)
    tilts = s.play(200, 25, lambda: s.tilt(hull))
    assert 1 < max(tilts) < 20
    assert on(hull, crate) == approx(landed, abs=0.03)


def test_the_dutch_ship_of_solid_pine_gets_a_note_that_it_will_capsize():
    s.model(SHIP)
    ww.make_float()
    hull = bpy.data.objects["dutch_ship_medium_hull"]
    (note,) = s.notes(hull)
    assert "capsize" in note.text
    s.play(30)
    s.press(note)
    assert hull.waterworks.floater.draft == approx(2, abs=0.3)
    s.play(96)
    assert (s.notes(hull), s.tilt(hull) < 0.5) == ([], True)


@pytest.mark.parametrize(("height", "turn"), [(0.3, 0), (-0.2, 0.2), (0, 1.7), (-3, 0.4)])
def test_float_as_placed_holds_any_pose_whatever_the_waves_were(water, height, turn):
    water.waterworks.water.wave_height = 1
    post = s.box((1, 0.8, 2), (3, 1, height), offset=(0.2, 0, 0.1), rotation_euler=(turn, 0, 1))
    before = s.world_vertices(post)
    s.select(post)
    ww.float_as_placed()
    water.waterworks.water.wave_height = 0
    s.play(120)
    assert abs(s.world_vertices(post) - before).max() < 0.01
    assert post.waterworks.floater.metacentric_height > 0.05


def test_float_as_placed_refuses_what_is_not_in_water():
    s.select(s.box((1, 1, 1), (0, 0, 2), "Crate"))
    with pytest.raises(RuntimeError, match='"Crate" is not in any water'):
        ww.float_as_placed()
    assert (bodies(), s.scene().rigidbody_world) == ([], None)


def test_only_a_body_that_will_capsize_gets_the_note_which_cures_it_in_the_air_too():
    stable = [s.slab((9, 0, 0), roll=0), s.sphere(1, (-9, 0, 0)), s.slab((0, 9, 0))]
    crate, tall = s.box((1, 1, 2), (0, -9, 1.2)), s.box((1, 1, 2), (0, 0, 1.2))
    for vertex in tall.data.vertices:
        vertex.co.z += (
            0.2 * (vertex.co.z > 0) * np.sign(vertex.co.x)
        )  # which gives it a right way up
    s.floating(tall, crate, *stable)
    assert [s.notes(obj) for obj in (crate, *stable)] == [[]] * 4
    s.select(tall)
    s.press(*s.notes(tall))
    s.play_until_still(tall, seconds=10, within=3e-3, window=2)
    assert tall.waterworks.floater.total_mass == approx(1000)
    assert s.tilt(tall) < 1


def masted():
    return s.joined(s.box((10, 4, 1.5)), s.box((0.2, 0.2, 7), (0, 0, 4)))


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("make", [s.floating, lambda obj: s.rigid(obj, mass=30)])
def test_a_crate_stays_on_the_deck_of_a_masted_ship(water, make, scale):
    s.assign(water.waterworks.water, wave_height=0.3, wavelength=12)
    water.waterworks.water.ripples *= scale == 1  # which would triple the time of the others
    ship = masted()
    ship.data.transform(ship.matrix_basis.Scale(1 / scale, 4))
    s.floating(s.assign(ship, scale=(scale,) * 3))
    crate = make(s.box((0.4,) * 3, (2, 0.5, 0.97)))
    s.play(144)
    assert on(ship, crate) * scale == approx((2, 0.5, 0.95 - 0.017), abs=0.03)


def test_cargo_heels_a_masted_ship_by_its_true_moment():
    """The solver takes the inertia of the box round the mast, which is seven times too much."""
    ship = s.floating(masted())
    floater = ship.waterworks.floater
    moment = floater.total_mass * floater.metacentric_height
    s.floating(s.box((0.5,) * 3, (0, 1.5, 1.005)), mass=300)
    s.play_until_still(ship, seconds=12, within=2e-4, window=2)
    assert s.tilt(ship) == approx(math.degrees(300 * 1.5 / moment), rel=0.05)


@pytest.mark.parametrize("bed", ["MESH", "BOX"])
def test_a_concave_body_rests_on_the_bed(bed):
    s.rigid(
        s.box((20, 20, 1), (0, 0, -2.5)), type="PASSIVE", collision_shape=bed, collision_margin=0
    )
    bpy.ops.mesh.primitive_torus_add()
    ring = s.floating(bpy.context.object, density=2400)
    s.play_until_still(ring, seconds=5)
    assert s.draft(ring) == approx(2, abs=0.03)


def test_a_ball_drops_through_a_ring_and_the_shape_follows_an_edit():
    bpy.ops.mesh.primitive_torus_add()
    ring = s.floating(bpy.context.object)
    ball = s.floating(s.box((0.3,) * 3, (0, 0, 0.6)), density=3000)
    s.play(36)
    assert s.position(ball)[2] < -1
    s.scene().frame_set(1)
    ring.data = s.box((2.5, 2.5, 0.5), (0, 50, 0)).data
    s.update()
    s.play(36)
    assert s.position(ball)[2] > 0.2
    assert not [obj for obj in bpy.data.objects if obj.waterworks.kind == "PIECE"]


@pytest.mark.parametrize("cure", ["move_apart", "make_one_body"])
def test_bodies_that_start_inside_each_other_get_a_note_and_a_cure(cure):
    ship = s.floating(masted())
    crate = s.floating(s.box((0.8, 0.8, 0.4), (2, 0.5, 0.85), "Crate"))
    (note,) = s.notes(crate)
    assert f'starts inside "{ship.name}"' in note.text
    assert f"waterworks.{cure}" in (note.operator, note.other_operator)
    getattr(ww, cure)()
    assert (s.notes(crate), s.notes(ship)) == ([], [])
    s.play(48)
    assert on(ship, crate) == approx((2, 0.5, 0.935 if cure == "move_apart" else 0.835), abs=0.02)


def with_twins(obj, how):
    if how == "turned in place":
        mesh = bmesh.new()
        mesh.from_mesh(obj.data)
        copies = bmesh.ops.duplicate(mesh, geom=mesh.faces[:])["geom"]
        bmesh.ops.reverse_faces(
            mesh, faces=[f for f in copies if isinstance(f, bmesh.types.BMFace)]
        )
        mesh.to_mesh(obj.data)
        return obj
    points, faces = [v.co[:] for v in obj.data.vertices], [p.vertices[:] for p in obj.data.polygons]
    if how == "listed backward":  # and so cut on the other diagonal
        faces += [face[::-1] for face in faces]
    else:
        points += [(0, 60, 50), (math.nan,) * 3] if how == "NaN stray" else [(0, 6, 5)]
    obj.data.clear_geometry()
    obj.data.from_pydata(points, [], faces)
    return obj


UNTIDY = ["turned in place", "listed backward", "stray"]


@pytest.mark.parametrize("how", UNTIDY)
def test_an_untidy_mesh_floats_as_the_clean_one(how):
    rafts = [s.box((2, 1, 0.4), (0, y, 0.1), rotation_euler=(0.3, 0, 0)) for y in (0, 9)]
    with_twins(rafts[1], how)
    s.floating(*rafts, parts="EACH")
    assert rafts[1].waterworks.floater.volume == approx(0.8)
    poses = np.array(
        s.play(48, each=lambda: [(s.position(o)[2], o.matrix_world[2][1]) for o in rafts])
    )
    assert poses[:, 1] == approx(poses[:, 0], abs=0.005)


def test_twin_faces_count_once_beside_a_clean_part():
    ship = s.joined(
        with_twins(s.box((4, 2, 1)), "listed backward"), s.box((0.2, 0.2, 2), (0, 0, 1.5))
    )
    assert s.floating(ship).waterworks.floater.volume == approx(8.08, rel=1e-3)


def test_blocks_that_share_faces_are_no_twins():
    blocks = s.joined(*(s.box((1, 1, 1), place) for place in np.ndindex(3, 3, 3)))
    assert s.floating(blocks).waterworks.floater.volume == approx(27, rel=1e-3)


@pytest.mark.parametrize("how", [*UNTIDY, "split"])
def test_an_untidy_mesh_takes_snow_as_the_clean_one(how):
    depths = []
    for is_untidy in (False, True):
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, size=2)
        ground = bpy.context.object
        if is_untidy and how == "split":
            ground.modifiers.new("Seams", "EDGE_SPLIT").split_angle = 0
        elif is_untidy:
            with_twins(ground, how)
        ww.add_snow_cover()
        depths.append(np.sort(s.world_vertices(bpy.context.object)[:, 2]))
        bpy.data.batch_remove([ground, bpy.context.object])
    assert depths[1] == approx(depths[0], abs=1e-3)


def test_a_part_floats_alone_once_its_body_has_left_the_scene():
    hull, cabin, mast = boat()
    s.floating(hull, cabin, mast)
    s.scene().collection.objects.unlink(hull)
    s.floating(cabin)
    assert bodies() == ["Cabin"]
    assert cabin.waterworks.floater.volume == approx(2, rel=0.01)


def test_a_concave_body_is_up_to_date_after_its_first_play():
    s.water()
    boat = s.floating(s.box((2, 2, 0.5), lid=False), density=100)
    for height in (0.1, 0.3):
        s.scene().frame_set(1)
        boat.location.z = height
        s.update()
        s.play(4)
        assert not [note.text for note in s.notes(boat) if "not up to date" in note.text]
