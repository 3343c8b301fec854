"""Hold a summary's error bars to the textbook's, for rows that have a scenario and a seed."""

import math
from dataclasses import astuple

import oracle
import pytest
import textbook


def scored(name, policy, rows, baseline=None):
    """List each scenario's (score, seed)."""
    scenarios = {}
    for index, row in enumerate(rows):
        if baseline:
            samples = oracle.paired_samples(name, [row[:3]], [baseline[index][:3]], policy, False)
        else:
            samples = oracle.samples(name, [row[:3]], policy, False)
        for sample in samples:
            scenarios.setdefault(row.scenario, []).extend((y, row.seed) for y in sample)
    return list(scenarios.values())


def assert_matches(summary, bar, policy, z, *batches):
    for name, estimate in summary.items():
        scenarios = scored(name, policy, *batches)
        wanted = [math.nan] * 3
        if scenarios and all(scenarios):
            wanted = textbook.shared_bar(bar, name, scenarios, z)
        assert astuple(estimate)[1:4] == pytest.approx(wanted, rel=1e-7, abs=1e-7, nan_ok=True)
        mentions = sum(
            name in note.split(" because ")[0] for note in summary.notes if "NaN" in note
        )
        assert mentions == math.isnan(estimate.se)
