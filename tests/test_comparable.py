"""No row of a table wins by lacking runs. `test_causes.py` follows each cure to its end."""

from dataclasses import replace
from itertools import combinations, product

import pandas as pd
import pytest
from recipes import EXAMPLES

from rank_scorer import Run, compare, exact_rate, summarize

RUNS = pd.read_csv(EXAMPLES / "results.csv", keep_default_na=False)
WEAK = (RUNS.method == "gavish") & (RUNS.scenario == "weak")
MISSES = WEAK & (RUNS.selected_rank != RUNS.true_rank)  # Without them, gavish would be the best.
GROUPS = ["scenario", "n"]
TRUE_RATES = {"horn": 0.898, "gavish": 0.777, "kaiser": 0.088}
FACTORS = "Name each data factor's field in scenario_groups, even if it is in by"
SETTINGS = "Name the method's settings in by alone"
REST = "If runs are missing or repeated, read help(compare) before you add or delete any"
STEPS = f"Mend any mistyped label. {FACTORS}. {SETTINGS}. {REST}"
DIFFERENT = (
    "The rows are averaged over different scenarios. For a breakdown by a factor of the data, name "
    f"its field in both by and scenario_groups, and not a list of its labels. {SETTINGS}. {REST}."
)


def rates(runs, by="method", groups=GROUPS, **options):
    table = compare(runs, by=by, scenario_groups=groups, **options)
    return {label: round(summary["exact_rate"].value, 3) for label, summary in table.items()}


def notes(runs, by="method", groups=GROUPS, **options):
    table = compare(runs, by=by, scenario_groups=groups, metrics=["mae"], **options)
    return {label: summary.notes for label, summary in table.items() if summary.notes}


def refusal(runs, **options):
    with pytest.raises(ValueError, match=r"^the row ") as caught:
        rates(runs, **options)
    return str(caught.value)


@pytest.mark.parametrize("policy", ["raise", "penalize", "drop"])
@pytest.mark.parametrize("step", [1, -1], ids=["after horn", "before horn"])
def test_a_row_that_lacks_a_scenario(step, policy):
    runs = RUNS[~WEAK & (RUNS.method != "kaiser")][::step]
    assert refusal(runs, groups="scenario", on_failure=policy) == (
        f"the row 'gavish' shares some scenarios with 'horn', but lacks 'weak'. {STEPS}"
    )


@pytest.mark.parametrize("policy", ["raise", "penalize"])
def test_the_same_row_if_the_runs_are_pooled(policy):
    assert refusal(RUNS[~WEAK], groups=None, on_failure=policy) == (
        f"the row 'gavish' has fewer runs than 'horn': 400 against 600. {STEPS}"
    )


@pytest.mark.parametrize("options", [{}, {"replicate": "seed"}, {"on_failure": "penalize"}])
def test_a_row_that_lacks_runs_within_a_scenario(options):
    assert refusal(RUNS[~MISSES], groups="scenario", **options) == (
        f"the row 'gavish' has fewer runs than 'horn' in scenario 'weak': 67 against 200. {STEPS}"
    )


@pytest.mark.parametrize("lost", [WEAK, MISSES], ids=["a scenario", "runs"])
def test_the_error_keeps_to_70_words_for_an_iterator_and_labels_of_two_parts(lost):
    message = refusal(iter(RUNS[~lost].to_dict("records")), by=["method", "n"])
    assert message.endswith("before you retry")
    assert len(message.split()) <= 70


@pytest.mark.parametrize("label", [0, 0.0, False])
def test_a_scenario_whose_label_is_falsy_is_still_named(label):
    message = refusal([(1, 1)] * 3, by=list("aab"), groups=[label] * 3)
    assert f" than 'a' in scenario {label}: 1 against 2. " in message


