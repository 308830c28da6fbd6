"""All that some data-blocks lead to, with the contents of each, read once for each edit."""

from collections.abc import Collection as AnyOf
from collections.abc import Iterable

from bpy.types import ID, Object

from ..state import Memo
from . import contents
from .checksums import number
from .contents import Contents

_DEPTH = 3  # links along which one block is told from another by what it points to


class _KnownContents(Memo[Contents]):
    def drop_edited(self, edited: AnyOf[ID] | None) -> None:
        # An action's curves count as those of each block that it moves.
        if edited is None or any(block.id_type == "ACTION" for block in edited):
            self.clear()
            return
        for uid in [uid for uid, known in self.items() if known.has_drivers]:
            del self[uid]
        # An edit of shape keys is told as one of their mesh.
        shape_keys = filter(None, (getattr(block, "shape_keys", None) for block in edited))
        super().drop_edited([*edited, *shape_keys])


_contents = _KnownContents(until_edited=True)


def digest_of(roots: Iterable[Object]) -> int:
    return digest(closure(roots), {})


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
        numbers = numbers | {
            block: number([each.digest, *(numbers[other] for other in each.refers_to)])
            for block, each in blocks.items()
            if each.refers_to
        }
    pairs = [(numbers[obj], sum(numbers[each] for each in listed)) for obj, listed in links.items()]
    return number((sorted(numbers.values()), sorted(pairs)))
