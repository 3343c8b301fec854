"""Input with two plausible readings is refused, and each cure gives the right figure."""

import csv
import datetime
import io
import math
import pickle
import re
import warnings
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product
from random import Random

import numpy as np
import pandas as pd
import pytest
from forms import AsText, ReadAhead
from recipes import EXAMPLES

from rank_scorer import (
    AmbiguousInputWarning,
    RankSelectionScorer,
    Run,
    bias,
    compare,
    difference,
    exact_rate,
    failure_rate,
    score_runs,
    summarize,
)

BIAS = RankSelectionScorer(metrics=["bias"])
FRAME = pd.DataFrame({"method": ["b", "a", "a"], "true_rank": 1, "selected_rank": [4, 1, 1]})
SORTED = FRAME.sort_values("method")
HEADER = "true_rank,selected_rank,note"
AGAIN = "make every iterator again from its start before you retry"


def refusal(call, *arguments, **options):
    """Return a call's error, which no filter of warnings may prevent."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with pytest.raises(ValueError) as caught:  # noqa: PT011  Each test reads the message.
            call(*arguments, **options)
    return str(caught.value)


def warned(call, *arguments, **options):
    """Return a call's result and its one warning, which must point at the caller."""
    with pytest.warns(AmbiguousInputWarning) as caught:
        result = call(*arguments, **options)
    (warning,) = caught
    assert warning.filename == __file__
    return result, str(warning.message)


def reader(text, read=csv.DictReader, **options):
    return read(io.StringIO(text, newline=""), **options)


def test_three_slips_in_the_example_file():
    runs = pd.read_csv(EXAMPLES / "results.csv", keep_default_na=False).query("method == 'horn'")
    names = ["scenario", "n"]
    score = partial(exact_rate, scenario_groups=names)
    resorted = {**runs, "selected_rank": runs.sort_values("seed").selected_rank}
    typed = runs.assign(scenario=runs.scenario.mask(runs.index == runs.index[-1], "Weak"))
    merged = runs.assign(**runs[names].mask(runs.duplicated(names)))
    assert "in different orders" in refusal(score, resorted)
    assert "('weak', 200) and ('Weak', 200) look alike" in refusal(score, typed)
    assert "if cells were merged" in refusal(score, merged)
    filled = merged.assign(**merged[names].ffill())
    for mended in (runs, typed.assign(scenario=typed.scenario.str.lower()), filled):
        assert round(score(mended), 3) == 0.898


def test_labels_from_a_frame_in_another_order():
    assert refusal(compare, SORTED, by=FRAME["method"]) == (
        "the indexes of selected and by hold the same keys in different orders, [1, 2, 0] and "
        "[0, 1, 2]. Take both from one frame or Dataset, in one order. If the order is right, drop "
        "the indexes with reset_index(drop=True)"
    )
    uneven = partial(compare, on_failure="drop")
    assert uneven(SORTED, by=SORTED["method"])["b"]["bias"].value == 3
    assert uneven(SORTED.reset_index(drop=True), by=FRAME["method"])["b"]["bias"].value == 0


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
    assert refusal(call).startswith("the indexes of ")


@pytest.mark.parametrize("gaps", list(product([None, math.nan, pd.NA], repeat=2)), ids=str)
@pytest.mark.parametrize("spell", [lambda key: key, lambda key: (key, 1)], ids=["whole", "a part"])
@pytest.mark.parametrize("key", ["a", 5])
def test_a_missing_key_is_one_key_however_it_is_spelt(key, spell, gaps):
    def column(*keys):
        return pd.Series([1, 2], pd.Index(list(map(spell, keys)), object, tupleize_cols=False))

    ours = column(key, gaps[0])
    scorer = RankSelectionScorer(scenario_groups=ours, metrics=["bias"])
    for score in (partial(bias, ours), lambda selected: scorer.score([1, 2], selected)["bias"]):
        assert "different orders" in refusal(score, column(gaps[1], key))
        assert score(column(key, gaps[1])) == 0


def test_two_batches_out_of_step():
    runs = FRAME.assign(seed=[7, 8, 9])
    message = refusal(difference, runs, runs[::-1])
    assert message.startswith("in baseline: the indexes of selected in runs and selected in base")
    assert "Pair them by replicate=" in message
    assert difference(runs, runs[::-1], replicate="seed")["mae"].se == 0
    assert difference(runs, runs[::-1].reset_index(drop=True))["mae"].se == math.sqrt(3)


