"""The `ctypes` guard on a Blender that it does not know: it checks itself, or tells the user."""

import ctypes

import bpy
import pytest

from support import scenes as s
from support.scenes import ww
from waterworks.scene.rig import guard, pushers
from waterworks.scene.shot import advice

pytestmark = pytest.mark.every_version
REAL = guard._RigidBodyCon


@pytest.fixture(autouse=True)
def _a_later_blender(monkeypatch):
    monkeypatch.setattr(guard, "_LAST_TESTED", (4, 0))
    for name in ("has_seen_it_empty", "has_seen_it_filled", "has_failed"):
        monkeypatch.setattr(guard._Findings, name, False)


def played():
    s.water(viewport_detail=8)
    body = s.floating(s.slab())
    s.play(4)
    return body


def pointers():
    addresses = [motor.rigid_body_constraint.as_pointer() for motor in pushers.all_in(s.scene())]
    return [REAL.from_address(address).physics_constraint for address in addresses]


def test_it_checks_itself_and_works_on():
    body = played()
    assert all(pointers())
    bpy.data.objects.remove(body)
    s.play(6, first=5)
    assert not any(pointers())
    assert not advice.on_bake(s.scene())


class Shifted(ctypes.Structure):
    _fields_ = (("new", ctypes.c_void_p), *REAL._fields_)


class WithAnotherLastField(ctypes.Structure):
    """It has the settings where they are, and then something that is never empty."""

    _fields_ = REAL._fields_[:-1]
    physics_constraint = property(lambda _: 1)  # a write to it raises


@pytest.mark.parametrize("struct", [Shifted, WithAnotherLastField])
def test_it_writes_nothing_and_tells_the_user_if_the_struct_has_changed(
    struct, monkeypatch, capsys
):
    """To the guard, a change in its picture of the struct is the same as one in Blender's."""
    monkeypatch.setattr(guard, "_RigidBodyCon", struct)
    played()
    assert [note.text for note in advice.on_bake(s.scene())] == [guard.UNGUARDED]
    assert not guard.disown(pushers.all_in(s.scene())[0].rigid_body_constraint)
    assert all(pointers())
    ww.remove()
    s.play(4)
    assert not pushers.all_in(s.scene())
    assert capsys.readouterr().out.count(guard.UNGUARDED) == 1
