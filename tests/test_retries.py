"""An error says so if it has used up runs of an iterator, and is silent if it cannot have."""

import csv
from collections import deque
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from entry_points import ENTRY_POINTS
from tqdm import tqdm

import rank_scorer
from rank_scorer import RankSelectionScorer, compare, difference, exact_rate, mae, summarize

AGAIN = "make every iterator again from its start before you retry"
ROWS = [{"true_rank": 3, "selected_rank": rank, "seed": i} for i, rank in enumerate([3, None, 1])]
SOUND = [{**row, "selected_rank": 3} for row in ROWS]
FUNCTIONS = "score_runs exact_rate mae over_rate under_rate type_i_rate power_rate bias summarize"
CALLS = {
    **{name: getattr(rank_scorer, name) for name in FUNCTIONS.split()},
    "compare": partial(compare, by="true_rank"),
    "difference": lambda runs, **options: difference(runs, SOUND, **options),
    "scorer": lambda runs, **options: RankSelectionScorer(**options).score(None, runs),
}


def progress(values, total=None):
    """Wrap an iterator in a bar, which is not one. With a total it passes for a Collection."""
    return tqdm(iter(values), total=total, file=StringIO())


def refusal(call, *arguments, **options):
    with pytest.raises((TypeError, ValueError)) as caught:
        call(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    "options",
    [{}, {"fields": ("k", "j")}, {"scenario_groups": "n"}, {"scenario_groups": [1, 2]}],
    ids=["a failed run", "fields", "a label's field", "too few labels"],
)
def test_only_an_iterator_is_told_to_be_made_again(call, options):
    plain = refusal(call, ROWS, **options)
    for make in (iter, progress, partial(progress, total=3)):
        assert refusal(call, make(ROWS), **options) == (
            f"{plain}. Reading uses up iterators, so {AGAIN}"
        )
    for make in (list, tuple, deque, pd.Series, pd.DataFrame):
        assert "iterator" not in refusal(call, make(ROWS), **options)
    assert "iterator" not in refusal(call, dict(enumerate(ROWS)).values(), **options)


def test_a_set_can_be_read_again():
    assert "iterator" not in refusal(mae, {(3, 3), (3, None)})


@pytest.mark.parametrize("entry", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
def test_a_progress_bar_with_a_total_is_told_to_be_made_again_wherever_it_goes(entry):
    call, item = entry
    items = [item, item, []]  # The last is no run, rank or label.
    plain = refusal(call, items)
    assert "iterator" not in plain
    assert refusal(call, progress(items, total=3)) == (
        f"{plain}. Reading uses up iterators, so {AGAIN}"
    )


def test_labels_in_a_progress_bar_serve_both_batches():
    labels = progress("aab", total=3)
    change = difference([(3, 3), (3, 3), (3, 5)], SOUND, scenario_groups=labels)
    assert change["mae"].value == 1


def test_labels_whose_iterator_has_only_next_serve_both_batches():
    class Cursor:
        def __init__(self):
            self.labels = iter("aab")

        def __next__(self):
            return next(self.labels)

    class Labels:
        def __len__(self):
            return 3

        def __iter__(self):
            return Cursor()

    change = difference([(3, 3), (3, 3), (3, 5)], SOUND, scenario_groups=Labels())
    assert change["mae"].value == 1


@pytest.mark.parametrize("place", range(3), ids=["true", "selected", "labels"])
def test_any_one_column_may_be_the_iterator(place):
    columns = [(3, 3, 3), np.array([3, np.nan, 1]), range(3)]
    assert "iterator" not in refusal(compare, *columns[:2], by=columns[2])
    columns[place] = iter(columns[place])
    assert refusal(compare, *columns[:2], by=columns[2]).endswith(AGAIN)


def test_a_difference_tells_of_either_batch_and_of_its_labels():
    for message in [
        refusal(difference, SOUND, iter(ROWS)),
        refusal(difference, SOUND, iter([{"k": 3}]), replicate="seed"),
        refusal(difference, iter(SOUND), ROWS),
        refusal(difference, SOUND, ROWS, replicate=iter(range(3))),
        refusal(difference, iter(SOUND), SOUND[:2]),
        refusal(difference, iter(SOUND), SOUND[:2], replicate="seed"),
    ]:
        assert message.endswith(AGAIN)
        assert message.count(AGAIN) == 1


def test_an_undefined_score_tells_of_the_iterator():
    score = RankSelectionScorer().score
    assert refusal(score, 3, iter([3])).endswith(AGAIN)
    assert "iterator" not in refusal(score, 3, [3])


def test_an_iterator_that_was_not_begun_can_be_used_as_it_is():
    runs, selected = iter(SOUND), iter([3, 5])
    assert "iterator" not in refusal(summarize, runs, confidence=95)
    assert "iterator" not in refusal(mae, 3, selected, scenario_groups="n")
    assert (summarize(runs)["mae"].n, mae(3, selected)) == (3, 1)
    labels = iter("aab")
    assert "iterator" not in refusal(RankSelectionScorer, scenario_groups=labels, metrics=["mea"])
    assert RankSelectionScorer(scenario_groups=labels).scenario_groups == ("a", "a", "b")


@pytest.mark.parametrize("wrap", [iter, partial(progress, total=20_000)], ids=["bare", "in a bar"])
def test_a_reader_that_is_made_again_gives_the_right_value(wrap):
    lines = ["true_rank,selected_rank", "3,", *["3,1"] * 15_999, *["3,3"] * 4_000]
    used = wrap(csv.DictReader(lines))
    assert refusal(exact_rate, used).endswith(AGAIN)
    assert exact_rate(used, on_failure="penalize") == 1  # What the message is there to prevent.
    assert exact_rate(wrap(csv.DictReader(lines)), on_failure="penalize") == 0.2
