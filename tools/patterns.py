"""Draws nodes/water/patterns.png, a tile that repeats: lace in red, caustics in green, and a raft
of bubbles in blue. It takes too long to draw at a click.
"""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import KDTree

from environment import ROOT

PIXELS = 512
BRIGHTEST = 9  # times the mean light; nodes/water/patterns.py has it too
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


def swirled(size):
    """The place of each pixel, from 0 to 1, once eddies of several sizes have stirred it."""
    places = np.indices((size, size)) + 0.5
    for peak, reach in ((40, 0.0007), (13, 0.0022), (4, 0.011)):
        stream = noise(size, peak, 0.8)
        flow = np.array([np.roll(stream, 1, a) - np.roll(stream, -1, a) for a in (1, 0)])
        flow *= np.array([1, -1])[:, None, None] * reach * size / flow.std() / 4
        for _ in range(4):
            places += [map_coordinates(each, places, order=1, mode="grid-wrap") for each in flow]
    return places.reshape(2, -1).T / size % 1


def holes(places, count):
    """0 in the middle of each hole and 1 on the webs between them. Some are much the larger."""
    distances, nearest = KDTree(chance.random((count, 2)), boxsize=1).query(places, 6)
    distances = np.sort(distances / chance.uniform(0.55, 1.45, count)[nearest], axis=1)
    return 0.7 * distances[:, 0] / distances[:, 1] + 0.42 * distances[:, 0] * count**0.5


def lace():
    """Foam lies where this is over 1 less its amount. Every value is as common as any other."""
    size, places = 2 * PIXELS, swirled(2 * PIXELS)
    large, middling, small = (holes(places, count) for count in (60, 420, 3600))
    values = 0.5 * large + 0.36 * middling + 0.2 * small + 0.25 * np.minimum(large, middling)
    values = values.reshape(size, size) + 0.04 * noise(size, 5, 1) + 0.025 * noise(size, 150, 1)
    values = values.reshape(PIXELS, 2, PIXELS, 2).mean(axis=(1, 3))
    return values.argsort(axis=None).argsort().reshape(values.shape) / values.size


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
    steps = np.array([23, 40, 3])  # no more than show, which halves the file
    pixels = np.rint(np.dstack([lace(), caustics(), bubbles()]) * steps) / steps
    image = Image.fromarray(np.rint(pixels * 255).astype(np.uint8))
    image.save(ROOT / "nodes" / "water" / "patterns.png", optimize=True)
