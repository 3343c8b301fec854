"""Printed tables, as a terminal and a Markdown parser see them."""

import html
import re
from random import Random

import numpy as np
import pytest
from cmarkgfm import Options, github_flavored_markdown_to_html
from markdown_it import MarkdownIt

from rank_scorer import Estimate, compare, difference, summarize
from rank_scorer.metrics import METRICS

MARKDOWN = MarkdownIt("gfm-like")
UNSAFE = Options.CMARK_OPT_UNSAFE
TABLE_TAGS = ("table", "thead", "tbody", "tr", "th", "td")
SUMMARY = """\
| metric       | value |    se |    low |  high |  n |
|:-------------|------:|------:|-------:|------:|---:|
| exact_rate   | 0.800 | 0.126 |  0.490 | 0.943 | 10 |
| mae          | 1.300 | 1.193 |  0.000 | 5.358 | 10 |
| over_rate    | 0.100 | 0.095 |  0.018 | 0.404 | 10 |
| under_rate   | 0.100 | 0.095 |  0.018 | 0.404 | 10 |
| type_i_rate  |   NaN |   NaN |    NaN |   NaN |  0 |
| power_rate   | 0.900 | 0.095 |  0.596 | 0.982 | 10 |
| bias         | 1.100 | 1.215 | -3.076 | 5.276 | 10 |
| failure_rate | 0.000 | 0.000 |  0.000 | 0.278 | 10 |

low and high are the ends of the 95% confidence interval.

- type_i_rate is NaN because there are no null runs (true rank 0)."""
TABLE = """\
| method |   exact_rate |            mae |    over_rate |   under_rate | type_i_rate |   power_rate | failure_rate |
|:-------|-------------:|---------------:|-------------:|-------------:|------------:|-------------:|-------------:|
| a      | 0.500 ±0.405 |  0.500 ±1.640  | 0.500 ±0.405 | 0.000 ±0.658 |         NaN | 1.000 ±0.658 | 0.000 ±0.658 |
| b      | 0.500 ±0.405 | 20.000 ±47.577 | 0.500 ±0.405 | 0.000 ±0.658 |         NaN | 1.000 ±0.658 | 0.000 ±0.658 |
| c, 1   |          NaN |            NaN |          NaN |          NaN |         NaN |          NaN | 1.000 ±0.658 |

± is the wider side of the 95% confidence interval.

- type_i_rate is NaN because there are no null runs (true rank 0).
- For 'c, 1': exact_rate, mae, over_rate, under_rate, power_rate and bias are NaN because every run failed."""  # noqa: E501


def first_cells(table):
    return [line[2:].split(" | ")[0] for line in str(table).splitlines()[2 : 2 + len(table)]]


def labelled(*labels):
    return compare(1, [1] * len(labels), by=iter(labels))


def test_a_summary_prints_every_figure():
    summary = summarize(2, [2, 2, 1, 2, 14, 2, 2, 2, 2, 2])
    assert str(summary) == summary._repr_markdown_()
    assert str(summary) == SUMMARY


def test_a_table_prints_margins_and_explains_each_nan_once():
    methods = ["a", "a", "b", "b", ("c", 1), ("c", 1)]
    table = compare(2, [2, 3, 2, 42, None, None], by=methods, on_failure="drop")
    assert str(table) == table._repr_markdown_()
    assert str(table) == TABLE


def test_labels_of_several_fields_print_as_a_column_each():
    runs = {
        "true_rank": [1] * 2,
        "selected_rank": [1] * 2,
        "*m*": "a|b",
        "n": (50, 50),
        "snr": None,
    }
    table = compare(runs, by=["*m*", "n"], scenario_groups=["n", "snr"], metrics=["over_rate"])
    assert str(table).splitlines()[:3] == [
        "| `*m*` | n  |    over_rate |",
        "|:------|:---|-------------:|",
        "| a\\|b  | 50 | 0.000 ±0.658 |",
    ]
    assert str(table["a|b", 50].scenarios).splitlines()[:3:2] == [
        "| n  | snr  |    over_rate |",
        "| 50 | None | 0.000 ±0.658 |",
    ]


def test_a_label_of_one_field_prints_under_its_name():
    runs = {"true_rank": 1, "selected_rank": [1], "n": 50, "cell": [("a", 1)]}
    table = compare(runs, by="n", scenario_groups=["cell"])
    assert str(table).startswith("| n  | ")
    assert str(table[50].scenarios).startswith("| cell | ")
    assert first_cells(table[50].scenarios) == ["a, 1"]


@pytest.mark.parametrize(
    ("confidence", "percent"),
    [(0.9, "90"), (1 - 0.05 / 3, "98.333"), (np.float32(0.95), "95"), (1 - 1e-7, "99.99999")],
)
def test_every_printed_result_gives_its_confidence(confidence, percent):
    runs, options = [(0, 0), (1, 1)] * 2, {"scenario_groups": [1] * 4, "confidence": confidence}
    table, gap = compare(runs, by=[1] * 4, **options), difference(runs, runs, **options)
    for result in (table, table[1], table[1].scenarios, gap, gap.scenarios[1]):
        assert str(result).endswith(f" of the {percent}% confidence interval.")
    assert table[1].notes == gap.notes == ()


def test_nan_is_spelt_so_only_in_figures(monkeypatch):
    monkeypatch.setitem(METRICS, "dominant_rate", METRICS["mae"])
    header, _, row, *_ = str(compare(1, [1], by=["nan"], metrics=["dominant_rate"])).splitlines()
    assert (header, row) == ("| method | dominant_rate |", "| nan    |    0.000 ±NaN |")


