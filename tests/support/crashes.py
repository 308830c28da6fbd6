"""Replays the crashes that docs/limits.md calls Blender's own, with no add-on and none of its data.

Run it with `python3 tools/run.py stress --crashes`, on bpy 4.2 first.
"""

import os
import subprocess
import sys
from pathlib import Path

import bpy

ROUNDS = 3  # a read of freed memory crashes only now and then
OLD_LIBRARY = Path(__file__).resolve().parents[2] / ".dev" / "saved-by-blender-4.blend"
REPLAYS = {}  # each with the versions on which it crashes, of 4.2 and 5.2


def crashes_on(*versions):
    return lambda replay: REPLAYS.setdefault(replay.__name__, (replay, versions))[0]


def scene():
    return bpy.context.scene


def update():
    bpy.context.view_layer.update()


def play(first=1, last=6):
    for frame in range(first, last + 1):
        scene().frame_set(frame)


def play_every_scene():
    """On from where it was, and then afresh."""
    for each in bpy.data.scenes:
        bpy.context.window.scene = each
        play(7, 9)
        if each.rigidbody_world:
            each.rigidbody_world.time_scale = 1
        play()


def body(x=0):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(x, 0, 0))
    bpy.ops.rigidbody.object_add()
    return bpy.context.object


def joint(name="A Joint"):
    ends = body(), body(2)
    bpy.ops.object.empty_add()
    bpy.ops.rigidbody.constraint_add(type="POINT")
    obj = bpy.context.object
    obj.name, obj.rigid_body_constraint.object1, obj.rigid_body_constraint.object2 = name, *ends
    return obj


def played(obj):
    play()
    return obj


def a_body_in_a_second_world():
    played(body())
    bpy.context.window.scene = bpy.data.scenes.new("Second")
    return played(body())


def show_only_in(collection, obj):
    scene().collection.children.link(collection)
    scene().collection.objects.unlink(obj)
    play()


def with_nodes(obj):
    group = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    obj.modifiers.new("Nodes", "NODES").node_group = group
    return group, group.nodes.new("NodeGroupOutput")


# What is safe, to show that the rest does not crash for some other reason.


@crashes_on()
def delete_a_constraint():
    played(joint())
    bpy.ops.object.delete()


@crashes_on()
def delete_a_body_of_a_second_world():
    a_body_in_a_second_world()
    bpy.ops.object.delete()


@crashes_on()
def remove_a_body_of_the_first_world():
    a_body_in_a_second_world()
    bpy.data.objects.remove(bpy.data.objects["Cube"])


# What Waterworks guards against, in a file with an effect.


@crashes_on("4.2", "5.2")
def undo_the_move_of_a_body():
    played(body())
    scene().frame_set(1)
    bpy.ops.ed.undo_push()
    for _ in range(3):
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(1, 0, 0))
        update()
    bpy.ops.ed.undo()


@crashes_on("4.2", "5.2")
def undo_the_move_of_a_constraint():
    obj = joint("Rope")
    bpy.ops.ed.undo_push()
    play()
    bpy.ops.ed.undo_push()
    obj.location.x, obj.rigid_body_constraint.object1.location.x = 1, -1
    scene().frame_set(1)
    bpy.ops.ed.undo_push()
    play()
    bpy.ops.ed.undo()


@crashes_on("4.2")
def delete_a_body_that_a_constraint_holds():
    obj = played(joint())
    obj.select_set(False)
    obj.rigid_body_constraint.object1.select_set(True)
    bpy.ops.object.delete()


@crashes_on("4.2", "5.2")
def play_a_scene_and_its_linked_copy():
    played(body())
    bpy.ops.scene.new(type="LINK_COPY")
    play_every_scene()


@crashes_on("5.2")
def close_a_file_whose_constraint_sorts_after_its_bodies():
    played(joint("Rope"))


# What it cannot guard against.


@crashes_on("4.2", "5.2")
def remove_a_constraint():
    bpy.data.objects.remove(played(joint()))


@crashes_on("4.2", "5.2")
def delete_a_constraint_globally():
    played(joint())
    bpy.ops.object.delete(use_global=True)


@crashes_on("4.2", "5.2")
def remove_a_body_of_a_second_world():
    bpy.data.objects.remove(a_body_in_a_second_world())


@crashes_on("4.2", "5.2")
def delete_a_body_that_only_a_second_world_holds():
    obj = a_body_in_a_second_world()
    show_only_in(scene().rigidbody_world.collection, obj)
    obj.select_set(True)
    bpy.ops.object.delete()


