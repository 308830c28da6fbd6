"""All the solids that one effect can hit, at one moment.

Most never move, and are in an index that every snapshot of a scene shares. A snapshot adds only
those that have changed since, so making or comparing two costs nothing for the rest.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from ...physics.arrays import Array
from ...physics.meshes.boxes import Boxes
from .solids import Key, Solid, bounds_of


class Index:
    def __init__(self, solids: Iterable[Solid]) -> None:
        self.solids = sorted(solids, key=lambda solid: solid.key)
        self.by_key = {solid.key: solid for solid in self.solids}
        self.digest = sum(solid.digest for solid in self.solids)

    @cached_property
    def boxes(self) -> Boxes:
        return Boxes(bounds_of(self.solids))


@dataclass(frozen=True, eq=False)
class Snapshot:
    index: Index
    changes: dict[Key, Solid | None] = field(default_factory=dict)  # None for one that has gone

    def get(self, key: Key) -> Solid | None:
        return self.changes[key] if key in self.changes else self.index.by_key.get(key)

    def changed(self, changes: Mapping[Key, Solid | None]) -> "Snapshot":
        return Snapshot(self.index, {**self.changes, **changes}) if changes else self

    def keys_that_may_differ(self, other: "Snapshot") -> set[Key]:
        keys = self.changes.keys() | other.changes.keys()
        if self.index is not other.index:
            keys.update(self.index.by_key, other.index.by_key)
        return keys

    def solids(self, is_wanted: Callable[[Array], Array]) -> list[Solid]:
        """`is_wanted` takes bounds (n, 2, 3), and picks among them."""
        rows = np.flatnonzero(is_wanted(self.index.boxes.bounds)).tolist()
        indexed = (self.index.solids[row] for row in rows)
        found = list(filter(None, self.changes.values()))
        changed = compress(found, is_wanted(bounds_of(found)).tolist())
        return [*(each for each in indexed if each.key not in self.changes), *changed]

    @cached_property
    def digest(self) -> int:
        """The same for the same solids, however they are split between index and changes."""
        replaced = filter(None, map(self.index.by_key.get, self.changes))
        added = sum(solid.digest for solid in self.changes.values() if solid)
        return self.index.digest - sum(solid.digest for solid in replaced) + added


NOTHING = Snapshot(Index(()))
