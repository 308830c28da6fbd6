"""Colliders in large scenes: the right ones are known, and only what changes is read again."""

import math
import random
from unittest import mock

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from support import crowds
from support import scenes as s
from support.jets import hits
from support.scenes import ww
from waterworks import handlers
from waterworks.physics.meshes.boxes import Boxes
from waterworks.scene.colliders import following, listing, reading
from waterworks.scene.colliders.solids import colliders_in


def snapshot(jet):
    s.update()
    return following.snapshot(s.scene(), jet.waterworks.jet.colliders)


def outline(matrix, vertices):
    points = vertices @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3]
    return [*points.min(axis=0), *points.max(axis=0)]


def in_order(rows):
    return np.array(sorted(rows, key=lambda row: np.round(np.array(row, float), 3).tolist()))


def known_to(jet):
    solids = snapshot(jet).solids(lambda bounds: np.ones(len(bounds), bool))
    return in_order([outline(c.matrix, c.geometry.vertices) for c in colliders_in(solids)])


def shown_by_blender():
    """Viewports also show an instancer's child where it stands, and renders do not."""
    return in_order(
        outline(each.matrix_world, np.array([v.co for v in each.object.data.vertices]))
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.object.type == "MESH" and each.show_self and len(each.object.data.polygons)
        if each.is_instance or not (each.object.parent and each.object.parent.is_instancer)
    )


def outside_the_scene(*objects, name="Kit"):
    kit = s.collection(*objects, name=name)
    s.scene().collection.children.unlink(kit)
    return kit


def instance_of(kit, location, **properties):
    return s.empty(location, instance_type="COLLECTION", instance_collection=kit, **properties)


def text():
    bpy.ops.object.text_add(location=(1, 2, 3), rotation=(0.3, 0, 0))
    return bpy.context.object


def nested_collections():
    inner = outside_the_scene(s.box((1, 2, 3), (4, 0, 0)), text(), name="Inner")
    inner.instance_offset = (1, 2, 0.5)
    outer = outside_the_scene(instance_of(inner, (0, 7, 0), scale=(2, 1, 1)), s.box((1, 1, 1)))
    instance_of(outer, (9, 0, 0), rotation_euler=(0.2, 0.4, 1))
    instance_of(outer, (-9, 0, 0), scale=(-1, 1, 1))


def partly_disabled_collection():
    kit = outside_the_scene(s.box((1, 1, 1)), s.box((2, 2, 2), (5, 0, 0), hide_viewport=True))
    kit.children.link(outside_the_scene(s.box((3, 3, 3), (0, 9, 0)), name="Off"))
    kit.children.link(outside_the_scene(s.box((1, 4, 1), (0, -9, 0)), name="On"))
    kit.children["Off"].hide_viewport = True
    instance_of(kit, (1, 1, 1))


def scatter_in_a_collection():
    instance_of(outside_the_scene(crowds.meadow(100, (3, 0, 0), 5)), (0, 0, 4))


def instances_on_faces():
    holder = s.box((4, 4, 4), instance_type="FACES", show_instancer_for_viewport=False)
    s.box((0.3, 0.2, 0.1), parent=holder)


def particles():
    emitter, grain = s.sheet(4), s.box((1, 1, 1), (0, 9, 0))
    settings = emitter.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    s.assign(settings, type="HAIR", count=80, render_type="OBJECT", instance_object=grain)


def metaballs():
    for x in (0, 1):
        bpy.ops.object.metaball_add(location=(x, 0, 5))


@pytest.mark.every_version
@pytest.mark.parametrize(
    "make",
    [
        text,
        nested_collections,
        partly_disabled_collection,
        scatter_in_a_collection,
        instances_on_faces,
        particles,
        metaballs,
    ],
)
def test_the_colliders_are_what_blender_shows(make):
    make()
    expected, jet = shown_by_blender(), s.jet()
    assert len(expected) > 0
    assert known_to(jet) == approx(expected, abs=1e-4)


@pytest.mark.every_version
@pytest.mark.parametrize("has_instances", [False, True])
def test_a_wall_that_is_hidden_with_the_eye_still_stops_the_water(has_instances):
    wall = s.box((1, 9, 9), (3, 0, 0))
    if has_instances:
        wall.modifiers.new("Dust", "PARTICLE_SYSTEM")
    wall.hide_set(True)
    jet = s.jet()
    s.play(30)
    assert hits(jet)["hit_point"][:, 0] == approx(2.5, abs=1e-4)


