"""Bad input gets an error that names the run, the value and the cure."""

import csv
import io
import json
import math
import re
from collections import deque, namedtuple
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from forms import PLACES, AsText, ReadAhead
from pyarrow.dataset import dataset
from scipy import sparse

from rank_scorer import RankSelectionScorer, Run, compare, difference, score_runs, summarize
from rank_scorer.metrics import METRICS

pytestmark = pytest.mark.usefixtures("grouping")

RULE = "is not a rank. Give a whole number from 0 to 1,000,000,000"
NOT_A_PAIR = (
    "is not a (true, selected) pair, a Run or a record. "
    "Pass columns of ranks as two arguments and labels as scenario_groups, and concatenate "
    "several batches, by np.ma.concatenate if they are masked"
)
WHOLE = (
    "is a whole column or table. Give each run one rank. "
    "If the runs come as several tables, concatenate them first, by np.ma.concatenate if they are "
    "masked"
)
ABOVE = ". If a title or a sep= line stands above the header, skip that line first"
FAILED = ". A failed run takes None as its selected rank"
AGAIN = ". Reading uses up iterators, so make every iterator again from its start before you retry"
NO_LABEL = (
    "is missing, but every run needs one. If pandas read a label such as 'null' as blank, read the "
    "file with keep_default_na=False, na_values=['']. Then, if cells were merged, fill down the "
    "label columns only, since filling the whole table would erase the failed runs. If a null "
    "scenario has no factor levels, give it one that no other has, such as -1, in the label column "
    "only"
)
UNHASHABLE = (
    "is not hashable (unhashable type: 'list'). Use text, a number or a tuple of them in a fixed "
    "order"
)
HEADING = ". If it is a heading, read each file with its own csv.DictReader"
ROW = {"true_rank": 1, "selected_rank": 1}
TABLE = {"true_rank": [1, 1, 1], "selected_rank": [1, 1, 1]}


@contextmanager
def refused(kind, message):
    with pytest.raises(kind, match=f"^{re.escape(message)}$"):
        yield


WRONG_VALUES = [-1, 2.5, -0.5, 10**9 + 1, 2**70, math.inf, -math.inf, Decimal("2.5"), np.int8(-1)]
WORDS = ["1e99999", "inf", "1_0", "1,000", "three", "True", "3 4", "0x3", "..", "-", "#DIV/0!", "٣"]
WRONG_VALUES += ["-1", "2.5", "3.0000000000000001", "1e10", *WORDS]
WRONG_KINDS = [True, False, np.True_, b"3", 3j, {3}, np.timedelta64(3, "ns")]


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize(
    ("kind", "bad"),
    [(ValueError, bad) for bad in WRONG_VALUES] + [(TypeError, bad) for bad in WRONG_KINDS],
    ids=repr,
)
def test_not_a_rank(kind, bad):
    good = [(0, 0), (1, 1), (3, 3)] * 3
    heading = HEADING if isinstance(bad, str) and bad in WORDS else ""
    with refused(kind, f"run 9: selected rank {bad!r} {RULE}{FAILED}"):
        score_runs([*good, (1, bad), *good], on_failure="drop")
    with refused(kind, f"run 9: true rank {bad!r} {RULE}{heading}"):
        score_runs([*good, (bad, 1), *good])
    with refused(kind, f"selected rank {bad!r} {RULE}{FAILED}"):
        Run(1, bad)
    with refused(kind, f"true rank {bad!r} {RULE}{heading}"):
        Run(bad, 1)


@pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("bad", [-1, 10**9 + 1, 2.5, math.inf])
def test_not_a_rank_in_an_array(make, bad):
    column = make([type(bad)(1)] * 9 + [bad])
    with refused(ValueError, f"run 9: selected rank {bad} {RULE}{FAILED}"):
        score_runs(np.ones(10, int), column)


