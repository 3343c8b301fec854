"""The levels of two pandas indexes are matched by name, to see if their rows are in one order."""

import pickle
from itertools import permutations, product

import pandas as pd
import pytest

from rank_scorer import RankSelectionScorer, difference, exact_rate

LEVELS_FIRST = "First give both one order of levels, with reorder_levels(). "


@pytest.fixture(params=["abc", range(3), [0.5, None, 2]], ids=["text", "as the seeds", "a blank"])
def ranks(request):
    """Give one column grouped both ways. Paired by position, only a third of its ranks agree."""
    frame = pd.DataFrame(product(request.param, range(3)), columns=["scenario", "seed"])
    frame["k"] = frame.index // 3
    orders = permutations(["scenario", "seed"])
    return [frame.groupby(list(levels), dropna=False).k.max() for levels in orders]


def as_runs(ranks):
    return ranks.to_frame("selected_rank").assign(true_rank=1)


def with_a_stored_scorer(labels, selected):
    scorer = RankSelectionScorer(scenario_groups=labels, metrics=["exact_rate"])
    return pickle.loads(pickle.dumps(scorer)).score(list(labels), selected)["exact_rate"]


# Each gives 1 if its two columns are paired rightly.
CALLS = {
    "two columns": exact_rate,
    "a dict": lambda a, b: exact_rate({"true_rank": a, "selected_rank": b}),
    "labels": lambda a, b: exact_rate(list(a), b, scenario_groups=a),
    "two batches": lambda a, b: 1 - difference(as_runs(a), as_runs(b))["bias"].se,
    "a stored scorer": with_a_stored_scorer,
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def refusal(call, *columns):
    with pytest.raises(ValueError, match="same keys in different orders") as caught:
        call(*columns)
    return str(caught.value)


@every_call
def test_a_column_that_was_grouped_in_another_order(call, ranks):
    for ours, theirs in permutations(ranks):
        assert LEVELS_FIRST in refusal(call, ours, theirs)
        reordered = theirs.reorder_levels(ours.index.names)
        assert LEVELS_FIRST not in refusal(call, ours, reordered)
        frame = pd.DataFrame({"ours": ours, "theirs": reordered})
        assert call(frame.ours, frame.theirs) == 1


@pytest.mark.parametrize("ranks", [range(3)], indirect=True)
def test_the_error_shows_the_keys_as_they_were_matched(ranks):
    assert refusal(exact_rate, *ranks) == (
        "the indexes of selected and true hold the same keys in different orders, "
        "[(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)] and "
        "[(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (0, 2), (1, 2), (2, 2)]. "
        f"{LEVELS_FIRST}Take both from one frame or Dataset, in one order. If the order is right, "
        "drop the indexes with reset_index(drop=True)"
    )
    without_the_first_step = pd.concat(ranks, axis="columns", keys=["true_rank", "selected_rank"])
    assert exact_rate(without_the_first_step) == 1 / 3


def test_two_batches_pair_by_their_levels_once_those_are_fields(ranks):
    batches = [as_runs(own) for own in ranks]
    assert f"{LEVELS_FIRST}Pair them by replicate=" in refusal(difference, *batches)
    flat = [runs.reset_index() for runs in batches]
    assert difference(*flat, replicate=["scenario", "seed"])["bias"].se == 0


@every_call
def test_swapped_levels_with_the_rows_in_one_order_are_scored(call, ranks):
    for own in ranks:
        assert call(own, own.swaplevel()) == 1


@every_call
@pytest.mark.parametrize("names", [[None, None], ["x", "y"], ["seed", "y"], ["seed", "seed"]])
def test_levels_with_no_names_or_other_names_go_by_position(call, names, ranks):
    own, _ = ranks
    renamed = own.rename_axis(names)
    assert call(own, renamed) == call(renamed, own) == 1
    assert LEVELS_FIRST not in refusal(call, own, renamed[::-1])


def test_unnamed_levels_in_another_order_say_nothing(ranks):
    assert exact_rate(*(own.rename_axis([None, None]) for own in ranks)) == 1 / 3


def test_an_unnamed_index_does_not_vouch_for_two_named_ones(ranks):
    ours, theirs = ranks
    with pytest.raises(ValueError, match=r"^the indexes of true and scenario_groups "):
        exact_rate(ours, ours.rename_axis([None, None]), scenario_groups=theirs)


@pytest.mark.parametrize("names", [["a", "b", "c"], [2, 0, 1], [None, "b", "c"]], ids=str)
@pytest.mark.parametrize("order", list(permutations(range(3)))[1:], ids=str)
def test_three_levels_in_any_order(order, names):
    ours = pd.Series(range(8), pd.MultiIndex.from_product([range(2)] * 3, names=names))
    theirs = ours.reorder_levels([names[place] for place in order])
    assert exact_rate(ours, theirs) == 1
    assert LEVELS_FIRST in refusal(exact_rate, ours, theirs.sort_index())


def test_levels_that_share_a_name_go_by_position():
    ours = pd.Series(range(8), pd.MultiIndex.from_product([range(2)] * 3, names=["a", "a", "b"]))
    assert exact_rate(ours, ours.rename_axis(["b", "a", "a"])) == 1
