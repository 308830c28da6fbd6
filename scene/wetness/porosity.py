"""Tells the materials that water soaks into, and darkens, from those that it only lies on."""

from collections.abc import Callable

from bpy.types import Material, Node, Object

MAX_SLOTS = 24  # that a float32 holds a bit for. Later ones soak
_GLOSSY = 0.4  # roughness, below which a surface is polished, glazed or painted. By eye
_SEALING = {"Metallic", "Transmission Weight", "Coat Weight"}  # inputs, from a half up
_CLEAR = {"BSDF_GLASS", "BSDF_REFRACTION", "BSDF_TRANSPARENT"}
_SEALED = {"BSDF_GLOSSY", "BSDF_METALLIC", *_CLEAR}


def finishes(ground: Object | None) -> list[tuple[bool, bool, bool]]:
    """For each of its material slots, and at least one: if it is sealed, beads, and is clear."""
    slots = list(ground.material_slots)[:MAX_SLOTS] if ground else []
    found = [_shaders(each.material) for each in slots] or [[]]
    return [(_all(_seals, each), _all(_beads, each), any(map(_is_clear, each))) for each in found]


def _all(holds: Callable[[Node], bool], shaders: list[Node]) -> bool:
    return bool(shaders) and all(map(holds, shaders))


def _shaders(material: Material | None) -> list[Node]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    shaders = [n for n in nodes if n.outputs and n.outputs[0].type == "SHADER"]
    return [n for n in shaders if n.outputs[0].is_linked and not n.type.endswith("_SHADER")]


def _plain(shader: Node, name: str, otherwise: float = 0) -> float:
    """An input that a texture feeds could hold anything, and does not count."""
    plain = (each for each in shader.inputs if each.identifier == name and not each.is_linked)
    return getattr(next(plain, None), "default_value", otherwise)


def _seals(shader: Node) -> bool:
    is_closed = any(_plain(shader, name) >= 0.5 for name in _SEALING)
    is_glossy = shader.type == "BSDF_PRINCIPLED" and _plain(shader, "Roughness", 1) < _GLOSSY
    return shader.type in _SEALED or is_closed or is_glossy


def _beads(shader: Node) -> bool:
    is_skin = shader.type == "SUBSURFACE_SCATTERING" or _plain(shader, "Subsurface Weight") > 0
    return is_skin or _seals(shader)


def _is_clear(shader: Node) -> bool:
    return shader.type in _CLEAR or _plain(shader, "Transmission Weight") >= 0.5