@pytest.mark.parametrize(
    ("kind", "column", "shown"),
    [
        (ValueError, np.array([2**64 - 1], "u8"), str(2**64 - 1)),
        (TypeError, np.array([True]), "True"),
        (TypeError, pd.Series([True], dtype="boolean"), "True"),
        (TypeError, np.array([1], "m8[ns]"), repr(np.timedelta64(1, "ns"))),
        (TypeError, np.array([1], "M8[ns]"), repr(np.datetime64(1, "ns"))),
    ],
)
def test_an_array_of_the_wrong_type(kind, column, shown):
    with refused(kind, f"run 0: true rank {shown} {RULE}"):
        score_runs(column, np.ones(1, int))


@pytest.mark.parametrize("bad", [[3], (3,), np.array([3])], ids=repr)
def test_a_column_is_not_a_rank(bad):
    with refused(TypeError, f"run 1: selected rank {bad!r} {WHOLE}"):
        score_runs([(1, 3), (1, bad)])


def test_the_first_bad_run_is_the_one_named():
    with refused(ValueError, f"run 1: selected rank -2 {RULE}{FAILED}"):
        score_runs([1, 1, -1], [1, -2, True])


def test_a_long_value_is_cut_and_kept_to_one_line():
    with refused(ValueError, f"true rank '{'x' * 78}' {RULE}{HEADING}"):
        Run("x" * 78, 1)
    with refused(ValueError, f"true rank '{'x' * 76}... {RULE}{HEADING}"):
        Run("x" * 79, 1)
    with refused(TypeError, f"true rank array([[1., 0.], [0., 1.]]) {WHOLE}"):
        Run(np.eye(2), 1)


@pytest.mark.parametrize("nothing", [None, math.nan, pd.NA, "NA", ""], ids=repr)
def test_a_missing_rank(nothing):
    message = (
        f"run 1: true rank {nothing!r} is missing. In that column alone, give the rank that the "
        "run's data were made with, even if the run failed. Fill down only if cells were merged. "
        "Remove only rows that never had a true rank, such as real data or remarks. Filling or "
        "removing every blank would erase the failed runs"
    )
    with refused(ValueError, message):
        score_runs([(1, 1), (nothing, 1)], on_failure="drop")
    message = (
        f"run 1: there is no selected rank ({nothing!r}). If the run never started, was stopped by "
        "a limit or an outside fault, or was retried, read help(compare) first. If a blank can "
        "mean that the method ended well and found nothing, check every blank, and set the "
        "selected rank to 0 in those runs alone. If the method failed or could not decide, give "
        "on_failure='penalize', and rank by exact_rate, since mae leaves failures out. "
        "on_failure='drop' scores only the answered runs, which can flatter the method"
    )
    with refused(ValueError, message):
        score_runs([(1, 1), (1, nothing)])


@pytest.mark.parametrize("option", ["by", "scenario_groups"])
def test_a_bad_label(option):
    def run(label):
        return compare(TABLE, **{"by": [1, 1, 1], option: ["a", label, "a"]})

    for nothing in (None, math.nan, pd.NA, pd.NaT, "", " "):
        message = f"run 1: {option} label {nothing!r} {NO_LABEL}"
        with refused(ValueError, message):
            run(nothing)
    message = f"run 1: {option} label ['b'] {UNHASHABLE}"
    with refused(TypeError, message):
        run(["b"])


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(["a", None], dtype=object),
        pl.Series(["a", None]),
        np.ma.array([1, 2], mask=[0, 1]),
        pa.chunked_array([pa.array([1, None]).dictionary_encode()]),
    ],
    ids=["pandas", "polars", "masked", "Arrow dictionary"],
)
def test_a_missing_label_in_an_array(labels):
    message = f"run 1: scenario_groups label None {NO_LABEL}"
    with refused(ValueError, message):
        score_runs(np.ones(2), np.ones(2), scenario_groups=labels)


EMPTY = {
    "list": ([[]], ""),
    "array": ([np.empty((0, 2))], ""),
    "frame": ([pd.DataFrame(TABLE)[:0]], ""),
    "blank row": ([[dict.fromkeys(ROW, "")]], ""),
    "columns": ([[], []], ""),
    "selection": ([3, []], FAILED),
    "iterator": ([iter([])], AGAIN),
    "file": ([csv.DictReader([])], AGAIN),
}


