"""`water.volume`, for panels and scripts."""

from typing import cast

import bpy
from bpy.types import Object

from .. import water
from ..access import jobs, objects


def volume_now(obj: Object) -> float:
    """A script's last edits may not have been evaluated yet."""
    obj, scene = cast(Object, obj.original), bpy.context.scene
    if scene is None or scene not in obj.users_scene:
        return 0.0
    if bpy.app.background and jobs.may_write():
        objects.view_layer_of(scene).update()
    return water.volume_in(scene, obj)