def test_one_batch_out_of_step_with_itself_is_not_told_to_pair_by_replicate():
    mixed = {**FRAME, "selected_rank": SORTED["selected_rank"]}
    for name, batches in [("runs", (mixed, FRAME)), ("baseline", (FRAME, mixed))]:
        message = refusal(difference, *batches)
        assert message.startswith(f"in {name}: the indexes of selected and true ")
        assert ("one frame" in message, "replicate" in message) == (True, False)


def test_the_scorer_remembers_the_order_of_its_labels():
    scorer = RankSelectionScorer(scenario_groups=FRAME["method"], metrics=["bias"])
    assert scorer.score(FRAME) == {"bias": 1.5}
    stored = pickle.dumps(scorer)
    assert b"pandas" not in stored
    assert "of scenario_groups and selected" in refusal(pickle.loads(stored).score, SORTED)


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
        assert "orders" in refusal(bias, pd.Series(1, index), pd.Series(2, index[::-1]))


class Touchy:
    def __eq__(self, other):
        raise RuntimeError

    __hash__ = object.__hash__


@pytest.mark.parametrize(
    "keys",
    [[[1], [2]], [{"a": 1}, {}], [np.ones(2), np.ones(3)], [Decimal("sNaN"), 1], [Touchy(), 1]],
    ids=["lists", "dicts", "arrays", "signalling NaN", "no equality"],
)
def test_keys_that_cannot_be_compared_are_not_refused(keys):
    odd = pd.Series([1, 2], pd.Index(keys, dtype=object))
    for other in (pd.Series([2, 3]), odd + 1, odd.iloc[::-1] + 1):
        assert (bias(odd, other), bias(other, odd)) == (1, -1)
        scorer = RankSelectionScorer(scenario_groups=odd, metrics=["bias"])
        assert scorer.score(odd, other) == {"bias": 1}
        frames = (column.to_frame("selected_rank").assign(true_rank=1) for column in (other, odd))
        assert difference(*frames)["bias"].value == 1


def test_a_name_that_matches_two_fields_counts_as_a_field():
    runs = {"true_rank": 1, "selected_rank": [1, 3], "N": 5, " n": 5}
    assert "but not all" in refusal(bias, runs, scenario_groups=["other", "n"])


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
    *[(0.1 + 0.2 - 0.3, 0.0), ("0", "5.55e-17"), ((1.23e-50, "a"), (0, "a"))],
    *[(0, -2.22045e-16), (0, np.float32(1e-14)), (0, 9.99e-13)],
    *[(1 / 3, 0.3333333), (2 / 3, "0.6666667")],  # A float32, saved to seven digits.
    *[(1 / 3, 0.3333333333), (1 / 3, "0.33333"), (0.3333333333, 0.333333), (0.1, 0.1000000015)],
    *[(0.25000012345678, "0.25"), (84.61974184283127, 84.62), (0, -3.55e-14), (True, "1.0")],
    *[("weak", '"weak"'), ("weak", ' " Weak" '), (50, '"50"'), (("a", None), ("a", '""'))],
    *[(("a", None), ("a", "NA")), (("a", "nan"), ("a", "")), (("a", "."), ("a", b"#N/A"))],
    *[((50, "a"), ("50", "a")), ((50, "a"), ("50", "A")), ((1, (0.5,)), (1, ("0.50",)))],
    *[
        ((0, 1.23e-20), (1.23e-30, 0)),
        (((5, 2), "a"), ("(5, 2)", "a")),
        ((0.3,) * 99, (0.1 * 3,) * 99),
    ],
]


@pytest.mark.parametrize("twins", TWINS, ids=ascii)
def test_labels_that_look_alike(twins):
    first, second = twins
    for option in ("by", "scenario_groups"):
        options = {"by": [1, 1, 1], option: [first, second, "other"]}
        message = refusal(compare, 1, [1, 4, 1], **options)
        assert message.startswith(f"in the labels of {option}, ")
    assert bias(1, [1, 4, 1], scenario_groups=[first, first, "other"]) == 0.75
    assert bias(1, [1, 4, 1], scenario_groups=[first, "renamed", "other"]) == 1