@pytest.mark.parametrize(("arguments", "cure"), EMPTY.values(), ids=EMPTY)
def test_no_runs(arguments, cure):
    with refused(ValueError, f"there are no runs to score{cure}"):
        score_runs(*arguments)


@pytest.mark.parametrize("runs", [None, "runs.csv", b"12", Path("runs.csv")], ids=repr)
def test_not_a_batch(runs):
    with refused(TypeError, f"{runs!r} is not a batch of runs. Give pairs, records or a table"):
        score_runs(runs)


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize(
    ("kind", "row"),
    [(TypeError, row) for row in ["12", bytearray(b"12"), {1, 2}, 3, None, pd.NA]]
    + [(ValueError, row) for row in [(), (1,), [1, 2, 3], deque([1, 2, 3]), np.arange(1)]],
    ids=repr,
)
def test_not_a_pair(kind, row):
    with refused(kind, f"run 8: {row!r} {NOT_A_PAIR}"):
        score_runs([(1, 1)] * 8 + [row])


@pytest.mark.parametrize("shape", [(2, 3), (3, 1), (2, 2, 2)])
def test_an_array_of_the_wrong_shape(shape):
    with refused(ValueError, f"an array of runs must have the shape (n, 2), not {shape}"):
        score_runs(np.ones(shape))


@pytest.mark.parametrize(
    "value",
    [{0: 1}, {1}, {0: 1}.keys(), np.ones((1, 1)), np.ones(1, "i,i"), pd.DataFrame({"a": [1]})],
    ids=["mapping", "set", "keys", "matrix", "structured array", "frame"],
)
def test_not_a_column(value):
    calls = {
        "true": lambda: score_runs(value, [1]),
        "selected": lambda: score_runs([1], value),
        "scenario_groups": lambda: score_runs([(1, 1)], scenario_groups=value),
        "by": lambda: compare([1], [1], by=value),
        "field 's'": lambda: score_runs({**ROW, "s": value}, scenario_groups="s"),
    }
    shown = re.sub(r"\n\s*", " ", repr(value))
    for name, call in calls.items():
        message = f"{name} must be a list or another flat column, not {shown}"
        if name == "field 's'" and isinstance(value, dict):
            message += ". If it is one label for all runs, use its sorted items() as text"
        with refused(TypeError, message):
            call()


def test_a_set_of_runs_cannot_take_labels_by_position():
    message = (
        "a set of runs has no order to pair labels with. Collect the runs in a list from the "
        "start, since a set also merges equal runs"
    )
    with refused(TypeError, message):
        score_runs({(1, 1), (2, 2)}, scenario_groups=[1, 2])


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("make", [list, iter, np.array])
@pytest.mark.parametrize(
    ("length", "lengths"),
    [
        (13, "13, but the runs number at least 14"),
        (15, "at least 15, but the runs number 14"),
    ],
)
def test_unequal_lengths(make, length, lengths):
    rule = f"is {lengths}. Give one per run"
    failed = FAILED if length > 14 else ""  # Only then can selections have been left out.
    again = AGAIN if make is iter else ""
    with refused(ValueError, f"the length of true {rule}{failed}{again}"):
        score_runs(make([1] * length), make([1] * 14))
    with refused(ValueError, f"the length of scenario_groups {rule}{again}"):
        score_runs([(1, 1)] * 14, scenario_groups=make([1] * length))


def test_one_selected_rank_does_not_cover_a_column():
    message = "the length of true is at least 2, but the runs number 1. Give one per run"
    with refused(ValueError, message + FAILED):
        score_runs([1, 2], 1)


@pytest.mark.parametrize("batch", [([(1, 1)] * 3,), (1, [1] * 3)], ids=["pairs", "columns"])
def test_text_beside_pairs_is_taken_for_labels(batch):
    message = "the length of scenario_groups is 2, but the runs number at least 3. Give one per run"
    with refused(ValueError, message):
        score_runs(*batch, scenario_groups=["n", "p"])
    assert score_runs([(1, 1), (1, 2)], scenario_groups=["n", "p"])["mae"] == 0.5


