"""Marks the node groups, materials and images that Waterworks builds.

A stamp says what a block is for, which format built it, and what it held then. A block that
still holds that is ours to replace or delete. Any other is the user's.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from bpy.types import Image, Material, NodeTree

from ...stored_format import FORMAT_VERSION
from .builder import ROLE
from .fingerprint import fingerprint

Block = NodeTree | Material | Image
Made = TypeVar("Made", NodeTree, Material, Image)

# Custom properties
VARIANT = "waterworks_variant"
_FORMAT = "waterworks_format"
_FINGERPRINT = "waterworks_fingerprint"
_EDITED = "waterworks_edited"


def stamp(block: Block, version: int = FORMAT_VERSION) -> None:
    block[_FORMAT], block[_FINGERPRINT] = version, fingerprint(block)


def is_stamped(block: Block) -> bool:
    return bool(block.get(_FORMAT)) or is_given_up(block)


def find(blocks: Iterable[Made], role: str, variant: str = "") -> Made | None:
    """The one that a new effect can share."""
    for block in blocks:
        is_current = block.get(_FORMAT) == FORMAT_VERSION and not is_given_up(block)
        is_alike = (block.get(ROLE), variant_of(block)) == (role, variant)
        if is_current and is_alike and not block.library:
            return block
    return None


def variant_of(block: Block) -> str:
    return str(block.get(VARIANT, ""))


def given_name(block: Block) -> str:
    return f"{block[ROLE]} {variant_of(block)}".strip()


def is_outdated(block: Block) -> bool:
    return bool(block.get(ROLE)) and block.get(_FORMAT, FORMAT_VERSION) < FORMAT_VERSION


def is_given_up(block: Block) -> bool:
    return bool(block.get(_EDITED))


def give_up(block: Block) -> None:
    block[_EDITED] = True


def is_still_ours(block: Block, examined: set[int] | None = None) -> bool:
    """A block that turns out to be edited is given up, so that it is not examined again.

    Groups share those within them. Calls with no edit between them can share `examined`, the
    session ids of the blocks that have been looked at.
    """
    if not block.get(ROLE) or block.library or is_given_up(block):
        return False
    examined = set() if examined is None else examined
    if block.session_uid in examined:
        return True
    examined.add(block.session_uid)
    has_its_name = re.sub(r"\.\d{3,}$", "", block.name) == given_name(block)
    within = [is_still_ours(group, examined) for group in _groups_within(block)]
    if not (has_its_name and all(within) and block.get(_FINGERPRINT) == fingerprint(block)):
        give_up(block)
    return not is_given_up(block)


def _groups_within(block: Block) -> Iterator[NodeTree]:
    tree = block.node_tree if isinstance(block, Material) else block
    nodes = tree.nodes if isinstance(tree, NodeTree) else ()
    yield from filter(None, {getattr(node, "node_tree", None) for node in nodes})