@crashes_on("4.2", "5.2")
def purge_a_body_of_a_second_world():
    obj = a_body_in_a_second_world()
    for collection in obj.users_collection:
        collection.objects.unlink(obj)
    bpy.data.orphans_purge()


@crashes_on("4.2", "5.2")
def take_a_held_body_out_of_the_worlds_collection():
    held = played(joint()).rigid_body_constraint.object1
    scene().rigidbody_world.collection.objects.unlink(held)


@crashes_on("4.2", "5.2")
def exclude_the_worlds_constraints_from_the_view_layer():
    obj = joint()
    show_only_in(scene().rigidbody_world.constraints, obj)
    bpy.context.view_layer.layer_collection.children[0].exclude = True


@crashes_on("4.2", "5.2")
def edit_a_constraint_while_the_scene_holds_their_collection():
    obj = joint()
    show_only_in(scene().rigidbody_world.constraints, obj)
    obj.name, obj.rigid_body_constraint.breaking_threshold = "A Rope", 3
    update()


@crashes_on("4.2", "5.2")
def start_runs_with_bodies_whose_meshes_change_at_every_frame():
    """The solver reads a mesh while another thread makes it anew, so this needs two cores."""
    group, output = with_nodes(first := body())
    grid, time = (group.nodes.new(f"GeometryNode{kind}") for kind in ("MeshGrid", "InputSceneTime"))
    group.links.new(time.outputs["Frame"], grid.inputs[0])
    group.links.new(grid.outputs[0], output.inputs[0])
    first.rigid_body.type, first.rigid_body.collision_shape = "PASSIVE", "MESH"
    for _ in range(30):
        bpy.ops.object.duplicate()
    for _ in range(300):
        scene().rigidbody_world.time_scale = 1
        play(1, 2)


@crashes_on("4.2")
def remove_a_disabled_object_that_nodes_make_instances_of():
    bpy.ops.mesh.primitive_cube_add()
    source = bpy.context.object
    bpy.ops.mesh.primitive_cube_add()
    group, output = with_nodes(bpy.context.object)
    info = group.nodes.new("GeometryNodeObjectInfo")
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    group.links.new(info.outputs["Geometry"], output.inputs[0])
    update()
    source.hide_viewport = True
    update()
    bpy.data.objects.remove(source)
    for _ in bpy.context.evaluated_depsgraph_get().object_instances:  # as a viewport does
        pass


@crashes_on("5.2")
def link_again_from_a_library_of_blender_4_that_undo_brought_back():
    def link():
        with bpy.data.libraries.load(str(OLD_LIBRARY), link=True) as (_, wanted):
            wanted.objects = ["Cube"]
        return wanted.objects[0]

    if bpy.app.version < (5, 0):
        bpy.ops.mesh.primitive_cube_add()
        group, _ = with_nodes(bpy.context.object)
        socket = group.interface.new_socket("Material", socket_type="NodeSocketMaterial")
        bpy.context.object.modifiers[0][socket.identifier] = bpy.data.materials.new("Material")
        bpy.ops.wm.save_as_mainfile(filepath=str(OLD_LIBRARY))
        reset()
    bpy.ops.ed.undo_push()
    for edit in (
        lambda: scene().collection.objects.link(link()),
        lambda: bpy.data.libraries.remove(bpy.data.libraries[0]),
    ):
        for action in (edit, bpy.ops.ed.undo_push, bpy.ops.ed.undo, bpy.ops.ed.redo):
            action()
            update()
    link()


def reset():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def main():
    """Gives 1 if any replay does otherwise than is listed for this version."""
    version, surprises = "{}.{}".format(*bpy.app.version), 0
    variables = os.environ | {"MALLOC_PERTURB_": "17"}
    for name, (_, versions) in REPLAYS.items():
        done = subprocess.run([sys.executable, __file__, name], env=variables, capture_output=True)
        outcome = {0: "survives", 1: "raises"}.get(done.returncode, "crashes")
        expected = "crashes" if version in versions else "survives"
        is_surprise = version in ("4.2", "5.2") and outcome != expected
        print(f"{outcome:9}{name}{', which is not as listed' * is_surprise}", flush=True)
        if outcome == "raises":
            print(done.stderr.decode(errors="replace")[-600:])
        surprises += is_surprise
    return int(bool(surprises))


if __name__ == "__main__":
    for _ in range(ROUNDS):
        reset()
        REPLAYS[sys.argv[1]][0]()
        play_every_scene()
    reset()
    os._exit(0)
