"""Reads physics/timeline.py's table from the first points of a mesh."""

from .builder import Tree, Value


class Row:
    """The table at one frame."""

    def __init__(self, tree: Tree, mesh: Value, frame: Value) -> None:
        self._tree, self._mesh = tree, mesh
        offset = frame - tree.sample(mesh, tree.attribute("first_frame"), 0)
        last = tree.sample(mesh, tree.attribute("rows"), 0) - 1
        self._nearest = offset.apply("ROUND").min(last).max(0)
        self._before = offset.apply("FLOOR").min(last - 1).max(0)
        self._after, self._share = self._before + 1, offset - self._before

    def held(self, name: str, is_vector: bool = False) -> Value:
        """The value in the nearest row."""
        return self._tree.sample(self._mesh, self._tree.attribute(name, is_vector), self._nearest)

    def blended(self, name: str, is_vector: bool = False) -> Value:
        column = self._tree.attribute(name, is_vector)
        before = self._tree.sample(self._mesh, column, self._before)
        after = self._tree.sample(self._mesh, column, self._after)
        return (after - before).times_plus(self._share, before)
