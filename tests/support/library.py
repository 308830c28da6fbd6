"""Builds each of our node groups and materials once in a run, and appends it after that.

Building a jet's nodes takes a second, and appending them a twentieth of that. Hulls, which take a
tenth of a second and depend on their arguments alone, are kept too.
"""

import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import bpy

from waterworks import compat
from waterworks.nodes.building import stamps
from waterworks.nodes.building.builder import ROLE
from waterworks.nodes.building.fingerprint import fingerprint
from waterworks.physics.buoyancy.hull import build_hull
from waterworks.scene.access.blocks import GROUPS
from waterworks.scene.buoyancy import hulls

FOLDER = "WATERWORKS_TEST_LIBRARY"  # the variable that names it, for every process of a run

_KINDS = {"GeometryNodeTree": "node_groups", "Material": "materials", "Image": "images"}
_find, _stamp = stamps.find, stamps.stamp
_hulls = {}


@contextmanager
def in_use():
    if FOLDER not in os.environ:  # a script that is run by hand builds everything
        yield
        return
    with (
        mock.patch.multiple(stamps, find=_find_or_append, stamp=_stamp_and_keep),
        mock.patch.object(hulls, "build_hull", _hull),
    ):
        yield


def _hull(vertices, triangles, *settings):
    key = vertices.tobytes(), triangles.tobytes(), settings
    if key not in _hulls:
        _hulls[key] = build_hull(vertices, triangles, *settings)
    return _hulls[key]


def _path(kind, name):
    return Path(os.environ[FOLDER]) / f"{kind} {name}.blend"


def _stamp_and_keep(block, *version):
    _stamp(block, *version)
    name = stamps.given_name(block)
    is_ours = block[ROLE] in GROUPS or not isinstance(block, bpy.types.NodeTree)  # not a test's own
    if is_ours and not version and block.name == name:
        path = _path(_KINDS[type(block).__name__], name)
        if all(map(_is_as_built, _within(block))):
            unfinished = path.with_suffix(f".{os.getpid()}")
            bpy.data.libraries.write(str(unfinished), {block})
            unfinished.replace(path)


def _within(block):
    tree = getattr(block, "node_tree", block)
    nodes = getattr(tree, "nodes", ())
    held = {getattr(node, name, None) for node in nodes for name in ("node_tree", "image")} - {None}
    return held.union(*map(_within, held))


def _is_as_built(block):
    is_named = ROLE in block and block.name == stamps.given_name(block)
    return is_named and block.get("waterworks_fingerprint") == fingerprint(block)


def _find_or_append(blocks, role, variant=""):
    if known := _find(blocks, role, variant):
        return known
    kind = next(kind for kind in _KINDS.values() if getattr(bpy.data, kind) == blocks)
    name = f"{role} {variant}".strip()
    return _append(kind, name) if _path(kind, name).exists() else None


def _append(kind, name):
    """As a build does, it shares the groups and images within it that the file already has."""
    data = bpy.data
    had = {each: list(getattr(data, each)) for each in ("node_groups", "images", "libraries")}
    with _unannounced(), data.libraries.load(str(_path(kind, name))) as (_, wanted):
        setattr(wanted, kind, [name])
    (block,) = getattr(wanted, kind)
    new = {each: set(getattr(data, each)) - set(had[each]) for each in had}
    spare = new.pop("libraries")
    for each, parts in new.items():
        for part in parts - {block}:
            if known := _find(had[each], part[ROLE], stamps.variant_of(part)):
                part.user_remap(known)
                spare.add(part)
    data.batch_remove(spare)
    return block


@contextmanager
def _unannounced():
    lists = [(callbacks, callbacks[:]) for callbacks in compat.import_handlers()]
    for callbacks, _ in lists:
        callbacks.clear()
    yield
    for callbacks, held in lists:
        callbacks.extend(held)
