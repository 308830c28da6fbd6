"""Gives values the types that they are known to have, where Blender's own say less."""

from collections.abc import Sequence
from typing import TypeVar, cast

import bpy
from bpy.types import (
    Context,
    Header,
    Menu,
    Mesh,
    Object,
    Operator,
    Panel,
    RigidBodyWorld,
    Scene,
    UILayout,
    UIPopupMenu,
)

from ...physics.arrays import Array

Value = TypeVar("Value")


def some(value: Value | None) -> Value:
    """For a pointer that cannot be empty here."""
    assert value is not None
    return value


def scene_of(context: Context) -> Scene:
    return some(context.scene)


def mesh_of(obj: Object) -> Mesh:
    assert isinstance(obj.data, Mesh)
    return obj.data


def world_of(scene: Scene) -> RigidBodyWorld:
    return some(scene.rigidbody_world)


def layout_of(owner: Header | Panel | Menu | Operator | UIPopupMenu) -> UILayout:
    return some(owner.layout)


def numbers(array: "bpy.types.bpy_prop_array") -> Sequence[float]:
    return cast(Sequence[float], array)


def as_sequence(array: Array) -> Sequence[float]:
    """Blender takes a numpy array wherever it takes a sequence or a buffer."""
    return cast(Sequence[float], array)
