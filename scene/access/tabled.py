"""What effects share whose nodes read their settings from a table in the mesh. See timelines.py."""

from collections.abc import Callable

from bpy.types import ID, Mesh, NodesModifier, Object, Scene

from ...properties.effects import settings_of
from ...properties.kinds import TRAITS
from . import animation, blocks, objects, timelines
from .effect import Advice, Effect


class TabledEffect(Effect):
    def modifier(self, obj: Object) -> NodesModifier | None:
        return objects.find_modifier(obj, TRAITS[self.kind].role)

    def has_table(self, obj: Object) -> bool:
        return True

    def holds_a_model(self, mesh: Mesh) -> bool:
        """Whether the user has put faces of their own in its mesh."""
        return len(mesh.polygons) > 0

    def sample(self, scene: Scene, obj: Object) -> timelines.Row:
        """What only playing can tell of this frame."""
        group, names = settings_of(obj, self.kind), timelines.driven_names(obj, self.kind)
        return {name: animation.plain(getattr(group, name)) for name in names}

    def check_table(self, obj: Object) -> None:
        """After an edit of the object or its mesh."""
        timelines.check(obj)

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        taken = []
        for obj in filter(self.has_table, objects.edited_meshes(self.carriers(scene), edited)):
            if not self.modifier(obj) or objects.yield_to_model(obj, self.kind, self.holds_a_model):
                taken.append(obj)
            else:
                self.check_table(obj)
        return taken

    def before_frame(self, scene: Scene) -> None:
        self.write(scene)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        return [obj for obj in self.carriers(scene) if timelines.driven_names(obj, self.kind)]

    def tabled(self, scene: Scene) -> list[Object]:
        return list(filter(self.has_table, self.carriers(scene)))

    def unsampled(self, scene: Scene) -> list[Object]:
        """The carriers with a driven setting, which only a bake can put in their table."""
        driven = (obj for obj in self.tabled(scene) if timelines.driven_names(obj, self.kind))
        return [obj for obj in driven if not timelines.has_samples(obj)]

    def advise_on_nodes(self, obj: Object, variant: Callable[[], str]) -> list[Advice]:
        modifier = self.modifier(obj)
        if modifier and blocks.has_edited_nodes(modifier, variant()):
            text = "You have edited its nodes, which were built for other settings than these"
            return [Advice(text, "waterworks.reset_nodes", "Reset Nodes")]
        return []

    def advise_on_rigid_body(self, obj: Object) -> list[Advice]:
        text = f'"{obj.name}" is a rigid body, so bodies hit it and nothing keeps it out'
        advice = Advice(text, "rigidbody.object_remove", "Remove Rigid Body")
        return [advice] if obj.rigid_body else []
