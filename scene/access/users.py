"""Whether a data-block that nodes take as an input is in use, and by more than one object.

`ID.users` is quick, but may be too high: see `compat.OVERCOUNTS_USERS`. Where it is in doubt, the
file is searched.
"""

from collections.abc import Iterable
from typing import TypeVar

import bpy
from bpy.types import ID, Object

from ... import compat
from .state import Memo

Block = TypeVar("Block", bound=ID)

_count_when_alone: Memo[int] = Memo()  # by block, its `users` when a search found only one


def unused(blocks: Iterable[Block]) -> list[Block]:
    blocks = [each for each in blocks if not each.use_fake_user]
    doubted: list[ID] = [each for each in blocks if each.users and compat.OVERCOUNTS_USERS]
    found = bpy.data.user_map(subset=doubted) if doubted else {}
    return [each for each in blocks if not found.get(each, each.users)]


def has_several(block: ID, uses: int = 1) -> bool:
    """`uses` is how many times one object uses it, as by a slot and a modifier."""
    count = block.users - block.use_fake_user
    if count <= uses or _count_when_alone.get(block.session_uid) == count:
        return False
    if not compat.OVERCOUNTS_USERS:
        return True
    found = bpy.data.user_map(subset=[block])[block]
    own_meshes = {each.data for each in found if isinstance(each, Object)}  # which hold the slots
    if len(found - own_meshes) > 1:
        return True
    _count_when_alone[block.session_uid] = count
    return False