def test_pairs_are_told_of_the_first_field_that_they_lack_and_of_its_option():
    message = (
        "run 0: no field 'method' in pairs or bare columns. Give records that have it, or give by "
        "one label per run, in the order of the runs in every batch"
    )
    with refused(ValueError, message):
        compare([(1, 1)], by="method", scenario_groups="n")


def test_no_labels_at_all_do_not_mean_pooling():
    message = "the length of scenario_groups is 0, but the runs number at least 3. Give one per run"
    with refused(ValueError, message):
        score_runs(TABLE, scenario_groups=[])


def test_several_names_that_are_all_misspelt():
    message = (
        "the length of scenario_groups is 2, but the runs number at least 3. Give one per run. "
        "If these are names, there is no field 'm' among ['true_rank', 'selected_rank', 'n']. "
        "Name the right one with scenario_groups="
    )
    with refused(ValueError, message):
        score_runs({**TABLE, "n": [1, 2, 3]}, scenario_groups=["m", "q"])


@pytest.mark.parametrize(
    ("where", "runs", "cure"),
    [
        ("", {"a": [1], "b": [1]}, ""),
        ("run 1: ", [ROW, {"a": 1, "b": 1}], ""),
        ("run 0: ", [{"a": "horn", "b": 0}], ""),
        ("run 1: ", [SimpleNamespace(**ROW), SimpleNamespace(a=1, b=1)], ""),
        ("run 0: ", [namedtuple("Pair", "a b")(1, 1)], ""),
        ("run 0: ", [pd.Series({"a": 1, "b": 1})], ""),
        ("", {"a": ["x"], "b": ["y"]}, ABOVE),
        ("", pd.DataFrame({"a": [1], "b": [1]}), ABOVE),
        ("", np.ones(1, [("a", int), ("b", int)]), ABOVE),
        ("run 0: ", [{"a": "x", "b": math.nan}], ABOVE),
        ("run 0: ", list(csv.DictReader(["a,b", "1,1,"])), ABOVE),
    ],
)
def test_a_missing_field(where, runs, cure):
    message = f"{where}no field 'true_rank' among ['a', 'b']. Name the right one with fields="
    with refused(ValueError, message + cure):
        score_runs(runs)


def test_an_iterable_record_that_lacks_a_field_is_not_read_by_position():
    fit = type("Fit", (), {"true_rank": 1, "__iter__": lambda self: iter([1, 2])})()
    message = (
        f"no field 'selected_rank' among ['true_rank']. Name the right one with fields={FAILED}"
    )
    with refused(ValueError, message):
        score_runs(fit)
    with refused(ValueError, f"run 0: {message}"):
        score_runs([fit])


@pytest.mark.parametrize(("has", "lacks"), [list(ROW), list(ROW)[::-1]])
def test_a_table_with_one_of_the_two_fields_needs_only_the_other_named(has, lacks):
    message = f"no field {lacks!r} among [{has!r}]. Name the right one with fields="
    with refused(ValueError, message):
        score_runs(pd.DataFrame({has: [1]}))


def test_an_empty_row_is_not_a_blank_one():
    message = "run 1: no field 'true_rank' among []. Name the right one with fields="
    with refused(ValueError, message):
        score_runs([ROW, {}])


@pytest.mark.parametrize(("count", "more"), [(50, ""), (51, ", ...")])
def test_a_wide_table_is_listed_in_part(count, more):
    listed = ", ".join(map(str, range(50))) + more
    message = f"no field 'true_rank' among [{listed}]. Name the right one with fields={ABOVE}"
    with refused(ValueError, message):
        score_runs(pd.DataFrame(np.ones((1, count))))


@pytest.mark.parametrize("option", ["by", "scenario_groups"])
def test_a_missing_label_field(option):
    call = partial(compare, **{"by": [1, 1, 1], option: "s"})
    message = (
        f"no field 's' among ['true_rank', 'selected_rank']. Name the right one with {option}="
    )
    with refused(ValueError, message):
        call(TABLE)
    with refused(ValueError, f"run 0: {message}"):
        call([ROW] * 3)
    message = (
        f"no field 's' in pairs or bare columns. Give records that have it, or give {option} one "
        "label per run, in the order of the runs in every batch"
    )
    with refused(ValueError, message):
        call(*TABLE.values())
    with refused(ValueError, f"run 0: {message}"):
        call([(1, 1)] * 3)