def test_a_template_is_hit_only_where_it_renders():
    holder, jet = s.mesh("Places", [(2, 0, 0)], []), s.jet()
    s.box((1, 9, 9), (3, 0, 0), parent=holder)
    for kind, face in (("NONE", 2.5), ("VERTS", 4.5), ("NONE", 2.5)):
        holder.instance_type = kind
        s.update()
        s.play(30)
        assert hits(jet)["hit_point"][:, 0] == approx(face, abs=1e-4)


def test_a_script_can_make_a_wall_unseen_and_play_at_once():
    s.sheet()
    wall, jet = s.box((1, 9, 9), (3, 0, 0)), s.jet()
    s.play(3)
    for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow"):
        setattr(wall, f"visible_{ray}", False)
    for frame in range(1, 48):
        s.scene().frame_set(frame)
    assert hits(jet)["hit_point"][:, 0] == approx(10.194, abs=0.01)


class Editor:
    """Each method is one thing that a user does to a set."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.kit = outside_the_scene(s.box((1, 1, 1)), s.box((1, 2, 1), (3, 0, 0)))
        instance_of(self.kit, (0, 5, 0))
        self.group = s.collection(s.box((1, 1, 2), (4, 0, 0)), crowds.keyed_prop())
        crowds.meadow(100, (5, 0, 0), 4)
        s.shaded(s.box((1, 1, 1), (2, 2, 0)), "ShaderNodeBsdfDiffuse")

    def pick(self):
        plain = (obj for obj in bpy.data.objects if not obj.is_property_set("waterworks"))
        return self.chance.choice(list(plain))

    def move(self):
        self.pick().location.x += 1

    def reshape(self):
        mesh = self.pick().data
        if mesh and mesh.vertices:
            mesh.vertices[0].co.z += 0.5

    def switch(self):
        name = self.chance.choice(["hide_viewport", "hide_render"])
        owner = self.chance.choice([self.pick(), self.pick(), self.group])
        setattr(owner, name, not getattr(owner, name))

    def blink(self):
        name = self.chance.choice(["hide_viewport", "hide_render"])
        s.key(self.pick(), name, {1: False, 3: True, 6: False}, "CONSTANT")

    def make_unseen(self):
        obj, is_seen = self.pick(), self.chance.random() < 0.5
        for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow"):
            setattr(obj, f"visible_{ray}", is_seen)

    def shade(self):
        if (obj := self.pick()).type == "MESH":
            obj.data.materials.clear()
            s.shaded(obj, self.chance.choice(["ShaderNodeBsdfTransparent", "ShaderNodeEmission"]))

    def relink_shader(self):
        theirs = [each for each in bpy.data.materials if "waterworks_role" not in each]
        tree = self.chance.choice(theirs).node_tree
        node = tree.nodes.new(
            self.chance.choice(["ShaderNodeBsdfTransparent", "ShaderNodeEmission"])
        )
        tree.links.new(node.outputs[0], tree.get_output_node("ALL").inputs["Surface"])

    def add(self):
        obj = s.box((1, 1, 1), (self.chance.random(), 0, 3))
        if self.chance.random() < 0.5:
            self.kit.objects.link(obj)

    def delete(self):
        """Blender 4.2 crashes if the source of node instances is deleted while it is disabled."""
        if len(bpy.data.objects) > 8 and (obj := self.pick()).name != "Blade":
            bpy.data.objects.remove(obj)

    def hide(self):
        obj = self.pick()
        if obj.name in bpy.context.view_layer.objects:
            obj.hide_set(not obj.hide_get())

    def shift_the_kit(self):
        self.kit.instance_offset.x += 1

    def change_frame(self):
        s.scene().frame_set(self.chance.randint(1, 8))


@pytest.mark.parametrize("seed", range(6))
def test_following_edits_gives_what_reading_afresh_does(seed):
    editor, jet = Editor(seed), s.jet()
    edits = [name for name in vars(Editor) if name[0] != "_" and name != "pick"]
    for _ in range(40):
        done = editor.chance.choices(edits, k=3)
        for name in done:
            getattr(editor, name)()
            s.update()
        followed = snapshot(jet).digest
        handlers.refresh(bpy.context)
        assert followed == snapshot(jet).digest, done


@pytest.fixture
def work():
    """What is read from here on: the objects, whether by a walk, and how many natures."""

    def spy(owner, name):
        return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))

    with (
        spy(reading.Reading, "_read_directly") as read,
        spy(reading.Reading, "_walk") as walk,
        spy(listing, "_nature_of") as nature,
    ):

        def since_last():
            names = {call.args[1].name for call in read.call_args_list}
            found = names, walk.called, nature.call_count
            for each in (read, walk, nature):
                each.reset_mock()
            return found

        yield since_last


@pytest.mark.parametrize("is_an_instance", [False, True])
def test_a_frame_and_an_edit_read_only_what_they_change(work, is_an_instance):
    crowds.meadow(400)
    rocks = crowds.copies(s.box((1, 1, 1), (100, 0, 0), "Rock"), 200)
    prop = crowds.keyed_prop()
    if is_an_instance:
        kit = outside_the_scene(s.box((1, 1, 1)))
        prop = instance_of(kit, (0, 0, 0), name="Carried", parent=prop)
    s.jet()
    s.play(3)
    work()
    s.play(10, 4)
    assert work() == ({prop.name} - {"Prop"}, False, 0)  # a plain mesh needs only its matrix
    rocks[7].location.z += 1
    s.update()
    assert work() == ({"Rock 7"}, False, 1)


def test_what_is_not_among_the_colliders_is_never_read(work):
    crowds.meadow(400)
    named = s.collection(s.sheet())
    jet = s.jet(colliders=named)
    s.update()
    work()
    crowds.keyed_prop()
    s.play(40)
    ww.bake()
    assert work()[:2] == ({"Ground"}, False)
    assert hits(jet)["hit_point"][:, 2] == approx(0, abs=1e-4)


def test_a_jet_lands_on_the_tiles_of_a_scatter():
    crowds.scatter(s.box((1, 1, 0.4), (0, 90, 0)), 900, 29, (0, 0, 0))
    jet = s.jet((0, 0, 1))
    s.play(60)
    assert hits(jet)["hit_point"][:, 2] == approx(0.2, abs=1e-4)


def test_a_jet_lands_on_one_of_many_objects():
    crowds.copies(s.box((1, 1, 0.4), (-14.2, -14.2, 0)), 900, spacing=1)
    jet = s.jet((0, 0, 1))
    s.play(60)
    assert hits(jet)["hit_point"][:, 2] == approx(0.2, abs=1e-4)


def test_nothing_passes_an_approaching_scatter():
    wall = crowds.scatter(s.box((1, 1, 0.1), (0, 90, 0)), 100, 9, (8, 0, 1))
    wall.rotation_euler.y = math.pi / 2
    s.key(wall, "location", {1: (8, 0.3, 1), 25: (-2, 0.3, 1)})
    jet = s.jet((0, 0, 1.2), 0, speed=50)
    s.play(12)
    assert hits(jet)["hit_velocity"][-1] == approx((-10, 0, 0), abs=1e-3)
    assert hits(jet)["hit_point"][-1, 0] == approx(8 - 10 * 11 / 24, abs=0.5)


@given(st.integers(0, 10_000), st.integers(1, 700))
def test_a_path_meets_every_box_that_it_enters_and_few_others(seed, count):
    chance = np.random.default_rng(seed)
    low = chance.uniform(0, 10, (count, 3))
    bounds = np.stack([low, low + chance.uniform(0.2, 1, (count, 3))], axis=1)
    paths = chance.uniform(0, 10, (4, 3, 3))
    paths[0, :, 2] = 5  # level, so that a direction has a zero in it
    shares = np.linspace(0, 1, 400)[:, None, None, None]
    points = (
        (paths[:, :-1] + shares * np.diff(paths, axis=1)).transpose(1, 0, 2, 3).reshape(4, -1, 3)
    )

    def entered(margin):
        low, high = bounds[:, 0, None, None] - margin, bounds[:, 1, None, None] + margin
        return ((points >= low) & (points <= high)).all(axis=3).any(axis=2)

    met = np.zeros((count, 4), bool)
    for box, rows in Boxes(bounds).met_by(paths):
        met[box, rows] = True
    assert (met >= entered(0)).all()
    assert count <= 16 or (met <= entered(0.05)).all()
