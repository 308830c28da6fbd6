"""The dam breaks of ../flow.py in ANUGA, with its default scheme and as many cells."""

import json
import sys
import time

import anuga
import numpy as np


def domain_of(columns, rows, size, origin, depth, roughness):
    """Each square is four triangles, so it has half as many each way."""
    domain = anuga.rectangular_cross_domain(columns // 2, rows // 2, *size, origin=origin)
    domain.set_store(False)
    domain.set_quantity("elevation", 0)
    domain.set_quantity("friction", roughness)
    domain.set_quantity("stage", depth, location="centroids")
    wall = anuga.Reflective_boundary(domain)
    domain.set_boundary(dict.fromkeys(("left", "right", "top", "bottom"), wall))
    return domain


def run(domain, seconds):
    start = time.perf_counter()
    for _ in domain.evolve(yieldstep=seconds, finaltime=seconds):
        pass
    return time.perf_counter() - start


if sys.argv[1] == "round":
    across = int(sys.argv[2])
    tank = domain_of(
        across, across, (28, 28), (-14, -14), lambda x, y: 0.3 + 0.7 * (np.hypot(x, y) < 4), 0.03
    )
    print(json.dumps({"seconds": run(tank, 2)}))
else:
    channel = domain_of(450, 8, (45, 0.8), (-20, 0), lambda x, y: 1.0 * (x < 0), 0)
    run(channel, 2.5)
    x = channel.get_centroid_coordinates(absolute=True)[:, 0]
    places, group = np.unique(x.round(6), return_inverse=True)
    depths = np.bincount(group, channel.quantities["stage"].centroid_values) / np.bincount(group)
    print(json.dumps({"x": places.tolist(), "depth": depths.tolist()}))
