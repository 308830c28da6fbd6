"""Property declarations with a name, a tooltip and limits, which all take effect at once.

Blender reads a property from a class's annotations, where a type checker wants a type. So each
group declares types, and `settings` swaps in the properties that stand as their defaults.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from bpy import props

from .changes import changed

Group = TypeVar("Group")
_DEFERRED = type(props.BoolProperty())
_UNITS = {
    "length": "LENGTH",
    "area": "AREA",
    "speed": "VELOCITY",
    "time": "TIME_ABSOLUTE",
    "mass": "MASS",
}
_SUBTYPES = {"length": "DISTANCE", "angle": "ANGLE", "share": "FACTOR", "time": "TIME_ABSOLUTE"}


def settings(group: type[Group]) -> type[Group]:
    for name, value in list(vars(group).items()):
        if isinstance(value, _DEFERRED):
            group.__annotations__[name] = value
            delattr(group, name)
    return group


def number(
    name: str,
    tip: str,
    default: float,
    limits: tuple[float, float],
    usual: tuple[float, float] | None = None,
    unit: str = "",
    keyable: bool = True,
    update: Any = changed,
) -> Any:
    """`usual` is the slider's range, and `unit` a key of `_UNITS` or `_SUBTYPES`."""
    usual = usual or limits
    declare: Any = props.FloatProperty
    return declare(
        **_common(name, tip, keyable) | {"update": update},
        default=default, min=limits[0], max=limits[1],
        soft_min=usual[0], soft_max=usual[1], precision=3, step=1 if usual[1] < 3 else 10,
        unit=_UNITS.get(unit, "NONE"), subtype=_SUBTYPES.get(unit, "NONE"),
    )  # fmt: skip


def count(
    name: str,
    tip: str,
    default: int,
    limits: tuple[int, int],
    usual_max: int | None = None,
    keyable: bool = False,
) -> Any:
    return props.IntProperty(
        **_common(name, tip, keyable), default=default, min=limits[0], max=limits[1],
        soft_min=limits[0], soft_max=usual_max or limits[1],
    )  # fmt: skip


def vector(name: str, tip: str, default: Sequence[float], subtype: str, limit: float) -> Any:
    declare: Any = props.FloatVectorProperty
    return declare(
        **_common(name, tip, True), default=default, subtype=subtype, min=-limit, max=limit
    )


def plan_vector(name: str, tip: str) -> Any:
    """Two lengths in the level plane."""
    return props.FloatVectorProperty(
        **_common(name, tip, False), size=2, subtype="TRANSLATION", min=-1e6, max=1e6
    )


def colour(name: str, tip: str, default: Sequence[float]) -> Any:
    declare: Any = props.FloatVectorProperty
    return declare(**_common(name, tip, False), default=default, subtype="COLOR", min=0, max=1)


def toggle(name: str, tip: str, default: bool, keyable: bool = False) -> Any:
    return props.BoolProperty(**_common(name, tip, keyable), default=default)


def scene_wind() -> Any:
    return toggle("Scene Wind", "While the scene has a wind, take that in place of its own", True)


def choice(
    name: str, tip: str, items: Sequence[tuple[str, str, str]], update: Any = changed
) -> Any:
    """Files store the position of an item, so new ones go last."""
    return props.EnumProperty(**_common(name, tip, False) | {"update": update}, items=items)


def link(name: str, tip: str, kind: Any, poll: Callable[[Any, Any], bool] | None = None) -> Any:
    declare: Any = props.PointerProperty
    return declare(**_common(name, tip, False), type=kind, **({"poll": poll} if poll else {}))


def readout(name: str, tip: str, read: Callable[[Any], float], unit: Any = "NONE") -> Any:
    return props.FloatProperty(name=name, description=tip, get=read, unit=unit, precision=3)


def option(declare: Any, name: str, tip: str, **others: Any) -> Any:
    """An operator's argument. Each call starts from the default, and not from the last call."""
    return declare(name=name, description=tip, options={"SKIP_SAVE"}, **others)


def stored(declare: Any, options: Iterable[str] = (), **others: Any) -> Any:
    """Bookkeeping that users do not set."""
    return declare(options={"HIDDEN", *options}, **others)


def _common(name: str, tip: str, keyable: bool) -> dict[str, Any]:
    options = {"ANIMATABLE"} if keyable else set()
    return {"name": name, "description": tip, "options": options, "update": changed}
