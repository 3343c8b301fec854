"""One run."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, SupportsFloat

from ._input.fields import OwnRanks
from ._input.values import as_selected_rank, as_true_rank


@dataclass(frozen=True, slots=True)
class Run(OwnRanks):
    """What a method selected on one simulated data set. Ranks are checked and stored as `int`.

    Attributes:
        true_rank: The rank that the data were made with. It is 0 in a null run.
        selected_rank: The rank that the method chose, or None if it gave none.
        scenario: A label, used when `scenario_groups="scenario"`.

    Examples:
        >>> Run("3", 4.0)
        Run(true_rank=3, selected_rank=4, scenario=None)
    """

    true_rank: int
    selected_rank: int | None
    scenario: Hashable | None = None

    if TYPE_CHECKING:  # The arguments may be more than the attributes are, such as NumPy integers.

        def __init__(
            self,
            true_rank: SupportsFloat | str,
            selected_rank: SupportsFloat | str | None,
            scenario: Hashable | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        object.__setattr__(self, "true_rank", as_true_rank(self.true_rank))
        object.__setattr__(self, "selected_rank", as_selected_rank(self.selected_rank))
