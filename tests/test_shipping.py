"""The zip, the wheel and the git URL, each used outside the checkout."""

import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

import extension
from support.processes import python
from support.scenes import ROOT, long

pytestmark = pytest.mark.every_version
UV = shutil.which("uv", path=ROOT / ".dev" / "uv" / "bin") or shutil.which("uv")
USE = """
bpy.ops.waterworks.add_water()
bpy.ops.mesh.primitive_cube_add(location=(5, 0, 0), scale=(1, 1, 0.25))
bpy.ops.waterworks.make_float(density=250)
slab = bpy.context.object
for frame in range(1, 73):
    bpy.context.scene.frame_set(frame)
assert 0 < slab.matrix_world.translation.z < 0.25
assert "void main" in waterworks.gpu_shaders.programs.source("snow_vertex")
print("Floats, from", waterworks.__file__)
"""
AS_A_PACKAGE = "import bpy, waterworks; waterworks.register()" + USE
AS_AN_EXTENSION = (
    "import bpy, sys; bpy.ops.extensions.package_install_files(filepath=sys.argv[1], "
    "repo='user_default', enable_on_install=True); from bl_ext.user_default import waterworks"
) + USE


def test_the_zip_is_small_valid_and_holds_only_the_add_on(tmp_path):
    archive = extension.build(tmp_path)
    assert archive.stat().st_size < 1.2e6
    with zipfile.ZipFile(archive) as opened:
        files = {name: opened.read(name) for name in opened.namelist() if not name.endswith("/")}
    assert {name for name in files if not name.endswith((".py", ".glsl"))} == {
        "CHANGELOG.md",
        "nodes/water/patterns.webp",
        "LICENSE",
        "NOTICE.md",
        "blender_manifest.toml",
    }
    assert not [
        name for name in files if name.startswith(("tests", "tools", "docs", "examples", "."))
    ]
    assert b"ctypes" in files["NOTICE.md"] and b"Global Undo" in files["NOTICE.md"]
    tagline = tomllib.loads(files["blender_manifest.toml"].decode())["tagline"]
    assert len(tagline) <= 64 and tagline[-1].isalnum()

    # What the extensions site rejects.
    trees = [ast.parse(text) for name, text in files.items() if name.endswith(".py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    names |= {node.name for node in nodes if isinstance(node, ast.alias)}
    names |= {
        n.module.split(".")[0] for n in nodes if isinstance(n, ast.ImportFrom) and not n.level
    }
    assert "numpy" in names
    assert not names & {"eval", "exec", "threading", "waterworks"}
    assert not [name for name, text in files.items() if b"sys.path" in text]


def test_the_zip_installs_in_an_empty_profile(tmp_path):
    profile = tmp_path / "profile"
    profile.mkdir()
    archive, variables = extension.build(tmp_path), {"BLENDER_USER_RESOURCES": str(profile)}
    printed = python("-c", AS_AN_EXTENSION, archive, paths=(), cwd=tmp_path, **variables)
    assert f"Floats, from {profile}" in printed


@pytest.mark.skipif(not UV, reason="uv is not installed")
@pytest.mark.parametrize("source", ["wheel", long("git")])
def test_pip_installs_it_for_the_bpy_module(tmp_path, source):
    if source == "wheel":
        python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists() and shutil.which("git"):
        requirement = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    options = ["--no-build-isolation", "--no-cache", "--python", sys.executable]
    subprocess.run(
        [UV, "pip", "install", *options, "--target", tmp_path / "site", requirement], check=True
    )
    printed = python("-c", AS_A_PACKAGE, paths=[tmp_path / "site"], cwd=tmp_path)
    assert f"Floats, from {tmp_path / 'site'}" in printed
