"""Input with two plausible readings keeps its value and warns. Ordinary input never warns."""

import csv
import datetime
import io
import math
import pickle
import re
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import permutations
from random import Random

import numpy as np
import pandas as pd
import pytest
from forms import AsText, ReadAhead

from rank_scorer import (
    AmbiguousInputWarning,
    RankSelectionScorer,
    Run,
    bias,
    compare,
    difference,
    exact_rate,
    failure_rate,
)

BIAS = RankSelectionScorer(metrics=["bias"])
FRAME = pd.DataFrame({"method": ["b", "a", "a"], "true_rank": 1, "selected_rank": [4, 1, 1]})
SORTED = FRAME.sort_values("method")
HEADER = "true_rank,selected_rank,note"


def doubted(call, *arguments, **options):
    """Return a call's result and its one warning, which must point at the caller."""
    with pytest.warns(AmbiguousInputWarning) as caught:
        result = call(*arguments, **options)
    (warning,) = caught
    assert warning.filename == __file__
    return result, str(warning.message)


def test_labels_from_a_frame_in_another_order():
    table, message = doubted(compare, SORTED, by=FRAME["method"])
    assert table["b"]["bias"].value == 0
    assert message.startswith("the indexes of selected and by ")
    assert "[1, 2, 0] and [0, 1, 2]" in message
    assert "reset_index" in message


def keyed(*keys):
    return pd.Series(1, index=list(keys))


OUT_OF_STEP = {
    "two series": lambda: bias(FRAME["true_rank"], SORTED["selected_rank"]),
    "a dict of series": lambda: bias({**FRAME, "selected_rank": SORTED["selected_rank"]}),
    "two sides": lambda: BIAS.score(FRAME, SORTED)["bias"],
    "a series of runs": lambda: bias(pd.Series([Run(1, 2)] * 3), scenario_groups=SORTED["method"]),
    "text keys": lambda: bias(keyed("a", "b"), keyed("b", "a") + 1),
    "repeated keys": lambda: bias(keyed(0, 1, 0, 1), keyed(0, 0, 1, 1) + 1),
    "missing keys": lambda: bias(keyed(1.5, math.nan), keyed(math.nan, 1.5) + 1),
    "several levels": lambda: bias(
        FRAME.set_index("method", append=True)["true_rank"],
        SORTED.set_index("method", append=True)["selected_rank"],
    ),
}


@pytest.mark.parametrize("call", OUT_OF_STEP.values(), ids=OUT_OF_STEP)
def test_rows_out_of_step(call):
    value, message = doubted(call)
    assert (value, message.startswith("the indexes of ")) == (1, True)


def test_the_scorer_remembers_the_order_of_its_labels():
    scorer = RankSelectionScorer(scenario_groups=FRAME["method"], metrics=["bias"])
    assert scorer.score(FRAME) == {"bias": 1.5}
    stored = pickle.dumps(scorer)
    assert b"pandas" not in stored
    scores, message = doubted(pickle.loads(stored).score, SORTED)
    assert (scores, "scenario_groups" in message) == ({"bias": 0.75}, True)


@pytest.mark.parametrize(
    ("keys", "other"),
    [
        ((0, 1), (0, 1)),
        ((0, 1), (0.0, 1.0)),
        ((0, 1), (1, 2)),
        ((0, 0, 1), (1, 0, 1)),
        ((0, 1, 0), (0, 1, 0)),
        (((0, 1), (1, 1)), (1, 0)),
        ("ab", (1, 0)),
    ],
)
def test_indexes_that_agree_or_say_nothing(keys, other):
    assert bias(keyed(*keys), keyed(*other)) == 0


def test_indexes_of_any_two_types_are_compared():
    indexes = [pd.Index(["a", "b"]), pd.period_range("2020", periods=2), pd.interval_range(0, 2)]
    indexes += [pd.Index([1, 0], "int64[pyarrow]"), pd.MultiIndex.from_tuples([(1, 2), (3, None)])]
    indexes += [pd.Index([None, 7], "Int64"), pd.date_range("2020", periods=2)]
    for index, other in permutations(indexes, 2):
        assert bias(pd.Series(1, index), pd.Series(2, other)) == 1
    for index in indexes:
        assert doubted(bias, pd.Series(1, index), pd.Series(2, index[::-1]))[0] == 1


class Touchy:
    def __eq__(self, other):
        raise RuntimeError

    __hash__ = object.__hash__


