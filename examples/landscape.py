"""Ground, stones and plants for the examples out of doors. Nothing here is Waterworks."""

import math
import random

import bpy
import numpy as np
from mathutils import Vector, noise
from mathutils.bvhtree import BVHTree

import staging as st


def mesh(name, points, faces, material, is_smooth=True):
    data = bpy.data.meshes.new(name)
    data.from_pydata(points, [], faces)
    data.materials.append(material)
    data.shade_smooth() if is_smooth else data.shade_flat()
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, data))
    return obj


def terrain(xs, ys, height, material):
    points = [(x, y, height(x, y)) for x in xs for y in ys]
    firsts = (i * len(ys) + j for i in range(len(xs) - 1) for j in range(len(ys) - 1))
    faces = [(n, n + len(ys), n + len(ys) + 1, n + 1) for n in firsts]
    return mesh("Terrain", points, faces, material)


def spaced(near, far, step):
    """From −far to far: `step` apart up to `near`, and ever wider beyond."""
    half = [0.0]
    while half[-1] < far:
        half.append(half[-1] + step * (1 + 0.5 * max(half[-1] - near, 0)))
    return np.array([*(-each for each in half[:0:-1]), *half])


def varied(material, amount=0.5):
    """Each instance gets its own shade."""
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    colour = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    chance, span, shade = (
        nodes.new(f"ShaderNode{n}") for n in ("ObjectInfo", "MapRange", "HueSaturation")
    )
    span.inputs[3].default_value, span.inputs[4].default_value = 1 - amount, 1 + amount
    shade.inputs["Color"].default_value = colour.default_value
    if colour.is_linked:
        link(colour.links[0].from_socket, shade.inputs["Color"])
    link(chance.outputs["Random"], span.inputs[0])
    link(span.outputs[0], shade.inputs["Value"])
    link(shade.outputs[0], colour)
    return material


def stone(material, seed, detail=3):
    """About a metre across, and worn."""
    obj = st.solid("ico_sphere", (0, 0, 0), (1, 1, 1), material, "Stone", subdivisions=detail)
    for vertex in obj.data.vertices:
        at = vertex.co * 1.9 + Vector((seed, 0, 0))
        vertex.co *= 0.75 + 0.5 * noise.voronoi(at)[0][0] + 0.08 * noise.noise(3 * at)
        vertex.co *= Vector((1.15, 0.9, 0.62))
    obj.data.shade_smooth()
    return obj


def _leaves(name, sprigs, material):
    """Each sprig is a place, a direction and a width."""
    points = []
    for place, way, width in sprigs:
        side = way.cross(noise.random_unit_vector()).normalized() * (width / 2)
        points += [place, place + way * 0.45 + side, place + way, place + way * 0.45 - side]
    faces = np.arange(len(points)).reshape(-1, 4).tolist()
    return mesh(name, points, faces, material, is_smooth=False)


def fir(material, bark):
    """A metre tall."""
    sprigs = []
    for _ in range(150):
        height, turn = random.uniform(0.1, 0.99), random.uniform(0, math.tau)
        reach = (0.2 * (1 - height) + 0.008) * random.uniform(0.6, 1.1)
        bough = Vector((math.cos(turn), math.sin(turn), -0.4)) * reach
        for _ in range(round(8 + 260 * reach)):
            place = Vector((0, 0, height)) + bough * random.random() ** 0.6
            way = bough.normalized() + noise.random_unit_vector() * 0.9
            sprigs.append((place + noise.random_unit_vector() * 0.008, way * 0.02, 0.006))
    trunk = st.solid("cone", (0, 0, 0.45), (0.025, 0.025, 1), bark, vertices=7)
    st.select(trunk, _leaves("Fir", sprigs, material))
    bpy.ops.object.join()
    return bpy.context.object


def bush(material):
    """A metre across."""
    sprigs = []
    for _ in range(70):
        tip = noise.random_unit_vector() * random.uniform(0.3, 0.55)
        tip.z = 1.4 * abs(tip.z)
        for _ in range(70):
            place = tip * random.random() ** 0.3 + noise.random_unit_vector() * 0.06
            sprigs.append((place, noise.random_unit_vector() * 0.04, 0.018))
    return _leaves("Bush", sprigs, material)


def tuft(material):
    """Of grass, a metre across."""
    places = [noise.random_unit_vector() * Vector((0.5, 0.5, 0)) for _ in range(260)]
    ways = (Vector((0, 0, 0.3)) + noise.random_unit_vector() * 0.17 for _ in places)
    return _leaves("Grass", [(*each, 0.014) for each in zip(places, ways, strict=True)], material)


def surface_of(ground):
    """Gives the place on it under an x and y, and the normal there."""
    tree = BVHTree.FromObject(ground, bpy.context.evaluated_depsgraph_get())
    return lambda x, y: tree.ray_cast((x, y, 1000), (0, 0, -1))[:2]