def test_labels_are_twins_only_if_each_part_is_equal_or_a_twin():
    def is_refused(labels):
        try:
            bias(1, [1] * len(labels), scenario_groups=labels)
        except ValueError:
            return True
        return False

    parts = [0, "0", 1.23e-20, 1.23e-30, 1 / 3, 0.33333334, 1 / 3 + 1e-9]
    parts += ["a", "A", "b", (1, 2), ("1", 2)]
    alike = {(a, b) for a, b in product(parts, parts) if a == b or is_refused([a, b])}
    verdicts = []
    for seed in range(400):
        rng = Random(seed)
        labels = list(dict.fromkeys(tuple(rng.choices(parts, k=3)) for _ in range(12)))
        pairs = combinations(labels, 2)
        verdicts.append(any(alike.issuperset(zip(a, b, strict=True)) for a, b in pairs))
        assert is_refused(labels) == verdicts[-1]
    assert 100 < sum(verdicts) < 300


def test_every_float32_looks_like_its_float64():
    rng = Random(0)
    for _ in range(300):
        snr = rng.random() * 10 ** rng.randint(-9, 3)
        for labels in ([snr, np.float32(snr)], [repr(float(np.float32(snr))), repr(snr)]):
            assert "look alike" in refusal(bias, 1, [1, 3], scenario_groups=labels)


@pytest.mark.parametrize("spell", [float, str, lambda x: round(x, 7), lambda x: (50, x)])
def test_random_fractions_that_agree_by_chance_are_ordinary(spell):
    rng = Random(0)
    labels = [rng.uniform(1, 2) for _ in range(10_000)]
    assert len(set(np.float32(labels))) < len(labels)
    assert bias(1, [2] * len(labels), scenario_groups=map(spell, labels)) == 1


def test_twins_in_different_methods():
    assert refusal(compare, 1, [1, 1], by=["a", "b"], scenario_groups=[50, "50"]) == (
        "in the labels of scenario_groups, 50 and '50' look alike but differ. If they are the "
        "same, give them one type and spelling, and round fractions no further than makes these "
        'two equal. If they do differ, put a word before each, as in f"level {x}" for a grid of '
        "numbers. Other labels each need a word of their own"
    )


@pytest.mark.parametrize("option", ["by", "scenario_groups"])
@pytest.mark.parametrize("grid", [[0, *np.logspace(-16, -8, 24)], np.linspace(1, 1.001, 1000)])
def test_a_grid_that_is_refused_is_scored_with_a_word_before_each_level(grid, option):
    def score(labels):
        selected = [1 + (x == grid[1]) for x in grid]
        table = compare(2, selected, metrics=["mae"], **{"by": [0] * len(grid), option: labels})
        return table if option == "by" else table[0].scenarios

    (cure,) = re.findall('f".*"', refusal(score, grid))
    labels = [eval(cure, {"x": x}) for x in grid]
    table = score(labels)
    assert list(table) == labels
    assert [label for label in table if table[label]["mae"].value == 0] == [labels[1]]


def test_other_labels_that_do_differ_are_scored_with_a_word_of_their_own():
    assert "a word of their own" in refusal(bias, 1, [1, 1, 4], scenario_groups=["n", "n", "N"])
    assert bias(1, [1, 1, 4], scenario_groups=["sample n", "sample n", "total N"]) == 1.5


@pytest.mark.parametrize(
    "labels",
    [
        ["0.5", "5", "0.05", "-5", "-0.5", "n=5", "n5", "1_0", "10"],
        [10**8, 10**8 + 1, 2**60, 2**60 + 1, str(2**60 + 2), 1e22, 1e22 + 2**30],
        [0.1234567, 0.1234568, 0.12345671, 0.12345674, 0.1, 0.1000000001],
        [
            0.1,
            0.10001,
            0.1001,
            0.33,
            0.333,
            0.3333,
            1 / 3,
            1 / 3 + 1e-7,
            0.99999999,
            1,
            1e6 / 3,
            333333,
        ],
        ["5", '5"', '"5', "'5'", 'a"b"'],
        [("NA", 1), (None, 2), ("EU", 1), ("nan", 3), (0, 3)],
        [1e-50, 1e-60, math.inf, -math.inf],
        [0, 1e-12, -1e-12, 1e-10, 1.23e-12],
        [0, 1e-14, 5e-13, -1e-15, "2.5e-15", 9.9e-13, 3 * 1e-16, *np.logspace(-30, -17, 14)],
        [b"weak", "strong", b"\xfe", b"\xff", "\ufffd"],
        ["null", "NA", "None", "nan", "e", "é"],
        [(50, 20), (20, 50), (50, "x"), ("50x", 50), (None, 1), (1,), (2, "none")],
        [object(), object()],
        [(100, 0.3), (900, 0.1 + 0.2), (50, "a"), ("50", "b"), (1, (0.5,)), (2, ("0.50",))],
        [(1.23e-50, "a"), (1.23e-60, "a"), (0, "b"), ("50", "a", 1)],
        [(*[0.3] * 99, "a"), (*[0.1 * 3] * 99, "b")],
    ],
    ids=[
        "numerals",
        "whole",
        "fractions",
        "typed levels",
        "quotes",
        "missing parts",
        "extremes",
        "tiny",
        "typed tolerances",
        "bytes",
        "words",
        "parts",
        "objects",
        "one part alike",
        "near zero",
        "all but one part alike",
    ],
)
def test_labels_that_look_different(labels):
    assert len(compare(1, [1] * len(labels), by=labels)) == len(labels)


