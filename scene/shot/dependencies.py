"""All that some data-blocks lead to, with the contents of each, read once for each edit."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Mesh, Object

from ..runtime import Cache
from . import checksums, contents
from .checksums import number
from .contents import Contents

_DEPTH = 3  # links along which one block is told from another by what it points to

_contents: Cache[Contents] = Cache()


def digest_of(roots: Iterable[Object]) -> int:
    return digest(closure(roots), {})


def forget(updated: Iterable[ID] | None = None) -> None:
    """The blocks that an edit has changed, or all."""
    if updated is None:
        _contents.clear()
        checksums.forget_layers(bpy.data.meshes)
        return
    for uid in [uid for uid, known in _contents.items() if known.has_drivers]:
        del _contents[uid]
    for block in updated:
        if block.id_type == "ACTION":  # its curves count as those of each block that it moves
            _contents.clear()
        # An edit of shape keys is told as one of their mesh.
        for each in filter(None, (block, getattr(block, "shape_keys", None))):
            _contents.pop(each.session_uid, None)
        if isinstance(block, Mesh):
            checksums.forget_layers([block])


def closure(roots: Iterable[ID]) -> dict[ID, Contents]:
    found: dict[ID, Contents] = {}
    waiting = list(roots)
    while waiting:
        if (block := waiting.pop()) not in found:
            found[block] = _contents_of(block)
            waiting += found[block].refers_to
    return found


def _contents_of(block: ID) -> Contents:
    known = _contents.get(block.session_uid)
    try:
        if known and all(each.session_uid for each in known.refers_to):
            return known
    except ReferenceError:  # one of them has been deleted
        pass
    _contents[block.session_uid] = contents.contents_of(block)
    return _contents[block.session_uid]


def digest(blocks: dict[ID, Contents], links: dict[Object, list[Object]]) -> int:
    """Blocks are known by what they hold and point to, as their names may change."""
    numbers = {block: each.digest for block, each in blocks.items()}
    for _ in range(_DEPTH):
        numbers = {
            block: number([each.digest, *(numbers[other] for other in each.refers_to)])
            if each.refers_to else each.digest
            for block, each in blocks.items()
        }  # fmt: skip
    pairs = [(numbers[obj], sum(numbers[each] for each in listed)) for obj, listed in links.items()]
    return number((sorted(numbers.values()), sorted(pairs)))
