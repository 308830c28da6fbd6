"""Prints the tables of the effects named on the command line, or of all."""

import sys

import bpy

import waterworks
from benchmarks import crowds, floating, jets, snow

SUITES = {"floating": floating.run, "jets": jets.run, "snow": snow.run, "crowds": crowds.run}

if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(SUITES)}")
waterworks.register()
print(f"bpy {bpy.app.version_string}")
for name in sys.argv[1:] or SUITES:
    SUITES[name]()
