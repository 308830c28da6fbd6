"""Runs the floating experiments, and rewrites the table and the plot of docs/floating.md."""

import re

import bpy  # noqa: F401  (mathutils exists only after it)
import matplotlib.pyplot as plt
import numpy as np

import waterworks
from environment import ROOT
from support import experiments
from support import scenes as s

PAGE = ROOT / "docs" / "floating.md"


def theory(share):
    """Degrees from level at which a long square bar floats, by its share of the water's density."""
    share = min(share, 1 - share)
    if share < 0.25:  # two corners are under water
        return np.degrees(np.arctan(np.sqrt(max(12 * share * (1 - share) - 2, 0))))
    return np.degrees(np.arcsin(min(16 * share / (9 - 16 * share), 1))) / 2  # one is


def fresh(experiment, *arguments):
    s.reset()
    return experiment(*arguments)


def main():
    waterworks.register()
    rows = ["| Experiment | Known | Waterworks |", "|---|---|---|"]
    figure, (bar, sphere) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")

    densities = (100, 200, 225, 240, 260, 275, 350, 500, 650, 740, 760, 900)
    angles = {density: fresh(experiments.bar_angle, density) for density in densities}
    for density in (100, 240, 260, 275, 350, 760):
        known = theory(density / 1000)
        rows.append(
            f"| Square bar of {density} kg/m³: angle | {known:.2f}° | {angles[density]:.2f}° |"
        )
    bar.plot(
        range(1, 1000), [theory(density / 1000) for density in range(1, 1000)], "k", label="Theory"
    )
    bar.plot(angles.keys(), angles.values(), "o", label="Waterworks")
    bar.set(title="A square bar at rest", xlabel="Density (kg/m³)", ylabel="Angle (°)")

    for fps in (24, 60):
        times, heights = fresh(experiments.sphere_heave, fps)
        period, decay = experiments.period_and_decay(times, heights)
        found = f"{period:.3f} s, {decay:.2f}/s"
        rows.append(f"| Sphere at {fps} fps: period, decay | 0.756 s, about 0.7/s | {found} |")
        sphere.plot(
            times, 1000 * heights, ".", markersize=240 / fps**1.1, label=f"Waterworks, {fps} fps"
        )
    tank = 30 * np.exp(-0.7 * times) * np.cos(2 * np.pi * times / 0.756)
    sphere.plot(times, tank, "k", linewidth=1, label="The tank's period and decay")
    sphere.set(title="A sphere let go 30 mm high", xlabel="Time (s)", ylabel="Height (mm)")

    found = f"{fresh(experiments.bar_added_inertia):.3f}"
    rows.append(f"| Square bar under water: added inertia in roll, over ρ·a⁴ | 0.725 | {found} |")
    for ka, known in experiments.HEAVE.items():
        found = f"{fresh(experiments.hemisphere_heave, ka):.2f}"
        rows.append(
            f"| Hemisphere in waves of ka = {ka}: heave over amplitude | {known} | {found} |"
        )

    if (s.MODELS / "dtmb5415.stl").exists():
        heel, trim, waterline = fresh(experiments.ship_at_rest)
        found = f"{waterline:.3f} m, {abs(heel):.2f}°, {abs(trim):.2f}°"
        rows.append(f"| DTMB 5415 hull: waterline, heel, trim | 6.168 m, 0°, 0° | {found} |")
        for froude, known in experiments.RESIDUARY.items():
            residuary, circle = fresh(experiments.ships_under_way)[froude]
            name = (
                f"The same at a Froude number near {froude}: residuary resistance; turning circle"
            )
            found = f"{1000 * residuary:.2f}‰; {circle:.1f}"
            rows.append(f"| {name} | {1000 * known:.2f}‰; 3 to 5 lengths | {found} |")

    bar.legend()
    sphere.legend()
    figure.savefig(PAGE.parent / "images" / "validation.png", dpi=100)
    table = "\n".join(rows) + "\n"
    PAGE.write_text(re.sub(r"\| Experiment .*\n(\|.*\n)*", table, PAGE.read_text("utf-8")), "utf-8")
    print(table)


if __name__ == "__main__":
    main()