@pytest.mark.parametrize(
    "keys",
    [[[1], [2]], [{"a": 1}, {}], [np.ones(2), np.ones(3)], [Decimal("sNaN"), 1], [Touchy(), 1]],
    ids=["lists", "dicts", "arrays", "signalling NaN", "no equality"],
)
def test_keys_that_cannot_be_compared_raise_no_doubt(keys):
    odd = pd.Series([1, 2], pd.Index(keys, dtype=object))
    for other in (pd.Series([2, 3]), odd + 1, odd.iloc[::-1] + 1):
        assert (bias(odd, other), bias(other, odd)) == (1, -1)
        scorer = RankSelectionScorer(scenario_groups=odd, metrics=["bias"])
        assert scorer.score(odd, other) == {"bias": 1}
        frames = (column.to_frame("selected_rank").assign(true_rank=1) for column in (other, odd))
        assert difference(*frames)["bias"].value == 1


def test_labels_that_match_two_fields_are_still_labels():
    runs = {"true_rank": 1, "selected_rank": [1, 3], "N": 5, " n": 5}
    assert doubted(bias, runs, scenario_groups=["other", "n"])[0] == 1


class Anonymous:
    def __repr__(self):
        return "a model"


TWINS = [
    *[(50, "50"), (50.0, "50"), ("50", "50.0"), ("050", "5e1"), ("0.5", "0.50"), (0.5, ".5")],
    *[(0.3, 0.1 + 0.2), (0.1, np.float32(0.1)), (3, 3.0000000000000004), (0.5, 0.5 + 1e-13)],
    *[(1 / 3, 0.33333334), (str(1 / 3), "0.333333343"), (0.1, "0.100000001490116")],
    *[(Decimal("0.1"), 0.1), (Fraction(1, 3), 1 / 3), (math.inf, "inf"), (10**30, str(10**30))],
    *[("weak", "Weak"), ("a1", "\uff41\uff11"), ("a", "\ufeffa"), (5, "\uff15"), (True, "TRUE")],
    *[(Anonymous(), Anonymous()), (datetime.date(2020, 1, 2), "2020-01-02"), ((5, 2), "(5, 2)")],
    *[(b"weak", "weak"), ("é".encode(), "É"), (np.bytes_(b"50"), 50), (b"Weak", "b'Weak'")],
    *[(0.1 + 0.2 - 0.3, 0.0), (0, -1e-15), ("0", "5.5e-17"), ((1e-50, "a"), (0, "b"))],
    *[(1 / 3, 0.3333333), (2 / 3, "0.6666667")],  # A float32, saved to seven digits.
    *[((50, "a"), ("50", "a")), ((50, "a"), ("50", "b")), ((1, (0.5,)), (2, ("0.50",)))],
]


@pytest.mark.parametrize("twins", TWINS, ids=ascii)
def test_labels_that_look_alike_stay_separate(twins):
    labels = [*twins, "other"]
    value, message = doubted(bias, 1, [1, 4, 1], scenario_groups=labels)
    assert (value, message.startswith("in the labels of scenario_groups, ")) == (1, True)
    table, message = doubted(compare, 1, [1, 4, 1], by=labels)
    assert (len(table), message.startswith("in the labels of by, ")) == (3, True)


def test_every_float32_looks_like_its_float64():
    rng = Random(0)
    for _ in range(300):
        snr = rng.random() * 10 ** rng.randint(-9, 3)
        for labels in ([snr, np.float32(snr)], [repr(float(np.float32(snr))), repr(snr)]):
            assert doubted(bias, 1, [1, 3], scenario_groups=labels)[0] == 1


@pytest.mark.parametrize("spell", [float, str, lambda x: round(x, 7), lambda x: (50, x)])
def test_random_fractions_that_agree_by_chance_are_ordinary(spell):
    rng = Random(0)
    labels = [rng.uniform(1, 2) for _ in range(10_000)]
    assert len(set(np.float32(labels))) < len(labels)
    assert bias(1, [2] * len(labels), scenario_groups=map(spell, labels)) == 1


def test_twins_in_different_methods_and_options_warn_once():
    assert doubted(compare, 1, [1, 1], by=["a", "b"], scenario_groups=[50, "50"])[1] == (
        "in the labels of scenario_groups, 50 and '50' look alike but differ, so they are kept "
        "separate. If they are the same, give them one type and spelling, and round any fractions. "
        "Otherwise rename one"
    )
    assert len(doubted(compare, 1, [1, 1], by=["a", "A"], scenario_groups=[50, "50"])[0]) == 2