@pytest.mark.parametrize(("used", "assumed"), [(";", ","), ("\t", ","), (",", ";")])
def test_the_wrong_delimiter(used, assumed):
    lines = [used.join(ROW), f"1{used}1{assumed}0"]  # The cause is named, and not the extra cell.
    message = (
        f"run 0: no field 'true_rank' among [{lines[0]!r}]. Read the file with delimiter={used!r}"
    )
    with refused(ValueError, message + ABOVE + AGAIN):
        score_runs(csv.DictReader(lines, delimiter=assumed))


@pytest.mark.parametrize(
    "read", [csv.DictReader, ReadAhead, AsText, lambda lines: list(csv.DictReader(lines))]
)
@pytest.mark.parametrize("extra", ["5", "-", ",\t5"])
def test_cells_beyond_the_header(read, extra):
    with pytest.raises(ValueError, match=r"^run 1: the cells .+ beyond the header.+ Quote "):
        score_runs(read(["true_rank,selected_rank", "1,1", f"1,2,{extra}", "1,1"]))


@pytest.mark.filterwarnings("ignore::rank_scorer.AmbiguousInputWarning")
def test_cells_beyond_the_header_that_replace_a_rank():
    with pytest.raises(TypeError, match=r"^run 0: selected rank \['5'\]"):
        score_runs(csv.DictReader(["true_rank,selected_rank", "1,2,5"], restkey="selected_rank"))


def test_ambiguous_fields():
    cure = "Rename or remove all but one"
    with refused(ValueError, f"the fields ['K', ' k'] all match 'k'. {cure}"):
        score_runs({"K": [1], " k": [1], "j": [1]}, fields=("k", "j"))
    with refused(ValueError, f"the fields ['k', 'k'] all match 'k'. {cure}"):
        score_runs(pd.DataFrame([[1, 2, 3]], columns=["k", "k", "j"]), fields=("k", "j"))
    for header in ("k,j,s,k", "k,j,s,s"):
        twice = header[-1]
        with refused(ValueError, f"the fields {[twice] * 2} all match {twice!r}. {cure}{AGAIN}"):
            score_runs(csv.DictReader([header, "1,1,1,1"]), fields=("k", "j"), scenario_groups="s")
    with refused(ValueError, "fields=('k', 'K') both match 'k'. Name two different ones"):
        score_runs({"k": [1]}, fields=("k", "K"))


def raising(error, value, after):
    yield from [value] * after
    raise error


ERRORS = [json.JSONDecodeError("bad", "{", 0), ValueError("mine"), TypeError("mine"), KeyError()]
ERRORS += [AttributeError("mine")]
DRAWS = {
    "rows": lambda fail: (fail(ROW), {}),
    "lines": lambda fail: (csv.DictReader(fail("1,1"), list(ROW)), {}),
    "a header": lambda fail: (csv.DictReader(filter(None, fail(""))), {}),
    "a column": lambda fail: ({"true_rank": 1, "selected_rank": fail(1)}, {}),
    "labels": lambda fail: (TABLE, {"scenario_groups": fail("a")}),
}


@pytest.mark.parametrize("after", [0, 2])
@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("error", ERRORS, ids=repr)
def test_an_error_in_the_callers_iterator_is_left_alone(error, draw, after):
    for call in (summarize, partial(difference, TABLE), lambda x, **o: difference(x, TABLE, **o)):
        runs, options = DRAWS[draw](partial(raising, error, after=after))
        with pytest.raises(type(error)) as caught:
            call(runs, **options)
        assert caught.value is error


@pytest.mark.parametrize("call", [score_runs, partial(difference, TABLE)])
def test_other_errors_of_the_callers_are_left_alone(call):
    with refused(ValueError, "invalid literal for int() with base 10: 'x'"):
        call(zip([1, 1, 1], map(int, "12x"), strict=True))
    lazy = type("Lazy", (), {"true_rank": 1, "selected_rank": property(lambda _: json.loads("{"))})
    with pytest.raises(json.JSONDecodeError):
        call([ROW, lazy()])


