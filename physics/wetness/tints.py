"""Which liquid wets each point of a film, and since when.

An entry of the ledger is a time and two numbers, each of which holds two of the liquid's.
"""

import numpy as np

from ...formula.functions import formula
from ...formula.maths import exp, floor
from ...formula.values import Record, Scalar, Vector, vector
from ..arrays import Array
from ..liquids import Liquid
from ..meshes.ledger import PAGES, Ledger
from ..meshes.tiling import distances

_LEVELS, _PER_E = (
    4096,
    256,
)  # codes for a number, of which two are exact in float32; for each e-fold
_TELLING = 40  # codes that make a new entry worth while
_MOST_SPOTS = 48  # whose liquids are blended
SEEN = slice(Liquid.SCATTERED + 1)  # the numbers of a liquid that show


class Tint(Record):
    absorbed: Vector
    scattered: Scalar


@formula
def tint_from(entry: Vector) -> Tint:
    highs = floor(entry / _LEVELS)
    lows = entry - highs * _LEVELS
    red, green, blue, scattered = (exp(n / _PER_E) - 1 for n in (highs.y, lows.y, highs.z, lows.z))
    return Tint(vector(red, green, blue), scattered)


def tint(ledger: Ledger, points: Array, liquids: Array, now: float) -> bool:
    """Returns whether the ledger has changed. A point whose pages are full amends its last."""
    codes = np.broadcast_to(_codes(liquids), (len(points), 4))
    held = np.stack(np.divmod(ledger.last(points)[:, 1:], _LEVELS), axis=2).reshape(-1, 4)
    # The more pages a point has used, the more it takes to use another.
    differs = abs(codes - held).max(axis=1) > _TELLING * (1 + ledger.counts[points] ** 2 / 4)
    points, entries = points[differs], _entries(now, codes[differs])
    is_full = ledger.counts[points] == PAGES
    ledger.amend(points[is_full], entries[is_full])
    ledger.add(points[~is_full], entries[~is_full])
    return len(points) > 0


def entries_for(firsts: Array, liquids: Array) -> Array:
    """With other numbers in place of the times."""
    return _entries(firsts, _codes(liquids))


def blended_at(points: Array, spots: Array) -> Array:
    """The liquid at each point: of the spots near it or over it, by their volumes."""
    spots = spots[np.argsort(-spots["volume"], kind="stable")[:_MOST_SPOTS]]
    flatter = (1, 1, 0.3)
    gaps = distances(points * flatter, spots["place"] * flatter) / np.cbrt(spots["volume"])
    weights = spots["volume"] / (1 + (gaps / 4) ** 8)
    return np.asarray(weights @ spots["liquid"] / weights.sum(axis=1, keepdims=True))


def _codes(liquids: Array) -> Array:
    return np.asarray(np.minimum(np.rint(np.log1p(liquids[..., SEEN]) * _PER_E), _LEVELS - 1))


def _entries(first: Array | float, codes: Array) -> Array:
    return np.insert(codes[:, ::2] * _LEVELS + codes[:, 1::2], 0, first, axis=1)
