"""A new effect is its description and a line in the table, and meets the others only through it."""

import re
from unittest import mock

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes as s
from support.scenes import ROOT, ww
from waterworks import handlers
from waterworks.physics.impacts import id_of
from waterworks.properties.effects import kinds_of, mark, unmark
from waterworks.properties.kinds import Kind
from waterworks.scene.access.step import PushingEffect
from waterworks.scene.shot import table, undo


class Balloon(PushingEffect):
    """It lifts what carries it by 1 kN, and notes the water that lands there."""

    kind = Kind.COVER  # whose place it takes, as a test cannot add a kind

    def __init__(self):
        self.caught = {}

    def pushed(self, scene):
        return self.carriers(scene)

    def push(self, scene, step, impacts):
        for obj in self.carriers(scene):
            step.load[step.bodies.index(obj), 2] += 1000

    def catch(self, scene):
        found = table.impacts_between(
            scene, (scene.frame_current - 1) / 24, scene.frame_current / 24
        )
        targets = [id_of(obj.session_uid) for obj in self.carriers(scene)]
        self.caught[scene.frame_current] = found[np.isin(found["target"], targets)]

    def remove(self, scene, carriers):
        for obj in carriers:
            unmark(obj, self.kind)
        return []


@pytest.fixture
def balloon(monkeypatch):
    added = Balloon()
    others = [each for each in table.EFFECTS if each.kind != added.kind]
    monkeypatch.setattr(table, "EFFECTS", (added, *others))
    return added


def tie(balloon, obj):
    mark(obj, balloon.kind)
    handlers.refresh(bpy.context)


def test_an_effect_pushes_a_plain_rigid_body(balloon):
    s.scene().use_gravity = False
    body = s.rigid(s.box((1, 1, 1)), mass=500, linear_damping=0)
    tie(balloon, body)
    s.play(25)
    assert s.position(body)[2] == approx(1000 / 500 / 2, rel=0.01)


def test_an_object_carries_two_effects_whose_forces_add_up(balloon, tmp_path):
    s.water()
    s.update()
    before = s.inventory()
    raft = s.floating(s.box((2, 2, 0.5), name="Raft"))
    tie(balloon, raft)
    s.scene().frame_end = 120
    ww.bake()
    s.reopen(tmp_path)
    raft = bpy.data.objects["Raft"]
    s.scene().frame_set(120)
    assert (kinds_of(raft), raft.waterworks.kind) == ([Kind.FLOATER, balloon.kind], "FLOATER")
    assert s.draft(raft) == approx(0.25 - 1000 / (9810 * 4), abs=0.002)
    assert s.status() == "BAKED"
    raft.waterworks.cover.depth = 1
    assert s.status() == "STALE"

    s.select(raft)
    ww.remove()
    assert not raft.is_property_set("waterworks")
    mesh = raft.data
    bpy.data.batch_remove([raft, mesh])
    assert s.inventory() == before


def test_an_effect_reads_the_impacts_of_a_jet(balloon):
    ground = s.sheet()
    tie(balloon, ground)
    jet = s.jet(diameter=0.02)
    s.play(72, each=lambda: balloon.catch(s.scene()))
    second = np.concatenate([balloon.caught[frame] for frame in range(49, 73)])
    assert second["volume"].sum() == approx(np.pi * 0.01**2 * 10, rel=0.02)
    assert second["place"].mean(axis=0) == approx((10.194, 0, 0), abs=0.01)
    assert second["velocity"].mean(axis=0) == approx((7.071, 0, -7.071), abs=0.01)
    assert (second["source"] == id_of(jet.session_uid)).all()
    assert 2 < second["time"].min() < second["time"].max() <= 3


def test_the_code_for_a_whole_shot_names_no_effect():
    """Format 1's digest does, and may never change."""
    files = list((ROOT / "scene" / "shot").glob("*.py"))
    assert len(files) > 5
    named = {name for path in files for name in re.findall(r"Kind\.\w+", path.read_text("utf-8"))}
    assert named <= {"Kind.NONE"}


def test_the_timer_leaves_the_rig_alone_while_nothing_happens():
    s.water()
    s.floating(s.slab())
    s.play(3)

    def marks_in_three_ticks():
        with mock.patch.object(undo, "mark_step", wraps=undo.mark_step) as mark_step:
            for _ in range(3):
                handlers._tick()
        return mark_step.call_count

    assert [marks_in_three_ticks(), marks_in_three_ticks()] == [1, 0]
    s.scene().frame_set(1)
    assert marks_in_three_ticks() == 1
    handlers._after_redraw()
    assert marks_in_three_ticks() == 1
