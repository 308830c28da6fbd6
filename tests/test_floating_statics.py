"""Where bodies come to rest, against known answers, through the operators."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx

from support import experiments
from support import scenes as s
from support.scenes import ww
from waterworks.scene.shot import advice


def test_a_dropped_slab_floats_level_and_half_under():
    s.water()
    slab = s.floating(s.slab())
    s.play_until_still(slab, within=3e-3)
    assert s.draft(slab) == approx(0.25, rel=0.02)
    assert s.tilt(slab) < 0.5


def test_sphere_draft():
    s.water()
    ball = s.floating(s.sphere(1, (0, 0, 0.2)), density=250)
    s.play_until_still(ball)
    assert s.draft(ball) == approx(0.3264, rel=0.01)


def test_spot_floats_with_its_density_under_water():
    import trimesh

    s.plain_water()
    spot = s.floating(s.model("spot.obj"), density=400)
    s.play_until_still(spot, seconds=25)
    faces = [polygon.vertices[:] for polygon in spot.data.polygons]
    corners = trimesh.Trimesh(s.world_vertices(spot), faces).subdivide().triangles
    # By the divergence theorem, with the field (0, 0, min(z, 0)).
    plan = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    under = plan @ np.minimum(corners[:, :, 2], 0).mean(axis=1)
    assert spot.waterworks.floater.volume == approx(0.718259, rel=1e-4)
    assert under / 0.718259 == approx(0.4, rel=0.03)


@pytest.mark.parametrize("name", ["teapot.obj", "stanford-bunny.obj"])
def test_untidy_meshes_float(name):
    s.plain_water()
    obj = s.floating(s.model(name), density=400)
    heights = s.play(25 * 24, each=lambda: s.position(obj)[2])
    lowest, highest = np.sort(s.world_vertices(obj)[:, 2])[[0, -1]]
    assert lowest < 0 < highest
    assert np.ptp(heights[-48:]) < 0.01 * (highest - lowest)
    assert obj.waterworks.floater.submerged == approx(0.4, rel=0.05)


def test_square_bar_angle():
    assert experiments.bar_angle(240) == approx(23.49, abs=0.5)


def test_ship_comes_upright_at_its_waterline():
    heel, trim, waterline = experiments.ship_at_rest()
    assert abs(heel) < 0.1
    assert abs(trim) < 0.1
    assert waterline == approx(6.168, rel=0.01)


@pytest.mark.parametrize("by", ["origin", "ballast"])
def test_weight_to_one_side_heels_the_slab(by):
    (s.water if by == "ballast" else s.plain_water)()
    if by == "origin":
        slab = s.floating(s.slab(roll=0, offset=(-0.1, 0, 0)), keep_origin=True)
    else:
        slab = s.floating(s.slab(roll=0))
        slab.waterworks.floater.ballast = (0.1, 0, 0)
    s.play_until_still(slab)
    assert s.tilt(slab) == approx(4.7, abs=0.3)
    assert slab.matrix_world.col[0].z < 0


@pytest.mark.parametrize("thickness", [0, 0.004, 0.03])
def test_an_open_boat_displaces_up_to_its_rim(thickness):
    (s.plain_water if thickness else s.water)()
    boat = s.box((2, 1, 0.5), (0, 0, 0.25), lid=False)
    if thickness:
        s.assign(boat.modifiers.new("Walls", "SOLIDIFY"), thickness=thickness, use_even_offset=True)
    s.floating(boat, mass=200)
    s.play_until_still(boat, seconds=15)
    assert s.draft(boat) == approx(0.1, rel=0.03)


def test_catamaran_is_not_its_convex_hull():
    s.water()
    hulls = np.vstack([s.BOX_CORNERS * (4, 0.5, 0.5) + (0, y, 0) for y in (-1, 1)])
    faces = s.BOX_FACES + [tuple(i + 8 for i in face) for face in s.BOX_FACES]
    boat = s.floating(s.mesh("Catamaran", hulls, faces, location=(0, 0, 0.2)), mass=1000)
    s.play_until_still(boat, seconds=15)
    assert s.draft(boat) == approx(0.25, rel=0.03)


def _scaled(scale):
    return s.box((1, 1, 1), (0, 0, 0.3), scale=scale, rotation_euler=(0.35, 0, 0))


def _flipped():
    slab = s.slab()
    slab.data.flip_normals()
    return slab


def _mirrored_half():
    half = s.box((1, 2, 0.5), (0, 0, 0.3), offset=(0.5, 0.3, 0), rotation_euler=(0.35, 0, 0))
    half.modifiers.new("Mirror", "MIRROR")
    return half


def _thickened_plane():
    plane = s.sheet(2, (0, 0, 0.5), rotation_euler=(0.35, 0, 0))
    plane.modifiers.new("Body", "SOLIDIFY").thickness = 0.5
    return plane


def _parented():
    parent = s.mesh("Parent", [], [], location=(3, 1, 0.2), scale=(2, 2, 2))
    parent.rotation_euler = (0.2, 0, 1)
    return s.box((1, 1, 0.25), offset=(0.1, 0, 0), parent=parent, rotation_euler=(0.15, 0, 0))


def _overlapping_parts():
    parts = np.vstack([s.BOX_CORNERS * (1.4, 2, 0.5) + (x, 0, 0) for x in (-0.3, 0.3)])
    faces = s.BOX_FACES + [tuple(i + 8 for i in face) for face in s.BOX_FACES]
    return s.mesh("Parts", parts, faces, location=(0, 0, 0.3), rotation_euler=(0.35, 0, 0))


SLABS = {
    "unapplied scale": lambda: _scaled((2, 2, 0.5)),
    "negative scale": lambda: _scaled((-2, 2, 0.5)),
    "centimetre mesh": lambda: s.box((200, 200, 50), (0, 0, 0.3), scale=(0.01,) * 3),
    "hundredfold scale": lambda: s.box((0.02, 0.02, 0.005), (0, 0, 0.3), scale=(100,) * 3),
    "flipped normals": _flipped,
    "corner origin": lambda: s.slab((0, 0, -0.2), offset=(1, 1, 0.25)),
    "mirror modifier": _mirrored_half,
    "solidify modifier": _thickened_plane,
    "parent": _parented,
    "overlapping parts": _overlapping_parts,
}


@pytest.mark.parametrize("kind", SLABS)
def test_a_slab_floats_however_it_was_modelled(kind):
    (s.water if kind in ("negative scale", "flipped normals", "parent") else s.plain_water)()
    slab = SLABS[kind]()
    before = s.world_vertices(slab)
    s.floating(slab)
    assert s.world_vertices(slab) == approx(before, abs=1e-4)
    assert s.position(slab) == approx(before.mean(axis=0), abs=0.01)
    assert slab.rigid_body.mass == approx(1000, rel=0.01)
    s.play_until_still(slab, within=3e-3)
    assert s.draft(slab) == approx(0.25, rel=0.02)
    assert s.tilt(slab) < 0.5


@pytest.mark.parametrize("modifier", [False, True])
def test_a_mirrored_body_keeps_its_shape(modifier):
    s.water()
    bpy.ops.mesh.primitive_monkey_add(rotation=(0.3, 0.2, 0.1))
    monkey = s.assign(bpy.context.object, scale=(1, -1, 1))
    if modifier:
        monkey.modifiers.new("Smooth", "SUBSURF")
    before = s.world_vertices(monkey)
    s.floating(monkey)
    assert s.world_vertices(monkey) == approx(before, abs=1e-5)
    s.play(2)
    assert s.world_vertices(monkey) == approx(before, abs=0.03)


def test_other_users_of_a_mesh_and_children_stay_put():
    s.water()
    slab = s.slab(offset=(1, 1, 0.25))
    twin = s.assign(slab.copy(), location=(9, 0, 5))
    s.scene().collection.objects.link(twin)
    child = s.box((0.1, 0.1, 0.1), (0, 0, 1), parent=slab)
    before = [s.world_vertices(obj) for obj in (twin, child)]
    s.floating(slab)
    assert s.world_vertices(twin) == approx(before[0], abs=1e-5)
    assert s.world_vertices(child) == approx(before[1], abs=1e-5)


def test_bodies_with_one_mesh_and_scale_share_their_voxels():
    from waterworks.scene.buoyancy import hulls

    s.water()
    first = s.slab(offset=(1, 0, 0))
    others = [
        s.assign(first.copy(), location=(4 * i, 0, 0), rotation_euler=(i, 1, 0)) for i in (1, 2)
    ]
    for obj in others:
        s.scene().collection.objects.link(obj)
    s.floating(first, *others)
    assert len({id(hulls.shape_of(obj)) for obj in (first, *others)}) == 1
    assert len({obj.data for obj in (first, *others)}) == 1


def test_readouts_match_the_formulas_for_a_box():
    s.water()
    slab = s.floating(s.slab((0, 0, 0), roll=0))
    floater = slab.waterworks.floater
    assert (floater.volume, floater.total_mass) == approx((2, 1000))
    assert (floater.draft, floater.submerged) == approx((0.25, 0.5), rel=1e-3)
    assert floater.metacentric_height == approx(2**2 / (12 * 0.25) - 0.125, rel=0.02)
    floater.ballast = (0, 0, -0.2)
    assert floater.metacentric_height == approx(2**2 / (12 * 0.25) + 0.075, rel=0.02)


def test_a_level_half_density_cube_is_unstable():
    s.water()
    cube = s.floating(s.box((1, 1, 1)))
    assert cube.waterworks.floater.metacentric_height == approx(1 / 6 - 1 / 4, abs=0.005)


def test_mass_follows_density_presets_and_scale_at_once():
    s.water()
    slab = s.floating(s.slab())
    ww.apply_preset(preset="ICE")
    assert slab.rigid_body.mass == approx(1834)
    slab.waterworks.floater.density = 100
    assert slab.rigid_body.mass == approx(200)
    slab.scale.z = 2
    s.update()
    assert slab.rigid_body.mass == approx(400)


def test_settle_puts_bodies_where_they_then_stay():
    s.water((0, 0, 1))
    slab = s.floating(s.slab((0, 0, 4)))
    bar = s.floating(s.box((6, 1, 1), (0, 5, -3)))
    s.play(5)
    s.select(slab, bar)
    ww.settle()
    assert s.draft(slab, 1) == approx(0.25, rel=0.01)
    assert s.tilt(bar) == approx(45, abs=0.5)
    poses = np.array(s.play(72, each=lambda: [np.array(o.matrix_world) for o in (slab, bar)]))
    assert np.ptp(poses, axis=0).max() < 0.005


def test_settle_names_a_body_that_sinks():
    s.water()
    slab = s.floating(s.slab(), density=3000)
    with pytest.raises(RuntimeError, match=r'"Slab" cannot settle: too heavy'):
        ww.settle()
    assert slab.location.z == approx(0.3)


def test_unit_scale_changes_nothing():
    s.scene().unit_settings.scale_length = 0.01
    s.water()
    slab = s.floating(s.slab())
    s.play_until_still(slab, seconds=15, within=3e-3)
    assert s.draft(slab) == approx(0.25, rel=0.02)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: s.sheet(2, (9, 0, 0), "Bad", rotation_euler=(1, 1, 0)), "flat"),
        (lambda: s.mesh("Bad", [], []), "no faces"),
        (lambda: s.box((1, 1, math.nan), name="Bad"), "NaN"),
        (lambda: s.box((1, 1, 1), name="Bad", scale=(1, 0, 1)), "flat"),
    ],
)
def test_a_mesh_without_volume_is_refused_and_nothing_changes(make, cause):
    s.water()
    good = s.slab(offset=(1, 0, 0))
    s.select(good, make())
    before = s.inventory(), good.location[:]
    with pytest.raises(RuntimeError, match=f'"Bad" cannot float: .*{cause}'):
        ww.make_float()
    assert (s.inventory(), good.location[:]) == before
    assert good.rigid_body is None
    assert bpy.context.scene.rigidbody_world is None


def test_a_resolution_past_its_limit_is_refused(capsys):
    s.water()
    floater = s.floating(s.slab((0, 0, 0), roll=0)).waterworks.floater
    floater.resolution = 32
    floater.resolution = 12
    floater.resolution = 1000
    s.update()
    assert floater.resolution == 12
    assert capsys.readouterr().out.splitlines() == [
        'Waterworks: "Slab" keeps its resolution of 12, as 1,000 is past the limit of 32'
    ]
    assert floater.submerged == approx(0.5, rel=1e-3)


def test_a_mirrored_body_with_keys_is_put_right_by_its_fix_button():
    s.plain_water()
    slab = s.floating(s.slab())
    slab.keyframe_insert("location", frame=1)
    slab.scale.x = -1
    s.update()
    (warning,) = advice.on_effect(s.scene(), slab)
    assert "mirrored" in warning.text
    group, name = warning.operator.split(".")
    getattr(getattr(bpy.ops, group), name)(**dict(warning.arguments))
    s.play_until_still(slab, seconds=12, within=3e-3)
    assert advice.on_effect(s.scene(), slab) == []
    assert s.draft(slab) == approx(0.25, rel=0.02)
