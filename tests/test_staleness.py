"""Baked means right: every edit that can change a bake makes it stale, and no other does."""

from itertools import chain, pairwise

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders, shots
from support import scenes as s
from support.processes import python
from support.scenes import ww
from waterworks import compat
from waterworks.scene.access.fingerprints.contents import contents_of
from waterworks.scene.shot import staleness

FRAMES = 6


def setting(owner, **values):
    return lambda: s.assign(owner, **values)


def strip_of(obj):
    s.key(obj, "location", {1: obj.location[:], FRAMES: (1, 3, 1)})
    data = obj.animation_data
    strip = data.nla_tracks.new().strips.new("Sweep", 1, data.action)
    data.action = None
    return strip


def driven_by(obj, source, path, kind="OBJECT"):
    driver = s.assign(obj.driver_add("location", 1).driver, expression="var * (frame - 1)")
    s.assign(s.assign(driver.variables.new().targets[0], id_type=kind), id=source, data_path=path)
    return source


def custom(owner):
    owner["push"] = 0.0
    return lambda: (owner.__setitem__("push", 1.0), owner.update_tag())  # as its slider does


def a_drivers_source(_, wall):
    edit = custom(control := s.empty())
    driven_by(wall, control, '["push"]')
    return edit


def a_scene_property(jet, _):
    edit = custom(s.scene())
    driven_by(jet, s.scene(), '["push"]', "SCENE")
    return edit


def a_later_key(_, wall):
    s.key(parent := s.empty(), "location", {1: (0, 0, 0), FRAMES: (1, 0, 0)})
    wall.parent = parent
    return lambda: s.key(parent, "location", {FRAMES: (2, 0, 0)})


def a_curve_modifier(_, wall):
    s.key(wall, "location", {1: (2, 0, 1), FRAMES: (3, 0, 1)})
    noise = compat.fcurves(wall.animation_data)[0].modifiers.new("NOISE")
    return setting(noise, phase=4)


def a_path(jet, _):
    bpy.ops.curve.primitive_bezier_curve_add()
    jet.constraints.new("FOLLOW_PATH").target = path = bpy.context.object
    return setting(path.data.splines[0].bezier_points[1], handle_left=(0, 1, 0))


def a_shape(_, wall):
    wall.shape_key_add()
    s.key(shape := wall.shape_key_add(), "value", {1: 0, FRAMES: 1})
    return setting(shape.data[0], co=(-1, 0, 0))


def a_weight(_, wall):
    group = wall.vertex_groups.new(name="Soft")
    s.key(
        s.assign(wall.modifiers.new("Push", "DISPLACE"), vertex_group="Soft"),
        "strength",
        {1: 0, 9: 1},
    )
    return lambda: group.add([0], 1, "REPLACE")


def a_texture(_, wall):
    texture = wall.modifiers.new("Push", "DISPLACE").texture = bpy.data.textures.new("T", "CLOUDS")
    return setting(texture, noise_scale=2)


def a_cutter(_, wall):
    cutter = wall.modifiers.new("Hole", "BOOLEAN").object = s.box(
        (1, 1, 1), (2, 0, 1), hide_render=True
    )
    return setting(cutter, scale=(2, 2, 2))


def a_lattice(_, wall):
    bpy.ops.object.add(type="LATTICE")
    cage = wall.modifiers.new("Cage", "LATTICE").object = bpy.context.object
    return setting(cage.data.points[0], co_deform=(-2, 0, 0))


def moving_nodes(wall):
    group = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    group.interface.new_socket("Unused", socket_type="NodeSocketFloat")
    nodes = [
        group.nodes.new(k) for k in ("NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput")
    ]
    for before, after in pairwise(nodes):
        group.links.new(before.outputs[0], after.inputs[0])
    wall.modifiers.new("Mine", "NODES").node_group = group
    return nodes[1]


def instanced(wall):
    source = s.collection(wall)
    bpy.context.view_layer.layer_collection.children[source.name].exclude = True
    s.empty(instance_type="COLLECTION", instance_collection=source)
    return source


