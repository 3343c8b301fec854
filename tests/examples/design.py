"""What `study.py` simulates: the grid, the scenarios, the selectors and the settings."""

import numpy as np

# Each config is a row of the report. Here, every factor but "method" is passed to the selector.
# GRID holds factors of the method. Put factors of the data, such as the sample size, in SCENARIOS,
# or the configs will be ranked on different data.
GRID = [
    {"method": "parallel_analysis", "shuffles": 19},
    {"method": "parallel_analysis", "shuffles": 9},
    {"method": "gavish_donoho"},
    {"method": "kaiser"},
    {"method": "broken_stick"},
]
REPLICATES = 5
SCREENING_SEED = 1
CONFIRMING_SEED = 2  # It must differ, or the confirmation only repeats the screen.
TYPE_I_LIMIT = 0.10
# If a selector can fail, have it return None, and add "on_failure": "penalize".
SCORING = {"scenario_groups": "scenario"}
# These fields name a data set. Leave "scenario" out if you give every scenario the same seeds.
OPTIONS = {**SCORING, "replicate": ["scenario", "rep", "run"]}
# name: (samples, variables, variance added along each true component, runs per trial)
SCENARIOS = {
    "null, small": (60, 12, [], 60),
    "null, large": (200, 30, [], 30),
    "strong": (100, 20, [12.0, 8.0, 5.0], 30),
    "weak": (100, 20, [2.0, 1.2], 15),
    "fading": (200, 30, [8.0, 4.0, 2.0, 1.0], 10),
}


def describe():
    """Return the text that heads the report. If it changes, a study will not resume."""
    lines = ["Scenarios, which count equally. The data are unit noise plus a spike per component:"]
    for name, (samples, variables, spikes, size) in SCENARIOS.items():
        shape = f"{samples} samples of {variables} variables"
        lines.append(f"- {name}: {shape}, spikes {spikes}, {size * REPLICATES} runs per phase")
    return "\n".join(lines)


def simulate(samples, variables, spikes, rng):
    """Draw unit noise plus a spike along each of a few random orthogonal directions."""
    directions, _ = np.linalg.qr(rng.standard_normal((variables, variables)))
    scores = rng.standard_normal((samples, len(spikes))) * np.sqrt(spikes)
    return scores @ directions[: len(spikes)] + rng.standard_normal((samples, variables))


def correlation_spectrum(data):
    return np.linalg.eigvalsh(np.corrcoef(data, rowvar=False))[::-1]


def parallel_analysis(data, rng, shuffles=19):
    """Keep leading eigenvalues while they beat those of every column-wise shuffle.

    Its type I rate is 1 / (shuffles + 1): noise beats 19 shuffles one time in 20.
    """
    shuffled = [correlation_spectrum(rng.permuted(data, axis=0)) for _ in range(shuffles)]
    return np.cumprod(correlation_spectrum(data) > np.max(shuffled, axis=0)).sum()


def gavish_donoho(data, rng):
    """Keep singular values above the optimal hard threshold for unknown noise."""
    singular = np.linalg.svd(data - data.mean(axis=0), compute_uv=False)
    aspect = min(data.shape) / max(data.shape)
    return np.sum(singular > np.polyval([0.56, -0.95, 1.82, 1.43], aspect) * np.median(singular))


def kaiser(data, rng):
    """Keep eigenvalues of the correlation matrix above 1."""
    return np.sum(correlation_spectrum(data) > 1)


def broken_stick(data, rng):
    """Keep leading eigenvalues while they beat the pieces of a randomly broken stick."""
    pieces = np.cumsum(1 / np.arange(data.shape[1], 0, -1))[::-1]
    return np.cumprod(correlation_spectrum(data) > pieces).sum()


SELECTORS = {f.__name__: f for f in (parallel_analysis, gavish_donoho, kaiser, broken_stick)}


def trial(config, seed, rep):
    """Yield one config's runs in every scenario.

    A rank of 0 means no structure. If you count clusters, subtract 1 from each true and selected
    count above 0, as k - (k > 0) does, and leave a failed run's None as it is. Finding one cluster,
    or none as DBSCAN may, then means finding no structure.
    """
    settings = dict(config)
    select = SELECTORS[settings.pop("method")]
    for index, (scenario, (samples, variables, spikes, size)) in enumerate(SCENARIOS.items()):
        for run in range(size):
            # The seed leaves out the config, so that all configs face the same data.
            rng = np.random.default_rng([seed, rep, index, run])
            data = simulate(samples, variables, spikes, rng)
            ranks = {"true_rank": len(spikes), "selected_rank": select(data, rng, **settings)}
            yield {"scenario": scenario, "rep": rep, "run": run, **ranks}
