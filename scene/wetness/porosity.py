"""Tells the materials that water soaks into, and darkens, from those that it only lies on."""

from bpy.types import Material, Node, Object

MAX_SLOTS = 24  # that a float32 holds a bit for. Later ones soak
_GLOSSY = 0.4  # roughness, below which a surface is polished, glazed or painted. By eye
_SEALING = {"Metallic", "Transmission Weight", "Coat Weight"}  # inputs, from a half up
_SEALED = {"BSDF_GLASS", "BSDF_GLOSSY", "BSDF_METALLIC", "BSDF_REFRACTION", "BSDF_TRANSPARENT"}


def sealed_slots(ground: Object) -> list[bool]:
    """For each of its material slots, and at least one."""
    slots = list(ground.material_slots)[:MAX_SLOTS]
    return [bool(each.material and _is_sealed(each.material)) for each in slots] or [False]


def _is_sealed(material: Material) -> bool:
    nodes = material.node_tree.nodes if material.node_tree else ()
    shaders = [n for n in nodes if n.outputs and n.outputs[0].type == "SHADER"]
    used = [n for n in shaders if n.outputs[0].is_linked and not n.type.endswith("_SHADER")]
    return bool(used) and all(map(_seals, used))


def _seals(shader: Node) -> bool:
    """An input that a texture feeds could hold anything, and does not count."""
    plain = {each.identifier: each for each in shader.inputs if not each.is_linked}
    values = {name: getattr(each, "default_value", 0) for name, each in plain.items()}
    is_closed = any(values.get(name, 0) >= 0.5 for name in _SEALING)
    is_glossy = shader.type == "BSDF_PRINCIPLED" and values.get("Roughness", 1) < _GLOSSY
    return shader.type in _SEALED or is_closed or is_glossy