@pytest.mark.parametrize("replicate", [None, "seed"])
def test_under_drop_only_the_short_row_gets_a_note(replicate):
    options = {"groups": "scenario", "on_failure": "drop", "replicate": replicate}
    assert notes(RUNS[~MISSES], **options) == {
        "gavish": (
            "This row has fewer runs than 'horn' in scenario 'weak': 67 against 200. The cure "
            "depends on the cause: see help(compare).",
        )
    }
    assert rates(RUNS[~MISSES], **options)["gavish"] == 0.998
    assert notes(RUNS, **options) == {}


@pytest.mark.parametrize("groups", [None, "scenario", GROUPS])
def test_retries_that_were_appended_name_the_row_that_has_them(groups):
    retries = RUNS[MISSES].assign(selected_rank=2)
    runs = pd.concat([RUNS, retries])
    assert refusal(runs, groups=groups).startswith("the row 'horn' has fewer runs than 'gavish'")
    noted = notes(runs, groups=groups, on_failure="drop")
    assert [" than 'gavish'" in note for (note,) in noted.values()] == [True, True]


def test_copies_in_one_scenario_do_not_make_up_for_another():
    runs = pd.concat([RUNS.drop(index=[0, 100]), RUNS[200:202]])
    noted = notes(runs, on_failure="drop")
    assert "('null', 50): 99 against 100. It is short in 2 scenarios. The" in noted["horn"][0]
    assert "than 'horn' in scenario ('strong', 50): 100 against 102. The" in noted["kaiser"][0]


def test_every_run_counts_whatever_the_metrics_take():
    runs = [(0, 0), (0, 0), (2, None), (0, 0), (0, 0), (2, 2)]
    options = {"groups": None, "on_failure": "penalize", "metrics": ["type_i_rate", "exact_rate"]}
    assert rates(runs, list("aaabbb"), **options) == {"a": 0.667, "b": 1}
    assert ": 2 against 3. " in refusal(runs[:-1], by=list("aaabb"), **options)


@pytest.mark.parametrize("groups", [None, GROUPS])
@pytest.mark.parametrize(("field", "typo"), [("scenario", "wek"), ("method", "horn."), ("n", 500)])
def test_one_stray_cell(field, typo, groups):
    typed = RUNS.assign(**{field: RUNS[field].mask(RUNS.index == 7, typo)})
    if groups or field == "method":
        assert refusal(typed, groups=groups).endswith(STEPS)
    mended = typed.assign(**{field: typed[field].replace(typo, RUNS[field][7])})
    assert rates(mended, groups=groups) == TRUE_RATES


@pytest.mark.parametrize("groups", [[], ["scenario"]])
def test_a_breakdown_of_planned_sizes_is_told_to_name_its_factor(groups):
    runs = RUNS[(RUNS.n == 50) | (RUNS.seed < 20)]
    by = ["method", "n"]
    message = refusal(runs, by=by, groups=groups or None)
    assert message.startswith("the row ('horn', 200) has fewer runs than ('horn', 50)")
    assert FACTORS in message
    cured = compare(runs, by=by, scenario_groups=[*groups, "n"], replicate="seed")
    for label, own in runs.groupby(by):
        alone = summarize(own, scenario_groups=groups or None, replicate="seed")
        assert (cured[label], cured[label].notes) == (alone, ())
    message = refusal(runs[:-1], by=by, groups=[*groups, "n"])
    assert message.startswith("the row ('kaiser', 200) has fewer runs than ('horn', 200) in ")


def test_a_breakdown_of_an_uneven_design_is_told_to_name_its_factor():
    cells = [(2, 10, 2), (2, 50, 3), (20, 50, 20)]  # A large rank needs a large p.
    runs = pd.DataFrame(
        [(method, *cell) for method in "ab" for cell in cells],
        columns=["method", "true_rank", "p", "selected_rank"],
    )
    by = ["method", "true_rank"]
    assert FACTORS in refusal(runs, by=by, groups="p")
    cured = rates(runs, by, ["p", "true_rank"])
    assert cured == {("a", 2): 0.5, ("a", 20): 1, ("b", 2): 0.5, ("b", 20): 1}
    assert cured["a", 2] == exact_rate(runs[:2], scenario_groups="p")