def scatter(model, spots, tilt=0.0):
    """Instances it, at each place and size."""
    points = []
    for place, size in spots:
        up = (Vector((0, 0, 1)) + noise.random_unit_vector() * tilt).normalized()
        one = up.cross(noise.random_unit_vector()).normalized() * (size / math.sqrt(2))
        points += [place + one, place + up.cross(one), place - one, place - up.cross(one)]
    faces = np.arange(len(points)).reshape(-1, 4).tolist()
    model.parent = holder = mesh(f"{model.name} Scatter", points, faces, None)
    st.assign(holder, show_instancer_for_render=False, show_instancer_for_viewport=False)
    return st.assign(holder, instance_type="FACES", use_instance_faces_scale=True)


def _graph(material):
    """Gives its Principled shader, and a function that adds a node and returns the first output."""
    tree = material.node_tree
    return next(each for each in tree.nodes if each.type == "BSDF_PRINCIPLED"), st.node_maker(tree)


def coast_ground():
    """Sand, with rock where it is steep and turf where it is high."""
    material = st.paint((0.5, 0.4, 0.26), 0.9, Specular_IOR_Level=0.1)
    shader, node = _graph(material)
    surface = node("NewGeometry").node.outputs
    place = surface["Position"]
    high, level = (
        node("SeparateXYZ", each).node.outputs["Z"] for each in (place, surface["Normal"])
    )
    patches, grains = node("TexNoise", place, 0.35, 7, 0.65), node("TexNoise", place, 45, 2, 0.7)
    broad = node("TexNoise", place, 0.09, 8, 0.72)
    sand = node("MixRGB", patches, (0.4, 0.3, 0.18, 1), (0.56, 0.45, 0.3, 1))
    sand = node("MixRGB", node("MapRange", grains, 0.6, 0.75), sand, (0.2, 0.15, 0.1, 1))
    scrub = node("MapRange", broad, 0.42, 0.6)
    turf = node("MixRGB", scrub, (0.1, 0.105, 0.03, 1), (0.02, 0.035, 0.012, 1))
    stone = node(
        "MixRGB", node("MapRange", patches, 0.35, 0.7), (0.03, 0.025, 0.02, 1), (0.2, 0.16, 0.12, 1)
    )
    is_grown = node("MapRange", node("Math", broad, 5, high, operation="MULTIPLY_ADD"), 5, 5.4)
    is_steep = node(
        "MapRange", node("Math", broad, 0.5, level, operation="MULTIPLY_ADD"), 1.15, 1.08
    )
    colour = node("MixRGB", is_steep, node("MixRGB", is_grown, sand, turf), stone)
    relief = node("Math", patches, node("Math", is_grown, is_steep), operation="MULTIPLY")
    relief = node(
        "Math", node("TexNoise", place, 3, 4, 0.6), 0.025, relief, operation="MULTIPLY_ADD"
    )
    material.node_tree.links.new(colour, shader.inputs["Base Color"])
    material.node_tree.links.new(_bump(material, node, relief, 1.5), shader.inputs["Normal"])
    return material


def sea_rock():
    material = st.paint((0.1, 0.08, 0.06), 0.7, Specular_IOR_Level=0.25)
    shader, node = _graph(material)
    place = node("NewGeometry")
    mottled = node("TexNoise", place, 2.2, 9, 0.75)
    shade = node("MapRange", mottled, 0.35, 0.68)
    colour = node("MixRGB", shade, (0.022, 0.018, 0.015, 1), (0.17, 0.125, 0.085, 1))
    material.node_tree.links.new(colour, shader.inputs["Base Color"])
    material.node_tree.links.new(_bump(material, node, mottled, 0.2), shader.inputs["Normal"])
    return material


def _bump(material, node, relief, distance):
    bump = node("Bump", 1, distance)
    material.node_tree.links.new(relief, bump.node.inputs["Height"])
    return bump


def crag(location, size, material):
    """A rock that has split along its beds. Its shape follows from where it lies."""
    obj = st.solid("ico_sphere", location, (2, 2, 2), material, "Rock", subdivisions=5)
    for vertex in obj.data.vertices:
        at = vertex.co * Vector((1, 1, 1.7)) + Vector((0, 0, 0.6 * vertex.co.x)) + location
        blocks = noise.voronoi(at, distance_metric="CHEBYCHEV")[0][0]
        chips = noise.voronoi(3.1 * at, distance_metric="CHEBYCHEV")[0][0]
        vertex.co *= size * (
            0.72 + 0.55 * blocks + 0.13 * chips + 0.03 * noise.fractal(7 * at, 1, 2, 3)
        )
        vertex.co *= Vector((1.2, 0.95, 0.8))
    obj.data.shade_flat()
    return obj