@pytest.mark.parametrize(
    "labels",
    [
        ["0.5", "5", "0.05", "-5", "-0.5", "n=5", "n5", "1_0", "10"],
        [10**8, 10**8 + 1, 2**60, 2**60 + 1, str(2**60 + 2), 1e22, 1e22 + 2**30],
        [0.1234567, 0.1234568, 0.12345671, 0.12345674, 0.1, 0.1000000001],
        [1e-50, 1e-60, math.inf, -math.inf],
        [0, 2e-15, -2e-15, 1e-12],
        [b"weak", "strong", b"\xfe", b"\xff", "\ufffd"],
        ["null", "NA", "None", "nan", "e", "é"],
        [(50, 20), (20, 50), (50, "x"), ("50x", 50), (None, 1), (1,), (2, "none")],
        [object(), object()],
    ],
    ids=[
        "numerals",
        "whole",
        "fractions",
        "extremes",
        "tiny",
        "bytes",
        "words",
        "parts",
        "objects",
    ],
)
def test_labels_that_look_different(labels):
    assert len(compare(1, [1] * len(labels), by=labels)) == len(labels)


MERGED = ["scenario,n,true_rank,selected_rank", "weak,50,3,2", *[",,3,2"] * 4]
MERGED += ["strong,50,3,3", ",,3,3"]


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("read", [csv.DictReader, lambda x: pd.read_csv(io.StringIO("\n".join(x)))])
def test_merged_cells_leave_a_label_with_no_part(read):
    names = ["scenario", "n"]
    value, message = doubted(exact_rate, read(MERGED), scenario_groups=names)
    assert value == 0.4
    assert message == (
        "in the labels of scenario_groups, every part of (None, None) is missing, and it is kept "
        "as a label of its own. If the file had merged cells, repeat each label in all of its "
        "rows. Otherwise fill in one part"
    )
    scorer = RankSelectionScorer(scenario_groups=names, metrics=["exact_rate"])
    assert doubted(scorer.score, read(MERGED)) == ({"exact_rate": 0.4}, message)
    assert doubted(difference, read(MERGED), read(MERGED), scenario_groups=names)[1] == message
    table, message = doubted(compare, read(MERGED), by=names)
    assert (table[None, None]["mae"].n, message.startswith("in the labels of by, ")) == (5, True)


def test_both_cures_for_a_label_with_no_part():
    frame = pd.read_csv(io.StringIO("\n".join(MERGED)))
    assert exact_rate(frame.ffill(), scenario_groups=["scenario", "n"]) == 0.5
    assert exact_rate(frame.fillna({"scenario": "other"}), scenario_groups=["scenario", "n"]) == 0.4


class AsNumbers(csv.DictReader):
    def __next__(self):
        return {key: int(cell) if cell else None for key, cell in super().__next__().items()}


class AsTuples(csv.DictReader):
    def __next__(self):
        return {k: tuple(v) if isinstance(v, list) else v for k, v in super().__next__().items()}


class Capitals(csv.DictReader):
    def __next__(self):
        return {key.upper(): cell for key, cell in super().__next__().items()}


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead, Capitals])
def test_a_short_row(read):
    value, message = doubted(failure_rate, read([HEADER, *["1,1,"] * 8, "", "2", "2,2,"]))
    assert value == 0.1
    assert message.startswith("run 8: the row ['2', None, None] is shorter than the header")
    assert "restval" in message


QUOTINGS = [name for name in dir(csv) if name.startswith("QUOTE_")]


def saved(quoting, *rows):
    """Return the text of a file with a header, and the options that read it."""
    file, options = io.StringIO(), {"quoting": getattr(csv, quoting)}
    csv.writer(file, **options).writerows([["note", "true_rank", "selected_rank"], *rows])
    return file.getvalue(), options


@pytest.mark.parametrize("quoting", QUOTINGS)
@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead, Capitals])
def test_a_file_cut_off_under_any_quoting(read, quoting):
    text, options = saved(quoting, ["a", 1, 1], ["b", 2, 2])
    assert failure_rate(read(text.splitlines(), **options)) == 0
    cut = text.rpartition(",")[0].splitlines()
    value, message = doubted(failure_rate, read(cut, **options))
    assert (value, message.startswith("run 1: the row ")) == (0.5, True)
    assert failure_rate(read(cut, restval="", **options)) == 0.5


@pytest.mark.parametrize("quoting", QUOTINGS)
def test_a_whole_row_that_ends_in_none_is_given_a_true_cure(quoting):
    text, options = saved(quoting, [None, 1, 1], ["b", 2, None])
    read = partial(csv.DictReader, text.splitlines(), **options)
    *_, last = read()
    if last["selected_rank"] is None:  # Only the quotings of Python 3.13 on do this.
        value, message = doubted(failure_rate, read())
        assert re.match(r"run 1: .* unless this reader makes None of an empty cell", message)
    else:
        value = failure_rate(read())
    assert value == failure_rate(read(restval="")) == 0.5


