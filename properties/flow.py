"""`obj.waterworks.spring`, `.river` and `.release`: the sources of the scene's flowing water."""

from collections.abc import Callable
from typing import cast

import bpy
from bpy.types import Object

from .fields import number, settings, toggle

# Finding it needs the scene, a layer above this one, which adds itself here.
water_finders: list[Callable[[Object], Object | None]] = []


class _Source(bpy.types.PropertyGroup):
    @property
    def water(self) -> Object | None:
        """The object that it feeds."""
        return next((find(cast(Object, self.id_data)) for find in water_finders), None)


@settings
class SpringProperties(_Source):
    flow: float = number(
        "Flow (m³/s)", "The water that it pours. Below 0 it drains", 1, (-1e6, 1e6), (-5, 20)
    )
    radius: float = number(
        "Radius", "Over which it pours. A strong flow takes more", 0.5, (0, 1000), (0, 10), "length"
    )


@settings
class RiverProperties(_Source):
    width: float = number(
        "Width", "From one waterline to the other", 4, (0.01, 2000), (0.5, 50), "length", False
    )
    depth: float = number(
        "Depth", "In the middle of its bed", 0.6, (0.001, 100), (0.05, 5), "length", False
    )
    flow: float = number(
        "Flow (m³/s)", "0 takes as much as fills its bed. More floods it", 0, (0, 1e6), (0, 50)
    )
    has_outlet: bool = toggle(
        "Outlet", "Let the water leave at the curve's end. Without it, the water finds its own way",
        True,
    )  # fmt: skip


@settings
class ReleaseProperties(_Source):
    """Its mesh is all that it needs."""
