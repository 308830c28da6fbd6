"""How high and long the waves of a wind are, and how their energy is shared among lengths."""

from statistics import NormalDist

import numpy as np

from ..arrays import Array, saturate

MAX_WIND = 40.0  # m/s
_FULL_FETCH = 17_060  # g·fetch/U², at which the waves stop growing
_RATIOS = np.geomspace(0.4, 12, 600)  # frequencies over the peak's
_PEAKS = np.geomspace(1, 3000, 60)  # JONSWAP's γ


def wind_sea(wind: Array, fetch: Array, gravity: float) -> tuple[Array, Array]:
    """The significant height and the peak's wavelength. A fetch of 0 is unlimited.

    They grow with the fetch as in JONSWAP (Hasselmann et al. 1973), up to the fully developed sea
    of Pierson and Moskowitz (1964).
    """
    wind = np.maximum(wind, 0.05)
    grown = np.minimum(np.where(fetch > 0, fetch * gravity / wind**2, np.inf) / _FULL_FETCH, 1)
    period = 7.16 * wind / gravity * grown**0.322
    return 0.209 * wind**2 / gravity * np.sqrt(grown), gravity * period**2 / (2 * np.pi)


def energy_shares(ratio: Array, steepness: Array, steepest_tail: float) -> tuple[Array, Array]:
    """The share of the variance in each unit of ln ω, at `ratio` times the peak's frequency.

    `steepness` is the significant height times the peak's wavenumber. Short waves break before
    Phillips's constant α passes `steepest_tail`, so a steep sea has the rest in a sharper peak.
    Also gives α.
    """
    totals = _jonswap(_RATIOS, _PEAKS[:, None]).sum(axis=1) * np.log(_RATIOS[1] / _RATIOS[0])
    tail = 5 / 16 * steepness**2
    total = np.clip(tail / steepest_tail, totals[0], totals[-1])
    return _jonswap(ratio, np.interp(total, totals, _PEAKS)) / total, tail / total


def whitecap_share(wind: Array) -> Array:
    """Of the surface (Monahan and O'Muircheartaigh 1980). None form below about 3.5 m/s."""
    return np.minimum(3.84e-6 * wind**3.41 * saturate(wind - 3.2), 0.45)


def rarity(share: Array) -> Array:
    """How many standard deviations a normal variable exceeds for that share of the time."""
    known = np.geomspace(1e-9, 0.5, 80)
    deviations = [-NormalDist().inv_cdf(each) for each in known.tolist()]
    return np.interp(np.log(np.maximum(share, 1e-9)), np.log(known), deviations)


def _jonswap(ratio: Array, peak: Array) -> Array:
    ratio = np.clip(ratio, 0.2, 1e4)
    nearness = np.exp(-np.minimum(((ratio - 1) / np.where(ratio < 1, 0.07, 0.09)) ** 2 / 2, 50))
    return 5 * ratio**-4 * np.exp(-np.minimum(1.25 * ratio**-4, 50)) * peak**nearness
