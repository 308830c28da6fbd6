"""Tells the layers above that a setting was changed, by hand or by a script."""

from collections.abc import Callable

from bpy.types import ID, Context, PropertyGroup, Scene

listeners: list[Callable[[Scene, ID], None]] = []  # each takes the scene, and the setting's owner


def changed(settings: PropertyGroup, context: Context) -> None:
    if context.scene and settings.id_data:
        for listener in listeners:
            listener(context.scene, settings.id_data)