def a_bones_rest(_, wall):
    bpy.ops.object.armature_add()
    wall.modifiers.new("Rig", "ARMATURE").object = rig = bpy.context.object
    return setting(rig.data.bones[0], use_deform=False)


def solver(wall):
    s.rigid(wall)
    return s.scene().rigidbody_world


def swapped_colliders(jet, wall):
    sets = s.collection(wall), s.collection(s.box((0.2, 3, 3), (1, 0, 1)))
    jets = [jet.waterworks.jet, s.jet((0, 1, 1), 0).waterworks.jet]
    jets[0].colliders, jets[1].colliders = sets
    return lambda: (s.assign(jets[0], colliders=sets[1]), s.assign(jets[1], colliders=sets[0]))


def layer_of(wall):
    return bpy.context.view_layer.layer_collection.children[s.collection(wall).name]


def turned_face(_, wall):
    return lambda: wall.data.polygons[0].flip() or wall.data.update()


def a_template(_, wall):
    wall.parent = s.mesh("Places", [(0, 0, 0)], [], instance_type="VERTS")
    return lambda: s.assign(wall.data.vertices[0], co=(-0.3, -1.5, -1.5))


def a_constraints_axis(jet, wall):
    return setting(s.assign(jet.constraints.new("TRACK_TO"), target=wall), track_axis="TRACK_Z")


def a_nodes_input(_, wall):
    return setting(moving_nodes(wall).inputs["Translation"], default_value=(1, 0, 0))


def simplified(_, wall):
    wall.modifiers.new("Round", "SUBSURF")
    return setting(s.scene().render, use_simplify=True, simplify_subdivision=0)


def keying(block, name, first, second):
    return lambda: s.key(block, name, {1: first, 5: second})


# Each is given a jet and the wall that it hits, adds to the scene, and returns the edit.
MATTERS = {
    "delta": lambda _, wall: setting(wall, delta_location=(0, 5, 0)),
    "rotation mode": lambda jet, _: setting(jet, rotation_mode="QUATERNION"),
    "muted strip": lambda jet, _: setting(strip_of(jet), mute=True),
    "strip's scale": lambda _, wall: setting(strip_of(wall), scale=2),
    "driver's source": a_drivers_source,
    "scene property": a_scene_property,
    "parent's later key": a_later_key,
    "new parent": lambda _, wall: setting(wall, parent=s.empty((1, 0, 0))),
    "curve modifier": a_curve_modifier,
    "constraint's axis": a_constraints_axis,
    "path": a_path,
    "shape key's points": a_shape,
    "weight": a_weight,
    "texture": a_texture,
    "cutter": a_cutter,
    "lattice": a_lattice,
    "node": a_nodes_input,
    "muted node": lambda _, wall: setting(moving_nodes(wall), mute=True),
    "instanced object": lambda _, wall: instanced(wall) and setting(wall, location=(1, 0, 1)),
    "instance offset": lambda _, wall: setting(instanced(wall), instance_offset=(1, 0, 0)),
    "bone": a_bones_rest,
    "collection off in renders": lambda _, wall: setting(s.collection(wall), hide_render=True),
    "collection excluded": lambda _, wall: setting(layer_of(wall), exclude=True),
    "swapped colliders": swapped_colliders,
    "made fog": lambda _, wall: lambda: s.shaded(wall, "ShaderNodeVolumeScatter", "Volume"),
    "moved into reach": lambda *_: setting(s.box((1, 1, 1), (0, 90, 0)), location=(1, 0, 1)),
    "deleted": lambda _, wall: lambda: bpy.data.objects.remove(wall),
    "faces": turned_face,
    "template's mesh": a_template,
    "solver iterations": lambda _, wall: setting(solver(wall), solver_iterations=3),
    "solver's gravity": lambda _, wall: setting(solver(wall).effector_weights, gravity=0.5),
    "collision layers": lambda _, wall: setting(s.rigid(wall).rigid_body, collision_margin=0.3),
    "locked axis": lambda _, wall: setting(s.rigid(wall), lock_location=(True, True, True)),
    "keyed gravity": lambda *_: keying(s.scene(), "gravity", (0, 0, -9.81), (0, 0, 0)),
    "simplify": simplified,
}  # fmt: skip


