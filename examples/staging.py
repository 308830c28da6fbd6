"""Props, lights and cameras for the examples. Nothing here is Waterworks."""

import math
from itertools import product

import bpy
from mathutils import Vector, noise


def assign(owner, **values):
    for name, value in values.items():
        setattr(owner, name, value)
    return owner


def new_shot(frames):
    bpy.data.batch_remove(list(bpy.data.objects))
    scene = assign(bpy.context.scene, frame_end=frames)
    scene.render.engine = "CYCLES"
    assign(scene.cycles, transparent_max_bounces=32, sample_clamp_indirect=4, blur_glossy=2)
    assign(scene.cycles, caustics_reflective=False, caustics_refractive=False, diffuse_bounces=2)
    scene.view_settings.look = "AgX - Medium High Contrast"
    return scene


def select(*objects):
    bpy.ops.object.select_all(action="DESELECT")
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[-1]


def key(owner, name, values):
    """`values` is by frame."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def paint(colour, roughness=0.5, bricks=None, **inputs):
    """`bricks` is their width, their height and the colour of the joints."""
    material = assign(bpy.data.materials.new("Paint"), use_nodes=True, diffuse_color=(*colour, 1))
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    for name, value in {"Base_Color": (*colour, 1), "Roughness": roughness, **inputs}.items():
        shader.inputs[name.replace("_", " ")].default_value = value
    if bricks:
        place, pattern = nodes.new("ShaderNodeTexCoord"), nodes.new("ShaderNodeTexBrick")
        values = {
            "Color1": (*colour, 1), "Color2": (*(0.7 * part for part in colour), 1), "Scale": 1,
            "Mortar": (*bricks[2], 1), "Brick Width": bricks[0], "Row Height": bricks[1],
            "Mortar Size": 0.04 * bricks[1],
        }  # fmt: skip
        for name, value in values.items():
            pattern.inputs[name].default_value = value
        link(_unfolded(nodes, link, place), pattern.inputs["Vector"])
        link(pattern.outputs["Color"], shader.inputs["Base Color"])
    return material


def glass(index, roughness=0, colour=(1, 1, 1)):
    """EEVEE refracts nothing through a second such surface, so there it only fades."""
    material = paint(colour, roughness, Transmission_Weight=1, IOR=index)
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    kinds = "LayerWeight", "BsdfTransparent", "BsdfAnisotropic", "MixShader", "OutputMaterial"
    weight, clear, mirror, mix, output = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    weight.inputs["Blend"].default_value, mirror.inputs["Roughness"].default_value = 0.25, roughness
    edges = nodes.new("ShaderNodeValToRGB")  # which are dark, as real glass bends light away there
    assign(edges.color_ramp.elements[0], position=0.2, color=(*(0.96 * c * c for c in colour), 1))
    assign(edges.color_ramp.elements[1], position=0.75, color=(0.02, 0.02, 0.02, 1))
    link(weight.outputs["Facing"], edges.inputs[0])
    link(edges.outputs[0], clear.inputs[0])
    for source, socket in zip((weight, clear, mirror), mix.inputs, strict=True):
        link(source.outputs[0], socket)
    link(mix.outputs[0], assign(output, target="EEVEE").inputs[0])
    return assign(material, surface_render_method="BLENDED", use_transparency_overlap=False)


def _unfolded(nodes, link, place):
    """Coordinates that lie flat on each side of a box."""

    def dot(socket, weights):
        node = assign(nodes.new("ShaderNodeVectorMath"), operation="DOT_PRODUCT")
        node.inputs[1].default_value = weights
        link(socket, node.inputs[0])
        return node.outputs["Value"]

    wall, mix = nodes.new("ShaderNodeCombineXYZ"), nodes.new("ShaderNodeMixRGB")
    is_top = assign(nodes.new("ShaderNodeMath"), operation="GREATER_THAN")
    link(dot(place.outputs["Object"], (1, 1, 0)), wall.inputs[0])
    link(dot(place.outputs["Object"], (0, 0, 1)), wall.inputs[1])
    link(dot(place.outputs["Normal"], (0, 0, 1)), is_top.inputs[0])
    for slot, socket in enumerate((is_top.outputs[0], wall.outputs[0], place.outputs["Object"])):
        link(socket, mix.inputs[slot])
    return mix.outputs[0]


def solid(shape, location, size, material, name=None, turn=(0, 0, 0), **options):
    """One of Blender's primitives, of this size. `turn` is in degrees."""
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")(location=(0, 0, 0), **options)
    obj = bpy.context.object
    obj.scale = [wanted / (own or 1) for wanted, own in zip(size, obj.dimensions, strict=True)]
    bpy.ops.object.transform_apply()
    assign(
        obj,
        name=name or obj.name,
        location=location,
        rotation_euler=[math.radians(t) for t in turn],
    )
    obj.data.materials.append(material)
    if shape not in ("cube", "plane"):
        obj.data.shade_smooth()
        obj.data.set_sharp_from_angle(angle=1.2)
    return obj