def test_a_breakdown_does_not_hide_a_lost_scenario():
    message = refusal(RUNS[~WEAK], by=["method", "n"])
    assert message.startswith("the row ('gavish', 50) shares some scenarios with ('horn', 50), ")


def test_a_breakdown_that_is_labelled_per_run():
    sizes = [50, 50, 500]
    runs = [(2, 2), (2, 1), (2, 2)]
    assert FACTORS in refusal(runs, by=sizes, groups=None)
    assert rates(runs, sizes, sizes) == {50: 0.5, 500: 1}


def test_rows_that_share_no_scenario_are_scored_with_one_note():
    runs = [Run(2, 2, "a")] * 4 + [Run(2, 1, "b")] * 3
    by = list("xxzzyyy")
    assert rates(runs, by, "scenario") == {"x": 1, "z": 1, "y": 0}
    assert notes(runs, by, "scenario") == dict.fromkeys("xzy", (DIFFERENT,))
    table = compare(runs, by=by, scenario_groups="scenario", metrics=["mae"])
    assert str(table).endswith(f"interval.\n\n- {DIFFERENT}")


def breakdown(by, groups, lacking=()):
    cells = [(m, n, p) for m in "ab" for n in (10, 20) for p in (5, 6) if (n, p) not in lacking]
    rows = [
        {"method": m, "n": n, "N": p, "p": p, "true_rank": 1, "selected_rank": 1}
        for m, n, p in cells * 2
    ]
    noted = notes(rows, by, groups)
    assert notes(pd.DataFrame(rows), by, groups) == noted
    return set(noted.values())


@pytest.mark.parametrize(
    ("by", "groups"),
    [(["method", "n"], ["n", "p"]), (["P", "method"], "p"), ("n", ["p", "n"]), (["n"], "n")],
)
def test_a_breakdown_by_a_field_of_the_scenarios_needs_no_note(by, groups):
    assert breakdown(by, groups) == set()


def test_a_breakdown_by_what_the_scenarios_imply_is_given_a_cure_that_works():
    assert breakdown(["method", "p"], "N") == {(DIFFERENT,)}  # N is a copy of p.
    assert breakdown(["method", "p"], ["N", "p"]) == set()


@pytest.mark.parametrize("listed", [["by"], ["groups"], ["by", "groups"]], ids=str)
def test_a_breakdown_by_lists_of_labels_loses_its_note_once_the_fields_are_named(listed):
    named = {"by": ["method", "n"], "groups": GROUPS}
    lists = {option: list(RUNS[named[option]].itertuples(index=False)) for option in listed}
    assert set(notes(RUNS, **named | lists).values()) == {(DIFFERENT,)}
    assert notes(RUNS, **named) == {}
    assert rates(RUNS, **named) == rates(RUNS, **named | lists)


def test_fields_that_differ_only_in_case_are_not_shared():
    assert breakdown("n", "N", lacking=[(10, 5), (20, 6)]) == {(DIFFERENT,)}


@pytest.mark.parametrize("by", [["method", "n"], ["N", "method"]])
def test_methods_that_share_no_scenario_at_one_level_of_a_breakdown_get_a_note(by):
    own_scenario = RUNS.method.map({"horn": "weak", "gavish": "strong", "kaiser": "strong"})
    kept = (RUNS.n == 200) | (RUNS.scenario == own_scenario)
    noted = notes(RUNS[kept], by)
    assert [set(label) for label in noted] == [{method, 50} for method in TRUE_RATES]
    assert set(noted.values()) == {(DIFFERENT,)}
    assert notes(RUNS, by) == {}


def test_a_level_is_all_the_fields_that_both_options_name():
    by = ["method", "n", "p"]
    assert breakdown(by, ["n", "p"], lacking=[(10, 5)]) == set()
    assert breakdown(by, ["n", "N"]) == {(DIFFERENT,)}


