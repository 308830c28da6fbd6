"""Which objects of a scene carry an effect, found once and not at every frame."""

from typing import Any

import bpy

from ..properties.effects import EFFECTS, Kind, effect, is_from_newer_release, kind_of
from .runtime import Cache


class Roster:
    def __init__(self, scene: Any) -> None:
        self._members: dict[Kind, list[Any]] = {kind: [] for kind in Kind}
        self._count = len(scene.objects)
        ours = [obj for obj in scene.objects if obj.is_property_set("waterworks")]
        # Data from a newer release is left wholly alone, along with the rest of its scene.
        self.too_new = next((obj.name for obj in ours if is_from_newer_release(obj)), "")
        for obj in [] if self.too_new else ours:
            self._members[kind_of(obj)].append(obj)
        self.effects = [obj for kind in EFFECTS for obj in self._members[kind]]
        self.parts = [obj for obj in self[Kind.NONE] if effect(obj).part.is_part]
        self.marked = self.effects + self[Kind.STREAM] + self.parts
        self._types = [obj.type for obj in self.marked]

    def __getitem__(self, kind: Kind) -> list[Any]:
        return self._members[kind]

    def is_current(self, scene: Any) -> bool:
        """A script can add, convert or delete objects and go straight on to another frame."""
        try:
            types = [obj.type for obj in self.marked]
        except ReferenceError:
            return False
        return types == self._types and len(scene.objects) == self._count


_rosters: Cache[Roster] = Cache()


def roster(scene: Any) -> Roster:
    known = _rosters.get(scene.session_uid)
    return known if known and known.is_current(scene) else rescan(scene)


def rescan(scene: Any) -> Roster:
    _rosters[scene.session_uid] = Roster(scene)
    return _rosters[scene.session_uid]


def last_roster(scene: Any) -> Roster | None:
    """As last seen, unchecked: its objects may be gone."""
    return _rosters.get(scene.session_uid)


def file_has_effects() -> bool:
    return any((last_roster(scene) or rescan(scene)).effects for scene in bpy.data.scenes)