def joined(*parts):
    select(*parts)
    bpy.ops.object.join()
    return bpy.context.object


def duck(location, length):
    yellow, orange, black = (
        paint((1, 0.62, 0.02), 0.3),
        paint((1, 0.2, 0.01)),
        paint((0, 0, 0), 0.2),
    )
    parts = [
        ((0.27, 0, 0.4), (0.42, 0.42, 0.42), yellow), ((0.5, 0, 0.36), (0.26, 0.22, 0.08), orange),
        ((-0.42, 0, 0.16), (0.3, 0.3, 0.3), yellow), ((0.4, 0.14, 0.47), (0.06,) * 3, black),
        ((0.4, -0.14, 0.47), (0.06,) * 3, black), ((0, 0, 0), (1, 0.8, 0.5), yellow),
    ]  # fmt: skip
    obj = joined(*(solid("uv_sphere", *part, segments=24, ring_count=12) for part in parts))
    return assign(obj, name="Duck", location=location, scale=(length,) * 3)


def boat(name, scale, material):
    """An open hull with its bow toward +X. At a scale of 1 it is 2 m long, 2 wide and 1 deep."""
    lengths = [x / 8 for x in range(-8, 9)]
    beams = [math.sqrt(1 - max(x, 0) ** 2.4) * (1 - 0.2 * min(x, 0) ** 2) for x in lengths]
    half = [(0.4, -0.5), (0.72, -0.42), (0.9, 0), (1, 0.5)]
    section = [(-y, z) for y, z in half[::-1]] + half
    points = [
        (x + 0.1 * z * max(x, 0), y * beam, z + 0.25 * max(x, 0) ** 3)
        for x, beam in zip(lengths, beams, strict=True)
        for y, z in section
    ]
    faces = [(n, n + 1, n + 9, n + 8) for n in range(8 * 16) if n % 8 < 7]
    obj = assign(bpy.data.objects.new(name, bpy.data.meshes.new(name)), scale=scale)
    obj.data.from_pydata(points, [], [*faces, tuple(range(7, -1, -1))])
    obj.data.materials.append(material)
    obj.modifiers.new("Planks", "SOLIDIFY").thickness = 0.05
    bpy.context.scene.collection.objects.link(obj)
    return obj


def swimmer(location):
    """A toy figure 1.6 m tall, with its arms up, that faces −X. Its origin is at its feet."""
    spine = [((0, 0, 0.82), 0.13, None), ((0, 0, 1.03), 0.125, 0), ((0, 0, 1.22), 0.135, 1)]
    side = [
        ((0, 0.2, 1.25), 0.06, 2), ((-0.06, 0.42, 1.2), 0.05, -1),
        ((-0.2, 0.47, 1.42), 0.04, -1), ((-0.22, 0.48, 1.53), 0.055, -1),
        ((0, 0.1, 0.68), 0.085, 0), ((-0.08, 0.16, 0.4), 0.07, -1),
        ((0, 0.18, 0.06), 0.05, -1), ((-0.17, 0.21, 0.04), 0.05, -1),
    ]  # fmt: skip
    skin, red, black = (
        paint((0.8, 0.42, 0.24)),
        paint((0.8, 0.05, 0.03), 0.3),
        paint((0, 0, 0), 0.2),
    )
    body = _figure(spine, side, skin)
    parts = [
        solid("uv_sphere", (0, 0, 1.47), (0.28, 0.28, 0.31), skin),
        solid("uv_sphere", (0.015, 0, 1.52), (0.29, 0.29, 0.25), red),
        *(solid("uv_sphere", (-0.125, y, 1.47), (0.05, 0.09, 0.07), black) for y in (-0.05, 0.05)),
        solid("uv_sphere", (0, 0, 0.75), (0.28, 0.4, 0.34), paint((0.02, 0.1, 0.6))),
        solid("torus", (0, 0, 0.92), (0.62, 0.62, 0.17), red, minor_radius=0.38),
    ]
    return assign(joined(*parts, body), location=location)


