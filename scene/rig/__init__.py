"""The rig lets effects put forces on rigid bodies, and keeps Blender's solver from crashing.

This is all that other code may use of it. docs/architecture.md lists the traps behind it.
"""

from .baking import (
    bake_from_cache,
    begin_bake,
    free_bake,
    is_users_bake,
    require_no_users_bake,
    unlock_cache,
)
from .guard import warning
from .maintenance import (
    after_load,
    before_removal,
    claim_solver,
    has_helpers,
    has_work,
    is_safe,
    let_go,
    repair,
    tidy,
)
from .motions import MotionBaker, has_baked_motion
from .pushers import sweep
from .run import (
    begin_step,
    end_step,
    has_reached,
    is_starting,
    reached_until,
    require_inputs,
    rest,
    set_mass,
    unseen_moves,
)
from .sharing import is_emptying, wait_for_turn
from .solver import (
    LIGHTEST,
    at_start,
    clock,
    cover_frame_range,
    ensure_world,
    first_felt_frame,
    first_frame,
    gravity,
    inertia,
    outdate,
    remove_bodies,
    split_poses,
    start_pose,
)
from .undo import after_undo, before_freeing, before_undo, changed_by_solver

__all__ = [  # noqa: RUF022
    # For effects: bodies, and what the solver does with them
    "LIGHTEST", "at_start", "clock", "ensure_world", "first_felt_frame",
    "first_frame", "gravity", "has_reached",
    "inertia", "let_go", "outdate", "remove_bodies", "require_no_users_bake", "set_mass",
    "split_poses", "start_pose", "unseen_moves",
    # For the shot: each frame
    "begin_step", "cover_frame_range", "end_step", "is_emptying", "is_safe", "is_starting",
    "require_inputs", "claim_solver", "wait_for_turn",
    # ...its helpers
    "after_load", "before_removal", "has_helpers", "has_work", "repair", "rest", "sweep", "tidy",
    "warning",
    # ...its bake
    "MotionBaker", "bake_from_cache", "begin_bake", "free_bake", "has_baked_motion",
    "is_users_bake", "reached_until", "unlock_cache",
    # ...and undo
    "after_undo", "before_freeing", "before_undo", "changed_by_solver",
]  # fmt: skip