def test_a_level_is_the_whole_of_a_tuple_that_one_field_holds():
    rows = [
        {"shape": shape, "true_rank": 1, "selected_rank": 1} for shape in [(50, 5), (50, 10)] * 2
    ]
    assert notes(rows, "shape", "shape") == {}
    copied = [{**row, "copy": row["shape"]} for row in rows]
    assert notes(copied, "shape", "copy") == dict.fromkeys([(50, 5), (50, 10)], (DIFFERENT,))


def printed_notes(selections):
    by = [method for method, own in enumerate(selections) for _ in own]
    selected = [rank for own in selections for rank in own]
    table = compare(2, selected, by=by, on_failure="drop", metrics=["mae"])
    return [line for line in str(table).splitlines() if line.startswith("- ")]


def test_equally_short_rows_share_one_printed_note():
    assert printed_notes([[2] * 6] + [[2] * 5] * 11) == [
        "- For '1', '2', '3' and 8 more: This row has fewer runs than 0: 5 against 6. The cure "
        "depends on the cause: see help(compare)."
    ]


def test_rows_of_many_sizes_do_not_crowd_out_the_reason_for_a_nan():
    printed = printed_notes([[2] * size for size in range(20, 5, -1)] + [[None] * 20])
    assert "- For '15': mae is NaN because every run failed." in printed
    assert printed[10:] == ["- And 6 more: see the notes of each row."]


def test_counts_of_failures_do_not_crowd_out_a_short_row_or_a_nan():
    failing = [[None] * lost + [2] * (20 - lost) for lost in range(1, 15)]
    printed = " ".join(printed_notes([*failing, [2] * 5, [None] * 20]))
    assert "For '14': This row has fewer runs" in printed
    assert "For '15': mae is NaN" in printed


@pytest.mark.parametrize("blank", ["", " "])
def test_a_blank_note_is_printed_like_any_other(blank):
    table = compare(2, [2] * 4, by=list("aabb"), metrics=["mae"])
    rows = {"a": replace(table["a"], notes=(blank, "Checked.")), "b": table["b"]}
    assert str(replace(table, _items=rows)).endswith(f"- For 'a': {blank}\n- For 'a': Checked.")


def test_a_blank_first_row_does_not_hide_the_note():
    rows = [{"m": m, "s": m, "true_rank": 1, "selected_rank": 1} for m in "aabb"]
    assert notes([{"": ""}, *rows], "m", "s") == {"a": (DIFFERENT,), "b": (DIFFERENT,)}


@pytest.mark.no_cover
@pytest.mark.parametrize("policy", ["raise", "drop"])
@pytest.mark.parametrize(("scenarios", "sizes"), [(2, (0, 1, 2)), (3, (0, 1))])
def test_every_design_of_three_rows(scenarios, sizes, policy):
    designs = [own for own in product(sizes, repeat=scenarios) if any(own)]
    for rows in product(designs, repeat=3):
        runs = [
            {"method": method, "s": label, "true_rank": 1, "selected_rank": 1}
            for method, own in enumerate(rows)
            for label, size in enumerate(own)
            for _ in range(size)
        ]
        sharing = [(a, b) for a, b in combinations(rows, 2) if any(map(min, a, b))]
        lacks = any(list(map(bool, a)) != list(map(bool, b)) for a, b in sharing)
        if lacks or (policy == "raise" and any(a != b for a, b in sharing)):
            assert ("lacks" in refusal(runs, groups="s", on_failure=policy)) == lacks
            continue
        noted = notes(runs, groups="s", on_failure=policy)
        most = list(map(max, *rows))
        for method, own in enumerate(rows):
            is_short = any(0 < size < top for size, top in zip(own, most, strict=True))
            assert ("fewer runs" in "".join(noted.get(method, ()))) == is_short