def diver():
    """2.2 m from her toes to her hands, which point along +Z. Her origin is at her hips."""
    spine = [((0, 0, 0), 0.15, None), ((0, 0, 0.22), 0.115, 0), ((0.01, 0, 0.44), 0.14, 1)]
    side = [
        ((0, 0.17, 0.55), 0.06, 2), ((-0.01, 0.17, 0.84), 0.042, -1),
        ((0, 0.06, 1.08), 0.028, -1), ((0, 0.035, 1.22), 0.03, -1),
        ((0, 0.09, -0.14), 0.095, 0), ((0.02, 0.075, -0.5), 0.056, -1),
        ((-0.02, 0.07, -0.64), 0.062, -1), ((-0.05, 0.055, -0.9), 0.032, -1),
        ((-0.07, 0.05, -1.08), 0.03, -1),
    ]  # fmt: skip
    body = _figure(spine, side, paint((0.6, 0.3, 0.18), 0.45))
    suit = paint((0.5, 0.015, 0.02), 0.4)
    body.data.materials.append(suit)
    for face in body.data.polygons:
        face.material_index = -0.12 < face.center.z - 0.5 * abs(face.center.y) < 0.44
    cap = solid("uv_sphere", (0.02, 0, 0.69), (0.19, 0.16, 0.23), paint((0.8, 0.8, 0.8), 0.3))
    whole = assign(joined(cap, body), name="Diver", rotation_euler=(0, 0, 1))
    bpy.ops.object.transform_apply()
    return whole


def _figure(spine, side, skin):
    """Each joint is a place, a radius and its parent, where −1 is the joint before it."""
    joints = spine + side + [((x, -y, z), *others) for (x, y, z), *others in side]
    bones = [(i, i - 1 if up < 0 else up) for i, (*_, up) in enumerate(joints) if up is not None]
    body = bpy.data.objects.new("Figure", bpy.data.meshes.new("Figure"))
    body.data.from_pydata([joint[0] for joint in joints], bones, [])
    bpy.context.scene.collection.objects.link(body)
    body.modifiers.new("Substrate", "SKIN").use_smooth_shade = True
    for vertex, (_, radius, parent) in zip(body.data.skin_vertices[0].data, joints, strict=True):
        vertex.radius, vertex.use_root = (radius, radius), parent is None
    body.modifiers.new("Smooth", "SUBSURF").levels = 2
    select(body)
    bpy.ops.object.convert(target="MESH")
    body.data.materials.clear()
    body.data.materials.append(skin)
    return body


def camera(location, target, lens):
    bpy.ops.object.camera_add(location=location)
    obj = bpy.context.object
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()
    assign(obj.data, lens=lens, clip_end=2000)
    bpy.context.scene.camera = bpy.context.scene.camera or obj
    return obj


def lamp(kind, location, power, colour=(1, 1, 1)):
    """A sun shines from `location` toward the origin."""
    bpy.ops.object.light_add(type=kind, location=location)
    obj = bpy.context.object
    obj.rotation_euler = obj.location.to_track_quat("Z", "Y").to_euler()
    assign(obj.data, energy=power, color=colour, shadow_soft_size=0.12)
    return obj


def sky(horizon, zenith):
    world = bpy.context.scene.world = assign(bpy.data.worlds.new("Sky"), use_nodes=True)
    nodes, link = world.node_tree.nodes, world.node_tree.links.new
    place, axes, ramp = (
        nodes.new(f"ShaderNode{n}") for n in ("TexCoord", "SeparateXYZ", "ValToRGB")
    )
    low, high = ramp.color_ramp.elements
    low.color, high.color, high.position = (*horizon, 1), (*zenith, 1), 0.4
    link(place.outputs["Generated"], axes.inputs[0])
    link(axes.outputs["Z"], ramp.inputs[0])
    link(ramp.outputs[0], next(node for node in nodes if node.type == "BACKGROUND").inputs[0])


