"""Makes the virtual environments under .dev/, and sees to the system libraries that bpy loads."""

import ctypes
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEV = ROOT / ".dev"
SOURCE_COPY = DEV / "source"  # for the linters, which need a folder with the package's name
PYTHONS = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}  # by version of bpy

_TOOLS = (
    "pytest",
    "pytest-xdist",
    "hypothesis",
    "scipy",
    "trimesh",
    "pillow",
    "matplotlib",
    "hatchling",
)
_LINTERS = ("ruff", "mypy", "import-linter", "fake-bpy-module-5-2", "numpy")
_UV = "uv==0.13.15"
_LOCKS = ROOT / "tools" / "locks"
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
# Debian's packages, each with a library that shows it to be there.
_LIBRARIES = {
    "libgl1": "libGL.so.1", "libegl1": "libEGL.so.1", "libegl-mesa0": "libEGL_mesa.so.0",
    "libxi6": "libXi.so.6", "libxxf86vm1": "libXxf86vm.so.1", "libxfixes3": "libXfixes.so.3",
    "libxrender1": "libXrender.so.1", "libxkbcommon0": "libxkbcommon.so.0", "libsm6": "libSM.so.6",
}  # fmt: skip
_VULKAN = {"libvulkan1": "libvulkan.so.1", "mesa-vulkan-drivers": "libvulkan_lvp.so"}


def default_bpy() -> str:
    return "5.2" if sys.version_info >= (3, 13) and _is_published("5.2") else "4.2"


def for_bpy(version: str) -> Path:
    """The folder that holds the environment's `python`."""
    if not _is_published(version):
        sys.exit(f"There is no bpy {version} for Intel Macs. Use --bpy 4.2 or 4.5")
    DEV.mkdir(exist_ok=True)
    shutil.copy(ROOT / "tools" / "alias.py", DEV / "waterworks.py")
    if sys.platform == "linux":
        libraries = _LIBRARIES | (_VULKAN if version == "5.3" else {})
        missing = [package for package, library in libraries.items() if not _loads(library)]
        if missing or not any(Path("/usr/lib").glob("*/dri/swrast_dri.so")):
            _install_packages([*missing, "libgl1-mesa-dri"])
    return _environment(f"bpy-{version}", PYTHONS[version])


def for_linters() -> Path:
    shutil.rmtree(SOURCE_COPY, ignore_errors=True)
    others = ".*", "__pycache__", "dist", "docs", "examples", "output", "tests", "tools"
    shutil.copytree(ROOT, SOURCE_COPY / "waterworks", ignore=shutil.ignore_patterns(*others))
    return _environment("lint", "3.11")


def for_peers() -> Path:
    """What the benchmarks run beside."""
    return _environment("peers", "3.11")


def lock() -> None:
    wanted = {"lint": ("3.11", _LINTERS), "peers": ("3.11", ("anuga",))}
    for version, python in PYTHONS.items():
        numpy = "numpy<2" if version < "5" else "numpy"  # as Blender bundles it
        wanted[f"bpy-{version}"] = python, (f"bpy=={version}.*", numpy, *_TOOLS)
    for name, (python, requirements) in wanted.items():
        options = [
            "--upgrade",
            "--quiet",
            "--no-header",
            "--no-annotate",
            "--python-version",
            python,
        ]
        line = [_uv(), "pip", "compile", "-", *options, "-o", str(_LOCKS / f"{name}.txt")]
        subprocess.run(line, input="\n".join(requirements), text=True, check=True)


def _is_published(version: str) -> bool:
    return version < "5" or (sys.platform, platform.machine()) != ("darwin", "x86_64")


def _environment(name: str, python: str) -> Path:
    folder, locked = DEV / name, _LOCKS / f"{name}.txt"
    stamp = folder / "installed.txt"
    if not stamp.exists() or stamp.read_text() != locked.read_text():
        print(f"Installing {name} in {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        _run([_uv(), "venv", "--quiet", "--no-project", "-p", _find_python(python), str(folder)])
        _run([_uv(), "pip", "install", "--quiet", "-p", str(folder), "-r", str(locked)])
        stamp.write_text(locked.read_text())
    return folder / _SCRIPTS


def _find_python(version: str) -> str:
    """Given only a version, uv searches PATH and then downloads one."""
    if "{}.{}".format(*sys.version_info) == version:
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return str(next(pyenv.glob(f"versions/{version}.*/bin/python"), version))


def _uv() -> str:
    scripts = DEV / "uv" / _SCRIPTS
    if not shutil.which("uv", path=scripts):
        if subprocess.run([sys.executable, "-m", "venv", DEV / "uv"], check=False).returncode:
            _install_packages(["python3-venv"])
            _run([sys.executable, "-m", "venv", str(DEV / "uv")])
        _run(
            [
                str(scripts / "python"),
                "-m",
                "pip",
                "install",
                "-q",
                "--disable-pip-version-check",
                _UV,
            ]
        )
    return str(scripts / "uv")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install_packages(packages: list[str]) -> None:
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        print(f"If what follows fails, install what Debian calls: {names}", flush=True)
    elif os.geteuid():
        sys.exit(f"Some system packages are missing. Run: sudo apt-get install {names}")
    else:
        print(f"Installing system packages: {names}", flush=True)
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        _run(["apt-get", "update", "-qq"])
        _run(["apt-get", "install", "-qq", "--no-install-recommends", *packages], quiet=True)


def _run(line: list[str], quiet: bool = False) -> None:
    if subprocess.run(line, stdout=subprocess.DEVNULL if quiet else None, check=False).returncode:
        sys.exit(f"This failed: {' '.join(line)}")
