"""Runs the demo, the tests, the build and the benchmarks, in an environment of their own.

Needs only Python. Arguments that a command does not know go to the program that it runs.
"""

import argparse
import os
import subprocess
import sys

import environment
from environment import DEV, ROOT, SOURCE_COPY

# Each command's help, and what Python runs for it.
COMMANDS = {
    "demo": ("bake and render a waterfall", ["tools/shots.py", "demo"]),
    "test": (
        "run the tests on all cores; takes pytest's arguments",
        ["-m", "pytest", "-n", "auto"],
    ),
    "test-long": (
        "run those that test leaves out: the interface, EEVEE and long runs",
        ["-m", "pytest", "-n", "auto", "--long"],
    ),
    "build": ("make the zip, in dist/", ["tools/extension.py"]),
    "bench": ("run the benchmarks, or those named", ["-m", "benchmarks"]),
    "shot": ("bake and render a script of examples/, by name", ["tools/shots.py"]),
    "stress": (
        "make random edits, in many runs of about 300; takes [STEPS] [FIRST_SEED]",
        ["-m", "support.stress"],
    ),
    "validate": ("redo the table and plot of docs/floating.md", ["tools/validation.py"]),
    "pictures": ("redo the manual's presets and screenshots", ["tools/pictures.py"]),
    "release": ("save this format's files in tests/released/", ["-m", "support.shots"]),
    "lint": ("run ruff, mypy and import-linter", []),
    "lock": ("pin the newest versions in tools/locks/", []),
}
LINTERS = (
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["lint-imports", "--no-cache"],
)


def main() -> int:
    listed = "\n".join(f"  {name:11}{about}" for name, (about, _) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"commands:\n{listed}", allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )  # fmt: skip
    parser.add_argument("command", choices=COMMANDS, metavar="command")
    parser.add_argument("--bpy", choices=environment.PYTHONS, default=environment.default_bpy())
    chosen, others = parser.parse_known_args()
    if chosen.command == "lock":
        environment.lock()
        return 0

    paths = os.pathsep.join(str(path) for path in (DEV, ROOT / "tests", ROOT / "tools"))
    variables = os.environ | {"PYTHONPATH": paths, "PYTHONUNBUFFERED": "1"}
    # With no cache of bytecode, each process that a test starts would compile for seconds.
    variables |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(DEV / "pycache")}
    if chosen.command in ("test", "test-long", "stress"):
        variables["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"  # which is never poisoned
        variables["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, and starve other workers
    if chosen.command == "stress":
        # A use after free then crashes at once. Under 128, freed counts read as large ones.
        variables["MALLOC_PERTURB_"] = "17"
    if chosen.command == "lint":
        scripts, variables["PYTHONPATH"] = environment.for_linters(), str(SOURCE_COPY)
        lines = [[str(scripts / name), *rest] for name, *rest in LINTERS]
    else:
        python = environment.for_bpy(chosen.bpy) / "python"
        lines = [[str(python), *COMMANDS[chosen.command][1], *others]]
    codes = [
        subprocess.run(line, cwd=ROOT, env=variables, check=False).returncode for line in lines
    ]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
