"""Spellings of ranks, labels and field names that are accepted, and what they mean."""

import csv
import dataclasses
import enum
import io
import math
import sqlite3
from collections import UserList, namedtuple
from contextlib import closing
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rank_scorer import (
    Run,
    bias,
    compare,
    failure_rate,
    score_runs,
    summarize,
)

pytestmark = pytest.mark.usefixtures("grouping")

THREE = enum.IntEnum("Rank", {"THREE": 3}).THREE
THREES = [3, 3.0, "3", " 3.0\t", "3e+00", "30E-1", "+3.", ".3e1", "003", Decimal(3), Fraction(3)]
THREES += [THREE, np.uint8(3), np.float32(3), np.longdouble(3), np.array(3), np.str_(3)]
NO_RANKS = [None, math.nan, np.float32("nan"), Decimal("NaN"), pd.NA, np.ma.masked, pa.NA]
NO_RANKS += ["", " ", "NA", "na", "N/A", "NaN", " nan ", "NULL", "None"]
NO_RANKS += ["<NA>", "<na>", "#N/A", "-nan", "-NaN", ".", " . "]


def scenarios(labels):
    return list(summarize(1, [1] * len(labels), scenario_groups=labels).scenarios)


@pytest.mark.parametrize("three", THREES, ids=repr)
def test_spellings_of_a_rank(three):
    assert repr(Run(three, three)) == "Run(true_rank=3, selected_rank=3, scenario=None)"
    assert bias([(three, 0), (0, three), (0, three)]) == 1
    assert bias(three, [1, 2]) == -1.5
    assert bias(1, three) == 2
    assert summarize(1, [three])["bias"].n == 1
    assert failure_rate(three, None) == 1


@pytest.mark.parametrize("nothing", NO_RANKS, ids=repr)
def test_spellings_of_no_rank(nothing):
    assert Run(3, nothing).selected_rank is None
    assert failure_rate([(3, nothing), (3, 3)]) == 0.5
    assert failure_rate(3, nothing) == 1


@pytest.mark.parametrize("spell", [int, float, str])
def test_the_limits_are_ranks(spell):
    assert Run(spell(0), spell(10**9)) == Run(0, 10**9)


def test_a_run_is_frozen_and_slotted():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Run(1, 1).true_rank = 2
    assert not hasattr(Run(1, 1), "__dict__")


def test_two_ranks_are_one_run_and_two_pairs_are_two():
    assert bias(1, 4) == 3
    assert bias([1, 4], [2, 8]) == 2.5
    assert bias([[1, 4], [2, 8]]) == bias(np.array([[1, 4], [2, 8]])) == 4.5


def test_a_set_of_runs_is_a_batch():
    assert bias({(1, 2), (1, 4)}) == 2
    assert bias(frozenset({Run(1, 2, "a"), Run(1, 4, "b")}), scenario_groups="scenario") == 2


@pytest.mark.parametrize("k", ["k", "k.true"])
def test_runs_need_no_fields_option_and_other_records_follow_it(k):
    runs = [Run(1, 2), {k: 1, "k.hat": 3}, SimpleNamespace(**{k: 1, "k.hat": 4})]
    assert bias(runs, fields=[k, "k.hat"]) == 2


class Listed(UserList, np.lib.mixins.NDArrayOperatorsMixin):
    """An array of an unknown library, which must be neither sliced nor converted."""

    __array__ = __getitem__ = None

    def __iter__(self):
        return iter(self.data)


class Convertible:
    """One that offers nothing but conversion."""

    def __init__(self, values):
        self.values = values

    def __array__(self):
        return np.array(self.values)


class Tensor(Convertible):
    """One that lists its items, but cannot be converted, as on a GPU."""

    __array__ = None

    def tolist(self):
        return self.values


@pytest.mark.parametrize("make", [Listed, Convertible, Tensor])
def test_an_array_from_an_unknown_library(make):
    columns = make([1, 1, 1]), make([2, None, 4])
    assert bias(*columns, scenario_groups=make(["a", "a", "b"]), on_failure="drop") == 2


def test_a_rank_that_changes_between_calls_is_read_afresh():
    rank = Tensor(2)
    rank.ndim = 0
    assert bias([(1, rank)]) == 1
    rank.values = 5
    assert bias([(1, rank)]) == 4


def test_pairs_in_an_array_from_an_unknown_library():
    pairs = Listed([(1, 2), (1, 4)])
    pairs.shape = (2, 2)
    assert bias(pairs) == 2


def test_f0_and_f1_can_be_named_in_either_order():
    array = np.array([(1, 3)], "i8,i8")
    assert (bias(array), bias(array, fields=("f1", "f0"))) == (2, -2)


def test_rows_may_spell_their_fields_differently():
    rows = [{"true_rank": 1, "selected_rank": 2}, {"Selected_Rank": 4, "TRUE_RANK ": 1}]
    assert bias(rows) == bias([SimpleNamespace(**row) for row in rows]) == 2