def surroundings(name, turn=0, strength=1):
    """One of the photographs that Blender lights previews with. `turn` is in degrees."""
    world = bpy.context.scene.world = assign(bpy.data.worlds.new(name), use_nodes=True)
    nodes, link = world.node_tree.nodes, world.node_tree.links.new
    photo = nodes.new("ShaderNodeTexEnvironment")
    folder = bpy.utils.system_resource("DATAFILES", path="studiolights/world")
    photo.image = bpy.data.images.load(f"{folder}/{name}.exr")
    photo.image.pack()
    photo.texture_mapping.rotation.z = math.radians(turn)
    background = next(node for node in nodes if node.type == "BACKGROUND")
    background.inputs[1].default_value = strength
    link(photo.outputs[0], background.inputs[0])


def basin(width, length, depth, deck, tiles):
    """A sunken pool about the origin, with its rim 0.15 m over z = 0."""
    solid("cube", (0, 0, -depth - 0.1), (width, length, 0.2), tiles, "Pool Floor")
    slabs = []
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        size = (20 if x else width, length + 40 if x else 20, depth + 0.15)
        place = (x * (width / 2 + 10), y * (length / 2 + 10), (0.15 - depth) / 2)
        slabs.append(solid("cube", place, size, deck, "Deck"))
    return slabs


def pilot_boat():
    """9 m long, with its bow toward +X and its waterline at z = 0. The hull comes first."""
    navy, white, orange = (
        paint(colour, 0.28)
        for colour in ((0.008, 0.015, 0.04), (0.8, 0.8, 0.76), (0.62, 0.085, 0.008))
    )
    black, glass = paint((0.012,) * 3, 0.6), paint((0.004, 0.008, 0.01), 0.03)
    steel, count = paint((0.7,) * 3, 0.3, Metallic=1), 25
    sections = []
    for share in (n / (count - 1) for n in range(count)):
        fore = max(share - 0.42, 0) / 0.58
        x, beam, sheer = 8.2 * share - 4.4, 1.5 * (1 - fore**2.6) + 0.02, 0.85 + 0.6 * share**2.2
        chine = 0.55 * fore**2.5 - 0.12
        half = [
            (0, -0.62 + 0.5 * fore**6),
            (0.82 - 0.3 * fore, chine),
            (0.86 - 0.3 * fore, chine + 0.24),
        ]
        half += [(1, sheer), (0.9, sheer + 0.02)]
        ring = half + [(-y, z) for y, z in half[:0:-1]]
        sections.append([(x + 0.55 * z * fore**2, y * beam, z) for y, z in ring])
    faces = [
        (n, n + 9, n + 9 + step, n + step)
        for n in range(9 * count - 9)
        for step in [1 - 9 * (n % 9 == 8)]
    ]
    mesh = bpy.data.meshes.new("Hull")
    ends = [range(9), range(9 * count - 1, 9 * count - 10, -1)]
    mesh.from_pydata(
        [point for ring in sections for point in ring], [], [*faces, *map(tuple, ends)]
    )
    for material in (paint((0.25, 0.02, 0.015)), white, navy, paint((0.2, 0.22, 0.23), 0.7)):
        mesh.materials.append(material)
    for face in mesh.polygons:
        face.material_index = 4 - abs(face.index % 9 - 4) if face.index < len(faces) else 2
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=0.35)
    bpy.context.scene.collection.objects.link(hull := bpy.data.objects.new("Pilot Boat", mesh))

    edge = [ring[3] for ring in sections] + [ring[6] for ring in sections[::-1]]
    feet = [(x, 0.9 * y, z) for x, y, z in edge[12:-12]]
    parts = [
        tube([*edge, edge[0]], 0.085, black, "Fender"),
        tube([(x, y, z + 0.62) for x, y, z in feet], 0.018, steel, "Rail"),
        *(
            tube([(x, y, z), (x, y, z + 0.62)], 0.016, steel, "Post")
            for x, y, z in feet[:13:3] + feet[::-1][:12:3]
        ),
        tube([(-1.3, 0, 2.7), (-1.5, 0, 4.2)], 0.04, white, "Mast"),
        tube([(-1.42, -0.6, 3.6), (-1.42, 0.6, 3.6)], 0.025, white, "Yard"),
        *(tube([(-1.7, y, 2.7), (-2, y, 4.9)], 0.009, white, "Aerial") for y in (-0.8, 0.8)),
        solid("cylinder", (-0.5, 0, 2.92), (0.6, 0.6, 0.24), white, "Radar"),
        solid("torus", (-1.45, -1.05, 1.5), (0.6, 0.6, 0.13), white, "Lifebuoy", (90, 0, 0)),
        solid("cylinder", (-3.3, 0, 1.15), (0.5, 0.5, 1), white, "Raft", (90, 0, 0)),
    ]
    blocks = [
        ((-0.5, 0, 1.8), (2.9, 2, 1.9), orange), ((-0.55, 0, 2.76), (3.2, 2.2, 0.12), white),
        ((1.7, 0, 1.25), (2, 1.35, 0.6), orange),
        *(((x, 0, 2.25), (0.72, 2.02, 0.55), glass) for x in (-1.35, -0.5, 0.38)),
        *(((-0.5, y, 2.25), (2.92, 0.78, 0.55), glass) for y in (-0.45, 0.45)),
    ]  # fmt: skip
    for block in blocks:
        parts.append(solid("cube", *block, "Cabin"))
        assign(parts[-1].modifiers.new("Corners", "BEVEL"), width=0.05, segments=3)
    return [hull, *parts]


