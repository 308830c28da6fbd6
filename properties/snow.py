"""`obj.waterworks.snow` and `obj.waterworks.cover`"""

import bpy
from bpy.props import PointerProperty
from bpy.types import Collection, Image, Object, PropertyGroup
from mathutils import Color, Vector

from ..physics.weather.layers import MAX_LAYERS
from .fields import choice, colour, link, number, scene_wind, settings, stored, toggle, vector
from .fields import count as whole_number

MAX_COUNT = 10_000_000


def _can_be_flake(snow: PropertyGroup, obj: Object) -> bool:
    return bool(obj != snow.id_data and obj.type in {"MESH", "CURVE", "FONT", "SURFACE"})


@settings
class SnowProperties(bpy.types.PropertyGroup):
    count: int = whole_number(
        "Count", "Flakes in the nearest cube, and in each layer beyond",
        16_000, (0, MAX_COUNT), 500_000, keyable=True,
    )  # fmt: skip
    rainfall: float = number(
        "Rainfall (mm/h)",
        "Sets the size and speed of raindrops, and how many of Count fall. 2 is light, and 50 a "
        "downpour. At 0, they are set by hand",
        0, (0, 500), (0, 60),
    )  # fmt: skip
    viewport_share: float = number(
        "Viewport Share", "Share of the flakes that viewports show",
        1, (0, 1), unit="share", keyable=False,
    )  # fmt: skip
    intensity: float = number(
        "Intensity", "Share of the flakes that fall. Key this to start or stop the snow smoothly",
        1, (0, 1), unit="share",
    )  # fmt: skip
    range: float = number(
        "Range", "Half the edge of the nearest cube, which lies just ahead of the camera",
        5, (0.05, 10_000), (1, 50), "length", keyable=False,
    )  # fmt: skip
    layers: int = whole_number(
        "Layers", "Cubes of flakes. Each reaches three times as far as the last",
        MAX_LAYERS, (1, MAX_LAYERS),
    )  # fmt: skip
    size: float = number(
        "Size", "Mean diameter of a flake", 0.015, (0.0001, 10), (0.001, 0.05), "length"
    )
    size_variation: float = number(
        "Variation", "How much flakes differ in size, and so in speed", 0.6, (0, 1), unit="share"
    )
    precipitation: str = choice(
        "Type",
        "Sets how speed follows from size",
        [
            ("SNOW", "Snow", "Large flakes fall hardly faster than small ones"),
            ("RAIN", "Rain", "Large drops fall much faster than small ones"),
        ],
    )
    fall_speed: float = number("Fall Speed", "Mean speed of fall", 1.2, (0, 100), (0, 10), "speed")
    wind: Vector = vector("Wind", "Steady velocity of the air", (0.4, 0, 0), "VELOCITY", 200)
    use_scene_wind: bool = scene_wind()
    gusts: float = number(
        "Gusts", "How much the wind varies, over time and space", 0.5, (0, 50), (0, 5), "speed"
    )
    flutter: float = number(
        "Flutter", "How far each flake sways", 0.05, (0, 10), (0, 0.3), "length"
    )
    tumble: float = number(
        "Tumble", "The most turns a second that an image or object makes",
        0.5, (0, 20), (0, 3), keyable=False,
    )  # fmt: skip
    streak: float = number(
        "Streak", "Stretch each flake along this much of its path, as for rain without motion blur",
        0, (0, 1), (0, 0.05), "time",
    )  # fmt: skip
    image: Image | None = link(
        "Image", "Shown on quads that face the camera. Empty is round", Image
    )
    flake_object: Object | None = link(
        "Object", "Rendered for each flake, in place of the image", Object, _can_be_flake
    )
    shelter: bool = toggle("Shelter", "Hide flakes whose path from the sky is blocked", False)
    colliders: Collection | None = link(
        "Colliders",
        "What gives shelter. Empty means all that is enabled in both viewport and render",
        Collection,
    )
    splash: float = number(
        "Splash", "Share of the raindrops near the camera that splash. It needs Shelter",
        0, (0, 1), unit="share",
    )  # fmt: skip
    haze: float = number(
        "Haze", "Veils the distance. 1 is what so heavy a fall really does", 0, (0, 1000), (0, 10)
    )
    haze_color: Color = colour(
        "Haze Color", "Of the distance, where the haze hides all", (0.5, 0.53, 0.58)
    )
    cull: bool = toggle(
        "Only in View",
        "Render only the flakes that the camera may see. Faster, but mirrors show no others",
        False,
    )
    loop: bool = toggle("Loop", "Repeat seamlessly over the scene's frame range", False)
    seed: int = whole_number("Seed", "Picks another set of flakes", 0, (0, 10_000))
    show_overlay: bool = toggle("Overlay", "Draw the cubes that wrap round the scene camera", False)

    roofs: Collection | None = stored(
        PointerProperty, type=Collection
    )  # the colliders, for the nodes


@settings
class CoverProperties(bpy.types.PropertyGroup):
    depth: float = number(
        "Depth", "Of the snow on open, level ground", 0.08, (0, 10), (0, 0.5), "length"
    )
    detail: float = number(
        "Detail", "Edge length at the rim of the snow. Update Cover applies it",
        0.04, (0.001, 10), (0.01, 0.3), "length", keyable=False,
    )  # fmt: skip
    colliders: Collection | None = link(
        "Colliders",
        "What shelters it and leaves tracks in it. Empty means what shelters the scene's snow",
        Collection,
    )
    tracks: bool = toggle("Tracks", "Let what moves press tracks into it", False)