def test_the_callers_generator_is_not_closed_by_an_error():
    runs = (run for run in [(1, 1), 3, (2, 2)])
    with pytest.raises(TypeError):
        difference(runs, TABLE)
    assert list(runs) == [(2, 2)]


SCORERS = [partial(score_runs, TABLE), RankSelectionScorer]
SUMMARIZERS = [partial(summarize, TABLE), partial(compare, TABLE, by=[1, 1, 1])]
SUMMARIZERS += [partial(difference, TABLE, TABLE)]


@pytest.mark.parametrize("call", SCORERS + SUMMARIZERS)
def test_bad_shared_options(call):
    for bad in ("skip", None):
        message = f"on_failure must be one of ('raise', 'drop', 'penalize'), not {bad!r}"
        with refused(ValueError, message):
            call(on_failure=bad)
    kinds = {TypeError: ["ab", {"a", "b"}, (0, 1)], ValueError: [["a"], ("a", "a"), list("abc")]}
    for kind, values in kinds.items():
        for bad in values:
            message = f"fields must be two different names, true then selected, not {bad!r}"
            with refused(kind, message):
                call(fields=bad)


@pytest.mark.parametrize("call", SCORERS + SUMMARIZERS)
def test_bad_metrics(call):
    with refused(ValueError, f"each of metrics must be one of {tuple(METRICS)}, not 'power'"):
        call(metrics=["mae", "power"])
    for bad in ("mae", {"mae"}):
        with refused(TypeError, f"metrics must be a list of names, such as ['mae'], not {bad!r}"):
            call(metrics=bad)
    for bad in ((), ("mae", "mae")):
        with refused(
            ValueError, f"metrics must name at least one metric, and each once, not {bad}"
        ):
            call(metrics=bad)


@pytest.mark.parametrize("call", SUMMARIZERS)
@pytest.mark.parametrize("bad", [0, 1, 95, -0.5, math.nan, "0.95", None])
def test_bad_confidence(call, bad):
    kind = ValueError if isinstance(bad, (int, float)) else TypeError
    with refused(kind, f"confidence must be a number between 0 and 1, such as 0.95, not {bad!r}"):
        call(confidence=bad)


def test_compare_needs_by():
    message = "by must be field names or labels, not None. For one method, use summarize"
    with refused(TypeError, message):
        compare(TABLE, by=None)


def test_bad_scorer_options():
    with refused(ValueError, "on_undefined must be one of ('warn', 'raise', 'nan'), not 'zero'"):
        RankSelectionScorer(on_undefined="zero")
    for bad in ({"a"}, 3):
        with refused(TypeError, f"scenario_groups must be field names or labels, not {bad!r}"):
            RankSelectionScorer(scenario_groups=bad)
    message = f"run 1: scenario_groups label None {NO_LABEL}"
    with refused(ValueError, message):
        RankSelectionScorer(scenario_groups=["a", None])


GENERATE = "If they are data, the selector belongs in the simulator's generate()"


@pytest.mark.parametrize(
    ("truth", "matrix"),
    [
        (2, np.ones((5, 4))),
        (2, np.ones((5, 2))),
        (2, np.ones((5, 2, 2))),
        (2, [[0.5, 1.5]]),
        (2, (np.ones(3), np.ones(3))),
        (2, sparse.csr_array(np.eye(3))),
        (ROW, np.ones((5, 4))),
        (None, np.ones((5, 4))),
    ],
)
def test_observations_that_are_a_matrix(truth, matrix):
    with refused(TypeError, f"observations are a matrix, not selected ranks. {GENERATE}"):
        RankSelectionScorer().score(truth, matrix)


def test_one_stray_list_among_observations_is_not_a_matrix():
    with refused(TypeError, f"run 1: selected rank [2] {WHOLE}"):
        RankSelectionScorer().score(2, [2, [2]])


