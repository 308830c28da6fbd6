"""Runs a script of examples/, and leaves its .blend, a still and a short animation."""

import argparse
import runpy
from pathlib import Path

from environment import ROOT
from rendering import bpy, install, picture

# The frame of each still, and those of each animation.
SHOTS = {
    "demo": (48, range(44, 68, 2)),
    "mountain_stream": (164, range(128, 200, 4)),
    "sandy_bay": (42, range(24, 228, 8)),
    "street_flood": (108, range(24, 168, 8)),
    "motor_boat": (240, range(192, 240, 4)),
    "pool_dive": (29, range(17, 53, 3)),
    "pool_fight": (78, range(58, 106, 4)),
    "harbour": (127, range(112, 160, 4)),
    "ice_cube": (24, range(16, 46, 2)),
    "open_sea": (130, range(112, 136, 2)),
    "night_street": (100, range(1, 241, 3)),
    "red_wine": (74, range(18, 120, 3)),
    "plaza_fountain": (60, range(48, 96, 4)),
    "rainy_street": (60, range(48, 72, 2)),
    "rainy_window": (40, range(24, 72, 2)),
}
SECOND_STILLS = {"sandy_bay": ("above", 250)}  # the end of its name, and its frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SHOTS)
    parser.add_argument("--output", type=Path, default=ROOT / "output")
    parser.add_argument("--still", action="store_true", help="render no animation")
    chosen = parser.parse_args()
    still, frames = SHOTS[chosen.name]
    chosen.output.mkdir(parents=True, exist_ok=True)
    stem = chosen.output.resolve() / chosen.name

    install()
    print(f"Building the scene of examples/{chosen.name}.py")
    runpy.run_path(str(ROOT / "examples" / f"{chosen.name}.py"))
    bpy.context.scene.frame_set(still)
    bpy.ops.wm.save_as_mainfile(filepath=f"{stem}.blend", compress=True)
    print("Rendering the still")
    picture(still, (960, 540), 8).save(f"{stem}.jpg", quality=88)
    if chosen.name in SECOND_STILLS:
        view, frame = SECOND_STILLS[chosen.name]
        picture(frame, (960, 540), 8).save(f"{stem}_{view}.jpg", quality=88)
    if chosen.still:
        return
    pictures = []
    for frame in frames:
        pictures.append(picture(frame, (384, 216), 3))
        print(f"Rendered {len(pictures)} of {len(frames)} frames")
    timing = {"duration": round(1000 * frames.step / 24), "loop": 0}
    pictures[0].save(
        f"{stem}.webp", save_all=True, append_images=pictures[1:], quality=62, **timing
    )
    print(f"Done: {stem}.blend, .jpg and .webp")


if __name__ == "__main__":
    main()
