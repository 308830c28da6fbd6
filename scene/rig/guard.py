"""Keeps Blender from freeing a constraint after its bodies. This is the only use of `ctypes`.

From 4.5, freeing a constraint reads both its bodies. Blender frees a deleted body first and tells
no handler, so the constraint can never be freed safely, and no call lets go of it. The guard
clears Blender's pointer to it, which leaks 1.4 kB.

It writes only if the struct holds the settings where it expects them. On a Blender that it has
not been tested on, it must also see the last field empty before the solver runs and filled after,
as only that pointer is. If a check fails, the user is told.
"""

import ctypes
from collections.abc import Iterable

import bpy
from bpy.types import Object, RigidBodyConstraint

from ..access import objects
from ..access.narrow import some

_LAST_TESTED = (5, 3)
UNGUARDED = (
    "In this version of Blender, deleting a body that has played, or undoing, can crash. "
    "Use Remove on bodies, save often, and update Waterworks"
)


class _RigidBodyCon(ctypes.Structure):
    """The struct of that name in Blender's DNA_rigidbody_types.h."""

    _fields_ = (
        ("objects", ctypes.c_void_p * 2),
        ("other_settings", ctypes.c_byte * 112),
        ("motor", ctypes.c_float * 4),
        ("physics_constraint", ctypes.c_void_p),
    )


class _Findings:
    has_seen_it_empty = has_seen_it_filled = False
    has_failed = False


def examine_before_run(motor: RigidBodyConstraint) -> None:
    struct = _struct_of(motor)
    _Findings.has_seen_it_empty |= bool(struct and not struct.physics_constraint)


def examine_after_run(motors: list[RigidBodyConstraint]) -> None:
    """Checks the struct's layout on constraints that the solver has just built."""
    structs = list(map(_struct_of, motors))
    _Findings.has_seen_it_filled |= any(each and each.physics_constraint for each in structs)
    is_shown = _Findings.has_seen_it_empty and _Findings.has_seen_it_filled
    if not (all(structs) and (_is_tested() or is_shown)):
        _fail()


def disown(settings: RigidBodyConstraint) -> bool:
    """Clears Blender's pointer. Returns whether the constraint is safe to free, or else warns."""
    struct = _struct_of(settings)
    if struct and not (struct.physics_constraint or _Findings.has_failed):
        return True
    if struct and _is_trusted():
        struct.physics_constraint = None
        return True
    _fail()
    return False


def switch_off(obj: Object) -> bool:
    """Disables and disowns an object's constraint. Returns whether it is safe to delete."""
    if obj.rigid_body_constraint is None:
        return True
    objects.assign(obj.rigid_body_constraint, "enabled", False)
    return disown(obj.rigid_body_constraint)


def disown_built(constraints: Iterable[Object]) -> list[Object]:
    """Disowns the constraints that the solver has built, and returns them. Their settings stay."""
    built = [obj for obj in constraints if _is_built(obj.rigid_body_constraint)]
    with objects.in_context(scene=None):  # which keeps the cache
        for obj in built:
            settings = some(obj.rigid_body_constraint)
            was_enabled = settings.enabled
            switch_off(obj)
            settings.enabled = was_enabled
    return built


def warning() -> str:
    return UNGUARDED if _Findings.has_failed else ""


def _is_built(settings: RigidBodyConstraint | None) -> bool:
    """Whether the solver may hold a constraint for these settings. False only if surely not."""
    if settings is None:
        return False
    struct = _struct_of(settings)
    return struct is None or bool(struct.physics_constraint)


def _is_trusted() -> bool:
    return (_is_tested() or _Findings.has_seen_it_empty) and not _Findings.has_failed


def _is_tested() -> bool:
    return bpy.app.version[:2] <= _LAST_TESTED


def _struct_of(settings: RigidBodyConstraint) -> _RigidBodyCon | None:
    struct = _RigidBodyCon.from_address(settings.as_pointer())
    ends = [obj.as_pointer() if obj else None for obj in (settings.object1, settings.object2)]
    motor = [
        settings.motor_lin_target_velocity, settings.motor_ang_target_velocity,
        settings.motor_lin_max_impulse, settings.motor_ang_max_impulse,
    ]  # fmt: skip
    return struct if list(struct.objects) == ends and list(struct.motor) == motor else None


def _fail() -> None:
    if not _Findings.has_failed:
        print(f"Waterworks: {UNGUARDED}", flush=True)
    _Findings.has_failed = True
