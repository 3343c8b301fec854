"""No row of a table wins by lacking a scenario, and each cure gives the right figure."""

from itertools import combinations, product

import pandas as pd
import pytest
from recipes import EXAMPLES

from rank_scorer import compare, exact_rate

RUNS = pd.read_csv(EXAMPLES / "results.csv", keep_default_na=False)
LOST = (RUNS.method == "gavish") & (RUNS.scenario == "weak")
GROUPS = ["scenario", "n"]


def rates(runs, by="method", groups=GROUPS, **options):
    table = compare(runs, by=by, scenario_groups=groups, **options)
    return {label: round(summary["exact_rate"].value, 3) for label, summary in table.items()}


def refusal(runs, **options):
    with pytest.raises(ValueError, match="shares some scenarios") as caught:
        rates(runs, **options)
    return str(caught.value)


def test_the_runs_of_a_killed_job():
    assert refusal(RUNS[~LOST]) == (
        "the row 'gavish' shares some scenarios with 'horn', but lacks ('weak', 50). A row could "
        "win by lacking the hard ones. Mend a mistyped label, add the lost runs as failures, with "
        "no selected rank, or keep only the shared scenarios. The rows differ in 'method'. Only if "
        "that includes a factor of the data, and not the method, add that factor to scenario_groups"
    )
    failed = RUNS.assign(selected_rank=RUNS.selected_rank.mask(LOST))
    assert rates(failed, on_failure="penalize") == {"horn": 0.898, "gavish": 0.665, "kaiser": 0.088}
    shared = RUNS[RUNS.scenario != "weak"]
    hits = (shared.selected_rank == shared.true_rank).groupby(shared.method).mean()
    assert rates(shared) == hits.round(3).to_dict()


@pytest.mark.parametrize(("field", "typo"), [("scenario", "wek"), ("method", "horn."), ("n", 500)])
def test_one_stray_cell(field, typo):
    typed = RUNS.assign(**{field: RUNS[field].mask(RUNS.index == 7, typo)})
    assert repr(typo) in refusal(typed)
    assert rates(RUNS)["horn"] == 0.898


def test_fewer_seeds_are_scored_with_a_note():
    fewer = RUNS[~LOST | (RUNS.seed < 5)]
    table = compare(fewer, by="method", scenario_groups=GROUPS, replicate="seed")
    assert table["gavish"].notes[0].startswith("This row has fewer runs in scenarios 'weak, 50'")


def test_a_breakdown_of_an_uneven_design_names_the_factor():
    cells = [(2, 10, 2), (2, 50, 3), (20, 50, 20)]  # A large rank needs a large p.
    runs = pd.DataFrame(
        [(method, *cell) for method in "ab" for cell in cells],
        columns=["method", "true_rank", "p", "selected_rank"],
    )
    by = ["method", "true_rank"]
    assert "The rows differ in 'true_rank'. " in refusal(runs, by=by, groups="p")
    cured = rates(runs, by, ["p", "true_rank"])
    assert cured == {("a", 2): 0.5, ("a", 20): 1, ("b", 2): 0.5, ("b", 20): 1}
    assert cured["a", 2] == exact_rate(runs[:2], scenario_groups="p")
    message = refusal(runs.drop(index=[2, 3, 4]), by=by, groups="p")
    assert "The rows differ in 'method' and 'true_rank'. " in message


def test_a_breakdown_does_not_hide_a_lost_scenario():
    message = refusal(RUNS[~LOST], by=["method", "n"])
    assert message.startswith("the row ('gavish', 50) shares some scenarios with ('horn', 50), ")
    assert "The rows differ in 'method'. " in message


def test_rows_that_are_labelled_per_run_name_no_field():
    runs = RUNS[~LOST]
    assert "The rows differ in their labels. " in refusal(runs, by=runs.method)


def test_a_used_iterator_is_told_to_be_made_again():
    assert refusal(iter(RUNS[~LOST].to_dict("records"))).endswith("before you retry")


def test_every_design_of_three_rows_and_three_scenarios():
    subsets = [set(own) for size in (1, 2, 3) for own in combinations("xyz", size)]
    for rows in product(subsets, repeat=3):
        runs = [
            {"method": method, "s": label, "true_rank": 1, "selected_rank": 1}
            for method, own in enumerate(rows)
            for label in sorted(own)
        ]
        if any(a & b and a != b for a, b in combinations(rows, 2)):
            refusal(runs, groups="s")
        else:
            assert rates(runs, groups="s") == {0: 1, 1: 1, 2: 1}
