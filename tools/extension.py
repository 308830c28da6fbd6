"""Builds and validates the zip with Blender's own tool, which the bpy module carries."""

import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(folder: Path = ROOT / "dist") -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    packages = Path(sysconfig.get_path("platlib"))
    tool = next(packages.glob("bpy/*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    for arguments in (
        ["build", "--source-dir", ROOT, "--output-filepath", archive],
        ["validate", archive],
    ):
        subprocess.run([sys.executable, tool, *arguments], check=True, stdout=subprocess.DEVNULL)
    return archive


if __name__ == "__main__":
    built = build()
    print(f"Built {built}, {built.stat().st_size // 1000} kB")
