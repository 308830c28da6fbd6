"""Which objects of a scene carry an effect, found once and not at every frame."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object, Scene

from ...properties.effects import effect, is_from_newer_release, kinds_of
from ...properties.kinds import EFFECTS, HELPERS, TRAITS, Kind
from . import state
from .state import Change, Part


class Members:
    def __init__(self, scene: Scene) -> None:
        self._by_kind: dict[Kind, list[Object]] = {kind: [] for kind in Kind}
        held = list(scene.objects)
        self.all = set(held)
        ours = [obj for obj in held if obj.is_property_set("waterworks")]
        # Data from a newer release is left wholly alone, along with the rest of its scene.
        self.too_new = next((obj.name for obj in ours if is_from_newer_release(obj)), "")
        for obj in [] if self.too_new else ours:
            for kind in kinds_of(obj) or [Kind.NONE]:
                self._by_kind[kind].append(obj)
        self.effects = list(dict.fromkeys(obj for kind in EFFECTS for obj in self[kind]))
        self.parts = [obj for obj in self[Kind.NONE] if effect(obj).part.is_part]
        self.shown_helpers = [obj for kind in HELPERS if TRAITS[kind].role for obj in self[kind]]
        self.marked = self.effects + self.shown_helpers + self.parts
        self.count = _count(scene)
        self._types = [obj.type for obj in self.marked]

    def __getitem__(self, kind: Kind) -> list[Object]:
        return self._by_kind[kind]

    def are_intact(self) -> bool:
        """False once a script has converted or deleted a member, with no evaluation since."""
        try:
            return [obj.type for obj in self.marked] == self._types
        except ReferenceError:
            return False


_members = Part(Members, Change.MEMBERS)
_trusted: list[tuple[Scene, Members]] = []


def members_of(scene: Scene) -> Members:
    for held, known in _trusted[-1:]:  # a copy, as a job's thread may change the list
        if held is scene:
            return known
    known = _members.of(scene)
    return known if known.are_intact() else find_again(scene)


def with_newcomers(scene: Scene) -> Members:
    """The members, including any that a script has just added. Slower in a large scene."""
    known = members_of(scene)
    return known if known.count == _count(scene) else find_again(scene)


def find_again(scene: Scene) -> Members:
    state.outdate(scene, Change.MEMBERS)
    return _members.of(scene)


def last_seen(scene: Scene) -> Members | None:
    """The members as last found, unchecked: their objects may be gone."""
    return _members.peek(scene)


@contextmanager
def trusted(scene: Scene) -> Iterator[None]:
    """Spares the check at each `members_of`, for work that adds and deletes no object."""
    _trusted.append((scene, members_of(scene)))
    try:
        yield
    finally:
        _trusted.pop()


def file_has_effects() -> bool:
    return any(_members.of(scene).effects for scene in bpy.data.scenes)


def _count(scene: Scene) -> int:
    """A count of objects: the scene's if it has a solver, or else the file's, 5 times as quick."""
    return len(scene.objects) if scene.rigidbody_world else len(bpy.data.objects)