def unnamed(jet, _):
    jet.waterworks.jet.colliders = bpy.data.collections.new("None")
    return setting(s.box((1, 1, 1), (1, 0, 1)), location=(1.2, 0, 1))


def renaming(jet, wall):
    s.key(wall, "location", {1: (2, 0, 1), FRAMES: (3, 0, 1)})
    blocks = jet, wall, wall.data, wall.animation_data.action, wall.modifiers.new("A", "BEVEL")
    return lambda: [s.assign(each, name="Other") for each in blocks]


def in_and_out_of_edit_mode(_, wall):
    wall.modifiers.new("A", "BEVEL")
    s.select(wall)
    return lambda: (bpy.ops.object.editmode_toggle(), bpy.ops.object.editmode_toggle())


CANNOT_MATTER = {
    "selection": lambda _, wall: lambda: s.select(wall),
    "hiding": lambda _, wall: lambda: wall.hide_set(True),
    "names": renaming,
    "material": lambda _, wall: lambda: s.shaded(wall, "ShaderNodeBsdfGlass"),
    "display": lambda _, wall: setting(wall, display_type="WIRE", show_name=True),
    "keyed colour": lambda _, wall: keying(wall, "color", (1, 0, 0, 1), (0, 0, 0, 1)),
    "note": lambda _, wall: custom(wall),
    "camera": lambda *_: setting(s.scene().camera, location=(0, 0, 9)),
    "empty": lambda *_: s.empty,
    "far prop": lambda *_: setting(s.box((1, 1, 1), (0, 90, 0)), location=(0, 80, 0)),
    "fog": lambda *_: lambda: s.shaded(s.box((9, 9, 9)), "ShaderNodeVolumeScatter", "Volume"),
    "not a collider": unnamed,
    "another collection": lambda _, wall: lambda: s.collection(wall),
    "node's place": lambda _, wall: setting(moving_nodes(wall), location=(9, 9), label="Mine"),
    "panel": lambda _, wall: setting(wall.modifiers.new("A", "BEVEL"), show_expanded=False),
    "jet's display": lambda jet, _: setting(jet.waterworks.jet, viewport_share=1),
    "render settings": lambda *_: setting(s.scene().render, resolution_x=9, use_motion_blur=True),
    "edit mode": in_and_out_of_edit_mode,
}  # fmt: skip


def baked(prepare):
    s.scene().frame_end = FRAMES
    s.camera()
    edit = prepare(s.jet((0, 0, 1), 0), s.box((0.2, 3, 3), (2, 0, 1), "Wall"))
    ww.bake()
    for frame in (FRAMES, 3, 1):
        s.scene().frame_set(frame)
        assert s.status() == "BAKED"
    return edit


@pytest.mark.parametrize("kind", MATTERS)
def test_an_edit_that_can_change_the_result_makes_it_stale(kind):
    baked(MATTERS[kind])()
    s.update()
    assert staleness.cause(s.scene()), "as the panel, which keeps what it has read, sees it"
    assert s.status() == "STALE"


@pytest.mark.parametrize("kind", CANNOT_MATTER)
def test_an_edit_that_cannot_leaves_it_baked(kind):
    baked(CANNOT_MATTER[kind])()
    s.update()
    assert s.status() == "BAKED"
    s.play(FRAMES)
    assert s.status() == "BAKED"


def test_a_scene_with_all_of_those_stays_baked_when_reopened(tmp_path):
    s.scene().frame_end = FRAMES
    for number, kind in enumerate(set(MATTERS) - {"swapped colliders", "simplify"}):
        jet = s.scene().objects.get("Jet") or s.jet((0, 0, 1), 0)
        MATTERS[kind](s.empty() if "path" in kind else jet, s.box((0.2, 1, 1), (2, 0, number / 9)))
    ww.bake()
    s.scene().frame_set(4)
    s.reopen(tmp_path)
    assert s.play(FRAMES, each=s.status) == ["BAKED"] * FRAMES


