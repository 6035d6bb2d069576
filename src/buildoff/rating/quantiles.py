"""Critical values, for one interval and for all pairwise differences at once."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from buildoff.rating.arrays import Floats

# From here up, Hill's expansion is good to five digits and spares importing SciPy (0.25 s).
EXPANSION_DF = 10
MAX_DF = 1e7


def critical_t(miss: float, df: Floats | float) -> Floats:
    """The value that |t| exceeds with probability `miss`."""
    df = np.clip(df, 1, MAX_DF)
    result = np.asarray(_hill(miss, np.maximum(df, EXPANSION_DF)))
    few = df < EXPANSION_DF
    if few.any():
        from scipy.special import stdtrit

        result[few] = -stdtrit(np.asarray(df)[few], miss / 2)
    return result


def _hill(miss: float, df: Floats) -> Floats:
    """The expansion about the normal quantile in Hill (1970), Algorithm 396."""
    x = NormalDist().inv_cdf(miss / 2)
    a = 1 / (df - 0.5)
    b = 48 / a**2
    c = ((20700 * a / b - 98) * a - 16) * a + 96.36
    d = ((94.5 / (b + c) - 3) / b + 1) * np.sqrt(a * math.pi / 2) * df
    c = (((0.05 * d * x - 5) * x - 7) * x - 2) * x + b + c
    y = x * x
    z = (((((0.4 * y + 6.3) * y + 36) * y + 94.5) / c - y - 3) / b + 1) * x
    result: Floats = np.sqrt(df * np.expm1(a * z * z))
    return result


@lru_cache(maxsize=256)
def miss_per_pair(miss: float, systems: int) -> float:
    """The error rate for each pair that leaves `miss` for any error among all pairs.

    It comes from the range of `systems` normal variables, as in the Tukey-Kramer method. That
    is the max-t value when all differences are equally precise, and errs wide when they are
    not. Unlike a simulated max-t it needs no seed and stays exact at small error rates.
    """
    if systems <= 2:
        return miss
    step = 0.02
    lowest = np.arange(-9, 9, step)
    density = systems * np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi)
    below = _normal_cdf(lowest)
    low, high = 0.0, 16.0
    for _ in range(32):
        width = (low + high) / 2
        held = step * density @ (_normal_cdf(lowest + width) - below) ** (systems - 1)
        low, high = (width, high) if held < 1 - miss else (low, width)
    return math.erfc(high / 2)


def _normal_cdf(x: Floats) -> Floats:
    return np.array([math.erfc(value) / 2 for value in (-x / math.sqrt(2)).tolist()])
