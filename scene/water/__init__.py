"""Bodies of water. Jets and floating bodies both ask for their surfaces here."""

from . import coasts
from .basins import container_of, interior_of
from .contents import (
    contents_of,
    is_afloat,
    land_within,
    liquid_in,
    pours,
    shows_its_inflow,
    width_of,
)
from .lenses import pixel_size
from .making import KEEP_OUT
from .queries import (
    calm_surfaces,
    first_shape,
    floating_surfaces,
    flow_surfaces,
    flows,
    gravity_for,
    has_ripples,
    is_drawn,
    is_ocean,
    surface_of,
    surfaces,
    volume_in,
    wave_surfaces,
    wave_timeline,
    weight_of,
)
from .rainfall import follow_rain, is_rain_known, rain_key, rainfall, rains

__all__ = [
    "KEEP_OUT",
    "calm_surfaces",
    "coasts",
    "container_of",
    "contents_of",
    "first_shape",
    "floating_surfaces",
    "flow_surfaces",
    "flows",
    "follow_rain",
    "gravity_for",
    "has_ripples",
    "interior_of",
    "is_afloat",
    "is_drawn",
    "is_ocean",
    "is_rain_known",
    "land_within",
    "liquid_in",
    "pixel_size",
    "pours",
    "rain_key",
    "rainfall",
    "rains",
    "shows_its_inflow",
    "surface_of",
    "surfaces",
    "volume_in",
    "wave_surfaces",
    "wave_timeline",
    "weight_of",
    "width_of",
]
