"""The one way in which a water's surface is refined: faces are quartered until each is fine enough.

An ocean, a user's mesh under ripples, and the water round a hull differ only in what that means.
"""

from ...formula.maths import sqrt
from ...formula.values import Condition
from ..building.builder import Socket, join, keep, node

FACE_SIZE = sqrt(node("GeometryNodeInputMeshFaceArea").scalar())


def refined(mesh: Socket, is_coarse: Condition, times: int) -> Socket:
    """At most `times`. Where faces of two sizes meet, they are not joined."""
    finished = []
    for _ in range(times):
        coarse, fine = split(mesh, is_coarse)
        finished.append(fine)
        mesh = node("GeometryNodeSubdivideMesh", coarse)
    return join(mesh, *finished)


def split(mesh: Socket, selection: Condition) -> tuple[Socket, Socket]:
    """The faces that are selected, and the rest."""
    chosen = keep(mesh, selection, "FACE")
    return chosen, chosen.socket(1)