def tube(points, radius, material, name):
    curve = assign(bpy.data.curves.new(name, "CURVE"), dimensions="3D", bevel_depth=radius)
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", [value for point in points for value in (*point, 1)])
    curve.materials.append(material)
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, curve))
    select(obj)
    bpy.ops.object.convert(target="MESH")
    return obj


def node_maker(tree):
    """Gives a function that adds a shader node with those inputs, and returns its first output."""

    def node(kind, *inputs, **settings):
        made = assign(tree.nodes.new(f"ShaderNode{kind}"), **settings)
        for socket, value in zip(
            (each for each in made.inputs if each.enabled), inputs, strict=False
        ):
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            else:
                socket.default_value = value
        return made.outputs[0]

    return node


def sea_sky(clouds=0.5):
    """Blender's physical sky with broken cloud, and nothing on the horizon."""
    world = bpy.context.scene.world = assign(bpy.data.worlds.new("Sky"), use_nodes=True)
    lamp("SUN", (-5, -1.2, 3), 4.5, (1, 0.94, 0.85))
    tree = world.node_tree
    node = node_maker(tree)
    way = node("TexCoord")
    height = node("SeparateXYZ", way).node.outputs["Z"]
    sun = {"sun_elevation": math.radians(30), "sun_rotation": math.atan2(-5, -1.2)}
    air = node("TexSky", sun_disc=False, air_density=0.6, ozone_density=3, **sun)
    air = node("VectorMath", air, (0.14,) * 3, operation="MULTIPLY")
    on_a_layer = node("VectorMath", way, node("Math", height, 0.09), operation="DIVIDE")
    cover = node("MapRange", node("TexNoise", on_a_layer, 0.75, 6, 0.58), 1 - clouds, 1.18 - clouds)
    cover = node("Math", cover, node("MapRange", height, 0, 0.08), operation="MULTIPLY")
    background = next(each for each in tree.nodes if each.type == "BACKGROUND").inputs[0]
    tree.links.new(node("MixRGB", cover, air, (1.2, 1.2, 1.22, 1)), background)


def weathered(material, amount=0.6):
    """Stains its colour and roughens its surface."""
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    colour, place = shader.inputs["Base Color"], nodes.new("ShaderNodeNewGeometry").outputs[0]
    stains, grain, bump = (nodes.new(f"ShaderNode{n}") for n in ("TexNoise", "TexNoise", "Bump"))
    for texture, scale in ((stains, 1.1), (grain, 45)):
        link(place, texture.inputs["Vector"])
        for name, value in {"Scale": scale, "Detail": 5, "Roughness": 0.75}.items():
            texture.inputs[name].default_value = value
    mix = assign(nodes.new("ShaderNodeMixRGB"), blend_type="OVERLAY")
    mix.inputs[0].default_value, mix.inputs[1].default_value = 1, colour.default_value
    if colour.is_linked:
        link(colour.links[0].from_socket, mix.inputs[1])
    contrast = nodes.new("ShaderNodeMapRange")
    contrast.inputs[3].default_value, contrast.inputs[4].default_value = (
        0.5 - 2 * amount,
        0.5 + 2 * amount,
    )
    link(stains.outputs[0], contrast.inputs[0])
    link(contrast.outputs[0], mix.inputs[2])
    link(mix.outputs[0], colour)
    bump.inputs["Strength"].default_value, bump.inputs["Distance"].default_value = 0.5, 0.01
    link(grain.outputs[0], bump.inputs["Height"])
    link(bump.outputs[0], shader.inputs["Normal"])
    return material


