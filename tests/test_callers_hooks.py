"""An error from a record, rank or label of the caller's keeps its class, traceback and cause."""

import traceback
from collections import UserDict
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count

import numpy as np
import pytest

from rank_scorer import RankSelectionScorer, compare, difference, score_runs

pytestmark = pytest.mark.usefixtures("grouping")

ROW = {"true_rank": 2, "selected_rank": 2, "s": "a"}
CALLS = {
    "score_runs": partial(score_runs, scenario_groups="s"),
    "compare": partial(compare, by="s"),
    "runs": lambda runs: difference(runs, [ROW] * 2, scenario_groups="s"),
    "baseline": partial(difference, [ROW] * 2, scenario_groups="s", replicate=range(2)),
    "scorer": RankSelectionScorer(scenario_groups="s", metrics=["mae"]).score,
}
# Each makes a run in which one method of the caller's is the function given.
HOOKS = {
    "a property": lambda f: type("Fit", (), {**ROW, "selected_rank": property(f)})(),
    "an item": lambda f: type("Row", (UserDict,), {"__getitem__": f})(ROW),
    "a rank": lambda f: {**ROW, "selected_rank": type("Rank", (Fraction,), {"__lt__": f})(2)},
    "a label's hash": lambda f: {**ROW, "s": type("Label", (), {"__hash__": f})()},
    "a label's value": lambda f: {**ROW, "s": type("Label", (), {"as_py": f})()},
}


class DivergedError(TypeError):
    pass


def caught_from(call, runs, kind):
    with pytest.raises(kind) as caught:
        call(runs)
    return caught.value


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("hook", HOOKS.values(), ids=HOOKS)
@pytest.mark.parametrize("kind", [ValueError, TypeError, DivergedError, AttributeError, KeyError])
def test_it_keeps_its_class_its_traceback_and_its_cause(kind, hook, call):
    cause = OSError("the disk is full")

    def fit(*_):
        raise kind("no eigenvalues") from cause

    for runs in ([hook(fit), ROW], iter([ROW, hook(fit)])):
        error = caught_from(call, runs, kind)
        assert (type(error), error.__cause__) == (kind, cause)
        assert traceback.extract_tb(error.__traceback__)[-1].name == "fit"
        assert str(error).count("no eigenvalues") == 1


@pytest.mark.parametrize("hook", HOOKS.values(), ids=HOOKS)
def test_it_names_the_run_and_shows_what_was_being_handled(hook):
    def fit(*_):
        try:
            1 / 0  # noqa: B018
        except ZeroDivisionError:
            raise ValueError("no eigenvalues")  # noqa: B904

    error = caught_from(CALLS["runs"], [ROW, hook(fit)], ValueError)
    assert str(error) == "in runs: run 1: no eigenvalues"
    assert (type(error.__context__), error.__suppress_context__) == (ZeroDivisionError, False)


@pytest.mark.parametrize("args", [(), ("no eigenvalues", 7), (np.ones(3),)], ids=repr)
def test_an_error_that_carries_data_is_not_reworded(args):
    def fit(*_):
        raise ValueError(*args)

    assert (
        caught_from(CALLS["runs"], iter([ROW, HOOKS["a property"](fit)]), ValueError).args == args
    )


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_refusal_is_one_error_and_not_a_chain(call):
    error = caught_from(call, [ROW, {**ROW, "selected_rank": -1}], ValueError)
    assert (error.__context__, error.__cause__) == (None, None)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("hook", HOOKS.values(), ids=HOOKS)
def test_stop_iteration_does_not_pass_for_the_end_of_the_runs(hook, call):
    def fit(*_):
        raise StopIteration("no eigenvalues")

    for runs in ([hook(fit), ROW], [ROW, hook(fit)]):
        assert caught_from(call, runs, RuntimeError).__cause__.args == ("no eigenvalues",)


@pytest.mark.parametrize("option", ["by", "scenario_groups", "replicate"])
@pytest.mark.parametrize("method", ["__hash__", "as_py"])
@pytest.mark.parametrize("spell", [lambda x: x, lambda x: (1, x)], ids=["whole", "a part"])
def test_stop_iteration_at_any_one_call_never_changes_a_figure(spell, method, option):
    def figures(failing_call):
        calls = count()

        def answer(label):
            if next(calls) == failing_call:
                raise StopIteration
            return id(label)

        kind = type("Label", (), {method: answer})
        labels = [spell(kind()), spell(kind())] * 4
        table = compare(1, [5, 1, 1, 1, 1, 2, 3, 1], **{"by": [0] * 8, option: labels})
        return list(table.values()), next(calls)

    expected, calls = figures(None)
    assert calls >= 2
    for failing_call in range(calls):
        with suppress(RuntimeError, StopIteration):
            assert figures(failing_call)[0] == expected
