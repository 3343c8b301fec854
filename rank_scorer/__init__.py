"""Score methods that choose a rank, from simulation runs. Start at `score_runs`."""

# MIT License
#
# Copyright (c) 2026 The rank_scorer authors
#
# Permission is hereby granted, free of charge, to any person obtaining a copy
# of this software and associated documentation files (the "Software"), to deal
# in the Software without restriction, including without limitation the rights
# to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
# copies of the Software, and to permit persons to whom the Software is
# furnished to do so, subject to the following conditions:
#
# The above copyright notice and this permission notice shall be included in all
# copies or substantial portions of the Software.
#
# THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
# IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
# FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
# AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
# LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
# OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
# SOFTWARE.

from ._input.doubts import AmbiguousInputWarning
from .metrics import (
    bias,
    exact_rate,
    failure_rate,
    mae,
    over_rate,
    power_rate,
    score_runs,
    type_i_rate,
    under_rate,
)
from .runs import Run
from .scorer import RankSelectionScorer, UndefinedMetricWarning
from .summary import Estimate, Summary, SummaryTable, compare, difference, summarize

__version__ = "0.9.4"

__all__ = [
    "AmbiguousInputWarning",
    "Estimate",
    "RankSelectionScorer",
    "Run",
    "Summary",
    "SummaryTable",
    "UndefinedMetricWarning",
    "__version__",
    "bias",
    "compare",
    "difference",
    "exact_rate",
    "failure_rate",
    "mae",
    "over_rate",
    "power_rate",
    "score_runs",
    "summarize",
    "type_i_rate",
    "under_rate",
]
