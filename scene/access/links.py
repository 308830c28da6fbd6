"""Links that handlers add to collections, which no undo step may know of yet.

Undo keeps a collection as it is if two steps agree on it, and still frees the objects that a
handler has listed there since. So such links are taken back first, and a repair makes them again.
"""

import bpy
from bpy.types import Collection, Object

from .state import Memo

_unstored: Memo[set[int]] = Memo()  # by object, the `session_uid` of each collection


def add(collection: Collection, obj: Object) -> None:
    collection.objects.link(obj)
    _unstored.setdefault(obj.session_uid, set()).add(collection.session_uid)


def keep() -> None:
    """Makes the links so far permanent. Call it at the end of an operator, as undo stores them."""
    _unstored.clear()


def take_back() -> None:
    for collection in bpy.data.collections if _unstored else ():
        for obj in list(collection.objects):
            if collection.session_uid in _unstored.get(obj.session_uid, ()):
                collection.objects.unlink(obj)
    _unstored.clear()
