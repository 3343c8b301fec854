"""An error from the caller's iterator passes through as it is, and no error keeps the runs."""

import gc
import weakref
from dataclasses import dataclass
from functools import partial
from io import StringIO

import pytest
from entry_points import ENTRY_POINTS
from tqdm import tqdm

from rank_scorer import RankSelectionScorer, Run

# The scorer reads its labels when it is built, and not in a call.
ENTRIES = {
    **ENTRY_POINTS,
    "scorer: labels": (lambda labels: RankSelectionScorer(scenario_groups=labels), "a"),
}
pytestmark = pytest.mark.parametrize(("call", "item"), ENTRIES.values(), ids=ENTRIES)


@dataclass(frozen=True)
class DivergedError(Exception):
    seed: int


@dataclass(frozen=True)
class SingularError(ValueError):
    seed: int


KINDS = [DivergedError, SingularError, ValueError, TypeError, RuntimeError, KeyboardInterrupt]


def failing(item, make_error):
    yield item
    yield item
    raise make_error()


def outlives_the_error(call, make_items, kind):
    items = make_items()
    reference = weakref.ref(items)
    try:  # pytest.raises would itself hold on to the error.
        call(items)
    except kind:
        del items
    return reference() is not None


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("wrap", [iter, partial(tqdm, total=3, file=StringIO())], ids=["", "bar"])
def test_it_reaches_the_caller_unchanged(call, item, kind, wrap):
    error = kind(7)
    with pytest.raises(kind) as caught:
        call(wrap(failing(item, lambda: error)))
    assert caught.value is error
    assert (error.args, error.__context__) == ((7,), None)
    assert caught.traceback[-1].name == "failing"


def test_it_keeps_its_words_even_if_this_package_wrote_them(call, item):
    with pytest.raises(ValueError, match=r"^selected rank -1 .* as its selected rank$"):
        call(Run(3, rank) for rank in [-1])


@pytest.mark.parametrize("kind", KINDS)
def test_once_it_is_caught_the_runs_are_let_go(call, item, kind, no_collector):
    assert not outlives_the_error(call, partial(failing, item, partial(kind, 7)), kind)


def test_a_refusal_lets_go_of_the_runs_too(call, item, no_collector):
    def ending_badly():
        yield from [item, item, []]

    assert not outlives_the_error(call, ending_badly, (TypeError, ValueError))
