"""A tile of small waves, which the material repeats at many sizes."""

import numpy as np

from ..arrays import Array
from ..hashing import random_vector

PIXELS = 256
WAVES_ACROSS = 14  # of the mean length
DEVIATION = 0.11  # of each channel about 0.5, which leaves room for the peaks


def chop_tile() -> Array:
    """(rows, columns, 3): one octave's slopes along +X and +Y, and a noise of many octaves."""
    y, x = np.meshgrid(*[np.fft.fftfreq(PIXELS, 1 / PIXELS)] * 2, indexing="ij")
    number = np.maximum(np.hypot(x, y), 1e-9)
    chance = random_vector(np.arange(PIXELS**2), 7).reshape(PIXELS, PIXELS, 3)
    octave = np.exp(-((np.log2(number / WAVES_ACROSS) / 0.75) ** 2)) / number**2
    modes = octave * (0.12 + (x / number) ** 4) * np.exp(2j * np.pi * chance[..., 0])
    height = _standard(np.fft.ifft2(modes).real)
    height = np.exp(0.38 * np.clip(height, -4, 3))  # sharp crests and broad troughs
    slopes = _standard(np.array([np.roll(height, -1, a) - np.roll(height, 1, a) for a in (1, 0)]))
    modes = (number > 2.5) * (number + 3) ** -1.55 * np.exp(2j * np.pi * chance[..., 1])
    channels = np.dstack([*slopes, _standard(np.fft.ifft2(modes).real)])
    return np.clip(0.5 + DEVIATION * channels, 0, 1)


def _standard(values: Array) -> Array:
    return (values - values.mean()) / values.std()
