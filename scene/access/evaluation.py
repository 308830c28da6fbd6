"""What Blender has just evaluated, after an edit or a change of frame."""

from dataclasses import dataclass
from functools import cached_property

from bpy.types import ID, Depsgraph

from .narrow import some


@dataclass(frozen=True)
class Evaluation:
    """Ask it before any helper is made or deleted, as the depsgraph cannot be read after that."""

    depsgraph: Depsgraph
    is_edit: bool
    is_told: bool = True  # if not, anything may have changed

    @cached_property
    def updated(self) -> set[ID] | None:
        """The original blocks, or None for all. Blender lists every object when it regroups."""
        return {block for block, _, _ in self.updates} if self.is_told else None

    @cached_property
    def updates(self) -> list[tuple[ID, bool, bool]]:
        """Each block, whether it moved, and whether its shape changed."""
        return [
            (some(some(each.id).original), each.is_updated_transform, each.is_updated_geometry)
            for each in self.depsgraph.updates
        ]

    @cached_property
    def may_follow_an_edit(self) -> bool:
        """A script can edit, and go straight on to another frame. A rigid body's step is alike."""
        return self.is_edit or self.depsgraph.id_type_updated("SCENE")

    @cached_property
    def has_regrouped(self) -> bool:
        """True whenever objects may have come or gone, or been enabled or disabled.

        Blender then says that the shading of every object has changed. That it updates the scene
        and a collection is not enough, as it also does at each step of a rigid body.
        """
        depsgraph = self.depsgraph
        if not self.is_told:
            return True
        if not (depsgraph.id_type_updated("SCENE") and depsgraph.id_type_updated("COLLECTION")):
            return False
        shaded = {each.id for each in depsgraph.updates if each.is_updated_shading}
        return all(obj in shaded for obj in depsgraph.objects)
