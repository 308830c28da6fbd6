"""Files of earlier releases: what is brought up to date, and what is left as it is."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree

from support import scenes as s
from support import schema, shots
from support.scenes import ww
from waterworks.nodes.building import stamps
from waterworks.nodes.building.builder import ROLE
from waterworks.scene.shot import migrations
from waterworks.stored_format import FORMAT_VERSION

pytestmark = pytest.mark.every_version
RELEASED = Path(__file__).parent / "released"
FIRST = str(RELEASED / "format-1.blend")


def our_blocks():
    return [each for each in (*bpy.data.node_groups, *bpy.data.materials) if ROLE in each]


def outdated():
    return sorted(each.name for each in our_blocks() if stamps.is_outdated(each))


def shown_names():
    """Without the inner groups, which differ from format to format."""
    return {kind: [n for n in names if n[0] != "."] for kind, names in s.inventory().items()}


def test_the_stored_schema_is_that_of_its_format():
    """If this fails, raise FORMAT_VERSION. docs/architecture.md says what else that takes."""
    released = json.loads((RELEASED / f"format-{FORMAT_VERSION}.json").read_text())
    assert schema.describe() == released
    # Blender 4.2 marks the link of a field into a socket that takes one value. Later ones do not.
    faulty = {tree.name for tree in bpy.data.node_groups for k in tree.links if not k.is_valid}
    assert not faulty


def test_every_earlier_format_has_a_step():
    assert list(migrations.STEPS) == list(range(1, FORMAT_VERSION))


def test_a_baked_shot_keeps_its_nodes_until_it_is_baked_again():
    bpy.ops.wm.open_mainfile(filepath=FIRST)
    names = shown_names()
    s.play(3)
    assert {
        obj.waterworks.format_version for obj in bpy.data.objects if obj.waterworks.kind != "NONE"
    } == {FORMAT_VERSION}
    assert {"Jet Water", "Water", "Waterworks Jet", "Waterworks Water"} < set(outdated())
    assert not [each.name for each in our_blocks() if stamps.is_given_up(each)]
    ww.bake()
    assert (outdated(), s.status()) == ([], "BAKED")
    groups = [name.replace("Sheltered", "Sheltered Watered") for name in names["node_groups"]]
    today = {
        "images": ["Water Chop", "Water Patterns"],
        "materials": [*names["materials"], "Water Sheet"],
        "node_groups": [
            *(f"Waterworks Blank{each}" for each in ("", " Emblem", " Sheet")),
            *groups,
        ],
    }
    assert shown_names() == names | today
    assert all(each.users for each in our_blocks())
    flakes, before = shots.rendered(30)["Snow"], np.load(FIRST[:-5] + "npz")["Snow"]
    is_kept = KDTree(flakes).query(before)[0] < 1e-4
    assert is_kept.sum() == len(flakes) and before[~is_kept, 2].max() < 0.3  # those under water


def edited_without_the_add_on(folder, edit):
    import waterworks

    waterworks.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=FIRST)
        edit()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "old.blend"))
    finally:
        waterworks.register()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "old.blend"))


def test_what_the_user_has_edited_in_an_old_file_stays_theirs(tmp_path):
    def edit():
        nodes = bpy.data.materials["Water"].node_tree.nodes
        next(node for node in nodes if node.type == "TEX_NOISE").inputs["Scale"].default_value = 9
        bpy.data.node_groups[".Waterworks Coast"].nodes.new("ShaderNodeMath")
        bpy.data.materials["Snow Cover"].name = "Slush"

    edited_without_the_add_on(tmp_path, edit)
    objects = bpy.data.objects
    held = lambda: (  # noqa: E731
        objects["Water"].active_material,
        objects["Jet Water"].modifiers[0].node_group,
        objects["Roof Snow"].active_material,
    )
    before = held()
    ww.free_bake()
    assert held() == before
    assert not stamps.is_outdated(objects["Water"].modifiers[0].node_group)
    ww.add_water()
    assert bpy.context.object.active_material != before[0]


def test_an_old_bake_that_has_lost_its_cache_is_stale(tmp_path):
    edited_without_the_add_on(tmp_path, bpy.ops.ptcache.free_bake_all)
    assert s.status() == "STALE"
    s.reopen(tmp_path)
    assert s.status() == "STALE"


def test_an_old_bake_is_watched_by_the_new_rule(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=FIRST)
    s.reopen(tmp_path)
    assert s.status() == "BAKED"
    bpy.data.objects["Roof"].delta_location.x = 1  # which format 1 did not see
    assert s.status() == "STALE"


def test_grease_pencil_leaves_an_old_bake_baked():
    """Blender 4.2 saved it with format 1, and later ones change that object's type on load."""
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED / "grease-pencil-format-1.blend"))
    assert bpy.data.objects["Notes"].type.startswith("G")
    assert s.status() == "BAKED"


@pytest.mark.parametrize("link", [False, True])
def test_old_effects_that_are_brought_in_are_migrated_unless_linked(link):
    s.camera()
    with bpy.data.libraries.load(FIRST, link=link) as (_, wanted):
        wanted.objects = ["Water", "Snow"]
    for obj in wanted.objects:
        s.scene().collection.objects.link(obj)
    s.update()
    assert {obj.waterworks.format_version for obj in wanted.objects} == {
        1 if link else FORMAT_VERSION
    }
    group = bpy.data.objects["Water"].modifiers[0].node_group
    assert (stamps.find(bpy.data.node_groups, "Waterworks Water") == group) != link
    assert {"Water", "Snow"} <= set(shots.rendered(5))


def test_an_appended_scene_keeps_its_old_bake():
    with bpy.data.libraries.load(FIRST) as (found, wanted):
        wanted.scenes = found.scenes
    bpy.context.window.scene = wanted.scenes[0]
    s.select(bpy.data.objects["Jet"])
    s.update()
    assert s.status() == "BAKED"
    assert "Waterworks Jet" in outdated()
