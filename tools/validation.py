"""Runs the experiments, and rewrites the tables and the plot of docs/floating.md."""

import re

import bpy  # noqa: F401  (mathutils exists only after it)
import matplotlib.pyplot as plt
import numpy as np

import waterworks
from environment import ROOT
from support import beaches, channels, experiments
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


def flow_rows():
    dam, x = channels.along(channels.dam_break(), [0, 5]), channels.jump()[0]
    bore = channels.bore(channels.dam_break(tail=0.2))
    slopes = [channels.uniform(*each).mean() for each in ((0.5, 0.01, 0.03), (0.1, 0.2, 0.05))]
    rise, loss = channels.at_rest(0), channels.volume_lost(0)
    found = [
        (
            "1 m let go on a dry bed, after 2.5 s: at the dam; 5 m on (Ritter)",
            "0.444; 0.206 m",
            f"{dam[0]:.3f}; {dam[1]:.3f} m",
        ),
        (
            "The same into 0.2 m: the bore (Stoker)",
            "0.508 m, 2.97 m/s",
            f"{bore[0]:.3f} m, {bore[1]:.2f} m/s",
        ),
        (
            "0.5 m²/s on 1%; 0.1 m²/s on 20% (Manning)",
            "0.320; 0.067 m",
            f"{slopes[0]:.3f}; {slopes[1]:.3f} m",
        ),
        (
            "0.3 m²/s over a broad weir: its head",
            "0.314 m",
            f"{channels.weir_head():.3f} m",
        ),
        (
            "0.18 m²/s over a bump: the jump",
            "x = 11.67 m",
            f"x = {x:.2f} m",
        ),
        (
            "A lake on rough ground; a closed scene for 60 s",
            "At rest; keeps its volume",
            f"{1000 * rise:.4f} mm; within {100 * abs(loss):.4f}%",
        ),
    ]
    if (town := s.MODELS.parent / "terrain" / "merewether.npz").exists():
        misses = ", ".join(f"{each:+.2f}" for each in channels.flood_marks(town))
        found.append(("The Merewether flood of 2007: over its five marks", "0", f"{misses} m"))
    return [
        "| Flow | Known | Waterworks |",
        "|---|---|---|",
        *(f"| {' | '.join(r)} |" for r in found),
    ]


def coast_rows():
    b, depths = beaches, (8, 5, 3)
    turns = ((20, 5), (45, 5), (45, 2))
    grown = [4 * b.record(b.plane(), 0, -20 * depth).std() / b.HEIGHT for depth in depths]

    def listed(values, digits, unit=""):
        return "; ".join(f"{each:.{digits}f}" for each in values) + unit

    found = [
        ("Wavelength in 5 m; in 2 m", "53.1; 34.7 m", listed(map(b.wavelength, (5, 2)), 1, " m")),
        (
            "Height in 8; 5; 3 m, over that in deep water",
            listed(map(b.shoaling, depths), 2),
            listed(grown, 2),
        ),
        (
            "From 20°, in 5 m; from 45°, in 5 m and in 2 m (Snell)",
            listed([b.snell(*each) for each in turns], 1, "°"),
            listed([b.angle(*each) for each in turns], 1, "°"),
        ),
        (
            "Height over depth as it breaks, on 1:20; on 1:8 (McCowan)",
            "0.78",
            listed([b.breaking_ratio(b.plane(each), each) for each in (20, 8)], 2),
        ),
        (
            "Run-up of the highest third, on 1:20; on 1:8 (Hunt)",
            "0.45; 1.12 m",
            listed([b.run_up(b.plane(each), each) for each in (20, 8)], 2, " m"),
        ),
        (
            "Run-up of a solitary wave of 0.019 depths on 1:19.85 (Synolakis)",
            "0.089 depths",
            f"{b.solitary_run_up():.3f} depths",
        ),
    ]
    return [
        "| Coast | Known | Waterworks |",
        "|---|---|---|",
        *(f"| {' | '.join(r)} |" for r in found),
    ]


def rewrite(rows):
    """The table that has the same heading."""
    table = "\n".join(rows) + "\n"
    old = re.escape(rows[0]) + r"\n(\|.*\n)*"
    PAGE.write_text(re.sub(old, table, PAGE.read_text("utf-8")), "utf-8")
    print(table)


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
    rewrite(rows)
    rewrite(flow_rows())
    rewrite(coast_rows())


if __name__ == "__main__":
    main()
