"""Optimise time as well. trade-study holds it only as metadata, so merge it into the scores.

A trial is one run here, which is right only because the whole study has one scenario.
"""

from random import Random
from time import perf_counter

from trade_study import Direction, Observable, run_grid

from rank_scorer import RankSelectionScorer


class Simulator:
    def generate(self, config, *, rep=0):
        rng = Random(rep)
        spectrum = [3 * (i < 3) + 2 * rng.random() for i in range(8)]
        start = perf_counter()
        rank = sum(value > config["threshold"] for value in spectrum)
        return 3, {"selected_rank": rank, "seconds": perf_counter() - start}


class TimedScorer(RankSelectionScorer):
    def score(self, truth, observations=None, config=None):
        return {**super().score(truth, observations), "seconds": observations["seconds"]}


def main():
    observables = [Observable(name, Direction.MINIMIZE) for name in ("mae", "seconds")]
    grid = [{"threshold": 1.9}, {"threshold": 3.2}]
    results = run_grid(Simulator(), TimedScorer(metrics=["mae"]), grid, observables, n_reps=20)
    means = results.aggregate_replicates()
    for config, (mae, seconds) in zip(means.configs, means.scores, strict=True):
        print(f"threshold {config['threshold']}: mae {mae:.2f} in {seconds:.1e} s")


if __name__ == "__main__":
    main()
