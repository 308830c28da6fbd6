"""Bodies of water. Jets and floating bodies both ask for their surfaces here."""

from .making import KEEP_OUT
from .queries import calm_surfaces, follow, surfaces, wave_surfaces

__all__ = ["KEEP_OUT", "calm_surfaces", "follow", "surfaces", "wave_surfaces"]
