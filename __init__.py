"""Waterworks: water jets, floating bodies and snow.

Imports stay inside the functions, so that `physics` can be imported without Blender.
"""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()


def glTF2ExportUserExtension() -> object:
    """The glTF exporter looks for this name in every add-on."""
    from .scene.shot import gltf

    return gltf.Hooks()