def each_modifier_and_constraint(wall):
    for stack, base in (
        (wall.modifiers, bpy.types.Modifier),
        (wall.constraints, bpy.types.Constraint),
    ):
        for kind in base.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
            try:
                item = stack.new("A", kind) if base is bpy.types.Modifier else stack.new(kind)
            except (RuntimeError, TypeError):  # it is not for meshes
                item = None
            if item and kind != "FLUID":
                yield item
            stack.clear()


def test_the_present_value_of_no_keyed_setting_counts():
    wall, counted = s.box((1, 1, 1)), []
    bpy.ops.object.effector_add(type="WIND")
    others = (bpy.context.object.field, bpy.data.particles.new("Dust"), s.camera().data)
    for item in chain(each_modifier_and_constraint(wall), others):
        for each in item.bl_rna.properties:
            is_keyable = each.is_animatable and not each.is_readonly
            if each.type == "FLOAT" and is_keyable and not each.is_array:
                item.keyframe_insert(each.identifier)
                before, old = contents_of(item.id_data), getattr(item, each.identifier)
                setattr(item, each.identifier, old + (0.01 if old < each.hard_max else -0.01))
                if contents_of(item.id_data) != before:
                    counted.append((type(item).__name__, each.identifier))
                item.id_data.animation_data_clear()
    assert not counted


def test_every_setting_of_every_modifier_and_constraint_counts():
    wall, missed, count = s.box((1, 1, 1)), set(), 0
    for item in each_modifier_and_constraint(wall):
        for each in item.bl_rna.properties:
            if each.type in {"FLOAT", "INT", "BOOLEAN"} and not (each.is_readonly or each.is_array):
                before, old = contents_of(wall), getattr(item, each.identifier)
                setattr(item, each.identifier, not old if each.type == "BOOLEAN" else old + 1)
                count += 1
                if getattr(item, each.identifier) != old and contents_of(wall) == before:
                    missed.add(each.identifier)
    assert count > 700
    assert {
        name for name in missed if not name.startswith(("show_", "open_", "is_", "active"))
    } <= {"use_pin_to_last"}
    assert not missed & {"show_viewport", "show_render"}


def test_the_panel_names_what_changed_and_taking_it_back_is_baked_again():
    baked(lambda *_: None)
    wall = bpy.data.objects["Wall"]
    wall.location.x += 1
    s.update()
    assert staleness.cause(s.scene()) == '"Wall" changed after the bake'
    wall.location.x -= 1
    assert s.status() == "BAKED"


def test_what_no_property_tells_is_caught_at_its_frame_and_remembered(tmp_path):
    def prepare(_, wall):
        bpy.app.driver_namespace["sway"] = lambda frame: 0
        wall.driver_add("location", 1).driver.expression = "sway(frame)"

    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    baked(prepare)
    bpy.app.driver_namespace["sway"] = lambda frame: frame == 4
    assert s.play(FRAMES, each=s.status) == ["BAKED"] * 3 + ["STALE"] * 3
    assert "frame 4" in staleness.cause(s.scene())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.app.driver_namespace["sway"] = lambda frame: 0
    s.scene().frame_set(4)
    assert s.status() == "BAKED"
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    assert s.status() == "STALE"


@pytest.mark.parametrize("is_stale", [False, True])
def test_another_blender_takes_the_verdict_of_the_last_one_and_watches_on(
    tmp_path, monkeypatch, is_stale
):
    baked(lambda *_: None)
    bpy.data.objects["Wall"].location.y = is_stale
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    monkeypatch.setattr(staleness, "READER", "Blender 9.9")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert s.status() == ("STALE" if is_stale else "BAKED")
    bpy.data.objects["Wall"].location.x = 1
    assert s.status() == "STALE"


def disable(obj, how):
    if how == "object":
        obj.hide_viewport = True
    elif how == "collection":
        s.collection(obj).hide_viewport = True
    else:
        layer_of(obj).exclude = True


def keyed_jet():
    s.key((jet := s.jet()).waterworks.jet, "speed", {1: 3, 5: 9})
    return jet


def driven_snow():
    (snow := s.snow(count=9)).waterworks.snow.driver_add("gusts").driver.expression = "frame"
    return snow