def test_a_subclass_that_makes_none_of_a_blank_is_given_a_true_cure():
    class AsFloats(csv.DictReader):
        def __next__(self):
            return {key: float(cell) if cell else None for key, cell in super().__next__().items()}

    lines = ["true_rank,selected_rank", "1,1", "1,"]
    value, message = doubted(failure_rate, AsFloats(lines))
    assert message.endswith("If it is whole, give the reader restval=''")
    assert value == failure_rate(AsFloats(lines, restval="")) == 0.5


@pytest.mark.parametrize(
    "make", [tuple, dict.fromkeys, lambda x: dict.fromkeys(x).keys(), np.array, pd.Index]
)
def test_a_header_of_any_kind_that_csv_takes(make):
    names = ["true_rank", "selected_rank"]
    assert bias(csv.DictReader(["1,3"], fieldnames=make(names))) == 2


@pytest.mark.parametrize(("restval", "expected"), [("", 0.5), ("NA", 0.5), (0, 0)])
def test_a_restval_says_that_short_rows_are_meant(restval, expected):
    assert failure_rate(csv.DictReader([HEADER, "1,1,", "2"], restval=restval)) == expected


@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead, AsText])
def test_cells_under_a_restkey_are_ignored(read):
    reader = read([HEADER, "1,2,a", "1,4,b,0.5,0.7", "1,3,c"], restkey="eigenvalues")
    value, message = doubted(bias, reader)
    assert value == 2
    assert re.match(r"run 1: the cells .*'0.5', '0.7'.* beyond the header", message)


def test_a_restkey_that_is_also_a_heading():
    assert bias(csv.DictReader([HEADER, "1,2,a"], restkey="note")) == 1
    assert doubted(bias, csv.DictReader([HEADER, "1,2,a,b"], restkey="note"))[0] == 1


@pytest.mark.parametrize("restkey", [None, "rest"])
@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead, AsText, AsTuples])
def test_trailing_commas_are_ordinary(read, restkey):
    lines = [HEADER, "1,,,", ",,,,", "1,1,, ,\t,\xa0"]
    assert failure_rate(read(lines, restkey=restkey)) == 0.5


def test_empty_cells_and_short_blank_rows_are_ordinary():
    assert failure_rate(csv.DictReader([HEADER, "1,,", " ", ",", "1,1,"])) == 0.5
    assert failure_rate(AsNumbers([HEADER, "1,,", "1,1,"])) == 0.5


def test_a_reader_that_uses_its_parser_directly():
    class Pairs(csv.DictReader):
        def __iter__(self):
            assert type(self.reader) is type(csv.reader([]))
            return (cells[:2] for cells in self.reader)

    assert bias(Pairs([HEADER, "1,3,"])) == 2


@pytest.mark.parametrize("runs", [FRAME[:2], FRAME[:2].to_dict("records")], ids=["table", "rows"])
def test_a_typo_among_as_many_names_as_runs(runs):
    table, message = doubted(compare, runs, by=["method", "kk"])
    assert list(table) == ["method", "kk"]
    assert message == (
        "by=['method', 'kk'] is read as one label per run, although some of these are fields. If "
        "these are names, there is no field 'kk' among ['method', 'true_rank', 'selected_rank']. "
        "Name the right one with by=. If they are labels, rename those that are fields"
    )


@pytest.mark.parametrize("make", [list, np.array, pd.Series])
def test_two_columns_of_two_in_one_tuple(make):
    for call in (bias, lambda runs: BIAS.score(None, runs)["bias"]):
        value, message = doubted(call, (make([0, 3]), make([0, 3])))
        assert value == 3
        assert message.endswith(
            " is read as two (true, selected) pairs. If it is two columns, pass them as two "
            "arguments. Otherwise put the pairs in a list"
        )


def test_two_pairs_that_cannot_be_columns():
    record = pd.Series({"true_rank": 0, "selected_rank": 3})
    for runs in ([[0, 3], [0, 3]], ((0, 3), (0, 3)), ([0, 3],) * 3, (record, record)):
        assert bias(runs) == 3


def test_each_kind_of_doubt_gets_its_own_warning():
    with pytest.warns(AmbiguousInputWarning) as caught:
        assert bias(([0, 3], [0, 3]), scenario_groups=["a", "A"]) == 3
    assert len(caught) == 2
