"""Ground, stones and plants for the examples out of doors. Nothing here is Waterworks."""

import math
import random

import bpy
import numpy as np
from mathutils import Euler, Vector, noise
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


def _finished(material, colour, relief, distance):
    shader, node = _graph(material)
    bump, link = node("Bump", 1, distance), material.node_tree.links.new
    link(relief, bump.node.inputs["Height"])
    link(bump, shader.inputs["Normal"])
    link(colour, shader.inputs["Base Color"])
    return hazy(material)


def hazy(material):
    """It fades toward the colour of the air with its distance."""
    shader, node = _graph(material)
    distance = node("CameraData").node.outputs["View Distance"]
    socket, air = shader.outputs[0].links[0].to_socket, node("Emission", (0.36, 0.48, 0.64, 1))
    faded = node("MixShader", node("MapRange", distance, 30, 1500, 0, 0.75), shader.outputs[0], air)
    material.node_tree.links.new(faded, socket)
    material.cycles.emission_sampling = "NONE"
    return material


def _bedded(node, place, scale):
    """Noise in layers that dip a little."""
    tilted = node(
        "Mapping", place, (0, 0, 0), (0.15, 0.1, 0), (0.22, 0.22, 1.5), vector_type="POINT"
    )
    return node("TexNoise", tilted, scale, 6, 0.7)


def coast_ground():
    """Sand, with rock where it is steep and turf where it is high."""
    material = st.paint((0.5, 0.4, 0.26), 0.9, Specular_IOR_Level=0.1)
    _, node = _graph(material)
    surface = node("NewGeometry").node.outputs
    place = surface["Position"]
    high, level = (node("SeparateXYZ", e).node.outputs["Z"] for e in (place, surface["Normal"]))
    broad, fine = node("TexNoise", place, 0.09, 7, 0.75), node("TexNoise", place, 2.6, 5, 0.8)
    beds, shade = _bedded(node, place, 0.5), node("MapRange", broad, 0.35, 0.65)
    sand = node(
        "MixRGB", node("MapRange", fine, 0.3, 0.7), (0.4, 0.31, 0.2, 1), (0.54, 0.44, 0.3, 1)
    )
    turf = node("MixRGB", shade, (0.17, 0.14, 0.06, 1), (0.025, 0.045, 0.015, 1))
    stone = node(
        "MixRGB", node("MapRange", beds, 0.4, 0.62), (0.02, 0.018, 0.016, 1), (0.24, 0.19, 0.14, 1)
    )
    stone = node("MixRGB", node("MapRange", high, 1.5, 4), (0.015, 0.014, 0.012, 1), stone)
    is_grown = node("MapRange", node("Math", broad, 9, high, operation="MULTIPLY_ADD"), 7, 8)
    is_steep = node(
        "MapRange", node("Math", broad, 0.6, level, operation="MULTIPLY_ADD"), 1.17, 1.1
    )
    colour = node("MixRGB", is_steep, node("MixRGB", is_grown, sand, turf), stone)
    trodden = node(
        "Math", fine, node("MapRange", high, 0.6, 1.1, 0.003, 0.06), operation="MULTIPLY"
    )
    relief = node("Math", beds, is_steep, trodden, operation="MULTIPLY_ADD")
    return _finished(material, colour, relief, 1.5)


def sea_rock():
    material = st.paint((0.1, 0.08, 0.06), 0.7, Specular_IOR_Level=0.25)
    _, node = _graph(material)
    beds = _bedded(node, node("NewGeometry"), 4.5)
    shade = node("MapRange", beds, 0.38, 0.66)
    colour = node("MixRGB", shade, (0.025, 0.022, 0.02, 1), (0.2, 0.165, 0.125, 1))
    return _finished(material, colour, beds, 0.15)


def crag(location, size, material, detail=5):
    """A rock that has split along flat faces, and lies tilted."""
    obj = st.solid("ico_sphere", location, (2, 2, 2), material, "Rock", subdivisions=detail)
    faces = [(noise.random_unit_vector(), random.uniform(0.55, 0.9)) for _ in range(16)]
    tilt = Euler((random.uniform(-0.4, 0.4), random.uniform(-0.4, 0.4), random.uniform(0, 6)))
    for vertex in obj.data.vertices:
        way = vertex.co.copy()
        reach = 1 / max(0.7, *(way.dot(normal) / distance for normal, distance in faces))
        at = way * reach * Vector((1.3, 1.3, 3.2)) + location
        reach *= (
            1 + 0.09 * noise.cell(at) + 0.04 * noise.cell(2.7 * at) + 0.02 * noise.noise(9 * at)
        )
        vertex.co = way * (size * reach) * Vector((1.5, 1, 0.9))
        vertex.co.rotate(tilt)
    obj.data.shade_flat()
    return obj