@pytest.mark.parametrize("how", ["object", "collection", "excluded"])
@pytest.mark.parametrize("make", [s.ocean, lambda: s.floating(s.slab()), keyed_jet, driven_snow])
def test_an_effect_that_blender_does_not_evaluate_is_refused_by_name(make, how):
    s.scene().frame_end = FRAMES
    s.water((0, 0, -9), viewport_detail=4)
    s.jet((0, 9, 0))
    disable(obj := make(), how)
    with pytest.raises(RuntimeError, match=f'"{obj.name}" is (disabled|excluded)'):
        ww.bake()
    assert s.status() == "LIVE"


def test_still_effects_that_are_disabled_in_viewports_bake_right(tmp_path):
    s.scene().frame_end = 30
    s.water((0, 0, 1), detail=8), s.floating(s.slab((0, 9, 1.2))), s.jet((0, 0, 2), drop_rate=200)
    ww.bake()
    expected = shots.rendered(30)
    for name in ("Water", "Jet"):
        bpy.data.objects[name].hide_viewport = True
    assert s.status() in ("BAKED", "STALE")
    s.reopen(tmp_path)
    ww.bake()
    shots.assert_same(shots.rendered(30), expected)


ON_A_FARM = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
bpy.context.scene.frame_set(25)
print("Height", round(bpy.data.objects["Crate"].matrix_world.translation.z, 1))
"""


def test_the_users_bodies_in_a_jets_way_are_baked_with_it_and_freed_with_it(tmp_path):
    s.scene().frame_end = 30
    s.rigid(s.box((9, 9, 0.2)), type="PASSIVE")
    s.rigid(s.box((1, 1, 1), (2, 0, 3), "Crate"))
    s.jet((0, 0, 1), 0)
    ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert "Height 0.6" in python("-c", ON_A_FARM, tmp_path / "shot.blend")
    ww.free_bake()
    assert not s.scene().rigidbody_world.point_cache.is_baked


def test_bodies_that_no_effect_meets_are_left_unbaked():
    s.scene().frame_end = FRAMES
    s.rigid(crate := s.box((1, 1, 1)))
    s.jet(colliders=bpy.data.collections.new("None"))
    ww.bake()
    crate.location.z = 5
    assert (s.scene().rigidbody_world.point_cache.is_baked, s.status()) == (False, "BAKED")


@pytest.mark.parametrize("button", ["free_bake", "bake"])
def test_a_linked_copy_of_the_scene_cannot_spoil_a_bake_unnoticed(button):
    shots.build(FRAMES)
    ww.bake()
    first = s.scene()
    bpy.ops.scene.new(type="LINK_COPY")
    s.scene().frame_end = 3
    getattr(ww, button)()
    bpy.context.window.scene = first
    assert s.status() == "STALE"
    ww.bake()
    assert s.status() == "BAKED"
    assert len(renders.probe()["Slab"].points) == 8


@pytest.mark.parametrize("start", [1001, 3, -20])
def test_bodies_move_after_the_start_has_moved(start):
    s.water(viewport_detail=4)
    slab = s.floating(s.slab())
    played = s.play(12, each=lambda: s.position(slab))
    s.scene().frame_start = start
    moved = s.play(s.scene().frame_start + 11, each=lambda: s.position(slab))
    assert np.array(moved) == approx(np.array(played), abs=1e-5)


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_keys_match_under_delta_transforms_and_a_constraint(mode):
    s.scene().frame_end = 12
    s.water(viewport_detail=4)
    slab = s.slab(parent=s.empty((0, 1, 0), rotation_euler=(0, 0, 1)), rotation_mode=mode)
    s.assign(slab, delta_location=(2, 0, 0.1), delta_scale=(1, 1.5, 1))
    s.assign(slab, delta_rotation_euler=(0.1, 0, 0.7), delta_rotation_quaternion=(1, 0.1, 0, 0.4))
    s.assign(slab.constraints.new("LIMIT_LOCATION"), use_min_z=True, min_z=0.3)
    s.floating(slab)
    played = s.play(12, each=lambda: np.array(slab.matrix_world))
    ww.bake_to_keyframes()
    assert np.array(s.play(12, each=lambda: np.array(slab.matrix_world))) == approx(
        np.array(played), abs=1e-4
    )