MERGED = ["scenario,n,true_rank,selected_rank", "weak,50,3,2", *[",,3,2"] * 4]
MERGED += ["strong,50,3,3", ",,3,3"]


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("read", [csv.DictReader, lambda x: pd.read_csv(io.StringIO("\n".join(x)))])
@pytest.mark.parametrize("option", ["by", "scenario_groups", "replicate"])
def test_merged_cells_leave_a_label_with_no_part(option, read):
    message = refusal(compare, read(MERGED), **{"by": "true_rank", option: ["scenario", "n"]})
    assert message.startswith(f"run 1: {option} label (")
    assert "if cells were merged, fill down the label columns only" in message
    assert ("null scenario" in message) == (option != "replicate")


def test_both_cures_for_a_label_with_no_part():
    frame = pd.read_csv(io.StringIO("\n".join(MERGED)))
    names = ["scenario", "n"]
    assert exact_rate(frame.assign(**frame[names].ffill()), scenario_groups=names) == 0.5
    lines = ["snr,gap,true_rank,selected_rank", ",,0,1", "2,1,3,3", "2,1,3,3"]
    score = partial(exact_rate, scenario_groups=["snr", "gap"])
    assert "give it one that no other has, such as -1" in refusal(score, csv.DictReader(lines))
    numbers = pd.read_csv(io.StringIO("\n".join(lines)))
    numbers.loc[0, "snr"] = -1
    lines[1] = f"-1{lines[1]}"
    assert score(csv.DictReader(lines)) == score(numbers) == 0.5


def test_a_scorers_own_labels_are_checked_alike():
    message = refusal(RankSelectionScorer, scenario_groups=iter([(1, None), (None, "")]))
    assert message.startswith("run 1: scenario_groups label (None, '') is missing")
    assert message.endswith(AGAIN)
    assert "look alike" in refusal(RankSelectionScorer(scenario_groups=[5, "5"]).score, 1, [1, 1])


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
    lines = [HEADER, *["1,1,"] * 8, "", "2", "2,2,"]
    assert refusal(failure_rate, read(lines)).startswith(
        "run 8: the row ['2', None, None] is shorter than the header, unless this reader makes "
        "None of an empty cell. If the row was cut off, mend the file, but read help(compare) "
        "before you delete a run. If its last cells are meant to be empty, give the reader "
        "restval=''"
    )
    assert failure_rate(read(lines, restval="")) == 0.1
    lines[-2] = "2,2,"
    assert failure_rate(read(lines)) == 0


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
    assert refusal(failure_rate, read(cut, **options)).startswith("run 1: the row ")
    assert failure_rate(read(cut, restval="", **options)) == 0.5


@pytest.mark.parametrize("quoting", QUOTINGS)
def test_a_whole_row_that_ends_in_none_is_given_a_true_cure(quoting):
    text, options = saved(quoting, [None, 1, 1], ["b", 2, None])
    read = partial(csv.DictReader, text.splitlines(), **options)
    *_, last = read()
    if last["selected_rank"] is None:  # Only the quotings of Python 3.13 on do this.
        assert "unless this reader makes None of an empty cell" in refusal(failure_rate, read())
    else:
        assert failure_rate(read()) == 0.5
    assert failure_rate(read(restval="")) == 0.5


