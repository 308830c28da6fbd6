"""The description of an effect: all that the code for a whole shot asks of one.

Each subject has a subclass, listed in scene/shot/table.py, which overrides only what it needs.
A method that takes a scene acts on all the objects there that carry the effect.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from bpy.types import (
    ID,
    Collection,
    NodesModifier,
    Object,
    PropertyGroup,
    Scene,
    SpaceView3D,
    ViewLayer,
)

from ...physics.arrays import Array
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from .evaluation import Evaluation
from .fingerprints.contents import Reader
from .members import members_of
from .step import Poses, Step

# Gives the impacts of all effects after one time and up to another, in seconds since frame 0.
Impacts = Callable[[float, float], Array]


@dataclass(frozen=True)
class Advice:
    """What is amiss, and the operator that puts it right, if one can from here."""

    text: str
    operator: str
    label: str
    arguments: tuple[tuple[str, object], ...] = ()
    other_operator: str = ""  # a second cure, under its own label


class Baker:
    """Gathers one effect's share of a bake. This one has nothing to gather."""

    def note_frame(self) -> None:
        """After each frame of the bake, in order."""

    def is_whole(self) -> bool:
        return True

    def store(self) -> None:
        """Only if every effect's baker is whole."""


class Effect:
    kind: ClassVar[Kind]
    is_in_solver: ClassVar[bool] = False  # its objects are rigid bodies that it has set up
    stores_hits: ClassVar[bool] = False  # its bake holds where rays met colliders, within `reach`

    def carriers(self, scene: Scene) -> list[Object]:
        return members_of(scene)[self.kind]

    # Helpers, and what nodes are given

    def after_load(self, scene: Scene) -> None:
        """Before the first evaluation of a file."""

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        """Those that it added and that the user has made their own, as with Convert or Join."""
        return []

    def repair(self, scene: Scene) -> bool:
        """Makes and deletes helpers. Returns whether it did."""
        return False

    def tidy(self, scene: Scene) -> None:
        """Deletes what it has left in a scene that now has no effect at all."""

    def helpers_of(self, obj: Object) -> list[Object]:
        """Those in the scene, which hold its nodes and go with it."""
        return []

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        """What undo must always read back. See scene/shot/undo.py."""
        return [effect(obj) for obj in self.carriers(scene)]

    def write(self, scene: Scene) -> None:
        """Hands its nodes the settings, after an edit."""

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        """The one that viewports leave off, while shaders draw in its place."""
        return None

    def is_visible(self, obj: Object, view_layer: ViewLayer, viewport: SpaceView3D | None) -> bool:
        return obj.visible_get(view_layer=view_layer, viewport=viewport)

    # Inputs

    def after_setting(self, scene: Scene, obj: Object) -> None:
        """Updates what a script may read back at once. `obj` may not carry this effect."""

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        """What it must be able to hit as the scene plays. None is the whole scene."""
        return []

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        """Reads what it needs from the depsgraph, after each edit and each frame."""

    def has_put_off(self, scene: Scene) -> bool:
        """Whether `follow` has left work that `repair` can now do, as after a drag."""
        return False

    # The step

    def before_frame(self, scene: Scene) -> None:
        """Only where data may be written, so not in a render or another job."""

    def pushed(self, scene: Scene) -> list[Object]:
        """The rigid bodies that it may offer a force for."""
        return []

    def solver_inputs(self, scene: Scene) -> object:
        """Changes whenever the solver's cache no longer follows from this effect."""
        return None

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        """Adds to `step.load`, which holds what the effects before it in the table offered."""

    def observe(self, scene: Scene, step: Step, reached: Poses) -> None:
        """Where the solver has put the bodies in that step."""

    def step(self, scene: Scene, impacts: Impacts) -> None:
        """Brings it to the frame shown, after that or an edit has been evaluated."""

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """Batches of the record in physics/impacts.py."""
        return []

    def foresee(self, scene: Scene, frame: int) -> None:
        """As `step`, for a frame that a render in the background is about to evaluate."""

    def store(self, scene: Scene) -> None:
        """Writes what playback has put off, before a save or a render."""

    # The bake

    def check_bake(self, scene: Scene) -> None:
        """Raises a Refusal if it cannot be baked."""

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        """The objects of which a bake needs more than settings and their keys."""
        return []

    def assumptions(self, scene: Scene) -> object:
        """What it takes the rest of the shot to hold, where only playing can tell.

        A bake that changes this is played once more.
        """
        return None

    def baker(self, scene: Scene) -> Baker:
        """The scene is at the first frame of the bake."""
        return Baker()

    def free_bake(self, scene: Scene) -> None:
        """Drops what its baker stored."""

    def holds_a_bake(self, obj: Object) -> bool:
        """Whether this object of the file does, whichever scene it is in."""
        return False

    def lacks_a_bake(self, obj: Object) -> bool:
        """Whether it would not play outside its own scene."""
        return False

    def unready(self, scene: Scene, is_stored: bool) -> list[Object]:
        """Those that would render wrongly now. `is_stored` is whether `store` has run here."""
        return []

    # The fingerprint of a bake

    def sources(self, scene: Scene) -> dict[Object, list[Object]]:
        """For each carrier, what it reads without pointing to it, besides its colliders."""
        return {}

    def add_facts(self, scene: Scene, reader: Reader) -> None:
        """Adds what else it reads of the scene."""

    def stored_digest(self, obj: Object) -> int:
        """Of what its baker stored."""
        return 0

    def reach(self, obj: Object) -> Array:
        """(n, 3): points whose box holds every ray of its bake."""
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
        """The carriers that it stands for if it stands for nothing else."""
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        """Takes it off the user's own objects. Returns those that it added, to be deleted."""
        return carriers

    def borrowed(self, scene: Scene, removed: list[Object]) -> list[Object]:
        """Rigid bodies that it has set up, which carry no effect and go with those removed."""
        return []

    def give_back(self, scene: Scene, borrowed: list[Object]) -> None:
        """Leaves those as it found them."""
