"""Summaries and tables as mappings, and their notes."""

import copy
import dataclasses
import math
import pickle

import pandas as pd
import polars as pl
import pytest
from oracle import EIGHT, POLICIES, exactly, random_runs, spelt

from rank_scorer import Estimate, Run, Summary, SummaryTable, compare, difference, summarize

NO_NULLS = "type_i_rate is NaN because there are no null runs (true rank 0)."
RUNS = [Run(0, 0, "b"), Run(0, 1, "b"), Run(2, 2, "a"), Run(2, 1, "a"), Run(2, 2, "a")]


def notes(runs, **options):
    return summarize([Run(*run) for run in runs], on_failure="drop", **options).notes


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("make", [iter, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("groups", [None, "s", ["s", "k"]])
def test_compare_equals_summarize_on_each_method(make, groups):
    for seed in range(9):
        policy = POLICIES[seed % 3]
        rows = [
            {"method": method, "k": true, "j": selected and selected // share, "s": f"s{label}"}
            for true, selected, label in random_runs(seed, policy != "raise")
            for share, method in enumerate("cab", 1)
        ]
        options = {"scenario_groups": groups, "on_failure": policy, "fields": ("k", "j")}
        table = compare(make(rows), by="method", confidence=0.8, **options)
        assert list(table) == list("cab")
        for method, summary in table.items():
            own = (row for row in rows if row["method"] == method)
            alone = summarize(own, confidence=0.8, **options)
            assert spelt(summary) == spelt(alone)
            assert spelt(summary.scenarios) == spelt(alone.scenarios)
            assert summary.notes == alone.notes


def test_by_takes_every_form_beside_every_form_of_scenario_groups():
    rows = [{"true_rank": 1, "selected_rank": i, "a": i % 2, "b": i // 2} for i in range(4)]
    forms = {"a": [0, 1], ("a", "b"): [(0, 0), (1, 0), (0, 1), (1, 1)], (7, 7, 5, 5): [7, 5]}
    for runs in (rows, pd.DataFrame(rows)):
        for by, methods in forms.items():
            for groups, labels in forms.items():
                table = compare(runs, by=by, scenario_groups=groups)
                assert list(table) == methods
                assert {label for s in table.values() for label in s.scenarios} == set(labels)


def test_each_scenario_is_summarized_as_if_alone():
    options = {"on_failure": "penalize", "confidence": 0.8}
    runs = [*RUNS, Run(2, None, "a")]
    scenarios = summarize(runs, scenario_groups="scenario", **options).scenarios
    assert list(scenarios) == ["b", "a"]
    for label, summary in scenarios.items():
        alone = summarize([run for run in runs if run.scenario == label], **options)
        assert (summary, summary.notes, len(summary.scenarios)) == (alone, alone.notes, 0)


def test_failed_runs_stop_a_summary_by_default():
    with pytest.raises(ValueError, match="no selected rank"):
        summarize(1, [None])
    with pytest.raises(ValueError, match="no selected rank"):
        compare(1, [None], by=["a"])


@pytest.mark.parametrize(
    ("policy", "metrics", "counted"),
    [
        ("penalize", ["mae", "exact_rate", "bias"], ["80 runs were left out of mae and bias"]),
        (
            "drop",
            ["type_i_rate", "power_rate"],
            ["1 run was left out of type_i_rate", "79 runs were left out of power_rate"],
        ),
        ("penalize", ["exact_rate"], []),
        ("drop", ["mae", "failure_rate"], []),
        ("drop", None, []),
    ],
)
def test_chosen_metrics_do_not_hide_failures(policy, metrics, counted):
    runs = [(0, 0), (2, 2)] * 10 + [(0, None)] + [(2, None)] * 79
    options = {"on_failure": policy, "metrics": metrics, "scenario_groups": ["s"] * 100}
    table = compare(runs, by=["flaky"] * 100, **options)
    for summary in (table["flaky"], table["flaky"].scenarios["s"]):
        assert [note.split(" because ")[0] for note in summary.notes] == counted
    assert all(count in str(table) for count in counted)


def test_metrics_choose_what_every_part_of_a_result_holds():
    names = ["bias", "power_rate"]
    options = {"by": [1] * 5, "scenario_groups": "scenario"}
    table, whole = compare(RUNS, metrics=iter(names), **options), compare(RUNS, **options)
    summary = table[1]
    assert summary == summarize(RUNS, scenario_groups="scenario", metrics=names)
    assert list(summary.items()) == [(name, whole[1][name]) for name in names]
    assert [record["metric"] for record in summary.scenarios.to_records()] == names * 2
    assert summary.scenarios["a"].notes == ()
    for printed in (table, summary.scenarios):
        assert str(printed).splitlines()[0].replace(" ", "").endswith("|bias|power_rate|")
    assert repr(summary) == "<Summary: bias=0.08333, power_rate=0.6667>"
    assert summarize(1, [1], metrics=["bias"]).notes == (
        "se is NaN for bias because only one run counts. So there is no interval for bias.",
    )


def test_notes_on_failed_runs():
    assert notes([(2, None)] * 2) == (
        "exact_rate, mae, over_rate, under_rate, power_rate and bias are NaN "
        "because every run failed.",
        NO_NULLS,
    )
    assert notes([(0, None), (2, 2), (2, 2)]) == (
        "type_i_rate is NaN because every null run failed.",
    )


def test_notes_name_a_few_scenarios_and_count_the_rest():
    def lose(count):
        runs = [run for i in range(count) for run in [(0, 0, i), (0, 0, i), (2, None, i)]]
        (note,) = notes([*runs, (2, 2, 0.5), (2, 2, 0.5)], scenario_groups="scenario")
        return note.removeprefix("power_rate is NaN because every signal run failed in ")

    assert lose(1) == "scenario '0'."
    assert lose(2) == "scenarios '0' and '1'."
    assert lose(3) == "scenarios '0', '1' and '2'."
    assert lose(4) == "scenarios '0', '1', '2' and 1 more."


def test_notes_on_single_runs():
    assert notes([(0, 0), (2, 2), (2, 2)]) == (
        "se is NaN for type_i_rate because only one run counts.",
    )
    assert notes([(2, 2, ("a", 1)), (2, 2, "b"), (2, 3, "b")], scenario_groups="scenario") == (
        NO_NULLS,
        "se is NaN for exact_rate, mae, over_rate, under_rate, power_rate, bias and failure_rate "
        "because only one run counts in scenario 'a, 1'. "
        "So there is no interval for mae and bias.",
    )


def test_scenarios_of_one_run_each_are_told_to_pool():
    runs = [(0, 0, "a"), (2, 2, "b"), (2, 3, "c")]
    assert " ".join(notes(runs, scenario_groups="scenario")).count("pool") == 1
    assert "pool" not in " ".join(notes([*runs, (2, None, "c")], scenario_groups="scenario"))
    assert "pool" not in " ".join(notes(runs[:1]))


@pytest.mark.parametrize("policy", ["drop", "penalize"])
def test_each_nan_is_explained_once_and_nothing_else_is(policy):
    for seed in range(100):
        runs = [Run(*run) for run in random_runs(seed)]
        summary = summarize(runs, scenario_groups="scenario", on_failure=policy)
        for name, estimate in summary.items():
            mentions = sum(name in note.split(" because ")[0] for note in summary.notes)
            assert mentions == math.isnan(estimate.se)


def test_records():
    table = compare(RUNS, by="scenario", on_failure="drop")
    records = table["a"].to_records()
    assert [record["metric"] for record in records] == list(table["a"]) == EIGHT
    assert records[1] == {"metric": "mae", **dataclasses.asdict(table["a"]["mae"])}
    assert spelt(table)[8:] == [exactly({"label": "a", **record}) for record in records]
    frame = pd.DataFrame(table.to_records())
    assert list(frame) == ["label", "metric", "value", "se", "low", "high", "n"]


def test_results_are_read_only():
    table = compare(RUNS, by="scenario", on_failure="drop")
    summary = table["a"]
    assert (type(table), type(summary), len(table), len(summary)) == (SummaryTable, Summary, 2, 8)
    for mapping, key in [(table, "a"), (summary, "mae")]:
        with pytest.raises(TypeError):
            mapping[key] = None
        with pytest.raises(KeyError):
            mapping["other"]
    for result, name in [(table, "other"), (summary, "notes"), (summary["mae"], "value")]:
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(result, name, None)


def test_copies_are_equal_despite_nan():
    table = compare(RUNS, by=[1, 1, 2, 2, 2], scenario_groups="scenario")
    for twin in (pickle.loads(pickle.dumps(table)), copy.deepcopy(table)):
        assert (twin, str(twin), str(twin[1].scenarios)) == (
            table,
            str(table),
            str(table[1].scenarios),
        )
        assert set(twin[1].values()) == set(table[1].values())


def test_estimates_differ_in_any_figure():
    estimate = Estimate(0.5, 0.1, 0.3, 0.7, 25)
    for field in dataclasses.fields(estimate):
        assert estimate != dataclasses.replace(estimate, **{field.name: math.nan})
        assert estimate != dataclasses.replace(estimate, **{field.name: 1})
    assert estimate != 0.5


def test_a_repr_claims_no_number_of_runs():
    runs, options = [(0, 0)] * 2 + [(3, 3)] * 98, {"metrics": ["type_i_rate"]}
    for summary in (summarize(runs, **options), difference(runs, runs, **options)):
        assert repr(summary) == "<Summary: type_i_rate=0>"


def test_failed_runs_are_counted_over_all_scenarios():
    runs = [(2, None)] * 5 + [(2, 2)] * 4
    options = {"scenario_groups": list("aabbbaabb"), "on_failure": "drop", "metrics": ["mae"]}
    assert summarize(runs, **options).notes == (
        "5 runs were left out of mae because the method failed.",
    )


def test_repr():
    table = compare(RUNS, by="scenario", on_failure="drop")
    assert repr(table) == "<SummaryTable by scenario: 'b' and 'a'>"
    assert repr(table["a"].scenarios) == "<SummaryTable by scenario: empty>"
    assert repr(table["a"]) == (
        "<Summary: exact_rate=0.6667, mae=0.3333, over_rate=0, under_rate=0.3333, "
        "type_i_rate=nan, power_rate=0.6667, bias=-0.3333, failure_rate=0>"
    )
