"""Props, lights and cameras for the examples. Nothing here is Waterworks."""

import math

import bpy
from mathutils import Vector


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


def swimmer(location):
    """A toy figure 1.6 m tall, with its arms up, that faces −X. Its origin is at its feet."""
    # Each joint's place, radius and parent; −1 is the joint before it.
    spine = [((0, 0, 0.82), 0.13, None), ((0, 0, 1.03), 0.125, 0), ((0, 0, 1.22), 0.135, 1)]
    side = [
        ((0, 0.2, 1.25), 0.06, 2), ((-0.06, 0.42, 1.2), 0.05, -1),
        ((-0.2, 0.47, 1.42), 0.04, -1), ((-0.22, 0.48, 1.53), 0.055, -1),
        ((0, 0.1, 0.68), 0.085, 0), ((-0.08, 0.16, 0.4), 0.07, -1),
        ((0, 0.18, 0.06), 0.05, -1), ((-0.17, 0.21, 0.04), 0.05, -1),
    ]  # fmt: skip
    joints = spine + side + [((x, -y, z), *others) for (x, y, z), *others in side]
    bones = [(i, i - 1 if up < 0 else up) for i, (*_, up) in enumerate(joints) if up is not None]
    skin, red, black = (
        paint((0.8, 0.42, 0.24)),
        paint((0.8, 0.05, 0.03), 0.3),
        paint((0, 0, 0), 0.2),
    )
    body = bpy.data.objects.new("Figure", bpy.data.meshes.new("Figure"))
    body.data.from_pydata([joint[0] for joint in joints], bones, [])
    bpy.context.scene.collection.objects.link(body)
    body.modifiers.new("Skin", "SKIN").use_smooth_shade = True
    for vertex, (_, radius, parent) in zip(body.data.skin_vertices[0].data, joints, strict=True):
        vertex.radius, vertex.use_root = (radius, radius), parent is None
    body.modifiers.new("Smooth", "SUBSURF").levels = 2
    select(body)
    bpy.ops.object.convert(target="MESH")
    body.data.materials.clear()
    body.data.materials.append(skin)
    parts = [
        solid("uv_sphere", (0, 0, 1.47), (0.28, 0.28, 0.31), skin),
        solid("uv_sphere", (0.015, 0, 1.52), (0.29, 0.29, 0.25), red),
        *(solid("uv_sphere", (-0.125, y, 1.47), (0.05, 0.09, 0.07), black) for y in (-0.05, 0.05)),
        solid("uv_sphere", (0, 0, 0.75), (0.28, 0.4, 0.34), paint((0.02, 0.1, 0.6))),
        solid("torus", (0, 0, 0.92), (0.62, 0.62, 0.17), red, minor_radius=0.38),
    ]
    return assign(joined(*parts, body), location=location)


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


def basin(width, length, depth, deck, tiles):
    """A sunken pool about the origin, with its rim 0.15 m over z = 0."""
    solid("cube", (0, 0, -depth - 0.1), (width, length, 0.2), tiles, "Pool Floor")
    slabs = []
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        size = (20 if x else width, length + 40 if x else 20, depth + 0.15)
        place = (x * (width / 2 + 10), y * (length / 2 + 10), (0.15 - depth) / 2)
        slabs.append(solid("cube", place, size, deck, "Deck"))
    return slabs