def test_a_side_that_lacks_its_field():
    cure = "among ['x']. Name the right one with fields="
    with refused(ValueError, f"truth has no field 'true_rank' {cure}"):
        RankSelectionScorer().score({"x": 1}, 1)
    with pytest.raises(ValueError, match=r"^no field 'selected_rank' among \['true_rank'\]"):
        RankSelectionScorer(on_failure="drop").score({"true_rank": [1]}, None)
    with refused(
        ValueError, f"observations have no field 'selected_rank' {cure}{FAILED}. {GENERATE}"
    ):
        RankSelectionScorer().score(1, {"x": [0.5]})
    with refused(ValueError, f"observations have no field 'selected_rank' {cure}. {GENERATE}"):
        RankSelectionScorer().score(1, pd.DataFrame({"x": [0.5]}))


@pytest.mark.parametrize(
    "selected", [3, 3.0, "3", np.int64(3), np.array(3), pa.scalar(3)], ids=repr
)
def test_a_selection_with_no_truth(selected):
    with pytest.raises(
        ValueError, match=r"(?s)^truth is None, so the selected rank .+ has no true"
    ):
        RankSelectionScorer(on_failure="penalize").score(None, selected)


def test_a_plain_tuple_beside_several_runs_is_told_how_to_be_one_label():
    message = (
        "the length of field 's' is 2, but the runs number at least 3. Give one per run. A plain "
        "tuple beside several runs is a column. To give them all one label, use a named tuple or "
        "text, or a field for each part"
    )
    with refused(ValueError, message):
        RankSelectionScorer(scenario_groups="s").score({"true_rank": 1, "s": (50, 20)}, [1, 1, 1])


FRAME = pd.DataFrame({**TABLE, "method": ["a", "b", "a"]})


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "grouped",
    [
        FRAME.groupby("method"),
        FRAME.groupby("method")["selected_rank"],
        pl.DataFrame(TABLE).group_by("true_rank"),
        pl.LazyFrame(TABLE).group_by("true_rank"),
        pa.table(TABLE).group_by("true_rank"),
    ],
    ids=["pandas", "pandas series", "polars", "polars lazy", "Arrow"],
)
def test_a_grouped_frame(grouped, place):
    message = (
        f"this {type(grouped).__name__} holds groups, not runs. Pass the ungrouped frame, and name "
        "its methods in compare(by=), or its scenarios in scenario_groups="
    )
    with refused(TypeError, message):
        PLACES[place](grouped)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "lazy",
    [pl.LazyFrame(TABLE), dataset(pa.table(TABLE)), dataset(pa.table(TABLE)).scanner()],
    ids=["polars", "Arrow dataset", "Arrow scanner"],
)
def test_a_lazy_frame(lazy, place):
    message = (
        f"this {type(lazy).__name__} is a lazy frame or a query, so collect it first, with a "
        "method such as collect(), df(), read() or to_table()"
    )
    with pytest.raises(TypeError, match=f"{re.escape(message)}$"):
        PLACES[place](lazy)


@pytest.mark.parametrize("place", ["runs", "selected", "observations", "lone observations"])
@pytest.mark.parametrize(
    "tables",
    [
        lambda: pd.read_csv(io.StringIO(FRAME.to_csv()), chunksize=1),
        lambda: pl.DataFrame(TABLE).iter_slices(2),
        lambda: iter(pa.table(TABLE).to_batches()),
        lambda: iter([np.ones((2, 2))]),
        lambda: iter([np.ones((3, 2))]),
    ],
    ids=["pandas", "polars", "Arrow", "two pairs", "three pairs"],
)
def test_an_iterable_of_tables(tables, place):
    with pytest.raises(TypeError, match=r"^run 0: .+ concatenate"):
        PLACES[place](tables())


@pytest.mark.parametrize(
    "make",
    [
        pa.array,
        pl.Series,
        pd.Series,
        lambda x: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(x))),
    ],
    ids=["Arrow", "polars", "pandas", "pandas on Arrow"],
)
def test_lists_in_an_array_are_not_labels(make):
    message = f"run 0: by label [1] {UNHASHABLE}"
    with refused(TypeError, message):
        compare(np.ones(2), np.ones(2), by=make([[1], [2]]))
