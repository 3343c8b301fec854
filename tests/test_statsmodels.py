"""Newcombe's interval and the cluster-robust standard error, as statsmodels computes them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.linear_model import OLS, WLS
from statsmodels.stats.proportion import confint_proportions_2indep

from rank_scorer import difference, summarize

COUNTS = [(0, 1), (0, 10), (10, 10), (3, 7), (56, 70), (48, 80), (1, 400)]


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_newcombes_interval(confidence):
    def estimate(hits, n):
        return summarize(0, [1] * hits + [0] * (n - hits), confidence=confidence)["type_i_rate"]

    for a, b in product(COUNTS, repeat=2):
        gap = estimate(*a) - estimate(*b)
        expected = confint_proportions_2indep(*a, *b, method="newcomb", alpha=1 - confidence)
        assert (gap.low, gap.high) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("scenarios", "seeds", "copies"), [(5, 20, 1), (1, 7, 3), (12, 4, 2)])
def test_the_shared_error_of_a_balanced_design(scenarios, seeds, copies):
    rng = np.random.default_rng(0)
    scenario, seed, copy = np.indices((scenarios, seeds, copies)).reshape(3, -1)
    new = scenario % 3 + seed % 5 + rng.integers(0, 2, len(seed))
    old = scenario % 2 + rng.integers(0, 2, len(seed))

    def robust(y):
        return OLS(y * 1.0, np.ones(len(y))).fit(cov_type="cluster", cov_kwds={"groups": seed}).bse

    options = {"scenario_groups": scenario, "replicate": seed}
    summary = summarize(3, new, **options)
    assert [summary["bias"].se] == pytest.approx(robust(new - 3), rel=1e-12)
    assert [summary["power_rate"].se] == pytest.approx(robust(new >= 3), rel=1e-12)
    batches = ({"true_rank": 3, "selected_rank": ranks} for ranks in (new, old))
    gap = difference(*batches, **options, pair_by=copy if copies > 1 else None)
    assert [gap["bias"].se] == pytest.approx(robust(new - old), rel=1e-12)


def test_the_shared_error_if_scenarios_differ_in_their_starts():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(product(range(2), range(20), range(10)), columns=["s", "seed", "start"])
    runs = runs.query("s == 1 or start < 2").assign(true_rank=3)
    new = runs.assign(selected_rank=runs.seed % 5 + rng.integers(0, 2, len(runs)))
    old = runs.assign(selected_rank=rng.integers(0, 2, len(runs)))
    options = {"scenario_groups": "s", "replicate": "seed", "pair_by": "start"}
    gap = difference(new, old.sample(frac=1, random_state=0), **options)["bias"]

    weights = 1 / runs.groupby("s").s.transform("size")
    model = WLS((new - old).selected_rank.to_numpy(float), np.ones(len(runs)), weights)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": runs.seed})
    assert [gap.value, gap.se] == pytest.approx([*fit.params, *fit.bse], rel=1e-12)
