"""The time under Time Stretching, which nodes cannot read and are given as an input.

What is shown is built for the instant of a rendered frame, and moves straight on from there while
the shutter is open. Renderers take a velocity for one second of the film, and not of the action.
"""

from ..formula.maths import floor, nearest
from .building.builder import FRAME
from .building.groups import INPUTS

SOCKETS = {"Slowing": "Float"}  # the stretch less 1, so that an input that is not set is real time
STRETCH = INPUTS.scalar("Slowing") + 1
SHOWN = nearest(FRAME * STRETCH) / STRETCH  # in frames of the action
LAST_WHOLE = floor(SHOWN + 0.001)