def test_an_exact_name_beats_a_near_one():
    assert bias({"TRUE_RANK": [9], "true_rank": [1], "selected_rank": [2], 7: [0]}) == 1


@pytest.mark.parametrize("make", [dict, SimpleNamespace, lambda **cells: pd.Series(cells)])
def test_an_earlier_rows_spelling_does_not_beat_an_exact_name(make):
    runs = [make(K=1, j=2), make(K=9, k=1, j=4), make(K=1, j=3)]
    assert bias(runs, fields=("k", "j")) == 2


def test_an_exact_name_in_a_row_that_ignores_case():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        row = database.execute("select 9 as K, 1 as k, 3 as j").fetchone()
    assert bias([row], fields=("k", "j")) == bias(row, fields=("k", "j")) == 2


def test_an_exact_name_in_a_slot_that_earlier_rows_left_empty():
    class Fit:
        __slots__ = ("K", "j", "late")
        k = property(lambda self: self.late)

        def __dir__(self):
            return ["K", "j"]

    early, late = Fit(), Fit()
    early.K, early.j, late.K, late.late, late.j = 1, 2, 9, 1, 4
    assert bias([early, late], fields=("k", "j")) == 2


def test_a_run_is_read_by_fields_if_it_has_both():
    @dataclasses.dataclass(frozen=True)
    class Both(Run):
        kaiser: int = 0

    run, fields = Both(3, 4, kaiser=7), ("true_rank", "Kaiser")
    assert bias([run], fields=fields) == bias(run, fields=fields) == 4
    assert bias([Run(3, 4), run, Run(3, 4)], fields=fields) == 2
    assert bias([run], fields=("k", "kaiser")) == 1
    assert bias([Run(3, 4)], fields=("selected_rank", "true_rank")) == -1


def test_a_record_with_the_methods_of_a_query_is_still_a_record():
    fit = type("Fit", (), {"true_rank": 1, "selected_rank": [2, 4], "to_table": print})()
    assert bias(fit, scenario_groups=["a", "b"]) == 2


def test_a_field_may_share_its_name_with_a_method():
    Row = namedtuple("Row", "Count Index")
    assert bias([Row(1, 3)], fields=("count", "index")) == 2


def test_a_files_index_column_is_an_attribute_with_no_name():
    rows = csv.DictReader([",True_Rank,selected_rank", "0,1,2", "1,1,4", "1,1,6"])
    runs = [SimpleNamespace(**row) for row in rows]
    assert (bias(runs), bias(runs[0]), bias(runs, scenario_groups="")) == (3, 1, 2.5)


class Wrapper(csv.DictReader):
    """It never runs DictReader.__init__, so it has no fieldnames, restkey or restval."""

    def __init__(self, lines):
        self.inner = csv.DictReader(lines)

    def __next__(self):
        return next(self.inner)


class WrapperWithHeader(Wrapper):
    fieldnames = property(lambda self: self.inner.fieldnames)


@pytest.mark.parametrize("read", [Wrapper, WrapperWithHeader])
def test_a_reader_that_lacks_the_attributes_of_its_class(read):
    assert bias(read(["true_rank,selected_rank", "1,2", "1,4,"])) == 2
    with pytest.raises(ValueError, match="shorter than the header"):
        failure_rate(read(["true_rank,selected_rank", "1,2", "1"]))


def test_properties_are_fields():
    class Fit:
        true_rank = 1
        selected_rank = property(lambda self: 3)

    assert bias([Fit()]) == 2


def test_attributes_made_on_demand_are_fields():
    class Proxy:
        def __getattr__(self, name):
            return getattr(Run(1, 3), name)

    assert bias([Proxy()]) == 2


@pytest.mark.parametrize("method", ["__len__", "__getitem__"])
def test_a_record_with_a_field_called_columns_is_not_a_table(method):
    Row = namedtuple("Row", "columns true_rank selected_rank")
    fit = type("Fit", (), {method: lambda *_: 0, **Row(20, 1, 3)._asdict()})()
    assert bias([Row(20, 1, 3), fit]) == 2


def test_a_mapping_whose_keys_are_also_attributes():
    class Bunch(dict):
        __getattr__ = dict.__getitem__

    assert bias([Bunch(true_rank=1, selected_rank=3)]) == 2
    assert bias(Bunch(true_rank=1, selected_rank=[3, 4], columns=5)) == 2.5
    with pytest.raises(TypeError, match="is not a rank"):
        bias(1, [Bunch()])


class Touchy:
    def __ne__(self, other):
        raise RuntimeError

    def __getattr__(self, name):
        raise RuntimeError


