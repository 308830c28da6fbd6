"""Brings what an earlier release stored up to today's format, one format after another.

It runs on load, and whenever a repair meets an older object, as after an append. A bake and linked
data keep their old nodes, which play them as on a farm, and nothing else reads what they store.
"""

from collections.abc import Callable, Iterable

import bpy
from bpy.types import Object, Scene

from ...nodes.building import stamps
from ...nodes.building.builder import ROLE
from ...nodes.building.fingerprint import fingerprint
from ...properties.effects import carries, effect, is_baked, kind_of
from ...properties.kinds import Kind
from ...stored_format import FORMAT_VERSION
from ..access import blocks, objects
from ..access.members import members_of
from ..cache import fields
from . import staleness, table

# Format 1 has no stamps. These are the fingerprints of all the blocks that it could build.
_FORMAT_1_FINGERPRINTS = {
    10272910, 24454324, 54552475, 56235050, 94327818, 123775934, 164322589, 203894798, 292473329,
    315812487, 322211174, 330745356, 496652794, 571862443, 667067204, 672185761, 756278272,
    903228718, 920422223, 957988244, 992159353, 1017448799, 1048714251, 1073652357, 1144596205,
    1153495416, 1158917320, 1255748752, 1281752516, 1317731682, 1364082172, 1462135461, 1506827775,
    1570562531, 1611803374, 1804524744, 1838015325, 1857213132, 1902996139, 1926952199, 1957149974,
    1980657419, 2008605490, 2078486935, 2123224103, 2131277975,
}  # fmt: skip


def migrate(scene: Scene) -> None:
    found = members_of(scene)
    if found.too_new:
        return
    staleness.take_over(scene)  # first, while the scene is as its bake left it
    if any(map(_is_old, found.marked)):
        _run_steps(list(filter(_is_old, bpy.data.objects)))
    for obj in found.marked:
        if objects.is_local(obj) and blocks.has_outdated(obj) and not _is_in_a_bake(obj):
            blocks.renew(obj)


def _stamp_blocks(_: Iterable[Object]) -> None:
    """Format 2 stamps node groups, materials and images."""
    for block in (*bpy.data.node_groups, *bpy.data.materials, *bpy.data.images):
        is_bare = block.get(ROLE) not in (None, blocks.CURVES) and not stamps.is_stamped(block)
        if is_bare and not block.library:
            if fingerprint(block) in _FORMAT_1_FINGERPRINTS:
                stamps.stamp(block, 1)
            else:
                stamps.give_up(block)


# Each step takes the objects of the format that it is listed under, and leaves them in the next.
STEPS: dict[int, Callable[[list[Object]], None]] = {
    1: _stamp_blocks,
    2: lambda _: None,  # format 3 has other node groups, which `migrate` renews
    3: lambda _: None,  # ripples are off until an operator or the user turns them on
    4: lambda _: None,  # a guide's keys and a cover that lack our checksum count as the user's
    5: lambda _: None,  # Fields have another layout, and are written anew as the shot plays
    6: lambda _: None,  # so have packets and pieces of spray, and the materials are renewed
    7: lambda _: None,  # no water flows until a source is added
    8: lambda _: None,  # surf is off until an operator or the user turns it on
    9: lambda _: None,  # and so are pouring, beads and drips
}


def _run_steps(old: list[Object]) -> None:
    for version in range(1, FORMAT_VERSION):
        if due := [obj for obj in old if effect(obj).format_version <= version]:
            STEPS[version](due)
            for obj in due:
                effect(obj).format_version = version + 1


def _is_old(obj: Object) -> bool:
    is_ours = kind_of(obj) != Kind.NONE and objects.is_local(obj)
    return is_ours and effect(obj).format_version < FORMAT_VERSION


def _is_in_a_bake(obj: Object) -> bool:
    """A baked shot renders as it did until it is baked again."""
    stepped = (each for each in table.stepped() if carries(obj, each.kind))
    holds_one = any(fields.is_locked(each) for each in (obj, *(e.holder(obj) for e in stepped)))
    return holds_one or any(map(is_baked, obj.users_scene))
