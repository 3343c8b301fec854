"""No row of a table wins by lacking runs, and each cure gives the right figures and winner."""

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
LOST = "If runs were lost, add them with no selected rank, and give on_failure='penalize'"
METHOD = (
    "If 'method', in which the rows differ, is a factor of the data and not of the method, add it "
    "to scenario_groups"
)
COPIES = "If some runs are there twice, remove the later copies"
PLANNED = "If a label is mistyped, mend it. If the gap was planned, keep only what the rows share"
BREAKDOWN = "In a breakdown by a factor of the data, name its field in both by and scenario_groups"
DIFFERENT = f"The rows are averaged over different scenarios. {BREAKDOWN}."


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


def as_failures(lost):
    return RUNS.assign(selected_rank=RUNS.selected_rank.mask(lost))


@pytest.mark.parametrize("policy", ["raise", "penalize", "drop"])
@pytest.mark.parametrize("step", [1, -1], ids=["after horn", "before horn"])
def test_a_killed_job_that_lost_a_scenario(step, policy):
    runs = RUNS[~WEAK & (RUNS.method != "kaiser")][::step]
    assert refusal(runs, groups="scenario", on_failure=policy) == (
        f"the row 'gavish' shares some scenarios with 'horn', but lacks 'weak'. {LOST}. {METHOD}. "
        + PLANNED
    )
    assert rates(as_failures(WEAK), on_failure="penalize") == {**TRUE_RATES, "gavish": 0.665}


@pytest.mark.parametrize("policy", ["raise", "penalize"])
def test_the_same_job_if_the_runs_are_pooled(policy):
    assert refusal(RUNS[~WEAK], groups=None, on_failure=policy) == (
        f"the row 'gavish' has fewer runs than 'horn': 400 against 600. {LOST}. {METHOD}. "
        f"{COPIES}. {PLANNED}. If it is only in the number of seeds, and no run failed, you may "
        "instead name the scenarios in scenario_groups and give on_failure='drop'"
    )
    cured = rates(as_failures(WEAK), groups=None, on_failure="penalize")
    assert cured == {**TRUE_RATES, "gavish": 0.665}


@pytest.mark.parametrize("options", [{}, {"replicate": "seed"}, {"on_failure": "penalize"}])
def test_crashes_that_left_no_row_within_a_scenario(options):
    assert refusal(RUNS[~MISSES], groups="scenario", **options).startswith(
        "the row 'gavish' has fewer runs than 'horn' in scenario 'weak': 67 against 200. "
    )
    assert rates(as_failures(MISSES), **options | {"on_failure": "penalize"}) == TRUE_RATES