def test_a_subclass_that_makes_none_of_a_blank_is_given_a_true_cure():
    class AsFloats(csv.DictReader):
        def __next__(self):
            return {key: float(cell) if cell else None for key, cell in super().__next__().items()}

    lines = ["true_rank,selected_rank", "1,1", "1,"]
    assert "give the reader restval=''" in refusal(failure_rate, AsFloats(lines))
    assert failure_rate(AsFloats(lines, restval="")) == 0.5


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead, Capitals])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("row", ['2,2,"slow', '2,"2,', '"2,2,'])
def test_an_unclosed_quote(row, delimiter, end, read):
    text = end.join([HEADER, *["2,2,"] * 10, row, *["2,1,"] * 989, ""]).replace(",", delimiter)
    message = refusal(exact_rate, reader(text, read, delimiter=delimiter))
    assert message.startswith("run 10: the cell ")
    assert "swallowed the later rows, close it. Give the reader strict=True" in message
    with pytest.raises(csv.Error, match="unexpected end of data"):
        exact_rate(reader(text, read, delimiter=delimiter, strict=True))
    closed = text.replace('"2', '"2"').replace("slow", 'slow"')
    assert exact_rate(reader(closed, read, delimiter=delimiter, strict=True)) == 0.011


@pytest.mark.parametrize("options", [{"restkey": "rest"}, {"restval": ""}], ids=str)
def test_an_unclosed_quote_under_the_cures_for_other_rows(options):
    row = '2,2,,"slow' if "restkey" in options else '2,"2'
    assert "strict=True" in refusal(bias, reader(f"{HEADER}\n{row}\n2,1,\n", **options))


@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead])
@pytest.mark.parametrize("above", ["", "\n", '1,1,"two\nlines"\n', "1,1,\n\n\n"], ids=repr)
@pytest.mark.parametrize("header", [HEADER, f"{HEADER},", None])
def test_a_quote_that_a_later_row_closes(header, above, read):
    options = {} if header else {"fieldnames": HEADER.split(",")}
    top = f"{header}\n{above}" if header else above
    text = f'{top}1,1,"cut\n1,5,"done"\n1,1,ok\n'
    earlier = above.count("1,1")
    assert refusal(bias, reader(text, read, **options)).startswith(f"run {earlier}: the cell 'cut")
    with pytest.raises(csv.Error, match="expected after"):
        bias(reader(text, read, strict=True, **options))
    assert bias(reader(text.replace("cut", 'cut"'), read, **options)) == 4 / (3 + earlier)


@pytest.mark.parametrize("end", ["", ","], ids=["plain", "rows that end in a comma"])
def test_a_quote_that_the_header_leaves_open(end):
    text = f'true_rank,selected_rank,"note\n1,5,"done"{end}\n1,1,ok{end}\n'
    assert refusal(bias, reader(text)).startswith("the header: the cell 'note")
    assert bias(reader(text.replace("note", 'a\nnote"'))) == 2


@pytest.mark.parametrize("note", ["tried\n1, 2, 3", "1, 2, 3\nfailed", "1,\n2,"])
def test_a_closed_cell_that_looks_like_rows_needs_a_strict_reader(note):
    text = f'{HEADER}\n2,3,"{note}"\n2,2,\n'
    assert "strict=True" in refusal(bias, reader(text))
    assert bias(reader(text, strict=True)) == 0.5


@pytest.mark.parametrize("note", ["slow,\nbut done", "1, 2, 3, 4", "a\n1;2;3", "a\f1,2,3"])
def test_an_ordinary_note_of_two_lines(note):
    assert bias(reader(f'{HEADER}\n2,3,"{note}"\n')) == 1


def test_a_reader_whose_parser_is_another_reader():
    class Wrapper(csv.DictReader):
        def __init__(self, lines):
            self.reader = csv.DictReader(lines, strict=True)

        def __next__(self):
            return next(self.reader)

    assert bias(reader(f'{HEADER}\n2,3,"tried\n1, 2, 3"\n', Wrapper)) == 1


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
    rows = read([HEADER, "1,2,a", "1,4,b,0.5,0.7", "1,3,c,0.9"], restkey="eigenvalues")
    value, message = warned(bias, rows)
    assert value == 2
    assert message.startswith("run 1: the cells ")
    assert "'0.5', '0.7'" in message


