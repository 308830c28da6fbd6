"""What a stream does to the liquid that it falls into: waves, bubbles and a head. It is by eye."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array, length
from ..liquids import Liquid

_WAVES_LAST, _BUBBLES_LAST = 0.45, 0.7  # s
_FROTH_LASTS = 60  # s, for a lager
_FROTHING = 0.4  # the volume of foam that a lager makes, for each volume poured
_STANDING_HEAD = 0.02  # m that fizz keeps up, for each unit of fizz and of head
_ENTRAINS_FROM = 0.5  # m/s, at which a stream starts to carry air down
_GONE = 1e-6


@dataclass
class Stirring:
    place: Array = field(default_factory=lambda: np.zeros(3))  # in the water's own space
    stream_radius: float = 0  # m
    air: float = 0
    froth: float = 0  # m³, that pouring has raised
    chop: float = 0  # m

    def take(self, impacts: Array, place: Array, liquid: Array, seconds: float) -> None:
        """`place` is where they came in, on the whole."""
        volume = float(impacts["volume"].sum())
        speed = float(impacts["volume"] @ length(impacts["velocity"])) / volume + 0.1
        radius = float(np.sqrt(volume / seconds / speed / np.pi))
        self.place = self.place + (place - self.place) * radius / (radius + self.stream_radius / 2)
        self.stream_radius = max(self.stream_radius, min(radius * speed, 2 * radius))
        calm = float(np.exp(-(liquid[Liquid.THICKNESS] ** 2) / 12))
        entrained = calm * min(max(speed - _ENTRAINS_FROM, 0) * radius / 0.003, 1)
        self.air += max(entrained - self.air, 0) * min(seconds / 0.15, 1)
        frothing = min(liquid[Liquid.HEAD] + liquid[Liquid.FIZZ], 1) * _FROTHING
        self.froth += volume * entrained * frothing
        self.chop = max(self.chop, 0.3 * calm * self.stream_radius)

    def fade(self, liquid: Array, seconds: float) -> None:
        def faded(value: float, lasts: float, least: float) -> float:
            return float(value * np.exp(-seconds / lasts) * (value > least))

        self.stream_radius = faded(self.stream_radius, _WAVES_LAST / 2, 10 * _GONE)
        self.chop = faded(self.chop, _WAVES_LAST, _GONE)
        self.air = faded(self.air, _BUBBLES_LAST + 10 * liquid[Liquid.HEAD] ** 0.5, 0.01)
        self.froth = faded(self.froth, 0.3 + _FROTH_LASTS * liquid[Liquid.HEAD] ** 1.5, _GONE**1.5)

    def head(self, liquid: Array, area: float, depth: float) -> float:
        """m"""
        standing = _STANDING_HEAD * liquid[Liquid.FIZZ] * liquid[Liquid.HEAD] ** 2
        return float(min(standing, depth / 4) + self.froth / area)
