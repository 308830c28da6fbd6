"""The description of an effect whose state at one frame follows from that at the frame before."""

from typing import ClassVar, Generic, Protocol, TypeVar

from bpy.types import ID, Object, PropertyGroup, Scene

from ...physics.arrays import Array
from ...physics.impacts import Impacts
from ...physics.replay import Run, State
from ...properties.effects import settings_of
from ..access import timing
from ..access.effect import Effect
from ..access.narrow import some
from . import fields
from .fields import NO_NUMBERS


class Digested(Protocol):
    @property
    def digest(self) -> int:
        """Changes with anything that a step reads."""
        ...


Inputs = TypeVar("Inputs", bound=Digested)


class SteppedEffect(Effect, Generic[Inputs, State]):
    """A subclass needs only `inputs`, `start` and `advance`.

    The numbers that `advance` gives are then kept for scrubbing, saved, baked, and shown to nodes
    through a Field, for which its settings have a pointer. See fields.py. An effect whose state
    holds all its past, in a mesh of its own, overrides `holder`, `show` and `store` instead.
    """

    field_name: ClassVar[str | None] = "field"  # of that pointer
    max_skip: ClassVar[int] = 6  # frames that slow playback may drop, and carry on with one state
    jumps_ahead: ClassVar[bool] = False  # it also carries on like that when the user scrubs
    feeds_others: ClassVar[bool] = False  # when its past changes, so does that of all after it
    inexact_text: ClassVar[str] = "It needs every frame up to this one"

    def is_on(self, obj: Object) -> bool:
        """Whether it is switched on for that carrier, baked or not."""
        return True

    def stepped(self, scene: Scene) -> list[Object]:
        return list(filter(self.is_on, self.carriers(scene)))

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        holders = filter(None, map(self.holder, self.carriers(scene)))
        written = (each for holder in holders for each in (holder, holder.data) if each)
        return [*super().changed_by_handlers(scene), *written]

    def first_frame(self, scene: Scene) -> int:
        return timing.start(scene)

    def key(self, scene: Scene, obj: Object) -> object:
        """Changes with whatever bears on every frame, and is not in the inputs' digest."""
        return None

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> Inputs | None:
        """What a step reads of the frame just evaluated. None if there is nothing to simulate."""
        raise NotImplementedError

    def foreseen(self, scene: Scene, obj: Object, frame: int) -> Inputs | None:
        """The inputs at a frame that has not been evaluated, if keys can tell them."""
        return None

    def start(self, scene: Scene, obj: Object, inputs: Inputs) -> State:
        raise NotImplementedError

    def advance(
        self, scene: Scene, obj: Object, state: State, inputs: Inputs, frames: int
    ) -> Array:
        """Steps over so many frames, which is 0 for a new state. Gives what shows, as float32."""
        raise NotImplementedError

    def is_exact(self, scene: Scene, obj: Object, run: Run[State] | None, frame: int) -> bool:
        """Whether the run shows at that frame what playing from the start would give."""
        return frame <= (run.exact_until if run else self.first_frame(scene))

    def can_wait(self, scene: Scene, obj: Object) -> bool:
        """Whether playback may leave out `show` at this frame, as when only shaders show it."""
        return False

    def holder(self, obj: Object) -> Object | None:
        """The object whose mesh nodes read it from."""
        field = self.field_name and getattr(settings_of(obj, self.kind), self.field_name)
        return field if field and field.type == "MESH" else None

    def show(self, scene: Scene, obj: Object, run: Run[State] | None, frame: int) -> None:
        """Writes one frame into the holder."""
        now, later = (run.frames.get(frame + n, NO_NUMBERS) if run else NO_NUMBERS for n in (0, 1))
        fields.show(scene, some(self.holder(obj)), now, later)

    def store(self, scene: Scene, obj: Object, run: Run[State]) -> None:
        """Writes the whole run into the holder, for nodes to play without the add-on."""
        fields.store(scene, some(self.holder(obj)), run.frames)
