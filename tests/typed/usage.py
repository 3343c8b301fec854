"""Calls that a user's mypy must accept, or must flag where they are marked. This is never run."""

import csv

import numpy as np
import pandas as pd
import polars as pl
from trade_study import Direction, Observable, Scorer

import rank_scorer as rs

scorer = rs.RankSelectionScorer(scenario_groups=["n", "p"], on_failure="drop", metrics=["mae"])
protocol: Scorer = scorer
observables = [Observable(name, Direction.MINIMIZE) for name in scorer.minimize]

ranks = np.array([0, 1])
frame = pd.DataFrame({"true_rank": ranks, "selected_rank": ranks})
scores: list[dict[str, float]] = [
    rs.score_runs([(0, 1), (1, None)], on_failure="penalize", metrics=("mae", "bias")),
    rs.score_runs([rs.Run(0, None, "null")], scenario_groups="scenario"),
    rs.score_runs([0, 1], [0, 1], scenario_groups=[("a", 1), ("b", 2)]),
    rs.score_runs(ranks, ranks, scenario_groups=ranks),
    rs.score_runs(frame, scenario_groups=frame["true_rank"]),
    rs.score_runs(pl.DataFrame(), scenario_groups=pl.Series(), fields=["k", "k_hat"]),
    scorer.score(3, ranks, {"threshold": 1.0}),
    scorer.score(frame),
]
run = rs.Run(3, np.argmax(ranks))
true_rank: int = rs.Run("3", 4.0).true_rank
rate: float = rs.power_rate(3, selected=ranks)

table: rs.SummaryTable = rs.compare(csv.DictReader([]), by="method", confidence=0.9)
summary: rs.Summary = table["horn"].scenarios[50, 20]
estimate: rs.Estimate = rs.summarize(frame)["mae"]
gap: rs.Estimate = rs.difference(frame, frame, metrics=["mae"])["mae"] - estimate
shared: rs.Summary = rs.difference(frame, frame, replicate=["scenario", "seed"])
started: rs.Summary = rs.difference(frame, frame, replicate="seed", pair_by="start")
seeded: rs.SummaryTable = rs.compare(frame, by="method", replicate=ranks)
passed: bool = estimate.low <= 0.05
notes: tuple[str, ...] = summary.notes
records = pd.DataFrame(table.to_records())

rs.score_runs([], on_failure="skip")  # type: ignore[arg-type]
rs.failure_rate([], on_failure="drop")  # type: ignore[call-arg]
rs.score_runs([], replicate="seed")  # type: ignore[call-arg]
rs.summarize([], replicate="seed", pair_by="start")  # type: ignore[call-arg]
rs.Run(None, 3)  # type: ignore[arg-type]
estimate - 1  # type: ignore[operator]
rs.compare([])  # type: ignore[call-arg]
rs.RankSelectionScorer(on_undefined="zero")  # type: ignore[arg-type]
scorer.on_failure = "drop"  # type: ignore[misc]
