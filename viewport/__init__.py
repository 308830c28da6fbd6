"""Draws jets and snow with the `gpu` module, at a CPU cost that does not grow with their counts."""

from .drawing import draw

__all__ = ["draw"]
