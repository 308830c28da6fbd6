"""Waterworks: seas, rivers, boats, water jets, rain and snow.

Imports stay inside the functions, so that `physics` can be imported without Blender.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bpy.types import Scene
    from numpy.typing import ArrayLike

    from .scene.water.sampling import Samples


def sample(scene: "Scene", points: "ArrayLike") -> "Samples":
    """The height, velocity, depth and foam of any water at `points` (n, 3), at the frame shown."""
    from . import handlers
    from .scene.water import sampling

    handlers.settle(scene)
    return sampling.sample(scene, points)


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