@pytest.mark.parametrize("replicate", [None, "note"])
def test_a_difference_warns_once_and_names_the_batch(replicate):
    def rows(rest):
        return csv.DictReader([HEADER, "1,2,a", f"1,2,b{rest}"], restkey="rest")

    for runs, name in [(rows(""), "baseline"), (rows(",7"), "runs")]:
        gap, message = warned(difference, runs, rows(",7"), replicate=replicate)
        assert (gap["mae"].value, message.startswith(f"in {name}: run 1: the cells ")) == (0, True)


def test_a_restkey_that_is_also_a_heading():
    assert bias(csv.DictReader([HEADER, "1,2,a"], restkey="note")) == 1
    assert warned(bias, csv.DictReader([HEADER, "1,2,a,b"], restkey="note"))[0] == 1


@pytest.mark.parametrize("restkey", [None, "rest"])
@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead, AsText, AsTuples])
def test_trailing_commas_are_ordinary(read, restkey):
    lines = [HEADER, "1,,,", ",,,,", "1,1,, ,\t,\xa0"]
    assert failure_rate(read(lines, restkey=restkey)) == 0.5


@pytest.mark.parametrize("read", [csv.DictReader, ReadAhead])
@pytest.mark.parametrize("end", [",", ", ", ",,"])
def test_a_comma_that_ends_the_header_may_end_every_row_or_none(end, read):
    header = f"true_rank,selected_rank{end}"
    for own in ("", end):
        assert failure_rate(read([header, f"2,2{own}", ",,,", " ", f"2,{own}"])) == 0.5
    assert refusal(bias, read([header, "2,2", "2"])).startswith("run 1: the row ['2', None")
    for cut in range(3):
        rows = [f"12,12{end}"] * 3
        rows[cut] = "12,1"
        assert refusal(bias, read([header, *rows])).startswith(f"run {cut}: the row ['12', '1', ")
        assert bias(read([header, *rows], restval="")) == -11 / 3


@pytest.mark.parametrize("read", [reader, lambda text: pd.read_csv(io.StringIO(text))])
def test_headings_that_kept_their_quotes(read):
    text = '"seed", "True_rank",  "selected_rank", "s"\n1, 2, 2, "a"\n2, 2, 2, "a"\n3, 2, 5, "b"\n'
    assert bias(read(text), scenario_groups="s") == 1.5


@pytest.mark.parametrize(
    "text",
    [
        '"true_rank", "selected_rank"\n"2", "3"',
        'true_rank, note, selected_rank\n2, "slow, but done", 3',
        'true_rank, "size, n", selected_rank\n2, 50, 3',
    ],
    ids=["a rank", "a long row", "a short row"],
)
def test_a_space_before_a_quote_is_told_to_be_skipped(text):
    assert "skipinitialspace=True" in refusal(failure_rate, reader(text))
    assert bias(reader(text, skipinitialspace=True)) == 1
    assert "skipinitialspace" not in refusal(bias, reader(text.replace('"', "x")))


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
    assert refusal(compare, runs, by=["method", "kk"]) == (
        "some of by=['method', 'kk'] are fields, but not all. If they are labels, one per run, "
        "rename those that are fields. If these are names, there is no field 'kk' among "
        "['method', 'true_rank', 'selected_rank']. Name the right one with by="
    )
    assert list(compare(runs, by=["method", "true_rank"])) == [("b", 1), ("a", 1)]
    assert list(compare(runs, by=["first", "kk"])) == ["first", "kk"]


@pytest.mark.parametrize("make", [list, np.array, pd.Series])
def test_two_columns_of_two_in_one_tuple(make):
    both = make([0, 3]), make([0, 3])
    for call in (bias, partial(BIAS.score, None)):
        assert refusal(call, both).endswith(
            " may be two columns or two (true, selected) pairs. If it is columns, pass them as two "
            "arguments. Otherwise put the pairs in a list"
        )
    assert bias(*both) == BIAS.score(*both)["bias"] == 0
    assert bias(list(both)) == BIAS.score(None, list(both))["bias"] == 3


def test_two_longer_columns_are_not_told_that_they_may_be_pairs():
    assert "in a list" not in refusal(bias, ([0, 3, 3], [0, 3, 3]))


def test_two_pairs_that_cannot_be_columns():
    record = pd.Series({"true_rank": 0, "selected_rank": 3})
    for runs in ([[0, 3], [0, 3]], ((0, 3), (0, 3)), ([0, 3],) * 3, (record, record)):
        assert bias(runs) == 3


