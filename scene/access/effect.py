"""The description of an effect: what the code for a whole shot asks of every one.

Each subject has a subclass, listed in scene/shot/table.py, which overrides only what it needs.
A method that takes a scene acts on all the objects there that carry the effect. An effect that is
simulated is also a `SteppedEffect`, and one that puts forces on rigid bodies a `PushingEffect`.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from bpy.types import ID, Collection, NodesModifier, Object, PropertyGroup, Scene

from ...physics.arrays import Array
from ...properties.effects import carries, effect
from ...properties.kinds import TRAITS, Kind
from .evaluation import Evaluation
from .fingerprints.contents import Reader
from .members import members_of


@dataclass(frozen=True)
class Advice:
    """What is amiss, and the operator that puts it right, if one can from here."""

    text: str
    operator: str
    label: str
    arguments: tuple[tuple[str, object], ...] = ()
    other_operator: str = ""  # a second cure, under its own label


class Effect:
    kind: ClassVar[Kind]
    stores_hits: ClassVar[bool] = False  # its bake holds where it met colliders, within `reach`

    def carriers(self, scene: Scene) -> list[Object]:
        return members_of(scene)[self.kind]

    # Its helpers and nodes

    def after_load(self, scene: Scene) -> None:
        """Runs before the first evaluation of a file."""

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        """Objects that it added and that the user has made their own, as with Convert or Join."""
        return []

    def repair(self, scene: Scene) -> bool:
        """Makes and deletes helpers. Returns whether it did."""
        return False

    def has_put_off(self, scene: Scene) -> bool:
        """Whether `follow` has left work that `repair` can now do, as after a drag."""
        return False

    def helpers_of(self, obj: Object) -> list[Object]:
        """The objects in the scene that hold a carrier's nodes, and go with it."""
        return []

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        """What undo must always read back. See scene/shot/undo.py."""
        return [effect(obj) for obj in self.carriers(scene)]

    def write(self, scene: Scene) -> None:
        """Hands its nodes the settings, after an edit."""

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        """The modifier that viewports leave off, while shaders draw in its place."""
        return None

    # What it reads of the scene

    def after_setting(self, scene: Scene, obj: Object) -> None:
        """Updates what a script may read back at once. `obj` may not carry this effect."""

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        """What a carrier must be able to hit as the scene plays. None is the whole scene."""
        return []

    def before_frame(self, scene: Scene) -> None:
        """Runs before a frame is evaluated, except in a render or another job."""

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        """Reads what it needs from the depsgraph, after each edit and each frame."""

    def catch_up(self, scene: Scene) -> None:
        """Writes what may have changed untold. It runs after each frame, and before a save."""

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """Batches of the record in physics/impacts.py, for the water that it has sent."""
        return []

    # What a bake needs of it

    def check_bake(self, scene: Scene) -> None:
        """Raises a Refusal if it cannot be baked."""

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        """The objects of which a bake needs more than settings and their keys."""
        return []

    def assumptions(self, scene: Scene) -> object:
        """What it guesses of the whole shot. A bake that changes this is played once more."""
        return None

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        """For each carrier, the objects that it reads without pointing to them, besides its
        colliders. It adds to `reader` whatever else it reads of the scene.
        """
        return {}

    def reach(self, scene: Scene, obj: Object) -> Array:
        """(n, 3): points whose box holds every collider that can have changed what was played."""
        return np.empty((0, 3))

    # Advice and removal

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        return []

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        return []

    def meant_by(self, selected: Object) -> list[Object]:
        """The carriers that a selected object stands for."""
        return [selected] if carries(selected, self.kind) else []

    def lying_on(self, scene: Scene, obj: Object) -> list[Object]:
        """The carriers that a selected object stands for if it stands for nothing else."""
        lying = self.carriers(scene) if TRAITS[self.kind].lies_on_its_parent else []
        return [each for each in lying if each.parent == obj]

    def going_with(self, scene: Scene, removed: list[Object]) -> list[Object]:
        """Its carriers that would be of no use without those that are being removed."""
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        """Takes it off the user's own objects. Returns those that it added, to be deleted."""
        return carriers