@pytest.mark.parametrize(
    "make",
    [
        *(Touchy, pl.LazyFrame, pd.DataFrame, lambda: pl.col("a"), lambda: np.eye(2)),
        *(lambda: (Touchy(),), lambda: np.ones(2, "M8[s]"), lambda: pa.array([1])),
    ],
)
def test_cells_of_other_fields_may_be_anything(make):
    assert bias([{"other": make(), "true_rank": 1, "selected_rank": 3}]) == 2
    with pytest.raises(ValueError, match=r"^run 0: true rank None is missing"):
        bias([{"other": make(), "true_rank": None, "selected_rank": None}])


CLEAN = "true_rank,selected_rank,scenario\n0,1,café\n0,0,café\n2,,null\n2,3,null\n"
SAVED = {
    "BOM": "\ufeff" + CLEAN,
    "BOM before quotes": "\ufeff" + CLEAN.replace("true_rank", '"true_rank"'),
    "BOM read as cp1252": "\ufeff".encode().decode("cp1252") + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.replace("_rank", "_RANK").replace("scen", "Scen"),
    "one decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "blank rows": CLEAN.replace("\n", "\n,,\n \n , ,,,\n"),
    "empty last columns": CLEAN.replace("\n", ",,\n"),
    "empty cells past the header": CLEAN.replace("null\n", "null,, \n"),
}


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_that_a_person_saved_reads_as_a_clean_one(text):
    expected, actual = (
        compare(csv.DictReader(io.StringIO(file, newline="")), by="scenario", on_failure="drop")
        for file in (CLEAN, text)
    )
    assert list(actual) == ["café", "null"]
    assert actual == expected


def test_blank_rows_count_in_an_index_but_take_no_label():
    blank, good = MappingProxyType({"true_rank": None, "selected_rank": math.nan}), Run(1, 1)
    assert bias([blank, good, blank, good, Run(1, 2)], scenario_groups=["a", "a", "b"]) == 0.5
    with pytest.raises(ValueError, match=r"^run 4: "):
        score_runs([blank, good, blank, good, (1, -1)])


def test_a_dict_may_hold_a_true_rank_that_cannot_be_hashed():
    assert bias([{"true_rank": np.array(1), "selected_rank": 3}] * 2) == 2


def test_any_hashable_value_is_a_label():
    labels = ["null", "NA", "None", "nan", 0, 2.5, -1, b"x", (), frozenset(), THREE, int]
    labels += [10**5000, Fraction(10**400, 3), "1" * 400 + ".5"]  # Too large to print or convert.
    assert scenarios(labels) == labels


def test_equal_labels_are_one_scenario():
    assert scenarios([" é", "e\u0301 ", np.str_("é"), 1, 1.0, np.int8(1)]) == ["é", 1]


def test_labels_that_numpy_would_merge_stay_apart():
    big = [2**60, 2**60 + 1]
    for labels in (np.array(big), np.array(big, "u8"), pl.Series(big), pd.Series(big)):
        assert list(compare(np.ones(2), np.ones(2), by=labels)) == big
    frame = pl.DataFrame({"true_rank": 1, "selected_rank": 1, "a": 1, "b": [*big, None]})
    assert list(compare(frame, by=["a", "b"])) == [(1, big[0]), (1, big[1]), (1, None)]


def test_polars_labels_of_a_rarer_type():
    frame = pl.DataFrame({"true_rank": [1, 1, 1], "selected_rank": [1, 1, 4]})
    assert bias(frame, scenario_groups=pl.Series([(5,), (5,), (6,)], dtype=pl.Object)) == 1.5


def test_dates_are_labels():
    dates = np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]")
    labels = list(compare(np.ones(2), np.ones(2), by=dates))
    assert repr(labels) == repr(list(dates))


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("snr", [[math.nan, None, 2.0], ["", None, "2"], [None, None, 2]], ids=str)
def test_a_missing_part_of_a_label_reads_as_none(make, snr):
    table = make({"true_rank": [0, 0, 1], "selected_rank": [0, 1, 1], "n": [5] * 3, "snr": snr})
    found = summarize(table, scenario_groups=("n", "snr")).scenarios
    assert list(found) == [(5, None), (5, snr[-1])]


def test_a_missing_part_of_a_tuple_reads_as_none():
    labels = [("a", float("nan")), (" a", float("nan")), ("a", pd.NA), ("a", ""), (None, 0)]
    assert scenarios(labels) == [("a", None), (None, 0)]


@pytest.mark.parametrize("as_rows", [False, True])
@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        (["n", "p"], [(1, 3), (2, 3)]),
        (("P", "N"), [(3, 1), (3, 2)]),
        (["n"], [1, 2]),
        (["r", "q"], ["r", "q"]),
        (["n", "n"], ["n"]),
        (np.array(["n", "p"]), ["n", "p"]),
    ],
)
def test_only_distinct_names_that_are_all_fields_are_names(groups, expected, as_rows):
    frame = pd.DataFrame({"true_rank": 1, "selected_rank": 1, "n": [1, 2], "p": 3})
    runs = frame.to_dict("records") if as_rows else frame
    assert list(summarize(runs, scenario_groups=groups).scenarios) == expected