def mossy_stone():
    """Dark and wet, with moss on what faces up."""
    material = weathered(paint((0.055, 0.045, 0.036), 0.42), 0.9)
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    bump, colour = shader.inputs["Normal"].links[0].from_node, shader.inputs["Base Color"]
    bump.inputs["Strength"].default_value, bump.inputs["Distance"].default_value = 1, 0.12
    bump.inputs["Height"].links[0].from_node.inputs["Scale"].default_value = 5
    axes, share, mix = (nodes.new(f"ShaderNode{n}") for n in ("SeparateXYZ", "MapRange", "MixRGB"))
    share.inputs[1].default_value, share.inputs[2].default_value = 0.6, 1.05
    mix.inputs[2].default_value = (0.035, 0.06, 0.008, 1)
    link(bump.outputs[0], axes.inputs[0])
    link(axes.outputs["Z"], share.inputs[0])
    link(share.outputs[0], mix.inputs[0])
    link(colour.links[0].from_socket, mix.inputs[1])
    link(mix.outputs[0], colour)
    return material


def boulder(location, size, material):
    """Blocky and cracked. Its shape follows from where it lies."""
    obj = solid("ico_sphere", location, (2, 2, 2), material, "Boulder", subdivisions=4)
    for vertex in obj.data.vertices:
        block = vertex.co / sum(abs(each) ** 4 for each in vertex.co) ** 0.25
        at = block * 1.2 + obj.location
        block *= 0.78 + 0.3 * noise.voronoi(at)[0][0] + 0.1 * noise.fractal(at * 2, 0.8, 2, 4)
        vertex.co = block * Vector(size) / 2
    return obj


def turned(name, profile, material, sides=96):
    """A solid of revolution. `profile` is radii and heights, from the outside in."""
    turns = [math.tau * side / sides for side in range(sides)]
    points = [(r * math.cos(turn), r * math.sin(turn), z) for r, z in profile for turn in turns]
    beside = [n - n % sides + (n + 1) % sides for n in range(len(points) - sides)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [(n, m, m + sides, n + sides) for n, m in enumerate(beside)])
    mesh.materials.append(material)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=0.6)
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def town_house(location, turn, number, lit=0):
    """7.4 m wide, with its front toward −Y until it is turned. `lit` is the glow of its windows."""
    colour = [(0.5, 0.36, 0.2), (0.33, 0.14, 0.09), (0.52, 0.47, 0.38), (0.27, 0.28, 0.27)][
        number * 3 % 4
    ]
    wall, trim = weathered(paint(colour, 0.9), 0.2), paint((0.5, 0.47, 0.42), 0.7)
    dark, storeys = paint((0.01, 0.012, 0.015), 0.05), 3 + number % 2
    warm = paint(
        (0, 0, 0),
        0.1,
        Emission_Color=(1, 0.45 + 0.1 * (number % 3), 0.15, 1),
        Emission_Strength=lit,
    )
    nodes, link = warm.node_tree.nodes, warm.node_tree.links.new
    rooms, dim = nodes.new("ShaderNodeTexNoise"), nodes.new("ShaderNodeMapRange")
    rooms.inputs["Scale"].default_value, rooms.inputs["Detail"].default_value = 0.8, 1.5
    for socket, value in zip(dim.inputs[1:5], (0.35, 0.75, 0.04 * lit, lit), strict=True):
        socket.default_value = value
    link(nodes.new("ShaderNodeNewGeometry").outputs[0], rooms.inputs["Vector"])
    link(rooms.outputs[0], dim.inputs[0])
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    link(dim.outputs[0], shader.inputs["Emission Strength"])
    blocks = [((0, 3, 1.6 * storeys), (7.4, 6, 3.2 * storeys), wall)]
    blocks += [((0, 2.9, 3.2 * level), (7.5, 6.2, 0.22), trim) for level in (1, storeys)]
    for level, bay in product(range(storeys), range(3)):
        x, z, wide = 2.3 * bay - 2.3, 3.2 * level + 1.6, 1 if level else 1.8
        glass = warm if lit and (number * 5 + level * 3 + bay * 7) % 4 < 2 - bool(level) else dark
        blocks += [
            ((x, 0, z), (wide, 0.08, 1.8), glass),
            ((x, 0, z), (wide + 0.24, 0.05, 2.04), trim),
        ]
        blocks += [
            ((x, 0, z), (0.06, 0.12, 1.8), trim),
            ((x, 0, z + 0.4), (wide, 0.12, 0.06), trim),
        ]
        blocks.append(((x, 0, z - 1), (wide + 0.35, 0.35, 0.08), trim))
    return assign(
        boxes("House", blocks), location=location, rotation_euler=(0, 0, math.radians(turn))
    )