def test_no_figure_prints_as_minus_zero():
    selected = [0] + [1] * 2500
    table = compare(1, selected, by=[1] * len(selected), metrics=["bias"])
    assert "| 0.000 ±0.003 |" in str(table)
    assert "| bias   | 0.000 |" in str(table[1])


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        (".3f", "0.000 [-0.105, 0.182]"),
        ("+.1%", "+0.0% [-10.5%, +18.2%]"),
        ("5.1f", "  0.0 [ -0.1,   0.2]"),
        (".1e", "-1.0e-04 [-1.0e-01, 1.8e-01]"),
        ("", "Estimate(value=-0.0001, se=0.1, low=-0.105, high=0.182, n=9)"),
    ],
)
def test_an_estimate_takes_a_format(spec, text):
    assert format(Estimate(-0.0001, 0.1, -0.105, 0.182, 9), spec) == text


def test_an_undefined_estimate_takes_a_format():
    assert f"{summarize(1, 1)['type_i_rate']:.3f}" == "nan [nan, nan]"


def test_notes_stay_short_when_every_row_has_its_own():
    table = compare(1, [1] * 40, by=range(40), scenario_groups=range(40), metrics=["failure_rate"])
    notes = str(table).split("\n\n")[2].splitlines()
    assert len(notes) == 11
    assert notes[-1].endswith(" more: see the notes of each row.")
    assert "counts in scenario '39'" in table[39].notes[0]


def test_pooled_runs_have_no_scenarios_to_print():
    header, _, blank, note = str(summarize(1, 1).scenarios).splitlines()
    assert header.startswith("| scenario | exact_rate | mae |")
    assert (blank, note) == (
        "",
        "- The runs were pooled. Give scenario_groups to see each scenario.",
    )


def test_scenarios_show_failures_if_those_are_allowed():
    scenarios = summarize(1, [1], scenario_groups=[1], on_failure="drop").scenarios
    assert str(scenarios).splitlines()[0].endswith("| failure_rate |")


def test_a_small_margin_does_not_print_as_zero():
    ranks = np.ones(10**4)
    assert "| 1.0000 ±0.0004 |" in str(compare(ranks, ranks, by=ranks))
    assert "| 1.0000 | 0.0000 |  0.9996 | 1.0000 |" in str(summarize(ranks, ranks))
    assert "| 1.000 ±0.000 |" in str(compare(1, [1], by=[1], confidence=1e-300))


def test_notes_stay_short_for_many_scenarios():
    summary = summarize([0, 1] * 500, [1] * 1000, scenario_groups=range(1000))
    for printed in (summary, summary.scenarios):
        assert len(str(printed).split("\n\n")[2]) < 700


@pytest.mark.parametrize(
    "label", ["n<p", "n > p", "p<=5", "a_b", "R&D", "snr=0.5 (weak)", "é", "fa.parallel"]
)
def test_an_ordinary_label_prints_as_it_is(label):
    assert first_cells(labelled(label))[0].rstrip() == label


AWKWARD = [
    *("a|b", "a\\|b", "a\\", "*a*", "_a_", "__init__", "`a`", "~~a~~", "$a$", "n<p", "``*``"),
    *("[a](b)", "![a](b)", "&amp;", "&#60;", "<b>a</b>", "a<b>", "<img src=x onerror=y>", "[^1]"),
    *("<!-- a -->", "<?a?>", "<a:b>", "<a@b.c>", "x<IMG\nsrc=y>", "<script", "a<b c='>'"),
    *("x<b title=\n>y", "https://a.example", "WWW.example.com", "a@b.example", "example.com"),
]


def assert_stays_text(label):
    printed = str(compare([0, 0, 1, 1], [1] * 4, by=[label, label, "x>", "x>"]))
    for markup in (MARKDOWN.render(printed), github_flavored_markdown_to_html(printed, UNSAFE)):
        page = re.sub("</?code>", "", markup)
        assert set(re.findall(r"</?([^\s>]+)", page)) == {*TABLE_TAGS, "p", "ul", "li"}, label
        cells = [html.unescape(cell) for cell in re.findall("<t[dh] .*?>(.*)</t", page)]
        assert cells[7::7] == [label.replace("\n", "\\n"), "x>"]
        assert html.unescape(page.split("<li>")[1]).startswith(f"For {label!r}: ")


@pytest.mark.parametrize("label", AWKWARD)
def test_an_awkward_label_stays_text_in_cells_and_notes(label):
    assert_stays_text(label)


@pytest.mark.no_cover
def test_any_jumble_of_markup_stays_text():
    pieces = [*"\\|`*_~<>[]()!&#;:@/=.'\" \nab1", "<b ", "www.", "http://", ".com", "&lt;"]
    rng = Random(0)
    for _ in range(1000):
        assert_stays_text("".join(rng.choices(pieces, k=rng.randint(1, 8))).strip() or "a")


@pytest.mark.parametrize("label", ["@horn", "#12", ":smile:", "$a$"])
def test_what_only_github_acts_on_is_printed_as_code(label):
    assert first_cells(labelled(label))[0].rstrip() == f"`{label}`"


def test_control_characters_are_spelt_out():
    label = "a\n\r\t\x00\x1b[31m\u202e\u2028\ud800b"
    assert first_cells(labelled(label)) == [r"`a\n\r\t\x00\x1b[31m\u202e\u2028\ud800b`"]
    assert str(labelled(label, "b")).replace("\n", "").isprintable()


def test_wide_and_combining_characters_keep_the_columns_aligned():
    labels = ["主成分\uff21", "x\u0302\u20dd", "abc"]
    assert first_cells(labelled(*labels)) == [labels[0], labels[1] + " " * 7, "abc" + " " * 5]
