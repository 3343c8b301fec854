"""From anything that a user passes to checked outcomes. Nothing in here knows a metric.

`read_runs` or `read_trial` cuts the input into chunks of columns, as a `Request` asks. `tally`
checks them, and feeds the outcomes to whatever accumulates them. `PairReader` does both for two
batches in step.
"""

from .batches import Request, read_runs
from .containers import is_single
from .doubts import AmbiguousInputWarning
from .fields import RANK_FIELDS, OwnRanks
from .outcomes import tally
from .pairs import PairReader
from .trials import freeze_groups, number_labels, read_trial
from .values import as_selected_rank, as_true_rank, show

__all__ = [
    "RANK_FIELDS",
    "AmbiguousInputWarning",
    "OwnRanks",
    "PairReader",
    "Request",
    "as_selected_rank",
    "as_true_rank",
    "freeze_groups",
    "is_single",
    "number_labels",
    "read_runs",
    "read_trial",
    "show",
    "tally",
]
