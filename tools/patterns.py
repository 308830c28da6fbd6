"""Draws nodes/water/patterns.webp, a tile that repeats: lace in red, caustics in green, and a raft
of bubbles in blue. It takes too long to draw at a click.
"""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from environment import ROOT

PIXELS = 512
# nodes/water/patterns.py has these too.
BRIGHTEST = 9  # times the mean light
LACE_RANGE = 5  # standard deviations, from black to white
chance = np.random.default_rng(21)


def waves(size, peak, width):
    """The modes of a noise with about `peak` waves across, `width` octaves to either side."""
    y, x = np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 2, indexing="ij")
    number = np.maximum(np.hypot(x, y), 1e-9)
    phases = np.exp(2j * np.pi * chance.random((size, size)))
    return np.exp(-((np.log2(number / peak) / width) ** 2)) / number * phases, x, y


def noise(size, peak, width):
    values = np.fft.ifft2(waves(size, peak, width)[0]).real
    return values / values.std()


def slopes(values):
    """(2, size, size), with a deviation of 1."""
    found = np.array([np.roll(values, -1, axis) - np.roll(values, 1, axis) for axis in (0, 1)])
    return found / found.std()


def boils(count, blur):
    """A flow that runs outward from so many places. Some reach much further than others."""
    places = (np.indices((PIXELS, PIXELS)).reshape(2, -1).T + 0.5) / PIXELS
    distances, nearest = KDTree(chance.random((count, 2)), boxsize=1).query(places, 4)
    distances = (distances / chance.uniform(0.6, 1.4, count)[nearest]).min(axis=1)
    return slopes(gaussian_filter(distances.reshape(PIXELS, PIXELS), blur, mode="wrap"))


def eddies(peak):
    down, across = slopes(noise(PIXELS, peak, 0.7))
    return np.array([across, -down])


def lace():
    """The logarithm of how thickly floats lie, once boils and eddies have swept them into webs.

    Small boils come first, so that the large ones squeeze their holes into bands.
    """
    stages = (  # a flow in pixels a step, its steps, and the floats that are added at each
        (0.34 * boils(1700, 1) + 0.12 * eddies(30), 6, 900_000),
        (0.3 * boils(380, 1.8) + 0.22 * eddies(13) + 0.08 * eddies(35), 9, 60_000),
        (0.36 * boils(50, 5) + 0.07 * boils(500, 1) + 0.6 * eddies(3.5) + 0.22 * eddies(11), 20, 0),
        (0.09 * boils(2500, 1) + 0.13 * eddies(28) + 0.24 * eddies(9), 4, 90_000),
    )
    floats = np.empty((2, 0), np.float32)
    for flow, steps, added in stages:
        for _ in range(steps):
            floats = np.hstack([floats, chance.random((2, added), np.float32) * PIXELS])
            rows, columns = (floats + chance.random(floats.shape) - 0.5).astype(int) % PIXELS
            floats += flow[:, rows, columns]
    counts = np.histogram2d(*floats % PIXELS, PIXELS, [(0, PIXELS)] * 2)[0]
    sharp, soft = (gaussian_filter(counts / counts.mean(), e, mode="wrap") for e in (0.6, 1.5))
    values = np.log(soft + (sharp - soft) * np.minimum(soft, 1))  # few floats would be grainy
    return np.clip(0.5 + (values - values.mean()) / values.std() / LACE_RANGE, 0, 1)


def caustics():
    """Sunlight through small waves, on a floor near their focus. It is stored as its root."""
    size = 6 * PIXELS
    modes, x, y = waves(size, 8, 0.85)
    modes /= np.maximum(np.hypot(x, y), 1) ** 1.2
    bend = np.fft.ifft2(modes * (x**2 + y**2)).real.std()
    bent = [np.fft.ifft2(modes * 1j * each).real / bend / (2 * np.pi) * 1.5 for each in (y, x)]
    rows, columns = ((np.indices((size, size)) / size + bent) % 1 * PIXELS).astype(int) % PIXELS
    light = np.bincount((rows * PIXELS + columns).ravel(), minlength=PIXELS**2) / 36
    light = gaussian_filter(light.reshape(PIXELS, PIXELS), 0.55, mode="wrap")
    return np.sqrt(np.minimum(light / BRIGHTEST, 1))


def bubbles():
    """0 in the middle of a bubble, and 1 at its rim and between bubbles."""
    places = (np.indices((PIXELS, PIXELS)).reshape(2, -1).T + 0.5) / PIXELS
    found = np.ones(len(places))
    for count, radius in ((45, 0.024), (330, 0.013), (3000, 0.0075), (9000, 0.0055)):
        distances, nearest = KDTree(chance.random((count, 2)), boxsize=1).query(places)
        share = distances / (radius * chance.uniform(0.55, 1.2, count)[nearest])
        found = np.where(found < 1, found, np.minimum(share, 1))
    return found.reshape(PIXELS, PIXELS) ** 3


def draw():
    # No finer than shows, which halves the file. Even steps of a whole number compress best.
    steps = np.array([17, 10, 85])
    pixels = np.rint(np.dstack([lace(), caustics(), bubbles()]) * 255 / steps) * steps
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    image.save(ROOT / "nodes" / "water" / "patterns.webp", lossless=True, quality=100, method=6)
