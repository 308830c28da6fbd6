"""Reads physics/timeline.py's table from the first points of a mesh."""

from .builder import Tree, Value
from .groups import part


def _blend(tree: Tree, mesh: Value, column: Value, row: Value, share: Value) -> list[Value]:
    return [tree.mix(tree.sample(mesh, column, row), tree.sample(mesh, column, row + 1), share)]


_BLENDS = part("Blend Numbers", "Value")(_blend), part("Blend Vectors", "Value")(_blend)


class Row:
    """The table at one frame."""

    def __init__(self, tree: Tree, mesh: Value, frame: Value) -> None:
        self._tree, self._mesh = tree, mesh
        offset = frame - tree.sample(mesh, tree.attribute("first_frame"), 0)
        last = tree.sample(mesh, tree.attribute("rows"), 0) - 1
        self._nearest = offset.apply("ROUND").min(last).max(0)
        self._before = offset.apply("FLOOR").min(last - 1).max(0)
        self._share = offset - self._before

    def held(self, name: str, is_vector: bool = False) -> Value:
        """The value in the nearest row."""
        return self._tree.sample(self._mesh, self._tree.attribute(name, is_vector), self._nearest)

    def blended(self, name: str, is_vector: bool = False) -> Value:
        column = self._tree.attribute(name, is_vector)
        return _BLENDS[is_vector](self._tree, self._mesh, column, self._before, self._share)[0]
