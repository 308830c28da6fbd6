"""Prints the tables of the effects named on the command line, or of all."""

import sys

import bpy

import waterworks
from benchmarks import (
    baking,
    coast,
    crowds,
    floating,
    flow,
    jets,
    live,
    marks,
    ocean,
    ripples,
    snow,
    vessels,
    whitewater,
)

SUITES = {
    each.__name__.split(".")[1]: each.run
    for each in (
        live,
        baking,
        floating,
        flow,
        ripples,
        whitewater,
        ocean,
        coast,
        jets,
        vessels,
        snow,
        marks,
        crowds,
    )
}

if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(SUITES)}")
waterworks.register()
print(f"bpy {bpy.app.version_string}")
for name in sys.argv[1:] or SUITES:
    SUITES[name]()