@pytest.mark.parametrize("replicate", [None, "seed"])
def test_under_drop_only_the_short_row_gets_a_note(replicate):
    options = {"groups": "scenario", "on_failure": "drop", "replicate": replicate}
    assert notes(RUNS[~MISSES], **options) == {
        "gavish": (
            "The row 'gavish' has fewer runs than 'horn' in scenario 'weak': 67 against 200. "
            f"{LOST}. {COPIES}. {BREAKDOWN}.",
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
    first = runs.drop_duplicates(["method", *GROUPS, "seed"], keep="first")
    assert rates(first, groups=groups) == TRUE_RATES


def test_copies_in_one_scenario_do_not_make_up_for_another():
    runs = pd.concat([RUNS.drop(index=[0, 100]), RUNS[200:202]])
    noted = notes(runs, on_failure="drop")
    assert "('null', 50): 99 against 100. It is short in 2 scenarios. If" in noted["horn"][0]
    assert "than 'horn' in scenario ('strong', 50): 100 against 102. If" in noted["kaiser"][0]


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
        assert PLANNED in refusal(typed, groups=groups)
    mended = typed.assign(**{field: typed[field].replace(typo, RUNS[field][7])})
    assert rates(mended, groups=groups) == TRUE_RATES


def test_a_scenario_that_was_planned_for_only_some_methods():
    shared = RUNS[RUNS.scenario != "weak"]
    hits = (shared.selected_rank == shared.true_rank).groupby(shared.method).mean()
    assert rates(shared) == hits.round(3).to_dict()


def test_both_cures_for_fewer_seeds_that_were_planned():
    fewer = RUNS[~WEAK | (RUNS.seed < 10)]
    assert "only in the number of seeds" in refusal(fewer, groups=None)
    pooled = rates(fewer, groups=None, on_failure="drop")
    assert max(pooled, key=pooled.get) == "gavish"  # So the cure names the scenarios too.
    shared = RUNS[(RUNS.scenario != "weak") | (RUNS.seed < 10)]
    for runs, options in [(shared, {}), (fewer, {"on_failure": "drop"})]:
        cured = rates(runs, **options)
        hits = (runs.selected_rank == runs.true_rank).groupby([runs.method, runs.scenario]).mean()
        assert cured == hits.groupby("method").mean().round(3).to_dict()
        assert max(cured, key=cured.get) == "horn"


@pytest.mark.parametrize("groups", [[], ["scenario"]])
def test_a_breakdown_of_planned_sizes_is_first_told_to_name_its_factor(groups):
    runs = RUNS[(RUNS.n == 50) | (RUNS.seed < 20)]
    by = ["method", "n"]
    gap, cure, *_ = refusal(runs, by=by, groups=groups or None).split(". If ")
    assert gap.startswith("the row ('horn', 200) has fewer runs than ('horn', 50)")
    assert f"If {cure}" == METHOD.replace("'method'", "'n'")
    cured = compare(runs, by=by, scenario_groups=[*groups, "n"], replicate="seed")
    for label, own in runs.groupby(by):
        alone = summarize(own, scenario_groups=groups or None, replicate="seed")
        assert (cured[label], cured[label].notes) == (alone, ())
    message = refusal(runs[:-1], by=by, groups=[*groups, "n"])
    assert message.startswith("the row ('kaiser', 200) has fewer runs than ('horn', 200) in ")
    assert METHOD in message


def test_a_breakdown_of_an_uneven_design_names_the_factor():
    cells = [(2, 10, 2), (2, 50, 3), (20, 50, 20)]  # A large rank needs a large p.
    runs = pd.DataFrame(
        [(method, *cell) for method in "ab" for cell in cells],
        columns=["method", "true_rank", "p", "selected_rank"],
    )
    by = ["method", "true_rank"]
    assert ". If 'true_rank', in which the rows differ, " in refusal(runs, by=by, groups="p")
    cured = rates(runs, by, ["p", "true_rank"])
    assert cured == {("a", 2): 0.5, ("a", 20): 1, ("b", 2): 0.5, ("b", 20): 1}
    assert cured["a", 2] == exact_rate(runs[:2], scenario_groups="p")
    assert ". If 'method' or 'true_rank', " in refusal(
        runs.drop(index=[2, 3, 4]), by=by, groups="p"
    )


def test_a_breakdown_does_not_hide_a_lost_scenario():
    message = refusal(RUNS[~WEAK], by=["method", "n"])
    assert message.startswith("the row ('gavish', 50) shares some scenarios with ('horn', 50), ")
    assert METHOD in message


def test_rows_that_are_labelled_per_run_name_no_field():
    sizes = [50, 50, 500]
    runs = [(2, 2), (2, 1), (2, 2)]
    assert ". If the label, in which the rows differ, " in refusal(runs, by=sizes, groups=None)
    assert rates(runs, sizes, sizes) == {50: 0.5, 500: 1}


def test_a_used_iterator_is_told_to_be_made_again():
    for lost in (WEAK, MISSES):
        assert refusal(iter(RUNS[~lost].to_dict("records"))).endswith("before you retry")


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


def test_fields_that_differ_only_in_case_are_not_shared():
    assert breakdown("n", "N", lacking=[(10, 5), (20, 6)]) == {(DIFFERENT,)}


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