def boxes(name, blocks):
    """One mesh. Each block is a centre, a size and a material."""
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    corners = list(map(Vector, product((-0.5, 0.5), repeat=3)))
    points = [Vector(place) + each * Vector(size) for place, size, _ in blocks for each in corners]
    mesh, materials = bpy.data.meshes.new(name), list(dict.fromkeys(b[2] for b in blocks))
    mesh.from_pydata(
        points, [], [[8 * n + c for c in side] for n in range(len(blocks)) for side in sides]
    )
    for material in materials:
        mesh.materials.append(material)
    for face in mesh.polygons:
        face.material_index = materials.index(blocks[face.index // 6][2])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def car(colour, lit=0):
    """4 m long, facing +Y. Its origin is on the ground."""
    body, glass, tyre = (
        paint(colour, 0.25, Coat_Weight=1),
        paint((0.005,) * 3, 0.03),
        paint((0.01,) * 3, 0.7),
    )
    red = paint((0.2, 0, 0), 0.2, Emission_Color=(1, 0.02, 0.01, 1), Emission_Strength=lit)
    hull = solid("cube", (0, 0, 0.62), (1.7, 4, 0.66), body)
    cabin = solid("cube", (0, -0.3, 1.17), (1.56, 2.6, 0.56), glass)
    for vertex in cabin.data.vertices:
        vertex.co.xy *= Vector((0.8, 0.62)) if vertex.co.z > 0 else Vector((1, 1))
    for part in (hull, cabin):
        assign(part.modifiers.new("Corners", "BEVEL"), width=0.17, segments=5)
        part.data.shade_smooth()
    parts = [hull, cabin, solid("cube", (0, -2, 0.55), (0.5, 0.02, 0.11), paint((0.6, 0.6, 0.55)))]
    for x, y in product((-1, 1), (-1.25, 1.25)):
        parts.append(
            solid("cylinder", (0.77 * x, y, 0.32), (0.64, 0.64, 0.22), tyre, turn=(0, 90, 0))
        )
    parts += [solid("uv_sphere", (x, -1.95, 0.76), (0.38, 0.14, 0.13), red) for x in (-0.56, 0.56)]
    select(*parts)
    bpy.ops.object.convert(target="MESH")
    whole = joined(*parts)
    bpy.ops.object.transform_apply()
    return assign(whole, name="Car")


def oak():
    """Oiled, with its grain along X."""
    material = paint((0.2, 0.1, 0.04), 0.3)
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    kinds = "NewGeometry", "Mapping", "TexNoise", "ValToRGB", "Bump"
    place, stretch, grain, ramp, bump = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    stretch.inputs["Scale"].default_value = 2.2, 38, 38
    for name, value in {"Scale": 1, "Detail": 9, "Roughness": 0.72, "Distortion": 1.3}.items():
        grain.inputs[name].default_value = value
    dark, light = ramp.color_ramp.elements
    assign(dark, position=0.33, color=(0.045, 0.018, 0.007, 1))
    assign(light, position=0.68, color=(0.3, 0.15, 0.06, 1))
    bump.inputs["Distance"].default_value = 1.5e-4
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    link(place.outputs["Position"], stretch.inputs[0])
    link(stretch.outputs[0], grain.inputs["Vector"])
    link(grain.outputs[0], ramp.inputs[0])
    link(grain.outputs[0], bump.inputs["Height"])
    link(ramp.outputs[0], shader.inputs["Base Color"])
    link(bump.outputs[0], shader.inputs["Normal"])
    return material
