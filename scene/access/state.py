"""What Waterworks remembers between calls. None of it is saved, and `outdate` alone ends it.

Each scene has one state, whose parts are declared by the modules that fill them. What is true of a
data-block in any scene, such as the hull of a mesh, is in a memo. Both go by `session_uid`, which
outlives renaming and undo.
"""

from collections import defaultdict
from collections.abc import Callable
from collections.abc import Collection as AnyOf
from enum import Enum, auto
from typing import Generic, TypeVar, cast

from bpy.types import ID, Scene

Value = TypeVar("Value")


class Change(Enum):
    EDIT = auto()  # of anything in the scene, or of a setting
    MEMBERS = auto()  # objects came or went, or changed collections or visibility
    UNDO = auto()  # every data-block may have moved in memory, or gone back
    LOAD = auto()


class SceneState(dict[object, tuple[tuple[Change, ...], object]]):
    """For each part, the changes that end it and its value."""

    def outdate(self, change: Change) -> None:
        for part in [part for part, (until, _) in self.items() if change in until]:
            del self[part]


class Part(Generic[Value]):
    """One part of every scene's state, made when first asked for.

    It lasts until a change in `until`, an undo or a load. Only plain values that are checked
    against the scene before use may outlast an undo.
    """

    def __init__(
        self, make: Callable[[Scene], Value], *until: Change, outlasts_undo: bool = False
    ) -> None:
        self._make = make
        self._until = (*until, Change.LOAD) if outlasts_undo else (*until, Change.UNDO, Change.LOAD)

    def of(self, scene: Scene) -> Value:
        known = self.peek(scene)
        return self.put(scene, self._make(scene)) if known is None else known

    def peek(self, scene: Scene) -> Value | None:
        held = _states.get(scene.session_uid, _NOTHING).get(self)
        return held and held[1]  # type: ignore[return-value]

    def put(self, scene: Scene, value: Value) -> Value:
        _states[scene.session_uid][self] = self._until, value
        return value

    def take(self, scene: Scene) -> Value | None:
        """Gives what there is, and leaves nothing."""
        held = _states.get(scene.session_uid, _NOTHING).pop(self, None)
        return cast(Value, held[1]) if held else None


class Memo(dict[int, Value]):
    """A value for each data-block. With `until_edited`, an edit of that block ends it."""

    def __init__(self, until_edited: bool = False, outlasts_undo: bool = False) -> None:
        super().__init__()
        self.until_edited, self.outlasts_undo = until_edited, outlasts_undo
        _memos.append(cast(Memo[object], self))

    def drop_edited(self, edited: AnyOf[ID] | None) -> None:
        if edited is None:
            self.clear()
        for block in edited or ():
            self.pop(block.session_uid, None)


_states: defaultdict[int, SceneState] = defaultdict(SceneState)
_NOTHING = SceneState()
_memos: list[Memo[object]] = []


def outdate(scene: Scene | None, change: Change, edited: AnyOf[ID] | None = ()) -> None:
    """No scene means all. `edited` is the blocks that an edit changed, or None if any may have."""
    for uid, state in _states.items():
        if scene is None or uid == scene.session_uid:
            state.outdate(change)
    for memo in filter(None, _memos):
        if change is Change.LOAD or (change is Change.UNDO and not memo.outlasts_undo):
            memo.clear()
        elif change is Change.EDIT and memo.until_edited:
            memo.drop_edited(edited)


def release(uids: set[int]) -> None:
    """Frees what is held for objects that no longer carry an effect."""
    for memo in _memos:
        for uid in uids & memo.keys():
            del memo[uid]


def release_all_but(living: set[int]) -> None:
    for uid in _states.keys() - living:
        del _states[uid]
    release({uid for memo in _memos for uid in memo} - living)