SOUND = [Run(2, 2, "a")] * 2
CALLS = {
    "score_runs": score_runs,
    "summarize": summarize,
    "compare": partial(compare, by="true_rank"),
    "scorer": lambda runs, **options: RankSelectionScorer(**options).score(None, runs),
    "runs": lambda runs, **options: difference(runs, SOUND, **options),
    "baseline": partial(difference, SOUND),
}
FILES = {
    "short": ("2,2,a\n2,2", "scenario", "run 1: the row "),
    "unclosed": ('2,2,a\n2,2,"a\n2,1,a', "scenario", "run 1: the cell "),
    "no part": ("2,2,a\n2,2,a", [(None, None)] * 2, "run 0: scenario_groups label "),
    "some names": ("2,2,a\n2,2,a", ["scenario", "x"], "some of scenario_groups="),
    "twins": ("2,2,a\n2,2,a", ["b", "B"], "in the labels of scenario_groups"),
}


@pytest.mark.parametrize("entry", CALLS)
@pytest.mark.parametrize("fault", FILES)
def test_each_entry_point_refuses_and_tells_of_the_used_reader(fault, entry):
    rows, groups, cause = FILES[fault]
    call = partial(CALLS[entry], scenario_groups=groups)
    message = refusal(call, reader(f"true_rank,selected_rank,scenario\n{rows}\n"))
    assert cause in message
    # These labels are refused before the reader is begun.
    is_unread = fault == "no part" and entry in ("scorer", "baseline")
    is_unread |= (fault, entry) == ("some names", "baseline")
    assert message.endswith(AGAIN) != is_unread


UNEVEN = [Run(2, 2, "a")] * 9 + [Run(2, 1, "b")]  # 0.9 if pooled, and 0.5 by scenario.
ATTRIBUTES = {
    "scenario_groups": "scenario",
    "on_failure": "drop",
    "fields": ("k", "j"),
    "metrics": ["mae"],
    "on_undefined": "warn",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("decorate", [lambda kind: kind, dataclass(frozen=True)], ids=["", "data"])
@pytest.mark.parametrize("name", ATTRIBUTES)
def test_an_option_set_as_a_class_attribute(name, decorate):
    value = ATTRIBUTES[name]
    custom = decorate(type("Custom", (RankSelectionScorer,), {name: value}))
    with pytest.raises(TypeError) as caught:
        custom()
    assert str(caught.value) == (
        f"Custom sets {name} as a class attribute, which would be ignored. Remove the attribute. "
        f"If you want its value, give the argument {name}={value!r}"
    )
    with pytest.raises(TypeError, match=r"^Child sets "):
        type("Child", (custom,), {})()
    assert vars(custom(**{name: value})) == vars(RankSelectionScorer(**{name: value}))


@pytest.mark.parametrize("policy", ["raise", "RAISE".lower()], ids=["interned", "not"])
def test_a_default_that_is_passed_against_a_class_attribute_is_told_to_remove_it(policy):
    class Custom(RankSelectionScorer):
        on_failure = "drop"

    with pytest.raises(TypeError, match="Remove the attribute"):
        Custom(on_failure=policy)
    assert Custom(on_failure="penalize").score([0, 2, 2], [0, 2, None])["power_rate"] == 0.5
    del Custom.on_failure
    assert Custom(on_failure=policy).on_failure == "raise"


@pytest.mark.parametrize("slots", [False, True])
def test_a_dataclass_may_give_an_option_a_new_default(slots):
    @dataclass(frozen=True, kw_only=True, slots=slots)
    class Custom(RankSelectionScorer):
        scenario_groups: str = "scenario"
        metrics: list = field(default_factory=lambda: ["exact_rate"])

    class Child(Custom):
        pass

    assert Custom().score(UNEVEN) == Child().score(UNEVEN) == {"exact_rate": 0.5}
    assert replace(Custom(), scenario_groups=None).score(UNEVEN) == {"exact_rate": 0.9}


def test_a_class_attribute_that_is_passed_on_or_changes_nothing():
    class Custom(RankSelectionScorer):
        scenario_groups = "scenario"
        fields = ("true_rank", "selected_rank")

        def __init__(self):
            super().__init__(scenario_groups=self.scenario_groups, metrics=["exact_rate"])

    assert Custom().score(UNEVEN) == {"exact_rate": 0.5}
