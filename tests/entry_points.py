"""Each way in for a caller's iterable: a call that takes three items, and one such item."""

from functools import partial

from oracle import EIGHT

import rank_scorer
from rank_scorer import RankSelectionScorer, compare, difference, summarize

ROW = {"true_rank": 3, "selected_rank": 3}
ROWS = [ROW] * 3
RANKS = [3] * 3
score = RankSelectionScorer(metrics=["mae"]).score

ENTRY_POINTS = {
    **{name: (getattr(rank_scorer, name), ROW) for name in ["score_runs", "summarize", *EIGHT]},
    "compare": (partial(compare, by="true_rank"), ROW),
    "true ranks": (lambda ranks: summarize(ranks, RANKS), 3),
    "selected ranks": (lambda ranks: summarize(RANKS, ranks), 3),
    "a table's column": (lambda ranks: summarize({**ROW, "selected_rank": ranks}), 3),
    "scenario_groups": (lambda labels: summarize(ROWS, scenario_groups=labels), "a"),
    "replicate": (lambda labels: summarize(ROWS, replicate=labels), "a"),
    "by": (lambda labels: compare(ROWS, by=labels), "a"),
    "difference: runs": (lambda runs: difference(runs, ROWS), ROW),
    "difference: baseline": (lambda runs: difference(ROWS, runs), ROW),
    "difference: labels": (lambda labels: difference(ROWS, ROWS, scenario_groups=labels), "a"),
    "paired: runs": (lambda runs: difference(runs, ROWS, replicate=range(3)), ROW),
    "paired: baseline": (lambda runs: difference(ROWS, runs, replicate=range(3)), ROW),
    "paired: pair_by": (lambda x: difference(ROWS, ROWS, replicate=range(3), pair_by=x), "a"),
    "scorer: a batch as truth": (lambda runs: score(runs, None), ROW),
    "scorer: a batch as observations": (lambda runs: score(None, runs), ROW),
    "scorer: true ranks": (lambda ranks: score(ranks, RANKS), 3),
    "scorer: selected ranks": (lambda ranks: score(3, ranks), 3),
}
