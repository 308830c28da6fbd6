"""Only what is still as Waterworks made it is ever deleted or overwritten."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders, shots
from support import scenes as s
from support.jets import packets
from support.scenes import ww
from waterworks.properties.effects import kind_of


def bake_the_world():
    cache = s.assign(s.scene().rigidbody_world.point_cache, frame_end=12)
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    return cache


def test_the_users_own_bake_outlasts_every_button():
    s.scene().frame_end = 12
    s.water(viewport_detail=4)
    slab, crate = s.floating(s.slab()), s.rigid(s.box((1, 1, 1), (20, 0, 3)))
    played = s.play(12, each=lambda: [s.position(slab), s.position(crate)])
    s.scene().frame_set(1)
    cache = bake_the_world()
    for obj, operator in ((s.slab((5, 0, 0)), ww.make_float), (slab, ww.remove)):
        s.select(obj)
        with pytest.raises(RuntimeError, match="Click Delete Bake"):
            operator()
    s.jet((18, 0, 3), 0, push=True)
    for operator in (ww.bake, ww.free_bake, ww.remove):
        operator()
        assert cache.is_baked
    s.scene().frame_set(9)
    assert np.array([s.position(slab), s.position(crate)]) == approx(np.array(played[8]), abs=1e-5)


def test_a_bake_that_the_user_makes_after_deleting_ours_is_theirs():
    s.scene().frame_end = 12
    s.water(viewport_detail=4)
    s.floating(s.slab())
    ww.bake()
    bpy.ops.ptcache.free_bake_all()
    assert s.status() == "STALE"
    cache = bake_the_world()
    ww.free_bake()
    assert cache.is_baked


def node_of(block, kind):
    return next(n for n in getattr(block, "node_tree", block).nodes if n.type == kind)


def with_more_murk(material):
    node_of(material, "PRINCIPLED_VOLUME").inputs["Anisotropy"].default_value = 0.123
    return material


def with_a_sine(group):
    node_of(group, "MATH").operation = "SINE"
    return group


def with_node(group, kind):
    return group.nodes.new(kind).id_data


EDITS = {
    "name": lambda water: s.assign(water.active_material, name="Graded Sea"),
    "colour": lambda water: s.assign(water.active_material, diffuse_color=(1, 0, 0, 1)),
    "value": lambda water: with_more_murk(water.active_material),
    "operation": lambda water: with_a_sine(water.modifiers[0].node_group),
    "new node": lambda water: with_node(water.modifiers[0].node_group, "ShaderNodeMath"),
    "inner group": lambda _: with_node(
        bpy.data.node_groups[".Waterworks Blend Numbers"], "NodeFrame"
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_material_or_group_outlasts_its_effect_and_a_save(edit, tmp_path):
    block = EDITS[edit](s.water())
    name, kind = block.name, "materials" if block.id_type == "MATERIAL" else "node_groups"
    ww.remove()
    s.reopen(tmp_path)
    assert name in s.inventory()[kind]
    trees = {group.bl_idname for group in bpy.data.node_groups}
    if kind == "materials":
        assert trees == {"ShaderNodeTree"} and all(group.users for group in bpy.data.node_groups)
    else:
        assert s.inventory()["materials"] == []


def test_tidying_our_nodes_is_no_edit():
    for node in s.water().modifiers[0].node_group.nodes:
        s.assign(node, location=(0, 0), select=True, hide=True)
    ww.remove()
    assert s.inventory()["node_groups"] == []


def test_edited_snow_nodes_stay_and_a_note_offers_ours():
    snow = s.snow(count=10)
    edited = snow.modifiers[0].node_group
    edited.nodes.new("ShaderNodeMath")
    edited.interface.remove(edited.interface.items_tree["Flake"])
    snow.waterworks.snow.loop = True
    s.play(2)
    assert snow.modifiers[0].node_group == edited
    s.press(*s.notes(snow))
    assert snow.modifiers[0].node_group.name == "Waterworks Snow Round Looped"
    assert (s.notes(snow), edited.use_fake_user) == ([], True)


def test_an_image_that_the_user_puts_in_the_snows_material_stays():
    node = node_of(s.snow(count=10).active_material, "TEX_IMAGE")
    image = node.image = bpy.data.images.new("Mine", 4, 4)
    s.update()
    s.play(2)
    assert node.image == image


def test_remove_restores_the_users_rigid_body_but_not_over_a_later_change():
    s.water(viewport_detail=4)
    bpy.ops.mesh.primitive_monkey_add()
    monkey = s.rigid(bpy.context.object, type="PASSIVE", mass=3, use_deactivation=True)
    names = [
        each.identifier for each in monkey.rigid_body.bl_rna.properties if each.type != "POINTER"
    ]
    settings = lambda: {n: str(np.array(getattr(monkey.rigid_body, n))) for n in names}  # noqa: E731
    before = settings()
    s.floating(monkey)
    s.floating(monkey, density=100)
    monkey.rigid_body.mesh_source = "BASE"
    s.play(3)
    ww.remove()
    assert settings() == before | {"mesh_source": "BASE"}
    assert s.inventory()["objects"] == ["Suzanne", "Water", s.FIELD]


def test_remove_gives_the_world_the_users_collection_of_constraints_back():
    s.water(viewport_detail=4)
    s.constraint("POINT", *(s.rigid(s.box((1, 1, 1), (x, 9, 0))) for x in (0, 2)))
    world = s.scene().rigidbody_world
    theirs = world.constraints
    s.scene().collection.children.link(theirs)
    s.floating(s.slab())
    s.play(3)
    ww.remove()
    assert world.constraints == theirs
    assert s.inventory()["collections"] == ["RigidBodyConstraints", "RigidBodyWorld"]


@pytest.mark.parametrize("add", [s.jet, s.water, s.snow])
@pytest.mark.parametrize(
    "how", ["plain child", "keyed child", "child of a keyed one", "constraint"]
)
def test_what_follows_a_removed_effect_moves_as_before(add, how):
    s.camera()
    obj, prop = s.assign(add(), location=(1, 2, 3)), s.box((1, 1, 1), (0, 1, 0))
    if how == "constraint":
        prop.constraints.new("COPY_LOCATION").target = obj
    else:
        prop.parent = obj
    if "keyed" in how:
        s.key(prop if how == "keyed child" else obj, "location", {1: (0, 0, 0), 5: (4, 0, 0)})
    path = s.play(5, each=lambda: np.array(prop.matrix_world))
    s.select(obj)
    ww.remove()
    assert np.array(s.play(5, each=lambda: np.array(prop.matrix_world))) == approx(
        np.array(path), abs=1e-5
    )
    assert {kind_of(each) for each in bpy.data.objects} == {"NONE"}
    assert len(bpy.data.objects) == (2 if how == "plain child" else 3)
    assert s.inventory()["node_groups"] == s.inventory()["materials"] == []


def test_a_stream_stays_in_a_collection_of_the_users_and_follows_its_nozzle():
    jet = s.jet()
    stream, lit = jet.waterworks.jet.stream, bpy.data.collections.new("Light Linking")
    lit.objects.link(stream)
    moved = s.collection(jet)
    s.update()
    assert set(stream.users_collection) == {lit, moved}


def hooked(body, other):
    s.assign(other.modifiers.new("Hook", "HOOK"), object=body).vertex_indices_set([0, 1])


def driven(body, other):
    variable = s.assign(other.driver_add("location", 2).driver, type="SUM").variables.new()
    s.assign(s.assign(variable, type="TRANSFORMS").targets[0], id=body, transform_type="LOC_X")


# Each makes `other` depend on the body, and says whether the origin can still move.
DEPENDANTS = {
    "child of": (lambda b, o: s.assign(o.constraints.new("CHILD_OF"), target=b), True),
    "hook": (hooked, True),
    "boolean": (lambda b, o: s.assign(o.modifiers.new("Cut", "BOOLEAN"), object=b), True),
    "mirror": (lambda b, o: s.assign(o.modifiers.new("Mirror", "MIRROR"), mirror_object=b), False),
    "copy location": (lambda b, o: s.assign(o.constraints.new("COPY_LOCATION"), target=b), False),
    "track to": (lambda b, o: s.assign(o.constraints.new("TRACK_TO"), target=b), False),
    "driver": (driven, False),
}


@pytest.mark.parametrize("scale", [1, -1])
@pytest.mark.parametrize("kind", DEPENDANTS)
def test_nothing_that_depends_on_a_bodys_origin_moves(kind, scale):
    s.plain_water(viewport_detail=4)
    body = s.slab((0, 0, 0.1), offset=(0.3, 0, 0.1), scale=(scale, 1, 1))
    other = s.box((1, 1, 1), (1, 0, 0.5))
    depend, can_move = DEPENDANTS[kind]
    depend(body, other)
    before = [np.sort(s.world_vertices(obj), axis=0) for obj in (body, other)]
    s.floating(body)
    for obj, places in zip((body, other), before, strict=True):
        assert np.sort(s.world_vertices(obj), axis=0) == approx(places, abs=1e-4)
    assert (abs(body.location.x) > 0.2) == can_move
    if scale == 1:
        s.play_until_still(body, seconds=10, within=3e-3)
        assert s.draft(body) == approx(0.25, rel=0.02)


@pytest.mark.parametrize("with_a_boolean", [False, True])
def test_a_body_renders_where_it_did_whatever_its_own_modifiers(with_a_boolean):
    s.water(detail=4)
    body = s.box((1, 2, 0.5), offset=(0.7, 0.3, 0))
    body.modifiers.new("Mirror", "MIRROR").show_viewport = False
    if with_a_boolean:
        body.modifiers.new("Cut", "BOOLEAN").object = s.box((0.3, 0.3, 2), (0.7, 0, 0))
    before = renders.probe()[body.name].points, s.world_vertices(body)
    s.floating(body)
    assert renders.probe()[body.name].points == approx(before[0], abs=1e-4)
    assert s.world_vertices(body) == approx(before[1], abs=1e-4)


def in_edit_mode(operator, **arguments):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    operator(**arguments)
    s.play(3)
    bpy.ops.object.mode_set(mode="OBJECT")


def join_into(target, other):
    s.select(other, target)
    bpy.ops.object.join()


ACTIONS = {
    "convert": lambda _: bpy.ops.object.convert(target="MESH"),
    "convert a copy": lambda _: bpy.ops.object.convert(target="MESH", keep_original=True),
    "convert to a curve": lambda _: bpy.ops.object.convert(target="CURVE"),
    "duplicate": lambda _: bpy.ops.object.duplicate(),
    "duplicate linked": lambda _: bpy.ops.object.duplicate(linked=True),
    "join a model to it": lambda obj: join_into(obj, s.box((1, 1, 1), (30, 0, 0), "Mine")),
    "join it to a model": lambda obj: join_into(s.box((1, 1, 1), (30, 0, 0), "Mine"), obj),
    "edit mode": lambda _: in_edit_mode(lambda: None),
    "merge by distance": lambda _: in_edit_mode(bpy.ops.mesh.remove_doubles),
    "delete its vertices": lambda _: in_edit_mode(bpy.ops.mesh.delete),
    "apply transforms": lambda _: bpy.ops.object.transform_apply(),
}
WORKS_ON = ("convert a copy", "edit mode", "merge by distance", "apply transforms")


@pytest.mark.long
@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize("name", ["Jet Water", "Water", "Snow", "Roof Snow", "Slab"])
def test_any_action_on_an_effects_object_leaves_it_working_or_the_users(name, is_baked, tmp_path):
    shots.build(frames=6, splash=0.1)
    s.assign(bpy.data.objects["Water"], location=(1, 0, 0.1), scale=(2, 1, 1))
    s.scene().waterworks.show_geometry = True
    s.update()
    ww.bake() if is_baked else s.play(6)
    expected = shots.rendered(6)[name]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    for action, act in ACTIONS.items():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        s.scene().frame_set(1)
        s.select(obj := s.assign(bpy.data.objects[name], hide_select=False))
        act(obj)
        result = bpy.context.object
        result.name = result.name if result == obj else "Result"
        if action == "convert a copy":  # which would shelter the cover, or take the water's body
            result.location.y += 200
        s.play(6)
        found = shots.rendered(6)
        assert result.name in s.scene().objects, action
        if (
            is_baked
            and name == "Jet Water"
            and action in ("merge by distance", "delete its vertices")
        ):
            assert s.status() == "STALE", action
        elif action in WORKS_ON and name != "Slab":
            assert found[name] == approx(expected, abs=1e-3), action
        if "join" in action:
            assert abs(found[result.name][:, 0] - 30).min() < 0.6 or name == "Slab", action
        assert len(packets(bpy.data.objects["Jet"])) or is_baked, action

        plain = [obj.name for obj in s.scene().objects if kind_of(obj) == "NONE"]
        s.select(*(obj for obj in s.scene().objects if not obj.hide_select))
        ww.remove()
        assert set(plain) <= set(s.scene().objects.keys()), action
