"""Subtracting estimates gives Newcombe's interval, as statsmodels computes it."""

from itertools import product

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from rank_scorer import summarize

COUNTS = [(0, 1), (0, 10), (10, 10), (3, 7), (56, 70), (48, 80), (1, 400)]


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_pooled_rates_match_statsmodels(confidence):
    def estimate(hits, n):
        return summarize(0, [1] * hits + [0] * (n - hits), confidence=confidence)["type_i_rate"]

    for a, b in product(COUNTS, repeat=2):
        gap = estimate(*a) - estimate(*b)
        expected = confint_proportions_2indep(*a, *b, method="newcomb", alpha=1 - confidence)
        assert (gap.low, gap.high) == pytest.approx(expected, abs=1e-12)
