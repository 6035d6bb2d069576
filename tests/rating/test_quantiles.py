import math
from statistics import NormalDist

import numpy as np
import pytest
from scipy.special import stdtrit

from buildoff.rating.quantiles import critical_t, miss_per_pair


@pytest.mark.parametrize("miss", [0.5, 0.05, 1e-4, 1e-8])
def test_t_quantiles_match_scipy(miss):
    df = np.array([1, 2.5, 9.9, 10, 10.1, 25, 400, 1e6])
    assert critical_t(miss, df) == pytest.approx(-stdtrit(df, miss / 2), rel=1e-4)


@pytest.mark.parametrize(
    ("miss", "systems", "tabulated"),
    [(0.05, 2, 2.772), (0.05, 3, 3.314), (0.05, 10, 4.474), (0.05, 100, 6.085), (0.01, 20, 5.645)],
)
def test_the_joint_critical_value_is_the_studentised_range(miss, systems, tabulated):
    critical = -NormalDist().inv_cdf(miss_per_pair(miss, systems) / 2)
    assert critical * math.sqrt(2) == pytest.approx(tabulated, abs=1e-3)
