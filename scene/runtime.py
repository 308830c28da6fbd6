"""What Waterworks remembers between frames. None of it is saved, and all can be made again."""

from typing import Any, TypeVar

State = TypeVar("State")
_caches: list["Cache[Any]"] = []


class Cache(dict[int, State]):
    """State for each ID, by its `session_uid`, which outlives renaming and undo.

    Undo may move every ID in memory and revert any mesh. So only a cache of plain values, which
    checks them against the scene before use, can set `survives_undo`.
    """

    def __init__(self, survives_undo: bool = False) -> None:
        super().__init__()
        self.survives_undo = survives_undo
        _caches.append(self)


def forget_all() -> None:
    for cache in _caches:
        cache.clear()


def forget_after_undo() -> None:
    for cache in _caches:
        if not cache.survives_undo:
            cache.clear()


def forget_except(living: set[int]) -> None:
    for cache in _caches:
        for uid in cache.keys() - living:
            del cache[uid]


def forget(uids: set[int]) -> None:
    for cache in _caches:
        for uid in uids:
            cache.pop(uid, None)
